/* The priming draw: a few vertices under an empty scissor. The command buffer keeps alive whatever
 * it uses, so every stand-in is released as soon as it is recorded. */
#include "backend/webgpu/backend.h"

enum {
    BUFFER_BYTES = 1 << 16 /* what a uniform binding may have on every device */
};

/* ---- Stand-ins ---- */

static WGPUTextureView make_view(WGPUDevice device, WGPUTextureFormat format,
                                 WGPUTextureViewDimension shape, uint32_t samples,
                                 WGPUTextureUsage usage) {
    const bool cube =
        shape == WGPUTextureViewDimension_Cube || shape == WGPUTextureViewDimension_CubeArray;
    const uint32_t layers = cube ? 6 : 1;
    const WGPUTextureDescriptor desc = {
        .usage = usage | (samples > 1 ? WGPUTextureUsage_RenderAttachment : 0),
        .dimension = shape == WGPUTextureViewDimension_1D   ? WGPUTextureDimension_1D
                     : shape == WGPUTextureViewDimension_3D ? WGPUTextureDimension_3D
                                                            : WGPUTextureDimension_2D,
        .size = {1, 1, layers},
        .format = format,
        .mipLevelCount = 1,
        .sampleCount = samples};
    WGPUTexture texture = wgpuDeviceCreateTexture(device, &desc);
    WGPUTextureView view = wgpuTextureCreateView(
        texture, &(WGPUTextureViewDescriptor){.dimension = shape,
                                              .mipLevelCount = 1,
                                              .arrayLayerCount = layers,
                                              .aspect = WGPUTextureAspect_All});
    wgpuTextureRelease(texture);
    return view;
}

static WGPUBuffer make_buffer(WGPUDevice device, WGPUBufferUsage usage, uint64_t size) {
    return wgpuDeviceCreateBuffer(device, &(WGPUBufferDescriptor){.usage = usage, .size = size});
}

static WGPUSampler make_sampler(WGPUDevice device, WGPUSamplerBindingType type) {
    const WGPUFilterMode filter = type == WGPUSamplerBindingType_NonFiltering
                                      ? WGPUFilterMode_Nearest
                                      : WGPUFilterMode_Linear;
    const bool compares = type == WGPUSamplerBindingType_Comparison;
    return wgpuDeviceCreateSampler(
        device, &(WGPUSamplerDescriptor){.magFilter = filter,
                                         .minFilter = filter,
                                         .lodMaxClamp = 32,
                                         .compare = compares ? WGPUCompareFunction_LessEqual : 0,
                                         .maxAnisotropy = 1});
}

static WGPUBindGroupEntry make_entry(const kiln_webgpu_object *object,
                                     const WGPUBindGroupLayoutEntry *wanted) {
    WGPUDevice device = object->webgpu->desc.device;
    const WGPUTextureSampleType sampled = wanted->texture.sampleType;
    const uint64_t largest = object->work->largest_block > wanted->buffer.minBindingSize
                                 ? object->work->largest_block
                                 : wanted->buffer.minBindingSize;
    WGPUBindGroupEntry entry = {.binding = wanted->binding};
    if (wanted->buffer.type == WGPUBufferBindingType_Uniform) {
        entry.size = BUFFER_BYTES;
        entry.buffer = make_buffer(device, WGPUBufferUsage_Uniform, entry.size);
    } else if (wanted->buffer.type) {
        entry.size = (largest / BUFFER_BYTES + 2) * BUFFER_BYTES;
        entry.buffer = make_buffer(device, WGPUBufferUsage_Storage, entry.size);
    } else if (wanted->sampler.type) {
        entry.sampler = make_sampler(device, wanted->sampler.type);
    } else if (sampled) {
        entry.textureView =
            make_view(device,
                      sampled == WGPUTextureSampleType_Depth  ? WGPUTextureFormat_Depth32Float
                      : sampled == WGPUTextureSampleType_Uint ? WGPUTextureFormat_RGBA8Uint
                      : sampled == WGPUTextureSampleType_Sint ? WGPUTextureFormat_RGBA8Sint
                                                              : WGPUTextureFormat_RGBA8Unorm,
                      wanted->texture.viewDimension, wanted->texture.multisampled ? 4 : 1,
                      WGPUTextureUsage_TextureBinding);
    } else {
        entry.textureView =
            make_view(device, wanted->storageTexture.format, wanted->storageTexture.viewDimension,
                      1, WGPUTextureUsage_StorageBinding);
    }
    return entry;
}

