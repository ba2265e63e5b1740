/* Draws three tiles with a grey fallback until their real pipelines go live, all in one frame.
 * common/host.h stands for the Vulkan set-up that your renderer already has. */
#include "common/host.h"

#include <shaderkiln/vulkan.h>
#include <shaderkiln/warmup.h>
#include <stdio.h>
#include <stdlib.h>

static kiln_error error;

static void check(bool succeeded) {
    if (!succeeded)
        host_fail("%s", error.message);
}

static void draw_frame(host *gpu, const host_target *target, const kiln_pipeline_table *table) {
    VkCommandBuffer commands = host_begin(gpu);
    host_target_begin(commands, target, (float[4]){0});
    for (uint32_t item = 0; item < table->count; item++) {
        VkPipeline pipeline = kiln_vulkan_pipeline(kiln_resolve(table, item));
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
        vkCmdSetViewport(commands, 0, 1, &(VkViewport){128 * (float)item, 0, 128, 128, 0, 1});
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
    host_target_end(commands, target);
    host_submit(gpu);
}

int main(int argc, char **argv) {
    if (argc != 3)
        host_fail("usage: minimal PACK PNG");
    host *gpu = host_create(&(host_desc){.validation = true});
    const host_target target = host_target_create(gpu, 3 * 128, 128);
    size_t size;
    void *bytes = host_read_file(argv[1], &size);
    kiln_pack *pack = kiln_pack_open(&(kiln_pack_desc){.data = bytes, .size = size}, &error);
    check(pack);

    /* The back end borrows the device. A state is all of a pipeline but its shaders. */
    const kiln_vulkan_desc device = {vkGetInstanceProcAddr,
                                     gpu->instance,
                                     gpu->physical_device,
                                     gpu->device,
                                     VK_API_VERSION_1_3,
                                     gpu->queue,
                                     .queue_family = gpu->queue_family};
    kiln_vulkan *vulkan = kiln_vulkan_create(&device, &error);
    const kiln_vulkan_state_desc opaque = {.color_formats = {HOST_COLOR_FORMAT},
                                           .depth_format = HOST_DEPTH_FORMAT};
    kiln_item grey = {.cost = 1};
    check(vulkan && kiln_vulkan_add_state(vulkan, &opaque, &grey.state, &error));
    const kiln_warmup_desc desc = {.backend = kiln_vulkan_backend(vulkan), .workers = 2};
    kiln_warmup *warmup = kiln_warmup_create(&desc, &error);
    check(warmup);

    /* At load time, wait for the fallback. */
    kiln_catalog *basics = kiln_catalog_create(warmup, &error);
    kiln_ticket ticket;
    check(basics && kiln_variant_parse(pack, "tile", "", &grey.variant, &error));
    check(kiln_catalog_begin(basics, &(kiln_catalog_desc){pack, &grey, .item_count = 1}, &ticket,
                             &error));
    check(kiln_catalog_wait(basics, ticket, KILN_UNLIMITED, &error));

    /* The rest warm up behind the frames. */
    const char *features[] = {"TINT", "TINT RINGS", "TINT RINGS FOG"};
    kiln_item items[] = {grey, grey, grey};
    for (int i = 0; i < 3; i++) {
        check(kiln_variant_parse(pack, "tile", features[i], &items[i].variant, &error));
        items[i].fallback = kiln_resolve(kiln_catalog_table(basics), 0);
    }
    kiln_catalog *level = kiln_catalog_create(warmup, &error);
    check(level);
    check(kiln_catalog_begin(level, &(kiln_catalog_desc){pack, items, .item_count = 3}, &ticket,
                             &error));
    for (kiln_progress progress = {0}; !progress.ready; host_sleep_ms(16)) {
        check(kiln_warmup_frame(warmup, KILN_UNLIMITED, NULL, &error));
        check(kiln_catalog_progress(level, ticket, &progress, &error));
        for (uint32_t item = 0; progress.failed && item < progress.total; item++)
            check(kiln_catalog_check(level, ticket, item, &error));
        printf("%u of 3 warm: drawing %s\n", progress.warmed, progress.ready ? "them" : "grey");
        draw_frame(gpu, &target, kiln_catalog_table(level));
    }
    host_write_png(argv[2], host_target_read(gpu, &target), target.width, target.height);

    kiln_warmup_destroy(warmup);
    kiln_vulkan_destroy(vulkan);
    kiln_pack_close(pack);
    free(bytes);
    host_target_destroy(gpu, &target);
    return host_destroy(gpu) != 0;
}
