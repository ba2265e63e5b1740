/* A hash table from digests to structs that embed its node. Only reserving allocates. */
#ifndef KILN_WARMUP_MAP_H
#define KILN_WARMUP_MAP_H

#include "core/hash.h"

#include <shaderkiln/core.h>

typedef struct kiln_map_node {
    kiln_digest key;
    struct kiln_map_node *next;
} kiln_map_node;

/* Start it zeroed. */
typedef struct kiln_map {
    kiln_map_node **buckets;
    size_t capacity, count;
} kiln_map;

/* Makes room for `more` nodes. After one success any number fit, only more slowly. */
bool kiln_map_reserve(kiln_map *map, const kiln_allocator *allocator, size_t more,
                      kiln_error *error);
void kiln_map_release(kiln_map *map, const kiln_allocator *allocator);

kiln_map_node *kiln_map_find(const kiln_map *map, kiln_digest key);
void kiln_map_insert(kiln_map *map, kiln_map_node *node);
void kiln_map_remove(kiln_map *map, const kiln_map_node *node);

/* Empties the map, and returns its nodes chained through `next`. */
kiln_map_node *kiln_map_take_all(kiln_map *map);

#endif
