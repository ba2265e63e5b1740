/* The kernels for AVX-512: the plain ones, but for those that need its masks and compression. */
#include "draw/kernels.h"

#if KILN_X86
#define KERNEL KILN_AVX512
#include "draw/kernels_common.h"

#include <immintrin.h>

KERNEL KILN_INLINE unsigned lanes_in(unsigned mask) {
    return (unsigned)_mm_popcnt_u32(mask);
}

/* Which of 8 words differ from the next in one of `bits`. */
KERNEL KILN_INLINE __mmask8 differ(const uint64_t *words, __m512i bits) {
    const __m512i change =
        _mm512_xor_si512(_mm512_loadu_si512(words), _mm512_loadu_si512(words + 1));
    return _mm512_test_epi64_mask(change, bits);
}

KERNEL KILN_INLINE __mmask16 differ_16(const uint64_t *words, __m512i bits) {
    return _mm512_kunpackb(differ(words + 8, bits), differ(words, bits));
}

KERNEL static size_t find_tie_16(const uint64_t *words, size_t start, size_t count,
                                 unsigned shift) {
    const __m512i bits = _mm512_set1_epi64((int64_t)~kiln_low_mask(shift));
    for (; start + 16 < count; start += 16) {
        const unsigned tied = differ_16(words + start, bits) ^ 0xffffu;
        if (tied)
            return start + kiln_lowest_bit(tied);
    }
    return find_tie(words, start, count, shift);
}

KERNEL static size_t find_ends_16(const uint64_t *words, size_t count, unsigned shift,
                                  int32_t *ends) {
    const __m512i bits = _mm512_set1_epi64((int64_t)~kiln_low_mask(shift));
    __m512i places = _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    size_t found = 0, i = 0;
    for (; i + 16 < count; i += 16) {
        const __mmask16 last = differ_16(words + i, bits);
        _mm512_storeu_si512(ends + found, _mm512_mask_compress_epi32(places, last, places));
        found += lanes_in(last);
        places = _mm512_add_epi32(places, _mm512_set1_epi32(16));
    }
    for (const size_t rest = found + find_ends(words + i, count - i, shift, ends + found);
         found < rest; found++)
        ends[found] += (int32_t)i;
    return found;
}

const kiln_kernels *kiln_kernels_avx512(void) {
    static const kiln_kernels kernels = {
        .split_above = 2048,
        .bucket = 24,
        .group = 128,
        .finish_sort = kiln_quicksort_avx512,
        .range = range,
        .split = split,
        .find_tie = find_tie_16,
        .merge = merge,
        .survey = survey,
        .pack = pack,
        .unpack = unpack,
        .key_block = key_block,
        .find_ends = find_ends_16,
        .make_commands = make_commands,
    };
    return &kernels;
}
#endif
