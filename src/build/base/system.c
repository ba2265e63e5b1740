/* What libuv has no call for, on POSIX and on Windows. */
#include "build/base/files.h"

#ifdef _WIN32
#include <io.h>

enum {
    RENAME_TRIES = 8
};

/* A lock keeps others from the bytes that it covers, so it lies far past the end. */
int kiln_file_lock(uv_file file) {
    OVERLAPPED place = {0};
    place.OffsetHigh = INT32_MAX;
    if (LockFileEx(uv_get_osfhandle(file), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0,
                   1, 0, &place))
        return 0;
    return GetLastError() == ERROR_LOCK_VIOLATION ? UV_EBUSY : UV_ENOTSUP;
}

int kiln_file_duplicate(uv_file file) {
    const int copy = _dup(file);
    return copy < 0 ? UV_EMFILE : copy;
}

/* A file cannot be replaced while it is open, as it briefly is to a reader or a virus scanner. */
int kiln_file_rename(const char *from, const char *to) {
    for (unsigned tries = 0;; uv_sleep(1u << tries++)) {
        uv_fs_t request;
        const int result = kiln_fs_done(&request, uv_fs_rename(NULL, &request, from, to, NULL));
        if ((result != UV_EPERM && result != UV_EBUSY) || tries == RENAME_TRIES)
            return result;
    }
}

void kiln_file_touch(const char *path) {
    kiln_file_date(path, kiln_now());
}

/* Each user has a temporary folder of their own. */
bool kiln_file_is_ours(const uv_stat_t *status) {
    (void)status;
    return true;
}

bool kiln_file_is_runnable(const uv_stat_t *status) {
    return kiln_is_regular(status);
}

bool kiln_pattern_matches(const char *pattern) {
    (void)pattern;
    return false;
}

uint64_t kiln_thread_ns(void) {
    return uv_hrtime(); /* the thread's own clock ticks only every 16 ms */
}

#else
#include <errno.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/stat.h>

int kiln_file_lock(uv_file file) {
    if (flock(file, LOCK_EX | LOCK_NB))
        return errno == EWOULDBLOCK ? UV_EBUSY : UV_ENOTSUP;
    return 0;
}

int kiln_file_duplicate(uv_file file) {
    const int copy = fcntl(file, F_DUPFD_CLOEXEC, 0);
    return copy < 0 ? UV_EMFILE : copy;
}

int kiln_file_rename(const char *from, const char *to) {
    uv_fs_t request;
    return kiln_fs_done(&request, uv_fs_rename(NULL, &request, from, to, NULL));
}

/* Only its owner may give a file a chosen time, but whoever may write to it may give it this one.
 */
void kiln_file_touch(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

bool kiln_file_is_ours(const uv_stat_t *status) {
    return status->st_uid == geteuid();
}

bool kiln_file_is_runnable(const uv_stat_t *status) {
    return kiln_is_regular(status) && status->st_mode & 0111;
}

bool kiln_pattern_matches(const char *pattern) {
    glob_t found;
    if (glob(pattern, GLOB_NOSORT, NULL, &found))
        return false;
    globfree(&found);
    return true;
}

uint64_t kiln_thread_ns(void) {
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
#endif
