#include "core/suggest.h"

#include "core/error.h"

#include <string.h>

enum {
    LONGEST = 96
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return a == b || ((a ^ b) == 32 && (a | 32) >= 'a' && (a | 32) <= 'z');
}

/* Insertions, deletions, changes and swaps of neighbours cost 1; case is free. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3], *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                row[j] = i + j;
                continue;
            }
            row[j] = smaller(smaller(above[j], row[j - 1]) + 1,
                             above[j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

void kiln_suggestion_offer(kiln_suggestion *suggestion, const char *name) {
    const size_t wanted_length = strlen(suggestion->wanted), length = strlen(name);
    if (wanted_length > LONGEST || length > LONGEST)
        return;
    const size_t distance = edit_distance(suggestion->wanted, wanted_length, name, length);
    const bool near = distance <= (wanted_length + 2) / 3 ||
                      (wanted_length >= 4 && !strncmp(name, suggestion->wanted, wanted_length));
    if (near && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = name;
        suggestion->distance = distance;
    }
}

bool kiln_suggestion_append(const kiln_suggestion *suggestion, kiln_error *error) {
    if (suggestion->best)
        kiln_error_append(error, "; did you mean '%s'?", suggestion->best);
    return suggestion->best != NULL;
}

bool kiln_find_name(const char *const *names, uint32_t count, const char *wanted, const char *what,
                    uint32_t *index, kiln_error *error) {
    for (*index = 0; *index < count; ++*index)
        if (!strcmp(names[*index], wanted))
            return true;
    kiln_suggestion suggestion = {.wanted = wanted};
    for (uint32_t i = 0; i < count; i++)
        kiln_suggestion_offer(&suggestion, names[i]);
    kiln_error_set(error, KILN_ERROR_NOT_FOUND, "unknown %s '%s'", what, wanted);
    if (!kiln_suggestion_append(&suggestion, error))
        for (uint32_t i = 0; i < count; i++)
            kiln_error_append(error, "%s%s", i ? ", " : "; choose from ", names[i]);
    return false;
}
