#include "build/expand/spacing.h"

bool kiln_takes_template(const kiln_symbol *word) {
    return !strncmp(word->text, "texture_", 8) ||
           kiln_is_among(word, " var array binding_array atomic ptr bitcast vec2 vec3 vec4 mat2x2 "
                               "mat2x3 mat2x4 mat3x2 mat3x3 mat3x4 mat4x2 mat4x3 mat4x4 ");
}

static bool follows_operand(const kiln_spacing *state) {
    return state->operand && state->last &&
           !(state->last->kind == KILN_WORD && state->last->length <= 12 &&
             kiln_is_among(state->last, KILN_LEADING_WORDS));
}

/* Decides for punctuation whether it sits against the token before, and what it is to the next. */
static bool place_punctuation(kiln_spacing *state, const kiln_symbol *symbol, bool wgsl) {
    const kiln_spacing before = *state;
    const char first = symbol->text[0], second = symbol->text[1];
    const bool after_open = before.last && strchr("([", before.last->text[0]);
    state->prefix = state->operand = false;
    if (strchr(")],;", first) || (wgsl && first == ':')) {
        state->operand = first == ')' || first == ']';
        return true;
    }
    if (strchr("([.", first)) {
        state->prefix = true;
        return (before.prefix && first != '.') ||
               (follows_operand(&before) && before.last->kind != KILN_NUMBER);
    }
    if (wgsl && first == '<' && !second && before.last && kiln_takes_template(before.last)) {
        state->templates++;
        return state->prefix = true;
    }
    if (before.templates && first == '>' && symbol->text[symbol->length - 1] == '>') {
        state->templates =
            (uint16_t)(before.templates > symbol->length ? before.templates - symbol->length : 0);
        return state->operand = true;
    }
    const bool step = second == first && strchr("+-", first);
    if (step && follows_operand(&before))
        return state->operand = true;
    state->prefix = step || (!second && strchr("!~@#", first)) ||
                    (!second && strchr("+-*&", first) && !follows_operand(&before));
    return after_open;
}

void kiln_write_symbol(kiln_buffer *out, kiln_spacing *state, const kiln_symbol *symbol,
                       bool wgsl) {
    const kiln_symbol *last = state->last;
    bool tight;
    if (symbol->kind == KILN_PUNCTUATION) {
        tight = place_punctuation(state, symbol, wgsl);
    } else {
        tight = state->prefix && !(symbol->kind == KILN_NUMBER && last && last->text[0] == '.');
        state->prefix = false;
        state->operand = true;
    }
    state->last = symbol;
    if (last && !tight)
        KILN_PUSH(*out, ' ');
    kiln_put(out, symbol->text, symbol->length);
}
