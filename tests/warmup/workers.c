/* Job systems and real threads. */
#include "warmup/rig.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

static rig *held_rig(void) {
    return rig_create((kiln_warmup_desc){
        .mode = KILN_WARMUP_DETERMINISTIC, .workers = 2, .submit = rig_hold_job});
}

TEST(workers_spend_the_same_budget_and_only_a_frame_publishes) {
    rig *r = held_rig();
    const kiln_ticket ticket = rig_begin_scene(r);
    assert_int_equal(rig_frame(r, 5).used, 5);
    rig_run_jobs(r);
    EXPECT_PROGRESS(r->catalog, ticket, 2, 0, false);
    assert_int_equal(rig_frame(r, 4).used, 4);
    rig_run_jobs(r);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, false);
    assert_int_equal(rig_shown(r, r->catalog, 0), -1);
    rig_frame(r, 0);
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    rig_destroy(r);
}

TEST(workers_destroy_pipelines_so_that_frames_do_not) {
    rig *r = held_rig();
    assert_true(kiln_catalog_wait(r->catalog, rig_begin_scene(r), KILN_UNLIMITED, NULL));
    kiln_catalog_destroy(r->catalog);
    for (int frame = 1; frame <= 4; frame++) {
        rig_frame(r, 0);
        assert_int_equal(r->alive, 3);
        rig_run_jobs(r);
    }
    assert_int_equal(r->alive, 0);
    rig_destroy(r);
}

TEST(neither_waiting_nor_destroying_needs_the_job_system_to_run) {
    rig *r = held_rig();
    const kiln_ticket ticket = rig_begin_scene(r);
    rig_frame(r, 5);
    assert_true(kiln_catalog_wait(r->catalog, ticket, KILN_UNLIMITED, NULL));
    rig_begin_range(r->catalog, 10, 5);
    rig_frame(r, 5);
    assert_int_equal(r->held_jobs, 1);
    rig_destroy(r);
}

static void run_at_once(void *user, void (*run)(void *job), void *job) {
    (void)user;
    run(job);
}

TEST(a_job_system_may_run_jobs_inside_submit) {
    rig *r = rig_create((kiln_warmup_desc){.workers = 4, .submit = run_at_once});
    const kiln_ticket ticket = rig_begin_range(r->catalog, 0, 100);
    rig_frame(r, KILN_UNLIMITED);
    EXPECT_PROGRESS(r->catalog, ticket, 100, 0, true);
    rig_destroy(r);
}

/* Holds shader 0 inside its compile until it is opened. */
typedef struct latch {
    atomic_bool entered, open, built;
    atomic_uint worker, deferrals;
} latch;

static void await(const atomic_bool *flag) {
    while (!*flag)
        sched_yield();
}

static kiln_outcome hold_first(rig *r, const kiln_request *request, kiln_compiled *compiled) {
    latch *l = r->context;
    (void)compiled;
    if (request->variant.shader == 0) {
        l->worker = request->worker;
        l->entered = true;
        await(&l->open);
        l->built = true;
    }
    return KILN_OUTCOME_DONE;
}

static rig *latched_rig(latch *l) {
    rig *r = rig_create((kiln_warmup_desc){.workers = 2});
    r->context = l;
    r->on_compile = hold_first;
    return r;
}

TEST(a_late_result_touches_no_other_generation) {
    for (int round = 0; round < 4; round++) {
        latch l = {0};
        rig *r = latched_rig(&l);
        r->outcomes[0] = round & 1 ? KILN_OUTCOME_FAILED : KILN_OUTCOME_DONE;
        rig_begin_range(r->catalog, 0, 1);
        rig_frame(r, KILN_UNLIMITED);
        await(&l.entered);
        if (round & 2) {
            kiln_catalog_destroy(r->catalog);
            r->catalog = kiln_catalog_create(r->warmup, NULL);
        }
        rig_frame(r, 0);
        const kiln_ticket ticket = rig_begin_range(r->catalog, 10, 1);
        l.open = true;
        for (uint32_t finished = 0; !finished;) {
            const kiln_warmup_report report = rig_frame(r, 0);
            finished = report.warmed + report.failed;
        }
        EXPECT_PROGRESS(r->catalog, ticket, 0, 0, false);
        assert_int_equal(r->events[KILN_EVENT_READY] + r->events[KILN_EVENT_FAILED], 0);
        rig_destroy(r);
    }
}

