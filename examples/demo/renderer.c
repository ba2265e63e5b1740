#include "renderer.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLED VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL
#define DRAWN VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL

static const float black[4] = {0, 0, 0, 1};

static void load_meshes(renderer *r) {
    mesh_set *set = host_allocate(1, sizeof *set);
    meshes_build(set);
    r->vertices = host_buffer_upload(r->gpu, set->vertices, set->vertex_count * sizeof(vertex),
                                     VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    r->indices = host_buffer_upload(r->gpu, set->indices, set->index_count * sizeof(uint16_t),
                                    VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
    const kiln_geometry shared = {
        .vertex_buffers = &(kiln_buffer_range){.handle = KILN_VULKAN_HANDLE(r->vertices.buffer)},
        .vertex_buffer_count = 1,
        .index_format = KILN_INDEX_UINT16,
        .index_buffer.handle = KILN_VULKAN_HANDLE(r->indices.buffer)};
    MUST(kiln_draw_list_set_geometry(r->list, GEOMETRY_NONE, &(kiln_geometry){0}, &error));
    MUST(kiln_draw_list_set_geometry(r->list, GEOMETRY_SHARED, &shared, &error));
    for (uint32_t id = 0; id < MESH_COUNT; id++)
        MUST(kiln_draw_list_set_mesh(r->list, id, &set->meshes[id], &error));
    free(set);
}

static void create_draw_list(renderer *r) {
    static const kiln_order orders[LAYER_COUNT] = {[LAYER_OVERLAY] = KILN_ORDER_SUBMISSION};
    const kiln_draw_list_desc list = {.layers = orders, .layer_count = LAYER_COUNT};
    const kiln_vulkan_encoder_desc encoder = {r->gpu->device, vkGetDeviceProcAddr,
                                              &r->gpu->features, &r->gpu->properties.limits};
    MUST(r->list = kiln_draw_list_create(&list, &error));
    MUST(r->state = kiln_state_create(NULL, &error));
    MUST(kiln_vulkan_encoder_init(&r->encoder, &encoder, &error));
    MUST(kiln_draw_list_set_material(r->list, 0, &(kiln_material){0}, &error));
}

/* Between frames, whatever a set names is ready to be sampled, as priming draws need. */
static void make_sampled(VkCommandBuffer commands, const host_image *image,
                         VkImageAspectFlags aspect, VkImageLayout from) {
    host_transition(commands, image->image, aspect, from, SAMPLED);
}

renderer *renderer_create(host *gpu, const uint8_t *font_rgba, uint32_t font_size) {
    renderer *r = host_allocate(1, sizeof *r);
    r->gpu = gpu;
    r->reflection = host_target_create(gpu, WIDTH / 2, HEIGHT / 2);
    r->scene = host_target_create(gpu, WIDTH, HEIGHT);
    r->output = host_target_create(gpu, WIDTH, HEIGHT);
    r->font = host_image_upload(gpu, font_rgba, font_size, font_size);
    for (int i = 0; i < 2; i++)
        r->views[i] = host_buffer_create(gpu, sizeof(view), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    r->bones =
        host_buffer_create(gpu, BONE_COUNT * sizeof(mat4s), VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT);
    r->instances = host_buffer_create(gpu, 2 * MOST_OBJECTS * sizeof(object),
                                      VK_BUFFER_USAGE_VERTEX_BUFFER_BIT);
    r->commands = host_buffer_create(gpu, 2 * MOST_OBJECTS * sizeof(kiln_command),
                                     VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    create_draw_list(r);
    load_meshes(r);

    VkCommandBuffer commands = host_begin(gpu);
    make_sampled(commands, &r->reflection.color, VK_IMAGE_ASPECT_COLOR_BIT,
                 VK_IMAGE_LAYOUT_UNDEFINED);
    make_sampled(commands, &r->scene.color, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_UNDEFINED);
    make_sampled(commands, &r->scene.depth, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_LAYOUT_UNDEFINED);
    host_submit(gpu);
    return r;
}

void renderer_destroy(renderer *r) {
    const host_buffer *buffers[] = {&r->vertices, &r->indices,   &r->views[0], &r->views[1],
                                    &r->bones,    &r->instances, &r->commands};
    for (uint32_t i = 0; i < HOST_COUNT(buffers); i++)
        host_buffer_destroy(r->gpu, buffers[i]);
    host_image_destroy(r->gpu, &r->font);
    host_target_destroy(r->gpu, &r->reflection);
    host_target_destroy(r->gpu, &r->scene);
    host_target_destroy(r->gpu, &r->output);
    kiln_state_destroy(r->state);
    kiln_draw_list_destroy(r->list);
    free(r);
}

void renderer_use_layout(renderer *r, const kiln_vulkan_layout *layout) {
    const VkDescriptorType uniform = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    for (int id = 0; id < SET_COUNT; id++) {
        /* The font fills the bindings that a pass does not read. */
        const host_image *picture = id == SET_SCENE    ? &r->reflection.color
                                    : id == SET_SMOOTH ? &r->scene.color
                                                       : &r->font;
        const host_image *depth = id == SET_FOG ? &r->scene.depth : &r->font;
        VkDescriptorSet set = r->sets[id] = host_set_create(r->gpu, layout->sets[0]);
        host_set_buffer(r->gpu, set, 0, uniform, r->views[id == SET_MIRRORED].buffer);
        host_set_buffer(r->gpu, set, 1, uniform, r->bones.buffer);
        host_set_image(r->gpu, set, 2, picture->view, r->gpu->linear);
        host_set_image(r->gpu, set, 3, depth->view, r->gpu->nearest);
    }
}

/* Draws some layers into the pass that is open. */
static void encode(renderer *r, kiln_pass pass, set_id set, layer_id first, layer_id last) {
    const kiln_group group = {.handle = KILN_VULKAN_HANDLE(r->sets[set])};
    pass.first_layer = first;
    pass.layer_count = last - first + 1;
    pass.shared = (kiln_material){.groups = &group, .group_count = 1};
    pass.stats = first == LAYER_OVERLAY ? NULL : &r->stats;
    kiln_vulkan_encoder_begin(&r->encoder, r->gpu->commands, r->state);
    MUST(kiln_draw_list_encode(r->list, r->state, &pass, &error));
}

/* A pass over the whole of a picture that has no depth. */
static void begin_flat_pass(VkCommandBuffer commands, const host_target *target,
                            VkImageLayout from) {
    const VkRenderingAttachmentInfo color = {
        .sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
        .imageView = target->color.view,
        .imageLayout = DRAWN,
        .loadOp = from == DRAWN ? VK_ATTACHMENT_LOAD_OP_LOAD : VK_ATTACHMENT_LOAD_OP_DONT_CARE};
    const VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                  .renderArea.extent = {target->width, target->height},
                                  .layerCount = 1,
                                  .colorAttachmentCount = 1,
                                  .pColorAttachments = &color};
    host_transition(commands, target->color.image, VK_IMAGE_ASPECT_COLOR_BIT, from, DRAWN);
    vkCmdBeginRendering(commands, &info);
}

static void record_passes(renderer *r, kiln_pass pass) {
    VkCommandBuffer commands = host_begin(r->gpu);
    host_target_begin(commands, &r->reflection, black);
    encode(r, pass, SET_MIRRORED, LAYER_SOLID, LAYER_SKY);
    vkCmdEndRendering(commands);
    make_sampled(commands, &r->reflection.color, VK_IMAGE_ASPECT_COLOR_BIT, DRAWN);

    host_target_begin(commands, &r->scene, black);
    encode(r, pass, SET_SCENE, LAYER_SOLID, LAYER_WATER);
    vkCmdEndRendering(commands);
    make_sampled(commands, &r->scene.depth, VK_IMAGE_ASPECT_DEPTH_BIT, DRAWN);

    begin_flat_pass(commands, &r->scene, DRAWN);
    encode(r, pass, SET_FOG, LAYER_FOG, LAYER_FOG);
    vkCmdEndRendering(commands);
    make_sampled(commands, &r->scene.color, VK_IMAGE_ASPECT_COLOR_BIT, DRAWN);

    begin_flat_pass(commands, &r->output, VK_IMAGE_LAYOUT_UNDEFINED);
    encode(r, pass, SET_SMOOTH, LAYER_SMOOTH, LAYER_SMOOTH);
    encode(r, pass, SET_OVERLAY, LAYER_OVERLAY, LAYER_OVERLAY);
    host_target_end(commands, &r->output);
}

void renderer_draw(renderer *r, const world *w) {
    memcpy(r->views[0].mapped, &w->camera, sizeof w->camera);
    memcpy(r->views[1].mapped, &w->mirrored, sizeof w->mirrored);
    memcpy(r->bones.mapped, w->bones, sizeof w->bones);
    kiln_draw_list_clear(r->list);
    MUST(kiln_record(kiln_draw_list_recorder(r->list, 0), w->draws, w->count, &error));
    MUST(kiln_draw_list_sort(r->list, &error));

    const kiln_instance_buffer buffer = {.mapped = r->instances.mapped,
                                         .vertex_buffer.handle =
                                             KILN_VULKAN_HANDLE(r->instances.buffer)};
    kiln_instances instances = {.objects = w->objects,
                                .object_count = w->count,
                                .size = sizeof(object),
                                .buffers = &buffer,
                                .buffer_count = 1,
                                .capacity = 2 * MOST_OBJECTS,
                                .vertex_slot = 1};
    kiln_indirect indirect = {
        .mapped = r->commands.mapped,
        .buffer = {KILN_VULKAN_HANDLE(r->commands.buffer), 0, r->commands.size}};
    r->stats = (kiln_draw_stats){0};
    record_passes(r, (kiln_pass){.instances = &instances, .indirect = &indirect});
    host_submit(r->gpu);
}
