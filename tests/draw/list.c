/* The draw list's promises, one case each. random.c checks them all together. */
#include "draw/rig.h"

#include <math.h>
#include <string.h>

#define EXAMPLE_DRAWS 200000

static kiln_draw *example_draws(uint32_t ids, uint16_t layer) {
    kiln_draw *draws = test_calloc(EXAMPLE_DRAWS, sizeof *draws);
    uint64_t seed = 1;
    for (uint32_t i = 0; i < EXAMPLE_DRAWS; i++) {
        draws[i] = (kiln_draw){.object = i, .depth = (float)pick(&seed, 1000), .layer = layer};
        draws[i].pipeline = pick(&seed, ids);
        draws[i].material = pick(&seed, ids);
        draws[i].mesh = pick(&seed, ids);
        draws[i].key = test_random(&seed);
    }
    return draws;
}

/* Four sets a draw are asked for. Returns the share that went, in percent. */
static double percent_skipped(bool own_buffers, kiln_order order, kiln_draw_stats *stats) {
    rig *r = rig_create(&(rig_desc){256, own_buffers, 1, EXAMPLE_DRAWS});
    kiln_draw *draws = example_draws(256, (uint16_t)order);
    rig_record(r, draws, EXAMPLE_DRAWS);
    assert_true(rig_encode(r));
    *stats = r->stats;
    uint64_t skipped = 0;
    for (int kind = 0; kind <= KILN_STATE_INDEX_BUFFER; kind++) {
        assert_int_equal(stats->sets.applied[kind], r->api.sets[kind]);
        assert_int_equal(stats->sets.applied[kind] + stats->sets.skipped[kind], EXAMPLE_DRAWS);
        skipped += stats->sets.skipped[kind];
    }
    test_free(draws);
    rig_destroy(r);
    return 100.0 * (double)skipped / (4 * EXAMPLE_DRAWS);
}

static void sorting_and_shared_buffers_remove_most_sets(void **unused) {
    (void)unused;
    kiln_draw_stats stats;
    percent_skipped(true, KILN_ORDER_SUBMISSION, &stats);
    for (int kind = 0; kind <= KILN_STATE_INDEX_BUFFER; kind++)
        assert_in_range(stats.sets.applied[kind], 199100, 199300);

    assert_true(percent_skipped(true, KILN_ORDER_STATE, &stats) >= 41);
    assert_int_equal(stats.sets.applied[KILN_STATE_PIPELINE], 256);
    assert_int_equal(kiln_draw_stats_worst_break(&stats), KILN_BREAK_GEOMETRY);
    assert_int_equal(stats.breaks[KILN_BREAK_MATERIAL] + 256, stats.sets.applied[KILN_STATE_GROUP]);

    assert_true(percent_skipped(false, KILN_ORDER_STATE, &stats) >= 90);
    assert_int_equal(stats.sets.applied[KILN_STATE_VERTEX_BUFFER], 1);
}

static void every_depth_has_its_place(void **unused) {
    (void)unused;
    static const float depths[] = {NAN,  1,    -0.0f,     INFINITY, -1,
                                   0.0f, -NAN, -INFINITY, 1e-42f,   1.0000001f};
    rig *r = rig_create(&(rig_desc){0});
    for (uint16_t layer = 0; layer < 3; layer++) {
        kiln_draw draws[COUNT(depths)];
        for (uint32_t i = 0; i < COUNT(depths); i++)
            draws[i] = (kiln_draw){.object = i, .depth = depths[i], .layer = layer};
        rig_record(r, draws, COUNT(draws));
        if (layer == KILN_ORDER_BACK_TO_FRONT)
            EXPECT_OBJECTS(r, 0, 6, 3, 9, 1, 8, 2, 5, 4, 7);
        else
            EXPECT_OBJECTS(r, 7, 4, 2, 5, 8, 1, 9, 3, 0, 6);
    }
    rig_destroy(r);
}

