/* The state cache. Where an API may disturb a binding, the cache forgets it: forgetting too much
 * costs a bind, and remembering too much costs a wrong picture. */
#include "draw/state.h"

#include "core/memory.h"

#include <string.h>

const char *kiln_state_kind_name(kiln_state_kind kind) {
    static const char *const names[KILN_STATE_KIND_COUNT] = {
        "pipeline", "group", "vertex buffer", "index buffer", "push constants", "dynamic state"};
    return (unsigned)kind < KILN_STATE_KIND_COUNT ? names[kind] : NULL;
}

kiln_state *kiln_state_create(const kiln_allocator *allocator, kiln_error *error) {
    const kiln_allocator chosen = allocator ? *allocator : (kiln_allocator){0};
    kiln_state *state = kiln_allocate_zeroed(&chosen, 1, sizeof *state, error);
    if (state) {
        state->allocator = chosen;
        kiln_state_begin(state, NULL);
    }
    return state;
}

void kiln_state_destroy(kiln_state *state) {
    if (!state)
        return;
    const kiln_allocator allocator = state->allocator;
    kiln_release(&allocator, state, 1, sizeof *state);
}

/* ---- Stand-ins for the calls that the host makes itself ---- */

static void no_pipeline(void *user, const kiln_pipeline_binding *pipeline) {
    (void)user, (void)pipeline;
}

static void no_group(void *user, const kiln_layout *layout, const kiln_group *group) {
    (void)user, (void)layout, (void)group;
}

static void no_vertex_buffer(void *user, uint32_t slot, const kiln_buffer_range *range) {
    (void)user, (void)slot, (void)range;
}

static void no_index_buffer(void *user, const kiln_buffer_range *range, kiln_index_format format) {
    (void)user, (void)range, (void)format;
}

static void no_push(void *user, const kiln_layout *layout, const kiln_push_constants *push) {
    (void)user, (void)layout, (void)push;
}

static void no_dynamic(void *user, const kiln_dynamic *dynamic) {
    (void)user, (void)dynamic;
}

void kiln_state_begin(kiln_state *state, const kiln_encoder *encoder) {
    kiln_encoder own = encoder ? *encoder : (kiln_encoder){0};
    own.bind_pipeline = own.bind_pipeline ? own.bind_pipeline : no_pipeline;
    own.bind_group = own.bind_group ? own.bind_group : no_group;
    own.bind_vertex_buffer = own.bind_vertex_buffer ? own.bind_vertex_buffer : no_vertex_buffer;
    own.bind_index_buffer = own.bind_index_buffer ? own.bind_index_buffer : no_index_buffer;
    own.push_constants = own.push_constants ? own.push_constants : no_push;
    own.set_dynamic = own.set_dynamic ? own.set_dynamic : no_dynamic;
    state->encoder = own;
    kiln_state_invalidate(state);
}

/* ---- Forgetting ---- */

static void forget_groups_from(kiln_known_point *point, unsigned first) {
    for (unsigned slot = first; slot < KILN_MAX_GROUPS; slot++)
        point->groups[slot].known = false;
}

void kiln_state_invalidate_kind(kiln_state *state, kiln_state_kind kind) {
    for (int i = 0; i < KILN_BIND_POINT_COUNT; i++) {
        if (kind == KILN_STATE_PIPELINE)
            state->points[i].pipeline_known = false;
        if (kind == KILN_STATE_GROUP)
            forget_groups_from(&state->points[i], 0);
    }
    if (kind == KILN_STATE_VERTEX_BUFFER)
        state->vertex_buffers_known = 0;
    if (kind == KILN_STATE_INDEX_BUFFER)
        state->index_format = KILN_INDEX_NONE;
    if (kind == KILN_STATE_PUSH_CONSTANTS)
        state->push_known = 0;
    if (kind == KILN_STATE_DYNAMIC) {
        /* The host may have overwritten state that the pipeline holds. */
        state->dynamic_known = 0;
        state->points[KILN_BIND_GRAPHICS].pipeline_known = false;
    }
}

void kiln_state_invalidate(kiln_state *state) {
    for (int kind = 0; kind < KILN_STATE_KIND_COUNT; kind++)
        kiln_state_invalidate_kind(state, (kiln_state_kind)kind);
}

void kiln_state_forget(kiln_state *state, kiln_handle handle) {
    for (int i = 0; i < KILN_BIND_POINT_COUNT; i++) {
        kiln_known_point *point = &state->points[i];
        if (point->pipeline == handle)
            point->pipeline_known = false;
        for (unsigned slot = 0; slot < KILN_MAX_GROUPS; slot++)
            if (point->groups[slot].handle == handle || point->layout.handle == handle)
                point->groups[slot].known = false;
    }
    for (unsigned slot = 0; slot < KILN_MAX_VERTEX_BUFFERS; slot++)
        if (state->vertex_buffers[slot].handle == handle)
            state->vertex_buffers_known &= ~(1u << slot);
    if (state->index_buffer.handle == handle)
        state->index_format = KILN_INDEX_NONE;
    if (state->push_layout.handle == handle)
        state->push_known = 0;
}

/* ---- Layouts ---- */

static bool same_family(const kiln_layout *a, const kiln_layout *b) {
    return a->family && a->family == b->family;
}

static void follow_push_layout(kiln_state *state, const kiln_layout *layout) {
    if (state->push_layout.handle != layout->handle && !same_family(&state->push_layout, layout))
        state->push_known = 0;
    state->push_layout = *layout;
}

/* Moves a bind point to `layout`, keeping only what both layouts agree on. NULL for a bind point
 * that the cache does not know. */
