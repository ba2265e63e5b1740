/* bench-backends: the CPU time of a whole frame on one back end, beside a sort and a loop written
 * by hand. A frame runs from its array of draws until the driver has taken its submission. */
#include "baseline.h"
#include "by_hand.h"
#include "portable/gles.h"
#include "scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIZE = 1024,
    DRAWS = 50000,
    PIPELINES = 16,
    MATERIALS = 200,
    MESHES = 500,
    MOST_FRAMES = 41
};

typedef enum contender {
    BY_HAND,
    LIST,
    CONTENDER_COUNT
} contender;

typedef struct bench {
    gpu_device *g;
    const gpu_target *target;
    gpu_buffer instances, indirect;
    kiln_handle materials[MATERIALS];
    kiln_warmup *warmup;
    host_pack pack;

    kiln_draw *draws;
    hand_scene hand;
    uint64_t keys[2][DRAWS];
    uint32_t objects[2][DRAWS];
    kiln_draw_list *list;
    kiln_draw_stats stats;
} bench;

static const scene_desc ids = {PIPELINES, MATERIALS, MESHES, true, 0};

/* ---- Scenes ---- */

/* A level is built from `kinds` props, each a mesh with a material, and a material has a pipeline.
 * The odds of a prop are 1 / its rank. */
static kiln_draw *place_props(uint32_t kinds) {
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

/* ---- Frames ---- */

static void draw_by_list(bench *b) {
    const kiln_instance_buffer buffer = {b->instances.memory,
                                         .vertex_buffer.handle = b->instances.handle};
    kiln_instances instances = {
        .buffers = &buffer, .buffer_count = 1, .capacity = DRAWS, .vertex_slot = 1};
    kiln_indirect indirect = {b->indirect.memory, {b->indirect.handle, 0, b->indirect.size}, 0};
    const kiln_pass pass = {.shared = {&(kiln_group){.handle = b->hand.places}, .group_count = 1},
                            .instances = &instances,
                            .indirect = &indirect,
                            .stats = &b->stats};
    b->stats = (kiln_draw_stats){0};
    kiln_draw_list_clear(b->list);
    MUST(kiln_record(kiln_draw_list_recorder(b->list, 0), b->draws, DRAWS, &error));
    MUST(kiln_draw_list_sort(b->list, &error));
    gpu_encode(b->g, b->list, &pass, &b->instances);
}

static void run_frame(bench *b, contender who, double *cpu_ms, double *whole_ms) {
    const double start = host_now_ms();
    GPU_CALL(b->g, begin_pass, b->target, true);
    if (who == LIST) {
        draw_by_list(b);
    } else {
        scene_keys(&ids, b->draws, DRAWS, b->keys[0], b->objects[0]);
        radix_sort(b->keys[0], b->objects[0], b->keys[1], b->objects[1], DRAWS, false);
        draw_by_hand(b->g, &b->hand);
    }
    GPU_DO(b->g, end_pass);
    GPU_DO(b->g, submit);
    *cpu_ms = host_now_ms() - start;
    GPU_DO(b->g, wait);
    *whole_ms = host_now_ms() - start;
}

/* The first frames, which are not timed, must give the same picture. Returns how long one took. */
static double compare_pictures(bench *b) {
    static uint8_t first[SIZE * SIZE * 4];
    double unused, whole_ms = 0;
    for (int who = 0; who < CONTENDER_COUNT; who++) {
        run_frame(b, (contender)who, &unused, &whole_ms);
        const uint8_t *pixels = GPU_CALL(b->g, read, b->target);
        if (who == 0)
            memcpy(first, pixels, sizeof first);
        if (memcmp(first, pixels, sizeof first) != 0 || !memcmp(first, first + 4, sizeof first - 4))
            host_fail("the two drew different pictures, or none");
    }
    return whole_ms;
}

static void measure(bench *b, const char *name, kiln_draw *draws) {
    double cpu[CONTENDER_COUNT][MOST_FRAMES], whole[CONTENDER_COUNT][MOST_FRAMES];
    b->draws = draws;
    const size_t frames = compare_pictures(b) > 12 ? 7 : MOST_FRAMES;
    /* They take turns, and each turn's second frame counts: its first clears up the other's. */
    for (size_t frame = 0; frame < frames; frame++)
        for (int i = 0; i < 2 * CONTENDER_COUNT; i++)
            run_frame(b, (contender)(i / 2), &cpu[i / 2][frame], &whole[i / 2][frame]);
    const double by_hand = host_quantile(cpu[BY_HAND], frames, 0.5);
    const double by_list = host_quantile(cpu[LIST], frames, 0.5);
    printf("%-14s %8u %9.3f %9.3f %6.2fx %11.2f %9.2f\n", name, (unsigned)b->stats.commands,
           by_hand, by_list, by_hand / by_list, host_quantile(whole[BY_HAND], frames, 0.5),
           host_quantile(whole[LIST], frames, 0.5));
    free(draws);
}

static const gpu_api *parse(int argc, char **argv, gpu_desc *desc, uint32_t *without) {
    const gpu_api *api = NULL;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--validate") == 0)
            desc->host.validation = true;
        else if (strcmp(argv[i], "--no-multi-draw") == 0)
            *without = KILN_GLES_MULTI_DRAW;
        else if (strcmp(argv[i], "--no-base-instance") == 0)
            *without = KILN_GLES_BASE_VERTEX;
        else if (strcmp(argv[i], "--backend") == 0 && i + 1 < argc)
            api = gpu_find(argv[++i]);
        else
            return NULL;
    }
    return *without && api != &gpu_gles_api ? NULL : api;
}

int main(int argc, char **argv) {
    static bench b;
    gpu_desc desc = {{.multi_draw_indirect = true}, {{GPU_TEXELS}, {GPU_UNIFORMS, GPU_PICTURE}}};
    uint32_t without = 0;
    const gpu_api *api = parse(argc, argv, &desc, &without);
    if (!api) {
        fputs("usage: bench-backends --backend vulkan|webgpu|gles [--validate]\n"
              "       for gles, to limit the draw list: [--no-multi-draw | --no-base-instance]\n",
              stderr);
        return 2;
    }
    b.g = api->open(&desc);
    if (without)
        ((gpu_gles *)b.g)->desc.without = without;
    b.pack = gpu_pack_open(b.g, BENCH_PACK);
    b.target = GPU_CALL(b.g, target_of, SIZE, SIZE);
    b.hand = (hand_scene){
        .materials = b.materials, .keys = b.keys[0], .objects = b.objects[0], .count = DRAWS};
    MUST(b.list = kiln_draw_list_create(NULL, &error));
    create_meshes(&b);
    create_materials(&b);
    create_objects(&b);
    create_pipelines(&b);

    printf("\n%d draws on %s, %s\n%23s %27s %21s\n", DRAWS, api->name, b.g->device, "", "CPU ms",
           "ms until drawn");
    printf("%-14s %8s %9s %9s %7s %11s %9s\n", "scene", "commands", "by hand", "draw list", "",
           "by hand", "draw list");
    measure(&b, "500 props", place_props(500));
    measure(&b, "2,000 props", place_props(2000));
    measure(&b, "10,000 props", place_props(10000));
    measure(&b, "no props", scene_draws(&ids, DRAWS, 1));

    kiln_draw_list_destroy(b.list);
    kiln_warmup_destroy(b.warmup);
    GPU_DO(b.g, stop);
    host_pack_close(&b.pack);
    if (gpu_close(b.g))
        host_fail("there were validation messages");
    return 0;
}
