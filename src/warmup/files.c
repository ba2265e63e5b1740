#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#include "warmup/files.h"

#include "core/error.h"
#include "warmup/thread.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    PATH_BYTES = 4096
};

#ifdef _WIN32
#include <direct.h>
#include <windows.h>

typedef struct wide_path {
    wchar_t text[PATH_BYTES];
} wide_path;

static const wchar_t *widen(const char *path, wide_path *wide) {
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide->text, PATH_BYTES))
        wide->text[0] = 0;
    return wide->text;
}

static void *map_path(const char *path, size_t *size) {
    const HANDLE file =
        CreateFileW(widen(path, &(wide_path){{0}}), GENERIC_READ,
                    FILE_SHARE_READ | FILE_SHARE_DELETE, NULL, OPEN_EXISTING, 0, NULL);
    LARGE_INTEGER length;
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    const bool sized = GetFileSizeEx(file, &length) && (uint64_t)length.QuadPart < SIZE_MAX;
    const HANDLE mapping = sized ? CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL) : NULL;
    void *data = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : NULL;
    if (data || (sized && !length.QuadPart))
        *size = (size_t)length.QuadPart;
    if (mapping)
        CloseHandle(mapping);
    CloseHandle(file);
    return data;
}

void kiln_file_unmap(void *data, size_t size) {
    (void)size;
    UnmapViewOfFile(data);
}

FILE *kiln_file_stream(const char *path, const char *mode) {
    return _wfopen(widen(path, &(wide_path){{0}}), widen(mode, &(wide_path){{0}}));
}

static void make_folder(const char *path) {
    _wmkdir(widen(path, &(wide_path){{0}}));
}

static void remove_path(const char *path) {
    _wremove(widen(path, &(wide_path){{0}}));
}

static bool rename_over(const char *from, const char *to) {
    errno = EACCES;
    return MoveFileExW(widen(from, &(wide_path){{0}}), widen(to, &(wide_path){{0}}),
                       MOVEFILE_REPLACE_EXISTING);
}

static unsigned long process_id(void) {
    return GetCurrentProcessId();
}

#else
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static void *map_path(const char *path, size_t *size) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (file < 0)
        return NULL;
    const bool sized =
        !fstat(file, &status) && S_ISREG(status.st_mode) && (uint64_t)status.st_size < SIZE_MAX;
    void *data =
        sized ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    if (data != MAP_FAILED || (sized && !status.st_size))
        *size = (size_t)status.st_size;
    close(file);
    return data == MAP_FAILED ? NULL : data;
}

void kiln_file_unmap(void *data, size_t size) {
    munmap(data, size);
}

FILE *kiln_file_stream(const char *path, const char *mode) {
    return fopen(path, mode);
}

static void make_folder(const char *path) {
    mkdir(path, 0777);
}

static void remove_path(const char *path) {
    remove(path);
}

static bool rename_over(const char *from, const char *to) {
    return !rename(from, to);
}

static unsigned long process_id(void) {
    return (unsigned long)getpid();
}
#endif

static bool join(char path[PATH_BYTES], const char *folder, const char *name, const char *suffix) {
    const int length = snprintf(path, PATH_BYTES, "%s/%s%s", *folder ? folder : ".", name, suffix);
    return length > 0 && length < PATH_BYTES;
}

void *kiln_file_map(const char *folder, const char *name, size_t *size) {
    char path[PATH_BYTES];
    *size = SIZE_MAX;
    return join(path, folder, name, "") ? map_path(path, size) : NULL;
}

/* Failures show when the file is opened. */
static void make_parents(char *path) {
    for (char *at = path + 1; *at; at++) {
        const char separator = *at;
        if (separator != '/' && separator != '\\')
            continue;
        *at = 0;
        make_folder(path);
        *at = separator;
    }
}

static bool write_path(const char *path, const void *data, size_t size) {
    FILE *file = kiln_file_stream(path, "wb");
    if (!file)
        return false;
    const bool written = fwrite(data, 1, size, file) == size;
    return !fclose(file) && written;
}

bool kiln_file_replace(const char *folder, const char *name, const void *data, size_t size,
                       kiln_error *error) {
    char path[PATH_BYTES], draft[PATH_BYTES], suffix[80];
    /* The address of a local tells threads apart. */
    snprintf(suffix, sizeof suffix, ".%lx-%llx-%llx.tmp", process_id(),
             (unsigned long long)(uintptr_t)suffix, (unsigned long long)kiln_clock_us());
    if (!join(path, folder, name, "") || !join(draft, folder, name, suffix))
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "the storage folder's path is too long: %s",
                         folder);
    make_parents(path);
    if (write_path(draft, data, size) && rename_over(draft, path))
        return true;
    kiln_error_set(error, KILN_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
    remove_path(draft);
    return false;
}
