#include "build/variants/space.h"

#include "build/variants/count.h"
#include "build/variants/expression.h"
#include "build/variants/manifest.h"
#include "core/suggest.h"
#include "pack/variant.h"

/* For all the shaders of a manifest together. */
enum {
    MAX_RULE_TOKENS = 4000000,
    MAX_STEPS = 7000000
};

typedef struct solver {
    kiln_manifest *manifest;
    kiln_recipe *recipe;
    kiln_space *space;
    kiln_tokens tokens; /* of all rules */
    kiln_numbers rule_ends;
    kiln_numbers groups; /* the features of each rule */
    const kiln_token *rule_start;
    kiln_map defines; /* by name, once a rule has asked for one */
} solver;

static uint32_t feature_named(const kiln_recipe *recipe, const char *name) {
    const kiln_shader *shader = &recipe->shader;
    const kiln_feature *feature = kiln_name_index_feature(shader, recipe->space.names, name);
    return feature ? (uint32_t)(feature - shader->features) : KILN_NONE;
}

kiln_node kiln_space_literal(kiln_space *space, uint32_t feature, uint32_t value) {
    const uint32_t level = space->level_of[feature];
    for (uint32_t i = 0; i < space->diagram.widths[level]; i++)
        kiln_node_push(&space->diagram, i == value);
    return kiln_node_close(&space->diagram, level);
}

/* A name means one thing only: a feature, a define or a value. */
static bool index_names(solver *self) {
    const kiln_recipe *recipe = self->recipe;
    const uint32_t size = kiln_name_index_size(&recipe->shader);
    self->space->names = kiln_name_index_make(
        &recipe->shader, kiln_arena_new(&self->manifest->arena, size, sizeof(uint32_t)));
    for (const kiln_define *define = recipe->defines;
         define < recipe->defines + recipe->define_count; define++) {
        const uint32_t feature = feature_named(self->recipe, define->name);
        if (feature != KILN_NONE)
            return KILN_REJECT(self->manifest, recipe->feature_places[feature],
                               "duplicate '%s': it is a feature here and a define on line %u",
                               define->name, define->place.line);
    }
    kiln_number_values(&recipe->shader, &self->space->numbers);
    for (uint32_t i = 0; i < recipe->shader.feature_count; i++)
        if (kiln_map_get(&self->space->numbers, kiln_string_key(recipe->features[i].name)) !=
            KILN_NONE)
            return KILN_REJECT(self->manifest, recipe->feature_places[i],
                               "duplicate '%s': it names both a feature and a value",
                               recipe->features[i].name);
    return true;
}

/* Splits the rules into tokens, and lists the features of each. */
static bool scan_rules(solver *self) {
    for (uint32_t i = 0; i < self->recipe->shader.rule_count + self->recipe->keep_count; i++) {
        const kiln_rule *rule = &self->recipe->rules[i];
        size_t at = self->tokens.count;
        kiln_lex(&self->manifest->symbols, rule->expression, strlen(rule->expression), KILN_GLSL,
                 &self->tokens);
        KILN_PUSH(self->rule_ends, (uint32_t)self->tokens.count);
        if ((self->manifest->rule_tokens += self->tokens.count - at) > MAX_RULE_TOKENS)
            return KILN_REJECT(self->manifest, rule->place,
                               "the rules of the manifest have over %d tokens", MAX_RULE_TOKENS);
        if (rule->feature != KILN_NONE)
            KILN_PUSH(self->groups, rule->feature);
        for (; at < self->tokens.count; at++) {
            const uint32_t feature =
                feature_named(self->recipe, self->tokens.items[at].symbol->text);
            if (feature != KILN_NONE)
                KILN_PUSH(self->groups, feature);
        }
        KILN_PUSH(self->groups, KILN_NONE);
    }
    return true;
}

/* Key bits follow the levels, so that a pack can test several neighbours in one step. */
static void lay_out(solver *self) {
    kiln_arena *arena = &self->manifest->arena;
    kiln_space *space = self->space;
    const uint32_t count = self->recipe->shader.feature_count;
    uint32_t *widths = kiln_arena_new(arena, count, sizeof *widths);
    space->level_of = kiln_arena_new(arena, count, sizeof *space->level_of);
    space->feature_at = kiln_arena_new(arena, count, sizeof *space->feature_at);
    kiln_order_features(count, &self->groups, space->feature_at);
    for (uint32_t level = 0; level < count; level++) {
        kiln_feature *feature = &self->recipe->features[space->feature_at[level]];
        const uint32_t width = kiln_feature_width(feature);
        if (space->key_bits % 32 + width > 32)
            space->key_bits += 32 - space->key_bits % 32;
        feature->first_bit = width ? space->key_bits : 0;
        space->key_bits += width;
        space->level_of[space->feature_at[level]] = level;
        widths[level] = feature->value_count;
    }
    kiln_diagram_init(&space->diagram, widths, count);
}

