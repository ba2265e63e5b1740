/* Linking, priming and program binaries. */
#include "gles/fixture.h"

static const kiln_gles_blend additive = {GL_ONE, GL_ONE, GL_ONE, GL_ONE, 0, 0};

static void states_share_a_program_and_each_is_primed_as_it_is(void **state) {
    rig *r = *state;
    RIG_OK(rig_start(r));
    const uint32_t program = kiln_gles_program(fixture_warm(r, "old", (kiln_gles_state_desc){0}));
    assert_true(tap.draws == 1 && !tap.blended && tap.depth_tested);
    assert_true(tap.red_bits == 8 && tap.samples == 0);
    const kiln_pipeline other = fixture_warm(
        r, "old",
        (kiln_gles_state_desc){.color_formats = {GL_RGB10_A2}, .samples = 4, .blend = &additive});
    assert_true(tap.draws == 2 && tap.blended && !tap.depth_tested);
    assert_true(tap.red_bits == 10 && tap.samples == 4);
    assert_int_equal(kiln_gles_program(other), program);
    fixture_warm(r, "old", (kiln_gles_state_desc){.skip_priming = true});
    assert_true(tap.draws == 2 && stats_of(r).primed == 2 && stats_of(r).compiles == 1);
    for (int frame = 0; frame < 5; frame++)
        RIG_OK(rig_settle(r));
    assert_true(stats_of(r).pipelines == 1 && stats_of(r).programs == 1);
    RIG_OK(kiln_warmup_detach(r->warmup, &r->error));
    assert_int_equal(stats_of(r).programs, 0);
    assert_false(glIsProgram(program));
}

static void channels_are_masked_and_all_are_without_a_fragment_stage(void **state) {
    rig *r = *state;
    RIG_OK(rig_start(r));
    fixture_warm(r, "old", (kiln_gles_state_desc){.masked_channels = 2});
    assert_memory_equal(tap.channels, ((GLboolean[]){1, 0, 1, 1}), 4);
    fixture_warm(r, "shadow", (kiln_gles_state_desc){0});
    assert_memory_equal(tap.channels, ((GLboolean[]){0, 0, 0, 0}), 4);
}

static void the_worked_example_warms(void **state) {
    rig *r = *state;
    const kiln_gles_attribute attributes[] = {{0, 0, 0, .components = 3},
                                              {1, 0, 12, .components = 3},
                                              {2, 0, 24, .components = 2},
                                              {3, 0, 32, 4, GL_UNSIGNED_BYTE, .normalized = true}};
    const kiln_gles_state_desc desc = {.vertex_buffers = &(kiln_gles_vertex_buffer){.stride = 36},
                                       .vertex_buffer_count = 1,
                                       .attributes = attributes,
                                       .attribute_count = 4};
    RIG_OK(rig_start(r));
    rig_warm_worked_example(r, EXAMPLE_PACK, fixture_item(r, "old", desc).state);
    assert_int_equal(tap.draws, 32);
}

static kiln_item broken_item(rig *r) {
    const kiln_gles_vertex_buffer buffer = {16, false};
    const kiln_gles_attribute attributes[] = {{0, .components = 2}, {1, .components = 4}};
    kiln_item item =
        fixture_item(r, "old",
                     (kiln_gles_state_desc){.constants = &(kiln_gles_constant){0, "oops"},
                                            .constant_count = 1,
                                            .vertex_buffers = &buffer,
                                            .vertex_buffer_count = 1,
                                            .attributes = attributes,
                                            .attribute_count = 2});
    item.variant = host_variant(r->pack.pack, "tile", NULL);
    return item;
}

