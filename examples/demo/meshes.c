#include "meshes.h"

#include "common/host.h"

#define TURN (2 * GLM_PIf)

/* How the shaders colour a vertex. */
#define PLAIN 0.0f
#define ACCENT 1.0f
#define ALIGHT 2.0f

static void add_index(mesh_set *set, uint32_t index) {
    if (set->index_count == HOST_COUNT(set->indices))
        host_fail("the meshes have too many indices");
    set->indices[set->index_count++] = (uint16_t)index;
}

static uint32_t add_vertex(mesh_set *set, vertex added) {
    if (set->vertex_count == HOST_COUNT(set->vertices))
        host_fail("the meshes have too many vertices");
    set->vertices[set->vertex_count] = added;
    return set->vertex_count++;
}

static vertex at(float x, float y, float z, float part) {
    return (vertex){.position = v3(x, y, z), .part = part};
}

static void add_facet(mesh_set *set, vertex a, vertex b, vertex c) {
    a.normal = b.normal = c.normal = glms_vec3_normalize(glms_vec3_cross(
        glms_vec3_sub(b.position, a.position), glms_vec3_sub(c.position, a.position)));
    add_index(set, add_vertex(set, a));
    add_index(set, add_vertex(set, b));
    add_index(set, add_vertex(set, c));
}

/* ---- Scenery ---- */

typedef struct ring {
    float radius, y, part;
} ring;

/* Turns an outline about the y axis, in flat facets. `rough` shakes each corner. */
static void add_lathe(mesh_set *set, const ring *rings, uint32_t count, uint32_t sides, float rough,
                      uint32_t seed) {
    for (uint32_t i = 0; i < (count - 1) * sides; i++) {
        vertex corners[4];
        for (uint32_t corner = 0; corner < 4; corner++) {
            const uint32_t row = i / sides + corner / 2, side = (i + corner % 2) % sides;
            const uint32_t key = seed * 9973 + row * 131 + side;
            const float angle = TURN * ((float)side + 2 * rough * scatter(key + 50)) / (float)sides;
            const float bulge =
                scatter(seed * 77 + side) + scatter(key) + scatter(seed * 31 + row) - 1;
            const float radius = rings[row].radius * (1 + rough * bulge);
            corners[corner] = at(radius * cosf(angle),
                                 rings[row].y + 0.25f * rough * (scatter(key + 99) - 0.5f) * radius,
                                 radius * sinf(angle), rings[i / sides].part);
            corners[corner].v = corner < 2 ? 0 : 1;
        }
        add_facet(set, corners[0], corners[1], corners[2]);
        if (rings[i / sides + 1].radius > 0)
            add_facet(set, corners[1], corners[3], corners[2]);
    }
}

static void add_rock(mesh_set *set, uint32_t seed) {
    const ring rings[] = {{1.35f, -0.06f, PLAIN}, {0.98f, 0.07f, PLAIN}, {0.85f, 0.2f, PLAIN},
                          {0.92f, 0.36f, PLAIN},  {0.86f, 0.52f, PLAIN}, {0.88f, 0.66f, PLAIN},
                          {0.76f, 0.8f, PLAIN},   {0.74f, 0.9f, ACCENT}, {0.52f, 0.98f, ACCENT},
                          {0, 1.02f, ACCENT}};
    add_lathe(set, rings, HOST_COUNT(rings), 9, 0.22f, seed);
}

static void add_pine(mesh_set *set) {
    const ring rings[] = {{0.04f, -0.3f, PLAIN}, {0.04f, 0.2f, ACCENT},  {0.34f, 0.18f, ACCENT},
                          {0.1f, 0.5f, ACCENT},  {0.24f, 0.48f, ACCENT}, {0, 1, ACCENT}};
    add_lathe(set, rings, HOST_COUNT(rings), 5, 0, 0);
}

static void add_lantern(mesh_set *set) {
    const ring rings[] = {{0.62f, -0.1f, PLAIN}, {0.62f, 0.08f, PLAIN}, {0.42f, 0.08f, ALIGHT},
                          {0.48f, 0.85f, PLAIN}, {0.52f, 0.9f, PLAIN},  {0, 0.95f, PLAIN}};
    add_lathe(set, rings, HOST_COUNT(rings), 4, 0, 0);
}

static void add_pagoda(mesh_set *set) {
    for (int floor = 0; floor < 4; floor++) {
        const float y = 0.22f * (float)floor, r = 0.2f - 0.03f * (float)floor;
        const ring rings[] = {{r, y - 0.1f, PLAIN},
                              {r, y + 0.05f, ALIGHT},
                              {r, y + 0.1f, PLAIN},
                              {r, y + 0.13f, ACCENT},
                              {r + 0.19f, y + 0.165f, ACCENT},
                              {r + 0.06f, y + 0.175f, ACCENT},
                              {0.015f, y + 0.3f, ACCENT},
                              {0, y + 0.5f, ACCENT}};
        add_lathe(set, rings, HOST_COUNT(rings), 6, 0, 0);
    }
}

