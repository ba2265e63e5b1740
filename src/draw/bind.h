/* Binding what a batch needs, through the state cache. */
#ifndef KILN_DRAW_BIND_H
#define KILN_DRAW_BIND_H

#include "draw/list.h"
#include "draw/state.h"

/* How many sets of one kind a loop that bound everything for each draw would have made. It is
 * `per_draw` times the draws so far, plus `offset`, so it costs nothing until `per_draw` changes.
 */
typedef struct kiln_demand {
    uint64_t per_draw, offset;
} kiln_demand;

/* Parts of the current state that keep its draws from being drawn. */
enum {
    KILN_LACKS_PIPELINE = 1,
    KILN_LACKS_MATERIAL = 2,
    KILN_LACKS_GEOMETRY = 4
};

#define KILN_NOT_QUICK UINT32_MAX

typedef struct kiln_binder {
    const kiln_stored_pipeline *pipelines;
    const kiln_stored_material *materials;
    const kiln_stored_geometry *geometries;
    const kiln_ranked_mesh *meshes;
    kiln_state *state;
    kiln_state_format format;
    uint64_t draws; /* drawn so far */
    kiln_demand demand[KILN_STATE_KIND_COUNT];
    kiln_state_counts counts_before;

    const kiln_material *shared;
    const kiln_group *shared_groups[KILN_MAX_GROUPS]; /* by slot */
    uint32_t shared_slots;
    const kiln_instance_buffer *instances;
    uint32_t instance_slot;

    uint64_t bound;    /* the last state, as key.h lays it out */
    uint32_t geometry; /* and its kiln_ranked_mesh.geometry */
    bool afresh;       /* neither is to be relied on */
    kiln_break afresh_reason;
    uint32_t lacks;
    kiln_pipeline_binding pipeline;
    const kiln_pipeline_traits *traits;
    /* If the material is only groups, all of which the pipeline takes, its
     * kiln_stored_material.uses. Another that uses the same leaves nothing to bind or undo but
     * those groups. */
    uint32_t quick_uses;
    uint32_t quick_shape; /* likewise the geometry's, if the instances hide none of its buffers */
    bool indexed;

    /* The first id that was not set. */
    const char *missing;
    uint32_t missing_id;
} kiln_binder;

/* `shared` has passed kiln_material_check. */
void kiln_binder_begin(kiln_binder *binder, const kiln_draw_list *list, kiln_state *state,
                       const kiln_material *shared);
/* Takes effect when everything is next bound. */
void kiln_binder_use_instances(kiln_binder *binder, const kiln_instance_buffer *buffer,
                               uint32_t vertex_slot);
/* Adds the sets since the beginning to `sets`, and counts those never tried as skipped. */
void kiln_binder_end(kiln_binder *binder, kiln_state_counts *sets);

/* Binds what differs between the last state and `next`, and returns the first such thing. */
kiln_break kiln_bind(kiln_binder *binder, uint64_t next);

/* For a geometry of kiln_binder.quick_shape. */
KILN_INLINE void kiln_bind_geometry_quickly(const kiln_binder *binder,
                                            const kiln_geometry *geometry) {
    kiln_state *state = binder->state;
    for (uint32_t slot = 0; slot < geometry->vertex_buffer_count; slot++)
        kiln_state_put_vertex_buffer(state, slot, &geometry->vertex_buffers[slot]);
    if (binder->indexed)
        kiln_state_put_index_buffer(state, &geometry->index_buffer, geometry->index_format);
}

/* For the groups of a material that uses kiln_binder.quick_uses. */
KILN_INLINE void kiln_bind_groups_quickly(const kiln_binder *binder, const kiln_group *groups) {
    kiln_state *state = binder->state;
    for (uint32_t slots = binder->quick_uses & KILN_USES_GROUPS; slots; slots &= slots - 1)
        kiln_state_put_group(state, &state->points[KILN_BIND_GRAPHICS], kiln_lowest_bit(slots),
                             groups++);
}

#endif
