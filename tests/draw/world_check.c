/* Drawing the world twice: as draw.h describes it, in the plainest way, and through the list. */
#include "draw/world.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define MAX_BUFFERS 8
#define OBJECT_WORDS 17

/* ---- The order ---- */

typedef struct ranked {
    double fields[8]; /* each exact, and compared in turn */
    const world_draw *draw;
} ranked;

static ranked rank(const world *scene, const world_draw *entry) {
    const kiln_draw *draw = &entry->draw;
    const double depth = isnan(draw->depth) ? 2e300 : fmax(fmin(draw->depth, 1e300), -1e300);
    const uint32_t geometry = scene->meshes[draw->mesh / scene->spread].geometry;
    switch (scene->orders[draw->layer]) {
    case KILN_ORDER_STATE:
        return (ranked){{draw->layer, draw->pipeline, draw->material, draw->mirrored, geometry,
                         draw->mesh, depth},
                        entry};
    case KILN_ORDER_BACK_TO_FRONT:
        return (ranked){{draw->layer, -depth}, entry};
    case KILN_ORDER_FRONT_TO_BACK:
        return (ranked){{draw->layer, depth}, entry};
    case KILN_ORDER_KEY:
        return (ranked){{draw->layer, (uint32_t)(draw->key >> 32), (uint32_t)draw->key}, entry};
    default:
        return (ranked){{draw->layer}, entry};
    }
}

static int compare(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    for (int i = 0; i < 8; i++)
        if (a->fields[i] != b->fields[i])
            return a->fields[i] < b->fields[i] ? -1 : 1;
    return a->draw->submission < b->draw->submission ? -1 : 1;
}

/* ---- Every bind, for every draw ---- */

/* Slot by slot, since the order decides which leftovers of earlier draws are disturbed. */
static void bind_groups_naively(const kiln_encoder *api, const kiln_draw_pipeline *pipeline,
                                const kiln_material *const *materials) {
    const kiln_layout layout = {.handle = pipeline->pipeline.layout};
    for (uint32_t slot = 0; slot < KILN_MAX_GROUPS; slot++)
        for (int source = 0; source < 2 && !(pipeline->traits.unused_groups >> slot & 1); source++)
            for (uint32_t i = 0; i < materials[source]->group_count; i++)
                if (materials[source]->groups[i].slot == slot)
                    api->bind_group(api->user, &layout, &materials[source]->groups[i]);
}

static void bind_naively(const kiln_encoder *api, const kiln_draw_pipeline *pipeline,
                         const kiln_material *material, bool mirrored) {
    const kiln_layout layout = {.handle = pipeline->pipeline.layout};
    const kiln_pipeline_traits *traits = &pipeline->traits;
    if (material->push_constants.size && !traits->no_push_constants)
        api->push_constants(api->user, &layout, &material->push_constants);
    for (uint32_t i = 0; i < material->dynamic_count; i++) {
        kiln_dynamic dynamic = material->dynamic[i];
        if (dynamic.kind == KILN_DYNAMIC_FRONT_FACE && mirrored)
            dynamic.number ^= 1;
        if (!traits->dynamic || traits->dynamic >> dynamic.kind & 1)
            api->set_dynamic(api->user, &dynamic);
    }
}

