#include "conformance/rig.h"

#include <stdlib.h>
#include <string.h>

enum {
    SKIPPED = 16, /* bytes before what each buffer's range holds */
    ALIGNMENT = 256
};

/* Counter-clockwise as the picture is seen. */
static const uint16_t square[6] = {0, 2, 1, 1, 2, 3};

static kiln_buffer_range create_indices(rig *r, const void *data, size_t size) {
    return (kiln_buffer_range){GPU_CALL(r->g, buffer, GPU_FOR_INDICES, size, data).handle, SKIPPED,
                               0};
}

static void create_meshes(rig *r) {
    struct {
        uint8_t skipped[SKIPPED];
        float shared[RIG_SHAPES * 4][2], spelt_out[RIG_SHAPES * 6][2];
    } corners = {.skipped = {0}};
    uint16_t narrow[SKIPPED / 2 + 6] = {0};
    uint32_t wide[SKIPPED / 4 + RIG_SHAPES * 6] = {0};
    for (uint32_t i = 0; i < RIG_SHAPES * 6; i++) {
        const uint32_t shape = i / 6, corner = square[i % 6];
        for (uint32_t axis = 0; axis < 2; axis++)
            corners.shared[4 * shape + corner][axis] = corners.spelt_out[i][axis] =
                (float)((shape >> axis & 1) + (corner >> axis & 1)) / 2 - 0.5f;
        narrow[SKIPPED / 2 + i % 6] = square[i % 6];
        wide[SKIPPED / 4 + i] = 4 * shape + corner;
    }
    r->vertices = GPU_CALL(r->g, buffer, GPU_FOR_VERTICES, sizeof corners, &corners);
    const kiln_buffer_range shared = {r->vertices.handle, SKIPPED, 0};
    const kiln_buffer_range spelt_out = {r->vertices.handle, RIG_SPELT_OUT, 0};
    const kiln_geometry geometries[RIG_GEOMETRIES] = {
        {&shared, 1, KILN_INDEX_UINT16, create_indices(r, narrow, sizeof narrow)},
        {&shared, 1, KILN_INDEX_UINT32, create_indices(r, wide, sizeof wide)},
        {&spelt_out, .vertex_buffer_count = 1}};
    for (uint32_t id = 0; id < RIG_GEOMETRIES * RIG_SHAPES; id++) {
        const uint32_t geometry = id / RIG_SHAPES, shape = id % RIG_SHAPES;
        const kiln_mesh mesh = {geometry, geometry ? 6 * shape : 0, 6,
                                geometry ? 0 : 4 * (int32_t)shape};
        RIG_OK(kiln_draw_list_set_geometry(r->list, geometry, &geometries[geometry], &r->error));
        RIG_OK(kiln_draw_list_set_mesh(r->list, id, &mesh, &r->error));
    }
}

/* They share one buffer, at dynamic offsets. */
static void create_materials(rig *r) {
    float tints[RIG_MATERIALS][ALIGNMENT / sizeof(float)] = {{0}};
    for (uint32_t m = 0; m < RIG_MATERIALS; m++)
        tints[m][0] = (float)(RIG_COLOR(m, 0) >> 16);
    const gpu_buffer buffer = GPU_CALL(r->g, buffer, GPU_FOR_UNIFORMS, sizeof tints, tints);
    for (uint32_t m = 0; m < RIG_MATERIALS; m++) {
        const uint8_t paint[4] = {0, RIG_COLOR(m, 0) >> 8 & 255, 0, 255};
        const gpu_binding bindings[GPU_BINDINGS] = {{buffer.handle, 16},
                                                    {GPU_CALL(r->g, texture, paint, 1, 1), 0}};
        r->materials[m] = GPU_CALL(r->g, group, 1, bindings);
        const kiln_group group = {r->materials[m], 1, 1, &(uint32_t){m * ALIGNMENT}};
        RIG_OK(kiln_draw_list_set_material(r->list, m, &(kiln_material){&group, .group_count = 1},
                                           &r->error));
    }
}

