/* The distinct texts of one stage.
 *
 * The expander leaves chunks of text, each present in some set of variants. A text is one way that
 * those sets can hold together, and is put together from its chunks when it is needed. */
#ifndef KILN_BUILD_TEXTS_H
#define KILN_BUILD_TEXTS_H

#include "build/expand/spacing.h"
#include "build/variants/diagram.h"

#include <stdatomic.h>

typedef struct kiln_origin {
    const char *file;
    uint32_t line;
} kiln_origin;

typedef struct kiln_chunk {
    uint32_t next; /* the next chunk with the same condition, or KILN_NONE */
    /* Symbols that go on with the line before are spaced once it is known what that line holds. */
    uint32_t first_head, head_count;
    uint32_t first_line, line_count;
    size_t first_byte, size;
    kiln_spacing end;
} kiln_chunk;

typedef struct kiln_condition {
    kiln_node set;
    uint32_t first_chunk, last_chunk;
} kiln_condition;

/* A link in a list of conditions. Texts share the links that they have in common. */
typedef struct kiln_held {
    uint32_t condition, next;
} kiln_held;

/* Start it zeroed but for `wgsl`. */
typedef struct kiln_texts {
    bool wgsl;
    bool unsure;      /* of the language, so the texts are an external compiler's arguments */
    kiln_node failed; /* the variants that could not be expanded, and so have no text */
    KILN_LIST(kiln_chunk) chunks;
    KILN_LIST(kiln_condition) conditions;
    kiln_map condition_index;
    KILN_LIST(const kiln_symbol *) heads;
    KILN_LIST(kiln_origin) lines;
    kiln_buffer bytes;

    /* Filled by kiln_texts_divide. */
    uint32_t count;
    kiln_node text_of; /* a variant's text plus one, or 0 */
    KILN_LIST(kiln_held) held;
    kiln_numbers first_held; /* for each text, the list of the conditions that hold */
} kiln_texts;

void kiln_texts_add_symbol(kiln_texts *texts, kiln_node set, const kiln_symbol *symbol);
void kiln_texts_add_line(kiln_texts *texts, kiln_node set, kiln_origin origin);

/* Finds the texts of the variants in `wanted`, with work that follows their number. Each takes one
 * from `room`, which threads may share. If that runs out, it returns false and leaves no texts. */
bool kiln_texts_divide(kiln_texts *texts, kiln_diagram *diagram, kiln_node wanted,
                       atomic_llong *room);

/* Sets read[level] for each feature that the text depends on. */
void kiln_texts_levels(const kiln_texts *texts, const kiln_diagram *diagram, bool *read);

/* Replaces the contents of `out`. These two are safe from several threads. */
void kiln_texts_write(const kiln_texts *texts, uint32_t text, kiln_buffer *out);
/* Where a line of a text, counted from 1, came from. The file is NULL if there is no such line. */
kiln_origin kiln_texts_origin(const kiln_texts *texts, uint32_t text, uint32_t line);

void kiln_texts_free(kiln_texts *texts);

#endif
