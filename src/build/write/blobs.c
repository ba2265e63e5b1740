/* The variants of a stage are much alike, so the largest, stored plain, is the dictionary that all
 * are compressed against. That takes no training, and each still decodes on its own. */
#include "build/write/blobs.h"

#include "build/base/parallel.h"
#include "build/compile/glsl.h"
#include "build/write/encode.h"
#include "pack/format.h"

#include <zstd.h>

enum {
    LEVEL = 7,
    BATCH = 8192, /* blobs that are compressed before they join the body */
    MIN_GROUP = 4 /* blobs, for a dictionary to pay */
};

typedef struct fingerprint {
    kiln_digest digest;
    uint64_t hash;
    uint32_t size;
} fingerprint;

typedef struct blob {
    uint32_t unit, kind;
    uint32_t dictionary; /* from 1; 0 for none */
} blob;

typedef struct dictionary {
    size_t first, count; /* its blobs */
    kiln_buffer bytes;
} dictionary;

typedef struct workspace {
    kiln_buffer stored, plain;
    ZSTD_CCtx *context;
    ZSTD_CDict *prepared;
    uint32_t prepared_for;
} workspace;

typedef struct writer {
    kiln_plan *plan;
    workspace *workspaces;
    fingerprint (*prints)[2]; /* by unit */
    KILN_LIST(blob) blobs;
    KILN_LIST(dictionary) dictionaries;
    size_t batch_start;
    kiln_buffer *batch;
} writer;

static const kiln_stage_plan *stage_of(const kiln_plan *plan, uint32_t unit) {
    return &plan->shaders.items[plan->units.items[unit].shader]
                .stages[plan->units.items[unit].stage];
}

static int compare_variables(const void *a, const void *b) {
    const kiln_variable *x = &((const kiln_declared *)a)->variable,
                        *y = &((const kiln_declared *)b)->variable;
    if (x->kind != y->kind &&
        (x->kind < KILN_VARIABLE_UNIFORM_BUFFER || y->kind < KILN_VARIABLE_UNIFORM_BUFFER))
        return KILN_ORDER(x->kind, y->kind);
    if (x->set != y->set)
        return KILN_ORDER(x->set, y->set);
    return x->slot != y->slot ? KILN_ORDER(x->slot, y->slot) : strcmp(x->name, y->name);
}

/* A unit's artifact with its automatic slots filled in, and its variables in their order. */
static bool load(const writer *self, workspace *space, uint32_t unit, kiln_artifact *artifact) {
    kiln_plan *plan = self->plan;
    const kiln_job *job = &plan->jobs.items[plan->units.items[unit].job];
    const int result = kiln_shelf_get(&plan->shelf, job->artifact, &space->stored);
    if (result) {
        kiln_error error;
        kiln_error_set(&error, KILN_ERROR_IO, "cannot read a temporary file: %s",
                       uv_strerror(result));
        kiln_plan_stop(plan, &error);
        return false;
    }
    kiln_artifact_read(&space->stored, artifact);
    const kiln_stage_plan *stage = stage_of(plan, unit);
    for (size_t i = 0; i < artifact->variables.count; i++) {
        kiln_declared *declared = &artifact->variables.items[i];
        if (!(declared->flags & KILN_AUTOMATIC) || !declared->slot_word)
            continue;
        declared->variable.slot = kiln_presence_of(stage, job->uses[i])->slot;
        if (stage->target == KILN_TARGET_VULKAN)
            memcpy(artifact->code.items + (size_t)declared->slot_word * 4, &declared->variable.slot,
                   4);
    }
    if (stage->target == KILN_TARGET_GLES)
        kiln_gles_fill_slots(artifact, &artifact->code);
    KILN_SORT(artifact->variables, compare_variables);
    return true;
}

static fingerprint fingerprint_of(const kiln_buffer *bytes) {
    return (fingerprint){kiln_buffer_digest(bytes), kiln_hash64(bytes->items, bytes->count),
                         (uint32_t)bytes->count};
}

