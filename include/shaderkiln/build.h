/* Building: from a manifest to a pack. Link shaderkiln::build.
 *
 *     kiln_builder *builder = kiln_builder_create(&(kiln_builder_desc){0}, &error);
 *     kiln_build(builder, &(kiln_build_desc){.manifest = "shaders.yaml"}, "shaders.pack", NULL,
 *                &stats, &error);
 *
 * Paths are UTF-8. Unlike the run time, this library starts threads of its own, uses the C
 * library's heap, and ends the process if that runs out, as the compilers in it do. */
#ifndef SHADERKILN_BUILD_H
#define SHADERKILN_BUILD_H

#include "pack.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Diagnostics ---- */

typedef enum kiln_severity {
    KILN_SEVERITY_WARNING,
    KILN_SEVERITY_ERROR
} kiln_severity;

typedef struct kiln_diagnostic {
    kiln_severity severity;
    const char *file;
    uint32_t line, column; /* from 1; 0 where unknown */
    const char *message;
    const char *notes; /* indented lines, or "": the variants it hits, and a rule against them */
} kiln_diagnostic;

/* Writes "file:line: error: message" and the notes, without a final newline. Like snprintf, it
 * returns the full length and cuts the text to fit `capacity`. */
KILN_API size_t kiln_diagnostic_format(const kiln_diagnostic *diagnostic, char *text,
                                       size_t capacity);

/* Called on the thread that made the call, once for each distinct problem, in a fixed order. The
 * strings live until it returns. With or without it, the first error also fills the kiln_error. */
typedef struct kiln_reporter {
    void (*report)(void *user, const kiln_diagnostic *diagnostic);
    void *user;
} kiln_reporter;

/* Bytes that the caller owns, followed by a zero byte. */
typedef struct kiln_bytes {
    void *data;
    size_t size;
} kiln_bytes;

KILN_API void kiln_bytes_free(kiln_bytes *bytes);
KILN_API bool kiln_bytes_read(const char *path, kiln_bytes *bytes, kiln_error *error);
/* Replaces the file in one step, and makes its folder if need be. */
KILN_API bool kiln_bytes_write(const char *path, const void *data, size_t size, kiln_error *error);

/* ---- Manifests ---- */

/* A manifest with its rules solved. One thread at a time. */
typedef struct kiln_manifest kiln_manifest;

/* Reads no shader source. `reporter` may be NULL, and is kept for later calls. */
KILN_API kiln_manifest *kiln_manifest_open(const char *path, const kiln_reporter *reporter,
                                           kiln_error *error);
KILN_API void kiln_manifest_close(kiln_manifest *manifest); /* accepts NULL */

/* Shaders are numbered from 0 in order of name; NULL past the last. `variant_count` is the number
 * of reachable variants, and the naive count is that of all combinations, rules aside. */
KILN_API const kiln_shader *kiln_manifest_shader(const kiln_manifest *manifest, uint32_t index);
KILN_API const char *kiln_manifest_naive_count(const kiln_manifest *manifest, uint32_t index);
KILN_API bool kiln_manifest_find(const kiln_manifest *manifest, const char *shader, uint32_t *index,
                                 kiln_error *error);

/* Gets a variant's features as kiln_variant_parse reads them; returns false to stop the list. */
typedef bool kiln_variant_visitor(void *user, const kiln_shader *shader, const char *features);

/* Visits each reachable variant of one shader, in constant memory. False if it was stopped. */
KILN_API bool kiln_manifest_list(const kiln_manifest *manifest, uint32_t index,
                                 kiln_variant_visitor *visit, void *user);

/* The text that the compiler gets for one stage of one variant. */
KILN_API bool kiln_manifest_expand(kiln_manifest *manifest, const char *shader,
                                   const char *features, kiln_stage stage, kiln_target target,
                                   kiln_bytes *text, kiln_error *error);

/* ---- Builders ---- */

/* The compilers and a cache. Any number of threads may use one at once, and a text that several of
 * them need at the same time is compiled once. Every call reads the files as they are now. */
typedef struct kiln_builder kiln_builder;

typedef struct kiln_builder_desc {
    const char *cache; /* NULL: $SHADERKILN_CACHE, else "shaderkiln" in the user's cache folder */
    uint64_t cache_limit; /* bytes; 0: $SHADERKILN_CACHE_SIZE, else 2 GiB */
    bool no_cache;
    /* An http:// or https:// URL of a cache that several machines share, behind the one on disk.
     * Without it nothing touches the network. $SHADERKILN_REMOTE_TOKEN is sent as a bearer token.
     */
    const char *remote_cache;
    bool remote_read_only;
    uint32_t threads; /* for each call; 0: one for each core */
} kiln_builder_desc;

/* Cheap: a compiler is started only when something has to be compiled. */
KILN_API kiln_builder *kiln_builder_create(const kiln_builder_desc *desc, kiln_error *error);
KILN_API void kiln_builder_destroy(kiln_builder *builder); /* accepts NULL */

