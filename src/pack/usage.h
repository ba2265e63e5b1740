/* The lines of a usage log, for the run time that writes them and the tools that read them.
 * docs/usage.md describes the format. */
#ifndef KILN_PACK_USAGE_H
#define KILN_PACK_USAGE_H

#include <shaderkiln/core.h>

#define KILN_USAGE_HEADER "shaderkiln usage 1\n"

typedef struct kiln_usage_line {
    const char *shader, *features, *state, *catalog;
} kiln_usage_line;

/* Start it with `at`, `end` and `name`. The text is changed in place, up to and including *end. */
typedef struct kiln_usage_reader {
    char *at, *end;
    const char *name; /* of the log, for errors */
    uint32_t number;  /* of the line last read */
    bool begun, failed;
} kiln_usage_reader;

/* False at the end, and on an error, which sets `failed`. A last line that was cut short is the
 * end. */
bool kiln_usage_next(kiln_usage_reader *reader, kiln_usage_line *line, kiln_error *error);

/* Writes a line with its newline and no zero byte, if it fits in `capacity`. Returns its length. */
size_t kiln_usage_format(const kiln_usage_line *line, char *text, size_t capacity);

#endif
