#include "build/builder.h"

#include "build/base/files.h"
#include "build/cache/remote.h"
#include "build/compile/glsl.h"
#include "build/compile/khronos.h"
#include "core/bytes.h"

enum {
    MAX_THREADS = 1024
};

typedef struct kiln_flight {
    kiln_digest key;
    const kiln_buffer *result; /* NULL until it lands */
    uint32_t waiting;
} kiln_flight;

kiln_builder *kiln_builder_create(const kiln_builder_desc *desc, kiln_error *error) {
    kiln_builder *builder = kiln_new(1, sizeof *builder);
    if ((desc->remote_cache && !kiln_remote_check_url(desc->remote_cache, error)) ||
        !kiln_cache_open(&builder->cache, desc, error)) {
        free(builder);
        return NULL;
    }
    builder->threads = desc->threads ? desc->threads : uv_available_parallelism();
    builder->threads = builder->threads < MAX_THREADS ? builder->threads : MAX_THREADS;
    builder->remote =
        desc->remote_cache ? kiln_arena_string(&builder->cache.arena, desc->remote_cache) : NULL;
    builder->remote_read_only = desc->remote_read_only;
    builder->wgpu = kiln_wgpu_create();
    const kiln_digest parts[] = {kiln_string_key(kiln_tool_identity),
                                 kiln_string_key(kiln_khronos_versions())};
    builder->identity = kiln_hash128(parts, sizeof parts);
    uv_mutex_init(&builder->lock);
    uv_cond_init(&builder->landed);
    return builder;
}

void kiln_builder_destroy(kiln_builder *builder) {
    if (!builder)
        return;
    kiln_wgpu_destroy(builder->wgpu);
    kiln_cache_close(&builder->cache);
    uv_cond_destroy(&builder->landed);
    uv_mutex_destroy(&builder->lock);
    free(builder->flights.items);
    free(builder);
}

bool kiln_cache_maintain(kiln_builder *builder, kiln_cache_action action, kiln_cache_stats *stats,
                         kiln_error *error) {
    return kiln_cache_sweep(&builder->cache, action, stats, error);
}

/* The library is known by its bytes, so that a build with nothing to validate need not load it. */
static bool identify_wgpu(kiln_builder *builder, kiln_error *error) {
    const char *path = kiln_wgpu_path();
    kiln_bytes library;
    kiln_error why = {.message = "this shaderkiln was built without wgpu-native"};
    if (!*path || !kiln_bytes_read(path, &library, &why)) {
        kiln_wgpu_missing(why.message, error);
        return false;
    }
    builder->wgpu_identity = kiln_hash128(library.data, library.size);
    kiln_bytes_free(&library);
    return builder->knows_wgpu = true;
}

bool kiln_builder_prepare(kiln_builder *builder, kiln_target target, kiln_error *error) {
    uv_mutex_lock(&builder->lock);
    const bool ready =
        target != KILN_TARGET_WEBGPU || builder->knows_wgpu || identify_wgpu(builder, error);
    uv_mutex_unlock(&builder->lock);
    return ready;
}

kiln_task kiln_task_for(const kiln_recipe *recipe, kiln_target target,
                        const kiln_stage_source *stage) {
    if (target == KILN_TARGET_WEBGPU)
        return (kiln_task){.target = target, .stage = stage->stage, .entry = stage->entry};
    return (kiln_task){.target = target,
                       .stage = stage->stage,
                       .entry = *stage->entry ? stage->entry : "main",
                       .optimize = recipe->optimize,
                       .auto_bind = recipe->auto_bind,
                       .vulkan_minor = target == KILN_TARGET_VULKAN ? recipe->vulkan_minor : 0,
                       .gles_minor = target == KILN_TARGET_GLES ? recipe->gles_minor : 0};
}

