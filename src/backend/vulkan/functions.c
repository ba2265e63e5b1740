#include "backend/vulkan/functions.h"

#include "core/error.h"

static PFN_vkVoidFunction require(PFN_vkVoidFunction function, const char *name,
                                  const char **missing) {
    if (!function)
        *missing = name;
    return function;
}

static bool none_missing(const char *missing, kiln_error *error) {
    return !missing || KILN_FAIL(error, KILN_ERROR_UNSUPPORTED,
                                 "the loader has no %s; shaderkiln needs Vulkan 1.1", missing);
}

bool kiln_vulkan_load_instance(kiln_vulkan_calls *calls, const kiln_vulkan_desc *desc,
                               kiln_error *error) {
    const char *missing = NULL;
#define LOAD(name)                                                                                 \
    calls->name = (PFN_vk##name)require(desc->get_instance_proc_addr(desc->instance, "vk" #name),  \
                                        "vk" #name, &missing);
    KILN_INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
    return none_missing(missing, error);
}

bool kiln_vulkan_load_device(kiln_vulkan_calls *calls, VkDevice device, uint32_t version,
                             kiln_error *error) {
    const PFN_vkGetDeviceProcAddr get = calls->GetDeviceProcAddr;
    const bool core = version >= VK_API_VERSION_1_3;
    const char *missing = NULL;
#define LOAD(name)                                                                                 \
    calls->name = (PFN_vk##name)require(get(device, "vk" #name), "vk" #name, &missing);
#define TRY(name, suffix)                                                                          \
    calls->name = (PFN_vk##name)get(device, core ? "vk" #name : "vk" #name #suffix);
    KILN_DEVICE_FUNCTIONS(LOAD)
    KILN_OPTIONAL_FUNCTIONS(TRY)
#undef LOAD
#undef TRY
    return none_missing(missing, error);
}

const char *kiln_vulkan_result_name(VkResult result) {
#define NAME(value)                                                                                \
    case value:                                                                                    \
        return #value
    switch (result) {
        NAME(VK_INCOMPLETE);
        NAME(VK_PIPELINE_COMPILE_REQUIRED);
        NAME(VK_ERROR_OUT_OF_HOST_MEMORY);
        NAME(VK_ERROR_OUT_OF_DEVICE_MEMORY);
        NAME(VK_ERROR_INITIALIZATION_FAILED);
        NAME(VK_ERROR_DEVICE_LOST);
        NAME(VK_ERROR_FEATURE_NOT_PRESENT);
        NAME(VK_ERROR_FORMAT_NOT_SUPPORTED);
        NAME(VK_ERROR_OUT_OF_POOL_MEMORY);
        NAME(VK_ERROR_VALIDATION_FAILED_EXT);
        NAME(VK_ERROR_INVALID_SHADER_NV);
        NAME(VK_ERROR_UNKNOWN);
    default:
        return "an error";
    }
#undef NAME
}