static void add_sea(mesh_set *set) {
    add_facet(set, at(-4000, 0, -1500, PLAIN), at(4000, 0, -1500, PLAIN), at(0, 0, 900, PLAIN));
}

/* ---- Characters ---- */

/* A corner of the crane's paper, on the given side. */
static vertex fold(float side, float x, float y, float z, float part) {
    vertex corner = at(side * x, y, z, part);
    corner.u = 2.5f * x;
    corner.v = 2.5f * (z + y);
    corner.bone = 2 + side * (x > CRANE_ELBOW ? 2.0f : x > CRANE_SHOULDER ? 1.0f : 0.0f);
    return corner;
}

static void add_crane_half(mesh_set *set, float side) {
    const vertex chest = fold(side, 0, -0.04f, 0.3f, PLAIN),
                 rump = fold(side, 0, -0.04f, -0.3f, PLAIN);
    const vertex front = fold(side, CRANE_SHOULDER, 0, 0.24f, PLAIN);
    const vertex back = fold(side, CRANE_SHOULDER, 0, -0.24f, PLAIN);
    const vertex keel = fold(side, 0.03f, -0.22f, 0, PLAIN),
                 nape = fold(side, 0, 0.36f, 0.8f, PLAIN);
    const vertex lead = fold(side, CRANE_ELBOW, 0, 0.26f, PLAIN);
    const vertex trail = fold(side, CRANE_ELBOW, 0, -0.28f, PLAIN);
    add_facet(set, front, back, keel);
    add_facet(set, front, back, fold(side, 0, 0.14f, 0, PLAIN));
    add_facet(set, front, keel, chest);
    add_facet(set, keel, front, nape);
    add_facet(set, keel, back, rump);
    add_facet(set, keel, back, fold(side, 0, 0.34f, -0.9f, PLAIN));
    add_facet(set, fold(side, 0, 0.37f, 0.8f, ACCENT), fold(side, 0.025f, 0.24f, 0.69f, ACCENT),
              fold(side, 0, 0.2f, 1.02f, ACCENT));
    add_facet(set, front, lead, back);
    add_facet(set, lead, trail, back);
    add_facet(set, lead, fold(side, 1.3f, 0, -0.16f, PLAIN), trail);
}

/* The head is rigid. Behind it, a vertex follows the two nearest bones. */
static vertex on_dragon(float x, float y, float z, float part) {
    vertex added = at(x, y, z, part);
    added.bone = glm_clamp(-z, 0, DRAGON_BONES - 1.001f);
    return added;
}

typedef struct section {
    float x, y, z, width, height;
} section;

/* A smooth tube through sections that lie across the z axis. Its underside has the accent. */
static void add_tube(mesh_set *set, const section *sections, uint32_t count, uint32_t sides,
                     float side, float part) {
    for (uint32_t i = 0; i < count * (sides + 1); i++) {
        const section *s = &sections[i / (sides + 1)];
        const section *before = s == sections ? s : s - 1,
                      *after = s == sections + count - 1 ? s : s + 1;
        const float around = (float)(i % (sides + 1)) / (float)sides;
        const float x = sinf(TURN * around), y = -cosf(TURN * around);
        vertex added = on_dragon(side * (s->x + x * s->width), s->y + y * s->height, s->z,
                                 y < -0.75f ? fmaxf(part, ACCENT) : part);
        added.normal = glms_vec3_normalize(
            v3(side * x, y, (after->width - before->width) / (before->z - after->z)));
        added.u = 14 * around;
        added.v = -2.4f * s->z;
        const uint32_t last = add_vertex(set, added), above = last - sides - 1;
        const uint32_t quad[] = {above - 1, above, last - 1, above, last, last - 1};
        for (uint32_t k = 0; s != sections && around > 0 && k < 6; k++)
            add_index(set, quad[k]);
    }
}

#define ADD_TUBE(set, sections, sides, side, part)                                                 \
    add_tube(set, sections, HOST_COUNT(sections), sides, side, part)

static float girth(float length) {
    const float t = length / (DRAGON_BONES - 1);
    return (0.66f + 0.3f * sinf(fminf(t * 6, GLM_PI_2f))) * sqrtf(fmaxf(1 - t * t * t, 0.002f));
}

