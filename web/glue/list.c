#include "list.h"

#include "commands.h"
#include "core/error.h"
#include "core/memory.h"

_Static_assert(sizeof(kiln_draw) == 32 && offsetof(kiln_draw, depth) == 16 &&
                   offsetof(kiln_draw, layer) == 20 && offsetof(kiln_draw, mirrored) == 22 &&
                   offsetof(kiln_draw, key) == 24,
               "src/draws.ts writes draws in place");

/* In WebGPU these outlive every change of pipeline. */
#define DYNAMIC_STATE                                                                              \
    (KILN_DYNAMIC_BIT(VIEWPORT) | KILN_DYNAMIC_BIT(SCISSOR) | KILN_DYNAMIC_BIT(BLEND_CONSTANTS) |  \
     KILN_DYNAMIC_BIT(STENCIL_REFERENCE))
#define DYNAMIC_KINDS 4

/* A material's arrays. */
typedef struct bindings {
    kiln_group groups[KILN_MAX_GROUPS];
    uint32_t offsets[KILN_MAX_GROUPS][KILN_MAX_DYNAMIC_OFFSETS];
    kiln_dynamic dynamic[DYNAMIC_KINDS];
    uint32_t group_count, dynamic_count;
} bindings;

struct web_list {
    kiln_draw_list *list;
    kiln_state *state;
    web_commands commands;
    uint32_t *objects;
    size_t object_capacity;
    uint32_t instance_buffer, instance_slot;
    uint32_t layer_count;
    bindings shared[]; /* by layer */
};

static size_t list_size(uint32_t layer_count) {
    return sizeof(web_list) + layer_count * sizeof(bindings);
}

static bool within(uint32_t count, uint32_t most, const char *what) {
    return count <= most ||
           KILN_FAIL(&web_error, KILN_ERROR_LIMIT, "%u %s pass the limit of %u", count, what, most);
}

web_list *web_list_create(uint32_t layer_count, uint32_t instance_buffer, uint32_t instance_slot) {
    kiln_order orders[KILN_MAX_LAYERS];
    if (!within(layer_count, KILN_MAX_LAYERS, "layers"))
        return NULL;
    for (uint32_t i = 0; i < layer_count; i++)
        orders[i] = (kiln_order)web_take_u32();
    web_list *self = kiln_allocate_zeroed(&web_heap, 1, list_size(layer_count), &web_error);
    if (!self)
        return NULL;
    self->layer_count = layer_count;
    self->instance_buffer = instance_buffer;
    self->instance_slot = instance_slot;
    const kiln_draw_list_desc desc = {
        .layers = orders, .layer_count = layer_count, .allocator = web_heap};
    self->list = kiln_draw_list_create(&desc, &web_error);
    self->state = self->list ? kiln_state_create(&web_heap, &web_error) : NULL;
    if (self->state)
        return self;
    web_list_destroy(self);
    return NULL;
}

void web_list_destroy(web_list *list) {
    kiln_draw_list_destroy(list->list);
    kiln_state_destroy(list->state);
    kiln_release(&web_heap, list->commands.words, list->commands.capacity, sizeof(uint32_t));
    kiln_release(&web_heap, list->objects, list->object_capacity, sizeof *list->objects);
    web_release(list, list_size(list->layer_count));
}

/* ---- What draws refer to ---- */

bool web_list_set_pipeline(web_list *list, uint32_t id, const web_catalog *catalog,
                           uint32_t value) {
    const kiln_draw_pipeline pipeline = {.pipeline.handle = catalog ? 0 : value,
                                         .table =
                                             catalog ? kiln_catalog_table(catalog->catalog) : NULL,
                                         .item = value,
                                         .traits.dynamic = DYNAMIC_STATE};
    return kiln_draw_list_set_pipeline(list->list, id, catalog || value ? &pipeline : NULL,
                                       &web_error);
}

