#include "draw/bind.h"

static void share_group(kiln_binder *binder, const kiln_group *group) {
    binder->shared_groups[group->slot] = group;
    binder->shared_slots |= 1u << group->slot;
}

static void share_pass_groups(kiln_binder *binder) {
    binder->shared_slots = 0;
    for (uint32_t i = 0; i < binder->shared->group_count; i++)
        share_group(binder, &binder->shared->groups[i]);
}

void kiln_binder_begin(kiln_binder *binder, const kiln_draw_list *list, kiln_state *state,
                       const kiln_material *shared) {
    *binder = (kiln_binder){.pipelines = list->tables.pipelines.items,
                            .materials = list->tables.materials.items,
                            .geometries = list->tables.geometries.items,
                            .meshes = list->tables.ranked.items,
                            .state = state,
                            .format = list->layers[0].format.state,
                            .counts_before = state->counts,
                            .shared = shared};
    binder->demand[KILN_STATE_PIPELINE].per_draw = 1;
    share_pass_groups(binder);
}

void kiln_binder_use_instances(kiln_binder *binder, const kiln_instance_buffer *buffer,
                               uint32_t vertex_slot) {
    share_pass_groups(binder);
    if (buffer->group.handle)
        share_group(binder, &buffer->group);
    binder->instances = buffer->vertex_buffer.handle ? buffer : NULL;
    binder->instance_slot = vertex_slot;
}

void kiln_binder_end(kiln_binder *binder, kiln_state_counts *sets) {
    kiln_state_counts *counts = &binder->state->counts;
    for (int kind = 0; kind < KILN_STATE_KIND_COUNT; kind++) {
        const kiln_demand *asked = &binder->demand[kind];
        const uint64_t wanted = asked->per_draw * binder->draws + asked->offset;
        const uint64_t applied = counts->applied[kind] - binder->counts_before.applied[kind];
        const uint64_t skipped = wanted > applied ? wanted - applied : 0;
        counts->skipped[kind] = binder->counts_before.skipped[kind] + skipped;
        sets->applied[kind] += applied;
        sets->skipped[kind] += skipped;
    }
}

static void demand(kiln_binder *binder, kiln_state_kind kind, uint64_t per_draw) {
    kiln_demand *sets = &binder->demand[kind];
    if (sets->per_draw != per_draw) {
        sets->offset += (sets->per_draw - per_draw) * binder->draws;
        sets->per_draw = per_draw;
    }
}

/* Notes whether `part` is there to draw with, and returns that. */
static bool have(kiln_binder *binder, uint32_t part, bool set, const char *what, uint32_t id) {
    binder->lacks = set ? binder->lacks & ~part : binder->lacks | part;
    if (!set && !binder->missing) {
        binder->missing = what;
        binder->missing_id = id;
    }
    return set;
}

static bool same_traits(const kiln_pipeline_traits *a, const kiln_pipeline_traits *b) {
    return a->dynamic == b->dynamic && a->family == b->family &&
           a->shared_groups == b->shared_groups && a->unused_groups == b->unused_groups &&
           a->no_push_constants == b->no_push_constants;
}

/* Returns whether everything else that was bound still holds. */
static bool bind_pipeline(kiln_binder *binder, uint32_t id) {
    const kiln_stored_pipeline *stored = &binder->pipelines[id];
    const bool had_one = !binder->afresh && !(binder->lacks & KILN_LACKS_PIPELINE);
    if (!have(binder, KILN_LACKS_PIPELINE, stored->set, "pipeline", id))
        return false;
    const kiln_pipeline_table *table = stored->table;
    const kiln_pipeline pipeline = table ? kiln_resolve(table, stored->item) : stored->pipeline;
    if (!pipeline.handle) {
        binder->lacks |= KILN_LACKS_PIPELINE;
        return false;
    }
    const kiln_pipeline_traits *traits =
        table && !table->live ? &stored->fallback_traits : &stored->traits;
    kiln_state *state = binder->state;
    binder->pipeline.handle = pipeline.handle;
    if (had_one && pipeline.layout == binder->pipeline.layout.handle &&
        same_traits(traits, binder->traits)) {
        kiln_state_put_pipeline(state, &state->points[KILN_BIND_GRAPHICS], &binder->pipeline);
        return traits->dynamic || !binder->demand[KILN_STATE_DYNAMIC].per_draw;
    }
    binder->traits = traits;
    binder->pipeline.layout =
        (kiln_layout){pipeline.layout, traits->family, traits->shared_groups, KILN_BIND_GRAPHICS};
    binder->pipeline.dynamic = traits->dynamic;
    kiln_state_set_pipeline(state, &binder->pipeline);
    return false;
}

