#include "build/used.h"

#include "build/base/files.h"
#include "build/report.h"
#include "pack/usage.h"

enum {
    MAX_WARNINGS = 20 /* for each log */
};

bool kiln_logs_read(kiln_logs *logs, const char *const *paths, size_t count, kiln_error *error) {
    *logs = (kiln_logs){paths, kiln_new(count, sizeof *logs->texts), count};
    for (size_t i = 0; i < count; i++) {
        const int result = kiln_file_read(paths[i], KILN_MAX_LOG_SIZE, &logs->texts[i]);
        if (result)
            return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "cannot read the usage log %s: %s",
                             paths[i], uv_strerror(result));
    }
    return true;
}

void kiln_logs_free(kiln_logs *logs) {
    for (size_t i = 0; i < logs->count; i++)
        free(logs->texts[i].items);
    free(logs->texts);
}

static kiln_usage_reader reader_for(kiln_logs *logs, size_t index) {
    char *text = kiln_text(&logs->texts[index]);
    return (kiln_usage_reader){
        .at = text, .end = text + logs->texts[index].count, .name = logs->paths[index]};
}

static void warn(kiln_manifest *manifest, const char *log, uint32_t line, const char *message) {
    kiln_report(&manifest->reporter,
                &(kiln_diagnostic){KILN_SEVERITY_WARNING, log, line, 0, message, ""}, KILN_OK,
                &manifest->error);
}

bool kiln_logs_variants(kiln_logs *logs, kiln_manifest *manifest, kiln_node *used,
                        kiln_error *error) {
    for (size_t i = 0; i < logs->count; i++) {
        kiln_usage_reader reader = reader_for(logs, i);
        uint32_t gone = 0;
        for (kiln_usage_line line; kiln_usage_next(&reader, &line, error);) {
            kiln_error why;
            kiln_node variant;
            uint32_t index;
            if (kiln_manifest_find(manifest, line.shader, &index, &why) &&
                kiln_space_variant(&manifest->recipes[index], line.features, &variant, &why))
                used[index] =
                    kiln_node_or(&manifest->recipes[index].space.diagram, used[index], variant);
            else if (++gone <= MAX_WARNINGS)
                warn(manifest, reader.name, reader.number,
                     kiln_arena_print(&manifest->arena, "this entry no longer exists: %s",
                                      why.message));
        }
        if (reader.failed)
            return false;
        if (gone > MAX_WARNINGS)
            warn(manifest, reader.name, 0,
                 kiln_arena_print(&manifest->arena, "%u more entries no longer exist",
                                  gone - MAX_WARNINGS));
    }
    return true;
}

typedef struct entry {
    const char *text;
    size_t rank; /* its earliest place in any log */
} entry;

typedef struct merger {
    KILN_LIST(entry) entries;
    kiln_map index;
    kiln_arena arena;
} merger;

/* Logs from before and after a manifest was reordered list the same features in other orders. */
static const char *sorted_features(kiln_arena *arena, const char *features) {
    kiln_strings words = {0};
    for (size_t length; *(features += strspn(features, " ,")); features += length)
        KILN_PUSH(words, kiln_arena_copy(arena, features, length = strcspn(features, " ,")));
    KILN_SORT(words, kiln_compare_strings);
    kiln_buffer text = {0};
    for (size_t i = 0; i < words.count; i++)
        kiln_print(&text, "%s%s", i ? " " : "", words.items[i]);
    const char *sorted = kiln_arena_string(arena, kiln_text(&text));
    free(text.items);
    free(words.items);
    return sorted;
}

static void add_entry(merger *self, kiln_usage_line line, size_t rank) {
    kiln_arena scratch = {0};
    line.features = sorted_features(&scratch, line.features);
    const size_t length = kiln_usage_format(&line, NULL, 0);
    char *text = kiln_arena_new(&scratch, length + 1, 1);
    kiln_usage_format(&line, text, length);
    const uint32_t at = kiln_map_add(&self->index, kiln_string_key(text), self->entries.count);
    if (at >= self->entries.count)
        KILN_PUSH(self->entries, (entry){kiln_arena_string(&self->arena, text), rank});
    else if (rank < self->entries.items[at].rank)
        self->entries.items[at].rank = rank;
    kiln_arena_free(&scratch);
}

static int compare_entries(const void *a, const void *b) {
    const entry *first = a, *second = b;
    return first->rank != second->rank ? KILN_ORDER(first->rank, second->rank)
                                       : strcmp(first->text, second->text);
}

bool kiln_usage_merge(const char *const *paths, size_t count, kiln_bytes *merged,
                      kiln_error *error) {
    kiln_logs logs;
    merger self = {0};
    bool good = kiln_logs_read(&logs, paths, count, error);
    for (size_t i = 0; good && i < count; i++) {
        kiln_usage_reader reader = reader_for(&logs, i);
        size_t rank = 0;
        for (kiln_usage_line line; kiln_usage_next(&reader, &line, error);)
            add_entry(&self, line, rank++);
        good = !reader.failed;
    }
    if (good) {
        kiln_buffer out = {0};
        KILN_SORT(self.entries, compare_entries);
        kiln_put_text(&out, KILN_USAGE_HEADER);
        for (size_t i = 0; i < self.entries.count; i++)
            kiln_put_text(&out, self.entries.items[i].text);
        *merged = (kiln_bytes){kiln_text(&out), out.count};
    }
    free(self.entries.items);
    kiln_map_free(&self.index);
    kiln_arena_free(&self.arena);
    kiln_logs_free(&logs);
    return good;
}
