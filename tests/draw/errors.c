/* Wrong calls to the draw list: each is refused by name, and the list goes on working. */
#include "draw/rig.h"

#include <string.h>

/* `r` is in scope. */
#define REFUSED(call, code, words) expect_refusal(call, &r->error, KILN_ERROR_##code, words)

static int set_up(void **state) {
    *state = rig_create(&(rig_desc){0});
    return 0;
}

static int tear_down(void **state) {
    rig *r = *state;
    rig_record(r, &(kiln_draw){.object = 7, .layer = 4, .key = UINT64_MAX}, 1);
    assert_true(rig_encode(r));
    assert_int_equal(r->api.sights[r->api.sight_count - 1].object, 7);
    rig_destroy(r);
    return 0;
}

static bool creates(rig *r, kiln_draw_list_desc desc) {
    kiln_draw_list *list = kiln_draw_list_create(&desc, &r->error);
    kiln_draw_list_destroy(list);
    return list != NULL;
}

static void wrong_lists(void **state) {
    rig *r = *state;
    static const kiln_order layers[KILN_MAX_LAYERS + 1] = {0, 9};
    REFUSED(creates(r, (kiln_draw_list_desc){.layers = layers, .layer_count = 257}), LIMIT, "257");
    REFUSED(creates(r, (kiln_draw_list_desc){.recorder_count = 257}), LIMIT, "recorders");
    REFUSED(creates(r, (kiln_draw_list_desc){.layer_count = 2}), ARGUMENT, "both");
    REFUSED(creates(r, (kiln_draw_list_desc){.layers = layers, .layer_count = 2}), ARGUMENT,
            "layer 1");
    REFUSED(creates(r, (kiln_draw_list_desc){.instructions = 9}), ARGUMENT, "kiln_instructions");
    assert_true(creates(r, (kiln_draw_list_desc){0}));
    assert_null(kiln_draw_list_recorder(r->list, 1));
}

static void ids_past_the_limits(void **state) {
    rig *r = *state;
    REFUSED(kiln_draw_list_set_pipeline(r->list, KILN_MAX_PIPELINES, NULL, &r->error), LIMIT,
            "pipeline 1048576");
    REFUSED(kiln_draw_list_set_material(r->list, KILN_MAX_MATERIALS, NULL, &r->error), LIMIT,
            "material 1048576");
    REFUSED(kiln_draw_list_set_geometry(r->list, KILN_MAX_GEOMETRIES, NULL, &r->error), LIMIT,
            "geometry 1048576");
    REFUSED(kiln_draw_list_set_mesh(r->list, UINT32_MAX, NULL, &r->error), LIMIT,
            "mesh 4294967295");
}

static bool sets_material(rig *r, kiln_material material) {
    return kiln_draw_list_set_material(r->list, 0, &material, &r->error);
}

static bool sets_geometry(rig *r, kiln_geometry geometry) {
    return kiln_draw_list_set_geometry(r->list, 0, &geometry, &r->error);
}

static void wrong_descriptions(void **state) {
    rig *r = *state;
    const kiln_group groups[] = {{.slot = 1}, {.slot = 1}, {.slot = 8}, {.offset_count = 1}};
    const kiln_dynamic dynamic[] = {{.kind = 1}, {.kind = 1}, {.kind = 99}};
    const kiln_draw_pipeline both = {.pipeline = {1, 1}, .table = &(kiln_pipeline_table){0}};
    REFUSED(kiln_draw_list_set_pipeline(r->list, 0, &both, &r->error), ARGUMENT, "give one");
    REFUSED(sets_material(r, (kiln_material){.group_count = 1}), ARGUMENT, "material 0 has");
    REFUSED(sets_material(r, (kiln_material){.groups = groups, .group_count = 2}), ARGUMENT,
            "repeated");
    REFUSED(sets_material(r, (kiln_material){.groups = groups + 2, .group_count = 1}), LIMIT,
            "slot 8");
    REFUSED(sets_material(r, (kiln_material){.groups = groups + 3, .group_count = 1}), ARGUMENT,
            "no offsets");
    REFUSED(sets_material(r, (kiln_material){.dynamic = dynamic, .dynamic_count = 2}), ARGUMENT,
            "kind 1");
    REFUSED(sets_material(r, (kiln_material){.dynamic = dynamic + 2, .dynamic_count = 1}), ARGUMENT,
            "kind 99");
    REFUSED(sets_material(r, (kiln_material){.push_constants = {"", 0, 3, 0}}), ARGUMENT,
            "multiples");
    REFUSED(sets_material(r, (kiln_material){.push_constants = {"", UINT32_MAX - 3, 8, 0}}), LIMIT,
            "256");
    REFUSED(sets_geometry(r, (kiln_geometry){.vertex_buffer_count = 17}), LIMIT, "17");
    REFUSED(sets_geometry(r, (kiln_geometry){.vertex_buffer_count = 1}), ARGUMENT, "no vertex");
    REFUSED(sets_geometry(r, (kiln_geometry){.index_buffer.handle = 1}), ARGUMENT, "UINT16");
    REFUSED(kiln_draw_list_set_mesh(r->list, 0, &(kiln_mesh){.geometry = 4}, &r->error), NOT_FOUND,
            "geometry 4");
}

