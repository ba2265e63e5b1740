#include "draw/words.h"

#include "core/memory.h"

#include <string.h>

static void sort_level(kiln_word_sorter *sorter, const kiln_sort_job *job, int level);

/* One pass by the leading digit, which leaves buckets that fit the cache, or the registers. */
static void split_and_sort(kiln_word_sorter *sorter, const kiln_sort_job *job, int level) {
    const kiln_kernels *kernels = sorter->kernels;
    uint64_t range[2];
    kernels->range(job->words, job->count, range);
    const unsigned width = kiln_bit_width(range[1] - range[0]);
    const unsigned bits = KILN_MIN(kiln_index_bits(job->count / kernels->bucket), KILN_SPLIT_BITS);
    const unsigned shift = width > bits ? width - bits : 0;
    const size_t buckets = (size_t)((range[1] - range[0]) >> shift) + 1;
    uint32_t *ends = memset(sorter->bucket_ends[level], 0, buckets * sizeof *ends);
    kernels->split(job->words, job->count, range[0], shift, ends, buckets, job->spare);

    /* Keeps the ends that groups have, without a branch for each bucket. */
    const size_t most = kernels->group;
    size_t groups = 0;
    for (size_t i = 0, start = 0; i + 1 < buckets; i++) {
        const uint32_t end = ends[i];
        const bool closes = ends[i + 1] - start > most;
        ends[groups] = end;
        groups += closes;
        start = closes ? end : start;
    }
    ends[groups++] = (uint32_t)job->count;

    for (size_t i = 0, start = 0; i < groups; start = ends[i++])
        if (ends[i] > start)
            sort_level(sorter,
                       &(kiln_sort_job){job->spare + start, job->words + start, job->result + start,
                                        ends[i] - start, job->sorted_bits},
                       level + 1);
}

static void sort_level(kiln_word_sorter *sorter, const kiln_sort_job *job, int level) {
    if (job->count > sorter->kernels->split_above && level < KILN_SPLIT_LEVELS)
        split_and_sort(sorter, job, level);
    else
        sorter->kernels->finish_sort(job, &sorter->counts);
}

void kiln_sort_words(kiln_word_sorter *sorter, const kiln_sort_job *job) {
    sort_level(sorter, job, 0);
}

static void sort_in_place(kiln_word_sorter *sorter, uint64_t *words, uint64_t *spare,
                          size_t count) {
    if (count == 2) {
        const uint64_t a = words[0], b = words[1];
        words[0] = KILN_MIN(a, b);
        words[1] = KILN_MAX(a, b);
        return;
    }
    size_t ascending = 1;
    while (ascending < count && words[ascending - 1] < words[ascending])
        ascending++;
    if (ascending < count)
        kiln_sort_words(sorter, &(kiln_sort_job){words, spare, words, count, 0});
}

/* Recurses twice at most: a key has up to 93 bits, and a word holds 34 or more of them. */
static void sort_ties(kiln_word_sorter *sorter, const kiln_long_keys *keys, uint64_t *words,
                      uint64_t *spare, size_t count, unsigned skip) {
    const unsigned shift = keys->index_bits, next_skip = skip + KILN_WORD_BITS - shift;
    const uint64_t index_mask = kiln_low_mask(shift);
    size_t start = 0;
    while ((start = sorter->kernels->find_tie(words, start, count, shift)) < count) {
        const uint64_t shared = words[start] & ~index_mask;
        size_t end = start + 2;
        while (end < count && (words[end] & ~index_mask) == shared)
            end++;
        keys->rekey(keys->context, words + start, end - start, skip);
        sort_in_place(sorter, words + start, spare, end - start);
        if (next_skip < keys->key_bits)
            sort_ties(sorter, keys, words + start, spare, end - start, next_skip);
        for (; start < end; start++)
            words[start] = shared | (words[start] & index_mask);
    }
}

void kiln_sort_ties(kiln_word_sorter *sorter, const kiln_long_keys *keys, uint64_t *words,
                    uint64_t *spare, size_t count) {
    sort_ties(sorter, keys, words, spare, count, KILN_WORD_BITS - keys->index_bits);
}

bool kiln_reserve_tightly(const kiln_allocator *allocator, void *array, size_t *capacity,
                          size_t needed, size_t kept, size_t size, kiln_error *error) {
    if (needed <= *capacity)
        return true;
    void *grown = NULL, *old;
    size_t grown_capacity = 0;
    if (!kiln_reserve(allocator, &grown, &grown_capacity, needed + needed / 8, size, error))
        return false;
    memcpy(&old, array, sizeof old);
    if (kept)
        memcpy(grown, old, kept * size);
    kiln_release(allocator, old, *capacity, size);
    memcpy(array, &grown, sizeof grown);
    *capacity = grown_capacity;
    return true;
}
