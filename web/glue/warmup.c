#include "warmup.h"

#include "core/error.h"
#include "core/memory.h"
#include "pack.h"

#include <string.h>

struct web_warmup {
    kiln_warmup *warmup;
    uint32_t host;
    char **state_names;
    size_t state_count, state_capacity;
};

/* ---- The back end ---- */

static const char *state_name(void *user, uint32_t state) {
    const web_warmup *self = user;
    return state < self->state_count ? self->state_names[state] : NULL;
}

static kiln_outcome compile(void *user, const kiln_request *request, kiln_compiled *compiled,
                            kiln_error *error) {
    const web_warmup *self = user;
    if (!web_give_program(request->pack, &request->program, error)) {
        web_forget_given();
        return KILN_OUTCOME_FAILED;
    }
    compiled->pipeline.handle = web_prepare(self->host, request->state);
    compiled->needs_priming = true;
    return KILN_OUTCOME_DONE;
}

static kiln_outcome prime(void *user, kiln_compiled *compiled, kiln_error *error) {
    const web_warmup *self = user;
    (void)error;
    web_start(self->host, (uint32_t)compiled->pipeline.handle);
    return KILN_OUTCOME_DONE;
}

static kiln_outcome poll(void *user, kiln_compiled *compiled, int64_t timeout_us,
                         kiln_error *error) {
    const web_warmup *self = user;
    (void)timeout_us; /* no promise settles while this blocks */
    const int32_t result = web_poll(self->host, (uint32_t)compiled->pipeline.handle, error->message,
                                    sizeof error->message);
    if (result == WEB_PENDING)
        return KILN_OUTCOME_PENDING;
    if (result == WEB_FAILED) {
        error->code = KILN_ERROR_COMPILE;
        return KILN_OUTCOME_FAILED;
    }
    compiled->prime_us = (uint32_t)result;
    return KILN_OUTCOME_DONE;
}

static void release(void *user, const kiln_compiled *compiled) {
    const web_warmup *self = user;
    web_discard(self->host, (uint32_t)compiled->pipeline.handle);
}

static void notify(void *user, const kiln_event *event) {
    const web_warmup *self = user;
    web_notify(self->host, event->kind, event->catalog, event->item, event->message);
}

/* ---- The warm-up ---- */

web_warmup *web_warmup_create(uint32_t host) {
    web_warmup *self = kiln_allocate_zeroed(&web_heap, 1, sizeof *self, &web_error);
    if (!self)
        return NULL;
    const kiln_backend backend = {.user = self,
                                  .target = KILN_TARGET_WEBGPU,
                                  .state_name = state_name,
                                  .compile = compile,
                                  .prime = prime,
                                  .poll = poll,
                                  .release = release};
    const kiln_warmup_desc desc = {
        .backend = &backend, .notify = notify, .user = self, .allocator = web_heap};
    self->host = host;
    self->warmup = kiln_warmup_create(&desc, &web_error);
    if (self->warmup)
        return self;
    web_warmup_destroy(self);
    return NULL;
}

void web_warmup_destroy(web_warmup *warmup) {
    kiln_warmup_destroy(warmup->warmup);
    for (size_t i = 0; i < warmup->state_count; i++)
        web_release(warmup->state_names[i], strlen(warmup->state_names[i]) + 1);
    kiln_release(&web_heap, warmup->state_names, warmup->state_capacity,
                 sizeof *warmup->state_names);
    web_release(warmup, sizeof *warmup);
}

bool web_warmup_add_state(web_warmup *warmup, const char *name) {
    const size_t size = strlen(name) + 1;
    if (!kiln_reserve(&web_heap, &warmup->state_names, &warmup->state_capacity,
                      warmup->state_count + 1, sizeof *warmup->state_names, &web_error))
        return false;
    char *copy = web_allocate(size);
    if (copy)
        warmup->state_names[warmup->state_count++] = memcpy(copy, name, size);
    return copy != NULL;
}

