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
    const kiln_tables *tables;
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

    uint32_t lacks;
    kiln_pipeline_binding pipeline;
    const kiln_pipeline_traits *traits;
    /* A material can be bound by its groups alone if, of these bits, it uses just KILN_USES_SET. */
    uint32_t quick_mask, quick_value;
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

/* Each binds one part of `next`, a state as key.h lays it out. A pipeline needs its material bound
 * after it. */
void kiln_bind_pipeline(kiln_binder *binder, uint64_t next);
void kiln_bind_material(kiln_binder *binder, uint64_t next);
void kiln_bind_geometry(kiln_binder *binder, uint64_t next);

KILN_INLINE void kiln_demand_set(kiln_binder *binder, kiln_state_kind kind, uint64_t per_draw) {
    kiln_demand *demand = &binder->demand[kind];
    if (KILN_UNLIKELY(demand->per_draw != per_draw)) {
        demand->offset += (demand->per_draw - per_draw) * binder->draws;
        demand->per_draw = per_draw;
    }
}

KILN_INLINE uint32_t kiln_material_id(const kiln_state_format *format, uint64_t state) {
    return (uint32_t)((state & kiln_low_mask((unsigned)format->pipeline_shift)) >>
                      format->mesh_bits >> 1);
}

/* For a change of material alone, which is most changes in a sorted frame. */
KILN_INLINE void kiln_bind_next_material(kiln_binder *binder, uint64_t next) {
    const kiln_stored_material *stored =
        (const kiln_stored_material *)binder->tables->materials.items +
        kiln_material_id(&binder->format, next);
    if (KILN_UNLIKELY((stored->uses & binder->quick_mask) != binder->quick_value)) {
        kiln_bind_material(binder, next);
        return;
    }
    const uint32_t count = stored->material.group_count;
    kiln_demand_set(binder, KILN_STATE_GROUP, binder->shared_group_count + count);
    for (uint32_t i = 0; i < count; i++)
        kiln_state_put_group(binder->state, &binder->state->points[KILN_BIND_GRAPHICS],
                             &stored->material.groups[i]);
}

#endif
