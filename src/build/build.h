/* What the watcher needs of a build beyond the public call. */
#ifndef KILN_BUILD_BUILD_H
#define KILN_BUILD_BUILD_H

#include "build/inputs.h"

#include <shaderkiln/build.h>

/* As kiln_build, but it also starts the compilers that the shaders need, so that the next edit does
 * not wait for that, and replaces `inputs` by what it read, whether or not it succeeds. */
bool kiln_build_watched(kiln_builder *builder, const kiln_build_desc *desc, const char *pack,
                        kiln_inputs *inputs, kiln_build_stats *stats, kiln_error *error);

#endif
