/* Little-endian numbers at any alignment, and reading stored data within its bounds. */
#ifndef KILN_CORE_BYTES_H
#define KILN_CORE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint32_t kiln_load32(const uint8_t *at) {
    return at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t kiln_load64(const uint8_t *at) {
    return kiln_load32(at) | (uint64_t)kiln_load32(at + 4) << 32;
}

static inline void kiln_store32(uint8_t *at, uint32_t value) {
    for (int i = 0; i < 4; i++)
        at[i] = (uint8_t)(value >> 8 * i);
}

static inline void kiln_store64(uint8_t *at, uint64_t value) {
    kiln_store32(at, (uint32_t)value);
    kiln_store32(at + 4, (uint32_t)(value >> 32));
}

/* A read past the end sets `failed` and gives 0, "" or NULL, so callers check once, at the end. */
typedef struct kiln_reader {
    const uint8_t *at, *end;
    bool failed;
} kiln_reader;

static inline kiln_reader kiln_reader_over(const void *data, size_t size) {
    const uint8_t *start = (const uint8_t *)data;
    const kiln_reader reader = {start, start + size, false};
    return reader;
}

static inline const uint8_t *kiln_read_bytes(kiln_reader *reader, uint64_t size) {
    if (size > (size_t)(reader->end - reader->at)) {
        reader->failed = true;
        return NULL;
    }
    reader->at += size;
    return reader->at - size;
}

/* Seven bits a byte, low bits first; the top bit says that more follow. */
static inline uint64_t kiln_read_varint(kiln_reader *reader) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && reader->at < reader->end; shift += 7) {
        const uint8_t byte = *reader->at++;
        value |= (uint64_t)(byte & 127) << shift;
        if (byte < 128)
            return value;
    }
    reader->failed = true;
    return 0;
}

static inline uint32_t kiln_read_u32(kiln_reader *reader) {
    return (uint32_t)kiln_read_varint(reader);
}

/* The length of a list whose items take a byte or more, so it is safe to allocate by. */
static inline uint32_t kiln_read_count(kiln_reader *reader) {
    const uint32_t count = kiln_read_u32(reader);
    if (count <= (size_t)(reader->end - reader->at))
        return count;
    reader->failed = true;
    return 0;
}

static inline const char *kiln_read_string(kiln_reader *reader) {
    const char *text = (const char *)reader->at;
    const char *zero = (const char *)memchr(text, 0, (size_t)(reader->end - reader->at));
    if (!zero) {
        reader->failed = true;
        return "";
    }
    reader->at += zero - text + 1;
    return text;
}

#endif
