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

/* 0, `step`, 2 * `step` and so on. */
KERNEL KILN_INLINE __m512i steps(int step) {
    return _mm512_mullo_epi32(
        _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15),
        _mm512_set1_epi32(step));
}

KERNEL KILN_INLINE __m512i add(__m512i lanes, uint32_t amount) {
    return _mm512_add_epi32(lanes, _mm512_set1_epi32((int32_t)amount));
}

/* Stores the lanes in `mask` side by side, and then anything. Returns how many were in it. */
KERNEL KILN_INLINE size_t store_lanes(uint32_t *out, __mmask16 mask, __m512i lanes) {
    _mm512_storeu_si512(out, _mm512_mask_compress_epi32(lanes, mask, lanes));
    return lanes_in(mask);
}

/* ---- Ties, runs and batches, 16 at a time ---- */

KERNEL static size_t find_ties_16(const uint64_t *words, size_t count, unsigned shift,
                                  uint32_t *places) {
    const __m512i bits = _mm512_set1_epi64((int64_t)~kiln_low_mask(shift));
    size_t found = 0;
    uint32_t i = 0;
    for (; i + 16 < count; i += 16) {
        const __mmask16 apart = differ_16(words + i, bits);
        if (apart != 0xffff)
            found += store_lanes(places + found, _knot_mask16(apart), add(steps(1), i));
    }
    return found + find_ties_from(i, words, count, shift, places + found);
}

KERNEL static size_t find_runs_16(const kiln_chunk *chunk, kiln_run *runs) {
    const uint64_t *words = chunk->words;
    const uint32_t count = chunk->count;
    const __m512i shift = _mm512_set1_epi64(chunk->shift), low_halves = steps(2);
    const __m512i state_bits = _mm512_sllv_epi64(_mm512_set1_epi64(-1), shift);
    const __m512i upper_bits = _mm512_sllv_epi64(state_bits, _mm512_set1_epi64(chunk->mesh_bits));
    const __m512i rank_bits = _mm512_set1_epi32((int32_t)kiln_low_mask(chunk->mesh_bits));
    __m512i ends = _mm512_slli_epi32(add(steps(1), 1), KILN_RUN_END_SHIFT);
    size_t found = 0;
    uint32_t i = 0;
    for (; i + 16 <= count; i += 16) {
        const __m512i ranks = _mm512_and_si512(
            _mm512_permutex2var_epi32(_mm512_srlv_epi64(_mm512_loadu_si512(words + i), shift),
                                      low_halves,
                                      _mm512_srlv_epi64(_mm512_loadu_si512(words + i + 8), shift)),
            rank_bits);
        const __m512i run = _mm512_or_si512(_mm512_add_epi32(ranks, ranks), ends);
        const __mmask16 last = differ_16(words + i, state_bits);
        const __mmask16 wide = differ_16(words + i, upper_bits);
        KILN_PREFETCH(words + i + KILN_CHUNK);
        KILN_PREFETCH(words + i + KILN_CHUNK + 8);
        found += store_lanes(runs + found, last,
                             _mm512_mask_or_epi32(run, wide, run, _mm512_set1_epi32(1)));
        ends = add(ends, 16u << KILN_RUN_END_SHIFT);
    }
    return found + find_runs_from(i, chunk, runs + found);
}

KERNEL KILN_INLINE __m512i load_4_meshes(const kiln_ranked_mesh *meshes, const kiln_run *runs) {
    __m512i four = _mm512_setzero_si512();
    KILN_UNROLL
    for (int i = 0; i < 4; i++)
        four = _mm512_mask_broadcast_i32x4(
            four, (__mmask16)(0xf << 4 * i),
            _mm_loadu_si128((const __m128i *)kiln_run_mesh(meshes, runs[i])));
    return four;
}

/* The 80 words of 16 commands make 5 vectors. Vector v takes a mesh's words from groups v - 1 and v
 * of four meshes, and instance counts and first instances from a vector of each. */
#define COMMAND_OF(v, lane) ((16 * (v) + (lane)) / 5)
#define WORD_OF(v, lane) ((16 * (v) + (lane)) % 5)
#define IS_INSTANCE(v, lane) (WORD_OF(v, lane) == 1 || WORD_OF(v, lane) == 4)
#define SOURCE(v, lane)                                                                            \
    (IS_INSTANCE(v, lane) ? COMMAND_OF(v, lane) + 16 * (WORD_OF(v, lane) == 4)                     \
                          : 4 * COMMAND_OF(v, lane) + WORD_OF(v, lane) - 16 * ((v)-1))
#define LANES(X, v)                                                                                \
    X(v, 0), X(v, 1), X(v, 2), X(v, 3), X(v, 4), X(v, 5), X(v, 6), X(v, 7), X(v, 8), X(v, 9),      \
        X(v, 10), X(v, 11), X(v, 12), X(v, 13), X(v, 14), X(v, 15)

