#include "build/cache/cache.h"

#include "build/base/files.h"
#include "core/bytes.h"

#include <inttypes.h>
#include <time.h>

#define DIGITS "0123456789abcdef"
#define SUFFIX ".kiln"

/* Each entry appends its size here, so that a build can tell the total without listing folders. */
#define LEDGER "ledger" SUFFIX

enum {
    CHECKSUM_SIZE = 16,
    MAX_ENTRY_SIZE = 1 << 30,
    MAX_LEDGER_SIZE = 1 << 20,
    ABANDONED_SECONDS = 3600 /* after which a temporary file's writer is taken for dead */
};

bool kiln_size_parse(const char *text, uint64_t *bytes, kiln_error *error) {
    static const char units[] = "kmgt";
    const size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits;
    const char *unit = *rest ? strchr(units, *rest | 32) : NULL;
    const unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    rest += unit ? 1 + (rest[1] == 'i') : 0;
    *bytes = strtoull(text, NULL, 10);
    if (!digits || digits > 18 || !*bytes || *bytes > UINT64_MAX >> (shift + 1) ||
        rest[*rest == 'B'])
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "'%s' is not a size such as 500M or 2G", text);
    *bytes <<= shift;
    return true;
}

static const char *default_folder(kiln_arena *arena) {
    const char *base = kiln_environment("XDG_CACHE_HOME");
    if (base && base[0] == '/')
        return kiln_arena_print(arena, "%s/shaderkiln", base);
    char home[4096];
    size_t size = sizeof home;
    return uv_os_homedir(home, &size) ? NULL
                                      : kiln_arena_print(arena, "%s/.cache/shaderkiln", home);
}

bool kiln_cache_open(kiln_cache *cache, const kiln_builder_desc *desc, kiln_error *error) {
    const char *size = kiln_environment("SHADERKILN_CACHE_SIZE");
    cache->limit = desc->cache_limit ? desc->cache_limit : UINT64_C(2) << 30;
    if (!desc->cache_limit && size && !kiln_size_parse(size, &cache->limit, error)) {
        kiln_error_append(error, " (SHADERKILN_CACHE_SIZE)");
        return false;
    }
    const char *folder = desc->cache ? desc->cache : kiln_environment("SHADERKILN_CACHE");
    if (folder && !*folder)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the cache folder's name is empty");
    if (!desc->no_cache)
        cache->folder =
            folder ? kiln_arena_string(&cache->arena, folder) : default_folder(&cache->arena);
    return true;
}

void kiln_cache_close(kiln_cache *cache) {
    kiln_arena_free(&cache->arena);
}

static const char *entry_path(kiln_arena *arena, const kiln_cache *cache, kiln_digest key) {
    return kiln_arena_print(arena, "%s/%c/%016" PRIx64 "%016" PRIx64 SUFFIX, cache->folder,
                            DIGITS[key.high >> 60], key.high, key.low);
}

/* It covers the key, so a file under another's name is no hit. */
static void checksum(kiln_digest key, const void *data, size_t size, uint8_t *out) {
    const kiln_digest parts[] = {key, kiln_hash128(data, size)};
    const kiln_digest sum = kiln_hash128(parts, sizeof parts);
    kiln_store64(out, sum.low);
    kiln_store64(out + 8, sum.high);
}

void kiln_entry_seal(kiln_digest key, kiln_buffer *value) {
    uint8_t *sum = kiln_extend(value, CHECKSUM_SIZE);
    checksum(key, value->items, value->count - CHECKSUM_SIZE, sum);
}

bool kiln_entry_unseal(kiln_digest key, kiln_buffer *value) {
    uint8_t expected[CHECKSUM_SIZE];
    bool whole = value->count >= CHECKSUM_SIZE;
    if (whole) {
        checksum(key, value->items, value->count -= CHECKSUM_SIZE, expected);
        whole = !memcmp(expected, value->items + value->count, CHECKSUM_SIZE);
    }
    value->count = whole ? value->count : 0;
    return whole;
}

bool kiln_cache_has(const kiln_cache *cache, kiln_digest key) {
    kiln_arena arena = {0};
    uv_stat_t status;
    const bool there = cache->folder && !kiln_file_stat(entry_path(&arena, cache, key), &status);
    kiln_arena_free(&arena);
    return there;
}

bool kiln_cache_get(const kiln_cache *cache, kiln_digest key, kiln_buffer *value) {
    value->count = 0;
    if (!cache->folder)
        return false;
    kiln_arena arena = {0};
    const char *path = entry_path(&arena, cache, key);
    const bool hit = !kiln_file_read(path, MAX_ENTRY_SIZE, value) && kiln_entry_unseal(key, value);
    if (hit)
        kiln_file_touch(path);
    else
        value->count = 0;
    kiln_arena_free(&arena);
    return hit;
}

