/* What the C tests share: cmocka, an allocator that counts and fails, and seeded numbers. */
#ifndef KILN_TESTS_TEST_H
#define KILN_TESTS_TEST_H

#include <shaderkiln/core.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>

#include <cmocka.h>

/* Start it zeroed. Safe from several threads. */
typedef struct test_heap {
    atomic_size_t allocations; /* calls so far */
    atomic_size_t live_bytes;  /* 0 once everything is released with its right size */
    size_t fail_at;            /* the call, counted from 1, that returns NULL; 0 for none */
} test_heap;

kiln_allocator test_heap_allocator(test_heap *heap);

/* SplitMix64. */
static inline uint64_t test_random(uint64_t *state) {
    uint64_t x = *state += 0x9e3779b97f4a7c15u;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9u;
    x = (x ^ x >> 27) * 0x94d049bb133111ebu;
    return x ^ x >> 31;
}

#endif
