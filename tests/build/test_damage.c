/* Every file of a cache, cut at every length and with every byte changed. */
#include "support/test.h"

#include <shaderkiln/build.h>

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CACHE SCRATCH "/cache"
#define LEDGER CACHE "/.shaderkiln-ledger"
#define PACK SCRATCH "/out.pack"

typedef struct fixture {
    kiln_builder *builder;
    kiln_bytes clean;
} fixture;

/* Leaves the file where it is, which costs less than replacing it. */
static void overwrite(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "r+b");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    assert_int_equal(truncate(path, (off_t)size), 0);
}

static bool holds(const char *path, const void *data, size_t size) {
    kiln_bytes found;
    assert_true(kiln_bytes_read(path, &found, NULL));
    const bool same = found.size == size && !memcmp(found.data, data, size);
    kiln_bytes_free(&found);
    return same;
}

static uint64_t build(const fixture *self) {
    kiln_build_stats stats;
    kiln_error error;
    if (!kiln_build(self->builder, &(kiln_build_desc){.manifest = SCRATCH "/shaders.yaml"}, PACK,
                    NULL, &stats, &error))
        fail_msg("%s", error.message);
    assert_true(!self->clean.data || holds(PACK, self->clean.data, self->clean.size));
    return stats.compiled;
}

static void clear(const fixture *self) {
    assert_true(kiln_cache_maintain(self->builder, KILN_CACHE_CLEAR, &(kiln_cache_stats){0}, NULL));
}

static int start(void **state) {
    static const char manifest[] = "shaders: {s: {optimize: false, stages: {compute: s.comp}}}";
    static const char source[] = "#version 310 es\nlayout(local_size_x = VULKAN) in;\n"
                                 "#if VULKAN == 100 && !defined(GL_NOTHING)\n"
                                 "void main() {}\n#endif\n";
    static fixture own;
    own = (fixture){
        .builder = kiln_builder_create(&(kiln_builder_desc){.cache = CACHE, .threads = 1}, NULL)};
    assert_true(kiln_bytes_write(SCRATCH "/shaders.yaml", manifest, strlen(manifest), NULL));
    assert_true(kiln_bytes_write(SCRATCH "/s.comp", source, strlen(source), NULL));
    clear(&own);
    assert_int_equal(build(&own), 1);
    assert_true(kiln_bytes_read(PACK, &own.clean, NULL));
    *state = &own;
    return 0;
}

static int finish(void **state) {
    fixture *self = *state;
    kiln_builder_destroy(self->builder);
    kiln_bytes_free(&self->clean);
    return 0;
}

/* Returns how many texts were compiled. */
typedef uint64_t trial(const fixture *self, const char *path, const void *data, size_t size);

/* Says whether the damage had a text compiled, which it must have every time or never. */
static bool sweep(const fixture *self, const char *path, trial *attempt) {
    kiln_bytes whole;
    assert_true(kiln_bytes_read(path, &whole, NULL));
    uint8_t *bytes = whole.data;
    uint64_t compiled = 0;
    for (size_t at = 0; at < whole.size; at++) {
        compiled += attempt(self, path, bytes, at);
        bytes[at] ^= (uint8_t)(1 << at % 8);
        compiled += attempt(self, path, bytes, whole.size);
        bytes[at] ^= (uint8_t)(1 << at % 8);
    }
    const uint64_t trials = 2 * whole.size;
    kiln_bytes_free(&whole);
    assert_true(compiled == 0 || compiled == trials);
    return compiled > 0;
}

/* Only a build whose pack is there reads the record, and only one whose pack is gone the others. */
static uint64_t damage_entry(const fixture *self, const char *path, const void *data, size_t size) {
    overwrite(path, data, size);
    uint64_t compiled = build(self);
    if (holds(path, data, size)) {
        assert_int_equal(remove(PACK), 0);
        compiled += build(self);
    }
    assert_false(holds(path, data, size));
    return compiled;
}

static void every_damaged_entry_is_replaced(void **state) {
    glob_t entries;
    assert_int_equal(glob(CACHE "/?/*", 0, NULL, &entries), 0);
    /* The module, the record, and the answers on a macro that is defined and one that is not. */
    assert_int_equal(entries.gl_pathc, 4);
    uint64_t modules = 0;
    for (size_t i = 0; i < entries.gl_pathc; i++)
        modules += sweep(*state, entries.gl_pathv[i], damage_entry);
    assert_int_equal(modules, 1);
    globfree(&entries);
}

static uint64_t damage_ledger(const fixture *self, const char *path, const void *data,
                              size_t size) {
    overwrite(path, data, size);
    assert_int_equal(remove(PACK), 0);
    return build(self);
}

static void a_damaged_ledger_costs_no_entry(void **state) {
    assert_false(sweep(*state, LEDGER, damage_ledger));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_damaged_entry_is_replaced, start, finish),
        cmocka_unit_test_setup_teardown(a_damaged_ledger_costs_no_entry, start, finish)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
