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

/* With a byte order mark, and CRLF. */
static const char *as_on_windows(const char *text) {
    static char saved[512];
    char *out = saved + sprintf(saved, "\xef\xbb\xbf");
    for (; *text; text++)
        out += sprintf(out, *text == '\n' ? "\r%c" : "%c", *text);
    return saved;
}

static void cut_and_add_to(project *p, const kiln_pack *pack, const char *whole) {
    static const char more[] = HEADER "plain | | shadow | new\n";
    const char *path = project_path(p, "cut.log");
    uint32_t bars = 0;
    for (size_t size = 0; size <= strlen(whole); size++) {
        bars += size && whole[size - 1] == '|';
        if (size && size < (size_t)(strchr(whole, 's') - whole))
            continue; /* a byte order mark is the editor's, which writes a whole file */
        rig *r = rig_deterministic();
        assert_true(kiln_bytes_write(path, whole, size, NULL));
        assert_int_equal(import_file(r, pack, path), bars / 3); /* its state is whole */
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
}

TEST(a_log_that_is_cut_anywhere_loses_only_its_tail_and_can_be_added_to) {
    project *p = project_open("log");
    const kiln_pack *pack = project_build(p, NULL);
    cut_and_add_to(p, pack, FIRST SECOND THIRD);
    cut_and_add_to(p, pack, as_on_windows(FIRST SECOND THIRD));
    project_close(p);
}

/* The log as `usage merge` writes it again; false if it is refused. */
static bool rewrite(project *p, const char *text, size_t size, char out[static 512]) {
    const char *path = project_path(p, "rewritten.log");
    kiln_bytes merged;
    kiln_error error;
    assert_true(kiln_bytes_write(path, text, size, NULL));
    if (!kiln_usage_merge(&path, 1, &merged, &error)) {
        assert_true(error.code == KILN_ERROR_DAMAGED || error.code == KILN_ERROR_UNSUPPORTED);
        return false;
    }
    snprintf(out, 512, "%s", (const char *)merged.data);
    kiln_bytes_free(&merged);
    return true;
}

/* Editors save files so, and it cannot be told from a log that was cut inside a catalog's name. */
TEST(a_last_line_needs_no_line_end) {
    static const char whole[] = HEADER "plain | | opaque | one\n"
                                       "shaderkiln usage 2 | | opaque | two\n"
                                       "paint | RED | opaque | one\n";
    project *p = project_open("log");
    rig *r = rig_deterministic();
    kiln_log_desc desc = log_of(project_build(p, NULL), whole);
    desc.catalog = "one";
    desc.size--;
    char text[512];
    assert_true(rewrite(p, whole, desc.size, text));
    assert_string_equal(text, whole);
    assert_int_equal(import(r, desc), 2);
    for (size_t size = 0; size < desc.size; size++)
        assert_true(rewrite(p, whole, size, text));
    rig_destroy(r);
    project_close(p);
}

TEST(logs_saved_on_windows_read_the_same_even_end_to_end) {
    static const char plain[] = HEADER "# played\n\n" SECOND "plain | | shadow |\n";
    project *p = project_open("log");
    char joined[1024], expected[512], text[512];
    snprintf(joined, sizeof joined, "%s%s", as_on_windows(plain), as_on_windows(plain));
    assert_true(rewrite(p, plain, strlen(plain), expected));
    assert_string_equal(expected, HEADER SECOND "plain | | shadow |\n");
    for (size_t copies = 1; copies <= 2; copies++) {
        assert_true(rewrite(p, joined, strlen(joined) / 2 * copies, text));
        assert_string_equal(text, expected);
    }
    project_close(p);
}

TEST(a_zero_byte_never_ends_a_field_early) {
    char log[] = HEADER SECOND "plain | | shadow | a%00b\n", text[512];
    project *p = project_open("log");
    assert_true(rewrite(p, log, sizeof log, text));
    assert_string_equal(text, HEADER SECOND "plain | | shadow | a%2500b\n");
    for (size_t at = 0; at < sizeof log - 2; at++) {
        const char before = log[at];
        log[at] = 0;
        assert_false(rewrite(p, log, sizeof log - 1, text));
        log[at] = before;
    }
    project_close(p);
}

/* A log has no checksum, since people edit it. But its names must exist, and no two here are one
 * bit apart. */
TEST(a_flipped_bit_never_puts_another_pipeline_in_a_catalog) {
    char log[] = HEADER "paint | GREEN | blended | one\n" SECOND;
    project *p = project_open("log");
    rig *r = rig_deterministic();
    const kiln_log_desc desc = log_of(project_build(p, NULL), log);
    uint32_t refused = 0;
    for (size_t bit = 0; bit < 8 * desc.size; bit++) {
        ((unsigned char *)log)[bit / 8] ^= (unsigned char)(1u << bit % 8);
        const uint32_t count = import(r, desc);
        rig_frame(r, KILN_UNLIMITED);
        if (count)
            assert_int_equal(count, (find_item(r->catalog, "GREEN", BLENDED) != KILN_NO_ITEM) +
                                        (find_item(r->catalog, NULL, OPAQUE) != KILN_NO_ITEM));
        refused += !count;
        ((unsigned char *)log)[bit / 8] ^= (unsigned char)(1u << bit % 8);
    }
    assert_true(refused > 6 * desc.size);
    rig_destroy(r);
    project_close(p);
}

TEST(wrong_calls_are_refused) {
    project *p = project_open("log");
    rig *r = rig_deterministic();
    const kiln_pack *pack = project_build(p, NULL);
    const kiln_log_desc wrong[] = {{0}, {pack, .size = 1}, {pack, "", .size = UINT32_MAX}};
    kiln_ticket ticket;
    for (uint32_t i = 0; i <= COUNT(wrong); i++)
        expect_refusal(
            kiln_catalog_begin_log(r->catalog, i ? &wrong[i - 1] : NULL, &ticket, &r->error),
            &r->error, KILN_ERROR_ARGUMENT, "needs a pack, and a text of less than 4 GiB");
    assert_int_equal(import(r, (kiln_log_desc){.pack = pack}), 0);
    expect_error(&r->error, KILN_ERROR_NOT_FOUND, "the usage log has no entry");
    assert_int_equal(import(r, log_of(pack, "shaderkiln usage 2")), 0);
    expect_error(&r->error, KILN_ERROR_UNSUPPORTED, "play.log:1: this log needs a newer");
    assert_true(kiln_warmup_detach(r->warmup, NULL));
    assert_int_equal(import(r, log_of(pack, FIRST)), 0);
    expect_error(&r->error, KILN_ERROR_BACKEND, "back end");
    expect_refusal(kiln_usage_file_open(NULL, NULL, &r->error), &r->error, KILN_ERROR_ARGUMENT,
                   "needs a path");
    rig_destroy(r);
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
        r->heap.fail_at = 0;
        assert_int_equal(import(r, desc), 3);
        assert_int_equal(find_item(r->catalog, "RED ALPHA=0", OPAQUE), 2);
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
        cmocka_unit_test(a_last_line_needs_no_line_end),
        cmocka_unit_test(logs_saved_on_windows_read_the_same_even_end_to_end),
        cmocka_unit_test(a_zero_byte_never_ends_a_field_early),
        cmocka_unit_test(a_flipped_bit_never_puts_another_pipeline_in_a_catalog),
        cmocka_unit_test(wrong_calls_are_refused),
        cmocka_unit_test(a_killed_program_has_logged_all_but_its_last_frame),
        cmocka_unit_test(a_file_that_is_no_log_is_left_alone),
        cmocka_unit_test(closing_tells_of_a_write_that_failed),
        cmocka_unit_test(each_allocation_fails_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
