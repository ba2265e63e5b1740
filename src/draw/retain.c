/* Retained draws. A layer keeps them in the order that they were added, which is what settles ties,
 * so a removed draw leaves a hole. Ids lead through handles, which lets the holes be closed. */
#include "draw/list.h"

#include "core/error.h"

#define LOOKAHEAD ((size_t)64)
#define LAYER_BITS 8
#define LAYER_MASK ((1u << LAYER_BITS) - 1)
#define NEXT_GENERATION (1u << LAYER_BITS)

_Static_assert(KILN_MAX_LAYERS <= 1 << LAYER_BITS, "a handle's tag holds its layer");

/* The slot of the handle that leads to an entry. */
static uint32_t *owner_at(const kiln_stream *stream, size_t index) {
    uint8_t *block = (uint8_t *)stream->blocks[index / KILN_BLOCK];
    return (uint32_t *)(block + stream->block_bytes) - KILN_BLOCK + index % KILN_BLOCK;
}

void kiln_layer_compact(kiln_draw_list *list, kiln_layer *layer) {
    kiln_stream *stream = &layer->retained;
    const size_t count = kiln_stream_count(stream);
    uint32_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const kiln_entry entry = *kiln_entry_at(stream->blocks, i);
        if (entry.ids == KILN_REMOVED)
            continue;
        const uint32_t owner = *owner_at(stream, i);
        *kiln_entry_at(stream->blocks, kept) = entry;
        if (stream->keyed)
            *kiln_key_at(stream->blocks, kept) = *kiln_key_at(stream->blocks, i);
        *owner_at(stream, kept) = owner;
        list->handles[owner].index = kept++;
    }
    kiln_stream_truncate(stream, kept);
    layer->holes = 0;
    layer->afresh = true;
}

/* Entries added since the last sort are sorted anyway, and have no bit. */
KILN_INLINE void mark_changed(kiln_layer *layer, uint32_t index) {
    const uint32_t bit = 1u << index % 32;
    if (layer->afresh || index >= layer->sorted_retained || layer->changed[index / 32] & bit)
        return;
    layer->changed[index / 32] |= bit;
    layer->spare.items[layer->changed_count++] = index;
    if (kiln_too_many_to_merge(layer->changed_count, layer->count))
        layer->afresh = true;
}

static bool make_room(kiln_draw_list *list, kiln_layer *layer, kiln_error *error) {
    kiln_stream *stream = &layer->retained;
    if (kiln_stream_is_full(stream) && layer->holes > kiln_stream_count(stream) / 5)
        kiln_layer_compact(list, layer);
    return !kiln_stream_is_full(stream) || kiln_stream_extend(stream, &list->allocator, error);
}

/* The draw's layer has room. */
static void append(kiln_draw_list *list, uint32_t slot, const kiln_draw *draw) {
    kiln_stream *stream = &list->layers[draw->layer].retained;
    kiln_draw_handle *handle = &list->handles[slot];
    handle->index = (uint32_t)kiln_stream_count(stream);
    handle->tag = (handle->tag & ~LAYER_MASK) | draw->layer;
    *owner_at(stream, handle->index) = slot;
    kiln_stream_append(stream, draw);
}

static void leave_hole(kiln_draw_list *list, kiln_draw_handle handle) {
    kiln_layer *layer = &list->layers[handle.tag & LAYER_MASK];
    kiln_entry_at(layer->retained.blocks, handle.index)->ids = KILN_REMOVED;
    layer->holes++;
    mark_changed(layer, handle.index);
}

static bool take_handle(kiln_draw_list *list, uint32_t *slot, kiln_error *error) {
    if (list->free_handle != KILN_NO_HANDLE) {
        *slot = list->free_handle;
        list->free_handle = list->handles[*slot].index;
        list->handles[*slot].tag += NEXT_GENERATION;
        return true;
    }
    if (list->handle_count == KILN_NO_HANDLE)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "the list has run out of draw ids");
    if (!kiln_reserve_tightly(&list->allocator, &list->handles, &list->handle_capacity,
                              KILN_MAX(list->handle_count + 1, KILN_BLOCK), list->handle_count,
                              sizeof *list->handles, error))
        return false;
    *slot = (uint32_t)list->handle_count++;
    list->handles[*slot].tag = NEXT_GENERATION;
    return true;
}

bool kiln_draw_list_add(kiln_draw_list *list, const kiln_draw *draws, size_t count,
                        kiln_draw_id *ids, kiln_error *error) {
    const kiln_limits limits = kiln_limits_of(list);
    list->sorted = false;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot;
        if (!kiln_draw_fits(&draws[i], limits))
            return kiln_refuse_draw(list, &draws[i], i, error);
        if (!make_room(list, &list->layers[draws[i].layer], error) ||
            !take_handle(list, &slot, error))
            return false;
        append(list, slot, &draws[i]);
        ids[i] = (kiln_draw_id){slot, list->handles[slot].tag >> LAYER_BITS};
    }
    return true;
}

