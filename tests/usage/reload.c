/* Moving to a new pack, and adding to a catalog that serves. */
#include "usage/project.h"

#define SHUFFLED "FOG: , ALPHA: {values: [0, 1]}, BLUE: {requires: RED}, GREEN: , RED: "
#define FIRST_BY_NAME "  alpha: {stages: {vertex: cover.vert}}\n"

/* Two live catalogs: RED and GREEN in the rig's own, and both together in `other`. */
typedef struct scene {
    project *p;
    rig *r;
    const kiln_pack *pack;
    kiln_catalog *other;
    kiln_ticket ticket;
} scene;

/* Which pipelines its three items have. */
typedef struct picture {
    uint64_t red, green, yellow;
} picture;

static picture picture_of(const scene *s) {
    return (picture){rig_handle(s->r->catalog, 0), rig_handle(s->r->catalog, 1),
                     rig_handle(s->other, 0)};
}

static void expect_picture(const scene *s, picture expected) {
    const picture shown = picture_of(s);
    assert_memory_equal(&shown, &expected, sizeof shown);
    assert_true(s->r->is_alive[shown.red] && s->r->is_alive[shown.green] &&
                s->r->is_alive[shown.yellow]);
}

static void scene_start(scene *s, rig *r) {
    const kiln_item items[] = {item_of(s->pack, "RED", OPAQUE), item_of(s->pack, "GREEN", OPAQUE),
                               item_of(s->pack, "RED GREEN ALPHA=0", BLENDED)};
    s->r = r;
    s->other = kiln_catalog_create(r->warmup, NULL);
    s->ticket = begin_named(r->catalog, "level", s->pack, items, 2);
    const kiln_ticket second = begin_named(s->other, "other", s->pack, items + 2, 1);
    assert_true(kiln_catalog_wait(r->catalog, s->ticket, KILN_UNLIMITED, NULL));
    assert_true(kiln_catalog_wait(s->other, second, KILN_UNLIMITED, NULL));
    rig_frame(r, 0);
}

static scene scene_open(void) {
    scene s = {.p = project_open("reload")};
    s.pack = project_build(s.p, NULL);
    scene_start(&s, project_rig(s.p));
    return s;
}

static void scene_close(const scene *s) {
    rig_destroy(s->r);
    project_close(s->p);
}

static const kiln_pack *reload_green(const scene *s, const char *value) {
    project_green(s->p, value);
    const kiln_pack *pack = project_build(s->p, NULL);
    if (!kiln_warmup_reload(s->r->warmup, NULL, pack, &s->r->error))
        fail_msg("%s", s->r->error.message);
    return pack;
}

static void expect_swapped(const scene *s, picture before, const kiln_pack *pack) {
    const picture after = picture_of(s);
    assert_true(after.red == before.red && after.green != before.green &&
                after.yellow != before.yellow);
    assert_true(kiln_catalog_pack(s->r->catalog) == pack && kiln_catalog_pack(s->other) == pack);
    EXPECT_PROGRESS(s->r->catalog, s->ticket, 2, 0, true);
}

TEST(only_what_changed_compiles_and_all_catalogs_swap_in_one_frame) {
    const scene s = scene_open();
    const picture before = picture_of(&s);
    const kiln_pack *pack = reload_green(&s, "0.5");
    assert_int_equal(rig_frame(s.r, 1).published, 0);
    EXPECT_PROGRESS(s.r->catalog, s.ticket, 2, 0, false);
    expect_picture(&s, before);
    assert_true(kiln_warmup_uses_pack(s.r->warmup, s.pack));
    assert_int_equal(rig_frame(s.r, 1).published, 2);
    expect_swapped(&s, before, pack);
    assert_int_equal(s.r->compiles, 3 + 2);
    assert_int_equal(s.r->events[KILN_EVENT_READY], 2 + 2);
    assert_false(kiln_warmup_uses_pack(s.r->warmup, s.pack));
    scene_close(&s);
}

