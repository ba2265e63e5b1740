#include "draw/stage.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void create_layouts(stage *set, const VkDescriptorType types[2]) {
    VkDevice device = set->gpu->device;
    for (int i = 0; i < 2; i++) {
        const VkDescriptorSetLayoutBinding binding = {0, types[i], 1, VK_SHADER_STAGE_ALL, NULL};
        const VkDescriptorSetLayoutCreateInfo info = {
            VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, 1, &binding};
        HOST_CHECK(vkCreateDescriptorSetLayout(device, &info, NULL, &set->set_layouts[i]));
    }
    const VkPushConstantRange push = {VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(float)};
    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 2, set->set_layouts, 1, &push};
    HOST_CHECK(vkCreatePipelineLayout(device, &info, NULL, &set->layout));
    info.setLayoutCount = 1;
    info.pushConstantRangeCount = 0;
    HOST_CHECK(vkCreatePipelineLayout(device, &info, NULL, &set->fallback_layout));
}

static VkDescriptorSet create_set(stage *set, int number, VkDescriptorType type,
                                  VkDescriptorBufferInfo range) {
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              set->pool, 1, &set->set_layouts[number]};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pBufferInfo = &range};
    HOST_CHECK(vkAllocateDescriptorSets(set->gpu->device, &info, &write.dstSet));
    vkUpdateDescriptorSets(set->gpu->device, 1, &write, 0, NULL);
    return write.dstSet;
}

static void upload_materials(stage *set, uint32_t count) {
    float *colors = host_allocate(count, STAGE_MATERIAL_STRIDE);
    for (uint32_t i = 0; i < count; i++) {
        float *color = colors + i * (STAGE_MATERIAL_STRIDE / sizeof(float));
        for (int channel = 0; channel < 3; channel++)
            color[channel] = 0.6f + 0.4f * cosf(2.4f * (float)i + 2.1f * (float)channel);
        color[3] = 0.5f;
    }
    set->materials = host_buffer_upload(set->gpu, colors, count * STAGE_MATERIAL_STRIDE,
                                        VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    free(colors);
}

static void create_bindings(stage *set, const stage_desc *desc) {
    const VkDescriptorType types[2] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                       desc->dynamic_offsets
                                           ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC
                                           : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER};
    const uint32_t sets = desc->dynamic_offsets ? 1 : desc->material_count;
    const VkDescriptorPoolSize sizes[] = {{types[0], 1}, {types[1], sets}};
    const VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1 + sets, 2, sizes};
    HOST_CHECK(vkCreateDescriptorPool(set->gpu->device, &pool, NULL, &set->pool));
    create_layouts(set, types);
    upload_materials(set, desc->material_count);
    set->objects =
        host_buffer_upload(set->gpu, desc->objects, desc->object_count * sizeof(stage_object),
                           VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    set->object_set = create_set(set, 0, types[0],
                                 (VkDescriptorBufferInfo){set->objects.buffer, 0, VK_WHOLE_SIZE});
    set->material_sets = host_allocate(sets, sizeof *set->material_sets);
    for (uint32_t i = 0; i < sets; i++)
        set->material_sets[i] = create_set(
            set, 1, types[1],
            (VkDescriptorBufferInfo){set->materials.buffer, i * STAGE_MATERIAL_STRIDE, 16});
}

stage *stage_create(const stage_desc *desc) {
    stage *set = host_allocate(1, sizeof *set);
    host *gpu = set->gpu = host_create(&desc->host);
    set->target = host_target_create(gpu, desc->size, desc->size);
    create_bindings(set, desc);

    set->shaders = host_pack_open(desc->pack_path);
    kiln_vulkan_desc vulkan = host_backend_desc(gpu);
    vulkan.priming = KILN_CHOICE_OFF;
    MUST(set->vulkan = kiln_vulkan_create(&vulkan, &error));
    const kiln_warmup_desc warmup = {.backend = kiln_vulkan_backend(set->vulkan),
                                     .mode = KILN_WARMUP_DETERMINISTIC};
    MUST(set->warmup = kiln_warmup_create(&warmup, &error));

    const kiln_vulkan_encoder_desc encoder = {gpu->device, vkGetDeviceProcAddr, &gpu->features,
                                              &gpu->properties.limits};
    MUST(kiln_vulkan_encoder_init(&set->encoder, &encoder, &error));
    MUST(set->state = kiln_state_create(NULL, &error));
    return set;
}

