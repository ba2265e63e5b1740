#include "portable/webgpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wgpu.h>

#define COLOR_FORMAT WGPUTextureFormat_RGBA8Unorm
#define DEPTH_FORMAT WGPUTextureFormat_Depth32Float
#define AT_ONCE WGPUCallbackMode_AllowSpontaneous /* wgpu-native answers before it returns */

static WGPUDevice device_of(const gpu_device *g) {
    return ((const gpu_webgpu *)g)->desc.device;
}

/* ---- The device ---- */

static void got_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter,
                        WGPUStringView message, void *self, void *unused) {
    (void)message, (void)unused;
    if (status != WGPURequestAdapterStatus_Success)
        host_fail("wgpu-native finds no driver (Debian: mesa-vulkan-drivers)");
    ((gpu_webgpu *)self)->desc.adapter = adapter;
}

static void got_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                       void *self, void *unused) {
    (void)unused;
    if (status != WGPURequestDeviceStatus_Success)
        host_fail("no WebGPU device: %.*s", (int)message.length, message.data);
    ((gpu_webgpu *)self)->desc.device = device;
}

static void count_error(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                        void *self, void *unused) {
    (void)device, (void)type, (void)unused;
    ((gpu_webgpu *)self)->errors++;
    fprintf(stderr, "validation: %.*s\n", (int)message.length, message.data);
}

static void lost(const WGPUDevice *device, WGPUDeviceLostReason reason, WGPUStringView message,
                 void *user, void *unused) {
    (void)device, (void)reason, (void)message, (void)unused;
    const gpu_webgpu *self = user;
    if (self->backend)
        kiln_webgpu_lose(self->backend);
}

static void describe_group(gpu_webgpu *self, uint32_t slot) {
    WGPUBindGroupLayoutEntry *next = self->entries[slot];
    for (uint32_t i = 0; i < GPU_BINDINGS; i++) {
        const gpu_kind kind = self->base.desc.layout[slot][i];
        const WGPUShaderStage stages = WGPUShaderStage_Vertex | WGPUShaderStage_Fragment;
        if (kind == GPU_PICTURE)
            *next++ = (WGPUBindGroupLayoutEntry){NULL, i + GPU_BINDINGS, stages,
                                                 .sampler.type = WGPUSamplerBindingType_Filtering};
        if (kind >= GPU_PICTURE)
            *next++ = (WGPUBindGroupLayoutEntry){
                NULL, i, stages,
                .texture = {.sampleType = kind == GPU_PICTURE
                                              ? WGPUTextureSampleType_Float
                                              : WGPUTextureSampleType_UnfilterableFloat,
                            .viewDimension = WGPUTextureViewDimension_2D}};
        else if (kind)
            *next++ = (WGPUBindGroupLayoutEntry){
                NULL, i, stages,
                .buffer = {.type = WGPUBufferBindingType_Uniform,
                           .hasDynamicOffset = kind == GPU_DYNAMIC_UNIFORMS}};
    }
    self->groups[slot] = (WGPUBindGroupLayoutDescriptor){
        .entryCount = (size_t)(next - self->entries[slot]), .entries = self->entries[slot]};
}

/* One for the process, since Mesa seems to leak once its driver is unloaded. */
static WGPUInstance shared_instance(void) {
    static WGPUInstance instance;
    const WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                       .backends = WGPUInstanceBackend_Primary,
                                       .flags = WGPUInstanceFlag_DiscardHalLabels};
    if (!instance)
        instance = wgpuCreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
    return instance;
}

static gpu_device *open_device(const gpu_desc *desc) {
    gpu_webgpu *self = gpu_create(&gpu_webgpu_api, desc, sizeof *self);
    self->desc.instance = shared_instance();
    wgpuInstanceRequestAdapter(
        self->desc.instance,
        &(WGPURequestAdapterOptions){.powerPreference = WGPUPowerPreference_HighPerformance},
        (WGPURequestAdapterCallbackInfo){NULL, AT_ONCE, got_adapter, self, NULL});
    wgpuAdapterRequestDevice(
        self->desc.adapter,
        &(WGPUDeviceDescriptor){.deviceLostCallbackInfo = {NULL, AT_ONCE, lost, self, NULL},
                                .uncapturedErrorCallbackInfo = {NULL, count_error, self, NULL}},
        (WGPURequestDeviceCallbackInfo){NULL, AT_ONCE, got_device, self, NULL});
    WGPUAdapterInfo info = {0};
    wgpuAdapterGetInfo(self->desc.adapter, &info);
    snprintf(self->base.device, sizeof self->base.device, "%.*s", (int)info.device.length,
             info.device.data);
    wgpuAdapterInfoFreeMembers(info);
    self->queue = wgpuDeviceGetQueue(self->desc.device);
    self->linear = wgpuDeviceCreateSampler(
        self->desc.device, &(WGPUSamplerDescriptor){.magFilter = WGPUFilterMode_Linear,
                                                    .minFilter = WGPUFilterMode_Linear,
                                                    .maxAnisotropy = 1});
    self->filler = wgpuDeviceCreateBuffer(
        self->desc.device, &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_Vertex, .size = 4});
    for (uint32_t slot = 0; slot < GPU_GROUPS; slot++)
        describe_group(self, slot);
    return &self->base;
}

