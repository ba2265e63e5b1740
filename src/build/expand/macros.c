/* Macro expansion as C and GLSL define it, for variants that agree on every macro that is met. */
#include "build/expand/expander.h"

enum {
    MAX_ARGUMENT_NESTING = 256,
    MAX_TOKEN_LENGTH = 4096
};

typedef struct call {
    kiln_tokens tokens; /* of all the arguments */
    kiln_numbers ends;
    uint32_t depth;
} call;

static bool expand(kiln_expander *self, const kiln_token *tokens, size_t count, kiln_tokens *out,
                   uint32_t depth);

/* Narrows `self->variants` until `node` has one value in them, and returns that. */
static uint32_t narrow(kiln_expander *self, kiln_node node) {
    kiln_diagram *diagram = self->diagram;
    if (kiln_node_is_constant(diagram, node))
        return kiln_node_value(diagram, node);
    const uint32_t value =
        kiln_node_sample(diagram, node, kiln_node_and(diagram, self->variants, self->alive));
    self->variants = kiln_node_and(diagram, self->variants, kiln_node_where(diagram, node, value));
    return value;
}

static void push_pending(kiln_expander *self, const kiln_token *tokens, size_t count) {
    while (count)
        KILN_PUSH(self->pending, tokens[--count]);
}

/* Takes the next token above `base`, ending the expansions that it lies beyond. */
static bool take(kiln_expander *self, size_t base, kiln_token *token) {
    while (self->pending.count > base) {
        *token = self->pending.items[--self->pending.count];
        kiln_name *name =
            token->symbol->kind == KILN_WORD ? kiln_name_find(self, token->symbol) : NULL;
        if (name && token->flags & KILN_MACRO_END) {
            name->busy = false;
            continue;
        }
        token->flags |= name && name->busy ? KILN_PAINTED : 0;
        return true;
    }
    return false;
}

static bool next_is_open(const kiln_expander *self, size_t base) {
    for (size_t at = self->pending.count; at > base; at--)
        if (!(self->pending.items[at - 1].flags & KILN_MACRO_END))
            return kiln_is(self->pending.items[at - 1].symbol, "(");
    return false;
}

static bool read_arguments(kiln_expander *self, size_t base, const kiln_name *name,
                           const kiln_macro *macro, call *arguments) {
    uint32_t depth = 0;
    KILN_ROOM(arguments->tokens, 1);
    for (kiln_token token; take(self, base, &token);) {
        if (kiln_is(token.symbol, "(") && !depth++)
            continue;
        const bool closes = kiln_is(token.symbol, ")") && !--depth;
        if (!closes && (depth > 1 || !kiln_is(token.symbol, ","))) {
            KILN_PUSH(arguments->tokens, token);
            continue;
        }
        if (!closes || macro->parameter_count || arguments->tokens.count || arguments->ends.count)
            KILN_PUSH(arguments->ends, (uint32_t)arguments->tokens.count);
        if (closes && arguments->ends.count != macro->parameter_count)
            kiln_expander_fail(self, self->variants, "macro '%s' takes %u arguments, not %zu",
                               name->symbol->text, macro->parameter_count, arguments->ends.count);
        if (closes)
            return arguments->ends.count == macro->parameter_count;
    }
    kiln_expander_fail(self, self->variants,
                       "the arguments of macro '%s' have no ')' before the next directive or the "
                       "end of the file",
                       name->symbol->text);
    return false;
}

/* The argument for a token of the body, if that is a parameter. */
static const kiln_token *argument_for(const call *arguments, const kiln_token *token,
                                      size_t *count) {
    if (!(token->flags & KILN_PARAMETER) || token->line >= arguments->ends.count)
        return NULL;
    const uint32_t start = token->line ? arguments->ends.items[token->line - 1] : 0;
    *count = arguments->ends.items[token->line] - start;
    return arguments->tokens.items + start;
}

