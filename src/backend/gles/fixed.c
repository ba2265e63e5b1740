#include "backend/gles/fixed.h"

#include <string.h>

/* In the order of kiln_gles_switch. */
static const GLenum capabilities[] = {GL_BLEND,
                                      GL_CULL_FACE,
                                      GL_DEPTH_TEST,
                                      GL_POLYGON_OFFSET_FILL,
                                      GL_STENCIL_TEST,
                                      GL_SCISSOR_TEST,
                                      GL_SAMPLE_ALPHA_TO_COVERAGE,
                                      GL_SAMPLE_COVERAGE,
                                      GL_RASTERIZER_DISCARD,
                                      GL_PRIMITIVE_RESTART_FIXED_INDEX};

/* In the order of the members of kiln_gles_blend and kiln_gles_stencil. */
enum {
    NAMES = 6
};
static const GLenum blend_names[NAMES] = {GL_BLEND_SRC_RGB,      GL_BLEND_DST_RGB,
                                          GL_BLEND_SRC_ALPHA,    GL_BLEND_DST_ALPHA,
                                          GL_BLEND_EQUATION_RGB, GL_BLEND_EQUATION_ALPHA};
static const GLenum stencil_names[2][NAMES] = {
    {GL_STENCIL_FUNC, GL_STENCIL_VALUE_MASK, GL_STENCIL_WRITEMASK, GL_STENCIL_FAIL,
     GL_STENCIL_PASS_DEPTH_FAIL, GL_STENCIL_PASS_DEPTH_PASS},
    {GL_STENCIL_BACK_FUNC, GL_STENCIL_BACK_VALUE_MASK, GL_STENCIL_BACK_WRITEMASK,
     GL_STENCIL_BACK_FAIL, GL_STENCIL_BACK_PASS_DEPTH_FAIL, GL_STENCIL_BACK_PASS_DEPTH_PASS}};
_Static_assert(sizeof(kiln_gles_blend) == sizeof(GLint[NAMES]) &&
                   sizeof(kiln_gles_stencil) == sizeof(GLint[NAMES]),
               "each member has a name to be read by");

const kiln_gles_fixed kiln_gles_fixed_default = {
    .blend = {GL_ONE, GL_ZERO, GL_ONE, GL_ZERO, GL_FUNC_ADD, GL_FUNC_ADD},
    .color_mask = 15,
    .cull_mode = GL_BACK,
    .front_face = GL_CCW,
    .depth_compare = GL_LESS,
    .depth_write = GL_TRUE,
    .stencil = {{GL_ALWAYS, UINT32_MAX, UINT32_MAX, GL_KEEP, GL_KEEP, GL_KEEP},
                {GL_ALWAYS, UINT32_MAX, UINT32_MAX, GL_KEEP, GL_KEEP, GL_KEEP}}};

/* WebGL always restarts primitives, and takes the switch for an error. */
static uint32_t all_switches(const kiln_gles_calls *gl) {
    return ((uint32_t)KILN_SWITCH_RESTART << !gl->webgl) - 1;
}

static void read_members(const kiln_gles_calls *gl, const GLenum *names, void *members) {
    GLint values[NAMES];
    for (int i = 0; i < NAMES; i++)
        values[i] = kiln_gles_get(gl, names[i]);
    memcpy(members, values, sizeof values);
}

void kiln_gles_fixed_read(const kiln_gles_calls *gl, kiln_gles_fixed *fixed) {
    GLboolean colors[4] = {0}, depth = 0;
    gl->GetBooleanv(GL_COLOR_WRITEMASK, colors);
    gl->GetBooleanv(GL_DEPTH_WRITEMASK, &depth);
    *fixed =
        (kiln_gles_fixed){.cull_mode = (GLenum)kiln_gles_get(gl, GL_CULL_FACE_MODE),
                          .front_face = (GLenum)kiln_gles_get(gl, GL_FRONT_FACE),
                          .depth_compare = (GLenum)kiln_gles_get(gl, GL_DEPTH_FUNC),
                          .depth_write = depth,
                          .stencil_reference = {(uint32_t)kiln_gles_get(gl, GL_STENCIL_REF),
                                                (uint32_t)kiln_gles_get(gl, GL_STENCIL_BACK_REF)}};
    for (int i = 0; i < 4; i++)
        fixed->color_mask |= colors[i] ? 1u << i : 0;
    for (int i = 0; all_switches(gl) >> i; i++)
        fixed->switches |= gl->IsEnabled(capabilities[i]) ? 1u << i : 0;
    gl->GetFloatv(GL_POLYGON_OFFSET_FACTOR, &fixed->depth_bias[0]);
    gl->GetFloatv(GL_POLYGON_OFFSET_UNITS, &fixed->depth_bias[1]);
    read_members(gl, blend_names, &fixed->blend);
    for (int face = 0; face < 2; face++)
        read_members(gl, stencil_names[face], &fixed->stencil[face]);
}

