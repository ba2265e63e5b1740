/* Where the small host meets shaderkiln. */
#ifndef KILN_EXAMPLES_KILN_H
#define KILN_EXAMPLES_KILN_H

#include "common/host.h"

#include <shaderkiln/vulkan.h>
#include <shaderkiln/warmup.h>

/* MUST(kiln_something(..., &error)) exits with the message if the call fails. */
#define MUST(call)                                                                                 \
    do {                                                                                           \
        kiln_error error;                                                                          \
        if (!(call))                                                                               \
            host_fail("%s", error.message);                                                        \
    } while (0)

/* The host's handles, with every choice left at its default. */
kiln_vulkan_desc host_backend_desc(const host *gpu);

typedef struct host_pack {
    void *bytes;
    size_t size;
    kiln_pack *pack;
} host_pack;

host_pack host_pack_open(const char *path);
void host_pack_reopen(host_pack *pack, kiln_allocator allocator); /* from the same bytes */
void host_pack_close(const host_pack *pack);

kiln_variant host_variant(const kiln_pack *pack, const char *shader, const char *features);

#endif
