/* Files and paths. Functions that return an int give 0 or a libuv error for uv_strerror. */
#ifndef KILN_BUILD_FILES_H
#define KILN_BUILD_FILES_H

#include "build/base/buffer.h"

#include <uv.h>

typedef struct kiln_span {
    const void *data;
    size_t size;
} kiln_span;

/* Releases a request, and passes its result on. */
static inline int kiln_fs_done(uv_fs_t *request, int result) {
    uv_fs_req_cleanup(request);
    return result;
}

static inline bool kiln_is_regular(const uv_stat_t *status) {
    return (status->st_mode & S_IFMT) == S_IFREG;
}

static inline bool kiln_same_file(const uv_stat_t *a, const uv_stat_t *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static inline double kiln_seconds(uv_timespec_t time) {
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* ---- files.c ---- */

/* Replaces the buffer's contents. A file over `limit` bytes is UV_EFBIG. */
int kiln_file_read(const char *path, size_t limit, kiln_buffer *contents);
/* The same, and gives the status that the file had before it was read, if it could be opened. */
int kiln_file_examine(const char *path, size_t limit, kiln_buffer *contents, uv_stat_t *status);
int kiln_file_stat(const char *path, uv_stat_t *status);
int kiln_file_stat_link(const char *path, uv_stat_t *status); /* of a link, not of its target */
bool kiln_path_is_file(const char *path);                     /* a regular one, or a link to it */
bool kiln_path_is_writable(const char *path);
int kiln_file_remove(const char *path);

int kiln_file_open(const char *path, int flags); /* a descriptor, or an error below 0 */
int kiln_file_put(uv_file file, const void *data, size_t size);
int kiln_file_get(uv_file file, uint64_t offset, void *data, size_t size);
int kiln_file_stat_open(uv_file file, uv_stat_t *status);
int kiln_file_close(uv_file file);

typedef void kiln_folder_visitor(void *user, const char *path);
int kiln_folder_list(const char *folder, kiln_folder_visitor *visit, void *user);

#define KILN_COARSEST_FILE_TIME 2.0

/* Seconds by the clock of file times. A file that is not there changed at 0. */
double kiln_now(void);
double kiln_file_changed_at(const char *path);
/* Whether what a file's time records may have happened after a moment from kiln_now. */
bool kiln_maybe_since(double file_time, double moment);
void kiln_file_date(const char *path, double moment); /* sets the modification time */

/* ---- system.c ---- */

/* Until the file is closed. UV_EBUSY if another holds it, and UV_ENOTSUP where there are no locks.
 */
int kiln_file_lock(uv_file file);
int kiln_file_duplicate(uv_file file); /* a descriptor, or an error below 0 */
int kiln_file_rename(const char *from, const char *to);
void kiln_file_touch(const char *path); /* dates it now */
bool kiln_file_is_ours(const uv_stat_t *status);
bool kiln_file_is_runnable(const uv_stat_t *status);
bool kiln_pattern_matches(const char *pattern); /* some file, as Make's wildcards do */
uint64_t kiln_thread_ns(void);                  /* the time that this thread has run */

/* ---- temporary.c ---- */

/* Opens a file in the system's temporary folder that vanishes when it is closed. */
int kiln_file_scratch(void);

/* ---- paths.c ---- */

/* On Windows these take backslashes and drives, and give forward slashes. */
#ifdef _WIN32
#define KILN_WINDOWS true
#else
#define KILN_WINDOWS false
#endif

/* The length of "/" or "C:/" at the start of an absolute path; 0 for a relative one. */
size_t kiln_path_root(const char *path);
/* As it is, but for Windows's backslashes. */
const char *kiln_path_plain(kiln_arena *arena, const char *path);
/* The folder of a path with its final slash, or "". */
const char *kiln_path_folder(kiln_arena *arena, const char *path);
const char *kiln_path_name(const char *path); /* what follows the folder */
/* `folder` is as above. An absolute `path` stands alone. */
const char *kiln_path_join(kiln_arena *arena, const char *folder, const char *path);
/* Absolute and with links resolved; NULL if there is no such file. */
const char *kiln_path_real(kiln_arena *arena, const char *path);
/* Where a link leads, whether or not there is a file yet. Any other path is returned as it is. */
const char *kiln_path_final(kiln_arena *arena, const char *path);

/* An environment variable; NULL if it is unset or empty. */
const char *kiln_environment(const char *name);

#endif
