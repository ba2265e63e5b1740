/* Timing a piece of code several times, apart from its preparation:
 *
 *     for (stopwatch watch = {.name = "kiln_something"}; stopwatch_again(&watch);) {
 *         prepare();
 *         TIMED(&watch, calls, work());
 *     }
 */
#ifndef KILN_BENCH_STOPWATCH_H
#define KILN_BENCH_STOPWATCH_H

#include "common/kiln.h"

enum {
    STOPWATCH_ROUNDS = 15
};

typedef struct stopwatch {
    const char *name;
    double ns[STOPWATCH_ROUNDS];
    double began_ms;
    uint32_t rounds;
} stopwatch;

/* After enough rounds, or time, it prints the name and the median, and returns false. */
bool stopwatch_again(stopwatch *watch);

#define TIMED(watch, units, ...)                                                                   \
    do {                                                                                           \
        const double started = host_now_ms();                                                      \
        __VA_ARGS__;                                                                               \
        (watch)->ns[(watch)->rounds++] = (host_now_ms() - started) * 1e6 / (double)(units);        \
    } while (0)

/* For work that can be repeated as it is: once for all `units`, or once for each `i` of `count`. */
#define TIME_ALL(what, units, ...)                                                                 \
    for (stopwatch watch = {.name = (what)}; stopwatch_again(&watch);)                             \
    TIMED(&watch, units, __VA_ARGS__)
#define TIME_EACH(what, count, ...)                                                                \
    TIME_ALL(what, count, for (uint32_t i = 0; i < (count); i++) __VA_ARGS__)

#endif
