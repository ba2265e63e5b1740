/* The back end's life, and the table that warm-up calls. */
#include "backend/gles/backend.h"

#include "backend/shared/storage.h"
#include "core/error.h"
#include "core/memory.h"

#include <string.h>

enum {
    QUICK_US = 2000
};

/* Asks the host and the driver, and remembers a yes. */
static bool is_lost(kiln_gles *gles) {
    const kiln_gles_desc *desc = &gles->desc;
    gles->lost = gles->lost || (desc->is_lost && desc->is_lost(desc->user)) ||
                 (gles->gl.GetGraphicsResetStatus && gles->gl.GetGraphicsResetStatus());
    return gles->lost;
}

void kiln_gles_lose(kiln_gles *gles) {
    gles->lost = true;
}

/* ---- Pipelines ---- */

static void destroy_pipeline(kiln_gles *gles, kiln_gles_pipeline *pipeline) {
    kiln_list_remove(&pipeline->link);
    if (pipeline->fence && !gles->lost)
        gles->gl.DeleteSync(pipeline->fence);
    kiln_gles_release_program(gles, pipeline->program);
    kiln_release(&gles->desc.allocator, pipeline->failure, 1, sizeof *pipeline->failure);
    kiln_release(&gles->desc.allocator, pipeline, 1, sizeof *pipeline);
}

/* With an empty program of its own. Any thread. */
static kiln_gles_pipeline *create_pipeline(kiln_gles *gles, uint32_t state_id, kiln_error *error) {
    const kiln_allocator *allocator = &gles->desc.allocator;
    const kiln_gles_state *state = kiln_states_at(&gles->states, state_id, error);
    if (!state)
        return NULL;
    kiln_gles_pipeline *pipeline = kiln_allocate_zeroed(allocator, 1, sizeof *pipeline, error);
    if (!pipeline)
        return NULL;
    kiln_list_init(&pipeline->link);
    pipeline->state = state;
    pipeline->program = kiln_allocate_zeroed(allocator, 1, sizeof *pipeline->program, error);
    if (!pipeline->program) {
        destroy_pipeline(gles, pipeline);
        return NULL;
    }
    pipeline->program->references = 1;
    return pipeline;
}

uint32_t kiln_gles_program(kiln_pipeline pipeline) {
    return pipeline.handle ? kiln_gles_pipeline_at(pipeline.handle)->program->name : 0;
}

bool kiln_gles_wrap(kiln_gles *gles, uint32_t program, uint32_t state, kiln_pipeline *pipeline,
                    kiln_error *error) {
    GLint linked = GL_FALSE;
    if (!gles->lost && gles->gl.IsProgram(program))
        gles->gl.GetProgramiv(program, GL_LINK_STATUS, &linked);
    if (!linked)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "%u is not a linked program", program);
    kiln_gles_pipeline *made = create_pipeline(gles, state, error);
    if (!made)
        return false;
    *made->program = (kiln_gles_program_object){.references = 1,
                                                .phase = KILN_PROGRAM_LINKED,
                                                .name = program,
                                                .borrowed = true,
                                                .locations = made->state->locations,
                                                .base_instance_location = -1};
    kiln_list_append(&gles->wrapped, &made->link);
    *pipeline = (kiln_pipeline){(uintptr_t)made, 0};
    return true;
}

/* ---- The table ---- */

static kiln_outcome compile(void *user, const kiln_request *request, kiln_compiled *compiled,
                            kiln_error *error) {
    kiln_gles *gles = user;
    kiln_gles_pipeline *pipeline = create_pipeline(gles, request->state, error);
    if (!pipeline)
        return KILN_OUTCOME_FAILED;
    if (!kiln_gles_gather(gles, request, pipeline->state, pipeline->program, error)) {
        destroy_pipeline(gles, pipeline);
        return KILN_OUTCOME_FAILED;
    }
    *compiled = (kiln_compiled){
        .pipeline.handle = (uintptr_t)pipeline, .object = pipeline, .needs_priming = true};
    return KILN_OUTCOME_DONE;
}

/* Whatever seemed to succeed or fail, a lost context is the real outcome. */
static kiln_outcome unless_lost(kiln_gles *gles, kiln_outcome outcome, kiln_error *error) {
    if (!is_lost(gles))
        return outcome;
    kiln_error_set(error, KILN_ERROR_BACKEND, "the OpenGL ES context is gone");
    return KILN_OUTCOME_DEVICE_LOST;
}