KERNEL KILN_INLINE void store_16_commands(const __m512i meshes[4], __m512i counts, __m512i firsts,
                                          kiln_command *commands) {
    static const int32_t sources[5][16] = {{LANES(SOURCE, 0)},
                                           {LANES(SOURCE, 1)},
                                           {LANES(SOURCE, 2)},
                                           {LANES(SOURCE, 3)},
                                           {LANES(SOURCE, 4)}};
    const uint32_t instance_lanes = 0x94a52; /* words 1 and 4 of each command */
    KILN_UNROLL
    for (int v = 0; v < 5; v++) {
        const __m512i source = _mm512_loadu_si512(sources[v]);
        const __m512i mesh_words =
            _mm512_permutex2var_epi32(meshes[v ? v - 1 : 0], source, meshes[v < 4 ? v : 3]);
        KILN_PREFETCH((const uint32_t *)(commands + 64) + 16 * v);
        const __m512i instance_words = _mm512_permutex2var_epi32(counts, source, firsts);
        _mm512_storeu_si512(
            (uint32_t *)commands + 16 * v,
            _mm512_mask_mov_epi32(mesh_words, (__mmask16)(instance_lanes >> v), instance_words));
    }
}

KERNEL static size_t find_batches_16(const kiln_chunk *chunk, const kiln_run *runs, size_t count,
                                     uint32_t *starts, kiln_command *commands) {
    const kiln_chunk own = *chunk;
    const __m512i second_words = add(steps(4), 1);
    const __m512i instance_mask = _mm512_set1_epi32((int32_t)own.instance_mask);
    __m512i last_geometries =
        _mm512_set1_epi32((int32_t)kiln_run_mesh(own.meshes, runs[-1])->geometry);
    __mmask16 firsts[KILN_CHUNK / 16];
    size_t found = 0, i = 0;
    for (; i + 16 <= count; i += 16) {
        const __m512i meshes[] = {
            load_4_meshes(own.meshes, runs + i), load_4_meshes(own.meshes, runs + i + 4),
            load_4_meshes(own.meshes, runs + i + 8), load_4_meshes(own.meshes, runs + i + 12)};
        const __m512i geometries = _mm512_mask_mov_epi32(
            _mm512_permutex2var_epi32(meshes[0], second_words, meshes[1]), 0xff00,
            _mm512_permutex2var_epi32(meshes[2], second_words, meshes[3]));
        if (commands && _mm512_movepi32_mask(geometries))
            break; /* KILN_MESH_PLAIN */
        const __m512i before = _mm512_loadu_si512(runs + i - 1);
        firsts[i / 16] = _mm512_test_epi32_mask(before, _mm512_set1_epi32(1)) |
                         _mm512_cmpneq_epi32_mask(
                             geometries, _mm512_alignr_epi32(geometries, last_geometries, 15));
        last_geometries = geometries;
        if (!commands)
            continue;
        const __m512i begins = _mm512_srli_epi32(before, KILN_RUN_END_SHIFT);
        const __m512i ends = _mm512_srli_epi32(_mm512_loadu_si512(runs + i), KILN_RUN_END_SHIFT);
        store_16_commands(meshes, _mm512_sub_epi32(ends, begins),
                          _mm512_and_si512(add(begins, own.first_instance), instance_mask),
                          commands + i);
    }
    for (uint32_t j = 0; j < i; j += 16)
        found += store_lanes(starts + found, firsts[j / 16], add(steps(1), j));
    return found + find_batches_from(i, chunk, runs, count, starts + found, commands);
}

/* ---- Merging, a tile of old words at a time ---- */

#define TILE 512
#define TILE_FRESH 128

KERNEL KILN_INLINE __m512i indices_of_16(const uint64_t *words, uint64_t index_mask) {
    const __m512i low_halves = _mm512_permutex2var_epi32(_mm512_loadu_si512(words), steps(2),
                                                         _mm512_loadu_si512(words + 8));
    return _mm512_and_si512(low_halves, _mm512_set1_epi32((int32_t)index_mask));
}

/* Loads one by one, which on Zen 5 takes half the time of the gather instruction. */
KERNEL KILN_INLINE __m512i gather_16(const uint32_t *table, const uint32_t *places) {
#define FOUR(i)                                                                                    \
    (int)table[places[(i) + 3]], (int)table[places[(i) + 2]], (int)table[places[(i) + 1]],         \
        (int)table[places[i]]
    return _mm512_set_epi32(FOUR(12), FOUR(8), FOUR(4), FOUR(0));
#undef FOUR
}

/* Copies those of up to TILE words that are not stale, and returns how many. The loops are kept
 * apart because loads wait behind a store whose address is still being worked out. */
