#include "build/base/files.h"

#include <shaderkiln/build.h>

#include <inttypes.h>
#include <stdatomic.h>

enum {
    LARGEST_TRANSFER = 1 << 30
};

static int finish(uv_fs_t *request, int result) {
    uv_fs_req_cleanup(request);
    return result;
}

int kiln_file_open(const char *path, int flags) {
    uv_fs_t request;
    return finish(&request, uv_fs_open(NULL, &request, path, flags, 0666, NULL));
}

int kiln_file_close(uv_file file) {
    uv_fs_t request;
    return finish(&request, uv_fs_close(NULL, &request, file, NULL));
}

int kiln_file_remove(const char *path) {
    uv_fs_t request;
    return finish(&request, uv_fs_unlink(NULL, &request, path, NULL));
}

int kiln_file_stat(const char *path, uv_stat_t *status) {
    uv_fs_t request;
    const int result = uv_fs_stat(NULL, &request, path, NULL);
    *status = request.statbuf;
    return finish(&request, result);
}

uint64_t kiln_file_size(uv_file file) {
    uv_fs_t request;
    const uint64_t size = uv_fs_fstat(NULL, &request, file, NULL) ? 0 : request.statbuf.st_size;
    uv_fs_req_cleanup(&request);
    return size;
}

double kiln_now(void) {
    uv_timeval64_t now;
    uv_gettimeofday(&now);
    return (double)now.tv_sec + now.tv_usec * 1e-6;
}

double kiln_file_changed_at(const char *path) {
    uv_stat_t status;
    return kiln_file_stat(path, &status)
               ? 0
               : (double)status.st_ctim.tv_sec + (double)status.st_ctim.tv_nsec * 1e-9;
}

void kiln_file_touch(const char *path) {
    const double now = kiln_now();
    uv_fs_t request;
    finish(&request, uv_fs_utime(NULL, &request, path, now, now, NULL));
}

static uv_buf_t transfer(const void *data, size_t size) {
    return uv_buf_init((char *)data, size < LARGEST_TRANSFER ? (unsigned)size : LARGEST_TRANSFER);
}

static int read_some(uv_file file, int64_t offset, void *data, size_t size) {
    uv_fs_t request;
    const uv_buf_t part = transfer(data, size);
    return finish(&request, uv_fs_read(NULL, &request, file, &part, 1, offset, NULL));
}

int kiln_file_get(uv_file file, uint64_t offset, void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        const int got = read_some(file, (int64_t)(offset + done), (char *)data + done, size - done);
        if (got <= 0)
            return got ? got : UV_EOF;
        done += (size_t)got;
    }
    return 0;
}

int kiln_file_put(uv_file file, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        uv_fs_t request;
        const uv_buf_t part = transfer((const char *)data + done, size - done);
        const int put = finish(&request, uv_fs_write(NULL, &request, file, &part, 1, -1, NULL));
        if (put <= 0)
            return put ? put : UV_EIO;
        done += (size_t)put;
    }
    return 0;
}

int kiln_file_read(const char *path, size_t limit, kiln_buffer *contents) {
    contents->count = 0;
    const uv_file file = kiln_file_open(path, UV_FS_O_RDONLY);
    if (file < 0)
        return file;
    const uint64_t size = kiln_file_size(file);
    int result = size > limit ? UV_EFBIG : 1;
    while (result > 0) {
        KILN_ROOM(*contents, size >= contents->count ? (size_t)size - contents->count + 1 : 4096);
        result = read_some(file, -1, contents->items + contents->count,
                           contents->capacity - contents->count);
        contents->count += result > 0 ? (size_t)result : 0;
        if (contents->count > limit)
            result = UV_EFBIG;
    }
    kiln_file_close(file);
    return result;
}

static int make_parents(char *path) {
    int result = 0;
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        uv_fs_t request;
        *slash = 0;
        result = finish(&request, uv_fs_mkdir(NULL, &request, path, 0777, NULL));
        *slash = '/';
    }
    return result == UV_EEXIST ? 0 : result;
}

static int put_and_close(uv_file file, const kiln_span *parts, size_t count) {
    if (file < 0)
        return file;
    int result = 0;
    for (size_t i = 0; i < count && !result; i++)
        result = kiln_file_put(file, parts[i].data, parts[i].size);
    const int closed = kiln_file_close(file);
    return result ? result : closed;
}

