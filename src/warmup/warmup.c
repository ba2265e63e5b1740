/* The warm-up's life: creation, frames, waiting, losing the device and destruction. */
#include "core/error.h"
#include "core/memory.h"
#include "warmup/gate.h"

/* How much tidying one frame does, whatever is left to tidy. */
enum {
    SWEEPS_A_FRAME = 32,
    SWAPS_A_FRAME = 32,
    RELEASES_A_FRAME = 32
};

static size_t warmup_size(uint32_t workers) {
    return sizeof(kiln_warmup) + (workers + 1) * sizeof(kiln_worker);
}

bool kiln_warmup_enter(kiln_warmup *warmup, kiln_error *error) {
    kiln_lock(&warmup->mutex);
    if (kiln_thread_is_current(warmup->owner))
        return true;
    kiln_unlock(&warmup->mutex);
    return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                     "this thread does not own the warm-up; see kiln_warmup_claim");
}

bool kiln_warmup_leave(kiln_warmup *warmup, bool result) {
    kiln_unlock(&warmup->mutex);
    return result;
}

bool kiln_warmup_has_backend(const kiln_warmup *warmup, kiln_error *error) {
    return warmup->attached ||
           KILN_FAIL(error, KILN_ERROR_BACKEND,
                     "the device was lost; give a new back end to kiln_warmup_attach");
}

/* Enters a call that makes callbacks. */
static bool enter_outermost(kiln_warmup *warmup, kiln_error *error) {
    if (!kiln_warmup_enter(warmup, error))
        return false;
    if (warmup->inside)
        return kiln_warmup_leave(warmup, KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                                                   "this call cannot be made from a callback"));
    warmup->inside = true;
    return true;
}

void kiln_warmup_claim(kiln_warmup *warmup) {
    kiln_lock(&warmup->mutex);
    warmup->owner = kiln_thread_current();
    kiln_unlock(&warmup->mutex);
}

/* ---- The back end ---- */

static bool attach(kiln_warmup *warmup, const kiln_backend *backend, kiln_error *error) {
    if (warmup->attached || warmup->detaching)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "the warm-up has a back end; call kiln_warmup_detach first");
    if (!backend || !backend->compile || !backend->prime != !backend->poll ||
        !backend->storage.load != !backend->storage.save)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "a back end needs `compile`; `prime` and `poll` go together, and so do "
                         "its storage's `load` and `save`");
    if (backend->identity != warmup->backend.identity)
        kiln_costs_release(&warmup->costs, &warmup->desc.allocator);
    /* No worker reads the costs while there is no back end. */
    kiln_unlock(&warmup->mutex);
    const bool loaded = !kiln_is_timed(warmup) || warmup->costs.count ||
                        kiln_costs_load(&warmup->costs, &warmup->desc.allocator, backend, error);
    kiln_lock(&warmup->mutex);
    if (loaded) {
        warmup->backend = *backend;
        warmup->attached = true;
    }
    return loaded;
}

bool kiln_warmup_attach(kiln_warmup *warmup, const kiln_backend *backend, kiln_error *error) {
    return kiln_warmup_enter(warmup, error) &&
           kiln_warmup_leave(warmup, attach(warmup, backend, error));
}

static void stop_workers(kiln_warmup *warmup) {
    warmup->detaching = true;
    while (warmup->jobs_running)
        kiln_condition_wait(&warmup->progressed, &warmup->mutex, KILN_UNLIMITED);
}

static void detach(kiln_warmup *warmup) {
    stop_workers(warmup);
    kiln_usage_write(warmup);
    kiln_usage_forget(warmup); /* the next back end may number its states otherwise */
    warmup->attached = false;
    for (kiln_link *at = warmup->catalogs.next; at != &warmup->catalogs; at = at->next)
        kiln_catalog_empty(KILN_CONTAINER(at, kiln_catalog, link));
    kiln_catalogs_sweep(warmup, SIZE_MAX);
    kiln_products_release(warmup, KILN_BY_OWNER, UINT64_MAX, SIZE_MAX);
    kiln_products_release(warmup, KILN_BY_WORKER, UINT64_MAX, SIZE_MAX);
    warmup->detaching = false;
    kiln_schedule_grant(warmup, 0);
}

