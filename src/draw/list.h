/* The draw list's insides. tables.c holds what draws refer to, record.c and retain.c the draws,
 * order.c sorts them, and encode.c draws them by way of batch.c and bind.c. */
#ifndef KILN_DRAW_LIST_H
#define KILN_DRAW_LIST_H

#include "draw/words.h"

#include <string.h>

/* ---- Tables ---- */

/* Zeroed items of one type, which stand for ids that are not set. */
typedef struct kiln_table {
    void *items;
    size_t count, capacity;
} kiln_table;

/* An item's copy of the arrays that it was described with. */
typedef struct kiln_storage_block {
    void *bytes;
    size_t capacity;
} kiln_storage_block;

typedef struct kiln_stored_pipeline {
    kiln_pipeline pipeline;
    const kiln_pipeline_table *table;
    uint32_t item;
    bool set;
    kiln_pipeline_traits traits, fallback_traits;
} kiln_stored_pipeline;

/* In kiln_stored_material.uses. */
#define KILN_USES_GROUPS ((1u << KILN_MAX_GROUPS) - 1) /* bit 1 << slot */
#define KILN_USES_MORE (1u << 30)                      /* dynamic state or push constants */
#define KILN_USES_SET (1u << 31)

typedef struct kiln_stored_material {
    uint32_t uses;
    kiln_material material;
    kiln_storage_block storage;
} kiln_stored_material;

typedef struct kiln_stored_geometry {
    uint32_t shape;       /* 0 if not set; equal for those that fill the same slots */
    uint32_t next_rank;   /* while ranking meshes */
    uint32_t first_index; /* what the index buffer's offset came to */
    kiln_geometry geometry;
    kiln_storage_block storage;
} kiln_stored_geometry;

typedef struct kiln_stored_mesh {
    bool set;
    kiln_mesh mesh;
} kiln_stored_mesh;

typedef struct kiln_tables {
    kiln_table pipelines, materials, geometries, meshes;
    kiln_table ranks;  /* uint32_t, by mesh id */
    kiln_table ranked; /* kiln_ranked_mesh, by rank */
    bool ranks_stale;
    bool ranks_differ; /* some mesh's rank is not its id */
} kiln_tables;

static inline const uint32_t *kiln_mesh_ranks(const kiln_tables *tables) {
    return tables->ranks_differ ? (const uint32_t *)tables->ranks.items : NULL;
}

/* Checks a material, called `what` in the error, and gives its kiln_stored_material.uses. */
bool kiln_material_check(const kiln_material *material, const char *what, uint32_t *uses,
                         kiln_error *error);

/* Brings the ranks up to date. If a mesh's rank changes, the layers are told to start afresh. */
bool kiln_rank_meshes(kiln_draw_list *list, kiln_error *error);
void kiln_tables_release(kiln_draw_list *list);

/* ---- Draws ---- */

/* Entries in the order that they came. Blocks are kept for the next frame. */
typedef struct kiln_stream {
    kiln_entry *next, *end; /* in the last block in use */
    bool keyed;
    uint64_t key_bits; /* every bit that a key has had */
    kiln_entry **blocks;
    size_t blocks_used, block_count, block_capacity;
    size_t block_bytes;
} kiln_stream;

static inline size_t kiln_stream_count(const kiln_stream *stream) {
    return stream->next ? stream->blocks_used * KILN_BLOCK - (size_t)(stream->end - stream->next)
                        : 0;
}

KILN_INLINE bool kiln_stream_is_full(const kiln_stream *stream) {
    return stream->next == stream->end;
}

/* Moves a stream that is full on to another block. */
bool kiln_stream_extend(kiln_stream *stream, const kiln_allocator *allocator, kiln_error *error);
/* Keeps only the first `count` entries. */
void kiln_stream_truncate(kiln_stream *stream, size_t count);
void kiln_stream_release(kiln_stream *stream, const kiln_allocator *allocator);

struct kiln_recorder {
    kiln_draw_list *list;
    kiln_stream *streams; /* by layer, in cache lines that no other recorder writes */
};

typedef struct kiln_words {
    uint64_t *items;
    size_t capacity;
} kiln_words;

