/* A quicksort of unique words, eight at a time, that ends in sorting networks held in registers. */
#include "draw/kernels.h"

#if KILN_X86
#include <immintrin.h>

#define VECTOR KILN_AVX512 KILN_INLINE
#define MAX_ROWS 16
#define MAX_LEAF (8 * (size_t)MAX_ROWS)

/* ---- The network ----
 *
 * It numbers the words down the columns, so that most comparisons are between whole rows. Words are
 * compared as doubles, since Intel's processors have twice the ports for that. With BIAS added each
 * is a normal, positive number, so no floating-point mode or flag comes into it. */

#define BIAS ((int64_t)1 << 52)
#define PADDING ((int64_t)1 << KILN_WORD_BITS)

VECTOR void order_rows(__m512d *low, __m512d *high) {
    const __m512d least = _mm512_min_pd(*low, *high);
    *high = _mm512_max_pd(*low, *high);
    *low = least;
}

/* Lane i takes lane i ^ `bits`. */
VECTOR __m512d swap_lanes(__m512d row, int bits) {
    return bits == 1   ? _mm512_permute_pd(row, 0x55)
           : bits == 2 ? _mm512_permutex_pd(row, 0x4e)
           : bits == 3 ? _mm512_permutex_pd(row, 0x1b)
                       : _mm512_permutexvar_pd(_mm512_setr_epi64(7, 6, 5, 4, 3, 2, 1, 0), row);
}

VECTOR __mmask8 lanes_with_bit(int bit) {
    return bit == 1 ? 0xaa : bit == 2 ? 0xcc : 0xf0;
}

/* Batcher's odd-even merge sort of 16 rows, a pair of rows a byte. Those of 2, 4 and 8 begin it. */
VECTOR void sort_columns(__m512d *rows, int count) {
    static const uint8_t pairs[] = {
        0x01, 0x23, 0x02, 0x13, 0x12, 0x45, 0x67, 0x46, 0x57, 0x56, 0x04, 0x26, 0x24,
        0x15, 0x37, 0x35, 0x12, 0x34, 0x56, 0x89, 0xab, 0x8a, 0x9b, 0x9a, 0xcd, 0xef,
        0xce, 0xdf, 0xde, 0x8c, 0xae, 0xac, 0x9d, 0xbf, 0xbd, 0x9a, 0xbc, 0xde, 0x08,
        0x4c, 0x48, 0x2a, 0x6e, 0x6a, 0x24, 0x68, 0xac, 0x19, 0x5d, 0x59, 0x3b, 0x7f,
        0x7b, 0x35, 0x79, 0xbd, 0x12, 0x34, 0x56, 0x78, 0x9a, 0xbc, 0xde};
    const int steps = count == 2 ? 1 : count == 4 ? 5 : count == 8 ? 19 : 63;
    KILN_UNROLL
    for (int i = 0; i < steps; i++)
        order_rows(&rows[pairs[i] >> 4], &rows[pairs[i] & 15]);
}

VECTOR void order_lanes(__m512d *rows, int count, int apart) {
    KILN_UNROLL
    for (int i = 0; i < count; i++) {
        const __m512d other = swap_lanes(rows[i], apart);
        rows[i] = _mm512_mask_max_pd(_mm512_min_pd(rows[i], other), lanes_with_bit(apart), rows[i],
                                     other);
    }
}

/* A bitonic merge of each `width` sorted columns with the next `width`. */
VECTOR void merge_columns(__m512d *rows, int count, int width) {
    const int half = count / 2;
    KILN_UNROLL
    for (int i = 0; i < half; i++) {
        __m512d low = rows[i], high = swap_lanes(rows[count - 1 - i], 2 * width - 1);
        order_rows(&low, &high);
        rows[i] = _mm512_mask_mov_pd(low, lanes_with_bit(width), high);
        rows[count - 1 - i] =
            swap_lanes(_mm512_mask_mov_pd(high, lanes_with_bit(width), low), 2 * width - 1);
    }
    if (width > 2)
        order_lanes(rows, count, 2);
    if (width > 1)
        order_lanes(rows, count, 1);
    KILN_UNROLL
    for (int step = 0; step < 4; step++) {
        const int apart = MAX_ROWS / 2 >> step;
        KILN_UNROLL
        for (int i = 0; i < count; i++)
            if (apart < count && !(i & apart))
                order_rows(&rows[i], &rows[i + apart]);
    }
}

/* Each perfect shuffle moves one bit of a word's number from its row to its lane. */
VECTOR void shuffle_rows(__m512d *rows, int count) {
    const __m512i front = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
    const __m512i back = _mm512_setr_epi64(4, 12, 5, 13, 6, 14, 7, 15);
    __m512d mixed[MAX_ROWS];
    KILN_UNROLL
    for (int i = 0; i < count; i++)
        mixed[i] = _mm512_permutex2var_pd(rows[i / 2], i % 2 ? back : front, rows[(i + count) / 2]);
    KILN_UNROLL
    for (int i = 0; i < count; i++)
        rows[i] = mixed[i];
}

