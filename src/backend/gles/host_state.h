/* The host's GL state that linking and priming change: noting it, and putting it back. */
#ifndef KILN_GLES_HOST_STATE_H
#define KILN_GLES_HOST_STATE_H

#include "backend/gles/backend.h"

enum {
    KILN_GLES_MAX_DRAW_BUFFERS = 16
};

typedef struct kiln_gles_saved_context {
    GLint program, vertex_array, array_buffer, uniform_buffer, storage_buffer;
    GLint framebuffer, renderbuffer, active_texture, viewport[4];
    bool feeding_back;
    kiln_gles_fixed fixed;
    GLuint draw_buffers;
    kiln_gles_buffer_blend blends[KILN_GLES_MAX_DRAW_BUFFERS];
} kiln_gles_saved_context;

/* Transform feedback is paused between the two. */
void kiln_gles_save_context(const kiln_gles_calls *gl, kiln_gles_saved_context *saved);
void kiln_gles_restore_context(const kiln_gles_calls *gl, const kiln_gles_saved_context *saved);

/* What was at one binding point, texture unit or image unit. */
typedef struct kiln_gles_saved_binding {
    GLenum target; /* 0 for an image */
    GLuint point;
    GLint values[6];
    GLint64 start, size;
} kiln_gles_saved_binding;

/* Both may change the active texture unit. */
kiln_gles_saved_binding kiln_gles_save_binding(const kiln_gles_calls *gl, GLenum target,
                                               GLuint point);
void kiln_gles_restore_binding(const kiln_gles_calls *gl, const kiln_gles_saved_binding *saved);

#endif
