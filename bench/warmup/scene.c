#include "scene.h"

#include <stdlib.h>
#include <string.h>

enum {
    SIZE = 512,
    CELL = 10 /* pixels for each draw */
};

/* Locations as the manifest's auto_bind gives them. Each vertex carries an identity matrix. */
static const VkPipelineVertexInputStateCreateInfo vertex_input = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
    .vertexBindingDescriptionCount = 2,
    .pVertexBindingDescriptions =
        (VkVertexInputBindingDescription[]){{0, 96, VK_VERTEX_INPUT_RATE_VERTEX},
                                            {1, 96, VK_VERTEX_INPUT_RATE_INSTANCE}},
    .vertexAttributeDescriptionCount = 10,
    .pVertexAttributeDescriptions = (VkVertexInputAttributeDescription[]){
        {0, 0, VK_FORMAT_R32G32B32_SFLOAT, 64},   /* position */
        {1, 0, VK_FORMAT_R32G32B32_SFLOAT, 32},   /* normal */
        {2, 0, VK_FORMAT_R32G32_SFLOAT, 64},      /* uv */
        {3, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 0}, /* tangent */
        {4, 1, VK_FORMAT_R32G32B32A32_SFLOAT, 0}, /* instance matrix */
        {5, 1, VK_FORMAT_R32G32B32A32_SFLOAT, 16},
        {6, 1, VK_FORMAT_R32G32B32A32_SFLOAT, 32},
        {7, 1, VK_FORMAT_R32G32B32A32_SFLOAT, 48},
        {8, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 80},  /* bones */
        {9, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 0}}}; /* weights */

#define RASTERIZATION(cull)                                                                        \
    {                                                                                              \
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .cullMode = (cull),   \
        .lineWidth = 1                                                                             \
    }
#define DEPTH(write)                                                                               \
    {                                                                                              \
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,                       \
        .depthTestEnable = VK_TRUE, .depthWriteEnable = (write),                                   \
        .depthCompareOp = VK_COMPARE_OP_LESS                                                       \
    }
#define BLEND(attachment)                                                                          \
    {                                                                                              \
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO, .attachmentCount = 1,   \
        .pAttachments = (attachment)                                                               \
    }

static void describe_states(scene *s) {
    static const VkPipelineColorBlendAttachmentState replace = {.colorWriteMask = 0xf};
    static const VkPipelineColorBlendAttachmentState over = {
        .blendEnable = VK_TRUE,
        .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
        .colorWriteMask = 0xf};
    static const VkPipelineRasterizationStateCreateInfo sides[] = {
        RASTERIZATION(VK_CULL_MODE_BACK_BIT), RASTERIZATION(VK_CULL_MODE_NONE)};
    static const VkPipelineDepthStencilStateCreateInfo depths[] = {DEPTH(VK_TRUE), DEPTH(VK_FALSE)};
    static const VkPipelineColorBlendStateCreateInfo blends[] = {BLEND(&replace), BLEND(&over)};
    static const char *const names[] = {"opaque", "two-sided", "transparent"};
    for (int i = 0; i < STATE_COUNT; i++)
        s->states[i] = (kiln_vulkan_state_desc){.name = names[i],
                                                .layout = s->layout->handle,
                                                .color_formats = {HOST_COLOR_FORMAT},
                                                .depth_format = HOST_DEPTH_FORMAT,
                                                .vertex_input = &vertex_input,
                                                .rasterization = &sides[i == 1],
                                                .depth_stencil = &depths[i == 2],
                                                .color_blend = &blends[i == 2]};
}

/* Tries every setting of the switches, and keeps those that the rules allow. */
static uint32_t list_variants(const kiln_pack *pack, kiln_variant *variants) {
    const kiln_variant plain = host_variant(pack, "physical", NULL);
    const kiln_shader *shader = kiln_pack_shader(pack, plain.shader);
    uint32_t count = 0;
    for (uint32_t mask = 0; mask >> shader->feature_count == 0 && count < MOST_VARIANTS; mask++) {
        kiln_program program;
        variants[count] = plain;
        for (uint32_t i = 0; i < shader->feature_count; i++)
            if (mask >> i & 1)
                MUST(kiln_variant_set(pack, &variants[count], shader->features[i].name, NULL,
                                      &error));
        count += kiln_pack_lookup(pack, &variants[count], KILN_TARGET_VULKAN, &program, NULL);
    }
    return count;
}

