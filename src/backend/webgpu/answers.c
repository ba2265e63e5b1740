/* Callbacks may come at once or much later, and on any thread that processes events. */
#include "backend/webgpu/backend.h"

#include "core/error.h"

#include <string.h>

enum {
    NAP_US = 200
};

size_t kiln_webgpu_length(WGPUStringView text) {
    return !text.data ? 0 : text.length == WGPU_STRLEN ? strlen(text.data) : text.length;
}

void kiln_webgpu_expect(kiln_webgpu_object *object) {
    kiln_lock(&object->webgpu->mutex);
    object->work->awaited++;
    kiln_unlock(&object->webgpu->mutex);
}

void kiln_webgpu_answer(kiln_webgpu_object *object, kiln_code code, WGPUStringView message,
                        bool explains) {
    kiln_webgpu *webgpu = object->webgpu;
    kiln_webgpu_work *work = object->work;
    const size_t length = kiln_webgpu_length(message), most = sizeof work->failure.message;
    kiln_lock(&webgpu->mutex);
    if (code && (explains || !work->failure.code))
        kiln_error_set(&work->failure, code, "%.*s", (int)(length < most ? length : most),
                       length ? message.data : "");
    work->awaited--;
    kiln_condition_signal(&webgpu->answered);
    kiln_unlock(&webgpu->mutex);
}

void kiln_webgpu_open_scopes(const kiln_webgpu_object *object) {
    wgpuDevicePushErrorScope(object->webgpu->desc.device, WGPUErrorFilter_OutOfMemory);
    wgpuDevicePushErrorScope(object->webgpu->desc.device, WGPUErrorFilter_Validation);
}

/* A pipeline's own failure only says that its module was invalid, and the scope's says why. */
static void scope_closed(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                         void *object, void *unused) {
    (void)unused;
    const bool clean = status == WGPUPopErrorScopeStatus_Success && type == WGPUErrorType_NoError;
    kiln_webgpu_answer(object, clean ? KILN_OK : KILN_ERROR_BACKEND, message, true);
}

void kiln_webgpu_close_scopes(kiln_webgpu_object *object) {
    for (int i = 0; i < 2; i++) {
        kiln_webgpu_expect(object);
        wgpuDevicePopErrorScope(
            object->webgpu->desc.device,
            (WGPUPopErrorScopeCallbackInfo){.mode = WGPUCallbackMode_AllowProcessEvents,
                                            .callback = scope_closed,
                                            .userdata1 = object});
    }
}

/* wgpuInstanceWaitAny could sleep for just as long as it takes, but wgpu-native's panics. */
void kiln_webgpu_listen(kiln_webgpu *webgpu, int64_t timeout_us) {
    if (timeout_us > 0) {
        kiln_lock(&webgpu->mutex);
        kiln_condition_wait(&webgpu->answered, &webgpu->mutex,
                            timeout_us < NAP_US ? timeout_us : NAP_US);
        kiln_unlock(&webgpu->mutex);
    }
    wgpuInstanceProcessEvents(webgpu->desc.instance);
}
