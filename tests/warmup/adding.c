/* Adding items to a catalog, whether it has room for them or has to be copied. */
#include "warmup/rig.h"

static void add(rig *r, uint32_t shader) {
    const kiln_item item = rig_item(shader, 1);
    assert_true(kiln_catalog_add(r->catalog, &item, &r->error));
}

static uint32_t find(const rig *r, uint32_t shader) {
    const kiln_item item = rig_item(shader, 1);
    return kiln_catalog_find(r->catalog, &item.variant, item.state);
}

static void expect_first(const rig *r, uint32_t count) {
    assert_int_equal(kiln_catalog_table(r->catalog)->count, count);
    for (uint32_t i = 0; i < count; i++) {
        assert_int_equal(find(r, i), i);
        assert_int_equal(rig_shown(r, r->catalog, i), i);
    }
    assert_int_equal(find(r, count), KILN_NO_ITEM);
    assert_int_equal(rig_handle(r->catalog, count), 0);
}

static kiln_ticket go_live(rig *r, uint32_t count) {
    const kiln_ticket ticket = rig_begin_range(r->catalog, 0, count);
    rig_frame(r, KILN_UNLIMITED);
    return ticket;
}

TEST(added_items_show_together_once_they_are_warm) {
    rig *r = rig_deterministic();
    const kiln_ticket ticket = go_live(r, 1);
    for (uint32_t count = 1, rounds = 1; count < 300; count += 3, rounds++) {
        for (uint32_t i = 0; i < 3; i++)
            add(r, count + i);
        assert_int_equal(rig_frame(r, 2).published, 0);
        expect_first(r, count);
        EXPECT_PROGRESS(r->catalog, ticket, count + 2, 0, false);
        assert_int_equal(rig_frame(r, 1).published, 1);
        expect_first(r, count + 3);
        EXPECT_PROGRESS(r->catalog, ticket, count + 3, 0, true);
        assert_true(progress_of(r->catalog, ticket).fraction == 1);
        assert_int_equal(r->events[KILN_EVENT_READY], rounds + 1);
        assert_int_equal(r->compiles, count + 3);
    }
    rig_destroy(r);
}

TEST(most_additions_leave_the_catalog_where_it_is) {
    rig *r = rig_deterministic();
    const kiln_ticket ticket = go_live(r, 400);
    uint32_t copies = 0;
    for (uint32_t shader = 400; shader < 500; shader++) {
        const kiln_pipeline *before = kiln_catalog_table(r->catalog)->pipelines;
        add(r, shader);
        assert_true(kiln_catalog_wait(r->catalog, ticket, KILN_UNLIMITED, NULL));
        copies += kiln_catalog_table(r->catalog)->pipelines != before;
    }
    expect_first(r, 500);
    assert_in_range(copies, 1, 4);
    rig_destroy(r);
}

TEST(cancelling_takes_back_what_was_added) {
    rig *r = rig_deterministic();
    const kiln_ticket ticket = go_live(r, 40);
    for (uint32_t shader = 42; shader >= 40; shader--)
        add(r, shader);
    rig_frame(r, 1);
    assert_true(kiln_catalog_cancel(r->catalog, ticket, NULL));
    assert_int_equal(rig_frame(r, KILN_UNLIMITED).pending, 0);
    assert_int_equal(r->compiles, 41);
    expect_first(r, 40);
    add(r, 40);
    rig_frame(r, KILN_UNLIMITED);
    expect_first(r, 41);
    rig_destroy(r);
}

TEST(an_item_that_fails_or_is_refused_leaves_the_rest_serving) {
    rig *r = rig_deterministic();
    const kiln_ticket ticket = go_live(r, 40);
    kiln_item item = rig_item(40, 1);
    item.state = RIG_STATES;
    assert_false(kiln_catalog_add(r->catalog, &item, &r->error));
    expect_error(&r->error, KILN_ERROR_NOT_FOUND, "item 40");
    item = rig_item(40, 1);
    r->heap.fail_at = r->heap.allocations + 1;
    assert_false(kiln_catalog_add(r->catalog, &item, &r->error));
    expect_error(&r->error, KILN_ERROR_MEMORY, "out of memory");
    EXPECT_PROGRESS(r->catalog, ticket, 40, 0, true);

    r->outcomes[40] = KILN_OUTCOME_FAILED;
    add(r, 40);
    rig_frame(r, KILN_UNLIMITED);
    EXPECT_PROGRESS(r->catalog, ticket, 40, 1, false);
    expect_first(r, 40);
    r->outcomes[40] = KILN_OUTCOME_DONE;
    assert_true(kiln_catalog_retry(r->catalog, ticket, 40, NULL));
    rig_frame(r, KILN_UNLIMITED);
    expect_first(r, 41);
    rig_destroy(r);
}

TEST(a_catalog_that_is_not_live_shows_the_new_fallback_at_once) {
    rig *r = rig_deterministic();
    const kiln_ticket ticket = rig_begin_range(r->catalog, 0, 2);
    kiln_item item = rig_item(2, 1);
    item.fallback.handle = HOST_FALLBACK;
    assert_true(kiln_catalog_add(r->catalog, &item, NULL));
    assert_int_equal(rig_handle(r->catalog, find(r, 2)), HOST_FALLBACK);
    assert_int_equal(rig_frame(r, 2).published, 0);
    assert_int_equal(rig_frame(r, 1).published, 1);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    expect_first(r, 3);
    rig_destroy(r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(added_items_show_together_once_they_are_warm),
        cmocka_unit_test(most_additions_leave_the_catalog_where_it_is),
        cmocka_unit_test(cancelling_takes_back_what_was_added),
        cmocka_unit_test(an_item_that_fails_or_is_refused_leaves_the_rest_serving),
        cmocka_unit_test(a_catalog_that_is_not_live_shows_the_new_fallback_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
