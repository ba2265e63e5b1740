/* test-conformance BACKEND [WAY] */
#include "conformance/suite.h"
#include "portable/gles.h"

#ifdef GPU_HAS_WEBGPU
#include "conformance/late.h"
#endif

#include <string.h>

static const gpu_api *api;
static const char *way = "";

/* The environment is what limits the context, so make sure that it did. */
static void expect_bare_context(rig *r) {
    RIG_OK(rig_start(r));
    const uint32_t features = kiln_gles_describe(((gpu_gles *)r->g)->backend).features;
    assert_int_equal(features & KILN_GLES_BASE_VERTEX, 0);
    assert_non_null(strstr((const char *)glGetString(GL_VERSION), "OpenGL ES 3.0"));
    rig_stop(r);
}

int suite_open(void **state) {
    rig *r = *state = rig_open(api);
    if (api == &gpu_gles_api && strcmp(way, "3.0") == 0)
        expect_bare_context(r);
    else if (api == &gpu_gles_api && strcmp(way, "no-base-instance") == 0)
        ((gpu_gles *)r->g)->desc.without = KILN_GLES_BASE_INSTANCE;
#ifdef GPU_HAS_WEBGPU
    else if (api == &gpu_webgpu_api && strcmp(way, "asynchronous") == 0)
        late_begin(r->g);
#endif
    else if (*way)
        host_fail("%s has no way called '%s'", api->name, way);
    return 0;
}

int suite_close(void **state) {
    rig_close(*state);
    return 0;
}

int main(int argc, char **argv) {
    api = argc > 1 ? gpu_find(argv[1]) : NULL;
    if (!api)
        host_fail("usage: test-conformance vulkan | gles [3.0|no-base-instance] | "
                  "webgpu [asynchronous]");
    if (argc > 2)
        way = argv[2];
    return suite_run_warming() + suite_run_drawing();
}
