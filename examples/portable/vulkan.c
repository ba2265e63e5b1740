#include "portable/vulkan.h"

#include <stdio.h>
#include <string.h>

#define SAMPLED VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
#define DRAWN VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL
#define COPIED VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL
#define COLOR VK_IMAGE_ASPECT_COLOR_BIT
#define DEPTH VK_IMAGE_ASPECT_DEPTH_BIT

static const VkDescriptorType descriptor_types[] = {
    [GPU_UNIFORMS] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [GPU_DYNAMIC_UNIFORMS] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC,
    [GPU_PICTURE] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    [GPU_TEXELS] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER};

static host *host_of(gpu_device *g) {
    return ((gpu_vulkan *)g)->host;
}

/* ---- The device ---- */

static void create_layout(gpu_vulkan *self) {
    VkDevice device = self->host->device;
    for (uint32_t set = 0; set < self->base.group_count; set++) {
        VkDescriptorSetLayoutBinding bindings[GPU_BINDINGS];
        VkDescriptorSetLayoutCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .pBindings = bindings};
        for (uint32_t i = 0; i < GPU_BINDINGS; i++)
            if (self->base.desc.layout[set][i])
                bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                    i, descriptor_types[self->base.desc.layout[set][i]], 1,
                    VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT, NULL};
        HOST_CHECK(vkCreateDescriptorSetLayout(device, &info, NULL, &self->set_layouts[set]));
    }
    const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                             .setLayoutCount = self->base.group_count,
                                             .pSetLayouts = self->set_layouts};
    HOST_CHECK(vkCreatePipelineLayout(device, &info, NULL, &self->layout));
    self->base.layout = KILN_VULKAN_HANDLE(self->layout);
}

static gpu_device *open_device(const gpu_desc *desc) {
    gpu_vulkan *self = gpu_create(&gpu_vulkan_api, desc, sizeof *self);
    host *h = self->host = host_create(&desc->host);
    const kiln_vulkan_encoder_desc encoder = {h->device, vkGetDeviceProcAddr, &h->features,
                                              &h->properties.limits};
    MUST(kiln_vulkan_encoder_init(&self->encoder, &encoder, &error));
    snprintf(self->base.device, sizeof self->base.device, "%s", h->properties.deviceName);
    create_layout(self);
    return &self->base;
}

static unsigned close_device(gpu_device *g) {
    gpu_vulkan *self = (gpu_vulkan *)g;
    vkDestroyPipelineLayout(self->host->device, self->layout, NULL);
    for (uint32_t set = 0; set < g->group_count; set++)
        vkDestroyDescriptorSetLayout(self->host->device, self->set_layouts[set], NULL);
    return host_destroy(self->host);
}

/* ---- shaderkiln ---- */

static const kiln_backend *start(gpu_device *g, const gpu_warming *warming, kiln_error *error) {
    gpu_vulkan *self = (gpu_vulkan *)g;
    kiln_vulkan_desc desc = host_backend_desc(self->host);
    desc.libraries = warming->whole ? KILN_CHOICE_OFF : KILN_CHOICE_AUTO;
    desc.storage = warming->storage;
    desc.allocator = warming->allocator;
    self->backend = kiln_vulkan_create(&desc, error);
    return kiln_vulkan_backend(self->backend);
}

static void stop(gpu_device *g) {
    gpu_vulkan *self = (gpu_vulkan *)g;
    kiln_vulkan_destroy(self->backend);
    self->backend = NULL;
}

/* The sets of a priming draw. States that name the same sets share one, so that they stay equal. */
typedef struct vulkan_priming {
    gpu_object object;
    struct vulkan_priming *next;
    const gpu_device *owner;
    kiln_handle sets[GPU_GROUPS];
} vulkan_priming;

static vulkan_priming *find_priming(gpu_vulkan *self, const kiln_handle *sets) {
    vulkan_priming *found = self->primings;
    while (found && memcmp(found->sets, sets, sizeof found->sets) != 0)
        found = found->next;
    if (found)
        return found;
    found = gpu_keep(&self->base, sizeof *found, NULL);
    memcpy(found->sets, sets, sizeof found->sets);
    found->owner = &self->base;
    found->next = self->primings;
    return self->primings = found;
}

static void bind_for_priming(void *user, VkCommandBuffer commands, VkPipelineBindPoint point,
                             VkPipelineLayout layout) {
    const vulkan_priming *priming = user;
    for (uint32_t slot = 0; slot < priming->owner->group_count; slot++) {
        VkDescriptorSet set = (VkDescriptorSet)priming->sets[slot];
        uint32_t offsets = 0;
        for (int i = 0; i < GPU_BINDINGS; i++)
            offsets += priming->owner->desc.layout[slot][i] == GPU_DYNAMIC_UNIFORMS;
        vkCmdBindDescriptorSets(commands, point, layout, slot, 1, &set, offsets,
                                (const uint32_t[GPU_BINDINGS]){0});
    }
}

