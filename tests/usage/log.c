/* Logs in files, and catalogs from logs. */
#include "usage/project.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define FIRST HEADER "paint | GREEN ALPHA=1 | blended | one\n"
#define SECOND "plain | | opaque | two\n"
#define THIRD "paint | RED ALPHA=0 | opaque | one\n"

typedef struct reports {
    char text[2048];
} reports;

static void note_gone(void *user, const kiln_error *why) {
    reports *all = user;
    const size_t length = strlen(all->text);
    snprintf(all->text + length, sizeof all->text - length, "%s\n", why->message);
}

static kiln_pipeline fall_back(void *user, const kiln_item *item) {
    (void)user;
    return (kiln_pipeline){.handle = item->state == OPAQUE ? HOST_FALLBACK : 0};
}

static kiln_log_desc log_of(const kiln_pack *pack, const char *text) {
    return (kiln_log_desc){.pack = pack, .text = text, .size = strlen(text), .source = "play.log"};
}

/* The number of items, or 0 after a failure. */
static uint32_t import(rig *r, kiln_log_desc desc) {
    kiln_ticket ticket;
    return kiln_catalog_begin_log(r->catalog, &desc, &ticket, &r->error)
               ? progress_of(r->catalog, ticket).total
               : 0;
}

TEST(a_catalog_has_each_pipeline_once_and_the_earliest_first) {
    project *p = project_open("log");
    rig *r = project_rig(p);
    kiln_log_desc desc = log_of(project_build(p, NULL), FIRST SECOND FIRST THIRD);
    desc.fallback = fall_back;
    assert_int_equal(import(r, desc), 3);
    assert_int_equal(find_item(r->catalog, "GREEN", BLENDED), 0);
    assert_int_equal(find_item(r->catalog, NULL, OPAQUE), 1);
    assert_int_equal(find_item(r->catalog, "RED ALPHA=0", OPAQUE), 2);
    assert_true(!rig_handle(r->catalog, 0) && rig_handle(r->catalog, 1) == HOST_FALLBACK);
    rig_frame(r, 2);
    assert_memory_equal(r->order, ((uint32_t[]){0, 1}), 2 * sizeof(uint32_t));

    p->log[0] = 0;
    desc.catalog = "one";
    assert_int_equal(import(r, desc), 2);
    assert_int_equal(find_item(r->catalog, "RED ALPHA=0", OPAQUE), 1);
    rig_frame(r, 0);
    assert_string_equal(p->log, THIRD);
    desc.catalog = "three";
    assert_int_equal(import(r, desc), 0);
    expect_error(&r->error, KILN_ERROR_NOT_FOUND, "no entry that exists for the catalog 'three'");
    rig_destroy(r);
    project_close(p);
}

TEST(entries_that_no_longer_exist_are_reported_and_never_substituted) {
    project *p = project_open("log");
    rig *r = rig_deterministic();
    kiln_log_desc desc = log_of(project_build(p, FIRST),
                                FIRST "water | | opaque |\npaint | FOG | opaque |\n"
                                      "paint | ALPHA=7 | opaque |\npaint | BLUE | opaque |\n"
                                      "paint | GREEN | hdr |\npaint | RED | opaque |\n");
    assert_int_equal(import(r, desc), 0);
    expect_error(&r->error, KILN_ERROR_NOT_FOUND, "play.log:3: unknown shader 'water'");
    reports all = {""};
    desc.gone = note_gone;
    desc.user = &all;
    assert_int_equal(import(r, desc), 1);
    static const char *const causes[] = {
        "play.log:3: unknown shader 'water'",
        "play.log:4: 'paint' has no feature 'FOG'",
        "play.log:5: unknown value '7'",
        "play.log:6: variant [BLUE ALPHA=1] of 'paint' breaks the rule: BLUE requires RED",
        "play.log:7: the back end has no state 'hdr'",
        "play.log:8: variant [RED ALPHA=1] of 'paint' is not in this pack"};
    for (uint32_t i = 0; i < COUNT(causes); i++)
        if (!strstr(all.text, causes[i]))
            fail_msg("no '%s' in:\n%s", causes[i], all.text);
    assert_int_equal(import(r, log_of(desc.pack, FIRST "paint GREEN\n")), 0);
    expect_error(&r->error, KILN_ERROR_DAMAGED, "play.log:3: expected 'shader | features");
    rig_destroy(r);
    project_close(p);
}

