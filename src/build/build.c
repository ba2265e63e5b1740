/* The calls that build: a whole pack, one variant, or one text. */
#include "build/build.h"

#include "build/base/parallel.h"
#include "build/cache/record.h"
#include "build/report.h"
#include "build/used.h"
#include "build/variants/count.h"
#include "build/write/outputs.h"
#include "pack/variant.h"

#include <stdio.h>

/* What one call holds. */
typedef struct build {
    kiln_builder *builder;
    const kiln_build_desc *desc;
    kiln_reporter reporter; /* the caller's, by way of `said` */
    kiln_buffer text, said;
    kiln_manifest *manifest;
    kiln_kept kept; /* the same, in a request for one variant */
    kiln_plan plan; /* once there is a manifest */
    kiln_written pack;
    kiln_logs logs;
    kiln_inputs inputs; /* the manifest first */
    double started;
    bool watched;
    kiln_arena arena;
    kiln_build_stats stats;
    kiln_error error;
} build;

static void pass_on(void *user, const kiln_diagnostic *diagnostic) {
    build *self = user;
    kiln_record_say(&self->said, diagnostic);
    if (self->desc->reporter.report)
        self->desc->reporter.report(self->desc->reporter.user, diagnostic);
}

static bool begin(build *self, kiln_builder *builder, const kiln_build_desc *desc) {
    *self = (build){.builder = builder,
                    .desc = desc,
                    .reporter = {pass_on, self},
                    .started = kiln_now(),
                    .stats = {.variants = "0", .failed = "0"}};
    const bool read = kiln_manifest_read(desc->manifest, &self->text, &self->error);
    if (desc->manifest)
        kiln_inputs_add(&self->inputs, desc->manifest,
                        read ? kiln_buffer_digest(&self->text) : (kiln_digest){0});
    return read;
}

static bool load(build *self) {
    if (!self->manifest)
        self->manifest =
            kiln_manifest_load(self->desc->manifest, &self->text, &self->reporter, &self->error);
    if (self->manifest)
        kiln_plan_init(&self->plan, self->builder, self->desc, self->manifest);
    return self->manifest != NULL;
}

static bool load_or_recall(build *self) {
    kiln_kept *kept = &self->kept;
    *kept = kiln_kept_take(self->builder, self->desc->manifest, self->inputs.list.items[0].content);
    if ((self->manifest = kept->manifest)) {
        self->manifest->reporter = self->reporter;
        kiln_reader said = kiln_reader_over(kiln_text(&kept->said), kept->said.count);
        kiln_record_repeat(&said, &self->reporter);
    }
    if (!load(self))
        return false;
    if (!kept->manifest)
        kiln_put(&kept->said, self->said.items, self->said.count);
    kept->manifest = self->manifest;
    return true;
}

static bool end(build *self, bool good, kiln_build_stats *stats, kiln_error *error) {
    kiln_cache *cache = &self->builder->cache;
    const int result = kiln_cache_settle(cache);
    if (result) {
        const char *message = kiln_arena_print(
            &self->arena, "cannot write to the cache, so this work will be done again: %s",
            uv_strerror(result));
        pass_on(self, &(kiln_diagnostic){KILN_SEVERITY_WARNING, cache->folder, 0, 0, message, ""});
    }
    const kiln_remote *remote = self->plan.remote;
    if (remote && kiln_remote_complaint(remote))
        pass_on(self, &(kiln_diagnostic){KILN_SEVERITY_WARNING, kiln_remote_name(remote), 0, 0,
                                         kiln_remote_complaint(remote), ""});
    if (stats)
        *stats = self->stats;
    if (error && !good)
        *error = self->error;
    if (self->manifest)
        kiln_plan_free(&self->plan);
    /* A failure may have left a diagram half made, and a manifest finds its programs only once. */
    if (!self->kept.manifest)
        kiln_manifest_close(self->manifest);
    else if (!good || self->plan.external)
        kiln_kept_free(&self->kept);
    else
        kiln_kept_leave(self->builder, self->kept);
    free(self->text.items);
    free(self->said.items);
    free(self->pack.head.items);
    free(self->pack.body.items);
    kiln_logs_free(&self->logs);
    kiln_inputs_free(&self->inputs);
    kiln_arena_free(&self->arena);
    return good;
}

static void link_shader(void *user, size_t index, uint32_t worker) {
    (void)worker;
    kiln_plan *plan = user;
    kiln_shader_plan *shader = &plan->shaders.items[index];
    kiln_jobs_collect(plan, shader);
    for (uint32_t first = 0; first < shader->stage_count && !plan->desc->shard_count;
         first += shader->recipe->stage_count) {
        kiln_slots_assign(plan, shader, shader->stages + first);
        kiln_fit_check(shader, shader->stages + first);
    }
}