static kiln_outcome prime(void *user, kiln_compiled *compiled, kiln_error *error) {
    kiln_gles *gles = user;
    kiln_gles_pipeline *pipeline = compiled->object;
    pipeline->started = true;
    gles->stats.pipelines++;
    bool started = !is_lost(gles) && kiln_gles_start_link(gles, pipeline, error);
    if (started && kiln_gles_link_is_complete(gles, pipeline->program))
        started = kiln_gles_link_and_prime(gles, pipeline, error);
    else if (started)
        kiln_list_append(&gles->linking, &pipeline->link);
    return unless_lost(gles, started ? KILN_OUTCOME_DONE : KILN_OUTCOME_FAILED, error);
}

/* Primes a pipeline whose link was not complete at once, and keeps the result for its poll. */
static void catch_up(kiln_gles *gles, kiln_gles_pipeline *pipeline) {
    const int64_t start = kiln_clock_us();
    kiln_error error = {0};
    kiln_list_remove(&pipeline->link);
    pipeline->failed = !kiln_gles_link_and_prime(gles, pipeline, &error);
    pipeline->spent_us = kiln_clock_us() - start;
    if (pipeline->failed)
        pipeline->failure = kiln_allocate(&gles->desc.allocator, 1, sizeof error, NULL);
    if (pipeline->failure)
        *pipeline->failure = error;
}

/* WebGL signals a fence only between turns of the event loop, so there it cannot be waited for. */
static bool has_passed(const kiln_gles_calls *gl, GLsync fence, int64_t timeout_us) {
    const GLuint64 ns = timeout_us < INT64_MAX / 1000 ? (GLuint64)timeout_us * 1000 : INT64_MAX;
    GLint status = GL_SIGNALED;
    if (!gl->webgl)
        return gl->ClientWaitSync(fence, 0, ns) != GL_TIMEOUT_EXPIRED;
    if (timeout_us)
        gl->Finish();
    else
        gl->GetSynciv(fence, GL_SYNC_STATUS, 1, NULL, &status);
    return status != GL_UNSIGNALED;
}

static bool has_drawn(const kiln_gles_calls *gl, kiln_gles_pipeline *pipeline, int64_t timeout_us) {
    if (!pipeline->fence)
        return true;
    if (!has_passed(gl, pipeline->fence, timeout_us))
        return false;
    gl->DeleteSync(pipeline->fence);
    pipeline->fence = NULL;
    return true;
}

/* Warm-up asks only after the oldest. While it goes quickly, the complete links behind that one get
 * their draws as well, which the budget has paid for, so that their fences pass together. */
static void catch_up_with_driver(kiln_gles *gles) {
    for (const int64_t start = kiln_clock_us(); kiln_clock_us() - start < QUICK_US;) {
        kiln_gles_pipeline *next = KILN_FIRST(&gles->linking, kiln_gles_pipeline, link);
        if (!next || !kiln_gles_link_is_complete(gles, next->program))
            return;
        catch_up(gles, next);
    }
}

static kiln_outcome advance(kiln_gles *gles, kiln_compiled *compiled, int64_t timeout_us,
                            kiln_error *error) {
    kiln_gles_pipeline *pipeline = compiled->object;
    const bool linking = !kiln_list_empty(&pipeline->link);
    if (linking && !timeout_us) {
        /* Even if it is through now, a catalog's first frame should not be the one that paid. */
        catch_up_with_driver(gles);
        return KILN_OUTCOME_PENDING;
    }
    if (linking)
        catch_up(gles, pipeline);
    compiled->prime_us = (uint32_t)pipeline->spent_us;
    if (pipeline->failure)
        *error = *pipeline->failure;
    else if (pipeline->failed)
        kiln_error_set(error, KILN_ERROR_MEMORY, "it failed, and there was no memory to say why");
    if (pipeline->failed)
        return KILN_OUTCOME_FAILED;
    return has_drawn(&gles->gl, pipeline, timeout_us) ? KILN_OUTCOME_DONE : KILN_OUTCOME_PENDING;
}

static kiln_outcome poll(void *user, kiln_compiled *compiled, int64_t timeout_us,
                         kiln_error *error) {
    const kiln_outcome outcome =
        is_lost(user) ? KILN_OUTCOME_FAILED : advance(user, compiled, timeout_us, error);
    return unless_lost(user, outcome, error);
}

static void release(void *user, const kiln_compiled *compiled) {
    kiln_gles *gles = user;
    kiln_gles_pipeline *pipeline = compiled->object;
    gles->stats.pipelines -= pipeline->started;
    destroy_pipeline(gles, pipeline);
}

