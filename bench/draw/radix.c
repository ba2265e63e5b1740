#include "baseline.h"

#define PASSES 6
#define BITS 11
#define DIGITS (1 << BITS)

static inline size_t digit(uint64_t key, int pass) {
    return key >> BITS * pass & (DIGITS - 1);
}

/* Inlined, so that each pass shifts by a constant. */
__attribute__((always_inline)) static inline void
scatter(const uint64_t *restrict keys, const uint32_t *restrict values, uint64_t *restrict to_keys,
        uint32_t *restrict to_values, size_t count, uint32_t *restrict starts, int pass,
        bool prefetch) {
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint32_t to = starts[digit(keys[i], pass)]++;
        if (prefetch) {
            __builtin_prefetch(to_keys + to + 1);
            __builtin_prefetch(to_values + to + 1);
        }
        to_keys[to] = keys[i];
        to_values[to] = values[i];
    }
}

__attribute__((always_inline)) static inline void sort(uint64_t *keys, uint32_t *values,
                                                       uint64_t *spare_keys, uint32_t *spare_values,
                                                       size_t count, bool prefetch) {
    uint32_t starts[PASSES][DIGITS] = {{0}}, sums[PASSES] = {0};
    for (size_t i = 0; i < count; i++) {
#pragma GCC unroll 6
        for (int pass = 0; pass < PASSES; pass++)
            starts[pass][digit(keys[i], pass)]++;
    }
    for (int i = 0; i < DIGITS; i++) {
#pragma GCC unroll 6
        for (int pass = 0; pass < PASSES; pass++) {
            const uint32_t here = starts[pass][i];
            starts[pass][i] = sums[pass];
            sums[pass] += here;
        }
    }
#pragma GCC unroll 3
    for (int pass = 0; pass < PASSES; pass += 2) {
        scatter(keys, values, spare_keys, spare_values, count, starts[pass], pass, prefetch);
        scatter(spare_keys, spare_values, keys, values, count, starts[pass + 1], pass + 1,
                prefetch);
    }
}

void radix_sort(uint64_t *keys, uint32_t *values, uint64_t *spare_keys, uint32_t *spare_values,
                size_t count, bool prefetch) {
    if (prefetch)
        sort(keys, values, spare_keys, spare_values, count, true);
    else
        sort(keys, values, spare_keys, spare_values, count, false);
}