typedef struct kiln_build_desc {
    const char *manifest;
    kiln_reporter reporter;
    /* Called on the calling thread as texts are finished. Returning false cancels the build. */
    bool (*progress)(void *user, uint64_t done, uint64_t total);
    void *progress_user;

    /* Usage logs. With any, only the variants in them are built, and those that the manifest keeps.
     */
    const char *const *used;
    size_t used_count;
    /* A build of more distinct texts is refused. 0 for KILN_DEFAULT_MAX_TEXTS. */
    uint32_t max_texts;
    /* With a count, share `shard` of the texts, from 1, is compiled into the cache, and no pack
     * made. */
    uint32_t shard, shard_count;

    /* For kiln_build: a C header of constants for the shaders and features, or NULL. It is written
     * only when it changes, and never over a file of another kind. */
    const char *header;
    bool embed; /* the header also holds the pack */
} kiln_build_desc;

#define KILN_DEFAULT_MAX_TEXTS 500000
#define KILN_COUNT_DIGITS 168

typedef struct kiln_build_stats {
    char variants[KILN_COUNT_DIGITS]; /* asked for, in decimal since it may pass 2^64 */
    char failed[KILN_COUNT_DIGITS];   /* variants with an error, likewise */
    uint64_t compiled;                /* compiler runs */
    uint64_t cache_hits;              /* distinct texts that needed none */
    uint64_t remote_hits;             /* those of them that came from the remote cache */
    uint64_t outlined; /* other variants' declarations that were read for auto_bind */
    uint64_t modules;  /* distinct modules in the pack */
    uint64_t pack_bytes;
} kiln_build_stats;

/* Builds every reachable variant into the file `pack`, and writes a depfile for Make or Ninja
 * unless that is NULL. On failure both are left as they were, `stats` (which may be NULL) is still
 * filled, and what did compile stays in the cache. */
KILN_API bool kiln_build(kiln_builder *builder, const kiln_build_desc *desc, const char *pack,
                         const char *depfile, kiln_build_stats *stats, kiln_error *error);

/* Builds one variant, for an editor, into a pack in memory: give it to kiln_pack_open. Its modules
 * are byte for byte those of a whole build. The request was a cache hit if `stats->compiled` is 0.
 */
KILN_API bool kiln_build_variant(kiln_builder *builder, const kiln_build_desc *desc,
                                 const char *shader, const char *features, kiln_bytes *pack,
                                 kiln_build_stats *stats, kiln_error *error);

/* ---- Compiling on demand ---- */

/* Compiles the variants that a running program's pack lacks, and keeps each distinct result until
 * it is destroyed. One thread at a time. In a kiln_warmup_desc:
 *
 *     .supplier = {kiln_on_demand_supply, on_demand}
 */
typedef struct kiln_on_demand kiln_on_demand;

/* The builder and what `desc` points to must outlive it, and it must outlive the warm-up. */
KILN_API kiln_on_demand *kiln_on_demand_create(kiln_builder *builder, const kiln_build_desc *desc);
KILN_API void kiln_on_demand_destroy(kiln_on_demand *on_demand); /* accepts NULL */

/* kiln_build_variant, as an open pack. */
KILN_API const kiln_pack *kiln_on_demand_supply(void *on_demand, const char *shader,
                                                const char *features, kiln_error *error);

/* ---- Watching ---- */

/* Keeps a pack up to date as its sources are edited. One thread at a time.
 *
 *     while (running)
 *         if (kiln_watcher_wait(watcher, 100))
 *             kiln_watcher_build(watcher, &stats, &error);
 */
typedef struct kiln_watcher kiln_watcher;

/* The builder, `pack` and what `desc` points to must outlive it. */
KILN_API kiln_watcher *kiln_watcher_create(kiln_builder *builder, const kiln_build_desc *desc,
                                           const char *pack, kiln_error *error);
KILN_API void kiln_watcher_destroy(kiln_watcher *watcher); /* accepts NULL */

/* True as soon as an input differs from what the last build read, or if there has been none. With 0
 * milliseconds it does not block, and reads only what was saved and at most 64 other inputs. */
KILN_API bool kiln_watcher_wait(kiln_watcher *watcher, uint32_t milliseconds);

/* As kiln_build. After a failure too, it goes on to watch whatever the build read or looked for. */
KILN_API bool kiln_watcher_build(kiln_watcher *watcher, kiln_build_stats *stats, kiln_error *error);

/* ---- Usage logs ---- */

/* Joins logs: each entry once, at the earliest place that it has in any. Their order is of no
 * matter. */
KILN_API bool kiln_usage_merge(const char *const *paths, size_t count, kiln_bytes *merged,
                               kiln_error *error);

/* ---- The cache ---- */

typedef enum kiln_cache_action {
    KILN_CACHE_STATS, /* change nothing */
    KILN_CACHE_GC,    /* drop the least recently used entries until the limit holds */
    KILN_CACHE_CLEAR
} kiln_cache_action;

typedef struct kiln_cache_stats {
    const char *folder; /* lives as long as the builder */
    uint64_t entries, bytes, limit;
    uint64_t removed_entries, removed_bytes;
} kiln_cache_stats;

/* Safe while builds run. Removes only files that shaderkiln wrote. */
KILN_API bool kiln_cache_maintain(kiln_builder *builder, kiln_cache_action action,
                                  kiln_cache_stats *stats, kiln_error *error);

/* Reads a size such as "500M" or "2G", in powers of 1024. */
KILN_API bool kiln_size_parse(const char *text, uint64_t *bytes, kiln_error *error);

#ifdef __cplusplus
}
#endif
#endif