/* The longest key there is, in short runs of ties, takes three rounds to reach its last bit. */
static void the_last_bit_of_depth_counts_beside_the_largest_ids(void **unused) {
    (void)unused;
    enum {
        DRAWS = 5000,
        RUN = 50
    };
    const uint32_t last = KILN_MAX_PIPELINES - 1;
    rig *r = rig_create(&(rig_desc){.ids = DRAWS / RUN, .capacity = DRAWS});
    assert_true(kiln_draw_list_set_pipeline(r->list, last, &(kiln_draw_pipeline){0}, NULL));
    assert_true(kiln_draw_list_set_material(r->list, last, &(kiln_material){0}, NULL));
    assert_true(kiln_draw_list_set_mesh(r->list, last, &(kiln_mesh){0}, NULL));
    static kiln_draw draws[DRAWS];
    static uint32_t expected[DRAWS];
    for (uint32_t i = 0; i < DRAWS; i++) {
        const uint32_t object = i * 37 % DRAWS, run = object / RUN;
        const float depth = 100000 + (float)(object % RUN) / 128;
        draws[i] = (kiln_draw){.pipeline = run, .object = object, .depth = depth};
        expected[i] = i;
    }
    rig_record(r, draws, DRAWS);
    rig_expect(r, expected, DRAWS);

    /* Retained, two at a time trade places, and only their own runs are ordered again. */
    static kiln_draw_id ids[DRAWS];
    assert_true(kiln_draw_list_add(r->list, draws, DRAWS, ids, NULL));
    rig_record(r, NULL, 0);
    for (uint64_t frame = 0, seed = 1; frame < 40; frame++) {
        const uint32_t a = pick(&seed, DRAWS), b = pick(&seed, DRAWS);
        const kiln_draw traded[] = {draws[b], draws[a]};
        draws[a] = traded[0];
        draws[b] = traded[1];
        assert_true(
            kiln_draw_list_update(r->list, (kiln_draw_id[]){ids[a], ids[b]}, traded, 2, NULL));
        rig_record(r, NULL, 0);
        rig_expect(r, expected, DRAWS);
    }
    rig_destroy(r);
}

static void transparent_draws_at_equal_depth_keep_their_order_every_frame(void **unused) {
    (void)unused;
    rig *r = rig_create(&(rig_desc){0});
    kiln_draw draws[6];
    kiln_draw_id ids[4];
    for (uint32_t i = 0; i < 6; i++)
        draws[i] = (kiln_draw){3 - i % 4, i % 2, i % 3, i, 5, KILN_ORDER_BACK_TO_FRONT, false, 0};
    assert_true(kiln_draw_list_add(r->list, draws, 4, ids, NULL));
    for (uint32_t frame = 0; frame < 8; frame++) {
        draws[frame % 4].material = frame / 2;
        assert_true(kiln_draw_list_update(r->list, &ids[frame % 4], &draws[frame % 4], 1, NULL));
        rig_record(r, draws + 4, 2);
        EXPECT_OBJECTS(r, 0, 1, 2, 3, 4, 5);
    }
    /* The new draw gets the removed one's slot, but not its place. */
    assert_true(kiln_draw_list_remove(r->list, ids, 1, NULL));
    assert_true(kiln_draw_list_add(r->list, draws, 1, ids, NULL));
    rig_record(r, draws + 4, 2);
    EXPECT_OBJECTS(r, 1, 2, 3, 0, 4, 5);
    rig_destroy(r);
}

static void a_mirrored_instance_is_not_merged(void **unused) {
    (void)unused;
    const kiln_draw draws[] = {{.object = 0}, {.object = 1, .mirrored = true}, {.object = 2}};
    rig *r = rig_create(&(rig_desc){0});
    r->pass.shared.dynamic = &(kiln_dynamic){.kind = KILN_DYNAMIC_FRONT_FACE, .number = 1};
    r->pass.shared.dynamic_count = 1;
    rig_record(r, draws, 3);
    EXPECT_OBJECTS(r, 0, 2, 1);
    assert_int_equal(r->stats.calls, 2);
    assert_int_equal(r->stats.breaks[KILN_BREAK_MIRRORED], 1);
    assert_true(r->api.sights[1].front_face == 1 && r->api.sights[2].front_face == 0);
    rig_destroy(r);
}

static void dynamic_state_is_set_again_unless_the_traits_say_that_it_stays(void **unused) {
    (void)unused;
    rig *r = rig_create(&(rig_desc){0});
    r->pass.shared.dynamic = &(kiln_dynamic){.kind = KILN_DYNAMIC_SCISSOR};
    r->pass.shared.dynamic_count = 1;
    rig_record(r, (kiln_draw[]){{.pipeline = 0}, {.pipeline = 1}}, 2);
    assert_true(rig_encode(r));
    assert_int_equal(r->stats.sets.applied[KILN_STATE_DYNAMIC], 2);
    for (uint32_t i = 0; i < 2; i++) {
        const kiln_pipeline_binding api = model_pipeline(30 * i, KILN_BIND_GRAPHICS);
        const kiln_draw_pipeline pipeline = {.pipeline = {api.handle, api.layout.handle},
                                             .traits.dynamic = KILN_DYNAMIC_BIT(SCISSOR)};
        assert_true(kiln_draw_list_set_pipeline(r->list, i, &pipeline, NULL));
    }
    assert_true(rig_encode(r));
    assert_int_equal(r->stats.sets.applied[KILN_STATE_DYNAMIC], 1);
    rig_destroy(r);
}

