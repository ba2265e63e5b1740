#include "build/cache/record.h"

#include "core/bytes.h"

#include <stdio.h>

kiln_digest kiln_record_key(const kiln_builder *builder, const kiln_inputs *inputs) {
    char folder[4096] = "";
    uv_cwd(folder, &(size_t){sizeof folder});
    uv_stat_t wgpu;
    if (kiln_file_stat(kiln_wgpu_path(), &wgpu))
        wgpu = (uv_stat_t){0};
    kiln_buffer parts = {0};
    kiln_put_digest(&parts, builder->identity);
    kiln_put_string(&parts, folder);
    kiln_put_digest(&parts, (kiln_digest){wgpu.st_size, wgpu.st_ino});
    kiln_put_digest(&parts,
                    (kiln_digest){(uint64_t)wgpu.st_mtim.tv_sec, (uint64_t)wgpu.st_mtim.tv_nsec});
    for (size_t i = 0; i < inputs->list.count; i++) {
        kiln_put_string(&parts, inputs->list.items[i].path);
        kiln_put_digest(&parts, inputs->list.items[i].content);
    }
    const kiln_digest key = kiln_buffer_digest(&parts);
    free(parts.items);
    return key;
}

void kiln_record_say(kiln_buffer *said, const kiln_diagnostic *diagnostic) {
    kiln_put_string(said, diagnostic->file);
    kiln_put_string(said, diagnostic->message);
    kiln_put_string(said, diagnostic->notes);
    kiln_put_varint(said, diagnostic->line);
    kiln_put_varint(said, diagnostic->column);
}

void kiln_record_repeat(kiln_reader *in, const kiln_reporter *reporter) {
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
    kiln_put_varint(&record, stats->compiled + stats->cache_hits);
    kiln_put_varint(&record, stats->modules);
    kiln_put_varint(&record, stats->pack_bytes);
    kiln_put_varint(&record, pack->head.count);
    kiln_put_digest(&record, kiln_buffer_digest(&pack->head));
    kiln_put_digest(&record, kiln_buffer_digest(&pack->body));
    kiln_put_varint(&record, plan->sources->all.count);
    for (size_t i = 0; i < plan->sources->all.count; i++) {
        const kiln_source *source = plan->sources->all.items[i];
        kiln_put_string(&record, source->path);
        kiln_put_digest(&record, source->content); /* zero where there was no file */
    }
    kiln_put(&record, said->items, said->count);
    kiln_cache_put(&plan->builder->cache, key, &record);
    free(record.items);
}

static bool pack_unchanged(kiln_reader *in, const char *path, uint64_t size) {
    const uint64_t head_size = kiln_read_varint(in);
    const kiln_digest head = kiln_read_digest(in), body = kiln_read_digest(in);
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
                        kiln_inputs *inputs) {
    kiln_buffer record = {0};
    bool fresh = kiln_cache_get(&builder->cache, key, &record);
    kiln_reader in = kiln_reader_over(kiln_text(&record), record.count);
    kiln_build_stats past = {.failed = "0"};
    snprintf(past.variants, sizeof past.variants, "%s", kiln_read_string(&in));
    past.cache_hits = kiln_read_varint(&in);
    past.modules = kiln_read_varint(&in);
    past.pack_bytes = kiln_read_varint(&in);
    fresh = fresh && pack_unchanged(&in, pack, past.pack_bytes);
    kiln_inputs sources = {0};
    for (uint32_t left = fresh ? kiln_read_count(&in) : 0; left; left--) {
        const char *path = kiln_read_string(&in);
        KILN_PUSH(sources.list, (kiln_input){path, kiln_read_digest(&in)});
    }
    fresh = fresh && !in.failed && kiln_inputs_unchanged(&sources, builder->threads);
    if (fresh) {
        for (size_t i = 0; i < sources.list.count; i++)
            kiln_inputs_add(inputs, sources.list.items[i].path, sources.list.items[i].content);
        *stats = past;
        kiln_record_repeat(&in, reporter);
    }
    kiln_inputs_free(&sources);
    free(record.items);
    return fresh;
}
