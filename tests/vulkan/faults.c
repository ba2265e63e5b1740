/* Every allocation and every Vulkan call fails in turn: a clean error, and nothing left behind. */
#include "conformance/shelf.h"
#include "vulkan/fixture.h"

static bool begin_all(fixture *f) {
    const kiln_variant variant = host_variant(f->pack.pack, "mesh", "TEXTURED");
    const kiln_vulkan_state_desc desc = {OFFSCREEN, .vertex_input = &fixture_mesh_input};
    uint32_t state;
    if (!kiln_vulkan_reflect(f->vulkan, f->pack.pack, &variant, 1, &f->error) ||
        !kiln_vulkan_add_state(f->vulkan, &desc, &state, &f->error))
        return false;
    const kiln_item items[] = {fixture_item(f, "mesh", "TEXTURED", state),
                               fixture_item(f, "scale", NULL, state)};
    return fixture_begin(f, items, 2);
}

static void expect_fault(const fixture *f, bool succeeded, kiln_code code, const char *text) {
    if (!succeeded)
        expect_error(&f->error, code, text);
}

static void play(fixture *f, kiln_code code, const char *text) {
    const bool started = fixture_start(f);
    expect_fault(f, started, code, text);
    if (started) {
        const bool begun = begin_all(f);
        expect_fault(f, begun, code, text);
        assert_true(begun || begin_all(f));
        expect_fault(f, kiln_catalog_wait(f->catalog, f->ticket, KILN_UNLIMITED, &f->error), code,
                     text);
        for (uint32_t item = 0; item < 2; item++)
            kiln_catalog_retry(f->catalog, f->ticket, item, NULL);
        fixture_settle(f);
        EXPECT_PROGRESS(f->catalog, f->ticket, 2, 0, true);
        expect_fault(f, kiln_warmup_save(f->warmup, &f->error), code, text);
    }
    fixture_stop(f);
}

static fixture *open_for_faults(rig_shelf *shelf) {
    fixture *f = fixture_open();
    f->vulkan_desc.libraries = KILN_CHOICE_ON;
    f->vulkan_desc.storage = rig_storage(shelf);
    f->vulkan_desc.storage.folder = "copied, but not used";
    return f;
}

TEST(each_allocation_fails_in_turn) {
    rig_shelf shelf = {0};
    fixture *f = open_for_faults(&shelf);
    host_pack_reopen(&f->pack, test_heap_allocator(&f->heap)); /* for its decoders */
    f->pack_bytes = f->heap.live_bytes;
    play(f, KILN_OK, ""); /* so that there are caches and costs to load */
    do {
        f->heap.allocations = 0;
        f->heap.fail_at++;
        play(f, KILN_ERROR_MEMORY, "out of memory");
    } while (f->heap.allocations >= f->heap.fail_at);
    assert_true(f->heap.fail_at > 30);
    fixture_close(f);
    rig_shelf_free(&shelf);
}

TEST(each_vulkan_call_fails_in_turn) {
    rig_shelf shelf = {0};
    fixture *f = open_for_faults(&shelf);
    f->warmup_desc.mode = KILN_WARMUP_DETERMINISTIC; /* so that fences are asked after once each */
    tap.failure = VK_ERROR_OUT_OF_DEVICE_MEMORY;
    do {
        tap.calls = 0;
        tap.fail_at++;
        play(f, KILN_ERROR_BACKEND, "gave VK_ERROR_OUT_OF_DEVICE_MEMORY");
    } while (tap.calls >= tap.fail_at);
    assert_true(tap.fail_at > 40);
    fixture_close(f);
    rig_shelf_free(&shelf);
}

TEST(a_lost_device_is_replaced_under_the_same_catalog) {
    fixture *f = fixture_started();
    const kiln_pipeline_table *table = kiln_catalog_table(f->catalog);
    fixture_warm_one(f, "flat", "RED", (kiln_vulkan_state_desc){OFFSCREEN});
    const kiln_item item = fixture_item(f, "flat", "GREEN", 0);
    assert_true(fixture_begin(f, &item, 1));
    assert_true(kiln_warmup_frame(f->warmup, KILN_UNLIMITED, NULL, NULL));
    tap.fail_at = tap.calls + 4; /* the submit, after a command buffer, a fence and a query pool */
    tap.failure = VK_ERROR_DEVICE_LOST;
    assert_false(kiln_warmup_frame(f->warmup, KILN_UNLIMITED, NULL, &f->error));
    expect_error(&f->error, KILN_ERROR_BACKEND, "the device was lost: vkQueueSubmit gave");
    assert_int_equal(table->count, 0);
    kiln_vulkan_destroy(f->vulkan);

    fixture *fresh = fixture_open();
    f->vulkan = kiln_vulkan_create(&fresh->vulkan_desc, NULL);
    assert_true(kiln_warmup_attach(f->warmup, kiln_vulkan_backend(f->vulkan), NULL));
    fixture_warm_one(f, "flat", "GREEN", (kiln_vulkan_state_desc){OFFSCREEN});
    assert_int_equal(fixture_draw(fresh, kiln_resolve(table, 0)), GREEN);
    fixture_close(f);
    fixture_close(fresh);
}

/* Before Vulkan 1.2 the device's extensions are listed, to learn the driver's name. */
TEST(each_allocation_of_a_vulkan_1_1_back_end_fails_in_turn) {
    fixture *f = fixture_open();
    f->vulkan_desc.api_version = VK_API_VERSION_1_1;
    do {
        f->heap.allocations = 0;
        f->heap.fail_at++;
        TEST_RETRY(f->vulkan = kiln_vulkan_create(&f->vulkan_desc, &f->error), &f->error);
        fixture_stop(f);
    } while (f->heap.allocations >= f->heap.fail_at);
    assert_true(f->heap.fail_at > 2);
    fixture_close(f);
}

TEST(a_result_is_told_by_its_name) {
#define NAMED(result)                                                                              \
    { result, "gave " #result }
    static const struct {
        VkResult result;
        const char *words;
    } cases[] = {NAMED(VK_ERROR_OUT_OF_HOST_MEMORY),
                 NAMED(VK_ERROR_INITIALIZATION_FAILED),
                 NAMED(VK_ERROR_FEATURE_NOT_PRESENT),
                 NAMED(VK_ERROR_FORMAT_NOT_SUPPORTED),
                 NAMED(VK_ERROR_OUT_OF_POOL_MEMORY),
                 NAMED(VK_ERROR_VALIDATION_FAILED_EXT),
                 NAMED(VK_ERROR_INVALID_SHADER_NV),
                 NAMED(VK_ERROR_UNKNOWN),
                 NAMED(VK_INCOMPLETE),
                 NAMED(VK_PIPELINE_COMPILE_REQUIRED),
                 {VK_ERROR_TOO_MANY_OBJECTS, "gave an error"}};
    fixture *f = fixture_open();
    for (uint32_t i = 0; i < HOST_COUNT(cases); i++) {
        tap.fail_at = tap.calls + 1;
        tap.failure = cases[i].result;
        expect_refusal(fixture_start(f), &f->error, KILN_ERROR_BACKEND, cases[i].words);
    }
    fixture_close(f);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_fails_in_turn),
        cmocka_unit_test(each_vulkan_call_fails_in_turn),
        cmocka_unit_test(a_lost_device_is_replaced_under_the_same_catalog),
        cmocka_unit_test(each_allocation_of_a_vulkan_1_1_back_end_fails_in_turn),
        cmocka_unit_test(a_result_is_told_by_its_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
