/* A scene unlike those of bench/draw: four layers in three orders, and tables that grow with it. */
#include "calls.h"

#include "support/test.h"

#include <shaderkiln/draw.h>

#include <stdlib.h>

enum {
    FEW = 16 /* draws that change among all the others */
};

typedef struct scene {
    uint32_t count, pipelines, materials, geometries, meshes;
    kiln_draw *draws;
    kiln_draw_id *ids;
    float *depths;
    kiln_state *state;
} scene;

static void draw_nothing(void *user, const kiln_command *command, bool indexed) {
    (void)user, (void)command, (void)indexed;
}

static void set_material(kiln_draw_list *list, uint32_t id) {
    const kiln_material material = {.groups = &(kiln_group){.handle = id + 1}, .group_count = 1};
    MUST(kiln_draw_list_set_material(list, id, &material, &error));
}

static void set_geometry(kiln_draw_list *list, uint32_t id) {
    const kiln_buffer_range range = {.handle = id + 1};
    const kiln_geometry geometry = {&range, 1, KILN_INDEX_UINT16, range};
    MUST(kiln_draw_list_set_geometry(list, id, &geometry, &error));
}

static void set_mesh(const scene *self, kiln_draw_list *list, uint32_t id) {
    const kiln_mesh mesh = {.geometry = id % self->geometries, .first = id * 3, .count = 3};
    MUST(kiln_draw_list_set_mesh(list, id, &mesh, &error));
}

static kiln_draw_list *load(const scene *self) {
    static const kiln_order layers[] = {KILN_ORDER_STATE, KILN_ORDER_STATE,
                                        KILN_ORDER_BACK_TO_FRONT, KILN_ORDER_SUBMISSION};
    kiln_draw_list *list;
    MUST(list = kiln_draw_list_create(&(kiln_draw_list_desc){.layers = layers, .layer_count = 4},
                                      &error));
    for (uint32_t id = 0; id < self->pipelines; id++)
        MUST(kiln_draw_list_set_pipeline(list, id, &(kiln_draw_pipeline){.pipeline = {id + 1, 1}},
                                         &error));
    for (uint32_t id = 0; id < self->materials; id++)
        set_material(list, id);
    for (uint32_t id = 0; id < self->geometries; id++)
        set_geometry(list, id);
    for (uint32_t id = 0; id < self->meshes; id++)
        set_mesh(self, list, id);
    return list;
}

static void sort(kiln_draw_list *list) {
    MUST(kiln_draw_list_sort(list, &error));
}

static void record(const scene *self, kiln_draw_list *list, uint32_t count) {
    kiln_draw_list_clear(list);
    MUST(kiln_record(kiln_draw_list_recorder(list, 0), self->draws, count, &error));
    sort(list);
}

static void time_immediate(const scene *self) {
    kiln_draw_list *list = load(self);
    kiln_draw_stats stats = {0};
    char text[1024];
    TIME_ALL("record and sort, a draw", self->count, record(self, list, self->count));
    TIME_ALL("kiln_draw_list_encode, a draw", self->count, {
        kiln_state_begin(self->state, &(kiln_encoder){.draw = draw_nothing});
        MUST(kiln_draw_list_encode(list, self->state, &(kiln_pass){.stats = &stats}, &error));
    });
    TIME_ALL("kiln_draw_stats_format", 1, kiln_draw_stats_format(&stats, text, sizeof text));
    TIME_ALL("a frame of 16 draws in that list", 1, record(self, list, FEW));
    TIME_ALL("the same after a new mesh", 1, {
        set_mesh(self, list, self->meshes + watch.rounds);
        record(self, list, FEW);
    });
    kiln_draw_list_destroy(list);
}

