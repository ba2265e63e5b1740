/* One catalog in deterministic mode: the budget, the barrier, failures and tickets. */
#include "warmup/rig.h"

#include <string.h>

static void expect_scene(const rig *r, bool live) {
    assert_int_equal(kiln_catalog_table(r->catalog)->live, live);
    for (uint32_t i = 0; i < 3; i++)
        assert_int_equal(rig_shown(r, r->catalog, i), live ? (int)i : -1);
}

TEST(five_warms_two_and_four_more_make_it_ready) {
    rig *r = rig_deterministic();
    const kiln_ticket ticket = rig_begin_scene(r);
    expect_scene(r, false);
    kiln_warmup_report report = rig_frame(r, 5);
    assert_int_equal(report.used, 5);
    assert_int_equal(report.warmed, 2);
    assert_int_equal(report.pending, 1);
    EXPECT_PROGRESS(r->catalog, ticket, 2, 0, false);
    assert_float_equal(progress_of(r->catalog, ticket).fraction, 5.0f / 9, 1e-6f);
    expect_scene(r, false);

    report = rig_frame(r, 4);
    assert_int_equal(report.used, 4);
    assert_int_equal(report.published, 1);
    assert_int_equal(report.overruns + report.pending, 0);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    expect_scene(r, true);
    assert_int_equal(r->events[KILN_EVENT_READY], 1);
    rig_destroy(r);
}

TEST(a_failure_uses_its_budget_and_holds_the_catalog_until_a_retry) {
    rig *r = rig_deterministic();
    r->outcomes[WATER_SURFACE] = KILN_OUTCOME_FAILED;
    const kiln_ticket ticket = rig_begin_scene(r);
    const kiln_warmup_report report = rig_frame(r, 9);
    assert_int_equal(report.used, 9);
    assert_int_equal(report.warmed, 2);
    assert_int_equal(report.failed, 1);
    EXPECT_PROGRESS(r->catalog, ticket, 2, 1, false);
    expect_scene(r, false);
    assert_string_equal(r->message, "shader 1 in state 'opaque': the driver said no");
    assert_true(kiln_catalog_check(r->catalog, ticket, CHARACTER_LIT, NULL));
    assert_false(kiln_catalog_check(r->catalog, ticket, WATER_SURFACE, &r->error));
    expect_error(&r->error, KILN_ERROR_BACKEND, "the driver said no");

    r->outcomes[WATER_SURFACE] = KILN_OUTCOME_DONE;
    assert_int_equal(rig_frame(r, 100).used, 0);
    assert_true(kiln_catalog_retry(r->catalog, ticket, WATER_SURFACE, NULL));
    rig_frame(r, 0);
    EXPECT_PROGRESS(r->catalog, ticket, 2, 0, false);
    assert_int_equal(rig_frame(r, 2).used, 2);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    expect_scene(r, true);
    assert_int_equal(r->events[KILN_EVENT_FAILED], 1);
    rig_destroy(r);
}

TEST(a_retry_needs_a_failed_item_and_rechecks_the_whole_catalog) {
    rig *r = rig_deterministic();
    r->outcomes[WATER_SURFACE] = r->outcomes[WORLD_FOG] = KILN_OUTCOME_FAILED;
    const kiln_ticket ticket = rig_begin_scene(r);
    assert_false(kiln_catalog_retry(r->catalog, ticket, WATER_SURFACE, NULL));
    rig_frame(r, 9);
    assert_false(kiln_catalog_retry(r->catalog, ticket, CHARACTER_LIT, &r->error));
    expect_error(&r->error, KILN_ERROR_ARGUMENT, "item 0 has not failed");
    assert_false(kiln_catalog_retry(r->catalog, ticket, 3, &r->error));
    expect_error(&r->error, KILN_ERROR_ARGUMENT, "no item 3");

    r->outcomes[WATER_SURFACE] = KILN_OUTCOME_DONE;
    assert_true(kiln_catalog_retry(r->catalog, ticket, WATER_SURFACE, NULL));
    assert_false(kiln_catalog_retry(r->catalog, ticket, WATER_SURFACE, NULL));
    assert_true(kiln_catalog_retry(r->catalog, ticket, WORLD_FOG, NULL));
    rig_frame(r, 9);
    EXPECT_PROGRESS(r->catalog, ticket, 2, 1, false);
    rig_destroy(r);
}

static void expect_stale(rig *r, kiln_ticket ticket, const char *why) {
    kiln_error errors[6];
    kiln_progress progress;
    assert_false(kiln_catalog_progress(r->catalog, ticket, &progress, &errors[0]));
    assert_false(kiln_catalog_retry(r->catalog, ticket, WATER_SURFACE, &errors[1]));
    assert_false(kiln_catalog_raise(r->catalog, ticket, 9, &errors[2]));
    assert_false(kiln_catalog_cancel(r->catalog, ticket, &errors[3]));
    assert_false(kiln_catalog_wait(r->catalog, ticket, KILN_UNLIMITED, &errors[4]));
    assert_false(kiln_catalog_check(r->catalog, ticket, 0, &errors[5]));
    for (uint32_t i = 0; i < COUNT(errors); i++)
        expect_error(&errors[i], KILN_ERROR_STALE, why);
    EXPECT_PROGRESS(r->catalog, ticket, 0, 0, false);
}

