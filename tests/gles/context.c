/* The host's context: its state is kept, and its loss is survived. */
#include "gles/fixture.h"

enum {
    POINTS = 4 /* of each kind, which is more than the shaders here use */
};

typedef struct snapshot {
    GLenum names[256];
    GLint values[256][4];
    uint32_t count;
} snapshot;

static GLint *next_value(snapshot *s, GLenum name) {
    s->names[s->count] = name;
    return s->values[s->count++];
}

static void take_snapshot(snapshot *s) {
    /* clang-format off */
    static const GLenum plain[] = {
        GL_ACTIVE_TEXTURE, GL_ARRAY_BUFFER_BINDING, GL_BLEND_COLOR, GL_CULL_FACE, GL_CULL_FACE_MODE,
        GL_CURRENT_PROGRAM, GL_DEPTH_FUNC, GL_DEPTH_RANGE, GL_DEPTH_TEST, GL_DEPTH_WRITEMASK,
        GL_DITHER, GL_DRAW_BUFFER0, GL_DRAW_FRAMEBUFFER_BINDING, GL_DRAW_INDIRECT_BUFFER_BINDING,
        GL_ELEMENT_ARRAY_BUFFER_BINDING, GL_FRONT_FACE, GL_POLYGON_OFFSET_FACTOR,
        GL_POLYGON_OFFSET_FILL, GL_POLYGON_OFFSET_UNITS, GL_PRIMITIVE_RESTART_FIXED_INDEX,
        GL_RASTERIZER_DISCARD, GL_READ_FRAMEBUFFER_BINDING, GL_RENDERBUFFER_BINDING,
        GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_COVERAGE, GL_SCISSOR_BOX, GL_SCISSOR_TEST,
        GL_SHADER_STORAGE_BUFFER_BINDING, GL_STENCIL_BACK_FAIL, GL_STENCIL_BACK_FUNC,
        GL_STENCIL_BACK_PASS_DEPTH_FAIL, GL_STENCIL_BACK_PASS_DEPTH_PASS, GL_STENCIL_BACK_REF,
        GL_STENCIL_BACK_VALUE_MASK, GL_STENCIL_BACK_WRITEMASK, GL_STENCIL_FAIL, GL_STENCIL_FUNC,
        GL_STENCIL_PASS_DEPTH_FAIL, GL_STENCIL_PASS_DEPTH_PASS, GL_STENCIL_REF, GL_STENCIL_TEST,
        GL_STENCIL_VALUE_MASK, GL_STENCIL_WRITEMASK, GL_TRANSFORM_FEEDBACK_ACTIVE,
        GL_TRANSFORM_FEEDBACK_PAUSED, GL_UNIFORM_BUFFER_BINDING, GL_VERTEX_ARRAY_BINDING,
        GL_VIEWPORT};
    static const GLenum indexed[] = {
        GL_BLEND_DST_ALPHA, GL_BLEND_DST_RGB, GL_BLEND_EQUATION_ALPHA, GL_BLEND_EQUATION_RGB,
        GL_BLEND_SRC_ALPHA, GL_BLEND_SRC_RGB, GL_COLOR_WRITEMASK, GL_IMAGE_BINDING_ACCESS,
        GL_IMAGE_BINDING_FORMAT, GL_IMAGE_BINDING_NAME, GL_SHADER_STORAGE_BUFFER_BINDING,
        GL_SHADER_STORAGE_BUFFER_SIZE, GL_SHADER_STORAGE_BUFFER_START, GL_UNIFORM_BUFFER_BINDING,
        GL_UNIFORM_BUFFER_SIZE, GL_UNIFORM_BUFFER_START};
    /* clang-format on */
    *s = (snapshot){.count = 0};
    for (uint32_t i = 0; i < HOST_COUNT(plain); i++)
        glGetIntegerv(plain[i], next_value(s, plain[i]));
    for (GLuint point = 0; point < POINTS; point++) {
        for (uint32_t i = 0; i < HOST_COUNT(indexed); i++)
            glGetIntegeri_v(indexed[i], point, next_value(s, indexed[i]));
        *next_value(s, GL_BLEND) = glIsEnabledi(GL_BLEND, point);
        glActiveTexture(GL_TEXTURE0 + point);
        glGetIntegerv(GL_TEXTURE_BINDING_2D, next_value(s, GL_TEXTURE_BINDING_2D));
        glGetIntegerv(GL_SAMPLER_BINDING, next_value(s, GL_SAMPLER_BINDING));
        glGetVertexAttribiv(point, GL_VERTEX_ATTRIB_ARRAY_ENABLED,
                            next_value(s, GL_VERTEX_ATTRIB_ARRAY_ENABLED));
    }
    glActiveTexture((GLenum)s->values[0][0]);
}

