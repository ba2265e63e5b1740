/* What is recorded, in which order, and what a pack that is stripped to it can play. */
#include "usage/project.h"

#include <pthread.h>
#include <stdio.h>

/* RED, GREEN, both, and neither. */
static kiln_ticket begin_level(rig *r, const kiln_pack *pack, bool optional) {
    kiln_item items[] = {item_of(pack, "RED", OPAQUE), item_of(pack, "GREEN", BLENDED),
                         item_of(pack, "GREEN RED ALPHA=0", OPAQUE), item_of(pack, "", OPAQUE)};
    for (uint32_t i = 0; i < COUNT(items); i++) {
        items[i].optional = optional;
        items[i].fallback.handle = HOST_FALLBACK;
    }
    return begin_named(r->catalog, "level", pack, items, COUNT(items));
}

TEST(what_is_asked_for_is_logged_once_in_order_of_first_use) {
    project *p = project_open("record");
    rig *r = project_rig(p);
    begin_level(r, project_build(p, NULL), false);
    rig_frame(r, 1);
    assert_string_equal(p->log, "");
    assert_int_equal(rig_handle(r->catalog, 2), HOST_FALLBACK);
    assert_int_equal(find_item(r->catalog, "RED BLUE", BLENDED), KILN_NO_ITEM);
    assert_int_equal(find_item(r->catalog, "GREEN", BLENDED), 1);
    for (int frame = 0; frame < 3; frame++) {
        rig_handle(r->catalog, 0);
        rig_handle(r->catalog, 2);
        rig_handle(r->catalog, 99);
        find_item(r->catalog, "RED BLUE", BLENDED);
        rig_frame(r, KILN_UNLIMITED);
    }
    assert_string_equal(p->log, HEADER "paint | RED GREEN ALPHA=0 | opaque | level\n"
                                       "paint | RED BLUE ALPHA=1 | blended | level\n"
                                       "paint | GREEN ALPHA=1 | blended | level\n"
                                       "paint | RED ALPHA=1 | opaque | level\n");
    assert_int_equal(p->writes, 1);
    rig_destroy(r);
    project_close(p);
}

TEST(a_table_that_does_not_record_has_no_hook) {
    project *p = project_open("record");
    rig *r = rig_deterministic();
    begin_level(r, project_build(p, NULL), true);
    rig_frame(r, KILN_UNLIMITED);
    assert_true(kiln_catalog_table(r->catalog)->live && !kiln_catalog_table(r->catalog)->asked);
    rig_destroy(r);
    project_close(p);
}

TEST(a_use_outlives_its_catalog_its_pack_and_its_device) {
    project *p = project_open("record");
    rig *r = project_rig(p);
    const kiln_pack *pack = project_build(p, NULL), *brief = project_build(p, NULL);
    begin_level(r, brief, false);
    rig_handle(r->catalog, 0);
    kiln_catalog_destroy(r->catalog);
    kiln_pack_close(p->packs[1]);
    p->packs[1] = NULL;
    r->catalog = kiln_catalog_create(r->warmup, NULL);
    begin_level(r, pack, false);
    rig_handle(r->catalog, 1);
    assert_true(kiln_warmup_detach(r->warmup, NULL));
    r->backend.state_name = NULL;
    assert_true(kiln_warmup_attach(r->warmup, &r->backend, NULL));
    const kiln_item last = item_of(pack, NULL, 7);
    begin_named(r->catalog, "a|b", pack, &last, 1);
    rig_handle(r->catalog, 0);
    rig_destroy(r);
    assert_string_equal(p->log, HEADER "paint | RED ALPHA=1 | opaque | level\n"
                                       "paint | GREEN ALPHA=1 | blended | level\n"
                                       "plain | | 7 | a%7Cb\n");
    project_close(p);
}

TEST(a_fallback_is_logged_though_it_is_never_drawn) {
    project *p = project_open("record");
    rig *r = project_rig(p);
    const kiln_pack *pack = project_build(p, NULL);
    begin_level(r, pack, false);
    rig_frame(r, KILN_UNLIMITED);
    kiln_item items[] = {item_of(pack, NULL, OPAQUE), item_of(pack, NULL, BLENDED)};
    items[0].fallback = kiln_catalog_table(r->catalog)->pipelines[3];
    items[1].fallback = kiln_resolve(kiln_catalog_table(r->catalog), 0);
    begin_named(kiln_catalog_create(r->warmup, NULL), "late", pack, items, COUNT(items));
    rig_destroy(r);
    assert_string_equal(p->log, HEADER "paint | RED ALPHA=1 | opaque | level\n"
                                       "paint | ALPHA=1 | opaque | level\n");
    project_close(p);
}

