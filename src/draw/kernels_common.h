/* The kernels that kernels.h describes, in plain C that a compiler can vectorise. Define KERNEL as
 * the attributes to compile them with before including this. */
#ifndef KILN_DRAW_KERNELS_COMMON_H
#define KILN_DRAW_KERNELS_COMMON_H

#include "draw/kernels.h"

#include <string.h>

#ifndef KERNEL
#define KERNEL
#endif

/* ---- Sorting words ---- */

KILN_INLINE void counts_to_starts(uint32_t *counts, size_t buckets) {
    uint32_t sum = 0;
    KILN_UNROLL_4
    for (size_t i = 0; i < buckets; i++) {
        const uint32_t count = counts[i];
        counts[i] = sum;
        sum += count;
    }
}

/* Intel's processors wait for one store's cache miss at a time, but overlap prefetches. This one
 * makes a pass twice as fast there. */
KILN_INLINE void scatter(uint64_t word, uint32_t *bucket_end, uint64_t *out) {
    uint64_t *place = out + (*bucket_end)++;
    KILN_PREFETCH(place + 1);
    *place = word;
}

/* Each word's place is the number of smaller ones: quadratic, but with nothing to mispredict. */
KILN_INLINE void rank_sort(const uint64_t *words, size_t count, uint64_t *out) {
    for (size_t i = 0; i < count; i++) {
        size_t smaller = 0;
        for (size_t j = 0; j < count; j++)
            smaller += (size_t)((words[j] - words[i]) >> 63);
        out[smaller] = words[i];
    }
}

/* Covers `varying` with digits of `bits` bits, and returns how many that takes. */
KILN_INLINE unsigned place_digits(uint64_t varying, unsigned bits, unsigned *shifts) {
    unsigned count = 0;
    for (; varying; varying &= ~(kiln_low_mask(bits) << shifts[count++]))
        shifts[count] = kiln_lowest_bit(varying);
    return count;
}

/* Least significant digit first. Each pass counts the digits of the next. */
KILN_INLINE uint64_t *radix_passes(const kiln_sort_job *job, uint64_t varying,
                                   kiln_radix_counts *counts) {
    const size_t count = job->count;
    unsigned shifts[KILN_WORD_BITS], bits = KILN_MIN(kiln_bit_width(count), KILN_RADIX_BITS);
    const unsigned passes = place_digits(varying, bits, shifts);
    while (bits > 1 && place_digits(varying, bits - 1, shifts) == passes)
        bits--;
    place_digits(varying, bits, shifts);

    const uint64_t mask = kiln_low_mask(bits);
    uint64_t *from = job->words, *to = job->spare;
    memset(counts->digits[0], 0, sizeof(uint32_t) << bits);
    KILN_UNROLL_4
    for (size_t i = 0; i < count; i++)
        counts->digits[0][from[i] >> shifts[0] & mask]++;
    for (unsigned pass = 0; pass < passes; pass++) {
        uint32_t *starts = counts->digits[pass % 2], *next = counts->digits[1 - pass % 2];
        const unsigned shift = shifts[pass];
        counts_to_starts(starts, (size_t)1 << bits);
        if (pass + 1 < passes) {
            const unsigned next_shift = shifts[pass + 1];
            memset(next, 0, sizeof(uint32_t) << bits);
            KILN_UNROLL_4
            for (size_t i = 0; i < count; i++) {
                const uint64_t word = from[i];
                next[word >> next_shift & mask]++;
                scatter(word, &starts[word >> shift & mask], to);
            }
        } else {
            KILN_UNROLL_4
            for (size_t i = 0; i < count; i++)
                scatter(from[i], &starts[from[i] >> shift & mask], to);
        }
        uint64_t *const was = from;
        from = to;
        to = was;
    }
    return from;
}

KERNEL static inline void radix_sort(const kiln_sort_job *job, kiln_radix_counts *counts) {
    const uint64_t *sorted = job->spare;
    if (job->count <= 32) {
        rank_sort(job->words, job->count, job->spare);
    } else {
        uint64_t varying = 0;
        for (size_t i = 0; i < job->count; i++)
            varying |= job->words[i] ^ job->words[0];
        varying &= ~kiln_low_mask(job->sorted_bits);
        sorted = varying ? radix_passes(job, varying, counts) : job->words;
    }
    if (sorted != job->result)
        memcpy(job->result, sorted, job->count * sizeof *sorted);
}