static void no_frame_waits_for_a_link(void **state) {
    rig *r = *state;
    kiln_progress progress;
    tap.links_are_slow = true;
    RIG_OK(rig_start(r));
    const kiln_item items[] = {rig_plain_item(r, 1), broken_item(r), rig_plain_item(r, 2)};
    RIG_OK(rig_begin(r, r->pack.pack, items, 3));
    for (int frame = 0; frame < 8; frame++)
        RIG_OK(kiln_warmup_frame(r->warmup, KILN_UNLIMITED, NULL, &r->error));
    assert_true(stats_of(r).compiles == 3 && tap.link_queries == 0 && tap.draws == 0);
    tap.links_are_slow = false;
    RIG_OK(rig_settle(r) && kiln_catalog_progress(r->catalog, r->ticket, &progress, &r->error));
    assert_true(progress.warmed == 2 && progress.failed == 1 && tap.draws == 2);
    assert_false(kiln_catalog_check(r->catalog, r->ticket, 1, &r->error));
    rig_expect_error(r, KILN_ERROR_COMPILE, "the fragment stage did not compile");
    rig_expect_error(r, KILN_ERROR_COMPILE, "oops");

    /* A wait does wait; and the last item is still linking when the rig closes. */
    tap.links_are_slow = true;
    const kiln_item later[] = {rig_plain_item(r, 3), rig_plain_item(r, 4)};
    RIG_OK(rig_warm(r, r->pack.pack, later, 1));
    assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, 3));
    RIG_OK(rig_begin(r, r->pack.pack, later, 2));
    for (int frame = 0; frame < 2; frame++)
        RIG_OK(kiln_warmup_frame(r->warmup, KILN_UNLIMITED, NULL, &r->error));
}

static void the_frame_that_primes_is_not_the_first_ready_one(void **state) {
    rig *r = *state;
    tap.links_are_slow = true;
    RIG_OK(rig_start(r));
    const kiln_item item = rig_item(r, "", (gpu_state){.skip_priming = true});
    RIG_OK(rig_begin(r, r->pack.pack, &item, 1));
    for (int frame = 0; frame < 4; frame++) {
        tap.links_are_slow = frame < 2;
        RIG_OK(kiln_warmup_frame(r->warmup, KILN_UNLIMITED, NULL, &r->error));
        assert_int_equal(tap.link_queries, frame >= 2);
        assert_int_equal(kiln_catalog_table(r->catalog)->live, frame == 3);
    }
}

static void a_retry_compiles_again(void **state) {
    rig *r = *state;
    RIG_OK(rig_start(r));
    const kiln_item item = broken_item(r);
    assert_false(rig_warm(r, r->pack.pack, &item, 1));
    RIG_OK(kiln_catalog_retry(r->catalog, r->ticket, 0, &r->error));
    assert_false(kiln_catalog_wait(r->catalog, r->ticket, KILN_UNLIMITED, &r->error));
    rig_expect_error(r, KILN_ERROR_COMPILE, "oops");
    assert_int_equal(stats_of(r).compiles, 2);
}

static void a_format_that_cannot_be_drawn_into_fails_the_item(void **state) {
    rig *r = *state;
    RIG_OK(rig_start(r));
    const kiln_item item =
        fixture_item(r, "old", (kiln_gles_state_desc){.color_formats = {GL_RGB9_E5}});
    assert_false(rig_warm(r, extras.pack, &item, 1));
    rig_expect_error(r, KILN_ERROR_UNSUPPORTED, "formats: 0x8c3d");
    assert_int_equal(glGetError(), GL_NO_ERROR);
    host_of(r)->errors = 0; /* debug output saw the attempt */
}

static kiln_gles_stats run_once(rig *r) {
    tap.binaries_offered = 0;
    RIG_OK(rig_start(r));
    const kiln_item item = rig_plain_item(r, 7);
    RIG_OK(rig_warm(r, r->pack.pack, &item, 1));
    assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, 7));
    const kiln_gles_stats stats = stats_of(r);
    assert_true(stats.features & KILN_GLES_BINARIES);
    assert_int_equal(stats.compiles + stats.binary_hits, 1);
    rig_stop(r);
    return stats;
}

static void binaries_hit_after_a_restart_or_give_way_to_the_source(void **state) {
    rig *r = *state;
    rig_shelf shelf = {0};
    r->warming.storage = rig_storage(&shelf);
    assert_int_equal(run_once(r).compiles, 1);
    assert_int_equal(run_once(r).binary_hits, 1);

    tap.refuses_binaries = true;
    const kiln_gles_stats refused = run_once(r);
    assert_true(refused.binaries_refused == 1 && refused.compiles == 1);
    tap.refuses_binaries = false;
    assert_int_equal(run_once(r).binary_hits, 1);

    for (uint32_t i = 0; i < shelf.count; i++)
        shelf.entries[i].data[shelf.entries[i].size / 2] ^= 1;
    assert_true(run_once(r).compiles == 1 && tap.binaries_offered == 0);

    tap.version = "OpenGL ES 3.2 from a newer driver";
    assert_true(run_once(r).compiles == 1 && tap.binaries_offered == 0);
    assert_int_equal(run_once(r).binary_hits, 1);
    assert_int_equal(shelf.count, 2); /* one binary, and the costs */
    rig_shelf_free(&shelf);
}

