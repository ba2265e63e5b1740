/* SPIR-V to the tokens of pack/format.h. */
#ifndef KILN_BUILD_ENCODE_H
#define KILN_BUILD_ENCODE_H

#include "build/compile/artifact.h"

/* Appends the tokens of the artifact's module. */
void kiln_tokens_encode(const kiln_artifact *artifact, kiln_buffer *out);

#endif