/* Leaves a call that makes callbacks, after acting on a loss that came up during it. */
static bool leave_outermost(kiln_warmup *warmup, bool result, kiln_error *error) {
    while (warmup->detaching) {
        detach(warmup);
        if (!warmup->lost)
            break;
        warmup->lost = false;
        const kiln_error loss = warmup->loss;
        result = KILN_FAIL(error, loss.code, "%s", loss.message);
        kiln_event_send(warmup, KILN_EVENT_DEVICE_LOST, NULL, KILN_NO_ITEM, loss.message);
    }
    warmup->inside = false;
    return kiln_warmup_leave(warmup, result);
}

bool kiln_warmup_detach(kiln_warmup *warmup, kiln_error *error) {
    if (!kiln_warmup_enter(warmup, error))
        return false;
    warmup->detaching |= warmup->attached;
    if (!warmup->inside) {
        warmup->inside = true;
        detach(warmup);
        warmup->inside = warmup->lost = false;
    }
    return kiln_warmup_leave(warmup, true);
}

bool kiln_warmup_save(kiln_warmup *warmup, kiln_error *error) {
    kiln_stored costs = {0};
    kiln_lock(&warmup->mutex);
    const kiln_backend backend = warmup->backend;
    bool saved = kiln_warmup_has_backend(warmup, error);
    if (saved && warmup->costs.count && kiln_storage_present(&backend.storage))
        saved = kiln_costs_snapshot(&warmup->costs, &warmup->desc.allocator, &costs, error);
    warmup->unsaved = false;
    kiln_unlock(&warmup->mutex);

    saved = saved && (!backend.save || backend.save(backend.user, error)) &&
            (!costs.data || kiln_costs_save(&costs, &backend, error));
    kiln_stored_release(&costs);
    kiln_lock(&warmup->mutex);
    warmup->unsaved |= !saved;
    return kiln_warmup_leave(warmup, saved);
}

bool kiln_warmup_uses_pack(kiln_warmup *warmup, const kiln_pack *pack) {
    bool used = false;
    kiln_lock(&warmup->mutex);
    for (uint32_t i = 0; i <= warmup->desc.workers; i++)
        used |= warmup->workers[i].pack == pack;
    for (kiln_link *at = warmup->catalogs.next; at != &warmup->catalogs; at = at->next) {
        const kiln_catalog *catalog = KILN_CONTAINER(at, kiln_catalog, link);
        used |= catalog->latest && catalog->latest->pack == pack;
        used |= catalog->serving && catalog->serving->pack == pack;
    }
    return kiln_warmup_leave(warmup, used && pack);
}

/* ---- Creation and destruction ---- */

static bool check_desc(const kiln_warmup_desc *desc, kiln_error *error) {
    if (!desc)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "a warm-up needs a description");
    if (desc->mode != KILN_WARMUP_TIMED && desc->mode != KILN_WARMUP_DETERMINISTIC)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "%d is not a kiln_warmup_mode", desc->mode);
    if (desc->workers > KILN_MAX_WORKERS)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "a warm-up takes at most %d workers, not %u",
                         KILN_MAX_WORKERS, desc->workers);
    if (desc->submit && !desc->workers)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "`submit` needs `workers`: how many jobs may run at once");
    return true;
}

static void initialize(kiln_warmup *warmup, const kiln_warmup_desc *desc) {
    warmup->desc = *desc;
    warmup->desc.prime_budget_us = desc->prime_budget_us ? desc->prime_budget_us : 4000;
    warmup->desc.frames_in_flight = desc->frames_in_flight ? desc->frames_in_flight : 4;
    warmup->owner = kiln_thread_current();
    /* The address tells it from other warm-ups, and the time from one that was here before. */
    const int64_t born = kiln_clock_us();
    while (kiln_clock_us() == born)
        continue;
    const uint64_t identity[] = {(uintptr_t)warmup, (uint64_t)born};
    warmup->issuer = kiln_hash64(identity, sizeof identity);
    kiln_mutex_init(&warmup->mutex);
    kiln_condition_init(&warmup->progressed);

    kiln_link *const lists[] = {&warmup->catalogs,
                                &warmup->complete,
                                &warmup->dead,
                                &warmup->retired[KILN_BY_OWNER],
                                &warmup->retired[KILN_BY_WORKER],
                                &warmup->unannounced,
                                &warmup->unreported,
                                &warmup->new_misses,
                                &warmup->recorder.unwritten};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        kiln_list_init(lists[i]);
    for (size_t i = 0; i < KILN_PHASE_COUNT; i++)
        kiln_list_init(&warmup->phases[i]);
    for (size_t i = 0; i <= desc->workers; i++)
        kiln_list_init(&warmup->workers[i].parked);
}

