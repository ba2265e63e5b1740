/* On a real driver, with validation: a frame through the draw list has the very pixels of one drawn
 * by hand, unsorted and with every bind. Give a folder as the argument to keep the pictures. */
#include "draw/model.h"
#include "draw/stage.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 384
#define PIXEL_BYTES ((size_t)SIZE * SIZE * 4)
#define OBJECTS 1800
#define MATERIALS 6
#define MESHES 24 /* polygons with a tail, in three geometries */
#define MAX_CORNERS 12

enum {
    OPAQUE_A,
    OPAQUE_B,
    FIXED_FACE,
    BLENDED,
    ALL_DYNAMIC,
    PIPELINES
};
enum {
    INDEXED_16,
    INDEXED_32,
    NOT_INDEXED,
    GEOMETRIES
};
enum {
    SCISSORED = 1,
    GLOWING = 2,
    TINTED = 3
}; /* materials with more than a colour */

static const char *picture_folder;

typedef struct scene {
    stage *set;
    kiln_draw draws[OBJECTS]; /* the opaque ones as submitted, then the rest from back to front */
    kiln_mesh meshes[MESHES];
    host_buffer vertices, indices[2], objects_in_order, instances, indirect;
    kiln_item items[PIPELINES];
    kiln_draw_list *list;
} scene;

/* ---- The scene ---- */

static float fraction(uint64_t *seed) {
    return (float)pick(seed, 4096) / 4096;
}

/* Opaque objects each have their own depth. Transparent ones share a few, to have ties. */
static void place_objects(scene *s, stage_object *objects) {
    uint64_t seed = 3;
    for (uint32_t i = 0; i < OBJECTS; i++) {
        const bool clear = i >= OBJECTS * 5 / 6;
        kiln_draw *draw = &s->draws[i];
        *draw = (kiln_draw){.object = i, .layer = clear};
        draw->pipeline = clear ? BLENDED + pick(&seed, 2) : pick(&seed, BLENDED);
        draw->material = pick(&seed, MATERIALS);
        draw->mesh = pick(&seed, MESHES);
        draw->mirrored = pick(&seed, 4) == 0;
        draw->depth = clear ? 0.3f - 0.05f * (float)(int)((i - OBJECTS * 5 / 6) / 60)
                            : (float)(1 + i * 7 % OBJECTS) / (OBJECTS + 1);
        const float angle = 6.28f * fraction(&seed), size = clear ? 0.07f : 0.035f;
        const float x = size * cosf(angle), y = size * sinf(angle), flip = draw->mirrored ? -1 : 1;
        objects[i] =
            (stage_object){{flip * x, flip * y, -y, x}, {0, 0}, draw->depth, 1 - draw->depth / 2};
        for (int axis = 0; axis < 2; axis++)
            objects[i].centre[axis] = 1.9f * fraction(&seed) - 0.95f;
    }
}