KERNEL static inline void range(const uint64_t *words, size_t count, uint64_t out[2]) {
    int64_t least = INT64_MAX, greatest = 0;
    for (size_t i = 0; i < count; i++) {
        least = KILN_MIN(least, (int64_t)words[i]);
        greatest = KILN_MAX(greatest, (int64_t)words[i]);
    }
    out[0] = (uint64_t)least;
    out[1] = (uint64_t)greatest;
}

KERNEL static inline void split(const uint64_t *words, size_t count, uint64_t least, unsigned shift,
                                uint32_t *ends, size_t buckets, uint64_t *out) {
    size_t at = 0;
    for (; at + 8 <= count; at += 8) {
        KILN_PREFETCH(out + at);
        KILN_UNROLL
        for (size_t i = 0; i < 8; i++)
            ends[(words[at + i] - least) >> shift]++;
    }
    for (; at < count; at++)
        ends[(words[at] - least) >> shift]++;
    counts_to_starts(ends, buckets);
    KILN_UNROLL_4
    for (size_t i = 0; i < count; i++) {
        const uint64_t word = words[i];
        scatter(word, &ends[(word - least) >> shift], out);
    }
}

KILN_INLINE size_t find_ties_from(uint32_t start, const uint64_t *words, size_t count,
                                  unsigned shift, uint32_t *places) {
    const uint64_t apart = (uint64_t)1 << shift;
    size_t found = 0;
    KILN_UNROLL_4
    for (size_t i = start + 1; i < count; i++) {
        places[found] = (uint32_t)i - 1;
        found += (words[i - 1] ^ words[i]) < apart;
    }
    return found;
}

KERNEL static inline size_t find_ties(const uint64_t *words, size_t count, unsigned shift,
                                      uint32_t *places) {
    uint64_t any = 0; /* most windows have none, and this loop vectorises */
    for (size_t i = 1; i < count; i++)
        any |= (words[i - 1] ^ words[i]) - ((uint64_t)1 << shift);
    return any >> 63 ? find_ties_from(0, words, count, shift, places) : 0;
}

KILN_INLINE bool is_stale(const uint32_t *stale, uint64_t index) {
    return stale[index / 32] >> index % 32 & 1;
}

KERNEL static inline void merge(const uint64_t *old, size_t old_count, const uint32_t *stale,
                                uint64_t index_mask, const uint64_t *fresh, size_t fresh_count,
                                uint64_t *out) {
    size_t taken = 0;
    uint64_t next = fresh_count ? fresh[0] : UINT64_MAX;
    for (size_t i = 0; i < old_count; i++) {
        const uint64_t word = old[i];
        while (KILN_UNLIKELY(next < word)) {
            *out++ = next;
            next = ++taken < fresh_count ? fresh[taken] : UINT64_MAX;
        }
        *out = word;
        out += !is_stale(stale, word & index_mask);
    }
    memmove(out, fresh + taken, (fresh_count - taken) * sizeof *out);
}

/* ---- Keys and values ---- */

KERNEL static inline kiln_survey survey(const uint64_t *keys, const uint32_t *values,
                                        size_t count) {
    uint64_t varying = 0;
    uint32_t values_fall = 0;
    for (size_t i = 1; i < count; i++) {
        varying |= keys[i] ^ keys[0];
        values_fall |= values[i] <= values[i - 1];
    }
    size_t ascending = 1;
    while (ascending < count && keys[ascending - 1] <= keys[ascending])
        ascending++;
    return (kiln_survey){varying, ascending >= count, !values_fall};
}

KERNEL static inline void pack(const uint64_t *keys, const uint32_t *values, size_t count,
                               const kiln_squeeze *plan, unsigned index_bits, uint64_t *words) {
    const kiln_squeeze own = *plan;
    const uint64_t mask = kiln_low_mask(index_bits);
    if (values)
        for (size_t i = 0; i < count; i++)
            words[i] = kiln_word(kiln_squeeze_key(&own, keys[i]), mask, values[i]);
    else
        for (size_t i = 0; i < count; i++)
            words[i] = kiln_word(kiln_squeeze_key(&own, keys[i]), mask, i);
}

KERNEL static inline void unpack(const uint64_t *words, size_t count, const kiln_squeeze *plan,
                                 uint64_t constant, unsigned index_bits, uint64_t *keys,
                                 uint32_t *indices) {
    const kiln_squeeze own = *plan;
    const uint64_t mask = kiln_low_mask(index_bits);
    for (size_t i = 0; i < count; i++) {
        const uint64_t word = words[i];
        keys[i] = constant | kiln_unsqueeze_key(&own, word << (64 - KILN_WORD_BITS));
        indices[i] = (uint32_t)(word & mask);
    }
}

