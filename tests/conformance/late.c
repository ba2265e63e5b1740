#include "conformance/late.h"

#include <stdio.h>

#define WRAPS(name) __asm__("__wrap_wgpu" #name)
#define REAL(name) __asm__("__real_wgpu" #name)

WGPUFuture late_render(WGPUDevice device, const WGPURenderPipelineDescriptor *desc,
                       WGPUCreateRenderPipelineAsyncCallbackInfo info)
    WRAPS(DeviceCreateRenderPipelineAsync);
WGPUFuture late_compute(WGPUDevice device, const WGPUComputePipelineDescriptor *desc,
                        WGPUCreateComputePipelineAsyncCallbackInfo info)
    WRAPS(DeviceCreateComputePipelineAsync);
WGPUFuture late_pop(WGPUDevice device, WGPUPopErrorScopeCallbackInfo info)
    WRAPS(DevicePopErrorScope);
void late_process(WGPUInstance instance) WRAPS(InstanceProcessEvents);
WGPUFuture real_pop(WGPUDevice device, WGPUPopErrorScopeCallbackInfo info)
    REAL(DevicePopErrorScope);
void real_process(WGPUInstance instance) REAL(InstanceProcessEvents);

/* One of its three callbacks is set. */
typedef struct answer {
    unsigned due;
    WGPUErrorType type;
    char message[512];
    void *pipeline;
    WGPUCreateRenderPipelineAsyncCallbackInfo render;
    WGPUCreateComputePipelineAsyncCallbackInfo compute;
    WGPUPopErrorScopeCallbackInfo scope;
} answer;

static answer answers[256];
static unsigned given, held, rounds;
static bool holding;

void late_begin(gpu_device *g) {
    ((gpu_webgpu *)g)->desc.asynchronous = KILN_CHOICE_ON;
    holding = true;
}

void late_end(void) {
    holding = false;
}

static void note(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                 void *user, void *unused) {
    (void)status, (void)unused;
    answer *kept = user;
    kept->type = type;
    snprintf(kept->message, sizeof kept->message, "%.*s", (int)message.length,
             message.data ? message.data : "");
}

/* Closes a real scope, and keeps what it caught. */
static answer *hold(WGPUDevice device, void *pipeline) {
    if (held - given == HOST_COUNT(answers))
        host_fail("too many answers are outstanding");
    answer *kept = &answers[held++ % HOST_COUNT(answers)];
    *kept = (answer){.due = rounds + 3, .pipeline = pipeline};
    real_pop(device, (WGPUPopErrorScopeCallbackInfo){NULL, WGPUCallbackMode_AllowSpontaneous, note,
                                                     kept, NULL});
    return kept;
}

WGPUFuture late_render(WGPUDevice device, const WGPURenderPipelineDescriptor *desc,
                       WGPUCreateRenderPipelineAsyncCallbackInfo info) {
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    hold(device, wgpuDeviceCreateRenderPipeline(device, desc))->render = info;
    return (WGPUFuture){held};
}

WGPUFuture late_compute(WGPUDevice device, const WGPUComputePipelineDescriptor *desc,
                        WGPUCreateComputePipelineAsyncCallbackInfo info) {
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    hold(device, wgpuDeviceCreateComputePipeline(device, desc))->compute = info;
    return (WGPUFuture){held};
}

WGPUFuture late_pop(WGPUDevice device, WGPUPopErrorScopeCallbackInfo info) {
    if (!holding || info.mode == WGPUCallbackMode_AllowSpontaneous)
        return real_pop(device, info);
    hold(device, NULL)->scope = info;
    return (WGPUFuture){held};
}

static void give(const answer *kept) {
    const WGPUStringView message = {kept->message, WGPU_STRLEN};
    const bool good = kept->type == WGPUErrorType_NoError;
    const WGPUCreatePipelineAsyncStatus status =
        good ? WGPUCreatePipelineAsyncStatus_Success
             : WGPUCreatePipelineAsyncStatus_ValidationError;
    if (kept->scope.callback) {
        kept->scope.callback(WGPUPopErrorScopeStatus_Success, kept->type, message,
                             kept->scope.userdata1, kept->scope.userdata2);
    } else if (kept->render.callback) {
        if (!good)
            wgpuRenderPipelineRelease(kept->pipeline);
        kept->render.callback(status, good ? kept->pipeline : NULL, message, kept->render.userdata1,
                              kept->render.userdata2);
    } else {
        if (!good)
            wgpuComputePipelineRelease(kept->pipeline);
        kept->compute.callback(status, good ? kept->pipeline : NULL, message,
                               kept->compute.userdata1, kept->compute.userdata2);
    }
}

void late_process(WGPUInstance instance) {
    real_process(instance);
    for (rounds++; given < held && answers[given % HOST_COUNT(answers)].due <= rounds;)
        give(&answers[given++ % HOST_COUNT(answers)]);
}
