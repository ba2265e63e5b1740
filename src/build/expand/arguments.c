/* Where the preprocessor cannot be sure of a source, the compiler reads the files itself. A
 * variant's text is then its arguments, one a line: the defines, the include folders, and last the
 * file. */
#include "build/expand/expander.h"

#include "build/variants/compiler.h"

static void add_argument(kiln_expander *self, kiln_node set, const char *text) {
    char *line = kiln_arena_copy(&self->arena, text, strlen(text));
    for (char *at = line; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    kiln_texts_add_line(self->texts, set, (kiln_origin){self->desc->stage->path, 0});
    kiln_texts_add_symbol(self->texts, set, kiln_symbol_whole(self->symbols, line));
}

static void add_define(kiln_expander *self, kiln_node set, const char *name, const char *value) {
    add_argument(self, set, kiln_arena_print(&self->arena, "-D%s=%s", name, value));
}

/* As in code that is expanded, a value's name is a number unless the shader gives it a meaning. */
static void add_value_names(kiln_expander *self) {
    for (size_t i = 0; i < self->names.count; i++) {
        const kiln_name *name = self->names.items[i];
        const char first = name->symbol->text[0];
        if (name->is_value && name->definitions == KILN_NEVER &&
            !kiln_is_among(name->symbol, " true false ") &&
            ((first >= 'A' && first <= 'Z') || name->compared) &&
            kiln_map_get(&self->hindsight->declared, kiln_symbol_key(name->symbol)) == KILN_NONE)
            add_define(self, KILN_ALWAYS, name->symbol->text,
                       kiln_number_symbol(self, name->number)->text);
    }
}

void kiln_expand_arguments(kiln_expander *self) {
    kiln_recipe *recipe = self->recipe;
    kiln_texts_free(self->texts);
    *self->texts = (kiln_texts){.unsure = true};
    self->alive = recipe->space.reachable;
    self->problems.count = 0;
    for (uint32_t i = 0; i < recipe->shader.feature_count; i++) {
        const kiln_feature *feature = &recipe->features[i];
        kiln_name_make(self, kiln_symbol_of(self->symbols, feature->name))->read = true;
        for (uint32_t value = !feature->values; value < feature->value_count; value++)
            add_define(self, kiln_space_literal(&recipe->space, i, value), feature->name,
                       feature->values ? feature->values[value] : "1");
    }
    for (uint32_t i = 0; i < recipe->define_count; i++)
        add_define(self, KILN_ALWAYS, recipe->defines[i].name, recipe->defines[i].value);
    add_value_names(self);
    for (uint32_t i = 0; i < recipe->include_count; i++)
        add_argument(self, KILN_ALWAYS,
                     kiln_arena_print(
                         &self->arena, "-I%s",
                         kiln_external_path(recipe->compiler, recipe->includes[i], &self->arena)));
    add_argument(self, KILN_ALWAYS,
                 kiln_external_path(recipe->compiler, self->desc->stage->path, &self->arena));
}
