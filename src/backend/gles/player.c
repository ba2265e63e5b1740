#include "backend/gles/player.h"

#include <string.h>

#define UNKNOWN UINT32_MAX

bool kiln_gles_play_refuse(kiln_gles_player *player, const char *problem) {
    if (!player->problem)
        player->problem = problem;
    return false;
}

void kiln_gles_play_begin(kiln_gles_player *player, kiln_gles *gles) {
    const kiln_gles_calls *gl = &gles->gl;
    *player = (kiln_gles_player){
        .gles = gles, .gl = gl, .applied = kiln_gles_fixed_default, .active_unit = UNKNOWN};
    memset(player->textures, 0xff, sizeof player->textures);
    memset(player->samplers, 0xff, sizeof player->samplers);
    kiln_gles_fixed_apply(gl, NULL, &player->applied);
    gl->GenVertexArrays(1, &player->vertex_array);
    gl->BindVertexArray(player->vertex_array);
}

void kiln_gles_play_end(kiln_gles_player *player) {
    const kiln_gles_calls *gl = player->gl;
    kiln_gles_fixed_apply(gl, &player->applied, &kiln_gles_fixed_default);
    gl->UseProgram(0);
    gl->BindVertexArray(0);
    gl->DeleteVertexArrays(1, &player->vertex_array);
}

/* ---- Pipelines and dynamic state ---- */

/* Lays a dynamic value over the pipeline's own. */
static void override(kiln_gles_player *player, const kiln_dynamic *dynamic) {
    kiln_gles_fixed *fixed = &player->fixed;
    const uint32_t number = dynamic->number;
    switch (dynamic->kind) {
    case KILN_DYNAMIC_SCISSOR:
        kiln_gles_fixed_switch(fixed, KILN_SWITCH_SCISSOR, true);
        break;
    case KILN_DYNAMIC_DEPTH_BIAS:
        fixed->depth_bias[0] = dynamic->depth_bias.slope;
        fixed->depth_bias[1] = dynamic->depth_bias.constant;
        kiln_gles_fixed_switch(fixed, KILN_SWITCH_DEPTH_BIAS,
                               fixed->depth_bias[0] != 0 || fixed->depth_bias[1] != 0);
        break;
    case KILN_DYNAMIC_STENCIL_REFERENCE:
        fixed->stencil_reference[0] = fixed->stencil_reference[1] = number;
        break;
    case KILN_DYNAMIC_STENCIL_COMPARE_MASK:
        fixed->stencil[0].read_mask = fixed->stencil[1].read_mask = number;
        break;
    case KILN_DYNAMIC_STENCIL_WRITE_MASK:
        fixed->stencil[0].write_mask = fixed->stencil[1].write_mask = number;
        break;
    case KILN_DYNAMIC_FRONT_FACE:
        fixed->front_face = number ? GL_CW : GL_CCW;
        break;
    case KILN_DYNAMIC_CULL_MODE:
        fixed->cull_mode = number ? number : GL_BACK;
        kiln_gles_fixed_switch(fixed, KILN_SWITCH_CULL, number);
        break;
    case KILN_DYNAMIC_TOPOLOGY:
        player->topology = number;
        break;
    case KILN_DYNAMIC_DEPTH_TEST:
        kiln_gles_fixed_switch(fixed, KILN_SWITCH_DEPTH_TEST, number);
        break;
    case KILN_DYNAMIC_DEPTH_WRITE:
        fixed->depth_write = number != 0;
        break;
    case KILN_DYNAMIC_DEPTH_COMPARE:
        fixed->depth_compare = number;
        break;
    default:
        return;
    }
    player->new_fixed = true;
}

void kiln_gles_play_dynamic(kiln_gles_player *player, const kiln_dynamic *dynamic) {
    const kiln_gles_calls *gl = player->gl;
    const kiln_viewport *view = &dynamic->viewport;
    const kiln_scissor *cut = &dynamic->scissor;
    const float *color = dynamic->blend_constants;
    if (dynamic->kind == KILN_DYNAMIC_VIEWPORT) {
        gl->Viewport((GLint)view->x, (GLint)view->y, (GLsizei)view->width, (GLsizei)view->height);
        gl->DepthRangef(view->min_depth, view->max_depth);
    } else if (dynamic->kind == KILN_DYNAMIC_SCISSOR) {
        gl->Scissor(cut->x, cut->y, cut->width < INT32_MAX ? (GLsizei)cut->width : INT32_MAX,
                    cut->height < INT32_MAX ? (GLsizei)cut->height : INT32_MAX);
    } else if (dynamic->kind == KILN_DYNAMIC_BLEND_CONSTANTS) {
        gl->BlendColor(color[0], color[1], color[2], color[3]);
    } else if (dynamic->kind == KILN_DYNAMIC_LINE_WIDTH) {
        gl->LineWidth(dynamic->line_width);
    }
    player->dynamic[dynamic->kind] = *dynamic;
    player->dynamic_set |= 1u << dynamic->kind;
    override(player, dynamic);
}