KILN_INLINE const kiln_draw_handle *find_handle(const kiln_draw_list *list, kiln_draw_id id) {
    return id.slot < list->handle_count && id.generation % 2 &&
                   list->handles[id.slot].tag >> LAYER_BITS == id.generation
               ? &list->handles[id.slot]
               : NULL;
}

static bool refuse_id(kiln_draw_id id, size_t index, kiln_error *error) {
    return KILN_FAIL(error, KILN_ERROR_STALE,
                     "id %zu (slot %u, generation %u) is zeroed, removed or another list's", index,
                     id.slot, id.generation);
}

/* Changes fall anywhere, and each misses the cache twice: on its handle and then on its entry. So
 * they are taken a few at a time. This starts the misses on the entries of the first few, and on
 * the handles of the next few, and returns how many the first few are. GCC drops the prefetches
 * unless it is inlined. */
KILN_INLINE size_t look_ahead(const kiln_draw_list *list, const kiln_draw_id *ids, size_t count) {
    const size_t few = KILN_MIN(count, LOOKAHEAD);
    for (size_t i = few; i < KILN_MIN(count, 2 * LOOKAHEAD); i++)
        if (ids[i].slot < list->handle_count)
            KILN_PREFETCH(&list->handles[ids[i].slot]);
    for (size_t i = 0; i < few; i++) {
        const kiln_draw_handle *handle = find_handle(list, ids[i]);
        if (handle)
            KILN_PREFETCH(kiln_entry_at(list->layers[handle->tag & LAYER_MASK].retained.blocks,
                                        handle->index));
    }
    return few;
}

KILN_INLINE void replace(kiln_layer *layer, uint32_t index, const kiln_draw *draw) {
    kiln_stream *stream = &layer->retained;
    kiln_entry *entry = kiln_entry_at(stream->blocks, index);
    const kiln_entry fresh = kiln_entry_of(draw);
    bool same = entry->ids == fresh.ids && entry->place == fresh.place;
    *entry = fresh;
    if (stream->keyed) {
        same = same && *kiln_key_at(stream->blocks, index) == draw->key;
        *kiln_key_at(stream->blocks, index) = draw->key;
        stream->key_bits |= draw->key;
    }
    if (!same)
        mark_changed(layer, index);
}

bool kiln_draw_list_update(kiln_draw_list *list, const kiln_draw_id *ids, const kiln_draw *draws,
                           size_t count, kiln_error *error) {
    const kiln_limits limits = kiln_limits_of(list);
    list->sorted = false;
    for (size_t i = 0, ready = 0; i < count; i++) {
        if (i == ready)
            ready += look_ahead(list, ids + i, count - i);
        const kiln_draw_handle *handle = find_handle(list, ids[i]);
        if (!handle)
            return refuse_id(ids[i], i, error);
        if (!kiln_draw_fits(&draws[i], limits))
            return kiln_refuse_draw(list, &draws[i], i, error);
        kiln_layer *layer = &list->layers[draws[i].layer];
        if (KILN_UNLIKELY((handle->tag & LAYER_MASK) != draws[i].layer)) {
            if (!make_room(list, layer, error))
                return false;
            leave_hole(list, *handle);
            append(list, ids[i].slot, &draws[i]);
        } else {
            replace(layer, handle->index, &draws[i]);
        }
    }
    return true;
}

bool kiln_draw_list_move(kiln_draw_list *list, const kiln_draw_id *ids, const float *depths,
                         size_t count, kiln_error *error) {
    list->sorted = false;
    for (size_t i = 0; i < count; i++) {
        const kiln_draw_handle *handle = find_handle(list, ids[i]);
        if (!handle)
            return refuse_id(ids[i], i, error);
        kiln_layer *layer = &list->layers[handle->tag & LAYER_MASK];
        kiln_entry *entry = kiln_entry_at(layer->retained.blocks, handle->index);
        const uint64_t place = kiln_place((uint32_t)entry->place, &depths[i]);
        if (place != entry->place)
            mark_changed(layer, handle->index);
        entry->place = place;
    }
    return true;
}

bool kiln_draw_list_remove(kiln_draw_list *list, const kiln_draw_id *ids, size_t count,
                           kiln_error *error) {
    list->sorted = false;
    for (size_t i = 0; i < count; i++) {
        if (!find_handle(list, ids[i]))
            return refuse_id(ids[i], i, error);
        kiln_draw_handle *handle = &list->handles[ids[i].slot];
        leave_hole(list, *handle);
        handle->tag += NEXT_GENERATION;
        /* A slot whose generation has come round to 0 is never used again. */
        if (handle->tag >> LAYER_BITS) {
            handle->index = list->free_handle;
            list->free_handle = ids[i].slot;
        }
    }
    return true;
}
