/* What a program is made from, copied out of the pack. No GL call is made here. */
#include "backend/gles/backend.h"

#include "core/error.h"
#include "core/memory.h"

#include <stdio.h>
#include <string.h>

typedef struct gatherer {
    const kiln_allocator *allocator;
    const kiln_gles_state *state;
    kiln_gles_program_object *program;
    kiln_error *error;
} gatherer;

/* From a GLSL type's name, such as usampler2DArray or samplerCubeShadow. */
static GLenum texture_target(const char *type) {
    const bool array = strstr(type, "Array") != NULL;
    if (strstr(type, "3D"))
        return GL_TEXTURE_3D;
    if (strstr(type, "Buffer"))
        return GL_TEXTURE_BUFFER;
    if (strstr(type, "Cube"))
        return array ? GL_TEXTURE_CUBE_MAP_ARRAY : GL_TEXTURE_CUBE_MAP;
    if (strstr(type, "MS"))
        return array ? GL_TEXTURE_2D_MULTISAMPLE_ARRAY : GL_TEXTURE_2D_MULTISAMPLE;
    return array ? GL_TEXTURE_2D_ARRAY : GL_TEXTURE_2D;
}

static GLenum target_of(const kiln_variable *variable) {
    switch (variable->kind) {
    case KILN_VARIABLE_UNIFORM_BUFFER:
        return GL_UNIFORM_BUFFER;
    case KILN_VARIABLE_STORAGE_BUFFER:
        return GL_SHADER_STORAGE_BUFFER;
    case KILN_VARIABLE_TEXTURE:
    case KILN_VARIABLE_COMBINED_SAMPLER:
    case KILN_VARIABLE_UNIFORM_TEXEL_BUFFER:
    case KILN_VARIABLE_INPUT_ATTACHMENT:
        return texture_target(variable->type);
    default:
        return 0;
    }
}

/* Adds a resource, or one member of the push constants. */
static bool add_variable(gatherer *self, const kiln_variable *from, const kiln_member *member) {
    kiln_gles_program_object *program = self->program;
    kiln_gles_variable added = {.kind = from->kind,
                                .target = target_of(from),
                                .set = from->set,
                                .binding = from->slot,
                                .count = from->count,
                                .member = member ? *member : (kiln_member){.size = from->size}};
    added.member.name = added.member.type = NULL;
    if (snprintf(added.name, sizeof added.name, "%s%s%s", from->name, member ? "." : "",
                 member ? member->name : "") >= (int)sizeof added.name)
        return KILN_FAIL(self->error, KILN_ERROR_LIMIT, "the name '%s...' is over %d bytes long",
                         added.name, KILN_GLES_MAX_NAME - 1);
    for (size_t i = 0; i < program->variable_count; i++) {
        const kiln_gles_variable *other = &program->variables[i];
        if (other->kind == added.kind && strcmp(other->name, added.name) == 0)
            return true;
    }
    if (!kiln_reserve(self->allocator, &program->variables, &program->variable_capacity,
                      program->variable_count + 1, sizeof added, self->error))
        return false;
    program->variables[program->variable_count++] = added;
    return true;
}

static bool add_push_constants(gatherer *self, const kiln_variable *block) {
    if (block->size > KILN_MAX_PUSH_CONSTANT_BYTES)
        return KILN_FAIL(self->error, KILN_ERROR_LIMIT,
                         "its push constants take %u bytes, and at most %d fit", block->size,
                         KILN_MAX_PUSH_CONSTANT_BYTES);
    for (uint32_t i = 0; i < block->member_count; i++)
        if (!add_variable(self, block, &block->members[i]))
            return false;
    return true;
}

static bool add_input(gatherer *self, const kiln_variable *input) {
    const bool integer = input->type[0] == 'i' || input->type[0] == 'u';
    for (uint32_t at = input->slot; at - input->slot < input->count; at++) {
        if (at >= KILN_GLES_MAX_ATTRIBUTES || !(self->state->locations >> at & 1))
            return KILN_FAIL(self->error, KILN_ERROR_ARGUMENT,
                             "the vertex stage reads location %u, for which the state has no "
                             "attribute",
                             at);
        if (self->state->inputs[at].integer != integer)
            return KILN_FAIL(self->error, KILN_ERROR_ARGUMENT,
                             "the vertex stage reads location %u as %s, so its attribute must %sbe "
                             "`integer`",
                             at, input->type, integer ? "" : "not ");
        self->program->locations |= 1u << at;
    }
    return true;
}

