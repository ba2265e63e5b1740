#include "portable/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const gpu_api *gpu_find(const char *name) {
    if (strcmp(name, "vulkan") == 0)
        return &gpu_vulkan_api;
    if (strcmp(name, "gles") == 0)
        return &gpu_gles_api;
    if (strcmp(name, "webgpu") != 0)
        return NULL;
#ifdef GPU_HAS_WEBGPU
    return &gpu_webgpu_api;
#else
    host_fail("this build has no WebGPU: get wgpu-native from conda-forge, as `make` does, and "
              "configure with -DKILN_WGPU_DIR=FOLDER");
#endif
}

void *gpu_create(const gpu_api *api, const gpu_desc *desc, size_t size) {
    gpu_device *g = host_allocate(1, size);
    *g = (gpu_device){.api = api, .desc = *desc};
    if (desc->host.cold)
        host_turn_off_driver_caches();
    for (uint32_t i = 0; i < GPU_GROUPS * GPU_BINDINGS; i++)
        if (desc->layout[i / GPU_BINDINGS][i % GPU_BINDINGS])
            g->group_count = i / GPU_BINDINGS + 1;
    MUST(g->state = kiln_state_create(NULL, &error));
    return g;
}

void *gpu_keep(gpu_device *g, size_t size, void (*destroy)(gpu_device *g, void *object)) {
    gpu_object *object = host_allocate(1, size);
    *object = (gpu_object){g->objects, destroy};
    return g->objects = object;
}

void *gpu_keep_bytes(gpu_device *g, size_t size) {
    return (gpu_object *)gpu_keep(g, sizeof(gpu_object) + size, NULL) + 1;
}

unsigned gpu_close(gpu_device *g) {
    for (gpu_object *object = g->objects, *next; object; object = next) {
        next = object->next;
        if (object->destroy)
            object->destroy(g, object);
        free(object);
    }
    kiln_state_destroy(g->state);
    const unsigned messages = GPU_DO(g, close);
    free(g);
    return messages;
}

void gpu_encode(gpu_device *g, const kiln_draw_list *list, const kiln_pass *pass,
                const gpu_buffer *instances) {
    const size_t before = pass->instances->used;
    const size_t size = pass->instances->size ? pass->instances->size : sizeof(uint32_t);
    MUST(kiln_draw_list_encode(list, g->state, pass, &error));
    if (pass->instances->used > before)
        GPU_CALL(g, upload, instances, before * size, (pass->instances->used - before) * size);
}

host_pack gpu_pack_open(const gpu_device *g, const char *stem) {
    char path[4096];
    snprintf(path, sizeof path, "%s%s.pack", stem,
             g->api->target == KILN_TARGET_WEBGPU ? "-wgsl" : "");
    return host_pack_open(path);
}

uint32_t gpu_prime_groups(const gpu_state *state, kiln_group groups[GPU_GROUPS]) {
    uint32_t count = 0;
    for (uint32_t slot = 0; slot < GPU_GROUPS; slot++)
        if (state->prime_groups[slot])
            groups[count++] = (kiln_group){.handle = state->prime_groups[slot], .slot = slot};
    return count;
}
