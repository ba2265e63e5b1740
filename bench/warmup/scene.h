/* The three.js physical material in three render states, and a frame that draws with each. */
#ifndef KILN_BENCH_WARMUP_SCENE_H
#define KILN_BENCH_WARMUP_SCENE_H

#include "common/kiln.h"

enum {
    STATE_COUNT = 3,
    MOST_VARIANTS = 648
};

typedef struct scene {
    host *gpu;
    host_pack pack;
    kiln_variant variants[MOST_VARIANTS];
    uint32_t variant_count, item_count;
    bool by_variant; /* a variant's three states are neighbours; else a state's variants are */
    kiln_vulkan *reflector; /* only to own the layout, which every contender is given */
    kiln_vulkan_state_desc states[STATE_COUNT];

    const kiln_vulkan_layout *layout;

    /* Made by scene_prepare_frames. */
    host_target target;
    host_buffer vertices;
    VkDescriptorSet sets[MOST_VARIANTS];
} scene;

/* Takes `variant_count` variants, spread evenly over all; 0 for all, or 12 on a CPU device. Nothing
 * is freed: each measurement is a process of its own. */
scene *scene_create(const char *pack_path, uint32_t variant_count);

static inline uint32_t scene_variant(const scene *s, uint32_t item) {
    return s->by_variant ? item / STATE_COUNT : item % s->variant_count;
}

static inline uint32_t scene_state(const scene *s, uint32_t item) {
    return s->by_variant ? item % STATE_COUNT : item / s->variant_count;
}

void scene_prepare_frames(scene *s);

/* Draws a small triangle with each of `pipelines`, and waits for the device. */
void scene_draw(const scene *s, const kiln_pipeline *pipelines);

/* How many of the last frame's triangles are in its picture. */
uint32_t scene_count_drawn(const scene *s);

#endif