static bool add_reflection(gatherer *self, const kiln_reflection *reflection, kiln_stage stage) {
    bool added = true;
    for (uint32_t i = 0; added && i < reflection->variable_count; i++) {
        const kiln_variable *variable = &reflection->variables[i];
        if (variable->kind == KILN_VARIABLE_INPUT && stage == KILN_STAGE_VERTEX)
            added = add_input(self, variable);
        else if (variable->kind == KILN_VARIABLE_PUSH_CONSTANTS)
            added = add_push_constants(self, variable);
        else if (target_of(variable) || variable->kind == KILN_VARIABLE_STORAGE_TEXTURE)
            added = add_variable(self, variable, NULL);
    }
    return added;
}

/* Joins the #version line of `code`, the state's constants, and `body` or else the rest of `code`.
 */
static bool write_text(gatherer *self, const char *code, const char *body, char **text) {
    const char *line_end = strchr(code, '\n');
    const char *rest = line_end ? line_end + 1 : code;
    const char *defines = self->state->defines;
    body = body ? body : rest;
    const size_t size = (size_t)(rest - code) + strlen(defines) + strlen(body) + 1;
    *text = kiln_allocate(self->allocator, size, 1, self->error);
    if (*text)
        snprintf(*text, size, "%.*s%s%s", (int)(rest - code), code, defines, body);
    return *text != NULL;
}

static bool add_stage(gatherer *self, kiln_decoder *decoder, const kiln_program *stages,
                      uint32_t index) {
    const kiln_program_stage *stage = &stages->stages[index];
    char **texts = self->program->texts;
    kiln_reflection reflection;
    kiln_module code;
    /* ES links no vertex stage without a fragment stage. */
    const bool alone = stage->stage == KILN_STAGE_VERTEX && stages->stage_count == 1;
    self->program->colorless = alone;
    return kiln_decoder_reflection(decoder, stage->reflection, &reflection, self->error) &&
           add_reflection(self, &reflection, stage->stage) &&
           kiln_decoder_code(decoder, stage->module, &code, self->error) &&
           write_text(self, code.data, NULL, &texts[index]) &&
           (!alone || write_text(self, code.data, "void main() {}\n", &texts[1]));
}

/* By all that the program will hold: sets and offsets are not in its text. */
static kiln_digest program_key(const kiln_gles_program_object *program) {
    kiln_digest parts[3] = {{0}};
    for (int i = 0; i < 2 && program->texts[i]; i++)
        parts[i] = kiln_hash128(program->texts[i], strlen(program->texts[i]));
    for (size_t i = 0; i < program->variable_count; i++) {
        const kiln_gles_variable *variable = &program->variables[i];
        const kiln_member *member = &variable->member;
        const uint64_t words[] = {
            parts[2].low,          variable->set,
            variable->binding,     member->offset,
            member->row_major,     member->array_stride,
            member->matrix_stride, kiln_hash64(variable->name, strlen(variable->name))};
        parts[2] = kiln_hash128(words, sizeof words);
    }
    return kiln_hash128(parts, sizeof parts);
}

bool kiln_gles_gather(kiln_gles *gles, const kiln_request *request, const kiln_gles_state *state,
                      kiln_gles_program_object *program, kiln_error *error) {
    const kiln_program *stages = &request->program;
    gatherer self = {&gles->desc.allocator, state, program, error};
    if (!kiln_check_plain_stages(stages, &program->compute, error))
        return false;
    if (program->compute && gles->gl.version < 31)
        return KILN_FAIL(error, KILN_ERROR_UNSUPPORTED, "a compute stage needs OpenGL ES 3.1");
    kiln_decoder *decoder = kiln_decoder_create(request->pack, error);
    bool gathered = decoder != NULL;
    for (uint32_t i = 0; gathered && i < stages->stage_count; i++)
        gathered = add_stage(&self, decoder, stages, i);
    kiln_decoder_destroy(decoder);
    if (!gathered)
        return false;
    program->node.key = program_key(program);
    return kiln_gles_load_binary(gles, program, error);
}
