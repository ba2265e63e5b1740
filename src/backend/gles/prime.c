/* The priming draw, and putting the host's state back after it.
 *
 * It is a real draw into a framebuffer of one pixel, since some drivers skip a draw that can touch
 * none. Whatever the shader could write to is swapped for a stand-in. */
#include "backend/gles/player.h"

#include "core/error.h"
#include "core/memory.h"

#include <string.h>

enum {
    /* Each vertex buffer gets its own stretch of the zeros, or Mesa would take them for one. */
    SLOT_BYTES = 4 * 2048,
    MOST_DRAW_BUFFERS = 16
};

/* ---- The host's state ---- */

typedef struct saved_context {
    GLint program, vertex_array, array_buffer, uniform_buffer, storage_buffer;
    GLint framebuffer, renderbuffer, active_texture, viewport[4];
    bool feeding_back;
    kiln_gles_fixed fixed;
    GLuint draw_buffers;
    kiln_gles_buffer_blend blends[MOST_DRAW_BUFFERS];
} saved_context;

static void save_context(const kiln_gles_calls *gl, saved_context *saved) {
    GLboolean active = GL_FALSE, paused = GL_FALSE;
    gl->GetBooleanv(GL_TRANSFORM_FEEDBACK_ACTIVE, &active);
    gl->GetBooleanv(GL_TRANSFORM_FEEDBACK_PAUSED, &paused);
    *saved = (saved_context){
        .program = kiln_gles_get(gl, GL_CURRENT_PROGRAM),
        .vertex_array = kiln_gles_get(gl, GL_VERTEX_ARRAY_BINDING),
        .array_buffer = kiln_gles_get(gl, GL_ARRAY_BUFFER_BINDING),
        .uniform_buffer = kiln_gles_get(gl, GL_UNIFORM_BUFFER_BINDING),
        .storage_buffer =
            gl->version >= 31 ? kiln_gles_get(gl, GL_SHADER_STORAGE_BUFFER_BINDING) : 0,
        .framebuffer = kiln_gles_get(gl, GL_DRAW_FRAMEBUFFER_BINDING),
        .renderbuffer = kiln_gles_get(gl, GL_RENDERBUFFER_BINDING),
        .active_texture = kiln_gles_get(gl, GL_ACTIVE_TEXTURE),
        .feeding_back = active && !paused,
        .draw_buffers = gl->version >= 32 ? (GLuint)kiln_gles_get(gl, GL_MAX_DRAW_BUFFERS) : 0};
    gl->GetIntegerv(GL_VIEWPORT, saved->viewport);
    kiln_gles_fixed_read(gl, &saved->fixed);
    for (GLuint i = 1; i < saved->draw_buffers && i < MOST_DRAW_BUFFERS; i++)
        kiln_gles_buffer_blend_read(gl, i, &saved->blends[i]);
    if (saved->feeding_back)
        gl->PauseTransformFeedback();
}

static void restore_context(const kiln_gles_calls *gl, const saved_context *saved) {
    /* One that was deleted while in use is gone now. */
    const bool exists = saved->program && gl->IsProgram((GLuint)saved->program);
    gl->UseProgram(exists ? (GLuint)saved->program : 0);
    gl->BindVertexArray((GLuint)saved->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, (GLuint)saved->array_buffer);
    gl->BindBuffer(GL_UNIFORM_BUFFER, (GLuint)saved->uniform_buffer);
    if (gl->version >= 31)
        gl->BindBuffer(GL_SHADER_STORAGE_BUFFER, (GLuint)saved->storage_buffer);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, (GLuint)saved->framebuffer);
    gl->BindRenderbuffer(GL_RENDERBUFFER, (GLuint)saved->renderbuffer);
    gl->ActiveTexture((GLenum)saved->active_texture);
    gl->Viewport(saved->viewport[0], saved->viewport[1], saved->viewport[2], saved->viewport[3]);
    kiln_gles_fixed_apply(gl, NULL, &saved->fixed);
    for (GLuint i = 1; i < saved->draw_buffers && i < MOST_DRAW_BUFFERS; i++)
        kiln_gles_buffer_blend_apply(gl, i, &saved->blends[i]);
    if (saved->feeding_back)
        gl->ResumeTransformFeedback();
}

/* What was at one binding point, texture unit or image unit. */
typedef struct saved_binding {
    GLenum target; /* 0 for an image */
    GLuint point;
    GLint values[6];
    GLint64 start, size;
} saved_binding;

