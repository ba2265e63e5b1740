#include "build/expand/lexer.h"

enum {
    END = -1
};

typedef struct lexer {
    const unsigned char *at, *end, *line_start;
    uint32_t line;
    kiln_dialect dialect;
    kiln_buffer spelling;
    bool in_comment;
} lexer;

void kiln_symbols_init(kiln_symbols *symbols) {
    *symbols = (kiln_symbols){0};
    uv_mutex_init(&symbols->lock);
}

void kiln_symbols_free(kiln_symbols *symbols) {
    uv_mutex_destroy(&symbols->lock);
    kiln_arena_free(&symbols->arena);
    kiln_map_free(&symbols->index);
    free(symbols->all.items);
}

static const kiln_symbol *intern(kiln_symbols *symbols, const kiln_buffer *spelling,
                                 kiln_symbol_kind kind) {
    const uint32_t index =
        kiln_map_add(&symbols->index, kiln_buffer_digest(spelling), symbols->all.count);
    if (index == symbols->all.count) {
        kiln_symbol *symbol = kiln_arena_new(&symbols->arena, 1, sizeof *symbol);
        *symbol = (kiln_symbol){kiln_arena_copy(&symbols->arena, spelling->items, spelling->count),
                                (uint32_t)spelling->count, kind};
        KILN_PUSH(symbols->all, symbol);
    }
    return symbols->all.items[index];
}

static bool is_break(int letter) {
    return letter == '\n' || letter == '\r';
}

static bool is_digit(int letter) {
    return letter >= '0' && letter <= '9';
}

static void pass_break(lexer *self) {
    self->at += self->at[0] == '\r' && self->at + 1 < self->end && self->at[1] == '\n' ? 2 : 1;
    self->line++;
    self->line_start = self->at;
}

/* The line break that a backslash joins, else NULL. Spaces may stand between them, since outside a
 * comment the backslash could mean nothing else. */
static const unsigned char *joined_break(const lexer *self) {
    const unsigned char *at = self->at + 1;
    while (at < self->end && !self->in_comment && (*at == ' ' || *at == '\t'))
        at++;
    return at < self->end && is_break(*at) ? at : NULL;
}

static void join_lines(lexer *self) {
    for (const unsigned char *joined;
         self->at < self->end && *self->at == '\\' && (joined = joined_break(self));) {
        self->at = joined;
        pass_break(self);
    }
}

/* The next letter, once past any backslashes that join lines. */
static inline int peek(lexer *self) {
    if (self->at < self->end && *self->at != '\\')
        return *self->at;
    join_lines(self);
    return self->at < self->end ? *self->at : END;
}

static int peek_second(const lexer *self) {
    lexer ahead = *self;
    ahead.at++;
    return peek(&ahead);
}

static int take(lexer *self) {
    KILN_PUSH(self->spelling, (char)*self->at);
    self->at++;
    return peek(self);
}

static void skip_line_comment(lexer *self) {
    while ((self->dialect == KILN_GLSL ? peek(self) != END : self->at < self->end) &&
           !is_break(*self->at))
        self->at++;
}

static bool skip_block_comment(lexer *self) {
    size_t depth = 0;
    for (int letter; (letter = peek(self)) != END;) {
        if (is_break(letter)) {
            pass_break(self);
            continue;
        }
        self->at++;
        if (letter == '/' && (!depth || self->dialect == KILN_WGSL) && peek(self) == '*') {
            self->at++;
            depth++;
        } else if (letter == '*' && peek(self) == '/') {
            self->at++;
            if (!--depth)
                return true;
        }
    }
    return false;
}

static void read_number(lexer *self, int letter) {
    const int exponent = letter == '0' && (peek_second(self) | 32) == 'x' ? 'p' : 'e';
    for (int previous = 0; (kiln_is_word_letter(letter) && letter < 128) || letter == '.' ||
                           ((letter == '+' || letter == '-') && (previous | 32) == exponent);) {
        previous = letter;
        letter = take(self);
    }
}

static void read_punctuation(lexer *self, int first) {
    int next = take(self);
    if ((next == first && strchr("+-&|^#:.", first)) || (strchr("-=", first) && next == '>')) {
        take(self);
        return;
    }
    if (next == first && strchr("<>", first))
        next = take(self);
    if (next == '=' && strchr("<>=!+-*/%&|^", first))
        take(self);
}