bool web_warmup_frame(web_warmup *warmup, double budget_us) {
    const int64_t budget = budget_us < 0x1p62 ? (int64_t)budget_us : KILN_UNLIMITED;
    kiln_warmup_report report;
    if (!kiln_warmup_frame(warmup->warmup, budget, &report, &web_error))
        return false;
    web_give((double)report.used);
    web_give(report.warmed);
    web_give(report.failed);
    web_give(report.overruns);
    web_give(report.published);
    web_give(report.misses);
    web_give(report.pending);
    return true;
}

bool web_warmup_detach(web_warmup *warmup) {
    return kiln_warmup_detach(warmup->warmup, &web_error);
}

bool web_warmup_uses_pack(web_warmup *warmup, const kiln_pack *pack) {
    return kiln_warmup_uses_pack(warmup->warmup, pack);
}

/* ---- Catalogs ---- */

web_catalog *web_catalog_create(web_warmup *warmup) {
    web_catalog *self = kiln_allocate_zeroed(&web_heap, 1, sizeof *self, &web_error);
    if (!self)
        return NULL;
    self->catalog = kiln_catalog_create(warmup->warmup, &web_error);
    if (self->catalog)
        return self;
    web_catalog_destroy(self);
    return NULL;
}

void web_catalog_destroy(web_catalog *catalog) {
    kiln_catalog_destroy(catalog->catalog);
    web_release(catalog, sizeof *catalog);
}

const kiln_catalog *web_catalog_identity(const web_catalog *catalog) {
    return catalog->catalog;
}

static bool take_items(const kiln_pack *pack, const char *names, kiln_item *items, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        const char *shader = names, *features = shader + strlen(shader) + 1;
        names = features + strlen(features) + 1;
        kiln_error cause;
        if (!kiln_variant_parse(pack, shader, features, &items[i].variant, &cause))
            return KILN_FAIL(&web_error, cause.code, "item %u: %s", i, cause.message);
        items[i].state = web_take_u32();
        items[i].cost = (int32_t)web_take();
        items[i].fallback = (kiln_pipeline){.handle = web_take_u32()};
    }
    return true;
}

bool web_catalog_begin(web_catalog *catalog, const kiln_pack *pack, const char *names,
                       uint32_t count, int32_t priority) {
    kiln_item *items = kiln_allocate_zeroed(&web_heap, count, sizeof *items, &web_error);
    const kiln_catalog_desc desc = {pack, items, count, .priority = priority};
    const bool begun = items && take_items(pack, names, items, count) &&
                       kiln_catalog_begin(catalog->catalog, &desc, &catalog->ticket, &web_error);
    kiln_release(&web_heap, items, count, sizeof *items);
    return begun;
}

void web_catalog_progress(const web_catalog *catalog) {
    kiln_progress progress;
    kiln_catalog_progress(catalog->catalog, catalog->ticket, &progress, NULL);
    web_give(progress.total);
    web_give(progress.warmed);
    web_give(progress.failed);
    web_give(progress.fraction);
    web_give(progress.ready);
}

bool web_catalog_retry(web_catalog *catalog, uint32_t item) {
    return kiln_catalog_retry(catalog->catalog, catalog->ticket, item, &web_error);
}

bool web_catalog_raise(web_catalog *catalog, int32_t priority) {
    return kiln_catalog_raise(catalog->catalog, catalog->ticket, priority, &web_error);
}

bool web_catalog_cancel(web_catalog *catalog) {
    return kiln_catalog_cancel(catalog->catalog, catalog->ticket, &web_error);
}

bool web_catalog_wait(web_catalog *catalog, uint32_t timeout_us) {
    return kiln_catalog_wait(catalog->catalog, catalog->ticket, timeout_us, &web_error);
}

uint32_t web_catalog_resolve(const web_catalog *catalog, uint32_t item) {
    return (uint32_t)kiln_resolve(kiln_catalog_table(catalog->catalog), item).handle;
}
