/* Whole files in a folder, by UTF-8 path. */
#ifndef KILN_WARMUP_FILES_H
#define KILN_WARMUP_FILES_H

#include <shaderkiln/core.h>
#include <stdio.h>

FILE *kiln_file_stream(const char *path, const char *mode); /* as fopen */

/* Maps a file to read, which for a pipeline cache is several times faster than copying it. Gives
 * NULL if it cannot; `size` is then 0 for an empty file and SIZE_MAX for any other reason. */
void *kiln_file_map(const char *folder, const char *name, size_t *size);
void kiln_file_unmap(void *data, size_t size);

/* Makes the folder if need be, and replaces the file by a rename. A failure leaves the old one. */
bool kiln_file_replace(const char *folder, const char *name, const void *data, size_t size,
                       kiln_error *error);

#endif
