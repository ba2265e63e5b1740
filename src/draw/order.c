/* Putting each layer in order: from nothing, or by merging what has changed into the last order. */
#include "draw/list.h"

#include "core/error.h"
#include "core/memory.h"

#define REKEY_STEP 256
#define FEW_NEWCOMERS 256

/* A layer, and what its keys are made from. */
typedef struct keying {
    const kiln_kernels *kernels;
    const uint32_t *ranks;
    kiln_layer *layer;
} keying;

/* The retained draws, then each recorder's: the order of submission, and so of indices. */
static const kiln_stream *stream_at(const kiln_draw_list *list, uint32_t layer, uint32_t number) {
    return number ? &list->recorders[number - 1].streams[layer] : &list->layers[layer].retained;
}

static kiln_key_format choose_format(const kiln_draw_list *list, uint32_t number, size_t blocks) {
    const kiln_layer *layer = &list->layers[number];
    const kiln_tables *tables = &list->tables;
    kiln_key_format format = {.order = layer->order};
    format.state.mesh_bits = kiln_index_bits(tables->meshes.count);
    format.state.pipeline_shift =
        format.state.mesh_bits + 1 + kiln_index_bits(tables->materials.count);
    format.state.bits = format.state.pipeline_shift + kiln_index_bits(tables->pipelines.count);
    /* It never shrinks, or a count that wavers about a power of two would sort afresh each time. */
    format.index_bits = KILN_MAX(kiln_index_bits(blocks * KILN_BLOCK), layer->format.index_bits);
    if (layer->order == KILN_ORDER_KEY) {
        uint64_t used = 0;
        for (uint32_t i = 0; i <= list->recorder_count; i++)
            used |= stream_at(list, number, i)->key_bits;
        format.squeeze = kiln_squeeze_plan(used);
    }
    return format;
}

static size_t changed_words(size_t blocks) {
    return blocks * KILN_BLOCK / 32;
}

static bool reserve(const kiln_allocator *allocator, kiln_layer *layer, size_t blocks, size_t count,
                    kiln_error *error) {
    const size_t bitmap = layer->changed_capacity;
    if (!kiln_reserve(allocator, &layer->changed, &layer->changed_capacity, changed_words(blocks),
                      sizeof *layer->changed, error))
        return false;
    if (layer->changed_capacity > bitmap)
        memset(layer->changed + bitmap, 0,
               (layer->changed_capacity - bitmap) * sizeof *layer->changed);
    /* Holes get words too, a block at a time, before they are dropped. */
    const size_t words = count + 2 * (size_t)KILN_OVERRUN + (layer->holes ? KILN_BLOCK : 0);
    const size_t objects = layer->retained.blocks_used ? 0 : blocks * KILN_BLOCK;
    return kiln_reserve_tightly(allocator, &layer->objects, &layer->object_capacity, objects, 0,
                                sizeof *layer->objects, error) &&
           kiln_reserve(allocator, &layer->blocks, &layer->block_capacity, blocks,
                        sizeof *layer->blocks, error) &&
           kiln_reserve_tightly(allocator, &layer->words.items, &layer->words.capacity, words,
                                layer->count, sizeof(uint64_t), error) &&
           kiln_reserve_tightly(allocator, &layer->spare.items, &layer->spare.capacity, words,
                                layer->changed_count, sizeof(uint64_t), error);
}

static void list_blocks(const kiln_draw_list *list, uint32_t number) {
    kiln_layer *layer = &list->layers[number];
    layer->block_count = 0;
    for (uint32_t i = 0; i <= list->recorder_count; i++) {
        const kiln_stream *stream = stream_at(list, number, i);
        for (size_t block = 0; block < stream->blocks_used; block++)
            layer->blocks[layer->block_count++] = stream->blocks[block];
    }
}

/* ---- Making words ---- */

/* Copies entries to `ranked`, which may be where they are, if their ranks are needed. */
static const kiln_entry *with_ranks(const keying *keys, const kiln_entry *entries, size_t count,
                                    kiln_entry *ranked) {
    const uint32_t *ranks = keys->ranks;
    if (!ranks || keys->layer->order != KILN_ORDER_STATE)
        return entries;
    KILN_UNROLL_4
    for (size_t i = 0; i < count; i++)
        ranked[i] = (kiln_entry){kiln_ranked_ids(ranks, entries[i].ids), entries[i].place};
    return ranked;
}

