/* Decompressing modules and reflection, and checking them. */
#include "core/bytes.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/memory.h"
#include "pack/format.h"
#include "pack/pack.h"
#include "pack/reflection.h"
#include "pack/tokens.h"

/* For a context in memory of ours, which keeps zstd off the C library's heap. */
#define ZSTD_STATIC_LINKING_ONLY
#include <zstd.h>

typedef struct area {
    void *data;
    size_t capacity;
} area;

struct kiln_decoder {
    const kiln_pack *pack;
    ZSTD_DCtx *zstd;
    area context, tokens, code, reflection;
    kiln_reflection_storage storage;
    uint32_t labels[KILN_LABEL_COUNT];
};

static bool make_room(const kiln_decoder *decoder, area *room, size_t size, kiln_error *error) {
    return kiln_reserve(&decoder->pack->allocator, &room->data, &room->capacity, size, 1, error);
}

kiln_decoder *kiln_decoder_create(const kiln_pack *pack, kiln_error *error) {
    kiln_decoder *decoder = kiln_allocate_zeroed(&pack->allocator, 1, sizeof *decoder, error);
    if (!decoder)
        return NULL;
    decoder->pack = pack;
    if (!make_room(decoder, &decoder->context, ZSTD_estimateDCtxSize(), error)) {
        kiln_decoder_destroy(decoder);
        return NULL;
    }
    decoder->zstd = ZSTD_initStaticDCtx(decoder->context.data, decoder->context.capacity);
    return decoder;
}

void kiln_decoder_destroy(kiln_decoder *decoder) {
    if (!decoder)
        return;
    const kiln_allocator *heap = &decoder->pack->allocator;
    const area areas[] = {decoder->context, decoder->tokens, decoder->code, decoder->reflection};
    for (size_t i = 0; i < sizeof areas / sizeof *areas; i++)
        kiln_release(heap, areas[i].data, areas[i].capacity, 1);
    kiln_reflection_release(heap, &decoder->storage);
    kiln_release(heap, decoder, 1, sizeof *decoder);
}

/* A blob's bytes in the body; none if its record points outside. */
static kiln_module stored_bytes(const kiln_pack *pack, size_t blob) {
    const uint8_t *record = pack->blobs + blob * KILN_BLOB_RECORD;
    const uint64_t start = blob ? kiln_load64(record - KILN_BLOB_RECORD + KILN_BLOB_END) : 0;
    const uint64_t end = kiln_load64(record + KILN_BLOB_END);
    if (start > end || end > pack->body_size)
        return (kiln_module){pack->body, 0};
    return (kiln_module){pack->body + start, (size_t)(end - start)};
}

static bool refuse(const kiln_pack *pack, size_t blob, uint32_t size, kiln_error *error) {
    const size_t modules = pack->info.module_count, id = blob < modules ? blob : blob - modules;
    const char *kind = blob < modules ? "module" : "reflection";
    if (size > KILN_MAX_BLOB_SIZE)
        return KILN_FAIL(error, KILN_ERROR_LIMIT,
                         "%s %zu of the pack would decode to %u bytes; the limit is %d MiB", kind,
                         id, size, KILN_MAX_BLOB_SIZE >> 20);
    return KILN_FAIL(error, KILN_ERROR_DAMAGED, "%s %zu of the pack is damaged", kind, id);
}

static bool decode(kiln_decoder *decoder, size_t blob, area *out, kiln_module *result,
                   kiln_error *error) {
    const kiln_pack *pack = decoder->pack;
    const uint8_t *record = pack->blobs + blob * KILN_BLOB_RECORD;
    const uint32_t size = kiln_load32(record + KILN_BLOB_SIZE);
    const uint32_t coding = kiln_load32(record + KILN_BLOB_CODING);
    const uint32_t number = coding & ~KILN_CODING_SPIRV;
    const bool spirv = coding & KILN_CODING_SPIRV;
    const kiln_module frame = stored_bytes(pack, blob);
    const uint64_t inflated = ZSTD_getFrameContentSize(frame.data, frame.size);
    if (size > KILN_MAX_BLOB_SIZE || number > pack->dictionary_count ||
        (spirv ? inflated > (uint64_t)size * 2 || size % 4 : inflated != size))
        return refuse(pack, blob, size, error);

    area *plain = spirv ? &decoder->tokens : out;
    if (!make_room(decoder, out, (size_t)size + 1, error) ||
        !make_room(decoder, plain, (size_t)inflated + 1, error))
        return false;
    const size_t first_dictionary = (size_t)pack->info.module_count + pack->info.reflection_count;
    const kiln_module dictionary =
        number ? stored_bytes(pack, first_dictionary + number - 1) : (kiln_module){0};
    if (ZSTD_decompress_usingDict(decoder->zstd, plain->data, plain->capacity, frame.data,
                                  frame.size, dictionary.data, dictionary.size) != inflated ||
        (spirv && !kiln_tokens_decode(plain->data, (size_t)inflated, decoder->labels, out->data,
                                      size / 4)) ||
        kiln_hash64(out->data, size) != kiln_load64(record + KILN_BLOB_HASH))
        return refuse(pack, blob, size, error);
    ((char *)out->data)[size] = 0;
    *result = (kiln_module){out->data, size};
    return true;
}

bool kiln_decoder_code(kiln_decoder *decoder, uint32_t module, kiln_module *code,
                       kiln_error *error) {
    if (module >= decoder->pack->info.module_count)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the pack has no module %u", module);
    return decode(decoder, module, &decoder->code, code, error);
}

bool kiln_decoder_reflection(kiln_decoder *decoder, uint32_t id, kiln_reflection *reflection,
                             kiln_error *error) {
    const kiln_pack *pack = decoder->pack;
    if (id >= pack->info.reflection_count)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the pack has no reflection %u", id);
    kiln_module bytes;
    return decode(decoder, (size_t)pack->info.module_count + id, &decoder->reflection, &bytes,
                  error) &&
           kiln_reflection_read(&pack->allocator, bytes.data, bytes.size, &decoder->storage,
                                reflection, error);
}

bool kiln_pack_verify(const kiln_pack *pack, kiln_error *error) {
    if (kiln_hash64(pack->body, pack->body_size) != pack->body_hash)
        return KILN_FAIL(error, KILN_ERROR_DAMAGED, "the pack's modules fail their checksum");
    if (!kiln_pack_check_decoded_size(pack, 0, error))
        return false;
    kiln_decoder *decoder = kiln_decoder_create(pack, error);
    bool whole = decoder != NULL;
    kiln_module code;
    kiln_reflection reflection;
    for (uint32_t i = 0; whole && i < pack->info.module_count; i++)
        whole = kiln_decoder_code(decoder, i, &code, error);
    for (uint32_t i = 0; whole && i < pack->info.reflection_count; i++)
        whole = kiln_decoder_reflection(decoder, i, &reflection, error);
    kiln_decoder_destroy(decoder);
    return whole;
}
