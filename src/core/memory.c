#include "core/memory.h"

#include "core/error.h"

#include <stdlib.h>
#include <string.h>

#define ALIGNMENT ((size_t)64)

#ifdef _WIN32
#include <malloc.h>
#define HEAP_ALLOCATE(bytes) _aligned_malloc(bytes, ALIGNMENT)
#define HEAP_RELEASE _aligned_free
#else
#define HEAP_ALLOCATE(bytes) aligned_alloc(ALIGNMENT, ((bytes) + ALIGNMENT - 1) & ~(ALIGNMENT - 1))
#define HEAP_RELEASE free
#endif

static size_t byte_count(size_t count, size_t size) {
    return count && size ? count * size : 1;
}

void *kiln_allocate(const kiln_allocator *allocator, size_t count, size_t size, kiln_error *error) {
    void *memory = NULL;
    if (!size || count <= SIZE_MAX / 2 / size) {
        const size_t bytes = byte_count(count, size);
        memory = allocator->allocate ? allocator->allocate(allocator->user, bytes, ALIGNMENT)
                                     : HEAP_ALLOCATE(bytes);
    }
    if (!memory)
        kiln_error_set(error, KILN_ERROR_MEMORY, "out of memory for %zu x %zu bytes", count, size);
    return memory;
}

void *kiln_allocate_zeroed(const kiln_allocator *allocator, size_t count, size_t size,
                           kiln_error *error) {
    void *memory = kiln_allocate(allocator, count, size, error);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void kiln_release(const kiln_allocator *allocator, void *memory, size_t count, size_t size) {
    if (!memory)
        return;
    if (!allocator->allocate)
        HEAP_RELEASE(memory);
    else if (allocator->release)
        allocator->release(allocator->user, memory, byte_count(count, size));
}

bool kiln_reserve(const kiln_allocator *allocator, void *array, size_t *capacity, size_t needed,
                  size_t size, kiln_error *error) {
    if (needed <= *capacity)
        return true;
    const size_t grown = needed > *capacity * 2 ? needed : *capacity * 2;
    void *fresh = kiln_allocate(allocator, grown, size, error);
    if (!fresh)
        return false;
    void *old;
    memcpy(&old, array, sizeof old);
    if (old)
        memcpy(fresh, old, *capacity * size);
    kiln_release(allocator, old, *capacity, size);
    memcpy(array, &fresh, sizeof fresh);
    *capacity = grown;
    return true;
}
