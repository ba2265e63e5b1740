/* The smallest job system: threads that call one function, once for each request. */
#ifndef KILN_WARMUP_POOL_H
#define KILN_WARMUP_POOL_H

#include <shaderkiln/core.h>

typedef struct kiln_pool kiln_pool;

kiln_pool *kiln_pool_create(const kiln_allocator *allocator, uint32_t thread_count,
                            void (*run)(void *job), void *job, kiln_error *error);

/* Serves the requests that are left, then joins the threads. Accepts NULL. */
void kiln_pool_destroy(kiln_pool *pool, const kiln_allocator *allocator);

void kiln_pool_request(kiln_pool *pool);

#endif
