/* Packs and their codec. Checksums would stop nearly every change at the door, so a pack is sealed
 * again before it is opened. An input that is no pack goes to the layers inside a blob. */
#include "support/fuzz.h"

#include "build/write/encode.h"
#include "pack/reflection.h"
#include "pack/seal.h"
#include "pack/tokens.h"

#include <stdlib.h>

enum {
    MOST_TRIED = 16, /* shaders, and variants of each */
    ID_BOUND = 1 << 14
};

static void read_all_of(const kiln_reflection *reflection, size_t most_text) {
    size_t text = strlen(reflection->entry);
    for (uint32_t v = 0; v < reflection->variable_count; v++) {
        const kiln_variable *variable = &reflection->variables[v];
        FUZZ_REQUIRE(kiln_variable_kind_name(variable->kind));
        text += strlen(variable->name) + strlen(variable->type);
        for (uint32_t m = 0; m < variable->member_count; m++)
            text += strlen(variable->members[m].name) + strlen(variable->members[m].type);
    }
    FUZZ_REQUIRE(text < most_text);
}

/* ---- Whole packs ---- */

static void use_stage(const kiln_pack *pack, kiln_decoder *decoder, kiln_program_stage stage) {
    kiln_module code;
    kiln_reflection reflection;
    FUZZ_REQUIRE(kiln_stage_name(stage.stage));
    if (kiln_decoder_code(decoder, stage.module, &code, NULL)) {
        FUZZ_REQUIRE(kiln_hash64(code.data, code.size) ==
                     kiln_pack_module_hash(pack, stage.module));
        FUZZ_REQUIRE(!((const char *)code.data)[code.size]);
    }
    if (kiln_decoder_reflection(decoder, stage.reflection, &reflection, NULL))
        read_all_of(&reflection, KILN_MAX_BLOB_SIZE);
}

static void use_variant(const kiln_pack *pack, kiln_decoder *decoder, const kiln_variant *variant) {
    char text[256];
    kiln_error error;
    kiln_variant parsed;
    const size_t length = kiln_variant_format(pack, variant, text, sizeof text);
    FUZZ_REQUIRE(strlen(text) == (length < sizeof text ? length : sizeof text - 1));
    if (kiln_variant_parse(pack, kiln_pack_shader(pack, variant->shader)->name, text, &parsed,
                           &error))
        FUZZ_REQUIRE(kiln_pack_shader(pack, parsed.shader));
    for (int target = 0; target < KILN_TARGET_COUNT; target++) {
        kiln_program program;
        if (kiln_pack_lookup(pack, variant, (kiln_target)target, &program, &error) &&
            program.stage_count)
            use_stage(pack, decoder, program.stages[program.stage_count - 1]);
    }
}

static void use_shader(const kiln_pack *pack, kiln_decoder *decoder, uint32_t shader) {
    bool *used = kiln_new(kiln_pack_describe(pack).reflection_count, sizeof *used);
    FUZZ_REQUIRE(kiln_pack_mark_reflections(pack, shader, KILN_STAGE_FRAGMENT, used, NULL));
    free(used);
    for (uint32_t i = 0; i < MOST_TRIED; i += 3) {
        kiln_variant variant = {.shader = shader};
        memset(variant.bits, (int)(i * 17), sizeof variant.bits);
        use_variant(pack, decoder, &variant);
    }
}

static void use_pack(const uint8_t *data, size_t size) {
    uint8_t *sealed = malloc(size);
    FUZZ_REQUIRE(sealed);
    seal_pack(memcpy(sealed, data, size), size);
    kiln_error error;
    kiln_pack *pack = kiln_pack_open(&(kiln_pack_desc){.data = sealed, .size = size}, &error);
    kiln_decoder *decoder = pack ? kiln_decoder_create(pack, &error) : NULL;
    for (uint32_t i = 0; decoder && i < MOST_TRIED && kiln_pack_shader(pack, i); i++)
        use_shader(pack, decoder, i);
    if (!decoder || !kiln_pack_layout(pack) || !kiln_pack_verify(pack, &error))
        FUZZ_REQUIRE(error.code == KILN_ERROR_DAMAGED || error.code == KILN_ERROR_LIMIT ||
                     error.code == KILN_ERROR_UNSUPPORTED);
    kiln_decoder_destroy(decoder);
    kiln_pack_close(pack);
    free(sealed);
}

/* ---- Inside a blob ---- */

static void use_as_reflection(const uint8_t *data, size_t size) {
    const kiln_allocator allocator = {0};
    kiln_reflection_storage storage = {0};
    kiln_reflection reflection;
    if (kiln_reflection_read(&allocator, data, size, &storage, &reflection, NULL))
        read_all_of(&reflection, size);
    kiln_reflection_release(&allocator, &storage);
}

/* Returns the words, in a block of exactly their size, or NULL. */
static uint32_t *decode(const void *tokens, size_t size, size_t word_count) {
    uint32_t labels[KILN_LABEL_COUNT] = {0};
    uint32_t *words = kiln_new(word_count, sizeof *words);
    if (kiln_tokens_decode(tokens, size, labels, words, word_count))
        return words;
    free(words);
    return NULL;
}

static void use_as_tokens(const uint8_t *data, size_t size) {
    uint32_t *all = decode(data, size, size / 2), *half = decode(data, size, size / 4);
    FUZZ_REQUIRE(!all || !half || size < 2);
    free(all);
    free(half);
}

static void add_word(kiln_artifact *module, uint32_t word, kiln_role role) {
    word = role == KILN_ROLE_LITERAL ? word : word % ID_BOUND;
    kiln_put(&module->code, &word, sizeof word);
    kiln_put(&module->roles, &(char){(char)role}, 1);
}

/* Any module whose instructions are whole and whose ids are in bounds must come back as it was.
 * The input gives each instruction's length and opcode, then a role and a word for each operand. */
static void encode_and_decode(const uint8_t *data, size_t size) {
    static const uint32_t header[] = {0x07230203, 0x10000, 0, ID_BOUND, 0};
    kiln_artifact module = {0};
    for (size_t i = 0; i < sizeof header / sizeof *header; i++)
        add_word(&module, header[i], KILN_ROLE_LITERAL);
    kiln_reader in = kiln_reader_over(data, size);
    while (in.at < in.end) {
        const uint32_t operands = 3 + *in.at++ % 32;
        add_word(&module, (operands + 1) << 16 | (kiln_read_u32(&in) & 0x3ff), KILN_ROLE_LITERAL);
        add_word(&module, kiln_read_u32(&in), KILN_ROLE_ID);
        for (uint32_t i = 1; i < operands; i++) {
            const uint64_t operand = kiln_read_varint(&in);
            add_word(&module, (uint32_t)(operand / 3), (kiln_role)(operand % 3));
        }
    }
    kiln_buffer tokens = {0};
    kiln_tokens_encode(&module, &tokens);
    FUZZ_REQUIRE(tokens.count <= module.code.count * 2);
    uint32_t *words = decode(tokens.items, tokens.count, module.roles.count);
    FUZZ_REQUIRE(words && !memcmp(words, module.code.items, module.code.count));
    free(words);
    free(tokens.items);
    kiln_artifact_free(&module);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size >= KILN_HEADER_SIZE && !memcmp(data, KILN_PACK_MAGIC, KILN_HEADER_VERSION)) {
        use_pack(data, size);
    } else {
        use_as_reflection(data, size);
        use_as_tokens(data, size);
        encode_and_decode(data, size);
    }
    return 0;
}
