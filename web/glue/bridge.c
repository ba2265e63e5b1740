#include "bridge.h"

#include "core/memory.h"

#include <string.h>

kiln_error web_error;
static size_t bytes_in_use;
static const kiln_allocator c_library = {0};

static void *allocate_counted(void *user, size_t size, size_t alignment) {
    (void)user;
    (void)alignment; /* kiln_allocate meets the greatest */
    void *memory = kiln_allocate(&c_library, size, 1, NULL);
    bytes_in_use += memory ? size : 0;
    return memory;
}

static void release_counted(void *user, void *memory, size_t size) {
    (void)user;
    bytes_in_use -= size;
    kiln_release(&c_library, memory, size, 1);
}

const kiln_allocator web_heap = {allocate_counted, release_counted, NULL};

void web_give_string(const char *text) {
    web_give_text(text, strlen(text));
}

void web_last_error(void) {
    web_give(web_error.code);
    web_give_string(web_error.message);
}

void *web_allocate(size_t size) {
    return kiln_allocate(&web_heap, size, 1, &web_error);
}

void web_release(void *memory, size_t size) {
    kiln_release(&web_heap, memory, size, 1);
}

size_t web_bytes_in_use(void) {
    return bytes_in_use;
}
