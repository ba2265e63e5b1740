/* The back end's life, and the table that warm-up calls. */
#include "backend/vulkan/backend.h"

#include "backend/shared/storage.h"
#include "backend/vulkan/stand_ins.h"
#include "core/error.h"
#include "core/memory.h"

#include <string.h>

bool kiln_vulkan_check(kiln_vulkan *vulkan, VkResult result, const char *call, kiln_error *error) {
    if (result == VK_SUCCESS)
        return true;
    kiln_lock(&vulkan->mutex);
    vulkan->lost |= result == VK_ERROR_DEVICE_LOST;
    kiln_unlock(&vulkan->mutex);
    return KILN_FAIL(error, KILN_ERROR_BACKEND, "%s gave %s (%d)", call,
                     kiln_vulkan_result_name(result), result);
}

kiln_outcome kiln_vulkan_outcome(kiln_vulkan *vulkan, bool succeeded) {
    if (succeeded)
        return KILN_OUTCOME_DONE;
    kiln_lock(&vulkan->mutex);
    const bool lost = vulkan->lost;
    kiln_unlock(&vulkan->mutex);
    return lost ? KILN_OUTCOME_DEVICE_LOST : KILN_OUTCOME_FAILED;
}

/* ---- The table ---- */

static void destroy_object(kiln_vulkan *vulkan, kiln_vulkan_object *object) {
    kiln_vulkan_end_priming(vulkan, object);
    vulkan->vk.DestroyPipeline(vulkan->device, object->pipeline, vulkan->callbacks);
    kiln_parts_release(vulkan, object->libraries, KILN_LIBRARY_COUNT);
    kiln_parts_release(vulkan, object->modules, object->module_count);
    kiln_release(&vulkan->desc.allocator, object, 1, sizeof *object);
}

/* Gives a finished object to the warm-up, or destroys one that did not finish. */
static kiln_outcome hand_over(kiln_vulkan *vulkan, kiln_vulkan_object *object, kiln_outcome outcome,
                              kiln_compiled *compiled) {
    if (outcome != KILN_OUTCOME_DONE) {
        destroy_object(vulkan, object);
        return outcome;
    }
    const VkShaderStageFlags primed = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_COMPUTE_BIT;
    compiled->pipeline = (kiln_pipeline){(uint64_t)object->pipeline, (uint64_t)object->layout};
    compiled->object = object;
    compiled->draft = object->libraries[0] != NULL;
    compiled->cached = !object->compiled;
    compiled->needs_priming =
        vulkan->stats.primes && !object->state->host.skip_priming && object->stages & primed;
    kiln_parts_share(vulkan, object);
    kiln_lock(&vulkan->mutex);
    vulkan->stats.pipelines++;
    vulkan->stats.drafts += compiled->draft;
    kiln_unlock(&vulkan->mutex);
    return outcome;
}

static bool can_link(const kiln_vulkan *vulkan, const kiln_vulkan_object *object) {
    const VkShaderStageFlags needed = VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
    return vulkan->stats.uses_libraries && (object->stages & needed) == needed &&
           !object->state->host.amend &&
           !object->state->geometry.rasterization.rasterizerDiscardEnable;
}

static kiln_outcome build(kiln_vulkan *vulkan, const kiln_request *request,
                          kiln_vulkan_object *object, uint32_t *awaits, kiln_error *error) {
    const kiln_outcome outcome =
        kiln_vulkan_acquire_modules(vulkan, request, object, awaits, error);
    if (outcome != KILN_OUTCOME_DONE)
        return outcome;
    if (!kiln_vulkan_check_inputs(object, error) ||
        !kiln_vulkan_choose_layout(vulkan, object, error))
        return kiln_vulkan_outcome(vulkan, false);
    if (can_link(vulkan, object))
        return kiln_vulkan_create_draft(vulkan, object, request->worker, awaits, error);
    return kiln_vulkan_outcome(vulkan, kiln_vulkan_create_whole(vulkan, object, error));
}

static kiln_outcome compile(void *user, const kiln_request *request, kiln_compiled *compiled,
                            kiln_error *error) {
    kiln_vulkan *vulkan = user;
    const kiln_vulkan_state *state = kiln_states_at(&vulkan->states, request->state, NULL);
    if (!request->pack || !state) {
        kiln_error_set(error, KILN_ERROR_ARGUMENT,
                       "a Vulkan pipeline needs a pack, and a state from kiln_vulkan_add_state");
        return KILN_OUTCOME_FAILED;
    }
    kiln_vulkan_object *object =
        kiln_allocate_zeroed(&vulkan->desc.allocator, 1, sizeof *object, error);
    if (!object)
        return KILN_OUTCOME_FAILED;
    object->state = state;
    return hand_over(vulkan, object, build(vulkan, request, object, &compiled->awaits, error),
                     compiled);
}

