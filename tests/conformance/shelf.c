#include "conformance/shelf.h"

#include "common/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint32_t find_entry(const rig_shelf *shelf, const char *name) {
    uint32_t at = 0;
    while (at < shelf->count && strcmp(shelf->entries[at].name, name) != 0)
        at++;
    return at;
}

static size_t load(void *user, const char *name, void *data, size_t capacity) {
    rig_shelf *shelf = user;
    const uint32_t at = find_entry(shelf, name);
    if (at == shelf->count)
        return 0;
    if (shelf->entries[at].size && shelf->entries[at].size <= capacity) {
        memcpy(data, shelf->entries[at].data, shelf->entries[at].size);
        shelf->hits++;
    }
    return shelf->entries[at].size;
}

static bool save(void *user, const char *name, const void *data, size_t size) {
    rig_shelf *shelf = user;
    const uint32_t at = find_entry(shelf, name);
    if (at == HOST_COUNT(shelf->entries))
        return false;
    shelf->count += at == shelf->count;
    snprintf(shelf->entries[at].name, sizeof shelf->entries[at].name, "%s", name);
    free(shelf->entries[at].data);
    shelf->entries[at].data = memcpy(host_allocate(size, 1), data, size);
    shelf->entries[at].size = size;
    return true;
}

kiln_storage rig_storage(rig_shelf *shelf) {
    return (kiln_storage){.load = load, .save = save, .user = shelf};
}

void rig_shelf_free(const rig_shelf *shelf) {
    for (uint32_t i = 0; i < shelf->count; i++)
        free(shelf->entries[i].data);
}
