/* Turning stored tokens back into SPIR-V. */
#ifndef KILN_PACK_TOKENS_H
#define KILN_PACK_TOKENS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* False unless the tokens give exactly `word_count` words. `labels` is working memory of
 * KILN_LABEL_COUNT items. */
bool kiln_tokens_decode(const uint8_t *tokens, size_t size, uint32_t *labels, uint32_t *words,
                        size_t word_count);

#endif
