/* The encoder for WebGPU, in the library shaderkiln_webgpu. It needs no other part of the back end.
 *
 *     kiln_webgpu_encoder encoder;
 *     kiln_webgpu_encoder_begin(&encoder, render_pass, state);
 *     kiln_draw_list_encode(list, state, &pass, &error);    instance data goes to plain memory
 *     kiln_webgpu_encoder_end(&encoder, &error);
 *     wgpuQueueWriteBuffer(...);                            any time before the submit
 *
 * A kiln_handle holds a pipeline, a WGPUBindGroup or a WGPUBuffer. Groups outlive a change of
 * pipeline, so leave layouts 0. WebGPU has no multi-draw, so a pass needs no kiln_indirect. */
#ifndef SHADERKILN_WEBGPU_ENCODER_H
#define SHADERKILN_WEBGPU_ENCODER_H

#include "state.h"

#if defined(__has_include)
#if __has_include(<webgpu/webgpu.h>)
#include <webgpu/webgpu.h>
#endif
#endif
#ifndef WEBGPU_H_
#include <webgpu.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_WEBGPU_HANDLE(object) ((kiln_handle)(uintptr_t)(object))

/* Plain data that owns nothing; the members are private. It must stay where it is while a state
 * cache records through it. */
typedef struct kiln_webgpu_encoder {
    void *target;
    const char *lacked;
} kiln_webgpu_encoder;

/* Each calls kiln_state_begin so that `state` records into the pass or the bundle. A compute pass
 * takes pipelines and groups, with the bind point KILN_BIND_COMPUTE; dispatch by yourself. */
KILN_API void kiln_webgpu_encoder_begin(kiln_webgpu_encoder *encoder, WGPURenderPassEncoder pass,
                                        kiln_state *state);
KILN_API void kiln_webgpu_encoder_begin_bundle(kiln_webgpu_encoder *encoder,
                                               WGPURenderBundleEncoder bundle, kiln_state *state);
KILN_API void kiln_webgpu_encoder_begin_compute(kiln_webgpu_encoder *encoder,
                                                WGPUComputePassEncoder pass, kiln_state *state);

/* Fails, naming the first, if anything was asked for that WebGPU cannot do: push constants, any
 * dynamic state in a bundle, or in a pass any but the viewport, the scissor, the blend constants
 * and the stencil reference. It does not end the pass. */
KILN_API bool kiln_webgpu_encoder_end(const kiln_webgpu_encoder *encoder, kiln_error *error);

/* Executes bundles and tells the cache, since that clears the pass's state even with none. */
KILN_API void kiln_webgpu_execute_bundles(WGPURenderPassEncoder pass, kiln_state *state,
                                          const WGPURenderBundle *bundles, size_t count);

#ifdef __cplusplus
}
#endif
#endif
