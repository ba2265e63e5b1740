/* The back end's life, and the table that warm-up calls. */
#include "backend/webgpu/backend.h"

#include "backend/shared/storage.h"
#include "core/error.h"
#include "core/memory.h"

#ifdef KILN_FOR_WGPU_NATIVE
#define HAS_ASYNCHRONOUS_CALLS false
#else
#define HAS_ASYNCHRONOUS_CALLS true
#endif

void kiln_webgpu_lose(kiln_webgpu *webgpu) {
    kiln_lock(&webgpu->mutex);
    webgpu->lost = true;
    kiln_unlock(&webgpu->mutex);
}

static bool is_lost(kiln_webgpu *webgpu, kiln_error *error) {
    kiln_lock(&webgpu->mutex);
    const bool lost = webgpu->lost;
    kiln_unlock(&webgpu->mutex);
    if (lost)
        kiln_error_set(error, KILN_ERROR_BACKEND, "WebGPU called the device's lost callback");
    return lost;
}

/* ---- Objects ---- */

static void end_work(kiln_webgpu_object *object) {
    const kiln_allocator *allocator = &object->webgpu->desc.allocator;
    kiln_webgpu_work *work = object->work;
    if (!work)
        return;
    if (work->commands)
        wgpuCommandBufferRelease(work->commands);
    for (int i = 0; i < 2; i++)
        kiln_release(allocator, work->stages[i].text, work->stages[i].size, 1);
    kiln_release(allocator, work, 1, sizeof *work);
    object->work = NULL;
}

static void destroy_object(kiln_webgpu_object *object) {
    kiln_webgpu *webgpu = object->webgpu;
    end_work(object);
    kiln_webgpu_release_pipeline(object, object->pipeline);
    kiln_release(&webgpu->desc.allocator, object, 1, sizeof *object);
}

static bool is_awaited(const kiln_webgpu_object *object) {
    kiln_lock(&object->webgpu->mutex);
    const bool awaited = object->work && object->work->awaited;
    kiln_unlock(&object->webgpu->mutex);
    return awaited;
}

static void discard(kiln_webgpu_object *object) {
    if (!is_awaited(object)) {
        destroy_object(object);
        return;
    }
    kiln_lock(&object->webgpu->mutex);
    kiln_list_append(&object->webgpu->abandoned, &object->link);
    kiln_unlock(&object->webgpu->mutex);
}

/* Callbacks come roughly in order, so this stops at the first that has not. */
static void sweep(kiln_webgpu *webgpu) {
    for (;;) {
        kiln_lock(&webgpu->mutex);
        kiln_webgpu_object *object = KILN_FIRST(&webgpu->abandoned, kiln_webgpu_object, link);
        const bool answered = object && !object->work->awaited;
        if (answered)
            kiln_list_remove(&object->link);
        kiln_unlock(&webgpu->mutex);
        if (!answered)
            return;
        destroy_object(object);
    }
}

static bool needs_draw(const kiln_webgpu_object *object) {
    return object->webgpu->stats.primes && !object->state->skip_priming;
}

static void count_pipelines(kiln_webgpu *webgpu, int change) {
    kiln_lock(&webgpu->mutex);
    webgpu->stats.pipelines += (uint32_t)change;
    kiln_unlock(&webgpu->mutex);
}

/* ---- The table ---- */

/* On the owning thread, where they nest inside any scope of the host's. */
static void make_in_scopes(kiln_webgpu_object *object, bool asynchronous) {
    kiln_webgpu_open_scopes(object);
    void *pipeline = kiln_webgpu_make(object, object->webgpu->desc.device, asynchronous);
    if (!asynchronous)
        object->pipeline = pipeline;
    kiln_webgpu_close_scopes(object);
}