static unsigned close_device(gpu_device *g) {
    gpu_webgpu *self = (gpu_webgpu *)g;
    wgpuSamplerRelease(self->linear);
    wgpuBufferRelease(self->filler);
    wgpuQueueRelease(self->queue);
    wgpuDeviceRelease(self->desc.device);
    wgpuAdapterRelease(self->desc.adapter);
    free(self->pixels);
    return self->errors;
}

/* ---- shaderkiln ---- */

static const kiln_backend *start(gpu_device *g, const gpu_warming *warming, kiln_error *error) {
    gpu_webgpu *self = (gpu_webgpu *)g;
    self->desc.storage = warming->storage;
    self->desc.allocator = warming->allocator;
    self->backend = kiln_webgpu_create(&self->desc, error);
    return kiln_webgpu_backend(self->backend);
}

static void stop(gpu_device *g) {
    gpu_webgpu *self = (gpu_webgpu *)g;
    kiln_webgpu_destroy(self->backend);
    self->backend = NULL;
}

static bool add_state(gpu_device *g, const gpu_state *from, uint32_t *state, kiln_error *error) {
    static const WGPUVertexFormat formats[] = {
        WGPUVertexFormat_Uint32, WGPUVertexFormat_Float32, WGPUVertexFormat_Float32x2,
        WGPUVertexFormat_Float32x3, WGPUVertexFormat_Float32x4};
    gpu_webgpu *self = (gpu_webgpu *)g;
    WGPUVertexAttribute attributes[2][16];
    WGPUVertexBufferLayout buffers[2] = {
        {WGPUVertexStepMode_Vertex, from->strides[0], 0, attributes[0]},
        {WGPUVertexStepMode_Instance, from->strides[1], 0, attributes[1]}};
    for (uint32_t i = 0; i < from->attribute_count; i++) {
        const gpu_attribute *a = &from->attributes[i];
        attributes[a->slot][buffers[a->slot].attributeCount++] =
            (WGPUVertexAttribute){formats[a->floats], a->offset, a->location};
    }
    const WGPUDepthStencilState depth = {
        .format = DEPTH_FORMAT,
        .depthWriteEnabled =
            from->depth == GPU_NEARER ? WGPUOptionalBool_True : WGPUOptionalBool_False,
        .depthCompare =
            from->depth == GPU_NEARER ? WGPUCompareFunction_Less : WGPUCompareFunction_LessEqual};
    const WGPUBlendState blend = {
        {WGPUBlendOperation_Add, WGPUBlendFactor_SrcAlpha, WGPUBlendFactor_OneMinusSrcAlpha},
        {WGPUBlendOperation_Add, WGPUBlendFactor_Zero, WGPUBlendFactor_One}};
    kiln_group groups[GPU_GROUPS];
    const kiln_webgpu_state_desc desc = {
        .name = from->name,
        .groups = self->groups,
        .group_count = g->group_count,
        .constants = &(WGPUConstantEntry){NULL, {"0", 1}, from->constant},
        .constant_count = 1,
        .vertex_buffers = buffers,
        .vertex_buffer_count = from->strides[1] ? 2 : from->strides[0] != 0,
        .primitive = {.frontFace = from->clockwise ? WGPUFrontFace_CW : WGPUFrontFace_CCW,
                      .cullMode = from->cull ? WGPUCullMode_Back : WGPUCullMode_None},
        .depth_stencil = from->depth ? &depth : NULL,
        .targets = &(WGPUColorTargetState){NULL, COLOR_FORMAT, from->blend ? &blend : NULL,
                                           WGPUColorWriteMask_All},
        .target_count = 1,
        .skip_priming = from->skip_priming,
        .prime_groups = groups,
        .prime_group_count = gpu_prime_groups(from, groups)};
    return kiln_webgpu_add_state(self->backend, &desc, state, error);
}

/* ---- Resources ---- */

/* Whichever of the three it is not stays zeroed. */
typedef struct resource {
    gpu_object object;
    WGPUBuffer buffer;
    WGPUBindGroup group;
    WGPUTexture texture;
    WGPUTextureView view;
} resource;

