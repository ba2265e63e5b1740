/* The encoder for Vulkan, in the library shaderkiln_vulkan. It needs no other part of the back end.
 *
 *     once:       kiln_vulkan_encoder_init(&vulkan, &(kiln_vulkan_encoder_desc){...}, &error);
 *     each pass:  kiln_vulkan_encoder_begin(&vulkan, command_buffer, state);
 *
 * A kiln_handle holds a VkPipeline, VkPipelineLayout, VkDescriptorSet or VkBuffer. Stages, cull
 * modes, topologies and depth comparisons are Vulkan's own values. A buffer range's size is not
 * passed on. */
#ifndef SHADERKILN_VULKAN_ENCODER_H
#define SHADERKILN_VULKAN_ENCODER_H

#include "state.h"

#include <vulkan/vulkan_core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Any of the four as a kiln_handle, whether they are pointers or integers on this platform. */
#define KILN_VULKAN_HANDLE(object) ((kiln_handle)(object))

typedef struct kiln_vulkan_encoder_desc {
    VkDevice device;
    PFN_vkGetDeviceProcAddr get_device_proc_addr;
    /* The features that the device was created with, and its limits. Multi-draw is used if both are
     * given and multiDrawIndirect is on; with instance data it needs drawIndirectFirstInstance. */
    const VkPhysicalDeviceFeatures *features;
    const VkPhysicalDeviceLimits *limits;
} kiln_vulkan_encoder_desc;

/* Plain data that owns nothing. Make a copy for each thread that records; the members are private.
 */
typedef struct kiln_vulkan_encoder {
    VkCommandBuffer commands;
    uint32_t max_multi_draw;
    bool indirect_first_instance;
    PFN_vkVoidFunction functions[24];
} kiln_vulkan_encoder;

/* Loads the device's functions. Dynamic state from KILN_DYNAMIC_FRONT_FACE on needs Vulkan 1.3 or
 * VK_EXT_extended_dynamic_state. Without either no pipeline can have it, and it is not set. */
KILN_API bool kiln_vulkan_encoder_init(kiln_vulkan_encoder *vulkan,
                                       const kiln_vulkan_encoder_desc *desc, kiln_error *error);

/* Calls kiln_state_begin so that `state` records into `commands`. `vulkan` must stay where it is
 * for as long as it does. */
KILN_API void kiln_vulkan_encoder_begin(kiln_vulkan_encoder *vulkan, VkCommandBuffer commands,
                                        kiln_state *state);

#ifdef __cplusplus
}
#endif
#endif
