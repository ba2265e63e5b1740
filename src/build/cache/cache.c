#include "build/cache/cache.h"

#include "build/base/publish.h"
#include "build/cache/entry.h"
#include "build/cache/ledger.h"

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
    if (base && kiln_path_root(base))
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

bool kiln_cache_has(const kiln_cache *cache, kiln_digest key) {
    kiln_arena arena = {0};
    const bool there =
        cache->folder && kiln_path_is_file(kiln_entry_path(&arena, cache->folder, key));
    kiln_arena_free(&arena);
    return there;
}

bool kiln_cache_get(const kiln_cache *cache, kiln_digest key, kiln_buffer *value) {
    value->count = 0;
    if (!cache->folder)
        return false;
    kiln_arena arena = {0};
    const char *path = kiln_entry_path(&arena, cache->folder, key);
    const bool hit = kiln_entry_read(path, key, value);
    if (hit)
        kiln_file_touch(path);
    kiln_arena_free(&arena);
    return hit;
}

void kiln_cache_put(kiln_cache *cache, kiln_digest key, const kiln_buffer *value) {
    if (!cache->folder)
        return;
    uint8_t sum[KILN_CHECKSUM_SIZE];
    kiln_entry_checksum(key, value->items, value->count, sum);
    const kiln_span parts[] = {{value->items, value->count}, {sum, sizeof sum}};
    kiln_ledger_add(cache->folder, value->count + sizeof sum);
    kiln_staged staged = {0};
    const char *path = kiln_entry_path(&staged.arena, cache->folder, key);
    int result = kiln_stage_file(&staged, path, parts, 2);
    /* A file that another process took away is as good as evicted. */
    if (!result && (result = kiln_staged_commit(&staged)) == UV_ENOENT)
        result = 0;
    if (result)
        cache->write_error = result;
    /* Nothing can be evicted from a read-only cache either. */
    if (result != UV_EROFS && result != UV_EACCES)
        cache->grown = true;
    kiln_staged_end(&staged);
}

int kiln_cache_settle(kiln_cache *cache) {
    kiln_cache_stats stats;
    if (atomic_exchange(&cache->grown, false) && !kiln_ledger_within(cache->folder, cache->limit))
        kiln_cache_sweep(cache, KILN_CACHE_GC, &stats, NULL);
    return atomic_exchange(&cache->write_error, 0);
}
