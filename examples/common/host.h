/* A small Vulkan 1.3 host for tests, benchmarks and examples: the part of a renderer that
 * shaderkiln leaves to its user. Any failure prints its cause and exits with status 1. */
#ifndef KILN_EXAMPLES_HOST_H
#define KILN_EXAMPLES_HOST_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

#define HOST_COUNT(array) ((uint32_t)(sizeof(array) / sizeof *(array)))
#define HOST_CHECK(call) host_check(call, #call)

/* ---- The system ---- */

_Noreturn void host_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
void host_check(VkResult result, const char *call);
void *host_allocate(size_t count, size_t size); /* zeroed; release it with free */
void *host_read_file(const char *path, size_t *size);
void host_write_png(const char *path, const uint8_t *rgba, uint32_t width, uint32_t height);
double host_now_ms(void);
void host_sleep_ms(double ms);
uint32_t host_core_count(void);
void host_turn_off_driver_caches(void); /* before a driver is loaded */

/* Sorts `values`. `fraction` is 0.5 for the median and 1 for the largest. */
double host_quantile(double *values, size_t count, double fraction);

/* ---- The device ---- */

typedef struct host_desc {
    bool validation;          /* the Khronos layer, which must be installed */
    bool cold;                /* turn off the drivers' own disk caches */
    bool multi_draw_indirect; /* with drawIndirectFirstInstance, where the device has them */
    bool pipeline_libraries;  /* VK_EXT_graphics_pipeline_library, where the device has it */
    /* What the window system needs; if there are any, the device gets VK_KHR_swapchain. */
    const char *const *surface_extensions;
    uint32_t surface_extension_count;
} host_desc;

typedef struct host {
    VkInstance instance;
    VkPhysicalDevice physical_device; /* a real GPU if there is one */
    VkDevice device;                  /* with dynamic rendering and synchronization2 */
    VkQueue queue;
    uint32_t queue_family;
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceFeatures features; /* those enabled */
    bool pipeline_libraries;
    atomic_uint validation_messages; /* warnings and errors so far; each is printed */

    VkSampler linear, nearest; /* clamped to the edge */

    VkDebugUtilsMessengerEXT messenger;
    VkDescriptorPool descriptor_pool;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    VkFence fence;
} host;

host *host_create(const host_desc *desc);

/* Returns the final count of validation messages, which includes leaked objects. */
unsigned host_destroy(host *gpu);

/* The host has one command buffer. host_submit ends it, submits it and waits. */
VkCommandBuffer host_begin(host *gpu);
void host_submit(host *gpu);
void host_send(host *gpu); /* these two are its halves */
void host_wait(host *gpu);

/* ---- Resources ---- */

typedef struct host_buffer {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceSize size;
    void *mapped; /* coherent; NULL after host_buffer_upload */
} host_buffer;

/* Zeroed and mapped. */
host_buffer host_buffer_create(host *gpu, VkDeviceSize size, VkBufferUsageFlags usage);
/* The same, in memory that has these properties too. */
host_buffer host_buffer_create_in(host *gpu, VkDeviceSize size, VkBufferUsageFlags usage,
                                  VkMemoryPropertyFlags memory);
/* In the device's own memory. Uses the command buffer. */
host_buffer host_buffer_upload(host *gpu, const void *data, VkDeviceSize size,
                               VkBufferUsageFlags usage);
void host_buffer_destroy(host *gpu, const host_buffer *buffer);

typedef struct host_image {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
} host_image;

#define HOST_COLOR_FORMAT VK_FORMAT_R8G8B8A8_UNORM
#define HOST_DEPTH_FORMAT VK_FORMAT_D32_SFLOAT

/* A 2D image of one of the two formats above. */
host_image host_image_create(host *gpu, VkFormat format, uint32_t width, uint32_t height,
                             VkImageUsageFlags usage);
host_image host_cube_create(host *gpu, uint32_t size, VkImageUsageFlags usage);
/* A colour texture in VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL. Uses the command buffer. */
host_image host_image_upload(host *gpu, const uint8_t *rgba, uint32_t width, uint32_t height);
void host_image_destroy(host *gpu, const host_image *image);

/* Descriptor sets last as long as the host, which has room for 1024 of them. */
VkDescriptorSet host_set_create(host *gpu, VkDescriptorSetLayout layout);
void host_set_buffer(host *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                     VkBuffer buffer);
/* For an image in VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL. */
void host_set_image(host *gpu, VkDescriptorSet set, uint32_t binding, VkImageView view,
                    VkSampler sampler);

/* A full barrier that also changes the image's layout. */
void host_transition(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
                     VkImageLayout from, VkImageLayout to);

/* Colour and depth to draw into, off screen. */
typedef struct host_target {
    uint32_t width, height;
    host_image color, depth;
    host_buffer readback;
} host_target;

host_target host_target_create(host *gpu, uint32_t width, uint32_t height);
void host_target_destroy(host *gpu, const host_target *target);

/* Begins dynamic rendering, clears colour to `clear` and depth to 1, and sets the viewport and the
 * scissor. The end leaves the colour image in VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL. */
void host_target_begin(VkCommandBuffer commands, const host_target *target, const float clear[4]);
void host_target_end(VkCommandBuffer commands, const host_target *target);

/* The last picture submitted, as RGBA rows from the top, valid until the next read. Uses the
 * command buffer. */
uint8_t *host_target_read(host *gpu, const host_target *target);

#endif
