/* The baseline: a loop over sorted keys that binds only what changed, written for each API. */
#ifndef KILN_BENCH_BACKENDS_BY_HAND_H
#define KILN_BENCH_BACKENDS_BY_HAND_H

#include "portable/gpu.h"

enum {
    MESH_CORNERS = 3
};

/* All state is read from the key, and all meshes share one pair of buffers. The object is the first
 * instance, in a buffer that counts from 0, so the loop touches nothing out of order and uploads
 * nothing. */
typedef struct hand_scene {
    const kiln_pipeline *pipelines;
    const kiln_handle *materials;
    kiln_handle places, vertices, indices, counting;
    const uint64_t *keys;
    const uint32_t *objects;
    size_t count;
} hand_scene;

/* Into the pass that is open. */
void draw_by_hand(gpu_device *g, const hand_scene *scene);

#endif
