/* The compilers behind the cache. */
#ifndef KILN_BUILD_BUILDER_H
#define KILN_BUILD_BUILDER_H

#include "build/cache/cache.h"
#include "build/compile/wgsl.h"
#include "build/expand/expand.h"
#include "build/kept.h"

struct kiln_builder {
    kiln_cache cache;
    const char *remote; /* its URL, or NULL */
    bool remote_read_only;
    uint32_t threads;
    kiln_wgpu *wgpu;
    kiln_digest identity; /* of shaderkiln's own code and its GLSL compiler */

    uv_mutex_t lock;
    uv_cond_t landed;
    KILN_LIST(struct kiln_flight *) flights; /* keys that some thread is fetching or compiling */
    kiln_map warmed;                         /* keys of tasks cut down to their #version line */
    kiln_kept kept;
    bool knows_wgpu;
    kiln_digest wgpu_identity;
};

/* A hash of shaderkiln's sources and of the libraries linked into it, made when it is built. */
extern const char kiln_tool_identity[];

/* Call it before asking for keys of a shader. Fails if its compiler is missing. */
bool kiln_builder_prepare(kiln_builder *builder, kiln_manifest *manifest, kiln_recipe *recipe,
                          kiln_error *error);

/* The task for a stage, without its text. */
kiln_task kiln_task_for(const kiln_recipe *recipe, kiln_target target,
                        const kiln_stage_source *stage);
kiln_digest kiln_task_key(const kiln_builder *builder, const kiln_task *task);

/* Has the GLSL compiler make the tables for a task's version, which it does once in a process. */
void kiln_builder_warm(kiln_builder *builder, kiln_task task);

typedef enum kiln_provenance {
    KILN_FOUND,
    KILN_FETCHED,  /* from the remote cache */
    KILN_COMPILED, /* with or without errors */
    KILN_NO_COMPILER
} kiln_provenance;

/* `stored` holds what the remote cache had, or nothing, and is replaced by the task's artifact.
 * Only successes enter the cache. `error` is set for KILN_NO_COMPILER, and must not be NULL. */
kiln_provenance kiln_builder_obtain(kiln_builder *builder, const kiln_task *task, kiln_digest key,
                                    kiln_buffer *stored, kiln_error *error);

/* What a compiler said of a macro is cached, so that a build with nothing to compile need not start
 * it. */
kiln_digest kiln_macro_key(const kiln_builder *builder, kiln_task task, const char *version,
                           const char *name);
bool kiln_macro_recall(kiln_builder *builder, kiln_digest key, bool *defined, uint32_t *value);
void kiln_macro_remember(kiln_builder *builder, kiln_digest key, bool defined, uint32_t value);

/* Runs the preprocessor with the macros of the stage's compiler, whatever `desc` says of them. */
void kiln_builder_expand(kiln_builder *builder, kiln_expand_desc desc, kiln_texts *texts);

#endif
