#include "build/variants/diagram.h"

#include "build/base/map.h"

/* Results of recent operations. It grows with the node table, and a clash only costs time. */
struct kiln_diagram_memo {
    uint32_t a, b, c; /* c is a third node, or an operation counted down from the top */
    kiln_node result;
};

#define MEETS (UINT32_MAX - KILN_BIT_XOR - 1)

static uint32_t hash_words(uint32_t seed, const uint32_t *words, size_t count) {
    uint64_t hash = seed;
    for (size_t i = 0; i < count; i++)
        hash = ((hash << 29 | hash >> 35) + words[i] + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)(hash >> 32);
}

static uint32_t width_of(const kiln_diagram *diagram, uint32_t level) {
    return level < diagram->level_count ? diagram->widths[level] : 1;
}

/* A node's children, or its constant. */
static const uint32_t *words_of(const kiln_diagram *diagram, kiln_node node) {
    const kiln_diagram_node *at = &diagram->nodes.items[node];
    return at->level < diagram->level_count ? &diagram->children.items[at->payload] : &at->payload;
}

/* Slots hold a node plus one. */
static uint32_t *find_slot(const kiln_diagram *diagram, uint32_t level, const uint32_t *words) {
    const size_t width = width_of(diagram, level);
    for (size_t at = hash_words(level, words, width);; at++) {
        uint32_t *slot = &diagram->table[at & (diagram->table_size - 1)];
        if (!*slot || (kiln_node_level(diagram, *slot - 1) == level &&
                       !memcmp(words_of(diagram, *slot - 1), words, width * sizeof *words)))
            return slot;
    }
}

static void resize(kiln_diagram *diagram, size_t size) {
    free(diagram->table);
    free(diagram->memos);
    diagram->table_size = size;
    diagram->table = kiln_new(size, sizeof *diagram->table);
    /* Past the processor's caches, more memos cost more in misses than they save. */
    diagram->memo_count = size > 1 << 18 ? size / 4 : size;
    diagram->memos = kiln_new(diagram->memo_count, sizeof *diagram->memos);
    for (kiln_node node = 0; node < diagram->nodes.count; node++)
        *find_slot(diagram, kiln_node_level(diagram, node), words_of(diagram, node)) = node + 1;
}

static kiln_node intern(kiln_diagram *diagram, uint32_t level, const uint32_t *words) {
    if (diagram->nodes.count * 2 >= diagram->table_size)
        resize(diagram, diagram->table_size * 4);
    uint32_t *slot = find_slot(diagram, level, words);
    if (*slot)
        return *slot - 1;
    kiln_diagram_node node = {level, words[0]};
    if (level < diagram->level_count) {
        node.payload = (uint32_t)diagram->children.count;
        for (uint32_t i = 0; i < diagram->widths[level]; i++)
            KILN_PUSH(diagram->children, words[i]);
    } else {
        diagram->budget -= 2; /* it takes the room of a node of two children */
    }
    KILN_PUSH(diagram->nodes, node);
    *slot = (uint32_t)diagram->nodes.count;
    return *slot - 1;
}

void kiln_diagram_init(kiln_diagram *diagram, const uint32_t *widths, uint32_t level_count) {
    *diagram = (kiln_diagram){.widths = widths, .level_count = level_count, .budget = INT64_MAX};
    resize(diagram, 128);
    kiln_node_constant(diagram, KILN_NEVER);
    kiln_node_constant(diagram, KILN_ALWAYS);
}

void kiln_diagram_free(kiln_diagram *diagram) {
    free(diagram->nodes.items);
    free(diagram->children.items);
    free(diagram->stack.items);
    free(diagram->table);
    free(diagram->memos);
}

kiln_node kiln_node_constant(kiln_diagram *diagram, uint32_t value) {
    return intern(diagram, diagram->level_count, &value);
}

void kiln_node_push(kiln_diagram *diagram, kiln_node child) {
    KILN_PUSH(diagram->stack, child);
}

kiln_node kiln_node_close(kiln_diagram *diagram, uint32_t level) {
    const uint32_t width = diagram->widths[level];
    diagram->stack.count -= width;
    diagram->budget -= width;
    if (kiln_diagram_spent(diagram))
        return KILN_NEVER;
    const kiln_node *children = diagram->stack.items + diagram->stack.count;
    for (uint32_t i = 1; i < width; i++)
        if (children[i] != children[0])
            return intern(diagram, level, children);
    return children[0];
}