static void wrong_states_are_refused_by_name(void **state) {
    rig *r = *state;
    const kiln_gles_vertex_buffer buffer = {16, false};
#define INPUT(...)                                                                                 \
    .vertex_buffers = &buffer, .vertex_buffer_count = 1,                                           \
    .attributes = &(kiln_gles_attribute){__VA_ARGS__}, .attribute_count = 1
    const struct {
        kiln_gles_state_desc desc;
        const char *words;
    } cases[] = {
        {{INPUT(16, .components = 1)}, "location 16"},
        {{INPUT(0, 1, .components = 1)}, "needs a vertex buffer"},
        {{INPUT(0, 0, 2048, .components = 1)}, "an offset below 2048"},
        {{INPUT(0, .components = 5)}, "1 to 4 components"},
        {{INPUT(0, .components = 3, .type = GL_INT_2_10_10_10_REV)}, "4 if they are packed"},
        {{INPUT(0, .components = 1, .type = GL_UNSIGNED_INT_2_10_10_10_REV)},
         "4 if they are packed"},
        {{.vertex_buffer_count = 1}, "1 vertex buffers, but points to none"},
        {{.constant_count = 1}, "1 constants, but points to none"},
        {{.prime_group_count = 1}, "1 prime groups, but points to none"},
        {{.stencil_front = &(kiln_gles_stencil){GL_KEEP, .pass = GL_KEEP}}, "not a comparison"},
        {{.constants = &(kiln_gles_constant){4, "1\n2"}, .constant_count = 1}, "constant 4"},
        {{.constants = &(kiln_gles_constant){5, "123456789012345678901"}, .constant_count = 1},
         "constant 5"},
        {{INPUT(0, .components = 1, .integer = true)}, "integer type"},
        {{INPUT(0, .components = 1, .type = GL_RGBA)}, "has a type"},
        {{.attribute_count = 1}, "points to none"},
        {{.topology = GL_BACK}, "not a topology"},
        {{.cull_mode = GL_CW}, "not a cull mode"},
        {{.depth_compare = GL_KEEP}, "not a comparison"},
        {{.blend = &(kiln_gles_blend){.source_color = GL_MIN}}, "not a blend factor"},
        {{.blend = &(kiln_gles_blend){.alpha_equation = GL_ONE}}, "not a blend equation"},
        {{.stencil_back = &(kiln_gles_stencil){GL_LESS, .pass = 2}}, "stencil operation"},
        {{.constants = &(kiln_gles_constant){3, NULL}, .constant_count = 1}, "constant 3"}};
    RIG_OK(rig_start(r));
    for (uint32_t i = 0, id; i < HOST_COUNT(cases); i++) {
        assert_false(kiln_gles_add_state(host_of(r)->backend, &cases[i].desc, &id, &r->error));
        rig_expect_error(r, KILN_ERROR_ARGUMENT, cases[i].words);
    }
    kiln_item item =
        fixture_item(r, "old", (kiln_gles_state_desc){INPUT(0, 0, 0, 2, GL_INT, .integer = true)});
    item.variant = host_variant(r->pack.pack, "tile", NULL);
    assert_false(rig_warm(r, r->pack.pack, &item, 1));
    rig_expect_error(r, KILN_ERROR_ARGUMENT, "location 0 as vec2");
}

