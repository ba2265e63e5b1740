#include "build/base/map.h"

#include "build/base/heap.h"

struct kiln_map_slot {
    kiln_digest key;
    uint32_t value; /* plus one, so that 0 marks a free slot */
};

static struct kiln_map_slot *find(const kiln_map *map, kiln_digest key) {
    for (size_t at = (size_t)(key.low >> 32 ^ key.low);; at++) {
        struct kiln_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->value || kiln_digest_equal(slot->key, key))
            return slot;
    }
}

uint32_t kiln_map_get(const kiln_map *map, kiln_digest key) {
    return map->count ? find(map, key)->value - 1 : KILN_NONE;
}

uint32_t kiln_map_add(kiln_map *map, kiln_digest key, size_t value) {
    if (map->count * 3 >= map->capacity * 2) {
        const kiln_map old = *map;
        map->capacity = old.capacity ? old.capacity * 2 : 16;
        map->slots = kiln_new(map->capacity, sizeof *map->slots);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].value)
                *find(map, old.slots[i].key) = old.slots[i];
        free(old.slots);
    }
    struct kiln_map_slot *slot = find(map, key);
    if (!slot->value) {
        *slot = (struct kiln_map_slot){key, (uint32_t)value + 1};
        map->count++;
    }
    return slot->value - 1;
}

void kiln_map_free(kiln_map *map) {
    free(map->slots);
    *map = (kiln_map){0};
}

kiln_digest kiln_string_key(const char *text) {
    return kiln_hash128(text, strlen(text));
}
