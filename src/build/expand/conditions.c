/* The expressions of #if and #elif. */
#include "build/expand/expander.h"

#include "build/variants/expression.h"

typedef struct visit {
    kiln_expander *self;
    kiln_name *name;
    kiln_node active;
} visit;

enum {
    /* Past these, a name is expanded as any other macro is. */
    MAX_ALIASES = 64,
    MAX_PLAIN_LENGTH = 255
};

static const kiln_symbol *only_token(const kiln_expander *self, uint32_t index) {
    const kiln_macro *macro = &self->macros.items[index];
    return !macro->parameters && macro->body_count == 1 ? macro->body[0].symbol : NULL;
}

static kiln_node plain_definition(void *user, kiln_diagram *diagram, uint32_t index) {
    (void)diagram;
    kiln_expander *self = user;
    const kiln_symbol *symbol = only_token(self, index);
    uint32_t number;
    if (symbol && symbol->length > MAX_PLAIN_LENGTH)
        return KILN_NEVER;
    if (!index || (symbol && kiln_parse_integer(symbol->text, &number)))
        return KILN_ALWAYS;
    if (!symbol || symbol->kind != KILN_WORD || kiln_is(symbol, "defined") ||
        self->alias_depth == MAX_ALIASES || !kiln_expander_spend(self, 16))
        return KILN_NEVER;
    self->alias_depth++;
    const bool plain = kiln_name_is_plain(self, kiln_name_consult(self, symbol));
    self->alias_depth--;
    return plain;
}

bool kiln_name_is_plain(kiln_expander *self, kiln_name *name) {
    if (name->busy || name->is_place)
        return false;
    name->busy = true;
    const kiln_node plain = kiln_node_map(self->diagram, name->definitions, plain_definition, self);
    name->busy = false;
    return plain == KILN_ALWAYS;
}

static kiln_node undefined_value(kiln_expander *self, const kiln_name *name, kiln_node active) {
    const char *text = name->symbol->text;
    uint32_t number;
    if (name->is_value)
        return kiln_value_stand_in(self, name);
    if (kiln_value_number(&self->recipe->space.numbers, text, &number))
        return kiln_node_constant(self->diagram, number);
    kiln_expander_fail(self, kiln_node_and(self->diagram, active, self->es),
                       "'%s' is not defined, which GLSL ES forbids in #if; test defined(%s) first",
                       text, text);
    return KILN_NEVER;
}

static kiln_node name_value(kiln_expander *self, kiln_name *name, kiln_node active);

static kiln_node definition_value(void *user, kiln_diagram *diagram, uint32_t index) {
    const visit *at = user;
    const kiln_symbol *symbol = only_token(at->self, index);
    uint32_t number;
    if (symbol && kiln_parse_integer(symbol->text, &number))
        return kiln_node_constant(diagram, number);
    const kiln_node active =
        kiln_node_and(diagram, at->active, kiln_node_where(diagram, at->name->definitions, index));
    if (!kiln_expander_wants(at->self, active))
        return KILN_NEVER;
    if (symbol && symbol->kind == KILN_WORD)
        return name_value(at->self, kiln_name_consult(at->self, symbol), active);
    return undefined_value(at->self, at->name, active);
}

static kiln_node name_value(kiln_expander *self, kiln_name *name, kiln_node active) {
    return kiln_node_map(self->diagram, name->definitions, definition_value,
                         &(visit){self, name, active});
}

static kiln_node read_defined(kiln_expander *self, kiln_expression *expression) {
    const bool enclosed = kiln_expression_accept(expression, "(");
    if (expression->at == expression->end || expression->at->symbol->kind != KILN_WORD) {
        kiln_expression_expected(expression, "a name after 'defined'");
        return KILN_NEVER;
    }
    const kiln_name *name = kiln_name_consult(self, expression->at++->symbol);
    if (enclosed && !kiln_expression_accept(expression, ")"))
        kiln_expression_expected(expression, "')'");
    return kiln_name_defined(self, name);
}

static kiln_node read_word(kiln_expression *expression, kiln_node active) {
    kiln_expander *self = expression->user;
    const kiln_token *token = expression->at;
    if (token->symbol->kind != KILN_WORD)
        return KILN_NONE;
    if (kiln_expression_accept(expression, "defined"))
        return read_defined(self, expression);
    expression->at++;
    /* Expansion leaves only plain names, and those that it found no macro for. */
    kiln_name *name = kiln_name_consult(self, token->symbol);
    return token->flags & KILN_PAINTED || !kiln_name_is_plain(self, name)
               ? undefined_value(self, name, active)
               : name_value(self, name, active);
}

kiln_node kiln_condition_holds(kiln_expander *self, kiln_node set, const kiln_token *tokens,
                               size_t count) {
    kiln_diagram *diagram = self->diagram;
    kiln_node holds = KILN_NEVER;
    kiln_tokens expanded = {0};
    self->in_condition = true;
    for (kiln_node rest = set; kiln_expand_next(self, &rest, tokens, count, &expanded);) {
        kiln_expression expression = {.diagram = diagram,
                                      .at = expanded.items,
                                      .end = expanded.items + expanded.count,
                                      .operand = read_word,
                                      .user = self};
        const kiln_node value = kiln_expression_evaluate(&expression, self->variants);
        if (expression.error.code)
            kiln_expander_fail(self, self->variants, "in this condition: %s",
                               expression.error.message);
        kiln_expander_fail(self, expression.divides_by_zero, "this condition divides by zero");
        holds =
            kiln_node_or(diagram, holds,
                         kiln_node_and(diagram, self->variants, kiln_node_truth(diagram, value)));
    }
    self->in_condition = false;
    free(expanded.items);
    return holds;
}