TEST(the_same_catalog_plays_from_a_stripped_pack_if_its_items_are_optional) {
    project *p = project_open("record");
    rig *r = project_rig(p);
    const kiln_pack *pack = project_build(p, HEADER "paint | GREEN | blended | level\n");
    const kiln_item gone = item_of(pack, "RED", OPAQUE);
    const kiln_catalog_desc strict = {.pack = pack, .items = &gone, .item_count = 1};
    assert_false(kiln_catalog_begin(r->catalog, &strict, NULL, &r->error));
    expect_error(&r->error, KILN_ERROR_ABSENT, "[RED ALPHA=1] of 'paint' is not in this pack");

    const kiln_ticket ticket = begin_level(r, pack, true);
    assert_int_equal(rig_handle(r->catalog, 1), HOST_FALLBACK);
    assert_int_equal(rig_frame(r, KILN_UNLIMITED).misses, 0);
    EXPECT_PROGRESS(r->catalog, ticket, 4, 0, true);
    assert_int_equal(r->compiles, 1);
    assert_int_equal(rig_handle(r->catalog, 0), 0);
    assert_int_equal(find_item(r->catalog, "RED", OPAQUE), KILN_NO_ITEM);
    assert_int_equal(rig_frame(r, 0).misses, 2);
    assert_int_equal(r->events[KILN_EVENT_MISS], 1);
    assert_string_equal(r->message, "paint [RED ALPHA=1] in state 'opaque' was asked for, but is "
                                    "not in the pack; log it or keep it");

    assert_true(kiln_warmup_reload(r->warmup, NULL, project_build(p, p->log), NULL));
    rig_frame(r, KILN_UNLIMITED);
    assert_true(rig_handle(r->catalog, 0) && rig_handle(r->catalog, 1));
    assert_int_equal(r->compiles, 2);
    rig_destroy(r);
    project_close(p);
}

TEST(a_failed_write_is_told_and_nothing_follows_it) {
    project *p = project_open("record");
    rig *r = project_rig(p);
    begin_level(r, project_build(p, NULL), false);
    p->full = true;
    for (uint32_t item = 0; item < 3; item++) {
        rig_handle(r->catalog, item);
        rig_frame(r, 0);
    }
    assert_int_equal(r->events[KILN_EVENT_UNRECORDED], 1);
    assert_string_equal(r->message, "the usage log lacks entries: the disk is full");
    rig_destroy(r);
    assert_int_equal(p->writes, 1);
    project_close(p);
}

TEST(each_allocation_fails_in_turn_and_no_loss_is_silent) {
    project *p = project_open("record");
    const kiln_pack *pack = project_build(p, NULL);
    uint32_t losses = 0;
    for (bool reached = true; reached; losses += reached) {
        p->log[0] = 0;
        rig *r = project_rig(p);
        begin_level(r, pack, false);
        rig_frame(r, KILN_UNLIMITED);
        r->heap.fail_at = r->heap.allocations + losses + 1;
        rig_handle(r->catalog, 0);
        rig_handle(r->catalog, 3);
        rig_frame(r, 0);
        reached = r->heap.allocations >= r->heap.fail_at;
        assert_int_equal(r->events[KILN_EVENT_UNRECORDED], reached);
        assert_int_equal(!strstr(p->log, "| RED") + !strstr(p->log, "| ALPHA"), reached);
        assert_memory_equal(p->log, HEADER, strlen(HEADER));
        r->heap.fail_at = 0;
        rig_destroy(r);
    }
    assert_true(losses >= 4);
    project_close(p);
}

enum {
    THREADS = 4,
    STATES = 200
};

typedef struct drawer {
    pthread_t thread;
    const kiln_catalog *catalog;
    const kiln_variant *missing;
    uint32_t first;
} drawer;

