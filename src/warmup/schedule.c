/* Spending the budget: what may start, and on which thread. */
#include "core/error.h"
#include "core/memory.h"
#include "warmup/gate.h"

enum {
    LONG_RUN = 32 /* of cached results */
};

static kiln_unit *first_in(kiln_warmup *warmup, kiln_phase phase) {
    return KILN_FIRST(&warmup->phases[phase], kiln_unit, link);
}

/* Needs no mutex. */
static int64_t now(const kiln_warmup *warmup) {
    if (!kiln_is_timed(warmup))
        return 0;
    return warmup->desc.clock ? warmup->desc.clock(warmup->desc.user) : kiln_clock_us();
}

/* ---- The budget ---- */

void kiln_schedule_grant(kiln_warmup *warmup, int64_t budget) {
    warmup->budget = warmup->remaining = budget;
    warmup->period++;
    warmup->started = false;
}

static int64_t estimate(const kiln_warmup *warmup, const kiln_unit *unit, kiln_work work) {
    return kiln_is_timed(warmup)
               ? kiln_costs_estimate(&warmup->costs, &unit->cost, work, unit->weight)
               : unit->weight;
}

static bool affordable(const kiln_warmup *warmup, int64_t cost) {
    return !warmup->detaching && warmup->budget > 0 &&
           (cost <= warmup->remaining || !warmup->started);
}

static void charge(kiln_warmup *warmup, kiln_unit *unit, int64_t cost, int64_t allowed) {
    warmup->remaining -= cost;
    warmup->started = true;
    unit->charged = cost;
    unit->charged_period = warmup->period;
    unit->allowed = allowed;
    unit->measured = 0;
    if (!kiln_is_timed(warmup)) {
        warmup->report.used += cost;
        warmup->report.overruns += cost > allowed;
    }
}

/* Replaces the estimate that was charged by what was measured. */
static void settle(kiln_warmup *warmup, kiln_unit *unit, kiln_work work, bool succeeded) {
    if (!kiln_is_timed(warmup))
        return;
    const int64_t us = unit->measured > 0 ? unit->measured : 1;
    if (unit->charged_period == warmup->period)
        warmup->remaining += unit->charged - us;
    warmup->report.used += us;
    warmup->report.overruns += us > unit->allowed;
    if (succeeded)
        kiln_costs_learn(&warmup->costs, &unit->cost, work, unit->weight, us);
}

static int64_t prime_budget(const kiln_warmup *warmup) {
    const bool capped = warmup->desc.workers && !warmup->focus;
    return capped && warmup->budget > warmup->desc.prime_budget_us ? warmup->desc.prime_budget_us
                                                                   : warmup->budget;
}

/* Priming is first come, first served. Compiles stay only two frames ahead of it, or a catalog
 * whose priority is raised would wait behind everything that had compiled. */
static bool priming_is_behind(kiln_warmup *warmup) {
    const size_t backlog = warmup->phase_counts[KILN_PHASE_COMPILED];
    if (!kiln_is_timed(warmup) || backlog <= warmup->desc.workers)
        return false;
    const int64_t each = estimate(warmup, first_in(warmup, KILN_PHASE_COMPILED), KILN_WORK_PRIME);
    return (int64_t)backlog * each / 2 > prime_budget(warmup);
}

/* Only when nothing else waits, and never beside a catalog's first frame, which has enough to do.
 */
static bool may_refine(const kiln_warmup *warmup) {
    return !warmup->focus && !warmup->unsettled && kiln_list_empty(&warmup->complete) &&
           warmup->frame > warmup->published_frame;
}

