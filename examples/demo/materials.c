#include "materials.h"

#include <stdio.h>

#define FLOAT3 VK_FORMAT_R32G32B32_SFLOAT
#define FLOAT4 VK_FORMAT_R32G32B32A32_SFLOAT

static const VkVertexInputBindingDescription buffers[] = {
    {0, sizeof(vertex), VK_VERTEX_INPUT_RATE_VERTEX},
    {1, sizeof(object), VK_VERTEX_INPUT_RATE_INSTANCE}};

static const VkPipelineVertexInputStateCreateInfo mesh_input = {
    .vertexBindingDescriptionCount = 2,
    .pVertexBindingDescriptions = buffers,
    .vertexAttributeDescriptionCount = 8,
    .pVertexAttributeDescriptions = (VkVertexInputAttributeDescription[]){{0, 0, FLOAT3, 0},
                                                                          {1, 0, FLOAT3, 12},
                                                                          {2, 0, FLOAT4, 24},
                                                                          {3, 1, FLOAT4, 0},
                                                                          {4, 1, FLOAT4, 16},
                                                                          {5, 1, FLOAT4, 32},
                                                                          {6, 1, FLOAT4, 48},
                                                                          {7, 1, FLOAT4, 64}}};

static const VkPipelineVertexInputStateCreateInfo overlay_input = {
    .vertexBindingDescriptionCount = 1,
    .pVertexBindingDescriptions = &buffers[1],
    .vertexAttributeDescriptionCount = 3,
    .pVertexAttributeDescriptions = (VkVertexInputAttributeDescription[]){
        {0, 1, FLOAT4, 0}, {1, 1, FLOAT4, 16}, {2, 1, FLOAT4, 32}}};

static const VkPipelineDepthStencilStateCreateInfo behind_all = {
    .depthTestEnable = VK_TRUE, .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL};

static const VkPipelineColorBlendStateCreateInfo blended = {
    .attachmentCount = 1,
    .pAttachments = &(VkPipelineColorBlendAttachmentState){
        .blendEnable = VK_TRUE,
        .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
        .colorWriteMask = 0xf}};

#define SOLID .name = "solid", .depth_format = HOST_DEPTH_FORMAT, .vertex_input = &mesh_input

static const struct {
    const char *shader, *features;
    set_id textures; /* the set that it samples, or 0 for none */
    kiln_vulkan_state_desc state;
} recipes[PIPELINE_CHARACTER + 1] = {
    [PIPELINE_SKY] = {"Sky",
                      "",
                      0,
                      {"sky", .depth_format = HOST_DEPTH_FORMAT, .depth_stencil = &behind_all}},
    [PIPELINE_SCENERY] = {"Scenery", "", 0, {SOLID}},
    [PIPELINE_STILL_WATER] = {"WaterSurface", "WAVES=0", 0, {SOLID}},
    [PIPELINE_PLACEHOLDER] = {"Placeholder", "", 0, {SOLID}},
    [PIPELINE_SMOOTH] = {"Smooth", "", SET_SMOOTH, {.name = "screen"}},
    [PIPELINE_OVERLAY] = {"Overlay",
                          "",
                          SET_OVERLAY,
                          {"overlay", .vertex_input = &overlay_input, .color_blend = &blended}},
    [PIPELINE_WATER] = {"WaterSurface", "WAVES=6 REFLECTION GLINTS", SET_SCENE, {SOLID}},
    [PIPELINE_FOG] = {"WorldFog", "STEPS=3 WISPS", SET_FOG, {"fog", .color_blend = &blended}},
    [PIPELINE_CHARACTER] = {"CharacterLit", "", 0, {SOLID}}};

static uint32_t recipe_of(uint32_t id) {
    return id < PIPELINE_CHARACTER ? id : PIPELINE_CHARACTER;
}

/* Counts through every feature's values. The first, which is the dragon's, has a rim light. */
static kiln_variant variant_of(const kiln_pack *pack, uint32_t id) {
    kiln_variant variant =
        host_variant(pack, recipes[recipe_of(id)].shader, recipes[recipe_of(id)].features);
    const kiln_shader *shader = kiln_pack_shader(pack, variant.shader);
    uint32_t number = (id - PIPELINE_CHARACTER + 7 * 4 * 3) % CHARACTER_VARIANTS;
    for (uint32_t i = 0; id >= PIPELINE_CHARACTER && i < shader->feature_count; i++) {
        const kiln_feature *feature = &shader->features[i];
        const uint32_t digit = number % feature->value_count;
        const char *value = feature->values ? feature->values[digit] : digit ? "1" : "0";
        MUST(kiln_variant_set(pack, &variant, feature->name, value, &error));
        number /= feature->value_count;
    }
    return variant;
}

static void bind_textures(void *set, VkCommandBuffer commands, VkPipelineBindPoint point,
                          VkPipelineLayout layout) {
    vkCmdBindDescriptorSets(commands, point, layout, 0, 1, set, 0, NULL);
}

