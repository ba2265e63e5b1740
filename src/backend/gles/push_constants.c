/* Push constants, which become uniforms. */
#include "backend/gles/backend.h"

#include "core/error.h"
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

static const struct uniform_type {
    GLenum type, scalar;
    uint8_t columns, rows;
} uniform_types[] = {
#define VECTORS(scalar, read_as)                                                                   \
    {scalar, read_as, 1, 1}, {scalar##_VEC2, read_as, 1, 2}, {scalar##_VEC3, read_as, 1, 3}, {     \
        scalar##_VEC4, read_as, 1, 4                                                               \
    }
    VECTORS(GL_FLOAT, GL_FLOAT),
    VECTORS(GL_INT, GL_INT),
    VECTORS(GL_UNSIGNED_INT, GL_UNSIGNED_INT),
    VECTORS(GL_BOOL, GL_INT),
    {GL_FLOAT_MAT2, GL_FLOAT, 2, 2},
    {GL_FLOAT_MAT2x3, GL_FLOAT, 2, 3},
    {GL_FLOAT_MAT2x4, GL_FLOAT, 2, 4},
    {GL_FLOAT_MAT3x2, GL_FLOAT, 3, 2},
    {GL_FLOAT_MAT3, GL_FLOAT, 3, 3},
    {GL_FLOAT_MAT3x4, GL_FLOAT, 3, 4},
    {GL_FLOAT_MAT4x2, GL_FLOAT, 4, 2},
    {GL_FLOAT_MAT4x3, GL_FLOAT, 4, 3},
    {GL_FLOAT_MAT4, GL_FLOAT, 4, 4}};

static const kiln_member *find_member(const kiln_gles_program_object *program, const char *name) {
    for (size_t i = 0; i < program->variable_count; i++)
        if (program->variables[i].kind == KILN_VARIABLE_PUSH_CONSTANTS &&
            strcmp(program->variables[i].name, name) == 0)
            return &program->variables[i].member;
    return NULL;
}

/* GL lists every element of an array of structs, "push.lights[2].color", and reflection only the
 * first. NULL for a uniform that is no push constant. */
static const kiln_member *locate(const kiln_gles_program_object *program, const char *name,
                                 uint32_t *offset) {
    char first[2 * KILN_GLES_MAX_NAME];
    size_t length = 0;
    for (*offset = 0;;) {
        const size_t plain = strcspn(name, "[");
        memcpy(first + length, name, plain);
        first[length += plain] = 0;
        const kiln_member *member = find_member(program, first);
        if (!member)
            return NULL;
        char *end = (char *)name + plain;
        if (*end)
            *offset += (uint32_t)strtoul(end + 1, &end, 10) * member->array_stride;
        if (!*end || !end[1]) {
            *offset += member->offset;
            return member;
        }
        memcpy(first + length, "[0]", 4);
        length += 3;
        name = end + 1;
    }
}

static bool add_uniform(kiln_gles *gles, kiln_gles_program_object *program, GLuint index,
                        kiln_error *error) {
    char name[KILN_GLES_MAX_NAME + 16] = "";
    GLint count = 0;
    GLenum type = 0;
    uint32_t offset;
    gles->gl.GetActiveUniform(program->name, index, sizeof name, NULL, &count, &type, name);
    const kiln_member *member = locate(program, name, &offset);
    const struct uniform_type *shape = uniform_types;
    while (shape->type != type && shape->type != GL_FLOAT_MAT4)
        shape++;
    if (!member || shape->type != type || count < 1)
        return true;
    kiln_gles_uniform added = {
        .location = gles->gl.GetUniformLocation(program->name, name),
        .scalar = shape->scalar,
        .columns = shape->columns,
        .rows = shape->rows,
        .count = (uint32_t)count,
        .offset = offset,
        .array_stride = member->array_stride,
        .column_stride = member->row_major ? 4 : member->matrix_stride,
        .row_stride = member->row_major && shape->columns > 1 ? member->matrix_stride : 4};
    added.end = offset + (added.count - 1) * added.array_stride +
                (added.columns - 1) * added.column_stride + (added.rows - 1) * added.row_stride + 4;
    if (added.end > KILN_MAX_PUSH_CONSTANT_BYTES ||
        added.count * added.columns * added.rows * 4 > added.end - offset)
        return KILN_FAIL(error, KILN_ERROR_UNSUPPORTED, "'%s' does not lie as reflection says",
                         name);
    if (!kiln_reserve(&gles->desc.allocator, &program->uniforms, &program->uniform_capacity,
                      program->uniform_count + 1, sizeof added, error))
        return false;
    program->uniforms[program->uniform_count++] = added;
    return true;
}

bool kiln_gles_find_uniforms(kiln_gles *gles, kiln_gles_program_object *program,
                             kiln_error *error) {
    GLint count = 0;
    gles->gl.GetProgramiv(program->name, GL_ACTIVE_UNIFORMS, &count);
    for (GLint i = 0; i < count; i++)
        if (!add_uniform(gles, program, (GLuint)i, error))
            return false;
    return true;
}

static void upload(const kiln_gles_calls *gl, const kiln_gles_uniform *uniform,
                   const uint8_t *bytes) {
    union {
        GLfloat floats[KILN_MAX_PUSH_CONSTANT_BYTES / 4];
        GLint ints[KILN_MAX_PUSH_CONSTANT_BYTES / 4];
        GLuint uints[KILN_MAX_PUSH_CONSTANT_BYTES / 4];
    } packed;
    GLuint *to = packed.uints;
    for (uint32_t element = 0; element < uniform->count; element++)
        for (uint32_t column = 0; column < uniform->columns; column++)
            for (uint32_t row = 0; row < uniform->rows; row++)
                memcpy(to++,
                       bytes + uniform->offset + element * uniform->array_stride +
                           column * uniform->column_stride + row * uniform->row_stride,
                       4);
    const GLsizei count = (GLsizei)uniform->count;
    if (uniform->columns > 1)
        gl->UniformMatrix[uniform->columns - 2][uniform->rows - 2](uniform->location, count,
                                                                   GL_FALSE, packed.floats);
    else if (uniform->scalar == GL_FLOAT)
        gl->UniformFloats[uniform->rows - 1](uniform->location, count, packed.floats);
    else if (uniform->scalar == GL_INT)
        gl->UniformInts[uniform->rows - 1](uniform->location, count, packed.ints);
    else
        gl->UniformUints[uniform->rows - 1](uniform->location, count, packed.uints);
}

void kiln_gles_push(const kiln_gles_calls *gl, kiln_gles_program_object *program,
                    const uint8_t *bytes) {
    for (size_t i = 0; i < program->uniform_count; i++) {
        const kiln_gles_uniform *uniform = &program->uniforms[i];
        const uint32_t at = uniform->offset;
        if (memcmp(program->pushed + at, bytes + at, uniform->end - at) != 0)
            upload(gl, uniform, bytes);
    }
    if (program->uniform_count)
        memcpy(program->pushed, bytes, sizeof program->pushed);
}