kiln_digest kiln_task_key(const kiln_builder *builder, const kiln_task *task) {
    const kiln_digest parts[] = {builder->identity,
                                 task->target == KILN_TARGET_WEBGPU ? builder->wgpu_identity
                                                                    : (kiln_digest){0},
                                 {task->target, task->stage},
                                 {task->optimize, task->auto_bind},
                                 {task->vulkan_minor, task->gles_minor},
                                 kiln_string_key(task->entry),
                                 kiln_hash128(task->text, task->size)};
    return kiln_hash128(parts, sizeof parts);
}

static kiln_provenance fetch_or_compile(kiln_builder *builder, const kiln_task *task,
                                        kiln_digest key, kiln_buffer *stored, kiln_error *error) {
    if (stored->count) {
        kiln_cache_put(&builder->cache, key, stored);
        return KILN_FETCHED;
    }
    if (kiln_cache_get(&builder->cache, key, stored))
        return KILN_FOUND;
    kiln_artifact artifact = {0};
    bool ran = true;
    if (task->target == KILN_TARGET_WEBGPU)
        ran = kiln_wgsl_compile(builder->wgpu, task, &artifact, error);
    else
        kiln_glsl_compile(task, &artifact);
    if (ran)
        kiln_artifact_write(&artifact, stored);
    if (ran && kiln_artifact_keepable(stored))
        kiln_cache_put(&builder->cache, key, stored);
    kiln_artifact_free(&artifact);
    return ran ? KILN_COMPILED : KILN_NO_COMPILER;
}

/* With the lock held: waits for another thread that has the key in hand, and copies its result. */
static bool join_flight(kiln_builder *builder, kiln_digest key, kiln_buffer *stored) {
    for (size_t i = 0; i < builder->flights.count; i++) {
        kiln_flight *flight = builder->flights.items[i];
        if (!kiln_digest_equal(flight->key, key))
            continue;
        for (flight->waiting++; !flight->result;)
            uv_cond_wait(&builder->landed, &builder->lock);
        stored->count = 0;
        kiln_put(stored, flight->result->items, flight->result->count);
        flight->waiting--;
        uv_cond_broadcast(&builder->landed);
        return stored->count > 0;
    }
    return false;
}

kiln_provenance kiln_builder_obtain(kiln_builder *builder, const kiln_task *task, kiln_digest key,
                                    kiln_buffer *stored, kiln_error *error) {
    kiln_flight flight = {.key = key};
    uv_mutex_lock(&builder->lock);
    const bool joined = join_flight(builder, key, stored);
    if (!joined)
        KILN_PUSH(builder->flights, &flight);
    uv_mutex_unlock(&builder->lock);
    if (joined)
        return KILN_FOUND;

    const kiln_provenance outcome = fetch_or_compile(builder, task, key, stored, error);

    uv_mutex_lock(&builder->lock);
    flight.result = stored;
    while (flight.waiting) {
        uv_cond_broadcast(&builder->landed);
        uv_cond_wait(&builder->landed, &builder->lock);
    }
    size_t at = 0;
    while (builder->flights.items[at] != &flight)
        at++;
    builder->flights.items[at] = builder->flights.items[--builder->flights.count];
    uv_mutex_unlock(&builder->lock);
    return outcome;
}

/* Answers are cached too, so that a build with nothing to compile does not start the compiler. */
bool kiln_builder_builtin(void *user, const kiln_expand_desc *desc, const char *version,
                          const char *name, uint32_t *value) {
    kiln_builder *builder = user;
    kiln_task task = kiln_task_for(desc->problems->recipe, desc->target, desc->stage);
    task.text = version;
    task.size = strlen(version);
    const kiln_digest parts[] = {kiln_task_key(builder, &task), kiln_string_key(name)};
    const kiln_digest key = kiln_hash128(parts, sizeof parts);
    kiln_buffer answer = {0};
    if (!kiln_cache_get(&builder->cache, key, &answer)) {
        if (kiln_glsl_builtin(&task, name, value))
            kiln_put32(&answer, *value);
        kiln_cache_put(&builder->cache, key, &answer);
    }
    const bool defined = answer.count == 4;
    *value = defined ? kiln_load32((const uint8_t *)answer.items) : 0;
    free(answer.items);
    return defined;
}
