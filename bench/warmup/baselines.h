/* What renderers do without shaderkiln, in plain Vulkan. */
#ifndef KILN_BENCH_WARMUP_BASELINES_H
#define KILN_BENCH_WARMUP_BASELINES_H

#include "scene.h"

/* Milliseconds for a pool of threads to create every pipeline whole. Shader modules are made before
 * the clock starts. */
double baseline_pool(const scene *s, uint32_t threads, bool with_cache);

/* The worst of some frames that each compile `per_frame` pipelines on meeting them. */
double baseline_first_use(const scene *s, uint32_t per_frame);

#endif
