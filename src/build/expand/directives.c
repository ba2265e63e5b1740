/* Walking a file, and the lines that start with '#'. */
#include "build/expand/expander.h"

enum {
    /* What these count as, in tokens. */
    DIRECTIVE_WORK = 2,
    INCLUDE_WORK = 64
};

typedef struct branch {
    kiln_node outer, untaken;
    uint32_t line;
    bool had_else;
} branch;

typedef struct walk {
    kiln_expander *self;
    kiln_node whole;  /* the variants that read this file */
    kiln_node active; /* and this line */
    KILN_LIST(branch) branches;
    /* The directive in hand: its name, and what follows. */
    const kiln_token *name, *rest;
    size_t count;
} walk;

static const kiln_symbol *macro_name(walk *at, kiln_node set, bool alone) {
    const char *directive = at->name->symbol->text;
    if (!at->count || at->rest->symbol->kind != KILN_WORD)
        kiln_expander_fail(at->self, set, "#%s needs a name", directive);
    else if (alone && at->count > 1)
        kiln_expander_fail(at->self, set, "#%s takes one name, but '%s' follows it", directive,
                           at->rest[1].symbol->text);
    else
        return at->rest->symbol;
    return NULL;
}

static kiln_node test(walk *at, kiln_node set) {
    kiln_expander *self = at->self;
    if (!kiln_expander_wants(self, set))
        return KILN_NEVER;
    if (kiln_is(at->name->symbol, "else"))
        return set;
    if (kiln_is_among(at->name->symbol, " if elif "))
        return kiln_condition_holds(self, set, at->rest, at->count);
    const kiln_symbol *symbol = macro_name(at, set, true);
    if (!symbol)
        return KILN_NEVER;
    const kiln_name *name = kiln_name_consult(self, symbol);
    return kiln_node_apply(self->diagram,
                           kiln_is(at->name->symbol, "ifdef") ? KILN_AND : KILN_EXCEPT, set,
                           kiln_name_defined(self, name));
}

static void conditional(walk *at) {
    kiln_expander *self = at->self;
    const kiln_symbol *word = at->name->symbol;
    if (word->text[0] == 'i')
        KILN_PUSH(at->branches, (branch){at->active, at->active, self->line, false});
    if (at->branches.count > KILN_MAX_IF_DEPTH)
        kiln_expander_fail(self, at->whole, "#if is nested more than %d deep", KILN_MAX_IF_DEPTH);
    if (!at->branches.count) {
        kiln_expander_fail(self, at->whole, "#%s without #if", word->text);
        return;
    }
    branch *top = &KILN_LAST(at->branches);
    if (kiln_is(word, "endif")) {
        at->active = top->outer;
        at->branches.count--;
        return;
    }
    if (top->had_else)
        kiln_expander_fail(self, at->whole, "#%s after #else", word->text);
    top->had_else = kiln_is(word, "else");
    if (top->had_else && at->count && at->rest->symbol->text[0] == 'i')
        kiln_expander_fail(self, top->outer, "'%s' follows #else; did you mean #elif?",
                           at->rest->symbol->text);
    const kiln_node taken = test(at, top->untaken);
    at->active = kiln_expander_wants(self, taken) ? taken : KILN_NEVER;
    top->untaken = kiln_node_except(self->diagram, top->untaken, at->active);
}

/* Gives the macro a copy of its body, in which the parameters are marked. */
static void mark_parameters(kiln_expander *self, kiln_macro *macro, const kiln_map *index) {
    kiln_token *body = kiln_arena_copy(&self->arena, macro->body, macro->body_count * sizeof *body);
    macro->body = body;
    for (uint32_t i = 0; i < macro->body_count; i++)
        if ((body[i].line = kiln_map_get(index, kiln_symbol_key(body[i].symbol))) != KILN_NONE)
            body[i].flags |= KILN_PARAMETER;
}

