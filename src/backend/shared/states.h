/* A back end's render states, numbered by content. Safe on any thread. */
#ifndef KILN_BACKEND_STATES_H
#define KILN_BACKEND_STATES_H

#include "warmup/map.h"
#include "warmup/thread.h"

#include <shaderkiln/backend.h>
#include <shaderkiln/state.h>

/* The first member of a back end's own state. What follows it is compared as bytes, so it holds no
 * pointer into itself, and its padding stays zero. */
typedef struct kiln_state_head {
    kiln_map_node node;
    uint32_t id;
    char name[64];
} kiln_state_head;

typedef struct kiln_states {
    kiln_mutex mutex;
    const kiln_allocator *allocator;
    size_t size; /* of one state */
    kiln_state_head **by_id;
    size_t capacity;
    kiln_map by_content;
} kiln_states;

void kiln_states_init(kiln_states *states, const kiln_allocator *allocator, size_t size);
void kiln_states_release(kiln_states *states);

/* Checks a description and copies it into a zeroed state. */
typedef bool kiln_state_filler(void *state, const void *desc, kiln_error *error);

/* Gives the number of a new state, or of an equal one from before. `name` may be NULL. */
bool kiln_states_add(kiln_states *states, const char *name, kiln_state_filler *fill,
                     const void *desc, uint32_t *id, kiln_error *error);

/* Both give NULL for a number that was never given out. A state never changes or moves. */
const void *kiln_states_at(kiln_states *states, uint32_t id, kiln_error *error);
const char *kiln_states_name(kiln_states *states, uint32_t id);

/* For fillers: fails unless `array` is there and its `count` of `what` is at most `most`. */
bool kiln_check_array(const void *array, size_t count, size_t most, const char *what,
                      kiln_error *error);

/* For fillers: puts the handle of each of a description's prime_groups at its slot. */
bool kiln_handles_by_slot(const kiln_group *groups, uint32_t count,
                          kiln_handle handles[KILN_MAX_GROUPS], kiln_error *error);

/* For an API that has just these: one compute stage, or a vertex stage and maybe a fragment stage.
 */
bool kiln_check_plain_stages(const kiln_program *program, bool *compute, kiln_error *error);

static inline bool kiln_chosen(kiln_choice choice, bool automatically) {
    return choice == KILN_CHOICE_AUTO ? automatically : choice == KILN_CHOICE_ON;
}

#endif
