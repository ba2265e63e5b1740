#include "world.h"

#include "common/host.h"

#define TURN (2 * GLM_PIf)
#define NEAR 0.5f
#define FAR 2000.0f

enum {
    POSES = 16, /* of a wing beat, which the cranes share */
    CRANES = 280,
    LANTERNS = 90
};

_Static_assert((int)CRANES >= CHARACTER_VARIANTS, "each variant needs a crane");
_Static_assert(DRAGON_BONES + POSES * CRANE_BONES < BONE_COUNT, "the bones do not fit");

object *world_add(world *w, layer_id layer, uint32_t pipeline, mesh_id mesh) {
    if (w->count == MOST_OBJECTS)
        host_fail("the scene has too many objects");
    w->draws[w->count] = (kiln_draw){
        .pipeline = pipeline, .mesh = mesh, .object = w->count, .layer = (uint16_t)layer};
    w->objects[w->count] = (object){.first_bone = 0};
    return &w->objects[w->count++];
}

static object *add_solid(world *w, uint32_t pipeline, mesh_id mesh, mat4s pose, vec3s color,
                         vec3s accent) {
    const layer_id layer = mesh == MESH_SEA ? LAYER_WATER : LAYER_SOLID;
    object *added = world_add(w, layer, pipeline, mesh);
    for (int i = 0; i < 12; i++)
        added->rows[i / 4][i % 4] = pose.raw[i % 4][i / 4];
    added->color = color;
    added->accent = accent;
    w->draws[w->count - 1].depth =
        glms_vec3_distance(glms_vec3(pose.col[3]), glms_vec3(w->camera.eye));
    return added;
}

static mat4s upright(vec3s place, float turn, float width, float height) {
    return glms_scale(glms_rotate_y(glms_translate_make(place), turn), v3(width, height, width));
}

/* At `place`, with z towards `next` and y as near to `up` as it can be. */
static mat4s heading(vec3s place, vec3s next, vec3s up) {
    const vec3s z = glms_vec3_normalize(glms_vec3_sub(next, place));
    const vec3s x = glms_vec3_normalize(glms_vec3_cross(up, z));
    return (mat4s){.col = {glms_vec4(x, 0), glms_vec4(glms_vec3_cross(z, x), 0), glms_vec4(z, 0),
                           glms_vec4(place, 1)}};
}

/* ---- The camera ---- */

static void aim_cameras(world *w, float seconds) {
    const vec3s eye = v3(2.5f * sinf(0.11f * seconds), 3.0f, 27);
    const mat4s basis = heading(eye, v3(0, 3.7f, 0), v3(0, 1, 0));
    const float up = 0.4f, across = up * WIDTH / HEIGHT;
    const mat4s clip_from_eye = {.raw = {{-1 / across, 0, 0, 0},
                                         {0, -1 / up, 0, 0},
                                         {0, 0, FAR / (FAR - NEAR), 1},
                                         {0, 0, -FAR * NEAR / (FAR - NEAR), 0}}};
    w->camera = (view){.clip_from_world = glms_mat4_mul(clip_from_eye, glms_mat4_inv(basis)),
                       .eye = glms_vec4(eye, seconds),
                       .right = glms_vec4_scale(basis.col[0], -across),
                       .down = glms_vec4_scale(basis.col[1], -up),
                       .ahead = basis.col[2],
                       .target = {{1.0f / WIDTH, 1.0f / HEIGHT, NEAR, FAR}}};

    /* The same from under the water, with the water itself as the near plane. */
    view *below = &w->mirrored;
    *below = w->camera;
    below->clip_from_world = glms_scale(below->clip_from_world, v3(1, -1, 1));
    for (int column = 0; column < 4; column++)
        below->clip_from_world.raw[column][2] = column == 1 ? 0.3f : column == 3 ? 0.02f : 0;
    below->eye.y *= -1;
    below->right.y *= -1;
    below->down.y *= -1;
    below->ahead.y *= -1;
}

/* ---- Scenery ---- */