void kiln_gles_play_pipeline(kiln_gles_player *player, const kiln_gles_pipeline *pipeline,
                             uint32_t dynamic) {
    const uint32_t in_no_state = KILN_DYNAMIC_BIT(SCISSOR) | KILN_DYNAMIC_BIT(STENCIL_REFERENCE);
    const uint32_t kept = player->dynamic_set & (dynamic | in_no_state);
    player->pipeline = pipeline;
    if (!pipeline)
        return;
    player->fixed = pipeline->state->fixed;
    player->topology = pipeline->state->topology;
    if (pipeline->program->colorless) /* ES would write undefined colours, and WebGL refuses */
        player->fixed.color_mask = 0;
    for (int kind = 0; kept >> kind; kind++)
        if (kept >> kind & 1)
            override(player, &player->dynamic[kind]);
    player->new_fixed = player->new_pointers = player->new_push = true;
}

/* ---- Resources ---- */

void kiln_gles_play_binding(kiln_gles_player *player, uint32_t set,
                            const kiln_gles_binding *binding, uint32_t dynamic_offset) {
    const kiln_gles_calls *gl = player->gl;
    const uint32_t point = kiln_gles_find_point(player->gles, set, binding);
    if (!binding->target) {
        kiln_gles_play_refuse(player, "a group's binding has no target");
    } else if (point == KILN_NO_SLOT) {
        return; /* no program reads it */
    } else if (!kiln_gles_is_buffer(binding->target)) {
        if (player->textures[point] != binding->object || !binding->object) {
            if (player->active_unit != point)
                gl->ActiveTexture(GL_TEXTURE0 + (player->active_unit = point));
            gl->BindTexture(binding->target, player->textures[point] = binding->object);
        }
        if (player->samplers[point] != binding->sampler)
            gl->BindSampler(point, player->samplers[point] = binding->sampler);
    } else if (binding->size) {
        gl->BindBufferRange(binding->target, point, binding->object,
                            (GLintptr)binding->offset + (GLintptr)dynamic_offset,
                            (GLsizeiptr)binding->size);
    } else if (binding->offset || dynamic_offset) {
        kiln_gles_play_refuse(player, "a group's buffer has an offset, so it needs a size");
    } else {
        gl->BindBufferBase(binding->target, point, binding->object);
    }
}

void kiln_gles_play_vertex_buffer(kiln_gles_player *player, uint32_t slot,
                                  const kiln_buffer_range *range) {
    player->vertex_buffers[slot] = *range;
    player->new_pointers = true;
}

static void point(kiln_gles_player *player, GLuint location, const kiln_gles_input *input,
                  GLuint buffer, int64_t offset) {
    const kiln_gles_calls *gl = player->gl;
    kiln_gles_pointer *now = &player->pointers[location];
    if (now->offset == offset && now->buffer == buffer &&
        memcmp(&now->input, input, sizeof *input) == 0)
        return;
    if (player->array_buffer != buffer)
        gl->BindBuffer(GL_ARRAY_BUFFER, player->array_buffer = buffer);
    if (input->integer)
        gl->VertexAttribIPointer(location, (GLint)input->components, input->type,
                                 (GLsizei)input->stride, (const void *)(uintptr_t)offset);
    else
        gl->VertexAttribPointer(location, (GLint)input->components, input->type,
                                input->normalized != 0, (GLsizei)input->stride,
                                (const void *)(uintptr_t)offset);
    if (now->input.divisor != input->divisor)
        gl->VertexAttribDivisor(location, input->divisor);
    *now = (kiln_gles_pointer){*input, buffer, offset};
}

/* Where the context has no base vertex or base instance, the pointers start that many elements in.
 */
static bool point_all(kiln_gles_player *player) {
    const kiln_gles_calls *gl = player->gl;
    const uint32_t wanted = player->pipeline->program->locations;
    for (GLuint location = 0; wanted >> location; location++) {
        if (!(wanted >> location & 1))
            continue;
        const kiln_gles_input *input = &player->pipeline->state->inputs[location];
        const kiln_buffer_range *range = &player->vertex_buffers[input->slot];
        const int64_t offset =
            (int64_t)range->offset + input->offset + player->shifts[input->divisor] * input->stride;
        if (!range->handle)
            return kiln_gles_play_refuse(player, "a vertex buffer that it reads is not bound");
        if (offset < 0)
            return kiln_gles_play_refuse(player, "its base vertex reaches before the buffer's "
                                                 "start, and the context has no base vertex");
        point(player, location, input, (GLuint)range->handle, offset);
    }
    const uint32_t flips = wanted ^ player->enabled;
    for (GLuint location = 0; flips >> location; location++)
        if (flips >> location & 1)
            (wanted >> location & 1 ? gl->EnableVertexAttribArray
                                    : gl->DisableVertexAttribArray)(location);
    player->enabled = wanted;
    return true;
}

