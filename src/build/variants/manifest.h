/* A manifest in memory. */
#ifndef KILN_BUILD_MANIFEST_H
#define KILN_BUILD_MANIFEST_H

#include "build/base/buffer.h"
#include "build/variants/space.h"

#include <shaderkiln/build.h>

enum {
    KILN_MAX_MANIFEST_SIZE = 16 << 20
};

#define KILN_ESCAPE_HINT                                                                           \
    "in YAML's double quotes a backslash starts an escape, so write paths with /"

typedef struct kiln_place {
    uint32_t line, column;
} kiln_place;

typedef struct kiln_define {
    const char *name, *value;
    kiln_place place;
} kiln_define;

typedef struct kiln_rule {
    const char *expression;
    uint32_t feature; /* the one that requires it, or KILN_NONE */
    kiln_place place; /* of the expression's first letter */
} kiln_rule;

typedef struct kiln_stage_source {
    kiln_stage stage;
    const char *path;
    const char *entry; /* "" for the language's default */
    kiln_place place;
} kiln_stage_source;

/* How to build one shader. */
typedef struct kiln_recipe {
    kiln_shader shader;
    kiln_place place;
    kiln_feature *features; /* the shader's own, to be filled in */
    kiln_place *feature_places;
    kiln_rule *rules; /* and after them the expressions of `keep` */
    uint32_t keep_count;
    kiln_define *fallbacks; /* variants, as their `value` */
    uint32_t fallback_count;
    kiln_stage_source *stages; /* in pipeline order */
    uint32_t stage_count;
    kiln_define *defines;
    uint32_t define_count;
    const char **includes; /* folders, each with its final slash */
    uint32_t include_count;
    struct kiln_external *compiler; /* NULL for the built-in ones */
    bool optimize, auto_bind;
    uint32_t vulkan_minor, gles_minor;
    kiln_space space;
} kiln_recipe;

struct kiln_manifest {
    const char *path;
    kiln_reporter reporter;
    kiln_error error; /* the first that was reported */
    kiln_arena arena;
    kiln_symbols symbols;
    kiln_recipe *recipes; /* in order of name */
    kiln_shader *shaders; /* the same again, side by side for searching */
    uint32_t count;
    int64_t steps; /* that the rules of the shaders solved so far took */
    size_t rule_tokens;
};

bool kiln_manifest_read(const char *path, kiln_buffer *text, kiln_error *error);

/* kiln_manifest_open, on text that has been read. */
kiln_manifest *kiln_manifest_load(const char *path, const kiln_buffer *text,
                                  const kiln_reporter *reporter, kiln_error *error);

/* Fills in the recipes, except for their spaces. */
bool kiln_manifest_parse(kiln_manifest *manifest, const kiln_buffer *text);

/* Reports at a place in the manifest. */
void kiln_manifest_report(kiln_manifest *manifest, kiln_severity severity, kiln_place place,
                          const char *format, ...) KILN_PRINTF(4, 5);

#define KILN_REJECT(manifest, ...)                                                                 \
    (kiln_manifest_report(manifest, KILN_SEVERITY_ERROR, __VA_ARGS__), false)

#endif