static kiln_symbol_kind read_token(lexer *self, int letter) {
    if (is_digit(letter) || (letter == '.' && is_digit(peek_second(self)))) {
        read_number(self, letter);
        return KILN_NUMBER;
    }
    if (kiln_is_word_letter(letter)) {
        while (kiln_is_word_letter(take(self)))
            ;
        return KILN_WORD;
    }
    if (letter != '"') {
        read_punctuation(self, letter);
        return KILN_PUNCTUATION;
    }
    for (letter = take(self); letter != END && !is_break(letter) && letter != '"';)
        letter = letter == '\\' && peek_second(self) == '"' ? (take(self), take(self)) : take(self);
    if (letter == '"')
        take(self);
    return KILN_STRING;
}

uint32_t kiln_lex(kiln_symbols *symbols, const char *text, size_t size, kiln_dialect dialect,
                  kiln_tokens *tokens) {
    const unsigned char *start = (const unsigned char *)text;
    lexer self = {start, start + size, start, 1, dialect, {0}, false};
    uint32_t open_comment = 0;
    uint16_t flags = KILN_LINE_START;
    uv_mutex_lock(&symbols->lock);
    for (int letter; (letter = peek(&self)) != END && tokens->count <= KILN_MAX_TOKENS;) {
        const uint32_t line = self.line;
        const int second = letter == '/' ? peek_second(&self) : END;
        self.in_comment = second == '/' || second == '*';
        if (is_break(letter)) {
            pass_break(&self);
            flags |= KILN_LINE_START;
        } else if (letter == ' ' || letter == '\t' || letter == '\v' || letter == '\f') {
            self.at++;
        } else if (second == '/') {
            skip_line_comment(&self);
        } else if (second == '*') {
            open_comment = skip_block_comment(&self) ? 0 : line;
        } else {
            const ptrdiff_t column = self.at - self.line_start + 1;
            self.spelling.count = 0;
            const kiln_symbol_kind kind = read_token(&self, letter);
            KILN_PUSH(*tokens,
                      (kiln_token){intern(symbols, &self.spelling, kind), line,
                                   column < UINT16_MAX ? (uint16_t)column : UINT16_MAX, flags});
            flags = 0;
            continue;
        }
        self.in_comment = false;
        flags |= KILN_SPACE_BEFORE;
    }
    uv_mutex_unlock(&symbols->lock);
    free(self.spelling.items);
    return open_comment;
}

const kiln_symbol *kiln_symbol_of(kiln_symbols *symbols, const char *text) {
    kiln_tokens tokens = {0};
    kiln_lex(symbols, text, strlen(text), KILN_GLSL, &tokens);
    const kiln_symbol *symbol =
        tokens.count == 1 && kiln_is(tokens.items[0].symbol, text) ? tokens.items[0].symbol : NULL;
    free(tokens.items);
    return symbol;
}

const kiln_symbol *kiln_symbol_whole(kiln_symbols *symbols, const char *text) {
    kiln_buffer spelling = {0};
    kiln_put_text(&spelling, text);
    uv_mutex_lock(&symbols->lock);
    const kiln_symbol *symbol = intern(symbols, &spelling, KILN_WORD);
    uv_mutex_unlock(&symbols->lock);
    free(spelling.items);
    return symbol;
}

void kiln_spell(const kiln_token *tokens, size_t count, kiln_buffer *out) {
    for (size_t i = 0; i < count; i++) {
        kiln_put_text(out, i && tokens[i].flags & KILN_SPACE_BEFORE ? " " : "");
        kiln_put_text(out, tokens[i].symbol->text);
    }
}

bool kiln_is_among(const kiln_symbol *symbol, const char *words) {
    for (const char *at = words; (at = strstr(at + 1, symbol->text));)
        if (at[-1] == ' ' && at[symbol->length] == ' ')
            return true;
    return false;
}

bool kiln_is_reserved(const kiln_symbol *symbol) {
    return !strncmp(symbol->text, "GL_", 3) ||
           kiln_is_among(symbol, " defined __LINE__ __FILE__ __VERSION__ ");
}

bool kiln_parse_integer(const char *text, uint32_t *value) {
    char *rest;
    if (!is_digit(text[0]))
        return false;
    const unsigned long long parsed = strtoull(text, &rest, 0);
    *value = (uint32_t)parsed;
    return parsed <= UINT32_MAX && (!rest[0] || (strchr("uUi", rest[0]) && !rest[1]));
}