static bool differs(const void *a, const void *b, size_t size) {
    return memcmp(a, b, size) != 0;
}

#define CHANGED(member) (!now || differs(&now->member, &wanted->member, sizeof now->member))

void kiln_gles_fixed_apply(const kiln_gles_calls *gl, const kiln_gles_fixed *now,
                           const kiln_gles_fixed *wanted) {
    const uint32_t flips = (now ? now->switches ^ wanted->switches : UINT32_MAX) & all_switches(gl);
    const kiln_gles_blend *blend = &wanted->blend;
    const uint32_t mask = wanted->color_mask;
    for (int i = 0; flips >> i; i++)
        if (flips >> i & 1)
            (wanted->switches >> i & 1 ? gl->Enable : gl->Disable)(capabilities[i]);
    if (CHANGED(blend)) {
        gl->BlendFuncSeparate(blend->source_color, blend->destination_color, blend->source_alpha,
                              blend->destination_alpha);
        gl->BlendEquationSeparate(blend->color_equation, blend->alpha_equation);
    }
    if (CHANGED(color_mask))
        gl->ColorMask(mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3 & 1);
    if (CHANGED(cull_mode))
        gl->CullFace(wanted->cull_mode);
    if (CHANGED(front_face))
        gl->FrontFace(wanted->front_face);
    if (CHANGED(depth_compare))
        gl->DepthFunc(wanted->depth_compare);
    if (CHANGED(depth_write))
        gl->DepthMask(wanted->depth_write != 0);
    if (CHANGED(depth_bias))
        gl->PolygonOffset(wanted->depth_bias[0], wanted->depth_bias[1]);
    for (int i = 0; i < 2 && (CHANGED(stencil) || CHANGED(stencil_reference)); i++) {
        const kiln_gles_stencil *stencil = &wanted->stencil[i];
        const GLenum face = i ? GL_BACK : GL_FRONT;
        gl->StencilFuncSeparate(face, stencil->compare, (GLint)wanted->stencil_reference[i],
                                stencil->read_mask);
        gl->StencilMaskSeparate(face, stencil->write_mask);
        gl->StencilOpSeparate(face, stencil->fail, stencil->depth_fail, stencil->pass);
    }
}

void kiln_gles_buffer_blend_read(const kiln_gles_calls *gl, GLuint buffer,
                                 kiln_gles_buffer_blend *state) {
    GLint values[NAMES] = {0};
    for (int i = 0; i < NAMES; i++)
        gl->GetIntegeri_v(blend_names[i], buffer, &values[i]);
    memcpy(&state->blend, values, sizeof values);
    gl->GetBooleani_v(GL_COLOR_WRITEMASK, buffer, state->mask);
    state->enabled = gl->IsEnabledi(GL_BLEND, buffer);
}

void kiln_gles_buffer_blend_apply(const kiln_gles_calls *gl, GLuint buffer,
                                  const kiln_gles_buffer_blend *state) {
    const kiln_gles_blend *blend = &state->blend;
    (state->enabled ? gl->Enablei : gl->Disablei)(GL_BLEND, buffer);
    gl->BlendFuncSeparatei(buffer, blend->source_color, blend->destination_color,
                           blend->source_alpha, blend->destination_alpha);
    gl->BlendEquationSeparatei(buffer, blend->color_equation, blend->alpha_equation);
    gl->ColorMaski(buffer, state->mask[0], state->mask[1], state->mask[2], state->mask[3]);
}
