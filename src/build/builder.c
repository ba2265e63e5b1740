#include "build/builder.h"

#include "build/base/files.h"
#include "build/cache/remote.h"
#include "build/compile/glsl.h"
#include "build/compile/khronos.h"
#include "build/external/external.h"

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
    kiln_map_free(&builder->warmed);
    kiln_kept_free(&builder->kept);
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

bool kiln_builder_prepare(kiln_builder *builder, kiln_manifest *manifest, kiln_recipe *recipe,
                          kiln_error *error) {
    if (recipe->compiler)
        return kiln_external_prepare(recipe->compiler, manifest, error);
    uv_mutex_lock(&builder->lock);
    const bool ready = !(recipe->shader.targets >> KILN_TARGET_WEBGPU & 1) || builder->knows_wgpu ||
                       identify_wgpu(builder, error);
    uv_mutex_unlock(&builder->lock);
    return ready;
}

kiln_task kiln_task_for(const kiln_recipe *recipe, kiln_target target,
                        const kiln_stage_source *stage) {
    if (target == KILN_TARGET_WEBGPU)
        return (kiln_task){.target = target, .stage = stage->stage, .entry = stage->entry};
    const char *dot = strrchr(stage->path, '.');
    const uint32_t least = kiln_stage_needs_vulkan_1_2(stage->stage) ? 2 : 0;
    const uint32_t minor = recipe->vulkan_minor > least ? recipe->vulkan_minor : least;
    return (kiln_task){.target = target,
                       .stage = stage->stage,
                       .compiler = recipe->compiler,
                       .extension = dot && !strchr(dot, '/') ? dot : "",
                       .entry = *stage->entry ? stage->entry : "main",
                       .optimize = recipe->optimize,
                       .auto_bind = recipe->auto_bind,
                       .vulkan_minor = target == KILN_TARGET_VULKAN ? minor : 0,
                       .gles_minor = target == KILN_TARGET_GLES ? recipe->gles_minor : 0};
}

kiln_digest kiln_task_key(const kiln_builder *builder, const kiln_task *task) {
    const kiln_digest parts[] = {
        builder->identity,
        task->target == KILN_TARGET_WEBGPU ? builder->wgpu_identity : (kiln_digest){0},
        {task->target, task->stage},
        {task->optimize, task->auto_bind},
        {task->vulkan_minor, task->gles_minor},
        kiln_string_key(task->entry),
        task->compiler ? task->compiler->identity : (kiln_digest){0},
        task->compiler ? kiln_string_key(task->extension) : (kiln_digest){0},
        {task->by_arguments, 0},
        kiln_hash128(task->text, task->size)};
    return kiln_hash128(parts, sizeof parts);
}

void kiln_builder_warm(kiln_builder *builder, kiln_task task) {
    if (task.target == KILN_TARGET_WEBGPU || task.compiler)
        return;
    kiln_buffer version = {0};
    kiln_put(&version, task.text, task.size = strcspn(task.text, "\n"));
    task.text = kiln_text(&version);
    const kiln_digest key = kiln_task_key(builder, &task);
    uv_mutex_lock(&builder->lock);
    const bool warm = kiln_map_get(&builder->warmed, key) != KILN_NONE;
    uv_mutex_unlock(&builder->lock);
    if (!warm) {
        kiln_glsl_builtin(&task, "GL_ES", &(uint32_t){0});
        uv_mutex_lock(&builder->lock);
        kiln_map_add(&builder->warmed, key, 0);
        uv_mutex_unlock(&builder->lock);
    }
    free(version.items);
}

/* Nanoseconds. A compiler in this thread is timed by the thread, which other work cannot inflate.
 */
static uint64_t compiler_clock(const kiln_task *task) {
    return task->compiler ? uv_hrtime() : kiln_thread_ns();
}

static kiln_provenance fetch_or_compile(kiln_builder *builder, const kiln_task *task,
                                        kiln_digest key, kiln_buffer *stored, kiln_error *error) {
    if (stored->count && kiln_external_current(task, stored)) {
        kiln_cache_put(&builder->cache, key, stored);
        return KILN_FETCHED;
    }
    if (kiln_cache_get(&builder->cache, key, stored) && kiln_external_current(task, stored))
        return KILN_FOUND;
    stored->count = 0;
    kiln_artifact artifact = {0};
    bool ran = true;
    kiln_builder_warm(builder, *task); /* or the first text would seem the slowest */
    const uint64_t start = compiler_clock(task);
    if (task->compiler)
        kiln_external_compile(task, &artifact);
    else if (task->target == KILN_TARGET_WEBGPU)
        ran = kiln_wgsl_compile(builder->wgpu, task, &artifact, error);
    else
        kiln_glsl_compile(task, &artifact);
    artifact.microseconds = (compiler_clock(task) - start) / 1000;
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
    /* Arguments alone do not say what is compiled: another caller may have read other files. */
    const bool joined = !task->by_arguments && join_flight(builder, key, stored);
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

kiln_digest kiln_macro_key(const kiln_builder *builder, kiln_task task, const char *version,
                           const char *name) {
    task.text = version;
    task.size = strlen(version);
    const kiln_digest parts[] = {kiln_task_key(builder, &task), kiln_string_key(name)};
    return kiln_hash128(parts, sizeof parts);
}

bool kiln_macro_recall(kiln_builder *builder, kiln_digest key, bool *defined, uint32_t *value) {
    kiln_buffer answer = {0};
    const bool known = kiln_cache_get(&builder->cache, key, &answer);
    *defined = answer.count == 4;
    *value = *defined ? kiln_load32((const uint8_t *)answer.items) : 0;
    free(answer.items);
    return known;
}

void kiln_macro_remember(kiln_builder *builder, kiln_digest key, bool defined, uint32_t value) {
    kiln_buffer answer = {0};
    if (defined)
        kiln_put32(&answer, value);
    kiln_cache_put(&builder->cache, key, &answer);
    free(answer.items);
}

static bool ask_glslang(void *user, const kiln_expand_desc *desc, const char *version,
                        const char *name, uint32_t *value) {
    kiln_task task = kiln_task_for(desc->problems->recipe, desc->target, desc->stage);
    const kiln_digest key = kiln_macro_key(user, task, version, name);
    bool defined;
    task.text = version;
    if (!kiln_macro_recall(user, key, &defined, value)) {
        defined = kiln_glsl_builtin(&task, name, value);
        kiln_macro_remember(user, key, defined, *value);
    }
    return defined;
}

void kiln_builder_expand(kiln_builder *builder, kiln_expand_desc desc, kiln_texts *texts) {
    desc.builtin = ask_glslang;
    desc.user = builder;
    if (desc.problems->recipe->compiler)
        kiln_external_expand(builder, &desc, texts);
    else
        kiln_expand(&desc, texts);
}