static kiln_known_point *follow_layout(kiln_state *state, const kiln_layout *layout) {
    follow_push_layout(state, layout);
    if (layout->bind_point >= KILN_BIND_POINT_COUNT)
        return NULL;
    kiln_known_point *point = &state->points[layout->bind_point];
    if (point->layout.handle != layout->handle) {
        const unsigned shared = same_family(&point->layout, layout)
                                    ? KILN_MIN(point->layout.shared_groups, layout->shared_groups)
                                    : 0;
        forget_groups_from(point, shared);
    }
    point->layout = *layout;
    return point;
}

/* ---- Setters ---- */

bool kiln_state_set_pipeline(kiln_state *state, const kiln_pipeline_binding *pipeline) {
    kiln_known_point *point = follow_layout(state, &pipeline->layout);
    if (point)
        return kiln_state_put_pipeline(state, point, pipeline);
    state->encoder.bind_pipeline(state->encoder.user, pipeline);
    return kiln_state_count(state, KILN_STATE_PIPELINE, true);
}

bool kiln_state_keep_offsets(kiln_known_group *known, const kiln_group *group) {
    bool same = known->offset_count == group->offset_count;
    known->offset_count = group->offset_count;
    for (uint32_t i = 0; i < group->offset_count; i++) {
        same &= known->offsets[i] == group->offsets[i];
        known->offsets[i] = group->offsets[i];
    }
    return same;
}

bool kiln_state_set_group(kiln_state *state, const kiln_layout *layout, const kiln_group *group) {
    kiln_known_point *point = follow_layout(state, layout);
    if (point && group->slot < KILN_MAX_GROUPS) {
        if (group->offset_count <= KILN_MAX_DYNAMIC_OFFSETS)
            return kiln_state_put_group(state, point, group->slot, group);
        point->groups[group->slot].known = false;
    }
    state->encoder.bind_group(state->encoder.user, layout, group);
    return kiln_state_count(state, KILN_STATE_GROUP, true);
}

bool kiln_state_set_vertex_buffer(kiln_state *state, uint32_t slot,
                                  const kiln_buffer_range *range) {
    if (slot < KILN_MAX_VERTEX_BUFFERS)
        return kiln_state_put_vertex_buffer(state, slot, range);
    state->encoder.bind_vertex_buffer(state->encoder.user, slot, range);
    return kiln_state_count(state, KILN_STATE_VERTEX_BUFFER, true);
}

bool kiln_state_set_index_buffer(kiln_state *state, const kiln_buffer_range *range,
                                 kiln_index_format format) {
    return kiln_state_put_index_buffer(state, range, format);
}

/* Returns whether all the words were known to hold these values. */
static bool remember_push(kiln_state *state, const kiln_push_constants *push) {
    if ((push->offset | push->size) % 4 ||
        (uint64_t)push->offset + push->size > KILN_MAX_PUSH_CONSTANT_BYTES) {
        state->push_known = 0;
        return false;
    }
    bool same = true;
    for (uint32_t byte = 0; byte < push->size; byte += 4) {
        const uint32_t at = (push->offset + byte) / 4;
        uint32_t word;
        memcpy(&word, (const uint8_t *)push->data + byte, sizeof word);
        same = same && state->push_words[at] == word && state->push_stages[at] == push->stages &&
               state->push_known >> at & 1;
        state->push_words[at] = word;
        state->push_stages[at] = push->stages;
        state->push_known |= (uint64_t)1 << at;
    }
    return same;
}

bool kiln_state_set_push_constants(kiln_state *state, const kiln_layout *layout,
                                   const kiln_push_constants *push) {
    follow_push_layout(state, layout);
    if (remember_push(state, push))
        return kiln_state_count(state, KILN_STATE_PUSH_CONSTANTS, false);
    state->encoder.push_constants(state->encoder.user, layout, push);
    return kiln_state_count(state, KILN_STATE_PUSH_CONSTANTS, true);
}

/* Compares only the member in use: the rest of the union may hold anything. */
static bool same_dynamic(const kiln_dynamic *a, const kiln_dynamic *b) {
    const size_t size = a->kind == KILN_DYNAMIC_VIEWPORT          ? sizeof a->viewport
                        : a->kind == KILN_DYNAMIC_SCISSOR         ? sizeof a->scissor
                        : a->kind == KILN_DYNAMIC_BLEND_CONSTANTS ? sizeof a->blend_constants
                        : a->kind == KILN_DYNAMIC_DEPTH_BIAS      ? sizeof a->depth_bias
                                                                  : sizeof a->number;
    const size_t start = offsetof(kiln_dynamic, viewport);
    return memcmp((const uint8_t *)a + start, (const uint8_t *)b + start, size) == 0;
}

bool kiln_state_set_dynamic(kiln_state *state, const kiln_dynamic *dynamic) {
    const bool tracked = (unsigned)dynamic->kind < KILN_DYNAMIC_KIND_COUNT;
    const uint32_t bit = tracked ? 1u << dynamic->kind : 0;
    if (state->dynamic_known & bit && same_dynamic(dynamic, &state->dynamic[dynamic->kind]))
        return kiln_state_count(state, KILN_STATE_DYNAMIC, false);
    if (tracked)
        state->dynamic[dynamic->kind] = *dynamic;
    state->dynamic_known |= bit;
    /* This overwrites state that the pipeline holds, and only binding it again restores that. */
    if (!(state->pipeline_dynamic & bit))
        state->points[KILN_BIND_GRAPHICS].pipeline_known = false;
    state->encoder.set_dynamic(state->encoder.user, dynamic);
    return kiln_state_count(state, KILN_STATE_DYNAMIC, true);
}

kiln_state_counts kiln_state_take_counts(kiln_state *state) {
    const kiln_state_counts counts = state->counts;
    memset(&state->counts, 0, sizeof state->counts);
    return counts;
}
