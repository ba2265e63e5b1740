/* One run over a stage, and the code between its directives. */
#include "build/expand/expander.h"

void kiln_expander_fail(kiln_expander *self, kiln_node variants, const char *format, ...) {
    variants = kiln_node_and(self->diagram, variants, self->alive);
    if (variants == KILN_NEVER)
        return;
    const kiln_node hidden = kiln_node_except(self->diagram, KILN_ALWAYS, self->alive);
    self->alive = kiln_node_except(self->diagram, self->alive, variants);
    va_list arguments;
    va_start(arguments, format);
    const char *message = kiln_arena_vprint(&self->arena, format, arguments);
    va_end(arguments);
    self->unsure |= strncmp(message, "#error", 6) != 0;
    const kiln_diagnostic diagnostic = {
        .file = self->file->source->name, .line = self->line, .message = message};
    KILN_PUSH(self->problems, (kiln_problem){diagnostic, variants, hidden});
}

bool kiln_expander_spend(kiln_expander *self, size_t tokens) {
    self->work -= (int64_t)tokens;
    if (self->work < 0)
        kiln_expander_fail(self, KILN_ALWAYS,
                           "macros and includes grow past the limit of %d tokens a stage",
                           KILN_MAX_TOKENS);
    if (kiln_diagram_spent(self->diagram))
        return false;
    self->reached = (kiln_origin){self->file->source->name, self->line};
    return self->alive != KILN_NEVER;
}

/* What text pasted from a web page brings with it, and the compilers have no clear word for. */
static const char *stray_letters(const kiln_symbol *symbol, bool wgsl) {
    for (const char *at = symbol->text; symbol->kind == KILN_WORD && *at; at++) {
        if ((unsigned char)*at < 128)
            continue;
        if (strstr(at, "\xc2\xa0"))
            return "a no-break space; use a plain one";
        return wgsl ? NULL : "a letter outside ASCII, which GLSL allows only in comments";
    }
    return NULL;
}

void kiln_expander_emit(kiln_expander *self, kiln_node set, kiln_token token) {
    if (token.flags & KILN_LINE_START)
        kiln_texts_add_line(self->texts, set, (kiln_origin){self->file->source->name, token.line});
    const char *stray =
        self->recipe->compiler ? NULL : stray_letters(token.symbol, self->texts->wgsl);
    if (stray) {
        self->line = token.line;
        kiln_expander_fail(self, set, "'%s' holds %s", token.symbol->text, stray);
    }
    /* GLSL can only start at main, so an entry point of another name takes its place. */
    kiln_hindsight *hindsight = self->hindsight;
    if (token.symbol == self->entry) {
        hindsight->changed |= !hindsight->swap_entry;
        hindsight->swap_entry = true;
        token.symbol = self->main;
    } else if (token.symbol == self->main && hindsight->swap_entry) {
        token.symbol = kiln_symbol_of(self->symbols, "kiln_replaced_main");
    }
    kiln_texts_add_symbol(self->texts, set, token.symbol);
}

static void notice_declaration(kiln_expander *self, const kiln_name *name, const kiln_token *token,
                               bool has_before, bool has_after) {
    const bool typed = has_before && token[-1].symbol->kind == KILN_WORD &&
                       !kiln_is_among(token[-1].symbol, KILN_LEADING_WORDS);
    if (!typed && !(has_after && kiln_is(token[1].symbol, "=")))
        return;
    const size_t known = self->hindsight->declared.count;
    kiln_map_add(&self->hindsight->declared, kiln_symbol_key(name->symbol), 0);
    self->hindsight->changed |= name->numbered && self->hindsight->declared.count > known;
}

/* A macro's name with all that could be its arguments, or those of what it expands to. */
static size_t call_length(const kiln_token *tokens, size_t count) {
    size_t length = 1;
    for (uint32_t depth = 0; length < count && (depth || kiln_is(tokens[length].symbol, "("));
         length++) {
        depth += kiln_is(tokens[length].symbol, "(");
        depth -= kiln_is(tokens[length].symbol, ")");
    }
    return length;
}

static void expand_call(kiln_expander *self, kiln_node set, const kiln_token *tokens,
                        size_t count) {
    kiln_token *call = memcpy(kiln_new(count, sizeof *call), tokens, count * sizeof *call);
    if (call->flags & KILN_LINE_START)
        kiln_texts_add_line(self->texts, set, (kiln_origin){self->file->source->name, call->line});
    call->flags = 0;
    self->line = call->line;
    while (kiln_expand_next(self, &set, call, count, &self->expanded))
        for (size_t i = 0; i < self->expanded.count; i++)
            kiln_expander_emit(self, self->variants, self->expanded.items[i]);
    free(call);
}

/* Modules that an import reads can test features too, and these signs start tokens of other shapes.
 */
static bool is_foreign(const kiln_token *token) {
    if (token->symbol->kind == KILN_STRING)
        return !(token->flags & KILN_SPACE_BEFORE) && !(token->flags & KILN_LINE_START) &&
               token[-1].symbol->kind == KILN_WORD;
    return kiln_is_among(token->symbol, " import __import __include implementing ' # $ ` @ \\ .. ");
}