static WGPUBindGroup make_group(const kiln_webgpu_object *object, uint32_t slot,
                                const WGPUBindGroupLayoutEntry *wanted, uint32_t count) {
    WGPUBindGroupEntry entries[KILN_WEBGPU_MAX_ENTRIES];
    for (uint32_t i = 0; i < count; i++)
        entries[i] = make_entry(object, &wanted[i]);
    WGPUBindGroupLayout layout = object->compute
                                     ? wgpuComputePipelineGetBindGroupLayout(object->pipeline, slot)
                                     : wgpuRenderPipelineGetBindGroupLayout(object->pipeline, slot);
    WGPUBindGroup group = wgpuDeviceCreateBindGroup(
        object->webgpu->desc.device,
        &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = count, .entries = entries});
    wgpuBindGroupLayoutRelease(layout);
    for (uint32_t i = 0; i < count; i++) {
        if (entries[i].buffer)
            wgpuBufferRelease(entries[i].buffer);
        else if (entries[i].sampler)
            wgpuSamplerRelease(entries[i].sampler);
        else
            wgpuTextureViewRelease(entries[i].textureView);
    }
    return group;
}

static void bind_groups(const kiln_webgpu_object *object, void *pass) {
    static const uint32_t zeros[KILN_WEBGPU_MAX_ENTRIES] = {0};
    const kiln_webgpu_layout *layout = &object->work->layout;
    for (uint32_t slot = 0; slot < layout->group_count; slot++) {
        const WGPUBindGroupLayoutEntry *entries = &layout->entries[layout->starts[slot]];
        const uint32_t count = layout->starts[slot + 1] - layout->starts[slot];
        WGPUBindGroup given = (WGPUBindGroup)(uintptr_t)object->state->prime_groups[slot];
        WGPUBindGroup group = given ? given : make_group(object, slot, entries, count);
        size_t offsets = 0;
        for (uint32_t i = 0; i < count; i++)
            offsets += entries[i].buffer.type && entries[i].buffer.hasDynamicOffset;
        if (object->compute)
            wgpuComputePassEncoderSetBindGroup(pass, slot, group, offsets, zeros);
        else
            wgpuRenderPassEncoderSetBindGroup(pass, slot, group, offsets, zeros);
        if (!given)
            wgpuBindGroupRelease(group);
    }
}

/* ---- Passes ---- */

static WGPUTextureView make_attachment(const kiln_webgpu_object *object, WGPUTextureFormat format) {
    return format ? make_view(object->webgpu->desc.device, format, WGPUTextureViewDimension_2D,
                              object->state->multisample.count, WGPUTextureUsage_RenderAttachment)
                  : NULL;
}

