/* Timed mode and priming, against a clock that only compiles move. */
#include "warmup/rig.h"

#include <string.h>

static rig *timed_rig(kiln_warmup_desc desc, int64_t compile_us) {
    rig *r = rig_create(desc);
    for (uint32_t i = 0; i < RIG_SHADERS; i++)
        r->compile_us[i] = compile_us;
    return r;
}

TEST(measured_time_fills_the_budget_and_does_not_pass_it) {
    rig *r = timed_rig((kiln_warmup_desc){0}, 300);
    const kiln_ticket ticket = rig_begin_range(r->catalog, 0, 30);
    for (int frame = 0; frame < 10; frame++) {
        const kiln_warmup_report report = rig_frame(r, 1000);
        assert_int_equal(report.used, 900);
        assert_int_equal(report.overruns, 0);
    }
    EXPECT_PROGRESS(r->catalog, ticket, 30, 0, true);
    rig_destroy(r);
}

TEST(a_slow_driver_gets_one_overrun_a_frame) {
    rig *r = timed_rig((kiln_warmup_desc){0}, 35000);
    rig_begin_range(r->catalog, 0, 5);
    for (int frame = 0; frame < 5; frame++) {
        const kiln_warmup_report report = rig_frame(r, 4000);
        assert_int_equal(report.warmed, 1);
        assert_int_equal(report.overruns, 1);
    }
    rig_destroy(r);
}

TEST(weights_scale_the_estimates_of_items_not_yet_measured) {
    rig *r = timed_rig((kiln_warmup_desc){0}, 100);
    const kiln_item items[] = {rig_item(0, 1), rig_item(1, 1), rig_item(2, 9)};
    r->compile_us[2] = 900;
    rig_begin(r->catalog, items, COUNT(items));
    assert_int_equal(rig_frame(r, 1000).used, 200);
    assert_int_equal(rig_frame(r, 1000).used, 900);
    rig_destroy(r);
}

TEST(estimates_fall_when_the_drivers_cache_turns_out_warm) {
    rig *r = timed_rig((kiln_warmup_desc){0}, 35000);
    kiln_ticket ticket = rig_begin_range(r->catalog, 0, 500);
    assert_true(kiln_catalog_wait(r->catalog, ticket, KILN_UNLIMITED, NULL));
    assert_true(kiln_warmup_detach(r->warmup, NULL));
    assert_true(kiln_warmup_attach(r->warmup, &r->backend, NULL));
    for (uint32_t i = 0; i < RIG_SHADERS; i++)
        r->compile_us[i] = 6;
    ticket = rig_begin_range(r->catalog, 0, 500);
    rig_frame(r, 4000);
    rig_frame(r, 4000);
    rig_frame(r, 4000);
    EXPECT_PROGRESS(r->catalog, ticket, 500, 0, true);
    rig_destroy(r);
}

TEST(workers_keep_to_the_budget_too) {
    rig *r = timed_rig((kiln_warmup_desc){.workers = 3, .submit = rig_hold_job}, 300);
    rig_begin_range(r->catalog, 0, 30);
    rig_frame(r, 0);
    assert_int_equal(r->held_jobs, 0);
    rig_frame(r, 1000);
    assert_int_equal(r->compiles, 0);
    rig_run_jobs(r);
    assert_int_equal(rig_frame(r, KILN_UNLIMITED).used, 900);
    rig_run_jobs(r);
    assert_int_equal(r->compiles, 30);
    rig_destroy(r);
}

TEST(ready_waits_for_the_priming_fence) {
    rig *r = timed_rig((kiln_warmup_desc){0}, 10);
    r->prime_us = 10;
    r->poll_outcome = KILN_OUTCOME_PENDING;
    const kiln_ticket ticket = rig_begin_scene(r);
    for (int frame = 0; frame < 10; frame++)
        rig_frame(r, KILN_UNLIMITED);
    assert_int_equal(r->primes, 3);
    EXPECT_PROGRESS(r->catalog, ticket, 0, 0, false);
    r->poll_outcome = KILN_OUTCOME_DONE;
    rig_frame(r, 0);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    rig_destroy(r);
}

TEST(failed_priming_fails_the_item) {
    for (int fence = 0; fence < 2; fence++) {
        rig *r = timed_rig((kiln_warmup_desc){0}, 10);
        r->prime_us = 10;
        *(fence ? &r->poll_outcome : &r->prime_outcome) = KILN_OUTCOME_FAILED;
        const kiln_ticket ticket = rig_begin_scene(r);
        assert_false(kiln_catalog_wait(r->catalog, ticket, KILN_UNLIMITED, &r->error));
        expect_error(&r->error, KILN_ERROR_BACKEND, fence ? "fence failed" : "draw failed");
        EXPECT_PROGRESS(r->catalog, ticket, 0, 3, false);
        rig_destroy(r);
    }
}

TEST(priming_is_rationed_and_a_raised_priority_overtakes_it) {
    rig *r = timed_rig((kiln_warmup_desc){.workers = 1, .submit = rig_hold_job}, 10);
    kiln_catalog *urgent = kiln_catalog_create(r->warmup, NULL);
    r->prime_us = 1000;
    const kiln_ticket slow = rig_begin_range(r->catalog, 0, 400);
    const kiln_ticket ticket = rig_begin_range(urgent, 400, 4);
    for (int frame = 0; frame < 15; frame++) {
        const uint32_t before = r->primes;
        if (frame == 10)
            assert_true(kiln_catalog_raise(urgent, ticket, 1, NULL));
        rig_frame(r, KILN_UNLIMITED);
        rig_run_jobs(r);
        assert_in_range(r->primes - before, frame > 3 ? 4 : 0, 4);
    }
    EXPECT_PROGRESS(urgent, ticket, 4, 0, true);
    assert_false(progress_of(r->catalog, slow).ready);
    rig_destroy(r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(measured_time_fills_the_budget_and_does_not_pass_it),
        cmocka_unit_test(a_slow_driver_gets_one_overrun_a_frame),
        cmocka_unit_test(weights_scale_the_estimates_of_items_not_yet_measured),
        cmocka_unit_test(estimates_fall_when_the_drivers_cache_turns_out_warm),
        cmocka_unit_test(workers_keep_to_the_budget_too),
        cmocka_unit_test(ready_waits_for_the_priming_fence),
        cmocka_unit_test(failed_priming_fails_the_item),
        cmocka_unit_test(priming_is_rationed_and_a_raised_priority_overtakes_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