TEST(a_superseded_ticket_gives_nothing_even_once_its_successor_is_ready) {
    rig *r = rig_deterministic();
    const kiln_ticket old = rig_begin_scene(r);
    rig_frame(r, 3);
    const kiln_ticket ticket = rig_begin_scene(r);
    expect_stale(r, old, "superseded");
    assert_int_equal(r->compiles, 1);
    assert_int_equal(rig_frame(r, 9).used, 6);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    expect_stale(r, old, "superseded");
    rig_destroy(r);
}

TEST(zeroed_and_foreign_tickets_do_nothing) {
    rig *r = rig_deterministic(), *other = rig_deterministic();
    const kiln_ticket ticket = rig_begin_scene(r), foreign = rig_begin_scene(other);
    const kiln_ticket sibling = rig_begin_range(kiln_catalog_create(r->warmup, NULL), 7, 1);
    assert_int_equal(foreign.generation, ticket.generation);
    for (int round = 0; round < 2; round++) {
        expect_stale(r, (kiln_ticket){0}, "zeroed");
        expect_stale(r, foreign, "another warm-up's");
        expect_stale(r, sibling, "another catalog's");
        assert_int_equal(progress_of(r->catalog, ticket).ready, round);
        rig_frame(r, 10);
    }
    rig_destroy(other);
    rig_destroy(r);
}

TEST(a_bad_catalog_changes_nothing) {
    rig *r = rig_deterministic();
    kiln_ticket ticket = rig_begin_scene(r);
    rig_frame(r, 5);
    const uint64_t version = kiln_catalog_table(r->catalog)->version;
    const struct {
        kiln_item second;
        uint32_t count;
        kiln_code code;
        const char *message;
    } cases[] = {
        {rig_item(8, 1), 0, KILN_ERROR_ARGUMENT, "at least one item"},
        {rig_item(8, 1), KILN_MAX_ITEMS + 1, KILN_ERROR_LIMIT, "at most 16777216 items"},
        {rig_item(8, 0), 2, KILN_ERROR_ARGUMENT, "item 1, shader 8: a cost must be positive"},
        {rig_item(8, -2), 2, KILN_ERROR_ARGUMENT, "not -2"},
        {rig_item(7, 5), 2, KILN_ERROR_ARGUMENT, "repeats the variant and state of item 0"},
        {{.state = RIG_STATES, .cost = 1}, 2, KILN_ERROR_NOT_FOUND, "has no state 3"}};
    for (uint32_t i = 0; i < COUNT(cases); i++) {
        const kiln_item items[] = {rig_item(7, 1), cases[i].second};
        const kiln_catalog_desc desc = {.items = items, .item_count = cases[i].count};
        assert_false(kiln_catalog_begin(r->catalog, &desc, &ticket, &r->error));
        expect_error(&r->error, cases[i].code, cases[i].message);
        EXPECT_PROGRESS(r->catalog, ticket, 2, 0, false);
    }
    assert_int_equal(kiln_catalog_table(r->catalog)->version, version);
    assert_int_equal(rig_frame(r, 100).used, 4);
    rig_destroy(r);
}

TEST(a_frame_stops_at_the_first_item_that_does_not_fit) {
    rig *r = rig_deterministic();
    const kiln_item items[] = {rig_item(0, 3), rig_item(1, 4), rig_item(2, 1)};
    rig_begin(r->catalog, items, COUNT(items));
    assert_int_equal(rig_frame(r, 5).used, 3);
    assert_int_equal(rig_frame(r, 5).used, 5);
    assert_memory_equal(r->order, ((uint32_t[]){0, 1, 2}), 3 * sizeof *r->order);
    rig_destroy(r);
}

TEST(an_item_dearer_than_the_budget_runs_alone_as_an_overrun) {
    rig *r = rig_deterministic();
    const kiln_item items[] = {rig_item(0, 1), rig_item(1, INT32_MAX), rig_item(2, 1)};
    const int64_t used[] = {1, INT32_MAX, 1};
    const kiln_ticket ticket = rig_begin(r->catalog, items, COUNT(items));
    for (int frame = 0; frame < 3; frame++) {
        assert_int_equal(rig_frame(r, 0).used, 0);
        const kiln_warmup_report report = rig_frame(r, 2);
        assert_int_equal(report.used, used[frame]);
        assert_int_equal(report.overruns, frame == 1);
    }
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    assert_false(kiln_warmup_frame(r->warmup, -1, NULL, &r->error));
    expect_error(&r->error, KILN_ERROR_ARGUMENT, "negative");
    rig_destroy(r);
}

static kiln_outcome begin_another(rig *r, const kiln_request *request, kiln_compiled *compiled) {
    (void)request, (void)compiled;
    r->on_compile = NULL;
    *(kiln_ticket *)r->context = rig_begin_range(r->catalog, 10, 2);
    assert_false(kiln_warmup_frame(r->warmup, 1, NULL, &r->error));
    expect_error(&r->error, KILN_ERROR_ARGUMENT, "from a callback");
    assert_false(kiln_catalog_wait(r->catalog, *(kiln_ticket *)r->context, 1, NULL));
    return KILN_OUTCOME_DONE;
}

