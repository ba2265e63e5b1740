/* bench-draw-vulkan: whole frames through a real driver, beside a sort and a loop written by hand.
 */
#include "baseline.h"
#include "scene.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIZE 1024
#define MAX_FRAMES 99

typedef enum contender {
    BY_HAND_OWN_BUFFERS,
    BY_HAND_PLAIN_SORT,
    BY_HAND,
    LIST_OWN_BUFFERS,
    LIST_DIRECT,
    LIST,
    LIST_RETAINED,
    CONTENDER_COUNT
} contender;

static const char *const contender_names[CONTENDER_COUNT] = {
    "by hand, buffers per mesh",   "by hand, no prefetch in sort", "by hand",
    "draw list, buffers per mesh", "draw list, no multi-draw",     "draw list",
    "draw list, retained, 5% move"};

typedef struct bench {
    scene_desc scene;
    size_t count;
    VkMemoryPropertyFlags memory;
    kiln_draw *draws;
    stage *set;
    VkQueryPool timestamps;

    /* Each mesh is a triangle. Those that have their own buffers have a part of these. */
    host_buffer vertices, indices;
    host_buffer instances, indirect;

    const kiln_pipeline *hand_pipelines;
    uint64_t *keys[2];
    uint32_t *values[2];

    kiln_draw_list *lists[CONTENDER_COUNT];
    kiln_draw_id *ids;
    float *depths;
} bench;

#define MESH_VERTEX_BYTES (6 * sizeof(float))
#define MESH_INDEX_BYTES (3 * sizeof(uint32_t))

/* ---- The baseline ---- */

/* The driver's own entry points, as a loader such as volk gives them. */
#define LOAD(name)                                                                                 \
    const PFN_vk##name name = (PFN_vk##name)vkGetDeviceProcAddr(b->set->gpu->device, "vk" #name)

/* All state is read from the sorted key, and the object is the first instance, so the loop touches
 * nothing out of order and uploads nothing. */
static double draw_by_hand(bench *b, VkCommandBuffer commands, contender who) {
    LOAD(CmdBindPipeline);
    LOAD(CmdBindDescriptorSets);
    LOAD(CmdBindVertexBuffers);
    LOAD(CmdBindIndexBuffer);
    LOAD(CmdDrawIndexed);
    const bool own_buffers = who == BY_HAND_OWN_BUFFERS;
    const stage *set = b->set;
    const uint64_t *keys = b->keys[0];
    const uint32_t *objects = b->values[0];
    const double start = host_now_ms();
    scene_keys(&b->scene, b->draws, b->count, b->keys[0], b->values[0]);
    radix_sort(b->keys[0], b->values[0], b->keys[1], b->values[1], b->count,
               who != BY_HAND_PLAIN_SORT);
    uint32_t last_pipeline = UINT32_MAX, last_material = UINT32_MAX, last_buffers = UINT32_MAX;
    for (size_t i = 0, count = b->count; i < count; i++) {
        const uint32_t pipeline = (uint32_t)(keys[i] >> SCENE_PIPELINE_SHIFT);
        const uint32_t material = keys[i] >> SCENE_MATERIAL_SHIFT & SCENE_FIELD_MASK;
        const uint32_t mesh = keys[i] >> SCENE_MESH_SHIFT & SCENE_FIELD_MASK;
        const uint32_t buffers = own_buffers ? mesh : 0;
        if (pipeline != last_pipeline)
            CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                            kiln_vulkan_pipeline(b->hand_pipelines[last_pipeline = pipeline]));
        if (material != last_material)
            CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, set->layout, 1, 1,
                                  &set->material_sets[last_material = material], 0, NULL);
        if (buffers != last_buffers) {
            const VkDeviceSize offset = (last_buffers = buffers) * MESH_VERTEX_BYTES;
            CmdBindVertexBuffers(commands, 0, 1, &b->vertices.buffer, &offset);
            CmdBindIndexBuffer(commands, b->indices.buffer, buffers * MESH_INDEX_BYTES,
                               VK_INDEX_TYPE_UINT32);
        }
        const uint32_t first = 3 * (mesh - buffers);
        CmdDrawIndexed(commands, 3, 1, first, (int32_t)first, objects[i]);
    }
    return host_now_ms() - start;
}

