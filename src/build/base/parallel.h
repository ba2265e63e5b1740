/* Running a loop on several threads. */
#ifndef KILN_BUILD_PARALLEL_H
#define KILN_BUILD_PARALLEL_H

#include <stddef.h>
#include <stdint.h>

/* `worker` is below the number of threads, and 0 on the calling thread. */
typedef void kiln_loop_body(void *user, size_t index, uint32_t worker);

/* Calls `body` for each index below `count`, handing them out in order. No thread is started for
 * less than `grain` indices, which should be about 100 microseconds of work. */
void kiln_parallel(uint32_t threads, size_t count, size_t grain, kiln_loop_body *body, void *user);

#endif
