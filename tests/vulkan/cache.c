/* The pipeline cache between runs. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#include "vulkan/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

typedef struct place {
    char folder[32], cache[80];
} place;

static fixture *open_in(place *where) {
    fixture *f = fixture_open();
    *where = (place){.folder = "/tmp/kiln-cache-XXXXXX"};
    assert_non_null(mkdtemp(where->folder));
    snprintf(where->cache, sizeof where->cache, "%s/vulkan-%04x-%04x.bin", where->folder,
             f->gpu->properties.vendorID, f->gpu->properties.deviceID);
    f->vulkan_desc.storage.folder = where->folder;
    f->vulkan_desc.priming = KILN_CHOICE_OFF;
    f->warmup_desc.mode = KILN_WARMUP_DETERMINISTIC;
    tap.cache_tail = "binaries";
    return f;
}

/* Removing the folder fails if anything else was left in it. */
static void close_in(fixture *f, const place *where) {
    fixture_close(f);
    assert_int_equal(remove(where->cache) | remove(where->folder), 0);
}

static kiln_vulkan_stats run_once(fixture *f) {
    assert_true(fixture_start(f));
    fixture_warm_one(f, "flat", "RED", (kiln_vulkan_state_desc){OFFSCREEN});
    const kiln_vulkan_stats stats = kiln_vulkan_describe(f->vulkan);
    fixture_stop(f);
    return stats;
}

TEST(a_restart_gives_the_driver_exactly_what_it_saved) {
    place where;
    fixture *f = open_in(&where);
    assert_int_equal(run_once(f).cache, KILN_CACHE_ABSENT);
    struct stat before, after;
    assert_int_equal(stat(where.cache, &before), 0);
    assert_int_equal(run_once(f).cache, KILN_CACHE_LOADED);
    assert_string_equal(tap.loaded_tail, "binaries");
    assert_int_equal(stat(where.cache, &after), 0);
    assert_int_equal(after.st_ino, before.st_ino); /* unchanged, so not written again */

    tap.cache_tail = "more binaries";
    run_once(f);
    assert_int_equal(stat(where.cache, &after), 0);
    assert_int_not_equal(after.st_ino, before.st_ino); /* replaced, never written in place */
    close_in(f, &where);
}

TEST(the_drivers_real_cache_hits_if_it_holds_anything) {
    place where;
    fixture *f = open_in(&where);
    tap.cache_tail = NULL;
    run_once(f);
    const kiln_vulkan_stats stats = run_once(f);
    assert_int_equal(stats.cache, KILN_CACHE_LOADED);
    assert_int_equal(stats.cache_bytes, tap.loaded_bytes);
    assert_int_equal(stats.cache_hits, stats.cache_bytes > sizeof(VkPipelineCacheHeaderVersionOne));
    close_in(f, &where);
}

TEST(refined_pipelines_have_a_cache_that_ready_does_not_wait_for) {
    place where;
    fixture *f = open_in(&where);
    f->vulkan_desc.libraries = KILN_CHOICE_ON;
    for (int run = 0; run < 2; run++) {
        assert_true(fixture_start(f));
        fixture_warm_one(f, "flat", "RED", (kiln_vulkan_state_desc){OFFSCREEN});
        tap.loaded_tail[0] = 0;
        fixture_settle(f);
        assert_string_equal(tap.loaded_tail, run ? "binaries" : "");
        fixture_stop(f);
    }
    char refined[sizeof where.cache + 8];
    snprintf(refined, sizeof refined, "%.*s-refined.bin", (int)strlen(where.cache) - 4,
             where.cache);
    assert_int_equal(remove(refined), 0);
    close_in(f, &where);
}

TEST(a_cache_that_grows_while_it_is_read_is_saved_whole) {
    place where;
    fixture *f = open_in(&where);
    tap.growing_tail = "binaries, and some that came late";
    run_once(f);
    run_once(f);
    assert_string_equal(tap.loaded_tail, tap.growing_tail);
    close_in(f, &where);
}

TEST(another_drivers_cache_never_reaches_this_one) {
    place where;
    fixture *f = open_in(&where);
    for (int old_api = 0; old_api < 2; old_api++) {
        tap.driver_info = "1.0";
        f->vulkan_desc.api_version = VK_API_VERSION_1_3;
        run_once(f);
        tap.driver_info = "1.1";
        f->vulkan_desc.api_version = old_api ? VK_API_VERSION_1_1 : VK_API_VERSION_1_3;
        assert_true(fixture_start(f));
        assert_int_equal(kiln_vulkan_describe(f->vulkan).cache, KILN_CACHE_FOREIGN);
        assert_int_equal(tap.loaded_bytes, 0);
        fixture_stop(f);
        tap.driver_info = "1.0";
        assert_true(fixture_start(f));
        assert_int_equal(kiln_vulkan_describe(f->vulkan).cache, KILN_CACHE_LOADED);
        fixture_stop(f);
    }
    f->vulkan_desc.api_version = VK_API_VERSION_1_3;
    tap.refuses_caches = true;
    assert_int_equal(run_once(f).cache, KILN_CACHE_FOREIGN);
    close_in(f, &where);
}

static void expect_dropped(fixture *f, const place *where, const uint8_t *bytes, size_t size) {
    FILE *file = fopen(where->cache, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    fclose(file);
    assert_true(fixture_start(f));
    assert_in_range(kiln_vulkan_describe(f->vulkan).cache, KILN_CACHE_DAMAGED, KILN_CACHE_FOREIGN);
    assert_int_equal(tap.loaded_bytes, 0);
    fixture_stop(f);
}

TEST(a_cache_cut_or_changed_anywhere_never_reaches_the_driver) {
    place where;
    fixture *f = open_in(&where);
    run_once(f);
    size_t size;
    uint8_t *bytes = host_read_file(where.cache, &size);
    expect_dropped(f, &where, bytes, size + 1);
    for (size_t at = 0; at < size; at++) {
        expect_dropped(f, &where, bytes, at);
        bytes[at] ^= 0x10;
        expect_dropped(f, &where, bytes, size);
        bytes[at] ^= 0x10;
    }
    free(bytes);
    run_once(f);
    assert_int_equal(run_once(f).cache, KILN_CACHE_LOADED);
    close_in(f, &where);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_restart_gives_the_driver_exactly_what_it_saved),
        cmocka_unit_test(the_drivers_real_cache_hits_if_it_holds_anything),
        cmocka_unit_test(refined_pipelines_have_a_cache_that_ready_does_not_wait_for),
        cmocka_unit_test(a_cache_that_grows_while_it_is_read_is_saved_whole),
        cmocka_unit_test(another_drivers_cache_never_reaches_this_one),
        cmocka_unit_test(a_cache_cut_or_changed_anywhere_never_reaches_the_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
