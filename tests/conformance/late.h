/* A stand-in for an implementation whose asynchronous calls work, which wgpu-native's do not. It
 * makes real pipelines, and holds back their callbacks and those of error scopes until events have
 * been processed a few times. The linker puts it in front of wgpu-native. */
#ifndef KILN_TESTS_CONFORMANCE_LATE_H
#define KILN_TESTS_CONFORMANCE_LATE_H

#include "portable/webgpu.h"

/* Has the next back end create asynchronously, and holds back answers from now on. */
void late_begin(gpu_device *g);
void late_end(void);

#endif
