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
    /* A material can be bound by its groups alone if, of these bits, it uses just KILN_USES_SET. */
    uint32_t quick_mask;
    uint32_t shared_group_count; /* that the pipeline takes */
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

KILN_INLINE void kiln_demand_set(kiln_binder *binder, kiln_state_kind kind, uint64_t per_draw) {
    kiln_demand *demand = &binder->demand[kind];
    if (KILN_UNLIKELY(demand->per_draw != per_draw)) {
        demand->offset += (demand->per_draw - per_draw) * binder->draws;
        demand->per_draw = per_draw;
    }
}

KILN_INLINE const kiln_stored_material *kiln_material_of(const kiln_binder *binder,
                                                         uint64_t state) {
    const kiln_state_format *format = &binder->format;
    return binder->materials +
           ((state & kiln_low_mask((unsigned)format->pipeline_shift)) >> format->mesh_bits >> 1);
}

KILN_INLINE uint32_t kiln_geometry_of(const kiln_binder *binder, uint64_t state) {
    return binder->meshes[state & kiln_low_mask((unsigned)binder->format.mesh_bits)].geometry;
}

/* Binds a material that is only groups, in place of another such, which leaves nothing else to bind
 * or to undo. Returns false, having done nothing, in any other case. */
KILN_INLINE bool kiln_bind_quickly(kiln_binder *binder, const kiln_stored_material *stored) {
    if (KILN_UNLIKELY((stored->uses & binder->quick_mask) != KILN_USES_SET))
        return false;
    const kiln_group *group = stored->material.groups;
    uint32_t count = stored->material.group_count;
    kiln_state *state = binder->state;
    kiln_demand_set(binder, KILN_STATE_GROUP, binder->shared_group_count + count);
    for (; count; count--)
        kiln_state_put_group(state, &state->points[KILN_BIND_GRAPHICS], group++);
    return true;
}

#endif
