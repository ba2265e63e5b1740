/* The WebGPU encoder: one call for each entry of the table. */
#include <shaderkiln/webgpu_encoder.h>

#include "core/error.h"

static void *target_of(const void *encoder) {
    return ((const kiln_webgpu_encoder *)encoder)->target;
}

static void *object_of(kiln_handle handle) {
    return (void *)(uintptr_t)handle;
}

static uint64_t size_of(const kiln_buffer_range *range) {
    return range->size ? range->size : WGPU_WHOLE_SIZE;
}

/* Passes and bundles take the same calls under different names. */
#define DEFINE_BINDS(prefix, Encoder)                                                              \
    static void prefix##_pipeline(void *user, const kiln_pipeline_binding *pipeline) {             \
        wgpu##Encoder##SetPipeline(target_of(user), object_of(pipeline->handle));                  \
    }                                                                                              \
    static void prefix##_group(void *user, const kiln_layout *layout, const kiln_group *group) {   \
        (void)layout;                                                                              \
        wgpu##Encoder##SetBindGroup(target_of(user), group->slot, object_of(group->handle),        \
                                    group->offset_count, group->offsets);                          \
    }

#define DEFINE_DRAWS(prefix, Encoder)                                                              \
    static void prefix##_vertices(void *user, uint32_t slot, const kiln_buffer_range *range) {     \
        wgpu##Encoder##SetVertexBuffer(target_of(user), slot, object_of(range->handle),            \
                                       range->offset, size_of(range));                             \
    }                                                                                              \
    static void prefix##_indices(void *user, const kiln_buffer_range *range,                       \
                                 kiln_index_format format) {                                       \
        wgpu##Encoder##SetIndexBuffer(target_of(user), object_of(range->handle),                   \
                                      format == KILN_INDEX_UINT16 ? WGPUIndexFormat_Uint16         \
                                                                  : WGPUIndexFormat_Uint32,        \
                                      range->offset, size_of(range));                              \
    }                                                                                              \
    static void prefix##_draw(void *user, const kiln_command *command, bool indexed) {             \
        const kiln_indexed_command *with = &command->indexed;                                      \
        const kiln_plain_command *plain = &command->plain;                                         \
        if (indexed)                                                                               \
            wgpu##Encoder##DrawIndexed(target_of(user), with->index_count, with->instance_count,   \
                                       with->first_index, with->base_vertex,                       \
                                       with->first_instance);                                      \
        else                                                                                       \
            wgpu##Encoder##Draw(target_of(user), plain->vertex_count, plain->instance_count,       \
                                plain->first_vertex, plain->first_instance);                       \
    }

DEFINE_BINDS(pass, RenderPassEncoder)
DEFINE_BINDS(bundle, RenderBundleEncoder)
DEFINE_BINDS(compute, ComputePassEncoder)
DEFINE_DRAWS(pass, RenderPassEncoder)
DEFINE_DRAWS(bundle, RenderBundleEncoder)

static void lack(kiln_webgpu_encoder *encoder, const char *what) {
    if (!encoder->lacked)
        encoder->lacked = what;
}

static void no_push_constants(void *user, const kiln_layout *layout,
                              const kiln_push_constants *push) {
    (void)layout, (void)push;
    lack(user, "push constants; use a group with a dynamic offset");
}

static void no_dynamic(void *user, const kiln_dynamic *dynamic) {
    (void)dynamic;
    lack(user, "dynamic state outside a render pass");
}

static void pass_dynamic(void *user, const kiln_dynamic *dynamic) {
    WGPURenderPassEncoder pass = target_of(user);
    const kiln_viewport *view = &dynamic->viewport;
    const kiln_scissor *cut = &dynamic->scissor;
    const float *color = dynamic->blend_constants;
    if (dynamic->kind == KILN_DYNAMIC_VIEWPORT)
        wgpuRenderPassEncoderSetViewport(pass, view->x, view->y, view->width, view->height,
                                         view->min_depth, view->max_depth);
    else if (dynamic->kind == KILN_DYNAMIC_SCISSOR && (cut->x < 0 || cut->y < 0))
        lack(user, "scissor that starts outside the target");
    else if (dynamic->kind == KILN_DYNAMIC_SCISSOR)
        wgpuRenderPassEncoderSetScissorRect(pass, (uint32_t)cut->x, (uint32_t)cut->y, cut->width,
                                            cut->height);
    else if (dynamic->kind == KILN_DYNAMIC_BLEND_CONSTANTS)
        wgpuRenderPassEncoderSetBlendConstant(pass,
                                              &(WGPUColor){color[0], color[1], color[2], color[3]});
    else if (dynamic->kind == KILN_DYNAMIC_STENCIL_REFERENCE)
        wgpuRenderPassEncoderSetStencilReference(pass, dynamic->number);
    else
        lack(user, "dynamic state but the viewport, the scissor, the blend constants and the "
                   "stencil reference; put the rest in the pipeline's state");
}

void kiln_webgpu_encoder_begin(kiln_webgpu_encoder *encoder, WGPURenderPassEncoder pass,
                               kiln_state *state) {
    *encoder = (kiln_webgpu_encoder){.target = pass};
    kiln_state_begin(state, &(kiln_encoder){encoder, pass_pipeline, pass_group, pass_vertices,
                                            pass_indices, no_push_constants, pass_dynamic,
                                            .draw = pass_draw});
}

void kiln_webgpu_encoder_begin_bundle(kiln_webgpu_encoder *encoder, WGPURenderBundleEncoder bundle,
                                      kiln_state *state) {
    *encoder = (kiln_webgpu_encoder){.target = bundle};
    kiln_state_begin(state, &(kiln_encoder){encoder, bundle_pipeline, bundle_group, bundle_vertices,
                                            bundle_indices, no_push_constants, no_dynamic,
                                            .draw = bundle_draw});
}

void kiln_webgpu_encoder_begin_compute(kiln_webgpu_encoder *encoder, WGPUComputePassEncoder pass,
                                       kiln_state *state) {
    *encoder = (kiln_webgpu_encoder){.target = pass};
    kiln_state_begin(state, &(kiln_encoder){encoder, compute_pipeline, compute_group,
                                            .push_constants = no_push_constants, no_dynamic});
}

bool kiln_webgpu_encoder_end(const kiln_webgpu_encoder *encoder, kiln_error *error) {
    return !encoder->lacked ||
           KILN_FAIL(error, KILN_ERROR_UNSUPPORTED, "WebGPU has no %s", encoder->lacked);
}

void kiln_webgpu_execute_bundles(WGPURenderPassEncoder pass, kiln_state *state,
                                 const WGPURenderBundle *bundles, size_t count) {
    wgpuRenderPassEncoderExecuteBundles(pass, count, bundles);
    kiln_state_invalidate(state);
}