/* Reads "(a, b)" at the start of the body, and moves the body past it. */
static bool read_parameters(kiln_expander *self, kiln_macro *macro) {
    kiln_token *parameters =
        kiln_arena_new(&self->arena, macro->body_count / 2, sizeof *parameters);
    const kiln_token *token = macro->body + 1, *end = macro->body + macro->body_count;
    kiln_map index = {0};
    macro->parameters = parameters;
    while (end - token >= 2 && token->symbol->kind == KILN_WORD) {
        kiln_map_add(&index, kiln_symbol_key(token->symbol), macro->parameter_count);
        parameters[macro->parameter_count++] = *token++;
        if (!kiln_is(token->symbol, ",") || end - token < 2 || token[1].symbol->kind != KILN_WORD)
            break;
        token++;
    }
    const bool good =
        index.count == macro->parameter_count && token < end && kiln_is(token->symbol, ")");
    if (good) {
        macro->body = token + 1;
        macro->body_count = (uint32_t)(end - macro->body);
        mark_parameters(self, macro, &index);
    }
    kiln_map_free(&index);
    return good;
}

static uint32_t read_macro(walk *at, const char *name) {
    kiln_macro macro = {.body = at->rest + 1, .body_count = (uint32_t)at->count - 1};
    if (macro.body_count && kiln_is(macro.body->symbol, "(") &&
        !(macro.body->flags & KILN_SPACE_BEFORE) && !read_parameters(at->self, &macro))
        kiln_expander_fail(at->self, at->active,
                           "the parameters of '%s' must be different names, parted by commas",
                           name);
    else if (macro.body_count && (kiln_is(macro.body->symbol, "##") ||
                                  kiln_is(macro.body[macro.body_count - 1].symbol, "##")))
        kiln_expander_fail(at->self, at->active, "'##' needs a token on each side");
    else
        return kiln_macro_add(at->self, macro);
    return 0;
}

static void define(walk *at) {
    kiln_expander *self = at->self;
    kiln_diagram *diagram = self->diagram;
    const bool undefine = kiln_is(at->name->symbol, "undef");
    const kiln_symbol *symbol = macro_name(at, at->active, undefine);
    if (!symbol)
        return;
    if (kiln_is_reserved(symbol)) {
        kiln_expander_fail(self, at->active, "'%s' is a reserved name", symbol->text);
        return;
    }
    kiln_name *name = kiln_name_meet(self, symbol);
    const uint32_t macro = undefine ? 0 : read_macro(at, symbol->text);
    if (macro && name->definitions != KILN_NEVER) {
        const kiln_node other =
            kiln_node_except(diagram, kiln_name_defined(self, name),
                             kiln_node_where(diagram, name->definitions, macro));
        const kiln_node own =
            name->is_builtin ? kiln_node_and(diagram, at->active, name->overridden) : at->active;
        kiln_expander_fail(self, kiln_node_and(diagram, own, other),
                           "'%s' is already defined as something else; #undef it, or guard this "
                           "with #ifndef",
                           symbol->text);
    }
    kiln_name_define(self, name, at->active, macro);
}

static void include(walk *at) {
    kiln_expand_include(at->self, at->active, at->rest, at->count);
}

static void pass_on(walk *at) {
    if (at->self->texts->wgsl) {
        kiln_expander_fail(at->self, at->active, "WGSL has no #%s", at->name->symbol->text);
        return;
    }
    for (const kiln_token *token = at->name - 1; token < at->rest + at->count; token++)
        kiln_expander_emit(at->self, at->active, *token);
}

static void version(walk *at) {
    kiln_expander *self = at->self;
    uint32_t number = 0;
    if (at->count)
        kiln_parse_integer(at->rest->symbol->text, &number);
    const bool es = number == 100 || (at->count > 1 && kiln_is(at->rest[1].symbol, "es"));
    if (self->hindsight->dialect == KILN_GLSL && number < (es ? 300 : 420)) {
        self->hindsight->dialect = KILN_GLSL_OLD;
        self->hindsight->changed = true;
    }
    const uint32_t line = kiln_macro_add(
        self, (kiln_macro){.body = at->name - 1, .body_count = (uint32_t)at->count + 2});
    self->version = kiln_node_choose(self->diagram, at->active,
                                     kiln_node_constant(self->diagram, line), self->version);
    self->es = kiln_node_choose(self->diagram, at->active, es, self->es);
    pass_on(at);
}

static void pragma(walk *at) {
    kiln_expander *self = at->self;
    if (at->count == 1 && kiln_is(at->rest->symbol, "once"))
        kiln_include_once(self, at->active);
    else if (!self->texts->wgsl)
        pass_on(at);
}

