/* The demo's passes. Every draw goes through one shaderkiln draw list. */
#ifndef KILN_DEMO_RENDERER_H
#define KILN_DEMO_RENDERER_H

#include "common/kiln.h"
#include "world.h"

#include <shaderkiln/vulkan_encoder.h>

/* The descriptor sets, by what their picture is. */
typedef enum set_id {
    SET_MIRRORED, /* for the reflection's pass */
    SET_SCENE,    /* the reflection */
    SET_FOG,
    SET_SMOOTH,  /* the scene */
    SET_OVERLAY, /* the font */
    SET_COUNT
} set_id;

typedef struct renderer {
    host *gpu;
    host_target reflection, scene, output;
    host_image font;
    host_buffer vertices, indices, views[2], bones, instances, commands;
    VkDescriptorSet sets[SET_COUNT];

    kiln_draw_list *list;
    kiln_state *state;
    kiln_vulkan_encoder encoder;
    kiln_draw_stats stats; /* of the last frame, without its overlay */
} renderer;

renderer *renderer_create(host *gpu, const uint8_t *font_rgba, uint32_t font_size);
void renderer_destroy(renderer *r);

/* Makes the descriptor sets for a run's layout. */
void renderer_use_layout(renderer *r, const kiln_vulkan_layout *layout);

/* Draws into `output`, and waits for the device. */
void renderer_draw(renderer *r, const world *w);

#endif