static void a_multiple_of_the_capacity_is_all_drawn(void **unused) {
    (void)unused;
    rig *r = rig_create(&(rig_desc){0});
    uint32_t memory[3][4];
    kiln_instance_buffer buffers[3];
    kiln_draw draws[12];
    for (uint32_t i = 0; i < 12; i++) {
        buffers[i / 4] = (kiln_instance_buffer){memory[i / 4], .group = {500 + i / 4, 2, 0, NULL}};
        draws[i] = (kiln_draw){.object = i};
    }
    r->instances = (kiln_instances){.buffers = buffers, .buffer_count = 3, .capacity = 4};
    rig_record(r, draws, 12);
    EXPECT_OBJECTS(r, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
    assert_int_equal(r->stats.calls, 3);
    assert_int_equal(r->stats.breaks[KILN_BREAK_LIMIT], 2);
    rig_destroy(r);
}

/* Both are several chunks long. */
static void long_runs_and_long_batches_stay_whole(void **unused) {
    (void)unused;
    enum {
        DRAWS = 9000,
        MESHES = 3000
    };
    rig *r = rig_create(&(rig_desc){.ids = MESHES, .capacity = DRAWS});
    kiln_draw *draws = test_calloc(DRAWS, sizeof *draws);
    rig_record(r, draws, DRAWS);
    assert_true(rig_encode(r));
    assert_true(r->stats.draws == DRAWS && r->stats.commands == 1 && r->stats.calls == 1);

    for (uint32_t i = 0; i < DRAWS; i++)
        draws[i].mesh = i % MESHES;
    rig_record(r, draws, DRAWS);
    assert_true(rig_encode(r));
    assert_true(r->stats.commands == MESHES && r->stats.calls == 1 && r->stats.multi_draws == 1);

    r->api.max_multi_draw = 1000;
    assert_true(rig_encode(r));
    assert_true(r->stats.multi_draws == 3 && r->stats.breaks[KILN_BREAK_LIMIT] == 2);

    r->api.indirect_first_instance = false;
    assert_true(rig_encode(r));
    assert_true(r->stats.multi_draws == 0 && r->stats.breaks[KILN_BREAK_MESH] == MESHES - 1);

    r->api.instances = r->pass.instances = NULL;
    assert_true(rig_encode(r));
    assert_int_equal(r->stats.multi_draws, 3);
    test_free(draws);
    rig_destroy(r);
}

static void meshes_of_one_geometry_batch_whatever_their_ids(void **unused) {
    (void)unused;
    rig *r = rig_create(&(rig_desc){.ids = 64});
    kiln_draw draws[64];
    for (uint32_t i = 0; i < 64; i++) {
        assert_true(kiln_draw_list_set_mesh(r->list, i, &(kiln_mesh){i % 2, i, 3, 0}, NULL));
        draws[i] = (kiln_draw){.mesh = i};
    }
    rig_record(r, draws, 64);
    assert_true(rig_encode(r));
    assert_true(r->stats.calls == 2 && r->stats.breaks[KILN_BREAK_GEOMETRY] == 1);
    rig_destroy(r);
}

static void statistics_say_what_broke_batches(void **unused) {
    (void)unused;
    const kiln_draw draws[] = {{0},
                               {0},
                               {.material = 1},
                               {.material = 2},
                               {.material = 3},
                               {.pipeline = 1, .material = 3},
                               {.pipeline = 1, .material = 3, .layer = 1}};
    static const char expected[] = "7 draws, 6 commands, 6 calls (0 multi-draws)\n"
                                   "pipeline: 2 applied, 5 skipped\n"
                                   "group: 4 applied, 3 skipped\n"
                                   "vertex buffer: 1 applied, 6 skipped\n"
                                   "index buffer: 1 applied, 6 skipped\n"
                                   "batches broken most by material: 3 times\n";
    char text[512];
    rig *r = rig_create(&(rig_desc){0});
    assert_int_equal(kiln_draw_stats_worst_break(&r->stats), KILN_BREAK_COUNT);
    assert_null(kiln_break_name(KILN_BREAK_COUNT));
    rig_record(r, draws, COUNT(draws));
    assert_true(rig_encode(r));
    assert_true(r->stats.breaks[KILN_BREAK_PIPELINE] == 1 &&
                r->stats.breaks[KILN_BREAK_LAYER] == 1);
    assert_int_equal(kiln_draw_stats_format(&r->stats, text, sizeof text), strlen(expected));
    assert_string_equal(text, expected);
    assert_int_equal(kiln_draw_stats_format(&r->stats, text, 8), strlen(expected));
    assert_string_equal(text, "7 draws");
    assert_int_equal(kiln_draw_stats_format(&r->stats, NULL, 0), strlen(expected));
    kiln_draw_stats_format(&(kiln_draw_stats){.dropped = 2}, text, sizeof text);
    assert_string_equal(text, "0 draws, 0 commands, 0 calls (0 multi-draws), 2 dropped\n");
    rig_destroy(r);
}

static void steady_frames_allocate_nothing(void **unused) {
    (void)unused;
    enum {
        DRAWS = 5000,
        CHURN = 300
    };
    rig *r = rig_create(&(rig_desc){.capacity = 2 * DRAWS});
    kiln_draw *draws = example_draws(4, 0);
    kiln_draw_id *ids = test_calloc(DRAWS, sizeof *ids);
    size_t settled = 0;
    assert_true(kiln_draw_list_add(r->list, draws, DRAWS, ids, NULL));
    for (uint32_t frame = 0; frame < 60; frame++) {
        kiln_draw_id *chosen = ids + frame % 8 * 2 * CHURN;
        const kiln_material material = {.groups = &(kiln_group){1, 0, 1, &frame}, .group_count = 1};
        assert_true(kiln_draw_list_set_material(r->list, 0, &material, NULL));
        assert_true(kiln_draw_list_remove(r->list, chosen, CHURN, NULL));
        assert_true(kiln_draw_list_add(r->list, draws + frame, CHURN, chosen, NULL));
        assert_true(kiln_draw_list_update(r->list, chosen + CHURN, draws + frame, CHURN, NULL));
        rig_record(r, draws + 100 * frame, CHURN);
        assert_true(rig_encode(r));
        assert_int_equal(r->stats.draws, DRAWS + CHURN);
        settled = frame == 10 ? r->heap.allocations : settled;
    }
    assert_int_equal(r->heap.allocations, settled);
    test_free(ids);
    test_free(draws);
    rig_destroy(r);
}

/* The dearest case: retained, with keys, and with holes. */
static void a_draw_takes_under_64_bytes(void **unused) {
    (void)unused;
    rig *r = rig_create(&(rig_desc){0});
    kiln_draw *draws = example_draws(4, KILN_ORDER_KEY);
    kiln_draw_id *ids = test_calloc(EXAMPLE_DRAWS, sizeof *ids);
    assert_true(kiln_draw_list_add(r->list, draws, EXAMPLE_DRAWS, ids, NULL));
    for (size_t first = 0; first < EXAMPLE_DRAWS / 2; first += 10000) {
        assert_true(kiln_draw_list_sort(r->list, NULL));
        assert_true(kiln_draw_list_remove(r->list, ids + first, 10000, NULL));
        assert_true(kiln_draw_list_add(r->list, draws, 10000, ids + first, NULL));
    }
    assert_in_range(r->heap.live_bytes, 1, 64 * EXAMPLE_DRAWS);
    test_free(ids);
    test_free(draws);
    rig_destroy(r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_and_shared_buffers_remove_most_sets),
        cmocka_unit_test(every_depth_has_its_place),
        cmocka_unit_test(the_last_bit_of_depth_counts_beside_the_largest_ids),
        cmocka_unit_test(transparent_draws_at_equal_depth_keep_their_order_every_frame),
        cmocka_unit_test(a_mirrored_instance_is_not_merged),
        cmocka_unit_test(dynamic_state_is_set_again_unless_the_traits_say_that_it_stays),
        cmocka_unit_test(a_multiple_of_the_capacity_is_all_drawn),
        cmocka_unit_test(long_runs_and_long_batches_stay_whole),
        cmocka_unit_test(meshes_of_one_geometry_batch_whatever_their_ids),
        cmocka_unit_test(statistics_say_what_broke_batches),
        cmocka_unit_test(steady_frames_allocate_nothing),
        cmocka_unit_test(a_draw_takes_under_64_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