static void time_retained(const scene *self) {
    kiln_draw_list *list = NULL;
    for (stopwatch watch = {.name = "add and sort, a draw"}; stopwatch_again(&watch);) {
        kiln_draw_list_destroy(list);
        list = load(self);
        TIMED(&watch, self->count,
              MUST(kiln_draw_list_add(list, self->draws, self->count, self->ids, &error));
              sort(list));
    }
    TIME_ALL("sort, nothing changed", 1, sort(list));
    TIME_ALL("update 16 and sort", 1, {
        const kiln_draw *other = self->draws + 1 + watch.rounds;
        MUST(kiln_draw_list_update(list, self->ids, other, FEW, &error));
        sort(list);
    });
    TIME_ALL("remove 16, add 16 and sort", 1, {
        MUST(kiln_draw_list_remove(list, self->ids, FEW, &error));
        MUST(kiln_draw_list_add(list, self->draws, FEW, self->ids, &error));
        sort(list);
    });
    TIME_ALL("move all and sort, a draw", self->count, {
        MUST(
            kiln_draw_list_move(list, self->ids, self->depths + watch.rounds, self->count, &error));
        sort(list);
    });
    TIME_ALL("set a material and sort", 1, set_material(list, 0); sort(list));
    TIME_ALL("set a geometry and sort", 1, set_geometry(list, 0); sort(list));
    TIME_ALL("a new mesh and sort", 1, set_mesh(self, list, self->meshes + watch.rounds);
             sort(list));
    kiln_draw_list_destroy(list);
}

static void time_state(const scene *self) {
    kiln_state *state = self->state;
    const kiln_layout layout = {.handle = 1};
    TIME_EACH("kiln_state_begin", 100, kiln_state_begin(state, NULL));
    TIME_EACH("kiln_state_set_*, all six", self->count, {
        const kiln_draw *draw = &self->draws[i];
        const kiln_buffer_range range = {.handle = draw->mesh + 1};
        kiln_state_set_pipeline(state, &(kiln_pipeline_binding){draw->pipeline + 1, layout, ~0u});
        kiln_state_set_group(state, &layout, &(kiln_group){.handle = draw->material + 1});
        kiln_state_set_vertex_buffer(state, 0, &range);
        kiln_state_set_index_buffer(state, &range, KILN_INDEX_UINT16);
        kiln_state_set_push_constants(state, &layout, &(kiln_push_constants){draw, 0, 16, 1});
        kiln_state_set_dynamic(state, &(kiln_dynamic){.kind = KILN_DYNAMIC_VIEWPORT});
    });
    TIME_EACH("kiln_state_forget", 100, kiln_state_forget(state, i));
    TIME_EACH("kiln_state_invalidate", 100, kiln_state_invalidate(state));
}

static void time_sort(const scene *self) {
    uint64_t *keys = host_allocate(self->count, sizeof *keys), seed = 1;
    uint32_t *values = host_allocate(self->count, sizeof *values);
    kiln_sorter *sorter;
    MUST(sorter = kiln_sorter_create(NULL, &error));
    for (stopwatch watch = {.name = "kiln_sort, a 64-bit key"}; stopwatch_again(&watch);) {
        for (uint32_t i = 0; i < self->count; i++)
            keys[i] = test_random(&seed);
        TIMED(&watch, self->count, MUST(kiln_sort(sorter, keys, values, self->count, &error)));
    }
    kiln_sorter_destroy(sorter);
    free(values);
    free(keys);
}

void time_draws(uint32_t count) {
    const uint32_t room = count + FEW + STOPWATCH_ROUNDS;
    scene self = {.count = count,
                  .pipelines = 4 + count / 200,
                  .materials = 8 + count / 20,
                  .geometries = 2 + count / 100,
                  .meshes = 16 + count / 5,
                  .draws = host_allocate(room, sizeof *self.draws),
                  .ids = host_allocate(room, sizeof *self.ids),
                  .depths = host_allocate(room, sizeof *self.depths)};
    uint64_t seed = count;
    for (uint32_t i = 0; i < room; i++) {
        const uint32_t mesh = (uint32_t)(test_random(&seed) % self.meshes);
        const uint32_t material = mesh % self.materials;
        self.depths[i] = (float)(test_random(&seed) % 100000) / 100;
        self.draws[i] = (kiln_draw){.pipeline = material % self.pipelines,
                                    .material = material,
                                    .mesh = mesh,
                                    .object = i,
                                    .depth = self.depths[i],
                                    .layer = (uint16_t)(i % 20 < 18 ? i % 2 : 2 + i % 2)};
    }
    MUST(self.state = kiln_state_create(NULL, &error));
    TIME_ALL("create, fill tables, destroy; a mesh", self.meshes,
             kiln_draw_list_destroy(load(&self)));
    time_immediate(&self);
    time_retained(&self);
    time_state(&self);
    time_sort(&self);
    kiln_state_destroy(self.state);
    free(self.depths);
    free(self.ids);
    free(self.draws);
}