/* Shaders 1 to 4 share a part that shader 0 makes. */
static kiln_outcome share_a_part(rig *r, const kiln_request *request, kiln_compiled *compiled) {
    latch *l = r->context;
    if (request->variant.shader == 0 || request->variant.shader > 4 || l->built)
        return hold_first(r, request, compiled);
    await(&l->entered);
    l->deferrals++;
    compiled->awaits = l->worker;
    return KILN_OUTCOME_PENDING;
}

TEST(a_worker_moves_on_from_items_that_await_another) {
    latch l = {0};
    rig *r = latched_rig(&l);
    r->on_compile = share_a_part;
    const kiln_ticket ticket = rig_begin_range(r->catalog, 0, 20);
    while (progress_of(r->catalog, ticket).warmed < 15)
        rig_frame(r, KILN_UNLIMITED);
    assert_false(kiln_catalog_wait(r->catalog, ticket, 2000, &r->error));
    expect_error(&r->error, KILN_ERROR_LIMIT, "15 of 20");
    assert_int_equal(l.deferrals, 4);
    l.open = true;
    assert_true(kiln_catalog_wait(r->catalog, ticket, KILN_UNLIMITED, NULL));
    assert_int_equal(r->compiles, 20);
    rig_destroy(r);
}

typedef struct crowd {
    atomic_uint inside, joined;
    atomic_bool crowded;
} crowd;

/* Shaders below 200 are cached. Shader 200 is a real compile, and the four after it return only
 * once all four are running. */
static kiln_outcome count_crowd(rig *r, const kiln_request *request, kiln_compiled *compiled) {
    crowd *c = r->context;
    const uint32_t shader = request->variant.shader;
    compiled->cached = shader < 200;
    if (++c->inside > 1 && shader >= 100 && shader < 200)
        c->crowded = true;
    sched_yield();
    if (shader > 200)
        for (c->joined++; c->joined < 4;)
            sched_yield();
    c->inside--;
    return KILN_OUTCOME_DONE;
}

TEST(cached_results_keep_to_few_workers_and_a_real_compile_calls_the_rest_back) {
    crowd c = {0};
    rig *r = rig_allocate();
    r->backend.cached_workers = 1;
    r->context = &c;
    r->on_compile = count_crowd;
    assert_true(rig_start(r, (kiln_warmup_desc){.mode = KILN_WARMUP_DETERMINISTIC, .workers = 4}));
    const kiln_ticket ticket = rig_begin_range(r->catalog, 0, 205);
    for (uint32_t warmed = 100; warmed <= 200; warmed += 100) {
        rig_frame(r, 100);
        while (progress_of(r->catalog, ticket).warmed < warmed)
            sched_yield();
    }
    assert_false(c.crowded);
    while (!progress_of(r->catalog, ticket).ready)
        rig_frame(r, 5);
    rig_destroy(r);
}

static void *intrude(void *argument) {
    rig *r = argument;
    if (kiln_warmup_frame(r->warmup, 9, NULL, &r->error))
        return NULL;
    kiln_warmup_claim(r->warmup);
    return r->compiles == 0 && kiln_warmup_frame(r->warmup, 9, NULL, NULL) ? r : NULL;
}

TEST(only_the_owner_runs_frames_and_ownership_can_move) {
    rig *r = rig_deterministic();
    const kiln_ticket ticket = rig_begin_scene(r);
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, NULL, intrude, r), 0);
    pthread_join(thread, &result);
    assert_ptr_equal(result, r);
    expect_error(&r->error, KILN_ERROR_ARGUMENT, "does not own");
    EXPECT_PROGRESS(r->catalog, ticket, 3, 0, true);
    assert_false(kiln_warmup_frame(r->warmup, 9, NULL, NULL));
    rig_destroy(r);
}

/* ---- Random calls against running workers ---- */

typedef struct watcher {
    rig *r;
    kiln_ticket ticket;
    atomic_bool stop;
} watcher;

/* A loading screen's thread. */
static void *watch(void *argument) {
    watcher *w = argument;
    while (!w->stop) {
        if (progress_of(w->r->catalog, w->ticket).warmed > 50 ||
            kiln_warmup_uses_pack(w->r->warmup, NULL) || !kiln_warmup_save(w->r->warmup, NULL))
            abort();
        sched_yield();
    }
    return NULL;
}