/* Messages keep to the lines as they are in the file; only the macros follow #line. */
static void renumber(walk *at) {
    kiln_expander *self = at->self;
    kiln_node *targets[] = {&self->file->line_shift, &self->file->number};
    kiln_tokens expanded = {0};
    for (kiln_node rest = at->active;
         kiln_expand_next(self, &rest, at->rest, at->count, &expanded);)
        for (uint32_t i = 0, number; i < 2 && i < expanded.count; i++)
            if (kiln_parse_integer(expanded.items[i].symbol->text, &number))
                *targets[i] = kiln_node_choose(
                    self->diagram, self->variants,
                    kiln_node_constant(self->diagram, i ? number : number - self->line - 1),
                    *targets[i]);
    free(expanded.items);
}

static void raise_error(walk *at) {
    kiln_buffer text = {0};
    kiln_spell(at->name - 1, at->count + 2, &text);
    kiln_expander_fail(at->self, at->active, "%s", kiln_text(&text));
    free(text.items);
}

static void directive(walk *at) {
    static const struct {
        const char *name;
        void (*run)(walk *);
    } handlers[] = {{"define", define},   {"undef", define},      {"include", include},
                    {"version", version}, {"extension", pass_on}, {"pragma", pragma},
                    {"line", renumber},   {"error", raise_error}};
    const kiln_symbol *word = at->name->symbol;
    if (kiln_is_among(word, KILN_CONDITIONALS)) {
        conditional(at);
        return;
    }
    if (!kiln_expander_wants(at->self, at->active))
        return;
    for (size_t i = 0; i < KILN_COUNT_OF(handlers); i++)
        if (kiln_is(word, handlers[i].name)) {
            handlers[i].run(at);
            return;
        }
    kiln_expander_fail(at->self, at->active, "unknown directive #%s", word->text);
}

static void walk_tokens(walk *at, const kiln_token *token, const kiln_token *end) {
    kiln_expander *self = at->self;
    while (token < end) {
        const kiln_token *first = token++;
        const bool is_directive = kiln_starts_directive(first);
        while (token < end &&
               !(is_directive ? token->flags & KILN_LINE_START : kiln_starts_directive(token)))
            token++;
        const size_t count = (size_t)(token - first);
        self->line = first->line;
        const bool skipped = !is_directive && at->active == KILN_NEVER;
        if (!kiln_expander_spend(self,
                                 skipped ? count / 16 : DIRECTIVE_WORK + kiln_weigh(first, count)))
            return;
        if (!is_directive) {
            kiln_expand_code(self, at->active, first, count);
        } else if (count > 1) {
            at->name = first + 1;
            at->rest = first + 2;
            at->count = count - 2;
            directive(at);
        }
    }
    if (at->branches.count) {
        self->line = KILN_LAST(at->branches).line;
        kiln_expander_fail(self, at->whole, "this #if has no #endif");
    }
}

const char *kiln_lexed_mistake(const struct kiln_lexed *lexed, uint32_t *line) {
    const bool cut = lexed->tokens.count > KILN_MAX_TOKENS;
    *line = cut ? KILN_LAST(lexed->tokens).line : lexed->mistake_line;
    return cut ? "the file passes the limit of 8388608 tokens" : lexed->mistake;
}

void kiln_expand_file(kiln_expander *self, kiln_node set, const kiln_source *source) {
    kiln_open_file *outer = self->file;
    kiln_open_file file = {.source = source, .depth = outer ? outer->depth + 1 : 0};
    if (!kiln_expander_wants(self, set) || (outer && !kiln_expander_spend(self, INCLUDE_WORK)))
        return;
    if (file.depth > KILN_MAX_INCLUDE_DEPTH) {
        kiln_expander_fail(self, set,
                           "includes are nested more than %d deep; if %s includes itself, give it "
                           "#pragma once",
                           KILN_MAX_INCLUDE_DEPTH, source->name);
        return;
    }
    const struct kiln_lexed *lexed = &source->lexed[self->hindsight->dialect];
    const uint32_t outer_line = self->line;
    walk at = {.self = self, .whole = set, .active = set};
    self->file = &file;
    const char *mistake = kiln_lexed_mistake(lexed, &self->line);
    if (mistake)
        kiln_expander_fail(self, set, "%s", mistake);
    else
        walk_tokens(&at, lexed->tokens.items, lexed->tokens.items + lexed->tokens.count);
    self->file = outer;
    self->line = outer_line;
    free(at.branches.items);
}