scene *scene_create(const char *pack_path, uint32_t variant_count) {
    scene *s = host_allocate(1, sizeof *s);
    s->gpu = host_create(&(host_desc){.cold = true, .pipeline_libraries = true});
    s->pack = host_pack_open(pack_path);
    const uint32_t all = list_variants(s->pack.pack, s->variants);
    const kiln_vulkan_desc desc = host_backend_desc(s->gpu);
    MUST(s->reflector = kiln_vulkan_create(&desc, &error));
    MUST(s->layout = kiln_vulkan_reflect(s->reflector, s->pack.pack, s->variants, all, &error));
    if (!variant_count)
        variant_count = s->gpu->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? 12 : all;
    s->variant_count = variant_count < all ? variant_count : all;
    s->item_count = s->variant_count * STATE_COUNT;
    for (uint32_t i = 0; i < s->variant_count; i++)
        s->variants[i] = s->variants[i * all / s->variant_count];
    describe_states(s);
    return s;
}

/* ---- Frames ---- */

/* Identity for every matrix and a half for every other number, which is enough to shade pixels. */
static VkBuffer fill_block(host *gpu, const kiln_variable *block) {
    const host_buffer buffer =
        host_buffer_create(gpu, block->size, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    float *numbers = buffer.mapped;
    for (const kiln_member *at = block->members; at < block->members + block->member_count; at++) {
        const bool number = !strncmp(at->type, "vec", 3) || !strcmp(at->type, "float");
        if (strstr(at->name, "receiveShadow"))
            memcpy(&numbers[at->offset / 4], &(int32_t){1}, 4);
        for (uint32_t i = 0; i < at->size / 4; i++)
            if (number || at->matrix_stride)
                numbers[at->offset / 4 + i] = number ? 0.5f : (float)(i % 5 == 0);
    }
    return buffer.buffer;
}

typedef struct textures {
    host_image flat, cube, shadow;
    VkSampler comparing;
} textures;

static textures create_textures(host *gpu) {
    /* As a bone texture, this is one identity matrix. */
    const uint8_t texels[4 * 4 * 4] = {[0] = 255, [5] = 255, [10] = 255, [15] = 255};
    textures made = {
        .flat = host_image_upload(gpu, texels, 4, 4),
        .cube = host_cube_create(gpu, 4, VK_IMAGE_USAGE_SAMPLED_BIT),
        .shadow = host_image_create(gpu, HOST_DEPTH_FORMAT, 4, 4, VK_IMAGE_USAGE_SAMPLED_BIT)};
    const VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                      .compareEnable = VK_TRUE,
                                      .compareOp = VK_COMPARE_OP_LESS};
    HOST_CHECK(vkCreateSampler(gpu->device, &info, NULL, &made.comparing));
    VkCommandBuffer commands = host_begin(gpu);
    host_transition(commands, made.cube.image, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_UNDEFINED,
                    VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    host_transition(commands, made.shadow.image, VK_IMAGE_ASPECT_DEPTH_BIT,
                    VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    host_submit(gpu);
    return made;
}

/* Every set gets every texture, as a renderer's would; only the uniform blocks differ. */
static void write_textures(scene *s, VkDescriptorSet set, const textures *with) {
    enum {
        ENVIRONMENT = 4,
        SHADOW_MAP = 6
    };
    for (uint32_t i = 0; i < s->layout->binding_count; i++) {
        const uint32_t at = s->layout->bindings[i].binding;
        const host_image *image = at == ENVIRONMENT  ? &with->cube
                                  : at == SHADOW_MAP ? &with->shadow
                                                     : &with->flat;
        if (s->layout->bindings[i].type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER)
            host_set_image(s->gpu, set, at, image->view,
                           at == SHADOW_MAP ? with->comparing : s->gpu->linear);
    }
}

static void write_block(scene *s, VkDescriptorSet set, const kiln_reflection *stage,
                        VkBuffer *block) {
    for (uint32_t i = 0; i < stage->variable_count; i++) {
        const kiln_variable *variable = &stage->variables[i];
        if (variable->kind != KILN_VARIABLE_UNIFORM_BUFFER)
            continue;
        *block = *block ? *block : fill_block(s->gpu, variable);
        host_set_buffer(s->gpu, set, variable->slot, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, *block);
    }
}

static void create_sets(scene *s) {
    const kiln_pack *pack = s->pack.pack;
    const textures with = create_textures(s->gpu);
    VkBuffer *blocks = host_allocate(kiln_pack_describe(pack).reflection_count, sizeof *blocks);
    kiln_decoder *decoder;
    MUST(decoder = kiln_decoder_create(pack, &error));
    for (uint32_t v = 0; v < s->variant_count; v++) {
        s->sets[v] = host_set_create(s->gpu, s->layout->sets[0]);
        write_textures(s, s->sets[v], &with);
        kiln_program program;
        MUST(kiln_pack_lookup(pack, &s->variants[v], KILN_TARGET_VULKAN, &program, &error));
        for (uint32_t i = 0; i < program.stage_count; i++) {
            const uint32_t id = program.stages[i].reflection;
            kiln_reflection stage;
            MUST(kiln_decoder_reflection(decoder, id, &stage, &error));
            write_block(s, s->sets[v], &stage, &blocks[id]);
        }
    }
    kiln_decoder_destroy(decoder);
    free(blocks);
}

static void bind_for_priming(void *user, VkCommandBuffer commands, VkPipelineBindPoint point,
                             VkPipelineLayout layout) {
    const scene *s = user;
    vkCmdBindDescriptorSets(commands, point, layout, 0, 1, &s->sets[0], 0, NULL);
}

void scene_prepare_frames(scene *s) {
    float vertices[3][24] = {{[16] = -1, -1, 0.5f}, {[16] = -1, 1, 0.5f}, {[16] = 1, -1, 0.5f}};
    for (int i = 0; i < 3; i++)
        vertices[i][0] = vertices[i][5] = vertices[i][10] = vertices[i][15] = 1;
    s->vertices =
        host_buffer_upload(s->gpu, vertices, sizeof vertices, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    s->target = host_target_create(s->gpu, SIZE, SIZE);
    create_sets(s);
    for (int i = 0; i < STATE_COUNT; i++) {
        s->states[i].bind = bind_for_priming;
        s->states[i].user = s;
    }
}

void scene_draw(const scene *s, const kiln_pipeline *pipelines) {
    const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_GRAPHICS;
    VkCommandBuffer commands = host_begin(s->gpu);
    host_target_begin(commands, &s->target, (float[4]){0, 0, 0, 1});
    vkCmdBindVertexBuffers(commands, 0, 2, (VkBuffer[]){s->vertices.buffer, s->vertices.buffer},
                           (VkDeviceSize[2]){0});
    for (uint32_t i = 0; i < s->item_count; i++) {
        const uint32_t x = i % (SIZE / CELL) * CELL, y = i / (SIZE / CELL) * CELL;
        if (!pipelines[i].handle)
            continue;
        vkCmdBindPipeline(commands, point, kiln_vulkan_pipeline(pipelines[i]));
        vkCmdBindDescriptorSets(commands, point, s->layout->handle, 0, 1,
                                &s->sets[scene_variant(s, i)], 0, NULL);
        vkCmdSetViewport(commands, 0, 1, &(VkViewport){(float)x, (float)y, CELL, CELL, 0, 1});
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
    host_target_end(commands, &s->target);
    host_submit(s->gpu);
}

uint32_t scene_count_drawn(const scene *s) {
    const uint8_t *pixels = host_target_read(s->gpu, &s->target);
    uint32_t drawn = 0;
    for (uint32_t i = 0; i < s->item_count; i++) {
        const uint32_t x = i % (SIZE / CELL) * CELL + 2, y = i / (SIZE / CELL) * CELL + 2;
        drawn += pixels[(y * SIZE + x) * 4 + 3] != 255;
    }
    return drawn;
}
