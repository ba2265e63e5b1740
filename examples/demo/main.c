/* A scene meets water, skinned characters and fog: once compiling on first use, and once with
 * shaderkiln. */
#include "figures.h"
#include "options.h"
#include "play.h"

#include <stdio.h>

static void play_both(demo *d, const options *o) {
    const strategy first = o->no_baseline ? WITH_SHADERKILN : ON_FIRST_USE;
    for (strategy how = first; how < STRATEGY_COUNT && !d->closed; how++) {
        if (how != first)
            materials_close(&d->pipelines);
        fprintf(stderr, "%s...\n", how ? "With shaderkiln" : "Compiling on first use");
        play(d, how);
    }
}

int main(int argc, char **argv) {
    static demo d;
    (void)argc;
    const options o = options_parse(argv);
    host_desc desc = {.validation = o.validate,
                      .cold = true,
                      .multi_draw_indirect = true,
                      .pipeline_libraries = true};
    if (o.window || (!o.png && !o.json && o.api == &gpu_vulkan_api))
        d.screen = window_open(&desc, WIDTH, HEIGHT);
    if (o.window && !d.screen)
        host_fail("cannot open a window");
    d.variants = o.variants;
    font_load(&d.type, DEMO_FONT);
    d.painter = renderer_create(o.api, &desc, d.type.rgba, FONT_SIZE);
    d.editor = o.live ? live_create(o.pack) : NULL;
    d.pack = o.pack ? host_pack_open(o.pack) : gpu_pack_open(d.painter->gpu, DEMO_PACK);
    d.loop = o.loop;
    loop_open(&d.loop);

    play_both(&d, &o);
    const char *png = o.png ? o.png : d.screen || o.json ? NULL : DEMO_PNG;
    d.bare = o.bare;
    if (png)
        play_photograph(&d, png);
    const gpu_device device = *d.painter->gpu;
    if (!o.json && !d.closed)
        figures_print_summary(&d, device.device);
    if (!o.once)
        play_on(&d, png);

    materials_close(&d.pipelines);
    loop_close(&d.loop);
    live_destroy(d.editor);
    window_close(d.screen, d.painter->gpu);
    host_pack_close(&d.pack);
    const unsigned messages = renderer_destroy(d.painter);
    if (o.json)
        figures_print_json(&d, &device, messages);
    const trace *t = &d.traces[WITH_SHADERKILN];
    if (messages || t->mixed_frames || t->misses_after_ready || t->dropped_after_ready)
        host_fail("%u validation messages, %u mixed frames, %u misses and %u dropped draws",
                  messages, t->mixed_frames, t->misses_after_ready, t->dropped_after_ready);
    return 0;
}
