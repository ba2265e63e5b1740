/* A hash map from digests to numbers. A digest is wide enough to stand for what was hashed. */
#ifndef KILN_BUILD_MAP_H
#define KILN_BUILD_MAP_H

#include "core/hash.h"

#define KILN_NONE UINT32_MAX

/* Start it zeroed; release it with kiln_map_free. */
typedef struct kiln_map {
    struct kiln_map_slot *slots;
    size_t count, capacity;
} kiln_map;

/* KILN_NONE if the key is not there. */
uint32_t kiln_map_get(const kiln_map *map, kiln_digest key);

/* Returns the key's value, after adding it as `value` if the key was new. */
uint32_t kiln_map_add(kiln_map *map, kiln_digest key, size_t value);

void kiln_map_free(kiln_map *map);

static inline kiln_digest kiln_number_key(uint64_t number) {
    const kiln_digest key = {number * UINT64_C(0x9e3779b97f4a7c15), number};
    return key;
}

/* A key for a set of things, whatever their order. */
static inline kiln_digest kiln_digest_sum(kiln_digest a, kiln_digest b) {
    const kiln_digest sum = {a.low + b.low, a.high + b.high};
    return sum;
}

kiln_digest kiln_string_key(const char *text);

#endif
