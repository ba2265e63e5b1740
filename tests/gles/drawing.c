/* What the encoder translates for GL alone. */
#include "gles/fixture.h"

static void push_constants_become_uniforms(void **state) {
    rig *r = *state;
    union {
        float floats[28];
        uint32_t words[28];
    } push = {{0}};
    push.floats[9] = 10;  /* turn[2][1] */
    push.floats[17] = 20; /* rows[1][2] */
    push.floats[23] = 40; /* lights[1].levels.y */
    push.words[25] = 5;   /* lights[1].steps[1] */
    const kiln_material material = {.push_constants = {&push, 0, sizeof push, 0}};
    RIG_OK(rig_start(r));
    const kiln_pipeline pipeline = fixture_warm(r, "pushed", (kiln_gles_state_desc){0});
    for (uint32_t bits = 0; bits < 3; bits++) {
        push.words[27] = bits;
        assert_int_equal(fixture_draw(r, pipeline, &material), 30 << 16 | 45 << 8 | bits);
    }
    assert_int_equal(fixture_draw(r, pipeline, &(kiln_material){0}), 0);
}

static GLuint paint(rig *r, uint8_t red, uint8_t green) {
    return (GLuint)GPU_CALL(r->g, texture, (const uint8_t[]){red, green, 0, 255}, 1, 1);
}

static void arrays_and_far_bindings_get_points_of_their_own(void **state) {
    static const float levels[2][64] = {{100}, {30}};
    rig *r = *state;
    const GLuint buffer =
        (GLuint)GPU_CALL(r->g, buffer, GPU_FOR_UNIFORMS, sizeof levels, levels).handle;
    const kiln_gles_binding paints[] = {{40, GL_TEXTURE_2D, paint(r, 1, 2), .element = 0},
                                        {40, GL_TEXTURE_2D, paint(r, 3, 4), .element = 1}};
    const kiln_gles_binding blocks[] = {{40, GL_UNIFORM_BUFFER, buffer, .size = 16},
                                        {40, GL_UNIFORM_BUFFER, buffer, 0, 256, 16, .element = 1}};
    const kiln_gles_group sets[] = {{paints, 2}, {blocks, 2}};
    const kiln_group groups[] = {{KILN_GLES_GROUP(&sets[0]), .slot = 0},
                                 {KILN_GLES_GROUP(&sets[1]), .slot = 5}};
    RIG_OK(rig_start(r));
    const kiln_pipeline pipeline = fixture_warm(r, "arrays", (kiln_gles_state_desc){0});
    assert_int_equal(fixture_draw(r, pipeline, &(kiln_material){groups, .group_count = 2}),
                     1 << 16 | 4 << 8 | 70);

    uint32_t point, given = 0;
    while (kiln_gles_binding_point(host_of(r)->backend, 6 + given, blocks, &point, &r->error))
        assert_int_equal(point, 2 + given++);
    rig_expect_error(r, KILN_ERROR_LIMIT, "uniform buffer bindings");
    assert_true(given >= 22);
}

static void source_for_es_3_draws(void **state) {
    rig *r = *state;
    const kiln_gles_binding binding = {0, GL_TEXTURE_2D, .object = paint(r, 11, 22)};
    const kiln_gles_group set = {&binding, 1};
    const kiln_group group = {.handle = KILN_GLES_GROUP(&set)};
    RIG_OK(rig_start(r));
    const kiln_pipeline pipeline = fixture_warm(r, "old", (kiln_gles_state_desc){0});
    assert_int_equal(fixture_draw(r, pipeline, &(kiln_material){&group, .group_count = 1}),
                     0x0b1600);
}

static void a_compute_program_runs(void **state) {
    static const uint32_t numbers[] = {1, 2, 3, 4}, doubled[] = {2, 4, 6, 8};
    rig *r = *state;
    uint32_t point;
    RIG_OK(rig_start(r));
    glUseProgram(kiln_gles_program(fixture_warm(r, "double", (kiln_gles_state_desc){0})));
    const kiln_gles_binding binding = {3, .target = GL_SHADER_STORAGE_BUFFER};
    RIG_OK(kiln_gles_binding_point(host_of(r)->backend, 1, &binding, &point, &r->error));
    const gpu_buffer buffer = GPU_CALL(r->g, buffer, GPU_FOR_UNIFORMS, sizeof numbers, numbers);
    glBindBufferBase(binding.target, point, (GLuint)buffer.handle);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    assert_memory_equal(glMapBufferRange(binding.target, 0, sizeof doubled, GL_MAP_READ_BIT),
                        doubled, sizeof doubled);
}

