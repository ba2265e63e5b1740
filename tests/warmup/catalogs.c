/* Several catalogs and generations: priority, sharing, replacement, drafts and a lost device. */
#include "warmup/rig.h"

#include <string.h>

static void idle(rig *r, int frames) {
    while (frames--)
        rig_frame(r, 0);
}

TEST(catalogs_warm_by_priority_and_then_by_age) {
    rig *r = rig_deterministic();
    kiln_catalog *catalogs[4];
    kiln_ticket tickets[4];
    for (uint32_t i = 0; i < 4; i++) {
        const kiln_item items[] = {rig_item(10 * i, 1), rig_item(10 * i + 1, 1)};
        catalogs[i] = kiln_catalog_create(r->warmup, NULL);
        const kiln_catalog_desc desc = {.items = items, .item_count = 2, .priority = i == 2};
        assert_true(kiln_catalog_begin(catalogs[i], &desc, &tickets[i], NULL));
    }
    rig_frame(r, 3);
    assert_true(kiln_catalog_raise(catalogs[3], tickets[3], 5, NULL));
    assert_true(kiln_catalog_raise(catalogs[3], tickets[3], -5, NULL));
    assert_int_equal(rig_frame(r, 5).published, 3);
    assert_memory_equal(r->order, ((uint32_t[]){20, 21, 0, 30, 31, 1, 10, 11}), 8 * 4);
    rig_destroy(r);
}

TEST(a_shared_item_compiles_once_and_goes_with_its_last_catalog) {
    rig *r =
        rig_create((kiln_warmup_desc){.mode = KILN_WARMUP_DETERMINISTIC, .frames_in_flight = 2});
    kiln_catalog *other = kiln_catalog_create(r->warmup, NULL);
    rig_begin_range(r->catalog, 0, 3);
    const kiln_ticket ticket = rig_begin_range(other, 2, 2);
    assert_int_equal(rig_frame(r, 4).published, 2);
    assert_int_equal(r->compiles, 4);
    assert_int_equal(rig_handle(r->catalog, 2), rig_handle(other, 0));

    kiln_catalog_destroy(r->catalog);
    idle(r, 1);
    assert_int_equal(r->alive, 4);
    idle(r, 1);
    assert_int_equal(r->alive, 2);
    EXPECT_PROGRESS(other, ticket, 2, 0, true);
    assert_int_equal(rig_shown(r, other, 0), 2);
    rig_destroy(r);
}

TEST(a_catalog_that_is_already_warm_still_waits_for_a_boundary) {
    rig *r = rig_deterministic();
    kiln_catalog *other = kiln_catalog_create(r->warmup, NULL);
    rig_begin_range(other, 0, 3);
    rig_frame(r, 3);
    const kiln_ticket ticket = rig_begin_scene(r);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, false);
    assert_int_equal(rig_shown(r, r->catalog, 0), -1);
    rig_frame(r, 0);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    rig_destroy(r);
}

TEST(three_replacements_in_a_row_each_swap_in_one_frame) {
    rig *r = rig_deterministic();
    const kiln_pipeline_table *table = kiln_catalog_table(r->catalog);
    rig_begin_range(r->catalog, 0, 100);
    rig_frame(r, 100);
    for (uint32_t round = 1; round <= 3; round++) {
        const uint64_t version = table->version;
        const kiln_ticket ticket = rig_begin_range(r->catalog, 100 * round, 100);
        for (uint32_t frame = 1; frame <= 4; frame++) {
            rig_frame(r, 25);
            const uint32_t first = 100 * (frame == 4 ? round : round - 1);
            for (uint32_t item = 0; item < 100; item++)
                assert_int_equal(rig_shown(r, r->catalog, item), first + item);
            assert_int_equal(table->version != version, frame == 4);
            assert_int_equal(progress_of(r->catalog, ticket).ready, frame == 4);
        }
    }
    idle(r, 10);
    assert_int_equal(r->alive, 100);
    rig_destroy(r);
}

TEST(cancelling_leaves_the_predecessor_or_nothing) {
    rig *r = rig_deterministic();
    kiln_ticket ticket = rig_begin_scene(r);
    rig_frame(r, 3);
    assert_true(kiln_catalog_cancel(r->catalog, ticket, NULL));
    assert_int_equal(kiln_catalog_table(r->catalog)->count, 0);
    assert_int_equal(rig_frame(r, 9).used, 0);

    ticket = rig_begin_scene(r);
    rig_frame(r, 9);
    assert_false(kiln_catalog_cancel(r->catalog, ticket, &r->error));
    expect_error(&r->error, KILN_ERROR_ARGUMENT, "already ready");
    ticket = rig_begin_range(r->catalog, 10, 3);
    rig_frame(r, 2);
    assert_true(kiln_catalog_cancel(r->catalog, ticket, NULL));
    EXPECT_PROGRESS(r->catalog, ticket, 0, 0, false);
    idle(r, 5);
    assert_int_equal(rig_shown(r, r->catalog, 2), WORLD_FOG);
    assert_int_equal(r->alive, 3);
    rig_destroy(r);
}

