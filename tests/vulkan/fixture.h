/* A device under the validation layers, with the test pack, a back end and a warm-up. Closing it
 * fails the test if the layers said anything or memory leaked. */
#ifndef KILN_TESTS_VULKAN_FIXTURE_H
#define KILN_TESTS_VULKAN_FIXTURE_H

#include "common/kiln.h"
#include "support/test.h"
#include "vulkan/loader.h"
#include "warmup/expect.h"

typedef struct fixture {
    host *gpu;
    host_target target;
    host_pack pack;
    test_heap heap;
    size_t pack_bytes; /* of the heap */
    kiln_error error;

    /* Change these before fixture_start. */
    kiln_vulkan_desc vulkan_desc;
    kiln_warmup_desc warmup_desc;

    kiln_vulkan *vulkan;
    kiln_warmup *warmup;
    kiln_catalog *catalog;
    kiln_ticket ticket;
} fixture;

#define OFFSCREEN .color_formats = {HOST_COLOR_FORMAT}, .depth_format = HOST_DEPTH_FORMAT

/* Pixels, as 0xRRGGBBAA. */
#define RED 0xff0000ffu
#define GREEN 0x00ff00ffu

fixture *fixture_open(void);
bool fixture_start(fixture *f);
void fixture_stop(fixture *f);
void fixture_close(fixture *f);
fixture *fixture_started(void); /* with every default */

uint32_t fixture_state(fixture *f, kiln_vulkan_state_desc desc);
kiln_item fixture_item(const fixture *f, const char *shader, const char *features, uint32_t state);
bool fixture_begin(fixture *f, const kiln_item *items, uint32_t count);
/* Begins and waits. The error is left in `f->error`. */
bool fixture_try(fixture *f, const kiln_item *items, uint32_t count);
void fixture_warm(fixture *f, const kiln_item *items, uint32_t count);
kiln_pipeline fixture_warm_one(fixture *f, const char *shader, const char *features,
                               kiln_vulkan_state_desc desc);
kiln_pipeline fixture_resolve(const fixture *f, uint32_t item);
/* Runs frames until nothing is pending and all that was retired has been released. */
void fixture_settle(fixture *f);

/* Draws three vertices onto transparent black, and gives the middle pixel. The two halves are for
 * tests that bind something between them. */
VkCommandBuffer fixture_begin_draw(fixture *f, kiln_pipeline pipeline);
uint32_t fixture_end_draw(fixture *f);
uint32_t fixture_draw(fixture *f, kiln_pipeline pipeline);
uint32_t fixture_pixel(fixture *f);

/* Both attributes of the shader `mesh`, in one buffer. */
extern const VkPipelineVertexInputStateCreateInfo fixture_mesh_input;

#endif
