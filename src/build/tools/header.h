/* The C header that names a pack's shaders and features. */
#ifndef KILN_BUILD_HEADER_H
#define KILN_BUILD_HEADER_H

#include "build/base/files.h"

/* Writes the header for the pack that `parts` make up, unless the file already holds that text.
 * Refuses to replace a file that is not such a header. */
bool kiln_header_write(const char *path, bool embed, const kiln_span *parts, size_t count,
                       kiln_error *error);

#endif
