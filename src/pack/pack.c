/* Opening a pack: its header and its index. */
#include "pack/pack.h"

#include "core/bytes.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/memory.h"
#include "pack/format.h"
#include "pack/variant.h"

enum {
    LEAST_SHADER_BYTES = 7,
    LEAST_FEATURE_BYTES = 3
};

static bool check_header(const uint8_t *data, size_t size, kiln_error *error) {
    if (size < KILN_HEADER_SIZE || memcmp(data, KILN_PACK_MAGIC, KILN_HEADER_VERSION) != 0)
        return KILN_FAIL(error, KILN_ERROR_DAMAGED, "not a shaderkiln pack");
    const uint32_t version = kiln_load32(data + KILN_HEADER_VERSION);
    if (version != KILN_PACK_VERSION)
        return KILN_FAIL(error, KILN_ERROR_UNSUPPORTED,
                         "the pack has format %u and this shaderkiln reads format %d; update "
                         "shaderkiln or rebuild the pack",
                         version, KILN_PACK_VERSION);
    const uint64_t whole = kiln_load64(data + KILN_HEADER_FILE_SIZE);
    if (whole != size)
        return KILN_FAIL(error, KILN_ERROR_DAMAGED, "the pack has %zu bytes but should have %llu",
                         size, (unsigned long long)whole);
    const uint64_t index_end = kiln_load64(data + KILN_HEADER_INDEX_END);
    if (index_end < KILN_HEADER_SIZE || index_end > size ||
        kiln_hash64(data + KILN_HEADER_FILE_SIZE, (size_t)index_end - KILN_HEADER_FILE_SIZE) !=
            kiln_load64(data + KILN_HEADER_INDEX_HASH))
        return KILN_FAIL(error, KILN_ERROR_DAMAGED, "the pack's index fails its checksum");
    return true;
}

typedef struct index_reader {
    kiln_reader in;
    kiln_pack *pack;
    uint32_t features_used, strings_used;
} index_reader;

static const char *const *read_strings(index_reader *reader, uint32_t count) {
    if (count > reader->pack->string_count - reader->strings_used) {
        reader->in.failed = true;
        return NULL;
    }
    const char **strings = reader->pack->strings + reader->strings_used;
    reader->strings_used += count;
    for (uint32_t i = 0; i < count; i++)
        strings[i] = kiln_read_string(&reader->in);
    return strings;
}

static void read_feature(index_reader *reader, kiln_feature *feature) {
    feature->name = kiln_read_string(&reader->in);
    feature->first_bit = kiln_read_u32(&reader->in);
    const uint32_t values = kiln_read_count(&reader->in);
    feature->value_count = values ? values : 2;
    feature->values = values ? read_strings(reader, values) : NULL;
    if (feature->first_bit >= KILN_VARIANT_BITS || values > KILN_MAX_VALUES ||
        feature->first_bit % 32 + kiln_feature_width(feature) > 32)
        reader->in.failed = true;
}

static void read_shader(index_reader *reader, kiln_shader *shader, kiln_pack_links *links) {
    kiln_reader *in = &reader->in;
    shader->name = kiln_read_string(in);
    shader->variant_count = kiln_read_string(in);
    shader->targets = kiln_read_u32(in) & ((1u << KILN_TARGET_COUNT) - 1);
    shader->stages = kiln_read_u32(in) & ((1u << KILN_STAGE_COUNT) - 1);
    shader->feature_count = kiln_read_count(in);
    if (shader->feature_count > KILN_MAX_FEATURES ||
        shader->feature_count > reader->pack->feature_count - reader->features_used) {
        in->failed = true;
        return;
    }
    shader->features = reader->pack->features + reader->features_used;
    for (uint32_t i = 0; i < shader->feature_count; i++)
        read_feature(reader, &reader->pack->features[reader->features_used++]);
    shader->rule_count = kiln_read_count(in);
    shader->rules = read_strings(reader, shader->rule_count);

    for (unsigned stage = 0; stage < KILN_STAGE_COUNT; stage++)
        if (shader->stages >> stage & 1)
            links->stage_list[links->stage_count++] = (uint8_t)stage;
    links->reachable = kiln_read_u32(in);
    links->rules = kiln_read_bytes(in, (uint64_t)shader->rule_count * 4);
    links->stages = kiln_read_bytes(in, (uint64_t)KILN_TARGET_COUNT * links->stage_count * 4);
}