TEST(a_fallback_from_another_catalog_outlives_that_catalog) {
    rig *r = rig_deterministic();
    kiln_catalog *basics = kiln_catalog_create(r->warmup, NULL);
    assert_true(kiln_catalog_wait(basics, rig_begin_range(basics, 9, 1), KILN_UNLIMITED, NULL));
    kiln_item item = rig_item(0, 1);
    item.fallback = kiln_resolve(kiln_catalog_table(basics), 0);
    rig_begin(r->catalog, &item, 1);
    kiln_catalog_destroy(basics);
    idle(r, 10);
    assert_int_equal(rig_shown(r, r->catalog, 0), 9);
    rig_destroy(r);
}

TEST(waiting_warms_and_publishes_one_catalog_alone) {
    rig *r = rig_deterministic();
    kiln_catalog *other = kiln_catalog_create(r->warmup, NULL);
    rig_begin_range(other, 10, 5);
    r->outcomes[WATER_SURFACE] = KILN_OUTCOME_FAILED;
    const kiln_ticket ticket = rig_begin_scene(r);
    assert_false(kiln_catalog_wait(r->catalog, ticket, 0, &r->error));
    expect_error(&r->error, KILN_ERROR_LIMIT, "0 of 3 items warm");
    assert_false(kiln_catalog_wait(r->catalog, ticket, KILN_UNLIMITED, &r->error));
    expect_error(&r->error, KILN_ERROR_BACKEND, "shader 1 in state 'opaque': the driver");
    EXPECT_PROGRESS(r->catalog, ticket, 2, 1, false);

    r->outcomes[WATER_SURFACE] = KILN_OUTCOME_DONE;
    assert_true(kiln_catalog_retry(r->catalog, ticket, WATER_SURFACE, NULL));
    for (int again = 0; again < 2; again++)
        assert_true(kiln_catalog_wait(r->catalog, ticket, KILN_UNLIMITED, NULL));
    assert_int_equal(rig_shown(r, r->catalog, 1), WATER_SURFACE);
    assert_int_equal(r->compiles, 4);
    assert_int_equal(r->events[KILN_EVENT_READY], 1);
    rig_destroy(r);
}

TEST(drafts_are_refined_after_ready_and_under_the_budget) {
    rig *r = rig_deterministic();
    r->drafts = true;
    r->prime_us = 1;
    const kiln_ticket ticket = rig_begin_scene(r);
    assert_int_equal(rig_frame(r, 100).pending, 3);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    const uint64_t draft = rig_handle(r->catalog, 0);
    const uint64_t version = kiln_catalog_table(r->catalog)->version;

    assert_int_equal(rig_frame(r, 3).pending, 2);
    assert_int_not_equal(rig_handle(r->catalog, 0), draft);
    assert_true(kiln_catalog_table(r->catalog)->version > version);
    assert_true(r->is_alive[draft]);
    assert_int_equal(r->primes, 4);

    r->refine_outcome = KILN_OUTCOME_FAILED;
    assert_int_equal(rig_frame(r, 6).pending, 0);
    assert_int_equal(r->events[KILN_EVENT_UNREFINED], 2);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    idle(r, 5);
    assert_false(r->is_alive[draft]);
    assert_int_equal(rig_shown(r, r->catalog, 2), WORLD_FOG);
    rig_destroy(r);
}

static void expect_loss_and_recover(rig *r, kiln_ticket ticket) {
    assert_int_equal(r->alive, 0);
    assert_int_equal(kiln_catalog_table(r->catalog)->count, 0);
    EXPECT_PROGRESS(r->catalog, ticket, 0, 0, false);
    assert_false(kiln_warmup_frame(r->warmup, 9, NULL, &r->error));
    expect_error(&r->error, KILN_ERROR_BACKEND, "kiln_warmup_attach");

    r->on_compile = NULL;
    r->poll_outcome = KILN_OUTCOME_DONE;
    assert_true(kiln_warmup_attach(r->warmup, &r->backend, NULL));
    assert_false(kiln_warmup_attach(r->warmup, &r->backend, NULL));
    ticket = rig_begin_scene(r);
    assert_int_equal(rig_frame(r, 9).used, 9);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    rig_destroy(r);
}