static bool add_state(gpu_device *g, const gpu_state *from, uint32_t *state, kiln_error *error) {
    static const VkFormat formats[] = {VK_FORMAT_R32_UINT, VK_FORMAT_R32_SFLOAT,
                                       VK_FORMAT_R32G32_SFLOAT, VK_FORMAT_R32G32B32_SFLOAT,
                                       VK_FORMAT_R32G32B32A32_SFLOAT};
    gpu_vulkan *self = (gpu_vulkan *)g;
    VkVertexInputBindingDescription buffers[2];
    VkVertexInputAttributeDescription attributes[16];
    VkPipelineVertexInputStateCreateInfo input = {.pVertexBindingDescriptions = buffers,
                                                  .pVertexAttributeDescriptions = attributes};
    for (uint32_t slot = 0; slot < 2; slot++)
        if (from->strides[slot])
            buffers[input.vertexBindingDescriptionCount++] = (VkVertexInputBindingDescription){
                slot, from->strides[slot],
                slot ? VK_VERTEX_INPUT_RATE_INSTANCE : VK_VERTEX_INPUT_RATE_VERTEX};
    for (const gpu_attribute *a = from->attributes;
         input.vertexAttributeDescriptionCount < from->attribute_count; a++)
        attributes[input.vertexAttributeDescriptionCount++] = (VkVertexInputAttributeDescription){
            a->location, a->slot, formats[a->floats], a->offset};
    const VkPipelineRasterizationStateCreateInfo rasterization = {
        .cullMode = from->cull ? VK_CULL_MODE_BACK_BIT : VK_CULL_MODE_NONE,
        .frontFace = from->clockwise ? VK_FRONT_FACE_CLOCKWISE : VK_FRONT_FACE_COUNTER_CLOCKWISE,
        .lineWidth = 1};
    const VkPipelineDepthStencilStateCreateInfo not_behind = {
        .depthTestEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL};
    const VkPipelineColorBlendStateCreateInfo blended = {
        .attachmentCount = 1,
        .pAttachments = &(VkPipelineColorBlendAttachmentState){
            .blendEnable = VK_TRUE,
            .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
            .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
            .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
            .colorWriteMask = 0xf}};
    const VkSpecializationInfo constant = {1, &(VkSpecializationMapEntry){0, 0, sizeof(float)},
                                           sizeof(float), &from->constant};
    const kiln_vulkan_state_desc desc = {
        .name = from->name,
        .layout = self->layout,
        .specialization = &constant,
        .color_formats = {HOST_COLOR_FORMAT},
        .depth_format = from->depth ? HOST_DEPTH_FORMAT : VK_FORMAT_UNDEFINED,
        .skip_priming = from->skip_priming,
        .vertex_input = &input,
        .rasterization = &rasterization,
        .depth_stencil = from->depth == GPU_NOT_BEHIND ? &not_behind : NULL,
        .color_blend = from->blend ? &blended : NULL,
        .bind = bind_for_priming,
        .user = find_priming(self, from->prime_groups)};
    return kiln_vulkan_add_state(self->backend, &desc, state, error);
}

/* ---- Resources ---- */

/* Whichever of the three it is not stays zeroed. */
typedef struct resource {
    gpu_object object;
    gpu_target shown;
    host_buffer buffer;
    host_image image;
    host_target target;
} resource;

static void destroy_resource(gpu_device *g, void *object) {
    const resource *old = object;
    host_buffer_destroy(host_of(g), &old->buffer);
    host_image_destroy(host_of(g), &old->image);
    host_target_destroy(host_of(g), &old->target);
}

static const host_target *images_of(const gpu_target *target) {
    return &((const resource *)(const void *)((const char *)target - offsetof(resource, shown)))
                ->target;
}

