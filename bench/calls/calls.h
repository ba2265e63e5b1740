/* The public calls that can sit in a frame or a load, a part of the library to a file. */
#ifndef KILN_BENCH_CALLS_H
#define KILN_BENCH_CALLS_H

#include "stopwatch.h"

#include <shaderkiln/build.h>

/* A built manifest. */
typedef struct project {
    const char *manifest, *cache;
    kiln_pack_desc bytes;
    kiln_pack *pack;
    kiln_item *items; /* every variant, in random order */
    char **features;  /* of each */
    uint32_t count;
    const char *log_path; /* a usage log of them all */
    kiln_bytes log;
} project;

static inline const char *project_shader(const project *self, uint32_t item) {
    return kiln_pack_shader(self->pack, self->items[item].variant.shader)->name;
}

void time_pack(const project *self);
void time_warmup(const project *self);
void time_build(const project *self);
void time_draws(uint32_t count);
void time_backends(uint32_t states);

#endif
