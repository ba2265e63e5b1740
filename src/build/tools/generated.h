/* Files that shaderkiln writes again and again, and knows by a mark near their start. */
#ifndef KILN_BUILD_GENERATED_H
#define KILN_BUILD_GENERATED_H

#include "build/base/buffer.h"

/* Fails if the path holds a file that is neither empty nor marked. */
bool kiln_generated_check(const char *path, const char *mark, kiln_error *error);

/* Checks as above, then writes `text` unless the file already holds it. */
bool kiln_generated_write(const char *path, const char *mark, const kiln_buffer *text,
                          kiln_error *error);

#endif
