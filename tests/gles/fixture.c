#include "gles/fixture.h"

#include <GLES2/gl2ext.h>
#include <string.h>

gl_tap tap;
host_pack extras;

static void GL_APIENTRY tapped_draw(GLenum mode, GLint first, GLsizei count, GLsizei instances) {
    tap.draws++;
    tap.blended = glIsEnabled(GL_BLEND);
    tap.depth_tested = glIsEnabled(GL_DEPTH_TEST);
    glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                          GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE, &tap.red_bits);
    glGetBooleanv(GL_COLOR_WRITEMASK, tap.channels);
    glGetIntegerv(GL_SAMPLES, &tap.samples);
    if (tap.on_draw)
        tap.on_draw();
    glDrawArraysInstanced(mode, first, count, instances);
}

static void GL_APIENTRY multi_draw_arrays(GLenum mode, const void *start, GLsizei count,
                                          GLsizei stride) {
    tap.multi_drawn += (uint32_t)count;
    for (GLsizei i = 0; i < count; i++)
        glDrawArraysIndirect(mode, (const void *)((uintptr_t)start + (uintptr_t)(i * stride)));
}

static void GL_APIENTRY multi_draw_elements(GLenum mode, GLenum type, const void *start,
                                            GLsizei count, GLsizei stride) {
    tap.multi_drawn += (uint32_t)count;
    for (GLsizei i = 0; i < count; i++)
        glDrawElementsIndirect(mode, type,
                               (const void *)((uintptr_t)start + (uintptr_t)(i * stride)));
}

static const GLubyte *GL_APIENTRY tapped_extension(GLenum name, GLuint index) {
    return tap.multi_draws && !index ? (const GLubyte *)"GL_EXT_multi_draw_indirect"
                                     : glGetStringi(name, index);
}

static void GL_APIENTRY tapped_query(GLuint program, GLenum name, GLint *value) {
    glGetProgramiv(program, name, value);
    tap.link_queries += name == GL_LINK_STATUS;
    if (name == GL_COMPLETION_STATUS_KHR)
        *value = !tap.links_are_slow;
}

/* A binary that is cut short is one that the driver itself refuses. */
static void GL_APIENTRY tapped_binary(GLuint program, GLenum format, const void *data,
                                      GLsizei size) {
    tap.binaries_offered++;
    glProgramBinary(program, format, data, tap.refuses_binaries ? 4 : size);
}

static void GL_APIENTRY tapped_delete(GLuint program) {
    tap.deletions++;
    glDeleteProgram(program);
}

static GLenum GL_APIENTRY tapped_reset_status(void) {
    return tap.is_reset ? GL_UNKNOWN_CONTEXT_RESET : GL_NO_ERROR;
}

static const GLubyte *GL_APIENTRY tapped_string(GLenum name) {
    return name == GL_VERSION && tap.version ? (const GLubyte *)tap.version : glGetString(name);
}

static kiln_gles_function tapped_loader(const char *name) {
    static const struct {
        const char *name;
        kiln_gles_function function;
    } taps[] = {{"glDrawArraysInstanced", (kiln_gles_function)tapped_draw},
                {"glGetProgramiv", (kiln_gles_function)tapped_query},
                {"glProgramBinary", (kiln_gles_function)tapped_binary},
                {"glDeleteProgram", (kiln_gles_function)tapped_delete},
                {"glGetGraphicsResetStatus", (kiln_gles_function)tapped_reset_status},
                {"glMultiDrawArraysIndirectEXT", (kiln_gles_function)multi_draw_arrays},
                {"glMultiDrawElementsIndirectEXT", (kiln_gles_function)multi_draw_elements},
                {"glGetStringi", (kiln_gles_function)tapped_extension},
                {"glGetString", (kiln_gles_function)tapped_string}};
    if (tap.missing && strcmp(name, tap.missing) == 0)
        return NULL;
    for (uint32_t i = 0; i < HOST_COUNT(taps); i++)
        if (strcmp(name, taps[i].name) == 0)
            return taps[i].function;
    return eglGetProcAddress(name);
}

int fixture_open(void **state) {
    rig *r = *state = rig_open(&gpu_gles_api);
    tap = (gl_tap){0};
    host_of(r)->desc.get_proc_address = tapped_loader;
    host_of(r)->desc.without = KILN_GLES_BASE_INSTANCE; /* so that draws pass the tap */
    return 0;
}

int fixture_close(void **state) {
    rig_close(*state);
    return 0;
}

kiln_item fixture_item(rig *r, const char *shader, kiln_gles_state_desc desc) {
    kiln_item item = {host_variant(extras.pack, shader, NULL), .cost = 1};
    if (!desc.color_formats[0]) {
        desc.color_formats[0] = GL_RGBA8;
        desc.depth_stencil_format = GL_DEPTH_COMPONENT32F;
    }
    RIG_OK(kiln_gles_add_state(host_of(r)->backend, &desc, &item.state, &r->error));
    return item;
}

kiln_pipeline fixture_warm(rig *r, const char *shader, kiln_gles_state_desc desc) {
    const kiln_item item = fixture_item(r, shader, desc);
    RIG_OK(rig_warm(r, extras.pack, &item, 1));
    return rig_resolve(r, 0);
}

void fixture_cover(rig *r, kiln_pipeline pipeline, const kiln_material *material) {
    const kiln_draw_pipeline source = {.pipeline = pipeline};
    RIG_OK(kiln_draw_list_set_pipeline(r->list, 9, &source, &r->error) &&
           kiln_draw_list_set_material(r->list, 9, material, &r->error) &&
           kiln_draw_list_set_geometry(r->list, 9, &(kiln_geometry){0}, &r->error) &&
           kiln_draw_list_set_mesh(r->list, 99, &(kiln_mesh){9, 0, 3, 0}, &r->error));
    rig_add(r, 0, (kiln_draw){.pipeline = 9, .material = 9, .mesh = 99});
    rig_encode(r, (kiln_pass){0});
}

uint32_t fixture_draw(rig *r, kiln_pipeline pipeline, const kiln_material *material) {
    GPU_CALL(r->g, begin_pass, r->target, true);
    fixture_cover(r, pipeline, material);
    rig_finish(r);
    return rig_color(r, 27, 0);
}

int main(void) {
    extras = host_pack_open(TEST_PACK);
    const int failed =
        run_program_tests() + run_context_tests() + run_drawing_tests() + run_fault_tests();
    host_pack_close(&extras);
    return failed;
}