static void add_island(world *w, uint32_t seed, vec3s place, float radius, float height) {
    const vec3s stone = v3(0.11f, 0.09f, 0.13f), leaves = v3(0.02f, 0.07f, 0.055f);
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t key = seed * 64 + i * 16;
        const float angle = TURN * (scatter(seed) + (float)i / 3), away = i ? 1.05f * radius : 0;
        const float r = i ? radius * (0.4f + 0.25f * scatter(key)) : radius;
        const float h = i ? height * (0.15f + 0.5f * scatter(key + 1)) : height;
        const vec3s foot = v3(place.x + away * cosf(angle), 0, place.z + away * sinf(angle));
        add_solid(w, PIPELINE_SCENERY, (mesh_id)(MESH_ROCK + (seed + i) % ROCK_SHAPES),
                  upright(foot, TURN * scatter(key + 2), r, h), stone, leaves);
        for (uint32_t tree = 0; place.z > -220 && tree < (i ? 3 : 6); tree++) {
            const float around = 2.4f * (float)tree + angle,
                        size = 2.2f + 2.2f * scatter(key + 3 + tree);
            const float out = r * (0.38f + 0.24f * scatter(key + 9 + tree));
            const vec3s top =
                v3(foot.x + out * cosf(around), 0.985f * h, foot.z + out * sinf(around));
            add_solid(w, PIPELINE_SCENERY, MESH_PINE, upright(top, around, size, size), stone,
                      leaves);
        }
    }
}

static void add_scenery(world *w, float seconds) {
    /* x, z, radius, height */
    static const float islands[][4] = {
        {-40, -42, 6.5f, 17}, {55, -50, 6, 24},     {-36, -105, 8, 27},   {-2, -150, 9, 25},
        {88, -135, 11, 30},   {-98, -130, 13, 48},  {32, -235, 12, 36},   {-52, -250, 17, 62},
        {150, -260, 19, 55},  {-150, -290, 22, 52}, {-5, -400, 24, 58},   {215, -450, 30, 48},
        {-130, -480, 32, 85}, {70, -560, 30, 52},   {-300, -520, 40, 70}, {380, -600, 45, 85}};
    for (uint32_t i = 0; i < HOST_COUNT(islands); i++)
        add_island(w, i + 1, v3(islands[i][0], 0, islands[i][1]), islands[i][2], islands[i][3]);
    add_solid(w, PIPELINE_SCENERY, MESH_PAGODA, upright(v3(-39.7f, 17.3f, -41.5f), 0.3f, 8, 8),
              v3(0.3f, 0.05f, 0.04f), v3(0.06f, 0.07f, 0.1f));
    for (uint32_t i = 0; i < LANTERNS; i++) {
        const float z = 14 - 95 * scatter(3 * i) * scatter(3 * i), bob = sinf(seconds + (float)i);
        const vec3s place = v3((scatter(3 * i + 1) - 0.5f) * (42 - 1.5f * z), 0.02f * bob, z);
        add_solid(w, PIPELINE_SCENERY, MESH_LANTERN,
                  upright(place, (float)i + 0.1f * bob, 0.3f, 0.36f), v3(0.1f, 0.04f, 0.03f),
                  v3(0.1f, 0.04f, 0.03f));
    }
}

/* ---- Characters ---- */

/* From the head at 0 to the tail at 1: a B-spline through a raised neck and two arches. */
static vec3s spine(float t, float seconds) {
    static const float knots[][2] = {
        {4.6f, 7.4f},    {1.6f, 8.3f},    {-1.9f, 8.7f},   {-2.9f, 5.4f},  {0.3f, 2.9f},
        {0.1f, -0.8f},   {-3.2f, -2.2f},  {-5.3f, 0.6f},   {-6.4f, 4.2f},  {-10.0f, 4.5f},
        {-11.3f, 1.0f},  {-12.8f, -2.0f}, {-15.8f, -0.8f}, {-16.9f, 2.9f}, {-20.2f, 3.2f},
        {-21.4f, -0.4f}, {-24.2f, -1.4f}, {-25.6f, 1.6f},  {-25.4f, 4.4f}, {-27.5f, 6.0f}};
    const float along = t * (float)(HOST_COUNT(knots) - 3.01);
    const int first = (int)along;
    const float f = along - (float)first, g = 1 - f;
    const float weights[] = {g * g * g, 4 + f * f * (3 * f - 6), 4 + g * g * (3 * g - 6),
                             f * f * f};
    vec3s place = v3(0.25f * sinf(0.7f * seconds - 11 * t), 0.4f * sinf(1.1f * seconds - 9 * t),
                     4 + 3 * expf(-9 * t) - 2 * t - 19 * t * t);
    for (int i = 0; i < 4; i++) {
        place.x += knots[first + i][0] * weights[i] / 6;
        place.y += knots[first + i][1] * weights[i] / 6;
    }
    return place;
}

