/* Naming the variants of a shader that has an index of its names. */
#include "support/files.h"
#include "support/test.h"

#include <shaderkiln/pack.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect_unknown(const kiln_pack *pack, const char *features, const char *said) {
    kiln_variant variant;
    kiln_error error;
    assert_false(kiln_variant_parse(pack, "wide", features, &variant, &error));
    assert_non_null(strstr(error.message, said));
}

static void every_name_is_found_under_its_own_feature(void **state) {
    (void)state;
    const test_file file = test_read_file(WIDE_PACK);
    test_heap heap = {0};
    const kiln_pack_desc desc = {
        .data = file.data, .size = file.size, .allocator = test_heap_allocator(&heap)};
    kiln_pack *pack = NULL;
    while (!pack) {
        assert_int_equal(heap.live_bytes, 0);
        heap.allocations = 0;
        heap.fail_at++;
        pack = kiln_pack_open(&desc, NULL);
    }
    for (int i = 0; i < 12 * 13; i++) {
        char wanted[64], text[64];
        kiln_variant variant;
        snprintf(wanted, sizeof wanted, "NEAR=%d FAR=%d%s", i % 12 + 1, i / 12,
                 i % 5 ? " RAIN" : " FOG");
        assert_true(kiln_variant_parse(pack, "wide", wanted, &variant, NULL));
        assert_true(kiln_variant_set(pack, &variant, i % 5 ? "FOG" : "RAIN", "0", NULL));
        kiln_variant_format(pack, &variant, text, sizeof text);
        assert_string_equal(text, wanted);
    }
    expect_unknown(pack, "NEAR=0", "unknown value '0'");
    expect_unknown(pack, "FOG=2", "unknown value '2'");
    expect_unknown(pack, "FAR=FAR", "unknown value 'FAR'");
    expect_unknown(pack, "12", "no feature '12'");
    expect_unknown(pack, "RAINN", "did you mean 'RAIN'?");
    kiln_pack_close(pack);
    assert_int_equal(heap.live_bytes, 0);
    free(file.data);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_name_is_found_under_its_own_feature)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
