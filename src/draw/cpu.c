/* Choosing the kernels for this processor. */
#include "draw/kernels.h"

#include "core/error.h"

#if KILN_X86
#if defined(_MSC_VER)
#include <intrin.h>
#else
#include <cpuid.h>
#endif
#include <immintrin.h>

typedef struct registers {
    uint32_t eax, ebx, ecx, edx;
} registers;

static registers cpu_leaf(uint32_t leaf) {
#if defined(_MSC_VER)
    int r[4];
    __cpuidex(r, (int)leaf, 0);
    return (registers){(uint32_t)r[0], (uint32_t)r[1], (uint32_t)r[2], (uint32_t)r[3]};
#else
    registers r;
    __cpuid_count(leaf, 0, r.eax, r.ebx, r.ecx, r.edx);
    return r;
#endif
}

static bool has(uint64_t bits, uint64_t wanted) {
    return (bits & wanted) == wanted;
}

KILN_TARGET("xsave") static kiln_instructions widest(void) {
    const uint32_t popcnt_osxsave_avx = 1u << 23 | 1u << 27 | 1u << 28;
    const uint32_t bmi_avx2_bmi2 = 1u << 3 | 1u << 5 | 1u << 8;
    const uint32_t avx512_f_dq_bw_vl = 1u << 16 | 1u << 17 | 1u << 30 | 1u << 31;
    if (cpu_leaf(0).eax < 7 || !has(cpu_leaf(1).ecx, popcnt_osxsave_avx))
        return KILN_INSTRUCTIONS_PORTABLE;
    const uint32_t features = cpu_leaf(7).ebx;
    const uint64_t saved = (uint64_t)_xgetbv(0); /* the registers that the system preserves */
    if (!has(features, bmi_avx2_bmi2) || !has(saved, 0x06))
        return KILN_INSTRUCTIONS_PORTABLE;
    return has(features, avx512_f_dq_bw_vl) && has(saved, 0xe0) ? KILN_INSTRUCTIONS_AVX512
                                                                : KILN_INSTRUCTIONS_AVX2;
}
#else
static kiln_instructions widest(void) {
    return KILN_INSTRUCTIONS_PORTABLE;
}
#endif

kiln_instructions kiln_instructions_choose(kiln_instructions wanted) {
    const kiln_instructions most = widest();
    return wanted == KILN_INSTRUCTIONS_BEST || (unsigned)wanted > (unsigned)most ? most : wanted;
}

const kiln_kernels *kiln_kernels_choose(kiln_instructions wanted, kiln_error *error) {
    if ((unsigned)wanted > KILN_INSTRUCTIONS_AVX512) {
        kiln_error_set(error, KILN_ERROR_ARGUMENT, "%d is no kiln_instructions", (int)wanted);
        return NULL;
    }
#if KILN_X86
    const kiln_instructions chosen = kiln_instructions_choose(wanted);
    if (chosen == KILN_INSTRUCTIONS_AVX512)
        return kiln_kernels_avx512();
    if (chosen == KILN_INSTRUCTIONS_AVX2)
        return kiln_kernels_avx2();
#endif
    return kiln_kernels_portable();
}
