/* Making and changing the world. world_check.c draws it. */
#include "draw/world.h"

#include <math.h>
#include <stdlib.h>

/* The call succeeds, at once or after running out of memory. `error` is in scope. */
#define SUCCEED(scene, call)                                                                       \
    for (kiln_error error; !(call); (scene)->retries = false)                                      \
        if (!(scene)->retries || error.code != KILN_ERROR_MEMORY) {                                \
            fail_msg("%s", error.message);                                                         \
            abort();                                                                               \
        }

static void random_material(uint64_t *seed, world_material *made) {
    kiln_material *material = &made->material;
    *material = (kiln_material){.groups = made->groups, .dynamic = made->dynamic};
    for (uint32_t slot = 0; slot < 3; slot++) {
        made->offsets[slot] = 256 * pick(seed, 2);
        const kiln_group group = {1 + pick(seed, 3), slot, pick(seed, 2), &made->offsets[slot]};
        if (pick(seed, 2))
            made->groups[material->group_count++] = group;
    }
    if (pick(seed, 2))
        return;
    for (int kind = 0; kind < KILN_DYNAMIC_KIND_COUNT; kind++)
        if (pick(seed, 3) == 0)
            made->dynamic[material->dynamic_count++] =
                model_random_dynamic(seed, (kiln_dynamic_kind)kind);
    for (int i = 0; i < 4; i++)
        made->push[i] = pick(seed, 2);
    material->push_constants =
        (kiln_push_constants){made->push, 4 * pick(seed, 3), 4 * pick(seed, 5), 1};
}

/* Only a group, at `slot`. */
static void plain_material(uint64_t *seed, uint32_t slot, world_material *made) {
    made->offsets[0] = 256 * pick(seed, 2);
    made->groups[0] = (kiln_group){1 + pick(seed, 3), slot, pick(seed, 2), made->offsets};
    made->material = (kiln_material){.groups = made->groups, .group_count = 1};
}

static void define_pipeline(world *scene, uint32_t i) {
    const kiln_pipeline_binding api = model_pipeline(
        pick(&scene->seed, 10) * (scene->regular ? MODEL_LAYOUTS : 1), KILN_BIND_GRAPHICS);
    kiln_draw_pipeline *pipeline = &scene->pipelines[i];
    *pipeline = (kiln_draw_pipeline){.pipeline = {api.handle, api.layout.handle}};
    if (api.dynamic != (1u << KILN_DYNAMIC_KIND_COUNT) - 1 || pick(&scene->seed, 2))
        pipeline->traits =
            (kiln_pipeline_traits){api.dynamic, api.layout.family, api.layout.shared_groups,
                                   pick(&scene->seed, 4) ? 0 : 1u << 1, pick(&scene->seed, 4) == 0};
    if (pick(&scene->seed, 20) == 0)
        pipeline->pipeline.handle = 0;
    SUCCEED(scene, kiln_draw_list_set_pipeline(scene->list, i * scene->spread, pipeline, &error));
}

static void define_material(world *scene, uint32_t i) {
    world_material *made = &scene->materials[i];
    if (scene->regular && pick(&scene->seed, 8))
        plain_material(&scene->seed, 1, made);
    else
        random_material(&scene->seed, made);
    SUCCEED(scene,
            kiln_draw_list_set_material(scene->list, i * scene->spread, &made->material, &error));
}

static void define_geometry(world *scene, uint32_t i) {
    kiln_geometry *geometry = &scene->geometries[i];
    for (int slot = 0; slot < 2; slot++)
        scene->vertex_buffers[i][slot] =
            (kiln_buffer_range){10 + pick(&scene->seed, 2), 0, 64 * pick(&scene->seed, 2)};
    *geometry = (kiln_geometry){.vertex_buffers = scene->vertex_buffers[i],
                                .vertex_buffer_count = pick(&scene->seed, 3)};
    geometry->index_format = (kiln_index_format)pick(&scene->seed, 3);
    if (scene->regular && pick(&scene->seed, 8)) {
        geometry->vertex_buffer_count = 2;
        geometry->index_format = pick(&scene->seed, 2) ? KILN_INDEX_UINT16 : KILN_INDEX_UINT32;
    }
    if (geometry->index_format)
        geometry->index_buffer.handle = 20 + pick(&scene->seed, 2);
    SUCCEED(scene, kiln_draw_list_set_geometry(scene->list, i, geometry, &error));
}

