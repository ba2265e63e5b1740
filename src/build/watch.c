/* Watching. Editors save in many ways, so an event is only a reason to compare the inputs with what
 * the last build read. Folders are watched rather than files, which a rename would replace. */
#include "build/build.h"

#include "build/base/files.h"
#include "build/builder.h"

enum {
    SETTLE_MS = 8,  /* for an editor to finish writing */
    POLL_MS = 1000, /* for links, file systems without events, and folders that do not exist yet */
    SLICE = 64      /* inputs that one step of polling reads, since it may be in a frame */
};

typedef struct folder {
    uv_fs_event_t event; /* first, so that the two share an address */
    char path[];
} folder;

struct kiln_watcher {
    kiln_builder *builder;
    kiln_build_desc desc;
    const char *pack;
    kiln_inputs inputs;
    kiln_map by_path;      /* their numbers */
    kiln_numbers suspects; /* inputs that an event has named */
    size_t polled;         /* inputs, in this round */
    uv_loop_t loop;
    uv_timer_t check, deadline;
    KILN_LIST(folder *) folders;
    bool changed, timed_out;
};

/* Timers may run before the loop sleeps, so one that ends the wait has to stop the loop too. */
static void on_check(uv_timer_t *timer) {
    kiln_watcher *self = timer->data;
    const kiln_input *inputs = self->inputs.list.items;
    kiln_buffer contents = {0};
    for (size_t i = 0; i < self->suspects.count && !self->changed; i++)
        self->changed = !kiln_input_unchanged(&inputs[self->suspects.items[i]], &contents);
    self->suspects.count = 0;
    for (int i = 0; i < SLICE && self->polled < self->inputs.list.count && !self->changed; i++)
        self->changed = !kiln_input_unchanged(&inputs[self->polled++], &contents);
    free(contents.items);
    if (self->polled == self->inputs.list.count)
        self->polled = 0;
    if (self->changed)
        uv_stop(&self->loop);
    else
        uv_timer_start(timer, on_check, self->polled ? SETTLE_MS : POLL_MS, 0);
}

static void on_deadline(uv_timer_t *timer) {
    kiln_watcher *self = timer->data;
    self->timed_out = true;
    uv_stop(&self->loop);
}

static void on_event(uv_fs_event_t *event, const char *name, int events, int status) {
    (void)events, (void)status;
    kiln_watcher *self = event->data;
    kiln_arena arena = {0};
    const char *path = kiln_arena_print(&arena, "%s%s", ((folder *)event)->path, name ? name : "");
    const uint32_t input = kiln_map_get(&self->by_path, kiln_string_key(path));
    kiln_arena_free(&arena);
    if (input != KILN_NONE && (!self->suspects.count || KILN_LAST(self->suspects) != input))
        KILN_PUSH(self->suspects, input);
    if (uv_timer_get_due_in(&self->check) > SETTLE_MS)
        uv_timer_start(&self->check, on_check, SETTLE_MS, 0);
}

static void free_handle(uv_handle_t *handle) {
    free(handle);
}

static void forget_folders(kiln_watcher *self) {
    while (self->folders.count)
        uv_close((uv_handle_t *)self->folders.items[--self->folders.count], free_handle);
    kiln_map_free(&self->by_path);
    self->suspects.count = self->polled = 0;
}

static void watch_folder(kiln_watcher *self, const char *path) {
    folder *watched = kiln_new(1, sizeof *watched + strlen(path) + 1);
    memcpy(watched->path, path, strlen(path) + 1);
    uv_fs_event_init(&self->loop, &watched->event);
    watched->event.data = self;
    uv_fs_event_start(&watched->event, on_event, *path ? path : ".", 0);
    KILN_PUSH(self->folders, watched);
}

static void watch_folders(kiln_watcher *self) {
    kiln_arena arena = {0};
    kiln_map seen = {0};
    forget_folders(self);
    for (size_t i = 0; i < self->inputs.list.count; i++) {
        const char *path = kiln_path_plain(&arena, self->inputs.list.items[i].path);
        const char *parent = kiln_path_folder(&arena, path);
        kiln_map_add(&self->by_path, kiln_string_key(path), i);
        if (kiln_map_add(&seen, kiln_string_key(parent), i) == i)
            watch_folder(self, parent);
    }
    kiln_map_free(&seen);
    kiln_arena_free(&arena);
    uv_update_time(&self->loop);
    uv_timer_start(&self->check, on_check, POLL_MS, 0);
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
    free(watcher->suspects.items);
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
    watch_folders(watcher);
    /* A file may have been saved between being read and being watched. */
    watcher->changed = !kiln_inputs_unchanged(&watcher->inputs, watcher->builder->threads);
    return good;
}