/* ---- Materials: each part is the material's, or else the pass's ---- */

static void bind_groups(kiln_binder *binder, const kiln_stored_material *stored) {
    const uint32_t taken = ~(uint32_t)binder->traits->unused_groups;
    const uint32_t own = stored->uses & KILN_USES_GROUPS;
    const kiln_group *next_own = stored->material.groups;
    uint32_t count = 0;
    for (uint32_t slots = own | binder->shared_slots; slots; slots &= slots - 1) {
        const unsigned slot = kiln_lowest_bit(slots);
        const kiln_group *group = own >> slot & 1 ? next_own++ : binder->shared_groups[slot];
        if (!(taken >> slot & 1))
            continue;
        kiln_state_put_group(binder->state, &binder->state->points[KILN_BIND_GRAPHICS], slot,
                             group);
        count++;
    }
    demand(binder, KILN_STATE_GROUP, count);
}

static void bind_push_constants(kiln_binder *binder, const kiln_material *material) {
    const kiln_push_constants *own = &material->push_constants;
    const kiln_push_constants *shared = &binder->shared->push_constants;
    const bool covered = own->stages == shared->stages && own->offset <= shared->offset &&
                         own->offset + own->size >= shared->offset + shared->size;
    const bool push_shared = shared->size && !covered && !binder->traits->no_push_constants;
    const bool push_own = own->size && !binder->traits->no_push_constants;
    if (push_shared)
        kiln_state_set_push_constants(binder->state, &binder->pipeline.layout, shared);
    if (push_own)
        kiln_state_set_push_constants(binder->state, &binder->pipeline.layout, own);
    demand(binder, KILN_STATE_PUSH_CONSTANTS, (uint64_t)push_shared + push_own);
}

/* Sets those of the kinds in `*wanted` that are provided, takes them out of it, and counts them. */
static uint32_t set_provided(kiln_state *state, const kiln_dynamic *provided, uint32_t count,
                             uint32_t *wanted, bool mirrored) {
    uint32_t set = 0;
    for (uint32_t i = 0; i < count; i++) {
        const kiln_dynamic *dynamic = &provided[i];
        if (!(*wanted >> dynamic->kind & 1))
            continue;
        if (dynamic->kind == KILN_DYNAMIC_FRONT_FACE)
            kiln_state_set_dynamic(state, &(kiln_dynamic){.kind = KILN_DYNAMIC_FRONT_FACE,
                                                          .number = !dynamic->number == mirrored});
        else
            kiln_state_set_dynamic(state, dynamic);
        *wanted ^= 1u << dynamic->kind;
        set++;
    }
    return set;
}

static void bind_dynamic(kiln_binder *binder, const kiln_material *material, bool mirrored) {
    static const kiln_dynamic counter_clockwise = {.kind = KILN_DYNAMIC_FRONT_FACE, .number = 0};
    const kiln_material *shared = binder->shared;
    kiln_state *state = binder->state;
    const uint32_t stated = binder->traits->dynamic;
    uint32_t wanted = stated ? stated : UINT32_MAX;
    uint32_t count =
        set_provided(state, material->dynamic, material->dynamic_count, &wanted, mirrored);
    count += set_provided(state, shared->dynamic, shared->dynamic_count, &wanted, mirrored);
    if (stated)
        count += set_provided(state, &counter_clockwise, 1, &wanted, mirrored);
    demand(binder, KILN_STATE_DYNAMIC, count);
}

