/* The distinct modules and reflections of a build, compressed. */
#ifndef KILN_BUILD_BLOBS_H
#define KILN_BUILD_BLOBS_H

#include "build/plan.h"

enum {
    KILN_CODE,
    KILN_REFLECTION
};

typedef struct kiln_blobs {
    uint32_t (*of_unit)[2]; /* a wanted unit's module and reflection */
    uint32_t counts[2], dictionary_count;
    uint64_t module_bytes;
    kiln_buffer records;
} kiln_blobs;

/* Appends the blobs to `body`. The caller frees `of_unit` and `records`. */
void kiln_blobs_write(kiln_plan *plan, kiln_blobs *blobs, kiln_buffer *body);

#endif
