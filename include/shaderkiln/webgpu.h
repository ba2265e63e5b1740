/* The WebGPU back end for warm-up, in the library shaderkiln_webgpu. It calls the standard
 * webgpu.h, so link your implementation beside it.
 *
 *     const kiln_webgpu_desc desc = {.instance = instance, .adapter = adapter, .device = device};
 *     webgpu = kiln_webgpu_create(&desc, &error);
 *     kiln_webgpu_add_state(webgpu, &(kiln_webgpu_state_desc){.targets = ...}, &state, &error);
 *     warmup = kiln_warmup_create(&(kiln_warmup_desc){.backend = kiln_webgpu_backend(webgpu)},
 *                                 &error);
 *
 * A bad shader or pipeline is a failed item, and reaches none of the host's error scopes or
 * callbacks. Warm-up opens scopes of its own only on the owning thread, and closes them before it
 * returns, so keep yours to that thread too. While it waits for the device it calls
 * wgpuInstanceProcessEvents, so your own callbacks may run there.
 *
 * It serves one warm-up at a time. All calls but kiln_webgpu_destroy are safe on any thread. */
#ifndef SHADERKILN_WEBGPU_H
#define SHADERKILN_WEBGPU_H

#include "backend.h"
#include "webgpu_encoder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The back end ---- */

typedef struct kiln_webgpu kiln_webgpu;

/* The handles must outlive the back end. */
typedef struct kiln_webgpu_desc {
    WGPUInstance instance;
    WGPUAdapter adapter; /* the device's */
    WGPUDevice device;

    /* ON: the owning thread makes the asynchronous calls, and workers only decode.
     * OFF: workers make the plain calls. An error scope belongs to a whole device, so they open
     * none on the host's: they try each pipeline first on a second device from the same adapter.
     * AUTO: OFF if shaderkiln was built for wgpu-native, whose asynchronous calls panic. */
    kiln_choice asynchronous;
    /* Draw once with each pipeline, touching no pixel, before it counts as warm. AUTO: on CPU
     * adapters such as lavapipe, which compile at the first draw. */
    kiln_choice priming;

    kiln_storage storage; /* for learned costs; the folder's text is copied */
    kiln_allocator allocator;
} kiln_webgpu_desc;

KILN_API kiln_webgpu *kiln_webgpu_create(const kiln_webgpu_desc *desc, kiln_error *error);

/* After the warm-up is destroyed or detached. Waits for the device's outstanding callbacks. Accepts
 * NULL. */
KILN_API void kiln_webgpu_destroy(kiln_webgpu *webgpu);

KILN_API const kiln_backend *kiln_webgpu_backend(const kiln_webgpu *webgpu);

/* Call it from the device's lost callback: a lost device reports no errors, so nothing else can
 * tell. Nothing more is counted as warm. Then detach the warm-up and attach a new back end. */
KILN_API void kiln_webgpu_lose(kiln_webgpu *webgpu);

/* A resolved pipeline's handle, as whichever its shader makes. */
static inline WGPURenderPipeline kiln_webgpu_render_pipeline(kiln_pipeline pipeline) {
    return (WGPURenderPipeline)(uintptr_t)pipeline.handle;
}

static inline WGPUComputePipeline kiln_webgpu_compute_pipeline(kiln_pipeline pipeline) {
    return (WGPUComputePipeline)(uintptr_t)pipeline.handle;
}

typedef struct kiln_webgpu_stats {
    bool asynchronous, primes; /* how the two choices came out */
    uint32_t pipelines;        /* alive now, or being made */
    uint64_t primed;
} kiln_webgpu_stats;

KILN_API kiln_webgpu_stats kiln_webgpu_describe(kiln_webgpu *webgpu);

/* ---- Render states ---- */

/* All that makes a pipeline besides its shaders; a compute pipeline reads only the groups and the
 * constants. Everything is copied but the handles of `prime_groups`. No struct may have a chain. */
typedef struct kiln_webgpu_state_desc {
    const char *name; /* for messages and for remembering costs; at most 63 bytes are kept */

    /* The layout, with up to 8 groups and 96 entries in all. WebGPU takes equal descriptions for
     * the same layout, so the host's own bind groups fit. With none, each pipeline gets a layout of
     * just what its variant uses, with float textures filterable: ask the pipeline for it. */
    const WGPUBindGroupLayoutDescriptor *groups;
    uint32_t group_count;
    /* Up to 32 overrides. A stage gets those that it declares. */
    const WGPUConstantEntry *constants;
    uint32_t constant_count;

    const WGPUVertexBufferLayout *vertex_buffers; /* up to 16, with 32 attributes in all */
    uint32_t vertex_buffer_count;
    WGPUPrimitiveState primitive;
    const WGPUDepthStencilState *depth_stencil; /* NULL for none */
    WGPUMultisampleState multisample;           /* a count of 0 means 1, and a mask of 0 all */
    const WGPUColorTargetState *targets;        /* up to 8 */
    uint32_t target_count;

    bool skip_priming; /* on adapters that would be primed */
    /* Bind groups for the priming draw; any dynamic offset is 0. Other slots get stand-ins.
     * lavapipe also compiles for each texture's format and sampler, so give typical ones. They must
     * last while items with this state warm. */
    const kiln_group *prime_groups;
    uint32_t prime_group_count;
} kiln_webgpu_state_desc;

/* Gives the number for kiln_item.state. Descriptions that differ only in name get the same one.
 * Values that an implementation might abort on are refused here; the rest fail with an item. */
KILN_API bool kiln_webgpu_add_state(kiln_webgpu *webgpu, const kiln_webgpu_state_desc *desc,
                                    uint32_t *state, kiln_error *error);

#ifdef __cplusplus
}
#endif
#endif
