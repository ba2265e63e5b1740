#include "common/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static VKAPI_ATTR VkBool32 VKAPI_CALL
count_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT type,
              const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
    (void)severity, (void)type;
    host *gpu = user;
    gpu->validation_messages++;
    fprintf(stderr, "validation: %s\n", data->pMessage);
    return VK_FALSE;
}

static void create_messenger(host *gpu) {
    const VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = count_message,
        .pUserData = gpu};
    const PFN_vkCreateDebugUtilsMessengerEXT create =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(gpu->instance,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    HOST_CHECK(create(gpu->instance, &info, NULL, &gpu->messenger));
}

/* Mesa keeps a little memory in globals, which LeakSanitizer reports once the loader has unloaded
 * the driver. An instance that is never destroyed keeps it loaded, and real leaks visible. */
static void keep_drivers_loaded(void) {
    static VkInstance anchor;
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    if (!anchor)
        HOST_CHECK(vkCreateInstance(&info, NULL, &anchor));
}

static void create_instance(host *gpu, const host_desc *desc) {
    const char *layer = "VK_LAYER_KHRONOS_validation";
    const char *extensions[16];
    uint32_t count = 0;
    for (; count < desc->surface_extension_count && count + 1 < HOST_COUNT(extensions); count++)
        extensions[count] = desc->surface_extensions[count];
    if (desc->validation)
        extensions[count++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application,
                                       .enabledLayerCount = desc->validation,
                                       .ppEnabledLayerNames = &layer,
                                       .enabledExtensionCount = count,
                                       .ppEnabledExtensionNames = extensions};
    const VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        host_fail("%s is not installed (Debian: vulkan-validationlayers)", layer);
    if (result != VK_SUCCESS)
        host_fail("no Vulkan driver, VkResult %d (Debian: mesa-vulkan-drivers)", result);
    if (desc->validation) {
        create_messenger(gpu);
        keep_drivers_loaded();
    }
}

static bool find_queue_family(VkPhysicalDevice device, uint32_t *family) {
    const VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    VkQueueFamilyProperties families[16];
    uint32_t count = HOST_COUNT(families);
    vkGetPhysicalDeviceQueueFamilyProperties(device, &count, families);
    for (*family = 0; *family < count; ++*family)
        if ((families[*family].queueFlags & wanted) == wanted)
            return true;
    return false;
}

static void choose_device(host *gpu) {
    VkPhysicalDevice devices[16];
    uint32_t count = HOST_COUNT(devices);
    HOST_CHECK(vkEnumeratePhysicalDevices(gpu->instance, &count, devices));
    int best = 0;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        const int rank = 1 + (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) +
                         (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
        uint32_t family;
        if (rank > best && properties.apiVersion >= VK_API_VERSION_1_3 &&
            find_queue_family(devices[i], &family)) {
            best = rank;
            gpu->physical_device = devices[i];
            gpu->properties = properties;
            gpu->queue_family = family;
        }
    }
    if (!best)
        host_fail("no device has Vulkan 1.3 (Debian: mesa-vulkan-drivers)");
}

static bool has_extension(VkPhysicalDevice device, const char *name) {
    uint32_t count = 0;
    HOST_CHECK(vkEnumerateDeviceExtensionProperties(device, NULL, &count, NULL));
    VkExtensionProperties *extensions = host_allocate(count, sizeof *extensions);
    HOST_CHECK(vkEnumerateDeviceExtensionProperties(device, NULL, &count, extensions));
    bool found = false;
    for (uint32_t i = 0; i < count; i++)
        found |= !strcmp(extensions[i].extensionName, name);
    free(extensions);
    return found;
}

static void choose_features(host *gpu, const host_desc *desc) {
    VkPhysicalDeviceFeatures offered;
    vkGetPhysicalDeviceFeatures(gpu->physical_device, &offered);
    gpu->features = (VkPhysicalDeviceFeatures){
        .multiDrawIndirect = desc->multi_draw_indirect && offered.multiDrawIndirect,
        .drawIndirectFirstInstance = desc->multi_draw_indirect && offered.drawIndirectFirstInstance,
        .imageCubeArray = offered.imageCubeArray,
        .geometryShader = offered.geometryShader,
        .tessellationShader = offered.tessellationShader,
        .fragmentStoresAndAtomics = offered.fragmentStoresAndAtomics};
    gpu->pipeline_libraries =
        desc->pipeline_libraries &&
        has_extension(gpu->physical_device, VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME);
}