KERNEL KILN_INLINE size_t keep_current(const uint64_t *words, size_t count, const uint32_t *stale,
                                       uint64_t index_mask, uint64_t *out) {
    _Alignas(64) uint32_t places[TILE];
    __mmask16 current[TILE / 16] = {0};
    const size_t whole = count / 16 * 16;
    for (size_t i = 0; i < whole; i += 16)
        _mm512_store_si512(places + i, _mm512_srli_epi32(indices_of_16(words + i, index_mask), 5));
    for (size_t i = 0; i < whole; i += 16) {
        const __m512i bits =
            _mm512_rorv_epi32(gather_16(stale, places + i), indices_of_16(words + i, index_mask));
        current[i / 16] = _mm512_testn_epi32_mask(bits, _mm512_set1_epi32(1));
        KILN_PREFETCH(words + i + TILE);
        KILN_PREFETCH(words + i + TILE + 8);
    }
    size_t kept = 0, i = 0;
    for (; i < whole; i += 8) {
        const __m512i row = _mm512_loadu_si512(words + i);
        const __mmask8 lanes = ((const uint8_t *)current)[i / 8];
        _mm512_storeu_si512(out + kept, _mm512_mask_compress_epi64(row, lanes, row));
        kept += lanes_in(lanes);
    }
    for (; i < count; i++) {
        out[kept] = words[i];
        kept += !is_stale(stale, words[i] & index_mask);
    }
    return kept;
}

/* How many of `count` words, 16 or 32, are below `word`. */
KERNEL KILN_INLINE size_t count_below(const uint64_t *words, int count, uint64_t word) {
    const __m512i limit = _mm512_set1_epi64((int64_t)word);
    __mmask16 below[2] = {0, 0};
    KILN_UNROLL
    for (int i = 0; i < count; i += 16)
        below[i / 16] =
            _mm512_kunpackb(_mm512_cmplt_epu64_mask(_mm512_load_si512(words + i + 8), limit),
                            _mm512_cmplt_epu64_mask(_mm512_load_si512(words + i), limit));
    return lanes_in(count > 16 ? _mm512_kunpackw(below[1], below[0]) : below[0]);
}

/* Writes `count` words: the next of `fresh` where a bit of `marks` is set, and else the next of
 * `old`. */
KERNEL KILN_INLINE void interleave(const uint64_t *old, const uint64_t *fresh, const uint8_t *marks,
                                   size_t count, uint64_t *out) {
    for (size_t i = 0; i < count; i += 8) {
        const __mmask8 is_fresh = marks[i / 8];
        const __m512i olds = _mm512_loadu_si512(old);
        KILN_PREFETCH(out + i + TILE);
        const __m512i row = _mm512_mask_expand_epi64(olds, _knot_mask8(is_fresh), olds);
        _mm512_storeu_si512(out + i,
                            _mm512_mask_expand_epi64(row, is_fresh, _mm512_loadu_si512(fresh)));
        fresh += lanes_in(is_fresh);
        old += 8 - lanes_in(is_fresh);
    }
}

/* Each fresh word finds its place by two counts, of the tile's every 32nd word and of the 32
 * between them. No search waits for another, and nothing branches on one. */
KERNEL static void merge_tiles(const uint64_t *old, size_t old_count, const uint32_t *stale,
                               uint64_t index_mask, const uint64_t *fresh, size_t fresh_count,
                               uint64_t *out) {
    const uint64_t *const fresh_end = fresh + fresh_count;
    _Alignas(64) uint64_t tile[TILE + 32], fences[TILE / 32];
    for (size_t at = 0; at < old_count; at += TILE) {
        const size_t count = KILN_MIN(old_count - at, TILE);
        const size_t kept = keep_current(old + at, count, stale, index_mask, tile);
        if (!kept)
            continue;
        memset(tile + kept, 0xff, 32 * sizeof *tile);
        for (size_t i = 0; i < TILE / 32; i++)
            fences[i] = tile[KILN_MIN(32 * i + 31, kept)];
        for (size_t done = 0; done < kept;) {
            uint8_t marks[(TILE + TILE_FRESH) / 8] = {0};
            const size_t most = KILN_MIN((size_t)(fresh_end - fresh), TILE_FRESH);
            const uint64_t last = tile[kept - 1];
            uint16_t places[TILE_FRESH];
            size_t placed = 0;
            for (; placed < most && fresh[placed] < last; placed++) {
                const size_t fence = 32 * count_below(fences, TILE / 32, fresh[placed]);
                places[placed] = (uint16_t)(fence + count_below(tile + fence, 32, fresh[placed]));
            }
            for (size_t i = 0; i < placed; i++) {
                const size_t mark = places[i] - done + i;
                marks[mark / 8] |= (uint8_t)(1 << mark % 8);
            }
            const size_t end = placed == TILE_FRESH ? places[placed - 1] : kept;
            interleave(tile + done, fresh, marks, end - done + placed, out);
            out += end - done + placed;
            fresh += placed;
            done = end;
        }
    }
    memmove(out, fresh, (size_t)(fresh_end - fresh) * sizeof *out);
}

const kiln_kernels *kiln_kernels_avx512(void) {
    static const kiln_kernels kernels = {
        .split_above = 2048,
        .bucket = 24,
        .group = 128,
        .finish_sort = kiln_quicksort_avx512,
        .range = range,
        .split = split,
        .find_ties = find_ties_16,
        .merge = merge_tiles,
        .survey = survey,
        .pack = pack,
        .unpack = unpack,
        .make_words = make_words,
        .find_runs = find_runs_16,
        .find_batches = find_batches_16,
    };
    return &kernels;
}
#endif
