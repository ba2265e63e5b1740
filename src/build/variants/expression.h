/* Integer expressions over all variants at once, for #if and for a manifest's rules. */
#ifndef KILN_BUILD_EXPRESSION_H
#define KILN_BUILD_EXPRESSION_H

#include "build/expand/lexer.h"
#include "build/variants/diagram.h"

typedef struct kiln_expression kiln_expression;

struct kiln_expression {
    kiln_diagram *diagram;
    const kiln_token *at, *end;

    /* Consumes an operand that starts at `at` and returns its value, or returns KILN_NONE to leave
     * it to be read as an integer. It counts only for `active`, which && and || narrow. */
    kiln_node (*operand)(kiln_expression *expression, kiln_node active);
    void *user;

    kiln_node divides_by_zero; /* the variants for which it does */
    kiln_error error;          /* the first mistake in the text */
    const kiln_token *error_at;
    uint32_t depth;
};

/* Reads all the tokens. The result means nothing if `error.code` is set or the diagram is spent. */
kiln_node kiln_expression_evaluate(kiln_expression *expression, kiln_node active);

/* Consumes the next token if it is `text`. */
bool kiln_expression_accept(kiln_expression *expression, const char *text);

/* Sets the error to "expected <what>", at the next token, unless there is one already. */
void kiln_expression_expected(kiln_expression *expression, const char *what);

#endif
