#include "core/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t kiln_hash64(const void *data, size_t size) {
    return XXH3_64bits(data, size);
}

kiln_digest kiln_hash128(const void *data, size_t size) {
    const XXH128_hash_t hash = XXH3_128bits(data, size);
    return (kiln_digest){hash.low64, hash.high64};
}
