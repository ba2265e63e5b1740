/* The small renderer's WebGPU side, on wgpu-native, for code that also calls WebGPU itself. */
#ifndef KILN_EXAMPLES_PORTABLE_WEBGPU_H
#define KILN_EXAMPLES_PORTABLE_WEBGPU_H

#include "portable/gpu.h"

#include <shaderkiln/webgpu.h>

typedef struct gpu_webgpu {
    gpu_device base;
    kiln_webgpu_desc desc; /* the handles; the next start sets its storage and allocator */
    WGPUQueue queue;
    WGPUSampler linear;
    WGPUBuffer filler; /* wgpu-native wants a buffer even in a slot that has no attribute */
    WGPUBindGroupLayoutEntry entries[GPU_GROUPS][2 * GPU_BINDINGS];
    WGPUBindGroupLayoutDescriptor groups[GPU_GROUPS];
    uint8_t *pixels;
    atomic_uint errors; /* that no scope caught */

    kiln_webgpu *backend;
    WGPUCommandEncoder commands;
    WGPURenderPassEncoder pass;
    kiln_webgpu_encoder encoder;
} gpu_webgpu;

/* Submits `commands`, waits, and copies out a buffer that can be mapped. */
void gpu_webgpu_read(gpu_device *g, WGPUBuffer buffer, void *to, size_t size);

/* The reverse of KILN_WEBGPU_HANDLE. */
static inline void *object_of(kiln_handle handle) {
    return (void *)(uintptr_t)handle;
}

#endif
