/* bench-backends: the CPU time of a whole frame on one back end, beside a sort and a loop written
 * by hand. A frame runs from its array of draws until the driver has taken its submission. */
#include "baseline.h"
#include "level.h"
#include "portable/gles.h"
#include "scene.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_FRAMES = 41
};

typedef enum contender {
    BY_HAND,
    LIST,
    CONTENDER_COUNT
} contender;

static const scene_desc ids = {PIPELINES, MATERIALS, MESHES, true, 0};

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
    level_open(&b);

    printf("\n%d draws on %s, %s\n%23s %27s %21s\n", DRAWS, api->name, b.g->device, "", "CPU ms",
           "ms until drawn");
    printf("%-14s %8s %9s %9s %7s %11s %9s\n", "scene", "commands", "by hand", "draw list", "",
           "by hand", "draw list");
    measure(&b, "500 props", place_props(500));
    measure(&b, "2,000 props", place_props(2000));
    measure(&b, "10,000 props", place_props(10000));
    measure(&b, "no props", scene_draws(&ids, DRAWS, 1));

    level_close(&b);
    if (gpu_close(b.g))
        host_fail("there were validation messages");
    return 0;
}