TEST(items_keep_their_names_and_indices_when_bits_move) {
    const scene s = scene_open();
    const picture before = picture_of(&s);
    project_manifest(s.p, SHUFFLED, FIRST_BY_NAME);
    const kiln_pack *pack = reload_green(&s, "1.0");
    const kiln_item old = item_of(s.pack, "RED", OPAQUE),
                    new = item_of(pack, "RED ALPHA=1", OPAQUE);
    assert_true(old.variant.shader != new.variant.shader &&*old.variant.bits != *new.variant.bits);
    assert_int_equal(rig_frame(s.r, 0).published, 2);
    expect_picture(&s, before);
    assert_int_equal(find_item(s.r->catalog, "GREEN ALPHA=1", OPAQUE), 1);
    assert_int_equal(find_item(s.other, "GREEN RED ALPHA=0", BLENDED), 0);

    /* A feature that came with a reload can go with the next. */
    project_manifest(s.p, FEATURES ", QUALITY: {values: [1, 2]}", "");
    reload_green(&s, "1.0");
    assert_true(kiln_warmup_reload(s.r->warmup, NULL, s.pack, NULL));
    rig_frame(s.r, 0);
    expect_picture(&s, before);
    assert_string_equal(strstr(s.p->log, "other"), "other\npaint | ALPHA=1 RED | opaque | level\n"
                                                   "paint | ALPHA=1 GREEN | opaque | level\n"
                                                   "paint | ALPHA=0 GREEN RED | blended | other\n");
    scene_close(&s);
}

TEST(a_pack_that_lacks_an_item_changes_nothing) {
    const scene s = scene_open();
    const picture before = picture_of(&s);
    project_green(s.p, "0.5");
    const kiln_pack *stripped = project_build(s.p, HEADER "paint | RED | |\npaint | GREEN | |\n");
    assert_false(kiln_warmup_reload(s.r->warmup, NULL, stripped, &s.r->error));
    expect_error(&s.r->error, KILN_ERROR_ABSENT, "[RED GREEN ALPHA=0] of 'paint' is not in this");
    expect_error(&s.r->error, KILN_ERROR_ABSENT, "(catalog 'other')");
    project_manifest(s.p, "RED: , ALPHA: {values: [1, 0]}", "");
    assert_false(kiln_warmup_reload(s.r->warmup, NULL, project_build(s.p, NULL), &s.r->error));
    expect_error(&s.r->error, KILN_ERROR_NOT_FOUND,
                 "item 1, paint [GREEN ALPHA=1]: 'paint' has no feature 'GREEN'");
    assert_false(kiln_warmup_reload(s.r->warmup, NULL, NULL, NULL));
    assert_false(kiln_warmup_uses_pack(s.r->warmup, stripped));
    assert_int_equal(rig_frame(s.r, KILN_UNLIMITED).warmed, 0);
    EXPECT_PROGRESS(s.r->catalog, s.ticket, 2, 0, true);
    expect_picture(&s, before);
    scene_close(&s);
}

static kiln_outcome refuse_blending(rig *r, const kiln_request *request, kiln_compiled *compiled) {
    (void)r, (void)compiled;
    return request->state == BLENDED ? KILN_OUTCOME_FAILED : KILN_OUTCOME_DONE;
}

TEST(a_failed_pipeline_keeps_the_whole_old_picture_until_the_next_reload) {
    const scene s = scene_open();
    const picture before = picture_of(&s);
    s.r->on_compile = refuse_blending;
    const kiln_pack *bad = reload_green(&s, "0.5");
    assert_false(kiln_catalog_wait(s.r->catalog, s.ticket, KILN_UNLIMITED, &s.r->error));
    expect_error(&s.r->error, KILN_ERROR_BACKEND, "in state 'blended'");
    for (int frame = 0; frame < 10; frame++)
        assert_int_equal(rig_frame(s.r, KILN_UNLIMITED).published, 0);
    assert_int_equal(s.r->events[KILN_EVENT_FAILED], 1);
    expect_picture(&s, before);

    s.r->on_compile = NULL;
    const kiln_pack *good = reload_green(&s, "0.25");
    assert_true(kiln_catalog_wait(s.r->catalog, s.ticket, KILN_UNLIMITED, NULL));
    expect_swapped(&s, before, good);
    assert_false(kiln_warmup_uses_pack(s.r->warmup, bad));
    scene_close(&s);
}

TEST(three_reloads_in_a_row_each_take_effect) {
    const scene s = scene_open();
    static const char *const values[] = {"0.1", "0.2", "0.3"};
    for (uint32_t i = 0; i < COUNT(values); i++) {
        const picture before = picture_of(&s);
        const kiln_pack *pack = reload_green(&s, values[i]);
        rig_frame(s.r, KILN_UNLIMITED);
        expect_swapped(&s, before, pack);
    }
    const picture before = picture_of(&s);
    const kiln_pack *pack = NULL;
    for (uint32_t i = 0; i < COUNT(values); i++) {
        pack = reload_green(&s, i == 2 ? "0.4" : values[i]);
        assert_int_equal(rig_frame(s.r, 1).published, 0);
        expect_picture(&s, before);
    }
    rig_frame(s.r, 1);
    expect_swapped(&s, before, pack);
    scene_close(&s);
}

