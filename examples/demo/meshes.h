/* The demo's shapes, all made here and all in one pair of buffers. */
#ifndef KILN_DEMO_MESHES_H
#define KILN_DEMO_MESHES_H

#include <cglm/struct.h>
#include <shaderkiln/draw.h>

enum {
    DRAGON_BONES = 64, /* one for each unit of its length, along -z from the head */
    CRANE_BONES = 5,   /* from one wing tip to the other */
    ROCK_SHAPES = 4
};

#define CRANE_SHOULDER 0.08f
#define CRANE_ELBOW 0.55f

typedef enum mesh_id {
    MESH_SCREEN, /* these two have no buffers */
    MESH_RECTANGLE,
    MESH_SEA,
    MESH_DRAGON,
    MESH_CRANE,
    MESH_PINE,
    MESH_LANTERN,
    MESH_PAGODA,
    MESH_ROCK, /* 1 high, with a flat top of radius 0.5 or more */
    MESH_COUNT = MESH_ROCK + ROCK_SHAPES
} mesh_id;

enum {
    GEOMETRY_NONE,
    GEOMETRY_SHARED
};

typedef struct vertex {
    vec3s position, normal;
    float u, v, bone, part;
} vertex;

typedef struct mesh_set {
    vertex vertices[1 << 14];
    uint16_t indices[1 << 16];
    uint32_t vertex_count, index_count;
    kiln_mesh meshes[MESH_COUNT];
} mesh_set;

void meshes_build(mesh_set *set);

static inline vec3s v3(float x, float y, float z) {
    return (vec3s){{x, y, z}};
}

/* From 0 to 1, and the same for the same number. */
static inline float scatter(uint32_t number) {
    number = (number ^ 0x9e3779b9u ^ number >> 15) * 0x2c1b3c6du;
    number = (number ^ number >> 13) * 0x297a2d39u;
    return (float)((number ^ number >> 16) & 0xffff) / 0xffff;
}

#endif
