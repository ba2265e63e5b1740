/* The manifest of a builder's last request for one variant, kept for the next. Reading it again
 * would make each request take time in proportion to the whole project. */
#ifndef KILN_BUILD_KEPT_H
#define KILN_BUILD_KEPT_H

#include "build/variants/manifest.h"

/* Zeroed, it holds none. */
typedef struct kiln_kept {
    kiln_manifest *manifest;
    kiln_digest text;
    kiln_buffer said; /* its warnings */
    uint32_t uses;
} kiln_kept;

/* Takes the builder's away, if that is of this path and text. Otherwise the result holds none. */
kiln_kept kiln_kept_take(kiln_builder *builder, const char *path, kiln_digest text);
/* Leaves one with the builder, in place of any other. */
void kiln_kept_leave(kiln_builder *builder, kiln_kept kept);
void kiln_kept_free(kiln_kept *kept);

#endif
