#include "backend/vulkan/stand_ins.h"

#include "core/error.h"
#include "core/memory.h"

#include <string.h>

enum {
    BUFFER_BYTES = 1 << 16
};

typedef struct image_key {
    VkFormat format;
    VkImageViewType view_type;
    VkSampleCountFlagBits samples;
    VkImageUsageFlags usage;
    uint32_t layers, slot;
} image_key;

typedef struct image {
    image_key key;
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
} image;

struct kiln_stand_ins {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkBufferView texel_views[3]; /* as texel_formats */
    VkSampler samplers[3];       /* linear, nearest, and comparing */
    image *images;
    size_t image_count, image_capacity;
};

static const VkFormat texel_formats[] = {VK_FORMAT_R8G8B8A8_UNORM, VK_FORMAT_R32_UINT,
                                         VK_FORMAT_R32_SINT};

static bool has_depth(VkFormat format) {
    return format >= VK_FORMAT_D16_UNORM && format <= VK_FORMAT_D32_SFLOAT_S8_UINT &&
           format != VK_FORMAT_S8_UINT;
}

static VkImageSubresourceRange whole_range(const image_key *key) {
    const bool stencil =
        key->format >= VK_FORMAT_S8_UINT && key->format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
    const VkImageAspectFlags aspect = (has_depth(key->format) ? VK_IMAGE_ASPECT_DEPTH_BIT : 0u) |
                                      (stencil ? VK_IMAGE_ASPECT_STENCIL_BIT : 0u);
    return (VkImageSubresourceRange){aspect ? aspect : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0,
                                     key->layers};
}

static bool allocate(kiln_vulkan *vulkan, VkMemoryRequirements needs, VkDeviceMemory *memory,
                     kiln_error *error) {
    VkPhysicalDeviceMemoryProperties properties;
    vulkan->vk.GetPhysicalDeviceMemoryProperties(vulkan->desc.physical_device, &properties);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, NULL, needs.size, 0};
    while (info.memoryTypeIndex + 1 < properties.memoryTypeCount &&
           !(needs.memoryTypeBits >> info.memoryTypeIndex & 1))
        info.memoryTypeIndex++;
    if (KILN_VK(vulkan, error, AllocateMemory, &info, vulkan->callbacks, memory))
        return true;
    *memory = VK_NULL_HANDLE;
    return false;
}

/* Orders everything against everything; and changes a layout, if `changed` is not NULL. */
static void barrier(kiln_vulkan *vulkan, VkCommandBuffer commands, const image *changed,
                    VkImageLayout from, VkImageLayout to) {
    const VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
    const VkMemoryBarrier memory = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, any, any};
    VkImageMemoryBarrier layout = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                   .srcAccessMask = any,
                                   .dstAccessMask = any,
                                   .oldLayout = from,
                                   .newLayout = to,
                                   .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                   .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED};
    if (changed) {
        layout.image = changed->handle;
        layout.subresourceRange = whole_range(&changed->key);
    }
    vulkan->vk.CmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                  VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &memory, 0, NULL,
                                  changed != NULL, &layout);
}

/* ---- The buffer and the samplers ---- */

static bool create_buffer(kiln_vulkan *vulkan, kiln_stand_ins *all, kiln_error *error) {
    const VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = BUFFER_BYTES,
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT};
    if (!KILN_VK_CREATE(vulkan, error, Buffer, &info, &all->buffer))
        return false;
    VkMemoryRequirements needs;
    vulkan->vk.GetBufferMemoryRequirements(vulkan->device, all->buffer, &needs);
    return allocate(vulkan, needs, &all->memory, error) &&
           KILN_VK(vulkan, error, BindBufferMemory, all->buffer, all->memory, 0);
}

