/* What both contenders draw: meshes, materials, pipelines and the props made of them. */
#ifndef KILN_BENCH_BACKENDS_LEVEL_H
#define KILN_BENCH_BACKENDS_LEVEL_H

#include "by_hand.h"

enum {
    SIZE = 1024,
    DRAWS = 50000,
    PIPELINES = 16,
    MATERIALS = 200,
    MESHES = 500
};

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

/* Makes all but the draws, on the device `b->g`. */
void level_open(bench *b);
void level_close(bench *b);

/* A level is built from `kinds` props, each a mesh with a material, and a material has a pipeline.
 * The odds of a prop are 1 / its rank. */
kiln_draw *place_props(uint32_t kinds);

#endif
