/* A model of a graphics API, with Vulkan's rules for what disturbs what. It is an encoder that
 * writes down everything that each instance of each draw would see. */
#ifndef KILN_TESTS_DRAW_MODEL_H
#define KILN_TESTS_DRAW_MODEL_H

#include "support/test.h"

#include <shaderkiln/draw.h>

/* Each passes what the cache remembers. */
#define MODEL_GROUPS (KILN_MAX_GROUPS + 1)
#define MODEL_VERTEX_BUFFERS (KILN_MAX_VERTEX_BUFFERS + 1)
#define MODEL_PUSH_WORDS (KILN_MAX_PUSH_CONSTANT_BYTES / 4 + 4)
#define MODEL_LAYOUTS 6
#define MODEL_REUSED_HANDLES 64

/* Layout `number` of a fixed set, some of which are partly compatible. */
kiln_layout model_layout(uint32_t number, kiln_bind_point bind_point);

/* The model can tell a pipeline's layout and dynamic state from its handle. */
kiln_pipeline_binding model_pipeline(uint32_t number, kiln_bind_point bind_point);

/* Hashes of each kind of state, in which whatever is undefined is 0, and the draw itself. */
typedef struct model_sight {
    uint64_t state[KILN_STATE_KIND_COUNT];
    uint32_t count, first, base_vertex, indexed;
    uint32_t object; /* the first word of its instance data */
    uint32_t front_face;
} model_sight;

typedef struct model_point {
    uint64_t pipeline;
    kiln_handle pipeline_layout;
    uint64_t groups[MODEL_GROUPS];
    kiln_handle group_layouts[MODEL_GROUPS];
} model_point;

typedef struct model_state {
    model_point points[KILN_BIND_POINT_COUNT];
    uint64_t vertex_buffers[MODEL_VERTEX_BUFFERS], index_buffer;
    uint64_t push[MODEL_PUSH_WORDS];
    kiln_handle push_layout;
    uint64_t dynamic[KILN_DYNAMIC_KIND_COUNT];
    uint32_t front_face;
} model_state;

/* Start it zeroed, but for the parts that say where memory is. */
typedef struct model {
    model_state now;
    uint32_t incarnations[MODEL_REUSED_HANDLES]; /* raise one to destroy it and reuse its handle */

    const kiln_indirect *indirect;
    const kiln_instances *instances; /* whichever of its buffers was bound last is read */
    const kiln_instance_buffer *instance_buffer;
    uint32_t max_multi_draw;
    bool indirect_first_instance;

    model_sight *sights;
    size_t sight_count, sight_capacity;
    uint64_t sets[KILN_STATE_KIND_COUNT], calls, multi_draws, commands;
} model;

kiln_encoder model_encoder(model *api);
void model_release(model *api);

/* What a draw or a dispatch would see now. */
model_sight model_look(const model *api, kiln_bind_point bind_point);

static inline uint32_t pick(uint64_t *seed, uint32_t count) {
    return (uint32_t)(test_random(seed) % count);
}

/* One of a few values of `kind`, with noise in the rest of the union. */
kiln_dynamic model_random_dynamic(uint64_t *seed, kiln_dynamic_kind kind);

#endif
