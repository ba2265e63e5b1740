/* Numbers for named values, so that `QUALITY >= HIGH` means what it says. */
#include "build/variants/space.h"

/* Integers are themselves, and true and false what anyone expects. */
static bool fixed_number(const char *value, uint32_t *number) {
    if (!strcmp(value, "true") || !strcmp(value, "false")) {
        *number = value[0] == 't';
        return true;
    }
    const bool negative = value[0] == '-';
    if (!kiln_parse_integer(value + negative, number))
        return false;
    *number = negative ? 0 - *number : *number;
    return true;
}

bool kiln_value_number(const kiln_map *numbers, const char *value, uint32_t *number) {
    return fixed_number(value, number) ||
           (*number = kiln_map_get(numbers, kiln_string_key(value))) != KILN_NONE;
}

typedef struct occurrence {
    uint32_t feature, position;
} occurrence;

typedef struct named_value {
    KILN_LIST(occurrence) occurrences;
    uint32_t number;
    bool started, numbered;
} named_value;

typedef struct numbering {
    const kiln_shader *shader;
    kiln_map index;
    KILN_LIST(named_value) names;
    kiln_map taken; /* pairs of a feature and a number */
} numbering;

static kiln_digest pair_key(uint32_t feature, uint32_t number) {
    return kiln_number_key((uint64_t)feature << 32 | number);
}

static bool is_taken(const numbering *self, const named_value *name) {
    for (size_t i = 0; i < name->occurrences.count; i++)
        if (kiln_map_get(&self->taken,
                         pair_key(name->occurrences.items[i].feature, name->number)) != KILN_NONE)
            return true;
    return false;
}

/* A name comes after its predecessor in every list. Where lists disagree, the first one wins. */
static void number_name(numbering *self, named_value *name, uint32_t depth) {
    name->started = true;
    for (size_t i = 0; i < name->occurrences.count; i++) {
        const occurrence at = name->occurrences.items[i];
        if (!at.position)
            continue;
        const char *before = self->shader->features[at.feature].values[at.position - 1];
        uint32_t least;
        if (!fixed_number(before, &least)) {
            named_value *other =
                &self->names.items[kiln_map_get(&self->index, kiln_string_key(before))];
            if (!other->started && depth < 4096)
                number_name(self, other, depth + 1);
            if (!other->numbered)
                continue;
            least = other->number;
        }
        if (least < INT32_MAX && least >= name->number)
            name->number = least + 1;
    }
    while (is_taken(self, name))
        name->number++;
    for (size_t i = 0; i < name->occurrences.count; i++)
        kiln_map_add(&self->taken, pair_key(name->occurrences.items[i].feature, name->number), 0);
    name->numbered = true;
}

static void collect(numbering *self, uint32_t feature, uint32_t position) {
    const char *value = self->shader->features[feature].values[position];
    uint32_t number;
    if (fixed_number(value, &number)) {
        kiln_map_add(&self->taken, pair_key(feature, number), 0);
        return;
    }
    const uint32_t at = kiln_map_add(&self->index, kiln_string_key(value), self->names.count);
    if (at == self->names.count)
        KILN_PUSH(self->names, (named_value){0});
    KILN_PUSH(self->names.items[at].occurrences, (occurrence){feature, position});
}

void kiln_number_values(const kiln_shader *shader, kiln_map *numbers) {
    numbering self = {.shader = shader};
    for (uint32_t i = 0; i < shader->feature_count; i++)
        for (uint32_t v = 0; shader->features[i].values && v < shader->features[i].value_count; v++)
            collect(&self, i, v);
    /* Starting from the last name makes the first list's order the one that is kept. */
    for (size_t i = self.names.count; i--;)
        if (!self.names.items[i].started)
            number_name(&self, &self.names.items[i], 0);
    for (size_t i = 0; i < self.names.count; i++) {
        const named_value *name = &self.names.items[i];
        const occurrence first = name->occurrences.items[0];
        kiln_map_add(numbers,
                     kiln_string_key(shader->features[first.feature].values[first.position]),
                     name->number);
        free(name->occurrences.items);
    }
    free(self.names.items);
    kiln_map_free(&self.index);
    kiln_map_free(&self.taken);
}
