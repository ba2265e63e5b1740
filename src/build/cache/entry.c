#include "build/cache/entry.h"

#include "build/base/files.h"

#include <inttypes.h>
#include <stdio.h>

#define SUFFIX ".kiln"

enum {
    KEY_DIGITS = 32,
    NAME_SIZE = 64,
    MAX_ENTRY_SIZE = 1 << 30
};

/* It covers the key, so a file under another's name is no hit. */
void kiln_entry_checksum(kiln_digest key, const void *data, size_t size, uint8_t *sum) {
    const kiln_digest parts[] = {key, kiln_hash128(data, size)};
    const kiln_digest both = kiln_hash128(parts, sizeof parts);
    kiln_store64(sum, both.low);
    kiln_store64(sum + 8, both.high);
}

void kiln_entry_seal(kiln_digest key, kiln_buffer *value) {
    uint8_t *sum = kiln_extend(value, KILN_CHECKSUM_SIZE);
    kiln_entry_checksum(key, value->items, value->count - KILN_CHECKSUM_SIZE, sum);
}

bool kiln_entry_unseal(kiln_digest key, kiln_buffer *value) {
    uint8_t expected[KILN_CHECKSUM_SIZE];
    bool whole = value->count >= sizeof expected;
    if (whole) {
        kiln_entry_checksum(key, value->items, value->count -= sizeof expected, expected);
        whole = !memcmp(expected, value->items + value->count, sizeof expected);
    }
    value->count = whole ? value->count : 0;
    return whole;
}

bool kiln_entry_read(const char *path, kiln_digest key, kiln_buffer *value) {
    if (kiln_file_read(path, MAX_ENTRY_SIZE, value))
        value->count = 0;
    return kiln_entry_unseal(key, value);
}

static const char *entry_name(kiln_digest key, char name[NAME_SIZE]) {
    snprintf(name, NAME_SIZE, "%016" PRIx64 "%016" PRIx64 "-%08" PRIx32 SUFFIX, key.high, key.low,
             (uint32_t)kiln_hash64(&key, sizeof key));
    return name;
}

const char *kiln_entry_path(kiln_arena *arena, const char *cache, kiln_digest key) {
    char name[NAME_SIZE];
    entry_name(key, name);
    return kiln_arena_print(arena, "%s/%c/%s", cache, name[0], name);
}

static uint64_t read_half(const char *digits) {
    char half[KEY_DIGITS / 2 + 1] = "";
    memcpy(half, digits, KEY_DIGITS / 2);
    return strtoull(half, NULL, 16);
}

bool kiln_is_entry(const char *path) {
    const char *name = kiln_path_name(path);
    if (strspn(name, KILN_ENTRY_FOLDERS) != KEY_DIGITS)
        return false;
    const kiln_digest key = {.high = read_half(name), .low = read_half(name + KEY_DIGITS / 2)};
    if (strcmp(name + KEY_DIGITS, SUFFIX) != 0)
        return !strcmp(name, entry_name(key, (char[NAME_SIZE]){0}));
    /* An older shaderkiln's has no check in its name, and only its contents can vouch for it. */
    kiln_buffer value = {0};
    const bool whole = kiln_entry_read(path, key, &value);
    free(value.items);
    return whole;
}