static void read_sections(kiln_reader *in, kiln_pack *pack) {
    pack->info.module_bytes = kiln_read_varint(in);
    pack->info.module_count = kiln_read_count(in);
    pack->info.reflection_count = kiln_read_count(in);
    pack->dictionary_count = kiln_read_count(in);
    pack->entry_count = kiln_read_count(in);
    pack->table_words = kiln_read_count(in);
    pack->info.shader_count = kiln_read_count(in);
    pack->feature_count = kiln_read_count(in);
    pack->string_count = kiln_read_count(in);
    const uint64_t blobs =
        (uint64_t)pack->info.module_count + pack->info.reflection_count + pack->dictionary_count;
    pack->blobs = kiln_read_bytes(in, blobs * KILN_BLOB_RECORD);
    pack->entries = kiln_read_bytes(in, (uint64_t)pack->entry_count * KILN_ENTRY_RECORD);
    pack->tables = kiln_read_bytes(in, (uint64_t)pack->table_words * 4);
    /* These counts are allocated by, so the rest of the index must have room for them all. */
    in->failed |= (uint64_t)pack->info.shader_count * LEAST_SHADER_BYTES +
                      (uint64_t)pack->feature_count * LEAST_FEATURE_BYTES + pack->string_count >
                  (size_t)(in->end - in->at);
}

static bool malformed(kiln_error *error) {
    return KILN_FAIL(error, KILN_ERROR_DAMAGED, "the pack's index is malformed");
}

static bool index_names(kiln_pack *pack, kiln_error *error) {
    for (uint32_t i = 0; i < pack->info.shader_count; i++)
        pack->name_slot_count += kiln_name_index_size(&pack->shaders[i]);
    if (!pack->name_slot_count)
        return true;
    uint32_t *slots = pack->name_slots =
        kiln_allocate_zeroed(&pack->allocator, pack->name_slot_count, sizeof *slots, error);
    for (uint32_t i = 0; slots && i < pack->info.shader_count; i++) {
        pack->links[i].names = kiln_name_index_make(&pack->shaders[i], slots);
        slots += pack->links[i].names.size;
    }
    return slots != NULL;
}

static bool read_index(kiln_pack *pack, const uint8_t *index, kiln_error *error) {
    index_reader reader = {.in = {index, pack->body, false}, .pack = pack};
    read_sections(&reader.in, pack);
    if (reader.in.failed)
        return malformed(error);
    const kiln_allocator *heap = &pack->allocator;
    const uint32_t count = pack->info.shader_count;
    pack->shaders = kiln_allocate_zeroed(heap, count, sizeof *pack->shaders, error);
    pack->links = kiln_allocate_zeroed(heap, count, sizeof *pack->links, error);
    pack->features = kiln_allocate(heap, pack->feature_count, sizeof *pack->features, error);
    pack->strings = kiln_allocate(heap, pack->string_count, sizeof *pack->strings, error);
    if (!pack->shaders || !pack->links || !pack->features || !pack->strings)
        return false;
    for (uint32_t i = 0; i < count && !reader.in.failed; i++)
        read_shader(&reader, &pack->shaders[i], &pack->links[i]);
    return reader.in.failed ? malformed(error) : index_names(pack, error);
}

bool kiln_pack_check_decoded_size(const kiln_pack *pack, size_t first_blob, kiln_error *error) {
    const size_t end = (size_t)pack->info.module_count + pack->info.reflection_count;
    uint64_t total = 0;
    for (size_t blob = first_blob; blob < end; blob++)
        total += kiln_load32(pack->blobs + blob * KILN_BLOB_RECORD + KILN_BLOB_SIZE);
    return total <= KILN_ANY_PACK_DECODES_TO ||
           total <= (uint64_t)pack->size * KILN_MAX_EXPANSION ||
           KILN_FAIL(error, KILN_ERROR_LIMIT,
                     "the pack of %zu bytes would decode to %llu MiB; the limit is %d MiB, or %d "
                     "times its size",
                     pack->size, (unsigned long long)(total >> 20), KILN_ANY_PACK_DECODES_TO >> 20,
                     KILN_MAX_EXPANSION);
}