unsigned stage_destroy(stage *set) {
    host *gpu = set->gpu;
    kiln_state_destroy(set->state);
    kiln_warmup_destroy(set->warmup);
    kiln_vulkan_destroy(set->vulkan);
    host_pack_close(&set->shaders);
    vkDestroyDescriptorPool(gpu->device, set->pool, NULL);
    vkDestroyPipelineLayout(gpu->device, set->layout, NULL);
    vkDestroyPipelineLayout(gpu->device, set->fallback_layout, NULL);
    for (int i = 0; i < 2; i++)
        vkDestroyDescriptorSetLayout(gpu->device, set->set_layouts[i], NULL);
    host_buffer_destroy(gpu, &set->objects);
    host_buffer_destroy(gpu, &set->materials);
    host_target_destroy(gpu, &set->target);
    free(set->material_sets);
    free(set);
    return host_destroy(gpu);
}

kiln_item stage_item(stage *set, const char *features, int32_t number,
                     kiln_vulkan_state_desc state) {
    static const VkVertexInputBindingDescription bindings[] = {
        {0, 2 * sizeof(float), VK_VERTEX_INPUT_RATE_VERTEX},
        {STAGE_INSTANCE_SLOT, sizeof(uint32_t), VK_VERTEX_INPUT_RATE_INSTANCE}};
    static const VkVertexInputAttributeDescription attributes[] = {
        {0, 0, VK_FORMAT_R32G32_SFLOAT, 0}, {1, STAGE_INSTANCE_SLOT, VK_FORMAT_R32_UINT, 0}};
    const uint32_t inputs = strcmp(features, "BY_INSTANCE_INDEX") == 0 ? 1 : 2;
    const VkPipelineVertexInputStateCreateInfo input = {.vertexBindingDescriptionCount = inputs,
                                                        .pVertexBindingDescriptions = bindings,
                                                        .vertexAttributeDescriptionCount = inputs,
                                                        .pVertexAttributeDescriptions = attributes};
    const VkSpecializationMapEntry entry = {0, 0, sizeof number};
    const VkSpecializationInfo specialization = {1, &entry, sizeof number, &number};
    state.layout = strcmp(features, "FALLBACK") == 0 ? set->fallback_layout : set->layout;
    state.specialization = &specialization;
    state.color_formats[0] = HOST_COLOR_FORMAT;
    state.depth_format = HOST_DEPTH_FORMAT;
    state.vertex_input = &input;
    kiln_item item = {.variant = host_variant(set->shaders.pack, "shape", features), .cost = 1};
    MUST(kiln_vulkan_add_state(set->vulkan, &state, &item.state, &error));
    return item;
}

kiln_catalog *stage_catalog(stage *set, const kiln_item *items, uint32_t count, bool wait) {
    kiln_catalog *catalog;
    kiln_ticket ticket;
    MUST(catalog = kiln_catalog_create(set->warmup, &error));
    MUST(kiln_catalog_begin(catalog,
                            &(kiln_catalog_desc){set->shaders.pack, items, .item_count = count},
                            &ticket, &error));
    if (wait)
        MUST(kiln_catalog_wait(catalog, ticket, KILN_UNLIMITED, &error));
    return catalog;
}

VkCommandBuffer stage_begin(stage *set) {
    static const float background[4] = {0.05f, 0.06f, 0.09f, 1};
    VkCommandBuffer commands = host_begin(set->gpu);
    host_target_begin(commands, &set->target, background);
    return commands;
}
