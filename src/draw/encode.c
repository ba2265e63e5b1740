/* Encoding a pass: checking it, walking its layers and gathering its instance data. */
#include "draw/batch.h"

#include "core/error.h"

/* ---- Checks ---- */

static bool check_instance_buffer(const kiln_instances *instances, uint32_t index,
                                  kiln_error *error) {
    const kiln_instance_buffer *buffer = &instances->buffers[index];
    const kiln_material group = {.groups = &buffer->group, .group_count = 1};
    uint32_t uses;
    if (!buffer->mapped)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "instance buffer %u is not mapped", index);
    if (instances->buffer_count > 1 && !buffer->vertex_buffer.handle && !buffer->group.handle)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "instance buffer %u is one of several, so it needs a vertex_buffer or a "
                         "group to be bound by",
                         index);
    return kiln_material_check(&group, "an instance buffer", &uses, error);
}

static bool check_instances(const kiln_instances *instances, size_t count, kiln_error *error) {
    if (instances->objects ? !instances->size : instances->size && instances->size != 4)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "instances need objects and their size, or no objects and a size of 4");
    if (instances->vertex_slot >= KILN_MAX_VERTEX_BUFFERS)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "the instances' vertex_slot %u is not below %d",
                         instances->vertex_slot, KILN_MAX_VERTEX_BUFFERS);
    const uint64_t buffers = instances->buffers ? instances->buffer_count : 0;
    const uint64_t end = (uint64_t)instances->used + count;
    if (end > KILN_MIN(buffers * instances->capacity, UINT32_MAX))
        return KILN_FAIL(error, KILN_ERROR_LIMIT,
                         "%zu instances after the %u used do not fit in %u buffers of %u", count,
                         instances->used, (unsigned)buffers, instances->capacity);
    for (uint64_t i = count ? instances->used / instances->capacity : 0;
         count && i * instances->capacity < end; i++)
        if (!check_instance_buffer(instances, (uint32_t)i, error))
            return false;
    return true;
}

static bool check_pass(const kiln_draw_list *list, const kiln_state *state, const kiln_pass *pass,
                       kiln_error *error) {
    const kiln_indirect *indirect = pass->indirect;
    uint32_t uses;
    if (!state->encoder.draw)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "the state cache has no encoder that draws; see kiln_state_begin");
    if (pass->first_layer >= list->layer_count ||
        pass->layer_count > list->layer_count - pass->first_layer)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "the pass has %u layers from layer %u, but the list has %u",
                         pass->layer_count, pass->first_layer, list->layer_count);
    if (pass->part >= KILN_MAX(pass->part_count, 1))
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "there is no part %u of %u", pass->part,
                         pass->part_count);
    if (indirect &&
        (!indirect->mapped || !indirect->buffer.size || indirect->used > indirect->buffer.size ||
         (indirect->buffer.offset | indirect->used) % 4))
        return KILN_FAIL(
            error, KILN_ERROR_ARGUMENT,
            "indirect memory needs `mapped`, a size no less than `used`, and an offset "
            "that is a multiple of 4");
    bool sorted = list->sorted;
    for (uint32_t i = 0; i < list->layer_count; i++)
        sorted = sorted && kiln_immediate_count(list, i) == list->layers[i].sorted_immediate;
    if (!sorted)
        return KILN_FAIL(error, KILN_ERROR_STALE,
                         "the draw list has changed; call kiln_draw_list_sort before encoding");
    return kiln_material_check(&pass->shared, "the pass", &uses, error);
}

/* ---- Instance data ---- */

/* Returns the greatest. */
static uint32_t fetch_objects(const kiln_layer *layer, const uint64_t *words, size_t count,
                              uint32_t *objects) {
    const uint64_t mask = kiln_low_mask(layer->format.index_bits);
    const uint32_t *copies = layer->has_objects ? layer->objects : NULL;
    kiln_entry *const *blocks = layer->blocks;
    uint32_t greatest = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t index = words[i] & mask;
        objects[i] = copies ? copies[index] : (uint32_t)kiln_entry_at(blocks, index)->place;
        greatest = KILN_MAX(greatest, objects[i]);
    }
    return greatest;
}

KILN_INLINE void copy_objects(const uint8_t *from, size_t stride, const uint32_t *objects,
                              size_t count, uint8_t *out, size_t size) {
    for (size_t i = 0; i < count; i++) {
        KILN_PREFETCH(from + objects[KILN_MIN(i + 32, count - 1)] * stride);
        memcpy(out + i * size, from + objects[i] * stride, size);
    }
}

/* Writes the data of `count` draws, the first of which is instance `first` of `buffer`. */
static bool gather(const kiln_layer *layer, const uint64_t *words, size_t count,
                   const kiln_instances *instances, const kiln_instance_buffer *buffer,
                   size_t first, kiln_error *error) {
    uint32_t objects[KILN_CHUNK];
    const uint32_t greatest = fetch_objects(layer, words, count, objects);
    const uint8_t *from = instances->objects;
    const size_t size = from ? instances->size : sizeof *objects;
    const size_t stride = instances->stride ? instances->stride : size;
    uint8_t *out = (uint8_t *)buffer->mapped + first * size;
    if (!from)
        memcpy(out, objects, count * size);
    else if (greatest >= instances->object_count)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "a draw names object %u, but there are %u",
                         greatest, instances->object_count);
    else if (size == 64) /* the usual sizes are copied without a call */
        copy_objects(from, stride, objects, count, out, 64);
    else if (size == 48)
        copy_objects(from, stride, objects, count, out, 48);
    else if (size == 32)
        copy_objects(from, stride, objects, count, out, 32);
    else if (size == 16)
        copy_objects(from, stride, objects, count, out, 16);
    else
        copy_objects(from, stride, objects, count, out, size);
    return true;
}