TEST(a_compile_that_begins_a_generation_does_not_count_for_it) {
    for (int outcome = KILN_OUTCOME_DONE; outcome <= KILN_OUTCOME_FAILED; outcome++) {
        rig *r = rig_deterministic();
        kiln_ticket ticket = {0};
        r->context = &ticket;
        r->on_compile = begin_another;
        r->outcomes[CHARACTER_LIT] = outcome;
        const kiln_ticket old = rig_begin_scene(r);
        rig_frame(r, 3);
        EXPECT_PROGRESS(r->catalog, old, 0, 0, false);
        EXPECT_PROGRESS(r->catalog, ticket, 0, 0, false);
        rig_frame(r, 2);
        EXPECT_PROGRESS(r->catalog, ticket, 2, 0, true);
        assert_int_equal(r->events[KILN_EVENT_FAILED], 0);
        rig_destroy(r);
    }
}

static void destroy_catalog(rig *r, const kiln_event *event) {
    (void)r;
    kiln_catalog_destroy(event->catalog);
}

TEST(no_event_follows_a_catalog_that_a_callback_destroys) {
    rig *r = rig_deterministic();
    r->on_event = destroy_catalog;
    r->outcomes[WATER_SURFACE] = r->outcomes[WORLD_FOG] = KILN_OUTCOME_FAILED;
    rig_begin_scene(r);
    kiln_resolve(kiln_catalog_table(r->catalog), 50);
    rig_frame(r, 9);
    rig_frame(r, 9);
    assert_int_equal(r->events[KILN_EVENT_FAILED], 1);
    assert_int_equal(r->events[KILN_EVENT_MISS], 0);
    rig_destroy(r);
}

TEST(a_warmed_shader_in_another_state_is_a_reported_miss) {
    rig *r = rig_deterministic();
    const kiln_variant fog = {.shader = WORLD_FOG};
    rig_begin_scene(r);
    rig_frame(r, 9);
    assert_int_equal(kiln_catalog_find(r->catalog, &fog, 0), WORLD_FOG);
    for (int frame = 0; frame < 2; frame++) {
        assert_int_equal(rig_shown(r, r->catalog, kiln_catalog_find(r->catalog, &fog, 1)), -2);
        assert_int_equal(rig_frame(r, 9).misses, 1);
    }
    assert_int_equal(r->events[KILN_EVENT_MISS], 1);
    assert_non_null(strstr(r->message, "shader 2 in state 'blended' was asked for"));

    assert_int_equal(rig_shown(r, r->catalog, 3), -2);
    assert_int_equal(rig_frame(r, 9).misses, 1);
    assert_non_null(strstr(r->message, "item 3 was asked for"));
    assert_int_equal(r->compiles, 3);

    for (uint32_t item = 10; item < 5010; item++)
        rig_handle(r->catalog, item);
    assert_int_equal(rig_frame(r, 9).misses, 5000);
    assert_int_equal(r->events[KILN_EVENT_MISS], 1024);
    rig_destroy(r);
}

TEST(a_wrong_description_is_refused) {
    rig *r = rig_allocate();
    assert_null(kiln_warmup_create(&(kiln_warmup_desc){0}, &r->error));
    expect_error(&r->error, KILN_ERROR_ARGUMENT, "needs `compile`");
    assert_false(rig_start(r, (kiln_warmup_desc){.submit = rig_hold_job}));
    expect_error(&r->error, KILN_ERROR_ARGUMENT, "needs `workers`");
    assert_false(rig_start(r, (kiln_warmup_desc){.workers = KILN_MAX_WORKERS + 1}));
    expect_error(&r->error, KILN_ERROR_LIMIT, "at most 256 workers");
    r->backend.poll = NULL;
    assert_false(rig_start(r, (kiln_warmup_desc){0}));
    expect_error(&r->error, KILN_ERROR_ARGUMENT, "go together");
    rig_destroy(r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(five_warms_two_and_four_more_make_it_ready),
        cmocka_unit_test(a_failure_uses_its_budget_and_holds_the_catalog_until_a_retry),
        cmocka_unit_test(a_retry_needs_a_failed_item_and_rechecks_the_whole_catalog),
        cmocka_unit_test(a_superseded_ticket_gives_nothing_even_once_its_successor_is_ready),
        cmocka_unit_test(zeroed_and_foreign_tickets_do_nothing),
        cmocka_unit_test(a_bad_catalog_changes_nothing),
        cmocka_unit_test(a_frame_stops_at_the_first_item_that_does_not_fit),
        cmocka_unit_test(an_item_dearer_than_the_budget_runs_alone_as_an_overrun),
        cmocka_unit_test(a_compile_that_begins_a_generation_does_not_count_for_it),
        cmocka_unit_test(no_event_follows_a_catalog_that_a_callback_destroys),
        cmocka_unit_test(a_warmed_shader_in_another_state_is_a_reported_miss),
        cmocka_unit_test(a_wrong_description_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
