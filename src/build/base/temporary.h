/* Temporary files and folders. Whoever makes one holds a lock on it, which the system drops if the
 * process is killed, so a later process can tell what is abandoned and remove it. */
#ifndef KILN_BUILD_TEMPORARY_H
#define KILN_BUILD_TEMPORARY_H

#include "build/base/files.h"

typedef struct kiln_temporary {
    const char *path; /* NULL if none is held */
    uv_file file;     /* carries the lock */
} kiln_temporary;

/* An empty file in the folder of `path`, open for writing. It takes the place of one that a killed
 * process made for the same path, so they do not pile up. */
int kiln_temporary_beside(kiln_arena *arena, const char *path, kiln_temporary *made);

/* An empty folder in the system's temporary folder, by its real path. */
int kiln_temporary_folder(kiln_arena *arena, kiln_temporary *made);

/* Each of these ends the hold. A folder is removed with the files directly in it. */
int kiln_temporary_rename(kiln_temporary *held, const char *path);
void kiln_temporary_remove(kiln_temporary *held);

/* Removes `path` if it is a temporary file or folder that nobody holds, and says if it did. */
bool kiln_temporary_reap(const char *path);

#endif
