/* The order of features in a diagram. Its size grows with the number of rules that are open at
 * once, so try a few orders and keep the one that leaves the fewest open. */
#include "build/variants/space.h"

typedef struct graph {
    uint32_t count;
    const kiln_numbers *groups;
    kiln_numbers *groups_of; /* by feature: where each of its groups starts */
    bool *placed;
    bool *opened; /* by group start */
    uint32_t *order;
    uint32_t used;
} graph;

static void place(graph *self, uint32_t feature, bool deep);

static void place_neighbours(graph *self, uint32_t feature, bool deep) {
    for (size_t i = 0; i < self->groups_of[feature].count; i++) {
        const uint32_t start = self->groups_of[feature].items[i];
        if (self->opened[start])
            continue;
        self->opened[start] = true;
        for (const uint32_t *member = self->groups->items + start; *member != KILN_NONE; member++)
            place(self, *member, deep);
    }
}

static void place(graph *self, uint32_t feature, bool deep) {
    if (self->placed[feature])
        return;
    self->placed[feature] = true;
    self->order[self->used++] = feature;
    if (deep)
        place_neighbours(self, feature, true);
}

static int compare_numbers(const void *a, const void *b) {
    return KILN_ORDER(*(const uint32_t *)a, *(const uint32_t *)b);
}

typedef enum strategy {
    AS_DECLARED, /* within each set of connected features */
    BREADTH_FIRST,
    DEPTH_FIRST,
    STRATEGY_COUNT
} strategy;

static void arrange(graph *self, strategy how) {
    memset(self->placed, 0, self->count);
    memset(self->opened, 0, self->groups->count);
    self->used = 0;
    for (uint32_t feature = 0; feature < self->count; feature++) {
        const uint32_t first = self->used;
        place(self, feature, how == DEPTH_FIRST);
        for (uint32_t next = first; next < self->used; next++)
            place_neighbours(self, self->order[next], false);
        if (how == AS_DECLARED)
            kiln_sort_items(self->order + first, self->used - first, 4, compare_numbers);
    }
}

/* At each level, the diagram must remember no more than the open rules, and no more than the
 * features above that those rules mention. */
static double cost(const graph *self) {
    const uint32_t count = self->count;
    uint32_t *level_of = kiln_new(count, 4), *needed_until = kiln_new(count, 4);
    int32_t *rules = kiln_new(count, 4), *features = kiln_new(count, 4);
    for (uint32_t level = 0; level < count; level++)
        level_of[self->order[level]] = needed_until[level] = level;
    for (size_t start = 0, end; start < self->groups->count; start = end + 1) {
        const uint32_t *members = self->groups->items;
        uint32_t top = count - 1, bottom = 0;
        for (end = start; members[end] != KILN_NONE; end++) {
            top = level_of[members[end]] < top ? level_of[members[end]] : top;
            bottom = level_of[members[end]] > bottom ? level_of[members[end]] : bottom;
        }
        rules[top] += end > start;
        rules[bottom] -= end > start;
        for (size_t i = start; i < end; i++)
            if (needed_until[level_of[members[i]]] < bottom)
                needed_until[level_of[members[i]]] = bottom;
    }
    double total = 0;
    for (int32_t level = 0, open = 0, held = 0; level < (int32_t)count; level++) {
        features[needed_until[level]]--;
        open += rules[level];
        held += features[level] + 1;
        const int32_t width = open < held ? open : held;
        total += (double)(UINT64_C(1) << (width < 62 ? width : 62));
    }
    free(level_of);
    free(needed_until);
    free(rules);
    free(features);
    return total;
}

void kiln_order_features(uint32_t count, const kiln_numbers *groups, uint32_t *feature_at) {
    if (!count)
        return;
    graph self = {count,
                  groups,
                  kiln_new(count, sizeof *self.groups_of),
                  kiln_new(count, sizeof(bool)),
                  kiln_new(groups->count, sizeof(bool)),
                  kiln_new(count, sizeof *self.order),
                  0};
    for (uint32_t i = 0, start = 0; i < groups->count; i++) {
        if (groups->items[i] == KILN_NONE)
            start = i + 1;
        else
            KILN_PUSH(self.groups_of[groups->items[i]], start);
    }
    double best = 0;
    for (strategy how = AS_DECLARED; how < STRATEGY_COUNT; how++) {
        arrange(&self, how);
        const double estimate = cost(&self);
        if (how == AS_DECLARED || estimate * 2 < best) {
            best = estimate;
            memcpy(feature_at, self.order, count * sizeof *feature_at);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        free(self.groups_of[i].items);
    free(self.groups_of);
    free(self.placed);
    free(self.opened);
    free(self.order);
}
