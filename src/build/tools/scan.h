/* What shader files seem to expect from outside, judged by their tokens alone. */
#ifndef KILN_BUILD_SCAN_H
#define KILN_BUILD_SCAN_H

#include "build/expand/sources.h"
#include "build/tools/draft.h"

typedef struct kiln_guess {
    const kiln_symbol *name;
    const char *file; /* of the first test; NULL if it is never tested */
    uint32_t line;
    const kiln_symbol *under; /* a switch that guards every test of it, or NULL */
    const char *preset;       /* the value that `#ifndef X` and `#define X value` give it */
    bool defined;             /* by the shader, other than by such a default */
    bool valued;              /* an #if reads its value */
    KILN_LIST(int32_t) numbers;
    KILN_LIST(const kiln_symbol *) names; /* that it is compared with */
} kiln_guess;

/* For one shader. Start it zeroed but for the first four fields. */
typedef struct kiln_scan {
    kiln_draft *draft;
    kiln_sources *sources;
    const kiln_strings
        *folders;       /* where else an include may be; one that serves joins the draft's */
    kiln_map *included; /* gets the identity of each file that another includes */

    KILN_LIST(kiln_guess) guesses; /* in order of first appearance */
    bool needs_auto_bind;
    kiln_map index, visited;
    KILN_LIST(struct kiln_scan_block) blocks;
} kiln_scan;

/* Takes in a file and all that it includes. */
void kiln_scan_file(kiln_scan *scan, const kiln_source *source, kiln_dialect dialect);
void kiln_scan_free(kiln_scan *scan);

/* For the name of one of the guesses. */
bool kiln_scan_is_feature(const kiln_scan *scan, const kiln_symbol *name);

/* Values that take each of its comparisons both ways, the default first. None for a switch. */
void kiln_guess_values(const kiln_scan *scan, kiln_guess *guess, kiln_strings *values);

#endif
