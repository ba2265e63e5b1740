/* Open addressing. A slot holds a feature's number from 1, above a value's from 1 or else 0. */
#include "pack/name_index.h"

#include "core/hash.h"

#include <string.h>

enum {
    FEW_NAMES = 16,
    VALUE_BITS = 16,
    VALUE_MASK = (1 << VALUE_BITS) - 1
};

static uint32_t named_values(const kiln_feature *feature) {
    return feature->values ? feature->value_count : 0;
}

uint32_t kiln_name_index_size(const kiln_shader *shader) {
    uint32_t names = shader->feature_count;
    for (uint32_t i = 0; i < shader->feature_count; i++)
        names += named_values(&shader->features[i]);
    return names > FEW_NAMES ? 2 * names : 0;
}

/* The slot of a name, or the empty one where it belongs. `owner` is 0 for a feature's own name, and
 * for a value's it is the feature's number from 1. */
static uint32_t probe(const kiln_shader *shader, kiln_name_index index, uint32_t owner,
                      const char *name) {
    const uint32_t hash = (uint32_t)kiln_hash64(name, strlen(name)) + owner * 0x9e3779b9u;
    for (uint32_t at = (uint32_t)((uint64_t)hash * index.size >> 32);;
         at = at + 1 < index.size ? at + 1 : 0) {
        const uint32_t number = index.slots[at] >> VALUE_BITS, value = index.slots[at] & VALUE_MASK;
        if (!number)
            return at;
        const kiln_feature *feature = &shader->features[number - 1];
        if (owner == (value ? number : 0) &&
            !strcmp(name, value ? feature->values[value - 1] : feature->name))
            return at;
    }
}

kiln_name_index kiln_name_index_make(const kiln_shader *shader, uint32_t *slots) {
    const kiln_name_index index = {slots, kiln_name_index_size(shader)};
    for (uint32_t number = 1; index.size && number <= shader->feature_count; number++) {
        const kiln_feature *feature = &shader->features[number - 1];
        slots[probe(shader, index, 0, feature->name)] = number << VALUE_BITS;
        for (uint32_t i = 0; i < named_values(feature); i++)
            slots[probe(shader, index, number, feature->values[i])] =
                number << VALUE_BITS | (i + 1);
    }
    return index;
}

const kiln_feature *kiln_name_index_feature(const kiln_shader *shader, kiln_name_index index,
                                            const char *name) {
    if (index.size) {
        const uint32_t number = index.slots[probe(shader, index, 0, name)] >> VALUE_BITS;
        return number ? &shader->features[number - 1] : NULL;
    }
    for (uint32_t i = 0; i < shader->feature_count; i++)
        if (!strcmp(shader->features[i].name, name))
            return &shader->features[i];
    return NULL;
}

bool kiln_name_index_value(const kiln_shader *shader, kiln_name_index index,
                           const kiln_feature *feature, const char *name, uint32_t *value) {
    const uint32_t count = named_values(feature);
    if (index.size) {
        const uint32_t owner = (uint32_t)(feature - shader->features) + 1;
        *value = (index.slots[probe(shader, index, owner, name)] & VALUE_MASK) - 1;
    } else {
        for (*value = 0; *value < count && strcmp(feature->values[*value], name) != 0;)
            ++*value;
    }
    return *value < count;
}
