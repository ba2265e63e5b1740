#include "pack/usage.h"

#include "core/error.h"

#include <string.h>

#define BLANKS " \t\r"
#define DIGITS "0123456789ABCDEF"
#define HEADER_WORDS "shaderkiln usage "
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static bool is_digit(char letter) {
    return letter && strchr(DIGITS, letter);
}

/* Trims the field, and decodes its %XX. */
static const char *clean(char *field) {
    field += strspn(field, BLANKS);
    for (char *end = field + strlen(field); end > field && strchr(BLANKS, end[-1]);)
        *--end = 0;
    char *out = field;
    for (const char *at = field; *at; at++) {
        const bool coded =
            *at == '%' && is_digit(at[1]) && is_digit(at[2]) && !starts_with(at, "%00");
        *out = *at;
        if (coded)
            *out = (char)((strchr(DIGITS, at[1]) - DIGITS) * 16 + (strchr(DIGITS, at[2]) - DIGITS));
        at += coded ? 2 : 0;
        out++;
    }
    *out = 0;
    return field;
}

static bool split(char *text, kiln_usage_line *line) {
    const char **fields[] = {&line->shader, &line->features, &line->state, &line->catalog};
    for (int i = 0; i < 4; i++) {
        char *bar = strchr(text, '|');
        if ((bar != NULL) != (i < 3))
            return false;
        if (bar)
            *bar = 0;
        *fields[i] = clean(text);
        text = bar ? bar + 1 : text;
    }
    return **fields[0] != 0;
}

static bool reject(kiln_usage_reader *reader, kiln_code code, const char *why, kiln_error *error) {
    reader->failed = true;
    return KILN_FAIL(error, code, "%s:%u: %s", reader->name, reader->number, why);
}

typedef struct raw_line {
    char *text; /* from its first word */
    bool ended; /* or else it may have been cut short */
    bool has_zero;
} raw_line;

static raw_line take_line(kiln_usage_reader *reader) {
    char *text = reader->at;
    char *newline = memchr(text, '\n', (size_t)(reader->end - text));
    char *end = newline ? newline : reader->end;
    const bool ended = newline || end[-1] == '\r';
    reader->at = newline ? newline + 1 : end;
    reader->number++;
    *end = 0;
    /* On any line, since logs may be joined end to end. */
    text += starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    text += strspn(text, BLANKS);
    return (raw_line){text, ended, text + strlen(text) != end};
}

static bool says_nothing(raw_line raw) {
    return *raw.text == '#' || (!*raw.text && !raw.has_zero) ||
           (!raw.ended && starts_with(KILN_USAGE_HEADER, raw.text));
}

static bool is_header(raw_line raw) {
    return starts_with(raw.text, HEADER_WORDS) && !strchr(raw.text, '|') && !raw.has_zero;
}

bool kiln_usage_next(kiln_usage_reader *reader, kiln_usage_line *line, kiln_error *error) {
    while (reader->at < reader->end) {
        const raw_line raw = take_line(reader);
        if (says_nothing(raw))
            continue;
        if (is_header(raw) && (raw.ended || !reader->begun)) {
            if (strcmp(clean(raw.text + strlen(HEADER_WORDS)), "1") != 0)
                return reject(reader, KILN_ERROR_UNSUPPORTED, "this log needs a newer shaderkiln",
                              error);
            reader->begun = true;
        } else if (!reader->begun) {
            return reject(reader, KILN_ERROR_DAMAGED,
                          "not a usage log, which is UTF-8 and starts with 'shaderkiln usage 1'",
                          error);
        } else if (!raw.has_zero && split(raw.text, line)) {
            return true;
        } else if (raw.ended) {
            return reject(reader, KILN_ERROR_DAMAGED,
                          "expected 'shader | features | state | catalog'", error);
        }
    }
    return false;
}

static size_t put(char *text, size_t capacity, size_t length, char letter) {
    if (length < capacity)
        text[length] = letter;
    return length + 1;
}

size_t kiln_usage_format(const kiln_usage_line *line, char *text, size_t capacity) {
    const char *const fields[] = {line->shader, line->features, line->state, line->catalog};
    size_t length = 0;
    for (int i = 0; i < 4; i++) {
        if (i)
            length = put(text, capacity, put(text, capacity, length, ' '), '|');
        if (i && *fields[i])
            length = put(text, capacity, length, ' ');
        for (const char *at = fields[i]; *at; at++) {
            const unsigned char letter = (unsigned char)*at;
            const bool edge = at == fields[i] || !at[1];
            const bool is_mark = at == line->shader && starts_with(at, BYTE_ORDER_MARK);
            if (letter >= ' ' && !is_mark && !strchr(edge ? "|%# " : "|%", letter)) {
                length = put(text, capacity, length, *at);
                continue;
            }
            length = put(text, capacity, length, '%');
            length = put(text, capacity, length, DIGITS[letter / 16]);
            length = put(text, capacity, length, DIGITS[letter % 16]);
        }
    }
    return put(text, capacity, length, '\n');
}