void kiln_expand_code(kiln_expander *self, kiln_node set, const kiln_token *tokens, size_t count) {
    if (!kiln_expander_wants(self, set))
        return;
    for (size_t i = 0; self->recipe->compiler && i < count; i++)
        self->unsure |= is_foreign(&tokens[i]);
    for (size_t i = 0, length; i < count; i += length) {
        const kiln_name *name =
            tokens[i].symbol->kind == KILN_WORD ? kiln_name_find(self, tokens[i].symbol) : NULL;
        if (name && name->is_value)
            notice_declaration(self, name, &tokens[i], i > 0, i + 1 < count);
        if (name && (name->definitions != KILN_NEVER || name->is_value || name->is_place)) {
            length = call_length(tokens + i, count - i);
            expand_call(self, set, tokens + i, length);
        } else {
            length = 1;
            kiln_expander_emit(self, set, tokens[i]);
        }
    }
}

static void finish_run(kiln_expander *self) {
    const kiln_expand_desc *desc = self->desc;
    for (size_t i = 0; i < self->problems.count; i++) {
        const kiln_problem *problem = &self->problems.items[i];
        if (kiln_node_meets(self->diagram, problem->variants, desc->problems->wanted))
            kiln_problem_add(desc->problems, problem->diagnostic.file,
                             (kiln_place){problem->diagnostic.line, 0}, problem->variants,
                             problem->hidden, "%s", problem->diagnostic.message);
    }
    for (uint32_t i = 0; desc->features_read && i < self->recipe->shader.feature_count; i++)
        desc->features_read[i] |=
            kiln_name_make(self, kiln_symbol_of(self->symbols, self->recipe->features[i].name))
                ->read;
}

static void free_run(kiln_expander *self) {
    free(self->macros.items);
    free(self->names.items);
    free(self->defined_values.items);
    free(self->once_sets.items);
    free(self->pending.items);
    free(self->expanded.items);
    free(self->problems.items);
    kiln_map_free(&self->macro_index);
    kiln_map_free(&self->name_index);
    kiln_map_free(&self->once);
    kiln_map_free(&self->tried);
    kiln_arena_free(&self->arena);
}

/* Always covers every reachable variant, so that a variant's text does not depend on which others
 * are being built. Returns those that are still alive at the end. */
static kiln_node run(const kiln_expand_desc *desc, kiln_hindsight *hindsight, kiln_texts *texts) {
    kiln_recipe *recipe = desc->problems->recipe;
    kiln_expander self = {.desc = desc,
                          .recipe = recipe,
                          .diagram = &recipe->space.diagram,
                          .symbols = desc->sources->symbols,
                          .hindsight = hindsight,
                          .texts = texts,
                          .alive = recipe->space.reachable,
                          .work = KILN_MAX_TOKENS};
    hindsight->changed = false;
    const kiln_source *source =
        kiln_source_open(desc->sources, desc->stage->path, hindsight->dialect);
    if (source->status) {
        kiln_problem_add(desc->problems, desc->manifest->path, desc->stage->place, KILN_NEVER,
                         KILN_NEVER, "cannot read %s: %s%s", source->path,
                         kiln_source_failure(source), kiln_path_hint(source->path));
        return KILN_NEVER;
    }
    if (!texts->wgsl && !recipe->compiler && strcmp(desc->stage->entry, "main") != 0) {
        self.entry = kiln_symbol_of(self.symbols, desc->stage->entry);
        self.main = kiln_symbol_of(self.symbols, "main");
    }
    self.diagram->budget = KILN_DIAGRAM_BUDGET;
    self.reached = (kiln_origin){source->name, 1};
    kiln_names_start(&self);
    kiln_expand_file(&self, KILN_ALWAYS, source);
    const bool spent = kiln_diagram_spent(self.diagram);
    self.diagram->budget = INT64_MAX;
    if (!spent && recipe->compiler && (self.unsure || desc->unsure))
        kiln_expand_arguments(&self);
    if (spent)
        kiln_problem_add(desc->problems, self.reached.file, (kiln_place){self.reached.line, 0},
                         KILN_NEVER, KILN_NEVER,
                         "the conditions and macro calls up to here combine too many features to "
                         "be worked out in the limit of %d steps; split the shader",
                         KILN_DIAGRAM_BUDGET);
    else if (!hindsight->changed)
        finish_run(&self);
    hindsight->changed &= !spent;
    free_run(&self);
    return spent ? KILN_NEVER : self.alive;
}

void kiln_expand(const kiln_expand_desc *desc, kiln_texts *texts) {
    const bool wgsl = desc->target == KILN_TARGET_WEBGPU;
    kiln_space *space = &desc->problems->recipe->space;
    kiln_hindsight hindsight = {.dialect = wgsl ? KILN_WGSL : KILN_GLSL};
    *texts = (kiln_texts){0};
    do {
        kiln_texts_free(texts);
        *texts = (kiln_texts){.wgsl = wgsl};
        const kiln_node alive = run(desc, &hindsight, texts);
        texts->failed = kiln_node_except(&space->diagram, space->reachable, alive);
    } while (hindsight.changed);
    kiln_map_free(&hindsight.declared);
}
