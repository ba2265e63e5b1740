/* Text to tokens, for shaders and for a manifest's rules. */
#ifndef KILN_BUILD_LEXER_H
#define KILN_BUILD_LEXER_H

#include "build/base/buffer.h"
#include "build/base/map.h"

#include <uv.h>

typedef enum kiln_symbol_kind {
    KILN_WORD,
    KILN_NUMBER,
    KILN_STRING,
    KILN_PUNCTUATION
} kiln_symbol_kind;

/* A spelling, stored once, so that symbols of one table compare by address. */
typedef struct kiln_symbol {
    const char *text;
    uint32_t length;
    kiln_symbol_kind kind;
} kiln_symbol;

/* Safe from several threads. */
typedef struct kiln_symbols {
    uv_mutex_t lock;
    kiln_arena arena;
    kiln_map index;
    KILN_LIST(const kiln_symbol *) all;
} kiln_symbols;

enum {
    KILN_MAX_TOKENS = 8 << 20, /* of a file, and of all that a stage grows to */
    KILN_MAX_INCLUDE_DEPTH = 200,
    KILN_MAX_IF_DEPTH = 1024
};

enum {
    KILN_LINE_START = 1,
    KILN_SPACE_BEFORE = 2
};

typedef struct kiln_token {
    const kiln_symbol *symbol;
    uint32_t line;
    uint16_t column; /* stops at its maximum */
    uint16_t flags;
} kiln_token;

typedef KILN_LIST(kiln_token) kiln_tokens;

typedef enum kiln_dialect {
    KILN_GLSL,
    KILN_GLSL_OLD, /* before 4.20 and ES 3.00, a backslash does not continue a comment */
    KILN_WGSL,     /* nor here, and block comments nest */
    KILN_DIALECT_COUNT
} kiln_dialect;

void kiln_symbols_init(kiln_symbols *symbols);
void kiln_symbols_free(kiln_symbols *symbols);

/* Appends the tokens, without comments, until the list has more than KILN_MAX_TOKENS. Returns 0, or
 * the line of a comment that never ends. */
uint32_t kiln_lex(kiln_symbols *symbols, const char *text, size_t size, kiln_dialect dialect,
                  kiln_tokens *tokens);

/* The symbol of a text that is exactly one token, else NULL. */
const kiln_symbol *kiln_symbol_of(kiln_symbols *symbols, const char *text);

/* A word that is spelt as any text at all. */
const kiln_symbol *kiln_symbol_whole(kiln_symbols *symbols, const char *text);

/* Spells tokens with the source's spacing. */
void kiln_spell(const kiln_token *tokens, size_t count, kiln_buffer *out);

static inline bool kiln_is(const kiln_symbol *symbol, const char *text) {
    return symbol->text[0] == text[0] && !strcmp(symbol->text, text);
}

static inline bool kiln_starts_directive(const kiln_token *token) {
    return token->flags & KILN_LINE_START && kiln_is(token->symbol, "#");
}

#define KILN_CONDITIONALS " if ifdef ifndef elif else endif "

/* `words` is parted, led and ended by single spaces. */
bool kiln_is_among(const kiln_symbol *symbol, const char *words);

/* A name that the compiler or the preprocessor may define, and nobody else. */
bool kiln_is_reserved(const kiln_symbol *symbol);

static inline kiln_digest kiln_symbol_key(const kiln_symbol *symbol) {
    return kiln_number_key((uintptr_t)symbol);
}

static inline bool kiln_is_word_letter(int letter) {
    return ((letter | 32) >= 'a' && (letter | 32) <= 'z') || (letter >= '0' && letter <= '9') ||
           letter == '_' || letter >= 128;
}

/* A decimal, octal or hexadecimal integer of 32 bits, with or without a suffix u or i. */
bool kiln_parse_integer(const char *text, uint32_t *value);

#endif
