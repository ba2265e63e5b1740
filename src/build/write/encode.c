/* One constant more shifts every later id, which hides how alike two variants are. So an id inside
 * a function is stored as a distance, and a type, constant or variable by a label that comes from
 * what it is. */
#include "build/write/encode.h"

#include "build/compile/glsl.h"
#include "pack/format.h"

#include <spirv/unified1/spirv.h>

typedef struct id_state {
    uint64_t content;
    uint16_t label; /* plus one */
    bool seen;
} id_state;

static uint64_t mix(uint64_t hash, uint64_t value) {
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static void choose_labels(const uint32_t *words, const char *roles, size_t count, id_state *ids) {
    bool taken[KILN_LABEL_COUNT] = {0};
    size_t labelled = 0;
    for (size_t at = KILN_SPIRV_HEADER_WORDS, length;
         at < count && (words[at] & 0xffff) != SpvOpFunction; at += length) {
        const uint32_t code = words[at] & 0xffff;
        const bool describes = code == SpvOpDecorate || code == SpvOpName;
        uint64_t hash = code;
        uint32_t defined = 0;
        length = words[at] >> 16;
        for (size_t i = at + 1 + describes; i < at + length; i++)
            if (roles[i] == KILN_ROLE_RESULT)
                defined = words[i];
            else
                hash = mix(hash, roles[i] == KILN_ROLE_ID ? ids[words[i]].content : words[i]);
        if (describes)
            ids[words[at + 1]].content += hash;
        if (!defined || labelled++ >= KILN_LABEL_COUNT * 3 / 4)
            continue;
        id_state *result = &ids[defined];
        /* A variable is known by its binding, even as its block gains members. */
        result->content =
            mix(result->content, code == SpvOpVariable && result->content ? words[at + 3] : hash);
        size_t label = result->content % KILN_LABEL_COUNT;
        while (taken[label])
            label = (label + 1) % KILN_LABEL_COUNT;
        taken[label] = true;
        result->label = (uint16_t)(label + 1);
    }
}

static uint8_t *put_token(uint8_t *out, uint32_t token) {
    out[0] = (uint8_t)token;
    out[1] = (uint8_t)(token >> 8);
    return out + 2;
}

static uint8_t *put_word(uint8_t *out, uint32_t word, bool move) {
    return put_token(put_token(put_token(out, KILN_TOKEN_WORD | move), word), word >> 16);
}

static uint8_t *put_literal(uint8_t *out, uint32_t word) {
    if (word < KILN_TOKEN_INSTRUCTION)
        return put_token(out, word);
    if (word >> 16 < 32 && (word & 0xffff) < 512)
        return put_token(out, KILN_TOKEN_INSTRUCTION | (word >> 16) << 9 | (word & 511));
    return put_word(out, word, false);
}

static uint8_t *put_id(uint8_t *out, uint32_t id, id_state *state, uint32_t *cursor) {
    const bool first = !state->seen;
    if (state->label && !first)
        return put_token(out, KILN_TOKEN_LABEL | (state->label - 1u));
    const uint32_t distance = id - *cursor + KILN_TOKEN_BIAS;
    out = distance < KILN_TOKEN_MOVE
              ? put_token(out, KILN_TOKEN_NEAR | (first ? KILN_TOKEN_MOVE : 0) | distance)
              : put_word(out, id, first);
    *cursor = first ? id : *cursor;
    state->seen = true;
    return state->label ? put_token(out, KILN_TOKEN_BIND | (state->label - 1u)) : out;
}

void kiln_tokens_encode(const kiln_artifact *artifact, kiln_buffer *out) {
    const uint32_t *words = (const uint32_t *)(void *)artifact->code.items;
    const char *roles = artifact->roles.items;
    const size_t count = artifact->roles.count;
    id_state *ids = kiln_new(words[3], sizeof *ids);
    choose_labels(words, roles, count, ids);
    uint8_t *at = kiln_extend(out, count * 8);
    uint32_t cursor = 0;
    for (size_t i = 0; i < count; i++)
        at = roles[i] == KILN_ROLE_LITERAL ? put_literal(at, words[i])
                                           : put_id(at, words[i], &ids[words[i]], &cursor);
    out->count = (size_t)((char *)at - out->items);
    free(ids);
}
