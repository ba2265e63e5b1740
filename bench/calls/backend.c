/* What a back end does at a load besides compiling, which bench/warmup times. */
#include "calls.h"

#include "portable/gpu.h"

#include <stdio.h>

static void add_states(gpu_device *g, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        char name[32];
        uint32_t state;
        snprintf(name, sizeof name, "state %u", i);
        const gpu_state desc = {.name = name, .constant = (float)i, .skip_priming = true};
        MUST(GPU_CALL(g, add_state, &desc, &state, &error));
    }
}

void time_backends(uint32_t states) {
    static const char *const names[] = {"vulkan", "webgpu", "gles"};
    for (uint32_t api = 0; api < HOST_COUNT(names); api++) {
        if (!gpu_find(names[api]))
            continue;
        gpu_device *g = gpu_find(names[api])->open(&(gpu_desc){0});
        char name[64];
        snprintf(name, sizeof name, "kiln_%s_create, destroy", names[api]);
        TIME_ALL(name, 1, MUST(GPU_CALL(g, start, &(gpu_warming){0}, &error)); GPU_DO(g, stop));
        snprintf(name, sizeof name, "kiln_%s_add_state", names[api]);
        for (stopwatch watch = {.name = name}; stopwatch_again(&watch);) {
            MUST(GPU_CALL(g, start, &(gpu_warming){0}, &error));
            TIMED(&watch, states, add_states(g, states));
            GPU_DO(g, stop);
        }
        gpu_close(g);
    }
}
