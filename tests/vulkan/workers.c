/* The back end on several threads at once. */
#include "vulkan/fixture.h"

enum {
    STATES = 8
};

/* lavapipe is not instrumented, so its own threads seem to race inside it. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
const char *__tsan_default_suppressions(void);
const char *__tsan_default_suppressions(void) {
    return "race:libvulkan_lvp.so";
}
/* NOLINTEND(bugprone-reserved-identifier) */

static const char *const variants[] = {"", "RED", "GREEN", "RED GREEN", "RED BLUE"};
static const uint32_t pixels[] = {0xff, RED, GREEN, 0xffff00ff, 0xff00ffff};

static fixture *start_warming(kiln_choice libraries) {
    fixture *f = fixture_open();
    f->vulkan_desc.libraries = libraries;
    f->vulkan_desc.priming = KILN_CHOICE_OFF;
    f->warmup_desc.workers = 4;
    assert_true(fixture_start(f));
    kiln_item items[STATES * HOST_COUNT(variants)];
    for (uint32_t i = 0; i < HOST_COUNT(items); i++) {
        const VkPipelineRasterizationStateCreateInfo bias = {.depthBiasConstantFactor =
                                                                 (float)(i % STATES)};
        const uint32_t state =
            fixture_state(f, (kiln_vulkan_state_desc){OFFSCREEN, .rasterization = &bias});
        items[i] = fixture_item(f, "flat", variants[i / STATES], state);
    }
    assert_true(fixture_begin(f, items, HOST_COUNT(items)));
    assert_true(kiln_warmup_frame(f->warmup, KILN_UNLIMITED, NULL, NULL));
    return f;
}

TEST(workers_make_each_shared_part_once) {
    for (kiln_choice libraries = KILN_CHOICE_ON; libraries <= KILN_CHOICE_OFF; libraries++) {
        fixture *f = start_warming(libraries);
        fixture_settle(f);
        while (kiln_vulkan_describe(f->vulkan).drafts) /* which a worker is destroying */
            assert_true(kiln_warmup_frame(f->warmup, 0, NULL, NULL));
        const kiln_vulkan_stats stats = kiln_vulkan_describe(f->vulkan);
        const uint32_t count = HOST_COUNT(variants), whole = STATES * count;
        assert_int_equal(stats.pipelines, whole);
        assert_int_equal(stats.modules, 1 + count);
        assert_int_equal(stats.compiles,
                         whole + (libraries == KILN_CHOICE_ON ? STATES + count : 0));
        for (uint32_t i = 0; i < count; i++)
            assert_int_equal(fixture_draw(f, fixture_resolve(f, i * STATES + i)), pixels[i]);
        fixture_close(f);
    }
}

TEST(a_catalog_and_its_pack_can_go_while_it_compiles) {
    fixture *f = start_warming(KILN_CHOICE_ON);
    while (!progress_of(f->catalog, f->ticket).warmed)
        host_sleep_ms(0.05);
    kiln_catalog_destroy(f->catalog);
    while (kiln_warmup_uses_pack(f->warmup, f->pack.pack))
        host_sleep_ms(0.05);
    host_pack_close(&f->pack);
    f->pack = (host_pack){0};
    fixture_close(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_make_each_shared_part_once),
        cmocka_unit_test(a_catalog_and_its_pack_can_go_while_it_compiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
