#include "build/plan.h"

#include "build/base/parallel.h"
#include "build/compile/glsl.h"

enum {
    WAVE = 4096 /* jobs that are fetched from the remote cache, run and sent back together */
};

typedef struct runner {
    kiln_plan *plan;
    kiln_buffer *texts, *stored; /* for each thread */
    uint64_t *order;             /* job numbers below their texts' sizes */
    size_t count, first;         /* of those to run; of the wave */
    kiln_buffer *remote;         /* for each job of the wave: what was fetched, then what to send */
    atomic_size_t done;
} runner;

static void find_key(void *user, size_t index, uint32_t worker) {
    const runner *self = user;
    kiln_unit *unit = &self->plan->units.items[index];
    const kiln_task task = kiln_unit_task(self->plan, unit, &self->texts[worker]);
    unit->key = kiln_task_key(self->plan->builder, &task);
    unit->size = (uint32_t)task.size;
}

static void group_units(kiln_plan *plan) {
    kiln_map keys = {0};
    for (uint32_t i = 0; i < plan->units.count; i++) {
        kiln_unit *unit = &plan->units.items[i];
        unit->job = kiln_map_add(&keys, unit->key, plan->jobs.count);
        if (unit->job == plan->jobs.count)
            KILN_PUSH(plan->jobs, (kiln_job){.unit = i});
        else if (unit->wanted)
            plan->jobs.items[unit->job].unit = i;
    }
    kiln_map_free(&keys);
}

/* With the plan's lock held. */
static const kiln_use *intern_use(kiln_plan *plan, const kiln_declared *declared) {
    const kiln_variable *variable = &declared->variable;
    const kiln_digest parts[] = {kiln_string_key(variable->name),
                                 kiln_string_key(variable->type),
                                 kiln_string_key(declared->signature),
                                 {(uint64_t)variable->kind << 32 | variable->set,
                                  (uint64_t)variable->slot << 32 | variable->count},
                                 {variable->component, declared->flags}};
    const uint32_t at =
        kiln_map_add(&plan->use_index, kiln_hash128(parts, sizeof parts), plan->uses.count);
    if (at == plan->uses.count) {
        const kiln_use use = {kiln_arena_string(&plan->arena, variable->name),
                              kiln_arena_string(&plan->arena, variable->type),
                              kiln_arena_string(&plan->arena, declared->signature),
                              variable->kind,
                              variable->set,
                              variable->slot,
                              variable->component,
                              variable->count,
                              declared->flags};
        KILN_PUSH(plan->uses, kiln_arena_copy(&plan->arena, &use, sizeof use));
    }
    return plan->uses.items[at];
}

static void keep(kiln_plan *plan, kiln_job *job, const kiln_buffer *stored) {
    const bool wanted = plan->units.items[job->unit].wanted;
    kiln_artifact artifact;
    kiln_artifact_read(stored, &artifact);
    job->failed = artifact.failed;
    job->gave_up = artifact.gave_up;
    job->microseconds = artifact.microseconds;
    job->message_count = wanted ? (uint32_t)artifact.messages.count : 0;
    job->use_count = (uint32_t)artifact.variables.count;
    uv_mutex_lock(&plan->lock);
    kiln_message *messages = kiln_arena_new(&plan->arena, job->message_count, sizeof *messages);
    for (uint32_t i = 0; i < job->message_count; i++) {
        messages[i] = artifact.messages.items[i];
        messages[i].text = kiln_arena_string(&plan->arena, messages[i].text);
        if (messages[i].file)
            messages[i].file =
                kiln_path_join(&plan->arena, kiln_path_folder(&plan->arena, plan->manifest->path),
                               messages[i].file);
    }
    job->messages = messages;
    job->uses = kiln_arena_new(&plan->arena, job->use_count, sizeof *job->uses);
    for (uint32_t i = 0; i < job->use_count; i++)
        job->uses[i] = intern_use(plan, &artifact.variables.items[i]);
    uv_mutex_unlock(&plan->lock);
    if (wanted && !job->failed)
        job->artifact = kiln_shelf_put(&plan->shelf, stored);
    kiln_artifact_free(&artifact);
}