/* ---- The draw list ---- */

static kiln_draw_list *create_list(const bench *b, const kiln_catalog *catalog, bool own_buffers) {
    kiln_draw_list *list;
    MUST(list = kiln_draw_list_create(NULL, &error));
    for (uint32_t i = 0; i < b->scene.pipelines; i++) {
        const kiln_draw_pipeline pipeline = {.table = kiln_catalog_table(catalog), .item = i};
        MUST(kiln_draw_list_set_pipeline(list, i, &pipeline, &error));
    }
    for (uint32_t i = 0; i < b->scene.materials; i++) {
        const kiln_group group = {KILN_VULKAN_HANDLE(b->set->material_sets[i]), 1, 0, NULL};
        MUST(kiln_draw_list_set_material(
            list, i, &(kiln_material){.groups = &group, .group_count = 1}, &error));
    }
    for (uint32_t i = 0; i < b->scene.meshes; i++) {
        const uint32_t buffers = own_buffers ? i : 0, first = 3 * (i - buffers);
        const kiln_geometry geometry = {
            &(kiln_buffer_range){KILN_VULKAN_HANDLE(b->vertices.buffer),
                                 buffers * MESH_VERTEX_BYTES, 0},
            1,
            KILN_INDEX_UINT32,
            {KILN_VULKAN_HANDLE(b->indices.buffer), buffers * MESH_INDEX_BYTES, 0}};
        MUST(kiln_draw_list_set_geometry(list, buffers, &geometry, &error));
        MUST(kiln_draw_list_set_mesh(list, i, &(kiln_mesh){buffers, first, 3, (int32_t)first},
                                     &error));
    }
    return list;
}

static double draw_by_list(bench *b, VkCommandBuffer commands, contender who, int frame) {
    kiln_draw_list *list = b->lists[who];
    const size_t changes = b->count / 20, first = changes * (size_t)(frame % 20);
    for (size_t i = 0; i < changes; i++)
        b->depths[i] = b->draws[first + i].depth + 0.01f * (float)(frame + 1);
    const kiln_instance_buffer buffer = {.mapped = b->instances.mapped,
                                         .vertex_buffer.handle =
                                             KILN_VULKAN_HANDLE(b->instances.buffer)};
    kiln_instances instances = {.buffers = &buffer,
                                .buffer_count = 1,
                                .capacity = (uint32_t)b->count,
                                .vertex_slot = STAGE_INSTANCE_SLOT};
    kiln_indirect indirect = {
        b->indirect.mapped, {KILN_VULKAN_HANDLE(b->indirect.buffer), 0, b->indirect.size}, 0};
    const kiln_pass pass = {.instances = &instances,
                            .indirect = who == LIST_DIRECT ? NULL : &indirect};

    const double start = host_now_ms();
    kiln_draw_list_clear(list);
    if (who == LIST_RETAINED)
        MUST(kiln_draw_list_move(list, b->ids + first, b->depths, changes, &error));
    else
        MUST(kiln_record(kiln_draw_list_recorder(list, 0), b->draws, b->count, &error));
    MUST(kiln_draw_list_sort(list, &error));
    kiln_vulkan_encoder_begin(&b->set->encoder, commands, b->set->state);
    MUST(kiln_draw_list_encode(list, b->set->state, &pass, &error));
    return host_now_ms() - start;
}

/* ---- Setting up ---- */

/* Every object has its own depth, so the picture does not depend on the order. */
static void create_stage(bench *b, const char *pack_path, bool validation) {
    stage_object *objects = host_allocate(b->count, sizeof *objects);
    uint64_t seed = 7;
    for (size_t i = 0; i < b->count; i++) {
        const float x = (float)scene_random(&seed, SIZE), y = (float)scene_random(&seed, SIZE);
        objects[i] = (stage_object){{4.0f / SIZE, 0, 0, 4.0f / SIZE},
                                    {2 * x / SIZE - 1, 2 * y / SIZE - 1},
                                    (float)i / (float)b->count,
                                    1 - b->draws[i].depth / 2000};
    }
    b->set =
        stage_create(&(stage_desc){.host = {.validation = validation, .multi_draw_indirect = true},
                                   .pack_path = pack_path,
                                   .size = SIZE,
                                   .objects = objects,
                                   .object_count = (uint32_t)b->count,
                                   .material_count = b->scene.materials});
    free(objects);
    const VkQueryPoolCreateInfo info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                        .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                        .queryCount = 2};
    HOST_CHECK(vkCreateQueryPool(b->set->gpu->device, &info, NULL, &b->timestamps));
}

