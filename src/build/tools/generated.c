#include "build/tools/generated.h"

#include "build/base/files.h"

#include <shaderkiln/build.h>

/* 0 for what is missing, and for a device or a pipe, which must not be read. */
static uint64_t regular_size(const char *path) {
    uv_stat_t status;
    return !kiln_file_stat(path, &status) && (status.st_mode & S_IFMT) == S_IFREG ? status.st_size
                                                                                  : 0;
}

bool kiln_generated_check(const char *path, const char *mark, kiln_error *error) {
    char start[256] = "";
    const uint64_t size = regular_size(path);
    const uv_file file = size ? kiln_file_open(path, UV_FS_O_RDONLY) : -1;
    if (file >= 0) {
        kiln_file_get(file, 0, start, size < sizeof start ? (size_t)size : sizeof start - 1);
        kiln_file_close(file);
    }
    return !size || strstr(start, mark) ||
           KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                     "%s holds something else, so it is not written over; remove it or choose "
                     "another name",
                     path);
}

bool kiln_generated_write(const char *path, const char *mark, const kiln_buffer *text,
                          kiln_error *error) {
    kiln_buffer old = {0};
    const bool same = regular_size(path) == text->count &&
                      !kiln_file_read(path, text->count, &old) && old.count == text->count &&
                      !memcmp(old.items, text->items, old.count);
    free(old.items);
    return same || (kiln_generated_check(path, mark, error) &&
                    kiln_bytes_write(path, text->items, text->count, error));
}