static void draw_naively(const world *scene, const kiln_draw *draw, const kiln_instances *instances,
                         size_t instance, model *naive) {
    const kiln_encoder api = model_encoder(naive);
    const kiln_draw_pipeline *pipeline = &scene->pipelines[draw->pipeline / scene->spread];
    const kiln_mesh *mesh = &scene->meshes[draw->mesh / scene->spread];
    const kiln_geometry *geometry = &scene->geometries[mesh->geometry];
    const kiln_instance_buffer *buffer =
        instances ? &instances->buffers[instance / instances->capacity] : NULL;
    for (uint32_t slot = 0; slot < geometry->vertex_buffer_count; slot++)
        api.bind_vertex_buffer(naive, slot, &geometry->vertex_buffers[slot]);
    if (buffer && buffer->vertex_buffer.handle)
        api.bind_vertex_buffer(naive, instances->vertex_slot, &buffer->vertex_buffer);
    if (geometry->index_format)
        api.bind_index_buffer(naive, &geometry->index_buffer, geometry->index_format);
    if (!pipeline->pipeline.handle)
        return;
    api.bind_pipeline(naive, &(kiln_pipeline_binding){.handle = pipeline->pipeline.handle});
    if (pipeline->traits.dynamic & KILN_DYNAMIC_BIT(FRONT_FACE))
        api.set_dynamic(naive,
                        &(kiln_dynamic){.kind = KILN_DYNAMIC_FRONT_FACE, .number = draw->mirrored});
    const kiln_material *materials[] = {&scene->shared.material,
                                        &scene->materials[draw->material / scene->spread].material};
    bind_groups_naively(&api, pipeline, materials);
    bind_naively(&api, pipeline, materials[0], draw->mirrored);
    bind_naively(&api, pipeline, materials[1], draw->mirrored);
    if (buffer && buffer->group.handle)
        api.bind_group(naive, &(kiln_layout){.handle = pipeline->pipeline.layout}, &buffer->group);
    api.draw(naive, &(kiln_command){.indexed = {mesh->count, 1, mesh->first, mesh->base_vertex, 0}},
             geometry->index_format != KILN_INDEX_NONE);
    naive->sights[naive->sight_count - 1].object = instances ? draw->object : 0;
}

/* ---- Random options ---- */

typedef struct options {
    kiln_pass pass;
    kiln_instances instances;
    kiln_instance_buffer buffers[MAX_BUFFERS];
    kiln_indirect indirect;
    kiln_draw_stats stats;
} options;

static const uint32_t *all_objects(void) {
    static uint32_t objects[WORLD_OBJECTS * OBJECT_WORDS];
    if (!objects[1])
        for (uint32_t i = 0; i < WORLD_OBJECTS * OBJECT_WORDS; i++)
            objects[i] = i % OBJECT_WORDS ? i * 2654435761u : i / OBJECT_WORDS;
    return objects;
}

static void random_instances(world *scene, options *chosen) {
    static const uint32_t sizes[] = {4, 16, 20, 32, 48, 64, 68};
    uint64_t *seed = &scene->seed;
    kiln_instances *instances = &chosen->instances;
    *instances = (kiln_instances){.size = 4, .buffers = chosen->buffers};
    if (pick(seed, 4)) {
        instances->objects = all_objects();
        instances->object_count = WORLD_OBJECTS;
        instances->size = sizes[pick(seed, 7)];
        instances->stride = instances->size == 4 * OBJECT_WORDS ? 0 : 4 * OBJECT_WORDS;
    }
    instances->buffer_count = pick(seed, 2) ? 1 : 1 + pick(seed, MAX_BUFFERS);
    instances->capacity = (uint32_t)(scene->count - !!scene->count) / instances->buffer_count + 1;
    instances->vertex_slot = 1 + pick(seed, 2);
    const uint32_t binding = pick(seed, instances->buffer_count == 1 ? 3 : 2);
    for (uint32_t i = 0; i < instances->buffer_count; i++)
        chosen->buffers[i] =
            (kiln_instance_buffer){.mapped = test_calloc(instances->capacity, instances->size),
                                   .vertex_buffer.handle = binding == 0 ? 1000 + i : 0,
                                   .group = {.handle = binding == 1 ? 1000 + i : 0, .slot = 3}};
    chosen->pass.instances = instances;
}

