#include "stopwatch.h"

#include <stdio.h>

enum {
    ENOUGH_MS = 300
};

bool stopwatch_again(stopwatch *watch) {
    if (!watch->rounds)
        watch->began_ms = host_now_ms();
    if (watch->rounds < 3 ||
        (watch->rounds < STOPWATCH_ROUNDS && host_now_ms() - watch->began_ms < ENOUGH_MS))
        return true;
    printf("%s\t%.1f\n", watch->name, host_quantile(watch->ns, watch->rounds, 0.5));
    return false;
}