static void start_with_tile(rig *r, gpu_state state) {
    RIG_OK(rig_start(r));
    const kiln_item item = rig_item(r, "", state);
    RIG_OK(rig_warm(r, r->pack.pack, &item, 1));
}

/* A vertex array would hold on to the deleted buffer, whose instance is in another cell. */
static void a_deleted_buffers_name_is_bound_again(void **state) {
    rig *r = *state;
    start_with_tile(r, (gpu_state){0});
    const GLuint name = (GLuint)r->instances.handle;
    assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, 0));
    glDeleteBuffers(1, &name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, name);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)r->instances.size, NULL, GL_DYNAMIC_DRAW);
    rig_add(r, 30, (kiln_draw){0});
    rig_draw(r, (kiln_pass){0});
    assert_int_equal(rig_color(r, 30, 0), RIG_COLOR(0, 0));
    assert_int_equal(rig_color(r, 9, 0), 0);
}

static void a_dynamic_front_face_turns_for_mirrored_draws(void **state) {
    rig *r = *state;
    const kiln_dynamic front = {KILN_DYNAMIC_FRONT_FACE, .number = 1};
    start_with_tile(r, (gpu_state){.cull = true, .clockwise = true});
    const kiln_draw_pipeline source = {.table = kiln_catalog_table(r->catalog),
                                       .traits.dynamic = KILN_DYNAMIC_BIT(FRONT_FACE)};
    RIG_OK(kiln_draw_list_set_pipeline(r->list, 0, &source, &r->error));
    for (uint32_t cell = 0; cell < 4; cell++)
        rig_add(r, cell, (kiln_draw){.mirrored = cell % 2});
    rig_draw(r, (kiln_pass){.shared = {.dynamic = &front, .dynamic_count = 1}});
    for (uint32_t cell = 0; cell < 4; cell++)
        assert_int_equal(rig_color(r, cell, cell % 2), RIG_COLOR(0, 0));
}

/* A vertex stage alone marks the left half in the stencil buffer, and the rest is drawn. */
static void stencil_state_and_its_reference_apply(void **state) {
    rig *r = *state;
    const kiln_gles_stencil mark = {GL_ALWAYS, 255, 255, GL_KEEP, GL_KEEP, GL_REPLACE};
    const kiln_gles_stencil test = {GL_NOTEQUAL, 255, 0, GL_KEEP, GL_KEEP, GL_KEEP};
    kiln_dynamic dynamic[] = {{KILN_DYNAMIC_STENCIL_REFERENCE, .number = 3},
                              {KILN_DYNAMIC_SCISSOR, .scissor = {0, 0, RIG_SIZE / 2, UINT32_MAX}}};
    const kiln_material material = {
        .dynamic = dynamic, .dynamic_count = 2, .push_constants = {&(uint32_t){9}, 108, 4, 0}};
    kiln_gles_state_desc desc = {.color_formats = {GL_RGBA8},
                                 .depth_stencil_format = GL_STENCIL_INDEX8,
                                 .stencil_front = &test};
    RIG_OK(rig_start(r));
    const kiln_item testing = fixture_item(r, "pushed", desc);
    desc.stencil_front = &mark;
    RIG_OK(rig_warm(r, extras.pack, (kiln_item[]){fixture_item(r, "shadow", desc), testing}, 2));

    GLuint stencil;
    GPU_CALL(r->g, begin_pass, r->target, false);
    glGenRenderbuffers(1, &stencil);
    glBindRenderbuffer(GL_RENDERBUFFER, stencil);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_STENCIL_INDEX8, RIG_SIZE, RIG_SIZE);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_STENCIL_ATTACHMENT, GL_RENDERBUFFER, stencil);
    glClear(GL_COLOR_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    fixture_cover(r, rig_resolve(r, 0), &material);
    dynamic[1].scissor.width = RIG_SIZE;
    fixture_cover(r, rig_resolve(r, 1), &material);
    rig_finish(r);
    assert_int_equal(rig_color(r, 3, 0), 0);
    assert_int_equal(rig_color(r, 4, 0), 9);
}

static void a_recording_can_be_submitted_again(void **state) {
    rig *r = *state;
    start_with_tile(r, (gpu_state){0});
    assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, 0));
    const size_t allocations = r->heap.allocations;
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    rig_finish(r);
    assert_int_equal(rig_color(r, 9, 0), RIG_COLOR(0, 0));
    rig_sample(r, 0);
    assert_int_equal(r->heap.allocations, allocations);
}

static void expect_unplayed(rig *r, kiln_draw draw, kiln_code code, const char *words) {
    GPU_CALL(r->g, begin_pass, r->target, true);
    rig_add(r, 0, draw);
    rig_encode(r, (kiln_pass){0});
    assert_false(kiln_gles_encoder_submit(host_of(r)->encoder, &r->error));
    rig_expect_error(r, code, words);
}