/* The unit whose turn it is, if it fits the budget. */
static kiln_unit *next_to_admit(kiln_warmup *warmup, int64_t *cost) {
    kiln_generation *generation = warmup->focus;
    if (!generation && warmup->queue.count)
        generation = warmup->queue.heap[0];
    const kiln_entry *entry =
        generation ? KILN_FIRST(&generation->waiting, kiln_entry, link) : NULL;
    kiln_unit *unit = NULL;
    if (entry) {
        unit = entry->unit;
        unit->weight = entry->cost;
    } else if (may_refine(warmup)) {
        unit = first_in(warmup, KILN_PHASE_DRAFT);
    }
    if (!unit || priming_is_behind(warmup))
        return NULL;
    *cost = estimate(warmup, unit, entry ? KILN_WORK_COMPILE : KILN_WORK_REFINE);
    return affordable(warmup, *cost) ? unit : NULL;
}

static bool admit(kiln_warmup *warmup) {
    int64_t cost;
    kiln_unit *unit = next_to_admit(warmup, &cost);
    if (!unit)
        return false;
    charge(warmup, unit, cost, warmup->budget);
    kiln_unit_admit(warmup, unit);
    return true;
}

/* ---- Compiling ---- */

/* In deterministic mode the owner admits, so that what starts does not depend on timing. */
static bool workers_admit(const kiln_warmup *warmup) {
    return kiln_is_timed(warmup) || warmup->focus;
}

static kiln_unit *take(kiln_warmup *warmup, bool may_admit) {
    if (may_admit && !warmup->phase_counts[KILN_PHASE_ADMITTED])
        admit(warmup);
    return warmup->detaching ? NULL : first_in(warmup, KILN_PHASE_ADMITTED);
}

/* Whether enough threads are already taking pipelines from the driver's cache. One that has been
 * overtaken many times must be compiling after all, and does not count. */
static bool crowded(const kiln_warmup *warmup) {
    if (!warmup->backend.cached_workers || warmup->until_warm)
        return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i <= warmup->desc.workers; i++)
        count +=
            warmup->workers[i].compiling && warmup->finished - warmup->workers[i].began < LONG_RUN;
    return count >= warmup->backend.cached_workers;
}

static bool wants_compiler(kiln_warmup *warmup) {
    int64_t cost;
    return (warmup->phase_counts[KILN_PHASE_ADMITTED] ||
            (workers_admit(warmup) && next_to_admit(warmup, &cost))) &&
           !crowded(warmup);
}

static bool wants_releaser(kiln_warmup *warmup) {
    return !warmup->releasing && kiln_products_due(warmup, KILN_BY_WORKER, warmup->frame);
}

/* Starts one job. Each job starts the next, so the owner pays for one wake-up at most. */
static void recruit(kiln_warmup *warmup) {
    if (warmup->detaching || warmup->jobs_queued || warmup->jobs_running >= warmup->desc.workers ||
        !(wants_releaser(warmup) || wants_compiler(warmup)))
        return;
    warmup->jobs_queued++;
    kiln_unlock(&warmup->mutex);
    if (warmup->pool)
        kiln_pool_request(warmup->pool);
    else
        warmup->desc.submit(warmup->desc.user, kiln_warmup_job, warmup);
    kiln_lock(&warmup->mutex);
}

static void fail(kiln_warmup *warmup, kiln_unit *unit, kiln_outcome outcome, kiln_error *error) {
    error->message[sizeof error->message - 1] = 0;
    if (error->code == KILN_OK)
        error->code = KILN_ERROR_BACKEND;
    if (!error->message[0])
        kiln_error_append(error, "the back end gave no reason");
    if (outcome == KILN_OUTCOME_DEVICE_LOST && !warmup->lost) {
        warmup->lost = warmup->detaching = true;
        kiln_error_set(&warmup->loss, KILN_ERROR_BACKEND, "the device was lost: %s",
                       error->message);
    }
    kiln_unit_failed(warmup, unit, error);
}

/* Clearing the whole message would cost more than a cached pipeline does. */
static void clear(kiln_error *error) {
    error->code = KILN_OK;
    error->message[0] = 0;
}

/* Needs no mutex. */
static kiln_outcome call_backend(const kiln_backend *backend, kiln_request *request,
                                 const kiln_product *draft, kiln_compiled *compiled,
                                 kiln_error *error) {
    if (draft)
        return backend->refine(backend->user, &draft->compiled, compiled, error);
    if (request->pack && !kiln_pack_lookup(request->pack, &request->variant, backend->target,
                                           &request->program, error))
        return KILN_OUTCOME_FAILED;
    return backend->compile(backend->user, request, compiled, error);
}

