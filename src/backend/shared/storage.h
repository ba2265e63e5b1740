/* A back end's own copy of the host's kiln_storage. */
#ifndef KILN_BACKEND_STORAGE_H
#define KILN_BACKEND_STORAGE_H

#include <shaderkiln/backend.h>

/* Checks `from`, and copies it with its folder's text. A failure leaves `to` untouched. */
bool kiln_storage_copy(kiln_storage *to, const kiln_storage *from, const kiln_allocator *allocator,
                       kiln_error *error);
void kiln_storage_release(const kiln_storage *copy, const kiln_allocator *allocator);

#endif
