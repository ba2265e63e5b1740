/* Bytes kept in a kiln_storage, behind a header that holds their length, their checksum and the
 * identity of whatever made them. */
#ifndef KILN_WARMUP_STORED_H
#define KILN_WARMUP_STORED_H

#include <shaderkiln/backend.h>

typedef struct kiln_stored {
    const kiln_allocator *allocator; /* NULL for a mapped file, which is read-only */
    uint8_t *data;                   /* the header lies before it */
    size_t size;                     /* may be lowered before saving */
    size_t capacity;
    uint64_t checksum; /* kiln_hash64 of the data, after loading */
} kiln_stored;

typedef enum kiln_stored_status {
    KILN_STORED_ABSENT,
    KILN_STORED_LOADED,
    KILN_STORED_DAMAGED,
    KILN_STORED_FOREIGN,
    KILN_STORED_NO_MEMORY
} kiln_stored_status;

static inline bool kiln_storage_present(const kiln_storage *storage) {
    return storage->folder || storage->save;
}

bool kiln_stored_create(kiln_stored *stored, const kiln_allocator *allocator, size_t size,
                        kiln_error *error);
void kiln_stored_release(kiln_stored *stored); /* accepts a zeroed one */

/* Anything but KILN_STORED_LOADED leaves `stored` zeroed. */
kiln_stored_status kiln_stored_load(kiln_stored *stored, const kiln_allocator *allocator,
                                    const kiln_storage *storage, const char *name,
                                    uint64_t identity);

bool kiln_stored_save(const kiln_stored *stored, const kiln_storage *storage, const char *name,
                      uint64_t identity, kiln_error *error);

#endif
