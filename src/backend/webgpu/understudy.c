/* A second device, on which workers try each pipeline before they make it on the host's.
 *
 * The plain calls tell of an error only through the device, and wgpu-native has one stack of error
 * scopes for all threads. A worker's scope on the host's device would catch the host's errors, and
 * the host's scope the worker's. This device has no scopes: its errors go to a callback, on the
 * thread that caused them. */
#include "backend/webgpu/backend.h"

#include "core/error.h"

static void complained(const WGPUDevice *device, WGPUErrorType type, WGPUStringView message,
                       void *user, void *unused) {
    (void)device, (void)type, (void)unused;
    kiln_webgpu *webgpu = user;
    kiln_webgpu_object *culprit = NULL;
    kiln_lock(&webgpu->mutex);
    for (kiln_link *at = webgpu->rehearsing.next; at != &webgpu->rehearsing; at = at->next) {
        kiln_webgpu_object *object = KILN_CONTAINER(at, kiln_webgpu_object, link);
        if (kiln_thread_is_current(object->work->thread))
            culprit = object;
    }
    kiln_unlock(&webgpu->mutex);
    if (culprit) {
        kiln_webgpu_expect(culprit);
        kiln_webgpu_answer(culprit, KILN_ERROR_BACKEND, message, false);
    }
}

/* Once it is lost it finds fault with nothing, so nothing can be trusted to it. */
static void departed(const WGPUDevice *device, WGPUDeviceLostReason reason, WGPUStringView message,
                     void *user, void *unused) {
    (void)device, (void)reason, (void)message, (void)unused;
    kiln_webgpu_lose(user);
}

typedef struct hiring {
    WGPUDevice device;
    kiln_error *error;
    bool answered;
} hiring;

static void hired(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                  void *user, void *unused) {
    (void)unused;
    hiring *result = user;
    result->device = device;
    result->answered = true;
    if (status != WGPURequestDeviceStatus_Success)
        kiln_error_set(result->error, KILN_ERROR_BACKEND,
                       "without asynchronous creation the adapter must give a second device: %.*s",
                       (int)kiln_webgpu_length(message), message.data ? message.data : "");
}

bool kiln_webgpu_hire_understudy(kiln_webgpu *webgpu, kiln_error *error) {
    WGPUSupportedFeatures features = {0};
    WGPULimits limits = {0};
    wgpuDeviceGetFeatures(webgpu->desc.device, &features);
    wgpuDeviceGetLimits(webgpu->desc.device, &limits);
    const WGPUDeviceDescriptor desc = {
        .label = kiln_webgpu_view("shaderkiln"),
        .requiredFeatureCount = features.featureCount,
        .requiredFeatures = features.features,
        .requiredLimits = &limits,
        .deviceLostCallbackInfo = {NULL, WGPUCallbackMode_AllowSpontaneous, departed, webgpu, NULL},
        .uncapturedErrorCallbackInfo = {NULL, complained, webgpu, NULL}};
    hiring result = {.error = error};
    wgpuAdapterRequestDevice(webgpu->desc.adapter, &desc,
                             (WGPURequestDeviceCallbackInfo){
                                 NULL, WGPUCallbackMode_AllowProcessEvents, hired, &result, NULL});
    while (!result.answered)
        kiln_webgpu_listen(webgpu, INT64_MAX);
    wgpuSupportedFeaturesFreeMembers(features);
    webgpu->understudy = result.device;
    return result.device != NULL;
}

bool kiln_webgpu_rehearse(kiln_webgpu_object *object) {
    kiln_webgpu *webgpu = object->webgpu;
    object->work->thread = kiln_thread_current();
    kiln_lock(&webgpu->mutex);
    kiln_list_append(&webgpu->rehearsing, &object->link);
    kiln_unlock(&webgpu->mutex);
    kiln_webgpu_release_pipeline(object, kiln_webgpu_make(object, webgpu->understudy, false));
    kiln_lock(&webgpu->mutex);
    kiln_list_remove(&object->link);
    kiln_unlock(&webgpu->mutex);
    return !object->work->failure.code;
}