static kiln_provenance obtain(kiln_plan *plan, const kiln_task *task, kiln_digest key, bool wanted,
                              kiln_buffer *stored) {
    kiln_error error;
    const kiln_provenance outcome = kiln_builder_obtain(plan->builder, task, key, stored, &error);
    *(wanted ? &plan->compiled : &plan->outlined) += outcome == KILN_COMPILED;
    /* Another thread's failure, which this one waited for, is no hit. */
    plan->cache_hits += wanted && (outcome == KILN_FOUND || outcome == KILN_FETCHED) &&
                        !kiln_artifact_failed(stored);
    plan->remote_hits += wanted && outcome == KILN_FETCHED;
    if (outcome == KILN_NO_COMPILER)
        kiln_plan_stop(plan, &error);
    return outcome;
}

/* Learns what a text declares for less than it takes to compile it. */
static bool obtain_declarations(kiln_plan *plan, kiln_task task, kiln_digest key,
                                kiln_buffer *stored) {
    if (kiln_cache_get(&plan->builder->cache, key, stored))
        return true;
    kiln_buffer outline = {0};
    bool good = kiln_glsl_outline(task.text, &outline);
    task.text = outline.items;
    task.size = outline.count;
    task.optimize = false;
    good = good &&
           obtain(plan, &task, kiln_task_key(plan->builder, &task), false, stored) !=
               KILN_NO_COMPILER &&
           !kiln_artifact_failed(stored);
    free(outline.items);
    stored->count = good ? stored->count : 0;
    return good;
}

static void report_progress(const runner *self, size_t done) {
    const kiln_build_desc *desc = self->plan->desc;
    if (desc->progress && !desc->progress(desc->progress_user, done, self->count))
        kiln_plan_stop(self->plan, &(kiln_error){KILN_ERROR_CANCELLED, "the build was cancelled"});
}

static kiln_job *job_at(const runner *self, size_t index) {
    return &self->plan->jobs.items[(uint32_t)self->order[self->first + index]];
}

static void run_job(void *user, size_t index, uint32_t worker) {
    runner *self = user;
    kiln_plan *plan = self->plan;
    if (plan->stopped)
        return;
    kiln_job *job = job_at(self, index);
    const kiln_unit *unit = &plan->units.items[job->unit];
    kiln_buffer *stored = self->remote ? &self->remote[index] : &self->stored[worker];
    stored->count = self->remote ? stored->count : 0;
    const kiln_task task = kiln_unit_task(plan, unit, &self->texts[worker]);
    const kiln_provenance outcome =
        !unit->wanted && obtain_declarations(plan, task, unit->key, stored)
            ? KILN_FOUND
            : obtain(plan, &task, unit->key, unit->wanted, stored);
    if (outcome != KILN_NO_COMPILER)
        keep(plan, job, stored);
    /* A shard answers for its share being in the remote cache, even if it was compiled before. */
    const bool send =
        outcome == KILN_COMPILED || (outcome == KILN_FOUND && plan->desc->shard_count);
    if (!send || !kiln_artifact_keepable(stored))
        stored->count = 0;
    const size_t done = ++self->done;
    if (worker == 0 && done < self->count)
        report_progress(self, done);
}

static void exchange(const runner *self, size_t count, bool sending) {
    kiln_plan *plan = self->plan;
    KILN_LIST(kiln_transfer) transfers = {0};
    for (size_t i = 0; i < count; i++) {
        const kiln_unit *unit = &plan->units.items[job_at(self, i)->unit];
        self->remote[i].count = sending ? self->remote[i].count : 0;
        if (unit->wanted && (sending ? self->remote[i].count > 0
                                     : !kiln_cache_has(&plan->builder->cache, unit->key)))
            KILN_PUSH(transfers, (kiln_transfer){unit->key, &self->remote[i]});
    }
    (sending ? kiln_remote_put : kiln_remote_get)(plan->remote, transfers.items, transfers.count);
    free(transfers.items);
}

static void run_waves(runner *self) {
    kiln_plan *plan = self->plan;
    const size_t wave = plan->remote ? WAVE : self->count;
    self->remote = plan->remote ? kiln_new(wave, sizeof *self->remote) : NULL;
    for (; self->first < self->count && !plan->stopped; self->first += wave) {
        const size_t count = self->count - self->first < wave ? self->count - self->first : wave;
        if (self->remote)
            exchange(self, count, false);
        kiln_parallel(plan->builder->threads, count, 1, run_job, self);
        if (self->remote && !plan->builder->remote_read_only && !plan->stopped)
            exchange(self, count, true);
    }
    for (size_t i = 0; self->remote && i < wave; i++)
        free(self->remote[i].items);
    free(self->remote);
}