static gpu_buffer create_buffer(gpu_device *g, gpu_use use, size_t size, const void *data) {
    static const VkBufferUsageFlags usages[] = {
        VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, VK_BUFFER_USAGE_INDEX_BUFFER_BIT,
        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
    resource *made = gpu_keep(g, sizeof *made, destroy_resource);
    made->buffer = data ? host_buffer_upload(host_of(g), data, size, usages[use])
                        : host_buffer_create(host_of(g), size, usages[use]);
    return (gpu_buffer){KILN_VULKAN_HANDLE(made->buffer.buffer), made->buffer.mapped, size, use};
}

/* Its memory is the device's own. */
static void upload(gpu_device *g, const gpu_buffer *buffer, size_t offset, size_t size) {
    (void)g, (void)buffer, (void)offset, (void)size;
}

static kiln_handle create_texture(gpu_device *g, const uint8_t *rgba, uint32_t width,
                                  uint32_t height) {
    resource *made = gpu_keep(g, sizeof *made, destroy_resource);
    made->image = host_image_upload(host_of(g), rgba, width, height);
    return KILN_VULKAN_HANDLE(made->image.view);
}

static const gpu_target *create_target(gpu_device *g, uint32_t width, uint32_t height) {
    resource *made = gpu_keep(g, sizeof *made, destroy_resource);
    made->target = host_target_create(host_of(g), width, height);
    made->shown = (gpu_target){width, height, KILN_VULKAN_HANDLE(made->target.color.view),
                               KILN_VULKAN_HANDLE(made->target.depth.view)};
    VkCommandBuffer commands = host_begin(host_of(g));
    host_transition(commands, made->target.color.image, COLOR, VK_IMAGE_LAYOUT_UNDEFINED, SAMPLED);
    host_transition(commands, made->target.depth.image, DEPTH, VK_IMAGE_LAYOUT_UNDEFINED, SAMPLED);
    host_submit(host_of(g));
    return &made->shown;
}

static kiln_handle create_group(gpu_device *g, uint32_t slot,
                                const gpu_binding bindings[GPU_BINDINGS]) {
    host *h = host_of(g);
    VkDescriptorSet set = host_set_create(h, ((gpu_vulkan *)g)->set_layouts[slot]);
    for (uint32_t i = 0; i < GPU_BINDINGS; i++) {
        const gpu_kind kind = g->desc.layout[slot][i];
        const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                            .dstSet = set,
                                            .dstBinding = i,
                                            .descriptorCount = 1,
                                            .descriptorType = descriptor_types[kind],
                                            .pBufferInfo = &(VkDescriptorBufferInfo){
                                                (VkBuffer)bindings[i].handle, 0, bindings[i].size}};
        if (kind >= GPU_PICTURE)
            host_set_image(h, set, i, (VkImageView)bindings[i].handle,
                           kind == GPU_PICTURE ? h->linear : h->nearest);
        else if (kind)
            vkUpdateDescriptorSets(h->device, 1, &write, 0, NULL);
    }
    return KILN_VULKAN_HANDLE(set);
}

/* ---- Frames ---- */

static void begin_flat_pass(VkCommandBuffer commands, const host_target *target) {
    const VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                             .imageView = target->color.view,
                                             .imageLayout = DRAWN};
    const VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea.extent = {target->width, target->height},
                                  .layerCount = 1,
                                  .colorAttachmentCount = 1,
                                  .pColorAttachments = &color};
    host_transition(commands, target->color.image, COLOR, SAMPLED, DRAWN);
    vkCmdBeginRendering(commands, &info);
    vkCmdSetViewport(commands, 0, 1,
                     &(VkViewport){0, 0, (float)target->width, (float)target->height, 0, 1});
    vkCmdSetScissor(commands, 0, 1, &info.renderArea);
}

static void begin_pass(gpu_device *g, const gpu_target *target, bool depth) {
    gpu_vulkan *self = (gpu_vulkan *)g;
    VkCommandBuffer commands = self->recording ? self->host->commands : host_begin(self->host);
    self->recording = true;
    self->drawing = images_of(target);
    self->with_depth = depth;
    if (depth)
        host_target_begin(commands, self->drawing, (const float[]){0, 0, 0, 1});
    else
        begin_flat_pass(commands, self->drawing);
    kiln_vulkan_encoder_begin(&self->encoder, commands, g->state);
}

static void end_pass(gpu_device *g) {
    const gpu_vulkan *self = (gpu_vulkan *)g;
    VkCommandBuffer commands = self->host->commands;
    vkCmdEndRendering(commands);
    host_transition(commands, self->drawing->color.image, COLOR, DRAWN, SAMPLED);
    if (self->with_depth)
        host_transition(commands, self->drawing->depth.image, DEPTH, DRAWN, SAMPLED);
}

static void submit(gpu_device *g) {
    host_send(host_of(g));
    ((gpu_vulkan *)g)->recording = false;
}

static void wait_for_device(gpu_device *g) {
    host_wait(host_of(g));
}

static void change_layout(gpu_device *g, const gpu_target *target, VkImageLayout from,
                          VkImageLayout to) {
    host_transition(host_begin(host_of(g)), images_of(target)->color.image, COLOR, from, to);
    host_submit(host_of(g));
}

const host_target *gpu_vulkan_begin_copy(gpu_device *g, const gpu_target *target) {
    change_layout(g, target, SAMPLED, COPIED);
    return images_of(target);
}

void gpu_vulkan_end_copy(gpu_device *g, const gpu_target *target) {
    change_layout(g, target, COPIED, SAMPLED);
}

static const uint8_t *read_target(gpu_device *g, const gpu_target *target) {
    const uint8_t *pixels = host_target_read(host_of(g), gpu_vulkan_begin_copy(g, target));
    gpu_vulkan_end_copy(g, target);
    return pixels;
}

const gpu_api gpu_vulkan_api = GPU_API("vulkan", KILN_TARGET_VULKAN);
