/* An open pack, as the files of this folder see it. */
#ifndef KILN_PACK_PACK_H
#define KILN_PACK_PACK_H

#include "pack/name_index.h"

/* Links into the tables. */
typedef struct kiln_pack_links {
    uint32_t reachable;    /* leads to 1 or 0 */
    const uint8_t *rules;  /* one for each rule, likewise */
    const uint8_t *stages; /* for each target, for each stage: an entry number from 1, or 0 */
    kiln_name_index names;
    uint32_t stage_count;
    uint8_t stage_list[KILN_STAGE_COUNT];
} kiln_pack_links;

struct kiln_pack {
    kiln_allocator allocator;
    kiln_pack_info info;
    uint64_t body_hash;
    const uint8_t *body, *tables, *entries, *blobs;
    size_t size, body_size;
    uint32_t table_words, entry_count, dictionary_count;

    kiln_shader *shaders;
    kiln_pack_links *links; /* beside each shader */
    kiln_feature *features;
    const char **strings; /* value names and rules */
    uint32_t feature_count, string_count;
    uint32_t *name_slots;
    size_t name_slot_count;
};

/* Fails if the modules and reflections from `first_blob` on pass the limit on their total size. */
bool kiln_pack_check_decoded_size(const kiln_pack *pack, size_t first_blob, kiln_error *error);

#endif
