#include "build/base/buffer.h"

#include <stdio.h>

uint8_t *kiln_extend(kiln_buffer *buffer, size_t size) {
    KILN_ROOM(*buffer, size + 1);
    buffer->count += size;
    return (uint8_t *)buffer->items + buffer->count - size;
}

void kiln_put(kiln_buffer *buffer, const void *data, size_t size) {
    if (size)
        memcpy(kiln_extend(buffer, size), data, size);
}

void kiln_put_text(kiln_buffer *buffer, const char *text) {
    kiln_put(buffer, text, strlen(text));
}

void kiln_put_string(kiln_buffer *buffer, const char *text) {
    kiln_put(buffer, text, strlen(text) + 1);
}

void kiln_put_varint(kiln_buffer *buffer, uint64_t value) {
    KILN_ROOM(*buffer, 10);
    for (; value > 127; value >>= 7)
        buffer->items[buffer->count++] = (char)(value | 128);
    buffer->items[buffer->count++] = (char)value;
}

void kiln_put32(kiln_buffer *buffer, uint32_t value) {
    kiln_store32(kiln_extend(buffer, 4), value);
}

void kiln_put64(kiln_buffer *buffer, uint64_t value) {
    kiln_store64(kiln_extend(buffer, 8), value);
}

void kiln_put_digest(kiln_buffer *buffer, kiln_digest digest) {
    kiln_put64(buffer, digest.low);
    kiln_put64(buffer, digest.high);
}

kiln_digest kiln_read_digest(kiln_reader *in) {
    const uint8_t *bytes = kiln_read_bytes(in, 16);
    return bytes ? (kiln_digest){kiln_load64(bytes), kiln_load64(bytes + 8)} : (kiln_digest){0};
}

void kiln_print(kiln_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf((char *)kiln_extend(buffer, size), size + 1, format, arguments);
    va_end(arguments);
}

char *kiln_text(kiln_buffer *buffer) {
    KILN_ROOM(*buffer, 1);
    buffer->items[buffer->count] = 0;
    return buffer->items;
}
