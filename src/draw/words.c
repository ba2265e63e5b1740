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

    /* Groups that stay where they are can all share the same spare room, which keeps it in the
     * cache. */
    const bool stay = job->result == job->spare;
    for (size_t i = 0, start = 0; i < groups; start = ends[i++]) {
        const kiln_sort_job group = {job->spare + start, job->words + (stay ? 0 : start),
                                     job->result + start, ends[i] - start, job->sorted_bits};
        if (group.count)
            sort_level(sorter, &group, level + 1);
    }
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

bool kiln_sort_prefers_spare(const kiln_word_sorter *sorter, size_t count) {
    return count > sorter->kernels->split_above;
}

/* ---- Ties ----
 *
 * Most runs of ties are short, so those in a window of words are sorted together, each behind its
 * number. A key has up to 94 bits and each round gets through 26 or more, so the recursion is
 * shallow. */

#define RUN_BITS 8
#define WINDOW ((2 << RUN_BITS) + 1) /* as many words as cannot make too many runs */

typedef struct tie_sorter {
    kiln_word_sorter *sorter;
    const kiln_long_keys *keys;
    uint64_t *spare;
    uint64_t index_mask;
} tie_sorter;

static void sort_ties(const tie_sorter *ties, uint64_t *words, size_t count, unsigned skip);

/* Sorts words that hold their keys' bits up to `skip`, and then by any bits after that. */
static void sort_wholly(const tie_sorter *ties, uint64_t *words, size_t count, unsigned skip) {
    size_t ascending = 1;
    while (ascending < count && words[ascending - 1] < words[ascending])
        ascending++;
    if (ascending < count)
        kiln_sort_words(ties->sorter, &(kiln_sort_job){words, ties->spare, words, count, 0});
    if (skip < ties->keys->key_bits)
        sort_ties(ties, words, count, skip);
}

static void sort_one_run(const tie_sorter *ties, uint64_t *words, size_t count, unsigned skip) {
    const uint64_t mask = ties->index_mask, shared = words[0] & ~mask;
    ties->keys->rekey(ties->keys->context, words, count, skip);
    sort_wholly(ties, words, count, skip + KILN_WORD_BITS - ties->keys->index_bits);
    for (size_t i = 0; i < count; i++)
        words[i] = shared | (words[i] & mask);
}

static void sort_window(const tie_sorter *ties, uint64_t *words, size_t count, unsigned skip) {
    const kiln_long_keys *keys = ties->keys;
    const uint64_t mask = ties->index_mask;
    uint32_t links[WINDOW + KILN_OVERRUN];
    const size_t link_count =
        ties->sorter->kernels->find_ties(words, count, keys->index_bits, links);
    if (!link_count)
        return;

    /* A link is a word that ties with the next. The word after the last link of a run is in it too.
     */
    uint16_t places[WINDOW + 1];
    uint8_t runs[WINDOW + 1];
    uint64_t tied[WINDOW];
    size_t members = 0;
    links[link_count] = 0;
    for (size_t i = 0, run = 0; i < link_count; i++) {
        const bool ends = links[i + 1] != links[i] + 1;
        places[members] = (uint16_t)links[i];
        places[members + 1] = (uint16_t)(links[i] + 1);
        runs[members] = runs[members + 1] = (uint8_t)run;
        members += 1 + (size_t)ends;
        run += ends;
    }
    for (size_t i = 0; i < members; i++)
        tied[i] = words[places[i]];
    keys->rekey(keys->context, tied, members, skip);
    for (size_t i = 0; i < members; i++)
        tied[i] = (uint64_t)runs[i] << (KILN_WORD_BITS - RUN_BITS) | (tied[i] >> RUN_BITS & ~mask) |
                  (tied[i] & mask);
    sort_wholly(ties, tied, members, skip + KILN_WORD_BITS - RUN_BITS - keys->index_bits);
    for (size_t i = 0; i < members; i++)
        words[places[i]] = (words[places[i]] & ~mask) | (tied[i] & mask);
}

static void sort_ties(const tie_sorter *ties, uint64_t *words, size_t count, unsigned skip) {
    const uint64_t mask = ties->index_mask;
    for (size_t end; count; words += end, count -= end) {
        end = KILN_MIN(count, WINDOW);
        while (end && end < count && (words[end - 1] ^ words[end]) <= mask)
            end--;
        if (end) {
            sort_window(ties, words, end, skip);
            continue;
        }
        for (end = WINDOW; end < count && (words[0] ^ words[end]) <= mask;)
            end++;
        sort_one_run(ties, words, end, skip);
    }
}

void kiln_sort_ties(kiln_word_sorter *sorter, const kiln_long_keys *keys, uint64_t *words,
                    uint64_t *spare, size_t count) {
    tie_sorter ties = {sorter, keys, NULL, kiln_low_mask(keys->index_bits)};
    ties.spare = spare;
    sort_ties(&ties, words, count, KILN_WORD_BITS - keys->index_bits);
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