static void what_cannot_be_drawn_is_an_error(void **state) {
    rig *r = *state;
    host_of(r)->desc.without = KILN_GLES_BASE_VERTEX;
    start_with_tile(r, (gpu_state){0});
    r->heap.fail_at = r->heap.allocations + 1;
    expect_unplayed(r, (kiln_draw){0}, KILN_ERROR_MEMORY, "nothing was drawn");

    const kiln_material no_offset = {&(kiln_group){r->materials[0], .slot = 1}, .group_count = 1};
    RIG_OK(kiln_draw_list_set_material(r->list, 9, &no_offset, &r->error) &&
           kiln_draw_list_set_geometry(r->list, 9, &(kiln_geometry){0}, &r->error) &&
           kiln_draw_list_set_mesh(r->list, 98, &(kiln_mesh){9, 0, 3, 0}, &r->error) &&
           kiln_draw_list_set_mesh(r->list, 99, &(kiln_mesh){1, 18, 6, -12}, &r->error));
    expect_unplayed(r, (kiln_draw){.material = 9}, KILN_ERROR_ARGUMENT, "one offset for each");
    expect_unplayed(r, (kiln_draw){.mesh = 98}, KILN_ERROR_ARGUMENT, "is not bound");
    expect_unplayed(r, (kiln_draw){.mesh = 99}, KILN_ERROR_ARGUMENT, "has no base vertex");
    assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, 0));
}

static void a_run_of_draws_becomes_one_multi_draw(void **state) {
    rig *r = *state;
    tap.multi_draws = true;
    host_of(r)->desc.without = 0;
    start_with_tile(r, (gpu_state){0});
    for (uint32_t frame = 1; frame <= 2; frame++) {
        for (uint32_t mesh = 0; mesh < RIG_GEOMETRIES * RIG_SHAPES; mesh++)
            rig_add(r, frame + mesh, (kiln_draw){.mesh = mesh});
        rig_draw(r, (kiln_pass){0});
        assert_int_equal(tap.multi_drawn, frame * RIG_GEOMETRIES * RIG_SHAPES);
        for (uint32_t mesh = 0; mesh < RIG_GEOMETRIES * RIG_SHAPES; mesh++)
            for (uint32_t shape = 0; shape < RIG_SHAPES; shape++)
                assert_int_equal(rig_color(r, frame + mesh, shape),
                                 shape == mesh % RIG_SHAPES ? RIG_COLOR(0, 0) : 0);
    }
}

static const struct {
    GLenum name;
    GLfloat value;
} dynamic_results[] = {{GL_BLEND_COLOR, 0.25f},
                       {GL_POLYGON_OFFSET_FILL, 1},
                       {GL_POLYGON_OFFSET_UNITS, 2},
                       {GL_POLYGON_OFFSET_FACTOR, 0},
                       {GL_LINE_WIDTH, 3},
                       {GL_STENCIL_BACK_VALUE_MASK, 5},
                       {GL_STENCIL_WRITEMASK, 6},
                       {GL_CULL_FACE, 1},
                       {GL_CULL_FACE_MODE, GL_FRONT},
                       {GL_DEPTH_TEST, 0},
                       {GL_DEPTH_WRITEMASK, 0},
                       {GL_DEPTH_FUNC, GL_NEVER}};

static void expect_dynamic_results(void) {
    for (uint32_t i = 0; i < HOST_COUNT(dynamic_results); i++) {
        GLfloat values[4];
        glGetFloatv(dynamic_results[i].name, values);
        if (values[0] != dynamic_results[i].value)
            fail_msg("state 0x%04x is %g", dynamic_results[i].name, values[0]);
    }
}

static void every_kind_of_dynamic_state_is_in_force_at_the_draw(void **state) {
    rig *r = *state;
    const kiln_dynamic dynamic[] = {{KILN_DYNAMIC_BLEND_CONSTANTS, .blend_constants = {0.25f}},
                                    {KILN_DYNAMIC_DEPTH_BIAS, .depth_bias.constant = 2},
                                    {KILN_DYNAMIC_LINE_WIDTH, .line_width = 3},
                                    {KILN_DYNAMIC_STENCIL_COMPARE_MASK, .number = 5},
                                    {KILN_DYNAMIC_STENCIL_WRITE_MASK, .number = 6},
                                    {KILN_DYNAMIC_CULL_MODE, .number = GL_FRONT},
                                    {KILN_DYNAMIC_TOPOLOGY, .number = GL_TRIANGLES},
                                    {KILN_DYNAMIC_DEPTH_TEST, .number = 0},
                                    {KILN_DYNAMIC_DEPTH_WRITE, .number = 0},
                                    {KILN_DYNAMIC_DEPTH_COMPARE, .number = GL_NEVER}};
    const kiln_material material = {.dynamic = dynamic,
                                    .dynamic_count = HOST_COUNT(dynamic),
                                    .push_constants = {&(uint32_t){9}, 108, 4, 0}};
    RIG_OK(rig_start(r));
    const kiln_gles_state_desc desc = {
        .topology = GL_LINES, .clockwise = true, .depth_bias_slope = 1};
    const kiln_pipeline pipeline = fixture_warm(r, "pushed", desc);
    tap = (gl_tap){.on_draw = expect_dynamic_results};
    GPU_CALL(r->g, begin_pass, r->target, true);
    fixture_cover(r, pipeline, &material);
    rig_finish(r);
    assert_int_equal(tap.draws, 1);
    assert_int_equal(rig_color(r, 27, 0), 9);
}