static void add_dragon(world *w, float seconds, uint32_t pipeline) {
    for (int bone = 0; bone < DRAGON_BONES; bone++) {
        const float t = (float)bone / (DRAGON_BONES - 1);
        const vec3s place = spine(t, seconds), ahead = spine(t - 0.002f, seconds);
        /* Its back follows the arches round, even where they are vertical. */
        const vec3s up = glms_vec3_cross(v3(-0.3f, 0, 1), glms_vec3_sub(ahead, place));
        w->bones[bone] = glms_translate_z(heading(place, ahead, up), (float)bone);
    }
    add_solid(w, pipeline, MESH_DRAGON, glms_mat4_identity(), v3(0.004f, 0.2f, 0.19f),
              v3(0.9f, 0.42f, 0.07f));
}

static mat4s hinge(float x, float angle) {
    return glms_translate_x(glms_rotate_z(glms_translate_make(v3(x, 0, 0)), angle), -x);
}

static void pose_wings(world *w, float seconds) {
    for (int pose = 0; pose < POSES; pose++) {
        mat4s *body = &w->bones[DRAGON_BONES + pose * CRANE_BONES + 2];
        const float beat = 5 * seconds + TURN * (float)pose / POSES;
        *body = glms_mat4_identity();
        for (int side = -1; side <= 1; side += 2) {
            const float s = (float)side;
            body[side] = hinge(s * CRANE_SHOULDER, s * (0.35f + 0.6f * sinf(beat)));
            body[2 * side] =
                glms_mat4_mul(body[side], hinge(s * CRANE_ELBOW, s * 0.45f * sinf(beat - 1)));
        }
    }
}

/* A loose ribbon that circles behind the dragon, low on the right and high on the left. */
static vec3s flight(uint32_t crane, float t) {
    const float spread = 2.0f + 1.1f * (1 + cosf(t - 3.6f));
    const float radius = 1 + 0.16f * spread * (scatter(5 * crane) - 0.5f);
    const float height = 18 - 6 * cosf(t) - 1.2f * sinf(t) + 2.2f * sinf(3 * t + 0.5f);
    return v3(4 + 25 * radius * sinf(t), height + 2 * spread * (scatter(5 * crane + 1) - 0.5f),
              -26 + 22 * radius * cosf(t));
}

static void add_cranes(world *w, float seconds, uint32_t variants) {
    static const vec3s papers[] = {{{0.95f, 0.88f, 0.8f}}, {{0.9f, 0.03f, 0.02f}},
                                   {{1, 0.55f, 0.1f}},     {{0.95f, 0.88f, 0.8f}},
                                   {{0.95f, 0.2f, 0.3f}},  {{0.03f, 0.45f, 0.5f}}};
    pose_wings(w, seconds);
    for (uint32_t i = 0; i < CRANES; i++) {
        const float t = TURN * scatter(5 * i + 2) + 0.1f * seconds;
        const vec3s place = flight(i, t), lean = v3(-0.5f * sinf(t), 1, 0.35f - 0.2f * cosf(t));
        const mat4s pose = glms_scale_uni(heading(place, flight(i, t + 0.01f), lean),
                                          0.8f + 0.45f * scatter(5 * i + 3));
        const uint32_t paper = i % HOST_COUNT(papers);
        object *crane = add_solid(w, PIPELINE_CHARACTER + i % variants, MESH_CRANE, pose,
                                  papers[paper], papers[paper % 3 ? 0 : 1 + paper / 3]);
        crane->first_bone =
            (float)(DRAGON_BONES + (uint32_t)(scatter(5 * i + 4) * (POSES - 1)) * CRANE_BONES);
    }
}

void world_build(world *w, float seconds, uint32_t variants) {
    const vec3s none = v3(0, 0, 0);
    w->count = 0;
    aim_cameras(w, seconds);
    add_scenery(w, seconds);
    world_add(w, LAYER_SKY, PIPELINE_SKY, MESH_SCREEN);
    world_add(w, LAYER_SMOOTH, PIPELINE_SMOOTH, MESH_SCREEN);
    add_solid(w, variants ? PIPELINE_WATER : PIPELINE_STILL_WATER, MESH_SEA, glms_mat4_identity(),
              none, none);
    if (!variants)
        return;
    world_add(w, LAYER_FOG, PIPELINE_FOG, MESH_SCREEN);
    add_dragon(w, seconds, PIPELINE_CHARACTER);
    add_cranes(w, seconds, variants);
}
