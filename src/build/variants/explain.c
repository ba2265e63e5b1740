/* The condition is a few terms joined by ||. Each starts as one variant of the set, and is widened
 * a feature at a time for as long as it takes in no variant that it must not. */
#include "build/variants/explain.h"

enum {
    MAX_TERMS = 8
};

/* For each feature, the set of values that it may have. */
typedef struct term {
    kiln_node *allowed;
    kiln_node set;
    uint32_t size; /* features that it restricts */
} term;

typedef struct explainer {
    kiln_recipe *recipe;
    kiln_space *space;
    kiln_diagram *diagram;
    kiln_arena *arena;
    uint32_t count;
    kiln_node inside, outside;
} explainer;

static void settle(const explainer *self, term *t) {
    t->set = KILN_ALWAYS;
    t->size = 0;
    for (uint32_t level = self->count; level--;) {
        const kiln_node allowed = t->allowed[self->space->feature_at[level]];
        t->set = kiln_node_and(self->diagram, allowed, t->set);
        t->size += allowed != KILN_ALWAYS;
    }
}

static bool try_allowing(const explainer *self, term *t, uint32_t feature, kiln_node allowed) {
    const kiln_node before = t->allowed[feature];
    if (allowed == before)
        return true;
    t->allowed[feature] = allowed;
    settle(self, t);
    if (!kiln_node_meets(self->diagram, t->set, self->outside))
        return true;
    t->allowed[feature] = before;
    return false;
}

static bool allows(const explainer *self, const term *t, uint32_t feature, uint32_t value) {
    return kiln_node_child(self->diagram, t->allowed[feature], self->space->level_of[feature],
                           value) != KILN_NEVER;
}

static term first_variant(const explainer *self, kiln_node set) {
    term t = {kiln_arena_new(self->arena, self->count, sizeof *t.allowed), KILN_NEVER, 0};
    for (uint32_t level = 0; level < self->count; level++) {
        uint32_t value = 0;
        while (kiln_node_child(self->diagram, set, level, value) == KILN_NEVER)
            value++;
        set = kiln_node_child(self->diagram, set, level, value);
        const uint32_t feature = self->space->feature_at[level];
        t.allowed[feature] = kiln_space_literal(self->space, feature, value);
    }
    return t;
}

/* Which features go first decides which stay: "A" or the "!B && !C" that the rules make equal. */
static term widen(const explainer *self, kiln_node from, bool off_first) {
    term t = first_variant(self, from);
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t feature = self->count; feature--;)
            if (pass || allows(self, &t, feature, 0) == off_first)
                try_allowing(self, &t, feature, KILN_ALWAYS);
    for (uint32_t feature = 0; feature < self->count; feature++) {
        const kiln_feature *about = &self->recipe->features[feature];
        for (uint32_t value = 0; about->value_count > 2 && value < about->value_count; value++)
            try_allowing(self, &t, feature,
                         kiln_node_or(self->diagram, t.allowed[feature],
                                      kiln_space_literal(self->space, feature, value)));
    }
    settle(self, &t);
    return t;
}

static uint32_t drop_covered(const explainer *self, term *terms, uint32_t count) {
    for (uint32_t i = count; i--;) {
        kiln_node own = kiln_node_and(self->diagram, terms[i].set, self->inside);
        for (uint32_t other = 0; other < count; other++)
            if (other != i)
                own = kiln_node_except(self->diagram, own, terms[other].set);
        if (own == KILN_NEVER)
            memmove(terms + i, terms + i + 1, (--count - i) * sizeof *terms);
    }
    return count;
}

/* Writes ">= x" or "<= x" if the allowed values are exactly those. */
static bool write_range(const explainer *self, const term *t, uint32_t feature, kiln_buffer *out) {
    const kiln_feature *about = &self->recipe->features[feature];
    int64_t least[2] = {INT64_MAX, INT64_MAX}, most[2] = {INT64_MIN, INT64_MIN};
    const char *lowest = NULL, *highest = NULL;
    for (uint32_t value = 0; value < about->value_count; value++) {
        uint32_t bits;
        kiln_value_number(&self->space->numbers, about->values[value], &bits);
        const int32_t number = (int32_t)bits;
        const bool in = allows(self, t, feature, value);
        lowest = in && number < least[in] ? about->values[value] : lowest;
        highest = in && number > most[in] ? about->values[value] : highest;
        least[in] = number < least[in] ? number : least[in];
        most[in] = number > most[in] ? number : most[in];
    }
    if (least[1] > most[0])
        kiln_print(out, "%s >= %s", about->name, lowest);
    else if (most[1] < least[0])
        kiln_print(out, "%s <= %s", about->name, highest);
    return least[1] > most[0] || most[1] < least[0];
}