static const char *state_name(void *user, uint32_t state) {
    return kiln_states_name(&((kiln_gles *)user)->states, state);
}

/* ---- Creation and destruction ---- */

static uint64_t hash_string(const kiln_gles_calls *gl, GLenum name) {
    const char *text = (const char *)gl->GetString(name);
    return text ? kiln_hash64(text, strlen(text)) : 0;
}

static uint32_t point_limit(const kiln_gles_calls *gl, GLenum name) {
    const uint32_t limit = (uint32_t)kiln_gles_get(gl, name);
    return limit < KILN_GLES_MAX_POINTS ? limit : KILN_GLES_MAX_POINTS;
}

static void inspect_context(kiln_gles *gles) {
    kiln_gles_calls *gl = &gles->gl;
    gles->renderer = hash_string(gl, GL_RENDERER);
    const uint64_t words[] = {gles->renderer, hash_string(gl, GL_VENDOR),
                              hash_string(gl, GL_VERSION), sizeof(void *)};
    gles->backend.identity = kiln_hash64(words, sizeof words);
    gles->blocks.limit = point_limit(gl, GL_MAX_UNIFORM_BUFFER_BINDINGS);
    gles->units.limit = point_limit(gl, GL_MAX_COMBINED_TEXTURE_IMAGE_UNITS);
    if (gl->features & KILN_GLES_BINARIES &&
        kiln_gles_get(gl, GL_NUM_PROGRAM_BINARY_FORMATS) <= KILN_GLES_MAX_FORMATS)
        gl->GetIntegerv(GL_PROGRAM_BINARY_FORMATS, gles->binary_formats);
    else
        gl->features &= ~(uint32_t)KILN_GLES_BINARIES;
    gles->stats.features = gl->features;
}

kiln_gles *kiln_gles_create(const kiln_gles_desc *desc, kiln_error *error) {
    if (!desc || !desc->get_proc_address) {
        kiln_error_set(error, KILN_ERROR_ARGUMENT, "the OpenGL ES back end needs get_proc_address");
        return NULL;
    }
    kiln_gles *gles = kiln_allocate_zeroed(&desc->allocator, 1, sizeof *gles, error);
    if (!gles)
        return NULL;
    gles->desc = *desc;
    gles->backend = (kiln_backend){.user = gles,
                                   .target = KILN_TARGET_GLES,
                                   .owner_releases = true,
                                   .state_name = state_name,
                                   .compile = compile,
                                   .prime = prime,
                                   .poll = poll,
                                   .release = release,
                                   .save = kiln_gles_save_binaries};
    kiln_states_init(&gles->states, &gles->desc.allocator, sizeof(kiln_gles_state));
    kiln_mutex_init(&gles->mutex);
    kiln_list_init(&gles->unsaved);
    kiln_list_init(&gles->linking);
    kiln_list_init(&gles->wrapped);
    if (!kiln_storage_copy(&gles->backend.storage, &desc->storage, &desc->allocator, error) ||
        !kiln_gles_load(&gles->gl, desc, error)) {
        gles->lost = true;
        kiln_gles_destroy(gles);
        return NULL;
    }
    inspect_context(gles);
    return gles;
}

void kiln_gles_destroy(kiln_gles *gles) {
    if (!gles)
        return;
    const kiln_allocator allocator = gles->desc.allocator;
    kiln_gles_save_binaries(gles, NULL);
    kiln_gles_drop_binaries(gles);
    for (kiln_link *at = gles->wrapped.next, *next; at != &gles->wrapped; at = next) {
        next = at->next;
        destroy_pipeline(gles, KILN_CONTAINER(at, kiln_gles_pipeline, link));
    }
    kiln_gles_release_targets(gles);
    if (!gles->lost)
        gles->gl.DeleteBuffers(3, (const GLuint[]){gles->zeros, gles->scratch, gles->indirect});
    kiln_map_release(&gles->programs, &allocator);
    kiln_states_release(&gles->states);
    kiln_storage_release(&gles->backend.storage, &allocator);
    kiln_mutex_destroy(&gles->mutex);
    kiln_release(&allocator, gles, 1, sizeof *gles);
}

const kiln_backend *kiln_gles_backend(const kiln_gles *gles) {
    return gles ? &gles->backend : NULL;
}

kiln_gles_stats kiln_gles_describe(const kiln_gles *gles) {
    return gles->stats;
}
