/* The manifest's `compiler`: a program that is run for each text. */
#ifndef KILN_BUILD_COMPILER_H
#define KILN_BUILD_COMPILER_H

#include "build/variants/document.h"

/* Shaders that inherit the manifest's compiler share one of these. */
typedef struct kiln_external {
    const char *const *command; /* with placeholders; these lists end with NULL */
    const char *const
        *dependencies;        /* if not NULL, a second run with these added writes the depfile */
    const char *version_flag; /* or NULL */
    const char *shader_model;
    const char *folder; /* the manifest's, where it runs */
    uint32_t timeout;   /* seconds */
    bool expand;
    kiln_place place;

    /* Filled by kiln_external_prepare. */
    const char *program;                    /* absolute */
    kiln_digest program_identity, identity; /* of the program alone, and with its arguments */
} kiln_external;

/* Gives NULL for `builtin`. */
bool kiln_compiler_read(kiln_document *document, const yaml_node_t *node, kiln_external **compiler);

/* A path as the compiler is given it: relative to the manifest's folder, and never like an option.
 */
const char *kiln_external_path(const kiln_external *compiler, const char *path, kiln_arena *arena);

#endif
