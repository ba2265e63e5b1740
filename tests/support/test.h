/* What the C tests share: cmocka, an allocator that counts and fails, expected errors and
 * seeded numbers. */
#ifndef KILN_TESTS_TEST_H
#define KILN_TESTS_TEST_H

#include <shaderkiln/core.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <string.h>

#include <cmocka.h>

/* Start it zeroed. Safe from several threads. */
typedef struct test_heap {
    atomic_size_t allocations; /* calls so far */
    atomic_size_t live_bytes;  /* 0 once everything is released with its right size */
    size_t fail_at;            /* the call, counted from 1, that returns NULL; 0 for none */
} test_heap;

kiln_allocator test_heap_allocator(test_heap *heap);

static inline void expect_error(const kiln_error *error, kiln_code code, const char *text) {
    if (error->code != code || !strstr(error->message, text))
        fail_msg("expected code %d and '%s', got %d and '%s'", code, text, error->code,
                 error->message);
}

/* `done` is what the call that filled in `error` returned. */
static inline void expect_refusal(bool done, const kiln_error *error, kiln_code code,
                                  const char *text) {
    assert_false(done);
    expect_error(error, code, text);
}

/* For a call on a test_heap, which fails once at most: if that fails the call, it must be with a
 * clean error, and the same call must then work. */
#define TEST_RETRY(call, error)                                                                    \
    do {                                                                                           \
        if (!(call)) {                                                                             \
            expect_error(error, KILN_ERROR_MEMORY, "out of memory");                               \
            assert_true(call);                                                                     \
        }                                                                                          \
    } while (0)

/* SplitMix64. */
static inline uint64_t test_random(uint64_t *state) {
    uint64_t x = *state += 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

#endif
