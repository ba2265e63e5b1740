/* Streams of entries, and the recorders that append immediate draws to them. */
#include "draw/list.h"

#include "core/error.h"
#include "core/memory.h"

bool kiln_stream_extend(kiln_stream *stream, const kiln_allocator *allocator, kiln_error *error) {
    if (stream->blocks_used == KILN_MAX_LAYER_DRAWS / KILN_BLOCK)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "a layer holds at most %u draws",
                         KILN_MAX_LAYER_DRAWS);
    if (stream->blocks_used == stream->block_count) {
        if (!kiln_reserve(allocator, &stream->blocks, &stream->block_capacity,
                          stream->block_count + 1, sizeof *stream->blocks, error))
            return false;
        kiln_entry *block = kiln_allocate(allocator, stream->block_bytes, 1, error);
        if (!block)
            return false;
        stream->blocks[stream->block_count++] = block;
    }
    stream->next = stream->blocks[stream->blocks_used++];
    stream->end = stream->next + KILN_BLOCK;
    return true;
}

void kiln_stream_truncate(kiln_stream *stream, size_t count) {
    stream->blocks_used = (count + KILN_BLOCK - 1) / KILN_BLOCK;
    stream->next = count ? kiln_entry_at(stream->blocks, count - 1) + 1 : NULL;
    stream->end = count ? stream->blocks[stream->blocks_used - 1] + KILN_BLOCK : NULL;
}

void kiln_stream_release(kiln_stream *stream, const kiln_allocator *allocator) {
    for (size_t i = 0; i < stream->block_count; i++)
        kiln_release(allocator, stream->blocks[i], stream->block_bytes, 1);
    kiln_release(allocator, stream->blocks, stream->block_capacity, sizeof *stream->blocks);
}

bool kiln_refuse_draw(const kiln_draw_list *list, const kiln_draw *draw, size_t index,
                      kiln_error *error) {
    const kiln_limits limits = kiln_limits_of(list);
    if (draw->layer >= limits.layers)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "draw %zu is in layer %u, but the list has %u",
                         index, draw->layer, limits.layers);
    const bool pipeline = draw->pipeline >= limits.pipelines;
    const bool material = draw->material >= limits.materials;
    const char *what = pipeline ? "pipeline" : material ? "material" : "mesh";
    const uint32_t id = pipeline ? draw->pipeline : material ? draw->material : draw->mesh;
    return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                     "draw %zu names %s %u, which was never set; see kiln_draw_list_set_%s", index,
                     what, id, what);
}

kiln_recorder *kiln_draw_list_recorder(kiln_draw_list *list, uint32_t index) {
    return index < list->recorder_count ? &list->recorders[index] : NULL;
}

KILN_NOINLINE static bool record_all(kiln_recorder *recorder, const kiln_draw *draws, size_t count,
                                     kiln_error *error) {
    const kiln_limits limits = kiln_limits_of(recorder->list);
    kiln_stream *streams = recorder->streams;
    for (size_t i = 0; i < count; i++) {
        const kiln_draw *draw = &draws[i];
        KILN_PREFETCH((const char *)draw + 2048);
        if (KILN_UNLIKELY(!kiln_draw_fits(draw, limits)))
            return kiln_refuse_draw(recorder->list, draw, i, error);
        kiln_stream *stream = &streams[draw->layer];
        if (KILN_UNLIKELY(kiln_stream_is_full(stream)) &&
            !kiln_stream_extend(stream, &recorder->list->allocator, error))
            return false;
        kiln_stream_append(stream, draw);
    }
    return true;
}

bool kiln_record(kiln_recorder *recorder, const kiln_draw *draws, size_t count, kiln_error *error) {
    /* A call for each draw is common, and this way it saves no registers. */
    if (count == 1 && kiln_draw_fits(draws, kiln_limits_of(recorder->list))) {
        kiln_stream *stream = &recorder->streams[draws->layer];
        if (!kiln_stream_is_full(stream)) {
            kiln_stream_append(stream, draws);
            return true;
        }
    }
    return record_all(recorder, draws, count, error);
}

void kiln_draw_list_clear(kiln_draw_list *list) {
    for (uint32_t i = 0; i < list->recorder_count; i++)
        for (uint32_t layer = 0; layer < list->layer_count; layer++)
            kiln_stream_truncate(&list->recorders[i].streams[layer], 0);
    list->sorted = false;
}

size_t kiln_immediate_count(const kiln_draw_list *list, uint32_t layer) {
    size_t count = 0;
    for (uint32_t i = 0; i < list->recorder_count; i++)
        count += kiln_stream_count(&list->recorders[i].streams[layer]);
    return count;
}
