/* What makes two items of a pack one compile, where a module holds several entry points. */
#include "support/files.h"
#include "warmup/rig.h"

#include <stdlib.h>

static kiln_pack *open_pack(test_file file, kiln_allocator allocator) {
    return kiln_pack_open(&(kiln_pack_desc){file.data, file.size, .allocator = allocator}, NULL);
}

static rig *start(void) {
    rig *r = rig_allocate();
    r->backend.target = KILN_TARGET_WEBGPU;
    assert_true(rig_start(r, (kiln_warmup_desc){0}));
    return r;
}

static bool begin_both(rig *r, const kiln_pack *pack) {
    kiln_item items[] = {{.cost = 1}, {.cost = 1}};
    assert_true(kiln_variant_parse(pack, "add", NULL, &items[0].variant, NULL));
    assert_true(kiln_variant_parse(pack, "clear", NULL, &items[1].variant, NULL));
    const kiln_catalog_desc desc = {.pack = pack, .items = items, .item_count = 2};
    return kiln_catalog_begin(r->catalog, &desc, NULL, &r->error);
}

TEST(entry_points_of_one_wgsl_module_are_different_pipelines) {
    const test_file file = test_read_file(TEST_PACK);
    kiln_pack *pack = open_pack(file, (kiln_allocator){0});
    rig *r = start();
    assert_int_equal(kiln_pack_describe(pack).module_count, 1);
    assert_true(begin_both(r, pack));
    assert_int_equal(rig_frame(r, KILN_UNLIMITED).warmed, 2);
    rig_destroy(r);
    kiln_pack_close(pack);
    free(file.data);
}

TEST(each_allocation_for_reading_entry_points_fails_in_turn) {
    const test_file file = test_read_file(TEST_PACK);
    size_t fault = 1;
    for (bool reached = true; reached; fault++) {
        rig *r = start();
        kiln_pack *pack = open_pack(file, test_heap_allocator(&r->heap));
        r->heap.fail_at = r->heap.allocations + fault;
        TEST_RETRY(begin_both(r, pack), &r->error);
        reached = r->heap.allocations >= r->heap.fail_at;
        r->heap.fail_at = 0;
        assert_int_equal(rig_frame(r, KILN_UNLIMITED).warmed, 2);
        assert_true(kiln_warmup_detach(r->warmup, NULL));
        kiln_pack_close(pack);
        rig_destroy(r);
    }
    assert_true(fault > 5);
    free(file.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entry_points_of_one_wgsl_module_are_different_pipelines),
        cmocka_unit_test(each_allocation_for_reading_entry_points_fails_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
