/* The Vulkan functions that warm-up calls, all from the host's loader. */
#ifndef KILN_VULKAN_FUNCTIONS_H
#define KILN_VULKAN_FUNCTIONS_H

#include <shaderkiln/vulkan.h>

/* clang-format off */
#define KILN_INSTANCE_FUNCTIONS(X) \
    X(EnumerateDeviceExtensionProperties) X(GetDeviceProcAddr) \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties2) \
    X(GetPhysicalDeviceQueueFamilyProperties)

#define KILN_DEVICE_FUNCTIONS(X) \
    X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) \
    X(BindBufferMemory) X(BindImageMemory) X(CmdBeginRenderPass) X(CmdBindDescriptorSets) \
    X(CmdBindPipeline) X(CmdBindVertexBuffers) X(CmdClearColorImage) \
    X(CmdClearDepthStencilImage) X(CmdDispatch) X(CmdDraw) X(CmdEndRenderPass) X(CmdFillBuffer) \
    X(CmdNextSubpass) X(CmdPipelineBarrier) X(CmdPushConstants) X(CmdResetQueryPool) \
    X(CmdSetBlendConstants) X(CmdSetDepthBias) X(CmdSetDepthBounds) X(CmdSetLineWidth) \
    X(CmdSetScissor) X(CmdSetStencilCompareMask) X(CmdSetStencilReference) \
    X(CmdSetStencilWriteMask) X(CmdSetViewport) X(CmdWriteTimestamp) X(CreateBuffer) \
    X(CreateBufferView) X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) \
    X(CreateDescriptorSetLayout) X(CreateFence) X(CreateFramebuffer) X(CreateGraphicsPipelines) \
    X(CreateImage) X(CreateImageView) X(CreatePipelineCache) X(CreatePipelineLayout) \
    X(CreateQueryPool) X(CreateSampler) X(CreateShaderModule) X(DestroyBuffer) \
    X(DestroyBufferView) X(DestroyCommandPool) X(DestroyDescriptorPool) \
    X(DestroyDescriptorSetLayout) X(DestroyFence) X(DestroyFramebuffer) X(DestroyImage) \
    X(DestroyImageView) X(DestroyPipeline) X(DestroyPipelineCache) X(DestroyPipelineLayout) \
    X(DestroyQueryPool) X(DestroySampler) X(DestroyShaderModule) X(EndCommandBuffer) \
    X(FreeCommandBuffers) X(FreeMemory) X(GetBufferMemoryRequirements) \
    X(GetImageMemoryRequirements) X(GetPipelineCacheData) X(GetQueryPoolResults) X(QueueSubmit) \
    X(UpdateDescriptorSets) X(WaitForFences)

/* Core in Vulkan 1.3 and extensions before it. They stay NULL on a device with neither. */
#define KILN_OPTIONAL_FUNCTIONS(X) \
    X(CmdBeginRendering, KHR) X(CmdEndRendering, KHR) X(CmdBindVertexBuffers2, EXT) \
    X(CmdSetCullMode, EXT) X(CmdSetDepthBiasEnable, EXT) X(CmdSetDepthBoundsTestEnable, EXT) \
    X(CmdSetDepthCompareOp, EXT) X(CmdSetDepthTestEnable, EXT) X(CmdSetDepthWriteEnable, EXT) \
    X(CmdSetFrontFace, EXT) X(CmdSetPrimitiveRestartEnable, EXT) X(CmdSetPrimitiveTopology, EXT) \
    X(CmdSetRasterizerDiscardEnable, EXT) X(CmdSetScissorWithCount, EXT) X(CmdSetStencilOp, EXT) \
    X(CmdSetStencilTestEnable, EXT) X(CmdSetViewportWithCount, EXT)

typedef struct kiln_vulkan_calls {
#define KILN_REQUIRED(name) PFN_vk##name name;
#define KILN_OPTIONAL(name, suffix) PFN_vk##name name;
    KILN_INSTANCE_FUNCTIONS(KILN_REQUIRED)
    KILN_DEVICE_FUNCTIONS(KILN_REQUIRED)
    KILN_OPTIONAL_FUNCTIONS(KILN_OPTIONAL)
#undef KILN_REQUIRED
#undef KILN_OPTIONAL
} kiln_vulkan_calls;
/* clang-format on */

bool kiln_vulkan_load_instance(kiln_vulkan_calls *calls, const kiln_vulkan_desc *desc,
                               kiln_error *error);
/* `version` is the lower of the instance's and the device's. */
bool kiln_vulkan_load_device(kiln_vulkan_calls *calls, VkDevice device, uint32_t version,
                             kiln_error *error);

const char *kiln_vulkan_result_name(VkResult result);

#endif
