/* A draw list's beginning and end. */
#include "draw/list.h"

#include "core/error.h"
#include "core/memory.h"

static bool check_desc(const kiln_draw_list_desc *desc, kiln_error *error) {
    if (desc->layer_count > KILN_MAX_LAYERS)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "a draw list has at most %d layers, not %u",
                         KILN_MAX_LAYERS, desc->layer_count);
    if (desc->recorder_count > KILN_MAX_RECORDERS)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "a draw list has at most %d recorders, not %u",
                         KILN_MAX_RECORDERS, desc->recorder_count);
    if (!desc->layers != !desc->layer_count)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "give a draw list both layers and layer_count, or neither");
    for (uint32_t i = 0; i < desc->layer_count; i++)
        if ((unsigned)desc->layers[i] > KILN_ORDER_KEY)
            return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "layer %u: %d is no kiln_order", i,
                             (int)desc->layers[i]);
    return true;
}

static kiln_stream empty_stream(kiln_order order, size_t extra_bytes) {
    const bool keyed = order == KILN_ORDER_KEY;
    const size_t bytes = sizeof(kiln_entry) + (keyed ? sizeof(uint64_t) : 0) + extra_bytes;
    return (kiln_stream){.keyed = keyed, .block_bytes = KILN_BLOCK * bytes};
}

static bool add_layers(kiln_draw_list *list, const kiln_draw_list_desc *desc, kiln_error *error) {
    const uint32_t count = KILN_MAX(desc->layer_count, 1);
    list->layers = kiln_allocate_zeroed(&list->allocator, count, sizeof *list->layers, error);
    if (!list->layers)
        return false;
    list->layer_count = count;
    for (uint32_t i = 0; i < count; i++) {
        kiln_layer *layer = &list->layers[i];
        layer->order = desc->layers ? desc->layers[i] : KILN_ORDER_STATE;
        layer->retained = empty_stream(layer->order, sizeof(uint32_t));
    }
    return true;
}

static bool add_recorders(kiln_draw_list *list, uint32_t count, kiln_error *error) {
    list->recorders = kiln_allocate_zeroed(&list->allocator, count, sizeof *list->recorders, error);
    if (!list->recorders)
        return false;
    list->recorder_count = count;
    for (uint32_t i = 0; i < count; i++) {
        kiln_stream *streams =
            kiln_allocate(&list->allocator, list->layer_count, sizeof *streams, error);
        if (!streams)
            return false;
        for (uint32_t layer = 0; layer < list->layer_count; layer++)
            streams[layer] = empty_stream(list->layers[layer].order, 0);
        list->recorders[i] = (kiln_recorder){list, streams};
    }
    return true;
}

kiln_draw_list *kiln_draw_list_create(const kiln_draw_list_desc *desc, kiln_error *error) {
    const kiln_draw_list_desc given = desc ? *desc : (kiln_draw_list_desc){0};
    const kiln_kernels *kernels = kiln_kernels_choose(given.instructions, error);
    if (!kernels || !check_desc(&given, error))
        return NULL;
    kiln_draw_list *list = kiln_allocate_zeroed(&given.allocator, 1, sizeof *list, error);
    if (!list)
        return NULL;
    list->allocator = given.allocator;
    list->sorter.kernels = kernels;
    list->free_handle = KILN_NO_HANDLE;
    if (add_layers(list, &given, error) &&
        add_recorders(list, KILN_MAX(given.recorder_count, 1), error))
        return list;
    kiln_draw_list_destroy(list);
    return NULL;
}

static void release_layer(kiln_layer *layer, const kiln_allocator *allocator) {
    kiln_stream_release(&layer->retained, allocator);
    kiln_release(allocator, layer->changed, layer->changed_capacity, sizeof *layer->changed);
    kiln_release(allocator, layer->words.items, layer->words.capacity, sizeof(uint64_t));
    kiln_release(allocator, layer->spare.items, layer->spare.capacity, sizeof(uint64_t));
    kiln_release(allocator, layer->objects, layer->object_capacity, sizeof *layer->objects);
    kiln_release(allocator, layer->blocks, layer->block_capacity, sizeof *layer->blocks);
}

void kiln_draw_list_destroy(kiln_draw_list *list) {
    if (!list)
        return;
    const kiln_allocator allocator = list->allocator;
    for (uint32_t i = 0; i < list->recorder_count && list->recorders[i].streams; i++) {
        for (uint32_t layer = 0; layer < list->layer_count; layer++)
            kiln_stream_release(&list->recorders[i].streams[layer], &allocator);
        kiln_release(&allocator, list->recorders[i].streams, list->layer_count,
                     sizeof(kiln_stream));
    }
    for (uint32_t i = 0; i < list->layer_count; i++)
        release_layer(&list->layers[i], &allocator);
    kiln_tables_release(list);
    kiln_release(&allocator, list->recorders, list->recorder_count, sizeof *list->recorders);
    kiln_release(&allocator, list->layers, list->layer_count, sizeof *list->layers);
    kiln_release(&allocator, list->handles, list->handle_capacity, sizeof *list->handles);
    kiln_release(&allocator, list, 1, sizeof *list);
}
