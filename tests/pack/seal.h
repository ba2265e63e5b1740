/* Making a changed pack pass its checksums, so that what lies behind them is tested. */
#ifndef KILN_TESTS_PACK_SEAL_H
#define KILN_TESTS_PACK_SEAL_H

#include "core/bytes.h"
#include "core/hash.h"
#include "pack/format.h"

/* `size` is at least KILN_HEADER_SIZE. The index keeps its end, if that is within the pack. */
static inline void seal_pack(uint8_t *data, size_t size) {
    const uint64_t claimed = kiln_load64(data + KILN_HEADER_INDEX_END);
    const size_t end = claimed >= KILN_HEADER_SIZE && claimed <= size ? (size_t)claimed : size;
    kiln_store64(data + KILN_HEADER_FILE_SIZE, size);
    kiln_store64(data + KILN_HEADER_INDEX_END, end);
    kiln_store64(data + KILN_HEADER_BODY_HASH, kiln_hash64(data + end, size - end));
    kiln_store64(data + KILN_HEADER_INDEX_HASH,
                 kiln_hash64(data + KILN_HEADER_FILE_SIZE, end - KILN_HEADER_FILE_SIZE));
}

#endif