static const char *ledger_path(kiln_arena *arena, const kiln_cache *cache) {
    return kiln_arena_print(arena, "%s/" LEDGER, cache->folder);
}

/* Only a sweep makes the ledger, so where there is none the next settling counts the files. */
static void enter_in_ledger(kiln_arena *arena, const kiln_cache *cache, size_t size) {
    const uv_file file = kiln_file_open(ledger_path(arena, cache), UV_FS_O_WRONLY | UV_FS_O_APPEND);
    if (file < 0)
        return;
    uint8_t line[8];
    kiln_store64(line, size);
    kiln_file_put(file, line, sizeof line);
    kiln_file_close(file);
}

void kiln_cache_put(kiln_cache *cache, kiln_digest key, const kiln_buffer *value) {
    if (!cache->folder)
        return;
    kiln_arena arena = {0};
    uint8_t sum[CHECKSUM_SIZE];
    checksum(key, value->items, value->count, sum);
    const kiln_span parts[] = {{value->items, value->count}, {sum, sizeof sum}};
    enter_in_ledger(&arena, cache, value->count + sizeof sum);
    const int result = kiln_file_publish(entry_path(&arena, cache, key), parts, 2);
    cache->grown = true;
    if (result && result != UV_ENOENT) /* which is `cache clear` taking the temporary file */
        cache->write_error = result;
    kiln_arena_free(&arena);
}

static bool ledger_within_limit(const kiln_cache *cache) {
    kiln_arena arena = {0};
    kiln_buffer ledger = {0};
    bool within = !kiln_file_read(ledger_path(&arena, cache), MAX_LEDGER_SIZE, &ledger) &&
                  ledger.count && ledger.count % 8 == 0;
    uint64_t left = cache->limit;
    for (size_t at = 0; within && at < ledger.count; at += 8) {
        const uint64_t size = kiln_load64((const uint8_t *)ledger.items + at);
        within = size <= left;
        left -= size;
    }
    free(ledger.items);
    kiln_arena_free(&arena);
    return within;
}

int kiln_cache_settle(kiln_cache *cache) {
    kiln_cache_stats stats;
    if (atomic_exchange(&cache->grown, false) && !ledger_within_limit(cache))
        kiln_cache_sweep(cache, KILN_CACHE_GC, &stats, NULL);
    return atomic_exchange(&cache->write_error, 0);
}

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

static void visit_file(sweep *self, const char *folder, const char *name) {
    if (strspn(name, DIGITS) != 32 || strncmp(name + 32, SUFFIX, strlen(SUFFIX)) != 0)
        return;
    const char *rest = name + 32 + strlen(SUFFIX), *path;
    const bool temporary = !strncmp(rest, KILN_TEMPORARY, strlen(KILN_TEMPORARY));
    uv_stat_t status;
    if ((*rest && !temporary) ||
        kiln_file_stat(path = kiln_arena_print(&self->arena, "%s/%s", folder, name), &status) ||
        (status.st_mode & S_IFMT) != S_IFREG)
        return;
    const double used = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9;
    if (!temporary) {
        KILN_PUSH(self->entries, (stored_file){path, status.st_size, used});
        self->stats->entries++;
        self->stats->bytes += status.st_size;
    } else if (self->action == KILN_CACHE_CLEAR ||
               (self->action == KILN_CACHE_GC && used + ABANDONED_SECONDS < (double)time(NULL))) {
        note_error(self, kiln_file_remove(path));
    }
}

static void visit_folder(sweep *self, const char *folder) {
    uv_fs_t request;
    const int result = uv_fs_scandir(NULL, &request, folder, 0, NULL);
    note_error(self, result);
    for (uv_dirent_t entry; result >= 0 && !uv_fs_scandir_next(&request, &entry);)
        visit_file(self, folder, entry.name);
    uv_fs_req_cleanup(&request);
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
    for (const char *digit = DIGITS; *digit; digit++)
        visit_folder(&self, kiln_arena_print(&self.arena, "%s/%c", cache->folder, *digit));
    /* Leaving a tenth free spares the next builds a sweep each. */
    if (action == KILN_CACHE_CLEAR || (action == KILN_CACHE_GC && stats->bytes > cache->limit))
        evict(&self, action == KILN_CACHE_CLEAR ? 0 : cache->limit - cache->limit / 10);
    uint8_t total[8];
    kiln_store64(total, stats->bytes);
    if (action != KILN_CACHE_STATS && stats->entries)
        kiln_file_publish(ledger_path(&self.arena, cache), &(kiln_span){total, sizeof total}, 1);
    else if (action != KILN_CACHE_STATS)
        kiln_file_remove(ledger_path(&self.arena, cache));
    free(self.entries.items);
    kiln_arena_free(&self.arena);
    return !self.error || KILN_FAIL(error, KILN_ERROR_IO, "cannot go through the cache %s: %s",
                                    cache->folder, uv_strerror(self.error));
}
