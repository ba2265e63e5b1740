/* What an editor keeps open while files change: a watcher, and a builder that it asks for variants.
 */
#include "support/test.h"

#include <shaderkiln/build.h>

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define FOLDER SCRATCH "/"
#define STAGE "shaders:\n  lit:\n    stages: {fragment: lit.frag}\n"

enum {
    PARTS = 200, /* more than one step of polling reads */
    PATIENCE_MS = 600000
};

static void save(const char *path, const char *text) {
    assert_true(kiln_bytes_write(path, text, strlen(text), NULL));
}

static kiln_builder *start(const char *manifest) {
    char text[PARTS * 32], *end = text + sprintf(text, "#version 450\n");
    for (int i = 0; i < PARTS; i++) {
        char path[sizeof FOLDER + 32];
        sprintf(path, FOLDER "part%d.glsl", i);
        remove(path);
        save(path, "");
        end += sprintf(end, "#include \"part%d.glsl\"\n", i);
    }
    sprintf(end, "layout(location = 0) out int color;\nvoid main() { color = LEVEL; }\n");
    save(FOLDER "lit.frag", text);
    save(FOLDER "shaders.yaml", manifest);
    return kiln_builder_create(&(kiln_builder_desc){.no_cache = true}, NULL);
}

static void expect_one_change(kiln_watcher *watcher) {
    assert_true(kiln_watcher_wait(watcher, PATIENCE_MS));
    assert_true(kiln_watcher_build(watcher, NULL, NULL));
    assert_false(kiln_watcher_wait(watcher, 20));
}

static void a_watcher_fits_in_a_frame_and_misses_no_save(void **state) {
    (void)state;
    kiln_builder *builder = start(STAGE "    features: {LEVEL: {values: [1]}}\n");
    const kiln_build_desc desc = {.manifest = FOLDER "shaders.yaml"};
    save(FOLDER "elsewhere/linked.glsl", "");
    assert_int_equal(remove(FOLDER "part199.glsl"), 0);
    assert_int_equal(symlink("elsewhere/linked.glsl", FOLDER "part199.glsl"), 0);
    kiln_watcher *watcher = kiln_watcher_create(builder, &desc, FOLDER "out.pack", NULL);
    expect_one_change(watcher);

    /* If these slept until the next poll, they would never be through. */
    for (int frame = 0; frame < 100000; frame++)
        assert_false(kiln_watcher_wait(watcher, 0));

    save(FOLDER "part150.glsl", "// by an event\n");
    while (!kiln_watcher_wait(watcher, 0))
        continue;
    expect_one_change(watcher);
    save(FOLDER "elsewhere/linked.glsl", "// by polling\n");
    expect_one_change(watcher);
    kiln_watcher_destroy(watcher);
    kiln_builder_destroy(builder);
}

static void count_warning(void *user, const kiln_diagnostic *diagnostic) {
    *(int *)user += diagnostic->severity == KILN_SEVERITY_WARNING && diagnostic->line == 4;
}

/* The pack's hash, or 0 if the variant is refused. */
static uint64_t request(kiln_builder *builder, const char *features, int expected_warnings) {
    int warnings = 0;
    const kiln_build_desc desc = {.manifest = FOLDER "shaders.yaml",
                                  .reporter = {count_warning, &warnings}};
    kiln_bytes bytes = {0};
    kiln_build_variant(builder, &desc, "lit", features, &bytes, NULL, NULL);
    assert_int_equal(warnings, expected_warnings);
    kiln_pack *pack =
        kiln_pack_open(&(kiln_pack_desc){.data = bytes.data, .size = bytes.size}, NULL);
    const uint64_t hash = pack ? kiln_pack_describe(pack).hash : 0;
    kiln_pack_close(pack);
    kiln_bytes_free(&bytes);
    return hash;
}

static void a_request_owes_nothing_to_those_before_it(void **state) {
    (void)state;
    static const char ruled[] = STAGE "    features: {LEVEL: {values: [1, 2, 3]}}\n"
                                      "    rules: [LEVEL < 3]\n";
    kiln_builder *builder = start(ruled);
    const uint64_t first = request(builder, "LEVEL=1", 1);
    assert_int_not_equal(first, 0);
    assert_int_not_equal(request(builder, "LEVEL=2", 1), first);
    assert_int_equal(request(builder, "LEVEL=3", 1), 0);
    assert_int_equal(request(builder, "LEVEL=1", 1), first);

    save(FOLDER "part7.glsl", "#error broken\n");
    assert_int_equal(request(builder, "LEVEL=1", 1), 0);
    save(FOLDER "part7.glsl", "");
    assert_int_equal(request(builder, "LEVEL=1", 1), first);

    save(FOLDER "shaders.yaml", STAGE "    features: {LEVEL: {values: [1, 2, 3]}}\n");
    assert_int_not_equal(request(builder, "LEVEL=3", 0), 0);
    save(FOLDER "shaders.yaml", ruled);
    assert_int_equal(request(builder, "LEVEL=1", 1), first);
    kiln_builder_destroy(builder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_watcher_fits_in_a_frame_and_misses_no_save),
        cmocka_unit_test(a_request_owes_nothing_to_those_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