KILN_NOINLINE static void bind_material(kiln_binder *binder, const kiln_stored_material *stored,
                                        bool mirrored) {
    const uint32_t id = (uint32_t)(stored - binder->materials);
    binder->quick_uses = KILN_NOT_QUICK;
    if (!have(binder, KILN_LACKS_MATERIAL, stored->uses != 0, "material", id) ||
        binder->lacks & KILN_LACKS_PIPELINE)
        return;
    bind_groups(binder, stored);
    bind_push_constants(binder, &stored->material);
    bind_dynamic(binder, &stored->material, mirrored);
    if (stored->uses & KILN_USES_GROUPS &&
        !(stored->uses & (KILN_USES_MORE | (binder->traits->unused_groups & KILN_USES_GROUPS))))
        binder->quick_uses = stored->uses;
}

/* `tagged` is a kiln_ranked_mesh.geometry. */
static void bind_geometry(kiln_binder *binder, uint32_t tagged) {
    const uint32_t id = tagged & KILN_ID_MASK;
    binder->geometry = tagged;
    if (!have(binder, KILN_LACKS_GEOMETRY, !(tagged & KILN_MESH_UNSET), "mesh", id) ||
        !have(binder, KILN_LACKS_GEOMETRY, binder->geometries[id].shape != 0, "geometry", id))
        return;
    const kiln_geometry *geometry = &binder->geometries[id].geometry;
    kiln_state *state = binder->state;
    const uint32_t count = geometry->vertex_buffer_count;
    const uint32_t instance_slot = binder->instances ? binder->instance_slot : UINT32_MAX;
    binder->quick_shape = instance_slot < count ? KILN_NOT_QUICK : binder->geometries[id].shape;
    for (uint32_t slot = 0; slot < count; slot++)
        if (slot != instance_slot)
            kiln_state_put_vertex_buffer(state, slot, &geometry->vertex_buffers[slot]);
    if (binder->instances)
        kiln_state_put_vertex_buffer(state, instance_slot, &binder->instances->vertex_buffer);
    binder->indexed = geometry->index_format != KILN_INDEX_NONE;
    if (binder->indexed)
        kiln_state_put_index_buffer(state, &geometry->index_buffer, geometry->index_format);
    demand(binder, KILN_STATE_VERTEX_BUFFER, count + (binder->instances && instance_slot >= count));
    demand(binder, KILN_STATE_INDEX_BUFFER, binder->indexed);
}

kiln_break kiln_bind(kiln_binder *binder, uint64_t next) {
    const kiln_state_format *format = &binder->format;
    const uint64_t change =
        binder->afresh ? UINT64_MAX : (next ^ binder->bound) >> format->mesh_bits;
    const bool new_pipeline = change >> (format->pipeline_shift - format->mesh_bits) != 0;
    const uint32_t geometry =
        binder->meshes[next & kiln_low_mask((unsigned)format->mesh_bits)].geometry;
    const bool new_geometry = binder->afresh || geometry != binder->geometry;
    const kiln_break reason = binder->afresh ? binder->afresh_reason
                              : new_pipeline ? KILN_BREAK_PIPELINE
                              : change > 1   ? KILN_BREAK_MATERIAL
                              : change       ? KILN_BREAK_MIRRORED
                              : new_geometry ? KILN_BREAK_GEOMETRY
                                             : KILN_BREAK_MESH;
    if (change) {
        const kiln_stored_material *material =
            binder->materials +
            ((next & kiln_low_mask((unsigned)format->pipeline_shift)) >> format->mesh_bits >> 1);
        const bool holds =
            !new_pipeline || bind_pipeline(binder, (uint32_t)(next >> format->pipeline_shift));
        if (holds && !(change & 1) && material->uses == binder->quick_uses)
            kiln_bind_groups_quickly(binder, material->material.groups);
        else
            bind_material(binder, material, next >> format->mesh_bits & 1);
    }
    if (new_geometry)
        bind_geometry(binder, geometry);
    binder->bound = next;
    binder->afresh = false;
    return reason;
}