kiln_warmup *kiln_warmup_create(const kiln_warmup_desc *desc, kiln_error *error) {
    if (!check_desc(desc, error))
        return NULL;
    kiln_warmup *warmup =
        kiln_allocate_zeroed(&desc->allocator, 1, warmup_size(desc->workers), error);
    if (!warmup)
        return NULL;
    initialize(warmup, desc);
    bool made = kiln_warmup_attach(warmup, desc->backend, error);
    if (made && desc->workers && !desc->submit) {
        warmup->pool =
            kiln_pool_create(&desc->allocator, desc->workers, kiln_warmup_job, warmup, error);
        made = warmup->pool != NULL;
    }
    if (made)
        return warmup;
    kiln_warmup_destroy(warmup);
    return NULL;
}

/* Releases the mutex, and the warm-up too if this was the last thing to hold it. */
static void let_go(kiln_warmup *warmup) {
    const bool last = warmup->destroyed && !warmup->jobs_queued;
    kiln_unlock(&warmup->mutex);
    if (!last)
        return;
    const kiln_allocator allocator = warmup->desc.allocator;
    kiln_condition_destroy(&warmup->progressed);
    kiln_mutex_destroy(&warmup->mutex);
    kiln_release(&allocator, warmup, 1, warmup_size(warmup->desc.workers));
}

void kiln_warmup_job(void *job) {
    kiln_warmup *warmup = job;
    kiln_lock(&warmup->mutex);
    warmup->jobs_queued--;
    if (warmup->attached) {
        /* A host may run jobs on the owning thread, where a callback must not wait for them. */
        const bool outermost = kiln_thread_is_current(warmup->owner) && !warmup->inside;
        if (outermost)
            warmup->inside = true;
        warmup->jobs_running++;
        kiln_schedule_work(warmup);
        warmup->jobs_running--;
        if (outermost)
            warmup->inside = false;
        kiln_condition_signal(&warmup->progressed);
    }
    let_go(warmup);
}

void kiln_warmup_destroy(kiln_warmup *warmup) {
    if (!warmup)
        return;
    /* Refusing would only turn a mistake into a leak. */
    kiln_warmup_claim(warmup);
    if (!enter_outermost(warmup, NULL))
        return;
    const kiln_allocator *allocator = &warmup->desc.allocator;
    stop_workers(warmup);
    if (warmup->unsaved && !warmup->lost) {
        kiln_unlock(&warmup->mutex);
        kiln_warmup_save(warmup, NULL);
        kiln_lock(&warmup->mutex);
    }
    detach(warmup);
    while (!kiln_list_empty(&warmup->catalogs))
        kiln_catalog_free(KILN_CONTAINER(warmup->catalogs.next, kiln_catalog, link));
    kiln_release(allocator, warmup->queue.heap, warmup->queue.capacity, sizeof *warmup->queue.heap);
    kiln_map_release(&warmup->units, allocator);
    kiln_map_release(&warmup->products, allocator);
    kiln_costs_release(&warmup->costs, allocator);
    kiln_unlock(&warmup->mutex);
    kiln_pool_destroy(warmup->pool, allocator);
    kiln_lock(&warmup->mutex);
    warmup->destroyed = true;
    let_go(warmup);
}

/* ---- Frames ---- */

static void publish_all(kiln_warmup *warmup) {
    for (kiln_generation *whole; (whole = KILN_FIRST(&warmup->complete, kiln_generation, link));) {
        if (whole->reloaded)
            kiln_list_remove(&whole->link);
        else
            kiln_catalog_publish(whole->catalog);
    }
    kiln_reload_publish(warmup);
    kiln_link *refined = &warmup->phases[KILN_PHASE_REFINED];
    for (int i = 0; i < SWAPS_A_FRAME && !kiln_list_empty(refined); i++)
        kiln_unit_install(warmup, KILN_CONTAINER(refined->next, kiln_unit, link));
}

