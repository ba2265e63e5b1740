/* The plain kernels, compiled for AVX2 and BMI2. */
#include "draw/kernels.h"

#if KILN_X86
#define KERNEL KILN_AVX2
#include "draw/kernels_common.h"

const kiln_kernels *kiln_kernels_avx2(void) {
    static const kiln_kernels kernels = COMMON_KERNELS;
    return &kernels;
}
#endif
