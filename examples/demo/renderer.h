/* The demo's passes. Every draw goes through one shaderkiln draw list. */
#ifndef KILN_DEMO_RENDERER_H
#define KILN_DEMO_RENDERER_H

#include "portable/gpu.h"
#include "world.h"

/* The groups of bindings, by what their picture is. */
typedef enum set_id {
    SET_MIRRORED, /* for the reflection's pass */
    SET_SCENE,    /* the reflection */
    SET_FOG,
    SET_SMOOTH,  /* the scene */
    SET_OVERLAY, /* the font */
    SET_COUNT
} set_id;

typedef struct renderer {
    gpu_device *gpu;
    const gpu_target *reflection, *scene, *output;
    gpu_buffer views[2], bones, instances, commands;
    kiln_handle sets[SET_COUNT];

    kiln_draw_list *list;
    kiln_draw_stats stats; /* of the last frame, without its overlay */
} renderer;

/* Opens the device too. */
renderer *renderer_create(const gpu_api *api, const host_desc *desc, const uint8_t *font_rgba,
                          uint32_t font_size);
unsigned renderer_destroy(renderer *r); /* returns the count of validation messages */

/* Draws into `output`, and waits for the device. */
void renderer_draw(renderer *r, const world *w);

#endif