static void draws_past_the_tables(void **state) {
    rig *r = *state;
    kiln_recorder *recorder = kiln_draw_list_recorder(r->list, 0);
    const kiln_draw draws[] = {
        {.object = 5}, {.pipeline = 4}, {.material = 1u << 20}, {.mesh = 9}, {.layer = 5}};
    kiln_draw_id ids[2];
    REFUSED(kiln_record(recorder, draws, 2, &r->error), ARGUMENT, "draw 1 names pipeline 4");
    REFUSED(kiln_record(recorder, draws + 2, 1, &r->error), ARGUMENT, "material 1048576");
    REFUSED(kiln_record(recorder, draws + 3, 1, &r->error), ARGUMENT, "mesh 9");
    REFUSED(kiln_record(recorder, draws + 4, 1, &r->error), ARGUMENT, "layer 5");
    REFUSED(kiln_draw_list_add(r->list, draws, 2, ids, &r->error), ARGUMENT, "draw 1");
    REFUSED(kiln_draw_list_update(r->list, ids, draws + 4, 1, &r->error), ARGUMENT, "layer 5");
    assert_true(kiln_draw_list_sort(r->list, NULL));
    EXPECT_OBJECTS(r, 5, 5);
}

static void stale_draw_ids(void **state) {
    rig *r = *state;
    const kiln_draw draw = {.object = 1};
    kiln_draw_id ids[4] = {{0, 0}, {77, 1}}, fresh;
    REFUSED(kiln_draw_list_update(r->list, ids, &draw, 1, &r->error), STALE, "id 0");
    assert_true(kiln_draw_list_add(r->list, &draw, 1, &ids[2], NULL));
    assert_true(kiln_draw_list_remove(r->list, &ids[2], 1, NULL));
    ids[3] = (kiln_draw_id){ids[2].slot, ids[2].generation + 1};
    for (int round = 0; round < 2; round++) { /* before and after the slot is used again */
        for (int i = 0; i < 4; i++) {
            REFUSED(kiln_draw_list_update(r->list, &ids[i], &draw, 1, &r->error), STALE, "removed");
            REFUSED(kiln_draw_list_move(r->list, &ids[i], &draw.depth, 1, &r->error), STALE,
                    "removed");
            REFUSED(kiln_draw_list_remove(r->list, &ids[i], 1, &r->error), STALE, "removed");
        }
        assert_true(kiln_draw_list_add(r->list, &draw, 1, &fresh, NULL));
    }
    assert_true(kiln_draw_list_sort(r->list, NULL));
    EXPECT_OBJECTS(r, 1, 1);
}

static void a_draw_stays_where_it_was_if_its_new_layer_has_no_room(void **state) {
    rig *r = *state;
    kiln_draw_id id;
    assert_true(kiln_draw_list_add(r->list, &(kiln_draw){.object = 1}, 1, &id, NULL));
    r->heap.fail_at = r->heap.allocations + 1;
    REFUSED(
        kiln_draw_list_update(r->list, &id, &(kiln_draw){.object = 2, .layer = 1}, 1, &r->error),
        MEMORY, "out of memory");
    assert_true(kiln_draw_list_sort(r->list, NULL));
    EXPECT_OBJECTS(r, 1);
}

static void an_id_stays_stale_when_generations_run_out(void **state) {
    rig *r = *state;
    kiln_draw_id first, id;
    assert_true(kiln_draw_list_add(r->list, &(kiln_draw){0}, 1, &first, NULL));
    uint32_t reuses = 0;
    for (id = first; id.slot == first.slot && reuses <= 1u << 23; reuses++)
        if (!kiln_draw_list_remove(r->list, &id, 1, NULL) ||
            !kiln_draw_list_add(r->list, &(kiln_draw){0}, 1, &id, NULL))
            fail();
    assert_int_equal(reuses, 1u << 23);
    REFUSED(kiln_draw_list_remove(r->list, &first, 1, &r->error), STALE, "removed");
}

