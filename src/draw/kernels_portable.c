/* The kernels for any processor. */
#include "draw/kernels_common.h"

const kiln_kernels *kiln_kernels_portable(void) {
    static const kiln_kernels kernels = COMMON_KERNELS;
    return &kernels;
}
