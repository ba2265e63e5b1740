/* The small renderer's Vulkan side, for code that also calls Vulkan itself. */
#ifndef KILN_EXAMPLES_PORTABLE_VULKAN_H
#define KILN_EXAMPLES_PORTABLE_VULKAN_H

#include "portable/gpu.h"

#include <shaderkiln/vulkan_encoder.h>

typedef struct gpu_vulkan {
    gpu_device base;
    host *host;
    VkDescriptorSetLayout set_layouts[GPU_GROUPS];
    VkPipelineLayout layout;
    kiln_vulkan *backend;
    kiln_vulkan_encoder encoder;
    struct vulkan_priming *primings;
    const host_target *drawing; /* in the open pass */
    bool recording, with_depth;
} gpu_vulkan;

/* Targets are ready to be sampled between passes, as priming draws need. Between these two calls,
 * one is ready to be copied from instead. */
const host_target *gpu_vulkan_begin_copy(gpu_device *g, const gpu_target *target);
void gpu_vulkan_end_copy(gpu_device *g, const gpu_target *target);

#endif
