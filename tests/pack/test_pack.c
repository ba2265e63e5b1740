/* Reading packs: fresh ones, stored ones and damaged ones. */
#include "support/files.h"
#include "support/test.h"

#include "pack/seal.h"

#include <shaderkiln/pack.h>

#include <stdio.h>
#include <stdlib.h>

typedef struct fixture {
    test_file bytes;
    kiln_pack *pack;
    kiln_decoder *decoder;
} fixture;

static int open_fixture(void **state) {
    static fixture opened;
    opened.bytes = test_read_file(*state);
    opened.pack = kiln_pack_open(
        &(kiln_pack_desc){.data = opened.bytes.data, .size = opened.bytes.size}, NULL);
    assert_non_null(opened.pack);
    opened.decoder = kiln_decoder_create(opened.pack, NULL);
    *state = &opened;
    return 0;
}

static int close_fixture(void **state) {
    fixture *opened = *state;
    kiln_decoder_destroy(opened->decoder);
    kiln_pack_close(opened->pack);
    free(opened->bytes.data);
    return 0;
}

static bool look_up(const kiln_pack *pack, const char *features, kiln_program *program,
                    kiln_error *error) {
    kiln_variant variant;
    return kiln_variant_parse(pack, "sample", features, &variant, error) &&
           kiln_pack_lookup(pack, &variant, KILN_TARGET_VULKAN, program, error);
}

static bool has_constant(kiln_module code, float value) {
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    for (size_t i = 0; i < code.size / 4; i++)
        if (((const uint32_t *)code.data)[i] == word)
            return true;
    return false;
}

static void every_variant_has_its_own_module(void **state) {
    const fixture *opened = *state;
    static const int lights[] = {0, 1, 4};
    int reachable = 0;
    for (int i = 0; i < 24; i++) {
        const int a = i & 1, b = i >> 1 & 1, high = i >> 2 & 1, count = lights[i >> 3];
        char features[64];
        snprintf(features, sizeof features, "QUALITY=%s, A=%d B=%d LIGHTS=%d",
                 high ? "HIGH" : "LOW", a, b, count);
        kiln_program program = {0};
        kiln_error error;
        if (!look_up(opened->pack, features, &program, &error)) {
            assert_int_equal(error.code, KILN_ERROR_UNREACHABLE);
            assert_non_null(
                strstr(error.message, b && !a ? "B requires A" : "QUALITY == HIGH || LIGHTS <= 1"));
            continue;
        }
        reachable++;
        kiln_module code;
        assert_int_equal(program.stage_count, 2);
        assert_int_equal(program.stages[1].stage, KILN_STAGE_FRAGMENT);
        assert_true(kiln_decoder_code(opened->decoder, program.stages[0].module, &code, NULL));
        assert_int_equal(has_constant(code, 1), a);
        assert_true(kiln_decoder_code(opened->decoder, program.stages[1].module, &code, NULL));
        assert_true(has_constant(code, (float)(1000 + b * 100 + count * 10 + high)));
    }
    assert_int_equal(reachable, 15);
    assert_string_equal(kiln_pack_shader(opened->pack, 1)->variant_count, "15");
    assert_int_equal(kiln_pack_describe(opened->pack).module_count, 1 + 2 + 10);
    assert_true(kiln_pack_verify(opened->pack, NULL));
}

static void reflection_is_stored(void **state) {
    const fixture *opened = *state;
    kiln_program program = {0};
    kiln_reflection reflection;
    assert_true(look_up(opened->pack, NULL, &program, NULL));
    assert_true(
        kiln_decoder_reflection(opened->decoder, program.stages[1].reflection, &reflection, NULL));
    assert_string_equal(reflection.entry, "main");
    assert_int_equal(reflection.variable_count, 2);
    const kiln_variable *block = &reflection.variables[1];
    assert_int_equal(block->kind, KILN_VARIABLE_UNIFORM_BUFFER);
    assert_int_equal(block->slot, 3);
    assert_string_equal(block->members[1].name, "tint");
    assert_int_equal(block->members[1].offset, 16);
}

