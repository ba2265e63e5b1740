/* How a draw is stored, and how it becomes the word that is sorted.
 *
 * A word is the leading bits of a key above the item's index, 62 bits in all. The index makes every
 * word unique and every sort stable. Where a key is longer than its place, words that tie are
 * sorted again on the bits that follow, so the order is always that of the whole key. */
#ifndef KILN_DRAW_KEY_H
#define KILN_DRAW_KEY_H

#include "draw/compiler.h"

#include <shaderkiln/draw.h>

/* Short of 64, so that a word can be compared as a double, which some processors do faster. */
#define KILN_WORD_BITS 62

/* `key` is aligned to the top of its 64 bits. */
KILN_INLINE uint64_t kiln_word(uint64_t key, uint64_t index_mask, uint64_t index) {
    return (key >> (64 - KILN_WORD_BITS) & ~index_mask) | index;
}

/* ---- Squeezing the unused bits out of a caller's key ---- */

#define KILN_SQUEEZE_FIELDS 6

/* Moves a few fields of a key together, to the top of 64 bits. */
typedef struct kiln_squeeze {
    uint64_t masks[KILN_SQUEEZE_FIELDS];
    uint64_t shifts[KILN_SQUEEZE_FIELDS];
    uint64_t bits; /* in all the fields */
} kiln_squeeze;

/* Keeps at least the bits in `used`. */
kiln_squeeze kiln_squeeze_plan(uint64_t used);

KILN_INLINE uint64_t kiln_squeeze_key(const kiln_squeeze *plan, uint64_t key) {
    uint64_t squeezed = 0;
    KILN_UNROLL
    for (int i = 0; i < KILN_SQUEEZE_FIELDS; i++)
        squeezed |= (key & plan->masks[i]) << plan->shifts[i];
    return squeezed;
}

KILN_INLINE uint64_t kiln_unsqueeze_key(const kiln_squeeze *plan, uint64_t squeezed) {
    uint64_t key = 0;
    KILN_UNROLL
    for (int i = 0; i < KILN_SQUEEZE_FIELDS; i++)
        key |= squeezed >> plan->shifts[i] & plan->masks[i];
    return key;
}

/* ---- Stored draws ---- */

#define KILN_ID_BITS 20
#define KILN_ID_MASK ((1u << KILN_ID_BITS) - 1)
#define KILN_MIRRORED_SHIFT KILN_ID_BITS
#define KILN_MATERIAL_SHIFT (KILN_ID_BITS + 1)
#define KILN_PIPELINE_SHIFT (2 * KILN_ID_BITS + 1)
#define KILN_REMOVED ((uint64_t)1 << 63) /* as `ids` */

typedef struct kiln_entry {
    uint64_t ids;   /* from the top: pipeline, material, mirrored, mesh */
    uint64_t place; /* the depth's bits above the object */
} kiln_entry;

/* Entries lie in blocks, which never move. A draw's index is its block's number in the layer and
 * its place in the block. In KILN_ORDER_KEY, a block's keys follow its entries. */
#define KILN_BLOCK_BITS 9
#define KILN_BLOCK (1u << KILN_BLOCK_BITS)

KILN_INLINE kiln_entry *kiln_entry_at(kiln_entry *const *blocks, uint64_t index) {
    return blocks[index >> KILN_BLOCK_BITS] + index % KILN_BLOCK;
}

KILN_INLINE uint64_t *kiln_block_keys(kiln_entry *block) {
    return (uint64_t *)(block + KILN_BLOCK);
}

KILN_INLINE uint64_t *kiln_key_at(kiln_entry *const *blocks, uint64_t index) {
    return kiln_block_keys(blocks[index >> KILN_BLOCK_BITS]) + index % KILN_BLOCK;
}

/* ---- Keys of draws ---- */

/* A state is an entry's ids in only the bits that the tables need, with the mesh's rank for its id.
 * Ranks put the meshes of each geometry side by side. */
typedef struct kiln_state_format {
    uint64_t mesh_bits; /* the mirrored bit comes next */
    uint64_t pipeline_shift;
    uint64_t bits;
} kiln_state_format;