static void create_buffers(bench *b) {
    host *gpu = b->set->gpu;
    const uint32_t corners = 3 * b->scene.meshes;
    float *vertices = host_allocate(corners, 2 * sizeof *vertices);
    uint32_t *indices = host_allocate(corners, sizeof *indices);
    uint64_t seed = 8;
    for (uint32_t i = 0; i < corners; i++) {
        vertices[2 * i] = (i % 3 == 1 ? 1.0f : -1.0f) + (float)scene_random(&seed, 100) / 200;
        vertices[2 * i + 1] = (i % 3 == 2 ? 1.0f : -1.0f) + (float)scene_random(&seed, 100) / 200;
        indices[i] = i % 3;
    }
    b->vertices = host_buffer_upload(gpu, vertices, b->scene.meshes * MESH_VERTEX_BYTES,
                                     VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    b->indices = host_buffer_upload(gpu, indices, b->scene.meshes * MESH_INDEX_BYTES,
                                    VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    b->instances = host_buffer_create_in(gpu, b->count * sizeof(uint32_t),
                                         VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, b->memory);
    b->indirect = host_buffer_create_in(gpu, b->count * sizeof(kiln_command),
                                        VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT, b->memory);
    free(vertices);
    free(indices);
}

static const kiln_catalog *create_pipelines(bench *b, const char *features) {
    kiln_item *items = host_allocate(b->scene.pipelines, sizeof *items);
    for (uint32_t i = 0; i < b->scene.pipelines; i++)
        items[i] = stage_item(b->set, features, (int32_t)i, (kiln_vulkan_state_desc){0});
    const kiln_catalog *catalog = stage_catalog(b->set, items, b->scene.pipelines, true);
    free(items);
    return catalog;
}

static void set_up(bench *b, const char *pack_path, bool validation) {
    b->draws = scene_draws(&b->scene, b->count, 1);
    create_stage(b, pack_path, validation);
    create_buffers(b);
    b->hand_pipelines = kiln_catalog_table(create_pipelines(b, "BY_INSTANCE_INDEX"))->pipelines;
    const kiln_catalog *catalog = create_pipelines(b, "");
    for (int i = 0; i < 2; i++) {
        b->keys[i] = host_allocate(b->count, sizeof(uint64_t));
        b->values[i] = host_allocate(b->count, sizeof(uint32_t));
    }
    for (int who = LIST_OWN_BUFFERS; who < CONTENDER_COUNT; who++)
        b->lists[who] = create_list(b, catalog, who == LIST_OWN_BUFFERS);
    b->ids = host_allocate(b->count, sizeof *b->ids);
    b->depths = host_allocate(b->count, sizeof *b->depths);
    MUST(kiln_draw_list_add(b->lists[LIST_RETAINED], b->draws, b->count, b->ids, &error));
}

static void tear_down(bench *b) {
    const host_buffer buffers[] = {b->vertices, b->indices, b->instances, b->indirect};
    void *arrays[] = {b->draws,     b->keys[0], b->keys[1], b->values[0],
                      b->values[1], b->ids,     b->depths};
    for (size_t i = 0; i < HOST_COUNT(buffers); i++)
        host_buffer_destroy(b->set->gpu, &buffers[i]);
    for (size_t i = 0; i < HOST_COUNT(arrays); i++)
        free(arrays[i]);
    for (int who = 0; who < CONTENDER_COUNT; who++)
        kiln_draw_list_destroy(b->lists[who]);
    vkDestroyQueryPool(b->set->gpu->device, b->timestamps, NULL);
    if (stage_destroy(b->set))
        host_fail("the validation layer complained");
}

/* ---- Measuring ---- */

static void run_frame(bench *b, contender who, int frame, double *cpu_ms, double *gpu_ms) {
    static const float black[4] = {0, 0, 0, 1}, no_glow = 0;
    stage *set = b->set;
    VkCommandBuffer commands = host_begin(set->gpu);
    vkCmdResetQueryPool(commands, b->timestamps, 0, 2);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, b->timestamps, 0);
    host_target_begin(commands, &set->target, black);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, set->layout, 0, 1,
                            &set->object_set, 0, NULL);
    vkCmdPushConstants(commands, set->layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, 4, &no_glow);
    *cpu_ms =
        who <= BY_HAND ? draw_by_hand(b, commands, who) : draw_by_list(b, commands, who, frame);
    host_target_end(commands, &set->target);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, b->timestamps, 1);
    host_submit(set->gpu);
    uint64_t ticks[2];
    HOST_CHECK(vkGetQueryPoolResults(set->gpu->device, b->timestamps, 0, 2, sizeof ticks, ticks,
                                     sizeof *ticks,
                                     VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
    *gpu_ms = (double)(ticks[1] - ticks[0]) * set->gpu->properties.limits.timestampPeriod / 1e6;
}

/* The first frames, which are not timed, must all give the same picture. */
static void compare_pictures(bench *b) {
    const size_t size = (size_t)SIZE * SIZE * 4;
    uint8_t *first = host_allocate(size, 1);
    for (int who = 0; who < CONTENDER_COUNT; who++) {
        double unused;
        run_frame(b, (contender)who, 0, &unused, &unused);
        const uint8_t *pixels = host_target_read(b->set->gpu, &b->set->target);
        if (who == 0)
            memcpy(first, pixels, size);
        if (memcmp(first, pixels, size) != 0 || memcmp(first, first + 4, size - 4) == 0)
            host_fail("'%s' drew another picture, or none", contender_names[who]);
    }
    free(first);
}

static void measure(bench *b) {
    static double cpu[CONTENDER_COUNT][MAX_FRAMES], gpu[CONTENDER_COUNT][MAX_FRAMES];
    const VkPhysicalDeviceProperties *device = &b->set->gpu->properties;
    const size_t frames = device->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? 3 : 31;
    compare_pictures(b);
    for (size_t frame = 0; frame < frames; frame++)
        for (int who = 0; who < CONTENDER_COUNT; who++)
            run_frame(b, (contender)who, 1 + (int)frame, &cpu[who][frame], &gpu[who][frame]);
    printf("\n%zu draws of %u pipelines, %u materials and %u meshes, %s; %s\n", b->count,
           b->scene.pipelines, b->scene.materials, b->scene.meshes,
           b->scene.zipf ? "Zipf" : "uniform", device->deviceName);
    printf("%-30s %8s %8s %8s\n", "ms, and best by hand over it", "CPU", "", "GPU");
    const double by_hand = fmin(host_quantile(cpu[BY_HAND], frames, 0.5),
                                host_quantile(cpu[BY_HAND_PLAIN_SORT], frames, 0.5));
    for (int who = 0; who < CONTENDER_COUNT; who++) {
        const double own = host_quantile(cpu[who], frames, 0.5);
        printf("%-30s %8.3f %7.2fx %8.3f\n", contender_names[who], own, by_hand / own,
               host_quantile(gpu[who], frames, 0.5));
    }
}

int main(int argc, char **argv) {
    bench chosen = {.scene = {64, 32, 256, false, 0},
                    .count = 200000,
                    .memory = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT};
    const char *pack_path = STAGE_PACK;
    bool validation = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--validate") == 0) {
            validation = true;
        } else if (strcmp(argv[i], "--host-memory") == 0) {
            chosen.memory = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
        } else if (i + 1 < argc && strcmp(argv[i], "--pack") == 0) {
            pack_path = argv[++i];
        } else if (i + 1 < argc &&
                   scene_parse_option(argv[i], argv[i + 1], &chosen.scene, &chosen.count)) {
            i++;
        } else {
            fprintf(stderr,
                    "usage: bench-draw-vulkan " SCENE_USAGE "\n"
                    "                         [--host-memory] [--pack FILE] [--validate]\n");
            return 2;
        }
    }
    for (int zipf = 0; zipf < 2; zipf++) {
        bench b = chosen;
        b.scene.zipf = zipf;
        set_up(&b, pack_path, validation);
        measure(&b);
        tear_down(&b);
    }
    return 0;
}
