/* Finding the name that a misspelt one was meant to be. */
#ifndef KILN_CORE_SUGGEST_H
#define KILN_CORE_SUGGEST_H

#include <shaderkiln/core.h>

/* Start with {.wanted = name}, then offer each known name. */
typedef struct kiln_suggestion {
    const char *wanted;
    const char *best; /* NULL while none is near */
    size_t distance;
} kiln_suggestion;

void kiln_suggestion_offer(kiln_suggestion *suggestion, const char *name);

/* Appends "; did you mean 'x'?" if a name was near, and says whether one was. */
bool kiln_suggestion_append(const kiln_suggestion *suggestion, kiln_error *error);

/* Finds `wanted` in `names`. If it is not there, the error reads "unknown <what> 'wanted'" and goes
 * on to the near name, or else to all of them. */
bool kiln_find_name(const char *const *names, uint32_t count, const char *wanted, const char *what,
                    uint32_t *index, kiln_error *error);

#endif