static kiln_node feature_number(solver *self, uint32_t index) {
    const kiln_feature *feature = &self->recipe->features[index];
    kiln_diagram *diagram = &self->space->diagram;
    for (uint32_t i = 0; i < feature->value_count; i++) {
        uint32_t number = i;
        if (feature->values)
            kiln_value_number(&self->space->numbers, feature->values[i], &number);
        kiln_node_push(diagram, kiln_node_constant(diagram, number));
    }
    return kiln_node_close(diagram, self->space->level_of[index]);
}

/* The feature with values that the token is compared with, as in `QUALITY == token`. */
static const kiln_feature *compared_feature(const solver *self, const kiln_expression *expression) {
    const kiln_token *token = expression->at;
    for (int side = -1; side <= 1; side += 2) {
        if ((side < 0 ? token - self->rule_start : expression->end - token - 1) < 2 ||
            !kiln_is_among(token[side].symbol, " == != < <= > >= "))
            continue;
        const uint32_t index = feature_named(self->recipe, token[side * 2].symbol->text);
        if (index != KILN_NONE && self->recipe->features[index].values)
            return &self->recipe->features[index];
    }
    return NULL;
}

static void reject_name(const solver *self, kiln_expression *expression) {
    const kiln_shader *shader = &self->recipe->shader;
    kiln_suggestion suggestion = {.wanted = expression->at->symbol->text};
    for (uint32_t i = 0; i < shader->feature_count; i++)
        kiln_suggestion_offer(&suggestion, shader->features[i].name);
    kiln_error_set(&expression->error, KILN_ERROR_MANIFEST, "unknown feature '%s'",
                   suggestion.wanted);
    kiln_suggestion_append(&suggestion, &expression->error);
}

static bool define_number(solver *self, const char *name, uint32_t *number) {
    const kiln_define *defines = self->recipe->defines;
    for (size_t i = self->defines.count; i < self->recipe->define_count; i++)
        kiln_map_add(&self->defines, kiln_string_key(defines[i].name), i);
    const uint32_t at = kiln_map_get(&self->defines, kiln_string_key(name));
    return at != KILN_NONE && strnlen(defines[at].value, KILN_MAX_NAME + 1) <= KILN_MAX_NAME &&
           kiln_value_number(&self->space->numbers, defines[at].value, number);
}

static kiln_node read_name(kiln_expression *expression, kiln_node active) {
    (void)active;
    solver *self = expression->user;
    const kiln_symbol *symbol = expression->at->symbol;
    uint32_t number = feature_named(self->recipe, symbol->text), index;
    if (number != KILN_NONE) {
        expression->at++;
        return feature_number(self, number);
    }
    if (symbol->kind == KILN_PUNCTUATION || kiln_parse_integer(symbol->text, &number))
        return KILN_NONE;
    const kiln_feature *compared = compared_feature(self, expression);
    const bool is_value = kiln_value_number(&self->space->numbers, symbol->text, &number);
    if (is_value || !define_number(self, symbol->text, &number)) {
        if (!compared && !is_value)
            reject_name(self, expression);
        else if (compared && !kiln_find_name(compared->values, compared->value_count, symbol->text,
                                             "value", &index, &expression->error))
            kiln_error_append(&expression->error, " (feature '%s')", compared->name);
        expression->error_at = expression->at;
    }
    expression->at++;
    return kiln_node_constant(expression->diagram, number);
}

/* A feature is on unless it is a switch that is off, or has its first value. */
static kiln_node feature_on(kiln_space *space, uint32_t feature) {
    return kiln_node_except(&space->diagram, KILN_ALWAYS, kiln_space_literal(space, feature, 0));
}

