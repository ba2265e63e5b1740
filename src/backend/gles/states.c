/* Render states: checked, so that no value raises a GL error later, and filled with defaults. */
#include "backend/gles/backend.h"

#include "core/error.h"

#include <stdio.h>
#include <string.h>

static bool check_among(uint32_t value, const uint32_t *allowed, size_t count, const char *what,
                        kiln_error *error) {
    for (size_t i = 0; i < count; i++)
        if (allowed[i] == value)
            return true;
    return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "0x%04x is not %s", value, what);
}

#define CHECK_AMONG(value, what, ...)                                                              \
    check_among(value, (const uint32_t[]){__VA_ARGS__},                                            \
                sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t), what, error)

static bool check_compare(uint32_t value, kiln_error *error) {
    return CHECK_AMONG(value, "a comparison", GL_NEVER, GL_LESS, GL_EQUAL, GL_LEQUAL, GL_GREATER,
                       GL_NOTEQUAL, GL_GEQUAL, GL_ALWAYS);
}

static uint32_t or_else(uint32_t value, uint32_t otherwise) {
    return value ? value : otherwise;
}

static bool copy_constants(kiln_gles_state *state, const kiln_gles_state_desc *desc,
                           kiln_error *error) {
    size_t used = 0;
    if (!kiln_check_array(desc->constants, desc->constant_count, 32, "constants", error))
        return false;
    for (uint32_t i = 0; i < desc->constant_count; i++) {
        const kiln_gles_constant *constant = &desc->constants[i];
        if (!constant->value || strlen(constant->value) > 20 || strchr(constant->value, '\n'))
            return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                             "constant %u needs a literal of up to 20 characters", constant->id);
        used += (size_t)snprintf(state->defines + used, sizeof state->defines - used,
                                 "#define SPIRV_CROSS_CONSTANT_ID_%u %s\n", constant->id,
                                 constant->value);
    }
    return true;
}

static bool copy_attribute(kiln_gles_state *state, const kiln_gles_state_desc *desc,
                           const kiln_gles_attribute *from, kiln_error *error) {
    const uint32_t type = or_else(from->type, GL_FLOAT);
    const bool packed = type == GL_INT_2_10_10_10_REV || type == GL_UNSIGNED_INT_2_10_10_10_REV;
    const bool whole = type >= GL_BYTE && type <= GL_UNSIGNED_INT;
    const uint32_t stride =
        from->slot < desc->vertex_buffer_count ? desc->vertex_buffers[from->slot].stride : 0;
    const char *problem = NULL;
    if (from->location >= KILN_GLES_MAX_ATTRIBUTES || state->locations >> from->location & 1)
        problem = "is repeated, or not below 16";
    else if (!stride || stride > 2048 || from->offset > 2047)
        problem = "needs a vertex buffer with a stride from 1 to 2048, and an offset below 2048";
    else if (from->components < (packed ? 4 : 1) || from->components > 4)
        problem = "needs 1 to 4 components, and 4 if they are packed";
    else if (from->integer && !whole)
        problem = "is read as an integer, so it needs an integer type";
    else if (!whole && !packed && type != GL_FLOAT && type != GL_HALF_FLOAT && type != GL_FIXED)
        problem = "has a type that no attribute can have";
    if (problem)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the attribute at location %u %s",
                         from->location, problem);
    state->locations |= 1u << from->location;
    state->inputs[from->location] =
        (kiln_gles_input){from->slot,       from->offset,
                          stride,           desc->vertex_buffers[from->slot].per_instance,
                          from->components, type,
                          from->normalized, from->integer};
    return true;
}

static bool copy_input(kiln_gles_state *state, const kiln_gles_state_desc *desc,
                       kiln_error *error) {
    if (!kiln_check_array(desc->vertex_buffers, desc->vertex_buffer_count, KILN_GLES_MAX_ATTRIBUTES,
                          "vertex buffers", error) ||
        !kiln_check_array(desc->attributes, desc->attribute_count, KILN_GLES_MAX_ATTRIBUTES,
                          "attributes", error))
        return false;
    for (uint32_t i = 0; i < desc->attribute_count; i++)
        if (!copy_attribute(state, desc, &desc->attributes[i], error))
            return false;
    state->topology = desc->points ? GL_POINTS : or_else(desc->topology, GL_TRIANGLES);
    return CHECK_AMONG(state->topology, "a topology", GL_POINTS, GL_LINES, GL_LINE_LOOP,
                       GL_LINE_STRIP, GL_TRIANGLES, GL_TRIANGLE_STRIP, GL_TRIANGLE_FAN);
}