static uint32_t add_state(const materials *m, renderer *r, VkPipelineLayout layout, uint32_t id) {
    const float run = (float)m->how + 1;
    const VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){0, 0, sizeof run},
                                            sizeof run, &run};
    kiln_vulkan_state_desc desc = recipes[recipe_of(id)].state;
    desc.layout = layout;
    desc.color_formats[0] = HOST_COLOR_FORMAT;
    desc.specialization = &constants;
    desc.skip_priming = m->how == ON_FIRST_USE && id >= PIPELINE_WATER;
    if (recipes[recipe_of(id)].textures) {
        desc.bind = bind_textures;
        desc.user = &r->sets[recipes[recipe_of(id)].textures];
    }
    uint32_t state;
    MUST(kiln_vulkan_add_state(m->vulkan, &desc, &state, &error));
    return state;
}

static void describe_items(materials *m, renderer *r, uint32_t count) {
    kiln_variant variants[MOST_ITEMS];
    for (uint32_t id = 0; id < count; id++)
        variants[id] = variant_of(m->pack, id);
    const kiln_vulkan_layout *layout;
    MUST(layout = kiln_vulkan_reflect(m->vulkan, m->pack, variants, count, &error));
    renderer_use_layout(r, layout);
    for (uint32_t id = 0; id < count; id++) {
        const bool late = id >= PIPELINE_WATER;
        const kiln_draw_pipeline source = {.table = kiln_catalog_table(late ? m->late : m->basics),
                                           .item = late ? id - PIPELINE_WATER : id};
        m->items[id] = (kiln_item){
            .variant = variants[id], .state = add_state(m, r, layout->handle, id), .cost = 1};
        MUST(kiln_draw_list_set_pipeline(r->list, id, &source, &error));
    }
}

static void report(void *user, const kiln_event *event) {
    (void)user;
    if (event->kind == KILN_EVENT_FAILED)
        host_fail("%s", event->message);
    if (event->kind != KILN_EVENT_READY)
        fprintf(stderr, "warning: %s\n", event->message);
}

void materials_open(materials *m, renderer *r, const kiln_pack *pack, strategy how,
                    uint32_t variants) {
    const uint32_t count = PIPELINE_CHARACTER + variants, cores = host_core_count();
    *m = (materials){.how = how, .pack = pack, .late_count = count - PIPELINE_WATER};
    kiln_vulkan_desc device = host_backend_desc(r->gpu);
    device.libraries = how == ON_FIRST_USE ? KILN_CHOICE_OFF : KILN_CHOICE_AUTO;
    MUST(m->vulkan = kiln_vulkan_create(&device, &error));
    const kiln_warmup_desc desc = {.backend = kiln_vulkan_backend(m->vulkan),
                                   .workers = how == ON_FIRST_USE ? 0
                                              : cores > 18        ? 16
                                              : cores > 2         ? cores - 2
                                                                  : 1,
                                   .notify = report};
    MUST(m->warmup = kiln_warmup_create(&desc, &error));
    MUST(m->basics = kiln_catalog_create(m->warmup, &error));
    MUST(m->late = kiln_catalog_create(m->warmup, &error));
    describe_items(m, r, count);

    const kiln_catalog_desc basics = {
        .pack = pack, .items = m->items, .item_count = PIPELINE_WATER};
    kiln_ticket ticket;
    MUST(kiln_catalog_begin(m->basics, &basics, &ticket, &error));
    MUST(kiln_catalog_wait(m->basics, ticket, KILN_UNLIMITED, &error));
}

void materials_close(const materials *m) {
    kiln_warmup_destroy(m->warmup);
    kiln_vulkan_destroy(m->vulkan);
}

void materials_meet(materials *m) {
    /* Fog has no fallback, so until it is ready it is not drawn. */
    const kiln_pipeline_table *basics = kiln_catalog_table(m->basics);
    m->items[PIPELINE_WATER].fallback = kiln_resolve(basics, PIPELINE_STILL_WATER);
    for (uint32_t id = PIPELINE_CHARACTER; id < PIPELINE_WATER + m->late_count; id++)
        m->items[id].fallback = kiln_resolve(basics, PIPELINE_PLACEHOLDER);
    const kiln_catalog_desc late = {
        .pack = m->pack, .items = &m->items[PIPELINE_WATER], .item_count = m->late_count};
    MUST(kiln_catalog_begin(m->late, &late, &m->ticket, &error));
    if (m->how == ON_FIRST_USE)
        MUST(kiln_catalog_wait(m->late, m->ticket, KILN_UNLIMITED, &error));
}

bool materials_are_mixed(const materials *m) {
    const kiln_pipeline_table *table = kiln_catalog_table(m->late);
    uint32_t fallbacks = 0;
    for (uint32_t i = 0; i < table->count; i++)
        fallbacks += kiln_resolve(table, i).handle == m->items[PIPELINE_WATER + i].fallback.handle;
    return fallbacks && fallbacks < table->count;
}
