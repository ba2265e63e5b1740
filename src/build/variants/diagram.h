/* Decision diagrams: functions from variants to integers, in a size that follows their structure
 * and not the number of variants. A set of variants is a function to 0 and 1.
 *
 * Each level stands for a feature, and a node there has one child for each of its values. Nodes are
 * shared and reduced, so equal functions are the same node. */
#ifndef KILN_BUILD_DIAGRAM_H
#define KILN_BUILD_DIAGRAM_H

#include "build/base/heap.h"

typedef uint32_t kiln_node;

enum {
    KILN_NEVER = 0, /* the constant 0: the empty set */
    KILN_ALWAYS = 1
};

typedef enum kiln_operation {
    KILN_AND, /* these three take sets */
    KILN_OR,
    KILN_EXCEPT,
    KILN_EQUAL,
    KILN_UNEQUAL,
    KILN_LESS,
    KILN_LESS_EQUAL,
    KILN_GREATER,
    KILN_GREATER_EQUAL,
    KILN_ADD,
    KILN_SUBTRACT,
    KILN_MULTIPLY,
    KILN_DIVIDE, /* by zero gives 0 */
    KILN_REMAINDER,
    KILN_SHIFT_LEFT,
    KILN_SHIFT_RIGHT,
    KILN_BIT_AND,
    KILN_BIT_OR,
    KILN_BIT_XOR
} kiln_operation;

typedef struct kiln_diagram_node {
    uint32_t level;   /* level_count for a constant */
    uint32_t payload; /* the constant, or where the children start */
} kiln_diagram_node;

/* Holds nodes until it is freed. One thread at a time. */
typedef struct kiln_diagram {
    const uint32_t *widths; /* values at each level */
    uint32_t level_count;
    KILN_LIST(kiln_diagram_node) nodes;
    kiln_numbers children;
    kiln_numbers stack; /* children under construction */
    uint32_t *table;
    struct kiln_diagram_memo *memos;
    size_t table_size, memo_count;
    int64_t budget; /* steps left; once below 0, every result is KILN_NEVER */
} kiln_diagram;

void kiln_diagram_init(kiln_diagram *diagram, const uint32_t *widths, uint32_t level_count);
void kiln_diagram_free(kiln_diagram *diagram);

static inline bool kiln_diagram_spent(const kiln_diagram *diagram) {
    return diagram->budget < 0;
}

static inline uint32_t kiln_node_level(const kiln_diagram *diagram, kiln_node node) {
    return diagram->nodes.items[node].level;
}

static inline bool kiln_node_is_constant(const kiln_diagram *diagram, kiln_node node) {
    return kiln_node_level(diagram, node) == diagram->level_count;
}

static inline uint32_t kiln_node_value(const kiln_diagram *diagram, kiln_node constant) {
    return diagram->nodes.items[constant].payload;
}

/* The function once `level`, which is not below the node's own, has `value`. */
static inline kiln_node kiln_node_child(const kiln_diagram *diagram, kiln_node node, uint32_t level,
                                        uint32_t value) {
    const kiln_diagram_node at = diagram->nodes.items[node];
    return at.level == level ? diagram->children.items[at.payload + value] : node;
}

kiln_node kiln_node_constant(kiln_diagram *diagram, uint32_t value);

/* To make a node, push one child for each value of the level, then close it. */
void kiln_node_push(kiln_diagram *diagram, kiln_node child);
kiln_node kiln_node_close(kiln_diagram *diagram, uint32_t level);

/* Arithmetic is on signed 32-bit integers, and wraps. */
kiln_node kiln_node_apply(kiln_diagram *diagram, kiln_operation operation, kiln_node a,
                          kiln_node b);
/* `inside` for the variants in `set`, and `outside` for the rest. */
kiln_node kiln_node_choose(kiln_diagram *diagram, kiln_node set, kiln_node inside,
                           kiln_node outside);
/* Whether two sets share a variant. Makes no node. */
bool kiln_node_meets(kiln_diagram *diagram, kiln_node a, kiln_node b);
/* The function's value at the first variant of a set that is not empty. */
uint32_t kiln_node_sample(const kiln_diagram *diagram, kiln_node node, kiln_node set);

/* Replaces each constant by a function. `replace` is called once for each distinct constant. */
typedef kiln_node kiln_replacer(void *user, kiln_diagram *diagram, uint32_t value);
kiln_node kiln_node_map(kiln_diagram *diagram, kiln_node node, kiln_replacer *replace, void *user);
/* The same, replacing the constant v by the constant values[v]. */
kiln_node kiln_node_relabel(kiln_diagram *diagram, kiln_node node, const uint32_t *values);

static inline kiln_node kiln_node_and(kiln_diagram *diagram, kiln_node a, kiln_node b) {
    return kiln_node_apply(diagram, KILN_AND, a, b);
}

static inline kiln_node kiln_node_or(kiln_diagram *diagram, kiln_node a, kiln_node b) {
    return kiln_node_apply(diagram, KILN_OR, a, b);
}

static inline kiln_node kiln_node_except(kiln_diagram *diagram, kiln_node a, kiln_node b) {
    return kiln_node_apply(diagram, KILN_EXCEPT, a, b);
}

/* The set where a function is not 0, and the set where it is `value`. */
static inline kiln_node kiln_node_truth(kiln_diagram *diagram, kiln_node node) {
    return kiln_node_apply(diagram, KILN_UNEQUAL, node, KILN_NEVER);
}

static inline kiln_node kiln_node_where(kiln_diagram *diagram, kiln_node node, uint32_t value) {
    return kiln_node_apply(diagram, KILN_EQUAL, node, kiln_node_constant(diagram, value));
}

#endif