/* Reports the problems, and counts the variants. */
static void take_stock(build *self) {
    kiln_plan *plan = &self->plan;
    kiln_problems **problems = kiln_arena_new(&self->arena, plan->shaders.count, sizeof *problems);
    kiln_count wanted = {0}, failed = {0};
    for (size_t i = 0; i < plan->shaders.count; i++) {
        kiln_shader_plan *shader = &plan->shaders.items[i];
        problems[i] = &shader->problems;
        kiln_count_add(&wanted, &shader->recipe->space.diagram, shader->wanted);
        kiln_count_add(&failed, &shader->recipe->space.diagram, shader->failed);
    }
    snprintf(self->stats.variants, KILN_COUNT_DIGITS, "%s", kiln_count_text(&self->arena, &wanted));
    snprintf(self->stats.failed, KILN_COUNT_DIGITS, "%s", kiln_count_text(&self->arena, &failed));
    self->stats.compiled = plan->compiled;
    self->stats.cache_hits = plan->cache_hits;
    self->stats.remote_hits = plan->remote_hits;
    self->stats.outlined = plan->outlined;
    kiln_problems_report(problems, plan->shaders.count, self->manifest->path, &self->reporter,
                         &self->error);
    free(wanted.items);
    free(failed.items);
}

static bool run(build *self) {
    kiln_plan *plan = &self->plan;
    if (!plan->stopped)
        kiln_plan_expand(plan);
    if (!plan->stopped)
        kiln_jobs_run(plan);
    if (!plan->stopped)
        kiln_parallel(self->builder->threads, plan->shaders.count, 16, link_shader, plan);
    take_stock(self);
    if (!plan->stopped && !self->error.code && !self->desc->shard_count)
        kiln_pack_write(plan, &self->pack);
    if (plan->stopped)
        self->error = plan->stop;
    if (self->error.code)
        return false;
    self->stats.modules = self->pack.modules;
    self->stats.pack_bytes = self->pack.head.count + self->pack.body.count;
    return true;
}

static bool read_logs(build *self) {
    const kiln_build_desc *desc = self->desc;
    const bool good = kiln_logs_read(&self->logs, desc->used, desc->used_count, &self->error);
    for (size_t i = 0; i < desc->used_count; i++)
        kiln_inputs_add(&self->inputs, desc->used[i],
                        self->logs.texts[i].items ? kiln_buffer_digest(&self->logs.texts[i])
                                                  : (kiln_digest){0});
    return good;
}

static bool build_all(build *self) {
    if (!load(self))
        return false;
    kiln_manifest *manifest = self->manifest;
    kiln_node *wanted = kiln_arena_new(&self->arena, manifest->count, sizeof *wanted);
    for (uint32_t i = 0; i < manifest->count; i++)
        wanted[i] = self->logs.count ? manifest->recipes[i].space.kept
                                     : manifest->recipes[i].space.reachable;
    if (!kiln_logs_variants(&self->logs, manifest, wanted, &self->error))
        return false;
    for (uint32_t i = 0; i < manifest->count; i++)
        kiln_plan_add(&self->plan, &manifest->recipes[i], wanted[i]);
    const bool good = run(self);
    for (size_t i = 0; i < self->plan.sources->all.count; i++)
        kiln_inputs_add(&self->inputs, self->plan.sources->all.items[i]->path,
                        self->plan.sources->all.items[i]->content);
    return good;
}

static bool build_shard(build *self) {
    const kiln_builder *builder = self->builder;
    if (!self->desc->shard || self->desc->shard > self->desc->shard_count)
        return KILN_FAIL(&self->error, KILN_ERROR_ARGUMENT,
                         "there is no shard %u of %u: they count from 1", self->desc->shard,
                         self->desc->shard_count);
    if (!builder->cache.folder && (!builder->remote || builder->remote_read_only))
        return KILN_FAIL(&self->error, KILN_ERROR_ARGUMENT, "a shard needs a cache to write to");
    return build_all(self);
}

static bool build_pack(build *self, const char *pack, const char *depfile) {
    const kiln_build_desc *desc = self->desc;
    if (!read_logs(self))
        return false;
    if (desc->shard_count)
        return build_shard(self);
    const kiln_outputs outputs = {.pack = pack,
                                  .depfile = depfile,
                                  .header = desc->header,
                                  .embed = desc->embed,
                                  .inputs = &self->inputs,
                                  .started = self->started};
    if (!kiln_outputs_check(&outputs, &self->error))
        return false;
    const kiln_digest key = kiln_record_key(self->builder, &self->inputs);
    if (!self->watched &&
        kiln_record_replay(self->builder, key, pack, &desc->reporter, &self->stats, &self->inputs))
        return kiln_outputs_write(&outputs, NULL, &self->error);
    if (!build_all(self) || !kiln_outputs_write(&outputs, &self->pack, &self->error))
        return false;
    /* A program may change in ways that only running it shows. */
    if (!self->plan.external)
        kiln_record_save(&self->plan, key, &self->pack, &self->stats, &self->said);
    return true;
}