static void disturb_fixed_state(void) {
    static const GLenum switches[] = {GL_BLEND,
                                      GL_CULL_FACE,
                                      GL_POLYGON_OFFSET_FILL,
                                      GL_SAMPLE_COVERAGE,
                                      GL_SCISSOR_TEST,
                                      GL_STENCIL_TEST,
                                      GL_RASTERIZER_DISCARD,
                                      GL_SAMPLE_ALPHA_TO_COVERAGE,
                                      GL_PRIMITIVE_RESTART_FIXED_INDEX,
                                      GL_DEPTH_TEST};
    for (uint32_t i = 0; i < HOST_COUNT(switches); i++)
        glEnable(switches[i]);
    glBlendFuncSeparate(GL_DST_COLOR, GL_SRC_COLOR, GL_DST_ALPHA, GL_SRC_ALPHA);
    glBlendEquationSeparate(GL_MIN, GL_MAX);
    glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_TRUE);
    glDisablei(GL_BLEND, 2);
    glBlendFunci(1, GL_ONE, GL_ONE);
    glColorMaski(3, GL_TRUE, GL_FALSE, GL_FALSE, GL_FALSE);
    glCullFace(GL_FRONT_AND_BACK);
    glFrontFace(GL_CW);
    glDepthFunc(GL_NEVER);
    glDepthMask(GL_FALSE);
    glPolygonOffset(3, 4);
    glScissor(1, 2, 3, 4);
    glStencilFuncSeparate(GL_FRONT, GL_NEVER, 5, 6);
    glStencilFuncSeparate(GL_BACK, GL_EQUAL, 7, 8);
    glStencilOpSeparate(GL_BACK, GL_INCR, GL_DECR, GL_INVERT);
    glStencilMaskSeparate(GL_FRONT, 9);
}

/* Returns the buffer that is at every binding point. */
static GLuint disturb_bindings(rig *r) {
    static const uint32_t zeros[1024] = {0};
    const GLuint buffer =
        (GLuint)GPU_CALL(r->g, buffer, GPU_FOR_UNIFORMS, sizeof zeros, zeros).handle;
    GLuint vertex_array, renderbuffer;
    for (GLuint point = 0; point < POINTS; point++) {
        glBindBufferRange(GL_UNIFORM_BUFFER, point, buffer, 256 * point, 64);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, point, buffer);
        glActiveTexture(GL_TEXTURE0 + point);
        glBindTexture(GL_TEXTURE_2D, (GLuint)r->target->color);
        glBindSampler(point, host_of(r)->nearest);
        glBindImageTexture(point, (GLuint)r->target->color, 0, GL_FALSE, 0, GL_WRITE_ONLY,
                           GL_RGBA8);
    }
    glBindBuffer(GL_UNIFORM_BUFFER, (GLuint)r->vertices.handle);
    glBindBuffer(GL_SHADER_STORAGE_BUFFER, (GLuint)r->vertices.handle);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glEnableVertexAttribArray(3);
    glGenRenderbuffers(1, &renderbuffer);
    glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer);
    glViewport(5, 6, 7, 8);
    return buffer;
}

