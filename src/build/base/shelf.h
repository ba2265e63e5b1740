/* Keeps byte strings for later: in memory at first, then in a temporary file. Safe from several
 * threads. */
#ifndef KILN_BUILD_SHELF_H
#define KILN_BUILD_SHELF_H

#include "build/base/files.h"

typedef struct kiln_shelf {
    uv_mutex_t lock;
    KILN_LIST(void *) held;
    size_t held_bytes;
    uv_file file; /* below 0 until it is needed */
    uint64_t file_bytes;
    bool file_failed;
} kiln_shelf;

typedef struct kiln_shelved {
    const void *memory; /* NULL if it is in the file */
    uint64_t offset;
    size_t size;
} kiln_shelved;

void kiln_shelf_init(kiln_shelf *shelf);
void kiln_shelf_free(kiln_shelf *shelf);

kiln_shelved kiln_shelf_put(kiln_shelf *shelf, const kiln_buffer *bytes);
/* Replaces the contents of `bytes`. Returns 0 or a libuv error. */
int kiln_shelf_get(const kiln_shelf *shelf, kiln_shelved item, kiln_buffer *bytes);

#endif
