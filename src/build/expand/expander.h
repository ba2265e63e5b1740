/* The state of one run of the preprocessor, for the files of this folder. */
#ifndef KILN_BUILD_EXPANDER_H
#define KILN_BUILD_EXPANDER_H

#include "build/expand/expand.h"

/* More flags for a kiln_token. */
enum {
    KILN_PAINTED = 4,   /* met inside its own expansion, so never expanded again */
    KILN_MACRO_END = 8, /* no token: the named macro's expansion ends here */
    KILN_PARAMETER = 16 /* in a macro's body; its `line` is the parameter's index */
};

typedef struct kiln_macro {
    const kiln_token *parameters; /* NULL for an object macro */
    const kiln_token *body;
    uint32_t parameter_count, body_count;
} kiln_macro;

typedef struct kiln_name {
    const kiln_symbol *symbol;
    kiln_node definitions; /* for each variant, an index into `macros`; 0 is undefined */
    kiln_node builtin_for; /* the compiler's own macro: the `version` it was asked under */
    kiln_node overridden;  /* where the shader has defined or undefined that */
    uint32_t number;       /* of a feature's value */
    bool is_value, is_builtin, is_place;
    bool busy, read;
    bool compared; /* a condition has used it */
    bool numbered; /* code has used the value's number */
} kiln_name;

/* What a run learns too late to act on, so that it has to start again. */
typedef struct kiln_hindsight {
    kiln_dialect dialect;
    kiln_map declared; /* value names that the code declares itself */
    bool swap_entry;   /* the entry point is a function of its own name, not main */
    bool changed;
} kiln_hindsight;

typedef struct kiln_open_file {
    const kiln_source *source;
    kiln_node line_shift, number; /* from #line, for __LINE__ and __FILE__ */
    uint32_t depth;
} kiln_open_file;

typedef struct kiln_expander {
    const kiln_expand_desc *desc;
    kiln_recipe *recipe;
    kiln_diagram *diagram;
    kiln_symbols *symbols;
    kiln_hindsight *hindsight;
    kiln_texts *texts;
    kiln_arena arena;

    kiln_node alive;    /* reachable, and not yet failed */
    kiln_node variants; /* what the tokens in hand are being expanded for */
    kiln_node version;  /* the #version line, as a macro */
    kiln_node es;       /* where that names GLSL ES */
    kiln_open_file *file;
    uint32_t line;
    int64_t work;        /* tokens left before the limit */
    kiln_origin reached; /* the last line that began with steps left in the diagram */
    bool in_condition;
    bool unsure; /* it met something that an external compiler may read otherwise */
    uint32_t alias_depth, questions;
    const kiln_symbol *entry, *main;

    KILN_LIST(kiln_macro) macros;
    kiln_map macro_index;
    KILN_LIST(kiln_name *) names;
    kiln_map name_index;
    KILN_LIST(kiln_name *) defined_values; /* value names that are also macros */
    kiln_map once;                         /* by file, an index into once_sets */
    kiln_numbers once_sets;
    kiln_map tried;      /* the paths where an include has been looked for */
    kiln_tokens pending; /* to be rescanned, last first */
    kiln_tokens expanded;
    KILN_LIST(kiln_problem) problems; /* held back until it is sure that this run is the last */
} kiln_expander;

/* ---- expand.c ---- */

/* Reports an error at the current line, and expands no more for those variants. */
void kiln_expander_fail(kiln_expander *self, kiln_node variants, const char *format, ...)
    KILN_PRINTF(3, 4);

static inline bool kiln_expander_wants(kiln_expander *self, kiln_node set) {
    return kiln_node_meets(self->diagram, set, self->alive);
}

/* Counts tokens against the limit. False once it is passed, or nothing is left to expand for. */
bool kiln_expander_spend(kiln_expander *self, size_t tokens);

/* What tokens count as there: a long one is as much work as several. */
static inline size_t kiln_weigh(const kiln_token *tokens, size_t count) {
    size_t weight = count;
    for (size_t i = 0; i < count; i++)
        weight += tokens[i].symbol->length / 16;
    return weight;
}

/* Adds a token to the texts, on a new line if it starts one. */
void kiln_expander_emit(kiln_expander *self, kiln_node set, kiln_token token);

/* Expands and emits lines that hold no directive. */
void kiln_expand_code(kiln_expander *self, kiln_node set, const kiln_token *tokens, size_t count);

/* ---- arguments.c ---- */

/* Replaces the texts and the problems of a run that is unsure. */
void kiln_expand_arguments(kiln_expander *self);

/* ---- includes.c ---- */

/* Follows an #include, given the tokens after that word. */
void kiln_expand_include(kiln_expander *self, kiln_node set, const kiln_token *tokens,
                         size_t count);

/* #pragma once, for the file in hand. */
void kiln_include_once(kiln_expander *self, kiln_node set);

/* Why a file could not be read. */
static inline const char *kiln_source_failure(const kiln_source *source) {
    return source->status == UV_EFBIG ? "it is over 64 MiB" : uv_strerror(source->status);
}

/* To end a message about a path from the manifest that is not there. Usually "". */
const char *kiln_path_hint(const char *path);

/* ---- directives.c ---- */

void kiln_expand_file(kiln_expander *self, kiln_node set, const kiln_source *source);

/* ---- names.c ---- */

kiln_name *kiln_name_find(const kiln_expander *self, const kiln_symbol *symbol); /* or NULL */
kiln_name *kiln_name_make(kiln_expander *self, const kiln_symbol *symbol);
/* For a name that the source mentions, which may turn out to be the compiler's. */
kiln_name *kiln_name_meet(kiln_expander *self, const kiln_symbol *symbol);
/* For conditions, which also see the compiler's own macros. Marks the name as read. */
kiln_name *kiln_name_consult(kiln_expander *self, const kiln_symbol *symbol);

static inline kiln_node kiln_name_defined(kiln_expander *self, const kiln_name *name) {
    return name->is_place ? KILN_ALWAYS : kiln_node_truth(self->diagram, name->definitions);
}

/* Equal macros get one index. The tokens must outlive the run. */
uint32_t kiln_macro_add(kiln_expander *self, kiln_macro macro);
/* `macro` 0 undefines. */
void kiln_name_define(kiln_expander *self, kiln_name *name, kiln_node set, uint32_t macro);
/* Defines the manifest's defines and features. */
void kiln_names_start(kiln_expander *self);

/* What a value's name counts as where the shader does not define it. */
kiln_node kiln_value_stand_in(kiln_expander *self, const kiln_name *name);
const kiln_symbol *kiln_number_symbol(kiln_expander *self, uint32_t number);

/* ---- macros.c ---- */

/* Macros may differ between variants, so tokens are expanded once for each way they can go:
 *
 *     for (kiln_node rest = set; kiln_expand_next(self, &rest, tokens, count, &out);)
 *
 * Each turn leaves in `out` the expansion for `self->variants`, and takes those from `rest`. */
bool kiln_expand_next(kiln_expander *self, kiln_node *rest, const kiln_token *tokens, size_t count,
                      kiln_tokens *out);

/* ---- conditions.c ---- */

/* Whether every definition of a name is a single number or such a name. A condition takes such a
 * name as a function of the variant, and so need not be expanded once for each definition. */
bool kiln_name_is_plain(kiln_expander *self, kiln_name *name);

/* The variants of `set` for which an #if holds. */
kiln_node kiln_condition_holds(kiln_expander *self, kiln_node set, const kiln_token *tokens,
                               size_t count);

#endif
