#include "build/base/parallel.h"

#include "build/base/heap.h"

#include <stdatomic.h>
#include <uv.h>

typedef struct loop {
    kiln_loop_body *body;
    void *user;
    size_t count;
    atomic_size_t next;
    atomic_uint workers;
} loop;

static void work(loop *shared, uint32_t worker) {
    for (size_t index; (index = shared->next++) < shared->count;)
        shared->body(shared->user, index, worker);
}

static void start(void *argument) {
    loop *shared = argument;
    work(shared, ++shared->workers);
}

void kiln_parallel(uint32_t threads, size_t count, size_t grain, kiln_loop_body *body, void *user) {
    /* The compilers recurse as deep as a shader's expressions nest. */
    const uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, 16 << 20};
    loop shared = {.body = body, .user = user, .count = count};
    const size_t wanted = count / grain < threads ? count / grain : threads;
    uv_thread_t *helpers = kiln_new(wanted, sizeof *helpers);
    size_t started = 0;
    while (started + 1 < wanted &&
           !uv_thread_create_ex(&helpers[started], &options, start, &shared))
        started++;
    work(&shared, 0);
    while (started)
        uv_thread_join(&helpers[--started]);
    free(helpers);
}