static void write_restriction(const explainer *self, const term *t, uint32_t feature,
                              kiln_buffer *out) {
    const kiln_feature *about = &self->recipe->features[feature];
    if (!about->values) {
        kiln_print(out, "%s%s", allows(self, t, feature, 1) ? "" : "!", about->name);
        return;
    }
    uint32_t allowed = 0;
    for (uint32_t value = 0; value < about->value_count; value++)
        allowed += allows(self, t, feature, value);
    if (allowed > 1 && allowed + 1 < about->value_count && write_range(self, t, feature, out))
        return;
    const bool equal = allowed * 2 <= about->value_count, grouped = equal && allowed > 1;
    const char *before = grouped ? "(" : "";
    for (uint32_t value = 0; value < about->value_count; value++) {
        if (allows(self, t, feature, value) != equal)
            continue;
        kiln_print(out, "%s%s %s %s", before, about->name,
                   equal ? "==" : "!=", about->values[value]);
        before = equal ? " || " : " && ";
    }
    kiln_put_text(out, grouped ? ")" : "");
}

static bool is_off(const explainer *self, const term *t, uint32_t feature) {
    return !self->recipe->features[feature].values && !allows(self, t, feature, 1);
}

static void write_term(const explainer *self, const term *t, kiln_buffer *out) {
    const char *before = "";
    for (int off = 0; off < 2; off++)
        for (uint32_t feature = 0; feature < self->count; feature++)
            if (t->allowed[feature] != KILN_ALWAYS && is_off(self, t, feature) == off) {
                kiln_put_text(out, before);
                write_restriction(self, t, feature, out);
                before = " && ";
            }
}

/* "A && !B" is excluded by saying that A requires B. */
static const char *requirement(const explainer *self, const term *terms, uint32_t count) {
    const char *on = NULL;
    kiln_buffer needed = {0};
    bool fits = true;
    for (const term *t = terms; fits && t < terms + count; t++) {
        const char *names[2] = {NULL, NULL};
        for (uint32_t feature = 0; feature < self->count; feature++)
            if (t->allowed[feature] != KILN_ALWAYS && !self->recipe->features[feature].values)
                names[is_off(self, t, feature)] = self->recipe->features[feature].name;
        fits = t->size == 2 && names[0] && names[1] && (!on || on == names[0]);
        on = names[0];
        if (fits)
            kiln_print(&needed, "%s%s", needed.count ? ", " : "", names[1]);
    }
    const char *rule =
        fits ? kiln_arena_print(self->arena, "%s: {requires: %s%s%s}", on, count > 1 ? "[" : "",
                                kiln_text(&needed), count > 1 ? "]" : "")
             : NULL;
    free(needed.items);
    return rule;
}

kiln_explanation kiln_explain(kiln_recipe *recipe, kiln_node variants, kiln_node outside,
                              kiln_arena *arena) {
    kiln_space *space = &recipe->space;
    kiln_diagram *diagram = &space->diagram;
    const explainer self = {recipe,   space,  diagram, arena, recipe->shader.feature_count,
                            variants, outside};
    term terms[MAX_TERMS];
    uint32_t count = 0;
    kiln_node left = variants;
    while (left != KILN_NEVER && count < MAX_TERMS) {
        const term a = widen(&self, left, true), b = widen(&self, left, false);
        const bool a_covers = kiln_node_except(diagram, left, a.set) == KILN_NEVER;
        const bool b_covers = kiln_node_except(diagram, left, b.set) == KILN_NEVER;
        terms[count] = (a_covers != b_covers ? b_covers : b.size < a.size) ? b : a;
        left = kiln_node_except(diagram, left, terms[count].set);
        count = drop_covered(&self, terms, count + 1);
    }

    kiln_buffer text = {0};
    for (uint32_t i = 0; i < count; i++) {
        const bool grouped = count > 1 && terms[i].size > 1;
        kiln_print(&text, "%s%s", i ? " || " : "", grouped ? "(" : "");
        write_term(&self, &terms[i], &text);
        kiln_put_text(&text, grouped ? ")" : "");
    }
    kiln_put_text(&text, left == KILN_NEVER ? "" : " || ...");
    kiln_explanation result = {kiln_arena_string(arena, kiln_text(&text)), NULL};
    if (left == KILN_NEVER && !(result.rule = requirement(&self, terms, count)))
        result.rule = kiln_arena_print(arena, "rules: [\"!(%s)\"]", result.condition);
    free(text.items);
    return result;
}