/* Everything that a layer's words depend on, ranks aside. It has no padding. */
typedef struct kiln_key_format {
    kiln_state_format state;
    kiln_squeeze squeeze; /* in KILN_ORDER_KEY */
    uint32_t index_bits;
    uint32_t order;
} kiln_key_format;

/* An entry's ids with the mesh's rank in place of its id. The functions below take them so, since a
 * look-up would keep their loops from being vectorised. `ranks` is NULL if the two are the same. */
KILN_INLINE uint64_t kiln_ranked_ids(const uint32_t *ranks, uint64_t ids) {
    return ranks ? (ids & ~(uint64_t)KILN_ID_MASK) | ranks[ids & KILN_ID_MASK] : ids;
}

KILN_INLINE uint64_t kiln_entry_state(const kiln_state_format *format, uint64_t ids) {
    const uint64_t middle = ids >> KILN_MIRRORED_SHIFT & kiln_low_mask(KILN_ID_BITS + 1);
    return ids >> KILN_PIPELINE_SHIFT << format->pipeline_shift | middle << format->mesh_bits |
           (ids & KILN_ID_MASK);
}

/* A number that rises with the depth. Both zeros are equal, and every NaN comes last. */
KILN_INLINE int32_t kiln_entry_depth(uint64_t place) {
    const int32_t size = (int32_t)(place >> 32 & 0x7fffffff), negative = -(int32_t)(place >> 63);
    const int32_t nan = -(int32_t)((uint32_t)(0x7f800000 - size) >> 31);
    return (((size ^ negative) - negative) & ~nan) | (nan & INT32_MAX);
}

KILN_INLINE uint64_t kiln_unsigned_depth(int32_t depth) {
    return (uint32_t)depth ^ 0x80000000u;
}

#define KILN_STRETCHED_DEPTH_BITS 33

/* After a state, a word may have room for only a few bits of depth, and a float's first nine say
 * little. This keeps the order and every difference, but gives half of all values to the depths
 * from 1/4 to 16384, so that theirs tie 16 times less often. */
KILN_INLINE uint64_t kiln_stretch_depth(int32_t depth) {
    const int32_t near_end = 0x3e800000, far_end = 0x46800000, beyond = KILN_MAX(depth, near_end);
    const uint32_t within = (uint32_t)(KILN_MIN(beyond, far_end) - near_end);
    return (kiln_unsigned_depth(depth) + (uint32_t)(31 * within))
           << (64 - KILN_STRETCHED_DEPTH_BITS);
}

/* Up to 128 bits, aligned to the top of `high`. */
typedef struct kiln_key {
    uint64_t high, low;
} kiln_key;

KILN_INLINE kiln_key kiln_entry_key(const kiln_key_format *format, kiln_order order,
                                    kiln_entry entry, uint64_t own_key) {
    const int32_t depth = kiln_entry_depth(entry.place);
    const uint64_t bits = format->state.bits;
    kiln_key key = {0, 0};
    if (order == KILN_ORDER_STATE) {
        key.high = kiln_entry_state(&format->state, entry.ids) << (64 - bits);
        key.high |= kiln_stretch_depth(depth) >> bits;
        key.low = kiln_stretch_depth(depth) << (64 - bits);
    } else if (order == KILN_ORDER_BACK_TO_FRONT) {
        key.high = ~kiln_unsigned_depth(depth) << 32;
    } else if (order == KILN_ORDER_FRONT_TO_BACK) {
        key.high = kiln_unsigned_depth(depth) << 32;
    } else if (order == KILN_ORDER_KEY) {
        key.high = kiln_squeeze_key(&format->squeeze, own_key);
    }
    return key;
}

/* The 64 bits that follow the first `skip`, which is below 128. */
KILN_INLINE uint64_t kiln_key_after(kiln_key key, unsigned skip) {
    return skip >= 64 ? key.low << (skip - 64) : key.high << skip | key.low >> 1 >> (63 - skip);
}

#endif
