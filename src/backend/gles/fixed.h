/* GL's fixed-function state as one value, which can be read from a context and applied to it. */
#ifndef KILN_GLES_FIXED_H
#define KILN_GLES_FIXED_H

#include "backend/gles/functions.h"

/* What glEnable turns on. */
typedef enum kiln_gles_switch {
    KILN_SWITCH_BLEND = 1 << 0,
    KILN_SWITCH_CULL = 1 << 1,
    KILN_SWITCH_DEPTH_TEST = 1 << 2,
    KILN_SWITCH_DEPTH_BIAS = 1 << 3,
    KILN_SWITCH_STENCIL_TEST = 1 << 4,
    KILN_SWITCH_SCISSOR = 1 << 5,
    KILN_SWITCH_ALPHA_TO_COVERAGE = 1 << 6,
    KILN_SWITCH_SAMPLE_COVERAGE = 1 << 7,
    KILN_SWITCH_DISCARD = 1 << 8,
    KILN_SWITCH_RESTART = 1 << 9
} kiln_gles_switch;

/* It has no padding. */
typedef struct kiln_gles_fixed {
    uint32_t switches;
    kiln_gles_blend blend;
    uint32_t color_mask; /* written: 1 red, 2 green, 4 blue, 8 alpha */
    uint32_t cull_mode, front_face;
    uint32_t depth_compare, depth_write;
    float depth_bias[2];          /* slope and constant */
    kiln_gles_stencil stencil[2]; /* front and back */
    uint32_t stencil_reference[2];
} kiln_gles_fixed;

/* As in a new context. */
extern const kiln_gles_fixed kiln_gles_fixed_default;

void kiln_gles_fixed_read(const kiln_gles_calls *gl, kiln_gles_fixed *fixed);

/* Makes the calls that lead from `now` to `wanted`; all of them if `now` is NULL. */
void kiln_gles_fixed_apply(const kiln_gles_calls *gl, const kiln_gles_fixed *now,
                           const kiln_gles_fixed *wanted);

static inline void kiln_gles_fixed_switch(kiln_gles_fixed *fixed, kiln_gles_switch which, bool on) {
    fixed->switches = on ? fixed->switches | which : fixed->switches & ~(uint32_t)which;
}

/* ES 3.2 can blend each draw buffer in its own way, which the calls above overwrite. */
typedef struct kiln_gles_buffer_blend {
    kiln_gles_blend blend;
    GLboolean enabled, mask[4];
} kiln_gles_buffer_blend;

void kiln_gles_buffer_blend_read(const kiln_gles_calls *gl, GLuint buffer,
                                 kiln_gles_buffer_blend *state);
void kiln_gles_buffer_blend_apply(const kiln_gles_calls *gl, GLuint buffer,
                                  const kiln_gles_buffer_blend *state);

#endif
