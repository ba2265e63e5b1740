/* A set of variants in the user's words. */
#ifndef KILN_BUILD_EXPLAIN_H
#define KILN_BUILD_EXPLAIN_H

#include "build/variants/manifest.h"

typedef struct kiln_explanation {
    const char *condition; /* no part of it can be dropped; what the rules imply is left unsaid */
    const char *rule;      /* YAML that excludes the condition; NULL if it would be too long */
} kiln_explanation;

/* A condition that holds for all of `variants` and none of `outside`. Both are sets of reachable
 * variants, and neither is empty. */
kiln_explanation kiln_explain(kiln_recipe *recipe, kiln_node variants, kiln_node outside,
                              kiln_arena *arena);

#endif
