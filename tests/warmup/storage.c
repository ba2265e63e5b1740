/* Learned costs between runs, and with them the wrapper that guards all stored data. */
#include "warmup/rig.h"

#include "warmup/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "caché x"
#define FILE_NAME FOLDER "/warmup-costs.bin"

#ifdef _WIN32
#include <direct.h>
#define REMOVE_STORAGE() (_wremove(L"" FILE_NAME) | _wrmdir(L"" FOLDER))
#define NOT_A_FOLDER "No such file or directory"
#else
#define REMOVE_STORAGE() (remove(FILE_NAME) | remove(FOLDER))
#define NOT_A_FOLDER "Not a directory"
#endif

typedef struct store {
    uint8_t bytes[256];
    size_t size;
    bool full;
} store;

static size_t load(void *user, const char *name, void *data, size_t capacity) {
    const store *kept = user;
    (void)name;
    if (data && kept->size <= capacity)
        memcpy(data, kept->bytes, kept->size);
    return kept->size;
}

static bool save(void *user, const char *name, const void *data, size_t size) {
    store *kept = user;
    assert_string_equal(name, "warmup-costs.bin");
    assert_in_range(size, 1, sizeof kept->bytes);
    if (!kept->full)
        memcpy(kept->bytes, data, kept->size = size);
    return !kept->full;
}

static rig *start(kiln_storage storage, uint64_t identity) {
    rig *r = rig_allocate();
    r->backend.storage = storage;
    r->backend.identity = identity;
    r->compile_us[0] = 100;
    r->compile_us[1] = 950;
    assert_true(rig_start(r, (kiln_warmup_desc){0}));
    rig_begin_range(r->catalog, 0, 2);
    return r;
}

/* One whole run. Only a run that knows the second item is dear keeps it out of the first frame. */
static bool remembers(kiln_storage storage, uint64_t identity) {
    rig *r = start(storage, identity);
    const int64_t used = rig_frame(r, 1000).used;
    rig_frame(r, 1000);
    rig_destroy(r);
    return used == 100;
}

TEST(costs_survive_a_restart_but_not_another_driver) {
    store kept = {0};
    const kiln_storage storage = {.load = load, .save = save, .user = &kept};
    assert_false(remembers(storage, 1));
    assert_true(remembers(storage, 1));
    assert_false(remembers(storage, 2));
    assert_true(remembers(storage, 2));
}

TEST(costs_that_are_cut_short_or_changed_are_dropped) {
    store kept = {0};
    const kiln_storage storage = {.load = load, .save = save, .user = &kept};
    remembers(storage, 1);
    const store whole = kept;
    for (size_t at = 0; at < whole.size; at++) {
        kept = whole;
        kept.size = at;
        assert_false(remembers(storage, 1));
        kept = whole;
        kept.bytes[at] ^= 4;
        assert_false(remembers(storage, 1));
    }
}

TEST(a_store_that_fails_is_reported_and_tried_again_at_the_end) {
    store kept = {.full = true};
    const kiln_storage storage = {.load = load, .save = save, .user = &kept};
    rig *r = start(storage, 1);
    rig_frame(r, KILN_UNLIMITED);
    assert_false(kiln_warmup_save(r->warmup, &r->error));
    expect_error(&r->error, KILN_ERROR_IO, "did not save 'warmup-costs.bin'");
    kept.full = false;
    rig_destroy(r);
    assert_true(remembers(storage, 1));
}

TEST(a_folder_is_made_and_holds_only_whole_files) {
    (void)REMOVE_STORAGE(); /* of a run that failed */
    const kiln_storage storage = {.folder = FOLDER};
    assert_false(remembers(storage, 1));
    assert_true(remembers(storage, 1));
    assert_false(remembers(storage, 2));
    for (size_t size = 0; size < 72; size += 8) {
        uint8_t start[72];
        FILE *stream = kiln_file_stream(FILE_NAME, "rb");
        assert_int_equal(fread(start, 1, size, stream), size);
        fclose(stream);
        assert_true(kiln_file_replace(FOLDER, "warmup-costs.bin", start, size, NULL));
        assert_false(remembers(storage, 2));
    }

    rig *r = start((kiln_storage){.folder = FILE_NAME}, 1);
    rig_frame(r, KILN_UNLIMITED);
    assert_false(kiln_warmup_save(r->warmup, &r->error));
    expect_error(&r->error, KILN_ERROR_IO, NOT_A_FOLDER);
    rig_destroy(r);
    assert_int_equal(REMOVE_STORAGE(), 0);
}

TEST(each_allocation_for_stored_costs_fails_in_turn) {
    store kept = {0};
    const kiln_storage storage = {.load = load, .save = save, .user = &kept};
    assert_false(remembers(storage, 1));
    size_t fault = 1;
    for (bool reached = true; reached; fault++) {
        rig *r = start((kiln_storage){0}, 0);
        assert_true(kiln_warmup_detach(r->warmup, NULL));
        r->backend.storage = storage;
        r->backend.identity = 1;
        r->heap.fail_at = r->heap.allocations + fault;
        TEST_RETRY(kiln_warmup_attach(r->warmup, &r->backend, &r->error), &r->error);
        TEST_RETRY(kiln_warmup_save(r->warmup, &r->error), &r->error);
        reached = r->heap.allocations >= r->heap.fail_at;
        rig_destroy(r);
        assert_true(remembers(storage, 1));
    }
    assert_true(fault > 4);
}

/* As when another process replaces the entry between the question and the answer. */
static size_t load_other_size(void *user, const char *name, void *data, size_t capacity) {
    return load(user, name, data, capacity) + (data != NULL);
}

TEST(costs_that_change_while_they_are_read_are_dropped) {
    store kept = {0};
    remembers((kiln_storage){.load = load, .save = save, .user = &kept}, 1);
    assert_false(
        remembers((kiln_storage){.load = load_other_size, .save = save, .user = &kept}, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(costs_survive_a_restart_but_not_another_driver),
        cmocka_unit_test(costs_that_are_cut_short_or_changed_are_dropped),
        cmocka_unit_test(a_store_that_fails_is_reported_and_tried_again_at_the_end),
        cmocka_unit_test(a_folder_is_made_and_holds_only_whole_files),
        cmocka_unit_test(each_allocation_for_stored_costs_fails_in_turn),
        cmocka_unit_test(costs_that_change_while_they_are_read_are_dropped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
