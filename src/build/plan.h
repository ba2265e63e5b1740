/* One build in progress. Its steps, in order, each have a file:
 *
 *   plan.c    expands each stage into its distinct texts: the units
 *   jobs.c    fetches or compiles each distinct key, and turns messages into problems
 *   slots.c   chooses automatic bindings and locations
 *   fit.c     checks that each variant's stages fit together
 *   write/    makes the pack */
#ifndef KILN_BUILD_PLAN_H
#define KILN_BUILD_PLAN_H

#include "build/base/shelf.h"
#include "build/builder.h"
#include "build/cache/remote.h"
#include "build/expand/expand.h"

/* A variable as linking sees it: without its members, so that most texts share it. */
typedef struct kiln_use {
    const char *name, *type, *signature;
    kiln_variable_kind kind;
    uint32_t set, slot, component, count, flags;
} kiln_use;

/* One text of one stage of one shader. */
typedef struct kiln_unit {
    kiln_digest key;
    uint32_t shader, stage, text;
    uint32_t size;
    uint32_t job;
    uint32_t module; /* of a wanted unit, once the pack is written */
    bool wanted; /* else it is there only for what it declares, which bears on automatic slots */
} kiln_unit;

/* What the units with one key share. */
typedef struct kiln_job {
    uint32_t unit; /* a wanted one if there is one */
    uint32_t message_count, use_count;
    uint64_t microseconds; /* that it took to compile, now or when it entered the cache */
    bool failed, gave_up;
    const kiln_message *messages;
    const kiln_use **uses;
    kiln_shelved artifact;
} kiln_job;

/* A use within one stage, with the texts that have it. */
typedef struct kiln_presence {
    const kiln_use *use;
    kiln_numbers texts;
    kiln_node variants; /* KILN_NONE until it is asked for */
    uint32_t slot;      /* the use's own, or the one chosen for it */
} kiln_presence;

typedef struct kiln_stage_plan {
    const kiln_stage_source *source;
    kiln_target target;
    kiln_texts texts;
    uint32_t first_unit;
    kiln_node compiled; /* the variants whose text compiled */
    KILN_LIST(kiln_presence) presences;
    kiln_map presence_index; /* by the use's address */
} kiln_stage_plan;

typedef struct kiln_shader_plan {
    kiln_recipe *recipe;
    kiln_node wanted, failed;
    kiln_stage_plan *stages; /* the recipe's, once for each target */
    uint32_t stage_count;
    kiln_problems problems;
} kiln_shader_plan;

typedef struct kiln_plan {
    kiln_builder *builder;
    const kiln_build_desc *desc;
    kiln_manifest *manifest;
    kiln_sources *sources;
    bool external; /* some shader has a compiler that is a program of its own */
    KILN_LIST(kiln_shader_plan) shaders;
    KILN_LIST(kiln_unit) units;
    KILN_LIST(kiln_job) jobs;
    kiln_shelf shelf;
    atomic_llong room; /* for more texts */
    atomic_size_t compiled, cache_hits, remote_hits, outlined;
    kiln_remote *remote; /* NULL if there is none */

    uv_mutex_t lock; /* guards what follows */
    kiln_arena arena;
    kiln_map use_index;
    KILN_LIST(const kiln_use *) uses;
    kiln_error stop; /* why the build cannot go on, other than a problem in a shader */
    atomic_bool stopped;
} kiln_plan;

/* ---- plan.c ---- */

void kiln_plan_init(kiln_plan *plan, kiln_builder *builder, const kiln_build_desc *desc,
                    kiln_manifest *manifest);
void kiln_plan_free(kiln_plan *plan);
void kiln_plan_add(kiln_plan *plan, kiln_recipe *recipe, kiln_node wanted);
void kiln_plan_expand(kiln_plan *plan);

/* Starts the GLSL compiler for each kind of stage, which its first text would otherwise wait for.
 */
void kiln_plan_warm(const kiln_plan *plan);

/* From any thread. The first reason stands. */
void kiln_plan_stop(kiln_plan *plan, const kiln_error *why);

/* Writes a unit's text to `text`, which the task then points into. */
kiln_task kiln_unit_task(const kiln_plan *plan, const kiln_unit *unit, kiln_buffer *text);

/* The variants that have one of these texts. */
kiln_node kiln_stage_variants(kiln_shader_plan *shader, const kiln_stage_plan *stage,
                              const kiln_numbers *texts);

static inline const kiln_job *kiln_stage_job(const kiln_plan *plan, const kiln_stage_plan *stage,
                                             uint32_t text) {
    return &plan->jobs.items[plan->units.items[stage->first_unit + text].job];
}

/* ---- jobs.c ---- */

void kiln_jobs_run(kiln_plan *plan);
void kiln_jobs_collect(const kiln_plan *plan, kiln_shader_plan *shader);

/* ---- slots.c ---- */

/* Fills in the presences of `stages`, which are those of one target. */
void kiln_slots_assign(const kiln_plan *plan, kiln_shader_plan *shader, kiln_stage_plan *stages);

kiln_node kiln_presence_variants(kiln_shader_plan *shader, const kiln_stage_plan *stage,
                                 kiln_presence *presence);

static inline kiln_presence *kiln_presence_of(const kiln_stage_plan *stage, const kiln_use *use) {
    return &stage->presences
                .items[kiln_map_get(&stage->presence_index, kiln_number_key((uintptr_t)use))];
}

/* ---- fit.c ---- */

void kiln_fit_check(kiln_shader_plan *shader, kiln_stage_plan *stages);

/* ---- write/writer.c ---- */

/* The pack is `head` and then `body`. */
typedef struct kiln_written {
    kiln_buffer head, body;
    uint32_t modules;
} kiln_written;

void kiln_pack_write(kiln_plan *plan, kiln_written *pack);

/* ---- build.c ---- */

typedef bool kiln_examiner(void *user, kiln_plan *plan, kiln_written *pack, kiln_error *error);

/* Builds as kiln_build does, but hands the finished plan and its pack to `examine`, not to a file.
 */
bool kiln_build_examine(kiln_builder *builder, const kiln_build_desc *desc, kiln_examiner *examine,
                        void *user, kiln_build_stats *stats, kiln_error *error);

#endif
