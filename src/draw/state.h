/* The state cache's insides, so that the draw list can inline the sets that it makes most. */
#ifndef KILN_DRAW_STATE_H
#define KILN_DRAW_STATE_H

#include "draw/compiler.h"

#include <shaderkiln/state.h>

#define KILN_PUSH_WORDS (KILN_MAX_PUSH_CONSTANT_BYTES / 4)

typedef struct kiln_known_group {
    kiln_handle handle;
    bool known;
    uint32_t offset_count;
    uint32_t offsets[KILN_MAX_DYNAMIC_OFFSETS];
} kiln_known_group;

/* Every known group was bound with a layout that is compatible with `layout` up to its slot. */
typedef struct kiln_known_point {
    kiln_layout layout;
    kiln_handle pipeline;
    bool pipeline_known;
    kiln_known_group groups[KILN_MAX_GROUPS];
} kiln_known_point;

struct kiln_state {
    kiln_encoder encoder; /* its set functions are never NULL */
    kiln_state_counts counts;
    kiln_known_point points[KILN_BIND_POINT_COUNT];

    uint32_t vertex_buffers_known;  /* bit 1 << slot */
    kiln_index_format index_format; /* NONE while unknown */
    kiln_buffer_range index_buffer;
    kiln_buffer_range vertex_buffers[KILN_MAX_VERTEX_BUFFERS];

    uint32_t dynamic_known;    /* bit 1 << kind */
    uint32_t pipeline_dynamic; /* of the graphics pipeline */
    kiln_dynamic dynamic[KILN_DYNAMIC_KIND_COUNT];

    kiln_layout push_layout; /* push constants are shared by all bind points */
    uint64_t push_known;     /* a bit for each word */
    uint32_t push_words[KILN_PUSH_WORDS];
    uint32_t push_stages[KILN_PUSH_WORDS];

    kiln_allocator allocator;
};

static inline bool kiln_state_count(kiln_state *state, kiln_state_kind kind, bool applied) {
    (applied ? state->counts.applied : state->counts.skipped)[kind]++;
    return applied;
}

/* Sets a pipeline whose layout `point` already follows. */
KILN_INLINE bool kiln_state_put_pipeline(kiln_state *state, kiln_known_point *point,
                                         const kiln_pipeline_binding *pipeline) {
    const bool same = point->pipeline == pipeline->handle && point->pipeline_known;
    if (!kiln_state_count(state, KILN_STATE_PIPELINE, !same))
        return false;
    point->pipeline = pipeline->handle;
    point->pipeline_known = true;
    if (point == &state->points[KILN_BIND_GRAPHICS]) {
        state->pipeline_dynamic = pipeline->dynamic;
        state->dynamic_known &= pipeline->dynamic;
    }
    state->encoder.bind_pipeline(state->encoder.user, pipeline);
    return true;
}

/* Remembers a group's dynamic offsets, and returns whether they are the ones that it had. */
bool kiln_state_keep_offsets(kiln_known_group *known, const kiln_group *group);

/* Sets a group that the cache has room for, with the layout that `point` already follows. `slot` is
 * the group's own, for callers that know it before the group has been loaded. */
KILN_INLINE bool kiln_state_put_group(kiln_state *state, kiln_known_point *point, uint32_t slot,
                                      const kiln_group *group) {
    kiln_known_group *known = &point->groups[slot];
    const bool same_offsets =
        !(group->offset_count | known->offset_count) || kiln_state_keep_offsets(known, group);
    const bool same = known->handle == group->handle && same_offsets && known->known;
    if (!kiln_state_count(state, KILN_STATE_GROUP, !same))
        return false;
    known->handle = group->handle;
    known->known = true;
    state->encoder.bind_group(state->encoder.user, &point->layout, group);
    return true;
}

static inline bool kiln_same_range(const kiln_buffer_range *a, const kiln_buffer_range *b) {
    return a->handle == b->handle && a->offset == b->offset && a->size == b->size;
}

/* `slot` is below KILN_MAX_VERTEX_BUFFERS. */
KILN_INLINE bool kiln_state_put_vertex_buffer(kiln_state *state, uint32_t slot,
                                              const kiln_buffer_range *range) {
    const bool same = kiln_same_range(&state->vertex_buffers[slot], range) &&
                      state->vertex_buffers_known >> slot & 1;
    if (!kiln_state_count(state, KILN_STATE_VERTEX_BUFFER, !same))
        return false;
    state->vertex_buffers[slot] = *range;
    state->vertex_buffers_known |= 1u << slot;
    state->encoder.bind_vertex_buffer(state->encoder.user, slot, range);
    return true;
}

KILN_INLINE bool kiln_state_put_index_buffer(kiln_state *state, const kiln_buffer_range *range,
                                             kiln_index_format format) {
    const bool same = kiln_same_range(&state->index_buffer, range) &&
                      state->index_format == format && format != KILN_INDEX_NONE;
    if (!kiln_state_count(state, KILN_STATE_INDEX_BUFFER, !same))
        return false;
    state->index_buffer = *range;
    state->index_format = format;
    state->encoder.bind_index_buffer(state->encoder.user, range, format);
    return true;
}

#endif