static struct kiln_diagram_memo *memo_of(const kiln_diagram *diagram, uint32_t a, uint32_t b,
                                         uint32_t c) {
    return &diagram->memos[hash_words(a, (const uint32_t[]){b, c}, 2) & (diagram->memo_count - 1)];
}

static kiln_node recall(const kiln_diagram *diagram, uint32_t a, uint32_t b, uint32_t c) {
    if (kiln_diagram_spent(diagram))
        return KILN_NEVER;
    const struct kiln_diagram_memo *memo = memo_of(diagram, a, b, c);
    return memo->a == a && memo->b == b && memo->c == c ? memo->result : KILN_NONE;
}

static kiln_node remember(kiln_diagram *diagram, uint32_t a, uint32_t b, uint32_t c,
                          kiln_node result) {
    *memo_of(diagram, a, b, c) = (struct kiln_diagram_memo){a, b, c, result};
    return result;
}

static uint32_t calculate(kiln_operation operation, uint32_t a, uint32_t b) {
    const int64_t x = (int32_t)a, y = (int32_t)b;
    switch (operation) {
    case KILN_AND:
    case KILN_BIT_AND:
        return a & b;
    case KILN_OR:
    case KILN_BIT_OR:
        return a | b;
    case KILN_EXCEPT:
        return a && !b;
    case KILN_EQUAL:
        return a == b;
    case KILN_UNEQUAL:
        return a != b;
    case KILN_LESS:
        return x < y;
    case KILN_LESS_EQUAL:
        return x <= y;
    case KILN_GREATER:
        return x > y;
    case KILN_GREATER_EQUAL:
        return x >= y;
    case KILN_ADD:
        return a + b;
    case KILN_SUBTRACT:
        return a - b;
    case KILN_MULTIPLY:
        return a * b;
    case KILN_DIVIDE:
        return y ? (uint32_t)(x / y) : 0;
    case KILN_REMAINDER:
        return y ? (uint32_t)(x % y) : 0;
    case KILN_SHIFT_LEFT:
        return a << b % 32;
    case KILN_SHIFT_RIGHT:
        return (uint32_t)((uint64_t)x >> b % 32);
    case KILN_BIT_XOR:
        return a ^ b;
    }
    return 0;
}

/* The result where it follows without looking inside the nodes, else KILN_NONE. */
static kiln_node shortcut(kiln_operation operation, kiln_node a, kiln_node b) {
    if (operation == KILN_AND || operation == KILN_OR) {
        const kiln_node neutral = operation == KILN_AND ? KILN_ALWAYS : KILN_NEVER;
        if (a == b || b == neutral)
            return a;
        if (a == neutral)
            return b;
        if (a <= KILN_ALWAYS || b <= KILN_ALWAYS)
            return !neutral;
    } else if (operation == KILN_EXCEPT) {
        if (a == b || a == KILN_NEVER || b == KILN_ALWAYS)
            return KILN_NEVER;
        if (b == KILN_NEVER)
            return a;
    }
    return KILN_NONE;
}

static uint32_t top_level(const kiln_diagram *diagram, kiln_node a, kiln_node b) {
    const uint32_t first = kiln_node_level(diagram, a), second = kiln_node_level(diagram, b);
    return first < second ? first : second;
}

kiln_node kiln_node_apply(kiln_diagram *diagram, kiln_operation operation, kiln_node a,
                          kiln_node b) {
    kiln_node result = shortcut(operation, a, b);
    if (result != KILN_NONE)
        return result;
    const uint32_t level = top_level(diagram, a, b), tag = UINT32_MAX - operation;
    if (level == diagram->level_count)
        return kiln_node_constant(diagram, calculate(operation, kiln_node_value(diagram, a),
                                                     kiln_node_value(diagram, b)));
    if ((result = recall(diagram, a, b, tag)) != KILN_NONE)
        return result;
    for (uint32_t i = 0; i < diagram->widths[level]; i++)
        kiln_node_push(diagram,
                       kiln_node_apply(diagram, operation, kiln_node_child(diagram, a, level, i),
                                       kiln_node_child(diagram, b, level, i)));
    return remember(diagram, a, b, tag, kiln_node_close(diagram, level));
}

