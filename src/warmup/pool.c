#include "warmup/pool.h"

#include "core/error.h"
#include "core/memory.h"
#include "warmup/thread.h"

struct kiln_pool {
    kiln_mutex mutex;
    kiln_condition wake;
    void (*run)(void *job);
    void *job;
    uint32_t requests, capacity, started;
    bool closing;
    kiln_thread threads[];
};

static size_t pool_size(uint32_t thread_count) {
    return sizeof(kiln_pool) + thread_count * sizeof(kiln_thread);
}

static void serve(void *argument) {
    kiln_pool *pool = argument;
    kiln_lock(&pool->mutex);
    while (pool->requests || !pool->closing) {
        if (!pool->requests) {
            kiln_condition_wait(&pool->wake, &pool->mutex, INT64_MAX);
            continue;
        }
        pool->requests--;
        kiln_unlock(&pool->mutex);
        pool->run(pool->job);
        kiln_lock(&pool->mutex);
    }
    kiln_unlock(&pool->mutex);
}

kiln_pool *kiln_pool_create(const kiln_allocator *allocator, uint32_t thread_count,
                            void (*run)(void *job), void *job, kiln_error *error) {
    kiln_pool *pool = kiln_allocate_zeroed(allocator, 1, pool_size(thread_count), error);
    if (!pool)
        return NULL;
    kiln_mutex_init(&pool->mutex);
    kiln_condition_init(&pool->wake);
    pool->run = run;
    pool->job = job;
    pool->capacity = thread_count;
    for (; pool->started < thread_count; pool->started++) {
        pool->threads[pool->started] = (kiln_thread){.run = serve, .argument = pool};
        if (!kiln_thread_start(&pool->threads[pool->started])) {
            kiln_error_set(error, KILN_ERROR_UNSUPPORTED,
                           "the system started only %u of %u threads; ask for fewer workers",
                           pool->started, thread_count);
            kiln_pool_destroy(pool, allocator);
            return NULL;
        }
    }
    return pool;
}

void kiln_pool_destroy(kiln_pool *pool, const kiln_allocator *allocator) {
    if (!pool)
        return;
    kiln_lock(&pool->mutex);
    pool->closing = true;
    kiln_unlock(&pool->mutex);
    kiln_condition_broadcast(&pool->wake);
    for (uint32_t i = 0; i < pool->started; i++)
        kiln_thread_join(&pool->threads[i]);
    kiln_condition_destroy(&pool->wake);
    kiln_mutex_destroy(&pool->mutex);
    kiln_release(allocator, pool, 1, pool_size(pool->capacity));
}

void kiln_pool_request(kiln_pool *pool) {
    kiln_lock(&pool->mutex);
    pool->requests++;
    kiln_unlock(&pool->mutex);
    kiln_condition_signal(&pool->wake);
}
