#include "vulkan/fixture.h"

#include <stdlib.h>

enum {
    SIZE = 8
};

const VkPipelineVertexInputStateCreateInfo fixture_mesh_input = {
    .vertexBindingDescriptionCount = 1,
    .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){.stride = 24},
    .vertexAttributeDescriptionCount = 2,
    .pVertexAttributeDescriptions = (VkVertexInputAttributeDescription[]){
        {0, 0, VK_FORMAT_R32G32_SFLOAT, 0}, {3, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 8}}};

fixture *fixture_open(void) {
    fixture *f = host_allocate(1, sizeof *f);
    tap = (loader_tap){0};
    f->gpu =
        host_create(&(host_desc){.validation = true, .cold = true, .pipeline_libraries = true});
    f->target = host_target_create(f->gpu, SIZE, SIZE);
    f->pack = host_pack_open(TEST_PACK);
    f->vulkan_desc = host_backend_desc(f->gpu);
    f->vulkan_desc.get_instance_proc_addr = tapped_instance_proc;
    f->vulkan_desc.allocator = f->warmup_desc.allocator = test_heap_allocator(&f->heap);
    /* What lavapipe gets by default, so that the tests say the same on a GPU. */
    if (f->gpu->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) {
        f->vulkan_desc.priming = KILN_CHOICE_ON;
        f->vulkan_desc.libraries = KILN_CHOICE_OFF;
    }
    return f;
}

bool fixture_start(fixture *f) {
    f->vulkan = kiln_vulkan_create(&f->vulkan_desc, &f->error);
    f->warmup_desc.backend = kiln_vulkan_backend(f->vulkan);
    f->warmup = f->vulkan ? kiln_warmup_create(&f->warmup_desc, &f->error) : NULL;
    f->catalog = f->warmup ? kiln_catalog_create(f->warmup, &f->error) : NULL;
    return f->catalog != NULL;
}

fixture *fixture_started(void) {
    fixture *f = fixture_open();
    assert_true(fixture_start(f));
    return f;
}

void fixture_stop(fixture *f) {
    kiln_warmup_destroy(f->warmup);
    if (f->vulkan) {
        const kiln_vulkan_stats left = kiln_vulkan_describe(f->vulkan);
        assert_int_equal(left.pipelines | left.drafts | left.libraries | left.modules, 0);
    }
    kiln_vulkan_destroy(f->vulkan);
    f->warmup = NULL;
    f->vulkan = NULL;
    assert_int_equal(f->heap.live_bytes, f->pack_bytes);
}

void fixture_close(fixture *f) {
    fixture_stop(f);
    host_pack_close(&f->pack);
    host_target_destroy(f->gpu, &f->target);
    assert_int_equal(host_destroy(f->gpu), 0);
    free(f);
}

uint32_t fixture_state(fixture *f, kiln_vulkan_state_desc desc) {
    uint32_t state = 0;
    if (!kiln_vulkan_add_state(f->vulkan, &desc, &state, &f->error))
        fail_msg("%s", f->error.message);
    return state;
}

kiln_item fixture_item(const fixture *f, const char *shader, const char *features, uint32_t state) {
    return (kiln_item){
        .variant = host_variant(f->pack.pack, shader, features), .state = state, .cost = 1};
}

bool fixture_begin(fixture *f, const kiln_item *items, uint32_t count) {
    const kiln_catalog_desc desc = {.pack = f->pack.pack, .items = items, .item_count = count};
    return kiln_catalog_begin(f->catalog, &desc, &f->ticket, &f->error);
}

bool fixture_try(fixture *f, const kiln_item *items, uint32_t count) {
    return fixture_begin(f, items, count) &&
           kiln_catalog_wait(f->catalog, f->ticket, KILN_UNLIMITED, &f->error);
}

void fixture_warm(fixture *f, const kiln_item *items, uint32_t count) {
    if (!fixture_try(f, items, count))
        fail_msg("%s", f->error.message);
}

kiln_pipeline fixture_warm_one(fixture *f, const char *shader, const char *features,
                               kiln_vulkan_state_desc desc) {
    const kiln_item item = fixture_item(f, shader, features, fixture_state(f, desc));
    fixture_warm(f, &item, 1);
    return fixture_resolve(f, 0);
}

kiln_pipeline fixture_resolve(const fixture *f, uint32_t item) {
    return kiln_resolve(kiln_catalog_table(f->catalog), item);
}

void fixture_settle(fixture *f) {
    kiln_warmup_report report;
    for (int quiet = 0; quiet < 10; quiet = report.pending ? 0 : quiet + 1) {
        assert_true(kiln_warmup_frame(f->warmup, KILN_UNLIMITED, &report, &f->error));
        host_sleep_ms(report.pending ? 0.2 : 0);
    }
}

VkCommandBuffer fixture_begin_draw(fixture *f, kiln_pipeline pipeline) {
    VkCommandBuffer commands = host_begin(f->gpu);
    host_target_begin(commands, &f->target, (float[4]){0});
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, kiln_vulkan_pipeline(pipeline));
    return commands;
}

uint32_t fixture_pixel(fixture *f) {
    const uint8_t *at = host_target_read(f->gpu, &f->target) + (SIZE / 2 * SIZE + SIZE / 2) * 4;
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

uint32_t fixture_end_draw(fixture *f) {
    vkCmdDraw(f->gpu->commands, 3, 1, 0, 0);
    host_target_end(f->gpu->commands, &f->target);
    host_submit(f->gpu);
    return fixture_pixel(f);
}

uint32_t fixture_draw(fixture *f, kiln_pipeline pipeline) {
    fixture_begin_draw(f, pipeline);
    return fixture_end_draw(f);
}