static int compare_descending(const void *a, const void *b) {
    return KILN_ORDER(*(const uint64_t *)b, *(const uint64_t *)a);
}

/* The longest first, so that no thread is left with a long one at the end. Shards take turns at
 * them, there and back, which gives each about as much text. */
static void order_jobs(runner *self) {
    const kiln_plan *plan = self->plan;
    const uint64_t shards = plan->desc->shard_count;
    self->order = kiln_new(plan->jobs.count, sizeof *self->order);
    for (uint32_t i = 0; i < plan->jobs.count; i++) {
        const kiln_unit *unit = &plan->units.items[plan->jobs.items[i].unit];
        if (unit->wanted || !shards)
            self->order[self->count++] = (uint64_t)unit->size << 32 | i;
    }
    qsort(self->order, self->count, sizeof *self->order, compare_descending);
    const size_t all = self->count;
    self->count = shards ? 0 : all;
    for (size_t i = 0; shards && i < all; i++)
        if ((i / shards % 2 ? shards - i % shards : i % shards + 1) == plan->desc->shard)
            self->order[self->count++] = self->order[i];
}

void kiln_jobs_run(kiln_plan *plan) {
    const uint32_t threads = plan->builder->threads;
    runner self = {.plan = plan,
                   .texts = kiln_new(threads, sizeof(kiln_buffer)),
                   .stored = kiln_new(threads, sizeof(kiln_buffer))};
    kiln_parallel(threads, plan->units.count, 256, find_key, &self);
    group_units(plan);
    order_jobs(&self);
    report_progress(&self, 0);
    run_waves(&self);
    if (!plan->stopped)
        report_progress(&self, self.count);
    for (uint32_t i = 0; i < threads; i++) {
        free(self.texts[i].items);
        free(self.stored[i].items);
    }
    free(self.texts);
    free(self.stored);
    free(self.order);
}

static void collect_stage(const kiln_plan *plan, kiln_shader_plan *shader, kiln_stage_plan *stage) {
    kiln_diagram *diagram = &shader->recipe->space.diagram;
    kiln_problems *problems = &shader->problems;
    kiln_numbers texts_of[KILN_MAX_PROBLEMS * 2] = {0}, failed = {0}, unfinished = {0};
    for (uint32_t text = 0; text < stage->texts.count; text++) {
        const kiln_job *job = kiln_stage_job(plan, stage, text);
        const bool wanted = plan->units.items[stage->first_unit + text].wanted;
        if (job->failed)
            KILN_PUSH(failed, text);
        if (job->gave_up)
            KILN_PUSH(unfinished, text);
        for (uint32_t i = 0; wanted && i < job->message_count; i++) {
            const kiln_message *message = &job->messages[i];
            const kiln_origin origin = message->file
                                           ? (kiln_origin){message->file, message->line}
                                           : kiln_texts_origin(&stage->texts, text, message->line);
            const kiln_problem *problem = kiln_problem_find(
                problems, &(kiln_diagnostic){message->severity,
                                             origin.file ? origin.file : stage->source->path,
                                             origin.line, 0, message->text, ""});
            if (problem)
                KILN_PUSH(texts_of[problem - problems->list.items], text);
        }
    }
    const kiln_node expanded = kiln_node_truth(diagram, stage->texts.text_of);
    const kiln_node broken = kiln_stage_variants(shader, stage, &failed);
    stage->compiled = kiln_node_except(diagram, expanded, broken);
    shader->failed =
        kiln_node_or(diagram, shader->failed, kiln_node_and(diagram, broken, shader->wanted));
    const kiln_node hidden = kiln_node_choose(
        diagram, expanded, kiln_stage_variants(shader, stage, &unfinished), KILN_ALWAYS);
    for (size_t i = 0; i < KILN_COUNT_OF(texts_of); i++) {
        if (texts_of[i].count)
            kiln_problem_widen(problems, &problems->list.items[i],
                               kiln_stage_variants(shader, stage, &texts_of[i]), hidden);
        free(texts_of[i].items);
    }
    free(failed.items);
    free(unfinished.items);
}

void kiln_jobs_collect(const kiln_plan *plan, kiln_shader_plan *shader) {
    for (uint32_t i = 0; i < shader->stage_count; i++)
        collect_stage(plan, shader, &shader->stages[i]);
}
