/* kiln_sort against qsort, with each set of instructions that this processor has. */
#include "support/test.h"

#include <shaderkiln/sort.h>

#include <stdlib.h>
#include <string.h>

#if defined(__SSE2__)
#include <xmmintrin.h>
#endif

typedef struct item {
    uint64_t key;
    uint32_t position, value;
} item;

static int compare(const void *left, const void *right) {
    const item *a = left, *b = right;
    if (a->key != b->key)
        return a->key < b->key ? -1 : 1;
    return a->position < b->position ? -1 : 1;
}

enum {
    SHAPES = 11
};

static uint64_t make_key(int shape, uint64_t *seed, uint64_t mask, size_t i, size_t count) {
    const uint64_t random = test_random(seed);
    switch (shape) {
    case 0:
        return random;
    case 1:
        return (random & mask) | (~mask & 0xf0f0f0f0f0f0f0f0u);
    case 2:
        return random & 0x03f01f0ff0ffffffu; /* fields, as in a renderer */
    case 3:
        return random % 3;
    case 4:
        return random >> random % 64; /* crowded towards 0 */
    case 5:
        return count - i;
    case 6:
        return i / 3;
    case 7:
        return i < count / 2 ? i : count - i;
    case 8: /* long keys that tie in everything that a word has room for */
        return i == count / 2 ? UINT64_MAX : random % 1000;
    case 9: /* three scales, so that splitting twice leaves a crowd */
        return i == 0 ? 0x3ffffffffffu : i == 1 ? 0xfffffffu : random % 4096;
    default: /* whatever is sampled at even steps is among the least */
        return i % (count / 16 + !(count / 16)) ? 100 + random % 100000 : 0;
    }
}

static void check(kiln_sorter *const *sorters, int shape, size_t count, uint64_t seed) {
    item *items = test_calloc(count + 1, sizeof *items);
    item *sorted = test_calloc(count + 1, sizeof *sorted);
    uint64_t *keys = test_calloc(count + !count, sizeof *keys);
    uint32_t *values = test_calloc(count + !count, sizeof *values);
    const uint64_t mask = test_random(&seed), value_kind = test_random(&seed) % 3;
    for (uint32_t i = 0; i < count; i++) {
        items[i] = (item){make_key(shape, &seed, mask, i, count), i, i};
        if (value_kind)
            items[i].value = value_kind == 1 ? 1000 * i + 5 : (uint32_t)test_random(&seed);
    }
    qsort(memcpy(sorted, items, count * sizeof *items), count, sizeof *items, compare);
    for (; *sorters; sorters++) {
        for (size_t i = 0; i < count; i++) {
            keys[i] = items[i].key;
            values[i] = items[i].value;
        }
        assert_true(kiln_sort(*sorters, keys, values, count, NULL));
        for (size_t i = 0; i < count; i++)
            if (keys[i] != sorted[i].key || values[i] != sorted[i].value)
                fail_msg("shape %d: item %zu of %zu is wrong", shape, i, count);
    }
    test_free(items);
    test_free(sorted);
    test_free(keys);
    test_free(values);
}

static int set_up(void **state) {
    static kiln_sorter *sorters[KILN_INSTRUCTIONS_AVX512 + 1];
    const int widest = (int)kiln_instructions_choose(KILN_INSTRUCTIONS_BEST);
    print_message("testing %d of %d instruction sets\n", widest, KILN_INSTRUCTIONS_AVX512);
    for (int i = 0; i < widest; i++)
        sorters[i] = kiln_sorter_create(
            &(kiln_sorter_desc){.instructions = (kiln_instructions)(i + 1)}, NULL);
    *state = sorters;
    return sorters[0] == NULL;
}

static int tear_down(void **state) {
    for (kiln_sorter **sorter = *state; *sorter; sorter++)
        kiln_sorter_destroy(*sorter);
    return 0;
}

static void every_small_count(void **sorters) {
    for (size_t count = 0; count <= 300; count++)
        for (int shape = 0; shape < SHAPES; shape++)
            check(*sorters, shape, count, count * SHAPES + (size_t)shape);
}

static void counts_about_each_threshold(void **sorters) {
    static const size_t counts[] = {511, 1024, 2048, 2049, 4096, 4097, 16385, 70001};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        for (int shape = 0; shape < SHAPES; shape++)
            check(*sorters, shape, counts[i], i * SHAPES + (size_t)shape);
}

static void more_than_fits_the_cache(void **sorters) {
    check(*sorters, 2, 600000, 1);
    check(*sorters, 9, 600000, 2);
}

/* Engines run with denormals read as zero, and some with every floating-point trap on. */
static void floating_point_modes_do_not_matter(void **sorters) {
#if defined(__SSE2__)
    const unsigned before = _mm_getcsr();
    _mm_setcsr(0x8040);
#endif
    for (int shape = 0; shape < SHAPES; shape++)
        check(*sorters, shape, 3000, 5);
#if defined(__SSE2__)
    _mm_setcsr(before);
#endif
}

static void failures_change_nothing(void **unused) {
    (void)unused;
    test_heap heap = {.fail_at = 1};
    const kiln_sorter_desc desc = {.allocator = test_heap_allocator(&heap)};
    uint64_t keys[] = {2, 1};
    uint32_t values[] = {20, 10};
    kiln_error error;
    assert_null(kiln_sorter_create(&(kiln_sorter_desc){.instructions = 9}, &error));
    assert_int_equal(error.code, KILN_ERROR_ARGUMENT);
    assert_null(kiln_sorter_create(&desc, &error));
    assert_int_equal(error.code, KILN_ERROR_MEMORY);
    kiln_sorter *sorter = kiln_sorter_create(&desc, &error);
    heap.fail_at = 3;
    assert_false(kiln_sort(sorter, keys, values, 2, &error));
    assert_int_equal(error.code, KILN_ERROR_MEMORY);
    assert_false(kiln_sort(sorter, keys, values, KILN_MAX_SORT_COUNT + 1, &error));
    assert_int_equal(error.code, KILN_ERROR_LIMIT);
    assert_true(keys[0] == 2 && values[0] == 20);
    for (int round = 0; round < 2; round++)
        assert_true(kiln_sort(sorter, keys, values, 2, &error));
    assert_true(keys[0] == 1 && values[0] == 10);
    assert_int_equal(heap.allocations, 4);
    kiln_sorter_destroy(sorter);
    assert_int_equal(heap.live_bytes, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_count),
        cmocka_unit_test(counts_about_each_threshold),
        cmocka_unit_test(more_than_fits_the_cache),
        cmocka_unit_test(floating_point_modes_do_not_matter),
        cmocka_unit_test(failures_change_nothing),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
