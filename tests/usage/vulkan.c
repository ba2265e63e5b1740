/* Compiling on demand and reloading, down to the pixel. */
#include "usage/project.h"
#include "vulkan/fixture.h"

#define SHIPPED HEADER "paint | RED ALPHA=1 | solid | level\n"
#define YELLOW 0xffff00ffu

typedef struct game {
    project *p;
    fixture *f;
    kiln_on_demand *on_demand;
    uint32_t state;
    kiln_error refused; /* the last miss that could not be added */
} game;

static void on_event(void *user, const kiln_event *event) {
    game *g = user;
    if (event->wanted)
        kiln_catalog_add(event->catalog, event->wanted, &g->refused);
}

/* Its pack has only RED. */
static const kiln_pack *game_open(game *g) {
    *g = (game){.p = project_open("vulkan"), .f = fixture_open()};
    g->on_demand = kiln_on_demand_create(g->p->builder, &g->p->desc);
    kiln_warmup_desc *desc = &g->f->warmup_desc;
    desc->supplier = (kiln_supplier){kiln_on_demand_supply, g->on_demand};
    desc->record = project_sink(g->p);
    desc->workers = 1;
    desc->notify = on_event;
    desc->user = g;
    assert_true(fixture_start(g->f));
    g->state = fixture_state(g->f, (kiln_vulkan_state_desc){"solid", OFFSCREEN});
    return project_build(g->p, SHIPPED);
}

static void game_close(const game *g) {
    fixture_close(g->f);
    kiln_on_demand_destroy(g->on_demand);
    project_close(g->p);
}

static void begin_from_log(const game *g, const kiln_pack *pack, const char *log) {
    const kiln_log_desc desc = {.pack = pack, .text = log, .size = strlen(log), .catalog = "level"};
    assert_true(kiln_catalog_begin_log(g->f->catalog, &desc, NULL, NULL));
    fixture_settle(g->f);
}

/* The pixel, or 0 if there is nothing to draw with. */
static uint32_t draw(const game *g, const char *features) {
    const kiln_pipeline pipeline =
        fixture_resolve(g->f, find_item(g->f->catalog, features, g->state));
    const uint32_t pixel = pipeline.handle ? fixture_draw(g->f, pipeline) : 0;
    fixture_settle(g->f);
    return pixel;
}

TEST(a_variant_that_the_pack_lacks_is_compiled_drawn_logged_and_then_shipped) {
    game g;
    const kiln_pack *pack = game_open(&g);
    begin_from_log(&g, pack, SHIPPED);
    assert_int_equal(draw(&g, "RED"), RED);
    /* The manifest has moved on since the pack was built, and its bits with it. */
    project_manifest(g.p, "FOG: , GREEN: , ALPHA: {values: [0, 1]}, RED: ", "");
    assert_int_equal(draw(&g, "GREEN"), 0);
    assert_int_equal(draw(&g, "GREEN"), GREEN);
    assert_int_equal(draw(&g, "RED"), RED);
    assert_string_equal(g.p->log, SHIPPED "paint | GREEN ALPHA=1 | solid | level\n");

    const kiln_pack *next = project_build(g.p, g.p->log);
    const kiln_item green = item_of(next, "GREEN ALPHA=1", g.state);
    assert_true(
        kiln_pack_lookup(next, &green.variant, KILN_TARGET_VULKAN, &(kiln_program){0}, NULL));
    assert_true(kiln_warmup_reload(g.f->warmup, NULL, next, NULL));
    fixture_settle(g.f);
    assert_int_equal(draw(&g, "GREEN ALPHA=1"), GREEN);
    assert_int_equal(kiln_vulkan_describe(g.f->vulkan).compiles, 2);
    game_close(&g);
}

TEST(listed_and_logged_variants_are_supplied_at_once_and_optional_ones_when_asked_for) {
    game g;
    const kiln_pack *pack = game_open(&g);
    begin_from_log(&g, pack, SHIPPED "paint | GREEN | solid | level\n");
    assert_int_equal(draw(&g, "GREEN"), GREEN);
    kiln_item items[] = {item_of(pack, "RED GREEN", g.state), item_of(pack, "", g.state)};
    items[1].optional = true;
    begin_named(g.f->catalog, "level", pack, items, COUNT(items));
    fixture_settle(g.f);
    assert_int_equal(draw(&g, "RED GREEN"), YELLOW);
    assert_int_equal(fixture_resolve(g.f, 1).handle, 0);
    fixture_settle(g.f);
    assert_int_equal(fixture_draw(g.f, fixture_resolve(g.f, 1)), 0x000000ffu);
    game_close(&g);
}

TEST(edits_reach_supplied_variants_and_a_broken_one_leaves_the_picture) {
    game g;
    const kiln_pack *pack = game_open(&g);
    begin_from_log(&g, pack, SHIPPED "paint | GREEN | solid | level\n");
    project_green(g.p, "oops");
    assert_false(kiln_warmup_reload(g.f->warmup, NULL, pack, &g.f->error));
    expect_error(&g.f->error, KILN_ERROR_COMPILE, "paint.frag:12");
    assert_int_equal(draw(&g, "RED GREEN"), 0);
    expect_error(&g.refused, KILN_ERROR_COMPILE, "'oops'");
    assert_int_equal(draw(&g, "GREEN"), GREEN);

    project_green(g.p, "0.2");
    assert_true(kiln_warmup_reload(g.f->warmup, NULL, pack, NULL));
    assert_int_equal(draw(&g, "GREEN"), GREEN);
    assert_int_equal(draw(&g, "GREEN"), 0x003300ffu);
    assert_int_equal(draw(&g, "RED GREEN"), 0);
    assert_int_equal(draw(&g, "RED GREEN"), 0xff3300ffu);
    game_close(&g);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variant_that_the_pack_lacks_is_compiled_drawn_logged_and_then_shipped),
        cmocka_unit_test(
            listed_and_logged_variants_are_supplied_at_once_and_optional_ones_when_asked_for),
        cmocka_unit_test(edits_reach_supplied_variants_and_a_broken_one_leaves_the_picture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