static bool reject_tangle(solver *self, kiln_place place) {
    if (MAX_STEPS - self->manifest->steps < KILN_DIAGRAM_BUDGET)
        return KILN_REJECT(self->manifest, place,
                           "with those of '%s', the rules of the manifest pass the limit of %d "
                           "steps to solve; split the manifest",
                           self->recipe->shader.name, MAX_STEPS);
    return KILN_REJECT(self->manifest, place,
                       "the rules of '%s' tie too many features to each other to be solved in the "
                       "limit of %d steps; split the shader, or merge exclusive switches into one "
                       "feature",
                       self->recipe->shader.name, KILN_DIAGRAM_BUDGET);
}

static bool solve_rule(solver *self, uint32_t index) {
    const kiln_rule *rule = &self->recipe->rules[index];
    kiln_diagram *diagram = &self->space->diagram;
    self->rule_start = self->tokens.items + (index ? self->rule_ends.items[index - 1] : 0);
    kiln_expression expression = {.diagram = diagram,
                                  .at = self->rule_start,
                                  .end = self->tokens.items + self->rule_ends.items[index],
                                  .operand = read_name,
                                  .user = self};
    kiln_node holds = kiln_node_truth(diagram, kiln_expression_evaluate(&expression, KILN_ALWAYS));
    kiln_place place = rule->place;
    if (expression.error.code) {
        if (expression.error_at < expression.end)
            place.column += expression.error_at->column - 1u;
        return KILN_REJECT(self->manifest, place, "%s", expression.error.message);
    }
    if (kiln_diagram_spent(diagram))
        return reject_tangle(self, place);
    if (expression.divides_by_zero != KILN_NEVER)
        return KILN_REJECT(self->manifest, place, "the rule can divide by zero");
    if (rule->feature != KILN_NONE)
        holds =
            kiln_node_choose(diagram, feature_on(self->space, rule->feature), holds, KILN_ALWAYS);
    self->space->rules[index] = holds;
    return true;
}

/* In halves, since adding one rule at a time would copy the whole diagram each time. */
static kiln_node all_of(kiln_diagram *diagram, const kiln_node *sets, uint32_t count) {
    if (count < 2)
        return count ? sets[0] : KILN_ALWAYS;
    const kiln_node first = all_of(diagram, sets, count / 2);
    return kiln_node_and(diagram, first, all_of(diagram, sets + count / 2, count - count / 2));
}