rig *rig_open(const gpu_api *api) {
    static const kiln_order orders[] = {KILN_ORDER_STATE, KILN_ORDER_BACK_TO_FRONT};
    static const float scale[4] = {0.25f, 0.25f};
    rig *r = host_allocate(1, sizeof *r);
    r->g = api->open(&(gpu_desc){{.validation = true, .multi_draw_indirect = true},
                                 {{GPU_UNIFORMS}, {GPU_DYNAMIC_UNIFORMS, GPU_PICTURE}}});
    r->pack = gpu_pack_open(r->g, RIG_PACK);
    r->target = GPU_CALL(r->g, target_of, RIG_SIZE, RIG_SIZE);
    r->instances = GPU_CALL(r->g, buffer, GPU_FOR_VERTICES, sizeof r->objects, NULL);
    r->indirect = GPU_CALL(r->g, buffer, GPU_FOR_COMMANDS,
                           HOST_COUNT(r->objects) * sizeof(kiln_command), NULL);
    const gpu_binding grid[GPU_BINDINGS] = {
        {GPU_CALL(r->g, buffer, GPU_FOR_UNIFORMS, sizeof scale, scale).handle, sizeof scale}};
    r->grid = GPU_CALL(r->g, group, 0, grid);
    r->warming.allocator = r->desc.allocator = test_heap_allocator(&r->heap);
    RIG_OK(r->list =
               kiln_draw_list_create(&(kiln_draw_list_desc){orders, .layer_count = 2}, &r->error));
    create_meshes(r);
    create_materials(r);
    return r;
}

void rig_close(rig *r) {
    rig_stop(r);
    kiln_draw_list_destroy(r->list);
    host_pack_close(&r->pack);
    assert_int_equal(gpu_close(r->g), 0);
    free(r);
}

/* ---- Warming ---- */

bool rig_start(rig *r) {
    r->desc.backend = GPU_CALL(r->g, start, &r->warming, &r->error);
    r->warmup = r->desc.backend ? kiln_warmup_create(&r->desc, &r->error) : NULL;
    r->catalog = r->warmup ? kiln_catalog_create(r->warmup, &r->error) : NULL;
    for (uint32_t i = 0; r->catalog && i < 8; i++) {
        const kiln_draw_pipeline source = {.table = kiln_catalog_table(r->catalog), .item = i};
        RIG_OK(kiln_draw_list_set_pipeline(r->list, i, &source, &r->error));
    }
    return r->catalog != NULL;
}

void rig_stop(rig *r) {
    kiln_warmup_destroy(r->warmup);
    r->warmup = NULL;
    GPU_DO(r->g, stop);
    assert_int_equal(r->heap.live_bytes, r->pack_bytes);
}

bool rig_try_item(rig *r, const char *features, gpu_state state, kiln_item *item) {
    static const gpu_attribute attributes[] = {{0, 0, 0, 2}, {1, 1, 0, 4}};
    state.name = state.name ? state.name : "plain";
    state.strides[0] = 2 * sizeof(float);
    state.strides[1] = sizeof(rig_instance);
    state.attributes = attributes;
    state.attribute_count = 2;
    state.depth = state.depth ? state.depth : GPU_NEARER;
    state.prime_groups[0] = r->grid;
    state.prime_groups[1] = r->materials[0];
    *item = (kiln_item){host_variant(r->pack.pack, "tile", features), .cost = 1};
    return GPU_CALL(r->g, add_state, &state, &item->state, &r->error);
}

kiln_item rig_item(rig *r, const char *features, gpu_state state) {
    kiln_item item;
    RIG_OK(rig_try_item(r, features, state, &item));
    return item;
}

kiln_item rig_plain_item(rig *r, uint32_t blue) {
    return rig_item(r, "", (gpu_state){.constant = (float)blue});
}

bool rig_begin(rig *r, const kiln_pack *pack, const kiln_item *items, uint32_t count) {
    return kiln_catalog_begin(r->catalog, &(kiln_catalog_desc){pack, items, .item_count = count},
                              &r->ticket, &r->error);
}

bool rig_warm(rig *r, const kiln_pack *pack, const kiln_item *items, uint32_t count) {
    return rig_begin(r, pack, items, count) &&
           kiln_catalog_wait(r->catalog, r->ticket, KILN_UNLIMITED, &r->error);
}

void rig_warm_despite_a_fault(rig *r, const kiln_pack *pack, const kiln_item *item) {
    RIG_RETRY(rig_begin(r, pack, item, 1));
    if (kiln_catalog_wait(r->catalog, r->ticket, KILN_UNLIMITED, &r->error))
        return;
    rig_expect_error(r, KILN_ERROR_MEMORY, "");
    RIG_OK(kiln_catalog_retry(r->catalog, r->ticket, 0, &r->error) &&
           kiln_catalog_wait(r->catalog, r->ticket, KILN_UNLIMITED, &r->error));
}