static WGPURenderPassEncoder begin_pass(const kiln_webgpu_object *object,
                                        WGPUCommandEncoder encoder) {
    const kiln_webgpu_state *state = object->state;
    const WGPUTextureFormat format = state->depth_stencil.format;
    const uint32_t color_count = object->work->stage_count > 1 ? state->target_count : 0;
    WGPURenderPassColorAttachment colors[KILN_WEBGPU_MAX_COLORS];
    WGPURenderPassDepthStencilAttachment depth = {.view = make_attachment(object, format)};
    for (uint32_t i = 0; i < color_count; i++)
        colors[i] = (WGPURenderPassColorAttachment){
            .view = make_attachment(object, state->targets[i].format),
            .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
            .loadOp = WGPULoadOp_Clear,
            .storeOp = WGPUStoreOp_Store};
    if (kiln_webgpu_has_depth(format)) {
        depth.depthLoadOp = WGPULoadOp_Clear;
        depth.depthStoreOp = WGPUStoreOp_Store;
    }
    if (format == WGPUTextureFormat_Stencil8 || format == WGPUTextureFormat_Depth24PlusStencil8 ||
        format == WGPUTextureFormat_Depth32FloatStencil8) {
        depth.stencilLoadOp = WGPULoadOp_Clear;
        depth.stencilStoreOp = WGPUStoreOp_Store;
    }
    WGPURenderPassEncoder pass = wgpuCommandEncoderBeginRenderPass(
        encoder, &(WGPURenderPassDescriptor){.colorAttachmentCount = color_count,
                                             .colorAttachments = colors,
                                             .depthStencilAttachment = format ? &depth : NULL});
    for (uint32_t i = 0; i <= color_count; i++) {
        WGPUTextureView view = i < color_count ? colors[i].view : depth.view;
        if (view)
            wgpuTextureViewRelease(view);
    }
    return pass;
}

static void record_draw(const kiln_webgpu_object *object, WGPUCommandEncoder encoder) {
    WGPURenderPassEncoder pass = begin_pass(object, encoder);
    WGPUBuffer zeros =
        make_buffer(object->webgpu->desc.device, WGPUBufferUsage_Vertex, BUFFER_BYTES);
    wgpuRenderPassEncoderSetPipeline(pass, object->pipeline);
    bind_groups(object, pass);
    for (uint32_t slot = 0; slot < object->state->buffer_count; slot++)
        wgpuRenderPassEncoderSetVertexBuffer(pass, slot, zeros, 0, BUFFER_BYTES);
    wgpuRenderPassEncoderSetBlendConstant(pass, &(WGPUColor){0});
    wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, 0, 0);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    wgpuRenderPassEncoderRelease(pass);
    wgpuBufferRelease(zeros);
}

static void record_dispatch(const kiln_webgpu_object *object, WGPUCommandEncoder encoder) {
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
    wgpuComputePassEncoderSetPipeline(pass, object->pipeline);
    bind_groups(object, pass);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 0, 0, 0);
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
}

void kiln_webgpu_record_priming(kiln_webgpu_object *object) {
    kiln_webgpu_open_scopes(object);
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(object->webgpu->desc.device, NULL);
    (object->compute ? record_dispatch : record_draw)(object, encoder);
    object->work->commands = wgpuCommandEncoderFinish(encoder, NULL);
    wgpuCommandEncoderRelease(encoder);
    kiln_webgpu_close_scopes(object);
}

/* The queue works in order, so a draw's time starts when the one before it has finished. */
static void drawn(WGPUQueueWorkDoneStatus status, void *user, void *unused) {
    (void)unused;
    kiln_webgpu_object *object = user;
    kiln_webgpu *webgpu = object->webgpu;
    kiln_webgpu_work *work = object->work;
    kiln_lock(&webgpu->mutex);
    const int64_t start =
        work->submitted_us > webgpu->finished_us ? work->submitted_us : webgpu->finished_us;
    webgpu->finished_us = kiln_clock_us();
    work->took_us = webgpu->finished_us - start;
    webgpu->stats.primed++;
    kiln_unlock(&webgpu->mutex);
    kiln_webgpu_answer(object,
                       status == WGPUQueueWorkDoneStatus_Success ? KILN_OK : KILN_ERROR_BACKEND,
                       kiln_webgpu_view("the priming draw did not finish"), false);
}

void kiln_webgpu_submit_priming(kiln_webgpu_object *object) {
    WGPUQueue queue = object->webgpu->queue;
    wgpuQueueSubmit(queue, 1, &object->work->commands);
    object->work->submitted_us = kiln_clock_us();
    kiln_webgpu_expect(object);
    wgpuQueueOnSubmittedWorkDone(
        queue, (WGPUQueueWorkDoneCallbackInfo){NULL, WGPUCallbackMode_AllowProcessEvents, drawn,
                                               object, NULL});
}
