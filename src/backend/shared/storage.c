#include "backend/shared/storage.h"

#include "core/error.h"
#include "core/memory.h"

#include <string.h>

bool kiln_storage_copy(kiln_storage *to, const kiln_storage *from, const kiln_allocator *allocator,
                       kiln_error *error) {
    if (!from->load != !from->save)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "a back end needs both `load` and `save` in its storage, or neither");
    char *folder = NULL;
    if (from->folder) {
        const size_t size = strlen(from->folder) + 1;
        folder = kiln_allocate(allocator, size, 1, error);
        if (!folder)
            return false;
        memcpy(folder, from->folder, size);
    }
    *to = *from;
    to->folder = folder;
    return true;
}

void kiln_storage_release(const kiln_storage *copy, const kiln_allocator *allocator) {
    if (copy->folder)
        kiln_release(allocator, (char *)copy->folder, strlen(copy->folder) + 1, 1);
}
