#include "warmup/rig.h"

#include <stdio.h>
#include <stdlib.h>

static const char *state_name(void *user, uint32_t state) {
    static const char *const names[RIG_STATES] = {"opaque", "blended", "shadow"};
    (void)user;
    return state < RIG_STATES ? names[state] : NULL;
}

static kiln_outcome explain(kiln_outcome outcome, const char *message, kiln_error *error) {
    if (outcome != KILN_OUTCOME_DONE)
        snprintf(error->message, sizeof error->message, "%s", message);
    return outcome;
}

/* The handle is a serial number, and the layout is the shader. */
static void make(rig *r, uint64_t shader, kiln_compiled *compiled) {
    const uint32_t handle = ++r->made;
    if (handle >= RIG_PIPELINES)
        abort();
    r->is_alive[handle] = true;
    r->alive++;
    compiled->pipeline = (kiln_pipeline){handle, shader};
    compiled->needs_priming = r->prime_us != 0;
}

static kiln_outcome compile(void *user, const kiln_request *request, kiln_compiled *compiled,
                            kiln_error *error) {
    rig *r = user;
    const uint32_t shader = request->variant.shader;
    kiln_outcome outcome = r->on_compile ? r->on_compile(r, request, compiled) : KILN_OUTCOME_DONE;
    if (outcome != KILN_OUTCOME_DONE)
        return outcome;
    const uint32_t number = r->compiles++;
    if (number < RIG_LOG)
        r->order[number] = shader;
    r->now_us += r->compile_us[shader];
    outcome = (kiln_outcome)r->outcomes[shader];
    if (outcome == KILN_OUTCOME_DONE)
        make(r, shader, compiled);
    compiled->draft = r->drafts;
    return explain(outcome, "the driver said no", error);
}

static kiln_outcome refine(void *user, const kiln_compiled *draft, kiln_compiled *compiled,
                           kiln_error *error) {
    rig *r = user;
    if (!r->is_alive[draft->pipeline.handle])
        abort();
    r->refines++;
    if (r->refine_outcome == KILN_OUTCOME_DONE)
        make(r, draft->pipeline.layout, compiled);
    return explain(r->refine_outcome, "the link failed", error);
}

static kiln_outcome prime(void *user, kiln_compiled *compiled, kiln_error *error) {
    rig *r = user;
    assert_true(r->is_alive[compiled->pipeline.handle]);
    r->primes++;
    return explain(r->prime_outcome, "the draw failed", error);
}

static kiln_outcome poll(void *user, kiln_compiled *compiled, int64_t timeout_us,
                         kiln_error *error) {
    const rig *r = user;
    compiled->prime_us = r->prime_us;
    if (r->poll_outcome == KILN_OUTCOME_PENDING && timeout_us == KILN_UNLIMITED)
        return KILN_OUTCOME_DONE;
    return explain(r->poll_outcome, "the fence failed", error);
}

static void release(void *user, const kiln_compiled *compiled) {
    rig *r = user;
    if (!atomic_exchange(&r->is_alive[compiled->pipeline.handle], false))
        abort();
    r->alive--;
}

static void notify(void *user, const kiln_event *event) {
    rig *r = user;
    r->events[event->kind]++;
    snprintf(r->message, sizeof r->message, "%s", event->message);
    if (r->on_event)
        r->on_event(r, event);
}

static int64_t read_clock(void *user) {
    const rig *r = user;
    return r->now_us;
}

rig *rig_allocate(void) {
    rig *r = calloc(1, sizeof *r);
    if (!r)
        abort();
    r->backend = (kiln_backend){.user = r,
                                .state_name = state_name,
                                .compile = compile,
                                .refine = refine,
                                .prime = prime,
                                .poll = poll,
                                .release = release};
    return r;
}

bool rig_start(rig *r, kiln_warmup_desc desc) {
    desc.backend = &r->backend;
    desc.notify = notify;
    desc.clock = read_clock;
    desc.user = r;
    desc.allocator = test_heap_allocator(&r->heap);
    r->warmup = kiln_warmup_create(&desc, &r->error);
    r->catalog = r->warmup ? kiln_catalog_create(r->warmup, &r->error) : NULL;
    return r->catalog != NULL;
}

rig *rig_create(kiln_warmup_desc desc) {
    rig *r = rig_allocate();
    assert_true(rig_start(r, desc));
    return r;
}

rig *rig_deterministic(void) {
    return rig_create((kiln_warmup_desc){.mode = KILN_WARMUP_DETERMINISTIC});
}

void rig_destroy(rig *r) {
    kiln_warmup_destroy(r->warmup);
    const uint32_t compiles = r->compiles;
    rig_run_jobs(r);
    assert_int_equal(r->compiles, compiles);
    assert_int_equal(r->alive, 0);
    assert_int_equal(r->heap.live_bytes, 0);
    free(r);
}

void rig_hold_job(void *user, void (*run)(void *job), void *job) {
    rig *r = user;
    r->run = run;
    r->job = job;
    r->held_jobs++;
}

void rig_run_jobs(rig *r) {
    while (r->held_jobs) {
        r->held_jobs--;
        r->run(r->job);
    }
}

kiln_item rig_item(uint32_t shader, int32_t cost) {
    return (kiln_item){.variant.shader = shader, .cost = cost, .fallback.handle = HOST_FALLBACK};
}

kiln_ticket rig_begin(kiln_catalog *catalog, const kiln_item *items, uint32_t count) {
    kiln_ticket ticket = {0};
    kiln_error error;
    if (!kiln_catalog_begin(catalog, &(kiln_catalog_desc){.items = items, .item_count = count},
                            &ticket, &error))
        fail_msg("%s", error.message);
    return ticket;
}

kiln_ticket rig_begin_scene(rig *r) {
    const kiln_item items[] = {rig_item(CHARACTER_LIT, 3), rig_item(WATER_SURFACE, 2),
                               rig_item(WORLD_FOG, 4)};
    return rig_begin(r->catalog, items, COUNT(items));
}

kiln_ticket rig_begin_range(kiln_catalog *catalog, uint32_t first, uint32_t count) {
    kiln_item items[RIG_SHADERS];
    for (uint32_t i = 0; i < count; i++)
        items[i] = rig_item(first + i, 1);
    return rig_begin(catalog, items, count);
}

kiln_warmup_report rig_frame(rig *r, int64_t budget) {
    kiln_warmup_report report;
    if (!kiln_warmup_frame(r->warmup, budget, &report, &r->error))
        fail_msg("%s", r->error.message);
    return report;
}

int rig_shown(const rig *r, const kiln_catalog *catalog, uint32_t item) {
    const kiln_pipeline pipeline = kiln_resolve(kiln_catalog_table(catalog), item);
    if (!pipeline.handle || pipeline.handle == HOST_FALLBACK)
        return pipeline.handle ? -1 : -2;
    assert_true(r->is_alive[pipeline.handle]);
    return (int)pipeline.layout;
}

uint64_t rig_handle(const kiln_catalog *catalog, uint32_t item) {
    return kiln_resolve(kiln_catalog_table(catalog), item).handle;
}
