/* Allocation through a kiln_allocator. A failure sets KILN_ERROR_MEMORY and changes nothing. */
#ifndef KILN_CORE_MEMORY_H
#define KILN_CORE_MEMORY_H

#include <shaderkiln/core.h>

/* Both return `count * size` bytes aligned to a cache line, and never NULL for a count of 0. */
void *kiln_allocate(const kiln_allocator *allocator, size_t count, size_t size, kiln_error *error);
void *kiln_allocate_zeroed(const kiln_allocator *allocator, size_t count, size_t size,
                           kiln_error *error);

/* Takes the count and size that were allocated. Accepts NULL. */
void kiln_release(const kiln_allocator *allocator, void *memory, size_t count, size_t size);

/* Makes room for `needed` items, keeping those there and at least doubling. `array` is the address
 * of the array's pointer. Release the array with its capacity as the count. */
bool kiln_reserve(const kiln_allocator *allocator, void *array, size_t *capacity, size_t needed,
                  size_t size, kiln_error *error);

#endif
