#include "draw/rig.h"

static void define_tables(rig *r, uint32_t ids, bool own_buffers) {
    for (uint32_t i = 0; i < ids; i++) {
        /* All have the same layout, and every kind of state is dynamic in them. */
        const kiln_pipeline_binding api = model_pipeline(30 * i, KILN_BIND_GRAPHICS);
        const kiln_draw_pipeline pipeline = {.pipeline = {api.handle, api.layout.handle}};
        const kiln_material material = {.groups = &(kiln_group){.handle = 1 + i}, .group_count = 1};
        const kiln_buffer_range buffer = {.handle = 1 + i};
        const kiln_geometry geometry = {&buffer, 1, KILN_INDEX_UINT16, buffer};
        const kiln_mesh mesh = {own_buffers ? i : 0, 3 * i, 3, 0};
        assert_true(kiln_draw_list_set_pipeline(r->list, i, &pipeline, NULL));
        assert_true(kiln_draw_list_set_material(r->list, i, &material, NULL));
        assert_true(kiln_draw_list_set_geometry(r->list, i, &geometry, NULL));
        assert_true(kiln_draw_list_set_mesh(r->list, i, &mesh, NULL));
    }
}

rig *rig_create(const rig_desc *desc) {
    static const kiln_order layers[RIG_LAYER_COUNT] = {KILN_ORDER_STATE, KILN_ORDER_BACK_TO_FRONT,
                                                       KILN_ORDER_FRONT_TO_BACK,
                                                       KILN_ORDER_SUBMISSION, KILN_ORDER_KEY};
    const uint32_t capacity = desc->capacity ? desc->capacity : 64;
    rig *r = test_calloc(1, sizeof *r);
    r->list =
        kiln_draw_list_create(&(kiln_draw_list_desc){.layers = layers,
                                                     .layer_count = RIG_LAYER_COUNT,
                                                     .recorder_count = desc->recorders,
                                                     .allocator = test_heap_allocator(&r->heap)},
                              NULL);
    r->state = kiln_state_create(NULL, NULL);
    define_tables(r, desc->ids ? desc->ids : 4, desc->own_buffers);
    r->buffer.mapped = test_calloc(capacity, sizeof(uint32_t));
    r->instances = (kiln_instances){.buffers = &r->buffer, .buffer_count = 1, .capacity = capacity};
    r->indirect.mapped = test_calloc(capacity, sizeof(kiln_command));
    r->indirect.buffer = (kiln_buffer_range){999, 0, capacity * sizeof(kiln_command)};
    r->pass = (kiln_pass){.instances = &r->instances, .indirect = &r->indirect, .stats = &r->stats};
    r->api = (model){.indirect = &r->indirect,
                     .instances = &r->instances,
                     .max_multi_draw = UINT32_MAX,
                     .indirect_first_instance = true};
    return r;
}

void rig_destroy(rig *r) {
    kiln_draw_list_destroy(r->list);
    kiln_state_destroy(r->state);
    assert_int_equal(r->heap.live_bytes, 0);
    model_release(&r->api);
    test_free(r->buffer.mapped);
    test_free(r->indirect.mapped);
    test_free(r);
}

void rig_record(rig *r, const kiln_draw *draws, size_t count) {
    kiln_draw_list_clear(r->list);
    assert_true(kiln_record(kiln_draw_list_recorder(r->list, 0), draws, count, NULL));
    assert_true(kiln_draw_list_sort(r->list, NULL));
}

bool rig_encode(rig *r) {
    const kiln_encoder encoder = model_encoder(&r->api);
    r->api.sight_count = 0;
    r->instances.used = 0;
    r->indirect.used = 0;
    r->stats = (kiln_draw_stats){0};
    kiln_state_begin(r->state, &encoder);
    return kiln_draw_list_encode(r->list, r->state, &r->pass, &r->error);
}

void rig_expect(rig *r, const uint32_t *objects, size_t count) {
    assert_true(rig_encode(r));
    assert_int_equal(r->api.sight_count, count);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(r->api.sights[i].object, objects[i]);
}
