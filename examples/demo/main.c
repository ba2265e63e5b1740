/* A scene meets water, skinned characters and fog: once compiling on first use, and once with
 * shaderkiln. */
#include "play.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "usage: demo [options]\n"
    "  --backend NAME    vulkan (the default), or with no window webgpu or gles\n"
    "  --png FILE        write the last picture there, and open no window\n"
    "  --bare            leave the text and the plot out of that picture\n"
    "  --json            print the figures as JSON, and open no window\n"
    "  --window          open a window even so, or fail\n"
    "  --once            close the window when both runs have ended\n"
    "  --variants N      how many of the characters' 224 variants to use\n"
    "  --validate        count validation messages, and fail on any\n"
    "  --no-baseline     leave out the run that compiles on first use\n"
    "  --pack FILE       play from this pack\n"
    "  --record LOG      add the pipelines that are used to a usage log\n"
    "  --from-log LOG    warm the pipelines in a usage log, instead of those listed\n"
    "  --on-demand YAML  compile from this manifest what the pack lacks\n"
    "  --live            play on with no baseline, and reload the pack whenever it changes\n";

typedef struct options {
    const gpu_api *api;
    const char *png, *pack;
    usage_loop loop;
    uint32_t variants;
    bool json, window, once, validate, bare, no_baseline, live;
} options;

static _Noreturn void refuse(const char *problem, const char *argument) {
    fprintf(stderr, "demo: %s '%s'\n%s", problem, argument, usage);
    exit(2);
}

static void take_value(options *o, const char *option, const char *value) {
    char *end;
    const char **path = !strcmp(option, "--png")         ? &o->png
                        : !strcmp(option, "--pack")      ? &o->pack
                        : !strcmp(option, "--record")    ? &o->loop.record
                        : !strcmp(option, "--from-log")  ? &o->loop.from_log
                        : !strcmp(option, "--on-demand") ? &o->loop.manifest
                                                         : NULL;
    if (path) {
        *path = value;
    } else if (!strcmp(option, "--variants")) {
        const long count = strtol(value, &end, 10);
        if (*end || count < 1 || count > CHARACTER_VARIANTS)
            refuse("--variants takes 1 to 224, not", value);
        o->variants = (uint32_t)count;
    } else if (strcmp(option, "--backend") != 0) {
        refuse("unknown option", option);
    } else {
        o->api = gpu_find(value);
        if (!o->api)
            refuse("there is no back end", value);
    }
}

static options parse(char **arguments) {
    options o = {.api = &gpu_vulkan_api, .variants = CHARACTER_VARIANTS};
    for (const char *option; (option = *++arguments);) {
        bool *flag = !strcmp(option, "--json")          ? &o.json
                     : !strcmp(option, "--window")      ? &o.window
                     : !strcmp(option, "--bare")        ? &o.bare
                     : !strcmp(option, "--once")        ? &o.once
                     : !strcmp(option, "--validate")    ? &o.validate
                     : !strcmp(option, "--no-baseline") ? &o.no_baseline
                     : !strcmp(option, "--live")        ? &o.live
                                                        : NULL;
        if (!strcmp(option, "--help"))
            exit(fputs(usage, stdout) < 0);
        if (flag)
            *flag = true;
        else if (arguments[1])
            take_value(&o, option, *++arguments);
        else
            refuse("unknown option, or no value for", option);
    }
    if (o.window && o.api != &gpu_vulkan_api)
        refuse("only vulkan has a window, not", o.api->name);
    if (o.live && !o.pack)
        refuse("there is no pack to follow without", "--pack");
    o.no_baseline |= o.live;
    return o;
}

static void print_json(const demo *d, const gpu_device *device, unsigned validation_messages) {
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

static void print_summary(const demo *d, const char *device) {
    const trace *t = &d->traces[WITH_SHADERKILN];
    printf("%u pipelines on %s\n", d->pipelines.late_count, device);
    if (d->traces[ON_FIRST_USE].frames)
        printf("  compile on first use: worst frame %.1f ms\n", d->traces[ON_FIRST_USE].worst_ms);
    printf("  shaderkiln:           worst frame %.1f ms, ready after %.0f ms\n", t->worst_ms,
           t->ready_ms - t->met_ms);
    printf("  first frame after ready %.1f ms, steady %.1f ms; %u mixed frames, %u misses\n",
           t->first_ready_ms, t->steady_ms, t->mixed_frames, t->misses_after_ready);
}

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
    const options o = parse(argv);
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
        print_summary(&d, device.device);
    if (!o.once)
        play_on(&d, png);

    materials_close(&d.pipelines);
    loop_close(&d.loop);
    live_destroy(d.editor);
    window_close(d.screen, d.painter->gpu);
    host_pack_close(&d.pack);
    const unsigned messages = renderer_destroy(d.painter);
    if (o.json)
        print_json(&d, &device, messages);
    const trace *t = &d.traces[WITH_SHADERKILN];
    if (messages || t->mixed_frames || t->misses_after_ready || t->dropped_after_ready)
        host_fail("%u validation messages, %u mixed frames, %u misses and %u dropped draws",
                  messages, t->mixed_frames, t->misses_after_ready, t->dropped_after_ready);
    return 0;
}
