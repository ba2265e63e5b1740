/* The names of targets, stages and kinds of variable. */
#include <shaderkiln/pack.h>

#include "core/suggest.h"

static const char *const targets[KILN_TARGET_COUNT] = {"vulkan", "gles", "webgpu"};

static const char *const stages[KILN_STAGE_COUNT] = {
    "vertex",  "tess_control",   "tess_evaluation", "geometry", "task",        "mesh", "fragment",
    "compute", "ray_generation", "intersection",    "any_hit",  "closest_hit", "miss", "callable"};

static const char *const kinds[KILN_VARIABLE_KIND_COUNT] = {"input",
                                                            "output",
                                                            "push_constants",
                                                            "constant",
                                                            "uniform_buffer",
                                                            "storage_buffer",
                                                            "sampler",
                                                            "texture",
                                                            "combined_sampler",
                                                            "storage_texture",
                                                            "uniform_texel_buffer",
                                                            "storage_texel_buffer",
                                                            "input_attachment",
                                                            "acceleration_structure"};

const char *kiln_target_name(kiln_target target) {
    return (unsigned)target < KILN_TARGET_COUNT ? targets[target] : NULL;
}

const char *kiln_stage_name(kiln_stage stage) {
    return (unsigned)stage < KILN_STAGE_COUNT ? stages[stage] : NULL;
}

const char *kiln_variable_kind_name(kiln_variable_kind kind) {
    return (unsigned)kind < KILN_VARIABLE_KIND_COUNT ? kinds[kind] : NULL;
}

bool kiln_target_parse(const char *name, kiln_target *target, kiln_error *error) {
    uint32_t index;
    if (!kiln_find_name(targets, KILN_TARGET_COUNT, name, "target", &index, error))
        return false;
    *target = (kiln_target)index;
    return true;
}

bool kiln_stage_parse(const char *name, kiln_stage *stage, kiln_error *error) {
    uint32_t index;
    if (!kiln_find_name(stages, KILN_STAGE_COUNT, name, "stage", &index, error))
        return false;
    *stage = (kiln_stage)index;
    return true;
}
