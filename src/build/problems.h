/* What is wrong with one shader, and for which of its variants. */
#ifndef KILN_BUILD_PROBLEMS_H
#define KILN_BUILD_PROBLEMS_H

#include "build/variants/manifest.h"

enum {
    KILN_MAX_PROBLEMS = 50 /* errors for each shader, and as many warnings */
};

typedef struct kiln_problem {
    kiln_diagnostic diagnostic; /* without notes until it is explained */
    kiln_node variants;         /* KILN_NEVER if it is not a matter of variants */
    kiln_node hidden;           /* variants that another error stopped before this one could show */
} kiln_problem;

/* Start it zeroed but for the first two fields. */
typedef struct kiln_problems {
    kiln_recipe *recipe;
    kiln_node wanted; /* the variants that are being built */
    KILN_LIST(kiln_problem) list;
    kiln_map index;
    kiln_arena arena;
    uint32_t counts[2]; /* by severity, with those past the limit */
} kiln_problems;

/* The problem with this place and message, added if it is new. NULL if it is past the limit. The
 * pointer lasts until the next call. */
kiln_problem *kiln_problem_find(kiln_problems *problems, const kiln_diagnostic *diagnostic);

void kiln_problem_widen(kiln_problems *problems, kiln_problem *problem, kiln_node variants,
                        kiln_node hidden);

/* Both of the above, for an error. */
void kiln_problem_add(kiln_problems *problems, const char *file, kiln_place place,
                      kiln_node variants, kiln_node hidden, const char *format, ...)
    KILN_PRINTF(6, 7);

/* Reports the problems of several shaders, each distinct one once, with notes on its variants. */
void kiln_problems_report(kiln_problems *const *shaders, size_t count, const char *manifest,
                          const kiln_reporter *reporter, kiln_error *error);

void kiln_problems_free(kiln_problems *problems);

#endif
