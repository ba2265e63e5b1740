#include "trials.h"

#include "baseline.h"
#include "support/test.h"

#include <stdlib.h>
#include <string.h>

/* Small inputs are slices of this many draws, so that no branch predictor learns one by heart. */
#define POOL 200000
#define INSTANCE_BYTES 64

/* The encoder stands where a driver would, and only counts. */
typedef struct tally {
    uint64_t binds, calls;
} tally;

struct trial {
    trial_kind kind;
    scene_desc scene;
    size_t count, pool, round;
    uint64_t seed;
    kiln_draw *draws, *changed_draws;

    uint64_t *keys, *spare_keys;
    uint32_t *values, *spare_values;
    kiln_sorter *sorter;

    test_heap heap;
    kiln_draw_list *list;
    kiln_state *state;
    kiln_draw_id *ids, *changed_ids;
    float *depths;
    kiln_indirect indirect;
    kiln_instance_buffer instance_buffer;
    void *objects;
};

static void bind_pipeline(void *user, const kiln_pipeline_binding *pipeline) {
    ((tally *)user)->binds += pipeline->handle != 0;
}

static void bind_group(void *user, const kiln_layout *layout, const kiln_group *group) {
    (void)layout;
    ((tally *)user)->binds += group->handle != 0;
}

static void bind_vertex_buffer(void *user, uint32_t slot, const kiln_buffer_range *range) {
    (void)slot;
    ((tally *)user)->binds += range->handle != 0;
}

static void bind_index_buffer(void *user, const kiln_buffer_range *range,
                              kiln_index_format format) {
    bind_vertex_buffer(user, format, range);
}

static void draw(void *user, const kiln_command *command, bool indexed) {
    (void)command;
    ((tally *)user)->calls += indexed;
}

static void multi_draw(void *user, kiln_handle buffer, uint64_t offset, uint32_t count,
                       bool indexed) {
    (void)buffer, (void)offset, (void)count;
    ((tally *)user)->calls += indexed;
}

static void define_tables(const trial *subject) {
    kiln_draw_list *list = subject->list;
    const bool own_buffers = subject->kind == TRIAL_FRAME_OWN_BUFFERS;
    for (uint32_t i = 0; i < subject->scene.pipelines; i++)
        MUST(kiln_draw_list_set_pipeline(list, i, &(kiln_draw_pipeline){.pipeline = {1 + i, 1}},
                                         &error));
    for (uint32_t i = 0; i < subject->scene.materials; i++) {
        const kiln_material material = {.groups = &(kiln_group){.handle = 1 + i}, .group_count = 1};
        MUST(kiln_draw_list_set_material(list, i, &material, &error));
    }
    for (uint32_t i = 0; i < subject->scene.meshes; i++) {
        const kiln_buffer_range buffer = {.handle = 1 + i};
        const kiln_geometry geometry = {&buffer, 1, KILN_INDEX_UINT16, buffer};
        const uint32_t buffers =
            own_buffers ? i : subject->kind == TRIAL_FRAME_LARGE_TABLES && i % 3;
        if (buffers == i)
            MUST(kiln_draw_list_set_geometry(list, i, &geometry, &error));
        MUST(kiln_draw_list_set_mesh(list, i, &(kiln_mesh){buffers, 3 * i, 3, 0}, &error));
    }
}

/* As a driver's mapping and an engine's transforms would be. */
static void *allocate_lines(size_t size) {
    size = (size + 63) / 64 * 64;
    void *memory = aligned_alloc(64, size);
    if (!memory)
        host_fail("out of memory");
    return memset(memory, 1, size);
}

