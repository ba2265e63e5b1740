/* Takes the place of wgpu.c where shaderkiln is built without wgpu-native's headers. */
#include "build/compile/wgsl.h"

const char *kiln_wgpu_path(void) {
    return "";
}

kiln_wgpu *kiln_wgpu_create(void) {
    return NULL;
}

void kiln_wgpu_destroy(kiln_wgpu *wgpu) {
    (void)wgpu;
}

bool kiln_wgpu_validate(kiln_wgpu *wgpu, const kiln_task *task, kiln_buffer *log,
                        kiln_error *error) {
    (void)wgpu, (void)task, (void)log;
    kiln_wgpu_missing("this shaderkiln was built without wgpu-native", error);
    return false;
}