static const char *careless_name(void *user, uint32_t state) {
    (void)user;
    return state < 2 ? "twin" : state < 3 ? "" : NULL;
}

TEST(a_state_goes_by_a_name_of_its_own_or_else_by_number) {
    project *p = project_open("log");
    const kiln_pack *pack = project_build(p, NULL);
    rig *r = rig_allocate();
    r->backend.state_name = careless_name;
    assert_true(rig_start(r, (kiln_warmup_desc){0}));
    assert_int_equal(import(r, log_of(pack, HEADER "plain | | twin |\n")), 0);
    expect_error(&r->error, KILN_ERROR_NOT_FOUND, "several states are named 'twin'");
    assert_int_equal(import(r, log_of(pack, HEADER "plain | | 1 |\n")), 0);
    assert_int_equal(import(r, log_of(pack, HEADER "plain | | 2 |\n")), 1);
    assert_int_equal(find_item(r->catalog, NULL, 2), 0);
    rig_destroy(r);
    project_close(p);
}

TEST(a_stored_log_of_version_1_opens) {
    project *p = project_open("log");
    rig *r = rig_deterministic();
    kiln_bytes stored;
    assert_true(kiln_bytes_read(SOURCES "/version-1.log", &stored, NULL));
    kiln_log_desc desc = log_of(project_build(p, NULL), stored.data);
    assert_int_equal(import(r, desc), 3);
    assert_int_equal(find_item(r->catalog, "RED GREEN ALPHA=0", BLENDED), 0);
    assert_int_equal(find_item(r->catalog, "RED BLUE", 2), 2);
    desc.catalog = "#menu|100%";
    assert_int_equal(import(r, desc), 1);
    assert_int_equal(find_item(r->catalog, NULL, OPAQUE), 0);
    kiln_bytes_free(&stored);
    rig_destroy(r);
    project_close(p);
}

static uint32_t import_file(rig *r, const kiln_pack *pack, const char *path) {
    kiln_bytes bytes;
    assert_true(kiln_bytes_read(path, &bytes, NULL));
    const uint32_t count = import(r, log_of(pack, bytes.data));
    kiln_bytes_free(&bytes);
    return count;
}

TEST(a_log_that_is_cut_anywhere_loses_only_its_tail_and_can_be_added_to) {
    static const char whole[] = FIRST SECOND THIRD, more[] = HEADER "plain | | shadow | new\n";
    project *p = project_open("log");
    const kiln_pack *pack = project_build(p, NULL);
    const char *path = project_path(p, "cut.log");
    uint32_t bars = 0; /* an entry counts once its state is whole */
    for (size_t size = 0; size < sizeof whole; bars += whole[size++] == '|') {
        rig *r = rig_deterministic();
        assert_true(kiln_bytes_write(path, whole, size, NULL));
        assert_int_equal(import_file(r, pack, path), bars / 3);
        if (bars < 3)
            expect_error(&r->error, KILN_ERROR_NOT_FOUND, "no entry");
        kiln_usage_file *file = kiln_usage_file_open(path, NULL, NULL);
        assert_non_null(file);
        assert_true(kiln_usage_file_write(file, more, strlen(more), NULL));
        assert_true(kiln_usage_file_close(file, NULL));
        assert_int_equal(import_file(r, pack, path), bars / 3 + 1);
        assert_int_equal(find_item(r->catalog, NULL, 2), bars / 3);
        rig_destroy(r);
    }
    project_close(p);
}