static char *temporary_name(kiln_buffer *name, const char *path) {
    static atomic_uint serial;
    const uint64_t seed[] = {uv_hrtime(), (uint64_t)uv_os_getpid(), serial++};
    kiln_print(name, "%s" KILN_TEMPORARY "%016" PRIx64, path, kiln_hash64(seed, sizeof seed));
    return kiln_text(name);
}

int kiln_file_publish(const char *path, const kiln_span *parts, size_t count) {
    const int flags = UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL;
    kiln_buffer name = {0};
    uv_file file = kiln_file_open(temporary_name(&name, path), flags);
    if (file == UV_ENOENT && !(file = make_parents(name.items)))
        file = kiln_file_open(name.items, flags);
    int result = put_and_close(file, parts, count);
    uv_fs_t request;
    if (!result)
        result = finish(&request, uv_fs_rename(NULL, &request, name.items, path, NULL));
    if (result && file >= 0)
        kiln_file_remove(name.items);
    free(name.items);
    return result;
}

bool kiln_file_write(const char *path, const kiln_span *parts, size_t count, kiln_error *error) {
    kiln_arena arena = {0};
    uv_stat_t status;
    const char *real = kiln_path_real(&arena, path);
    const int result = !kiln_file_stat(path, &status) && (status.st_mode & S_IFMT) != S_IFREG
                           ? put_and_close(kiln_file_open(path, UV_FS_O_WRONLY), parts, count)
                           : kiln_file_publish(real ? real : path, parts, count);
    kiln_arena_free(&arena);
    return !result ||
           KILN_FAIL(error, KILN_ERROR_IO, "cannot write %s: %s", path, uv_strerror(result));
}

static char *scratch_name(kiln_buffer *name) {
    char folder[4096] = ".";
    uv_os_tmpdir(folder, &(size_t){sizeof folder});
    kiln_print(name, "%s/", folder);
    return temporary_name(name, "shaderkiln");
}

int kiln_file_scratch(void) {
    kiln_buffer name = {0};
    const uv_file file =
        kiln_file_open(scratch_name(&name), UV_FS_O_RDWR | UV_FS_O_CREAT | UV_FS_O_EXCL);
    if (file >= 0)
        kiln_file_remove(name.items);
    free(name.items);
    return file;
}

int kiln_folder_scratch(kiln_arena *arena, const char **folder) {
    kiln_buffer name = {0};
    uv_fs_t request;
    const int result =
        finish(&request, uv_fs_mkdir(NULL, &request, scratch_name(&name), 0700, NULL));
    *folder = result ? NULL : kiln_path_real(arena, name.items);
    free(name.items);
    return result || *folder ? result : UV_ENOENT;
}

void kiln_folder_remove(const char *folder) {
    kiln_arena arena = {0};
    uv_fs_t request;
    const int result = uv_fs_scandir(NULL, &request, folder, 0, NULL);
    for (uv_dirent_t entry; result >= 0 && !uv_fs_scandir_next(&request, &entry);)
        kiln_file_remove(kiln_arena_print(&arena, "%s/%s", folder, entry.name));
    uv_fs_req_cleanup(&request);
    finish(&request, uv_fs_rmdir(NULL, &request, folder, NULL));
    kiln_arena_free(&arena);
}

const char *kiln_path_folder(kiln_arena *arena, const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? kiln_arena_copy(arena, path, (size_t)(slash + 1 - path)) : "";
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

const char *kiln_environment(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void kiln_bytes_free(kiln_bytes *bytes) {
    free(bytes->data);
    *bytes = (kiln_bytes){0};
}

bool kiln_bytes_read(const char *path, kiln_bytes *bytes, kiln_error *error) {
    kiln_buffer contents = {0};
    const int result = kiln_file_read(path, SIZE_MAX / 2, &contents);
    if (result) {
        free(contents.items);
        return KILN_FAIL(error, KILN_ERROR_IO, "cannot read %s: %s", path, uv_strerror(result));
    }
    *bytes = (kiln_bytes){kiln_text(&contents), contents.count};
    return true;
}

bool kiln_bytes_write(const char *path, const void *data, size_t size, kiln_error *error) {
    return kiln_file_write(path, &(kiln_span){data, size}, 1, error);
}