/* The very pipeline that would have been made without libraries, so it cannot draw more slowly. */
static kiln_outcome refine(void *user, const kiln_compiled *draft, kiln_compiled *compiled,
                           kiln_error *error) {
    kiln_vulkan *vulkan = user;
    if (!kiln_vulkan_open_cache(vulkan, KILN_CACHE_FOR_REFINING, error))
        return kiln_vulkan_outcome(vulkan, false);
    kiln_vulkan_object *object = kiln_allocate(&vulkan->desc.allocator, 1, sizeof *object, error);
    if (!object)
        return KILN_OUTCOME_FAILED;
    *object = *(const kiln_vulkan_object *)draft->object;
    object->pipeline = VK_NULL_HANDLE;
    object->cache = KILN_CACHE_FOR_REFINING;
    object->compiled = false;
    memset(object->libraries, 0, sizeof object->libraries);
    kiln_lock(&vulkan->mutex);
    for (uint32_t i = 0; i < object->module_count; i++)
        object->modules[i]->references++;
    kiln_unlock(&vulkan->mutex);
    const bool created = kiln_vulkan_create_whole(vulkan, object, error);
    return hand_over(vulkan, object, kiln_vulkan_outcome(vulkan, created), compiled);
}

static void release(void *user, const kiln_compiled *compiled) {
    kiln_vulkan *vulkan = user;
    destroy_object(vulkan, compiled->object);
    kiln_lock(&vulkan->mutex);
    vulkan->stats.pipelines--;
    vulkan->stats.drafts -= compiled->draft;
    kiln_unlock(&vulkan->mutex);
}

static const char *state_name(void *user, uint32_t id) {
    return kiln_states_name(&((kiln_vulkan *)user)->states, id);
}

/* ---- The device ---- */

static bool names_its_driver(kiln_vulkan *vulkan, bool *named, kiln_error *error) {
    const PFN_vkEnumerateDeviceExtensionProperties list =
        vulkan->vk.EnumerateDeviceExtensionProperties;
    uint32_t capacity = 0;
    *named = vulkan->version >= VK_API_VERSION_1_2;
    if (*named || list(vulkan->desc.physical_device, NULL, &capacity, NULL) != VK_SUCCESS)
        return true;
    VkExtensionProperties *extensions =
        kiln_allocate_zeroed(&vulkan->desc.allocator, capacity, sizeof *extensions, error);
    if (!extensions)
        return false;
    uint32_t count = capacity;
    list(vulkan->desc.physical_device, NULL, &count, extensions);
    for (uint32_t i = 0; i < count; i++)
        *named |= !strcmp(extensions[i].extensionName, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME);
    kiln_release(&vulkan->desc.allocator, extensions, capacity, sizeof *extensions);
    return true;
}

/* lavapipe's version and UUID never change, and 32-bit and 64-bit drivers can share both. */
static uint64_t identify(const VkPhysicalDeviceProperties *device,
                         const VkPhysicalDeviceDriverProperties *driver) {
    const uint64_t words[] = {
        device->vendorID,      device->deviceID,
        device->driverVersion, kiln_hash64(device->pipelineCacheUUID, VK_UUID_SIZE),
        driver->driverID,      kiln_hash64(driver->driverInfo, strlen(driver->driverInfo)),
        sizeof(void *)};
    return kiln_hash64(words, sizeof words);
}

static bool inspect_device(kiln_vulkan *vulkan, kiln_error *error) {
    const kiln_vulkan_desc *desc = &vulkan->desc;
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 device = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    vulkan->vk.GetPhysicalDeviceProperties2(desc->physical_device, &device);
    vulkan->properties = device.properties;
    vulkan->version = desc->api_version < device.properties.apiVersion
                          ? desc->api_version
                          : device.properties.apiVersion;
    bool named;
    if (!names_its_driver(vulkan, &named, error))
        return false;
    device.pNext = named ? &driver : NULL;
    vulkan->vk.GetPhysicalDeviceProperties2(desc->physical_device, &device);
    vulkan->driver = driver.driverID;
    vulkan->backend.identity = identify(&device.properties, &driver);
    const bool nvidia = driver.driverID == VK_DRIVER_ID_NVIDIA_PROPRIETARY;
    vulkan->backend.cached_workers = nvidia ? 2 : 0;
    vulkan->stats.uses_libraries =
        kiln_chosen(desc->libraries, desc->has_pipeline_libraries && nvidia);
    vulkan->stats.primes =
        kiln_chosen(desc->priming, device.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU);

    VkQueueFamilyProperties families[16];
    uint32_t count = 16;
    vulkan->vk.GetPhysicalDeviceQueueFamilyProperties(desc->physical_device, &count, families);
    if (desc->queue_family < count)
        vulkan->timestamp_bits = families[desc->queue_family].timestampValidBits;
    return true;
}

