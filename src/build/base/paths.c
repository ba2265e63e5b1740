#include "build/base/files.h"

enum {
    MAX_LINKS = 40
};

static bool is_separator(char c) {
    return c == '/' || (KILN_WINDOWS && c == '\\');
}

static char *with_slashes(kiln_arena *arena, const char *path) {
    char *copy = kiln_arena_copy(arena, path, strlen(path));
    for (char *at = copy; (at = strchr(at, '\\'));)
        *at = '/';
    return copy;
}

size_t kiln_path_root(const char *path) {
    if (KILN_WINDOWS && path[0] && path[1] == ':' && is_separator(path[2]))
        return 3;
    return is_separator(path[0]);
}

const char *kiln_path_plain(kiln_arena *arena, const char *path) {
    return KILN_WINDOWS ? with_slashes(arena, path) : path;
}

const char *kiln_path_folder(kiln_arena *arena, const char *path) {
    return kiln_path_plain(arena,
                           kiln_arena_copy(arena, path, (size_t)(kiln_path_name(path) - path)));
}

const char *kiln_path_name(const char *path) {
    const char *name = path + strlen(path);
    while (name > path && !is_separator(name[-1]))
        name--;
    return name;
}

const char *kiln_path_join(kiln_arena *arena, const char *folder, const char *path) {
    /* Manifests and shaders written on Windows part folders with backslashes. */
    const char *tail = with_slashes(arena, path);
    while (tail[0] == '.' && tail[1] == '/')
        tail += 1 + strspn(tail + 1, "/");
    return kiln_path_root(tail) ? tail : kiln_arena_print(arena, "%s%s", folder, tail);
}

const char *kiln_path_real(kiln_arena *arena, const char *path) {
    uv_fs_t request;
    const char *real = uv_fs_realpath(NULL, &request, path, NULL)
                           ? NULL
                           : kiln_path_plain(arena, kiln_arena_string(arena, request.ptr));
    uv_fs_req_cleanup(&request);
    return real;
}

const char *kiln_path_final(kiln_arena *arena, const char *path) {
    bool link = true;
    for (int left = MAX_LINKS; link && left; left--) {
        uv_fs_t request;
        if ((link = !uv_fs_readlink(NULL, &request, path, NULL))) {
            const char *target = request.ptr;
            path = kiln_arena_print(
                arena, "%s%s", kiln_path_root(target) ? "" : kiln_path_folder(arena, path), target);
        }
        uv_fs_req_cleanup(&request);
    }
    return path;
}

const char *kiln_environment(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
