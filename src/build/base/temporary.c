#include "build/base/temporary.h"

#include <inttypes.h>
#include <stdatomic.h>

#define PREFIX ".shaderkiln-"
#define SUFFIX ".tmp"

enum {
    MAX_TRIES = 10000,
    ABANDONED_SECONDS = 3600 /* after which a holder is taken for dead, where no lock can tell */
};

static const char *path_for(kiln_arena *arena, const char *folder, uint64_t number) {
    return kiln_arena_print(arena, "%s" PREFIX "%016" PRIx64 SUFFIX, folder, number);
}

static bool is_temporary(const char *name) {
    const size_t start = strlen(PREFIX);
    return !strncmp(name, PREFIX, start) && strspn(name + start, "0123456789abcdef") == 16 &&
           !strcmp(name + start + 16, SUFFIX);
}

static bool was_reaped(uv_file file) {
    uv_stat_t status;
    return kiln_file_stat_open(file, &status) || !status.st_nlink;
}

static bool still_named(uv_file file, const char *path) {
    uv_stat_t opened, named;
    return !kiln_file_stat_open(file, &opened) && !kiln_file_stat_link(path, &named) &&
           kiln_same_file(&opened, &named);
}

static void release(kiln_temporary *held) {
    kiln_file_close(held->file);
    *held = (kiln_temporary){0};
}

/* Opens and locks. UV_EBUSY if it was reaped between the two. */
static int hold(const char *path, int flags, kiln_temporary *made) {
    const uv_file file = kiln_file_open(path, flags | UV_FS_O_NOFOLLOW);
    if (file < 0)
        return file;
    *made = (kiln_temporary){path, file};
    if (kiln_file_lock(file) != UV_EBUSY && !was_reaped(file))
        return 0;
    release(made);
    return UV_EBUSY;
}

static void remove_file(void *user, const char *path) {
    (void)user;
    kiln_file_remove(path);
}

static bool remove_whole(const char *path, const uv_stat_t *status) {
    if (kiln_is_regular(status))
        return !kiln_file_remove(path);
    uv_fs_t request;
    kiln_folder_list(path, remove_file, NULL);
    return !kiln_fs_done(&request, uv_fs_rmdir(NULL, &request, path, NULL));
}

bool kiln_temporary_reap(const char *path) {
    uv_stat_t status;
    if (!is_temporary(kiln_path_name(path)) || kiln_file_stat_link(path, &status))
        return false;
    /* Another user could swap a folder of theirs for a link while it is being emptied. */
    const bool own_folder = (status.st_mode & S_IFMT) == S_IFDIR && kiln_file_is_ours(&status);
    if (!own_folder && !kiln_is_regular(&status))
        return false;
    /* NFS locks only what is open for writing. */
    const int flags = (own_folder ? UV_FS_O_RDONLY : UV_FS_O_WRONLY) | UV_FS_O_NOFOLLOW;
    const uv_file file = kiln_file_open(path, flags);
    const int locked = file < 0 ? UV_ENOTSUP : kiln_file_lock(file);
    /* Its holder may just have renamed it, and another have taken the name. */
    const bool abandoned = locked == UV_ENOTSUP
                               ? kiln_seconds(status.st_mtim) + ABANDONED_SECONDS < kiln_now()
                               : !locked && still_named(file, path);
    const bool removed = abandoned && remove_whole(path, &status);
    if (file >= 0)
        kiln_file_close(file);
    return removed;
}

int kiln_temporary_beside(kiln_arena *arena, const char *path, kiln_temporary *made) {
    const char *folder = kiln_path_folder(arena, path);
    const char *own = kiln_path_name(path);
    uint64_t number = kiln_hash64(own, strlen(own));
    int result = UV_EBUSY;
    for (int left = MAX_TRIES; left && (result == UV_EBUSY || result == UV_EEXIST); left--) {
        const char *name = path_for(arena, folder, number);
        result = hold(name, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL, made);
        number += result == UV_EEXIST && !kiln_temporary_reap(name);
    }
    return result;
}

int kiln_temporary_rename(kiln_temporary *held, const char *path) {
    /* Where locks do not reach other machines, one of them may have taken the name. */
    const int result = was_reaped(held->file) ? UV_ENOENT : kiln_file_rename(held->path, path);
    if (result)
        kiln_temporary_remove(held);
    else
        release(held);
    return result;
}

void kiln_temporary_remove(kiln_temporary *held) {
    uv_stat_t status;
    if (!held->path)
        return;
    if (!kiln_file_stat_open(held->file, &status) && status.st_nlink)
        remove_whole(held->path, &status);
    release(held);
}

static const char *system_folder(kiln_arena *arena) {
    char folder[4096] = ".";
    uv_os_tmpdir(folder, &(size_t){sizeof folder});
    const char *real = kiln_path_real(arena, folder);
    return kiln_arena_print(arena, "%s/", real ? real : folder);
}

static void reap(void *user, const char *path) {
    (void)user;
    kiln_temporary_reap(path);
}

static void reap_system_folder(void) {
    kiln_arena arena = {0};
    kiln_folder_list(system_folder(&arena), reap, NULL);
    kiln_arena_free(&arena);
}

/* No name comes twice, since a compiler may outlive a killed build and go on writing. */
static const char *scratch_path(kiln_arena *arena) {
    static atomic_uint serial;
    const uint64_t seed[] = {uv_hrtime(), (uint64_t)uv_os_getpid(), serial++};
    return path_for(arena, system_folder(arena), kiln_hash64(seed, sizeof seed));
}

int kiln_file_scratch(void) {
    kiln_arena arena = {0};
    const char *path = scratch_path(&arena);
    const uv_file file = kiln_file_open(path, UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_EXCL);
    if (file >= 0)
        kiln_file_remove(path);
    kiln_arena_free(&arena);
    return file;
}

int kiln_temporary_folder(kiln_arena *arena, kiln_temporary *made) {
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, reap_system_folder);
    int result = UV_EBUSY;
    for (int left = MAX_TRIES; left && (result == UV_EBUSY || result == UV_ENOENT); left--) {
        uv_fs_t request;
        const char *path = scratch_path(arena);
        if ((result = kiln_fs_done(&request, uv_fs_mkdir(NULL, &request, path, 0700, NULL))))
            break;
        result = hold(path, UV_FS_O_RDONLY, made);
    }
    return result;
}
