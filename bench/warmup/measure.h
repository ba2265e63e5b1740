/* One measurement of each contender. None cleans up, so each needs a process of its own. */
#ifndef KILN_BENCH_WARMUP_MEASURE_H
#define KILN_BENCH_WARMUP_MEASURE_H

#include "scene.h"

enum {
    MET_A_FRAME = 8 /* pipelines, when compiling on first use */
};

typedef struct options {
    const char *pack, *folder;
    uint32_t repeats, variants, threads;
    kiln_choice libraries;
    bool with_cache, by_variant;
} options;

typedef struct result {
    double ms; /* the measurement's main figure */
    double open_ms, refined_ms, worst_ms, first_ms, steady_ms, owner_us;
    uint32_t items, frames, long_frames, mixed_frames, misses;
    bool has_libraries;
    kiln_vulkan_stats stats;
    char device[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
} result;

typedef void measurement(scene *s, const options *how, result *out);

measurement measure_wait, measure_frames;    /* shaderkiln */
measurement measure_pool, measure_first_use; /* their baselines */
measurement measure_nothing;                 /* to learn what the device is */

#endif
