/* What the Vulkan tests and the Vulkan benchmark both draw with: flat shapes on a real device. */
#ifndef KILN_TESTS_DRAW_STAGE_H
#define KILN_TESTS_DRAW_STAGE_H

#include "common/kiln.h"

#include <shaderkiln/draw.h>
#include <shaderkiln/vulkan_encoder.h>

#define STAGE_MATERIAL_STRIDE 256 /* the largest alignment that a device may ask for */
#define STAGE_INSTANCE_SLOT 1     /* it holds a uint32_t object for each instance */

/* As shape.vert reads it. */
typedef struct stage_object {
    float basis[4], centre[2], depth, shade;
} stage_object;

typedef struct stage_desc {
    host_desc host;
    const char *pack_path;
    uint32_t size; /* of the square picture */
    const stage_object *objects;
    uint32_t object_count;
    uint32_t material_count;
    bool dynamic_offsets; /* one descriptor set for all materials, not one for each */
} stage_desc;

typedef struct stage {
    host *gpu;
    host_target target;
    host_pack shaders;
    kiln_vulkan *vulkan;
    kiln_warmup *warmup; /* deterministic, on the calling thread */

    VkDescriptorSetLayout set_layouts[2];
    VkPipelineLayout layout;          /* objects, a material and a float to push */
    VkPipelineLayout fallback_layout; /* objects alone */
    VkDescriptorPool pool;
    VkDescriptorSet object_set, *material_sets;
    host_buffer objects, materials;

    kiln_vulkan_encoder encoder;
    kiln_state *state;
} stage;

stage *stage_create(const stage_desc *desc);
/* Returns the number of validation messages. */
unsigned stage_destroy(stage *set);

/* A catalog item for "shape" with `features`, whose colour depends on `number`. The rest of `state`
 * is the caller's to fill in. */
kiln_item stage_item(stage *set, const char *features, int32_t number,
                     kiln_vulkan_state_desc state);

/* A catalog of `items`, live unless told not to `wait`. */
kiln_catalog *stage_catalog(stage *set, const kiln_item *items, uint32_t count, bool wait);

/* Begins the command buffer and rendering. */
VkCommandBuffer stage_begin(stage *set);

#endif