TEST(reloads_overtake_running_compiles) {
    scene s = {.p = project_open("reload")};
    s.pack = project_build(s.p, NULL);
    scene_start(&s, rig_create((kiln_warmup_desc){.workers = 3}));
    const kiln_pack *packs[] = {s.pack, reload_green(&s, "0.1"), reload_green(&s, "0.2")};
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        const kiln_pack *pack = packs[test_random(&seed) % COUNT(packs)];
        assert_true(kiln_warmup_reload(s.r->warmup, NULL, pack, NULL));
        rig_frame(s.r, KILN_UNLIMITED);
        assert_ptr_equal(kiln_catalog_pack(s.r->catalog), kiln_catalog_pack(s.other));
        if (round % 7)
            continue;
        assert_true(kiln_catalog_wait(s.r->catalog, s.ticket, KILN_UNLIMITED, NULL));
        assert_ptr_equal(kiln_catalog_pack(s.other), pack);
    }
    scene_close(&s);
}

TEST(only_the_catalogs_of_the_named_pack_move_and_one_may_leave) {
    const scene s = scene_open();
    const kiln_pack *extra = project_build(s.p, NULL);
    kiln_catalog *apart = kiln_catalog_create(s.r->warmup, NULL);
    const kiln_item item = item_of(extra, "GREEN", OPAQUE);
    begin_named(apart, NULL, extra, &item, 1);
    project_green(s.p, "0.5");
    const kiln_pack *pack = project_build(s.p, NULL);
    assert_true(kiln_warmup_reload(s.r->warmup, s.pack, pack, NULL));
    assert_int_equal(rig_frame(s.r, 1).published, 1);
    kiln_catalog_destroy(s.other);
    assert_int_equal(rig_frame(s.r, 0).published, 1);
    assert_true(kiln_catalog_pack(s.r->catalog) == pack && kiln_catalog_pack(apart) == extra);
    scene_close(&s);
}

TEST(a_catalog_that_is_still_warming_keeps_its_fallbacks) {
    const scene s = scene_open();
    kiln_catalog *late = kiln_catalog_create(s.r->warmup, NULL);
    kiln_item item = item_of(s.pack, "GREEN ALPHA=0", OPAQUE);
    item.fallback = kiln_resolve(kiln_catalog_table(s.r->catalog), 1);
    const kiln_ticket ticket = begin_named(late, NULL, s.pack, &item, 1);
    reload_green(&s, "0.5");
    rig_frame(s.r, 2);
    assert_int_equal(rig_handle(late, 0), item.fallback.handle);
    assert_int_equal(rig_frame(s.r, 1).published, 3);
    EXPECT_PROGRESS(late, ticket, 1, 0, true);
    scene_close(&s);
}

static void add_what_is_missed(rig *r, const kiln_event *event) {
    if (event->wanted)
        assert_true(kiln_catalog_add(event->catalog, event->wanted, &r->error));
}

TEST(a_miss_can_be_added_even_while_bits_move) {
    const scene s = scene_open();
    const picture before = picture_of(&s);
    s.r->on_event = add_what_is_missed;
    project_manifest(s.p, SHUFFLED, FIRST_BY_NAME);
    reload_green(&s, "0.5");
    assert_int_equal(find_item(s.r->catalog, "RED BLUE", OPAQUE), KILN_NO_ITEM);
    rig_frame(s.r, 0);
    rig_frame(s.r, 2);
    expect_picture(&s, before);
    /* This one is told in the frame of the swap, when its bits have lost their meaning. */
    assert_int_equal(find_item(s.r->catalog, NULL, OPAQUE), KILN_NO_ITEM);
    assert_int_equal(rig_frame(s.r, 1).published, 2);
    assert_int_equal(find_item(s.r->catalog, "RED BLUE ALPHA=1", OPAQUE), 2);
    EXPECT_PROGRESS(s.r->catalog, s.ticket, 3, 0, true);
    assert_int_equal(find_item(s.r->catalog, NULL, OPAQUE), KILN_NO_ITEM);
    rig_frame(s.r, 0);
    rig_frame(s.r, 1);
    assert_int_equal(find_item(s.r->catalog, NULL, OPAQUE), 3);
    scene_close(&s);
}

