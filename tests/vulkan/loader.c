#include "vulkan/loader.h"

#include <stdio.h>
#include <string.h>

loader_tap tap;

enum {
    CACHE_HEADER = 32
};

static bool fails(void) {
    return ++tap.calls == tap.fail_at;
}

#define WRAP(name, parameters, ...)                                                                \
    static VKAPI_ATTR VkResult VKAPI_CALL tapped_##name parameters {                               \
        return fails() ? tap.failure : vk##name(__VA_ARGS__);                                      \
    }

#define WRAP_CREATE(type)                                                                          \
    WRAP(Create##type,                                                                             \
         (VkDevice d, const Vk##type##CreateInfo *i, const VkAllocationCallbacks *a, Vk##type *h), \
         d, i, a, h)

#define CREATED_TYPES(X)                                                                           \
    X(Buffer)                                                                                      \
    X(BufferView)                                                                                  \
    X(CommandPool)                                                                                 \
    X(DescriptorPool)                                                                              \
    X(DescriptorSetLayout)                                                                         \
    X(Fence)                                                                                       \
    X(Framebuffer) X(Image) X(ImageView) X(PipelineLayout) X(QueryPool) X(Sampler) X(ShaderModule)

CREATED_TYPES(WRAP_CREATE)
WRAP(AllocateMemory,
     (VkDevice d, const VkMemoryAllocateInfo *i, const VkAllocationCallbacks *a, VkDeviceMemory *m),
     d, i, a, m)
WRAP(AllocateCommandBuffers, (VkDevice d, const VkCommandBufferAllocateInfo *i, VkCommandBuffer *c),
     d, i, c)
WRAP(AllocateDescriptorSets, (VkDevice d, const VkDescriptorSetAllocateInfo *i, VkDescriptorSet *s),
     d, i, s)
WRAP(QueueSubmit, (VkQueue q, uint32_t n, const VkSubmitInfo *s, VkFence f), q, n, s, f)
WRAP(CreateComputePipelines,
     (VkDevice d, VkPipelineCache c, uint32_t n, const VkComputePipelineCreateInfo *i,
      const VkAllocationCallbacks *a, VkPipeline *p),
     d, c, n, i, a, p)

static VKAPI_ATTR VkResult VKAPI_CALL
tapped_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                               const VkGraphicsPipelineCreateInfo *info,
                               const VkAllocationCallbacks *callbacks, VkPipeline *pipeline) {
    const VkPipelineVertexInputStateCreateInfo *input = info->pVertexInputState;
    unsigned long long locations = 0;
    for (uint32_t i = 0; input && i < input->vertexAttributeDescriptionCount; i++)
        locations |= 1ull << input->pVertexAttributeDescriptions[i].location;
    tap.locations = locations;
    return fails() ? tap.failure
                   : vkCreateGraphicsPipelines(device, cache, count, info, callbacks, pipeline);
}

/* The device here is not really lost, so its work must really end. */
static VKAPI_ATTR VkResult VKAPI_CALL tapped_WaitForFences(VkDevice device, uint32_t count,
                                                           const VkFence *fences, VkBool32 all,
                                                           uint64_t timeout) {
    const VkResult result = vkWaitForFences(device, count, fences, all, timeout);
    return fails() ? tap.failure : result;
}

static VKAPI_ATTR void VKAPI_CALL tapped_CmdDraw(VkCommandBuffer commands, uint32_t vertices,
                                                 uint32_t instances, uint32_t first_vertex,
                                                 uint32_t first_instance) {
    tap.draws += vertices >= 3 && instances;
    vkCmdDraw(commands, vertices, instances, first_vertex, first_instance);
}

static VKAPI_ATTR void VKAPI_CALL tapped_CmdDispatch(VkCommandBuffer commands, uint32_t x,
                                                     uint32_t y, uint32_t z) {
    tap.dispatches++;
    vkCmdDispatch(commands, x, y, z);
}

static VKAPI_ATTR VkResult VKAPI_CALL
tapped_CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                           const VkAllocationCallbacks *callbacks, VkPipelineCache *cache) {
    const size_t size = tap.loaded_bytes = info->initialDataSize;
    tap.loaded_tail[0] = 0;
    if (size > CACHE_HEADER)
        snprintf(tap.loaded_tail, sizeof tap.loaded_tail, "%.*s", (int)(size - CACHE_HEADER),
                 (const char *)info->pInitialData + CACHE_HEADER);
    if (size && tap.refuses_caches)
        return VK_ERROR_INITIALIZATION_FAILED;
    return fails() ? tap.failure : vkCreatePipelineCache(device, info, callbacks, cache);
}

static VKAPI_ATTR VkResult VKAPI_CALL tapped_GetPipelineCacheData(VkDevice device,
                                                                  VkPipelineCache cache,
                                                                  size_t *size, void *data) {
    if (!tap.cache_tail)
        return vkGetPipelineCacheData(device, cache, size, data);
    const size_t capacity = *size, tail = strlen(tap.cache_tail);
    if (!data) {
        *size = CACHE_HEADER + tail;
        tap.cache_tail = tap.growing_tail ? tap.growing_tail : tap.cache_tail;
        return VK_SUCCESS;
    }
    *size = CACHE_HEADER;
    memset(data, 0, CACHE_HEADER); /* a driver with more to say may write nothing */
    vkGetPipelineCacheData(device, cache, size, data);
    if (capacity < CACHE_HEADER + tail)
        return VK_INCOMPLETE;
    memcpy((char *)data + CACHE_HEADER, tap.cache_tail, tail);
    *size = CACHE_HEADER + tail;
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL
tapped_GetPhysicalDeviceProperties2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *answer) {
    vkGetPhysicalDeviceProperties2(device, answer);
    VkPhysicalDeviceDriverProperties *driver = answer->pNext;
    if (driver && tap.driver_info)
        snprintf(driver->driverInfo, sizeof driver->driverInfo, "%s", tap.driver_info);
}

#define OFFER(function)                                                                            \
    if (!strcmp(name, "vk" #function))                                                             \
        return (PFN_vkVoidFunction)tapped_##function;
#define OFFER_CREATE(type) OFFER(Create##type)

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL tapped_GetDeviceProcAddr(VkDevice device,
                                                                         const char *name) {
    if (tap.hidden && !strcmp(name, tap.hidden))
        return NULL;
    CREATED_TYPES(OFFER_CREATE)
    OFFER(AllocateMemory)
    OFFER(AllocateCommandBuffers)
    OFFER(AllocateDescriptorSets)
    OFFER(QueueSubmit)
    OFFER(WaitForFences)
    OFFER(CreateGraphicsPipelines)
    OFFER(CreateComputePipelines)
    OFFER(CreatePipelineCache)
    OFFER(GetPipelineCacheData)
    OFFER(CmdDraw)
    OFFER(CmdDispatch)
    return vkGetDeviceProcAddr(device, name);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL tapped_instance_proc(VkInstance instance,
                                                              const char *name) {
    OFFER(GetDeviceProcAddr)
    OFFER(GetPhysicalDeviceProperties2)
    return vkGetInstanceProcAddr(instance, name);
}