static bool build(kiln_webgpu_object *object, const kiln_request *request, kiln_error *error) {
    kiln_webgpu *webgpu = object->webgpu;
    object->state = kiln_states_at(&webgpu->states, request->state, error);
    if (!object->state)
        return false;
    object->work = kiln_allocate_zeroed(&webgpu->desc.allocator, 1, sizeof *object->work, error);
    if (!object->work || !kiln_webgpu_gather(object, request, error))
        return false;
    if (webgpu->stats.asynchronous)
        return true;
    object->work->next = KILN_STEP_RECORD;
    if (request->worker == 0)
        make_in_scopes(object, false);
    else if (kiln_webgpu_rehearse(object) && !is_lost(webgpu, error))
        object->pipeline = kiln_webgpu_make(object, webgpu->desc.device, false);
    if (is_awaited(object))
        return true;
    if (object->work->failure.code) {
        *error = object->work->failure;
        return false;
    }
    if (!needs_draw(object))
        end_work(object);
    return true;
}

static kiln_outcome compile(void *user, const kiln_request *request, kiln_compiled *compiled,
                            kiln_error *error) {
    kiln_webgpu *webgpu = user;
    kiln_webgpu_object *object =
        kiln_allocate_zeroed(&webgpu->desc.allocator, 1, sizeof *object, error);
    if (!object)
        return KILN_OUTCOME_FAILED;
    object->webgpu = webgpu;
    kiln_list_init(&object->link);
    const bool built = build(object, request, error), lost = is_lost(webgpu, error);
    if (!built || lost) {
        discard(object);
        return lost ? KILN_OUTCOME_DEVICE_LOST : KILN_OUTCOME_FAILED;
    }
    *compiled = (kiln_compiled){.pipeline.handle = KILN_WEBGPU_HANDLE(object->pipeline),
                                .object = object,
                                .needs_priming = object->work != NULL};
    count_pipelines(webgpu, 1);
    return KILN_OUTCOME_DONE;
}

/* Takes each step whose predecessor has been answered. The draw is submitted only once it is known
 * to be valid, since wgpu-native panics on an invalid command buffer. */
static kiln_outcome advance(kiln_webgpu_object *object, kiln_error *error) {
    kiln_webgpu_work *work = object->work;
    for (; !is_lost(object->webgpu, error); work->next++) {
        if (is_awaited(object))
            return KILN_OUTCOME_PENDING;
        if (work->failure.code) {
            kiln_error_set(error, work->failure.code, "%s%s",
                           work->commands ? "in the priming draw: " : "", work->failure.message);
            return KILN_OUTCOME_FAILED;
        }
        if (work->next == KILN_STEP_CREATE) {
            make_in_scopes(object, true);
        } else if (work->next == KILN_STEP_DONE || !needs_draw(object)) {
            return KILN_OUTCOME_DONE;
        } else if (work->next == KILN_STEP_RECORD) {
            kiln_webgpu_record_priming(object);
        } else {
            kiln_webgpu_submit_priming(object);
        }
    }
    return KILN_OUTCOME_DEVICE_LOST;
}

static kiln_outcome prime(void *user, kiln_compiled *compiled, kiln_error *error) {
    sweep(user);
    const kiln_outcome outcome = advance(compiled->object, error);
    return outcome == KILN_OUTCOME_PENDING ? KILN_OUTCOME_DONE : outcome;
}

static kiln_outcome poll(void *user, kiln_compiled *compiled, int64_t timeout_us,
                         kiln_error *error) {
    kiln_webgpu_object *object = compiled->object;
    const int64_t start = kiln_clock_us();
    kiln_outcome outcome = advance(object, error);
    for (int64_t nap = 0; outcome == KILN_OUTCOME_PENDING;) {
        kiln_webgpu_listen(user, nap);
        outcome = advance(object, error);
        nap = timeout_us - (kiln_clock_us() - start);
        if (nap <= 0)
            break;
    }
    if (outcome == KILN_OUTCOME_DONE) {
        compiled->pipeline.handle = KILN_WEBGPU_HANDLE(object->pipeline);
        compiled->prime_us = (uint32_t)object->work->took_us;
        end_work(object);
    }
    return outcome;
}

static void release(void *user, const kiln_compiled *compiled) {
    count_pipelines(user, -1);
    discard(compiled->object);
}