static void park(kiln_warmup *warmup, kiln_unit *unit, kiln_worker *awaited) {
    kiln_unit_move(warmup, unit, awaited->compiling ? KILN_PHASE_PARKED : KILN_PHASE_ADMITTED);
    if (awaited->compiling)
        kiln_list_append(&awaited->parked, &unit->link);
}

static void compile(kiln_warmup *warmup, kiln_unit *unit, uint32_t number) {
    const kiln_entry *user = KILN_CONTAINER(unit->users.next, kiln_entry, use);
    const kiln_product *draft = unit->current;
    kiln_request request = {.pack = draft ? NULL : user->generation->pack,
                            .variant = user->key.variant,
                            .state = user->key.state,
                            .worker = number};
    if (request.pack && user->supplied) {
        kiln_variant_carry(request.pack, &user->key.variant, user->supplied, &request.variant,
                           NULL);
        request.pack = user->supplied;
    }
    kiln_worker *worker = &warmup->workers[number];
    worker->pack = request.pack;
    worker->began = warmup->finished;
    worker->compiling = unit->held = true;
    kiln_unit_move(warmup, unit, KILN_PHASE_RUNNING);
    recruit(warmup);

    kiln_unlock(&warmup->mutex);
    kiln_error error;
    clear(&error);
    kiln_product *product =
        kiln_allocate_zeroed(&warmup->desc.allocator, 1, sizeof *product, &error);
    const int64_t start = now(warmup);
    const kiln_outcome outcome =
        product ? call_backend(&warmup->backend, &request, draft, &product->compiled, &error)
                : KILN_OUTCOME_FAILED;
    const int64_t elapsed = now(warmup) - start;
    const uint32_t awaits = product ? product->compiled.awaits : 0;
    if (outcome != KILN_OUTCOME_DONE)
        kiln_release(&warmup->desc.allocator, product, 1, sizeof *product);
    kiln_lock(&warmup->mutex);

    unit->measured += elapsed;
    if (outcome == KILN_OUTCOME_PENDING && awaits != number && awaits <= warmup->desc.workers) {
        park(warmup, unit, &warmup->workers[awaits]);
    } else {
        warmup->finished++;
        if (outcome != KILN_OUTCOME_DONE || !product->compiled.cached)
            warmup->until_warm = LONG_RUN;
        else if (warmup->until_warm)
            warmup->until_warm--;
        settle(warmup, unit, draft ? KILN_WORK_REFINE : KILN_WORK_COMPILE,
               outcome == KILN_OUTCOME_DONE);
        if (outcome == KILN_OUTCOME_DONE)
            kiln_unit_compiled(warmup, unit, product);
        else
            fail(warmup, unit, outcome, &error);
    }
    worker->pack = NULL;
    worker->compiling = unit->held = false;
    kiln_unit_collect(warmup, unit);
    while (!kiln_list_empty(&worker->parked))
        kiln_unit_move(warmup, KILN_CONTAINER(worker->parked.next, kiln_unit, link),
                       KILN_PHASE_ADMITTED);
}

void kiln_schedule_work(kiln_warmup *warmup) {
    uint32_t number = 1;
    while (warmup->workers[number].taken)
        number++;
    warmup->workers[number].taken = true;
    for (;;) {
        if (wants_releaser(warmup)) {
            warmup->releasing = true;
            recruit(warmup);
            kiln_products_release(warmup, KILN_BY_WORKER, warmup->frame, SIZE_MAX);
            warmup->releasing = false;
        }
        kiln_unit *unit = crowded(warmup) ? NULL : take(warmup, workers_admit(warmup));
        if (!unit)
            break;
        compile(warmup, unit, number);
        if (warmup->focus)
            kiln_condition_signal(&warmup->progressed);
    }
    warmup->workers[number].taken = false;
}

