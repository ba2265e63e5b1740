/* Warm-up on a real driver, beside the plain ways of doing without it.
 *
 * usage: bench-warmup PACK [REPEATS [VARIANTS [THREADS]]]
 *
 * Each measurement runs in a new process with the driver's disk cache off, so none warms another.
 */
#define _XOPEN_SOURCE 700 /* NOLINT(bugprone-reserved-identifier) */
#include "measure.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_REPEATS = 15
};

static result in_new_process(measurement *measure, options how) {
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
