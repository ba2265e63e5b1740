#include "fuzz.h"

#include "build/base/files.h"

#include <stdio.h>

static kiln_arena arena;
static const char *folder;
static kiln_buffer path;

void fuzz_fail(const char *file, int line, const char *property) {
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, property);
    abort();
}

static void remove_folder(void) {
    kiln_folder_remove(folder);
}

const char *fuzz_write(const char *name, const void *data, size_t size) {
    if (!folder) {
        FUZZ_REQUIRE(!kiln_folder_scratch(&arena, &folder));
        atexit(remove_folder);
    }
    path.count = 0;
    kiln_print(&path, "%s/%s", folder, name);
    FILE *file = fopen(kiln_text(&path), "wb");
    FUZZ_REQUIRE(file && (!size || fwrite(data, size, 1, file) == 1) && !fclose(file));
    return path.items;
}
