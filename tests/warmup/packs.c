/* What makes two items of a pack one compile, where a module holds several entry points. */
#include "common/kiln.h"
#include "warmup/rig.h"

TEST(entry_points_of_one_wgsl_module_are_different_pipelines) {
    const host_pack pack = host_pack_open(TEST_PACK);
    rig *r = rig_allocate();
    r->backend.target = KILN_TARGET_WEBGPU;
    assert_true(rig_start(r, (kiln_warmup_desc){0}));
    const kiln_item items[] = {{.variant = host_variant(pack.pack, "add", NULL), .cost = 1},
                               {.variant = host_variant(pack.pack, "clear", NULL), .cost = 1}};
    assert_int_equal(kiln_pack_describe(pack.pack).module_count, 1);
    const kiln_catalog_desc desc = {.pack = pack.pack, .items = items, .item_count = 2};
    assert_true(kiln_catalog_begin(r->catalog, &desc, NULL, NULL));
    assert_int_equal(rig_frame(r, KILN_UNLIMITED).warmed, 2);
    rig_destroy(r);
    host_pack_close(&pack);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entry_points_of_one_wgsl_module_are_different_pipelines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
