/* The variants of one shader: its features laid out in a diagram, and its rules solved. */
#ifndef KILN_BUILD_SPACE_H
#define KILN_BUILD_SPACE_H

#include "build/expand/lexer.h"
#include "build/variants/diagram.h"
#include "pack/name_index.h"

#include <shaderkiln/build.h>

struct kiln_recipe;

/* Steps that solving one shader's rules may take, and that expanding one stage may. */
#define KILN_DIAGRAM_BUDGET 6000000

typedef struct kiln_space {
    kiln_diagram diagram;
    uint32_t *level_of;   /* by feature */
    uint32_t *feature_at; /* by level */
    kiln_map numbers;     /* what each value that is no integer counts as, by name */
    kiln_name_index names;
    kiln_node *rules;
    kiln_node reachable;
    kiln_node kept; /* whatever the usage logs say */
    uint32_t key_bits;
    const char *naive_count;
} kiln_space;

/* Fills in the recipe's space, and what its kiln_shader still lacks. Reports what is wrong. */
bool kiln_space_solve(kiln_manifest *manifest, struct kiln_recipe *recipe);
void kiln_space_free(kiln_space *space);

/* The variants where a feature has the value with this index. */
kiln_node kiln_space_literal(kiln_space *space, uint32_t feature, uint32_t value);

/* Parses features as kiln_variant_parse does, checks the rules, and gives that one variant. */
bool kiln_space_variant(struct kiln_recipe *recipe, const char *features, kiln_node *variant,
                        kiln_error *error);

/* For a recipe whose rules are solved. */
void kiln_warn_of_dead_values(kiln_manifest *manifest, const struct kiln_recipe *recipe);

/* Fills `numbers`, so that names differ within a feature and rise in the order they are listed. */
void kiln_number_values(const kiln_shader *shader, kiln_map *numbers);

/* The integer that a value is or counts as. False for a name that is no feature's value. */
bool kiln_value_number(const kiln_map *numbers, const char *value, uint32_t *number);

/* Orders the features so that those that share a rule are close, which keeps the diagram small.
 * `groups` lists the features of each rule, each list ended by KILN_NONE. */
void kiln_order_features(uint32_t count, const kiln_numbers *groups, uint32_t *feature_at);

#endif
