/* The figures of a report, taken from a finished plan and its pack. */
#ifndef KILN_BUILD_SURVEY_H
#define KILN_BUILD_SURVEY_H

#include "build/plan.h"

enum {
    KILN_SURVEY_TOP = 10 /* modules in each ranking */
};

/* Of some distinct texts, and the distinct modules that they give. */
typedef struct kiln_cost {
    uint64_t texts, microseconds;
    uint64_t modules, bytes, packed_bytes;
} kiln_cost;

typedef struct kiln_shader_survey {
    const char *name;
    const char *naive, *reachable, *built, *used; /* variants, in decimal */
    uint64_t distinct;                            /* texts of the stage that has most */
    kiln_cost cost;
    kiln_cost unused;  /* what no logged variant needs */
    kiln_strings idle; /* NAME or NAME=VALUE: in built variants, and in no logged one */
    bool logged;       /* any variant is */
} kiln_shader_survey;

/* What a shader would shed if a feature stayed off, or at its first value. */
typedef struct kiln_feature_survey {
    const kiln_shader_survey *shader;
    const kiln_feature *feature;
    kiln_cost cost;
} kiln_feature_survey;

typedef struct kiln_module_survey {
    uint32_t unit; /* the slowest that gives this module */
    uint32_t bytes, packed_bytes;
    uint64_t microseconds;
    bool used;
} kiln_module_survey;

typedef struct kiln_ranked {
    const kiln_module_survey *module;
    const char *shader, *features; /* a variant that has it */
    kiln_stage stage;
    kiln_target target;
} kiln_ranked;

typedef struct kiln_ranking {
    kiln_ranked items[KILN_SURVEY_TOP];
    uint32_t count;
} kiln_ranking;

typedef struct kiln_survey {
    const char *manifest;
    size_t log_count;
    bool stripped; /* only what is logged or kept was built */
    kiln_shader_survey total, *shaders;
    size_t shader_count;
    KILN_LIST(kiln_feature_survey) features;
    kiln_module_survey *modules; /* total.cost.modules of them */
    kiln_ranking slowest, largest, largest_unused;
    uint64_t pack_bytes, reflection_bytes, dictionary_bytes;
    kiln_arena arena;
} kiln_survey;

/* `pack` is the plan's, open. `used` has each shader's logged variants. Start the survey zeroed. */
void kiln_survey_take(kiln_survey *survey, kiln_plan *plan, const kiln_pack *pack,
                      const kiln_node *used);
void kiln_survey_free(kiln_survey *survey);

/* ---- page.c ---- */

#define KILN_PAGE_MARK "<meta name=\"generator\" content=\"shaderkiln"

void kiln_page_write(const kiln_survey *survey, kiln_buffer *out);

#endif
