/* Framebuffers of one pixel for priming draws, one for each set of formats. */
#include "backend/gles/backend.h"

#include "core/error.h"
#include "core/memory.h"

enum {
    DEPTH = KILN_GLES_MAX_COLORS
};

typedef struct target {
    kiln_map_node node;
    GLuint framebuffer, attachments[KILN_GLES_MAX_COLORS + 1];
} target;

static void release_target(kiln_gles *gles, target *old) {
    if (!gles->lost) {
        gles->gl.DeleteFramebuffers(1, &old->framebuffer);
        gles->gl.DeleteRenderbuffers(DEPTH + 1, old->attachments);
    }
    kiln_release(&gles->desc.allocator, old, 1, sizeof *old);
}

static GLenum attachment_point(GLenum index, GLenum format) {
    if (index != DEPTH)
        return GL_COLOR_ATTACHMENT0 + index;
    if (format == GL_DEPTH24_STENCIL8 || format == GL_DEPTH32F_STENCIL8)
        return GL_DEPTH_STENCIL_ATTACHMENT;
    return format == GL_STENCIL_INDEX8 ? GL_STENCIL_ATTACHMENT : GL_DEPTH_ATTACHMENT;
}

static bool attach(const kiln_gles_calls *gl, target *made, const kiln_gles_formats *formats) {
    GLenum colors[KILN_GLES_MAX_COLORS] = {GL_NONE};
    GLsizei color_count = 1;
    gl->GenFramebuffers(1, &made->framebuffer);
    gl->BindFramebuffer(GL_DRAW_FRAMEBUFFER, made->framebuffer);
    for (GLenum i = 0; i <= DEPTH; i++) {
        const GLenum format = formats->attachments[i];
        if (!format)
            continue;
        gl->GenRenderbuffers(1, &made->attachments[i]);
        gl->BindRenderbuffer(GL_RENDERBUFFER, made->attachments[i]);
        gl->RenderbufferStorageMultisample(GL_RENDERBUFFER, (GLsizei)formats->samples, format, 1,
                                           1);
        gl->FramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, attachment_point(i, format),
                                    GL_RENDERBUFFER, made->attachments[i]);
        if (i != DEPTH) {
            colors[i] = GL_COLOR_ATTACHMENT0 + i;
            color_count = (GLsizei)i + 1;
        }
    }
    gl->DrawBuffers(color_count, colors);
    return color_count <= kiln_gles_get(gl, GL_MAX_DRAW_BUFFERS) &&
           gl->CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

static bool refuse(const kiln_gles_formats *formats, kiln_error *error) {
    kiln_error_set(error, KILN_ERROR_UNSUPPORTED,
                   "the context cannot draw with %u samples into the state's formats:",
                   formats->samples ? formats->samples : 1);
    const char *none = " none are given";
    for (int i = 0; i <= DEPTH; i++)
        if (formats->attachments[i]) {
            kiln_error_append(error, " 0x%04x", formats->attachments[i]);
            none = "";
        }
    kiln_error_append(error, "%s", none);
    return false;
}

bool kiln_gles_bind_target(kiln_gles *gles, const kiln_gles_formats *formats, kiln_error *error) {
    const kiln_allocator *allocator = &gles->desc.allocator;
    const kiln_digest key = kiln_hash128(formats, sizeof *formats);
    target *found = (target *)kiln_map_find(&gles->targets, key);
    if (found) {
        gles->gl.BindFramebuffer(GL_DRAW_FRAMEBUFFER, found->framebuffer);
        return true;
    }
    if (!kiln_map_reserve(&gles->targets, allocator, 1, error))
        return false;
    target *made = kiln_allocate_zeroed(allocator, 1, sizeof *made, error);
    if (!made)
        return false;
    if (!attach(&gles->gl, made, formats)) {
        /* Only trying tells whether a format will do, and the errors of that are ours. */
        for (int i = 0; i < 8 && gles->gl.GetError() != GL_NO_ERROR; i++)
            continue;
        release_target(gles, made);
        return refuse(formats, error);
    }
    made->node.key = key;
    kiln_map_insert(&gles->targets, &made->node);
    return true;
}

void kiln_gles_release_targets(kiln_gles *gles) {
    for (kiln_map_node *node = kiln_map_take_all(&gles->targets), *next; node; node = next) {
        next = node->next;
        release_target(gles, (target *)node);
    }
    kiln_map_release(&gles->targets, &gles->desc.allocator);
}
