/* The small renderer's OpenGL ES side, for code that also calls GL itself. */
#ifndef KILN_EXAMPLES_PORTABLE_GLES_H
#define KILN_EXAMPLES_PORTABLE_GLES_H

#include "portable/gpu.h"

#include <EGL/egl.h>
#include <GLES3/gl32.h>
#include <shaderkiln/gles_encoder.h>

typedef struct gpu_gles {
    gpu_device base;
    EGLDisplay display;
    EGLContext context; /* current, with no surface */
    GLuint linear, nearest;
    uint8_t *pixels;
    unsigned errors;

    kiln_gles_desc desc; /* for the next start, which sets its storage and allocator */
    kiln_gles *backend;
    kiln_gles_encoder *encoder;
} gpu_gles;

#endif
