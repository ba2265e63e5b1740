#include "build/variants/count.h"

#include "build/base/map.h"

#include <stdio.h>

#define BASE UINT64_C(1000000000)

typedef struct counter {
    const kiln_diagram *diagram;
    KILN_LIST(kiln_count) counts; /* of each node, over its own level and those below */
    kiln_map known;
    kiln_count scaled;
} counter;

static void multiply(kiln_count *count, uint64_t factor) {
    uint64_t carry = 0;
    for (size_t i = 0; i < count->count || carry; i++, carry /= BASE) {
        if (i == count->count)
            KILN_PUSH(*count, 0);
        carry += count->items[i] * factor;
        count->items[i] = (uint32_t)(carry % BASE);
    }
}

static void add(kiln_count *sum, const kiln_count *more) {
    uint64_t carry = 0;
    for (size_t i = 0; i < more->count || carry; i++, carry /= BASE) {
        if (i == sum->count)
            KILN_PUSH(*sum, 0);
        carry += sum->items[i] + (uint64_t)(i < more->count ? more->items[i] : 0);
        sum->items[i] = (uint32_t)(carry % BASE);
    }
}

/* Adds the node's count over the levels from `from` down. */
static void add_node(counter *self, kiln_count *sum, kiln_node node, uint32_t from) {
    if (node == KILN_NEVER)
        return;
    const kiln_diagram *diagram = self->diagram;
    const uint32_t level = kiln_node_level(diagram, node);
    uint32_t index = kiln_map_get(&self->known, kiln_number_key(node));
    if (index >= self->counts.count) {
        kiln_count own = {0};
        if (node == KILN_ALWAYS)
            KILN_PUSH(own, 1);
        else
            for (uint32_t i = 0; i < diagram->widths[level]; i++)
                add_node(self, &own, kiln_node_child(diagram, node, level, i), level + 1);
        index = (uint32_t)self->counts.count;
        kiln_map_add(&self->known, kiln_number_key(node), index);
        KILN_PUSH(self->counts, own);
    }
    self->scaled.count = 0;
    add(&self->scaled, &self->counts.items[index]);
    while (from < level) {
        uint64_t factor = 1;
        while (from < level && factor * diagram->widths[from] <= BASE)
            factor *= diagram->widths[from++];
        multiply(&self->scaled, factor);
    }
    add(sum, &self->scaled);
}

void kiln_count_add(kiln_count *total, const kiln_diagram *diagram, kiln_node set) {
    counter self = {.diagram = diagram};
    add_node(&self, total, set, 0);
    for (size_t i = 0; i < self.counts.count; i++)
        free(self.counts.items[i].items);
    free(self.counts.items);
    free(self.scaled.items);
    kiln_map_free(&self.known);
}

const char *kiln_count_text(kiln_arena *arena, const kiln_count *count) {
    if (!count->count)
        return "0";
    char *text = kiln_arena_new(arena, count->count + 1, 9);
    for (size_t i = 0; i < count->count; i++)
        snprintf(text + 9 * i, 11, "%09u", count->items[count->count - 1 - i]);
    return text + strspn(text, "0");
}

const char *kiln_count_set(kiln_arena *arena, const kiln_diagram *diagram, kiln_node set) {
    kiln_count count = {0};
    kiln_count_add(&count, diagram, set);
    const char *text = kiln_count_text(arena, &count);
    free(count.items);
    return text;
}
