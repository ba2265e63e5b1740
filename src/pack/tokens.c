#include "pack/tokens.h"

#include "core/bytes.h"
#include "pack/format.h"

bool kiln_tokens_decode(const uint8_t *tokens, size_t size, uint32_t *labels, uint32_t *words,
                        size_t word_count) {
    uint32_t cursor = 0, word = 0;
    size_t written = 0;
    for (const uint8_t *at = tokens, *end = tokens + size / 2 * 2; at < end;) {
        const uint32_t token = at[0] | (uint32_t)at[1] << 8;
        at += 2;
        if (token < KILN_TOKEN_BIND) {
            /* The class cannot be predicted, so work out all four meanings and pick one. */
            const uint32_t near = cursor + token % KILN_TOKEN_MOVE - KILN_TOKEN_BIAS;
            const uint32_t meanings[4] = {token, (token >> 9 & 31) << 16 | (token & 511), near,
                                          labels[token % KILN_LABEL_COUNT]};
            word = meanings[token >> 14];
            cursor = token >> 13 == (KILN_TOKEN_NEAR | KILN_TOKEN_MOVE) >> 13 ? near : cursor;
        } else if (token < KILN_TOKEN_WORD) {
            labels[token % KILN_LABEL_COUNT] = word;
            continue;
        } else if (end - at >= 4) {
            word = kiln_load32(at);
            at += 4;
            cursor = token & 1 ? word : cursor;
        } else {
            return false;
        }
        if (written == word_count)
            return false;
        words[written++] = word;
    }
    return written == word_count;
}