static bool check_desc(const kiln_vulkan_desc *desc, kiln_error *error) {
    const char *problem = NULL;
    if (!desc || !desc->get_instance_proc_addr || !desc->instance || !desc->physical_device ||
        !desc->device)
        problem = "needs get_instance_proc_addr, instance, physical_device and device";
    else if (!desc->queue && !desc->submit && desc->priming != KILN_CHOICE_OFF)
        problem = "needs a queue for drivers that compile at the first draw, or priming off";
    else if (desc->libraries == KILN_CHOICE_ON && !desc->has_pipeline_libraries)
        problem = "cannot use libraries without has_pipeline_libraries";
    return !problem || KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the Vulkan back end %s", problem);
}

kiln_vulkan *kiln_vulkan_create(const kiln_vulkan_desc *desc, kiln_error *error) {
    if (!check_desc(desc, error))
        return NULL;
    kiln_vulkan *vulkan = kiln_allocate_zeroed(&desc->allocator, 1, sizeof *vulkan, error);
    if (!vulkan)
        return NULL;
    kiln_mutex_init(&vulkan->mutex);
    for (int kind = 0; kind < KILN_CACHE_KIND_COUNT; kind++)
        kiln_mutex_init(&vulkan->caches[kind].mutex);
    vulkan->desc = *desc;
    kiln_states_init(&vulkan->states, &vulkan->desc.allocator, sizeof(kiln_vulkan_state));
    vulkan->device = desc->device;
    vulkan->callbacks = desc->vulkan_allocator;
    vulkan->backend = (kiln_backend){.user = vulkan,
                                     .target = KILN_TARGET_VULKAN,
                                     .state_name = state_name,
                                     .compile = compile,
                                     .refine = refine,
                                     .prime = kiln_vulkan_prime,
                                     .poll = kiln_vulkan_poll,
                                     .release = release,
                                     .save = kiln_vulkan_save_caches};
    if (kiln_storage_copy(&vulkan->backend.storage, &desc->storage, &desc->allocator, error) &&
        kiln_vulkan_load_instance(&vulkan->vk, desc, error) && inspect_device(vulkan, error) &&
        kiln_vulkan_load_device(&vulkan->vk, desc->device, vulkan->version, error) &&
        kiln_vulkan_open_cache(vulkan, KILN_CACHE_FOR_READY, error))
        return vulkan;
    kiln_vulkan_destroy(vulkan);
    return NULL;
}

void kiln_vulkan_destroy(kiln_vulkan *vulkan) {
    if (!vulkan)
        return;
    const kiln_allocator allocator = vulkan->desc.allocator;
    kiln_stand_ins_destroy(vulkan);
    if (vulkan->command_pool)
        vulkan->vk.DestroyCommandPool(vulkan->device, vulkan->command_pool, vulkan->callbacks);
    for (kiln_cache *cache = vulkan->caches; cache < vulkan->caches + KILN_CACHE_KIND_COUNT;
         cache++) {
        if (cache->handle)
            vulkan->vk.DestroyPipelineCache(vulkan->device, cache->handle, vulkan->callbacks);
        kiln_mutex_destroy(&cache->mutex);
    }
    kiln_vulkan_release_layouts(vulkan);
    kiln_states_release(&vulkan->states);
    kiln_storage_release(&vulkan->backend.storage, &allocator);
    kiln_map_release(&vulkan->parts, &allocator);
    kiln_mutex_destroy(&vulkan->mutex);
    kiln_release(&allocator, vulkan, 1, sizeof *vulkan);
}

const kiln_backend *kiln_vulkan_backend(const kiln_vulkan *vulkan) {
    return vulkan ? &vulkan->backend : NULL;
}

kiln_vulkan_stats kiln_vulkan_describe(kiln_vulkan *vulkan) {
    kiln_lock(&vulkan->mutex);
    const kiln_vulkan_stats stats = vulkan->stats;
    kiln_unlock(&vulkan->mutex);
    return stats;
}
