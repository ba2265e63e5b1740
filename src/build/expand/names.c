/* The macro table. */
#include "build/expand/expander.h"

#include <stdio.h>

enum {
    MAX_QUESTIONS = 2048 /* each starts glslang */
};

kiln_name *kiln_name_find(const kiln_expander *self, const kiln_symbol *symbol) {
    const uint32_t at = kiln_map_get(&self->name_index, kiln_symbol_key(symbol));
    return at == KILN_NONE ? NULL : self->names.items[at];
}

kiln_name *kiln_name_make(kiln_expander *self, const kiln_symbol *symbol) {
    const uint32_t at = kiln_map_add(&self->name_index, kiln_symbol_key(symbol), self->names.count);
    if (at == self->names.count) {
        KILN_PUSH(self->names, kiln_arena_new(&self->arena, 1, sizeof(kiln_name)));
        KILN_LAST(self->names)->symbol = symbol;
    }
    return self->names.items[at];
}

const kiln_symbol *kiln_number_symbol(kiln_expander *self, uint32_t number) {
    char text[16];
    snprintf(text, sizeof text, number > INT32_MAX ? "0x%x" : "%u", number);
    return kiln_symbol_of(self->symbols, text);
}

uint32_t kiln_macro_add(kiln_expander *self, kiln_macro macro) {
    kiln_buffer shape = {0};
    kiln_put32(&shape, macro.parameters ? macro.parameter_count + 1 : 0);
    for (uint32_t i = 0; macro.parameters && i < macro.parameter_count; i++)
        kiln_put64(&shape, (uintptr_t)macro.parameters[i].symbol);
    for (uint32_t i = 0; i < macro.body_count; i++)
        kiln_put64(&shape, (uintptr_t)macro.body[i].symbol);
    const uint32_t at =
        kiln_map_add(&self->macro_index, kiln_buffer_digest(&shape), self->macros.count);
    if (at == self->macros.count)
        KILN_PUSH(self->macros, macro);
    free(shape.items);
    return at;
}

static uint32_t macro_of_text(kiln_expander *self, const char *text) {
    kiln_tokens tokens = {0};
    kiln_lex(self->symbols, text, strlen(text), self->hindsight->dialect, &tokens);
    const kiln_token *body =
        kiln_arena_copy(&self->arena, tokens.items, tokens.count * sizeof *tokens.items);
    free(tokens.items);
    return kiln_macro_add(self, (kiln_macro){.body = body, .body_count = (uint32_t)tokens.count});
}

void kiln_name_define(kiln_expander *self, kiln_name *name, kiln_node set, uint32_t macro) {
    if (name->is_value && name->definitions == KILN_NEVER && macro)
        KILN_PUSH(self->defined_values, name);
    if (name->is_builtin) {
        name->overridden = kiln_node_or(self->diagram, name->overridden, set);
        name->is_builtin = kiln_expander_wants(
            self, kiln_node_except(self->diagram, KILN_ALWAYS, name->overridden));
    }
    name->definitions = kiln_node_choose(
        self->diagram, set, kiln_node_constant(self->diagram, macro), name->definitions);
}

typedef struct question {
    kiln_expander *self;
    const char *name;
} question;

static kiln_node ask_compiler(void *user, kiln_diagram *diagram, uint32_t version) {
    const question *asked = user;
    kiln_expander *self = asked->self;
    const kiln_expand_desc *desc = self->desc;
    const kiln_macro macro = self->macros.items[version];
    if (!self->recipe->compiler && ++self->questions > MAX_QUESTIONS)
        kiln_expander_fail(self, KILN_ALWAYS,
                           "the stage passes the limit of %d tests of different GL_ names",
                           MAX_QUESTIONS);
    if (!kiln_expander_spend(self, 4 * kiln_weigh(macro.body, macro.body_count)))
        return KILN_NEVER;
    kiln_buffer line = {0};
    kiln_spell(macro.body, macro.body_count, &line);
    uint32_t value;
    const bool defined = desc->builtin(desc->user, desc, kiln_text(&line), asked->name, &value);
    free(line.items);
    return kiln_node_constant(
        diagram, defined ? macro_of_text(self, kiln_number_symbol(self, value)->text) : 0);
}