/* ---- Draws ---- */

static bool prepare(kiln_gles_player *player, bool indexed, int64_t vertex_shift,
                    int64_t instance_shift) {
    const kiln_gles_calls *gl = player->gl;
    if (!player->pipeline || player->pipeline->program->compute)
        return kiln_gles_play_refuse(player, "no graphics pipeline is bound");
    if (indexed && !player->index_type)
        return kiln_gles_play_refuse(player, "no index buffer is bound");
    kiln_gles_program_object *program = player->pipeline->program;
    if (player->program != program->name)
        gl->UseProgram(player->program = program->name);
    if (player->new_fixed) {
        kiln_gles_fixed_apply(gl, &player->applied, &player->fixed);
        player->applied = player->fixed;
    }
    if (player->new_push)
        kiln_gles_push(gl, program, player->pushed);
    player->new_fixed = player->new_push = false;
    if (player->new_pointers || player->shifts[0] != vertex_shift ||
        player->shifts[1] != instance_shift) {
        player->shifts[0] = vertex_shift;
        player->shifts[1] = instance_shift;
        player->new_pointers = !point_all(player);
    }
    return !player->new_pointers;
}

static void draw_indexed(const kiln_gles_player *player, const kiln_indexed_command *command) {
    const kiln_gles_calls *gl = player->gl;
    const GLenum type = player->index_type;
    const GLsizei count = (GLsizei)command->index_count;
    const GLsizei instances = (GLsizei)command->instance_count;
    const void *start =
        (const void *)((uintptr_t)command->first_index * (type == GL_UNSIGNED_SHORT ? 2 : 4));
    if (gl->features & KILN_GLES_BASE_INSTANCE)
        gl->DrawElementsInstancedBaseVertexBaseInstanceEXT(player->topology, count, type, start,
                                                           instances, command->base_vertex,
                                                           command->first_instance);
    else if (gl->features & KILN_GLES_BASE_VERTEX)
        gl->DrawElementsInstancedBaseVertex(player->topology, count, type, start, instances,
                                            command->base_vertex);
    else
        gl->DrawElementsInstanced(player->topology, count, type, start, instances);
}

void kiln_gles_play_draw(kiln_gles_player *player, const kiln_command *command, bool indexed) {
    const kiln_gles_calls *gl = player->gl;
    const kiln_plain_command *plain = &command->plain;
    const uint32_t first = indexed ? command->indexed.first_instance : plain->first_instance;
    const bool has_base_instance = gl->features & KILN_GLES_BASE_INSTANCE;
    const bool shifts_vertices = indexed && !(gl->features & KILN_GLES_BASE_VERTEX);
    if (!prepare(player, indexed, shifts_vertices ? command->indexed.base_vertex : 0,
                 has_base_instance ? 0 : first))
        return;
    /* gl_InstanceID never counts the base instance, so the shader adds this. */
    kiln_gles_program_object *program = player->pipeline->program;
    if (program->base_instance_location >= 0 && program->base_instance != first)
        gl->Uniform1i(program->base_instance_location, (GLint)(program->base_instance = first));
    if (indexed)
        draw_indexed(player, &command->indexed);
    else if (has_base_instance)
        gl->DrawArraysInstancedBaseInstanceEXT(player->topology, (GLint)plain->first_vertex,
                                               (GLsizei)plain->vertex_count,
                                               (GLsizei)plain->instance_count, first);
    else
        gl->DrawArraysInstanced(player->topology, (GLint)plain->first_vertex,
                                (GLsizei)plain->vertex_count, (GLsizei)plain->instance_count);
}

bool kiln_gles_can_multi_draw(const kiln_gles_player *player) {
    return player->gl->features & KILN_GLES_MULTI_DRAW && player->pipeline &&
           player->pipeline->program->base_instance_location < 0;
}

void kiln_gles_play_multi_draw(kiln_gles_player *player, size_t first, uint32_t count,
                               bool indexed) {
    const void *start = (const void *)(first * sizeof(kiln_command));
    if (!prepare(player, indexed, 0, 0))
        return;
    if (indexed)
        player->gl->MultiDrawElementsIndirectEXT(player->topology, player->index_type, start,
                                                 (GLsizei)count, sizeof(kiln_command));
    else
        player->gl->MultiDrawArraysIndirectEXT(player->topology, start, (GLsizei)count,
                                               sizeof(kiln_command));
}