static void random_options(world *scene, options *chosen, model *api) {
    static const uint32_t limits[] = {0, 1, 2, 7, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    uint64_t *seed = &scene->seed;
    kiln_pass *pass = &chosen->pass;
    *pass = (kiln_pass){.shared = scene->shared.material, .stats = &chosen->stats};
    pass->unbatched = pick(seed, 10) == 0;
    pass->part_count = pick(seed, 4) ? 0 : 1 + pick(seed, 4);
    if (pick(seed, 4) == 0) {
        pass->first_layer = pick(seed, scene->layer_count);
        pass->layer_count = pick(seed, scene->layer_count - pass->first_layer + 1);
    }
    if (pick(seed, 5))
        random_instances(scene, chosen);
    const size_t room = 1 + (pick(seed, 4) ? scene->count : pick(seed, (uint32_t)scene->count + 1));
    chosen->indirect = (kiln_indirect){
        test_calloc(room, sizeof(kiln_command)), {999, 64, room * sizeof(kiln_command)}, 0};
    pass->indirect = pick(seed, 8) ? &chosen->indirect : NULL;
    api->indirect = pass->indirect;
    api->instances = pass->instances;
    api->max_multi_draw = limits[pick(seed, 7)];
    api->indirect_first_instance = pick(seed, 6) != 0;
}

/* ---- The comparison ---- */

static size_t draw_all_naively(const world *scene, const kiln_pass *pass, model *naive) {
    ranked *order = test_calloc(scene->count + 1, sizeof *order);
    const uint32_t end = pass->layer_count ? pass->first_layer + pass->layer_count : WORLD_LAYERS;
    size_t count = 0;
    for (size_t i = 0; i < scene->count; i++)
        if (scene->draws[i].draw.layer >= pass->first_layer && scene->draws[i].draw.layer < end)
            order[count++] = rank(scene, &scene->draws[i]);
    qsort(order, count, sizeof *order, compare);
    for (size_t i = 0; i < count; i++)
        draw_naively(scene, &order[i].draw->draw, pass->instances, i, naive);
    test_free(order);
    return count;
}

static void check_stats(const options *chosen, const model *api, size_t count, kiln_state *state) {
    const kiln_draw_stats *stats = &chosen->stats;
    const kiln_state_counts counts = kiln_state_take_counts(state);
    assert_int_equal(stats->draws, api->sight_count);
    assert_int_equal(stats->draws + stats->dropped, count);
    assert_int_equal(stats->commands, api->commands);
    assert_int_equal(stats->calls, api->calls);
    assert_int_equal(stats->multi_draws, api->multi_draws);
    assert_memory_equal(stats->sets.applied, api->sets, sizeof api->sets);
    assert_memory_equal(&stats->sets, &counts, sizeof counts);
    assert_int_equal(counts.applied[KILN_STATE_PIPELINE] + counts.skipped[KILN_STATE_PIPELINE],
                     stats->draws);
    if (chosen->pass.unbatched)
        assert_int_equal(stats->calls, stats->draws);
}

void world_check(world *scene) {
    options chosen = {0};
    model naive = {0}, api = {0};
    kiln_error error;
    random_options(scene, &chosen, &api);
    const size_t count = draw_all_naively(scene, &chosen.pass, &naive);
    const size_t allocations = scene->heap.allocations;
    const kiln_encoder encoder = model_encoder(&api);
    kiln_state *state = kiln_state_create(NULL, NULL);
    kiln_state_begin(state, &encoder);
    do {
        if (!kiln_draw_list_encode(scene->list, state, &chosen.pass, &error))
            fail_msg("%s", error.message);
    } while (++chosen.pass.part < chosen.pass.part_count);

    assert_int_equal(scene->heap.allocations, allocations);
    assert_int_equal(api.sight_count, naive.sight_count);
    for (size_t i = 0; i < api.sight_count; i++)
        assert_memory_equal(&api.sights[i], &naive.sights[i], sizeof(model_sight));
    check_stats(&chosen, &api, count, state);

    for (uint32_t i = 0; i < chosen.instances.buffer_count; i++)
        test_free(chosen.buffers[i].mapped);
    test_free(chosen.indirect.mapped);
    kiln_state_destroy(state);
    model_release(&naive);
    model_release(&api);
}
