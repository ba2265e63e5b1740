/* What driver work has cost, and so what it will cost. */
#ifndef KILN_WARMUP_COSTS_H
#define KILN_WARMUP_COSTS_H

#include "warmup/stored.h"

typedef enum kiln_work {
    KILN_WORK_COMPILE,
    KILN_WORK_REFINE,
    KILN_WORK_PRIME,
    KILN_WORK_COUNT
} kiln_work;

/* One pipeline's last measurements; 0 where there is none. */
typedef struct kiln_cost {
    uint64_t key; /* never 0, and the same in every run */
    uint32_t us[KILN_WORK_COUNT];
} kiln_cost;

/* Running means of what was expected and of what was then measured. Their ratio corrects every
 * estimate within a few pipelines when, say, the driver's cache turns out warm. */
typedef struct kiln_trend {
    float expected, measured;
} kiln_trend;

/* Start it zeroed. It holds about 260,000 pipelines, and then newer ones displace older. */
typedef struct kiln_costs {
    kiln_cost *slots;
    size_t capacity, count;
    kiln_trend trends[KILN_WORK_COUNT][2]; /* for pipelines never measured, and for the others */
} kiln_costs;

bool kiln_costs_reserve(kiln_costs *costs, const kiln_allocator *allocator, size_t count,
                        kiln_error *error);
void kiln_costs_release(kiln_costs *costs, const kiln_allocator *allocator);

kiln_cost kiln_costs_find(const kiln_costs *costs, uint64_t key);

/* In microseconds, and at least 1. `weight` is the item's own cost. */
int64_t kiln_costs_estimate(const kiln_costs *costs, const kiln_cost *cost, kiln_work work,
                            int32_t weight);

/* Updates `cost` too. Needs an earlier reserve. */
void kiln_costs_learn(kiln_costs *costs, kiln_cost *cost, kiln_work work, int32_t weight,
                      int64_t us);

/* Fails only for want of memory: anything unusable in storage is ignored. */
bool kiln_costs_load(kiln_costs *costs, const kiln_allocator *allocator,
                     const kiln_backend *backend, kiln_error *error);

/* In two steps, so that no lock need be held while a file is written. */
bool kiln_costs_snapshot(const kiln_costs *costs, const kiln_allocator *allocator,
                         kiln_stored *snapshot, kiln_error *error);
bool kiln_costs_save(const kiln_stored *snapshot, const kiln_backend *backend, kiln_error *error);

#endif
