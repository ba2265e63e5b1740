/* A usage log in a file, which only ever grows. */
#include "core/error.h"
#include "core/memory.h"
#include "pack/usage.h"
#include "warmup/files.h"

#include <errno.h>
#include <shaderkiln/usage.h>
#include <string.h>

struct kiln_usage_file {
    kiln_allocator allocator;
    FILE *stream;
    int failure; /* the errno of the first write that failed */
    char path[];
};

/* What has to be done to a log before a line can follow. */
typedef struct tail {
    long start;   /* of the last line */
    bool is_open; /* it has no newline */
    bool is_cut;  /* and is no entry */
} tail;

static bool fail(const kiln_usage_file *file, int cause, kiln_error *error) {
    return KILN_FAIL(error, KILN_ERROR_IO, "cannot write the usage log %s: %s", file->path,
                     strerror(cause));
}

static bool find_tail(kiln_usage_reader reader, tail *found, kiln_error *error) {
    const char *start = reader.end;
    while (start > reader.at && start[-1] != '\n')
        start--;
    *found = (tail){(long)(start - reader.at), start < reader.end, start < reader.end};
    for (kiln_usage_line line; kiln_usage_next(&reader, &line, error);)
        found->is_cut &= reader.at != reader.end;
    return !reader.failed;
}

static bool read_tail(const kiln_usage_file *file, tail *found, kiln_error *error) {
    /* A pipe or a terminal has no size, and no past to mend. */
    const long size = fseek(file->stream, 0, SEEK_END) ? 0 : ftell(file->stream);
    if (size <= 0)
        return true;
    char *text = kiln_allocate(&file->allocator, (size_t)size + 1, 1, error);
    if (!text)
        return false;
    rewind(file->stream);
    const bool read = fread(text, 1, (size_t)size, file->stream) == (size_t)size &&
                      !fseek(file->stream, 0, SEEK_END);
    const kiln_usage_reader reader = {.at = text, .end = text + size, .name = file->path};
    const bool good = read ? find_tail(reader, found, error) : fail(file, EIO, error);
    kiln_release(&file->allocator, text, (size_t)size + 1, 1);
    return good;
}

static bool comment_out(const kiln_usage_file *file, long start, kiln_error *error) {
    FILE *stream = kiln_file_stream(file->path, "r+b");
    if (!stream)
        return fail(file, errno, error);
    const bool written = !fseek(stream, start, SEEK_SET) && fputc('#', stream) != EOF;
    return (!fclose(stream) && written) || fail(file, errno, error);
}

static bool open_at_end(kiln_usage_file *file, kiln_error *error) {
    tail found = {0};
    file->stream = kiln_file_stream(file->path, "a+b");
    if (!file->stream || setvbuf(file->stream, NULL, _IONBF, 0))
        return fail(file, errno, error);
    return read_tail(file, &found, error) &&
           (!found.is_cut || comment_out(file, found.start, error)) &&
           (!found.is_open || kiln_usage_file_write(file, "\n", 1, error));
}

kiln_usage_file *kiln_usage_file_open(const char *path, const kiln_allocator *allocator,
                                      kiln_error *error) {
    const kiln_allocator heap = allocator ? *allocator : (kiln_allocator){0};
    if (!path) {
        kiln_error_set(error, KILN_ERROR_ARGUMENT, "a usage log needs a path");
        return NULL;
    }
    kiln_usage_file *file = kiln_allocate_zeroed(&heap, 1, sizeof *file + strlen(path) + 1, error);
    if (!file)
        return NULL;
    file->allocator = heap;
    memcpy(file->path, path, strlen(path) + 1);
    if (open_at_end(file, error))
        return file;
    kiln_usage_file_close(file, NULL);
    return NULL;
}

bool kiln_usage_file_write(void *file, const char *text, size_t size, kiln_error *error) {
    kiln_usage_file *self = file;
    if (!self->failure && fwrite(text, 1, size, self->stream) != size)
        self->failure = errno ? errno : EIO;
    return !self->failure || fail(self, self->failure, error);
}

bool kiln_usage_file_close(kiln_usage_file *file, kiln_error *error) {
    if (!file)
        return true;
    if (file->stream && fclose(file->stream) && !file->failure)
        file->failure = errno;
    const bool whole = !file->failure || fail(file, file->failure, error);
    const kiln_allocator allocator = file->allocator;
    kiln_release(&allocator, file, 1, sizeof *file + strlen(file->path) + 1);
    return whole;
}
