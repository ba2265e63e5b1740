#include "window.h"

#include "portable/vulkan.h"

#include <GLFW/glfw3.h>
#include <stdlib.h>

struct window {
    GLFWwindow *handle;
    VkSurfaceKHR surface;
    VkSwapchainKHR swapchain;
    VkExtent2D extent;
    VkImage images[16];
    VkFence acquired;
};

window *window_open(host_desc *desc, int width, int height) {
    if (!glfwInit())
        return NULL;
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    const char **extensions = glfwGetRequiredInstanceExtensions(&desc->surface_extension_count);
    GLFWwindow *handle =
        extensions ? glfwCreateWindow(width, height, "shaderkiln", NULL, NULL) : NULL;
    if (!handle) {
        desc->surface_extension_count = 0;
        glfwTerminate();
        return NULL;
    }
    glfwSetWindowAspectRatio(handle, width, height);
    desc->surface_extensions = extensions;
    window *w = host_allocate(1, sizeof *w);
    w->handle = handle;
    return w;
}

static void create_surface(window *w, const host *gpu) {
    VkBool32 presents;
    HOST_CHECK(glfwCreateWindowSurface(gpu->instance, w->handle, NULL, &w->surface));
    HOST_CHECK(vkGetPhysicalDeviceSurfaceSupportKHR(gpu->physical_device, gpu->queue_family,
                                                    w->surface, &presents));
    if (!presents)
        host_fail("%s cannot draw to this display; try --png FILE", gpu->properties.deviceName);
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    HOST_CHECK(vkCreateFence(gpu->device, &fence, NULL, &w->acquired));
}

/* The picture is already encoded for display, so an sRGB format would encode it twice. */
static VkSurfaceFormatKHR choose_format(const window *w, const host *gpu) {
    VkSurfaceFormatKHR formats[64];
    uint32_t count = HOST_COUNT(formats);
    HOST_CHECK(
        vkGetPhysicalDeviceSurfaceFormatsKHR(gpu->physical_device, w->surface, &count, formats));
    for (uint32_t i = 0; i < count; i++)
        if (formats[i].format == VK_FORMAT_B8G8R8A8_UNORM || formats[i].format == HOST_COLOR_FORMAT)
            return formats[i];
    return formats[0];
}

static void destroy_swapchain(window *w, const host *gpu) {
    vkDeviceWaitIdle(gpu->device);
    vkDestroySwapchainKHR(gpu->device, w->swapchain, NULL);
    w->swapchain = VK_NULL_HANDLE;
}

static void create_swapchain(window *w, const host *gpu, VkExtent2D wanted) {
    VkSurfaceCapabilitiesKHR can;
    HOST_CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu->physical_device, w->surface, &can));
    const VkSurfaceFormatKHR format = choose_format(w, gpu);
    w->extent = can.currentExtent.width == UINT32_MAX ? wanted : can.currentExtent;
    const VkSwapchainCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                           .surface = w->surface,
                                           .minImageCount = can.minImageCount,
                                           .imageFormat = format.format,
                                           .imageColorSpace = format.colorSpace,
                                           .imageExtent = w->extent,
                                           .imageArrayLayers = 1,
                                           .imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT,
                                           .preTransform = can.currentTransform,
                                           .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                           .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    uint32_t count = 0;
    HOST_CHECK(vkCreateSwapchainKHR(gpu->device, &info, NULL, &w->swapchain));
    HOST_CHECK(vkGetSwapchainImagesKHR(gpu->device, w->swapchain, &count, NULL));
    if (count > HOST_COUNT(w->images))
        host_fail("the swapchain has %u images", count);
    HOST_CHECK(vkGetSwapchainImagesKHR(gpu->device, w->swapchain, &count, w->images));
}

static void copy_picture(const window *w, host *gpu, const host_target *picture, VkImage image) {
    const VkImageSubresourceLayers color = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkImageBlit region = {color,
                                {{0, 0, 0}, {(int)picture->width, (int)picture->height, 1}},
                                color,
                                {{0, 0, 0}, {(int)w->extent.width, (int)w->extent.height, 1}}};
    VkCommandBuffer commands = host_begin(gpu);
    host_transition(commands, image, color.aspectMask, VK_IMAGE_LAYOUT_UNDEFINED,
                    VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdBlitImage(commands, picture->color.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, image,
                   VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region, VK_FILTER_LINEAR);
    host_transition(commands, image, color.aspectMask, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                    VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    host_submit(gpu);
}

static VkResult present(window *w, host *gpu, const host_target *picture) {
    uint32_t index;
    const VkResult result = vkAcquireNextImageKHR(gpu->device, w->swapchain, UINT64_MAX,
                                                  VK_NULL_HANDLE, w->acquired, &index);
    if (result < 0)
        return result;
    HOST_CHECK(vkWaitForFences(gpu->device, 1, &w->acquired, VK_TRUE, UINT64_MAX));
    HOST_CHECK(vkResetFences(gpu->device, 1, &w->acquired));
    copy_picture(w, gpu, picture, w->images[index]);
    const VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                   .swapchainCount = 1,
                                   .pSwapchains = &w->swapchain,
                                   .pImageIndices = &index};
    return vkQueuePresentKHR(gpu->queue, &info);
}

bool window_show(window *w, gpu_device *g, const gpu_target *picture) {
    host *gpu = ((gpu_vulkan *)g)->host;
    int width, height;
    glfwPollEvents();
    glfwGetFramebufferSize(w->handle, &width, &height);
    const VkExtent2D size = {(uint32_t)width, (uint32_t)height};
    if (!w->surface)
        create_surface(w, gpu);
    if (w->swapchain && (size.width != w->extent.width || size.height != w->extent.height))
        destroy_swapchain(w, gpu);
    if (!w->swapchain && width && height)
        create_swapchain(w, gpu, size);
    const host_target *source = gpu_vulkan_begin_copy(g, picture);
    const VkResult result = w->swapchain ? present(w, gpu, source) : VK_SUCCESS;
    gpu_vulkan_end_copy(g, picture);
    if (result == VK_ERROR_OUT_OF_DATE_KHR)
        destroy_swapchain(w, gpu);
    else
        host_check(result, "presenting");
    return !glfwWindowShouldClose(w->handle) &&
           glfwGetKey(w->handle, GLFW_KEY_ESCAPE) != GLFW_PRESS;
}

void window_close(window *w, gpu_device *g) {
    if (!w)
        return;
    const host *gpu = ((gpu_vulkan *)g)->host;
    destroy_swapchain(w, gpu);
    vkDestroyFence(gpu->device, w->acquired, NULL);
    vkDestroySurfaceKHR(gpu->instance, w->surface, NULL);
    glfwDestroyWindow(w->handle);
    glfwTerminate();
    free(w);
}
