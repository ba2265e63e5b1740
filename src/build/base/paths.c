#include "build/base/files.h"

enum {
    MAX_LINKS = 40
};

const char *kiln_path_folder(kiln_arena *arena, const char *path) {
    return kiln_arena_copy(arena, path, (size_t)(kiln_path_name(path) - path));
}

const char *kiln_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *kiln_path_join(kiln_arena *arena, const char *folder, const char *path) {
    /* Manifests and shaders written on Windows part folders with backslashes. */
    char *tail = kiln_arena_copy(arena, path, strlen(path));
    for (char *at = tail; (at = strchr(at, '\\'));)
        *at = '/';
    while (tail[0] == '.' && tail[1] == '/')
        tail += 1 + strspn(tail + 1, "/");
    return tail[0] == '/' ? tail : kiln_arena_print(arena, "%s%s", folder, tail);
}

const char *kiln_path_real(kiln_arena *arena, const char *path) {
    uv_fs_t request;
    const char *real =
        uv_fs_realpath(NULL, &request, path, NULL) ? NULL : kiln_arena_string(arena, request.ptr);
    uv_fs_req_cleanup(&request);
    return real;
}

const char *kiln_path_final(kiln_arena *arena, const char *path) {
    bool link = true;
    for (int left = MAX_LINKS; link && left; left--) {
        uv_fs_t request;
        if ((link = !uv_fs_readlink(NULL, &request, path, NULL))) {
            const char *target = request.ptr;
            path = kiln_arena_print(arena, "%s%s",
                                    *target == '/' ? "" : kiln_path_folder(arena, path), target);
        }
        uv_fs_req_cleanup(&request);
    }
    return path;
}

const char *kiln_environment(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
