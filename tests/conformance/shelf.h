/* A kiln_storage in memory. */
#ifndef KILN_TESTS_CONFORMANCE_SHELF_H
#define KILN_TESTS_CONFORMANCE_SHELF_H

#include <shaderkiln/backend.h>

/* Start it zeroed. */
typedef struct rig_shelf {
    struct {
        char name[80];
        uint8_t *data;
        size_t size;
    } entries[8];
    uint32_t count, hits;
} rig_shelf;

kiln_storage rig_storage(rig_shelf *shelf);
void rig_shelf_free(const rig_shelf *shelf);

#endif
