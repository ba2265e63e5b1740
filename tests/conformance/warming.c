/* Warm-up through a real driver. */
#include "conformance/suite.h"

#include <string.h>

static void draws_with_each_variant_state_and_material(void **state) {
    rig *r = *state;
    RIG_OK(rig_start(r));
    const kiln_item items[] = {rig_plain_item(r, 10), rig_plain_item(r, 20),
                               rig_item(r, "DIM", (gpu_state){.constant = 20})};
    RIG_OK(rig_warm(r, r->pack.pack, items, 3));
    for (uint32_t i = 0; i < 9; i++)
        rig_add(r, i, (kiln_draw){.pipeline = i % 3, .material = i / 3});
    rig_draw(r, (kiln_pass){0});
    for (uint32_t m = 0; m < 3; m++) {
        assert_int_equal(rig_color(r, 3 * m, 0), RIG_COLOR(m, 10));
        assert_int_equal(rig_color(r, 3 * m + 1, 0), RIG_COLOR(m, 20));
        assert_int_equal(rig_color(r, 3 * m + 2, 0), RIG_DIM_COLOR(m, 20));
    }
    assert_int_equal(rig_color(r, 0, 3) | rig_color(r, 9, 0), 0);
}

/* Returns how many frames showed fallbacks. */
static uint32_t watch_the_switch(rig *r, int64_t budget) {
    kiln_item items[4];
    kiln_catalog *late = r->catalog;
    RIG_OK(r->catalog = kiln_catalog_create(r->warmup, &r->error));
    items[0] = rig_plain_item(r, 1);
    RIG_OK(rig_warm(r, r->pack.pack, items, 1));
    for (uint32_t i = 0; i < 4; i++) {
        items[i] = rig_plain_item(r, 100 + i);
        items[i].fallback = rig_resolve(r, 0);
    }
    r->catalog = late;
    RIG_OK(rig_begin(r, r->pack.pack, items, 4));
    uint32_t frames = 0;
    for (kiln_progress progress = {0}; !progress.ready; frames++) {
        kiln_warmup_report report;
        RIG_OK(kiln_warmup_frame(r->warmup, budget, &report, &r->error));
        RIG_OK(kiln_catalog_progress(late, r->ticket, &progress, &r->error));
        assert_int_equal(report.failed | report.misses, 0);
        for (uint32_t i = 0; i < 4; i++)
            rig_add(r, i, (kiln_draw){.pipeline = i});
        rig_draw(r, (kiln_pass){0});
        for (uint32_t i = 0; i < 4; i++)
            assert_int_equal(rig_color(r, i, 0), RIG_COLOR(0, progress.ready ? 100 + i : 1));
    }
    return frames - 1;
}

static void a_budget_of_one_warms_one_a_frame_and_all_switch_together(void **state) {
    rig *r = *state;
    r->desc.mode = KILN_WARMUP_DETERMINISTIC;
    RIG_OK(rig_start(r));
    assert_int_equal(watch_the_switch(r, 1), 3);
}

static void workers_warm_while_frames_are_drawn(void **state) {
    rig *r = *state;
    r->desc.workers = 3;
    RIG_OK(rig_start(r));
    watch_the_switch(r, KILN_UNLIMITED);
}

static void a_bad_pipeline_fails_alone_and_says_why(void **state) {
    rig *r = *state;
    for (r->desc.workers = 0; r->desc.workers < 3; r->desc.workers += 2) {
        RIG_OK(rig_start(r));
        const kiln_item items[] = {rig_plain_item(r, 1), rig_item(r, "GREEDY", (gpu_state){0})};
        kiln_progress progress;
        RIG_OK(rig_begin(r, r->pack.pack, items, 2) && rig_settle(r));
        RIG_OK(kiln_catalog_progress(r->catalog, r->ticket, &progress, &r->error));
        assert_true(progress.warmed == 1 && progress.failed == 1 && !progress.ready);
        assert_false(kiln_catalog_check(r->catalog, r->ticket, 1, &r->error));
        if (!strstr(r->error.message, "GREEDY") ||
            !(strstr(r->error.message, "location 5") || strstr(r->error.message, "Location[5]")))
            fail_msg("%s", r->error.message);
        assert_int_equal(rig_sample(r, 0), 0);
        rig_stop(r);
    }
}

static void another_render_state_is_a_miss(void **state) {
    rig *r = *state;
    kiln_warmup_report report;
    RIG_OK(rig_start(r));
    const kiln_item item = rig_item(r, "", (gpu_state){.name = "opaque"});
    const uint32_t renamed = rig_item(r, "", (gpu_state){.name = "solid"}).state;
    const uint32_t blended = rig_item(r, "", (gpu_state){.blend = true}).state;
    RIG_OK(rig_warm(r, r->pack.pack, &item, 1));
    assert_int_equal(kiln_catalog_find(r->catalog, &item.variant, renamed), 0);
    assert_int_equal(kiln_catalog_find(r->catalog, &item.variant, blended), KILN_NO_ITEM);
    RIG_OK(kiln_warmup_frame(r->warmup, KILN_UNLIMITED, &report, &r->error));
    assert_int_equal(report.misses, 1);
    assert_false(rig_begin(r, r->pack.pack, &(kiln_item){item.variant, 99, .cost = 1}, 1));
    rig_expect_error(r, KILN_ERROR_NOT_FOUND, "no state 99");
}

static void a_catalog_without_a_pack_is_refused(void **state) {
    rig *r = *state;
    RIG_OK(rig_start(r));
    const kiln_item item = rig_plain_item(r, 1);
    assert_false(rig_warm(r, NULL, &item, 1));
    rig_expect_error(r, KILN_ERROR_ARGUMENT, "pack");
}

