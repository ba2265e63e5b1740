/* The declarations of a WGSL text that is known to be valid. Function bodies stay as tokens. */
#ifndef KILN_BUILD_WGSL_SYNTAX_H
#define KILN_BUILD_WGSL_SYNTAX_H

#include "build/expand/lexer.h"

typedef struct kiln_range {
    const kiln_token *first, *end;
} kiln_range;

/* A module-scope declaration, a struct's member or a function's parameter. */
typedef struct kiln_wgsl_item {
    const kiln_symbol *keyword; /* NULL for a member or parameter */
    const kiln_token *name;
    kiln_range attributes;
    kiln_range space; /* inside the brackets of var<...> */
    kiln_range type;  /* a function's result */
    kiln_range result_attributes;
    kiln_range fields; /* inside the brackets of a struct's members or of parameters */
    kiln_range value;  /* after '=', or a function's body */
    bool reached;
} kiln_wgsl_item;

typedef struct kiln_wgsl_module {
    kiln_symbols symbols;
    kiln_tokens tokens;
    KILN_LIST(kiln_wgsl_item) items;
    kiln_map index;
} kiln_wgsl_module;

void kiln_wgsl_parse(kiln_wgsl_module *module, const char *text, size_t size);
void kiln_wgsl_free(kiln_wgsl_module *module);

kiln_wgsl_item *kiln_wgsl_find(const kiln_wgsl_module *module,
                               const kiln_symbol *name); /* or NULL */

/* Takes the next member or parameter from the front of `fields`. */
bool kiln_wgsl_next_field(kiln_range *fields, kiln_wgsl_item *field);

/* Takes what comes before the next comma outside brackets from the front of `list`. */
kiln_range kiln_wgsl_next_argument(kiln_range *list);

/* Whether an attribute is there. `arguments`, which may be NULL, gets what is in its brackets. */
bool kiln_wgsl_attribute(kiln_range attributes, const char *name, kiln_range *arguments);

static inline bool kiln_range_empty(kiln_range range) {
    return range.first == range.end;
}

#endif
