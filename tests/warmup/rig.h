/* A warm-up over a back end that only records, with a clock that only the back end moves.
 *
 * An item is a shader number below RIG_SHADERS and a state below RIG_STATES. The back end fails the
 * test if a pipeline is released twice or never, and so does the allocator for memory. */
#ifndef KILN_TESTS_RIG_H
#define KILN_TESTS_RIG_H

#include "warmup/expect.h"

enum {
    RIG_SHADERS = 512,
    RIG_STATES = 3,
    RIG_PIPELINES = 1 << 17,
    RIG_LOG = 256
};

enum {
    CHARACTER_LIT,
    WATER_SURFACE,
    WORLD_FOG
};

#define COUNT(array) ((uint32_t)(sizeof(array) / sizeof *(array)))
#define HOST_FALLBACK ((uint64_t)1 << 40)

typedef struct rig rig;

struct rig {
    kiln_warmup *warmup;
    kiln_catalog *catalog;
    kiln_backend backend;
    kiln_error error;
    test_heap heap;

    /* What the back end does. */
    atomic_int outcomes[RIG_SHADERS]; /* of compiles: kiln_outcome */
    int64_t compile_us[RIG_SHADERS];
    uint32_t prime_us; /* 0 for no priming */
    kiln_outcome prime_outcome, poll_outcome, refine_outcome;
    bool drafts;
    /* Runs first, and the compile goes on if it returns DONE. */
    kiln_outcome (*on_compile)(rig *r, const kiln_request *request, kiln_compiled *compiled);
    void (*on_event)(rig *r, const kiln_event *event);
    void *context;

    /* What happened. */
    atomic_uint compiles, refines, made, alive;
    uint32_t primes;
    uint32_t order[RIG_LOG]; /* shaders, as compiled */
    atomic_bool is_alive[RIG_PIPELINES];
    atomic_llong now_us;
    uint32_t events[KILN_EVENT_UNRECORDED + 1];
    char message[sizeof(kiln_error)]; /* the last event's */

    /* Jobs given to rig_hold_job. */
    void (*run)(void *job);
    void *job;
    uint32_t held_jobs;
};

/* In two steps, for tests that change the back end or expect a failure. */
rig *rig_allocate(void);
bool rig_start(rig *r, kiln_warmup_desc desc);
rig *rig_create(kiln_warmup_desc desc);
rig *rig_deterministic(void);
void rig_destroy(rig *r);

/* A job system that runs nothing until it is told to. */
void rig_hold_job(void *user, void (*run)(void *job), void *job);
void rig_run_jobs(rig *r);

kiln_item rig_item(uint32_t shader, int32_t cost);
kiln_ticket rig_begin(kiln_catalog *catalog, const kiln_item *items, uint32_t count);
/* CharacterLit 3, WaterSurface 2 and WorldFog 4. */
kiln_ticket rig_begin_scene(rig *r);
/* Shaders from `first` on, each at a cost of 1. */
kiln_ticket rig_begin_range(kiln_catalog *catalog, uint32_t first, uint32_t count);

kiln_warmup_report rig_frame(rig *r, int64_t budget);

/* The shader that an item resolves to; -1 for a fallback of the host's and -2 for nothing. */
int rig_shown(const rig *r, const kiln_catalog *catalog, uint32_t item);
uint64_t rig_handle(const kiln_catalog *catalog, uint32_t item);

#endif