void rig_warm_worked_example(rig *r, const char *path, uint32_t state) {
    const host_pack example = host_pack_open(path);
    const kiln_shader *lit = kiln_pack_shader(example.pack, 0);
    kiln_item items[64];
    uint32_t count = 0;
    for (uint32_t switches = 0; switches < HOST_COUNT(items); switches++) {
        kiln_program program;
        kiln_item *item = &items[count];
        *item = (kiln_item){host_variant(example.pack, "lit", NULL), state, .cost = 1};
        for (uint32_t i = 0; i < lit->feature_count; i++)
            RIG_OK(kiln_variant_set(example.pack, &item->variant, lit->features[i].name,
                                    switches >> i & 1 ? "1" : "0", &r->error));
        count += kiln_pack_lookup(example.pack, &item->variant, r->g->api->target, &program, NULL);
    }
    assert_int_equal(count, 32);
    RIG_OK(rig_warm(r, example.pack, items, count));
    rig_stop(r);
    host_pack_close(&example);
}

bool rig_settle(rig *r) {
    for (int quiet = 0; quiet < 2;) {
        kiln_warmup_report report;
        if (!kiln_warmup_frame(r->warmup, KILN_UNLIMITED, &report, &r->error))
            return false;
        quiet = report.pending ? 0 : quiet + 1;
        host_sleep_ms(0.2);
    }
    return true;
}

kiln_pipeline rig_resolve(const rig *r, uint32_t item) {
    return kiln_resolve(kiln_catalog_table(r->catalog), item);
}

void rig_expect_error(const rig *r, kiln_code code, const char *words) {
    expect_error(&r->error, code, words);
}

/* ---- Drawing ---- */

rig_instance *rig_add(rig *r, uint32_t cell, kiln_draw draw) {
    draw.object = r->object_count++;
    RIG_OK(kiln_record(kiln_draw_list_recorder(r->list, 0), &draw, 1, &r->error));
    r->objects[draw.object] = (rig_instance){(float)cell, draw.mirrored ? -1.0f : 1.0f, 0.5f, 1};
    return &r->objects[draw.object];
}

void rig_encode(rig *r, kiln_pass pass) {
    const kiln_instance_buffer buffer = {r->instances.memory,
                                         .vertex_buffer.handle = r->instances.handle};
    kiln_instances whole = {
        .buffers = &buffer, .buffer_count = 1, .capacity = HOST_COUNT(r->objects)};
    kiln_indirect indirect = {r->indirect.memory, {r->indirect.handle, 0, r->indirect.size}, 0};
    pass.instances = pass.instances ? pass.instances : &whole;
    pass.instances->objects = r->objects;
    pass.instances->object_count = r->object_count;
    pass.instances->size = sizeof(rig_instance);
    pass.instances->vertex_slot = 1;
    pass.indirect = &indirect;
    pass.shared.groups = &(kiln_group){.handle = r->grid};
    pass.shared.group_count = 1;
    pass.stats = &r->stats;
    r->stats = (kiln_draw_stats){0};
    RIG_OK(kiln_draw_list_sort(r->list, &r->error));
    gpu_encode(r->g, r->list, &pass, &r->instances);
    kiln_draw_list_clear(r->list);
    r->object_count = 0;
}

void rig_finish(rig *r) {
    GPU_DO(r->g, end_pass);
    GPU_DO(r->g, submit);
    GPU_DO(r->g, wait);
    r->pixels = GPU_CALL(r->g, read, r->target);
}

void rig_draw(rig *r, kiln_pass pass) {
    GPU_CALL(r->g, begin_pass, r->target, true);
    rig_encode(r, pass);
    rig_finish(r);
}

uint32_t rig_color(const rig *r, uint32_t cell, uint32_t shape) {
    const uint32_t x = cell % 8 * 8 + shape % 2 * 4 + 2, y = cell / 8 * 8 + shape / 2 * 4 + 2;
    const uint8_t *at = r->pixels + (y * RIG_SIZE + x) * 4;
    return (uint32_t)at[0] << 16 | (uint32_t)at[1] << 8 | at[2];
}

uint32_t rig_sample(rig *r, uint32_t pipeline) {
    rig_add(r, 9, (kiln_draw){.pipeline = pipeline});
    rig_draw(r, (kiln_pass){0});
    return rig_color(r, 9, 0);
}