static void *draw(void *user) {
    const drawer *self = user;
    for (uint32_t i = 0; i < STATES; i++) {
        rig_handle(self->catalog, (self->first + i) % STATES);
        if (i % 50 == 49)
            kiln_catalog_find(self->catalog, self->missing, 0);
    }
    return NULL;
}

TEST(threads_that_resolve_together_log_each_pipeline_once) {
    project *p = project_open("record");
    const kiln_pack *pack = project_build(p, NULL);
    const kiln_item missing = item_of(pack, "RED", 0);
    static kiln_item items[STATES];
    for (uint32_t i = 0; i < STATES; i++)
        items[i] = item_of(pack, NULL, i);
    rig *r = rig_allocate();
    r->backend.state_name = NULL;
    assert_true(rig_start(r, (kiln_warmup_desc){.workers = 2, .record = project_sink(p)}));
    begin_named(r->catalog, NULL, pack, items, STATES);
    rig_frame(r, KILN_UNLIMITED);
    drawer drawers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        drawers[i] =
            (drawer){.catalog = r->catalog, .missing = &missing.variant, .first = i / 2 * 77};
        assert_int_equal(pthread_create(&drawers[i].thread, NULL, draw, &drawers[i]), 0);
    }
    for (uint32_t i = 0; i < THREADS; i++)
        pthread_join(drawers[i].thread, NULL);
    rig_destroy(r);

    size_t size = strlen(HEADER "paint | RED ALPHA=1 | 0 |\n");
    for (uint32_t i = 0; i < STATES; i++) {
        char line[64];
        size += (size_t)snprintf(line, sizeof line, "plain | | %u |\n", i);
        assert_non_null(strstr(p->log, line));
    }
    assert_int_equal(strlen(p->log), size);
    project_close(p);
}

static const kiln_pack *supply_whole(void *pack, const char *shader, const char *features,
                                     kiln_error *error) {
    (void)shader, (void)features, (void)error;
    return pack;
}

TEST(each_allocation_for_supplied_variants_fails_in_turn) {
    project *p = project_open("record");
    const kiln_pack *stripped = project_build(p, HEADER "plain | | opaque |\n");
    const kiln_supplier supplier = {supply_whole, (void *)project_build(p, NULL)};
    const kiln_item items[] = {item_of(stripped, "RED", OPAQUE),
                               item_of(stripped, "GREEN", OPAQUE)};
    const kiln_catalog_desc desc = {stripped, items, .item_count = COUNT(items)};
    size_t fault = 1;
    for (bool reached = true; reached; fault++) {
        rig *r = rig_create((kiln_warmup_desc){.supplier = supplier});
        r->heap.fail_at = r->heap.allocations + fault;
        TEST_RETRY(kiln_catalog_begin(r->catalog, &desc, NULL, &r->error), &r->error);
        reached = r->heap.allocations >= r->heap.fail_at;
        r->heap.fail_at = 0;
        assert_int_equal(rig_frame(r, KILN_UNLIMITED).warmed, 2);
        rig_destroy(r);
    }
    assert_true(fault > 5);
    project_close(p);
}

TEST(a_last_line_with_no_line_end_still_keeps_its_variant) {
    project *p = project_open("record");
    const kiln_pack *pack =
        project_build(p, HEADER "plain | | opaque |\npaint | RED | opaque | le");
    const kiln_item item = item_of(pack, "RED", OPAQUE);
    kiln_program program;
    assert_true(kiln_pack_lookup(pack, &item.variant, KILN_TARGET_VULKAN, &program, NULL));
    project_close(p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_asked_for_is_logged_once_in_order_of_first_use),
        cmocka_unit_test(a_table_that_does_not_record_has_no_hook),
        cmocka_unit_test(a_use_outlives_its_catalog_its_pack_and_its_device),
        cmocka_unit_test(a_fallback_is_logged_though_it_is_never_drawn),
        cmocka_unit_test(the_same_catalog_plays_from_a_stripped_pack_if_its_items_are_optional),
        cmocka_unit_test(a_failed_write_is_told_and_nothing_follows_it),
        cmocka_unit_test(each_allocation_fails_in_turn_and_no_loss_is_silent),
        cmocka_unit_test(threads_that_resolve_together_log_each_pipeline_once),
        cmocka_unit_test(each_allocation_for_supplied_variants_fails_in_turn),
        cmocka_unit_test(a_last_line_with_no_line_end_still_keeps_its_variant),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