static bool copy_blend(kiln_gles_blend *to, const kiln_gles_blend *from, kiln_error *error) {
    *to = *from;
    to->color_equation = or_else(from->color_equation, GL_FUNC_ADD);
    to->alpha_equation = or_else(from->alpha_equation, GL_FUNC_ADD);
    const uint32_t factors[] = {to->source_color, to->destination_color, to->source_alpha,
                                to->destination_alpha};
    for (int i = 0; i < 4; i++)
        if (factors[i] > GL_ONE &&
            (factors[i] < GL_SRC_COLOR || factors[i] > GL_SRC_ALPHA_SATURATE) &&
            !CHECK_AMONG(factors[i], "a blend factor", GL_CONSTANT_COLOR, GL_CONSTANT_ALPHA,
                         GL_ONE_MINUS_CONSTANT_COLOR, GL_ONE_MINUS_CONSTANT_ALPHA))
            return false;
    for (int i = 0; i < 2; i++)
        if (!CHECK_AMONG(i ? to->alpha_equation : to->color_equation, "a blend equation",
                         GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT, GL_MIN, GL_MAX))
            return false;
    return true;
}

static bool copy_stencil(kiln_gles_stencil *to, const kiln_gles_stencil *from, kiln_error *error) {
    *to = *from;
    const uint32_t operations[] = {to->fail, to->depth_fail, to->pass};
    for (int i = 0; i < 3; i++)
        if (!CHECK_AMONG(operations[i], "a stencil operation", GL_ZERO, GL_KEEP, GL_REPLACE,
                         GL_INCR, GL_DECR, GL_INVERT, GL_INCR_WRAP, GL_DECR_WRAP))
            return false;
    return check_compare(to->compare, error);
}

static bool copy_fixed(kiln_gles_fixed *fixed, const kiln_gles_state_desc *desc,
                       kiln_error *error) {
    const kiln_gles_stencil *front = desc->stencil_front;
    const kiln_gles_stencil *back = desc->stencil_back ? desc->stencil_back : front;
    const bool has_depth =
        desc->depth_stencil_format && desc->depth_stencil_format != GL_STENCIL_INDEX8;
    *fixed = kiln_gles_fixed_default;
    fixed->color_mask = ~(uint32_t)desc->masked_channels & 15;
    fixed->cull_mode = or_else(desc->cull_mode, GL_BACK);
    fixed->front_face = desc->clockwise ? GL_CW : GL_CCW;
    fixed->depth_compare = or_else(desc->depth_compare, GL_LESS);
    fixed->depth_write = !desc->no_depth_write;
    fixed->depth_bias[0] = desc->depth_bias_slope;
    fixed->depth_bias[1] = desc->depth_bias_constant;
    kiln_gles_fixed_switch(fixed, KILN_SWITCH_BLEND, desc->blend);
    kiln_gles_fixed_switch(fixed, KILN_SWITCH_CULL, desc->cull_mode);
    kiln_gles_fixed_switch(fixed, KILN_SWITCH_DEPTH_TEST, has_depth);
    kiln_gles_fixed_switch(fixed, KILN_SWITCH_DEPTH_BIAS,
                           desc->depth_bias_slope != 0 || desc->depth_bias_constant != 0);
    kiln_gles_fixed_switch(fixed, KILN_SWITCH_STENCIL_TEST, back);
    kiln_gles_fixed_switch(fixed, KILN_SWITCH_ALPHA_TO_COVERAGE, desc->alpha_to_coverage);
    kiln_gles_fixed_switch(fixed, KILN_SWITCH_RESTART, desc->primitive_restart);
    return CHECK_AMONG(fixed->cull_mode, "a cull mode", GL_FRONT, GL_BACK, GL_FRONT_AND_BACK) &&
           check_compare(fixed->depth_compare, error) &&
           (!desc->blend || copy_blend(&fixed->blend, desc->blend, error)) &&
           (!front || copy_stencil(&fixed->stencil[0], front, error)) &&
           (!back || copy_stencil(&fixed->stencil[1], back, error));
}

static bool fill(void *made, const void *described, kiln_error *error) {
    kiln_gles_state *state = made;
    const kiln_gles_state_desc *desc = described;
    kiln_handle groups[KILN_MAX_GROUPS] = {0};
    memcpy(state->formats.attachments, desc->color_formats, sizeof desc->color_formats);
    state->formats.attachments[KILN_GLES_MAX_COLORS] = desc->depth_stencil_format;
    state->formats.samples = desc->samples > 1 ? desc->samples : 0;
    state->skip_priming = desc->skip_priming;
    if (!kiln_handles_by_slot(desc->prime_groups, desc->prime_group_count, groups, error))
        return false;
    for (int slot = 0; slot < KILN_MAX_GROUPS; slot++)
        state->prime_groups[slot] = (const kiln_gles_group *)(uintptr_t)groups[slot];
    return copy_constants(state, desc, error) && copy_input(state, desc, error) &&
           copy_fixed(&state->fixed, desc, error);
}

bool kiln_gles_add_state(kiln_gles *gles, const kiln_gles_state_desc *desc, uint32_t *state,
                         kiln_error *error) {
    return kiln_states_add(&gles->states, desc->name, fill, desc, state, error);
}