bool kiln_build(kiln_builder *builder, const kiln_build_desc *desc, const char *pack,
                const char *depfile, kiln_build_stats *stats, kiln_error *error) {
    build self;
    const bool good = begin(&self, builder, desc) && build_pack(&self, pack, depfile);
    return end(&self, good, stats, error);
}

bool kiln_build_watched(kiln_builder *builder, const kiln_build_desc *desc, const char *pack,
                        kiln_inputs *inputs, kiln_build_stats *stats, kiln_error *error) {
    build self;
    bool good = begin(&self, builder, desc);
    self.watched = true;
    good = good && build_pack(&self, pack, NULL);
    if (self.manifest && !self.stats.compiled)
        kiln_plan_warm(&self.plan);
    kiln_inputs_free(inputs);
    *inputs = self.inputs;
    self.inputs = (kiln_inputs){0};
    return end(&self, good, stats, error);
}

bool kiln_build_examine(kiln_builder *builder, const kiln_build_desc *desc, kiln_examiner *examine,
                        void *user, kiln_build_stats *stats, kiln_error *error) {
    build self;
    const bool good = begin(&self, builder, desc) && read_logs(&self) && build_all(&self) &&
                      examine(user, &self.plan, &self.pack, &self.error);
    return end(&self, good, stats, error);
}

static kiln_recipe *find_variant(kiln_manifest *manifest, const char *shader, const char *features,
                                 kiln_node *variant, kiln_error *error) {
    uint32_t index;
    return kiln_manifest_find(manifest, shader, &index, error) &&
                   kiln_space_variant(&manifest->recipes[index], features, variant, error)
               ? &manifest->recipes[index]
               : NULL;
}

bool kiln_build_variant(kiln_builder *builder, const kiln_build_desc *desc, const char *shader,
                        const char *features, kiln_bytes *pack, kiln_build_stats *stats,
                        kiln_error *error) {
    build self;
    kiln_node variant;
    kiln_build_desc whole = *desc;
    whole.shard_count = 0;
    kiln_recipe *recipe = begin(&self, builder, &whole) && load_or_recall(&self)
                              ? find_variant(self.manifest, shader, features, &variant, &self.error)
                              : NULL;
    if (recipe)
        kiln_plan_add(&self.plan, recipe, variant);
    const bool good = recipe && run(&self);
    if (good) {
        kiln_put(&self.pack.head, self.pack.body.items, self.pack.body.count);
        *pack = (kiln_bytes){kiln_text(&self.pack.head), self.pack.head.count};
        self.pack.head.items = NULL;
    }
    return end(&self, good, stats, error);
}

bool kiln_manifest_expand(kiln_manifest *manifest, const char *shader, const char *features,
                          kiln_stage stage, kiln_target target, kiln_bytes *text,
                          kiln_error *error) {
    kiln_sources sources;
    kiln_expand_desc desc = {.manifest = manifest, .target = target, .sources = &sources};
    kiln_problems problems = {0};
    problems.recipe = find_variant(manifest, shader, features, &problems.wanted, error);
    if (!problems.recipe || !kiln_shader_check_target(&problems.recipe->shader, target, error))
        return false;
    for (uint32_t i = 0; i < problems.recipe->stage_count; i++)
        desc.stage =
            problems.recipe->stages[i].stage == stage ? &problems.recipe->stages[i] : desc.stage;
    if (!desc.stage)
        return KILN_FAIL(error, KILN_ERROR_NOT_FOUND, "'%s' has no %s stage", shader,
                         kiln_stage_name(stage) ? kiln_stage_name(stage) : "such");
    kiln_builder *builder = kiln_builder_create(&(kiln_builder_desc){.no_cache = true}, error);
    if (!builder || (problems.recipe->compiler &&
                     !kiln_builder_prepare(builder, manifest, problems.recipe, error))) {
        kiln_builder_destroy(builder);
        return false;
    }
    desc.problems = &problems;
    kiln_sources_init(&sources, &manifest->symbols);
    kiln_texts texts;
    kiln_error failure = {0};
    kiln_builder_expand(builder, desc, &texts);
    atomic_llong room = 1;
    kiln_texts_divide(&texts, &problems.recipe->space.diagram, problems.wanted, &room);
    kiln_problems_report(&desc.problems, 1, manifest->path, &manifest->reporter, &failure);
    if (!failure.code) {
        kiln_buffer out = {0};
        kiln_texts_write(&texts, 0, &out);
        *text = (kiln_bytes){out.items, out.count};
    } else if (error) {
        *error = failure;
    }
    kiln_texts_free(&texts);
    kiln_problems_free(&problems);
    kiln_sources_free(&sources);
    kiln_builder_destroy(builder);
    return !failure.code;
}