static kiln_dynamic take_dynamic(void) {
    kiln_dynamic dynamic = {.kind = (kiln_dynamic_kind)web_take_u32()};
    double values[6] = {0};
    for (uint32_t i = 0, count = web_take_u32(); i < count; i++)
        values[i] = web_take();
    if (dynamic.kind == KILN_DYNAMIC_VIEWPORT)
        dynamic.viewport = (kiln_viewport){(float)values[0], (float)values[1], (float)values[2],
                                           (float)values[3], (float)values[4], (float)values[5]};
    else if (dynamic.kind == KILN_DYNAMIC_SCISSOR)
        dynamic.scissor = (kiln_scissor){(int32_t)values[0], (int32_t)values[1],
                                         (uint32_t)values[2], (uint32_t)values[3]};
    else if (dynamic.kind == KILN_DYNAMIC_STENCIL_REFERENCE)
        dynamic.number = (uint32_t)values[0];
    else
        for (int i = 0; i < 4; i++)
            dynamic.blend_constants[i] = (float)values[i];
    return dynamic;
}

/* The groups point at the offsets in `home`, where the result is to be kept. */
static bool take_bindings(bindings *taken, const bindings *home) {
    taken->group_count = web_take_u32();
    if (!within(taken->group_count, KILN_MAX_GROUPS, "bind groups"))
        return false;
    for (uint32_t i = 0; i < taken->group_count; i++) {
        kiln_group *group = &taken->groups[i];
        group->slot = web_take_u32();
        group->handle = web_take_u32();
        group->offset_count = web_take_u32();
        group->offsets = home->offsets[i];
        if (!within(group->slot + 1, KILN_MAX_GROUPS, "bind groups") ||
            !within(group->offset_count, KILN_MAX_DYNAMIC_OFFSETS, "dynamic offsets"))
            return false;
        for (uint32_t j = 0; j < group->offset_count; j++)
            taken->offsets[i][j] = web_take_u32();
    }
    taken->dynamic_count = web_take_u32();
    for (uint32_t i = 0; i < taken->dynamic_count; i++)
        taken->dynamic[i] = take_dynamic();
    return true;
}

static kiln_material material_of(const bindings *from) {
    return (kiln_material){.groups = from->groups,
                           .group_count = from->group_count,
                           .dynamic = from->dynamic,
                           .dynamic_count = from->dynamic_count};
}

bool web_list_set_material(web_list *list, uint32_t id, bool set) {
    bindings taken = {0};
    if (set && !take_bindings(&taken, &taken))
        return false;
    const kiln_material material = material_of(&taken);
    return kiln_draw_list_set_material(list->list, id, set ? &material : NULL, &web_error);
}

bool web_list_set_shared(web_list *list, uint32_t layer, bool set) {
    bindings taken = {0};
    if (layer >= list->layer_count)
        return KILN_FAIL(&web_error, KILN_ERROR_ARGUMENT, "there is no layer %u in a list of %u",
                         layer, list->layer_count);
    if (set && !take_bindings(&taken, &list->shared[layer]))
        return false;
    list->shared[layer] = taken;
    return true;
}

static kiln_buffer_range take_range(void) {
    kiln_buffer_range range;
    range.handle = web_take_u32();
    range.offset = web_take_u32();
    range.size = web_take_u32();
    return range;
}

bool web_list_set_geometry(web_list *list, uint32_t id, bool set) {
    if (!set)
        return kiln_draw_list_set_geometry(list->list, id, NULL, &web_error);
    kiln_buffer_range ranges[KILN_MAX_VERTEX_BUFFERS];
    kiln_geometry geometry = {.vertex_buffers = ranges, .vertex_buffer_count = web_take_u32()};
    if (!within(geometry.vertex_buffer_count, KILN_MAX_VERTEX_BUFFERS, "vertex buffers"))
        return false;
    for (uint32_t i = 0; i < geometry.vertex_buffer_count; i++)
        ranges[i] = take_range();
    geometry.index_format = (kiln_index_format)web_take_u32();
    geometry.index_buffer = take_range();
    return kiln_draw_list_set_geometry(list->list, id, &geometry, &web_error);
}

bool web_list_set_mesh(web_list *list, uint32_t id, bool set) {
    if (!set)
        return kiln_draw_list_set_mesh(list->list, id, NULL, &web_error);
    kiln_mesh mesh;
    mesh.geometry = web_take_u32();
    mesh.first = web_take_u32();
    mesh.count = web_take_u32();
    mesh.base_vertex = (int32_t)web_take();
    return kiln_draw_list_set_mesh(list->list, id, &mesh, &web_error);
}