/* Submits what the test has set through the state cache, and begins afresh. */
static void expect_unrecorded(rig *r, const char *words) {
    expect_refusal(kiln_gles_encoder_submit(host_of(r)->encoder, &r->error), &r->error,
                   KILN_ERROR_ARGUMENT, words);
    kiln_gles_encoder_begin(host_of(r)->encoder, r->g->state);
}

static void what_gl_cannot_bind_is_an_error(void **state) {
    rig *r = *state;
    kiln_state *cache = r->g->state;
    const kiln_layout layout = {0};
    start_with_tile(r, (gpu_state){0});
    GPU_CALL(r->g, begin_pass, r->target, true);
    kiln_state_set_group(cache, &layout, &(kiln_group){0});
    expect_unrecorded(r, "must point to a kiln_gles_group");
    kiln_state_set_vertex_buffer(cache, 16, &(kiln_buffer_range){.handle = 1});
    expect_unrecorded(r, "slot must be below 16");
    kiln_state_set_index_buffer(cache, &(kiln_buffer_range){1, 2, 0}, KILN_INDEX_UINT32);
    expect_unrecorded(r, "a multiple of an index's size");
    kiln_state_set_push_constants(cache, &layout, &(kiln_push_constants){"1234", 2, 4, 0});
    expect_unrecorded(r, "whole words");
    kiln_state_set_push_constants(cache, &layout, &(kiln_push_constants){"1234", 256, 4, 0});
    expect_unrecorded(r, "within the first 256 bytes");
    kiln_state_set_dynamic(cache, &(kiln_dynamic){.kind = KILN_DYNAMIC_KIND_COUNT});
    expect_unrecorded(r, "must have a kiln_dynamic_kind");
    kiln_state_set_dynamic(cache, &(kiln_dynamic){KILN_DYNAMIC_DEPTH_BIAS, .depth_bias.clamp = 1});
    expect_unrecorded(r, "cannot clamp");

    /* The first problem is the one that is told. */
    const kiln_gles_binding bindings[] = {{0}, {0, GL_UNIFORM_BUFFER, .offset = 256}};
    const kiln_gles_group groups[] = {{bindings, 2}, {bindings + 1, 1}};
    kiln_state_set_group(cache, &layout, &(kiln_group){.handle = KILN_GLES_GROUP(&groups[0])});
    expect_unrecorded(r, "has no target");
    kiln_state_set_group(cache, &layout, &(kiln_group){.handle = KILN_GLES_GROUP(&groups[1])});
    expect_unrecorded(r, "has an offset, so it needs a size");

    fixture_cover(r, fixture_warm(r, "double", (kiln_gles_state_desc){0}), &(kiln_material){0});
    expect_unrecorded(r, "no graphics pipeline is bound");
}

int run_drawing_tests(void) {
    const struct CMUnitTest tests[] = {
        GLES_TEST(push_constants_become_uniforms),
        GLES_TEST(arrays_and_far_bindings_get_points_of_their_own),
        GLES_TEST(source_for_es_3_draws),
        GLES_TEST(a_compute_program_runs),
        GLES_TEST(a_deleted_buffers_name_is_bound_again),
        GLES_TEST(a_dynamic_front_face_turns_for_mirrored_draws),
        GLES_TEST(stencil_state_and_its_reference_apply),
        GLES_TEST(a_recording_can_be_submitted_again),
        GLES_TEST(what_cannot_be_drawn_is_an_error),
        GLES_TEST(a_run_of_draws_becomes_one_multi_draw),
        GLES_TEST(every_kind_of_dynamic_state_is_in_force_at_the_draw),
        GLES_TEST(what_gl_cannot_bind_is_an_error)};
    return cmocka_run_group_tests_name("drawing", tests, NULL, NULL);
}
