/* test-conformance BACKEND [asynchronous] */
#include "conformance/suite.h"

#ifdef GPU_HAS_WEBGPU
#include "conformance/late.h"
#endif

static const gpu_api *api;
static bool asynchronous;

int suite_open(void **state) {
    rig *r = *state = rig_open(api);
#ifdef GPU_HAS_WEBGPU
    if (asynchronous)
        late_begin(r->g);
#endif
    return r == NULL;
}

int suite_close(void **state) {
    rig_close(*state);
    return 0;
}

int main(int argc, char **argv) {
    api = argc > 1 ? gpu_find(argv[1]) : NULL;
    asynchronous = argc > 2;
    if (!api)
        host_fail("usage: test-conformance vulkan|gles|webgpu [asynchronous]");
    return suite_run_warming() + suite_run_drawing();
}