static void variants_are_canonical(void **state) {
    const kiln_pack *pack = ((const fixture *)*state)->pack;
    kiln_variant parsed, changed;
    assert_true(kiln_variant_parse(pack, "sample", "LIGHTS=1 A", &parsed, NULL));
    assert_true(kiln_variant_parse(pack, "sample", "B LIGHTS=4", &changed, NULL));
    assert_true(kiln_variant_set(pack, &changed, "A", NULL, NULL));
    assert_true(kiln_variant_set(pack, &changed, "B", "0", NULL));
    assert_true(kiln_variant_set(pack, &changed, "LIGHTS", "1", NULL));
    assert_memory_equal(&parsed, &changed, sizeof parsed);
    char text[32];
    assert_int_equal(kiln_variant_format(pack, &parsed, text, sizeof text), 22);
    assert_string_equal(text, "A LIGHTS=1 QUALITY=LOW");
    assert_int_equal(kiln_variant_format(pack, &parsed, text, 4), 22);
    assert_string_equal(text, "A L");
}

static void wrong_requests_are_named(void **state) {
    const fixture *opened = *state;
    static const char *const cases[][2] = {{"LIGTHS=1", "did you mean 'LIGHTS'?"},
                                           {"LIGHTS=33", "choose from 0, 1, 4"},
                                           {"LIGHTS", "needs a value"},
                                           {"quality=LOW", "did you mean 'QUALITY'?"},
                                           {"QUAL=LOW", "did you mean 'QUALITY'?"},
                                           {"a", "did you mean 'A'?"},
                                           {"A=yes", "unknown value 'yes'"}};
    kiln_program program;
    kiln_error error;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        assert_false(look_up(opened->pack, cases[i][0], &program, &error));
        assert_non_null(strstr(error.message, cases[i][1]));
    }
    kiln_variant variant = {0};
    assert_false(kiln_pack_lookup(opened->pack, &variant, KILN_TARGET_WEBGPU, &program, &error));
    assert_string_equal(error.message, "'empty' is not built for webgpu");
    variant.shader = 2;
    assert_false(kiln_pack_lookup(opened->pack, &variant, KILN_TARGET_VULKAN, &program, &error));
    assert_false(kiln_decoder_code(opened->decoder, 13, &(kiln_module){0}, &error));
    assert_int_equal(error.code, KILN_ERROR_ARGUMENT);
}

static void what_belongs_to_no_pack_is_refused(void **state) {
    const fixture *opened = *state;
    const kiln_pack *pack = opened->pack;
    kiln_error error;
    kiln_program program;
    kiln_variant variant = {.shader = 2};
    char text[600] = "stale";
    assert_int_equal(kiln_variant_format(pack, &variant, text, sizeof text) + strlen(text), 0);
    expect_refusal(kiln_variant_set(pack, &variant, "A", NULL, &error), &error, KILN_ERROR_ARGUMENT,
                   "another pack");
    expect_refusal(kiln_pack_mark_reflections(pack, 2, KILN_STAGE_VERTEX, NULL, &error), &error,
                   KILN_ERROR_ARGUMENT, "no shader 2");
    expect_refusal(kiln_variant_parse(pack, NULL, NULL, &variant, &error), &error,
                   KILN_ERROR_ARGUMENT, "no shader was named");
    assert_int_equal(kiln_pack_module_hash(pack, 13), 0);

    /* LIGHTS has three values in two bits. */
    variant.shader = 1;
    variant.bits[0] = 3u << kiln_pack_shader(pack, 1)->features[2].first_bit;
    kiln_variant_format(pack, &variant, text, sizeof text);
    assert_string_equal(text, "LIGHTS=? QUALITY=LOW");
    assert_false(kiln_pack_lookup(pack, &variant, KILN_TARGET_VULKAN, &program, NULL));
    expect_refusal(kiln_pack_lookup(pack, &variant, KILN_TARGET_COUNT, &program, &error), &error,
                   KILN_ERROR_ARGUMENT, "not a kiln_target");

    for (size_t length = 200; length < sizeof text; length += 350) {
        memset(text, 'A', length);
        text[length] = 0;
        expect_refusal(look_up(pack, text, &program, &error), &error, KILN_ERROR_NOT_FOUND,
                       "has no feature 'AAAA");
    }
    expect_refusal(kiln_pack_open(&(kiln_pack_desc){.size = 100}, &error), &error,
                   KILN_ERROR_DAMAGED, "not a shaderkiln pack");
}

