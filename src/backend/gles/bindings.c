/* From a shader's sets and bindings to GL's binding points and texture units.
 *
 * All programs agree on the point of each set and binding, so what is bound outlives a change of
 * program. */
#include "backend/gles/backend.h"

#include "core/error.h"

#include <stdio.h>

static uint64_t point_key(uint32_t set, const kiln_gles_binding *binding) {
    return (uint64_t)set << 48 ^ (uint64_t)binding->element << 32 ^ binding->binding;
}

uint32_t kiln_gles_find_point(const kiln_gles *gles, uint32_t set,
                              const kiln_gles_binding *binding) {
    /* ES cannot move these from the binding in the text. */
    if (!binding->target || binding->target == GL_SHADER_STORAGE_BUFFER)
        return binding->binding + binding->element;
    const kiln_gles_points *points =
        binding->target == GL_UNIFORM_BUFFER ? &gles->blocks : &gles->units;
    const uint64_t key = point_key(set, binding);
    for (uint32_t i = 0; i < points->count; i++)
        if (points->keys[i] == key)
            return i;
    return KILN_NO_SLOT;
}

bool kiln_gles_binding_point(kiln_gles *gles, uint32_t set, const kiln_gles_binding *binding,
                             uint32_t *point, kiln_error *error) {
    const bool block = binding->target == GL_UNIFORM_BUFFER;
    kiln_gles_points *points = block ? &gles->blocks : &gles->units;
    *point = kiln_gles_find_point(gles, set, binding);
    if (*point != KILN_NO_SLOT)
        return true;
    if (points->count == points->limit)
        return KILN_FAIL(error, KILN_ERROR_LIMIT,
                         "set %u, binding %u needs one more than the context's %u %s; have shaders "
                         "reuse the same sets and bindings",
                         set, binding->binding, points->limit,
                         block ? "uniform buffer bindings" : "texture units");
    *point = points->count;
    points->keys[points->count++] = point_key(set, binding);
    return true;
}

kiln_gles_binding kiln_gles_element(const kiln_gles_variable *variable, uint32_t element) {
    return (kiln_gles_binding){
        .binding = variable->binding, .target = variable->target, .element = element};
}

static bool apply_element(kiln_gles *gles, GLuint program, const kiln_gles_variable *variable,
                          uint32_t element, kiln_error *error) {
    const kiln_gles_calls *gl = &gles->gl;
    const kiln_gles_binding binding = kiln_gles_element(variable, element);
    char indexed[KILN_GLES_MAX_NAME + 16];
    uint32_t point;
    if (!kiln_gles_binding_point(gles, variable->set, &binding, &point, error))
        return false;
    snprintf(indexed, sizeof indexed, "%s[%u]", variable->name, element);
    const char *name = variable->count > 1 ? indexed : variable->name;
    if (variable->target == GL_UNIFORM_BUFFER) {
        GLuint block = gl->GetUniformBlockIndex(program, name);
        if (block == GL_INVALID_INDEX) /* it may be an array of one */
            block = gl->GetUniformBlockIndex(program, indexed);
        if (block != GL_INVALID_INDEX)
            gl->UniformBlockBinding(program, block, point);
    } else {
        gl->Uniform1i(gl->GetUniformLocation(program, name), (GLint)point);
    }
    return true;
}

bool kiln_gles_apply_bindings(kiln_gles *gles, kiln_gles_program_object *program,
                              kiln_error *error) {
    bool pushes = false;
    for (size_t i = 0; i < program->variable_count; i++) {
        const kiln_gles_variable *variable = &program->variables[i];
        const bool movable = variable->target && variable->target != GL_SHADER_STORAGE_BUFFER;
        pushes |= variable->kind == KILN_VARIABLE_PUSH_CONSTANTS;
        for (uint32_t element = 0; movable && element < variable->count; element++)
            if (!apply_element(gles, program->name, variable, element, error))
                return false;
    }
    if (pushes && !kiln_gles_find_uniforms(gles, program, error))
        return false;
    program->base_instance_location =
        gles->gl.GetUniformLocation(program->name, "SPIRV_Cross_BaseInstance");
    return true;
}
