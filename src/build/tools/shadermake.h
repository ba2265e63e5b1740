/* Reading a ShaderMake config. */
#ifndef KILN_BUILD_SHADERMAKE_H
#define KILN_BUILD_SHADERMAKE_H

#include "build/tools/draft.h"

#define KILN_SHADERMAKE_MODEL "6_5" /* its default */

typedef struct kiln_config_macro {
    const char *name;
    const char **values;
    uint32_t value_count;
    bool plain; /* each value can be a feature's, and stand in a rule; else there is just one */
} kiln_config_macro;

/* A line of the config, with all braces expanded but those that list a macro's values. It stands
 * for every combination of those values. */
typedef struct kiln_config_row {
    uint32_t line;
    const char *name; /* of ShaderMake's output file, without hash and extension */
    const char *source, *profile, *entry, *model;
    const char *arguments; /* for the compiler, parted by spaces */
    kiln_stage stage;
    uint32_t level; /* of optimisation, up to 3 */
    bool slang, shifted;
    const kiln_config_macro *macros;
    uint32_t macro_count;
} kiln_config_row;

typedef KILN_LIST(kiln_config_row) kiln_config_rows;

/* Mistakes are reported to the draft, in whose arena the rows' contents live. */
void kiln_config_read(kiln_draft *draft, const char *path, kiln_config_rows *rows);

#endif