static GLenum texture_binding_name(GLenum target) {
#define NAME(shape)                                                                                \
    case GL_TEXTURE_##shape:                                                                       \
        return GL_TEXTURE_BINDING_##shape
    switch (target) {
        NAME(3D);
        NAME(2D_ARRAY);
        NAME(CUBE_MAP);
        NAME(CUBE_MAP_ARRAY);
        NAME(2D_MULTISAMPLE);
        NAME(2D_MULTISAMPLE_ARRAY);
        NAME(BUFFER);
    default:
        return GL_TEXTURE_BINDING_2D;
    }
#undef NAME
}

static saved_binding save_binding(const kiln_gles_calls *gl, GLenum target, GLuint point) {
    static const GLenum image_names[] = {GL_IMAGE_BINDING_NAME,    GL_IMAGE_BINDING_LEVEL,
                                         GL_IMAGE_BINDING_LAYERED, GL_IMAGE_BINDING_LAYER,
                                         GL_IMAGE_BINDING_ACCESS,  GL_IMAGE_BINDING_FORMAT};
    static const GLenum buffer_names[2][3] = {
        {GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE},
        {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
         GL_SHADER_STORAGE_BUFFER_SIZE}};
    saved_binding saved = {.target = target, .point = point};
    if (!target) {
        for (int i = 0; i < 6; i++)
            gl->GetIntegeri_v(image_names[i], point, &saved.values[i]);
    } else if (kiln_gles_is_buffer(target)) {
        const GLenum *names = buffer_names[target != GL_UNIFORM_BUFFER];
        gl->GetIntegeri_v(names[0], point, &saved.values[0]);
        gl->GetInteger64i_v(names[1], point, &saved.start);
        gl->GetInteger64i_v(names[2], point, &saved.size);
    } else {
        gl->ActiveTexture(GL_TEXTURE0 + point);
        saved.values[0] = kiln_gles_get(gl, texture_binding_name(target));
        saved.values[1] = kiln_gles_get(gl, GL_SAMPLER_BINDING);
    }
    return saved;
}

static void restore_binding(const kiln_gles_calls *gl, const saved_binding *saved) {
    const GLint *values = saved->values;
    const GLuint object = (GLuint)values[0];
    if (!saved->target) {
        gl->BindImageTexture(saved->point, object, values[1], values[2] != 0, values[3],
                             (GLenum)values[4], (GLenum)values[5]);
    } else if (!kiln_gles_is_buffer(saved->target)) {
        gl->ActiveTexture(GL_TEXTURE0 + saved->point);
        gl->BindTexture(saved->target, object);
        gl->BindSampler(saved->point, (GLuint)values[1]);
    } else if (object && saved->size > 0) {
        gl->BindBufferRange(saved->target, saved->point, object, (GLintptr)saved->start,
                            (GLsizeiptr)saved->size);
    } else {
        gl->BindBufferBase(saved->target, saved->point, object);
    }
}

/* ---- Stand-ins ---- */

/* Two buffers that any block fits in: one that stays zero, and one that shaders may write. */
static bool reserve_stand_ins(kiln_gles *gles, const kiln_gles_program_object *program,
                              kiln_error *error) {
    size_t size = (size_t)KILN_GLES_MAX_ATTRIBUTES * SLOT_BYTES;
    for (size_t i = 0; i < program->variable_count; i++)
        if (size < program->variables[i].member.size)
            size = program->variables[i].member.size;
    if ((GLsizeiptr)size <= gles->stand_in_size)
        return true;
    void *zeros = kiln_allocate_zeroed(&gles->desc.allocator, size, 1, error);
    if (!zeros)
        return false;
    gles->stand_in_size = (GLsizeiptr)size;
    for (int i = 0; i < 2; i++) {
        GLuint *buffer = i ? &gles->scratch : &gles->zeros;
        if (!*buffer)
            gles->gl.GenBuffers(1, buffer);
        gles->gl.BindBuffer(GL_ARRAY_BUFFER, *buffer);
        gles->gl.BufferData(GL_ARRAY_BUFFER, gles->stand_in_size, zeros, GL_STATIC_DRAW);
    }
    kiln_release(&gles->desc.allocator, zeros, size, 1);
    return true;
}

/* The host's typical resource for `wanted`, or else a stand-in. No texture at all reads as black.
 */
