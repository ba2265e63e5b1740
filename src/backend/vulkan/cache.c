/* Pipeline caches between runs. Drivers may crash on bad data, so none reaches them. */
#include "backend/vulkan/backend.h"

#include "core/error.h"
#include "warmup/stored.h"

#include <stdio.h>

typedef struct file_name {
    char text[48];
} file_name;

/* By device, so that a machine with two does not lose its caches at each switch. */
static file_name name_cache(const kiln_vulkan *vulkan, kiln_cache_kind kind) {
    file_name name;
    snprintf(name.text, sizeof name.text, "vulkan-%04x-%04x%s.bin", vulkan->properties.vendorID,
             vulkan->properties.deviceID, kind == KILN_CACHE_FOR_REFINING ? "-refined" : "");
    return name;
}

static bool create_cache(kiln_vulkan *vulkan, kiln_cache *cache, const kiln_stored *stored,
                         kiln_error *error) {
    const VkPipelineCacheCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO,
                                            .initialDataSize = stored->size,
                                            .pInitialData = stored->data};
    cache->saved_checksum = stored->checksum;
    return KILN_VK_CREATE(vulkan, error, PipelineCache, &info, &cache->handle);
}

static bool load_cache(kiln_vulkan *vulkan, kiln_cache_kind kind, kiln_error *error) {
    static const kiln_cache_status statuses[] = {[KILN_STORED_ABSENT] = KILN_CACHE_ABSENT,
                                                 [KILN_STORED_LOADED] = KILN_CACHE_LOADED,
                                                 [KILN_STORED_DAMAGED] = KILN_CACHE_DAMAGED,
                                                 [KILN_STORED_FOREIGN] = KILN_CACHE_FOREIGN};
    const file_name name = name_cache(vulkan, kind);
    kiln_cache *cache = &vulkan->caches[kind];
    kiln_stored stored;
    const kiln_stored_status status =
        kiln_stored_load(&stored, &vulkan->desc.allocator, &vulkan->backend.storage, name.text,
                         vulkan->backend.identity);
    if (status == KILN_STORED_NO_MEMORY)
        return KILN_FAIL(error, KILN_ERROR_MEMORY, "out of memory for the pipeline cache");
    const bool refused = stored.data && !create_cache(vulkan, cache, &stored, NULL);
    if (kind == KILN_CACHE_FOR_READY) {
        vulkan->stats.cache = refused ? KILN_CACHE_FOREIGN : statuses[status];
        vulkan->stats.cache_bytes = refused ? 0 : stored.size;
    }
    kiln_stored_release(&stored);
    return cache->handle || create_cache(vulkan, cache, &stored, error);
}

bool kiln_vulkan_open_cache(kiln_vulkan *vulkan, kiln_cache_kind kind, kiln_error *error) {
    kiln_cache *cache = &vulkan->caches[kind];
    kiln_lock(&cache->mutex);
    const bool open = cache->handle || load_cache(vulkan, kind, error);
    kiln_unlock(&cache->mutex);
    return open;
}

/* Workers may grow the cache between the question and the answer. What comes with VK_INCOMPLETE is
 * valid but partial, so it is asked for again with more room, and kept only as a last resort. */
static bool read_cache(kiln_vulkan *vulkan, VkPipelineCache cache, kiln_stored *stored,
                       kiln_error *error) {
    VkResult result = VK_INCOMPLETE;
    for (size_t attempt = 0; attempt < 4 && result == VK_INCOMPLETE; attempt++) {
        size_t size = 0;
        kiln_stored_release(stored);
        if (!KILN_VK(vulkan, error, GetPipelineCacheData, cache, &size, NULL) ||
            !kiln_stored_create(stored, &vulkan->desc.allocator, size + size / 4 * attempt, error))
            return false;
        result =
            vulkan->vk.GetPipelineCacheData(vulkan->device, cache, &stored->size, stored->data);
    }
    return (result == VK_INCOMPLETE && stored->size) ||
           kiln_vulkan_check(vulkan, result, "vkGetPipelineCacheData", error);
}

static bool save_if_changed(kiln_vulkan *vulkan, kiln_cache_kind kind, kiln_error *error) {
    const file_name name = name_cache(vulkan, kind);
    kiln_cache *cache = &vulkan->caches[kind];
    kiln_stored stored = {0};
    bool saved = read_cache(vulkan, cache->handle, &stored, error);
    const uint64_t checksum = saved ? kiln_hash64(stored.data, stored.size) : 0;
    saved = saved && (checksum == cache->saved_checksum ||
                      kiln_stored_save(&stored, &vulkan->backend.storage, name.text,
                                       vulkan->backend.identity, error));
    if (saved)
        cache->saved_checksum = checksum;
    kiln_stored_release(&stored);
    return saved;
}

bool kiln_vulkan_save_caches(void *user, kiln_error *error) {
    kiln_vulkan *vulkan = user;
    bool saved = true;
    if (!kiln_storage_present(&vulkan->backend.storage))
        return true;
    for (kiln_cache_kind kind = 0; saved && kind < KILN_CACHE_KIND_COUNT; kind++) {
        kiln_lock(&vulkan->caches[kind].mutex);
        saved = !vulkan->caches[kind].handle || save_if_changed(vulkan, kind, error);
        kiln_unlock(&vulkan->caches[kind].mutex);
    }
    return saved;
}
