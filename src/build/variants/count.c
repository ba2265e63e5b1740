#include "build/variants/count.h"

#include "build/base/map.h"

#include <stdio.h>

#define BASE UINT64_C(1000000000)

typedef struct counter {
    const kiln_diagram *diagram;
    KILN_LIST(kiln_count) counts;
    kiln_map known; /* by node and first level */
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

/* Multiplies by the number of ways to choose the levels from `from` up to `to`. */
static void scale(kiln_count *count, const kiln_diagram *diagram, uint32_t from, uint32_t to) {
    while (from < to) {
        uint64_t factor = 1;
        while (from < to && factor * diagram->widths[from] <= BASE)
            factor *= diagram->widths[from++];
        multiply(count, factor);
    }
}

/* Adds the node's count over the levels from `from` down. */
static void add_node(counter *self, kiln_count *sum, kiln_node node, uint32_t from) {
    if (node == KILN_NEVER)
        return;
    const kiln_diagram *diagram = self->diagram;
    const uint32_t level = kiln_node_level(diagram, node);
    const kiln_digest key = kiln_number_key((uint64_t)from << 32 | node);
    uint32_t index = kiln_map_get(&self->known, key);
    if (index >= self->counts.count) {
        kiln_count own = {0};
        if (from < level)
            add_node(self, &own, node, level);
        else if (node == KILN_ALWAYS)
            KILN_PUSH(own, 1);
        else
            for (uint32_t i = 0; i < diagram->widths[level]; i++)
                add_node(self, &own, kiln_node_child(diagram, node, level, i), level + 1);
        scale(&own, diagram, from, level);
        index = (uint32_t)self->counts.count;
        kiln_map_add(&self->known, key, index);
        KILN_PUSH(self->counts, own);
    }
    add(sum, &self->counts.items[index]);
}

void kiln_count_add(kiln_count *total, const kiln_diagram *diagram, kiln_node set) {
    counter self = {.diagram = diagram};
    add_node(&self, total, set, 0);
    for (size_t i = 0; i < self.counts.count; i++)
        free(self.counts.items[i].items);
    free(self.counts.items);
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