static bool create_basics(kiln_vulkan *vulkan, kiln_error *error) {
    kiln_stand_ins *all = kiln_allocate_zeroed(&vulkan->desc.allocator, 1, sizeof *all, error);
    vulkan->stand_ins = all;
    bool made = all && create_buffer(vulkan, all, error);
    for (int i = 0; made && i < 3; i++) {
        const VkBufferViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                             .buffer = all->buffer,
                                             .format = texel_formats[i],
                                             .range = VK_WHOLE_SIZE};
        const VkFilter filter = i ? VK_FILTER_NEAREST : VK_FILTER_LINEAR;
        const VkSamplerCreateInfo sampler = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                             .magFilter = filter,
                                             .minFilter = filter,
                                             .compareEnable = i == 2,
                                             .compareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
        made = KILN_VK_CREATE(vulkan, error, BufferView, &view, &all->texel_views[i]) &&
               KILN_VK_CREATE(vulkan, error, Sampler, &sampler, &all->samplers[i]);
    }
    if (!made)
        kiln_stand_ins_destroy(vulkan);
    return made;
}

bool kiln_stand_in_buffer(kiln_vulkan *vulkan, VkCommandBuffer commands, VkBuffer *buffer,
                          kiln_error *error) {
    if (!vulkan->stand_ins && !create_basics(vulkan, error))
        return false;
    *buffer = vulkan->stand_ins->buffer;
    barrier(vulkan, commands, NULL, 0, 0);
    vulkan->vk.CmdFillBuffer(commands, *buffer, 0, VK_WHOLE_SIZE, 0);
    barrier(vulkan, commands, NULL, 0, 0);
    return true;
}

/* ---- Images ---- */

static void destroy_image(kiln_vulkan *vulkan, const image *old) {
    vulkan->vk.DestroyImageView(vulkan->device, old->view, vulkan->callbacks);
    vulkan->vk.DestroyImage(vulkan->device, old->handle, vulkan->callbacks);
    vulkan->vk.FreeMemory(vulkan->device, old->memory, vulkan->callbacks);
}

static bool is_cube(VkImageViewType type) {
    return type == VK_IMAGE_VIEW_TYPE_CUBE || type == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY;
}

static bool create_image(kiln_vulkan *vulkan, image *made, kiln_error *error) {
    const image_key *key = &made->key;
    const bool line =
        key->view_type == VK_IMAGE_VIEW_TYPE_1D || key->view_type == VK_IMAGE_VIEW_TYPE_1D_ARRAY;
    const bool volume = key->view_type == VK_IMAGE_VIEW_TYPE_3D;
    const VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .flags = is_cube(key->view_type) ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0u,
        .imageType = line     ? VK_IMAGE_TYPE_1D
                     : volume ? VK_IMAGE_TYPE_3D
                              : VK_IMAGE_TYPE_2D,
        .format = key->format,
        .extent = {KILN_STAND_IN_SIZE, line ? 1 : KILN_STAND_IN_SIZE,
                   volume ? KILN_STAND_IN_SIZE : 1},
        .mipLevels = 1,
        .arrayLayers = key->layers,
        .samples = key->samples,
        .usage = key->usage};
    if (!KILN_VK_CREATE(vulkan, error, Image, &info, &made->handle))
        return false;
    VkMemoryRequirements needs;
    vulkan->vk.GetImageMemoryRequirements(vulkan->device, made->handle, &needs);
    const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = made->handle,
                                        .viewType = key->view_type,
                                        .format = key->format,
                                        .subresourceRange = whole_range(key)};
    return allocate(vulkan, needs, &made->memory, error) &&
           KILN_VK(vulkan, error, BindImageMemory, made->handle, made->memory, 0) &&
           KILN_VK_CREATE(vulkan, error, ImageView, &view, &made->view);
}

/* Valid until the next call. */
static const image *find_image(kiln_vulkan *vulkan, const image_key *key, kiln_error *error) {
    kiln_stand_ins *all = vulkan->stand_ins;
    for (size_t i = 0; i < all->image_count; i++)
        if (!memcmp(&all->images[i].key, key, sizeof *key))
            return &all->images[i];
    if (!kiln_reserve(&vulkan->desc.allocator, &all->images, &all->image_capacity,
                      all->image_count + 1, sizeof *all->images, error))
        return NULL;
    image *made = &all->images[all->image_count];
    *made = (image){.key = *key};
    if (!create_image(vulkan, made, error)) {
        destroy_image(vulkan, made);
        return NULL;
    }
    all->image_count++;
    return made;
}