static kiln_outcome dawdle(rig *r, const kiln_request *request, kiln_compiled *compiled) {
    sched_yield();
    compiled->awaits = request->worker % 3 + 1;
    return ++*(atomic_uint *)r->context % 7 ? KILN_OUTCOME_DONE : KILN_OUTCOME_PENDING;
}

/* Each table is all fallbacks or all one run of shaders, and none of them has been released. */
static void expect_unmixed(const rig *r, const kiln_catalog *catalog) {
    const kiln_pipeline_table *table = kiln_catalog_table(catalog);
    for (uint32_t i = 0; i < table->count; i++)
        assert_int_equal(rig_shown(r, catalog, i),
                         table->live ? rig_shown(r, catalog, 0) + (int)i : -1);
}

static void random_call(rig *r, kiln_catalog **catalog, kiln_ticket *ticket, uint64_t *random) {
    const uint32_t choice = (uint32_t)(test_random(random) % 32);
    const uint32_t number = (uint32_t)(test_random(random) % 60);
    if (choice < 4) {
        *ticket = rig_begin_range(*catalog, number, 1 + number % 17);
    } else if (choice == 4) {
        kiln_catalog_destroy(*catalog);
        *catalog = kiln_catalog_create(r->warmup, NULL);
    } else if (choice == 5) {
        kiln_catalog_cancel(*catalog, *ticket, NULL);
    } else if (choice == 6) {
        kiln_catalog_wait(*catalog, *ticket, number & 1 ? KILN_UNLIMITED : 50, NULL);
    } else if (choice == 7) {
        r->outcomes[50 + number % 20] = number & 1 ? KILN_OUTCOME_FAILED : KILN_OUTCOME_DONE;
    } else if (choice < 12) {
        kiln_catalog_retry(*catalog, *ticket, number % 17, NULL);
        kiln_catalog_raise(*catalog, *ticket, (int32_t)number, NULL);
    } else {
        rig_frame(r, choice & 1 ? KILN_UNLIMITED : number);
        sched_yield();
    }
}

TEST(random_calls_never_mix_leak_or_race) {
    for (uint64_t seed = 0; seed < 8; seed++) {
        rig *r = rig_create((kiln_warmup_desc){.mode = (kiln_warmup_mode)(seed & 1), .workers = 3});
        atomic_uint calls = 0;
        r->context = &calls;
        r->on_compile = dawdle;
        r->drafts = seed & 2;
        r->prime_us = seed & 4;
        watcher w = {.r = r, .ticket = rig_begin_range(r->catalog, 0, 50)};
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, watch, &w), 0);
        kiln_catalog *catalogs[4];
        kiln_ticket tickets[4] = {{0}};
        for (uint32_t i = 0; i < 4; i++)
            catalogs[i] = kiln_catalog_create(r->warmup, NULL);
        uint64_t random = seed;
        for (uint32_t n = 0; n < 1500; n++) {
            random_call(r, &catalogs[n % 4], &tickets[n % 4], &random);
            for (uint32_t i = 0; i < 4; i++)
                expect_unmixed(r, catalogs[i]);
        }
        while (rig_frame(r, KILN_UNLIMITED).pending)
            sched_yield();
        EXPECT_PROGRESS(r->catalog, w.ticket, 50, 0, true);
        w.stop = true;
        pthread_join(thread, NULL);
        rig_begin_range(r->catalog, 100, 400);
        rig_frame(r, KILN_UNLIMITED);
        rig_destroy(r);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_spend_the_same_budget_and_only_a_frame_publishes),
        cmocka_unit_test(workers_destroy_pipelines_so_that_frames_do_not),
        cmocka_unit_test(neither_waiting_nor_destroying_needs_the_job_system_to_run),
        cmocka_unit_test(a_job_system_may_run_jobs_inside_submit),
        cmocka_unit_test(a_late_result_touches_no_other_generation),
        cmocka_unit_test(a_worker_moves_on_from_items_that_await_another),
        cmocka_unit_test(cached_results_keep_to_few_workers_and_a_real_compile_calls_the_rest_back),
        cmocka_unit_test(only_the_owner_runs_frames_and_ownership_can_move),
        cmocka_unit_test(random_calls_never_mix_leak_or_race),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