static const char *state_name(void *user, uint32_t state) {
    return kiln_states_name(&((kiln_webgpu *)user)->states, state);
}

/* ---- Creation and destruction ---- */

static uint64_t hash_view(WGPUStringView text) {
    return kiln_hash64(text.data ? text.data : "", kiln_webgpu_length(text));
}

static void inspect_adapter(kiln_webgpu *webgpu) {
    const kiln_webgpu_desc *desc = &webgpu->desc;
    WGPUAdapterInfo info = {0};
    wgpuAdapterGetInfo(desc->adapter, &info);
    const uint64_t words[] = {info.vendorID, info.deviceID, info.backendType,
                              hash_view(info.device), hash_view(info.description)};
    webgpu->backend.identity = kiln_hash64(words, sizeof words);
    webgpu->stats.asynchronous = kiln_chosen(desc->asynchronous, HAS_ASYNCHRONOUS_CALLS);
    webgpu->backend.owner_releases = webgpu->stats.asynchronous;
    webgpu->stats.primes = kiln_chosen(desc->priming, info.adapterType == WGPUAdapterType_CPU);
    wgpuAdapterInfoFreeMembers(info);
}

kiln_webgpu *kiln_webgpu_create(const kiln_webgpu_desc *desc, kiln_error *error) {
    if (!desc || !desc->instance || !desc->adapter || !desc->device) {
        kiln_error_set(error, KILN_ERROR_ARGUMENT,
                       "the WebGPU back end needs instance, adapter and device");
        return NULL;
    }
    kiln_webgpu *webgpu = kiln_allocate_zeroed(&desc->allocator, 1, sizeof *webgpu, error);
    if (!webgpu)
        return NULL;
    webgpu->desc = *desc;
    webgpu->backend = (kiln_backend){.user = webgpu,
                                     .target = KILN_TARGET_WEBGPU,
                                     .state_name = state_name,
                                     .compile = compile,
                                     .prime = prime,
                                     .poll = poll,
                                     .release = release};
    kiln_states_init(&webgpu->states, &webgpu->desc.allocator, sizeof(kiln_webgpu_state));
    kiln_mutex_init(&webgpu->mutex);
    kiln_condition_init(&webgpu->answered);
    kiln_list_init(&webgpu->rehearsing);
    kiln_list_init(&webgpu->abandoned);
    webgpu->queue = wgpuDeviceGetQueue(desc->device);
    inspect_adapter(webgpu);
    if (kiln_storage_copy(&webgpu->backend.storage, &desc->storage, &desc->allocator, error) &&
        (webgpu->stats.asynchronous || kiln_webgpu_hire_understudy(webgpu, error)))
        return webgpu;
    kiln_webgpu_destroy(webgpu);
    return NULL;
}

void kiln_webgpu_destroy(kiln_webgpu *webgpu) {
    if (!webgpu)
        return;
    const kiln_allocator allocator = webgpu->desc.allocator;
    while (!kiln_list_empty(&webgpu->abandoned)) {
        kiln_webgpu_listen(webgpu, INT64_MAX);
        sweep(webgpu);
    }
    if (webgpu->understudy)
        wgpuDeviceRelease(webgpu->understudy);
    wgpuQueueRelease(webgpu->queue);
    kiln_states_release(&webgpu->states);
    kiln_storage_release(&webgpu->backend.storage, &allocator);
    kiln_condition_destroy(&webgpu->answered);
    kiln_mutex_destroy(&webgpu->mutex);
    kiln_release(&allocator, webgpu, 1, sizeof *webgpu);
}

const kiln_backend *kiln_webgpu_backend(const kiln_webgpu *webgpu) {
    return webgpu ? &webgpu->backend : NULL;
}

kiln_webgpu_stats kiln_webgpu_describe(kiln_webgpu *webgpu) {
    kiln_lock(&webgpu->mutex);
    const kiln_webgpu_stats stats = webgpu->stats;
    kiln_unlock(&webgpu->mutex);
    return stats;
}