static void create_list(trial *subject, kiln_instructions instructions) {
    static const kiln_order layers[] = {KILN_ORDER_STATE, KILN_ORDER_BACK_TO_FRONT};
    const size_t count = subject->count;
    const kiln_draw_list_desc desc = {layers, 2, 1, instructions,
                                      test_heap_allocator(&subject->heap)};
    MUST(subject->list = kiln_draw_list_create(&desc, &error));
    MUST(subject->state = kiln_state_create(NULL, &error));
    define_tables(subject);
    subject->indirect.buffer = (kiln_buffer_range){1, 0, count * sizeof(kiln_command)};
    subject->indirect.mapped = allocate_lines(count * sizeof(kiln_command));
    if (subject->kind == TRIAL_FRAME_INSTANCES) {
        subject->objects = allocate_lines(subject->pool * INSTANCE_BYTES);
        subject->instance_buffer.mapped = allocate_lines(count * INSTANCE_BYTES);
    }
    if (subject->kind >= TRIAL_RETAINED) {
        subject->ids = host_allocate(count, sizeof *subject->ids);
        subject->changed_ids = host_allocate(count, sizeof *subject->changed_ids);
        subject->depths = host_allocate(count, sizeof *subject->depths);
        MUST(kiln_draw_list_add(subject->list, subject->draws, count, subject->ids, &error));
    }
}

/* A frame that uses a little of a large game, which leaves few bits of a key for the depth. */
static void spread_ids(trial *subject) {
    const uint32_t ids = SCENE_FIELD_MASK + 1;
    scene_desc *scene = &subject->scene;
    for (size_t i = 0; i < subject->pool; i++) {
        subject->draws[i].pipeline *= ids / scene->pipelines;
        subject->draws[i].material *= ids / scene->materials;
        subject->draws[i].mesh *= ids / scene->meshes;
    }
    scene->pipelines = scene->materials = scene->meshes = ids;
}

trial *trial_create(trial_kind kind, const scene_desc *scene, size_t count,
                    kiln_instructions instructions) {
    trial *subject = host_allocate(1, sizeof *subject);
    *subject = (trial){.kind = kind, .scene = *scene, .count = count};
    subject->pool = count > POOL ? count : POOL;
    subject->scene.transparent = kind == TRIAL_FRAME_TRANSPARENT ? 0.9 : 0;
    subject->draws = scene_draws(&subject->scene, subject->pool, 1);
    if (kind == TRIAL_FRAME_LARGE_TABLES)
        spread_ids(subject);
    if (kind >= TRIAL_FRAME) {
        create_list(subject, instructions);
        return subject;
    }
    subject->keys = allocate_lines(count * sizeof(uint64_t));
    subject->spare_keys = allocate_lines(2 * count * sizeof(uint64_t));
    subject->values = allocate_lines(count * sizeof(uint32_t));
    subject->spare_values = allocate_lines(count * sizeof(uint32_t));
    MUST(subject->sorter =
             kiln_sorter_create(&(kiln_sorter_desc){.instructions = instructions}, &error));
    return subject;
}

void trial_destroy(trial *subject) {
    void *arrays[] = {
        subject->draws,      subject->changed_draws,   subject->keys,
        subject->spare_keys, subject->values,          subject->spare_values,
        subject->ids,        subject->changed_ids,     subject->depths,
        subject->objects,    subject->indirect.mapped, subject->instance_buffer.mapped};
    for (size_t i = 0; i < HOST_COUNT(arrays); i++)
        free(arrays[i]);
    kiln_sorter_destroy(subject->sorter);
    kiln_draw_list_destroy(subject->list);
    kiln_state_destroy(subject->state);
    free(subject);
}

static double run_sort(trial *subject, const kiln_draw *draws) {
    const size_t count = subject->count;
    uint64_t *keys = subject->keys, *pairs = subject->spare_keys;
    scene_keys(&subject->scene, draws, count, keys, subject->values);
    for (size_t i = 0; subject->kind == TRIAL_VQSORT && i < count; i++) {
        pairs[2 * i] = i;
        pairs[2 * i + 1] = keys[i];
    }
    for (size_t i = 0; subject->kind == TRIAL_SORT_ANY_VALUES && i < count; i++)
        subject->values[i] *= 2654435761u;

    const double start = host_now_ms();
    if (subject->kind <= TRIAL_RADIX_PREFETCH)
        radix_sort(keys, subject->values, subject->spare_keys, subject->spare_values, count,
                   subject->kind == TRIAL_RADIX_PREFETCH);
    else if (subject->kind == TRIAL_VQSORT)
        vqsort_pairs(pairs, count);
    else
        MUST(kiln_sort(subject->sorter, keys, subject->values, count, &error));
    const double taken = host_now_ms() - start;

    for (size_t i = 1; i < count; i++)
        if (subject->kind == TRIAL_VQSORT ? pairs[2 * i - 1] > pairs[2 * i + 1]
                                          : keys[i - 1] > keys[i])
            host_fail("a sort left item %zu out of order", i);
    return taken;
}