typedef struct kiln_layer {
    kiln_order order;

    /* Retained draws have the first indices. Each block ends with its entries' handle slots. */
    kiln_stream retained;
    size_t holes; /* entries that are KILN_REMOVED */
    /* Those that have changed since the last sort: a bit for each index, and a list of the indices
     * at the front of `spare`. Neither is kept up once the layer is to be sorted afresh. */
    uint32_t *changed;
    size_t changed_count, changed_capacity;
    bool afresh; /* the last order is of no use for the next */

    /* As of the last sort. */
    kiln_words words, spare;
    size_t count;
    size_t sorted_retained;  /* entries, holes included */
    size_t sorted_immediate; /* draws */
    kiln_entry **blocks;
    size_t block_count, block_capacity;
    kiln_key_format format;
    bool keys_cut; /* some word lacks bits of its key */
    /* A layer with no retained draws copies its objects here, by index. Instance data is gathered
     * in no order, and these fit a cache that the entries do not. */
    bool has_objects;
    uint32_t *objects;
    size_t object_capacity;
} kiln_layer;

/* Whether merging `fresh` words into `count` is slower than sorting them all. */
static inline bool kiln_too_many_to_merge(size_t fresh, size_t count) {
    return fresh > count / 4;
}

/* Where a retained draw is. A free one holds the next free slot as its index. */
typedef struct kiln_draw_handle {
    uint32_t index;
    uint32_t tag; /* the generation, odd while in use, above 8 bits of layer */
} kiln_draw_handle;

#define KILN_NO_HANDLE UINT32_MAX

struct kiln_draw_list {
    kiln_allocator allocator;
    kiln_tables tables;
    kiln_layer *layers;
    kiln_recorder *recorders;
    uint32_t layer_count, recorder_count;

    kiln_draw_handle *handles;
    size_t handle_count, handle_capacity;
    uint32_t free_handle;

    bool sorted; /* and nothing has changed since, unless a recorder has recorded */
    kiln_word_sorter sorter;
};

/* The ends of the tables, copied where the compiler can keep them in registers. */
typedef struct kiln_limits {
    uint32_t pipelines, materials, meshes, layers;
} kiln_limits;

static inline kiln_limits kiln_limits_of(const kiln_draw_list *list) {
    const kiln_tables *tables = &list->tables;
    return (kiln_limits){(uint32_t)tables->pipelines.count, (uint32_t)tables->materials.count,
                         (uint32_t)tables->meshes.count, list->layer_count};
}

KILN_INLINE bool kiln_draw_fits(const kiln_draw *draw, kiln_limits limits) {
    return draw->pipeline < limits.pipelines && draw->material < limits.materials &&
           draw->mesh < limits.meshes && draw->layer < limits.layers;
}

/* Says why draws[index] does not fit, and returns false. */
bool kiln_refuse_draw(const kiln_draw_list *list, const kiln_draw *draw, size_t index,
                      kiln_error *error);

KILN_INLINE uint64_t kiln_place(uint32_t object, const float *depth) {
    uint32_t bits;
    memcpy(&bits, depth, sizeof bits);
    return (uint64_t)bits << 32 | object;
}

KILN_INLINE kiln_entry kiln_entry_of(const kiln_draw *draw) {
    return (kiln_entry){(uint64_t)draw->pipeline << KILN_PIPELINE_SHIFT |
                            (uint64_t)draw->material << KILN_MATERIAL_SHIFT |
                            (uint64_t)draw->mirrored << KILN_MIRRORED_SHIFT | draw->mesh,
                        kiln_place(draw->object, &draw->depth)};
}

/* The stream has room. */
KILN_INLINE void kiln_stream_append(kiln_stream *stream, const kiln_draw *draw) {
    kiln_entry *entry = stream->next++;
    *entry = kiln_entry_of(draw); // NOLINT(clang-analyzer-core.NullDereference): there is room
    if (KILN_UNLIKELY(stream->keyed)) {
        kiln_entry *block = stream->end - KILN_BLOCK;
        kiln_block_keys(block)[entry - block] = draw->key;
        stream->key_bits |= draw->key;
    }
}

/* The immediate draws that a layer has now. */
size_t kiln_immediate_count(const kiln_draw_list *list, uint32_t layer);

/* Closes the holes among a layer's retained draws. */
void kiln_layer_compact(kiln_draw_list *list, kiln_layer *layer);

#endif
