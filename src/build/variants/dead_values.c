/* Values and switches that the rules leave to no variant. */
#include "build/variants/manifest.h"

/* Marks each value that some reachable variant has. `free_from` counts the edges that skip a level,
 * and so allow all its values, as differences from the level above. */
static void mark_values(const kiln_diagram *diagram, kiln_node node, uint32_t from, bool *seen,
                        bool *const *possible, int64_t *free_from) {
    const uint32_t level = kiln_node_level(diagram, node);
    free_from[from]++;
    free_from[level]--;
    if (seen[node] || node == KILN_ALWAYS)
        return;
    seen[node] = true;
    for (uint32_t value = 0; value < diagram->widths[level]; value++) {
        const kiln_node child = kiln_node_child(diagram, node, level, value);
        if (child == KILN_NEVER)
            continue;
        possible[level][value] = true;
        mark_values(diagram, child, level + 1, seen, possible, free_from);
    }
}

void kiln_warn_of_dead_values(kiln_manifest *manifest, const kiln_recipe *recipe) {
    const kiln_diagram *diagram = &recipe->space.diagram;
    kiln_arena arena = {0};
    bool **possible = kiln_arena_new(&arena, diagram->level_count, sizeof *possible);
    int64_t *free_from = kiln_arena_new(&arena, diagram->level_count + 1, sizeof *free_from);
    for (uint32_t level = 0; level < diagram->level_count; level++)
        possible[level] = kiln_arena_new(&arena, diagram->widths[level], sizeof(bool));
    mark_values(diagram, recipe->space.reachable, 0,
                kiln_arena_new(&arena, diagram->nodes.count, sizeof(bool)), possible, free_from);
    for (uint32_t level = 0; level < diagram->level_count; level++) {
        const uint32_t index = recipe->space.feature_at[level];
        const kiln_feature *feature = &recipe->features[index];
        free_from[level + 1] += free_from[level];
        for (uint32_t v = !feature->values; v < feature->value_count && !free_from[level]; v++)
            if (!possible[level][v])
                kiln_manifest_report(manifest, KILN_SEVERITY_WARNING, recipe->feature_places[index],
                                     "no variant of '%s' can enable %s%s%s: the rules exclude it",
                                     recipe->shader.name, feature->name, feature->values ? "=" : "",
                                     feature->values ? feature->values[v] : "");
    }
    kiln_arena_free(&arena);
}
