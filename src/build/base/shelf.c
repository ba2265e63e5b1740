#include "build/base/shelf.h"

enum {
    MEMORY_LIMIT = 96 << 20
};

void kiln_shelf_init(kiln_shelf *shelf) {
    *shelf = (kiln_shelf){.file = -1};
    uv_mutex_init(&shelf->lock);
}

void kiln_shelf_free(kiln_shelf *shelf) {
    for (size_t i = 0; i < shelf->held.count; i++)
        free(shelf->held.items[i]);
    free(shelf->held.items);
    if (shelf->file >= 0)
        kiln_file_close(shelf->file);
    uv_mutex_destroy(&shelf->lock);
}

/* On a full disk, memory is all there is. */
static bool put_in_file(kiln_shelf *shelf, const kiln_buffer *bytes) {
    if (shelf->held_bytes < MEMORY_LIMIT || shelf->file_failed)
        return false;
    if (shelf->file < 0)
        shelf->file = kiln_file_scratch();
    shelf->file_failed = shelf->file < 0 || kiln_file_put(shelf->file, bytes->items, bytes->count);
    return !shelf->file_failed;
}

kiln_shelved kiln_shelf_put(kiln_shelf *shelf, const kiln_buffer *bytes) {
    uv_mutex_lock(&shelf->lock);
    kiln_shelved item = {NULL, shelf->file_bytes, bytes->count};
    void *copy = NULL;
    if (put_in_file(shelf, bytes)) {
        shelf->file_bytes += bytes->count;
    } else {
        item.memory = copy = kiln_new(bytes->count, 1);
        KILN_PUSH(shelf->held, copy);
        shelf->held_bytes += bytes->count;
    }
    uv_mutex_unlock(&shelf->lock);
    if (copy)
        memcpy(copy, bytes->items, bytes->count);
    return item;
}

int kiln_shelf_get(const kiln_shelf *shelf, kiln_shelved item, kiln_buffer *bytes) {
    bytes->count = 0;
    uint8_t *into = kiln_extend(bytes, item.size);
    if (!item.memory)
        return kiln_file_get(shelf->file, item.offset, into, item.size);
    memcpy(into, item.memory, item.size);
    return 0;
}
