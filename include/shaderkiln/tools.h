/* Around a build: drafting a manifest, and reporting what a pack costs. Link shaderkiln::build. */
#ifndef SHADERKILN_TOOLS_H
#define SHADERKILN_TOOLS_H

#include "build.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Drafts ---- */

typedef struct kiln_draft_desc {
    /* The file to write, which the draft's paths are relative to. NULL: write none, and make them
     * relative to the current folder. */
    const char *manifest;
    bool replace;                /* else a file that is already there is an error */
    const char *const *includes; /* folders for #include */
    size_t include_count;
    const char *defines; /* NAME or NAME=VALUE, parted by spaces, for all shaders; may be NULL */
    const char *sources; /* the folder of a ShaderMake config's paths; NULL: the config's own */
    kiln_reporter reporter;
} kiln_draft_desc;

/* Drafts a manifest from the macros that shader files test. Files whose names differ only by their
 * stage become one shader. `text` gets the draft, which kiln_manifest_open accepts. */
KILN_API bool kiln_draft_from_shaders(const kiln_draft_desc *desc, const char *const *files,
                                      size_t count, kiln_bytes *text, kiln_error *error);

/* The same from a ShaderMake config, with its variants. What cannot be carried over is a warning
 * that names its line, and a comment in the draft. */
KILN_API bool kiln_draft_from_shadermake(const kiln_draft_desc *desc, const char *config,
                                         kiln_bytes *text, kiln_error *error);

/* ---- Reports ---- */

/* Builds in memory, and writes one self-contained HTML page on where the time and the bytes go.
 * With usage logs it builds every variant to show what goes unused, or, if those are more than
 * `desc->max_texts` allows, only what the logs and the manifest keep. `page` must not be a file of
 * another kind. `stats` may be NULL. */
KILN_API bool kiln_build_report(kiln_builder *builder, const kiln_build_desc *desc,
                                const char *page, kiln_build_stats *stats, kiln_error *error);

#ifdef __cplusplus
}
#endif
#endif
