#include "figures.h"

#include <stdio.h>

void figures_print_json(const demo *d, const gpu_device *device, unsigned validation_messages) {
    const trace *t = &d->traces[WITH_SHADERKILN], *plain = &d->traces[ON_FIRST_USE];
    printf("{\n  \"backend\": \"%s\",\n  \"device\": \"%s\",\n  \"pipelines\": %u,\n",
           device->api->name, device->device, d->pipelines.late_count);
    printf("  \"mixed_frames\": %u,\n  \"misses_after_ready\": %u,\n", t->mixed_frames,
           t->misses_after_ready);
    printf("  \"first_ready_frame_ms\": %.3f,\n  \"steady_frame_ms\": %.3f,\n", t->first_ready_ms,
           t->steady_ms);
    printf("  \"worst_frame_ms\": %.3f,\n  \"time_to_ready_ms\": %.1f,\n", t->worst_ms,
           t->ready_ms - t->met_ms);
    printf("  \"frames\": %u,\n  \"frames_over_16_7_ms\": %u,\n", t->frames, t->long_frames);
    if (plain->frames)
        printf("  \"first_use_worst_frame_ms\": %.3f,\n  \"first_use_steady_frame_ms\": %.3f,\n",
               plain->worst_ms, plain->steady_ms);
    printf("  \"validation_messages\": %u\n}\n", validation_messages);
}

void figures_print_summary(const demo *d, const char *device) {
    const trace *t = &d->traces[WITH_SHADERKILN];
    printf("%u pipelines on %s\n", d->pipelines.late_count, device);
    if (d->traces[ON_FIRST_USE].frames)
        printf("  compile on first use: worst frame %.1f ms\n", d->traces[ON_FIRST_USE].worst_ms);
    printf("  shaderkiln:           worst frame %.1f ms, ready after %.0f ms\n", t->worst_ms,
           t->ready_ms - t->met_ms);
    printf("  first frame after ready %.1f ms, steady %.1f ms; %u mixed frames, %u misses\n",
           t->first_ready_ms, t->steady_ms, t->mixed_frames, t->misses_after_ready);
}
