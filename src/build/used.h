/* Usage logs on the build side. */
#ifndef KILN_BUILD_USED_H
#define KILN_BUILD_USED_H

#include "build/variants/manifest.h"

enum {
    KILN_MAX_LOG_SIZE = 1 << 30
};

/* Start it zeroed. */
typedef struct kiln_logs {
    const char *const *paths;
    kiln_buffer *texts;
    size_t count;
} kiln_logs;

/* Release the logs whether or not this succeeds. */
bool kiln_logs_read(kiln_logs *logs, const char *const *paths, size_t count, kiln_error *error);
void kiln_logs_free(kiln_logs *logs);

/* Adds to used[i] the logged variants of the manifest's shader i, and warns of entries that no
 * longer exist. It uses up the texts. */
bool kiln_logs_variants(kiln_logs *logs, kiln_manifest *manifest, kiln_node *used,
                        kiln_error *error);

#endif
