/* The files that a build depends on, as it found them. */
#ifndef KILN_BUILD_INPUTS_H
#define KILN_BUILD_INPUTS_H

#include "build/base/buffer.h"

typedef struct kiln_input {
    const char *path;
    kiln_digest content; /* zero where there was no file that could be read */
} kiln_input;

/* Start it zeroed. */
typedef struct kiln_inputs {
    KILN_LIST(kiln_input) list;
    kiln_arena arena;
} kiln_inputs;

void kiln_inputs_add(kiln_inputs *inputs, const char *path, kiln_digest content);
void kiln_inputs_free(kiln_inputs *inputs);

static inline bool kiln_input_exists(const kiln_input *input) {
    return input->content.low || input->content.high;
}

/* These read the files again, the first into `contents`. Modification times play no part. */
bool kiln_input_unchanged(const kiln_input *input, kiln_buffer *contents);
bool kiln_inputs_unchanged(const kiln_inputs *inputs, uint32_t threads);

#endif
