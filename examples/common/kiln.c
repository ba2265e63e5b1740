#include "common/kiln.h"

#include <stdlib.h>

kiln_vulkan_desc host_backend_desc(const host *gpu) {
    return (kiln_vulkan_desc){.get_instance_proc_addr = vkGetInstanceProcAddr,
                              .instance = gpu->instance,
                              .physical_device = gpu->physical_device,
                              .device = gpu->device,
                              .api_version = VK_API_VERSION_1_3,
                              .queue = gpu->queue,
                              .queue_family = gpu->queue_family,
                              .has_pipeline_libraries = gpu->pipeline_libraries};
}

void host_pack_reopen(host_pack *pack, kiln_allocator allocator) {
    const kiln_pack_desc desc = {.data = pack->bytes, .size = pack->size, .allocator = allocator};
    kiln_pack_close(pack->pack);
    MUST(pack->pack = kiln_pack_open(&desc, &error));
}

host_pack host_pack_open(const char *path) {
    host_pack opened = {0};
    opened.bytes = host_read_file(path, &opened.size);
    host_pack_reopen(&opened, (kiln_allocator){0});
    return opened;
}

void host_pack_close(const host_pack *pack) {
    kiln_pack_close(pack->pack);
    free(pack->bytes);
}

kiln_variant host_variant(const kiln_pack *pack, const char *shader, const char *features) {
    kiln_variant variant;
    MUST(kiln_variant_parse(pack, shader, features, &variant, &error));
    return variant;
}