static void define_mesh(world *scene, uint32_t i, uint32_t geometries) {
    kiln_mesh *mesh = &scene->meshes[i];
    *mesh = (kiln_mesh){pick(&scene->seed, geometries), 100 * i, 3 + pick(&scene->seed, 9), 0};
    mesh->base_vertex = (int32_t)pick(&scene->seed, 9) - 4;
    SUCCEED(scene, kiln_draw_list_set_mesh(scene->list, i * scene->spread, mesh, &error));
}

world *world_create(const world_desc *desc) {
    world *scene = test_calloc(1, sizeof *scene);
    uint64_t *seed = &scene->seed;
    *seed = desc->seed;
    scene->heap.fail_at = desc->fail_at;
    scene->retries = desc->fail_at != 0;
    scene->spread = desc->spread;
    scene->variety = pick(seed, 3) ? WORLD_IDS : 1 + pick(seed, 3);
    scene->regular = pick(seed, 2);
    scene->depths = pick(seed, 5);
    scene->key_mask = pick(seed, 2) ? UINT64_MAX : test_random(seed) & 0xff000000000fffffu;
    scene->layer_count = 1 + pick(seed, WORLD_LAYERS);
    for (uint32_t i = 0; i < scene->layer_count; i++)
        scene->orders[i] = pick(seed, 3) ? (kiln_order)pick(seed, 5) : KILN_ORDER_STATE;
    scene->draws = test_calloc(WORLD_OBJECTS, sizeof *scene->draws);
    const kiln_draw_list_desc list = {scene->orders, scene->layer_count, WORLD_RECORDERS,
                                      desc->instructions, test_heap_allocator(&scene->heap)};
    SUCCEED(scene, scene->list = kiln_draw_list_create(&list, &error));
    const uint32_t geometries = pick(seed, 2) ? 1 : 1 + pick(seed, WORLD_IDS);
    for (uint32_t i = 0; i < WORLD_IDS; i++) {
        define_pipeline(scene, i);
        define_material(scene, i);
        define_geometry(scene, i);
    }
    for (uint32_t i = 0; i < WORLD_IDS; i++)
        define_mesh(scene, i, geometries);
    if (scene->regular && pick(seed, 2))
        plain_material(seed, 0, &scene->shared);
    else
        random_material(seed, &scene->shared);
    return scene;
}

size_t world_destroy(world *scene) {
    kiln_draw_list_destroy(scene->list);
    const size_t allocations = scene->heap.allocations;
    assert_int_equal(scene->heap.live_bytes, 0);
    test_free(scene->draws);
    test_free(scene);
    return allocations;
}

void world_redefine(world *scene) {
    const uint32_t i = pick(&scene->seed, WORLD_IDS), choice = pick(&scene->seed, 4);
    if (choice == 0)
        define_pipeline(scene, i);
    else if (choice == 1)
        define_material(scene, i);
    else if (choice == 2)
        define_geometry(scene, i % 2);
    else
        define_mesh(scene, i, 2);
}

static float random_depth(world *scene) {
    static const float odd[] = {0.0f,      -0.0f, NAN,     -NAN,   INFINITY,
                                -INFINITY, -1.0f, -1e-42f, 1e-42f, 1.0f};
    const float fraction = (float)pick(&scene->seed, 1 << 20) / (1 << 20);
    return scene->depths == 0   ? odd[pick(&scene->seed, sizeof odd / sizeof *odd)]
           : scene->depths == 1 ? 1000 * fraction - 10
           : scene->depths == 2 ? 1 + fraction / 20000 /* only the last bits differ */
           : scene->depths == 3 ? ldexpf(1 + fraction, (int)pick(&scene->seed, 24) - 6)
                                : (float)pick(&scene->seed, 3);
}