static kiln_outcome detach_now(rig *r, const kiln_request *request, kiln_compiled *compiled) {
    (void)request, (void)compiled;
    assert_true(kiln_warmup_detach(r->warmup, NULL));
    return KILN_OUTCOME_DONE;
}

TEST(a_lost_device_drops_everything_and_a_new_one_carries_on) {
    for (int way = 0; way < 4; way++) {
        rig *r = rig_deterministic();
        rig_begin_scene(r);
        rig_frame(r, 9);
        const kiln_ticket ticket = rig_begin_range(r->catalog, 10, 3);
        r->prime_us = 1;
        r->outcomes[11] = way == 0 ? KILN_OUTCOME_DEVICE_LOST : KILN_OUTCOME_DONE;
        r->poll_outcome = way == 1 ? KILN_OUTCOME_DEVICE_LOST : KILN_OUTCOME_DONE;
        r->on_compile = way == 2 ? detach_now : NULL;
        if (way == 3)
            assert_true(kiln_warmup_detach(r->warmup, NULL));
        else
            assert_int_equal(kiln_warmup_frame(r->warmup, 9, NULL, &r->error), way == 2);
        assert_int_equal(r->events[KILN_EVENT_DEVICE_LOST], way < 2);
        assert_int_equal(r->events[KILN_EVENT_FAILED], 0);
        assert_int_equal(strstr(r->error.message, "the device was lost: the") != NULL, way < 2);
        expect_loss_and_recover(r, ticket);
    }
}

TEST(wrong_set_ups_are_refused) {
    rig *r = rig_deterministic();
    kiln_error *error = &r->error;
    expect_refusal(kiln_warmup_create(NULL, error), error, KILN_ERROR_ARGUMENT,
                   "needs a description");
    expect_refusal(kiln_warmup_create(&(kiln_warmup_desc){.mode = (kiln_warmup_mode)9}, error),
                   error, KILN_ERROR_ARGUMENT, "9 is not a kiln_warmup_mode");
    expect_refusal(kiln_catalog_begin(r->catalog, NULL, NULL, error), error, KILN_ERROR_ARGUMENT,
                   "at least one item");
    const kiln_item item = rig_item(0, 1);
    expect_refusal(kiln_catalog_add(r->catalog, &item, error), error, KILN_ERROR_ARGUMENT,
                   "a catalog that has been begun");
    assert_null(kiln_catalog_pack(r->catalog));
    rig_begin(r->catalog, &item, 1);
    expect_refusal(kiln_catalog_add(r->catalog, NULL, error), error, KILN_ERROR_ARGUMENT,
                   "needs an item");

    assert_true(kiln_warmup_detach(r->warmup, NULL));
    expect_refusal(kiln_warmup_attach(r->warmup, NULL, error), error, KILN_ERROR_ARGUMENT,
                   "needs `compile`");
    expect_refusal(kiln_catalog_begin(r->catalog,
                                      &(kiln_catalog_desc){.items = &item, .item_count = 1}, NULL,
                                      error),
                   error, KILN_ERROR_BACKEND, "back end");
    rig_destroy(r);
}

TEST(a_catalog_without_a_pack_can_be_added_to) {
    rig *r = rig_deterministic();
    const kiln_ticket ticket = rig_begin_range(r->catalog, 0, 2);
    const kiln_item item = rig_item(7, 1);
    assert_true(kiln_catalog_add(r->catalog, &item, NULL));
    rig_frame(r, KILN_UNLIMITED);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    assert_int_equal(rig_shown(r, r->catalog, 2), 7);
    rig_destroy(r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(catalogs_warm_by_priority_and_then_by_age),
        cmocka_unit_test(a_shared_item_compiles_once_and_goes_with_its_last_catalog),
        cmocka_unit_test(a_catalog_that_is_already_warm_still_waits_for_a_boundary),
        cmocka_unit_test(three_replacements_in_a_row_each_swap_in_one_frame),
        cmocka_unit_test(cancelling_leaves_the_predecessor_or_nothing),
        cmocka_unit_test(a_fallback_from_another_catalog_outlives_that_catalog),
        cmocka_unit_test(waiting_warms_and_publishes_one_catalog_alone),
        cmocka_unit_test(drafts_are_refined_after_ready_and_under_the_budget),
        cmocka_unit_test(a_lost_device_drops_everything_and_a_new_one_carries_on),
        cmocka_unit_test(wrong_set_ups_are_refused),
        cmocka_unit_test(a_catalog_without_a_pack_can_be_added_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