static void take_prints(void *user, size_t unit, uint32_t worker) {
    const writer *self = user;
    workspace *space = &self->workspaces[worker];
    kiln_artifact artifact;
    if (!self->plan->units.items[unit].wanted || !load(self, space, (uint32_t)unit, &artifact))
        return;
    space->plain.count = 0;
    kiln_artifact_write_reflection(&artifact, KILN_PRESENT, &space->plain);
    self->prints[unit][KILN_CODE] = fingerprint_of(&artifact.code);
    self->prints[unit][KILN_REFLECTION] = fingerprint_of(&space->plain);
    if (artifact.code.count > KILN_MAX_BLOB_SIZE || space->plain.count > KILN_MAX_BLOB_SIZE) {
        kiln_error error;
        kiln_error_set(&error, KILN_ERROR_LIMIT, "%s gives a module of over %d MiB",
                       stage_of(self->plan, (uint32_t)unit)->source->path,
                       KILN_MAX_BLOB_SIZE >> 20);
        kiln_plan_stop(self->plan, &error);
    }
    kiln_artifact_free(&artifact);
}

static bool is_spirv(const writer *self, const blob *item) {
    return item->kind == KILN_CODE &&
           stage_of(self->plan, item->unit)->target == KILN_TARGET_VULKAN;
}

/* Appends a blob as zstd gets it. */
static void put_plain(const writer *self, workspace *space, const blob *item, kiln_buffer *out) {
    kiln_artifact artifact;
    if (!load(self, space, item->unit, &artifact))
        return;
    if (item->kind == KILN_REFLECTION)
        kiln_artifact_write_reflection(&artifact, KILN_PRESENT, out);
    else if (is_spirv(self, item))
        kiln_tokens_encode(&artifact, out);
    else
        kiln_put(out, artifact.code.items, artifact.code.count);
    kiln_artifact_free(&artifact);
}

static void close_group(writer *self, size_t first) {
    const size_t count = self->blobs.count - first;
    if (count < MIN_GROUP)
        return;
    KILN_PUSH(self->dictionaries, (dictionary){.first = first, .count = count});
    for (size_t i = first; i < self->blobs.count; i++)
        self->blobs.items[i].dictionary = (uint32_t)self->dictionaries.count;
}

/* Numbers the distinct blobs of one kind, in the order of the units, which is fixed. */
static void list_blobs(writer *self, uint32_t kind, kiln_blobs *out) {
    const kiln_plan *plan = self->plan;
    kiln_map seen = {0};
    size_t group = self->blobs.count;
    for (uint32_t unit = 0; unit < plan->units.count; unit++) {
        if (plan->units.items[unit].text == 0) {
            close_group(self, group);
            group = self->blobs.count;
        }
        if (!plan->units.items[unit].wanted)
            continue;
        const fingerprint *print = &self->prints[unit][kind];
        if ((out->of_unit[unit][kind] = kiln_map_add(&seen, print->digest, out->counts[kind])) <
            out->counts[kind])
            continue;
        out->counts[kind]++;
        out->module_bytes += kind == KILN_CODE ? print->size : 0;
        KILN_PUSH(self->blobs, (blob){unit, kind, 0});
    }
    close_group(self, group);
    kiln_map_free(&seen);
}

static uint32_t size_of(const writer *self, size_t index) {
    return self->prints[self->blobs.items[index].unit][self->blobs.items[index].kind].size;
}

static void make_dictionary(void *user, size_t index, uint32_t worker) {
    const writer *self = user;
    dictionary *own = &self->dictionaries.items[index];
    size_t largest = own->first;
    for (size_t i = own->first; i < own->first + own->count; i++)
        largest = size_of(self, i) > size_of(self, largest) ? i : largest;
    kiln_put64(&own->bytes, 0); /* so that zstd cannot take it for a dictionary of its own format */
    put_plain(self, &self->workspaces[worker], &self->blobs.items[largest], &own->bytes);
}