static bool run_frame(kiln_warmup *warmup, int64_t budget, kiln_error *error) {
    if (budget < 0)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "a budget cannot be negative");
    if (!kiln_warmup_has_backend(warmup, error))
        return false;
    warmup->frame++;
    kiln_schedule_frame(warmup, budget);
    if (!warmup->detaching)
        publish_all(warmup);
    kiln_catalogs_sweep(warmup, SWEEPS_A_FRAME);
    /* Releasing keeps pace with compiling, so retired pipelines cannot pile up. */
    const size_t produced = warmup->produced;
    warmup->produced = 0;
    kiln_products_release(warmup, KILN_BY_OWNER, warmup->frame, RELEASES_A_FRAME + produced);
    kiln_events_deliver(warmup);
    return true;
}

bool kiln_warmup_frame(kiln_warmup *warmup, int64_t budget, kiln_warmup_report *report,
                       kiln_error *error) {
    if (report)
        *report = (kiln_warmup_report){0};
    if (!enter_outermost(warmup, error))
        return false;
    const bool ran = run_frame(warmup, budget, error);
    if (ran) {
        warmup->report.pending = (uint32_t)(warmup->unsettled + warmup->refining);
        if (report)
            *report = warmup->report;
        warmup->report = (kiln_warmup_report){0};
    }
    return leave_outermost(warmup, ran, error);
}

/* Helps until the focus is settled, goes stale or runs out of time. */
static bool await_focus(kiln_warmup *warmup, int64_t timeout_us, kiln_error *error) {
    const int64_t start = kiln_clock_us();
    for (const kiln_generation *focus; (focus = warmup->focus) && !warmup->detaching;) {
        if (focus->warmed + focus->failed == focus->count)
            return true;
        const int64_t left =
            timeout_us == KILN_UNLIMITED ? timeout_us : timeout_us - (kiln_clock_us() - start);
        if (left <= 0)
            return KILN_FAIL(error, KILN_ERROR_LIMIT, "the wait ended with %u of %u items warm",
                             focus->warmed, focus->count);
        kiln_schedule_help(warmup, left);
    }
    return KILN_FAIL(error, KILN_ERROR_STALE, "the ticket went stale during the wait");
}

static bool wait_for(kiln_catalog *catalog, int64_t timeout_us, kiln_error *error) {
    kiln_warmup *warmup = catalog->warmup;
    const kiln_generation *generation = warmup->focus = catalog->latest;
    kiln_schedule_grant(warmup, KILN_UNLIMITED);
    bool ready = await_focus(warmup, timeout_us > 0 ? timeout_us : 0, error);
    warmup->focus = NULL;
    kiln_schedule_grant(warmup, 0);
    if (ready && generation->failed) {
        const kiln_entry *entry = generation->entries;
        while (entry->status != KILN_ENTRY_FAILED)
            entry++;
        kiln_entry_explain(warmup, entry, error);
        ready = false;
    } else if (ready && generation->reloaded) {
        kiln_reload_publish(warmup);
    } else if (ready && !kiln_catalog_is_ready(catalog)) {
        kiln_catalog_publish(catalog);
    }
    return ready;
}

/* A reloaded catalog is ready only with the rest of its reload. */
static bool wait_for_all(kiln_catalog *catalog, int64_t timeout_us, kiln_error *error) {
    kiln_warmup *warmup = catalog->warmup;
    const bool reloaded = catalog->latest->reloaded;
    const int64_t start = kiln_clock_us();
    bool ready = wait_for(catalog, timeout_us, error);
    while (ready && reloaded && (catalog = kiln_reload_awaited(warmup))) {
        const bool counts = timeout_us > 0 && timeout_us != KILN_UNLIMITED;
        ready = wait_for(catalog, timeout_us - (counts ? kiln_clock_us() - start : 0), error);
    }
    kiln_events_deliver(warmup);
    return ready;
}

bool kiln_catalog_wait(kiln_catalog *catalog, kiln_ticket ticket, int64_t timeout_us,
                       kiln_error *error) {
    kiln_warmup *warmup = catalog->warmup;
    if (!enter_outermost(warmup, error))
        return false;
    const bool ready =
        kiln_catalog_holds(catalog, ticket, error) && wait_for_all(catalog, timeout_us, error);
    return leave_outermost(warmup, ready, error);
}
