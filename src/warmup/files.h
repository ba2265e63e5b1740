/* Whole files in a folder, by UTF-8 path. */
#ifndef KILN_WARMUP_FILES_H
#define KILN_WARMUP_FILES_H

#include <shaderkiln/core.h>

#include <stdio.h>

/* Opens a file to read and gives its size. NULL if there is none, or it cannot be read. */
FILE *kiln_file_open(const char *folder, const char *name, size_t *size);

/* Makes the folder if need be, and replaces the file by a rename. A failure leaves the old one. */
bool kiln_file_replace(const char *folder, const char *name, const void *data, size_t size,
                       kiln_error *error);

#endif