static void a_layout_stands_for_names_and_bits(void **state) {
    const fixture *opened = *state;
    const test_file stored = test_read_file(FORMAT_1_PACK);
    kiln_error error;
    kiln_pack_desc desc = {stored.data, stored.size, .layout = kiln_pack_layout(opened->pack)};
    kiln_pack *same = kiln_pack_open(&desc, NULL);
    assert_non_null(same);
    const size_t value =
        (size_t)(kiln_pack_shader(same, 1)->features[3].values[0] - (char *)stored.data);
    kiln_pack_close(same);
    ((char *)stored.data)[value] = 'N';
    seal_pack(stored.data, stored.size);
    expect_refusal(kiln_pack_open(&desc, &error), &error, KILN_ERROR_STALE, "rebuild the pack");
    free(stored.data);
}

static void names_go_both_ways(void **state) {
    (void)state;
    kiln_error error;
    kiln_target target;
    kiln_stage stage;
    for (int i = 0; i < KILN_TARGET_COUNT; i++)
        assert_true(kiln_target_parse(kiln_target_name((kiln_target)i), &target, NULL) &&
                    (int)target == i);
    for (int i = 0; i < KILN_STAGE_COUNT; i++)
        assert_true(kiln_stage_parse(kiln_stage_name((kiln_stage)i), &stage, NULL) &&
                    (int)stage == i);
    assert_string_equal(kiln_variable_kind_name(KILN_VARIABLE_ACCELERATION_STRUCTURE),
                        "acceleration_structure");
    assert_null(kiln_target_name(KILN_TARGET_COUNT));
    assert_null(kiln_stage_name(KILN_STAGE_COUNT));
    assert_null(kiln_variable_kind_name(KILN_VARIABLE_KIND_COUNT));
    expect_refusal(kiln_target_parse("metal", &target, &error), &error, KILN_ERROR_NOT_FOUND,
                   "choose from vulkan, gles, webgpu");
    expect_refusal(kiln_stage_parse("mish", &stage, &error), &error, KILN_ERROR_NOT_FOUND,
                   "did you mean 'mesh'?");
}

/* Opens a copy of exactly this size, at an odd address, and reads all that can be read. */
static bool use_copy(const uint8_t *data, size_t size, kiln_error *error) {
    uint8_t *copy = malloc(size + 1);
    assert_non_null(copy);
    kiln_pack *pack = kiln_pack_open(
        &(kiln_pack_desc){.data = memcpy(copy + 1, data, size), .size = size}, error);
    kiln_decoder *decoder = pack ? kiln_decoder_create(pack, error) : NULL;
    kiln_program program;
    const bool whole =
        decoder && look_up(pack, "A B QUALITY=HIGH LIGHTS=4", &program, error) &&
        kiln_decoder_code(decoder, program.stages[0].module, &(kiln_module){0}, error) &&
        kiln_pack_verify(pack, error);
    kiln_decoder_destroy(decoder);
    kiln_pack_close(pack);
    free(copy);
    return whole;
}

static void every_cut_and_flip_is_caught(void **state) {
    const test_file *bytes = &((const fixture *)*state)->bytes;
    uint8_t *data = bytes->data;
    assert_true(use_copy(data, bytes->size, NULL));
    for (size_t at = 0; at < bytes->size; at++) {
        kiln_error error;
        assert_false(use_copy(data, at, &error));
        assert_int_equal(error.code, KILN_ERROR_DAMAGED);
        data[at] ^= (uint8_t)(1u << at % 8);
        assert_false(use_copy(data, bytes->size, NULL));
        data[at] ^= (uint8_t)(1u << at % 8);
    }
}

