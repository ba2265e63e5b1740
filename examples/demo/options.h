/* The demo's command line. */
#ifndef KILN_DEMO_OPTIONS_H
#define KILN_DEMO_OPTIONS_H

#include "loop.h"
#include "portable/gpu.h"

typedef struct options {
    const gpu_api *api;
    const char *png, *pack;
    usage_loop loop;
    uint32_t variants;
    bool json, window, once, validate, bare, no_baseline, live;
} options;

/* Exits after --help, and with status 2 on a wrong call. */
options options_parse(char **arguments);

#endif
