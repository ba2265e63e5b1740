#include "level.h"

#include "scene.h"

kiln_draw *place_props(uint32_t kinds) {
    kiln_draw *draws = scene_draws(&(scene_desc){1, 1, kinds, true, 0}, DRAWS, 1);
    for (size_t i = 0; i < DRAWS; i++) {
        uint64_t seed = draws[i].mesh;
        draws[i].mesh = scene_random(&seed, MESHES);
        draws[i].material = scene_random(&seed, MATERIALS);
        draws[i].pipeline = draws[i].material % PIPELINES;
    }
    return draws;
}

static void create_meshes(bench *b) {
    static float corners[MESHES * MESH_CORNERS][2];
    static uint16_t indices[MESHES * MESH_CORNERS];
    uint64_t seed = 8;
    for (uint32_t i = 0; i < HOST_COUNT(indices); i++) {
        for (uint32_t axis = 0; axis < 2; axis++)
            corners[i][axis] =
                (i % 3 == axis ? 2.0f : -1.0f) + (float)scene_random(&seed, 100) / 100;
        indices[i] = (uint16_t)i;
    }
    b->hand.vertices = GPU_CALL(b->g, buffer, GPU_FOR_VERTICES, sizeof corners, corners).handle;
    b->hand.indices = GPU_CALL(b->g, buffer, GPU_FOR_INDICES, sizeof indices, indices).handle;
    const kiln_geometry geometry = {&(kiln_buffer_range){.handle = b->hand.vertices},
                                    1,
                                    KILN_INDEX_UINT16,
                                    {.handle = b->hand.indices}};
    MUST(kiln_draw_list_set_geometry(b->list, 0, &geometry, &error));
    for (uint32_t i = 0; i < MESHES; i++)
        MUST(kiln_draw_list_set_mesh(b->list, i, &(kiln_mesh){0, i * MESH_CORNERS, MESH_CORNERS, 0},
                                     &error));
}

static void create_materials(bench *b) {
    for (uint32_t i = 0; i < MATERIALS; i++) {
        const float tint[4] = {(float)(i + 50) / 255};
        const uint8_t paint[4] = {0, (uint8_t)(255 - i), 0, 255};
        const gpu_binding bindings[GPU_BINDINGS] = {
            {GPU_CALL(b->g, buffer, GPU_FOR_UNIFORMS, sizeof tint, tint).handle, sizeof tint},
            {GPU_CALL(b->g, texture, paint, 1, 1), 0}};
        b->materials[i] = GPU_CALL(b->g, group, 1, bindings);
        const kiln_material material = {&(kiln_group){b->materials[i], .slot = 1},
                                        .group_count = 1};
        MUST(kiln_draw_list_set_material(b->list, i, &material, &error));
    }
}

static void create_objects(bench *b) {
    static uint32_t places[256 * 256];
    uint64_t seed = 5;
    for (uint32_t i = 0; i < DRAWS; i++) {
        places[i] = scene_random(&seed, UINT32_MAX);
        b->objects[0][i] = i;
    }
    const gpu_binding bindings[GPU_BINDINGS] = {
        {GPU_CALL(b->g, texture, (const uint8_t *)places, 256, 256), 0}};
    b->hand.places = GPU_CALL(b->g, group, 0, bindings);
    b->hand.counting =
        GPU_CALL(b->g, buffer, GPU_FOR_VERTICES, sizeof b->objects[0], b->objects[0]).handle;
    b->instances = GPU_CALL(b->g, buffer, GPU_FOR_VERTICES, sizeof b->objects[0], NULL);
    b->indirect = GPU_CALL(b->g, buffer, GPU_FOR_COMMANDS, DRAWS * sizeof(kiln_command), NULL);
}

static void create_pipelines(bench *b) {
    static const gpu_attribute attributes[] = {{0, 0, 0, 2}, {1, 1, 0, 0}};
    kiln_warmup_desc desc = {0};
    kiln_catalog *catalog;
    kiln_item items[PIPELINES];
    kiln_ticket ticket;
    MUST(desc.backend = GPU_CALL(b->g, start, &(gpu_warming){.whole = true}, &error));
    MUST(b->warmup = kiln_warmup_create(&desc, &error));
    MUST(catalog = kiln_catalog_create(b->warmup, &error));
    for (uint32_t i = 0; i < PIPELINES; i++) {
        const gpu_state state = {"prop",
                                 {8, 4},
                                 attributes,
                                 2,
                                 GPU_NEARER,
                                 .constant = (float)(i + 1) / PIPELINES,
                                 .prime_groups = {b->hand.places, b->materials[0]}};
        const kiln_draw_pipeline source = {.table = kiln_catalog_table(catalog), .item = i};
        items[i] = (kiln_item){host_variant(b->pack.pack, "prop", NULL), .cost = 1};
        MUST(GPU_CALL(b->g, add_state, &state, &items[i].state, &error));
        MUST(kiln_draw_list_set_pipeline(b->list, i, &source, &error));
    }
    MUST(kiln_catalog_begin(catalog,
                            &(kiln_catalog_desc){b->pack.pack, items, .item_count = PIPELINES},
                            &ticket, &error));
    MUST(kiln_catalog_wait(catalog, ticket, KILN_UNLIMITED, &error));
    b->hand.pipelines = kiln_catalog_table(catalog)->pipelines;
}

void level_open(bench *b) {
    b->pack = gpu_pack_open(b->g, BENCH_PACK);
    b->target = GPU_CALL(b->g, target_of, SIZE, SIZE);
    b->hand = (hand_scene){
        .materials = b->materials, .keys = b->keys[0], .objects = b->objects[0], .count = DRAWS};
    MUST(b->list = kiln_draw_list_create(NULL, &error));
    create_meshes(b);
    create_materials(b);
    create_objects(b);
    create_pipelines(b);
}

void level_close(bench *b) {
    kiln_draw_list_destroy(b->list);
    kiln_warmup_destroy(b->warmup);
    GPU_DO(b->g, stop);
    host_pack_close(&b->pack);
}