static int compare_wide(const void *a, const void *b) {
    return KILN_ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static kiln_node all_rules(kiln_space *space, uint32_t count) {
    uint64_t *by_level = kiln_new(count, sizeof *by_level);
    kiln_node *sets = kiln_new(count, sizeof *sets);
    space->diagram.budget -= count;
    for (uint32_t i = 0; i < count; i++)
        by_level[i] =
            (uint64_t)kiln_node_level(&space->diagram, space->rules[i]) << 32 | space->rules[i];
    qsort(by_level, count, sizeof *by_level, compare_wide);
    for (uint32_t i = 0; i < count; i++)
        sets[i] = (kiln_node)by_level[i];
    const kiln_node all = all_of(&space->diagram, sets, count);
    free(by_level);
    free(sets);
    return all;
}

static bool reject_contradiction(solver *self) {
    uint32_t possible = 0, impossible = self->recipe->shader.rule_count;
    while (impossible - possible > 1 && !kiln_diagram_spent(&self->space->diagram)) {
        const uint32_t middle = possible + (impossible - possible) / 2;
        const bool none = all_rules(self->space, middle) == KILN_NEVER &&
                          !kiln_diagram_spent(&self->space->diagram);
        *(none ? &impossible : &possible) = middle;
    }
    const uint32_t last = impossible - 1;
    return KILN_REJECT(self->manifest, self->recipe->rules[last].place,
                       "no variant of '%s' satisfies the rule '%s'%s", self->recipe->shader.name,
                       self->recipe->shader.rules[last],
                       self->space->rules[last] ? " together with those before it" : "");
}

static bool solve_kept(solver *self) {
    kiln_recipe *recipe = self->recipe;
    kiln_space *space = self->space;
    for (uint32_t i = recipe->shader.rule_count; i < recipe->shader.rule_count + recipe->keep_count;
         i++) {
        if (!solve_rule(self, i))
            return false;
        space->kept =
            kiln_node_or(&space->diagram, space->kept,
                         kiln_node_and(&space->diagram, space->rules[i], space->reachable));
    }
    for (uint32_t i = 0; i < recipe->fallback_count; i++) {
        kiln_node variant;
        kiln_error error;
        const bool good = kiln_space_variant(recipe, recipe->fallbacks[i].value, &variant, &error);
        if (kiln_diagram_spent(&space->diagram))
            return reject_tangle(self, recipe->fallbacks[i].place);
        if (!good)
            return KILN_REJECT(self->manifest, recipe->fallbacks[i].place, "%s", error.message);
        space->kept = kiln_node_or(&space->diagram, space->kept, variant);
    }
    return true;
}

/* For messages and packs: on one line with single spaces, however the manifest was laid out. */
static const char *rule_text(const solver *self, const kiln_rule *rule) {
    static const char spaces[] = " \t\r\n";
    kiln_buffer text = {0};
    if (rule->feature != KILN_NONE)
        kiln_print(&text, "%s requires", self->recipe->features[rule->feature].name);
    size_t length;
    for (const char *at = rule->expression; *(at += strspn(at, spaces)); at += length) {
        kiln_put_text(&text, text.count ? " " : "");
        kiln_put(&text, at, length = strcspn(at, spaces));
    }
    const char *result = kiln_arena_copy(&self->manifest->arena, text.items, text.count);
    free(text.items);
    return result;
}

static bool solve(solver *self) {
    kiln_arena *arena = &self->manifest->arena;
    kiln_shader *shader = &self->recipe->shader;
    kiln_space *space = self->space;
    if (!index_names(self) || !scan_rules(self))
        return false;
    lay_out(self);
    const char **texts = kiln_arena_new(arena, shader->rule_count, sizeof *texts);
    shader->rules = texts;
    space->rules =
        kiln_arena_new(arena, shader->rule_count + self->recipe->keep_count, sizeof *space->rules);
    const int64_t left = MAX_STEPS - self->manifest->steps;
    const int64_t budget = left < KILN_DIAGRAM_BUDGET ? left : KILN_DIAGRAM_BUDGET;
    space->diagram.budget = budget;
    for (uint32_t i = 0; i < shader->rule_count; i++) {
        texts[i] = rule_text(self, &self->recipe->rules[i]);
        if (!solve_rule(self, i))
            return false;
    }
    space->reachable = all_rules(space, shader->rule_count);
    if (space->reachable != KILN_NEVER && !solve_kept(self))
        return false;
    if (kiln_diagram_spent(&space->diagram))
        return reject_tangle(self, self->recipe->place);
    if (space->reachable == KILN_NEVER)
        return reject_contradiction(self);
    self->manifest->steps += budget - space->diagram.budget;
    space->diagram.budget = INT64_MAX;
    space->naive_count = kiln_count_set(arena, &space->diagram, KILN_ALWAYS);
    shader->variant_count = kiln_count_set(arena, &space->diagram, space->reachable);
    kiln_warn_of_dead_values(self->manifest, self->recipe);
    return true;
}

bool kiln_space_solve(kiln_manifest *manifest, kiln_recipe *recipe) {
    solver self = {.manifest = manifest, .recipe = recipe, .space = &recipe->space};
    KILN_ROOM(self.tokens, 1);
    const bool good = solve(&self);
    free(self.tokens.items);
    free(self.rule_ends.items);
    free(self.groups.items);
    kiln_map_free(&self.defines);
    return good;
}

void kiln_space_free(kiln_space *space) {
    kiln_diagram_free(&space->diagram);
    kiln_map_free(&space->numbers);
}

bool kiln_space_variant(kiln_recipe *recipe, const char *features, kiln_node *variant,
                        kiln_error *error) {
    kiln_space *space = &recipe->space;
    const kiln_shader *shader = &recipe->shader;
    uint32_t *bits = kiln_new(space->key_bits / 32 + 1, sizeof *bits);
    bool good = kiln_shader_parse(shader, space->names, features, bits, error);
    *variant = KILN_ALWAYS;
    for (uint32_t level = shader->feature_count; good && level--;) {
        const uint32_t feature = space->feature_at[level];
        const uint32_t value = kiln_feature_get(&shader->features[feature], bits);
        *variant =
            kiln_node_and(&space->diagram, kiln_space_literal(space, feature, value), *variant);
    }
    space->diagram.budget -= shader->rule_count;
    for (uint32_t rule = 0; good && rule < shader->rule_count; rule++)
        if (!(good = kiln_node_sample(&space->diagram, space->rules[rule], *variant)))
            kiln_shader_refuse(shader, bits, rule, error);
    free(bits);
    return good;
}
