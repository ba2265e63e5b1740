/* A stable sort of 64-bit keys with 32-bit values, for a renderer that keeps its own draw list. */
#ifndef SHADERKILN_SORT_H
#define SHADERKILN_SORT_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_MAX_SORT_COUNT (1u << 28)

/* The widest instructions to use, if the processor has them. Results never depend on the choice. */
typedef enum kiln_instructions {
    KILN_INSTRUCTIONS_BEST,
    KILN_INSTRUCTIONS_PORTABLE,
    KILN_INSTRUCTIONS_AVX2,
    KILN_INSTRUCTIONS_AVX512
} kiln_instructions;

/* What `wanted` comes to on this processor; never BEST. */
KILN_API kiln_instructions kiln_instructions_choose(kiln_instructions wanted);

/* Holds working memory from one sort to the next. One thread at a time may use it. */
typedef struct kiln_sorter kiln_sorter;

typedef struct kiln_sorter_desc {
    kiln_instructions instructions;
    kiln_allocator allocator;
} kiln_sorter_desc;

/* `desc` may be NULL. */
KILN_API kiln_sorter *kiln_sorter_create(const kiln_sorter_desc *desc, kiln_error *error);
KILN_API void kiln_sorter_destroy(kiln_sorter *sorter); /* accepts NULL */

/* Sorts both arrays by ascending key; equal keys keep their order. Bits that are the same in all
 * keys cost nothing, and time is at worst linear in `count` for each bit that varies.
 *
 * The sorter keeps 100 KB and 18 bytes an item, and allocates only to grow. A failure, which is
 * that or a count over KILN_MAX_SORT_COUNT, leaves the arrays as they were. */
KILN_API bool kiln_sort(kiln_sorter *sorter, uint64_t *keys, uint32_t *values, size_t count,
                        kiln_error *error);

#ifdef __cplusplus
}
#endif
#endif