static void ids_that_are_not_set_lose_only_their_own_draws(void **state) {
    rig *r = *state;
    const kiln_draw draws[] = {{.mesh = 0}, {.pipeline = 1}, {.material = 2},
                               {.mesh = 3}, {.mesh = 2},     {3, 3, 1, 9, 0, 0, false, 0}};
    static const char *const words[] = {"pipeline 1", "material 2", "mesh 3", "geometry 2"};
    assert_true(kiln_draw_list_set_mesh(r->list, 2, &(kiln_mesh){2, 0, 3, 0}, NULL));
    for (unsigned lost = 1; lost <= 4; lost++) {
        assert_true(lost == 1   ? kiln_draw_list_set_pipeline(r->list, 1, NULL, NULL)
                    : lost == 2 ? kiln_draw_list_set_material(r->list, 2, NULL, NULL)
                    : lost == 3 ? kiln_draw_list_set_mesh(r->list, 3, NULL, NULL)
                                : kiln_draw_list_set_geometry(r->list, 2, NULL, NULL));
        rig_record(r, draws, COUNT(draws));
        REFUSED(rig_encode(r), NOT_FOUND, words[lost - 1]);
        assert_int_equal(r->stats.dropped, lost);
        assert_int_equal(r->api.sight_count, COUNT(draws) - lost);
        assert_int_equal(r->api.sights[r->api.sight_count - 1].object, 9);
    }
}

static void a_changed_list_must_be_sorted(void **state) {
    rig *r = *state;
    kiln_draw_id id;
    REFUSED(rig_encode(r), STALE, "kiln_draw_list_sort");
    for (int change = 0; change < 4; change++) {
        rig_record(r, NULL, 0);
        assert_true(rig_encode(r));
        if (change == 0)
            assert_true(kiln_record(kiln_draw_list_recorder(r->list, 0), &(kiln_draw){0}, 1, NULL));
        else if (change == 1)
            assert_true(kiln_draw_list_add(r->list, &(kiln_draw){0}, 1, &id, NULL));
        else if (change == 2)
            assert_true(kiln_draw_list_set_mesh(r->list, 9, &(kiln_mesh){0}, NULL));
        else
            kiln_draw_list_clear(r->list);
        REFUSED(rig_encode(r), STALE, "kiln_draw_list_sort");
    }
}

/* Changes one member for one call, in which nothing may be drawn. */
#define REFUSED_WITH(member, value, code, words)                                                   \
    do {                                                                                           \
        const rig before = *r;                                                                     \
        r->member = value;                                                                         \
        REFUSED(rig_encode(r), code, words);                                                       \
        assert_int_equal(r->api.sight_count, 0);                                                   \
        r->member = before.member;                                                                 \
    } while (0)

static void wrong_passes(void **state) {
    rig *r = *state;
    const uint32_t objects[8] = {0, 1, 2, 3, 4, 5, 6, 7};
    rig_record(r, (kiln_draw[]){{.object = 2}, {.object = 3}}, 2);
    REFUSED(kiln_draw_list_encode(r->list, r->state, &r->pass, &r->error), ARGUMENT, "no encoder");
    REFUSED_WITH(pass.first_layer, 5, ARGUMENT, "from layer 5");
    REFUSED_WITH(pass.layer_count, 6, ARGUMENT, "6 layers");
    REFUSED_WITH(pass.part, 1, ARGUMENT, "part 1");
    REFUSED_WITH(pass.shared.group_count, 1, ARGUMENT, "the pass has");
    REFUSED_WITH(indirect.buffer.size, 0, ARGUMENT, "indirect");
    REFUSED_WITH(indirect.buffer.offset, 2, ARGUMENT, "multiple of 4");
    REFUSED_WITH(instances.capacity, 1, LIMIT, "2 instances");
    REFUSED_WITH(instances.capacity, 0, LIMIT, "do not fit");
    REFUSED_WITH(instances.size, 64, ARGUMENT, "objects");
    REFUSED_WITH(instances.vertex_slot, 16, LIMIT, "vertex_slot");
    REFUSED_WITH(instances.buffer_count, 2, ARGUMENT, "one of several");
    REFUSED_WITH(buffer.mapped, NULL, ARGUMENT, "not mapped");
    REFUSED_WITH(buffer.group.slot, 8, LIMIT, "an instance buffer");
    r->instances.size = 4;
    r->instances.object_count = 3;
    REFUSED_WITH(instances.objects, objects, ARGUMENT, "object 3, but there are 3");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(wrong_lists),
        CASE(ids_past_the_limits),
        CASE(wrong_descriptions),
        CASE(draws_past_the_tables),
        CASE(stale_draw_ids),
        CASE(a_draw_stays_where_it_was_if_its_new_layer_has_no_room),
        CASE(an_id_stays_stale_when_generations_run_out),
        CASE(ids_that_are_not_set_lose_only_their_own_draws),
        CASE(a_changed_list_must_be_sorted),
        CASE(wrong_passes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
