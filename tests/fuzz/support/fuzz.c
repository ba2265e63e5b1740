#include "fuzz.h"

#include "build/base/temporary.h"

#include <stdio.h>

static kiln_arena arena;
static kiln_temporary folder;
static kiln_buffer path;
static bool is_confined;

void fuzz_fail(const char *file, int line, const char *property) {
    fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, property);
    abort();
}

static void remove_folder(void) {
    kiln_temporary_remove(&folder);
}

static void make_folder(void) {
    if (folder.path)
        return;
    FUZZ_REQUIRE(!kiln_temporary_folder(&arena, &folder));
    atexit(remove_folder);
}

const char *fuzz_write(const char *name, const void *data, size_t size) {
    make_folder();
    path.count = 0;
    kiln_print(&path, "%s/%s", folder.path, name);
    FILE *file = fopen(kiln_text(&path), "wb");
    FUZZ_REQUIRE(file && (!size || fwrite(data, size, 1, file) == 1) && !fclose(file));
    return path.items;
}

void fuzz_confine(bool confined) {
    make_folder();
    is_confined = confined;
}

/* No file has an empty name. */
static const char *allowed(const char *name) {
    if (!is_confined)
        return name;
    const size_t length = strlen(folder.path);
    return !strncmp(name, folder.path, length) && name[length] == '/' && !strstr(name, "..") ? name
                                                                                             : "";
}

/* The linker sends the build side's calls to libuv here. */
typedef int opener(uv_loop_t *, uv_fs_t *, const char *, int, int, uv_fs_cb);
typedef int finder(uv_loop_t *, uv_fs_t *, const char *, uv_fs_cb);
opener confined_open __asm__("__wrap_uv_fs_open"), real_open __asm__("__real_uv_fs_open");
finder confined_stat __asm__("__wrap_uv_fs_stat"), real_stat __asm__("__real_uv_fs_stat");
finder confined_realpath __asm__("__wrap_uv_fs_realpath"), real_realpath
    __asm__("__real_uv_fs_realpath");

int confined_open(uv_loop_t *loop, uv_fs_t *request, const char *name, int flags, int mode,
                  uv_fs_cb done) {
    return real_open(loop, request, allowed(name), flags, mode, done);
}

int confined_stat(uv_loop_t *loop, uv_fs_t *request, const char *name, uv_fs_cb done) {
    return real_stat(loop, request, allowed(name), done);
}

int confined_realpath(uv_loop_t *loop, uv_fs_t *request, const char *name, uv_fs_cb done) {
    return real_realpath(loop, request, allowed(name), done);
}