TEST(each_allocation_fails_in_turn) {
    scene s = {.p = project_open("reload")};
    s.pack = project_build(s.p, NULL);
    project_green(s.p, "0.5");
    const kiln_pack *pack = project_build(s.p, NULL);
    const kiln_item extra = item_of(s.pack, NULL, OPAQUE);
    size_t faults = 0;
    for (bool added = false; !added; faults++) {
        scene_start(&s, rig_deterministic());
        const picture before = picture_of(&s);
        s.r->heap.fail_at = s.r->heap.allocations + faults + 1;
        const bool reloaded = kiln_warmup_reload(s.r->warmup, NULL, pack, &s.r->error);
        added = reloaded && kiln_catalog_add(s.r->catalog, &extra, &s.r->error);
        assert_int_equal(s.r->error.code, added ? KILN_OK : KILN_ERROR_MEMORY);
        s.r->heap.fail_at = 0;
        assert_int_equal(rig_frame(s.r, KILN_UNLIMITED).published, reloaded ? 2 : 0);
        EXPECT_PROGRESS(s.r->catalog, s.ticket, 2 + added, 0, true);
        if (!reloaded) {
            expect_picture(&s, before);
            assert_true(kiln_warmup_reload(s.r->warmup, NULL, pack, NULL));
            rig_frame(s.r, KILN_UNLIMITED);
            expect_swapped(&s, before, pack);
        }
        assert_true(added || kiln_catalog_add(s.r->catalog, &extra, NULL));
        rig_frame(s.r, KILN_UNLIMITED);
        assert_int_equal(find_item(s.r->catalog, NULL, OPAQUE), 2);
        rig_destroy(s.r);
    }
    assert_true(faults > 10);
    project_close(s.p);
}

TEST(a_variant_is_carried_only_to_a_pack_that_has_its_names) {
    project *p = project_open("reload");
    project_manifest(p, "LEVEL: {values: [0, 1, 2]}, " FEATURES, FIRST_BY_NAME);
    const kiln_pack *from = project_build(p, NULL);
    project_manifest(p, FEATURES, "");
    const kiln_pack *to = project_build(p, NULL);
    kiln_error error;
    kiln_variant carried, variant = {0};
    expect_refusal(kiln_variant_carry(from, &variant, to, &carried, &error), &error,
                   KILN_ERROR_NOT_FOUND, "unknown shader 'alpha'");
    variant.shader = 3;
    expect_refusal(kiln_variant_carry(from, &variant, to, &carried, &error), &error,
                   KILN_ERROR_ARGUMENT, "another pack");
    variant = item_of(from, "", OPAQUE).variant;
    variant.bits[0] = 3u << kiln_pack_shader(from, variant.shader)->features[0].first_bit;
    expect_refusal(kiln_variant_carry(from, &variant, to, &carried, &error), &error,
                   KILN_ERROR_ARGUMENT, "another pack");
    project_close(p);
}

TEST(a_reload_passes_over_catalogs_without_a_pack_and_needs_a_back_end) {
    const scene s = scene_open();
    const picture before = picture_of(&s);
    const kiln_catalog *empty = kiln_catalog_create(s.r->warmup, NULL);
    kiln_catalog *packless = kiln_catalog_create(s.r->warmup, NULL);
    rig_begin_range(packless, 9, 1);
    const kiln_pack *pack = reload_green(&s, "0.5");
    rig_frame(s.r, KILN_UNLIMITED);
    expect_swapped(&s, before, pack);
    assert_true(!kiln_catalog_pack(empty) && !kiln_catalog_pack(packless));
    assert_int_equal(rig_shown(s.r, packless, 0), 9);
    assert_true(kiln_warmup_detach(s.r->warmup, NULL));
    expect_refusal(kiln_warmup_reload(s.r->warmup, NULL, pack, &s.r->error), &s.r->error,
                   KILN_ERROR_BACKEND, "back end");
    scene_close(&s);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_what_changed_compiles_and_all_catalogs_swap_in_one_frame),
        cmocka_unit_test(items_keep_their_names_and_indices_when_bits_move),
        cmocka_unit_test(a_pack_that_lacks_an_item_changes_nothing),
        cmocka_unit_test(a_failed_pipeline_keeps_the_whole_old_picture_until_the_next_reload),
        cmocka_unit_test(three_reloads_in_a_row_each_take_effect),
        cmocka_unit_test(reloads_overtake_running_compiles),
        cmocka_unit_test(only_the_catalogs_of_the_named_pack_move_and_one_may_leave),
        cmocka_unit_test(a_catalog_that_is_still_warming_keeps_its_fallbacks),
        cmocka_unit_test(a_miss_can_be_added_even_while_bits_move),
        cmocka_unit_test(each_allocation_fails_in_turn),
        cmocka_unit_test(a_variant_is_carried_only_to_a_pack_that_has_its_names),
        cmocka_unit_test(a_reload_passes_over_catalogs_without_a_pack_and_needs_a_back_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
