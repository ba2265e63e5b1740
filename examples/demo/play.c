#include "play.h"

#include <stdio.h>

#define FRAME_MS (1000.0 / 60)

enum {
    CALM_FRAMES = 15,
    STEADY_FRAMES = 21
};

void play_still(demo *d, float seconds) {
    const materials *m = &d->pipelines;
    const kiln_draw_stats last_frame = d->painter->stats;
    overlay o = {.type = &d->type,
                 .device = d->painter->gpu->device,
                 .traces = d->traces,
                 .running = m->how,
                 .stats = &last_frame};
    const bool met = kiln_catalog_progress(m->late, m->ticket, &o.progress, NULL);
    world_build(&d->scene, seconds, met ? d->variants : 0);
    if (!d->bare)
        overlay_add(&d->scene, &o);
    renderer_draw(d->painter, &d->scene);
}

static void finish_frame(demo *d, double start) {
    d->closed |= live_interrupted();
    if (d->screen)
        d->closed |= !window_show(d->screen, d->painter->gpu, d->painter->output);
    host_sleep_ms(start + FRAME_MS - host_now_ms());
}

static void note_frame(trace *t, double start_ms, double ms) {
    if (t->plotted < MOST_FRAMES) {
        t->start_ms[t->plotted] = (float)start_ms;
        t->frame_ms[t->plotted++] = (float)ms;
    }
    t->frames++;
    t->long_frames += ms > FRAME_MS;
    t->worst_ms = ms > t->worst_ms ? ms : t->worst_ms;
}

/* Returns the frame's time, up to when the device has drawn it; or 0 while there is warm-up to do.
 */
static double play_frame(demo *d, trace *t, double origin) {
    materials *m = &d->pipelines;
    const double start = host_now_ms();
    kiln_warmup_report report;
    if (t->frames == CALM_FRAMES) {
        t->met_ms = start - origin;
        materials_meet(m);
    }
    MUST(kiln_warmup_frame(m->warmup, KILN_UNLIMITED, &report, &error));
    const bool was_ready = t->ready_ms > 0, ready = kiln_catalog_table(m->late)->live;
    if (ready && !was_ready)
        t->ready_ms = host_now_ms() - origin;
    play_still(d, (float)(start - origin) / 1000);
    const double ms = host_now_ms() - start;

    note_frame(t, start - origin, ms);
    t->mixed_frames += materials_are_mixed(m);
    t->misses_after_ready += was_ready ? report.misses : 0;
    t->dropped_after_ready += ready ? (uint32_t)d->painter->stats.dropped : 0;
    if (ready && !was_ready)
        t->first_ready_ms = ms;
    finish_frame(d, start);
    return was_ready && !report.pending ? ms : 0;
}

void play(demo *d, strategy how) {
    trace *t = &d->traces[how];
    materials_open(&d->pipelines, d->painter, d->pack.pack, how, d->variants, &d->loop);
    play_still(d, 0); /* so that neither run pays for touching the targets first */

    double steady[STEADY_FRAMES];
    uint32_t count = 0;
    for (const double origin = host_now_ms(); count < STEADY_FRAMES && !d->closed;) {
        steady[count] = play_frame(d, t, origin);
        count += steady[count] > 0;
    }
    t->steady_ms = host_quantile(steady, count, 0.5);
}

void play_photograph(demo *d, const char *png) {
    play_still(d, 0);
    host_write_png(png, GPU_CALL(d->painter->gpu, read, d->painter->output), WIDTH, HEIGHT);
    fprintf(stderr, "Wrote %s\n", png);
}

void play_on(demo *d, const char *png) {
    const trace *t = &d->traces[d->pipelines.how];
    const double origin = host_now_ms() - (t->plotted ? t->start_ms[t->plotted - 1] : 0);
    d->pipelines.editing = d->editor != NULL;
    while ((d->screen || d->editor) && !d->closed) {
        const double start = host_now_ms();
        if (d->editor && live_frame(d->editor, d->pipelines.warmup) && png)
            play_photograph(d, png);
        if (d->screen)
            play_still(d, (float)(start - origin) / 1000);
        finish_frame(d, start);
    }
    if (d->editor && png)
        play_photograph(d, png);
}