bool kiln_stand_in_attachment(kiln_vulkan *vulkan, VkCommandBuffer commands,
                              const VkAttachmentDescription *description, uint32_t slot,
                              uint32_t view_mask, VkImageView *view, kiln_error *error) {
    image_key key = {.format = description->format,
                     .view_type = view_mask ? VK_IMAGE_VIEW_TYPE_2D_ARRAY : VK_IMAGE_VIEW_TYPE_2D,
                     .samples = description->samples,
                     .layers = 1,
                     .slot = slot};
    while (view_mask >>= 1)
        key.layers++;
    /* With INPUT_ATTACHMENT, every read-only layout of a render pass is allowed too. */
    key.usage = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT |
                (whole_range(&key).aspectMask == VK_IMAGE_ASPECT_COLOR_BIT
                     ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                     : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
    const VkImageLayout ends[] = {description->initialLayout, description->finalLayout};
    for (int i = 0; i < 2; i++)
        key.usage |=
            ends[i] == VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL   ? VK_IMAGE_USAGE_TRANSFER_SRC_BIT
            : ends[i] == VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL ? VK_IMAGE_USAGE_TRANSFER_DST_BIT
                                                              : 0u;
    const image *found = find_image(vulkan, &key, error);
    if (!found)
        return false;
    if (description->initialLayout != VK_IMAGE_LAYOUT_UNDEFINED)
        barrier(vulkan, commands, found, VK_IMAGE_LAYOUT_UNDEFINED, description->initialLayout);
    *view = found->view;
    return true;
}

/* A cleared image in VK_IMAGE_LAYOUT_GENERAL. */
static bool texture(kiln_vulkan *vulkan, VkCommandBuffer commands, const kiln_resource *resource,
                    VkImageView *view, kiln_error *error) {
    const kiln_resource_shape *shape = &resource->shape;
    const bool storage = resource->binding.type == VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    const image_key key = {
        .format = shape->format,
        .view_type = shape->view_type,
        .samples = shape->multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 (storage ? VK_IMAGE_USAGE_STORAGE_BIT : VK_IMAGE_USAGE_SAMPLED_BIT),
        .layers = is_cube(shape->view_type) ? 6 : 1};
    const image *found = find_image(vulkan, &key, error);
    if (!found)
        return false;
    const VkImageSubresourceRange range = whole_range(&key);
    barrier(vulkan, commands, found, VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_GENERAL);
    if (has_depth(key.format))
        vulkan->vk.CmdClearDepthStencilImage(commands, found->handle, VK_IMAGE_LAYOUT_GENERAL,
                                             &(VkClearDepthStencilValue){0, 0}, 1, &range);
    else
        vulkan->vk.CmdClearColorImage(commands, found->handle, VK_IMAGE_LAYOUT_GENERAL,
                                      &(VkClearColorValue){{0}}, 1, &range);
    barrier(vulkan, commands, NULL, 0, 0);
    *view = found->view;
    return true;
}

/* ---- Descriptor sets ---- */

static bool write_resource(kiln_vulkan *vulkan, VkCommandBuffer commands, VkDescriptorSet set,
                           const kiln_resource *resource, kiln_error *error) {
    const kiln_stand_ins *all = vulkan->stand_ins;
    const VkDescriptorType type = resource->binding.type;
    if (type > VK_DESCRIPTOR_TYPE_STORAGE_BUFFER || resource->size > BUFFER_BYTES)
        return KILN_FAIL(error, KILN_ERROR_UNSUPPORTED,
                         "the priming draw has no stand-in for set %u, binding %u; give the state "
                         "`bind` or `skip_priming`",
                         resource->binding.set, resource->binding.binding);
    const uint32_t uniform_limit = vulkan->properties.limits.maxUniformBufferRange;
    const bool limited = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER && uniform_limit < BUFFER_BYTES;
    const VkDescriptorBufferInfo buffer = {all->buffer, 0, limited ? uniform_limit : BUFFER_BYTES};
    const VkFormat format = resource->shape.format;
    const int number = format == texel_formats[1] ? 1 : format == texel_formats[2] ? 2 : 0;
    VkDescriptorImageInfo picture = {.sampler =
                                         all->samplers[resource->shape.shadow ? 2 : number != 0],
                                     .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    const bool has_image = type >= VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER &&
                           type <= VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    if (has_image && !texture(vulkan, commands, resource, &picture.imageView, error))
        return false;
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = set,
                                  .dstBinding = resource->binding.binding,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pImageInfo = &picture,
                                  .pBufferInfo = &buffer,
                                  .pTexelBufferView = &all->texel_views[number]};
    for (; write.dstArrayElement < resource->binding.count; write.dstArrayElement++)
        vulkan->vk.UpdateDescriptorSets(vulkan->device, 1, &write, 0, NULL);
    return true;
}

static bool allocate_sets(kiln_vulkan *vulkan, const kiln_vulkan_layout *layout,
                          VkDescriptorPool *pool, VkDescriptorSet *sets, kiln_error *error) {
    VkDescriptorPoolSize sizes[KILN_MAX_BINDINGS];
    for (uint32_t i = 0; i < layout->binding_count; i++)
        sizes[i] = (VkDescriptorPoolSize){layout->bindings[i].type, layout->bindings[i].count};
    const VkDescriptorPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                             .maxSets = layout->set_count,
                                             .poolSizeCount = layout->binding_count,
                                             .pPoolSizes = sizes};
    if (!KILN_VK_CREATE(vulkan, error, DescriptorPool, &info, pool))
        return false;
    const VkDescriptorSetAllocateInfo request = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                                 NULL, *pool, layout->set_count, layout->sets};
    return KILN_VK(vulkan, error, AllocateDescriptorSets, &request, sets);
}

