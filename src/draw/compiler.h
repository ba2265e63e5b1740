/* Hints and bit operations that each compiler spells in its own way. */
#ifndef KILN_DRAW_COMPILER_H
#define KILN_DRAW_COMPILER_H

#include <stddef.h>
#include <stdint.h>

#if defined(__x86_64__) || (defined(_M_X64) && !defined(_M_ARM64EC))
#define KILN_X86 1
#else
#define KILN_X86 0
#endif

#if defined(__GNUC__) || defined(__clang__)
#define KILN_INLINE static inline __attribute__((always_inline))
#define KILN_NOINLINE __attribute__((noinline))
#define KILN_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define KILN_PREFETCH(address) __builtin_prefetch(address)
#define KILN_TARGET(features) __attribute__((target(features)))
#define KILN_UNROLL_4 _Pragma("GCC unroll 4")
#else
#include <intrin.h>
#define KILN_INLINE static __forceinline
#define KILN_NOINLINE __declspec(noinline)
#define KILN_UNLIKELY(condition) (condition)
#if KILN_X86
#define KILN_PREFETCH(address) _mm_prefetch((const char *)(address), _MM_HINT_T0)
#else
#define KILN_PREFETCH(address) __prefetch(address)
#endif
#define KILN_TARGET(features)
#define KILN_UNROLL_4
#endif

/* clang-cl's <immintrin.h> leaves out what the command line does not enable. */
#if KILN_X86 && defined(__clang__) && defined(_MSC_VER)
#include <immintrin.h>

#include <smmintrin.h>

#include <avxintrin.h>

#include <avx2intrin.h>
#include <avx512fintrin.h>
#include <avx512vlintrin.h>

#include <avx512bwintrin.h>
#include <avx512dqintrin.h>
#include <avx512vlbwintrin.h>
#include <avx512vldqintrin.h>
#include <bmi2intrin.h>
#include <bmiintrin.h>
#endif

/* For loops of constant length whose arrays must stay in registers. */
#if defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed"
#define KILN_UNROLL _Pragma("clang loop unroll(full)")
#elif defined(__GNUC__)
#define KILN_UNROLL _Pragma("GCC unroll 64")
#else
#define KILN_UNROLL
#endif

#define KILN_MIN(a, b) ((a) < (b) ? (a) : (b))
#define KILN_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The bits that it takes to write `value`: 0 for 0. */
static inline unsigned kiln_bit_width(uint64_t value) {
#if defined(__GNUC__) || defined(__clang__)
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
#else
    unsigned long top;
    if (_BitScanReverse(&top, (uint32_t)(value >> 32)))
        return top + 33;
    return _BitScanReverse(&top, (uint32_t)value) ? top + 1 : 0;
#endif
}

/* `value` is not 0. */
static inline unsigned kiln_lowest_bit(uint64_t value) {
#if defined(__GNUC__) || defined(__clang__)
    return (unsigned)__builtin_ctzll(value);
#else
    return kiln_bit_width(value & (0 - value)) - 1;
#endif
}

/* `bits` is below 64. */
static inline uint64_t kiln_low_mask(unsigned bits) {
    return ((uint64_t)1 << bits) - 1;
}

/* The bits that it takes to number `count` things. */
static inline unsigned kiln_index_bits(size_t count) {
    return count ? kiln_bit_width(count - 1) : 0;
}

#endif
