/* A rule in the part of Make's syntax that Ninja reads too. */
#ifndef KILN_BUILD_DEPFILE_H
#define KILN_BUILD_DEPFILE_H

#include "build/base/buffer.h"

/* Fails on a name that one of the two would take for syntax however it is escaped. */
bool kiln_depfile_text(const char *target, const kiln_strings *inputs, kiln_buffer *out,
                       kiln_error *error);

#endif