/* The replaced pipelines are released meanwhile, with workers at hand. */
static void three_reloads_in_a_row_each_take_effect(void **state) {
    rig *r = *state;
    r->desc.workers = 2;
    r->desc.frames_in_flight = 1;
    RIG_OK(rig_start(r));
    for (uint32_t blue = 1; blue <= 4; blue++) {
        const kiln_item item = rig_plain_item(r, blue);
        RIG_OK(rig_begin(r, r->pack.pack, &item, 1));
        assert_int_equal(rig_sample(r, 0), blue > 1 ? RIG_COLOR(0, blue - 1) : 0);
        RIG_OK(rig_settle(r));
        assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, blue));
    }
}

static void count_event(void *count, const kiln_event *event) {
    (void)event;
    ++*(uint32_t *)count;
}

static void a_catalog_is_destroyed_while_it_compiles(void **state) {
    rig *r = *state;
    static uint32_t events;
    r->desc.notify = count_event;
    r->desc.user = &events;
    for (uint32_t round = 0; round < 6; round++) {
        kiln_item items[4];
        r->desc.workers = round % 2 * 2;
        RIG_OK(rig_start(r));
        for (uint32_t i = 0; i < 4; i++)
            items[i] = rig_plain_item(r, 1 + i);
        RIG_OK(rig_begin(r, r->pack.pack, items, 4));
        for (uint32_t frame = 0; frame <= round / 2; frame++)
            RIG_OK(kiln_warmup_frame(r->warmup, KILN_UNLIMITED, NULL, &r->error));
        kiln_catalog_destroy(r->catalog);
        events = 0;
        if (round < 4)
            RIG_OK(rig_settle(r));
        rig_stop(r);
        assert_int_equal(events, 0);
    }
}

static void it_carries_on_with_a_new_back_end(void **state) {
    rig *r = *state;
    RIG_OK(rig_start(r));
    for (uint32_t blue = 1; blue <= 2; blue++) {
        const kiln_item item = rig_plain_item(r, blue);
        RIG_OK(rig_warm(r, r->pack.pack, &item, 1));
        assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, blue));
        RIG_OK(kiln_warmup_detach(r->warmup, &r->error));
        GPU_DO(r->g, stop);
        const kiln_backend *next = GPU_CALL(r->g, start, &r->warming, &r->error);
        RIG_OK(next && kiln_warmup_attach(r->warmup, next, &r->error));
        assert_int_equal(rig_sample(r, 0), 0);
    }
}

static void what_was_stored_is_read_again_whole_or_damaged(void **state) {
    rig *r = *state;
    rig_shelf shelf = {0};
    r->warming.storage = rig_storage(&shelf);
    for (uint32_t run = 0; run < 4; run++) {
        shelf.hits = 0;
        RIG_OK(rig_start(r));
        const kiln_item item = rig_plain_item(r, 7);
        RIG_OK(rig_warm(r, r->pack.pack, &item, 1));
        assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, 7));
        rig_stop(r);
        assert_true(shelf.count > 0 && (run != 1 || shelf.hits > 0));
        for (uint32_t i = 0; run && i < shelf.count; i++) {
            shelf.entries[i].data[shelf.entries[i].size - 1] ^= 1;
            shelf.entries[i].size -= run / 2;
        }
    }
    rig_shelf_free(&shelf);
}

/* A call that fails for want of memory must work when it is made again. */
static void warm_despite_a_fault(rig *r) {
    kiln_item item;
    if (!rig_start(r)) {
        rig_expect_error(r, KILN_ERROR_MEMORY, "");
        rig_stop(r);
        RIG_OK(rig_start(r));
    }
    RIG_RETRY(rig_try_item(r, "", (gpu_state){.constant = 7}, &item));
    rig_warm_despite_a_fault(r, r->pack.pack, &item);
}

static void every_allocation_may_fail(void **state) {
    rig *r = *state;
    test_heap *heap = &r->heap;
    bool reached;
    host_pack_reopen(&r->pack, r->desc.allocator); /* for its decoders */
    r->pack_bytes = heap->live_bytes;
    do {
        heap->allocations = 0;
        heap->fail_at++;
        warm_despite_a_fault(r);
        reached = heap->allocations >= heap->fail_at;
        heap->allocations = heap->fail_at; /* past the fault, for the rig's own drawing */
        assert_int_equal(rig_sample(r, 0), RIG_COLOR(0, 7));
        rig_stop(r);
    } while (reached);
    assert_true(heap->fail_at > 30);
}

static void storage_needs_both_its_functions(void **state) {
    rig *r = *state;
    r->warming.storage.load = rig_storage(NULL).load;
    assert_false(rig_start(r));
    rig_expect_error(r, KILN_ERROR_ARGUMENT, "both `load` and `save`");
}

int suite_run_warming(void) {
    const struct CMUnitTest tests[] = {
        SUITE_TEST(draws_with_each_variant_state_and_material),
        SUITE_TEST(a_budget_of_one_warms_one_a_frame_and_all_switch_together),
        SUITE_TEST(workers_warm_while_frames_are_drawn),
        SUITE_TEST(a_bad_pipeline_fails_alone_and_says_why),
        SUITE_TEST(another_render_state_is_a_miss),
        SUITE_TEST(a_catalog_without_a_pack_is_refused),
        SUITE_TEST(three_reloads_in_a_row_each_take_effect),
        SUITE_TEST(a_catalog_is_destroyed_while_it_compiles),
        SUITE_TEST(it_carries_on_with_a_new_back_end),
        SUITE_TEST(what_was_stored_is_read_again_whole_or_damaged),
        SUITE_TEST(every_allocation_may_fail),
        SUITE_TEST(storage_needs_both_its_functions)};
    return cmocka_run_group_tests_name("warming", tests, NULL, NULL);
}