static kiln_gles_binding choose(const kiln_gles *gles, const kiln_gles_state *state, uint32_t set,
                                kiln_gles_binding wanted) {
    const bool written = wanted.target == GL_SHADER_STORAGE_BUFFER;
    const kiln_gles_group *group = set < KILN_MAX_GROUPS ? state->prime_groups[set] : NULL;
    for (uint32_t i = 0; group && !written && i < group->count; i++) {
        const kiln_gles_binding *typical = &group->bindings[i];
        if (typical->binding == wanted.binding && typical->element == wanted.element &&
            typical->target == wanted.target)
            return *typical;
    }
    if (kiln_gles_is_buffer(wanted.target))
        wanted.object = written ? gles->scratch : gles->zeros;
    return wanted;
}

static uint32_t bound_elements(const kiln_gles_variable *variable) {
    return variable->kind == KILN_VARIABLE_PUSH_CONSTANTS ? 0 : variable->count;
}

/* Binds every resource of the pipeline's, and notes in `saved` what was there. */
static void swap_bindings(kiln_gles_player *player, saved_binding *saved) {
    const kiln_gles_program_object *program = player->pipeline->program;
    for (size_t i = 0; i < program->variable_count; i++) {
        const kiln_gles_variable *variable = &program->variables[i];
        for (uint32_t element = 0; element < bound_elements(variable); element++) {
            const kiln_gles_binding wanted = kiln_gles_element(variable, element);
            const GLuint point = kiln_gles_find_point(player->gles, variable->set, &wanted);
            *saved++ = save_binding(player->gl, wanted.target, point);
            const kiln_gles_binding chosen =
                choose(player->gles, player->pipeline->state, variable->set, wanted);
            if (wanted.target)
                kiln_gles_play_binding(player, variable->set, &chosen, 0);
            else
                player->gl->BindImageTexture(point, 0, 0, GL_FALSE, 0, GL_READ_ONLY, GL_R32UI);
        }
    }
}

/* ---- The draw ---- */

static bool draw(kiln_gles *gles, const kiln_gles_pipeline *pipeline, kiln_error *error) {
    const kiln_gles_program_object *program = pipeline->program;
    size_t count = 0;
    for (size_t i = 0; i < program->variable_count; i++)
        count += bound_elements(&program->variables[i]);
    if (!kiln_gles_bind_target(gles, &pipeline->state->formats, error) ||
        !reserve_stand_ins(gles, program, error))
        return false;
    saved_binding *saved = kiln_allocate_zeroed(&gles->desc.allocator, count, sizeof *saved, error);
    if (!saved)
        return false;
    kiln_gles_player player;
    kiln_gles_play_begin(&player, gles);
    kiln_gles_play_pipeline(&player, pipeline, 0);
    memcpy(player.pushed, program->pushed, sizeof player.pushed);
    swap_bindings(&player, saved);
    for (uint32_t slot = 0; slot < KILN_GLES_MAX_ATTRIBUTES; slot++)
        kiln_gles_play_vertex_buffer(&player, slot,
                                     &(kiln_buffer_range){gles->zeros, slot * SLOT_BYTES, 0});
    gles->gl.Viewport(0, 0, 1, 1);
    kiln_gles_play_draw(&player, &(kiln_command){.plain = {3, 1, 0, 0}}, false);
    kiln_gles_play_end(&player);
    for (size_t i = count; i--;)
        restore_binding(&gles->gl, &saved[i]);
    kiln_release(&gles->desc.allocator, saved, count, sizeof *saved);
    return !player.problem ||
           KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the priming draw went wrong: %s", player.problem);
}

bool kiln_gles_link_and_prime(kiln_gles *gles, kiln_gles_pipeline *pipeline, kiln_error *error) {
    const kiln_gles_calls *gl = &gles->gl;
    const bool draws = !pipeline->program->compute && !pipeline->state->skip_priming;
    saved_context saved;
    save_context(gl, &saved);
    const bool done = kiln_gles_finish_link(gles, pipeline->program, error) &&
                      (!draws || draw(gles, pipeline, error));
    restore_context(gl, &saved);
    if (!done)
        return false;
    /* After the draw, since some drivers put what they compiled for it into the binary. */
    kiln_gles_keep_binary(gles, pipeline->program);
    if (draws) {
        pipeline->fence = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
        gl->Flush();
        gles->stats.primed++;
    }
    return true;
}
