#include "support/test.h"

#include <stdlib.h>

#ifdef _WIN32
#include <malloc.h>
#define aligned_alloc(alignment, size) _aligned_malloc(size, alignment)
#define aligned_free _aligned_free
#else
#define aligned_free free
#endif

static void *allocate(void *user, size_t size, size_t alignment) {
    test_heap *heap = user;
    if (++heap->allocations == heap->fail_at)
        return NULL;
    heap->live_bytes += size;
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static void release(void *user, void *memory, size_t size) {
    test_heap *heap = user;
    heap->live_bytes -= size;
    aligned_free(memory);
}

kiln_allocator test_heap_allocator(test_heap *heap) {
    return (kiln_allocator){allocate, release, heap};
}
