/* The inner loops, behind a table that is chosen for the processor. kernels_common.h holds their
 * plain C, which each kernels_*.c compiles for its own instructions or replaces. */
#ifndef KILN_DRAW_KERNELS_H
#define KILN_DRAW_KERNELS_H

#include "draw/key.h"

/* find_ends may write this many items past those that it returns, and merge may read and write this
 * many past the end of each array. */
#define KILN_OVERRUN 32

#define KILN_RADIX_BITS 12

typedef struct kiln_radix_counts {
    uint32_t digits[2][1 << KILN_RADIX_BITS];
} kiln_radix_counts;

/* Words to sort, and room for as many. Both are overwritten; the result goes to either. */
typedef struct kiln_sort_job {
    uint64_t *words, *spare, *result;
    size_t count;
    unsigned sorted_bits; /* words that differ only in this many low bits are in order already */
} kiln_sort_job;

/* What the keys and values given to kiln_sort have in common. */
typedef struct kiln_survey {
    uint64_t varying;   /* bits that differ between keys */
    bool keys_ascend;   /* or repeat */
    bool values_ascend; /* strictly */
} kiln_survey;

/* A mesh, at its rank. */
typedef struct kiln_ranked_mesh {
    uint32_t command[4];          /* the start of its kiln_command */
    uint32_t first_instance_word; /* where that goes in the command */
    uint32_t behind;              /* ranks since the first mesh of its geometry */
    uint32_t geometry;            /* UINT32_MAX if the mesh is not set */
    uint32_t id;
} kiln_ranked_mesh;

/* Runs of equal draws, to turn into commands. */
typedef struct kiln_runs {
    const uint64_t *words; /* each holds a state above `shift` */
    const int32_t *ends;   /* the last word of each run; ends[-1] is the word before the first */
    size_t count;
    const kiln_ranked_mesh *meshes;
    uint64_t mesh_mask;
    unsigned shift;
    uint32_t first_instance; /* of words[0] */
    uint32_t instance_mask;  /* 0 to start every command at instance 0 */
} kiln_runs;

typedef struct kiln_kernels {
    /* A sort of more than `split_above` words starts by splitting them into buckets of about
     * `bucket` words. Neighbours are then finished together, up to `group` words at a time. */
    size_t split_above, bucket, group;
    void (*finish_sort)(const kiln_sort_job *job, kiln_radix_counts *counts);
    /* The least and the greatest of one word or more. */
    void (*range)(const uint64_t *words, size_t count, uint64_t range[2]);
    /* Copies words into buckets by `(word - least) >> shift`. `ends` starts zeroed. */
    void (*split)(const uint64_t *words, size_t count, uint64_t least, unsigned shift,
                  uint32_t *ends, size_t buckets, uint64_t *out);
    /* The first word from `start` on that equals the next above `shift`, or else `count`. */
    size_t (*find_tie)(const uint64_t *words, size_t start, size_t count, unsigned shift);
    /* Merges `fresh` with the words of `old` whose index has no bit in `stale`, and overwrites
     * `old`. `out` may overlap `fresh` if its end is KILN_OVERRUN words or more before that of
     * `fresh`. */
    void (*merge)(uint64_t *old, size_t old_count, const uint32_t *stale, uint64_t index_mask,
                  const uint64_t *fresh, size_t fresh_count, uint64_t *out);

    kiln_survey (*survey)(const uint64_t *keys, const uint32_t *values, size_t count);
    /* Keys to words. The index is the value, or with no `values` the position. */
    void (*pack)(const uint64_t *keys, const uint32_t *values, size_t count,
                 const kiln_squeeze *plan, unsigned index_bits, uint64_t *words);
    /* Words that hold whole keys back to keys, given their `constant` bits, and indices. */
    void (*unpack)(const uint64_t *words, size_t count, const kiln_squeeze *plan, uint64_t constant,
                   unsigned index_bits, uint64_t *keys, uint32_t *indices);

    /* Makes words of entries [start, end) of a block whose first index is `base`. Returns whether
     * any key had bits that its word had no room for. */
    bool (*key_block)(const kiln_key_format *format, const uint32_t *ranks, kiln_entry *block,
                      size_t start, size_t end, uint64_t base, uint64_t *words);
    /* Lists each word that differs from the next above `shift`, and returns how many there are. */
    size_t (*find_ends)(const uint64_t *words, size_t count, unsigned shift, int32_t *ends);
    /* Writes each run's command, and its state with the rank of its geometry's first mesh. */
    void (*make_commands)(const kiln_runs *runs, kiln_command *commands, uint64_t *batch_states);
} kiln_kernels;

/* Fails for a value that is no kiln_instructions. */
const kiln_kernels *kiln_kernels_choose(kiln_instructions wanted, kiln_error *error);

const kiln_kernels *kiln_kernels_portable(void);
#if KILN_X86
const kiln_kernels *kiln_kernels_avx2(void);
const kiln_kernels *kiln_kernels_avx512(void);

#define KILN_AVX2 KILN_TARGET("avx2,bmi,bmi2,popcnt")
#define KILN_AVX512 KILN_TARGET("avx512f,avx512vl,avx512dq,avx512bw,avx2,bmi,bmi2,popcnt")

KILN_AVX512 void kiln_quicksort_avx512(const kiln_sort_job *job, kiln_radix_counts *counts);
#endif

#endif
