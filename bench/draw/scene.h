/* Seeded scenes for the drawing benchmarks. */
#ifndef KILN_BENCH_DRAW_SCENE_H
#define KILN_BENCH_DRAW_SCENE_H

#include "draw/stage.h"

typedef struct scene_desc {
    uint32_t pipelines, materials, meshes;
    bool zipf;          /* each id has odds of 1 / rank, in a shuffled order; otherwise uniform */
    double transparent; /* the share of draws that are in layer 1 */
} scene_desc;

/* Draw i is of object i, at a depth from 1 to 1000. Release the array with free. */
kiln_draw *scene_draws(const scene_desc *desc, size_t count, uint64_t seed);

/* A key as a renderer would make by hand, with its fields spread over all 64 bits. The depth gets
 * what the ids leave of 43 bits, up to 24. */
#define SCENE_PIPELINE_SHIFT 52
#define SCENE_MATERIAL_SHIFT 40
#define SCENE_MESH_SHIFT 28
#define SCENE_FIELD_MASK 0xfff
void scene_keys(const scene_desc *desc, const kiln_draw *draws, size_t count, uint64_t *keys,
                uint32_t *values);

/* Returns false unless `flag` is one of these, with a value in range. */
#define SCENE_USAGE "[--draws N] [--scene PIPELINES,MATERIALS,MESHES]"
bool scene_parse_option(const char *flag, const char *value, scene_desc *desc, size_t *count);

uint32_t scene_random(uint64_t *seed, size_t below);

#endif