TEST(a_killed_program_has_logged_all_but_its_last_frame) {
    project *p = project_open("log");
    const kiln_pack *pack = project_build(p, NULL);
    const kiln_item items[] = {item_of(pack, "GREEN", BLENDED), item_of(pack, NULL, OPAQUE)};
    const char *path = project_path(p, "crash.log");
    remove(path);
    const pid_t child = fork();
    if (!child) {
        kiln_usage_file *file = kiln_usage_file_open(path, NULL, NULL);
        rig *r = rig_create((kiln_warmup_desc){.record = {kiln_usage_file_write, file}});
        begin_named(r->catalog, "one", pack, items, COUNT(items));
        rig_handle(r->catalog, 0);
        rig_frame(r, 0);
        rig_handle(r->catalog, 1);
        raise(SIGKILL);
    }
    int status;
    assert_true(waitpid(child, &status, 0) == child && WIFSIGNALED(status));
    kiln_bytes bytes;
    assert_true(kiln_bytes_read(path, &bytes, NULL));
    assert_string_equal(bytes.data, FIRST);
    kiln_bytes_free(&bytes);
    project_close(p);
}

TEST(a_file_that_is_no_log_is_left_alone) {
    project *p = project_open("log");
    kiln_error error;
    kiln_bytes bytes;
    project_write(p, "notes.txt", "my notes");
    assert_null(kiln_usage_file_open(project_path(p, "notes.txt"), NULL, &error));
    expect_error(&error, KILN_ERROR_DAMAGED, "notes.txt:1: not a usage log");
    assert_true(kiln_bytes_read(project_path(p, "notes.txt"), &bytes, NULL));
    assert_string_equal(bytes.data, "my notes");
    kiln_bytes_free(&bytes);
    assert_null(kiln_usage_file_open(project_path(p, "nowhere/play.log"), NULL, &error));
    expect_error(&error, KILN_ERROR_IO, "nowhere/play.log: No such file");
    project_close(p);
}

TEST(closing_tells_of_a_write_that_failed) {
    project *p = project_open("log");
    project_write(p, "full.log", "");
    kiln_usage_file *file = kiln_usage_file_open(project_path(p, "full.log"), NULL, NULL);
    struct rlimit limit;
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){30, limit.rlim_max}), 0);
    const bool written = kiln_usage_file_write(file, FIRST, strlen(FIRST), NULL);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
    assert_false(written || kiln_usage_file_write(file, SECOND, strlen(SECOND), NULL));
    kiln_error error;
    assert_false(kiln_usage_file_close(file, &error));
    expect_error(&error, KILN_ERROR_IO, "full.log: File too large");
    project_close(p);
}

TEST(each_allocation_fails_in_turn) {
    project *p = project_open("log");
    kiln_log_desc desc = log_of(project_build(p, NULL), FIRST SECOND THIRD);
    reports all = {""};
    desc.gone = note_gone;
    desc.user = &all;
    project_write(p, "play.log", FIRST);
    size_t faults = 0;
    for (bool failed = true; failed; faults += failed) {
        rig *r = rig_deterministic();
        const kiln_allocator allocator = test_heap_allocator(&r->heap);
        r->heap.fail_at = r->heap.allocations + faults + 1;
        kiln_usage_file *file =
            kiln_usage_file_open(project_path(p, "play.log"), &allocator, &r->error);
        failed = !file || import(r, desc) != 3;
        assert_int_equal(failed, r->heap.allocations >= r->heap.fail_at);
        assert_int_equal(r->error.code, failed ? KILN_ERROR_MEMORY : KILN_OK);
        assert_true(kiln_usage_file_close(file, NULL));
        rig_destroy(r);
    }
    assert_true(faults > 10);
    assert_string_equal(all.text, "");
    project_close(p);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_catalog_has_each_pipeline_once_and_the_earliest_first),
        cmocka_unit_test(entries_that_no_longer_exist_are_reported_and_never_substituted),
        cmocka_unit_test(a_state_goes_by_a_name_of_its_own_or_else_by_number),
        cmocka_unit_test(a_stored_log_of_version_1_opens),
        cmocka_unit_test(a_log_that_is_cut_anywhere_loses_only_its_tail_and_can_be_added_to),
        cmocka_unit_test(a_killed_program_has_logged_all_but_its_last_frame),
        cmocka_unit_test(a_file_that_is_no_log_is_left_alone),
        cmocka_unit_test(closing_tells_of_a_write_that_failed),
        cmocka_unit_test(each_allocation_fails_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
