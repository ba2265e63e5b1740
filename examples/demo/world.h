/* What is in the scene at a given moment. Nothing here knows the graphics API. */
#ifndef KILN_DEMO_WORLD_H
#define KILN_DEMO_WORLD_H

#include "meshes.h"

enum {
    WIDTH = 1280,
    HEIGHT = 720,
    CHARACTER_VARIANTS = 7 * 4 * 2 * 2 * 2, /* all that the manifest allows */
    BONE_COUNT = 160,
    MOST_OBJECTS = 8192
};

/* The draw list's pipeline ids. Those from PIPELINE_WATER on are met part-way through a run. */
typedef enum pipeline_id {
    PIPELINE_SKY,
    PIPELINE_SCENERY,
    PIPELINE_STILL_WATER,
    PIPELINE_PLACEHOLDER,
    PIPELINE_SMOOTH,
    PIPELINE_OVERLAY,
    PIPELINE_WATER,
    PIPELINE_FOG,
    PIPELINE_CHARACTER /* and one more for each further variant */
} pipeline_id;

/* In drawing order. The first two are also drawn into the reflection. */
typedef enum layer_id {
    LAYER_SOLID,
    LAYER_SKY,
    LAYER_WATER,
    LAYER_FOG,
    LAYER_SMOOTH,
    LAYER_OVERLAY,
    LAYER_COUNT
} layer_id;

/* Instance data. An overlay rectangle uses the rows for its place, its glyph and its colour. */
typedef struct object {
    float rows[3][4];
    vec3s color;
    float first_bone;
    vec3s accent;
    float unused;
} object;

/* The block View in common.glsl. */
typedef struct view {
    mat4s clip_from_world;
    vec4s eye, right, down, ahead, target;
} view;

typedef struct world {
    view camera, mirrored;
    mat4s bones[BONE_COUNT];
    object objects[MOST_OBJECTS];
    kiln_draw draws[MOST_OBJECTS];
    uint32_t count;
} world;

/* With no `variants`, there is not yet any water, character or fog. */
void world_build(world *w, float seconds, uint32_t variants);

/* Adds a draw, and gives its zeroed instance data. */
object *world_add(world *w, layer_id layer, uint32_t pipeline, mesh_id mesh);

#endif
