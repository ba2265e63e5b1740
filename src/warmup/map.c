#include "warmup/map.h"

#include "core/memory.h"

static kiln_map_node **bucket(const kiln_map *map, kiln_digest key) {
    return &map->buckets[key.low & (map->capacity - 1)];
}

bool kiln_map_reserve(kiln_map *map, const kiln_allocator *allocator, size_t more,
                      kiln_error *error) {
    if (map->count + more <= map->capacity)
        return true;
    kiln_map grown = {.capacity = 16};
    while (grown.capacity < map->count + more)
        grown.capacity *= 2;
    grown.buckets = kiln_allocate_zeroed(allocator, grown.capacity, sizeof *grown.buckets, error);
    if (!grown.buckets)
        return false;
    for (kiln_map_node *node = kiln_map_take_all(map), *next; node; node = next) {
        next = node->next;
        kiln_map_insert(&grown, node);
    }
    kiln_map_release(map, allocator);
    *map = grown;
    return true;
}

void kiln_map_release(kiln_map *map, const kiln_allocator *allocator) {
    kiln_release(allocator, map->buckets, map->capacity, sizeof *map->buckets);
    *map = (kiln_map){0};
}

kiln_map_node *kiln_map_find(const kiln_map *map, kiln_digest key) {
    kiln_map_node *node = map->count ? *bucket(map, key) : NULL;
    while (node && !kiln_digest_equal(node->key, key))
        node = node->next;
    return node;
}

void kiln_map_insert(kiln_map *map, kiln_map_node *node) {
    kiln_map_node **head = bucket(map, node->key);
    node->next = *head;
    *head = node;
    map->count++;
}

void kiln_map_remove(kiln_map *map, const kiln_map_node *node) {
    kiln_map_node **at = bucket(map, node->key);
    while (*at != node)
        at = &(*at)->next;
    *at = node->next;
    map->count--;
}

kiln_map_node *kiln_map_take_all(kiln_map *map) {
    kiln_map_node *all = NULL;
    for (size_t i = 0; i < map->capacity; i++)
        while (map->buckets[i]) {
            kiln_map_node *node = map->buckets[i];
            map->buckets[i] = node->next;
            node->next = all;
            all = node;
        }
    map->count = 0;
    return all;
}
