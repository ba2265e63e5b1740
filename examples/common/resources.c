#include "common/host.h"

#include <string.h>

#define MAPPABLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

static VkDeviceMemory allocate(host *gpu, VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical_device, &properties);
    for (uint32_t type = 0; type < properties.memoryTypeCount; type++) {
        if (!(needs.memoryTypeBits >> type & 1) ||
            (properties.memoryTypes[type].propertyFlags & flags) != flags)
            continue;
        const VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                           .allocationSize = needs.size,
                                           .memoryTypeIndex = type};
        VkDeviceMemory memory;
        HOST_CHECK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
        return memory;
    }
    host_fail("no memory type has the properties 0x%x", flags);
}

static host_buffer create_buffer(host *gpu, VkDeviceSize size, VkBufferUsageFlags usage,
                                 VkMemoryPropertyFlags flags) {
    host_buffer buffer = {.size = size};
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = usage};
    HOST_CHECK(vkCreateBuffer(gpu->device, &info, NULL, &buffer.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, buffer.buffer, &needs);
    buffer.memory = allocate(gpu, needs, flags);
    HOST_CHECK(vkBindBufferMemory(gpu->device, buffer.buffer, buffer.memory, 0));
    return buffer;
}

host_buffer host_buffer_create_in(host *gpu, VkDeviceSize size, VkBufferUsageFlags usage,
                                  VkMemoryPropertyFlags memory) {
    host_buffer buffer = create_buffer(gpu, size, usage, memory | MAPPABLE);
    HOST_CHECK(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &buffer.mapped));
    memset(buffer.mapped, 0, size);
    return buffer;
}

host_buffer host_buffer_create(host *gpu, VkDeviceSize size, VkBufferUsageFlags usage) {
    return host_buffer_create_in(gpu, size, usage, 0);
}

static host_buffer stage(host *gpu, const void *data, VkDeviceSize size) {
    const host_buffer buffer = host_buffer_create(gpu, size, VK_BUFFER_USAGE_TRANSFER_SRC_BIT);
    memcpy(buffer.mapped, data, size);
    return buffer;
}