static void destroy_resource(gpu_device *g, void *object) {
    (void)g;
    const resource *old = object;
    if (old->buffer)
        wgpuBufferRelease(old->buffer);
    if (old->group)
        wgpuBindGroupRelease(old->group);
    if (old->texture) {
        wgpuTextureViewRelease(old->view);
        wgpuTextureRelease(old->texture);
    }
}

static gpu_buffer create_buffer(gpu_device *g, gpu_use use, size_t size, const void *data) {
    const WGPUBufferUsage usages[] = {WGPUBufferUsage_Vertex, WGPUBufferUsage_Index,
                                      WGPUBufferUsage_Uniform, WGPUBufferUsage_Indirect};
    const WGPUBufferDescriptor desc = {.usage = usages[use] | WGPUBufferUsage_CopyDst,
                                       .size = (size + 3) / 4 * 4,
                                       .mappedAtCreation = data != NULL};
    resource *made = gpu_keep(g, sizeof *made, destroy_resource);
    made->buffer = wgpuDeviceCreateBuffer(device_of(g), &desc);
    if (data) {
        memcpy(wgpuBufferGetMappedRange(made->buffer, 0, desc.size), data, size);
        wgpuBufferUnmap(made->buffer);
    }
    return (gpu_buffer){KILN_WEBGPU_HANDLE(made->buffer), data ? NULL : gpu_keep_bytes(g, size),
                        size, use};
}

static void upload(gpu_device *g, const gpu_buffer *buffer, size_t offset, size_t size) {
    wgpuQueueWriteBuffer(((gpu_webgpu *)g)->queue, object_of(buffer->handle), offset,
                         buffer->memory + offset, size);
}

static const resource *create_image(gpu_device *g, WGPUTextureFormat format, WGPUTextureUsage usage,
                                    uint32_t width, uint32_t height) {
    resource *made = gpu_keep(g, sizeof *made, destroy_resource);
    made->texture = wgpuDeviceCreateTexture(
        device_of(g), &(WGPUTextureDescriptor){.usage = usage | WGPUTextureUsage_TextureBinding,
                                               .dimension = WGPUTextureDimension_2D,
                                               .size = {width, height, 1},
                                               .format = format,
                                               .mipLevelCount = 1,
                                               .sampleCount = 1});
    made->view = wgpuTextureCreateView(made->texture, NULL);
    return made;
}

static kiln_handle create_texture(gpu_device *g, const uint8_t *rgba, uint32_t width,
                                  uint32_t height) {
    const resource *made = create_image(g, COLOR_FORMAT, WGPUTextureUsage_CopyDst, width, height);
    wgpuQueueWriteTexture(
        ((gpu_webgpu *)g)->queue, &(WGPUTexelCopyTextureInfo){.texture = made->texture}, rgba,
        (size_t)width * height * 4, &(WGPUTexelCopyBufferLayout){0, width * 4, height},
        &(WGPUExtent3D){width, height, 1});
    return KILN_WEBGPU_HANDLE(made->view);
}

typedef struct attachments {
    gpu_target shown;
    WGPUTexture color;
} attachments;

static const gpu_target *create_target(gpu_device *g, uint32_t width, uint32_t height) {
    const WGPUTextureUsage drawn = WGPUTextureUsage_RenderAttachment;
    const resource *color =
        create_image(g, COLOR_FORMAT, drawn | WGPUTextureUsage_CopySrc, width, height);
    const resource *depth = create_image(g, DEPTH_FORMAT, drawn, width, height);
    attachments *made = gpu_keep_bytes(g, sizeof *made);
    *made = (attachments){
        {width, height, KILN_WEBGPU_HANDLE(color->view), KILN_WEBGPU_HANDLE(depth->view)},
        color->texture};
    return &made->shown;
}

static kiln_handle create_group(gpu_device *g, uint32_t slot,
                                const gpu_binding bindings[GPU_BINDINGS]) {
    const gpu_webgpu *self = (gpu_webgpu *)g;
    const WGPUBindGroupLayoutDescriptor *shape = &self->groups[slot];
    WGPUBindGroupEntry entries[2 * GPU_BINDINGS] = {{0}};
    for (size_t i = 0; i < shape->entryCount; i++) {
        const WGPUBindGroupLayoutEntry *wanted = &shape->entries[i];
        const gpu_binding *given = &bindings[wanted->binding % GPU_BINDINGS];
        entries[i] = (WGPUBindGroupEntry){
            .binding = wanted->binding,
            .buffer = wanted->buffer.type ? object_of(given->handle) : NULL,
            .size = given->size,
            .sampler = wanted->sampler.type ? self->linear : NULL,
            .textureView = wanted->texture.sampleType ? object_of(given->handle) : NULL};
    }
    WGPUBindGroupLayout layout = wgpuDeviceCreateBindGroupLayout(device_of(g), shape);
    resource *made = gpu_keep(g, sizeof *made, destroy_resource);
    made->group = wgpuDeviceCreateBindGroup(
        device_of(g), &(WGPUBindGroupDescriptor){
                          .layout = layout, .entryCount = shape->entryCount, .entries = entries});
    wgpuBindGroupLayoutRelease(layout);
    return KILN_WEBGPU_HANDLE(made->group);
}

