/* Usage logs: recording one into a file, and turning one into a catalog. docs/usage.md has the
 * guide and the format.
 *
 *     log = kiln_usage_file_open("play.log", NULL, &error);
 *     kiln_warmup_create(&(kiln_warmup_desc){.backend = backend,
 *                                            .record = {kiln_usage_file_write, log}}, &error);
 *
 *     const kiln_log_desc desc = {.pack = pack, .text = text, .size = size};
 *     kiln_catalog_begin_log(catalog, &desc, &ticket, &error);
 */
#ifndef SHADERKILN_USAGE_H
#define SHADERKILN_USAGE_H

#include "warmup.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Recording into a file ---- */

/* One thread at a time. It may serve several warm-ups, and must outlive them. */
typedef struct kiln_usage_file kiln_usage_file;

/* Makes the file, or adds to the log that is there, whose last line becomes a comment if a crash
 * cut it. Any other file is refused and left alone. `path` is UTF-8; `allocator` may be NULL. */
KILN_API kiln_usage_file *kiln_usage_file_open(const char *path, const kiln_allocator *allocator,
                                               kiln_error *error);

/* For kiln_usage_sink. Nothing is buffered, so what it has written outlasts a crash. */
KILN_API bool kiln_usage_file_write(void *file, const char *text, size_t size, kiln_error *error);

/* Closes it in any case, and fails if any write did. Accepts NULL. */
KILN_API bool kiln_usage_file_close(kiln_usage_file *file, kiln_error *error);

/* ---- From a log to a catalog ---- */

typedef struct kiln_log_desc {
    const kiln_pack *pack;
    const void *text; /* the log; not kept */
    size_t size;
    const char *source;  /* the log's name in messages; may be NULL */
    const char *catalog; /* takes only this catalog's entries, and its name; NULL for all */
    int32_t priority;

    /* Told of each entry that is left out because it no longer exists, with its line and the cause.
     * Without this, such an entry fails the call. */
    void (*gone)(void *user, const kiln_error *why);
    /* Gives an item's fallback. Without this there are none. */
    kiln_pipeline (*fallback)(void *user, const kiln_item *item);
    void *user; /* for both, which may resolve and find but make no other call on the warm-up */
} kiln_log_desc;

/* Boundary. As kiln_catalog_begin, with each of the log's pipelines once, earliest use first;
 * kiln_catalog_find gives their indices. States are found by name among the back end's, which must
 * be numbered from 0 with no gap, so add them first. If no entry is left, it fails with
 * KILN_ERROR_NOT_FOUND. */
KILN_API bool kiln_catalog_begin_log(kiln_catalog *catalog, const kiln_log_desc *desc,
                                     kiln_ticket *ticket, kiln_error *error);

#ifdef __cplusplus
}
#endif
#endif
