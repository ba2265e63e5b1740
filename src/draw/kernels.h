/* The inner loops, behind a table that is chosen for the processor. kernels_common.h holds their
 * plain C, which each kernels_*.c compiles for its own instructions or replaces. */
#ifndef KILN_DRAW_KERNELS_H
#define KILN_DRAW_KERNELS_H

#include "draw/key.h"

#include <string.h>

/* Kernels that list things may write this many items past those that they return, and merge may
 * read and write this many past the end of each array. */
#define KILN_OVERRUN 16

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

/* Entries to make words of, from the bits of their keys that follow the first `skip`. */
typedef struct kiln_entries {
    const kiln_entry *entries; /* with kiln_ranked_ids */
    const uint64_t *keys;      /* in KILN_ORDER_KEY */
    size_t count;
    uint64_t first_index;
    unsigned skip;
} kiln_entries;

/* A mesh, at its rank. It lies as the start of its command will, but for the second word. */
typedef struct kiln_ranked_mesh {
    uint32_t count;
    uint32_t geometry; /* with KILN_MESH_PLAIN or KILN_MESH_UNSET */
    uint32_t first;
    int32_t base_vertex;
} kiln_ranked_mesh;

#define KILN_MESH_PLAIN (1u << 31) /* it has no indices */
#define KILN_MESH_UNSET (1u << 30) /* and then `geometry` holds the mesh's own id */

/* A run of equal draws within a chunk. From the top: the place after its last draw, its mesh's
 * rank, and a bit that says that the next draw differs in more than its mesh. */
typedef uint32_t kiln_run;

#define KILN_RUN_END_SHIFT (KILN_ID_BITS + 1)
#define KILN_CHUNK 1024

KILN_INLINE uint32_t kiln_run_end(kiln_run run) {
    return run >> KILN_RUN_END_SHIFT;
}

KILN_INLINE const kiln_ranked_mesh *kiln_run_mesh(const kiln_ranked_mesh *meshes, kiln_run run) {
    /* Half meshes, so that the rank is used where it lies. */
    return (const void *)((const char *)meshes + (run & KILN_ID_MASK << 1) * (sizeof *meshes / 2));
}

/* Up to KILN_CHUNK sorted draws, and the one after them. */
typedef struct kiln_chunk {
    const uint64_t *words; /* each holds a state above `shift` */
    uint32_t count;
    unsigned shift, mesh_bits;
    const kiln_ranked_mesh *meshes;
    uint32_t first_instance; /* of words[0] */
    uint32_t instance_mask;  /* 0 to start every command at instance 0 */
} kiln_chunk;

/* For a `value` below 2^63, in operations that every vector unit has. */
KILN_INLINE uint32_t kiln_is_nonzero(uint64_t value) {
    return (uint32_t)((0 - value) >> 63);
}

/* The run that ends with words[at], given the bits in which the next word differs. */
KILN_INLINE kiln_run kiln_run_at(const kiln_chunk *chunk, size_t at, uint64_t change) {
    const uint32_t rank =
        (uint32_t)(chunk->words[at] >> chunk->shift) & (uint32_t)kiln_low_mask(chunk->mesh_bits);
    return ((uint32_t)at + 1) << KILN_RUN_END_SHIFT | rank << 1 |
           kiln_is_nonzero(change >> (chunk->shift + chunk->mesh_bits));
}

/* The command for `run`, which starts at draw `start` of the chunk, or before it if negative. It
 * only writes to `command`. */
KILN_INLINE void kiln_run_command(const kiln_chunk *chunk, kiln_run run, int32_t start,
                                  kiln_command *command) {
    const kiln_ranked_mesh *mesh = kiln_run_mesh(chunk->meshes, run);
    const uint32_t first = (chunk->first_instance + (uint32_t)start) & chunk->instance_mask;
    const bool plain = mesh->geometry & KILN_MESH_PLAIN;
    memcpy(command, mesh, sizeof *mesh);
    command->indexed.instance_count = kiln_run_end(run) - (uint32_t)start;
    command->indexed.first_instance = first;
    if (KILN_UNLIKELY(plain))
        command->plain.first_instance = first;
}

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
    /* Lists each word that equals the next above `shift`, and returns how many there are. */
    size_t (*find_ties)(const uint64_t *words, size_t count, unsigned shift, uint32_t *places);
    /* Merges `fresh` with the words of `old` whose index has no bit in `stale`. `old` need only be
     * in order above the index. `out` may overlap `fresh` if it ends KILN_OVERRUN words or more
     * sooner. */
    void (*merge)(const uint64_t *old, size_t old_count, const uint32_t *stale, uint64_t index_mask,
                  const uint64_t *fresh, size_t fresh_count, uint64_t *out);

    kiln_survey (*survey)(const uint64_t *keys, const uint32_t *values, size_t count);
    /* Keys to words. The index is the value, or with no `values` the position. */
    void (*pack)(const uint64_t *keys, const uint32_t *values, size_t count,
                 const kiln_squeeze *plan, unsigned index_bits, uint64_t *words);
    /* Words that hold whole keys back to keys, given their `constant` bits, and indices. */
    void (*unpack)(const uint64_t *words, size_t count, const kiln_squeeze *plan, uint64_t constant,
                   unsigned index_bits, uint64_t *keys, uint32_t *indices);

    /* Returns whether any key has bits beyond the first that a word has room for. */
    bool (*make_words)(const kiln_key_format *format, const kiln_entries *entries, uint64_t *words);
    /* Lists the runs that end in a chunk, and returns how many there are. */
    size_t (*find_runs)(const kiln_chunk *chunk, kiln_run *runs);
    /* Lists the runs that cannot share a call with the run before, which for the first is runs[-1],
     * and returns how many there are. Writes each run's command too, unless `commands` is NULL. */
    size_t (*find_batches)(const kiln_chunk *chunk, const kiln_run *runs, size_t count,
                           uint32_t *starts, kiln_command *commands);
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
