/* The things that bench-draw times. Each keeps its own memory, as it would in a renderer. */
#ifndef KILN_BENCH_DRAW_TRIALS_H
#define KILN_BENCH_DRAW_TRIALS_H

#include "scene.h"

typedef enum trial_kind {
    TRIAL_RADIX,
    TRIAL_RADIX_PREFETCH,
    TRIAL_VQSORT,
    TRIAL_SORT,
    TRIAL_SORT_ANY_VALUES,    /* values that do not ascend */
    TRIAL_FRAME,              /* record, sort, batch and filter */
    TRIAL_FRAME_SINGLY,       /* with a call to record each draw */
    TRIAL_FRAME_LARGE_TABLES, /* ids spread over tables of 4096, and two geometries mixed */
    TRIAL_FRAME_OWN_BUFFERS,
    TRIAL_FRAME_INSTANCES, /* 64 bytes each */
    TRIAL_FRAME_TRANSPARENT,
    TRIAL_RETAINED, /* 5% of the draws get a new state and depth */
    TRIAL_RETAINED_STILL,
    TRIAL_RETAINED_CAMERA, /* every depth changes */
    TRIAL_KIND_COUNT
} trial_kind;

typedef struct trial trial;

trial *trial_create(trial_kind kind, const scene_desc *scene, size_t count,
                    kiln_instructions instructions);
void trial_destroy(trial *subject);

/* Prepares fresh input, runs once, checks the result, and returns the run's nanoseconds a draw. */
double trial_run(trial *subject);

/* What a draw list holds, in bytes a draw. */
double trial_memory(const trial *subject);

#endif
