/* An entry is a value and a checksum over it and its key. On disk its name also checks itself, so
 * that one is known for shaderkiln's however damaged it is, and no other file is taken for one. */
#ifndef KILN_BUILD_ENTRY_H
#define KILN_BUILD_ENTRY_H

#include "build/base/buffer.h"

/* Each of these names one of the cache's folders. */
#define KILN_ENTRY_FOLDERS "0123456789abcdef"

enum {
    KILN_CHECKSUM_SIZE = 16
};

void kiln_entry_checksum(kiln_digest key, const void *data, size_t size, uint8_t *sum);

/* Unsealing and reading empty a value that is not whole. */
void kiln_entry_seal(kiln_digest key, kiln_buffer *value);
bool kiln_entry_unseal(kiln_digest key, kiln_buffer *value);
bool kiln_entry_read(const char *path, kiln_digest key, kiln_buffer *value);

const char *kiln_entry_path(kiln_arena *arena, const char *cache, kiln_digest key);

/* Whether shaderkiln wrote this regular file as an entry. */
bool kiln_is_entry(const char *path);

#endif
