/* Validation by creating a shader module. An error scope belongs to a device and not to a thread,
 * so each thread borrows a device of its own. wgpu-native answers its callbacks before it returns.
 */
#include "build/compile/wgsl.h"

#include "build/base/files.h"

#include <wgpu.h>

enum {
    TEXTS_PER_DEVICE = 128, /* a device costs about this many validations to create */
    FIRST_NATIVE_FEATURE = 0x30000
};

#define FUNCTIONS(X)                                                                               \
    X(CreateInstance)                                                                              \
    X(InstanceRequestAdapter)                                                                      \
                                                                                                   \
    X(AdapterGetFeatures)                                                                          \
    X(AdapterGetLimits)                                                                            \
    X(AdapterRequestDevice)                                                                        \
    X(SupportedFeaturesFreeMembers)                                                                \
    X(DevicePushErrorScope)                                                                        \
    X(DevicePopErrorScope) X(DeviceCreateShaderModule) X(DeviceRelease) X(ShaderModuleRelease)

/* Loaded once and kept, since wgpu-native leaves destructors with the threads that called it, and
 * Mesa loses memory each time that it is unloaded. */
static struct {
    kiln_error failure;
    WGPUInstance instance;
    WGPUAdapter adapter;
#define DECLARE(name) WGPUProc##name name;
    FUNCTIONS(DECLARE)
} native;

struct kiln_wgpu {
    uv_mutex_t lock;
    uv_cond_t returned;
    kiln_error failure;
    KILN_LIST(WGPUDevice) idle;
    size_t devices, texts;
};

const char *kiln_wgpu_path(void) {
    const char *chosen = kiln_environment("SHADERKILN_WGPU");
    return chosen ? chosen : KILN_WGPU_LIBRARY;
}

kiln_wgpu *kiln_wgpu_create(void) {
    kiln_wgpu *wgpu = kiln_new(1, sizeof *wgpu);
    uv_mutex_init(&wgpu->lock);
    uv_cond_init(&wgpu->returned);
    return wgpu;
}

void kiln_wgpu_destroy(kiln_wgpu *wgpu) {
    for (size_t i = 0; i < wgpu->idle.count; i++)
        native.DeviceRelease(wgpu->idle.items[i]);
    uv_cond_destroy(&wgpu->returned);
    uv_mutex_destroy(&wgpu->lock);
    free(wgpu->idle.items);
    free(wgpu);
}

static void put_view(kiln_buffer *out, WGPUStringView text) {
    if (text.data)
        kiln_put(out, text.data, text.length == WGPU_STRLEN ? strlen(text.data) : text.length);
}

static void got_adapter(WGPURequestAdapterStatus status, WGPUAdapter adapter,
                        WGPUStringView message, void *result, void *unused) {
    (void)status, (void)message, (void)unused;
    *(WGPUAdapter *)result = adapter;
}

static void got_device(WGPURequestDeviceStatus status, WGPUDevice device, WGPUStringView message,
                       void *result, void *why) {
    (void)status;
    *(WGPUDevice *)result = device;
    put_view(why, message);
}

static void got_error(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                      void *log, void *valid) {
    *(bool *)valid = status == WGPUPopErrorScopeStatus_Success && type == WGPUErrorType_NoError;
    put_view(log, message);
}

static void load(void) {
    uv_lib_t library;
    bool loaded = !uv_dlopen(kiln_wgpu_path(), &library);
#define LOAD(name) loaded = loaded && !uv_dlsym(&library, "wgpu" #name, (void **)&native.name);
    FUNCTIONS(LOAD)
    if (!loaded) {
        kiln_wgpu_missing(uv_dlerror(&library), &native.failure);
        uv_dlclose(&library);
        return;
    }
    /* Looking for OpenGL as well is slow, and complains where there is no display. */
    const WGPUInstanceExtras extras = {.chain.sType = (WGPUSType)WGPUSType_InstanceExtras,
                                       .backends = WGPUInstanceBackend_Primary};
    native.instance =
        native.CreateInstance(&(WGPUInstanceDescriptor){.nextInChain = &extras.chain});
    native.InstanceRequestAdapter(
        native.instance, NULL,
        (WGPURequestAdapterCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                         .callback = got_adapter,
                                         .userdata1 = &native.adapter});
    if (!native.adapter)
        kiln_error_set(
            &native.failure, KILN_ERROR_UNSUPPORTED,
            "WGSL cannot be validated, so it is not built: wgpu-native finds no graphics "
            "driver; one in software will do, such as Debian's mesa-vulkan-drivers");
}

