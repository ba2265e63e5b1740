#include "build/base/publish.h"

#include <shaderkiln/build.h>

/* A folder that cannot be made is the reason why those in it cannot, so its error stands. */
static int make_parents(kiln_arena *arena, const char *path) {
    char *part = kiln_arena_copy(arena, kiln_path_plain(arena, path), strlen(path));
    int result = 0;
    for (char *slash = part + kiln_path_root(part); (slash = strchr(slash, '/')); slash++) {
        uv_fs_t request;
        *slash = 0;
        const int made = kiln_fs_done(&request, uv_fs_mkdir(NULL, &request, part, 0777, NULL));
        *slash = '/';
        if (made != UV_ENOENT || !result)
            result = made == UV_EEXIST ? 0 : made;
    }
    return result;
}

/* A network disk may say only on closing that it is full, so that is part of writing. */
static int put_and_close(uv_file file, uv_file closing, const kiln_span *parts, size_t count) {
    if (closing < 0)
        return closing;
    int result = 0;
    for (size_t i = 0; i < count && !result; i++)
        result = kiln_file_put(file, parts[i].data, parts[i].size);
    const int closed = kiln_file_close(closing);
    return result ? result : closed;
}

int kiln_stage_file(kiln_staged *staged, const char *path, const kiln_span *parts, size_t count) {
    staged->path = path;
    int result = kiln_temporary_beside(&staged->arena, path, &staged->temporary);
    if (result == UV_ENOENT && !(result = make_parents(&staged->arena, path)))
        result = kiln_temporary_beside(&staged->arena, path, &staged->temporary);
    if (result)
        return result;
    /* Closing a copy keeps the lock. */
    const uv_file file = staged->temporary.file;
    return put_and_close(file, kiln_file_duplicate(file), parts, count);
}

int kiln_stage_output(kiln_staged *staged, const char *path, const kiln_span *parts, size_t count) {
    uv_stat_t status;
    const int result = kiln_file_stat(path, &status);
    if (result && result != UV_ENOENT)
        return result;
    if (result || kiln_is_regular(&status))
        return kiln_stage_file(staged, kiln_path_final(&staged->arena, path), parts, count);
    const uv_file device = kiln_file_open(path, UV_FS_O_WRONLY);
    return put_and_close(device, device, parts, count);
}

int kiln_staged_commit(kiln_staged *staged) {
    return staged->temporary.path ? kiln_temporary_rename(&staged->temporary, staged->path) : 0;
}

void kiln_staged_end(kiln_staged *staged) {
    kiln_temporary_remove(&staged->temporary);
    kiln_arena_free(&staged->arena);
}

static int conclude(kiln_staged *staged, int result) {
    result = result ? result : kiln_staged_commit(staged);
    kiln_staged_end(staged);
    return result;
}

int kiln_file_publish(const char *path, const kiln_span *parts, size_t count) {
    kiln_staged staged = {0};
    return conclude(&staged, kiln_stage_file(&staged, path, parts, count));
}

bool kiln_check_written(int result, const char *path, kiln_error *error) {
    return !result ||
           KILN_FAIL(error, KILN_ERROR_IO, "cannot write %s: %s", path, uv_strerror(result));
}

bool kiln_bytes_write(const char *path, const void *data, size_t size, kiln_error *error) {
    kiln_staged staged = {0};
    const int result = kiln_stage_output(&staged, path, &(kiln_span){data, size}, 1);
    return kiln_check_written(conclude(&staged, result), path, error);
}