kiln_node kiln_node_choose(kiln_diagram *diagram, kiln_node set, kiln_node inside,
                           kiln_node outside) {
    if (set <= KILN_ALWAYS || inside == outside)
        return set == KILN_ALWAYS ? inside : outside;
    const kiln_node known = recall(diagram, set, inside, outside);
    if (known != KILN_NONE)
        return known;
    uint32_t level = top_level(diagram, inside, outside);
    if (kiln_node_level(diagram, set) < level)
        level = kiln_node_level(diagram, set);
    for (uint32_t i = 0; i < diagram->widths[level]; i++)
        kiln_node_push(diagram, kiln_node_choose(diagram, kiln_node_child(diagram, set, level, i),
                                                 kiln_node_child(diagram, inside, level, i),
                                                 kiln_node_child(diagram, outside, level, i)));
    return remember(diagram, set, inside, outside, kiln_node_close(diagram, level));
}

bool kiln_node_meets(kiln_diagram *diagram, kiln_node a, kiln_node b) {
    kiln_node result = shortcut(KILN_AND, a, b);
    if (result == KILN_NONE)
        result = recall(diagram, a, b, MEETS);
    if (result != KILN_NONE)
        return result != KILN_NEVER;
    const uint32_t level = top_level(diagram, a, b);
    bool meets = false;
    for (uint32_t i = 0; i < diagram->widths[level] && !meets; i++, diagram->budget--)
        meets = kiln_node_meets(diagram, kiln_node_child(diagram, a, level, i),
                                kiln_node_child(diagram, b, level, i));
    return remember(diagram, a, b, MEETS, meets);
}

uint32_t kiln_node_sample(const kiln_diagram *diagram, kiln_node node, kiln_node set) {
    while (!kiln_node_is_constant(diagram, node)) {
        const uint32_t level = top_level(diagram, node, set);
        uint32_t value = 0;
        while (set != KILN_NEVER && kiln_node_child(diagram, set, level, value) == KILN_NEVER)
            value++;
        node = kiln_node_child(diagram, node, level, value);
        set = kiln_node_child(diagram, set, level, value);
    }
    return kiln_node_value(diagram, node);
}

typedef struct mapping {
    kiln_diagram *diagram;
    kiln_replacer *replace;
    void *user;
    kiln_map done;
} mapping;

/* A node from pushed children that may themselves depend on this level or those above it. */
static kiln_node close_any(kiln_diagram *diagram, uint32_t level) {
    const uint32_t width = diagram->widths[level];
    const size_t first = diagram->stack.count - width;
    bool ordered = true;
    for (uint32_t i = 0; i < width; i++)
        ordered &= kiln_node_level(diagram, diagram->stack.items[first + i]) > level;
    if (ordered)
        return kiln_node_close(diagram, level);
    kiln_node result = KILN_NEVER;
    for (uint32_t i = 0; i < width; i++) {
        for (uint32_t value = 0; value < width; value++)
            kiln_node_push(diagram, value == i);
        const kiln_node set = kiln_node_close(diagram, level);
        result = kiln_node_choose(diagram, set, diagram->stack.items[first + i], result);
    }
    diagram->stack.count = first;
    return result;
}

static kiln_node map_node(mapping *map, kiln_node node) {
    kiln_diagram *diagram = map->diagram;
    kiln_node result = kiln_map_get(&map->done, kiln_number_key(node));
    if (result != KILN_NONE)
        return result;
    if (kiln_node_is_constant(diagram, node)) {
        result = map->replace(map->user, diagram, kiln_node_value(diagram, node));
    } else {
        const uint32_t level = kiln_node_level(diagram, node);
        for (uint32_t i = 0; i < diagram->widths[level]; i++)
            kiln_node_push(diagram, map_node(map, kiln_node_child(diagram, node, level, i)));
        result = close_any(diagram, level);
    }
    return kiln_map_add(&map->done, kiln_number_key(node), result);
}

kiln_node kiln_node_map(kiln_diagram *diagram, kiln_node node, kiln_replacer *replace, void *user) {
    if (kiln_node_is_constant(diagram, node))
        return replace(user, diagram, kiln_node_value(diagram, node));
    mapping map = {.diagram = diagram, .replace = replace, .user = user};
    const kiln_node result = map_node(&map, node);
    kiln_map_free(&map.done);
    return result;
}

static kiln_node look_up(void *user, kiln_diagram *diagram, uint32_t value) {
    const uint32_t *const *values = user;
    return kiln_node_constant(diagram, (*values)[value]);
}

kiln_node kiln_node_relabel(kiln_diagram *diagram, kiln_node node, const uint32_t *values) {
    return kiln_node_map(diagram, node, look_up, &values);
}
