/* build, watch, usage and cache. */
#include "cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A number from 1, up to `stop`. Returns what follows that, or NULL. */
static const char *read_number(const char *text, char stop, uint32_t *number) {
    const size_t digits = strspn(text, "0123456789");
    *number = (uint32_t)strtoul(text, NULL, 10);
    return *number && digits < 10 && text[digits] == stop ? text + digits + 1 : NULL;
}

static kiln_builder *create_builder(call *self) {
    kiln_builder_desc desc = {.cache = self->options[OPTION_CACHE],
                              .no_cache = self->options[OPTION_NO_CACHE],
                              .remote_cache = self->options[OPTION_REMOTE_CACHE],
                              .remote_read_only = self->options[OPTION_REMOTE_READ_ONLY]};
    const char *size = self->options[OPTION_CACHE_SIZE], *jobs = self->options[OPTION_JOBS];
    if (size && !kiln_size_parse(size, &desc.cache_limit, &self->error))
        return NULL;
    if (jobs && !read_number(jobs, 0, &desc.threads)) {
        wrong_call(self, "-j needs a number of threads from 1, not '", jobs, "'");
        return NULL;
    }
    return kiln_builder_create(&desc, &self->error);
}

static bool describe_build(call *self, progress_bar *bar, kiln_build_desc *desc) {
    const bool watched = can_draw_progress() && !self->options[OPTION_QUIET];
    const char *most = self->options[OPTION_MAX_TEXTS], *shard = self->options[OPTION_SHARD], *rest;
    *desc = (kiln_build_desc){.manifest = self->subject,
                              .reporter = self->reporter,
                              .progress = watched ? draw_progress : NULL,
                              .progress_user = bar,
                              .used = self->more,
                              .used_count = self->more_count,
                              .header = self->options[OPTION_HEADER],
                              .embed = self->options[OPTION_EMBED]};
    if (most && !read_number(most, 0, &desc->max_texts))
        return wrong_call(self, "--max-texts needs a number from 1, not '", most, "'");
    return !shard ||
           ((rest = read_number(shard, '/', &desc->shard)) &&
            read_number(rest, 0, &desc->shard_count)) ||
           wrong_call(self, "--shard needs I/N, both from 1, not '", shard, "'");
}

kiln_builder *prepare_build(call *self, progress_bar *bar, kiln_build_desc *desc) {
    return describe_build(self, bar, desc) ? create_builder(self) : NULL;
}

static void print_build(const call *self, const kiln_build_stats *stats, bool done,
                        double seconds) {
    const char *shard = self->options[OPTION_SHARD], *pack = self->options[OPTION_OUTPUT];
    if (!done &&
        (self->error.code == KILN_ERROR_MANIFEST || self->error.code == KILN_ERROR_ARGUMENT))
        return;
    if (self->options[OPTION_JSON]) {
        printf("{\"variants\": %s, \"compiled\": %" PRIu64 ", \"cache_hits\": %" PRIu64
               ", \"remote_hits\": %" PRIu64 ", \"outlined\": %" PRIu64 ", \"modules\": %" PRIu64
               ", \"failed\": %s, \"pack_bytes\": %" PRIu64 "}\n",
               stats->variants, stats->compiled, stats->cache_hits, stats->remote_hits,
               stats->outlined, stats->modules, stats->failed, done ? stats->pack_bytes : 0);
    } else if (done && !self->options[OPTION_QUIET]) {
        printf("%s%s: %s variants, %" PRIu64 " compiled, %" PRIu64 " from the cache",
               shard ? "shard " : "", shard ? shard : pack, stats->variants, stats->compiled,
               stats->cache_hits);
        if (!shard)
            printf(", %" PRIu64 " modules, %" PRIu64 " bytes", stats->modules, stats->pack_bytes);
        printf(", %.3f s\n", seconds);
    }
    if (!done && self->error.code == KILN_ERROR_COMPILE)
        fprintf(stderr,
                shard ? "%s of %s variants failed in shard %s\n"
                      : "%s of %s variants failed, so %s is left as it was\n",
                stats->failed, stats->variants, shard ? shard : pack);
}

bool run_build(call *self) {
    const double start = seconds_now();
    progress_bar bar = {0};
    kiln_build_desc desc;
    kiln_builder *builder = prepare_build(self, &bar, &desc);
    if (!builder)
        return false;
    kiln_build_stats stats;
    const bool done = kiln_build(builder, &desc, self->options[OPTION_OUTPUT],
                                 self->options[OPTION_DEPFILE], &stats, &self->error);
    clear_progress(&bar);
    print_build(self, &stats, done, seconds_now() - start);
    kiln_builder_destroy(builder);
    return done;
}

/* Goes on until it is interrupted, or the call itself turns out to be wrong. */
bool run_watch(call *self) {
    progress_bar bar = {0};
    kiln_build_desc desc;
    kiln_builder *builder = prepare_build(self, &bar, &desc);
    kiln_watcher *watcher =
        builder ? kiln_watcher_create(builder, &desc, self->options[OPTION_OUTPUT], &self->error)
                : NULL;
    for (bool first = true; watcher; first = false) {
        while (!kiln_watcher_wait(watcher, UINT32_MAX))
            ;
        const double start = seconds_now();
        kiln_build_stats stats;
        const bool done = kiln_watcher_build(watcher, &stats, &self->error);
        clear_progress(&bar);
        if (!done && first && !self->reported && self->error.code != KILN_ERROR_LIMIT)
            break;
        if (!done)
            print_error(self);
        print_build(self, &stats, done, seconds_now() - start);
        fflush(stdout);
    }
    kiln_watcher_destroy(watcher);
    kiln_builder_destroy(builder);
    return false;
}

bool run_usage(call *self) {
    if (strcmp(self->subject, "merge") != 0)
        return wrong_call(self, "'usage' takes merge, not '", self->subject, "'");
    if (!self->more_count)
        return wrong_call(self, "missing ", "LOG", "");
    kiln_bytes merged = {0};
    const bool done = kiln_usage_merge(self->more, self->more_count, &merged, &self->error) &&
                      write_output(self, merged.data, merged.size);
    kiln_bytes_free(&merged);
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
