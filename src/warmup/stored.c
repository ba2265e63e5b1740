#include "warmup/stored.h"

#include "core/bytes.h"
#include "core/error.h"
#include "core/hash.h"
#include "core/memory.h"
#include "warmup/files.h"

enum {
    AT_IDENTITY = 8,
    AT_SIZE = 16,
    AT_CHECKSUM = 24,
    HEADER_BYTES = 32
};

static const char magic[AT_IDENTITY] = {'K', 'I', 'L', 'N', 'S', 'T', 'O', 1};

bool kiln_stored_create(kiln_stored *stored, const kiln_allocator *allocator, size_t size,
                        kiln_error *error) {
    uint8_t *memory = kiln_allocate(allocator, 1, HEADER_BYTES + size, error);
    if (memory)
        *stored = (kiln_stored){allocator, memory + HEADER_BYTES, size, size, 0};
    return memory != NULL;
}

void kiln_stored_release(kiln_stored *stored) {
    if (stored->data && !stored->allocator)
        kiln_file_unmap(stored->data - HEADER_BYTES, HEADER_BYTES + stored->capacity);
    else if (stored->data)
        kiln_release(stored->allocator, stored->data - HEADER_BYTES, 1,
                     HEADER_BYTES + stored->capacity);
    *stored = (kiln_stored){0};
}

static kiln_stored_status check_header(const uint8_t *header, size_t total, uint64_t identity) {
    if (memcmp(header, magic, sizeof magic) != 0 ||
        kiln_load64(header + AT_SIZE) != total - HEADER_BYTES)
        return KILN_STORED_DAMAGED;
    return kiln_load64(header + AT_IDENTITY) == identity ? KILN_STORED_LOADED : KILN_STORED_FOREIGN;
}

/* Another driver's data is dropped unread, since only the header's page is touched. */
static kiln_stored_status map_file(kiln_stored *stored, const char *folder, const char *name,
                                   uint64_t identity) {
    size_t total;
    uint8_t *header = kiln_file_map(folder, name, &total);
    if (total < HEADER_BYTES) {
        if (header)
            kiln_file_unmap(header, total);
        return KILN_STORED_DAMAGED;
    }
    if (!header)
        return KILN_STORED_ABSENT;
    stored->data = header + HEADER_BYTES;
    stored->size = stored->capacity = total - HEADER_BYTES;
    return check_header(header, total, identity);
}

static kiln_stored_status read_host(kiln_stored *stored, const kiln_allocator *allocator,
                                    const kiln_storage *storage, const char *name,
                                    uint64_t identity) {
    const size_t total = storage->load(storage->user, name, NULL, 0);
    if (total < HEADER_BYTES)
        return total ? KILN_STORED_DAMAGED : KILN_STORED_ABSENT;
    if (!kiln_stored_create(stored, allocator, total - HEADER_BYTES, NULL))
        return KILN_STORED_NO_MEMORY;
    uint8_t *header = stored->data - HEADER_BYTES;
    if (storage->load(storage->user, name, header, total) != total)
        return KILN_STORED_DAMAGED;
    return check_header(header, total, identity);
}

kiln_stored_status kiln_stored_load(kiln_stored *stored, const kiln_allocator *allocator,
                                    const kiln_storage *storage, const char *name,
                                    uint64_t identity) {
    kiln_stored_status status = KILN_STORED_ABSENT;
    *stored = (kiln_stored){0};
    if (storage->load)
        status = read_host(stored, allocator, storage, name, identity);
    else if (storage->folder)
        status = map_file(stored, storage->folder, name, identity);
    if (status == KILN_STORED_LOADED) {
        stored->checksum = kiln_hash64(stored->data, stored->size);
        if (stored->checksum != kiln_load64(stored->data - HEADER_BYTES + AT_CHECKSUM))
            status = KILN_STORED_DAMAGED;
    }
    if (status != KILN_STORED_LOADED)
        kiln_stored_release(stored);
    return status;
}

bool kiln_stored_save(const kiln_stored *stored, const kiln_storage *storage, const char *name,
                      uint64_t identity, kiln_error *error) {
    uint8_t *header = stored->data - HEADER_BYTES;
    memcpy(header, magic, sizeof magic);
    kiln_store64(header + AT_IDENTITY, identity);
    kiln_store64(header + AT_SIZE, stored->size);
    kiln_store64(header + AT_CHECKSUM, kiln_hash64(stored->data, stored->size));
    if (!storage->save)
        return kiln_file_replace(storage->folder, name, header, HEADER_BYTES + stored->size, error);
    return storage->save(storage->user, name, header, HEADER_BYTES + stored->size) ||
           KILN_FAIL(error, KILN_ERROR_IO, "the host's storage did not save '%s'", name);
}