/* ---- Priming, on the owning thread ---- */

/* Starts a unit's priming, or asks after it. Returns false if it is still under way. */
static bool advance_priming(kiln_warmup *warmup, kiln_unit *unit, int64_t timeout_us) {
    const kiln_backend *backend = &warmup->backend;
    const bool starting = unit->phase == KILN_PHASE_COMPILED;
    kiln_compiled *compiled = &unit->next->compiled;
    kiln_error error;
    clear(&error);
    unit->held = unit->next->priming = true;
    kiln_unlock(&warmup->mutex);
    const int64_t start = now(warmup);
    const kiln_outcome outcome = starting
                                     ? backend->prime(backend->user, compiled, &error)
                                     : backend->poll(backend->user, compiled, timeout_us, &error);
    const int64_t elapsed = now(warmup) - start;
    kiln_lock(&warmup->mutex);
    unit->held = false;

    if (starting)
        unit->measured = elapsed;
    const bool broke = outcome == KILN_OUTCOME_FAILED || outcome == KILN_OUTCOME_DEVICE_LOST;
    const bool primed = !starting && outcome == KILN_OUTCOME_DONE;
    if (broke || primed) {
        unit->measured += compiled->prime_us;
        settle(warmup, unit, KILN_WORK_PRIME, primed);
    }
    if (broke)
        fail(warmup, unit, outcome, &error);
    else if (primed)
        kiln_unit_primed(warmup, unit);
    else if (starting)
        kiln_unit_move(warmup, unit, KILN_PHASE_PRIMING);
    kiln_unit_collect(warmup, unit);
    return broke || primed;
}

static void poll_priming(kiln_warmup *warmup, int64_t timeout_us) {
    for (kiln_unit *unit; !warmup->detaching && (unit = first_in(warmup, KILN_PHASE_PRIMING));)
        if (!advance_priming(warmup, unit, timeout_us))
            return;
}

/* In deterministic mode an item's weight has already paid for its priming. */
static void start_priming(kiln_warmup *warmup) {
    const int64_t allowed = prime_budget(warmup);
    int64_t spent = 0;
    for (kiln_unit *unit; !warmup->detaching && (unit = first_in(warmup, KILN_PHASE_COMPILED));) {
        if (kiln_is_timed(warmup)) {
            const int64_t cost = estimate(warmup, unit, KILN_WORK_PRIME);
            if (!affordable(warmup, cost) || (spent && spent + cost > allowed))
                return;
            spent += cost;
            charge(warmup, unit, cost, allowed);
        }
        advance_priming(warmup, unit, 0);
    }
}

/* ---- Frames ---- */

void kiln_schedule_frame(kiln_warmup *warmup, int64_t budget) {
    kiln_schedule_grant(warmup, budget);
    if (kiln_is_timed(warmup)) {
        poll_priming(warmup, 0);
        start_priming(warmup);
    }
    if (!warmup->desc.workers) {
        for (kiln_unit *unit; (unit = take(warmup, true));)
            compile(warmup, unit, 0);
    } else {
        while (!workers_admit(warmup) && admit(warmup))
            continue;
        recruit(warmup);
    }
    if (!kiln_is_timed(warmup)) {
        start_priming(warmup);
        poll_priming(warmup, KILN_UNLIMITED);
    }
}

void kiln_schedule_help(kiln_warmup *warmup, int64_t timeout_us) {
    kiln_unit *unit = first_in(warmup, KILN_PHASE_COMPILED);
    if (unit) {
        if (kiln_is_timed(warmup))
            charge(warmup, unit, 0, KILN_UNLIMITED);
        advance_priming(warmup, unit, 0);
    } else if ((unit = take(warmup, true))) {
        compile(warmup, unit, 0);
    } else if ((unit = first_in(warmup, KILN_PHASE_PRIMING))) {
        advance_priming(warmup, unit, timeout_us);
    } else {
        kiln_condition_wait(&warmup->progressed, &warmup->mutex, timeout_us);
    }
}