static void a_damaged_module_is_never_handed_out(void **state) {
    const fixture *opened = *state;
    uint8_t *data = opened->bytes.data;
    size_t refused = 0;
    for (size_t at = (size_t)kiln_load64(data + KILN_HEADER_INDEX_END); at < opened->bytes.size;
         at++) {
        data[at] ^= 0x11;
        for (uint32_t module = 0; module < 13; module++) {
            kiln_module code;
            if (kiln_decoder_code(opened->decoder, module, &code, NULL))
                assert_int_equal(kiln_hash64(code.data, code.size),
                                 kiln_pack_module_hash(opened->pack, module));
            else
                refused++;
        }
        data[at] ^= 0x11;
    }
    assert_true(refused > 1000);
}

/* The checksum is made to fit, so that the bounds checks behind it are all that is left. */
static void a_malformed_index_stays_in_bounds(void **state) {
    const test_file *bytes = &((const fixture *)*state)->bytes;
    uint8_t *data = bytes->data;
    const size_t end = (size_t)kiln_load64(data + KILN_HEADER_INDEX_END);
    size_t refused = 0;
    uint64_t seed = 1;
    for (size_t i = 0; i < (end - KILN_HEADER_SIZE) * 4; i++) {
        const size_t at = KILN_HEADER_SIZE + i / 4;
        const uint8_t before = data[at];
        data[at] = (uint8_t)test_random(&seed);
        seal_pack(data, bytes->size);
        refused += !use_copy(data, bytes->size, NULL);
        data[at] = before;
    }
    assert_true(refused > end);
}

static void read_despite_faults(const test_file *bytes, test_heap *heap) {
    const kiln_pack_desc desc = {bytes->data, bytes->size, .allocator = test_heap_allocator(heap)};
    kiln_error error;
    kiln_pack *pack;
    kiln_decoder *decoder;
    kiln_program program = {0};
    kiln_module code;
    kiln_reflection reflection;
    bool used[16] = {0};
    TEST_RETRY(pack = kiln_pack_open(&desc, &error), &error);
    TEST_RETRY(decoder = kiln_decoder_create(pack, &error), &error);
    assert_true(look_up(pack, "A B QUALITY=HIGH LIGHTS=4", &program, NULL));
    TEST_RETRY(kiln_decoder_code(decoder, program.stages[1].module, &code, &error), &error);
    TEST_RETRY(kiln_decoder_reflection(decoder, program.stages[1].reflection, &reflection, &error),
               &error);
    TEST_RETRY(kiln_pack_mark_reflections(pack, 1, KILN_STAGE_FRAGMENT, used, &error), &error);
    TEST_RETRY(kiln_pack_verify(pack, &error), &error);
    assert_true(has_constant(code, 1141));
    assert_string_equal(reflection.variables[1].members[1].name, "tint");
    assert_true(used[program.stages[1].reflection] && !used[program.stages[0].reflection]);
    kiln_decoder_destroy(decoder);
    kiln_pack_close(pack);
}

static void every_allocation_may_fail_and_the_call_be_made_again(void **state) {
    test_heap heap = {0};
    do {
        heap.allocations = 0;
        heap.fail_at++;
        read_despite_faults(&((const fixture *)*state)->bytes, &heap);
        assert_int_equal(heap.live_bytes, 0);
    } while (heap.allocations >= heap.fail_at);
    assert_true(heap.fail_at > 20);
}

#define ON(path, test)                                                                             \
    cmocka_unit_test_prestate_setup_teardown(test, open_fixture, close_fixture, path)

int main(void) {
    static char fresh[] = FRESH_PACK, format_1[] = FORMAT_1_PACK;
    const struct CMUnitTest tests[] = {
        ON(fresh, every_variant_has_its_own_module),
        ON(format_1, every_variant_has_its_own_module),
        ON(fresh, reflection_is_stored),
        ON(format_1, reflection_is_stored),
        ON(fresh, variants_are_canonical),
        ON(fresh, wrong_requests_are_named),
        ON(fresh, every_cut_and_flip_is_caught),
        ON(fresh, a_damaged_module_is_never_handed_out),
        ON(fresh, a_malformed_index_stays_in_bounds),
        ON(fresh, what_belongs_to_no_pack_is_refused),
        ON(fresh, a_layout_stands_for_names_and_bits),
        cmocka_unit_test(names_go_both_ways),
        ON(fresh, every_allocation_may_fail_and_the_call_be_made_again)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