/* NULL unless the text is one token. */
static const kiln_symbol *make_symbol(kiln_expander *self, kiln_buffer *text) {
    if (text->count <= MAX_TOKEN_LENGTH)
        return kiln_symbol_of(self->symbols, kiln_text(text));
    kiln_expander_fail(self, self->variants, "'#' or '##' makes a token past the limit of %d bytes",
                       MAX_TOKEN_LENGTH);
    return NULL;
}

static const kiln_symbol *quote(kiln_expander *self, const kiln_token *tokens, size_t count) {
    if (!kiln_expander_spend(self, 16 + 4 * kiln_weigh(tokens, count)))
        return NULL;
    kiln_buffer plain = {0}, quoted = {0};
    kiln_spell(tokens, count, &plain);
    KILN_PUSH(quoted, '"');
    for (size_t i = 0; i < plain.count; i++) {
        kiln_put_text(&quoted, strchr("\"\\", plain.items[i]) ? "\\" : "");
        KILN_PUSH(quoted, plain.items[i]);
    }
    KILN_PUSH(quoted, '"');
    const kiln_symbol *symbol = make_symbol(self, &quoted);
    if (!symbol)
        kiln_expander_fail(self, self->variants, "'#' gives no valid string here");
    free(plain.items);
    free(quoted.items);
    return symbol;
}

/* Joins the token at `at` to the one before it. */
static bool paste(kiln_expander *self, kiln_tokens *out, size_t at) {
    kiln_token *left = &out->items[at - 1];
    kiln_buffer text = {0};
    kiln_print(&text, "%s%s", left->symbol->text, left[1].symbol->text);
    const kiln_symbol *joined = make_symbol(self, &text);
    free(text.items);
    if (!joined) {
        kiln_expander_fail(self, self->variants, "'%.64s' ## '%.64s' does not give one token",
                           left->symbol->text, left[1].symbol->text);
        return false;
    }
    left->symbol = joined;
    left->flags &= (uint16_t)~KILN_PAINTED;
    memmove(left + 1, left + 2, (--out->count - at) * sizeof *left);
    return kiln_expander_spend(self, 16 + joined->length / 4);
}

static bool substitute(kiln_expander *self, const kiln_macro *macro, const call *arguments,
                       uint32_t line, kiln_tokens *out) {
    size_t operand_start = 0; /* of what a ## would join to; nothing, if an argument was empty */
    for (uint32_t i = 0; i < macro->body_count; i++) {
        const bool joins = i && kiln_is(macro->body[i].symbol, "##");
        kiln_token token = macro->body[i += joins];
        token.line = line;
        token.flags &= KILN_SPACE_BEFORE;
        const size_t start = out->count;
        const bool last = i + 1 == macro->body_count;
        size_t count;
        const kiln_token *argument;
        if (kiln_is(token.symbol, "#") && !last &&
            (argument = argument_for(arguments, &macro->body[i + 1], &count))) {
            if (!(token.symbol = quote(self, argument, count)))
                return false;
            KILN_PUSH(*out, token);
            i++;
        } else if (!(argument = argument_for(arguments, &macro->body[i], &count))) {
            KILN_PUSH(*out, token);
        } else if (joins || (!last && kiln_is(macro->body[i + 1].symbol, "##"))) {
            if (!kiln_expander_spend(self, count))
                return false;
            for (size_t a = 0; a < count; a++)
                KILN_PUSH(*out, argument[a]);
        } else if (!expand(self, argument, count, out, arguments->depth + 1)) {
            return false;
        }
        if (joins && operand_start < start && start < out->count && !paste(self, out, start))
            return false;
        operand_start = joins ? operand_start : start;
    }
    return kiln_expander_spend(self,
                               kiln_weigh(out->items, out->count) + macro->body_count / 2 + 1);
}

