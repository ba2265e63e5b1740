/* The cache on disk: one checksummed file for each key, published by rename. Any number of threads
 * and processes may share it, and a failure to read or write it is never more than a miss. */
#ifndef KILN_BUILD_CACHE_H
#define KILN_BUILD_CACHE_H

#include "build/base/buffer.h"

#include <shaderkiln/build.h>

#include <stdatomic.h>

typedef struct kiln_cache {
    const char *folder; /* NULL if there is no cache */
    uint64_t limit;
    atomic_bool grown;      /* since the last kiln_cache_settle */
    atomic_int write_error; /* likewise */
    kiln_arena arena;
} kiln_cache;

bool kiln_cache_open(kiln_cache *cache, const kiln_builder_desc *desc, kiln_error *error);
void kiln_cache_close(kiln_cache *cache);

/* Whether there is an entry, be it whole or not. */
bool kiln_cache_has(const kiln_cache *cache, kiln_digest key);
/* Replaces the contents of `value`, and counts as a use. */
bool kiln_cache_get(const kiln_cache *cache, kiln_digest key, kiln_buffer *value);
void kiln_cache_put(kiln_cache *cache, kiln_digest key, const kiln_buffer *value);

/* Evicts if what was put took the cache over its limit. Returns 0, or why something was not put. */
int kiln_cache_settle(kiln_cache *cache);

/* ---- sweep.c ---- */

bool kiln_cache_sweep(const kiln_cache *cache, kiln_cache_action action, kiln_cache_stats *stats,
                      kiln_error *error);

#endif