/* ---- Draws ---- */

KILN_INLINE bool words_in_order(const kiln_key_format *format, kiln_order order,
                                const kiln_entries *entries, unsigned skip, uint64_t *words) {
    const kiln_key_format own = *format;
    const kiln_entries from = *entries;
    const uint64_t mask = kiln_low_mask(own.index_bits);
    uint64_t high = 0, low = 0;
    for (size_t i = 0; i < from.count; i++) {
        const uint64_t own_key = order == KILN_ORDER_KEY ? from.keys[i] : 0;
        const kiln_key key = kiln_entry_key(&own, order, from.entries[i], own_key);
        words[i] = kiln_word(kiln_key_after(key, skip), mask, from.first_index + i);
        high |= key.high;
        low |= key.low;
    }
    return high << (KILN_WORD_BITS - own.index_bits) || low;
}

/* Each call has constant arguments, so each is a loop of its own with no choices left in it. */
KERNEL static inline bool make_words(const kiln_key_format *format, const kiln_entries *entries,
                                     uint64_t *words) {
#define WORDS(order, skip) words_in_order(format, KILN_ORDER_##order, entries, skip, words)
    switch (format->order) {
    case KILN_ORDER_STATE:
        return entries->skip ? WORDS(STATE, entries->skip) : WORDS(STATE, 0);
    case KILN_ORDER_KEY:
        return WORDS(KEY, entries->skip);
    case KILN_ORDER_BACK_TO_FRONT: /* a word always has room for a whole depth */
        return WORDS(BACK_TO_FRONT, 0);
    case KILN_ORDER_FRONT_TO_BACK:
        return WORDS(FRONT_TO_BACK, 0);
    default:
        return WORDS(SUBMISSION, 0);
    }
#undef WORDS
}

/* The first loop is one that vectorises, and leaves 0 where no run ends. */
KILN_INLINE size_t find_runs_from(uint32_t start, const kiln_chunk *chunk, kiln_run *runs) {
    const kiln_chunk own = *chunk;
    kiln_run ends[KILN_CHUNK];
    for (size_t i = start; i < own.count; i++) {
        const uint64_t change = own.words[i] ^ own.words[i + 1];
        ends[i] = kiln_run_at(&own, i, change) & (0 - kiln_is_nonzero(change >> own.shift));
    }
    size_t found = 0;
    KILN_UNROLL_4
    for (size_t i = start; i < own.count; i++) {
        runs[found] = ends[i];
        found += ends[i] != 0;
    }
    return found;
}

KERNEL static inline size_t find_runs(const kiln_chunk *chunk, kiln_run *runs) {
    return find_runs_from(0, chunk, runs);
}

KILN_INLINE size_t find_batches_from(size_t start, const kiln_chunk *chunk, const kiln_run *runs,
                                     size_t count, uint32_t *starts, kiln_command *commands) {
    const kiln_chunk own = *chunk;
    kiln_run before = runs[(ptrdiff_t)start - 1];
    uint32_t geometry_before = kiln_run_mesh(own.meshes, before)->geometry;
    size_t found = 0;
    KILN_UNROLL_4
    for (size_t i = start; i < count; i++) {
        const kiln_run run = runs[i];
        const uint32_t geometry = kiln_run_mesh(own.meshes, run)->geometry;
        if (commands)
            kiln_run_command(&own, run, (int32_t)kiln_run_end(before), &commands[i]);
        starts[found] = (uint32_t)i;
        found += ((before & 1) | (geometry ^ geometry_before)) != 0;
        before = run;
        geometry_before = geometry;
    }
    return found;
}

KERNEL static inline size_t find_batches(const kiln_chunk *chunk, const kiln_run *runs,
                                         size_t count, uint32_t *starts, kiln_command *commands) {
    return find_batches_from(0, chunk, runs, count, starts, commands);
}

/* The radix sort is at its best on whatever fits in the cache, so little else is split. */
#define COMMON_KERNELS                                                                             \
    {                                                                                              \
        .split_above = 1 << 19, .bucket = 1 << 13, .group = 1 << 14, .finish_sort = radix_sort,    \
        .range = range, .split = split, .find_ties = find_ties, .merge = merge, .survey = survey,  \
        .pack = pack, .unpack = unpack, .make_words = make_words, .find_runs = find_runs,          \
        .find_batches = find_batches                                                               \
    }

#endif
