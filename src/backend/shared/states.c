#include "backend/shared/states.h"

#include "core/error.h"
#include "core/memory.h"

#include <stdio.h>

void kiln_states_init(kiln_states *states, const kiln_allocator *allocator, size_t size) {
    *states = (kiln_states){.allocator = allocator, .size = size};
    kiln_mutex_init(&states->mutex);
}

void kiln_states_release(kiln_states *states) {
    for (size_t i = 0; i < states->by_content.count; i++)
        kiln_release(states->allocator, states->by_id[i], 1, states->size);
    kiln_release(states->allocator, states->by_id, states->capacity, sizeof *states->by_id);
    kiln_map_release(&states->by_content, states->allocator);
    kiln_mutex_destroy(&states->mutex);
}

/* Gives the state that is kept: this one, an equal one from before, or NULL. */
static const kiln_state_head *intern(kiln_states *states, kiln_state_head *state,
                                     kiln_error *error) {
    kiln_map *map = &states->by_content;
    state->node.key = kiln_hash128(state + 1, states->size - sizeof *state);
    kiln_lock(&states->mutex);
    const kiln_state_head *kept = (kiln_state_head *)kiln_map_find(map, state->node.key);
    if (!kept && kiln_map_reserve(map, states->allocator, 1, error) &&
        kiln_reserve(states->allocator, &states->by_id, &states->capacity, map->count + 1,
                     sizeof *states->by_id, error)) {
        state->id = (uint32_t)map->count;
        kept = states->by_id[state->id] = state;
        kiln_map_insert(map, &state->node);
    }
    kiln_unlock(&states->mutex);
    return kept;
}

bool kiln_states_add(kiln_states *states, const char *name, kiln_state_filler *fill,
                     const void *desc, uint32_t *id, kiln_error *error) {
    kiln_state_head *made = kiln_allocate_zeroed(states->allocator, 1, states->size, error);
    if (!made)
        return false;
    snprintf(made->name, sizeof made->name, "%s", name ? name : "");
    const kiln_state_head *kept = NULL;
    kiln_error cause = {0};
    if (fill(made, desc, &cause))
        kept = intern(states, made, error);
    else
        kiln_error_set(error, cause.code, "state '%s': %s", made->name, cause.message);
    if (kept)
        *id = kept->id;
    if (kept != made)
        kiln_release(states->allocator, made, 1, states->size);
    return kept != NULL;
}

const void *kiln_states_at(kiln_states *states, uint32_t id, kiln_error *error) {
    kiln_lock(&states->mutex);
    const kiln_state_head *state = id < states->by_content.count ? states->by_id[id] : NULL;
    kiln_unlock(&states->mutex);
    if (!state)
        kiln_error_set(error, KILN_ERROR_NOT_FOUND, "the back end has no state %u", id);
    return state;
}

const char *kiln_states_name(kiln_states *states, uint32_t id) {
    const kiln_state_head *state = kiln_states_at(states, id, NULL);
    return state ? state->name : NULL;
}

bool kiln_check_array(const void *array, size_t count, size_t most, const char *what,
                      kiln_error *error) {
    if (count > most)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "it has %zu %s, and at most %zu fit", count, what,
                         most);
    return !count || array ||
           KILN_FAIL(error, KILN_ERROR_ARGUMENT, "it counts %zu %s, but points to none", count,
                     what);
}

bool kiln_handles_by_slot(const kiln_group *groups, uint32_t count,
                          kiln_handle handles[KILN_MAX_GROUPS], kiln_error *error) {
    if (!kiln_check_array(groups, count, KILN_MAX_GROUPS, "prime groups", error))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (groups[i].slot >= KILN_MAX_GROUPS)
            return KILN_FAIL(error, KILN_ERROR_LIMIT, "a prime group's slot %u is not below %d",
                             groups[i].slot, KILN_MAX_GROUPS);
        handles[groups[i].slot] = groups[i].handle;
    }
    return true;
}

bool kiln_check_plain_stages(const kiln_program *program, bool *compute, kiln_error *error) {
    uint32_t stages = 0;
    for (uint32_t i = 0; i < program->stage_count; i++)
        stages |= 1u << program->stages[i].stage;
    *compute = stages == 1u << KILN_STAGE_COMPUTE;
    if (!stages)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "this back end needs a catalog with a pack");
    return *compute || (stages & ~(1u << KILN_STAGE_FRAGMENT)) == 1u << KILN_STAGE_VERTEX ||
           KILN_FAIL(error, KILN_ERROR_UNSUPPORTED,
                     "its stages make no pipeline here, which takes a vertex stage with or without "
                     "a fragment stage, or one compute stage");
}