/* ---- Layers ---- */

static void fetch_states(const kiln_layer *layer, const uint32_t *ranks, const uint64_t *words,
                         size_t count, uint64_t *states) {
    const kiln_state_format format = layer->format.state;
    const uint64_t mask = kiln_low_mask(layer->format.index_bits);
    kiln_entry *const *blocks = layer->blocks;
    KILN_UNROLL_4
    for (size_t i = 0; i < count; i++)
        states[i] = kiln_ranked_ids(ranks, kiln_entry_at(blocks, words[i] & mask)->ids);
    for (size_t i = 0; i < count; i++)
        states[i] = kiln_entry_state(&format, states[i]);
}

/* Draws `count` sorted words of a layer, whose instance data, if any, all goes in one buffer. */
static bool encode_words(kiln_batcher *batcher, const kiln_draw_list *list, const kiln_layer *layer,
                         const uint64_t *words, size_t count, kiln_instances *instances,
                         kiln_error *error) {
    const unsigned shift = KILN_WORD_BITS - (unsigned)layer->format.state.bits;
    const bool in_words = layer->order == KILN_ORDER_STATE && shift >= layer->format.index_bits;
    const kiln_instance_buffer *buffer = NULL;
    uint32_t first = 0;
    if (instances) {
        buffer = &instances->buffers[instances->used / instances->capacity];
        first = instances->used % instances->capacity;
        instances->used += (uint32_t)count;
        kiln_binder_use_instances(&batcher->binder, buffer, instances->vertex_slot);
    }
    kiln_chunk chunk = {.shift = in_words ? shift : 0,
                        .mesh_bits = (unsigned)layer->format.state.mesh_bits,
                        .meshes = batcher->binder.meshes,
                        .first_instance = first,
                        .instance_mask = instances ? UINT32_MAX : 0};
    for (; count; words += chunk.count, count -= chunk.count, chunk.first_instance += chunk.count) {
        const bool last = count <= KILN_CHUNK;
        uint64_t states[KILN_CHUNK + 1];
        chunk.count = (uint32_t)KILN_MIN(count, KILN_CHUNK);
        chunk.words = in_words ? words : states;
        if (buffer &&
            !gather(layer, words, chunk.count, instances, buffer, chunk.first_instance, error))
            return false;
        if (!in_words)
            fetch_states(layer, kiln_mesh_ranks(&list->tables), words, chunk.count + !last, states);
        kiln_batch(batcher, &chunk, last);
    }
    return true;
}

/* Draws the part [start, end) of a layer's order. */
static bool encode_layer(kiln_batcher *batcher, const kiln_draw_list *list, const kiln_layer *layer,
                         size_t start, size_t end, kiln_instances *instances, kiln_error *error) {
    for (kiln_break reason = KILN_BREAK_LAYER; start < end; reason = KILN_BREAK_LIMIT) {
        const size_t room =
            instances ? instances->capacity - instances->used % instances->capacity : end;
        const size_t count = KILN_MIN(end - start, room);
        batcher->binder.afresh = true;
        batcher->binder.afresh_reason = reason;
        if (!encode_words(batcher, list, layer, layer->words.items + start, count, instances,
                          error))
            return false;
        start += count;
    }
    return true;
}

static void add_stats(kiln_batcher *batcher, kiln_draw_stats *total) {
    const kiln_draw_stats *own = &batcher->stats;
    kiln_binder_end(&batcher->binder, &total->sets);
    total->draws += batcher->binder.draws;
    total->dropped += own->dropped;
    total->commands += own->commands;
    total->multi_draws += own->multi_draws;
    total->calls += batcher->binder.draws != 0; /* every call but the first follows a break */
    for (int i = 0; i < KILN_BREAK_COUNT; i++) {
        total->breaks[i] += own->breaks[i];
        total->calls += own->breaks[i];
    }
}

bool kiln_draw_list_encode(const kiln_draw_list *list, kiln_state *state, const kiln_pass *pass,
                           kiln_error *error) {
    if (!check_pass(list, state, pass, error))
        return false;
    const kiln_layer *layers = list->layers + pass->first_layer;
    const uint32_t layer_count =
        pass->layer_count ? pass->layer_count : list->layer_count - pass->first_layer;
    uint64_t total = 0;
    for (uint32_t i = 0; i < layer_count; i++)
        total += layers[i].count;
    const uint64_t parts = KILN_MAX(pass->part_count, 1);
    size_t start = (size_t)(total * pass->part / parts);
    size_t end = (size_t)(total * (pass->part + 1) / parts);
    if (pass->instances && !check_instances(pass->instances, end - start, error))
        return false;

    kiln_batcher batcher;
    kiln_batcher_begin(&batcher, list, state, pass);
    bool done = true;
    for (uint32_t i = 0; done && i < layer_count; i++) {
        const size_t count = layers[i].count;
        done = encode_layer(&batcher, list, &layers[i], start, KILN_MIN(end, count),
                            pass->instances, error);
        start -= KILN_MIN(start, count);
        end -= KILN_MIN(end, count);
    }
    add_stats(&batcher, pass->stats ? pass->stats : &(kiln_draw_stats){0});
    if (done && batcher.binder.missing)
        return KILN_FAIL(error, KILN_ERROR_NOT_FOUND,
                         "draws that name %s %u were left out, because it is not set",
                         batcher.binder.missing, batcher.binder.missing_id);
    return done;
}