/* ---- Frames ---- */

static void begin_pass(gpu_device *g, const gpu_target *target, bool depth) {
    gpu_webgpu *self = (gpu_webgpu *)g;
    const WGPURenderPassColorAttachment color = {.view = object_of(target->color),
                                                 .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
                                                 .loadOp =
                                                     depth ? WGPULoadOp_Clear : WGPULoadOp_Load,
                                                 .storeOp = WGPUStoreOp_Store,
                                                 .clearValue.a = 1};
    const WGPURenderPassDepthStencilAttachment depths = {.view = object_of(target->depth),
                                                         .depthLoadOp = WGPULoadOp_Clear,
                                                         .depthStoreOp = WGPUStoreOp_Store,
                                                         .depthClearValue = 1};
    if (!self->commands)
        self->commands = wgpuDeviceCreateCommandEncoder(device_of(g), NULL);
    self->pass = wgpuCommandEncoderBeginRenderPass(
        self->commands,
        &(WGPURenderPassDescriptor){.colorAttachmentCount = 1,
                                    .colorAttachments = &color,
                                    .depthStencilAttachment = depth ? &depths : NULL});
    wgpuRenderPassEncoderSetVertexBuffer(self->pass, 0, self->filler, 0, WGPU_WHOLE_SIZE);
    kiln_webgpu_encoder_begin(&self->encoder, self->pass, g->state);
}

static void end_pass(gpu_device *g) {
    gpu_webgpu *self = (gpu_webgpu *)g;
    MUST(kiln_webgpu_encoder_end(&self->encoder, &error));
    wgpuRenderPassEncoderEnd(self->pass);
    wgpuRenderPassEncoderRelease(self->pass);
}

static void submit(gpu_device *g) {
    gpu_webgpu *self = (gpu_webgpu *)g;
    WGPUCommandBuffer finished = wgpuCommandEncoderFinish(self->commands, NULL);
    wgpuQueueSubmit(self->queue, 1, &finished);
    wgpuCommandBufferRelease(finished);
    wgpuCommandEncoderRelease(self->commands);
    self->commands = NULL;
}

static void wait_for_device(gpu_device *g) {
    wgpuDevicePoll(device_of(g), true, NULL);
}

static void mapped(WGPUMapAsyncStatus status, WGPUStringView message, void *first, void *second) {
    (void)first, (void)second;
    if (status != WGPUMapAsyncStatus_Success)
        host_fail("cannot read a buffer: %.*s", (int)message.length, message.data);
}

void gpu_webgpu_read(gpu_device *g, WGPUBuffer buffer, void *to, size_t size) {
    submit(g);
    wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, size,
                       (WGPUBufferMapCallbackInfo){.mode = AT_ONCE, .callback = mapped});
    wait_for_device(g);
    memcpy(to, wgpuBufferGetConstMappedRange(buffer, 0, size), size);
    wgpuBufferUnmap(buffer);
}

/* Rows are copied whole, so the width must be a multiple of 64. */
static const uint8_t *read_target(gpu_device *g, const gpu_target *target) {
    gpu_webgpu *self = (gpu_webgpu *)g;
    const size_t size = (size_t)target->width * target->height * 4;
    WGPUBuffer buffer = wgpuDeviceCreateBuffer(
        device_of(g),
        &(WGPUBufferDescriptor){.usage = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst,
                                .size = size});
    self->commands = wgpuDeviceCreateCommandEncoder(device_of(g), NULL);
    wgpuCommandEncoderCopyTextureToBuffer(
        self->commands,
        &(WGPUTexelCopyTextureInfo){.texture = ((const attachments *)target)->color},
        &(WGPUTexelCopyBufferInfo){{0, target->width * 4, target->height}, buffer},
        &(WGPUExtent3D){target->width, target->height, 1});
    free(self->pixels);
    self->pixels = host_allocate(size, 1);
    gpu_webgpu_read(g, buffer, self->pixels, size);
    wgpuBufferRelease(buffer);
    return self->pixels;
}

const gpu_api gpu_webgpu_api = GPU_API("webgpu", KILN_TARGET_WEBGPU);
