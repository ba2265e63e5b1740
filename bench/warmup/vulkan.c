/* Warm-up on a real driver, beside the plain ways of doing without it.
 *
 * usage: bench-warmup PACK [REPEATS [VARIANTS [THREADS]]]
 *
 * Each measurement runs in a new process with the driver's disk cache off, so none warms another.
 */
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier) */
#include "baselines.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAME_MS (1000.0 / 60)

enum {
    STEADY_FRAMES = 30,
    MET_A_FRAME = 8,
    MOST_REPEATS = 15
};

typedef struct options {
    const char *pack, *folder;
    uint32_t repeats, variants, threads;
    kiln_choice libraries;
    bool with_cache, by_variant;
} options;

typedef struct result {
    double ms; /* the measurement's main figure */
    double open_ms, refined_ms, worst_ms, first_ms, steady_ms, owner_us;
    uint32_t items, frames, long_frames, mixed_frames, misses;
    bool has_libraries;
    kiln_vulkan_stats stats;
    char device[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
} result;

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
static void measure_wait(scene *s, const options *how, result *out) {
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
static void measure_frames(scene *s, const options *how, result *out) {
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

static void measure_pool(scene *s, const options *how, result *out) {
    out->ms = baseline_pool(s, how->threads, how->with_cache);
}

static void measure_first_use(scene *s, const options *how, result *out) {
    scene_prepare_frames(s);
    (void)how;
    out->ms = baseline_first_use(s, MET_A_FRAME);
}

static result in_new_process(void (*measure)(scene *, const options *, result *), options how) {
    result out = {0};
    int ends[2], status;
    fflush(stdout);
    const pid_t child = pipe(ends) ? -1 : fork();
    if (child < 0)
        host_fail("cannot start a process");
    if (!child) {
        scene *s = scene_create(how.pack, how.variants);
        s->by_variant = how.by_variant;
        out.items = s->item_count;
        out.has_libraries = s->gpu->pipeline_libraries;
        out.stats = kiln_vulkan_describe(s->reflector);
        memcpy(out.device, s->gpu->properties.deviceName, sizeof out.device);
        measure(s, &how, &out);
        fflush(stdout);
        _exit(write(ends[1], &out, sizeof out) != sizeof out);
    }
    close(ends[1]);
    if (read(ends[0], &out, sizeof out) != sizeof out || waitpid(child, &status, 0) < 0)
        host_fail("a measurement did not finish");
    close(ends[0]);
    return out;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int by_time(const void *a, const void *b) {
    const double x = ((const result *)a)->ms, y = ((const result *)b)->ms;
    return (x > y) - (x < y);
}

/* Prints the median with the range around it, and returns it. */
static const result *print_median(const char *name, result *runs, uint32_t count) {
    qsort(runs, count, sizeof *runs, by_time);
    printf("  %-38s %8.1f ms (%.0f to %.0f)", name, runs[count / 2].ms, runs[0].ms,
           runs[count - 1].ms);
    return &runs[count / 2];
}

static void launch_twice(options how, result *first, result *second) {
    char folder[] = "/tmp/kiln-bench-XXXXXX";
    how.folder = mkdtemp(folder);
    if (!how.folder)
        host_fail("cannot make a folder in /tmp");
    *first = in_new_process(measure_wait, how);
    *second = in_new_process(measure_wait, how);
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

/* The contenders take turns, so that a slow minute of the machine's falls on all of them. */
static void compare_times_to_ready(options how, const result *device) {
    static result pools[2][MOST_REPEATS], firsts[2][MOST_REPEATS], seconds[2][MOST_REPEATS];
    for (uint32_t run = 0; run < how.repeats; run++)
        for (int with = 0; with < 2; with++) {
            how.with_cache = with;
            how.libraries = with ? KILN_CHOICE_ON : KILN_CHOICE_OFF;
            pools[with][run] = in_new_process(measure_pool, how);
            if (!with || device->has_libraries)
                launch_twice(how, &firsts[with][run], &seconds[with][run]);
        }
    printf("Time to ready, items listed by %s\n", how.by_variant ? "variant" : "state");
    const double bare = print_median("bare pool", pools[0], how.repeats)->ms;
    puts(device->stats.primes ? "  leaves this driver's real work to the first draw" : "");
    const double cached =
        print_median("bare pool sharing a VkPipelineCache", pools[1], how.repeats)->ms;
    puts("");
    for (int with = 0; with <= device->has_libraries; with++) {
        const result *first =
            print_median(with ? "shaderkiln, with libraries" : "shaderkiln, whole pipelines",
                         firsts[with], how.repeats);
        printf("  %.2fx the faster pool; nothing pending at %.0f ms%s\n",
               (bare < cached ? bare : cached) / first->ms, first->refined_ms,
               with == device->stats.uses_libraries ? "; the default" : "");
        const result *second = print_median("  its second launch", seconds[with], how.repeats);
        printf("  %.1fx the first; %.1f ms to open %.1f MB; %llu of %llu hit\n",
               first->ms / second->ms, second->open_ms, (double)second->stats.cache_bytes / 1e6,
               (unsigned long long)second->stats.cache_hits,
               (unsigned long long)second->stats.compiles);
    }
}

static void compare_frames(options how) {
    printf("Frames at 60 Hz, beside compiling %d pipelines a frame on first use\n", MET_A_FRAME);
    for (uint32_t run = 0; run < how.repeats; run++) {
        const result plain = in_new_process(measure_first_use, how);
        const result r = in_new_process(measure_frames, how);
        printf("  worst %.1f ms against %.1f ms (%.1fx); %u of %u over 16.7 ms; ready at %.0f ms\n"
               "    first after ready %.2f ms, steady %.2f ms (%.2fx); %u mixed; %u misses; "
               "longest kiln_warmup_frame %.0f us\n",
               r.worst_ms, plain.ms, plain.ms / r.worst_ms, r.long_frames, r.frames, r.ms,
               r.first_ms, r.steady_ms, r.first_ms / r.steady_ms, r.mixed_frames, r.misses,
               r.owner_us);
    }
}

static void measure_nothing(scene *s, const options *how, result *out) {
    (void)s, (void)how, (void)out;
}

static uint32_t argument(int argc, char **argv, int index, uint32_t otherwise) {
    return index < argc ? (uint32_t)strtoul(argv[index], NULL, 10) : otherwise;
}

int main(int argc, char **argv) {
    const uint32_t cores = host_core_count();
    options how = {.pack = argv[1],
                   .repeats = argument(argc, argv, 2, 1),
                   .variants = argument(argc, argv, 3, 0),
                   .threads = argument(argc, argv, 4, cores > 4 ? cores - 2 : cores)};
    if (argc < 2 || argc > 5 || !how.repeats || how.repeats > MOST_REPEATS || !how.threads ||
        how.threads > KILN_MAX_WORKERS)
        host_fail("usage: bench-warmup PACK [REPEATS [VARIANTS [THREADS]]]");
    const result device = in_new_process(measure_nothing, how);
    printf("%s: %u pipelines, %u threads\n", device.device, device.items, how.threads);
    compare_frames(how);
    compare_times_to_ready(how, &device);
    /* Where one queue does all the compiling, the order cannot matter. */
    how.by_variant = true;
    if (!device.stats.primes)
        compare_times_to_ready(how, &device);
    return 0;
}