static void a_context_that_will_not_do_is_named(void **state) {
    rig *r = *state;
    const kiln_gles_desc *desc = &host_of(r)->desc;
    tap.version = "OpenGL ES 2.0";
    assert_null(kiln_gles_create(desc, &r->error));
    rig_expect_error(r, KILN_ERROR_UNSUPPORTED, "OpenGL ES 2.0");
    tap = (gl_tap){.missing = "glFenceSync"};
    assert_null(kiln_gles_create(desc, &r->error));
    rig_expect_error(r, KILN_ERROR_UNSUPPORTED, "no glFenceSync");
    assert_null(kiln_gles_create(&(kiln_gles_desc){0}, &r->error));
    rig_expect_error(r, KILN_ERROR_ARGUMENT, "get_proc_address");

    tap = (gl_tap){.missing = "glGetString"};
    assert_null(kiln_gles_create(desc, &r->error));
    rig_expect_error(r, KILN_ERROR_ARGUMENT, "no glGetString");

    tap = (gl_tap){.version = "OpenGL ES 3.0"};
    RIG_OK(rig_start(r));
    const kiln_item item = fixture_item(r, "double", (kiln_gles_state_desc){0});
    assert_false(rig_warm(r, extras.pack, &item, 1));
    rig_expect_error(r, KILN_ERROR_UNSUPPORTED, "needs OpenGL ES 3.1");
}

static void every_shape_of_texture_is_primed_and_left_bound(void **state) {
    static const GLenum shapes[][2] = {
        {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D},
        {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY},
        {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP},
        {GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY},
        {GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE},
        {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY},
        {GL_TEXTURE_BUFFER, GL_TEXTURE_BINDING_BUFFER}};
    rig *r = *state;
    GLuint textures[HOST_COUNT(shapes)];
    uint32_t units[HOST_COUNT(shapes)];
    RIG_OK(rig_start(r));
    glGenTextures(HOST_COUNT(shapes), textures);
    for (uint32_t i = 0; i < HOST_COUNT(shapes); i++) {
        const kiln_gles_binding binding = {i, .target = shapes[i][0]};
        RIG_OK(kiln_gles_binding_point(host_of(r)->backend, 0, &binding, &units[i], &r->error));
        glActiveTexture(GL_TEXTURE0 + units[i]);
        glBindTexture(shapes[i][0], textures[i]);
    }
    const GLuint program = kiln_gles_program(fixture_warm(r, "shapes", (kiln_gles_state_desc){0}));
    assert_int_equal(tap.draws, 1);
    for (uint32_t i = 0; i < HOST_COUNT(shapes); i++) {
        GLint unit, bound;
        glGetUniformiv(program, glGetUniformLocation(program, (char[]){'t', (char)('0' + i), 0}),
                       &unit);
        assert_int_equal(unit, units[i]);
        glActiveTexture(GL_TEXTURE0 + units[i]);
        glGetIntegerv(shapes[i][1], &bound);
        assert_int_equal(bound, textures[i]);
    }
}

static void integer_and_packed_attributes_and_other_rare_state_are_primed(void **state) {
    rig *r = *state;
    kiln_gles_attribute attributes[] = {{0, 0, 0, 2, GL_UNSIGNED_SHORT, .integer = true},
                                        {1, 0, 4, 4, .type = GL_INT_2_10_10_10_REV},
                                        {2, 0, 8, 2, .type = GL_HALF_FLOAT},
                                        {3, 0, 12, 1, .type = GL_FIXED}};
    const kiln_gles_blend blend = {GL_CONSTANT_COLOR, GL_ONE, GL_ONE, GL_ONE, 0, 0};
    kiln_gles_state_desc desc = {.color_formats = {GL_RGBA8},
                                 .vertex_buffers = &(kiln_gles_vertex_buffer){.stride = 16},
                                 .vertex_buffer_count = 1,
                                 .attributes = attributes,
                                 .attribute_count = 4,
                                 .points = true,
                                 .depth_bias_constant = 1,
                                 .blend = &blend};
    RIG_OK(rig_start(r));
    for (uint32_t i = 1; i <= 2; i++) {
        desc.depth_stencil_format = i == 1 ? GL_DEPTH24_STENCIL8 : GL_DEPTH32F_STENCIL8;
        fixture_warm(r, "numbers", desc);
        assert_true(tap.draws == i && tap.blended && tap.depth_tested);
    }
    attributes[0].integer = false;
    kiln_item item = fixture_item(r, "numbers", desc);
    assert_false(rig_warm(r, extras.pack, &item, 1));
    rig_expect_error(r, KILN_ERROR_ARGUMENT,
                     "location 0 as uvec2, so its attribute must be `integer`");
    attributes[1].location = 0;
    assert_false(kiln_gles_add_state(host_of(r)->backend, &desc, &item.state, &r->error));
    rig_expect_error(r, KILN_ERROR_ARGUMENT, "location 0 is repeated");
}