static GLuint link_host_program(void) {
    static const char *const texts[] = {
        "#version 300 es\nvoid main() {\n"
        "gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0); }",
        "#version 300 es\nout lowp vec4 pixel;\nvoid main() { pixel = vec4(1, 0, 1, 1); }"};
    const GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        const GLuint shader = glCreateShader(i ? GL_FRAGMENT_SHADER : GL_VERTEX_SHADER);
        glShaderSource(shader, 1, &texts[i], NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
    }
    glTransformFeedbackVaryings(program, 1, &(const char *){"gl_Position"}, GL_INTERLEAVED_ATTRIBS);
    glLinkProgram(program);
    return program;
}

static void warming_leaves_the_context_as_it_was(void **state) {
    static snapshot before, after;
    rig *r = *state;
    GPU_CALL(r->g, read, r->target);
    const GLuint buffer = disturb_bindings(r);
    disturb_fixed_state();
    glUseProgram(link_host_program());
    glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, 0, (GLuint)r->instances.handle);
    glBeginTransformFeedback(GL_TRIANGLES);
    take_snapshot(&before);
    glLineWidth(-1); /* an error that the host has yet to ask for */
    host_of(r)->errors--;

    RIG_OK(rig_start(r));
    const kiln_item tile = rig_item(r, "", (gpu_state){.blend = true, .cull = true});
    RIG_OK(rig_warm(r, r->pack.pack, &tile, 1));
    const char *const shaders[] = {"pushed", "arrays", "written", "shadow", "double"};
    for (uint32_t i = 0; i < HOST_COUNT(shaders); i++)
        fixture_warm(r, shaders[i], (kiln_gles_state_desc){0});
    rig_stop(r);

    assert_int_equal(tap.draws, 5);
    assert_int_equal(glGetError(), GL_INVALID_VALUE);
    take_snapshot(&after);
    for (uint32_t i = 0; i < 4 * before.count; i++)
        if (before.values[i / 4][i % 4] != after.values[i / 4][i % 4])
            fail_msg("state 0x%04x was %d, and is %d", before.names[i / 4],
                     before.values[i / 4][i % 4], after.values[i / 4][i % 4]);
    glEndTransformFeedback();
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    assert_int_equal(*(uint32_t *)glMapBufferRange(GL_COPY_READ_BUFFER, 0, 4, GL_MAP_READ_BIT), 0);
}

static void a_submission_relies_on_nothing_that_the_host_left(void **state) {
    rig *r = *state;
    RIG_OK(rig_start(r));
    const kiln_item item = rig_plain_item(r, 7);
    RIG_OK(rig_warm(r, r->pack.pack, &item, 1));
    GPU_CALL(r->g, begin_pass, r->target, true);
    disturb_bindings(r);
    disturb_fixed_state();
    glViewport(0, 0, RIG_SIZE, RIG_SIZE);
    rig_add(r, 20, (kiln_draw){.material = 1});
    rig_encode(r, (kiln_pass){0});
    rig_finish(r);
    assert_int_equal(rig_color(r, 20, 0), RIG_COLOR(1, 7));
    rig_draw(r, (kiln_pass){0}); /* which clears, unless a mask or the scissor was left on */
    assert_int_equal(rig_color(r, 20, 0), 0);
}

static void a_program_of_the_hosts_can_be_a_fallback(void **state) {
    rig *r = *state;
    const GLuint program = link_host_program();
    RIG_OK(rig_start(r));
    kiln_item item = fixture_item(r, "old", (kiln_gles_state_desc){0});
    assert_false(kiln_gles_wrap(host_of(r)->backend, 999, item.state, &item.fallback, &r->error));
    rig_expect_error(r, KILN_ERROR_ARGUMENT, "999 is not a linked program");
    assert_false(kiln_gles_wrap(host_of(r)->backend, program, 99, &item.fallback, &r->error));
    rig_expect_error(r, KILN_ERROR_NOT_FOUND, "no state 99");
    assert_int_equal(kiln_gles_program(item.fallback), 0);
    RIG_OK(kiln_gles_wrap(host_of(r)->backend, program, item.state, &item.fallback, &r->error));
    RIG_OK(rig_begin(r, extras.pack, &item, 1));
    assert_int_equal(fixture_draw(r, rig_resolve(r, 0), &(kiln_material){0}), 0xff00ff);
    rig_stop(r);
    assert_true(glIsProgram(program));
}

