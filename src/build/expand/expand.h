/* The preprocessor, for GLSL and WGSL. It runs once for all the variants of a stage: a macro's
 * definition is a function of the variant, and an #if divides a set of variants in two. */
#ifndef KILN_BUILD_EXPAND_H
#define KILN_BUILD_EXPAND_H

#include "build/expand/sources.h"
#include "build/expand/texts.h"
#include "build/problems.h"

typedef struct kiln_expand_desc {
    const kiln_manifest *manifest;
    const kiln_stage_source *stage;
    kiln_target target;
    kiln_sources *sources;
    kiln_problems *problems; /* its recipe is expanded; only its wanted variants' errors count */

    bool unsure;         /* of an external compiler's macros */
    bool *features_read; /* by feature; set, never cleared; may be NULL */

    /* Asks the compiler whether it defines a macro under a #version line, which may be "". */
    bool (*builtin)(void *user, const struct kiln_expand_desc *desc, const char *version,
                    const char *name, uint32_t *value);
    void *user;
} kiln_expand_desc;

/* Why a file's tokens cannot be used, and where; else NULL. */
const char *kiln_lexed_mistake(const struct kiln_lexed *lexed, uint32_t *line);

/* Leaves `texts` to be divided. They point into the sources. */
void kiln_expand(const kiln_expand_desc *desc, kiln_texts *texts);

#endif
