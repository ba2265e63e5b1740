#include "build/variants/expression.h"

enum {
    MAX_NESTING = 256
};

typedef struct binary_operator {
    const char *text;
    int precedence;
    kiln_operation operation;
} binary_operator;

static const binary_operator operators[] = {{"||", 1, KILN_OR},
                                            {"&&", 2, KILN_AND},
                                            {"|", 3, KILN_BIT_OR},
                                            {"^", 4, KILN_BIT_XOR},
                                            {"&", 5, KILN_BIT_AND},
                                            {"==", 6, KILN_EQUAL},
                                            {"!=", 6, KILN_UNEQUAL},
                                            {"<", 7, KILN_LESS},
                                            {"<=", 7, KILN_LESS_EQUAL},
                                            {">", 7, KILN_GREATER},
                                            {">=", 7, KILN_GREATER_EQUAL},
                                            {"<<", 8, KILN_SHIFT_LEFT},
                                            {">>", 8, KILN_SHIFT_RIGHT},
                                            {"+", 9, KILN_ADD},
                                            {"-", 9, KILN_SUBTRACT},
                                            {"*", 10, KILN_MULTIPLY},
                                            {"/", 10, KILN_DIVIDE},
                                            {"%", 10, KILN_REMAINDER}};

bool kiln_expression_accept(kiln_expression *expression, const char *text) {
    if (expression->at == expression->end || !kiln_is(expression->at->symbol, text))
        return false;
    expression->at++;
    return true;
}

void kiln_expression_expected(kiln_expression *expression, const char *what) {
    if (expression->error.code || kiln_diagram_spent(expression->diagram))
        return;
    expression->error_at = expression->at;
    kiln_error_set(&expression->error, KILN_ERROR_ARGUMENT, "expected %s", what);
    if (expression->at == expression->end)
        kiln_error_append(&expression->error, " at the end");
    else
        kiln_error_append(&expression->error, " but found '%s'", expression->at->symbol->text);
}

static kiln_node read_binary(kiln_expression *self, int lowest, kiln_node active);
static kiln_node read_unary(kiln_expression *self, kiln_node active);

static kiln_node read_operand(kiln_expression *self, kiln_node active) {
    kiln_diagram *diagram = self->diagram;
    kiln_node value = self->at < self->end ? self->operand(self, active) : KILN_NONE;
    if (value != KILN_NONE)
        return value;
    if (kiln_expression_accept(self, "+"))
        return read_unary(self, active);
    if (kiln_expression_accept(self, "-"))
        return kiln_node_apply(diagram, KILN_SUBTRACT, KILN_NEVER, read_unary(self, active));
    if (kiln_expression_accept(self, "!"))
        return kiln_node_where(diagram, read_unary(self, active), 0);
    if (kiln_expression_accept(self, "~")) {
        value = read_unary(self, active);
        return kiln_node_apply(diagram, KILN_BIT_XOR, value, kiln_node_constant(diagram, ~0u));
    }
    if (kiln_expression_accept(self, "(")) {
        value = read_binary(self, 0, active);
        if (!kiln_expression_accept(self, ")"))
            kiln_expression_expected(self, "')'");
        return value;
    }
    uint32_t integer;
    if (self->at == self->end || !kiln_parse_integer(self->at->symbol->text, &integer)) {
        kiln_expression_expected(self, "a name or an integer");
        return KILN_NEVER;
    }
    self->at++;
    return kiln_node_constant(diagram, integer);
}

static kiln_node read_unary(kiln_expression *self, kiln_node active) {
    if (self->depth == MAX_NESTING) {
        kiln_expression_expected(self, "at most 256 levels of nesting");
        return KILN_NEVER;
    }
    self->depth++;
    const kiln_node value = read_operand(self, active);
    self->depth--;
    return value;
}

static const binary_operator *next_operator(const kiln_expression *self) {
    for (size_t i = 0; i < KILN_COUNT_OF(operators) && self->at < self->end; i++)
        if (kiln_is(self->at->symbol, operators[i].text))
            return &operators[i];
    return NULL;
}

static kiln_node read_binary(kiln_expression *self, int lowest, kiln_node active) {
    kiln_diagram *diagram = self->diagram;
    kiln_node left = read_unary(self, active);
    for (const binary_operator *next; !self->error.code && !kiln_diagram_spent(diagram) &&
                                      (next = next_operator(self)) && next->precedence > lowest;) {
        self->at++;
        kiln_node right;
        if (next->operation == KILN_AND || next->operation == KILN_OR) {
            left = kiln_node_truth(diagram, left);
            const kiln_node undecided = kiln_node_apply(
                diagram, next->operation == KILN_AND ? KILN_AND : KILN_EXCEPT, active, left);
            right = kiln_node_truth(diagram, read_binary(self, next->precedence, undecided));
        } else {
            right = read_binary(self, next->precedence, active);
        }
        if (next->operation == KILN_DIVIDE || next->operation == KILN_REMAINDER)
            self->divides_by_zero =
                kiln_node_or(diagram, self->divides_by_zero,
                             kiln_node_and(diagram, active, kiln_node_where(diagram, right, 0)));
        left = kiln_node_apply(diagram, next->operation, left, right);
    }
    return left;
}

kiln_node kiln_expression_evaluate(kiln_expression *expression, kiln_node active) {
    const kiln_node value = read_binary(expression, 0, active);
    if (expression->at < expression->end)
        kiln_expression_expected(expression, "an operator");
    return value;
}
