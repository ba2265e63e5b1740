/* The build API: variants on demand, several threads on one builder, and cancelling. */
#include "support/test.h"

#include <shaderkiln/build.h>

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#define PACK SCRATCH "/out.pack"
#define OWN_MANIFEST SCRATCH "/shaders.yaml"

typedef struct fixture {
    kiln_builder *builder;
    kiln_build_desc desc;
    kiln_pack *whole; /* to compare with, if not NULL */
    uint32_t misses, hits;
} fixture;

static int start(void **state) {
    static fixture own;
    own = (fixture){.desc.manifest = *state};
    own.builder =
        kiln_builder_create(&(kiln_builder_desc){.cache = SCRATCH "/cache", .threads = 4}, NULL);
    assert_true(kiln_cache_maintain(own.builder, KILN_CACHE_CLEAR, &(kiln_cache_stats){0}, NULL));
    remove(PACK);
    *state = &own;
    return 0;
}

static int finish(void **state) {
    kiln_builder_destroy(((fixture *)*state)->builder);
    return 0;
}

static kiln_pack *open_pack(kiln_bytes bytes) {
    kiln_pack *pack =
        kiln_pack_open(&(kiln_pack_desc){.data = bytes.data, .size = bytes.size}, NULL);
    assert_non_null(pack);
    return pack;
}

static bool look_up(const kiln_pack *pack, const char *features, kiln_program *program,
                    kiln_error *error) {
    const kiln_target target =
        kiln_pack_shader(pack, 0)->targets & 1 ? KILN_TARGET_VULKAN : KILN_TARGET_WEBGPU;
    kiln_variant variant;
    return kiln_variant_parse(pack, "lit", features, &variant, error) &&
           kiln_pack_lookup(pack, &variant, target, program, error);
}

static bool request(void *user, const kiln_shader *shader, const char *features) {
    fixture *self = user;
    kiln_bytes bytes;
    kiln_build_stats stats;
    kiln_error error;
    if (!kiln_build_variant(self->builder, &self->desc, shader->name, features, &bytes, &stats,
                            &error))
        fail_msg("%s", error.message);
    self->misses += stats.compiled > 0;
    self->hits += stats.compiled == 0;
    kiln_pack *pack = open_pack(bytes);
    kiln_program program = {0}, expected = {0};
    assert_true(look_up(pack, features, &program, NULL));
    assert_true(!self->whole || look_up(self->whole, features, &expected, NULL));
    for (uint32_t i = 0; i < expected.stage_count; i++)
        assert_int_equal(kiln_pack_module_hash(pack, program.stages[i].module),
                         kiln_pack_module_hash(self->whole, expected.stages[i].module));
    kiln_pack_close(pack);
    kiln_bytes_free(&bytes);
    return true;
}

static void request_all(fixture *self) {
    kiln_manifest *manifest = kiln_manifest_open(self->desc.manifest, NULL, NULL);
    assert_non_null(manifest);
    assert_true(kiln_manifest_list(manifest, 0, request, self));
    kiln_manifest_close(manifest);
}

static void each_variant_twice_is_32_misses_and_32_hits(void **state) {
    fixture *self = *state;
    request_all(self);
    assert_int_equal(self->misses, 32);
    request_all(self);
    assert_int_equal(self->misses, 32);
    assert_int_equal(self->hits, 32);

    kiln_build_stats stats;
    assert_true(kiln_build(self->builder, &self->desc, PACK, NULL, &stats, NULL));
    assert_string_equal(stats.variants, "32");
    assert_int_equal(stats.compiled, 0);
}

static void other_variants_are_refused_or_absent(void **state) {
    const fixture *self = *state;
    kiln_bytes bytes;
    kiln_error error;
    assert_false(
        kiln_build_variant(self->builder, &self->desc, "lit", "NORMAL_MAP", &bytes, NULL, &error));
    assert_int_equal(error.code, KILN_ERROR_UNREACHABLE);
    assert_string_equal(
        error.message, "variant [NORMAL_MAP] of 'lit' breaks the rule: NORMAL_MAP requires USE_UV");

    assert_true(
        kiln_build_variant(self->builder, &self->desc, "lit", "USE_UV", &bytes, NULL, NULL));
    kiln_pack *pack = open_pack(bytes);
    assert_false(look_up(pack, "EMISSIVE USE_UV", &(kiln_program){0}, &error));
    assert_int_equal(error.code, KILN_ERROR_ABSENT);
    assert_string_equal(error.message, "variant [USE_UV EMISSIVE] of 'lit' is not in this pack");
    kiln_pack_close(pack);
    kiln_bytes_free(&bytes);
}

static void write_text(const char *path, const char *text) {
    assert_true(kiln_bytes_write(path, text, strlen(text), NULL));
}

static void write_automatic_shader(const char *under_b) {
    char text[512];
    snprintf(text, sizeof text,
             "#version 450\n#ifdef A\nuniform sampler2D early;\nin vec2 first;\n#endif\n"
             "uniform sampler2D late;\nin vec2 second;\nout vec4 color;\n"
             "vec4 look() { return texture(late, second); }\n"
             "void main() {\ncolor = look();\n#ifdef B\n%s\n#endif\n}\n",
             under_b);
    write_text(SCRATCH "/lit.frag", text);
    write_text(
        OWN_MANIFEST,
        "auto_bind: true\nshaders:\n  lit: {stages: {fragment: lit.frag}, features: {A: , B: }}\n");
}

