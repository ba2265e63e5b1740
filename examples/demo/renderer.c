#include "renderer.h"

#include <stdlib.h>
#include <string.h>

static void load_meshes(renderer *r) {
    mesh_set *set = host_allocate(1, sizeof *set);
    meshes_build(set);
    const gpu_buffer vertices = GPU_CALL(r->gpu, buffer, GPU_FOR_VERTICES,
                                         set->vertex_count * sizeof(vertex), set->vertices);
    const gpu_buffer indices = GPU_CALL(r->gpu, buffer, GPU_FOR_INDICES,
                                        set->index_count * sizeof(uint16_t), set->indices);
    const kiln_geometry shared = {.vertex_buffers = &(kiln_buffer_range){.handle = vertices.handle},
                                  .vertex_buffer_count = 1,
                                  .index_format = KILN_INDEX_UINT16,
                                  .index_buffer.handle = indices.handle};
    MUST(kiln_draw_list_set_geometry(r->list, GEOMETRY_NONE, &(kiln_geometry){0}, &error));
    MUST(kiln_draw_list_set_geometry(r->list, GEOMETRY_SHARED, &shared, &error));
    for (uint32_t id = 0; id < MESH_COUNT; id++)
        MUST(kiln_draw_list_set_mesh(r->list, id, &set->meshes[id], &error));
    free(set);
}

static void create_draw_list(renderer *r) {
    static const kiln_order orders[LAYER_COUNT] = {[LAYER_OVERLAY] = KILN_ORDER_SUBMISSION};
    const kiln_draw_list_desc list = {.layers = orders, .layer_count = LAYER_COUNT};
    MUST(r->list = kiln_draw_list_create(&list, &error));
    MUST(kiln_draw_list_set_material(r->list, 0, &(kiln_material){0}, &error));
}

/* The font fills the bindings that a pass does not read. */
static void create_sets(renderer *r, kiln_handle font) {
    for (int id = 0; id < SET_COUNT; id++) {
        const gpu_binding bindings[GPU_BINDINGS] = {
            {r->views[id == SET_MIRRORED].handle, sizeof(view)},
            {r->bones.handle, (uint32_t)r->bones.size},
            {id == SET_SCENE    ? r->reflection->color
             : id == SET_SMOOTH ? r->scene->color
                                : font,
             0},
            {id == SET_FOG ? r->scene->depth : font, 0}};
        r->sets[id] = GPU_CALL(r->gpu, group, 0, bindings);
    }
}

renderer *renderer_create(const gpu_api *api, const host_desc *desc, const uint8_t *font_rgba,
                          uint32_t font_size) {
    renderer *r = host_allocate(1, sizeof *r);
    gpu_device *g = r->gpu =
        api->open(&(gpu_desc){*desc, {{GPU_UNIFORMS, GPU_UNIFORMS, GPU_PICTURE, GPU_TEXELS}}});
    r->reflection = GPU_CALL(g, target_of, WIDTH / 2, HEIGHT / 2);
    r->scene = GPU_CALL(g, target_of, WIDTH, HEIGHT);
    r->output = GPU_CALL(g, target_of, WIDTH, HEIGHT);
    for (int i = 0; i < 2; i++)
        r->views[i] = GPU_CALL(g, buffer, GPU_FOR_UNIFORMS, sizeof(view), NULL);
    r->bones = GPU_CALL(g, buffer, GPU_FOR_UNIFORMS, BONE_COUNT * sizeof(mat4s), NULL);
    r->instances = GPU_CALL(g, buffer, GPU_FOR_VERTICES, 2 * MOST_OBJECTS * sizeof(object), NULL);
    r->commands =
        GPU_CALL(g, buffer, GPU_FOR_COMMANDS, 2 * MOST_OBJECTS * sizeof(kiln_command), NULL);
    create_sets(r, GPU_CALL(g, texture, font_rgba, font_size, font_size));
    create_draw_list(r);
    load_meshes(r);
    return r;
}

unsigned renderer_destroy(renderer *r) {
    const unsigned messages = gpu_close(r->gpu);
    kiln_draw_list_destroy(r->list);
    free(r);
    return messages;
}

/* Draws some layers into the pass that is open. */
static void encode(renderer *r, kiln_pass pass, set_id set, layer_id first, layer_id last) {
    const kiln_group group = {.handle = r->sets[set]};
    pass.first_layer = first;
    pass.layer_count = last - first + 1;
    pass.shared = (kiln_material){.groups = &group, .group_count = 1};
    pass.stats = first == LAYER_OVERLAY ? NULL : &r->stats;
    gpu_encode(r->gpu, r->list, &pass, &r->instances);
}

static void record_passes(renderer *r, kiln_pass pass) {
    gpu_device *g = r->gpu;
    GPU_CALL(g, begin_pass, r->reflection, true);
    encode(r, pass, SET_MIRRORED, LAYER_SOLID, LAYER_SKY);
    GPU_DO(g, end_pass);

    GPU_CALL(g, begin_pass, r->scene, true);
    encode(r, pass, SET_SCENE, LAYER_SOLID, LAYER_WATER);
    GPU_DO(g, end_pass);

    GPU_CALL(g, begin_pass, r->scene, false);
    encode(r, pass, SET_FOG, LAYER_FOG, LAYER_FOG);
    GPU_DO(g, end_pass);

    GPU_CALL(g, begin_pass, r->output, false);
    encode(r, pass, SET_SMOOTH, LAYER_SMOOTH, LAYER_SMOOTH);
    encode(r, pass, SET_OVERLAY, LAYER_OVERLAY, LAYER_OVERLAY);
    GPU_DO(g, end_pass);
}

static void write_uniforms(gpu_device *g, const gpu_buffer *buffer, const void *data) {
    memcpy(buffer->memory, data, buffer->size);
    GPU_CALL(g, upload, buffer, 0, buffer->size);
}

/* OpenGL ES clips depth from -w, where the others clip from 0. */
static void write_view(gpu_device *g, const gpu_buffer *buffer, view camera) {
    vec4 *columns = camera.clip_from_world.raw;
    for (int i = 0; g->api->target == KILN_TARGET_GLES && i < 4; i++)
        columns[i][2] = 2 * columns[i][2] - columns[i][3];
    write_uniforms(g, buffer, &camera);
}

void renderer_draw(renderer *r, const world *w) {
    write_view(r->gpu, &r->views[0], w->camera);
    write_view(r->gpu, &r->views[1], w->mirrored);
    write_uniforms(r->gpu, &r->bones, w->bones);
    kiln_draw_list_clear(r->list);
    MUST(kiln_record(kiln_draw_list_recorder(r->list, 0), w->draws, w->count, &error));
    MUST(kiln_draw_list_sort(r->list, &error));

    const kiln_instance_buffer buffer = {.mapped = r->instances.memory,
                                         .vertex_buffer.handle = r->instances.handle};
    kiln_instances instances = {.objects = w->objects,
                                .object_count = w->count,
                                .size = sizeof(object),
                                .buffers = &buffer,
                                .buffer_count = 1,
                                .capacity = 2 * MOST_OBJECTS,
                                .vertex_slot = 1};
    /* Only Vulkan's encoder reads it. */
    kiln_indirect indirect = {.mapped = r->commands.memory,
                              .buffer = {r->commands.handle, 0, r->commands.size}};
    r->stats = (kiln_draw_stats){0};
    record_passes(r, (kiln_pass){.instances = &instances, .indirect = &indirect});
    GPU_DO(r->gpu, submit);
    GPU_DO(r->gpu, wait);
}
