/* The draw list through a real encoder. Every expected colour is worked out, not recorded. */
#include "conformance/suite.h"

static void start_with(rig *r, const char *features, const gpu_state *states, uint32_t count) {
    kiln_item items[4];
    RIG_OK(rig_start(r));
    for (uint32_t i = 0; i < count; i++)
        items[i] = rig_item(r, features, states[i]);
    RIG_OK(rig_warm(r, r->pack.pack, items, count));
}

/* Every quarter of every cell gets a draw, by chance, so all kinds of batch follow each other. */
static void batches_draw_what_single_draws_do(void **state) {
    rig *r = *state;
    start_with(r, "", (const gpu_state[]){{.constant = 0}, {.constant = 1}}, 2);
    for (uint64_t round = 0; round < 6; round++) {
        uint32_t expected[RIG_CELLS * RIG_SHAPES];
        uint64_t seed = round / 2;
        for (uint32_t i = 0; i < HOST_COUNT(expected); i++) {
            const uint32_t dice = (uint32_t)test_random(&seed);
            const kiln_draw draw = {.pipeline = dice % 2,
                                    .material = dice / 2 % RIG_MATERIALS,
                                    .mesh = dice / 8 % RIG_GEOMETRIES * RIG_SHAPES + i % RIG_SHAPES,
                                    .depth = (float)(dice >> 16)};
            rig_add(r, i / RIG_SHAPES, draw);
            expected[i] = RIG_COLOR(draw.material, draw.pipeline);
        }
        rig_draw(r, (kiln_pass){.unbatched = round % 2});
        for (uint32_t i = 0; i < HOST_COUNT(expected); i++)
            assert_int_equal(rig_color(r, i / RIG_SHAPES, i % RIG_SHAPES), expected[i]);
        assert_true(round % 2
                        ? r->stats.commands == HOST_COUNT(expected)
                        : r->stats.commands <= 2 * RIG_MATERIALS * RIG_GEOMETRIES * RIG_SHAPES);
    }
}

static void the_instance_index_counts_the_first_instance(void **state) {
    rig *r = *state;
    start_with(r, "BY_INDEX", &(gpu_state){.constant = 5}, 1);
    for (int frame = 0; frame < 2; frame++) {
        for (uint32_t i = 0; i < 60; i++)
            rig_add(r, 63, (kiln_draw){.mesh = i / 5});
        rig_draw(r, (kiln_pass){0});
        assert_int_equal(r->stats.commands, 12);
        for (uint32_t i = 0; i < RIG_CELLS * RIG_SHAPES; i++) {
            const uint32_t cell = i / RIG_SHAPES, shape = i % RIG_SHAPES;
            const bool drawn = cell < 60 && shape == cell / 5 % RIG_SHAPES;
            assert_int_equal(rig_color(r, cell, shape), drawn ? RIG_COLOR(0, 5) : 0);
        }
    }
}

static void instances_that_fill_their_buffers_exactly_are_all_drawn(void **state) {
    enum {
        CAPACITY = 16
    };
    rig *r = *state;
    kiln_instance_buffer buffers[RIG_CELLS / CAPACITY];
    start_with(r, "", &(gpu_state){.constant = 5}, 1);
    for (uint32_t i = 0; i < HOST_COUNT(buffers); i++) {
        const size_t size = CAPACITY * sizeof(rig_instance);
        buffers[i] = (kiln_instance_buffer){r->instances.memory + i * size,
                                            .vertex_buffer = {r->instances.handle, i * size, size}};
    }
    for (uint32_t cell = 0; cell < RIG_CELLS; cell++)
        rig_add(r, cell, (kiln_draw){.mesh = 3});
    kiln_instances instances = {
        .buffers = buffers, .buffer_count = HOST_COUNT(buffers), .capacity = CAPACITY};
    rig_draw(r, (kiln_pass){.instances = &instances});
    assert_int_equal(r->stats.commands, HOST_COUNT(buffers));
    for (uint32_t cell = 0; cell < RIG_CELLS; cell++)
        assert_int_equal(rig_color(r, cell, 3), RIG_COLOR(0, 5));
}

static void a_mirrored_instance_needs_the_other_winding(void **state) {
    rig *r = *state;
    start_with(r, "", (const gpu_state[]){{.cull = true}, {.cull = true, .clockwise = true}}, 2);
    for (uint32_t cell = 0; cell < 8; cell++)
        rig_add(r, cell, (kiln_draw){.pipeline = cell / 4, .mirrored = cell % 2});
    rig_draw(r, (kiln_pass){0});
    assert_int_equal(r->stats.commands, 4);
    for (uint32_t cell = 0; cell < 8; cell++)
        assert_int_equal(rig_color(r, cell, cell % 2), cell / 4 == cell % 2 ? RIG_COLOR(0, 0) : 0);
}

