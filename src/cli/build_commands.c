/* build and cache. */
#include "cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static kiln_builder *create_builder(call *self) {
    kiln_builder_desc desc = {.cache = self->options[OPTION_CACHE],
                              .no_cache = self->options[OPTION_NO_CACHE]};
    const char *size = self->options[OPTION_CACHE_SIZE], *jobs = self->options[OPTION_JOBS];
    if (size && !kiln_size_parse(size, &desc.cache_limit, &self->error))
        return NULL;
    if (jobs && (strlen(jobs) > 6 || jobs[strspn(jobs, "0123456789")] ||
                 !(desc.threads = (uint32_t)strtoul(jobs, NULL, 10)))) {
        wrong_call(self, "-j needs a number of threads from 1, not '", jobs, "'");
        return NULL;
    }
    return kiln_builder_create(&desc, &self->error);
}

static void print_build(const call *self, const kiln_build_stats *stats, bool done,
                        double seconds) {
    if (self->options[OPTION_JSON])
        printf("{\"variants\": %s, \"compiled\": %" PRIu64 ", \"cache_hits\": %" PRIu64
               ", \"modules\": %" PRIu64 ", \"failed\": %s, \"pack_bytes\": %" PRIu64 "}\n",
               stats->variants, stats->compiled, stats->cache_hits, stats->modules, stats->failed,
               done ? stats->pack_bytes : 0);
    else if (done && !self->options[OPTION_QUIET])
        printf("%s: %s variants, %" PRIu64 " compiled, %" PRIu64 " from the cache, %" PRIu64
               " modules, %" PRIu64 " bytes, %.3f s\n",
               self->options[OPTION_OUTPUT], stats->variants, stats->compiled, stats->cache_hits,
               stats->modules, stats->pack_bytes, seconds);
    if (!done && self->error.code == KILN_ERROR_COMPILE)
        fprintf(stderr, "%s of %s variants failed, so %s is left as it was\n", stats->failed,
                stats->variants, self->options[OPTION_OUTPUT]);
}

bool run_build(call *self) {
    const double start = seconds_now();
    kiln_builder *builder = create_builder(self);
    if (!builder)
        return false;
    progress_bar bar = {0};
    const bool watched = isatty(STDERR_FILENO) && !self->options[OPTION_QUIET];
    const kiln_build_desc desc = {self->subject, self->reporter, watched ? draw_progress : NULL,
                                  &bar};
    kiln_build_stats stats;
    const bool done = kiln_build(builder, &desc, self->options[OPTION_OUTPUT],
                                 self->options[OPTION_DEPFILE], &stats, &self->error);
    clear_progress(&bar);
    if (done ||
        (self->error.code != KILN_ERROR_MANIFEST && self->error.code != KILN_ERROR_ARGUMENT))
        print_build(self, &stats, done, seconds_now() - start);
    kiln_builder_destroy(builder);
    return done;
}

static void print_cache(const call *self, kiln_cache_action action, const kiln_cache_stats *stats) {
    const double mebibyte = 1 << 20;
    if (self->options[OPTION_JSON]) {
        fputs("{\"folder\": ", stdout);
        print_json_string(stats->folder);
        printf(", \"entries\": %" PRIu64 ", \"bytes\": %" PRIu64 ", \"limit\": %" PRIu64
               ", \"removed_entries\": %" PRIu64 ", \"removed_bytes\": %" PRIu64 "}\n",
               stats->entries, stats->bytes, stats->limit, stats->removed_entries,
               stats->removed_bytes);
        return;
    }
    if (action != KILN_CACHE_STATS)
        printf("removed %" PRIu64 " entries, %.1f MiB\n", stats->removed_entries,
               (double)stats->removed_bytes / mebibyte);
    printf("%s: %" PRIu64 " entries, %.1f of %.1f MiB\n", stats->folder, stats->entries,
           (double)stats->bytes / mebibyte, (double)stats->limit / mebibyte);
}

bool run_cache(call *self) {
    static const char *const actions[] = {"stats", "gc", "clear"};
    kiln_cache_action action = KILN_CACHE_STATS;
    while (action <= KILN_CACHE_CLEAR && strcmp(self->subject, actions[action]) != 0)
        action++;
    if (action > KILN_CACHE_CLEAR)
        return wrong_call(self, "'cache' takes stats, gc or clear, not '", self->subject, "'");
    kiln_builder *builder = create_builder(self);
    kiln_cache_stats stats;
    const bool done = builder && kiln_cache_maintain(builder, action, &stats, &self->error);
    if (done)
        print_cache(self, action, &stats);
    kiln_builder_destroy(builder);
    return done;
}
