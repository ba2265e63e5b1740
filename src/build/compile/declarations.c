/* The top level of an expanded GLSL text, which has no comments and no macros. */
#include "build/compile/glsl.h"

#include "build/expand/lexer.h"

/* From an opening brace to just past its closing one. */
static const char *skip_braces(const char *at) {
    for (size_t depth = 0; *(at += strcspn(at, "{}\""));) {
        if (*at == '"') {
            at += 1 + strcspn(at + 1, "\"\n");
            at += *at != 0;
        } else if (*at++ == '{') {
            depth++;
        } else if (!--depth) {
            break;
        }
    }
    return at;
}

static bool opens_function(const char *text, const char *brace) {
    while (brace > text && strchr(" \n", brace[-1]))
        brace--;
    return brace > text && brace[-1] == ')';
}

/* Maps each word outside all brackets to its first position, doubled, plus 1 if its statement gives
 * a binding. */
static void scan(const char *text, kiln_map *words) {
    bool has_binding = false;
    size_t depth = 0;
    for (const char *at = text; *at;) {
        size_t length = 0;
        while (kiln_is_word_letter((unsigned char)at[length]))
            length++;
        if (length && depth)
            has_binding |= length == 7 && !memcmp(at, "binding", 7) && at[8] == '=';
        else if (length)
            kiln_map_add(words, kiln_hash128(at, length), (size_t)(at - text) * 2 + has_binding);
        depth += *at == '(' || *at == '[';
        depth -= depth && (*at == ')' || *at == ']');
        has_binding &= *at != ';';
        at = *at == '{'   ? skip_braces(at)
             : *at == '#' ? at + strcspn(at, "\n")
                          : at + (length ? length : 1);
    }
}

static int compare_positions(const void *a, const void *b) {
    const kiln_declared *first = a, *second = b;
    return first->position != second->position ? KILN_ORDER(first->position, second->position)
                                               : KILN_ORDER(first->id, second->id);
}

void kiln_glsl_read_declarations(const char *text, kiln_artifact *artifact) {
    kiln_map words = {0};
    scan(text, &words);
    for (size_t i = 0; i < artifact->variables.count; i++) {
        kiln_declared *declared = &artifact->variables.items[i];
        const uint32_t found = kiln_map_get(&words, kiln_string_key(declared->variable.name));
        const bool has_binding = found != KILN_NONE && found % 2;
        declared->position = found == KILN_NONE ? 0 : found / 2;
        if (declared->variable.kind >= KILN_VARIABLE_UNIFORM_BUFFER && !has_binding &&
            (found == KILN_NONE || !declared->variable.slot))
            declared->flags |= KILN_AUTOMATIC;
    }
    KILN_SORT(artifact->variables, compare_positions);
    kiln_map_free(&words);
}

bool kiln_glsl_outline(const char *text, kiln_buffer *out) {
    out->count = 0;
    size_t statement = 0;
    for (const char *at = text; *at;) {
        const bool function = *at == '{' && opens_function(text, at);
        const char *next = *at == '{'   ? skip_braces(at)
                           : *at == '#' ? at + strcspn(at, "\n")
                                        : at + 1;
        if (function)
            out->count = statement;
        else
            kiln_put(out, at, (size_t)(next - at));
        if (*at == ';' || *at == '#')
            statement = out->count;
        at = next;
    }
    kiln_put_text(out, "\nvoid main() {}\n");
    /* An array without a length takes it from the highest index that is used. */
    for (const char *at = kiln_text(out); (at = strstr(at, "[]")); at++) {
        const char *end = at + strcspn(at, ";");
        if (end[strspn(end, "; \n")] != '}' && !memchr(at, '=', (size_t)(end - at)))
            return false;
    }
    return true;
}