/* With every standard feature and the highest limits, but nothing that a browser would lack. */
static void add_device(kiln_wgpu *wgpu) {
    WGPUSupportedFeatures offered = {0};
    WGPULimits limits = {0};
    KILN_LIST(WGPUFeatureName) features = {0};
    native.AdapterGetFeatures(native.adapter, &offered);
    native.AdapterGetLimits(native.adapter, &limits);
    for (size_t i = 0; i < offered.featureCount; i++)
        if ((int)offered.features[i] < FIRST_NATIVE_FEATURE)
            KILN_PUSH(features, offered.features[i]);
    native.SupportedFeaturesFreeMembers(offered);

    WGPUDevice device = NULL;
    kiln_buffer why = {0};
    native.AdapterRequestDevice(
        native.adapter,
        &(WGPUDeviceDescriptor){.requiredFeatureCount = features.count,
                                .requiredFeatures = features.items,
                                .requiredLimits = &limits},
        (WGPURequestDeviceCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                        .callback = got_device,
                                        .userdata1 = &device,
                                        .userdata2 = &why});
    wgpu->devices++;
    if (device)
        KILN_PUSH(wgpu->idle, device);
    else if (wgpu->devices == 1)
        kiln_error_set(&wgpu->failure, KILN_ERROR_UNSUPPORTED,
                       "WGSL cannot be validated, so it is not built: %s", kiln_text(&why));
    free(why.items);
    free(features.items);
}

static WGPUDevice borrow_device(kiln_wgpu *wgpu, kiln_error *error) {
    WGPUDevice device = NULL;
    static uv_once_t once = UV_ONCE_INIT;
    uv_once(&once, load);
    uv_mutex_lock(&wgpu->lock);
    if (native.failure.code)
        wgpu->failure = native.failure;
    if (!wgpu->failure.code && !wgpu->idle.count && wgpu->devices <= wgpu->texts / TEXTS_PER_DEVICE)
        add_device(wgpu);
    while (!wgpu->failure.code && !wgpu->idle.count)
        uv_cond_wait(&wgpu->returned, &wgpu->lock);
    if (wgpu->failure.code)
        *error = wgpu->failure;
    else
        device = wgpu->idle.items[--wgpu->idle.count];
    wgpu->texts++;
    uv_mutex_unlock(&wgpu->lock);
    return device;
}

bool kiln_wgpu_validate(kiln_wgpu *wgpu, const kiln_task *task, kiln_buffer *log,
                        kiln_error *error) {
    WGPUDevice device = borrow_device(wgpu, error);
    if (!device)
        return false;
    const WGPUShaderSourceWGSL source = {.chain.sType = WGPUSType_ShaderSourceWGSL,
                                         .code = {task->text, task->size}};
    bool valid = false;
    native.DevicePushErrorScope(device, WGPUErrorFilter_Validation);
    WGPUShaderModule module = native.DeviceCreateShaderModule(
        device, &(WGPUShaderModuleDescriptor){.nextInChain = &source.chain});
    native.DevicePopErrorScope(
        device, (WGPUPopErrorScopeCallbackInfo){.mode = WGPUCallbackMode_AllowSpontaneous,
                                                .callback = got_error,
                                                .userdata1 = log,
                                                .userdata2 = &valid});
    if (module)
        native.ShaderModuleRelease(module);
    uv_mutex_lock(&wgpu->lock);
    KILN_PUSH(wgpu->idle, device);
    uv_cond_signal(&wgpu->returned);
    uv_mutex_unlock(&wgpu->lock);
    return valid || log->count ||
           KILN_FAIL(error, KILN_ERROR_UNSUPPORTED, "wgpu-native gave no verdict on a shader");
}
