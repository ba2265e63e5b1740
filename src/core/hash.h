/* Hashing, by XXH3. Values are the same on every platform, so they may be stored. */
#ifndef KILN_CORE_HASH_H
#define KILN_CORE_HASH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Wide enough to stand for the content itself. */
typedef struct kiln_digest {
    uint64_t low, high;
} kiln_digest;

uint64_t kiln_hash64(const void *data, size_t size);
kiln_digest kiln_hash128(const void *data, size_t size);

static inline bool kiln_digest_equal(kiln_digest a, kiln_digest b) {
    return a.low == b.low && a.high == b.high;
}

#endif
