/* The shared cache: the same entries as on disk, by HTTP GET and PUT. libcurl is loaded on first
 * use. Nothing that a server does is more than a miss and a complaint. */
#ifndef KILN_BUILD_REMOTE_H
#define KILN_BUILD_REMOTE_H

#include "build/base/buffer.h"

#define KILN_TOKEN_VARIABLE "SHADERKILN_REMOTE_TOKEN"

/* One build's connections. One thread at a time. */
typedef struct kiln_remote kiln_remote;

typedef struct kiln_transfer {
    kiln_digest key;
    kiln_buffer *value;
} kiln_transfer;

bool kiln_remote_check_url(const char *url, kiln_error *error);

kiln_remote *kiln_remote_create(const char *url);
void kiln_remote_destroy(kiln_remote *remote); /* accepts NULL */

/* Fills the values that the server has and that pass their checksums, and empties the others. */
void kiln_remote_get(kiln_remote *remote, const kiln_transfer *transfers, size_t count);
/* Uses up the values. */
void kiln_remote_put(kiln_remote *remote, const kiln_transfer *transfers, size_t count);

/* The first thing that went wrong, or NULL; and the URL without a user's name or password. */
const char *kiln_remote_complaint(const kiln_remote *remote);
const char *kiln_remote_name(const kiln_remote *remote);

#endif
