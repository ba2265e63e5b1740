#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#include "live.h"

#include "common/kiln.h"

#include <shaderkiln/build.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct edition {
    struct edition *older;
    kiln_bytes bytes;
    kiln_pack *pack;
} edition;

struct live {
    const char *path;
    struct stat seen;
    edition *editions; /* those that the warm-up may still use */
    bool reloading, swapped;
    uint32_t warmed;
};

static volatile sig_atomic_t interrupted;

static void interrupt(int number) {
    interrupted = number;
}

bool live_interrupted(void) {
    return interrupted != 0;
}

static bool file_changed(live *l) {
    struct stat now;
    if (stat(l->path, &now))
        return false;
    const struct stat was = l->seen;
    l->seen = now;
    return now.st_ino != was.st_ino || now.st_size != was.st_size ||
           now.st_mtim.tv_sec != was.st_mtim.tv_sec || now.st_mtim.tv_nsec != was.st_mtim.tv_nsec;
}

live *live_create(const char *path) {
    live *l = host_allocate(1, sizeof *l);
    l->path = path;
    file_changed(l);
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    return l;
}

/* All of them if `warmup` is NULL. */
static void close_unused(live *l, kiln_warmup *warmup) {
    for (edition **at = &l->editions, *old; (old = *at);) {
        if (warmup && kiln_warmup_uses_pack(warmup, old->pack)) {
            at = &old->older;
            continue;
        }
        *at = old->older;
        kiln_pack_close(old->pack);
        kiln_bytes_free(&old->bytes);
        free(old);
    }
}

void live_destroy(live *l) {
    if (l)
        close_unused(l, NULL);
    free(l);
}

static bool reload(live *l, kiln_warmup *warmup, kiln_error *error) {
    edition *next = host_allocate(1, sizeof *next);
    next->older = l->editions;
    l->editions = next;
    if (!kiln_bytes_read(l->path, &next->bytes, error))
        return false;
    next->pack = kiln_pack_open(
        &(kiln_pack_desc){.data = next->bytes.data, .size = next->bytes.size}, error);
    return next->pack && kiln_warmup_reload(warmup, NULL, next->pack, error);
}

bool live_frame(live *l, kiln_warmup *warmup) {
    if (file_changed(l)) {
        kiln_error error;
        if (reload(l, warmup, &error))
            l->warmed = 0;
        else
            fprintf(stderr, "error: %s: %s\n", l->path, error.message);
        l->reloading = true;
    }
    kiln_warmup_report report;
    MUST(kiln_warmup_frame(warmup, KILN_UNLIMITED, &report, &error));
    close_unused(l, warmup);
    l->warmed += report.warmed;
    l->swapped |= report.published > 0;
    if (!l->reloading || report.pending)
        return false;
    if (l->swapped)
        fprintf(stderr, "Reloaded; pipelines compiled: %u\n", l->warmed);
    else
        fputs("Kept the old pipelines\n", stderr);
    l->reloading = l->swapped = false;
    return true;
}