static kiln_draw random_draw(world *scene) {
    uint64_t *seed = &scene->seed;
    kiln_draw draw = {.depth = random_depth(scene)};
    draw.pipeline = pick(seed, scene->variety) * scene->spread;
    draw.material = pick(seed, scene->variety) * scene->spread;
    draw.mesh = pick(seed, scene->depths % 2 ? WORLD_IDS : scene->variety) * scene->spread;
    draw.object = pick(seed, WORLD_OBJECTS);
    draw.layer = (uint16_t)(pick(seed, 2) ? 0 : pick(seed, scene->layer_count));
    draw.mirrored = scene->variety > 1 && pick(seed, 8) == 0;
    draw.key = test_random(seed) & scene->key_mask;
    draw.key >>= 20 * pick(seed, 4);
    return draw;
}

void world_add(world *scene, size_t count) {
    for (size_t i = 0; i < count; i++) {
        world_draw *added = &scene->draws[scene->retained_count++];
        *added = (world_draw){.draw = random_draw(scene), .submission = scene->submitted++};
        SUCCEED(scene, kiln_draw_list_add(scene->list, &added->draw, 1, &added->id, &error));
    }
}

/* In one call, with repeats, and with most left as they are. */
static void update_many(world *scene) {
    kiln_draw_id ids[200];
    kiln_draw draws[200];
    for (int i = 0; i < 200; i++) {
        world_draw *chosen = &scene->draws[pick(&scene->seed, (uint32_t)scene->retained_count)];
        if (pick(&scene->seed, 10) == 0)
            chosen->draw.object = pick(&scene->seed, WORLD_OBJECTS);
        else if (pick(&scene->seed, 10) == 0)
            chosen->draw.key = random_draw(scene).key;
        ids[i] = chosen->id;
        draws[i] = chosen->draw;
    }
    SUCCEED(scene, kiln_draw_list_update(scene->list, ids, draws, 200, &error));
}

void world_stir(world *scene, size_t count) {
    if (count && scene->retained_count)
        update_many(scene);
    const uint32_t only = pick(&scene->seed, 8);
    for (size_t i = 0; i < count && scene->retained_count; i++) {
        world_draw *chosen = &scene->draws[pick(&scene->seed, (uint32_t)scene->retained_count)];
        const uint32_t choice = only < 4 ? only : pick(&scene->seed, 4);
        if (choice == 0) {
            const kiln_draw draw = pick(&scene->seed, 8) ? random_draw(scene) : chosen->draw;
            if (draw.layer != chosen->draw.layer)
                chosen->submission = scene->submitted++;
            chosen->draw = draw;
            SUCCEED(scene, kiln_draw_list_update(scene->list, &chosen->id, &draw, 1, &error));
        } else if (choice == 1) {
            const float depth = chosen->draw.depth = random_depth(scene);
            SUCCEED(scene, kiln_draw_list_move(scene->list, &chosen->id, &depth, 1, &error));
        } else if (choice == 2) {
            SUCCEED(scene, kiln_draw_list_remove(scene->list, &chosen->id, 1, &error));
            *chosen = scene->draws[--scene->retained_count];
        } else if (scene->retained_count < WORLD_OBJECTS / 2) {
            world_add(scene, 1);
        }
    }
}

void world_frame(world *scene, size_t count) {
    kiln_draw_list_clear(scene->list);
    scene->count = scene->retained_count;
    for (size_t i = 0; i < count; i++) {
        const uint32_t recorder = pick(&scene->seed, WORLD_RECORDERS);
        world_draw *added = &scene->draws[scene->count++];
        *added = (world_draw){.draw = random_draw(scene),
                              .submission = (uint64_t)(recorder + 1) << 32 | i};
        SUCCEED(scene, kiln_record(kiln_draw_list_recorder(scene->list, recorder), &added->draw, 1,
                                   &error));
    }
    SUCCEED(scene, kiln_draw_list_sort(scene->list, &error));
    assert_int_equal(kiln_draw_list_count(scene->list), scene->count);
}
