/* Over a back end that makes nothing, so that all the time is warm-up's own. */
#include "calls.h"

#include <shaderkiln/usage.h>

enum {
    FEW = 4 /* items that come and go beside all the others */
};

typedef struct scene {
    kiln_warmup *warmup;
    kiln_catalog *catalog;
    kiln_ticket ticket;
} scene;

static kiln_outcome compile(void *user, const kiln_request *request, kiln_compiled *compiled,
                            kiln_error *error) {
    (void)user, (void)error;
    compiled->pipeline.handle = request->program.stages[0].module + 1;
    return KILN_OUTCOME_DONE;
}

static const char *state_name(void *user, uint32_t state) {
    (void)user;
    return state == 0 ? "opaque" : state == 1 ? "glass" : NULL;
}

static bool discard(void *user, const char *text, size_t size, kiln_error *error) {
    (void)user, (void)text, (void)size, (void)error;
    return true;
}

static const kiln_backend backend = {.compile = compile, .state_name = state_name};

static scene create(bool recording) {
    const kiln_warmup_desc desc = {.backend = &backend, .record.write = recording ? discard : NULL};
    scene made = {0};
    MUST(made.warmup = kiln_warmup_create(&desc, &error));
    MUST(made.catalog = kiln_catalog_create(made.warmup, &error));
    return made;
}

static void begin(scene *at, const project *self, uint32_t count) {
    const kiln_catalog_desc desc = {.pack = self->pack, .items = self->items, .item_count = count};
    MUST(kiln_catalog_begin(at->catalog, &desc, &at->ticket, &error));
}

static void wait_for(const scene *at) {
    MUST(kiln_catalog_wait(at->catalog, at->ticket, KILN_UNLIMITED, &error));
}

static void frame(const scene *at) {
    MUST(kiln_warmup_frame(at->warmup, KILN_UNLIMITED, NULL, &error));
}

static scene live(const project *self, bool recording) {
    scene made = create(recording);
    begin(&made, self, self->count);
    wait_for(&made);
    return made;
}

/* Times one step of a warm-up's life, which `make` has brought up to there as `at`. */
#define TIME_STEP(what, units, make, ...)                                                          \
    for (stopwatch watch = {.name = (what)}; stopwatch_again(&watch);) {                           \
        scene at = make;                                                                           \
        TIMED(&watch, units, __VA_ARGS__);                                                         \
        kiln_warmup_destroy(at.warmup);                                                            \
    }

static scene begun(const project *self) {
    scene made = create(false);
    begin(&made, self, self->count);
    return made;
}

static void time_loading(const project *self) {
    const uint32_t count = self->count;
    const kiln_log_desc log = {.pack = self->pack, .text = self->log.data, .size = self->log.size};
    TIME_ALL("kiln_warmup_create, destroy", 1, kiln_warmup_destroy(create(false).warmup));
    TIME_STEP("kiln_catalog_begin, an item", count, create(false), begin(&at, self, count))
    TIME_STEP("kiln_catalog_begin_log, an item", count, create(false),
              MUST(kiln_catalog_begin_log(at.catalog, &log, NULL, &error)))
    TIME_STEP("kiln_catalog_wait, an item", count, begun(self), wait_for(&at))
    TIME_STEP("kiln_catalog_raise", 1, begun(self),
              MUST(kiln_catalog_raise(at.catalog, at.ticket, 1, &error)))
    TIME_STEP("kiln_catalog_cancel", 1, begun(self),
              MUST(kiln_catalog_cancel(at.catalog, at.ticket, &error)))
    TIME_STEP("kiln_catalog_destroy", 1, live(self, false), kiln_catalog_destroy(at.catalog))
    TIME_STEP("kiln_warmup_detach, an item", count, live(self, false),
              MUST(kiln_warmup_detach(at.warmup, &error)))
    TIME_ALL("kiln_usage_file_open, close, an item", count, {
        kiln_usage_file *file;
        MUST(file = kiln_usage_file_open(self->log_path, NULL, &error));
        MUST(kiln_usage_file_close(file, &error));
    });
}

static void time_changes(const project *self) {
    kiln_pack *next;
    kiln_variant carried;
    MUST(next = kiln_pack_open(&self->bytes, &error));
    TIME_EACH(
        "kiln_variant_carry", self->count,
        MUST(kiln_variant_carry(self->pack, &self->items[i].variant, next, &carried, &error)));
    TIME_STEP("kiln_warmup_reload, an item", self->count, live(self, false), {
        MUST(kiln_warmup_reload(at.warmup, NULL, next, &error));
        frame(&at);
    })
    kiln_pack_close(next);

    TIME_STEP(
        "kiln_catalog_add and its frame", FEW, live(self, false),
        for (uint32_t i = 0; i < FEW; i++) {
            kiln_item item = self->items[i];
            item.state = 1;
            MUST(kiln_catalog_add(at.catalog, &item, &error));
            frame(&at);
        })
    TIME_STEP("a small catalog beside it, begin to destroy", 1, live(self, false), {
        scene small = {.warmup = at.warmup};
        MUST(small.catalog = kiln_catalog_create(at.warmup, &error));
        begin(&small, self, FEW);
        frame(&small);
        kiln_catalog_destroy(small.catalog);
    })
}

static void time_frames(const project *self) {
    TIME_STEP("recording, an item", self->count, live(self, true), {
        for (uint32_t i = 0; i < self->count; i++)
            kiln_resolve(kiln_catalog_table(at.catalog), i);
        frame(&at);
    })
    const scene at = live(self, false);
    kiln_progress progress;
    TIME_EACH("kiln_warmup_frame, idle", 100, frame(&at));
    TIME_EACH("kiln_catalog_find", self->count,
              kiln_catalog_find(at.catalog, &self->items[i].variant, 0));
    TIME_EACH("kiln_catalog_find, a miss again", self->count,
              kiln_catalog_find(at.catalog, &self->items[i % FEW].variant, 1));
    TIME_EACH("kiln_catalog_progress", 100,
              MUST(kiln_catalog_progress(at.catalog, at.ticket, &progress, &error)));
    TIME_EACH("kiln_catalog_check", self->count,
              MUST(kiln_catalog_check(at.catalog, at.ticket, i, &error)));
    TIME_EACH("kiln_warmup_uses_pack", 100, kiln_warmup_uses_pack(at.warmup, self->pack));
    kiln_warmup_destroy(at.warmup);
}

void time_warmup(const project *self) {
    time_loading(self);
    time_changes(self);
    time_frames(self);
}