/* The new context gives out the old one's names again, and none of them may be deleted. */
static void it_moves_to_a_new_context(void **state) {
    rig *old = *state, *r = old;
    RIG_OK(rig_start(r));
    kiln_item item = rig_plain_item(r, 7);
    RIG_OK(rig_warm(r, r->pack.pack, &item, 1));
    const GLuint old_name = kiln_gles_program(rig_resolve(r, 0));

    kiln_gles_lose(host_of(old)->backend);
    r = rig_open(&gpu_gles_api);
    while (glCreateProgram() < old_name)
        continue;
    assert_false(kiln_gles_encoder_submit(host_of(old)->encoder, &r->error));
    rig_expect_error(r, KILN_ERROR_BACKEND, "the context is lost");
    RIG_OK(kiln_warmup_detach(old->warmup, &r->error));
    GPU_DO(old->g, stop);
    assert_true(glIsProgram(old_name) && tap.deletions == 0);

    const kiln_backend *backend = GPU_CALL(r->g, start, &r->warming, &r->error);
    RIG_OK(backend && kiln_warmup_attach(old->warmup, backend, &r->error));
    r->catalog = old->catalog;
    item = rig_plain_item(r, 8);
    RIG_OK(rig_warm(r, r->pack.pack, &item, 1));
    const kiln_draw_pipeline source = {.table = kiln_catalog_table(r->catalog)};
    RIG_OK(kiln_draw_list_set_pipeline(r->list, 0, &source, &r->error));
    assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, 8));
    RIG_OK(kiln_warmup_detach(old->warmup, &r->error));
    rig_close(r);
    eglMakeCurrent(host_of(old)->display, EGL_NO_SURFACE, EGL_NO_SURFACE, host_of(old)->context);
}

static bool host_says_lost(void *flag) {
    return *(bool *)flag;
}

static void a_loss_during_warm_up_is_reported(void **state) {
    static bool told;
    rig *r = *state;
    host_of(r)->desc.is_lost = host_says_lost;
    host_of(r)->desc.user = &told;
    for (int round = 0; round < 4; round++) {
        tap = (gl_tap){.links_are_slow = true};
        told = false;
        RIG_OK(rig_start(r));
        const kiln_item item = rig_plain_item(r, 7);
        RIG_OK(rig_begin(r, r->pack.pack, &item, 1));
        for (int frame = 0; frame <= round / 2; frame++)
            RIG_OK(kiln_warmup_frame(r->warmup, KILN_UNLIMITED, NULL, &r->error));
        *(round % 2 ? &told : &tap.is_reset) = true;
        assert_false(rig_settle(r));
        rig_expect_error(r, KILN_ERROR_BACKEND, "the device was lost");
        assert_int_equal(rig_resolve(r, 0).handle, 0);
        rig_stop(r);
        assert_int_equal(tap.deletions, 0);
    }
}

int run_context_tests(void) {
    const struct CMUnitTest tests[] = {GLES_TEST(warming_leaves_the_context_as_it_was),
                                       GLES_TEST(a_submission_relies_on_nothing_that_the_host_left),
                                       GLES_TEST(a_program_of_the_hosts_can_be_a_fallback),
                                       GLES_TEST(it_moves_to_a_new_context),
                                       GLES_TEST(a_loss_during_warm_up_is_reported)};
    return cmocka_run_group_tests_name("context", tests, NULL, NULL);
}