/* Sorts up to `row_count` rows of words, of which more than half are full unless there are two. */
VECTOR void sort_rows(const uint64_t *words, size_t count, uint64_t *out, int row_count) {
    const int full = row_count == 2 ? 0 : row_count / 2;
    const uint64_t present = _bzhi_u64(UINT64_MAX, (unsigned)count - 8 * (unsigned)full);
    const __m512i bias = _mm512_set1_epi64(BIAS), padding = _mm512_set1_epi64(PADDING);
    __m512d rows[MAX_ROWS];
    KILN_UNROLL
    for (int i = 0; i < row_count; i++) {
        const __mmask8 lanes = (__mmask8)(i < full ? 0xff : present >> 8 * (i - full));
        const __m512i row = _mm512_mask_loadu_epi64(padding, lanes, words + 8 * i);
        rows[i] = _mm512_castsi512_pd(_mm512_add_epi64(row, bias));
    }
    sort_columns(rows, row_count);
    merge_columns(rows, row_count, 1);
    merge_columns(rows, row_count, 2);
    merge_columns(rows, row_count, 4);
    KILN_UNROLL
    for (int bit = 0; bit < 4; bit++)
        if (1 << bit < row_count)
            shuffle_rows(rows, row_count);
    KILN_UNROLL
    for (int i = 0; i < row_count; i++) {
        const __mmask8 lanes = (__mmask8)(i < full ? 0xff : present >> 8 * (i - full));
        _mm512_mask_storeu_epi64(out + 8 * i, lanes,
                                 _mm512_sub_epi64(_mm512_castpd_si512(rows[i]), bias));
    }
}

KILN_AVX512 static void sort_leaf(const uint64_t *words, size_t count, uint64_t *out) {
    if (count > 64)
        sort_rows(words, count, out, 16);
    else if (count > 32)
        sort_rows(words, count, out, 8);
    else if (count > 16)
        sort_rows(words, count, out, 4);
    else
        sort_rows(words, count, out, 2);
}

/* ---- The quicksort ---- */

/* Copies the words below `pivot` to the front of `out` and the rest to the back. Returns how many
 * went to the front. */
KILN_AVX512 static size_t partition(const uint64_t *words, size_t count, uint64_t pivot,
                                    uint64_t *out) {
    const __m512i pivots = _mm512_set1_epi64((int64_t)pivot);
    const __m512i reverse = _mm512_setr_epi64(7, 6, 5, 4, 3, 2, 1, 0);
    uint64_t *front = out, *back = out + count;
    size_t i = 0;
    /* Whole rows are stored at both ends while the gap between them has room. */
    for (; i + 16 <= count; i += 8) {
        const __m512i row = _mm512_loadu_si512(words + i);
        const __mmask8 low = _mm512_cmplt_epu64_mask(row, pivots);
        const __m512i high = _mm512_mask_compress_epi64(row, _knot_mask8(low), row);
        const __m512i parted =
            _mm512_mask_compress_epi64(_mm512_permutexvar_epi64(reverse, high), low, row);
        _mm512_storeu_si512(front, parted);
        _mm512_storeu_si512(back - 8, parted);
        front += _mm_popcnt_u32(low);
        back -= 8 - _mm_popcnt_u32(low);
    }
    for (; i < count; i += 8) {
        const __mmask8 lanes = (__mmask8)_bzhi_u32(0xff, (unsigned)(count - i));
        const __m512i row = _mm512_maskz_loadu_epi64(lanes, words + i);
        const __mmask8 low = _mm512_mask_cmplt_epu64_mask(lanes, row, pivots), high = lanes ^ low;
        const unsigned lows = (unsigned)_mm_popcnt_u32(low), highs = (unsigned)_mm_popcnt_u32(high);
        back -= highs;
        _mm512_mask_storeu_epi64(front, (__mmask8)kiln_low_mask(lows),
                                 _mm512_mask_compress_epi64(row, low, row));
        _mm512_mask_storeu_epi64(back, (__mmask8)kiln_low_mask(highs),
                                 _mm512_mask_compress_epi64(row, high, row));
        front += lows;
    }
    return (size_t)(front - out);
}

KILN_AVX512 static uint64_t median_of_sample(const uint64_t *words, size_t count) {
    uint64_t sample[16];
    for (size_t i = 0; i < 16; i++)
        sample[i] = words[count / 16 * i];
    sort_rows(sample, 16, sample, 2);
    return sample[8];
}

/* Halves the range of the words, which can happen only KILN_WORD_BITS times whatever they are. */
static uint64_t middle_of_range(const uint64_t *words, size_t count) {
    uint64_t range[2];
    kiln_kernels_avx512()->range(words, count, range);
    return range[1] - (range[1] - range[0]) / 2;
}

/* Recurses into the smaller side only, so the stack stays shallow. */
KILN_AVX512 static void quicksort(uint64_t *words, uint64_t *spare, uint64_t *result, size_t count,
                                  unsigned samples_left) {
    while (count > MAX_LEAF) {
        const uint64_t pivot =
            samples_left ? median_of_sample(words, count) : middle_of_range(words, count);
        samples_left -= samples_left != 0;
        const size_t low = partition(words, count, pivot, spare), high = count - low;
        const size_t smaller = low < high ? 0 : low, larger = low < high ? low : 0;
        quicksort(spare + smaller, words + smaller, result + smaller, KILN_MIN(low, high),
                  samples_left);
        uint64_t *const was = words;
        words = spare + larger;
        spare = was + larger;
        result += larger;
        count = KILN_MAX(low, high);
    }
    sort_leaf(words, count, result);
}

KILN_AVX512 void kiln_quicksort_avx512(const kiln_sort_job *job, kiln_radix_counts *counts) {
    (void)counts;
    quicksort(job->words, job->spare, job->result, job->count,
              2 * kiln_bit_width(job->count / MAX_LEAF));
}
#endif