/* Each mesh is there both as a fan with indices, and as those triangles written out. */
static void create_meshes(scene *s) {
    enum {
        STRIDE = 4 * MAX_CORNERS
    };
    static float vertices[MESHES * STRIDE][2];
    static uint16_t narrow[MESHES * STRIDE];
    static uint32_t wide[MESHES * STRIDE];
    for (uint32_t mesh = 0; mesh < MESHES; mesh++) {
        const uint32_t corners = 3 + mesh / 3, base = mesh * STRIDE, count = 3 * (corners - 2);
        for (uint32_t i = 0; i < corners; i++) {
            const float angle = -6.283f * (float)i / (float)corners, radius = i ? 1 : 2;
            vertices[base + i][0] = radius * cosf(angle);
            vertices[base + i][1] = radius * sinf(angle);
        }
        for (uint32_t i = 0; i < count; i++) {
            wide[base + i] = narrow[base + i] = (uint16_t)(i % 3 ? i / 3 + i % 3 : 0);
            memcpy(vertices[base + MAX_CORNERS + i], vertices[base + wide[base + i]], 8);
        }
        const bool indexed = mesh % GEOMETRIES != NOT_INDEXED;
        s->meshes[mesh] = (kiln_mesh){mesh % GEOMETRIES, indexed ? base : base + MAX_CORNERS, count,
                                      (int32_t)base};
    }
    host *gpu = s->set->gpu;
    s->vertices =
        host_buffer_upload(gpu, vertices, sizeof vertices, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    s->indices[0] =
        host_buffer_upload(gpu, narrow, sizeof narrow, VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    s->indices[1] = host_buffer_upload(gpu, wide, sizeof wide, VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
}

/* All cull back faces, so a shape whose winding is wrong is missing from the picture. ALL_DYNAMIC
 * would draw nothing with the values that it is created with. */
static kiln_item describe_pipeline(stage *set, const char *features, int which) {
    static const VkDynamicState states[] = {
        VK_DYNAMIC_STATE_FRONT_FACE,         VK_DYNAMIC_STATE_BLEND_CONSTANTS,
        VK_DYNAMIC_STATE_DEPTH_BIAS,         VK_DYNAMIC_STATE_LINE_WIDTH,
        VK_DYNAMIC_STATE_STENCIL_REFERENCE,  VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK,
        VK_DYNAMIC_STATE_STENCIL_WRITE_MASK, VK_DYNAMIC_STATE_CULL_MODE,
        VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE,
        VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE, VK_DYNAMIC_STATE_DEPTH_COMPARE_OP};
    const bool all = which == ALL_DYNAMIC;
    const VkPipelineDynamicStateCreateInfo dynamic = {
        .dynamicStateCount = all ? HOST_COUNT(states) : which != FIXED_FACE,
        .pDynamicStates = states};
    const VkPipelineRasterizationStateCreateInfo rasterization = {
        .cullMode = all ? VK_CULL_MODE_FRONT_AND_BACK : VK_CULL_MODE_BACK_BIT,
        .depthBiasEnable = all,
        .lineWidth = 1};
    const VkPipelineDepthStencilStateCreateInfo depth = {
        .depthTestEnable = true,
        .depthWriteEnable = which != BLENDED,
        .depthCompareOp = all ? VK_COMPARE_OP_NEVER : VK_COMPARE_OP_LESS};
    const VkPipelineColorBlendAttachmentState blend = {
        .blendEnable = which >= BLENDED,
        .srcColorBlendFactor = all ? VK_BLEND_FACTOR_CONSTANT_COLOR : VK_BLEND_FACTOR_SRC_ALPHA,
        .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        .colorWriteMask = 7};
    const VkPipelineColorBlendStateCreateInfo blending = {.attachmentCount = 1,
                                                          .pAttachments = &blend};
    return stage_item(set, features, which,
                      (kiln_vulkan_state_desc){.rasterization = &rasterization,
                                               .depth_stencil = &depth,
                                               .color_blend = &blending,
                                               .dynamic = &dynamic});
}

/* ---- By hand ---- */

static void set_all_by_hand(VkCommandBuffer commands, uint32_t material) {
    static const float plain[4] = {0.5f, 0.5f, 0.5f, 1}, tinted[4] = {0.9f, 0.2f, 0.1f, 1};
    vkCmdSetBlendConstants(commands, material == TINTED ? tinted : plain);
    vkCmdSetDepthBias(commands, -1e6f, 0, 0);
    vkCmdSetLineWidth(commands, 1);
    vkCmdSetStencilReference(commands, VK_STENCIL_FACE_FRONT_AND_BACK, 1);
    vkCmdSetStencilCompareMask(commands, VK_STENCIL_FACE_FRONT_AND_BACK, 2);
    vkCmdSetStencilWriteMask(commands, VK_STENCIL_FACE_FRONT_AND_BACK, 3);
    vkCmdSetCullMode(commands, VK_CULL_MODE_BACK_BIT);
    vkCmdSetPrimitiveTopology(commands, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST);
    vkCmdSetDepthTestEnable(commands, true);
    vkCmdSetDepthWriteEnable(commands, false);
    vkCmdSetDepthCompareOp(commands, VK_COMPARE_OP_LESS);
}

static void draw_one(const scene *s, VkCommandBuffer commands, const kiln_draw *draw,
                     kiln_pipeline pipeline) {
    const stage *set = s->set;
    const kiln_mesh *mesh = &s->meshes[draw->mesh];
    const VkDescriptorSet sets[] = {set->object_set, set->material_sets[0]};
    const VkBuffer buffers[] = {s->vertices.buffer, s->objects_in_order.buffer};
    const uint32_t offset = draw->material * STAGE_MATERIAL_STRIDE;
    const uint32_t whole = kiln_vulkan_pipeline_layout(pipeline) == set->layout;
    const float glow = draw->material == GLOWING ? 0.3f : 0;
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, kiln_vulkan_pipeline(pipeline));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                            kiln_vulkan_pipeline_layout(pipeline), 0, 1 + whole, sets, whole,
                            &offset);
    if (whole)
        vkCmdPushConstants(commands, set->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, 4, &glow);
    vkCmdSetViewport(commands, 0, 1, &(VkViewport){8, 4, SIZE - 16, SIZE - 8, 0, 1});
    vkCmdSetScissor(commands, 0, 1,
                    draw->material == SCISSORED ? &(VkRect2D){{20, 60}, {150, 250}}
                                                : &(VkRect2D){{0, 0}, {SIZE, SIZE}});
    if (draw->pipeline != FIXED_FACE)
        vkCmdSetFrontFace(commands, draw->mirrored ? VK_FRONT_FACE_CLOCKWISE
                                                   : VK_FRONT_FACE_COUNTER_CLOCKWISE);
    if (draw->pipeline == ALL_DYNAMIC)
        set_all_by_hand(commands, draw->material);
    vkCmdBindVertexBuffers(commands, 0, 2, buffers, (VkDeviceSize[]){0, 0});
    if (mesh->geometry == NOT_INDEXED) {
        vkCmdDraw(commands, mesh->count, 1, mesh->first, draw->object);
        return;
    }
    vkCmdBindIndexBuffer(commands, s->indices[mesh->geometry].buffer, 0,
                         mesh->geometry == INDEXED_16 ? VK_INDEX_TYPE_UINT16
                                                      : VK_INDEX_TYPE_UINT32);
    vkCmdDrawIndexed(commands, mesh->count, 1, mesh->first, mesh->base_vertex, draw->object);
}

static const uint8_t *finish_picture(const scene *s, VkCommandBuffer commands) {
    host_target_end(commands, &s->set->target);
    host_submit(s->set->gpu);
    return host_target_read(s->set->gpu, &s->set->target);
}

/* Release the result with free. */
static uint8_t *picture_by_hand(const scene *s, const kiln_pipeline *pipelines, const char *name) {
    VkCommandBuffer commands = stage_begin(s->set);
    for (uint32_t i = 0; i < OBJECTS; i++)
        if (pipelines[s->draws[i].pipeline].handle)
            draw_one(s, commands, &s->draws[i], pipelines[s->draws[i].pipeline]);
    uint8_t *pixels =
        memcpy(host_allocate(PIXEL_BYTES, 1), finish_picture(s, commands), PIXEL_BYTES);
    size_t covered = 0;
    for (size_t i = 0; i < PIXEL_BYTES; i += 4)
        covered += memcmp(pixels + i, pixels, 3) != 0;
    assert_true(covered > SIZE * SIZE / 2);
    if (picture_folder) {
        char path[1024];
        snprintf(path, sizeof path, "%s/%s.png", picture_folder, name);
        host_write_png(path, pixels, SIZE, SIZE);
    }
    return pixels;
}

/* ---- By the list ---- */

static void define_pipelines(const scene *s, const kiln_catalog *catalog) {
    for (uint32_t i = 0; i < PIPELINES; i++) {
        kiln_pipeline_traits traits = {.dynamic =
                                           KILN_DYNAMIC_BIT(VIEWPORT) | KILN_DYNAMIC_BIT(SCISSOR)};
        if (i != FIXED_FACE)
            traits.dynamic |= i == ALL_DYNAMIC ? (1u << KILN_DYNAMIC_KIND_COUNT) - 1
                                               : KILN_DYNAMIC_BIT(FRONT_FACE);
        const kiln_pipeline_traits fallback = {
            .dynamic = traits.dynamic, .unused_groups = 1 << 1, .no_push_constants = true};
        const kiln_draw_pipeline pipeline = {.table = kiln_catalog_table(catalog),
                                             .item = i,
                                             .traits = traits,
                                             .fallback_traits = &fallback};
        MUST(kiln_draw_list_set_pipeline(s->list, i, &pipeline, &error));
    }
}

/* In sixties from the last to the first, so that the transparent draws need sorting. */
static void record_and_sort(const scene *s) {
    for (uint32_t first = OBJECTS; first; first -= 60)
        MUST(kiln_record(kiln_draw_list_recorder(s->list, 0), &s->draws[first - 60], 60, &error));
    MUST(kiln_draw_list_sort(s->list, &error));
}

static void define_materials_and_meshes(const scene *s) {
    const kiln_dynamic scissor = {.kind = KILN_DYNAMIC_SCISSOR, .scissor = {20, 60, 150, 250}};
    const kiln_dynamic tint = {.kind = KILN_DYNAMIC_BLEND_CONSTANTS,
                               .blend_constants = {0.9f, 0.2f, 0.1f, 1}};
    for (uint32_t i = 0; i < MATERIALS; i++) {
        const uint32_t offset = i * STAGE_MATERIAL_STRIDE;
        const kiln_material material = {
            &(kiln_group){KILN_VULKAN_HANDLE(s->set->material_sets[0]), 1, 1, &offset},
            1,
            i == SCISSORED ? &scissor : &tint,
            i == SCISSORED || i == TINTED,
            {&(float){0.3f}, 0, i == GLOWING ? 4 : 0, VK_SHADER_STAGE_FRAGMENT_BIT}};
        MUST(kiln_draw_list_set_material(s->list, i, &material, &error));
    }
    for (uint32_t i = 0; i < GEOMETRIES; i++) {
        const kiln_buffer_range vertices = {.handle = KILN_VULKAN_HANDLE(s->vertices.buffer)};
        kiln_geometry geometry = {.vertex_buffers = &vertices, .vertex_buffer_count = 1};
        if (i != NOT_INDEXED) {
            geometry.index_format = i == INDEXED_16 ? KILN_INDEX_UINT16 : KILN_INDEX_UINT32;
            geometry.index_buffer.handle = KILN_VULKAN_HANDLE(s->indices[i].buffer);
        }
        MUST(kiln_draw_list_set_geometry(s->list, i, &geometry, &error));
    }
    for (uint32_t i = 0; i < MESHES; i++)
        MUST(kiln_draw_list_set_mesh(s->list, i, &s->meshes[i], &error));
}

static const kiln_dynamic pass_dynamic[] = {
    {.kind = KILN_DYNAMIC_VIEWPORT, .viewport = {8, 4, SIZE - 16, SIZE - 8, 0, 1}},
    {.kind = KILN_DYNAMIC_SCISSOR, .scissor = {0, 0, SIZE, SIZE}},
    {.kind = KILN_DYNAMIC_BLEND_CONSTANTS, .blend_constants = {0.5f, 0.5f, 0.5f, 1}},
    {.kind = KILN_DYNAMIC_DEPTH_BIAS, .depth_bias = {-1e6f, 0, 0}},
    {.kind = KILN_DYNAMIC_LINE_WIDTH, .line_width = 1},
    {.kind = KILN_DYNAMIC_STENCIL_REFERENCE, .number = 1},
    {.kind = KILN_DYNAMIC_STENCIL_COMPARE_MASK, .number = 2},
    {.kind = KILN_DYNAMIC_STENCIL_WRITE_MASK, .number = 3},
    {.kind = KILN_DYNAMIC_CULL_MODE, .number = VK_CULL_MODE_BACK_BIT},
    {.kind = KILN_DYNAMIC_TOPOLOGY, .number = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
    {.kind = KILN_DYNAMIC_DEPTH_TEST, .number = 1},
    {.kind = KILN_DYNAMIC_DEPTH_WRITE, .number = 0},
    {.kind = KILN_DYNAMIC_DEPTH_COMPARE, .number = VK_COMPARE_OP_LESS}};

/* Draws the list with its instances in `buffer_count` equal buffers, and compares the picture. */
static kiln_draw_stats expect_picture(scene *s, const uint8_t *expected, uint32_t buffer_count,
                                      bool unbatched) {
    const uint32_t capacity = OBJECTS / buffer_count;
    kiln_instance_buffer buffers[8];
    for (uint32_t i = 0; i < buffer_count; i++)
        buffers[i] = (kiln_instance_buffer){
            (uint32_t *)s->instances.mapped + i * capacity,
            .vertex_buffer = {KILN_VULKAN_HANDLE(s->instances.buffer), i * capacity * 4, 0}};
    kiln_instances instances = {.buffers = buffers,
                                .buffer_count = buffer_count,
                                .capacity = capacity,
                                .vertex_slot = STAGE_INSTANCE_SLOT};
    kiln_indirect indirect = {(uint8_t *)s->indirect.mapped + 8,
                              {KILN_VULKAN_HANDLE(s->indirect.buffer), 8, s->indirect.size - 8},
                              0};
    kiln_draw_stats stats = {0};
    const kiln_pass pass = {
        .shared = {&(kiln_group){.handle = KILN_VULKAN_HANDLE(s->set->object_set)},
                   1,
                   pass_dynamic,
                   HOST_COUNT(pass_dynamic),
                   {&(float){0}, 0, 4, VK_SHADER_STAGE_FRAGMENT_BIT}},
        .instances = &instances,
        .indirect = &indirect,
        .stats = &stats,
        .unbatched = unbatched};
    memset(s->instances.mapped, 0, s->instances.size);
    memset(s->indirect.mapped, 0, s->indirect.size);
    VkCommandBuffer commands = stage_begin(s->set);
    kiln_vulkan_encoder_begin(&s->set->encoder, commands, s->set->state);
    MUST(kiln_draw_list_encode(s->list, s->set->state, &pass, &error));
    assert_true(memcmp(finish_picture(s, commands), expected, PIXEL_BYTES) == 0);
    return stats;
}

/* ---- The tests ---- */

static scene *scene_create(bool multi_draw) {
    static const kiln_order layers[] = {KILN_ORDER_STATE, KILN_ORDER_BACK_TO_FRONT};
    static stage_object objects[OBJECTS];
    scene *s = host_allocate(1, sizeof *s);
    place_objects(s, objects);
    s->set = stage_create(&(stage_desc){{.validation = true, .multi_draw_indirect = multi_draw},
                                        STAGE_PACK,
                                        SIZE,
                                        objects,
                                        OBJECTS,
                                        MATERIALS,
                                        true});
    host *gpu = s->set->gpu;
    create_meshes(s);
    s->objects_in_order = host_buffer_create(gpu, OBJECTS * 4, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    s->instances = host_buffer_create(gpu, OBJECTS * 4, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    s->indirect = host_buffer_create(gpu, 8 + OBJECTS * sizeof(kiln_command),
                                     VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    for (int i = 0; i < PIPELINES; i++)
        s->items[i] = describe_pipeline(s->set, "", i);
    MUST(s->list = kiln_draw_list_create(&(kiln_draw_list_desc){.layers = layers, .layer_count = 2},
                                         &error));
    define_materials_and_meshes(s);
    for (uint32_t i = 0; i < OBJECTS; i++)
        ((uint32_t *)s->objects_in_order.mapped)[i] = i;
    return s;
}

static void scene_destroy(scene *s) {
    const host_buffer buffers[] = {s->vertices,         s->indices[0], s->indices[1],
                                   s->objects_in_order, s->instances,  s->indirect};
    for (size_t i = 0; i < HOST_COUNT(buffers); i++)
        host_buffer_destroy(s->set->gpu, &buffers[i]);
    kiln_draw_list_destroy(s->list);
    assert_int_equal(stage_destroy(s->set), 0);
    free(s);
}

/* Warms the pipelines, sorts the list, and returns the picture that it must give. */
static uint8_t *go_live(scene *s) {
    const kiln_catalog *catalog = stage_catalog(s->set, s->items, PIPELINES, true);
    define_pipelines(s, catalog);
    record_and_sort(s);
    return picture_by_hand(s, kiln_catalog_table(catalog)->pipelines, "shapes");
}

static void batching_never_changes_the_picture(void **unused) {
    (void)unused;
    scene *s = scene_create(true);
    const host *gpu = s->set->gpu;
    uint8_t *expected = go_live(s);
    assert_int_equal(expect_picture(s, expected, 1, true).calls, OBJECTS);

    const kiln_draw_stats batched = expect_picture(s, expected, 1, false);
    assert_true(batched.commands < OBJECTS && batched.calls < batched.commands / 2);
    assert_true(batched.multi_draws > 0 && batched.breaks[KILN_BREAK_LIMIT] == 0);
    assert_int_equal(expect_picture(s, expected, 6, false).breaks[KILN_BREAK_LIMIT], 4);

    VkPhysicalDeviceFeatures features = gpu->features;
    const VkPhysicalDeviceLimits limits = {.maxDrawIndirectCount = 5};
    const kiln_vulkan_encoder_desc lesser = {gpu->device, vkGetDeviceProcAddr, &features, &limits};
    MUST(kiln_vulkan_encoder_init(&s->set->encoder, &lesser, &error));
    assert_true(expect_picture(s, expected, 1, false).breaks[KILN_BREAK_LIMIT] > 0);

    features.drawIndirectFirstInstance = false;
    MUST(kiln_vulkan_encoder_init(&s->set->encoder, &lesser, &error));
    assert_int_equal(expect_picture(s, expected, 1, false).multi_draws, 0);
    free(expected);
    scene_destroy(s);
}

static void a_device_without_multi_draw_gets_none(void **unused) {
    (void)unused;
    scene *s = scene_create(false);
    uint8_t *expected = go_live(s);
    assert_int_equal(expect_picture(s, expected, 1, false).multi_draws, 0);
    free(expected);
    scene_destroy(s);
}

/* The list is sorted once and never touched again. The fallbacks have a smaller layout, and one
 * item has none at all. */
static void a_catalog_switches_from_its_fallbacks_in_one_frame(void **unused) {
    (void)unused;
    scene *s = scene_create(true);
    kiln_item stand_ins[PIPELINES];
    kiln_pipeline fallbacks[PIPELINES] = {{0, 0}};
    for (int i = 0; i < PIPELINES; i++)
        stand_ins[i] = describe_pipeline(s->set, "FALLBACK", i);
    const kiln_pipeline_table *warm =
        kiln_catalog_table(stage_catalog(s->set, stand_ins, PIPELINES, true));
    for (uint32_t i = 0; i < PIPELINES; i++)
        if (i != BLENDED)
            s->items[i].fallback = fallbacks[i] = kiln_resolve(warm, i);
    const kiln_catalog *catalog = stage_catalog(s->set, s->items, PIPELINES, false);
    define_pipelines(s, catalog);
    record_and_sort(s);

    uint8_t *grey = picture_by_hand(s, fallbacks, "fallbacks");
    for (int warmed = 0; warmed < PIPELINES; warmed++) {
        assert_true(expect_picture(s, grey, 1, false).dropped > 0);
        MUST(kiln_warmup_frame(s->set->warmup, 1, NULL, &error));
    }
    uint8_t *real = picture_by_hand(s, kiln_catalog_table(catalog)->pipelines, "switched");
    assert_true(memcmp(grey, real, PIXEL_BYTES) != 0);
    assert_int_equal(expect_picture(s, real, 1, false).dropped, 0);
    free(grey);
    free(real);
    scene_destroy(s);
}

static PFN_vkVoidFunction VKAPI_CALL no_functions(VkDevice device, const char *name) {
    (void)device, (void)name;
    return NULL;
}

static void an_encoder_needs_a_device_and_its_functions(void **unused) {
    kiln_vulkan_encoder encoder;
    kiln_error error;
    assert_false(kiln_vulkan_encoder_init(&encoder, &(kiln_vulkan_encoder_desc){0}, &error));
    assert_int_equal(error.code, KILN_ERROR_ARGUMENT);
    const kiln_vulkan_encoder_desc desc = {.device = (VkDevice)unused,
                                           .get_device_proc_addr = no_functions};
    assert_false(kiln_vulkan_encoder_init(&encoder, &desc, &error));
    assert_string_equal(error.message, "the device has no vkCmdBindPipeline");
}

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batching_never_changes_the_picture),
        cmocka_unit_test(a_device_without_multi_draw_gets_none),
        cmocka_unit_test(a_catalog_switches_from_its_fallbacks_in_one_frame),
        cmocka_unit_test(an_encoder_needs_a_device_and_its_functions),
    };
    picture_folder = argc > 1 ? argv[1] : NULL;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
