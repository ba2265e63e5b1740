/* The sorts that shaderkiln is measured against. */
#ifndef KILN_BENCH_DRAW_BASELINE_H
#define KILN_BENCH_DRAW_BASELINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* R: six passes of 11 bits, least significant first, with all six digits counted in one reading.
 * Prefetching helps on some processors and hurts on others, so R is the faster of the two. */
void radix_sort(uint64_t *keys, uint32_t *values, uint64_t *spare_keys, uint32_t *spare_values,
                size_t count, bool prefetch);

/* Highway's vqsort, which is not stable. `pairs` holds a value and then a key for each item, which
 * is its narrowest form for a 64-bit key, and is aligned to 16 bytes. */
void vqsort_pairs(uint64_t *pairs, size_t count);

#ifdef __cplusplus
}
#endif
#endif