static uint64_t mix(uint64_t hash, const char *name, uint32_t number) {
    uint8_t parts[20];
    kiln_store64(parts, hash);
    kiln_store64(parts + 8, kiln_hash64(name, strlen(name)));
    kiln_store32(parts + 16, number);
    return kiln_hash64(parts, sizeof parts);
}

uint64_t kiln_pack_layout(const kiln_pack *pack) {
    uint64_t hash = 0;
    for (uint32_t s = 0; s < pack->info.shader_count; s++) {
        const kiln_shader *shader = &pack->shaders[s];
        hash = mix(hash, shader->name, shader->feature_count);
        for (uint32_t f = 0; f < shader->feature_count; f++) {
            const kiln_feature *feature = &shader->features[f];
            hash = mix(hash, feature->name, feature->first_bit);
            for (uint32_t v = 0; feature->values && v < feature->value_count; v++)
                hash = mix(hash, feature->values[v], feature->value_count);
        }
    }
    return hash | 1;
}

static bool check_layout(const kiln_pack *pack, uint64_t layout, kiln_error *error) {
    return !layout || layout == kiln_pack_layout(pack) ||
           KILN_FAIL(error, KILN_ERROR_STALE,
                     "the pack's shaders and features are not those of the header that this "
                     "program was compiled with; rebuild the pack and then the program");
}

kiln_pack *kiln_pack_open(const kiln_pack_desc *desc, kiln_error *error) {
    const uint8_t *data = desc->data;
    if (!check_header(data, data ? desc->size : 0, error))
        return NULL;
    kiln_pack *pack = kiln_allocate_zeroed(&desc->allocator, 1, sizeof *pack, error);
    if (!pack)
        return NULL;
    const size_t index_end = (size_t)kiln_load64(data + KILN_HEADER_INDEX_END);
    pack->allocator = desc->allocator;
    pack->info.format_version = kiln_load32(data + KILN_HEADER_VERSION);
    pack->info.hash = kiln_load64(data + KILN_HEADER_INDEX_HASH);
    pack->body_hash = kiln_load64(data + KILN_HEADER_BODY_HASH);
    pack->body = data + index_end;
    pack->body_size = desc->size - index_end;
    pack->size = desc->size;
    /* Modules are decoded one by one as they are asked for, but reflections are read in bulk. */
    if (read_index(pack, data + KILN_HEADER_SIZE, error) &&
        kiln_pack_check_decoded_size(pack, pack->info.module_count, error) &&
        check_layout(pack, desc->layout, error))
        return pack;
    kiln_pack_close(pack);
    return NULL;
}

void kiln_pack_close(kiln_pack *pack) {
    if (!pack)
        return;
    const kiln_allocator heap = pack->allocator;
    kiln_release(&heap, pack->shaders, pack->info.shader_count, sizeof *pack->shaders);
    kiln_release(&heap, pack->links, pack->info.shader_count, sizeof *pack->links);
    kiln_release(&heap, pack->features, pack->feature_count, sizeof *pack->features);
    kiln_release(&heap, pack->strings, pack->string_count, sizeof *pack->strings);
    kiln_release(&heap, pack->name_slots, pack->name_slot_count, sizeof *pack->name_slots);
    kiln_release(&heap, pack, 1, sizeof *pack);
}

kiln_pack_info kiln_pack_describe(const kiln_pack *pack) {
    return pack->info;
}

const kiln_shader *kiln_pack_shader(const kiln_pack *pack, uint32_t index) {
    return index < pack->info.shader_count ? &pack->shaders[index] : NULL;
}

uint64_t kiln_pack_module_hash(const kiln_pack *pack, uint32_t module) {
    if (module >= pack->info.module_count)
        return 0;
    return kiln_load64(pack->blobs + (size_t)module * KILN_BLOB_RECORD + KILN_BLOB_HASH);
}