static const kiln_resource *find_use(const kiln_vulkan_object *object,
                                     const kiln_vulkan_binding *binding) {
    for (uint32_t i = 0; i < object->module_count; i++) {
        const kiln_interface *uses = &object->modules[i]->uses;
        for (uint32_t j = 0; j < uses->resource_count; j++)
            if (uses->resources[j].binding.set == binding->set &&
                uses->resources[j].binding.binding == binding->binding)
                return &uses->resources[j];
    }
    return NULL;
}

bool kiln_stand_in_sets(kiln_vulkan *vulkan, VkCommandBuffer commands,
                        const kiln_vulkan_object *object, VkPipelineBindPoint point,
                        VkDescriptorPool *pool, kiln_error *error) {
    const kiln_vulkan_layout *layout = object->reflected;
    VkDescriptorSet sets[KILN_VULKAN_MAX_SETS];
    if (!allocate_sets(vulkan, layout, pool, sets, error))
        return false;
    /* Even bindings that this pipeline does not use: lavapipe reads them all when a set is bound.
     */
    for (uint32_t i = 0; i < layout->binding_count; i++) {
        const kiln_vulkan_binding *binding = &layout->bindings[i];
        const kiln_resource *used = find_use(object, binding);
        kiln_resource resource = {.shape = {VK_IMAGE_VIEW_TYPE_2D, texel_formats[0], false, false}};
        if (used)
            resource = *used;
        resource.binding = *binding;
        if (!write_resource(vulkan, commands, sets[binding->set], &resource, error))
            return false;
    }
    vulkan->vk.CmdBindDescriptorSets(commands, point, layout->handle, 0, layout->set_count, sets, 0,
                                     NULL);
    return true;
}

void kiln_stand_ins_destroy(kiln_vulkan *vulkan) {
    kiln_stand_ins *all = vulkan->stand_ins;
    if (!all)
        return;
    for (size_t i = 0; i < all->image_count; i++)
        destroy_image(vulkan, &all->images[i]);
    for (int i = 0; i < 3; i++) {
        vulkan->vk.DestroyBufferView(vulkan->device, all->texel_views[i], vulkan->callbacks);
        vulkan->vk.DestroySampler(vulkan->device, all->samplers[i], vulkan->callbacks);
    }
    vulkan->vk.DestroyBuffer(vulkan->device, all->buffer, vulkan->callbacks);
    vulkan->vk.FreeMemory(vulkan->device, all->memory, vulkan->callbacks);
    kiln_release(&vulkan->desc.allocator, all->images, all->image_capacity, sizeof *all->images);
    kiln_release(&vulkan->desc.allocator, all, 1, sizeof *all);
    vulkan->stand_ins = NULL;
}
