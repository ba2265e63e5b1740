/* Writing a file under a temporary name and renaming it, so that no reader sees half of it. */
#ifndef KILN_BUILD_PUBLISH_H
#define KILN_BUILD_PUBLISH_H

#include "build/base/temporary.h"

/* A file that is written but not yet in its place. Start it zeroed, and end it with kiln_staged_end
 * whatever happens. */
typedef struct kiln_staged {
    const char *path;
    kiln_temporary temporary;
    kiln_arena arena;
} kiln_staged;

/* Makes the folder if need be. `path` must outlive `staged`. */
int kiln_stage_file(kiln_staged *staged, const char *path, const kiln_span *parts, size_t count);

/* The same for a path that a user chose: a link is followed, and a device or a pipe is written to
 * at once. */
int kiln_stage_output(kiln_staged *staged, const char *path, const kiln_span *parts, size_t count);

/* Puts the file in its place, if there is one. */
int kiln_staged_commit(kiln_staged *staged);
void kiln_staged_end(kiln_staged *staged);

/* Stages, commits and ends. */
int kiln_file_publish(const char *path, const kiln_span *parts, size_t count);

/* Turns the result of one of these into an error. */
bool kiln_check_written(int result, const char *path, kiln_error *error);

#endif
