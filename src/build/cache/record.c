#include "build/cache/record.h"

#include "build/base/parallel.h"
#include "core/bytes.h"

#include <stdio.h>

kiln_digest kiln_record_key(const kiln_builder *builder, const char *manifest,
                            const kiln_buffer *text) {
    char folder[4096] = "";
    uv_cwd(folder, &(size_t){sizeof folder});
    uv_stat_t wgpu;
    if (kiln_file_stat(kiln_wgpu_path(), &wgpu))
        wgpu = (uv_stat_t){0};
    const kiln_digest parts[] = {builder->identity,
                                 kiln_string_key(folder),
                                 kiln_string_key(manifest),
                                 kiln_buffer_digest(text),
                                 {wgpu.st_size, wgpu.st_ino},
                                 {(uint64_t)wgpu.st_mtim.tv_sec, (uint64_t)wgpu.st_mtim.tv_nsec}};
    return kiln_hash128(parts, sizeof parts);
}

void kiln_record_say(kiln_buffer *said, const kiln_diagnostic *diagnostic) {
    kiln_put_string(said, diagnostic->file);
    kiln_put_string(said, diagnostic->message);
    kiln_put_string(said, diagnostic->notes);
    kiln_put_varint(said, diagnostic->line);
    kiln_put_varint(said, diagnostic->column);
}

static void repeat_warnings(kiln_reader *in, const kiln_reporter *reporter) {
    while (reporter->report && in->at < in->end && !in->failed) {
        kiln_diagnostic diagnostic = {.severity = KILN_SEVERITY_WARNING,
                                      .file = kiln_read_string(in)};
        diagnostic.message = kiln_read_string(in);
        diagnostic.notes = kiln_read_string(in);
        diagnostic.line = kiln_read_u32(in);
        diagnostic.column = kiln_read_u32(in);
        reporter->report(reporter->user, &diagnostic);
    }
}

void kiln_record_save(const kiln_plan *plan, kiln_digest key, const kiln_written *pack,
                      const kiln_build_stats *stats, const kiln_buffer *said) {
    kiln_buffer record = {0};
    kiln_put_string(&record, stats->variants);
    kiln_put_varint(&record, plan->jobs.count);
    kiln_put_varint(&record, stats->modules);
    kiln_put_varint(&record, stats->pack_bytes);
    kiln_put_varint(&record, pack->head.count);
    kiln_put_digest(&record, kiln_buffer_digest(&pack->head));
    kiln_put_digest(&record, kiln_buffer_digest(&pack->body));
    kiln_put_varint(&record, plan->sources.all.count);
    for (size_t i = 0; i < plan->sources.all.count; i++) {
        const kiln_source *source = plan->sources.all.items[i];
        kiln_put_string(&record, source->path);
        kiln_put_digest(&record, source->content); /* zero where there was no file */
    }
    kiln_put(&record, said->items, said->count);
    kiln_cache_put(&plan->builder->cache, key, &record);
    free(record.items);
}

static kiln_digest read_digest(kiln_reader *in) {
    const uint8_t *bytes = kiln_read_bytes(in, 16);
    return bytes ? (kiln_digest){kiln_load64(bytes), kiln_load64(bytes + 8)} : (kiln_digest){0};
}

typedef struct input {
    const char *path;
    kiln_digest content;
} input;

typedef struct checker {
    input *inputs;
    kiln_buffer *contents; /* for each thread */
    atomic_bool changed;
} checker;

static void check_input(void *user, size_t index, uint32_t worker) {
    checker *self = user;
    if (self->changed)
        return;
    kiln_buffer *contents = &self->contents[worker];
    const int result = kiln_file_read(self->inputs[index].path, KILN_MAX_SOURCE_SIZE, contents);
    if ((result && !kiln_is_missing(result)) ||
        !kiln_digest_equal(self->inputs[index].content,
                           result ? (kiln_digest){0} : kiln_buffer_digest(contents)))
        self->changed = true;
}

static bool inputs_unchanged(uint32_t threads, input *inputs, uint32_t count) {
    checker self = {.inputs = inputs, .contents = kiln_new(threads, sizeof *self.contents)};
    kiln_parallel(threads, count, 128, check_input, &self);
    for (uint32_t i = 0; i < threads; i++)
        free(self.contents[i].items);
    free(self.contents);
    return !self.changed;
}

static bool pack_unchanged(kiln_reader *in, const char *path, uint64_t size) {
    const uint64_t head_size = kiln_read_varint(in);
    const kiln_digest head = read_digest(in), body = read_digest(in);
    uv_stat_t status;
    kiln_buffer pack = {0};
    const bool same =
        !kiln_file_stat(path, &status) && status.st_size == size && head_size <= size &&
        !kiln_file_read(path, (size_t)size, &pack) && pack.count == size &&
        kiln_digest_equal(kiln_hash128(pack.items, (size_t)head_size), head) &&
        kiln_digest_equal(kiln_hash128(pack.items + head_size, (size_t)(size - head_size)), body);
    free(pack.items);
    return same;
}

bool kiln_record_replay(kiln_builder *builder, kiln_digest key, const char *pack,
                        const kiln_reporter *reporter, kiln_build_stats *stats,
                        kiln_strings *inputs, kiln_arena *arena) {
    kiln_buffer record = {0};
    bool fresh = kiln_cache_get(&builder->cache, key, &record);
    kiln_reader in =
        kiln_reader_over(kiln_arena_copy(arena, record.items, record.count), record.count);
    free(record.items);
    kiln_build_stats past = {.failed = "0"};
    snprintf(past.variants, sizeof past.variants, "%s", kiln_read_string(&in));
    past.cache_hits = kiln_read_varint(&in);
    past.modules = kiln_read_varint(&in);
    past.pack_bytes = kiln_read_varint(&in);
    fresh = fresh && pack_unchanged(&in, pack, past.pack_bytes);
    const uint32_t count = fresh ? kiln_read_count(&in) : 0;
    input *files = kiln_arena_new(arena, count, sizeof *files);
    for (uint32_t i = 0; i < count; i++) {
        files[i].path = kiln_read_string(&in);
        files[i].content = read_digest(&in);
    }
    if (!fresh || in.failed || !inputs_unchanged(builder->threads, files, count))
        return false;
    for (uint32_t i = 0; i < count; i++)
        if (!kiln_digest_equal(files[i].content, (kiln_digest){0}))
            KILN_PUSH(*inputs, files[i].path);
    *stats = past;
    repeat_warnings(&in, reporter);
    return true;
}
