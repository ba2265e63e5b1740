#include "backend/gles/host_state.h"

void kiln_gles_save_context(const kiln_gles_calls *gl, kiln_gles_saved_context *saved) {
    GLboolean active = GL_FALSE, paused = GL_FALSE;
    gl->GetBooleanv(GL_TRANSFORM_FEEDBACK_ACTIVE, &active);
    gl->GetBooleanv(GL_TRANSFORM_FEEDBACK_PAUSED, &paused);
    *saved = (kiln_gles_saved_context){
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
    for (GLuint i = 1; i < saved->draw_buffers && i < KILN_GLES_MAX_DRAW_BUFFERS; i++)
        kiln_gles_buffer_blend_read(gl, i, &saved->blends[i]);
    if (saved->feeding_back)
        gl->PauseTransformFeedback();
}

void kiln_gles_restore_context(const kiln_gles_calls *gl, const kiln_gles_saved_context *saved) {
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
    for (GLuint i = 1; i < saved->draw_buffers && i < KILN_GLES_MAX_DRAW_BUFFERS; i++)
        kiln_gles_buffer_blend_apply(gl, i, &saved->blends[i]);
    if (saved->feeding_back)
        gl->ResumeTransformFeedback();
}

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

kiln_gles_saved_binding kiln_gles_save_binding(const kiln_gles_calls *gl, GLenum target,
                                               GLuint point) {
    static const GLenum image_names[] = {GL_IMAGE_BINDING_NAME,    GL_IMAGE_BINDING_LEVEL,
                                         GL_IMAGE_BINDING_LAYERED, GL_IMAGE_BINDING_LAYER,
                                         GL_IMAGE_BINDING_ACCESS,  GL_IMAGE_BINDING_FORMAT};
    static const GLenum buffer_names[2][3] = {
        {GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE},
        {GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
         GL_SHADER_STORAGE_BUFFER_SIZE}};
    kiln_gles_saved_binding saved = {.target = target, .point = point};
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

void kiln_gles_restore_binding(const kiln_gles_calls *gl, const kiln_gles_saved_binding *saved) {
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
