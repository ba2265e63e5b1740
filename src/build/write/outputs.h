/* The files that a build leaves: the pack, its depfile and its header. */
#ifndef KILN_BUILD_OUTPUTS_H
#define KILN_BUILD_OUTPUTS_H

#include "build/inputs.h"
#include "build/plan.h"

typedef struct kiln_outputs {
    const char *pack;
    const char *depfile, *header; /* or NULL */
    bool embed;
    const kiln_inputs *inputs; /* the manifest first */
    double started;            /* from kiln_now, before any of them was read */
} kiln_outputs;

/* Refuses what could not be written whatever the build gave. */
bool kiln_outputs_check(const kiln_outputs *outputs, kiln_error *error);

/* Replaces none of the files until all are written. `pack` is NULL if its file is up to date. */
bool kiln_outputs_write(const kiln_outputs *outputs, const kiln_written *pack, kiln_error *error);

#endif