/* ---- Retained draws ---- */

/* A generation has 24 bits, and 32-bit memory has no room for 2^29 slots. So an id fits in the 53
 * bits of a JavaScript number. */
#define GENERATION_BITS 24

static kiln_draw_id id_of(double number) {
    const uint64_t bits = number >= 0 && number < 0x1p53 ? (uint64_t)number : 0;
    return (kiln_draw_id){(uint32_t)(bits >> GENERATION_BITS),
                          (uint32_t)bits & ((1u << GENERATION_BITS) - 1)};
}

double web_list_retain(web_list *list, const kiln_draw *draw) {
    kiln_draw_id id;
    if (!kiln_draw_list_add(list->list, draw, 1, &id, &web_error))
        return 0;
    return (double)((uint64_t)id.slot << GENERATION_BITS | id.generation);
}

bool web_list_update(web_list *list, double id, const kiln_draw *draw) {
    const kiln_draw_id parts = id_of(id);
    return kiln_draw_list_update(list->list, &parts, draw, 1, &web_error);
}

bool web_list_move(web_list *list, double id, float depth) {
    const kiln_draw_id parts = id_of(id);
    return kiln_draw_list_move(list->list, &parts, &depth, 1, &web_error);
}

bool web_list_remove(web_list *list, double id) {
    const kiln_draw_id parts = id_of(id);
    return kiln_draw_list_remove(list->list, &parts, 1, &web_error);
}

/* ---- Frames ---- */

/* Gives where each layer's commands end. */
static bool encode_layers(web_list *list, size_t count, kiln_draw_stats *stats) {
    const kiln_encoder encoder = web_commands_encoder(&list->commands);
    const kiln_instance_buffer buffer = {.mapped = list->objects,
                                         .vertex_buffer.handle = list->instance_buffer};
    kiln_instances instances = {.buffers = &buffer,
                                .buffer_count = 1,
                                .capacity = (uint32_t)count + 1,
                                .vertex_slot = list->instance_slot};
    list->commands.count = 0;
    list->commands.incomplete = false;
    for (uint32_t layer = 0; layer < list->layer_count; layer++) {
        const kiln_pass pass = {.first_layer = layer,
                                .layer_count = 1,
                                .shared = material_of(&list->shared[layer]),
                                .instances = &instances,
                                .stats = stats};
        kiln_state_begin(list->state, &encoder);
        if (!kiln_draw_list_encode(list->list, list->state, &pass, &web_error))
            return false;
        web_give((double)list->commands.count);
    }
    return !list->commands.incomplete;
}

static void give_stats(const kiln_draw_stats *stats) {
    uint64_t applied = 0, skipped = 0;
    for (int kind = 0; kind < KILN_STATE_KIND_COUNT; kind++) {
        applied += stats->sets.applied[kind];
        skipped += stats->sets.skipped[kind];
    }
    const uint64_t *breaks = stats->breaks;
    const uint64_t counts[] = {stats->draws,
                               stats->dropped,
                               stats->calls,
                               applied,
                               skipped,
                               breaks[KILN_BREAK_PIPELINE],
                               breaks[KILN_BREAK_MATERIAL],
                               breaks[KILN_BREAK_MIRRORED],
                               breaks[KILN_BREAK_GEOMETRY],
                               breaks[KILN_BREAK_MESH]};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        web_give((double)counts[i]);
}

bool web_list_build(web_list *list, const kiln_draw *draws, size_t count) {
    kiln_draw_list_clear(list->list);
    if (!kiln_record(kiln_draw_list_recorder(list->list, 0), draws, count, &web_error) ||
        !kiln_draw_list_sort(list->list, &web_error))
        return false;
    const size_t total = kiln_draw_list_count(list->list);
    kiln_draw_stats stats = {0};
    if (!kiln_reserve(&web_heap, &list->objects, &list->object_capacity, total + 1,
                      sizeof *list->objects, &web_error) ||
        !encode_layers(list, total, &stats))
        return false;
    web_give((double)(uintptr_t)list->commands.words);
    web_give((double)(uintptr_t)list->objects);
    web_give((double)total);
    give_stats(&stats);
    return true;
}