static void add_dragon_head(mesh_set *set) {
    const section skull[] = {{0, 0.12f, 3.25f, 0.01f, 0.01f}, {0, 0.16f, 3.1f, 0.34f, 0.24f},
                             {0, 0.2f, 2.75f, 0.44f, 0.33f},  {0, 0.12f, 2.2f, 0.42f, 0.26f},
                             {0, 0.18f, 1.6f, 0.56f, 0.42f},  {0, 0.2f, 1.05f, 0.76f, 0.74f},
                             {0, 0.08f, 0.4f, 0.84f, 0.85f},  {0, 0, -0.3f, 0.64f, 0.66f}};
    const section jaw[] = {{0, -0.95f, 2.8f, 0.01f, 0.01f},
                           {0, -0.9f, 2.6f, 0.28f, 0.14f},
                           {0, -0.6f, 1.6f, 0.42f, 0.2f},
                           {0, -0.4f, 0.5f, 0.6f, 0.42f}};
    const section eye[] = {{0.5f, 0.45f, 1.62f, 0.01f, 0.01f},
                           {0.57f, 0.52f, 1.38f, 0.12f, 0.11f},
                           {0.62f, 0.6f, 1.15f, 0.11f, 0.1f},
                           {0.62f, 0.7f, 0.95f, 0.01f, 0.01f}};
    const section horn[] = {{0.35f, 0.6f, 0.9f, 0.18f, 0.24f},
                            {0.5f, 1.25f, 0.1f, 0.14f, 0.18f},
                            {0.68f, 1.6f, -0.8f, 0.1f, 0.13f},
                            {0.85f, 2.1f, -1.6f, 0.06f, 0.09f},
                            {0.9f, 2.8f, -2.0f, 0.01f, 0.01f}};
    section whisker[14];
    for (uint32_t i = 0; i < HOST_COUNT(whisker); i++) {
        const float t = (float)i / HOST_COUNT(whisker), radius = 0.055f * (1.1f - t);
        whisker[i] = (section){0.35f + 1.6f * sqrtf(t), 0.15f - 1.5f * t - 0.45f * sinf(8 * t),
                               2.8f - 3.8f * t, radius, radius};
    }
    ADD_TUBE(set, skull, 12, 1, PLAIN);
    ADD_TUBE(set, jaw, 10, 1, PLAIN);
    for (int i = 0; i < 2; i++) {
        const float side = i ? 1 : -1;
        ADD_TUBE(set, eye, 6, side, ALIGHT);
        ADD_TUBE(set, horn, 6, side, ACCENT);
        ADD_TUBE(set, whisker, 4, side, ACCENT);
        for (int tooth = 0; tooth < 4; tooth++) {
            const float z = 2.85f - 0.32f * (float)tooth;
            add_facet(set, on_dragon(side * 0.33f, 0, z, ACCENT),
                      on_dragon(side * 0.33f, 0, z - 0.2f, ACCENT),
                      on_dragon(side * 0.33f, tooth ? -0.3f : -0.5f, z - 0.1f, ACCENT));
        }
    }
    for (int i = 0; i < 14; i++) { /* the mane */
        const float x = sinf(TURN * (float)i / 14), y = cosf(TURN * (float)i / 14),
                    reach = i % 2 ? 1.3f : 1.65f;
        add_facet(set, on_dragon(0.7f * x + 0.25f * y, 0.7f * y - 0.25f * x, 0.55f, PLAIN),
                  on_dragon(0.7f * x - 0.25f * y, 0.7f * y + 0.25f * x, 0.1f, PLAIN),
                  on_dragon(reach * x, reach * y, -reach, ACCENT));
    }
}

static void add_dragon(mesh_set *set) {
    section body[2 * DRAGON_BONES - 1];
    for (uint32_t i = 0; i < HOST_COUNT(body); i++)
        body[i] = (section){0, 0, -0.5f * (float)i, girth(0.5f * (float)i), girth(0.5f * (float)i)};
    ADD_TUBE(set, body, 12, 1, PLAIN);
    for (int i = 1; i < DRAGON_BONES - 1; i++) {
        const float z = -(float)i, y = girth(-z) - 0.08f;
        const float height = i > DRAGON_BONES - 7 ? 1.6f : i % 2 ? 0.85f : 0.6f;
        add_facet(set, on_dragon(0, y, z + 0.1f, PLAIN), on_dragon(0, y, z - 0.9f, PLAIN),
                  on_dragon(0, y + height, z - 1.1f, ACCENT));
    }
    add_dragon_head(set);
}

static void add_crane(mesh_set *set) {
    add_crane_half(set, -1);
    add_crane_half(set, 1);
}

void meshes_build(mesh_set *set) {
    static void (*const makers[MESH_ROCK])(mesh_set *) = {
        [MESH_SEA] = add_sea,   [MESH_DRAGON] = add_dragon,   [MESH_CRANE] = add_crane,
        [MESH_PINE] = add_pine, [MESH_LANTERN] = add_lantern, [MESH_PAGODA] = add_pagoda};
    set->meshes[MESH_SCREEN] = (kiln_mesh){.geometry = GEOMETRY_NONE, .count = 3};
    set->meshes[MESH_RECTANGLE] = (kiln_mesh){.geometry = GEOMETRY_NONE, .count = 6};
    for (uint32_t id = MESH_SEA; id < MESH_COUNT; id++) {
        const uint32_t first = set->index_count;
        if (id < MESH_ROCK)
            makers[id](set);
        else
            add_rock(set, id);
        set->meshes[id] = (kiln_mesh){GEOMETRY_SHARED, first, set->index_count - first, 0};
    }
}
