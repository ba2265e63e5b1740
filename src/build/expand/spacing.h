/* Tokens back to text. Spaces follow from the tokens alone, so comments and indentation in the
 * source cannot change the text. */
#ifndef KILN_BUILD_SPACING_H
#define KILN_BUILD_SPACING_H

#include "build/base/buffer.h"
#include "build/expand/lexer.h"

/* Zeroed at the start of a line. */
typedef struct kiln_spacing {
    const kiln_symbol *last;
    uint16_t templates; /* WGSL's open angle brackets */
    bool prefix;        /* the last token binds to the next, as a sign does */
    bool operand;       /* the last token ends an operand */
} kiln_spacing;

void kiln_write_symbol(kiln_buffer *out, kiln_spacing *state, const kiln_symbol *symbol, bool wgsl);

/* Whether `<` after this word opens a WGSL template. */
bool kiln_takes_template(const kiln_symbol *word);

/* The words that an expression may follow directly. */
#define KILN_LEADING_WORDS " if else for while switch case return const_assert "

#endif