static void what_is_past_a_limit_fails_its_item(void **state) {
    static const char *const cases[][2] = {
        {"PAST=PUSH", "push constants take 272 bytes, and at most 256"},
        {"PAST=NAME", "bytes long"},
        {"PAST=POINTS", "one more than the context's"}};
    rig *r = *state;
    RIG_OK(rig_start(r));
    kiln_gles *gles = host_of(r)->backend;
    for (uint32_t set = 1, point; kiln_gles_binding_point(
             gles, set, &(kiln_gles_binding){.target = GL_TEXTURE_2D}, &point, NULL);)
        set++;
    kiln_item item = fixture_item(r, "old", (kiln_gles_state_desc){0});
    for (uint32_t i = 0; i < HOST_COUNT(cases); i++) {
        item.variant = host_variant(extras.pack, "limits", cases[i][0]);
        expect_refusal(rig_warm(r, extras.pack, &item, 1), &r->error, KILN_ERROR_LIMIT,
                       cases[i][1]);
    }
    const kiln_gles_state_desc desc = {.prime_groups = &(kiln_group){.slot = 8},
                                       .prime_group_count = 1};
    expect_refusal(kiln_gles_add_state(gles, &desc, &item.state, &r->error), &r->error,
                   KILN_ERROR_LIMIT, "slot 8 is not below 8");
}

/* WebGL has no binaries, and its fences can only be asked after. */
static void a_webgl_context_warms_in_frames_and_in_a_wait(void **state) {
    rig *r = *state;
    rig_shelf shelf = {0};
    r->warming.storage = rig_storage(&shelf);
    tap.version = "OpenGL ES 3.0 (WebGL 2.0)";
    RIG_OK(rig_start(r));
    assert_false(stats_of(r).features & KILN_GLES_BINARIES);
    for (uint32_t blue = 1; blue <= 2; blue++) {
        const kiln_item item = rig_plain_item(r, blue);
        RIG_OK(blue == 1 ? rig_warm(r, r->pack.pack, &item, 1)
                         : rig_begin(r, r->pack.pack, &item, 1) && rig_settle(r));
        assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, blue));
    }
    rig_stop(r);
    rig_shelf_free(&shelf);
}

static void a_feature_whose_function_is_missing_is_done_without(void **state) {
    rig *r = *state;
    tap.missing = "glDrawArraysInstancedBaseInstanceEXT";
    host_of(r)->desc.without = 0;
    RIG_OK(rig_start(r));
    assert_false(stats_of(r).features & KILN_GLES_BASE_INSTANCE);
    const kiln_item item = rig_plain_item(r, 7);
    RIG_OK(rig_warm(r, r->pack.pack, &item, 1));
    assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, 7));
}

int run_program_tests(void) {
    const struct CMUnitTest tests[] = {
        GLES_TEST(states_share_a_program_and_each_is_primed_as_it_is),
        GLES_TEST(channels_are_masked_and_all_are_without_a_fragment_stage),
        GLES_TEST(the_worked_example_warms),
        GLES_TEST(no_frame_waits_for_a_link),
        GLES_TEST(the_frame_that_primes_is_not_the_first_ready_one),
        GLES_TEST(a_retry_compiles_again),
        GLES_TEST(a_format_that_cannot_be_drawn_into_fails_the_item),
        GLES_TEST(binaries_hit_after_a_restart_or_give_way_to_the_source),
        GLES_TEST(wrong_states_are_refused_by_name),
        GLES_TEST(a_context_that_will_not_do_is_named),
        GLES_TEST(every_shape_of_texture_is_primed_and_left_bound),
        GLES_TEST(integer_and_packed_attributes_and_other_rare_state_are_primed),
        GLES_TEST(what_is_past_a_limit_fails_its_item),
        GLES_TEST(a_webgl_context_warms_in_frames_and_in_a_wait),
        GLES_TEST(a_feature_whose_function_is_missing_is_done_without)};
    return cmocka_run_group_tests_name("programs", tests, NULL, NULL);
}
