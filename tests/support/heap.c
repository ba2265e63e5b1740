#include "support/test.h"

#include <stdlib.h>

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
    free(memory);
}

kiln_allocator test_heap_allocator(test_heap *heap) {
    return (kiln_allocator){allocate, release, heap};
}