/* Chooses 5% of the draws at random, and returns what they are to become. */
static const kiln_draw *choose_changes(trial *subject, size_t changes) {
    const size_t count = subject->count;
    for (size_t i = 0; i < changes; i++) {
        const size_t chosen = i + scene_random(&subject->seed, count - i);
        subject->changed_ids[i] = subject->ids[chosen];
        subject->ids[chosen] = subject->ids[i];
        subject->ids[i] = subject->changed_ids[i];
    }
    free(subject->changed_draws);
    subject->changed_draws = scene_draws(&subject->scene, changes, 1 + subject->round);
    return subject->changed_draws;
}

static void submit(trial *subject, const kiln_draw *draws, size_t changes) {
    kiln_draw_list *list = subject->list;
    kiln_recorder *recorder = kiln_draw_list_recorder(list, 0);
    const size_t count = subject->count;
    kiln_draw_list_clear(list);
    if (subject->kind == TRIAL_RETAINED)
        MUST(kiln_draw_list_update(list, subject->changed_ids, draws, changes, &error));
    else if (subject->kind == TRIAL_RETAINED_CAMERA)
        MUST(kiln_draw_list_move(list, subject->ids, subject->depths, count, &error));
    else if (subject->kind == TRIAL_FRAME_SINGLY)
        for (size_t i = 0; i < count; i++)
            MUST(kiln_record(recorder, &draws[i], 1, &error));
    else if (subject->kind != TRIAL_RETAINED_STILL)
        MUST(kiln_record(recorder, draws, count, &error));
}

static double run_frame(trial *subject, const kiln_draw *draws) {
    const size_t count = subject->count, changes = count / 20;
    if (subject->kind == TRIAL_RETAINED)
        draws = choose_changes(subject, changes);
    for (size_t i = 0; subject->kind == TRIAL_RETAINED_CAMERA && i < count; i++)
        subject->depths[i] = draws[(i + subject->round) % count].depth;
    tally counted = {0, 0};
    const kiln_encoder encoder = {&counted,          bind_pipeline, bind_group, bind_vertex_buffer,
                                  bind_index_buffer, NULL,          NULL,       draw,
                                  multi_draw,        UINT32_MAX,    true};
    kiln_draw_stats stats = {0};
    kiln_indirect indirect = subject->indirect;
    kiln_instances instances = {.objects = subject->objects,
                                .object_count = (uint32_t)subject->pool,
                                .size = INSTANCE_BYTES,
                                .buffers = &subject->instance_buffer,
                                .buffer_count = 1,
                                .capacity = (uint32_t)count};
    const kiln_pass pass = {
        .instances = subject->objects ? &instances : NULL, .indirect = &indirect, .stats = &stats};

    const double start = host_now_ms();
    submit(subject, draws, changes);
    MUST(kiln_draw_list_sort(subject->list, &error));
    kiln_state_begin(subject->state, &encoder);
    MUST(kiln_draw_list_encode(subject->list, subject->state, &pass, &error));
    const double taken = host_now_ms() - start;

    if (stats.draws != count || stats.calls != counted.calls)
        host_fail("a frame lost some of its draws");
    return taken;
}

double trial_run(trial *subject) {
    const size_t slices = subject->pool / subject->count;
    const kiln_draw *draws = subject->draws + subject->round++ % slices * subject->count;
    const double ms = subject->list ? run_frame(subject, draws) : run_sort(subject, draws);
    return ms * 1e6 / (double)subject->count;
}

double trial_memory(const trial *subject) {
    return (double)subject->heap.live_bytes / (double)subject->count;
}
