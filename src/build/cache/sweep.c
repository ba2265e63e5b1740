/* Measuring the cache, and evicting from it. */
#include "build/cache/cache.h"

#include "build/base/temporary.h"
#include "build/cache/entry.h"
#include "build/cache/ledger.h"

typedef struct stored_file {
    const char *path;
    uint64_t size;
    double used;
} stored_file;

typedef struct sweep {
    kiln_cache_action action;
    kiln_cache_stats *stats;
    kiln_arena arena;
    KILN_LIST(stored_file) entries;
    int error;
} sweep;

static void note_error(sweep *self, int result) {
    if (result < 0 && result != UV_ENOENT && result != UV_ENOTDIR)
        self->error = result;
}

static void reap(void *user, const char *path) {
    const sweep *self = user;
    if (self->action != KILN_CACHE_STATS)
        kiln_temporary_reap(path);
}

static void visit(void *user, const char *path) {
    sweep *self = user;
    uv_stat_t status;
    reap(self, path);
    if (kiln_file_stat_link(path, &status) || !kiln_is_regular(&status) || !kiln_is_entry(path))
        return;
    KILN_PUSH(self->entries, (stored_file){kiln_arena_string(&self->arena, path), status.st_size,
                                           kiln_seconds(status.st_mtim)});
    self->stats->entries++;
    self->stats->bytes += status.st_size;
}

static int compare_use(const void *a, const void *b) {
    return KILN_ORDER(((const stored_file *)a)->used, ((const stored_file *)b)->used);
}

static void evict(sweep *self, uint64_t keep) {
    kiln_cache_stats *stats = self->stats;
    KILN_SORT(self->entries, compare_use);
    for (size_t i = 0; i < self->entries.count && (!keep || stats->bytes > keep); i++) {
        const stored_file *file = &self->entries.items[i];
        const int result = kiln_file_remove(file->path);
        note_error(self, result);
        if (result && result != UV_ENOENT)
            continue;
        stats->entries--;
        stats->bytes -= file->size;
        stats->removed_entries++;
        stats->removed_bytes += file->size;
    }
}

bool kiln_cache_sweep(const kiln_cache *cache, kiln_cache_action action, kiln_cache_stats *stats,
                      kiln_error *error) {
    if (!cache->folder)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "there is no cache folder");
    *stats = (kiln_cache_stats){.folder = cache->folder, .limit = cache->limit};
    sweep self = {.action = action, .stats = stats};
    for (const char *digit = KILN_ENTRY_FOLDERS; *digit; digit++) {
        const char *folder = kiln_arena_print(&self.arena, "%s/%c", cache->folder, *digit);
        note_error(&self, kiln_folder_list(folder, visit, &self));
    }
    kiln_folder_list(cache->folder, reap, &self);
    /* Leaving a tenth free spares the next builds a sweep each. */
    if (action == KILN_CACHE_CLEAR || (action == KILN_CACHE_GC && stats->bytes > cache->limit))
        evict(&self, action == KILN_CACHE_CLEAR ? 0 : cache->limit - cache->limit / 10);
    if (action != KILN_CACHE_STATS)
        kiln_ledger_reset(cache->folder, stats->bytes);
    free(self.entries.items);
    kiln_arena_free(&self.arena);
    return !self.error || KILN_FAIL(error, KILN_ERROR_IO, "cannot go through the cache %s: %s",
                                    cache->folder, uv_strerror(self.error));
}
