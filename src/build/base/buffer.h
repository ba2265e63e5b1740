/* A growing run of bytes or text, and the writing half of core/bytes.h. */
#ifndef KILN_BUILD_BUFFER_H
#define KILN_BUILD_BUFFER_H

#include "build/base/heap.h"
#include "core/bytes.h"
#include "core/hash.h"

typedef KILN_LIST(char) kiln_buffer;

/* Adds `size` bytes for the caller to fill. */
uint8_t *kiln_extend(kiln_buffer *buffer, size_t size);
void kiln_put(kiln_buffer *buffer, const void *data, size_t size);
void kiln_put_text(kiln_buffer *buffer, const char *text);
void kiln_put_string(kiln_buffer *buffer, const char *text); /* with its zero byte */
void kiln_put_varint(kiln_buffer *buffer, uint64_t value);
void kiln_put32(kiln_buffer *buffer, uint32_t value);
void kiln_put64(kiln_buffer *buffer, uint64_t value);
void kiln_put_digest(kiln_buffer *buffer, kiln_digest digest);
kiln_digest kiln_read_digest(kiln_reader *in);
void kiln_print(kiln_buffer *buffer, const char *format, ...) KILN_PRINTF(2, 3);

/* The contents as a C string. The zero byte is not counted. */
char *kiln_text(kiln_buffer *buffer);

static inline kiln_digest kiln_buffer_digest(const kiln_buffer *buffer) {
    return kiln_hash128(buffer->items, buffer->count);
}

#endif