static void compress(void *user, size_t index, uint32_t worker) {
    const writer *self = user;
    workspace *space = &self->workspaces[worker];
    const blob *item = &self->blobs.items[self->batch_start + index];
    space->plain.count = 0;
    put_plain(self, space, item, &space->plain);
    if (!space->context)
        space->context = ZSTD_createCCtx();
    if (item->dictionary && item->dictionary != space->prepared_for) {
        const kiln_buffer *bytes = &self->dictionaries.items[item->dictionary - 1].bytes;
        ZSTD_freeCDict(space->prepared);
        space->prepared = ZSTD_createCDict(bytes->items, bytes->count, LEVEL);
        space->prepared_for = item->dictionary;
    }
    const size_t room = ZSTD_compressBound(space->plain.count);
    space->stored.count = 0;
    uint8_t *frame = kiln_extend(&space->stored, room);
    const size_t size =
        !space->context ? SIZE_MAX
        : item->dictionary
            ? ZSTD_compress_usingCDict(space->context, frame, room, space->plain.items,
                                       space->plain.count, space->prepared)
            : ZSTD_compressCCtx(space->context, frame, room, space->plain.items, space->plain.count,
                                LEVEL);
    self->batch[index].count = 0;
    if (ZSTD_isError(size))
        kiln_plan_stop(self->plan, &(kiln_error){KILN_ERROR_MEMORY, "cannot compress a module"});
    else
        kiln_put(&self->batch[index], frame, size);
}

static void add_record(kiln_blobs *out, kiln_buffer *body, const kiln_buffer *bytes,
                       fingerprint print, uint32_t coding) {
    kiln_put(body, bytes->items, bytes->count);
    kiln_put64(&out->records, body->count);
    kiln_put64(&out->records, print.hash);
    kiln_put32(&out->records, print.size);
    kiln_put32(&out->records, coding);
}

static void write_all(writer *self, kiln_blobs *out, kiln_buffer *body) {
    const uint32_t threads = self->plan->builder->threads;
    const size_t most = self->blobs.count < BATCH ? self->blobs.count : BATCH;
    kiln_parallel(threads, self->dictionaries.count, 8, make_dictionary, self);
    self->batch = kiln_new(most, sizeof *self->batch);
    for (; self->batch_start < self->blobs.count; self->batch_start += BATCH) {
        const size_t left = self->blobs.count - self->batch_start,
                     count = left < most ? left : most;
        kiln_parallel(threads, count, 64, compress, self);
        for (size_t i = 0; i < count; i++) {
            const blob *item = &self->blobs.items[self->batch_start + i];
            add_record(out, body, &self->batch[i], self->prints[item->unit][item->kind],
                       item->dictionary | (is_spirv(self, item) ? KILN_CODING_SPIRV : 0));
        }
    }
    for (size_t i = 0; i < most; i++)
        free(self->batch[i].items);
    free(self->batch);
    out->dictionary_count = (uint32_t)self->dictionaries.count;
    for (size_t i = 0; i < self->dictionaries.count; i++) {
        kiln_buffer *bytes = &self->dictionaries.items[i].bytes;
        add_record(out, body, bytes, fingerprint_of(bytes), 0);
        free(bytes->items);
    }
}

void kiln_blobs_write(kiln_plan *plan, kiln_blobs *blobs, kiln_buffer *body) {
    const uint32_t threads = plan->builder->threads;
    writer self = {.plan = plan,
                   .workspaces = kiln_new(threads, sizeof *self.workspaces),
                   .prints = kiln_new(plan->units.count, sizeof *self.prints)};
    *blobs = (kiln_blobs){.of_unit = kiln_new(plan->units.count, sizeof *blobs->of_unit)};
    kiln_parallel(threads, plan->units.count, 128, take_prints, &self);
    if (!plan->stopped) {
        list_blobs(&self, KILN_CODE, blobs);
        list_blobs(&self, KILN_REFLECTION, blobs);
        write_all(&self, blobs, body);
    }
    for (workspace *space = self.workspaces; space < self.workspaces + threads; space++) {
        free(space->stored.items);
        free(space->plain.items);
        ZSTD_freeCCtx(space->context);
        ZSTD_freeCDict(space->prepared);
    }
    free(self.workspaces);
    free(self.prints);
    free(self.blobs.items);
    free(self.dictionaries.items);
}