/* Words for the draws with indices in [start, end), but for holes. Returns the end of them. */
static uint64_t *key_range(const keying *keys, size_t start, size_t end, bool holes,
                           uint64_t *out) {
    kiln_layer *layer = keys->layer;
    uint32_t *objects = layer->objects;
    while (start < end) {
        kiln_entry *block = layer->blocks[start / KILN_BLOCK];
        const size_t first = start % KILN_BLOCK, base = start - first;
        const size_t last = KILN_MIN(end - base, KILN_BLOCK);
        const uint64_t *own_keys = layer->retained.keyed ? kiln_block_keys(block) + first : NULL;
        kiln_entry ranked[KILN_BLOCK];
        const kiln_entries batch = {with_ranks(keys, block + first, last - first, ranked), own_keys,
                                    last - first, start, 0};
        layer->keys_cut |= keys->kernels->make_words(&layer->format, &batch, out);
        if (layer->has_objects)
            for (size_t i = first; i < last; i++)
                objects[base + i] = (uint32_t)block[i].place;
        if (holes) {
            const uint64_t *made = out;
            for (size_t i = first; i < last; i++) {
                *out = made[i - first];
                out += block[i].ids != KILN_REMOVED;
            }
        } else {
            out += last - first;
        }
        start = base + last;
    }
    return out;
}

/* Words for the retained draws from `start` on, and for all the immediate ones. */
static uint64_t *key_rest(const kiln_draw_list *list, uint32_t number, const keying *keys,
                          size_t start, uint64_t *out) {
    size_t base = 0;
    for (uint32_t i = 0; i <= list->recorder_count; i++) {
        const kiln_stream *stream = stream_at(list, number, i);
        out = key_range(keys, i ? base : start, base + kiln_stream_count(stream),
                        i == 0 && keys->layer->holes, out);
        base += stream->blocks_used * KILN_BLOCK;
    }
    return out;
}

/* Remakes each word from its index and the bits of its key that follow the first `skip`. The
 * entries are copied side by side first, so that their cache misses overlap and the kernel can key
 * them. */
static void rekey(const void *context, uint64_t *words, size_t count, unsigned skip) {
    const keying *keys = context;
    kiln_layer *layer = keys->layer;
    const uint64_t mask = kiln_low_mask(layer->format.index_bits);
    kiln_entry entries[REKEY_STEP];
    uint64_t own_keys[REKEY_STEP], made[REKEY_STEP];
    for (size_t step; count; words += step, count -= step) {
        step = KILN_MIN(count, REKEY_STEP);
        for (size_t i = 0; i < step; i++)
            entries[i] = *kiln_entry_at(layer->blocks, words[i] & mask);
        for (size_t i = 0; layer->order == KILN_ORDER_KEY && i < step; i++)
            own_keys[i] = *kiln_key_at(layer->blocks, words[i] & mask);
        const kiln_entries batch = {with_ranks(keys, entries, step, entries), own_keys, step, 0,
                                    skip};
        layer->keys_cut |= keys->kernels->make_words(&layer->format, &batch, made);
        for (size_t i = 0; i < step; i++)
            words[i] = (made[i] & ~mask) | (words[i] & mask);
    }
}

/* Turns the list of changed draws into words for those that are still there. */
static uint64_t *key_changed(const keying *keys, uint64_t *words) {
    const kiln_layer *layer = keys->layer;
    size_t count = layer->holes ? 0 : layer->changed_count;
    for (size_t i = count; i < layer->changed_count; i++) {
        words[count] = words[i];
        count += kiln_entry_at(layer->blocks, words[i])->ids != KILN_REMOVED;
    }
    rekey(keys, words, count, 0);
    return words + count;
}

/* ---- Ordering them ---- */

static void swap_arrays(kiln_layer *layer) {
    const kiln_words spare = layer->spare;
    layer->spare = layer->words;
    layer->words = spare;
}

static void order_afresh(kiln_draw_list *list, uint32_t number, const keying *keys, size_t count) {
    kiln_layer *layer = keys->layer;
    uint64_t *words = layer->words.items, *spare = layer->spare.items;
    layer->keys_cut = false;
    key_rest(list, number, keys, 0, words);
    if (layer->order == KILN_ORDER_SUBMISSION)
        return;
    if (kiln_sort_prefers_spare(&list->sorter, count))
        swap_arrays(layer);
    kiln_sort_words(&list->sorter, &(kiln_sort_job){words, spare, layer->words.items, count,
                                                    layer->format.index_bits});
}

/* The words that a merge brought in, if they were so few that only their own ties need ordering. */
typedef struct newcomers {
    bool few;
    size_t count;
    uint64_t words[FEW_NEWCOMERS];
} newcomers;

/* The spare array is the workshop: new words are made at its front and sorted to its back, and the
 * merge then fills it from the front without catching up with them. */
