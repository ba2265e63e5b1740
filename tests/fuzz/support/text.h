/* For the targets whose input is a text file. */
#ifndef KILN_TESTS_FUZZ_TEXT_H
#define KILN_TESTS_FUZZ_TEXT_H

#include "fuzz.h"

#include <shaderkiln/tools.h>

/* As fuzz_write. For `windows`, the text gets a byte-order mark and CRLF where it has neither. */
const char *fuzz_write_text(const char *name, const uint8_t *data, size_t size, bool windows);

/* Form feeds part the input into the file `name` and the includes a.h and b.h. */
const char *fuzz_write_shader(const char *name, const uint8_t *data, size_t size, bool windows);

bool fuzz_mentions(const uint8_t *data, size_t size, const char *word);

/* Requires that a draft is a manifest, and does not depend on how the input was saved. */
typedef bool fuzz_drafter(const uint8_t *data, size_t size, bool windows, kiln_bytes *draft,
                          kiln_error *error);
void fuzz_check_drafts(fuzz_drafter *drafter, const uint8_t *data, size_t size);

#endif
