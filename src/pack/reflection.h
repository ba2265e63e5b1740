/* Reading stored reflection. */
#ifndef KILN_PACK_REFLECTION_H
#define KILN_PACK_REFLECTION_H

#include <shaderkiln/pack.h>

/* Start it zeroed; it can be reused for one reflection after another. */
typedef struct kiln_reflection_storage {
    kiln_variable *variables;
    kiln_member *members;
    size_t variable_capacity, member_capacity;
} kiln_reflection_storage;

/* The result points into `storage`, and its strings into `data`. */
bool kiln_reflection_read(const kiln_allocator *allocator, const void *data, size_t size,
                          kiln_reflection_storage *storage, kiln_reflection *reflection,
                          kiln_error *error);
void kiln_reflection_release(const kiln_allocator *allocator, kiln_reflection_storage *storage);

#endif