static bool may_be_builtin(const kiln_expander *self, const kiln_symbol *symbol) {
    if (self->recipe->compiler)
        return !kiln_is_among(symbol, " true false ");
    return !self->texts->wgsl && (!strncmp(symbol->text, "GL_", 3) || kiln_is(symbol, "VULKAN") ||
                                  kiln_is(symbol, "__VERSION__"));
}

kiln_name *kiln_name_meet(kiln_expander *self, const kiln_symbol *symbol) {
    kiln_name *name = kiln_name_find(self, symbol);
    if (!name) {
        name = kiln_name_make(self, symbol);
        name->is_builtin = may_be_builtin(self, symbol);
        name->builtin_for = KILN_NONE;
    }
    return name;
}

kiln_name *kiln_name_consult(kiln_expander *self, const kiln_symbol *symbol) {
    kiln_name *name = kiln_name_meet(self, symbol);
    if (name->is_builtin && name->builtin_for != self->version) {
        name->builtin_for = self->version;
        const kiln_node answers = kiln_node_map(self->diagram, self->version, ask_compiler,
                                                &(question){self, symbol->text});
        name->definitions =
            kiln_node_choose(self->diagram, name->overridden, name->definitions, answers);
    }
    name->read = name->compared = true;
    return name;
}

static void start_feature(kiln_expander *self, uint32_t index) {
    const kiln_feature *feature = &self->recipe->features[index];
    for (uint32_t i = 0; i < feature->value_count; i++) {
        const char *text = feature->values ? feature->values[i] : i ? "1" : NULL;
        kiln_node_push(self->diagram,
                       kiln_node_constant(self->diagram, text ? macro_of_text(self, text) : 0));
        const kiln_symbol *symbol = feature->values ? kiln_symbol_of(self->symbols, text) : NULL;
        if (symbol && symbol->kind == KILN_WORD) {
            kiln_name *value = kiln_name_make(self, symbol);
            value->is_value = kiln_value_number(&self->recipe->space.numbers, text, &value->number);
        }
    }
    kiln_name_make(self, kiln_symbol_of(self->symbols, feature->name))->definitions =
        kiln_node_close(self->diagram, self->recipe->space.level_of[index]);
}

void kiln_names_start(kiln_expander *self) {
    KILN_PUSH(self->macros, (kiln_macro){0});
    kiln_name_make(self, kiln_symbol_of(self->symbols, "__LINE__"))->is_place = true;
    kiln_name_make(self, kiln_symbol_of(self->symbols, "__FILE__"))->is_place = true;
    for (uint32_t i = 0; i < self->recipe->shader.feature_count; i++)
        start_feature(self, i);
    for (uint32_t i = 0; i < self->recipe->define_count; i++) {
        const kiln_define *define = &self->recipe->defines[i];
        kiln_name_define(self, kiln_name_make(self, kiln_symbol_of(self->symbols, define->name)),
                         KILN_ALWAYS, macro_of_text(self, define->value));
    }
}

static bool share_a_feature(kiln_expander *self, const char *a, const char *b) {
    const kiln_shader *shader = &self->recipe->shader;
    for (const kiln_feature *feature = shader->features;
         feature < shader->features + shader->feature_count; feature++) {
        if (feature->values && !kiln_expander_spend(self, feature->value_count / 8))
            return false;
        int found = 0;
        for (uint32_t i = 0; feature->values && i < feature->value_count; i++)
            found += !strcmp(feature->values[i], a) || !strcmp(feature->values[i], b);
        if (found == 2)
            return true;
    }
    return false;
}

/* Where the shader numbers only some of a feature's values, the others move far below or above, so
 * that they equal none of its numbers and keep their order. */
kiln_node kiln_value_stand_in(kiln_expander *self, const kiln_name *name) {
    const uint32_t away = 1u << 30;
    kiln_diagram *diagram = self->diagram;
    kiln_node number = kiln_node_constant(diagram, name->number);
    if (kiln_node_where(diagram, name->definitions, 0) == KILN_NEVER)
        return number;
    for (size_t i = 0; i < self->defined_values.count && kiln_expander_spend(self, 1); i++) {
        const kiln_name *other = self->defined_values.items[i];
        if (!share_a_feature(self, name->symbol->text, other->symbol->text))
            continue;
        const uint32_t moved =
            name->number < other->number ? name->number - away : name->number + away;
        number = kiln_node_choose(diagram, kiln_node_truth(diagram, other->definitions),
                                  kiln_node_constant(diagram, moved), number);
    }
    return number;
}