static bool replace(kiln_expander *self, size_t base, kiln_name *name, kiln_macro macro,
                    kiln_token token, uint32_t depth) {
    call arguments = {.depth = depth};
    kiln_tokens result = {0};
    const bool good = (!macro.parameters || read_arguments(self, base, name, &macro, &arguments)) &&
                      substitute(self, &macro, &arguments, token.line, &result);
    if (good) {
        name->busy = true;
        KILN_PUSH(self->pending, (kiln_token){.symbol = name->symbol, .flags = KILN_MACRO_END});
        if (result.count)
            result.items[0].flags |= token.flags & (KILN_LINE_START | KILN_SPACE_BEFORE);
        push_pending(self, result.items, result.count);
    }
    free(arguments.tokens.items);
    free(arguments.ends.items);
    free(result.items);
    return good;
}

/* Code sees a value's name as its number, unless the name can be something else: one that the
 * shader declares, or one in lower case, as the language's own words are. */
static bool stands_for_number(const kiln_expander *self, const kiln_name *name) {
    return name->is_value && !self->in_condition && name->symbol->text[0] >= 'A' &&
           name->symbol->text[0] <= 'Z' &&
           kiln_map_get(&self->hindsight->declared, kiln_symbol_key(name->symbol)) == KILN_NONE;
}

static const kiln_symbol *without_macro(kiln_expander *self, kiln_name *name, uint32_t line) {
    if (name->is_place && kiln_is(name->symbol, "__LINE__"))
        return kiln_number_symbol(self, line + narrow(self, self->file->line_shift));
    if (name->is_place)
        return kiln_number_symbol(self, narrow(self, self->file->number));
    if (!stands_for_number(self, name))
        return name->symbol;
    name->numbered = true;
    return kiln_number_symbol(self, narrow(self, kiln_value_stand_in(self, name)));
}

static void copy_defined(kiln_expander *self, size_t base, kiln_token token, kiln_tokens *out) {
    KILN_PUSH(*out, token);
    for (bool more = true; more && take(self, base, &token); more = kiln_is(token.symbol, "("))
        KILN_PUSH(*out, token);
}

static bool expand_token(kiln_expander *self, size_t base, kiln_token token, kiln_tokens *out,
                         uint32_t depth) {
    kiln_name *name = NULL;
    if (token.symbol->kind == KILN_WORD && !(token.flags & KILN_PAINTED)) {
        if (self->in_condition && kiln_is(token.symbol, "defined")) {
            copy_defined(self, base, token, out);
            return true;
        }
        name = self->in_condition ? kiln_name_consult(self, token.symbol)
                                  : kiln_name_find(self, token.symbol);
    }
    if (name && (self->in_condition ? depth || !kiln_name_is_plain(self, name)
                                    : !name->is_builtin || narrow(self, name->overridden))) {
        name->read = true;
        const uint32_t index = narrow(self, name->definitions);
        const kiln_macro macro = self->macros.items[index];
        if (!index)
            token.symbol = without_macro(self, name, token.line);
        else if (!macro.parameters || next_is_open(self, base))
            return replace(self, base, name, macro, token, depth);
    }
    KILN_PUSH(*out, token);
    return true;
}

static bool expand(kiln_expander *self, const kiln_token *tokens, size_t count, kiln_tokens *out,
                   uint32_t depth) {
    if (depth > MAX_ARGUMENT_NESTING) {
        kiln_expander_fail(self, self->variants, "macro calls are nested more than %d deep",
                           MAX_ARGUMENT_NESTING);
        return false;
    }
    const size_t base = self->pending.count;
    bool good = kiln_expander_spend(self, kiln_weigh(tokens, count));
    push_pending(self, tokens, count);
    /* After a failure the rest is still taken, so that no macro stays busy. */
    for (kiln_token token; take(self, base, &token);)
        good = good && expand_token(self, base, token, out, depth);
    return good;
}

bool kiln_expand_next(kiln_expander *self, kiln_node *rest, const kiln_token *tokens, size_t count,
                      kiln_tokens *out) {
    while (kiln_expander_wants(self, *rest)) {
        self->variants = *rest;
        out->count = 0;
        KILN_ROOM(*out, 1);
        const bool good = expand(self, tokens, count, out, 0);
        *rest = kiln_node_except(self->diagram, *rest, self->variants);
        if (good)
            return true;
    }
    return false;
}
