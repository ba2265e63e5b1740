/* What makes two items of a pack one compile, where a module holds several entry points. */
#include "support/files.h"
#include "warmup/rig.h"

#include <stdlib.h>

TEST(entry_points_of_one_wgsl_module_are_different_pipelines) {
    const test_file file = test_read_file(TEST_PACK);
    kiln_pack *pack = kiln_pack_open(&(kiln_pack_desc){.data = file.data, .size = file.size}, NULL);
    rig *r = rig_allocate();
    r->backend.target = KILN_TARGET_WEBGPU;
    assert_true(rig_start(r, (kiln_warmup_desc){0}));
    kiln_item items[] = {{.cost = 1}, {.cost = 1}};
    assert_true(kiln_variant_parse(pack, "add", NULL, &items[0].variant, NULL));
    assert_true(kiln_variant_parse(pack, "clear", NULL, &items[1].variant, NULL));
    assert_int_equal(kiln_pack_describe(pack).module_count, 1);
    const kiln_catalog_desc desc = {.pack = pack, .items = items, .item_count = 2};
    assert_true(kiln_catalog_begin(r->catalog, &desc, NULL, NULL));
    assert_int_equal(rig_frame(r, KILN_UNLIMITED).warmed, 2);
    rig_destroy(r);
    kiln_pack_close(pack);
    free(file.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entry_points_of_one_wgsl_module_are_different_pipelines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