static void order_changes(kiln_draw_list *list, uint32_t number, const keying *keys,
                          size_t old_blocks, newcomers *merged) {
    kiln_layer *layer = keys->layer;
    const kiln_words spare = layer->spare;
    const size_t retained = layer->sorted_retained;
    const uint64_t *end = key_rest(list, number, keys, retained, key_changed(keys, spare.items));
    const size_t count = (size_t)(end - spare.items);
    uint64_t *fresh = spare.items + spare.capacity - KILN_OVERRUN - count;
    kiln_sort_words(&list->sorter,
                    &(kiln_sort_job){spare.items, fresh, fresh, count,
                                     layer->changed_count ? 0 : layer->format.index_bits});
    merged->few = layer->keys_cut && count <= KILN_MIN(FEW_NEWCOMERS, layer->count / 32);
    merged->count = merged->few ? count : 0;
    memcpy(merged->words, fresh, merged->count * sizeof *fresh);

    /* The last frame's immediate draws are stale too. */
    for (size_t at = retained / 32; at < changed_words(old_blocks); at++)
        layer->changed[at] |= at == retained / 32 ? UINT32_MAX << retained % 32 : UINT32_MAX;
    keys->kernels->merge(layer->words.items, layer->count, layer->changed,
                         kiln_low_mask(layer->format.index_bits), fresh, count, spare.items);
    swap_arrays(layer);
}

/* How many words, which are in order above their index, are below `bound` there. */
static size_t count_below(const uint64_t *words, size_t count, unsigned index_bits,
                          uint64_t bound) {
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (words[middle] >> index_bits < bound)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void order_ties(kiln_draw_list *list, const keying *keys, const newcomers *merged) {
    const kiln_layer *layer = keys->layer;
    const uint64_t bits = layer->order == KILN_ORDER_KEY
                              ? layer->format.squeeze.bits
                              : layer->format.state.bits + KILN_STRETCHED_DEPTH_BITS;
    const kiln_long_keys rest = {rekey, keys, (unsigned)bits, layer->format.index_bits};
    uint64_t *words = layer->words.items;
    if (!merged->few)
        kiln_sort_ties(&list->sorter, &rest, words, layer->spare.items, layer->count);
    for (size_t i = 0, done = 0; i < merged->count; i++) {
        const uint64_t key = merged->words[i] >> rest.index_bits;
        const size_t start =
            done + count_below(words + done, layer->count - done, rest.index_bits, key);
        done = start + count_below(words + start, layer->count - start, rest.index_bits, key + 1);
        kiln_sort_ties(&list->sorter, &rest, words + start, layer->spare.items, done - start);
    }
}

static bool sort_layer(kiln_draw_list *list, uint32_t number, kiln_error *error) {
    kiln_layer *layer = &list->layers[number];
    if (layer->holes > kiln_stream_count(&layer->retained) / 2)
        kiln_layer_compact(list, layer);
    size_t blocks = 0;
    for (uint32_t i = 0; i <= list->recorder_count; i++)
        blocks += stream_at(list, number, i)->blocks_used;
    if (blocks > KILN_MAX_LAYER_DRAWS / KILN_BLOCK)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "layer %u holds more than %u draws", number,
                         KILN_MAX_LAYER_DRAWS);
    const size_t retained = kiln_stream_count(&layer->retained);
    const size_t immediate = kiln_immediate_count(list, number);
    const size_t count = retained - layer->holes + immediate, old_blocks = layer->block_count;
    if (!reserve(&list->allocator, layer, blocks, count, error))
        return false;

    const kiln_key_format format = choose_format(list, number, blocks);
    const bool afresh = layer->afresh || memcmp(&format, &layer->format, sizeof format) != 0;
    const size_t fresh = layer->changed_count + retained - layer->sorted_retained + immediate;
    if (!afresh && !fresh && !layer->sorted_immediate)
        return true;
    const keying keys = {list->sorter.kernels, kiln_mesh_ranks(&list->tables), layer};
    layer->format = format;
    layer->has_objects = !retained;
    list_blocks(list, number);
    newcomers merged;
    merged.few = false;
    merged.count = 0;
    if (afresh || kiln_too_many_to_merge(fresh, count) || layer->count > 2 * count)
        order_afresh(list, number, &keys, count);
    else
        order_changes(list, number, &keys, old_blocks, &merged);
    layer->count = count;
    if (layer->keys_cut)
        order_ties(list, &keys, &merged);

    if (old_blocks)
        memset(layer->changed, 0, changed_words(old_blocks) * sizeof *layer->changed);
    layer->changed_count = 0;
    layer->afresh = false;
    layer->sorted_retained = retained;
    layer->sorted_immediate = immediate;
    return true;
}

bool kiln_draw_list_sort(kiln_draw_list *list, kiln_error *error) {
    list->sorted = false;
    if (!kiln_rank_meshes(list, error))
        return false;
    for (uint32_t i = 0; i < list->layer_count; i++)
        if (!sort_layer(list, i, error))
            return false;
    list->sorted = true;
    return true;
}

size_t kiln_draw_list_count(const kiln_draw_list *list) {
    size_t count = 0;
    for (uint32_t i = 0; i < list->layer_count; i++)
        count += list->layers[i].count;
    return count;
}