static void automatic_slots_are_those_of_a_whole_build(void **state) {
    fixture *self = *state;
    write_automatic_shader("color *= 2.0;");
    kiln_bytes bytes;
    assert_true(kiln_build(self->builder, &self->desc, PACK, NULL, NULL, NULL));
    assert_true(kiln_bytes_read(PACK, &bytes, NULL));
    self->whole = open_pack(bytes);
    request_all(self);
    assert_int_equal(self->hits, 4);
    assert_true(kiln_cache_maintain(self->builder, KILN_CACHE_CLEAR, &(kiln_cache_stats){0}, NULL));
    request_all(self);
    assert_int_equal(self->misses, 4);
    kiln_pack_close(self->whole);
    kiln_bytes_free(&bytes);
}

static void an_edit_takes_effect_and_breaks_only_its_variants(void **state) {
    const fixture *self = *state;
    kiln_bytes bytes;
    kiln_error error;
    write_automatic_shader("");
    assert_true(kiln_build_variant(self->builder, &self->desc, "lit", "B", &bytes, NULL, NULL));
    kiln_bytes_free(&bytes);
    write_automatic_shader("color = oops;");
    assert_false(kiln_build_variant(self->builder, &self->desc, "lit", "B", &bytes, NULL, &error));
    assert_int_equal(error.code, KILN_ERROR_COMPILE);
    assert_string_equal(error.message, SCRATCH "/lit.frag:13: error: 'oops' is not declared");
    assert_true(kiln_build_variant(self->builder, &self->desc, "lit", "A", &bytes, NULL, NULL));
    kiln_bytes_free(&bytes);
}

typedef struct caller {
    const fixture *shared;
    pthread_barrier_t *barrier;
    pthread_t thread;
    kiln_bytes pack;
    kiln_build_stats stats;
} caller;

static void *call(void *argument) {
    caller *self = argument;
    pthread_barrier_wait(self->barrier);
    kiln_build_variant(self->shared->builder, &self->shared->desc, "lit", "USE_UV NORMAL_MAP",
                       &self->pack, &self->stats, NULL);
    return NULL;
}

static void simultaneous_requests_compile_once(void **state) {
    enum {
        CALLERS = 8
    };
    caller callers[CALLERS];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, CALLERS);
    for (int i = 0; i < CALLERS; i++) {
        callers[i] = (caller){.shared = *state, .barrier = &barrier};
        assert_int_equal(pthread_create(&callers[i].thread, NULL, call, &callers[i]), 0);
    }
    uint64_t compiled = 0;
    for (int i = 0; i < CALLERS; i++) {
        pthread_join(callers[i].thread, NULL);
        compiled += callers[i].stats.compiled;
        assert_true(callers[i].pack.size && callers[i].pack.size == callers[0].pack.size);
        assert_memory_equal(callers[i].pack.data, callers[0].pack.data, callers[0].pack.size);
    }
    assert_int_equal(compiled, callers[0].stats.compiled + callers[0].stats.cache_hits);
    for (int i = 0; i < CALLERS; i++)
        kiln_bytes_free(&callers[i].pack);
    pthread_barrier_destroy(&barrier);
}

static bool stop_once_begun(void *user, uint64_t done, uint64_t total) {
    (void)user;
    assert_int_equal(total, 76);
    return done == 0;
}

static void a_cancelled_build_writes_no_pack_and_keeps_its_work(void **state) {
    const fixture *self = *state;
    const kiln_build_desc desc = {.manifest = self->desc.manifest, .progress = stop_once_begun};
    kiln_build_stats first, second;
    kiln_error error;
    assert_false(kiln_build(self->builder, &desc, PACK, NULL, &first, &error));
    assert_int_equal(error.code, KILN_ERROR_CANCELLED);
    assert_false(kiln_bytes_read(PACK, &(kiln_bytes){0}, NULL));
    assert_true(kiln_build(self->builder, &self->desc, PACK, NULL, &second, NULL));
    assert_true(first.compiled > 0);
    assert_int_equal(first.compiled + second.compiled, 76);
}

#define ON(manifest, test) cmocka_unit_test_prestate_setup_teardown(test, start, finish, manifest)

int main(void) {
    static char glsl[] = EXAMPLES "/glsl/shaders.yaml", own[] = OWN_MANIFEST;
#if HAS_WGPU
    static char wgsl[] = EXAMPLES "/wgsl/shaders.yaml";
#endif
    const struct CMUnitTest tests[] = {
        ON(glsl, simultaneous_requests_compile_once),
        ON(glsl, each_variant_twice_is_32_misses_and_32_hits),
        ON(glsl, other_variants_are_refused_or_absent),
        ON(glsl, a_cancelled_build_writes_no_pack_and_keeps_its_work),
        ON(own, automatic_slots_are_those_of_a_whole_build),
        ON(own, an_edit_takes_effect_and_breaks_only_its_variants),
#if HAS_WGPU
        ON(wgsl, simultaneous_requests_compile_once),
        ON(wgsl, each_variant_twice_is_32_misses_and_32_hits),
        ON(wgsl, other_variants_are_refused_or_absent),
#endif
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
