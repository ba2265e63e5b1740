/* The build side as an editor or a development build calls it, with a full cache. */
#include "calls.h"

enum {
    REQUESTS = 3
};

static void time_requests(const project *self, kiln_builder *builder, const kiln_build_desc *desc) {
    TIME_EACH("kiln_build_variant", REQUESTS, {
        kiln_bytes pack;
        MUST(kiln_build_variant(builder, desc, project_shader(self, i), self->features[i], &pack,
                                NULL, &error));
        kiln_bytes_free(&pack);
    });
    for (stopwatch watch = {.name = "kiln_on_demand_supply"}; stopwatch_again(&watch);) {
        kiln_on_demand *on_demand = kiln_on_demand_create(builder, desc);
        TIMED(&watch, REQUESTS,
              for (uint32_t i = 0; i < REQUESTS; i++) MUST(kiln_on_demand_supply(
                  on_demand, project_shader(self, i), self->features[i], &error)));
        kiln_on_demand_destroy(on_demand);
    }
}

void time_build(const project *self) {
    TIME_ALL("kiln_manifest_open, close", 1, {
        kiln_manifest *manifest;
        MUST(manifest = kiln_manifest_open(self->manifest, NULL, &error));
        kiln_manifest_close(manifest);
    });
    const kiln_build_desc desc = {.manifest = self->manifest};
    kiln_builder *builder;
    MUST(builder = kiln_builder_create(&(kiln_builder_desc){.cache = self->cache}, &error));
    time_requests(self, builder, &desc);

    kiln_watcher *watcher;
    MUST(watcher = kiln_watcher_create(builder, &desc, "watched.pack", &error));
    MUST(kiln_watcher_build(watcher, NULL, &error));
    kiln_watcher_wait(watcher, 0);
    TIME_EACH("kiln_watcher_wait, idle", 10, kiln_watcher_wait(watcher, 0));
    kiln_watcher_destroy(watcher);
    kiln_builder_destroy(builder);
}
