/* Sorting words, as key.h describes them. kiln_sort and the draw list both come down to this. */
#ifndef KILN_DRAW_WORDS_H
#define KILN_DRAW_WORDS_H

#include "draw/kernels.h"

#define KILN_SPLIT_BITS 13
#define KILN_SPLIT_LEVELS 2

/* The kernels, and counters that are too large for a stack. */
typedef struct kiln_word_sorter {
    const kiln_kernels *kernels;
    uint32_t bucket_ends[KILN_SPLIT_LEVELS][1 << KILN_SPLIT_BITS];
    kiln_radix_counts counts;
} kiln_word_sorter;

void kiln_sort_words(kiln_word_sorter *sorter, const kiln_sort_job *job);

/* Whether a sort of `count` words is faster with its result in the spare array. */
bool kiln_sort_prefers_spare(const kiln_word_sorter *sorter, size_t count);

/* Where the rest of each key comes from. */
typedef struct kiln_long_keys {
    /* Remakes each word from its index and the bits of its key that follow the first `skip`. */
    void (*rekey)(const void *context, uint64_t *words, size_t count, unsigned skip);
    const void *context;
    unsigned key_bits, index_bits;
} kiln_long_keys;

/* Takes words that are in order above their index, and orders those that tie there by the rest of
 * their keys and then by index. Each word keeps its value. */
void kiln_sort_ties(kiln_word_sorter *sorter, const kiln_long_keys *keys, uint64_t *words,
                    uint64_t *spare, size_t count);

/* Like kiln_reserve, but with only an eighth to spare, for the arrays that bound the memory of a
 * draw. It keeps the first `kept` items. */
bool kiln_reserve_tightly(const kiln_allocator *allocator, void *array, size_t *capacity,
                          size_t needed, size_t kept, size_t size, kiln_error *error);

#endif
