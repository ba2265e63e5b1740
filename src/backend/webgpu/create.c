/* Making a pipeline and its parts on a device. */
#include "backend/webgpu/backend.h"

/* A stage's module and constants, for the three structs that name them alike. */
typedef struct made_stage {
    WGPUShaderModule module;
    WGPUStringView entry;
    size_t constant_count;
    WGPUConstantEntry constants[KILN_WEBGPU_MAX_CONSTANTS];
} made_stage;

#define STAGE_MEMBERS(stage)                                                                       \
    .module = (stage).module, .entryPoint = (stage).entry,                                         \
    .constantCount = (stage).constant_count, .constants = (stage).constants

static WGPUPipelineLayout make_layout(const kiln_webgpu_layout *layout, WGPUDevice device) {
    WGPUBindGroupLayout groups[KILN_MAX_GROUPS];
    for (uint32_t i = 0; i < layout->group_count; i++)
        groups[i] = wgpuDeviceCreateBindGroupLayout(
            device, &(WGPUBindGroupLayoutDescriptor){
                        .entryCount = layout->starts[i + 1] - layout->starts[i],
                        .entries = &layout->entries[layout->starts[i]]});
    WGPUPipelineLayout made = wgpuDeviceCreatePipelineLayout(
        device, &(WGPUPipelineLayoutDescriptor){.bindGroupLayoutCount = layout->group_count,
                                                .bindGroupLayouts = groups});
    for (uint32_t i = 0; i < layout->group_count; i++)
        wgpuBindGroupLayoutRelease(groups[i]);
    return made;
}

static void make_stage(const kiln_webgpu_object *object, WGPUDevice device, uint32_t index,
                       made_stage *stages) {
    const kiln_webgpu_state *state = object->state;
    const kiln_webgpu_stage *from = &object->work->stages[index];
    const WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                         .code = {from->text, from->size}};
    const WGPUShaderModuleDescriptor module = {&source.chain,
                                               kiln_webgpu_view(object->work->label)};
    made_stage *made = &stages[index];
    made->module = from->text ? wgpuDeviceCreateShaderModule(device, &module) : stages[0].module;
    made->entry = kiln_webgpu_view(from->entry);
    for (uint32_t i = 0; i < state->constant_count; i++)
        if (from->constants >> i & 1)
            made->constants[made->constant_count++] =
                (WGPUConstantEntry){.key = kiln_webgpu_view(state->constants[i].key),
                                    .value = state->constants[i].value};
}

static void arrived(WGPUCreatePipelineAsyncStatus status, void *pipeline, WGPUStringView message,
                    kiln_webgpu_object *object) {
    object->pipeline = pipeline;
    kiln_webgpu_answer(
        object, status == WGPUCreatePipelineAsyncStatus_Success ? KILN_OK : KILN_ERROR_BACKEND,
        message, false);
}

static void render_arrived(WGPUCreatePipelineAsyncStatus status, WGPURenderPipeline pipeline,
                           WGPUStringView message, void *object, void *unused) {
    (void)unused;
    arrived(status, pipeline, message, object);
}

static void compute_arrived(WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                            WGPUStringView message, void *object, void *unused) {
    (void)unused;
    arrived(status, pipeline, message, object);
}

static void *make_compute(kiln_webgpu_object *object, WGPUDevice device, WGPUPipelineLayout layout,
                          const made_stage *stages, bool asynchronous) {
    const WGPUComputePipelineDescriptor desc = {.label = kiln_webgpu_view(object->work->label),
                                                .layout = layout,
                                                .compute = {STAGE_MEMBERS(stages[0])}};
    if (!asynchronous)
        return wgpuDeviceCreateComputePipeline(device, &desc);
    wgpuDeviceCreateComputePipelineAsync(
        device, &desc,
        (WGPUCreateComputePipelineAsyncCallbackInfo){NULL, WGPUCallbackMode_AllowProcessEvents,
                                                     compute_arrived, object, NULL});
    return NULL;
}

static void *make_render(kiln_webgpu_object *object, WGPUDevice device, WGPUPipelineLayout layout,
                         const made_stage *stages, bool asynchronous) {
    const kiln_webgpu_state *state = object->state;
    WGPUVertexBufferLayout buffers[KILN_MAX_VERTEX_BUFFERS];
    WGPUColorTargetState targets[KILN_WEBGPU_MAX_COLORS];
    const WGPUVertexAttribute *attributes = state->attributes;
    for (uint32_t i = 0; i < state->buffer_count; attributes += buffers[i++].attributeCount) {
        buffers[i] = state->buffers[i];
        buffers[i].attributes = attributes;
    }
    for (uint32_t i = 0; i < state->target_count; i++) {
        targets[i] = state->targets[i];
        targets[i].blend = state->blends[i].color.operation ? &state->blends[i] : NULL;
    }
    const WGPUFragmentState fragment = {STAGE_MEMBERS(stages[1]),
                                        .targetCount = state->target_count, .targets = targets};
    const WGPURenderPipelineDescriptor desc = {
        .label = kiln_webgpu_view(object->work->label),
        .layout = layout,
        .vertex = {STAGE_MEMBERS(stages[0]), .bufferCount = state->buffer_count,
                   .buffers = buffers},
        .primitive = state->primitive,
        .depthStencil = state->depth_stencil.format ? &state->depth_stencil : NULL,
        .multisample = state->multisample,
        .fragment = stages[1].module ? &fragment : NULL};
    if (!asynchronous)
        return wgpuDeviceCreateRenderPipeline(device, &desc);
    wgpuDeviceCreateRenderPipelineAsync(
        device, &desc,
        (WGPUCreateRenderPipelineAsyncCallbackInfo){NULL, WGPUCallbackMode_AllowProcessEvents,
                                                    render_arrived, object, NULL});
    return NULL;
}

void *kiln_webgpu_make(kiln_webgpu_object *object, WGPUDevice device, bool asynchronous) {
    const kiln_webgpu_work *work = object->work;
    made_stage stages[2] = {{0}};
    for (uint32_t i = 0; i < work->stage_count; i++)
        make_stage(object, device, i, stages);
    WGPUPipelineLayout layout = make_layout(&work->layout, device);
    if (asynchronous)
        kiln_webgpu_expect(object);
    void *pipeline = (object->compute ? make_compute : make_render)(object, device, layout, stages,
                                                                    asynchronous);
    wgpuPipelineLayoutRelease(layout);
    for (uint32_t i = 0; i < work->stage_count; i++)
        if (work->stages[i].text)
            wgpuShaderModuleRelease(stages[i].module);
    return pipeline;
}

void kiln_webgpu_release_pipeline(const kiln_webgpu_object *object, void *pipeline) {
    if (pipeline && object->compute)
        wgpuComputePipelineRelease(pipeline);
    else if (pipeline)
        wgpuRenderPipelineRelease(pipeline);
}
