#include "build/base/files.h"

#include <shaderkiln/build.h>

enum {
    LARGEST_TRANSFER = 1 << 30
};

int kiln_file_open(const char *path, int flags) {
    uv_fs_t request;
    return kiln_fs_done(&request, uv_fs_open(NULL, &request, path, flags, 0666, NULL));
}

int kiln_file_close(uv_file file) {
    uv_fs_t request;
    return kiln_fs_done(&request, uv_fs_close(NULL, &request, file, NULL));
}

int kiln_file_remove(const char *path) {
    uv_fs_t request;
    return kiln_fs_done(&request, uv_fs_unlink(NULL, &request, path, NULL));
}

int kiln_file_stat(const char *path, uv_stat_t *status) {
    uv_fs_t request;
    const int result = uv_fs_stat(NULL, &request, path, NULL);
    *status = request.statbuf;
    return kiln_fs_done(&request, result);
}

bool kiln_path_is_file(const char *path) {
    uv_stat_t status;
    return !kiln_file_stat(path, &status) && kiln_is_regular(&status);
}

bool kiln_path_is_writable(const char *path) {
    uv_fs_t request;
    return !kiln_fs_done(&request, uv_fs_access(NULL, &request, path, W_OK, NULL));
}

int kiln_file_stat_link(const char *path, uv_stat_t *status) {
    uv_fs_t request;
    const int result = uv_fs_lstat(NULL, &request, path, NULL);
    *status = request.statbuf;
    return kiln_fs_done(&request, result);
}

int kiln_file_stat_open(uv_file file, uv_stat_t *status) {
    uv_fs_t request;
    const int result = uv_fs_fstat(NULL, &request, file, NULL);
    *status = request.statbuf;
    return kiln_fs_done(&request, result);
}

double kiln_now(void) {
    uv_timeval64_t now;
    uv_gettimeofday(&now);
    return (double)now.tv_sec + now.tv_usec * 1e-6;
}

double kiln_file_changed_at(const char *path) {
    uv_stat_t status;
    return kiln_file_stat(path, &status) ? 0 : kiln_seconds(status.st_ctim);
}

/* File times lag the clock by up to a tick, and some file systems keep only even seconds. */
bool kiln_maybe_since(double file_time, double moment) {
    const bool whole = file_time == (double)(int64_t)file_time;
    return file_time + (whole ? KILN_COARSEST_FILE_TIME : 0.01) > moment;
}

void kiln_file_date(const char *path, double moment) {
    uv_fs_t request;
    kiln_fs_done(&request, uv_fs_utime(NULL, &request, path, moment, moment, NULL));
}

static uv_buf_t transfer(const void *data, size_t size) {
    return uv_buf_init((char *)data, size < LARGEST_TRANSFER ? (unsigned)size : LARGEST_TRANSFER);
}

static int read_some(uv_file file, int64_t offset, void *data, size_t size) {
    uv_fs_t request;
    const uv_buf_t part = transfer(data, size);
    return kiln_fs_done(&request, uv_fs_read(NULL, &request, file, &part, 1, offset, NULL));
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
        const int put =
            kiln_fs_done(&request, uv_fs_write(NULL, &request, file, &part, 1, -1, NULL));
        if (put <= 0)
            return put ? put : UV_EIO;
        done += (size_t)put;
    }
    return 0;
}

int kiln_file_examine(const char *path, size_t limit, kiln_buffer *contents, uv_stat_t *status) {
    contents->count = 0;
    const uv_file file = kiln_file_open(path, UV_FS_O_RDONLY);
    if (file < 0)
        return file;
    const uint64_t size = kiln_file_stat_open(file, status) ? 0 : status->st_size;
    int result = size > limit ? UV_EFBIG : 1;
    while (result > 0) {
        KILN_ROOM(*contents, size >= contents->count ? (size_t)size - contents->count + 1 : 4096);
        result = read_some(file, -1, contents->items + contents->count,
                           contents->capacity - contents->count);
        contents->count += result > 0 ? (size_t)result : 0;
        if (contents->count > limit)
            result = UV_EFBIG;
        else if (result > 0 && contents->count == size && kiln_is_regular(status))
            result = 0; /* there was room for more, so that was the end */
    }
    kiln_file_close(file);
    return result;
}

int kiln_file_read(const char *path, size_t limit, kiln_buffer *contents) {
    return kiln_file_examine(path, limit, contents, &(uv_stat_t){0});
}

int kiln_folder_list(const char *folder, kiln_folder_visitor *visit, void *user) {
    uv_fs_t request;
    kiln_buffer path = {0};
    const int result = uv_fs_scandir(NULL, &request, folder, 0, NULL);
    for (uv_dirent_t entry; result >= 0 && !uv_fs_scandir_next(&request, &entry); path.count = 0) {
        kiln_print(&path, "%s/%s", folder, entry.name);
        visit(user, kiln_text(&path));
    }
    free(path.items);
    return kiln_fs_done(&request, result < 0 ? result : 0);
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