static void depth_and_blending_follow_each_pipeline(void **state) {
    rig *r = *state;
    start_with(r, "",
               (const gpu_state[]){{.constant = 40},
                                   {.constant = 80, .depth = GPU_NOT_BEHIND, .blend = true},
                                   {.constant = 120}},
               3);
    for (uint32_t cell = 0; cell < 3; cell++)
        rig_add(r, cell, (kiln_draw){0});
    *rig_add(r, 0, (kiln_draw){.pipeline = 1}) = (rig_instance){0, 1, 0.75f, 0.5f};
    *rig_add(r, 1, (kiln_draw){.pipeline = 1}) = (rig_instance){1, 1, 0.25f, 0.5f};
    *rig_add(r, 2, (kiln_draw){.pipeline = 1}) = (rig_instance){2, 1, 0.125f, 0.5f};
    *rig_add(r, 2, (kiln_draw){.pipeline = 2}) = (rig_instance){2, 1, 0.25f, 0.5f};
    rig_draw(r, (kiln_pass){0});
    assert_int_equal(rig_color(r, 0, 0), RIG_COLOR(0, 40));
    assert_in_range(rig_color(r, 1, 0) & 255, 59, 61);
    assert_int_equal(rig_color(r, 2, 0), RIG_COLOR(0, 120));
}

static void transparent_draws_at_one_depth_keep_their_order(void **state) {
    rig *r = *state;
    start_with(r, "", &(gpu_state){.depth = GPU_NOT_BEHIND, .blend = true}, 1);
    for (int frame = 0; frame < 3; frame++) {
        for (uint32_t i = 0; i < 3 * RIG_CELLS; i++)
            rig_add(r, i / 3, (kiln_draw){.material = (i + i / 3) % 3, .depth = 2, .layer = 1});
        rig_draw(r, (kiln_pass){0});
        for (uint32_t cell = 0; cell < RIG_CELLS; cell++)
            assert_int_equal(rig_color(r, cell, 0), RIG_COLOR((cell + 2) % 3, 0));
    }
}

/* The viewport moves the grid two cells to the right, and the scissor keeps rows 1 and 2. */
static void the_viewport_and_the_scissor_hold_across_pipelines(void **state) {
    rig *r = *state;
    const kiln_dynamic dynamic[] = {
        {KILN_DYNAMIC_VIEWPORT, .viewport = {16, 0, RIG_SIZE, RIG_SIZE, 0, 1}},
        {KILN_DYNAMIC_SCISSOR, .scissor = {0, 8, RIG_SIZE, 16}}};
    start_with(r, "", (const gpu_state[]){{.constant = 0}, {.constant = 1}}, 2);
    for (uint32_t cell = 0; cell < RIG_CELLS; cell++)
        rig_add(r, cell, (kiln_draw){.pipeline = cell % 2});
    rig_draw(r, (kiln_pass){.shared = {.dynamic = dynamic, .dynamic_count = 2}});
    for (uint32_t cell = 0; cell < RIG_CELLS; cell++) {
        const bool drawn = cell >= 8 && cell < 24 && cell % 8 >= 2;
        assert_int_equal(rig_color(r, cell, 0), drawn ? RIG_COLOR(0, cell % 2) : 0);
    }
    assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, 0));
    assert_int_equal(rig_color(r, 13, 0), 0);
}

/* The first range ends before the second shape's corners, so it must be bound again. */
static void the_same_buffer_with_another_size_is_bound_again(void **state) {
    rig *r = *state;
    start_with(r, "", &(gpu_state){.constant = 5}, 1);
    for (uint32_t i = 0; i < 2; i++) {
        const kiln_buffer_range range = {r->vertices.handle, RIG_SPELT_OUT, 48 + 48 * i};
        const kiln_geometry geometry = {&range, .vertex_buffer_count = 1};
        RIG_OK(kiln_draw_list_set_geometry(r->list, 10 + i, &geometry, &r->error));
        RIG_OK(
            kiln_draw_list_set_mesh(r->list, 20 + i, &(kiln_mesh){10 + i, 6 * i, 6, 0}, &r->error));
        rig_add(r, 0, (kiln_draw){.mesh = 20 + i});
    }
    rig_draw(r, (kiln_pass){0});
    assert_int_equal(r->stats.sets.applied[KILN_STATE_VERTEX_BUFFER], 3);
    assert_int_equal(rig_color(r, 0, 0), RIG_COLOR(0, 5));
    assert_int_equal(rig_color(r, 0, 1), RIG_COLOR(0, 5));
}

int suite_run_drawing(void) {
    const struct CMUnitTest tests[] = {
        SUITE_TEST(batches_draw_what_single_draws_do),
        SUITE_TEST(the_instance_index_counts_the_first_instance),
        SUITE_TEST(instances_that_fill_their_buffers_exactly_are_all_drawn),
        SUITE_TEST(a_mirrored_instance_needs_the_other_winding),
        SUITE_TEST(depth_and_blending_follow_each_pipeline),
        SUITE_TEST(transparent_draws_at_one_depth_keep_their_order),
        SUITE_TEST(the_viewport_and_the_scissor_hold_across_pipelines),
        SUITE_TEST(the_same_buffer_with_another_size_is_bound_again)};
    return cmocka_run_group_tests_name("drawing", tests, NULL, NULL);
}