static void create_device(host *gpu, const host_desc *desc) {
    const char *extensions[3];
    uint32_t count = 0;
    if (desc->surface_extension_count)
        extensions[count++] = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    if (gpu->pipeline_libraries) {
        extensions[count++] = VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME;
        extensions[count++] = VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME;
    }
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT,
        .graphicsPipelineLibrary = VK_TRUE};
    const VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .pNext = gpu->pipeline_libraries ? &libraries : NULL,
        .pipelineCreationCacheControl = VK_TRUE,
        .synchronization2 = VK_TRUE,
        .dynamicRendering = VK_TRUE,
        .maintenance4 = VK_TRUE};
    const VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueFamilyIndex = gpu->queue_family,
                                           .queueCount = 1,
                                           .pQueuePriorities = &(float){1}};
    const VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                     .pNext = &features,
                                     .queueCreateInfoCount = 1,
                                     .pQueueCreateInfos = &queue,
                                     .enabledExtensionCount = count,
                                     .ppEnabledExtensionNames = extensions,
                                     .pEnabledFeatures = &gpu->features};
    HOST_CHECK(vkCreateDevice(gpu->physical_device, &info, NULL, &gpu->device));
    vkGetDeviceQueue(gpu->device, gpu->queue_family, 0, &gpu->queue);
}

static void create_commands(host *gpu) {
    const VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                          .queueFamilyIndex = gpu->queue_family};
    HOST_CHECK(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->command_pool));
    const VkCommandBufferAllocateInfo buffer = {.sType =
                                                    VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                .commandPool = gpu->command_pool,
                                                .commandBufferCount = 1};
    HOST_CHECK(vkAllocateCommandBuffers(gpu->device, &buffer, &gpu->commands));
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    HOST_CHECK(vkCreateFence(gpu->device, &fence, NULL, &gpu->fence));
}

static VkSampler create_sampler(host *gpu, VkFilter filter) {
    const VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                      .magFilter = filter,
                                      .minFilter = filter,
                                      .addressModeU = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE,
                                      .addressModeV = VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE};
    VkSampler sampler;
    HOST_CHECK(vkCreateSampler(gpu->device, &info, NULL, &sampler));
    return sampler;
}

static void create_descriptor_pool(host *gpu) {
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 4096},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 4096},
                                          {VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 8192}};
    const VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = 1024,
                                             .poolSizeCount = HOST_COUNT(sizes),
                                             .pPoolSizes = sizes};
    HOST_CHECK(vkCreateDescriptorPool(gpu->device, &info, NULL, &gpu->descriptor_pool));
}

host *host_create(const host_desc *desc) {
    if (desc->cold)
        host_turn_off_driver_caches();
    host *gpu = host_allocate(1, sizeof *gpu);
    create_instance(gpu, desc);
    choose_device(gpu);
    choose_features(gpu, desc);
    create_device(gpu, desc);
    create_commands(gpu);
    create_descriptor_pool(gpu);
    gpu->linear = create_sampler(gpu, VK_FILTER_LINEAR);
    gpu->nearest = create_sampler(gpu, VK_FILTER_NEAREST);
    return gpu;
}

unsigned host_destroy(host *gpu) {
    vkDeviceWaitIdle(gpu->device);
    vkDestroySampler(gpu->device, gpu->linear, NULL);
    vkDestroySampler(gpu->device, gpu->nearest, NULL);
    vkDestroyDescriptorPool(gpu->device, gpu->descriptor_pool, NULL);
    vkDestroyFence(gpu->device, gpu->fence, NULL);
    vkDestroyCommandPool(gpu->device, gpu->command_pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    if (gpu->messenger) {
        const PFN_vkDestroyDebugUtilsMessengerEXT destroy =
            (PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
                gpu->instance, "vkDestroyDebugUtilsMessengerEXT");
        destroy(gpu->instance, gpu->messenger, NULL);
    }
    vkDestroyInstance(gpu->instance, NULL);
    const unsigned messages = gpu->validation_messages;
    free(gpu);
    return messages;
}

VkCommandBuffer host_begin(host *gpu) {
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    HOST_CHECK(vkResetCommandPool(gpu->device, gpu->command_pool, 0));
    HOST_CHECK(vkBeginCommandBuffer(gpu->commands, &info));
    return gpu->commands;
}

void host_send(host *gpu) {
    /* A fence alone does not make the device's writes visible to mapped memory. */
    const VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                     .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                     .dstAccessMask =
                                         VK_ACCESS_HOST_READ_BIT | VK_ACCESS_MEMORY_READ_BIT};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
    const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = 1,
                               .pCommandBuffers = &gpu->commands};
    HOST_CHECK(vkEndCommandBuffer(gpu->commands));
    HOST_CHECK(vkQueueSubmit(gpu->queue, 1, &info, gpu->fence));
}

void host_wait(host *gpu) {
    HOST_CHECK(vkWaitForFences(gpu->device, 1, &gpu->fence, VK_TRUE, UINT64_MAX));
    HOST_CHECK(vkResetFences(gpu->device, 1, &gpu->fence));
}

void host_submit(host *gpu) {
    host_send(gpu);
    host_wait(gpu);
}
