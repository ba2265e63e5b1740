/* Watching. Editors save in many ways, so an event is only a reason to compare the inputs with what
 * the last build read. Folders are watched rather than files, which a rename would replace. */
#include "build/build.h"

#include "build/base/files.h"
#include "build/builder.h"

enum {
    SETTLE_MS = 8, /* for an editor to finish writing */
    POLL_MS = 1000 /* for file systems without events, and folders that do not exist yet */
};

struct kiln_watcher {
    kiln_builder *builder;
    kiln_build_desc desc;
    const char *pack;
    kiln_inputs inputs;
    uv_loop_t loop;
    uv_timer_t check, deadline;
    KILN_LIST(uv_fs_event_t *) folders;
    bool changed, timed_out;
};

static void on_check(uv_timer_t *timer) {
    kiln_watcher *self = timer->data;
    self->changed = !kiln_inputs_unchanged(&self->inputs, self->builder->threads);
}

static void on_deadline(uv_timer_t *timer) {
    ((kiln_watcher *)timer->data)->timed_out = true;
}

static void on_event(uv_fs_event_t *event, const char *name, int events, int status) {
    (void)name, (void)events, (void)status;
    kiln_watcher *self = event->data;
    if (uv_timer_get_due_in(&self->check) > SETTLE_MS)
        uv_timer_start(&self->check, on_check, SETTLE_MS, POLL_MS);
}

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

static void forget_folders(kiln_watcher *self) {
    while (self->folders.count)
        uv_close((uv_handle_t *)self->folders.items[--self->folders.count], free_handle);
}

static void watch_folders(kiln_watcher *self) {
    kiln_arena arena = {0};
    kiln_map seen = {0};
    forget_folders(self);
    for (size_t i = 0; i < self->inputs.list.count; i++) {
        const char *folder = kiln_path_folder(&arena, self->inputs.list.items[i].path);
        if (kiln_map_add(&seen, kiln_string_key(folder), i) != i)
            continue;
        uv_fs_event_t *event = kiln_new(1, sizeof *event);
        uv_fs_event_init(&self->loop, event);
        event->data = self;
        uv_fs_event_start(event, on_event, *folder ? folder : ".", 0);
        KILN_PUSH(self->folders, event);
    }
    kiln_map_free(&seen);
    kiln_arena_free(&arena);
    /* A file may have been saved between being read and being watched. */
    uv_timer_start(&self->check, on_check, 0, POLL_MS);
}

kiln_watcher *kiln_watcher_create(kiln_builder *builder, const kiln_build_desc *desc,
                                  const char *pack, kiln_error *error) {
    kiln_watcher *self = kiln_new(1, sizeof *self);
    *self = (kiln_watcher){.builder = builder, .desc = *desc, .pack = pack, .changed = true};
    const int result = uv_loop_init(&self->loop);
    if (result) {
        free(self);
        kiln_error_set(error, KILN_ERROR_IO, "cannot watch files: %s", uv_strerror(result));
        return NULL;
    }
    uv_timer_init(&self->loop, &self->check);
    uv_timer_init(&self->loop, &self->deadline);
    self->check.data = self->deadline.data = self;
    return self;
}

void kiln_watcher_destroy(kiln_watcher *watcher) {
    if (!watcher)
        return;
    forget_folders(watcher);
    uv_close((uv_handle_t *)&watcher->check, NULL);
    uv_close((uv_handle_t *)&watcher->deadline, NULL);
    uv_run(&watcher->loop, UV_RUN_DEFAULT);
    uv_loop_close(&watcher->loop);
    kiln_inputs_free(&watcher->inputs);
    free(watcher->folders.items);
    free(watcher);
}

bool kiln_watcher_wait(kiln_watcher *watcher, uint32_t milliseconds) {
    watcher->timed_out = false;
    uv_update_time(&watcher->loop);
    uv_timer_start(&watcher->deadline, on_deadline, milliseconds, 0);
    while (!watcher->changed && !watcher->timed_out)
        uv_run(&watcher->loop, UV_RUN_ONCE);
    uv_timer_stop(&watcher->deadline);
    return watcher->changed;
}

bool kiln_watcher_build(kiln_watcher *watcher, kiln_build_stats *stats, kiln_error *error) {
    const bool good = kiln_build_watched(watcher->builder, &watcher->desc, watcher->pack,
                                         &watcher->inputs, stats, error);
    watcher->changed = false;
    watch_folders(watcher);
    return good;
}
