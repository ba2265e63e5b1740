/* Threads, locks and the clock, on POSIX and Windows. C11's <threads.h> is missing on Apple
 * systems, and cannot set a stack size. */
#ifndef KILN_WARMUP_THREAD_H
#define KILN_WARMUP_THREAD_H

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
/* Laid out as SRWLOCK, CONDITION_VARIABLE and HANDLE, which keeps <windows.h> out of here. */
typedef void *kiln_mutex, *kiln_condition, *kiln_thread_handle;
typedef unsigned long kiln_thread_id;
#else
#include <pthread.h>
typedef pthread_mutex_t kiln_mutex;
typedef pthread_cond_t kiln_condition;
typedef pthread_t kiln_thread_handle, kiln_thread_id;
#endif

void kiln_mutex_init(kiln_mutex *mutex);
void kiln_mutex_destroy(kiln_mutex *mutex);
void kiln_lock(kiln_mutex *mutex);
void kiln_unlock(kiln_mutex *mutex);

void kiln_condition_init(kiln_condition *condition);
void kiln_condition_destroy(kiln_condition *condition);
void kiln_condition_signal(kiln_condition *condition);
void kiln_condition_broadcast(kiln_condition *condition);
/* May return early. INT64_MAX waits with no limit. */
void kiln_condition_wait(kiln_condition *condition, kiln_mutex *mutex, int64_t timeout_us);

typedef struct kiln_thread {
    void (*run)(void *argument);
    void *argument;
    kiln_thread_handle handle;
} kiln_thread;

/* Starts a background thread with a stack that is large enough for a driver's compiler. `thread`
 * must stay where it is until it is joined. */
bool kiln_thread_start(kiln_thread *thread);
void kiln_thread_join(kiln_thread *thread);

kiln_thread_id kiln_thread_current(void);
bool kiln_thread_is_current(kiln_thread_id id);

int64_t kiln_clock_us(void); /* monotonic */

#endif
