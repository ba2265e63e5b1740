#include "measure.h"

#include "baselines.h"

#define FRAME_MS (1000.0 / 60)

enum {
    STEADY_FRAMES = 30
};

typedef struct contender {
    kiln_vulkan *vulkan;
    kiln_warmup *warmup;
    kiln_catalog *catalog;
    kiln_ticket ticket;
    uint32_t states[STATE_COUNT];
} contender;

static contender open_contender(const scene *s, const options *how, uint32_t workers) {
    contender c;
    kiln_vulkan_desc desc = host_backend_desc(s->gpu);
    desc.libraries = how->libraries;
    desc.storage.folder = how->folder;
    MUST(c.vulkan = kiln_vulkan_create(&desc, &error));
    for (int i = 0; i < STATE_COUNT; i++)
        MUST(kiln_vulkan_add_state(c.vulkan, &s->states[i], &c.states[i], &error));
    const kiln_warmup_desc warmup = {.backend = kiln_vulkan_backend(c.vulkan), .workers = workers};
    MUST(c.warmup = kiln_warmup_create(&warmup, &error));
    return c;
}

static void begin_catalog(contender *c, const scene *s, uint32_t count, kiln_pipeline fallback) {
    static kiln_item items[MOST_VARIANTS * STATE_COUNT];
    for (uint32_t i = 0; i < count; i++)
        items[i] = (kiln_item){s->variants[scene_variant(s, i)], c->states[scene_state(s, i)], 1,
                               .fallback = fallback};
    const kiln_catalog_desc desc = {.pack = s->pack.pack, .items = items, .item_count = count};
    MUST(c->catalog = kiln_catalog_create(c->warmup, &error));
    MUST(kiln_catalog_begin(c->catalog, &desc, &c->ticket, &error));
}

/* From nothing to ready in a blocking wait, in which this thread is one of the `threads`. */
void measure_wait(scene *s, const options *how, result *out) {
    scene_prepare_frames(s);
    const double start = host_now_ms();
    contender c = open_contender(s, how, how->threads - 1);
    out->open_ms = host_now_ms() - start;
    begin_catalog(&c, s, s->item_count, (kiln_pipeline){0});
    MUST(kiln_catalog_wait(c.catalog, c.ticket, KILN_UNLIMITED, &error));
    out->ms = host_now_ms() - start;
    out->stats = kiln_vulkan_describe(c.vulkan);
    for (kiln_warmup_report report = {.pending = 1}; report.pending; host_sleep_ms(1))
        MUST(kiln_warmup_frame(c.warmup, KILN_UNLIMITED, &report, &error));
    out->refined_ms = host_now_ms() - start;
    MUST(kiln_warmup_save(c.warmup, &error));
}

/* One frame of a 60 Hz loop, which began at `start`. Returns its time without the sleep. */
static double play_frame(const scene *s, const contender *c, kiln_pipeline fallback, double start,
                         kiln_warmup_report *report, result *out) {
    static kiln_pipeline pipelines[MOST_VARIANTS * STATE_COUNT];
    const double before = host_now_ms();
    MUST(kiln_warmup_frame(c->warmup, KILN_UNLIMITED, report, &error));
    const double owner_us = (host_now_ms() - before) * 1000;
    out->owner_us = owner_us > out->owner_us ? owner_us : out->owner_us;
    uint32_t fallbacks = 0;
    for (uint32_t i = 0; i < s->item_count; i++) {
        pipelines[i] = kiln_resolve(kiln_catalog_table(c->catalog), i);
        fallbacks += pipelines[i].handle == fallback.handle;
    }
    scene_draw(s, pipelines);
    const double ms = host_now_ms() - start;
    out->mixed_frames += fallbacks && fallbacks < s->item_count;
    out->misses += report->misses;
    out->long_frames += ms > FRAME_MS;
    out->frames++;
    out->worst_ms = ms > out->worst_ms ? ms : out->worst_ms;
    host_sleep_ms(FRAME_MS - ms);
    return ms;
}

/* The plainest variant, in a state that the catalog does not have. */
static kiln_pipeline warm_fallback(const scene *s, contender c) {
    kiln_vulkan_state_desc state = s->states[0];
    state.depth_stencil = &(VkPipelineDepthStencilStateCreateInfo){0};
    MUST(kiln_vulkan_add_state(c.vulkan, &state, &c.states[0], &error));
    begin_catalog(&c, s, 1, (kiln_pipeline){0});
    MUST(kiln_catalog_wait(c.catalog, c.ticket, KILN_UNLIMITED, &error));
    return kiln_resolve(kiln_catalog_table(c.catalog), 0);
}

/* The catalog is met in a running game, which draws every item in every frame. */
void measure_frames(scene *s, const options *how, result *out) {
    static kiln_pipeline before[MOST_VARIANTS * STATE_COUNT];
    scene_prepare_frames(s);
    contender c = open_contender(s, how, how->threads);
    const kiln_pipeline fallback = warm_fallback(s, c);
    for (uint32_t i = 0; i < s->item_count; i++)
        before[i] = fallback;
    /* A lightly loaded GPU lowers its clock after a few seconds, which must not fall between the
     * frames that are compared. */
    for (const double end = host_now_ms() + 4000; host_now_ms() < end; host_sleep_ms(FRAME_MS))
        scene_draw(s, before);

    kiln_warmup_report report = {0};
    const double start = host_now_ms();
    begin_catalog(&c, s, s->item_count, fallback);
    for (double now = start; !kiln_catalog_table(c.catalog)->live; now = host_now_ms()) {
        out->ms = now - start;
        out->first_ms = play_frame(s, &c, fallback, now, &report, out);
        if (report.failed)
            host_fail("an item failed");
    }
    while (report.pending)
        play_frame(s, &c, fallback, host_now_ms(), &report, out);
    out->refined_ms = host_now_ms() - start;
    double steady[STEADY_FRAMES];
    for (int frame = 0; frame < STEADY_FRAMES; frame++)
        steady[frame] = play_frame(s, &c, fallback, host_now_ms(), &report, out);
    out->steady_ms = host_quantile(steady, STEADY_FRAMES, 0.5);
    if (scene_count_drawn(s) != s->item_count)
        host_fail("only %u of %u draws are in the picture", scene_count_drawn(s), s->item_count);
}

void measure_pool(scene *s, const options *how, result *out) {
    out->ms = baseline_pool(s, how->threads, how->with_cache);
}

void measure_first_use(scene *s, const options *how, result *out) {
    scene_prepare_frames(s);
    (void)how;
    out->ms = baseline_first_use(s, MET_A_FRAME);
}

void measure_nothing(scene *s, const options *how, result *out) {
    (void)s, (void)how, (void)out;
}
