/* Files and paths. Functions that return an int give 0 or a libuv error for uv_strerror. */
#ifndef KILN_BUILD_FILES_H
#define KILN_BUILD_FILES_H

#include "build/base/buffer.h"

#include <uv.h>

typedef struct kiln_span {
    const void *data;
    size_t size;
} kiln_span;

/* Replaces the buffer's contents. A file over `limit` bytes is UV_EFBIG. */
int kiln_file_read(const char *path, size_t limit, kiln_buffer *contents);
int kiln_file_stat(const char *path, uv_stat_t *status);
int kiln_file_remove(const char *path);
void kiln_file_touch(const char *path);

int kiln_file_open(const char *path, int flags); /* a descriptor, or an error below 0 */
int kiln_file_put(uv_file file, const void *data, size_t size);
int kiln_file_get(uv_file file, uint64_t offset, void *data, size_t size);
uint64_t kiln_file_size(uv_file file); /* 0 if it is not known */
int kiln_file_close(uv_file file);

/* Writes under a temporary name and renames, so no reader sees half a file. Makes the folder. */
int kiln_file_publish(const char *path, const kiln_span *parts, size_t count);

/* The same for a path that a user chose: a link is followed, and a device or pipe is written to. */
bool kiln_file_write(const char *path, const kiln_span *parts, size_t count, kiln_error *error);

/* What kiln_file_publish adds to a name, before 16 hexadecimal digits. */
#define KILN_TEMPORARY ".tmp-"

/* Opens a file in the temporary folder that vanishes when it is closed. */
int kiln_file_scratch(void);

/* Makes an empty folder there, and removes it with the files directly in it. */
int kiln_folder_scratch(kiln_arena *arena, const char **folder);
void kiln_folder_remove(const char *folder);

/* Seconds by the clock of file times. A file that is not there changed at 0. */
double kiln_now(void);
double kiln_file_changed_at(const char *path);

/* The folder of a path with its final slash, or "". */
const char *kiln_path_folder(kiln_arena *arena, const char *path);
/* `folder` is as above. An absolute `path` stands alone. */
const char *kiln_path_join(kiln_arena *arena, const char *folder, const char *path);
/* Absolute and with links resolved; NULL if there is no such file. */
const char *kiln_path_real(kiln_arena *arena, const char *path);

/* An environment variable; NULL if it is unset or empty. */
const char *kiln_environment(const char *name);

#endif
