/* The demo's ends of the usage loop: recording a log, warming from one, and compiling on demand. */
#ifndef KILN_DEMO_LOOP_H
#define KILN_DEMO_LOOP_H

#include <shaderkiln/build.h>
#include <shaderkiln/usage.h>

/* Set any of the three paths, and then open it. */
typedef struct usage_loop {
    const char *record, *from_log, *manifest;

    kiln_usage_sink sink;
    kiln_supplier supplier;
    kiln_bytes log;
    kiln_builder *builder;
} usage_loop;

void loop_open(usage_loop *loop);
void loop_close(usage_loop *loop); /* after the warm-up is destroyed */

#endif
