/* kiln_sort: keys and values are packed into words, sorted, and unpacked. */
#include "draw/words.h"

#include "core/error.h"
#include "core/memory.h"

#include <string.h>

struct kiln_sorter {
    kiln_word_sorter words;
    uint64_t *memory; /* two words an item */
    size_t capacity;  /* in words */
    kiln_allocator allocator;
};

kiln_sorter *kiln_sorter_create(const kiln_sorter_desc *desc, kiln_error *error) {
    const kiln_sorter_desc given = desc ? *desc : (kiln_sorter_desc){0};
    const kiln_kernels *kernels = kiln_kernels_choose(given.instructions, error);
    kiln_sorter *sorter =
        kernels ? kiln_allocate_zeroed(&given.allocator, 1, sizeof *sorter, error) : NULL;
    if (sorter) {
        sorter->words.kernels = kernels;
        sorter->allocator = given.allocator;
    }
    return sorter;
}

void kiln_sorter_destroy(kiln_sorter *sorter) {
    if (!sorter)
        return;
    const kiln_allocator allocator = sorter->allocator;
    kiln_release(&allocator, sorter->memory, sorter->capacity, sizeof *sorter->memory);
    kiln_release(&allocator, sorter, 1, sizeof *sorter);
}

typedef struct packing {
    const uint64_t *keys;
    kiln_squeeze plan;
    unsigned index_bits;
} packing;

static void rekey(const void *context, uint64_t *words, size_t count, unsigned skip) {
    const packing *packed = context;
    const uint64_t mask = kiln_low_mask(packed->index_bits);
    for (size_t i = 0; i < count; i++) {
        const uint64_t index = words[i] & mask;
        const uint64_t key = kiln_squeeze_key(&packed->plan, packed->keys[index]);
        words[i] = kiln_word(key << skip, mask, index);
    }
}

/* Turns each word's index into its value, by way of `spare`. */
static void fetch_values(const uint64_t *words, size_t count, uint64_t mask, uint32_t *values,
                         void *spare) {
    const uint32_t *unsorted = memcpy(spare, values, count * sizeof *values);
    KILN_UNROLL_4
    for (size_t i = 0; i < count; i++)
        values[i] = unsorted[words[i] & mask];
}

/* For keys too long for their words: those are only an order, and the keys are fetched by it. */
static void finish_long_keys(kiln_sorter *sorter, const packing *packed, uint64_t *words,
                             uint64_t *spare, uint64_t *keys, uint32_t *values, size_t count) {
    const uint64_t mask = kiln_low_mask(packed->index_bits);
    const kiln_long_keys rest = {rekey, packed, (unsigned)packed->plan.bits, packed->index_bits};
    kiln_sort_ties(&sorter->words, &rest, words, spare, count);
    memcpy(spare, keys, count * sizeof *keys);
    KILN_UNROLL_4
    for (size_t i = 0; i < count; i++)
        keys[i] = spare[words[i] & mask];
    fetch_values(words, count, mask, values, spare);
}

bool kiln_sort(kiln_sorter *sorter, uint64_t *keys, uint32_t *values, size_t count,
               kiln_error *error) {
    if (count > KILN_MAX_SORT_COUNT)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "cannot sort %zu items: the limit is %u", count,
                         KILN_MAX_SORT_COUNT);
    if (!kiln_reserve_tightly(&sorter->allocator, &sorter->memory, &sorter->capacity, 2 * count, 0,
                              sizeof *sorter->memory, error))
        return false;
    const kiln_kernels *kernels = sorter->words.kernels;
    const kiln_survey survey = kernels->survey(keys, values, count);
    if (survey.keys_ascend)
        return true;

    /* Values that ascend, as positions in a list do, can stand in for the index. */
    packing packed = {keys, kiln_squeeze_plan(survey.varying), kiln_bit_width(values[count - 1])};
    const bool by_value =
        survey.values_ascend && packed.plan.bits + packed.index_bits <= KILN_WORD_BITS;
    if (!by_value)
        packed.index_bits = kiln_index_bits(count);
    const bool whole = packed.plan.bits + packed.index_bits <= KILN_WORD_BITS;

    /* Once the words hold the whole keys, the caller's array is spare room that is in the cache. */
    uint64_t *words = sorter->memory, *spare = words + count;
    const uint64_t constant = keys[0] & ~survey.varying;
    kernels->pack(keys, by_value ? values : NULL, count, &packed.plan, packed.index_bits, words);
    kiln_sort_words(&sorter->words,
                    &(kiln_sort_job){words, whole ? keys : spare, words, count, packed.index_bits});
    if (!whole) {
        finish_long_keys(sorter, &packed, words, spare, keys, values, count);
        return true;
    }
    kernels->unpack(words, count, &packed.plan, constant, packed.index_bits, keys,
                    by_value ? values : (uint32_t *)spare);
    if (!by_value)
        fetch_values(words, count, kiln_low_mask(packed.index_bits), values, spare);
    return true;
}
