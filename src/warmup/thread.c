#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for SCHED_BATCH */
#include "warmup/thread.h"

enum {
    STACK_BYTES = 8 << 20,
    LONGEST_WAIT_US = 1000000
};

#ifdef _WIN32
#include <process.h>
#include <windows.h>

void kiln_mutex_init(kiln_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void kiln_mutex_destroy(kiln_mutex *mutex) {
    (void)mutex;
}

void kiln_lock(kiln_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void kiln_unlock(kiln_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void kiln_condition_init(kiln_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void kiln_condition_destroy(kiln_condition *condition) {
    (void)condition;
}

void kiln_condition_signal(kiln_condition *condition) {
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void kiln_condition_broadcast(kiln_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

void kiln_condition_wait(kiln_condition *condition, kiln_mutex *mutex, int64_t timeout_us) {
    const int64_t us = timeout_us < LONGEST_WAIT_US ? timeout_us : LONGEST_WAIT_US;
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)mutex,
                              timeout_us == INT64_MAX ? INFINITE : (DWORD)((us + 999) / 1000), 0);
}

static unsigned __stdcall enter(void *argument) {
    const kiln_thread *thread = argument;
    SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_BELOW_NORMAL);
    thread->run(thread->argument);
    return 0;
}

bool kiln_thread_start(kiln_thread *thread) {
    thread->handle = (void *)_beginthreadex(NULL, STACK_BYTES, enter, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle != NULL;
}

void kiln_thread_join(kiln_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

kiln_thread_id kiln_thread_current(void) {
    return GetCurrentThreadId();
}

bool kiln_thread_is_current(kiln_thread_id id) {
    return id == GetCurrentThreadId();
}

int64_t kiln_clock_us(void) {
    LARGE_INTEGER ticks, rate;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&rate);
    return ticks.QuadPart / rate.QuadPart * 1000000 +
           ticks.QuadPart % rate.QuadPart * 1000000 / rate.QuadPart;
}

#else
#include <sched.h>
#include <time.h>

void kiln_mutex_init(kiln_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

void kiln_mutex_destroy(kiln_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

void kiln_lock(kiln_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

void kiln_unlock(kiln_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

void kiln_condition_init(kiln_condition *condition) {
    pthread_cond_init(condition, NULL);
}

void kiln_condition_destroy(kiln_condition *condition) {
    pthread_cond_destroy(condition);
}

void kiln_condition_signal(kiln_condition *condition) {
    pthread_cond_signal(condition);
}

void kiln_condition_broadcast(kiln_condition *condition) {
    pthread_cond_broadcast(condition);
}

void kiln_condition_wait(kiln_condition *condition, kiln_mutex *mutex, int64_t timeout_us) {
    if (timeout_us == INT64_MAX) {
        pthread_cond_wait(condition, mutex);
        return;
    }
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    const int64_t ns =
        until.tv_nsec + 1000 * (timeout_us < LONGEST_WAIT_US ? timeout_us : LONGEST_WAIT_US);
    until.tv_sec += (time_t)(ns / 1000000000);
    until.tv_nsec = (long)(ns % 1000000000);
    pthread_cond_timedwait(condition, mutex, &until);
}

static void *enter(void *argument) {
    const kiln_thread *thread = argument;
#if defined(__linux__) && defined(SCHED_BATCH)
    /* A batch thread that wakes does not take the core from the frame that woke it. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
#endif
    thread->run(thread->argument);
    return NULL;
}

bool kiln_thread_start(kiln_thread *thread) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes))
        return false;
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const bool started = !pthread_create(&thread->handle, &attributes, enter, thread);
    pthread_attr_destroy(&attributes);
    return started;
}

void kiln_thread_join(kiln_thread *thread) {
    pthread_join(thread->handle, NULL);
}

kiln_thread_id kiln_thread_current(void) {
    return pthread_self();
}

bool kiln_thread_is_current(kiln_thread_id id) {
    return pthread_equal(id, pthread_self());
}

int64_t kiln_clock_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}
#endif