host_buffer host_buffer_upload(host *gpu, const void *data, VkDeviceSize size,
                               VkBufferUsageFlags usage) {
    const host_buffer staging = stage(gpu, data, size);
    const host_buffer buffer = create_buffer(gpu, size, usage | VK_BUFFER_USAGE_TRANSFER_DST_BIT,
                                             VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    vkCmdCopyBuffer(host_begin(gpu), staging.buffer, buffer.buffer, 1,
                    &(VkBufferCopy){.size = size});
    host_submit(gpu);
    host_buffer_destroy(gpu, &staging);
    return buffer;
}

void host_buffer_destroy(host *gpu, const host_buffer *buffer) {
    vkDestroyBuffer(gpu->device, buffer->buffer, NULL);
    vkFreeMemory(gpu->device, buffer->memory, NULL);
}

static host_image create_image(host *gpu, VkFormat format, uint32_t width, uint32_t height,
                               VkImageUsageFlags usage, bool cube) {
    host_image image;
    const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .flags = cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0u,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = format,
                                    .extent = {width, height, 1},
                                    .mipLevels = 1,
                                    .arrayLayers = cube ? 6 : 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = usage};
    HOST_CHECK(vkCreateImage(gpu->device, &info, NULL, &image.image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, image.image, &needs);
    image.memory = allocate(gpu, needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    HOST_CHECK(vkBindImageMemory(gpu->device, image.image, image.memory, 0));
    const VkImageAspectFlags aspect =
        format == HOST_DEPTH_FORMAT ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
    const VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = image.image,
        .viewType = cube ? VK_IMAGE_VIEW_TYPE_CUBE : VK_IMAGE_VIEW_TYPE_2D,
        .format = format,
        .subresourceRange = {aspect, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS}};
    HOST_CHECK(vkCreateImageView(gpu->device, &view, NULL, &image.view));
    return image;
}

host_image host_image_create(host *gpu, VkFormat format, uint32_t width, uint32_t height,
                             VkImageUsageFlags usage) {
    return create_image(gpu, format, width, height, usage, false);
}

host_image host_cube_create(host *gpu, uint32_t size, VkImageUsageFlags usage) {
    return create_image(gpu, HOST_COLOR_FORMAT, size, size, usage, true);
}

static VkBufferImageCopy whole_image(uint32_t width, uint32_t height) {
    return (VkBufferImageCopy){.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                               .imageExtent = {width, height, 1}};
}

host_image host_image_upload(host *gpu, const uint8_t *rgba, uint32_t width, uint32_t height) {
    const host_buffer staging = stage(gpu, rgba, (VkDeviceSize)width * height * 4);
    const host_image image =
        host_image_create(gpu, HOST_COLOR_FORMAT, width, height,
                          VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT);
    const VkBufferImageCopy region = whole_image(width, height);
    VkCommandBuffer commands = host_begin(gpu);
    host_transition(commands, image.image, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_UNDEFINED,
                    VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdCopyBufferToImage(commands, staging.buffer, image.image,
                           VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, 1, &region);
    host_transition(commands, image.image, VK_IMAGE_ASPECT_COLOR_BIT,
                    VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    host_submit(gpu);
    host_buffer_destroy(gpu, &staging);
    return image;
}

void host_image_destroy(host *gpu, const host_image *image) {
    vkDestroyImageView(gpu->device, image->view, NULL);
    vkDestroyImage(gpu->device, image->image, NULL);
    vkFreeMemory(gpu->device, image->memory, NULL);
}

VkDescriptorSet host_set_create(host *gpu, VkDescriptorSetLayout layout) {
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              gpu->descriptor_pool, 1, &layout};
    VkDescriptorSet set;
    HOST_CHECK(vkAllocateDescriptorSets(gpu->device, &info, &set));
    return set;
}

static void write_descriptor(host *gpu, VkDescriptorSet set, uint32_t binding,
                             VkDescriptorType type, const VkDescriptorImageInfo *image,
                             const VkDescriptorBufferInfo *buffer) {
    const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        NULL,
                                        set,
                                        binding,
                                        0,
                                        1,
                                        type,
                                        image,
                                        buffer,
                                        NULL};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

void host_set_buffer(host *gpu, VkDescriptorSet set, uint32_t binding, VkDescriptorType type,
                     VkBuffer buffer) {
    write_descriptor(gpu, set, binding, type, NULL,
                     &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE});
}

void host_set_image(host *gpu, VkDescriptorSet set, uint32_t binding, VkImageView view,
                    VkSampler sampler) {
    const VkDescriptorImageInfo image = {sampler, view, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    write_descriptor(gpu, set, binding, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, &image, NULL);
}

void host_transition(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspect,
                     VkImageLayout from, VkImageLayout to) {
    const VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
        .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = image,
        .subresourceRange = {aspect, 0, 1, 0, VK_REMAINING_ARRAY_LAYERS}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL, 0, NULL, 1, &barrier);
}

host_target host_target_create(host *gpu, uint32_t width, uint32_t height) {
    const VkImageUsageFlags color = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                                    VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_SAMPLED_BIT;
    return (host_target){.width = width,
                         .height = height,
                         .color = host_image_create(gpu, HOST_COLOR_FORMAT, width, height, color),
                         .depth = host_image_create(gpu, HOST_DEPTH_FORMAT, width, height,
                                                    VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT |
                                                        VK_IMAGE_USAGE_SAMPLED_BIT),
                         .readback = host_buffer_create(gpu, (VkDeviceSize)width * height * 4,
                                                        VK_BUFFER_USAGE_TRANSFER_DST_BIT)};
}

void host_target_destroy(host *gpu, const host_target *target) {
    host_image_destroy(gpu, &target->color);
    host_image_destroy(gpu, &target->depth);
    host_buffer_destroy(gpu, &target->readback);
}

void host_target_begin(VkCommandBuffer commands, const host_target *target, const float clear[4]) {
    VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = target->color.view,
                                       .imageLayout = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    VkRenderingAttachmentInfo depth = color;
    memcpy(color.clearValue.color.float32, clear, sizeof color.clearValue.color.float32);
    depth.imageView = target->depth.view;
    depth.clearValue.depthStencil.depth = 1;
    host_transition(commands, target->color.image, VK_IMAGE_ASPECT_COLOR_BIT,
                    VK_IMAGE_LAYOUT_UNDEFINED, color.imageLayout);
    host_transition(commands, target->depth.image, VK_IMAGE_ASPECT_DEPTH_BIT,
                    VK_IMAGE_LAYOUT_UNDEFINED, depth.imageLayout);
    const VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea.extent = {target->width, target->height},
                                  .layerCount = 1,
                                  .colorAttachmentCount = 1,
                                  .pColorAttachments = &color,
                                  .pDepthAttachment = &depth};
    vkCmdBeginRendering(commands, &info);
    vkCmdSetViewport(commands, 0, 1,
                     &(VkViewport){0, 0, (float)target->width, (float)target->height, 0, 1});
    vkCmdSetScissor(commands, 0, 1, &info.renderArea);
}

void host_target_end(VkCommandBuffer commands, const host_target *target) {
    vkCmdEndRendering(commands);
    host_transition(commands, target->color.image, VK_IMAGE_ASPECT_COLOR_BIT,
                    VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
}

uint8_t *host_target_read(host *gpu, const host_target *target) {
    const VkBufferImageCopy region = whole_image(target->width, target->height);
    vkCmdCopyImageToBuffer(host_begin(gpu), target->color.image,
                           VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, target->readback.buffer, 1,
                           &region);
    host_submit(gpu);
    return target->readback.mapped;
}
