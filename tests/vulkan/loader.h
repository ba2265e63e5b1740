/* The real loader, with a tap on it: for faults and drivers that lavapipe cannot produce. */
#ifndef KILN_TESTS_VULKAN_LOADER_H
#define KILN_TESTS_VULKAN_LOADER_H

#include <stdatomic.h>
#include <stdbool.h>
#include <vulkan/vulkan.h>

typedef struct loader_tap {
    atomic_uint calls; /* that could fail */
    unsigned fail_at;  /* the one, counted from 1, that gives `failure` */
    VkResult failure;
    atomic_uint draws, dispatches;
    atomic_ullong locations; /* bit 1 << location of the last graphics pipeline's attributes */
    const char *hidden;      /* a function that the loader does not have */
    const char *driver_info; /* stands in for the driver's */

    /* lavapipe's cache is only a header. The tap adds this to it, and notes what comes back. */
    const char *cache_tail;
    const char *growing_tail; /* replaces it once the size has been asked for */
    char loaded_tail[64];
    size_t loaded_bytes;
    bool refuses_caches;
} loader_tap;

extern loader_tap tap;

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL tapped_instance_proc(VkInstance instance,
                                                              const char *name);

#endif
