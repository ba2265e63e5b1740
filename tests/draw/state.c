/* The state cache: random streams against the model, and the faults that caches are known for. */
#include "draw/model.h"

#include <string.h>

/* One stream goes to both models: whole to `naive`, and through the cache to `cached`. */
typedef struct pair {
    model naive, cached;
    kiln_encoder direct;
    kiln_state *state;
    uint64_t applied[KILN_STATE_KIND_COUNT];
    uint64_t seed;
    uint32_t layout; /* streams stay with one for a while, as real ones do */
} pair;

static uint32_t rarely(uint64_t *seed, uint32_t rare, uint32_t usual_count) {
    return pick(seed, 16) ? pick(seed, usual_count) : rare;
}

static kiln_bind_point random_point(pair *p) {
    return pick(&p->seed, 8) ? KILN_BIND_GRAPHICS : (kiln_bind_point)pick(&p->seed, 3);
}

static kiln_buffer_range random_range(uint64_t *seed) {
    const uint32_t bits = pick(seed, 2) ? 0 : pick(seed, 8);
    return (kiln_buffer_range){1 + (bits & 1), bits & 2 ? 256 : 0, bits & 4 ? 64 : 0};
}

static bool random_group(pair *p, const kiln_layout *layout) {
    uint32_t offsets[KILN_MAX_DYNAMIC_OFFSETS + 1] = {0};
    kiln_group group = {.handle = 1 + pick(&p->seed, 2), .offsets = offsets};
    group.slot = rarely(&p->seed, KILN_MAX_GROUPS - pick(&p->seed, 2), 3);
    group.offset_count = rarely(&p->seed, KILN_MAX_DYNAMIC_OFFSETS + pick(&p->seed, 2), 2);
    if (group.offset_count)
        offsets[group.offset_count - 1] = 256 * pick(&p->seed, 2);
    p->direct.bind_group(&p->naive, layout, &group);
    return kiln_state_set_group(p->state, layout, &group);
}

static bool random_push(pair *p, const kiln_layout *layout) {
    const uint32_t words[2] = {pick(&p->seed, 4) == 0, 0};
    kiln_push_constants push = {.data = words, .stages = 1 + (pick(&p->seed, 8) == 0)};
    push.offset = 4 * rarely(&p->seed, KILN_MAX_PUSH_CONSTANT_BYTES / 4 - 1, 3);
    push.size = 4 + 4 * pick(&p->seed, 2);
    p->direct.push_constants(&p->naive, layout, &push);
    return kiln_state_set_push_constants(p->state, layout, &push);
}

static bool random_set(pair *p, kiln_state_kind kind) {
    const kiln_layout layout = model_layout(p->layout, random_point(p));
    const kiln_buffer_range range = random_range(&p->seed);
    if (kind == KILN_STATE_PIPELINE) {
        const kiln_pipeline_binding pipeline =
            model_pipeline(p->layout + (pick(&p->seed, 4) ? 0 : MODEL_LAYOUTS),
                           (kiln_bind_point)layout.bind_point);
        p->direct.bind_pipeline(&p->naive, &pipeline);
        return kiln_state_set_pipeline(p->state, &pipeline);
    }
    if (kind == KILN_STATE_VERTEX_BUFFER) {
        const uint32_t slot = rarely(&p->seed, KILN_MAX_VERTEX_BUFFERS - pick(&p->seed, 2), 2);
        p->direct.bind_vertex_buffer(&p->naive, slot, &range);
        return kiln_state_set_vertex_buffer(p->state, slot, &range);
    }
    if (kind == KILN_STATE_INDEX_BUFFER) {
        const kiln_index_format format = pick(&p->seed, 4) ? KILN_INDEX_UINT16 : KILN_INDEX_UINT32;
        p->direct.bind_index_buffer(&p->naive, &range, format);
        return kiln_state_set_index_buffer(p->state, &range, format);
    }
    if (kind == KILN_STATE_DYNAMIC) {
        const uint32_t which = rarely(&p->seed, pick(&p->seed, KILN_DYNAMIC_KIND_COUNT), 4);
        const kiln_dynamic dynamic = model_random_dynamic(&p->seed, (kiln_dynamic_kind)which);
        p->direct.set_dynamic(&p->naive, &dynamic);
        return kiln_state_set_dynamic(p->state, &dynamic);
    }
    return kind == KILN_STATE_GROUP ? random_group(p, &layout) : random_push(p, &layout);
}

/* The things that happen to a command buffer without going through the cache. */
static void random_upset(pair *p) {
    const uint32_t choice = pick(&p->seed, 4);
    const kiln_encoder cached = model_encoder(&p->cached);
    if (choice == 0) {
        p->naive.now = p->cached.now = (model_state){0};
        if (pick(&p->seed, 2))
            kiln_state_begin(p->state, &cached);
        else
            kiln_state_invalidate(p->state);
    } else if (choice == 1) {
        const kiln_handle handle =
            pick(&p->seed, 2) ? 1 + pick(&p->seed, 2) : model_pipeline(p->layout, 0).handle;
        p->naive.incarnations[handle] = ++p->cached.incarnations[handle];
        kiln_state_forget(p->state, handle);
    } else if (choice == 2) {
        const kiln_dynamic dynamic = model_random_dynamic(&p->seed, KILN_DYNAMIC_SCISSOR);
        p->direct.set_dynamic(&p->naive, &dynamic);
        cached.set_dynamic(&p->cached, &dynamic);
        p->naive.sets[KILN_STATE_DYNAMIC]--;
        p->cached.sets[KILN_STATE_DYNAMIC]--;
        kiln_state_invalidate_kind(p->state, KILN_STATE_DYNAMIC);
    } else {
        kiln_state_invalidate_kind(p->state,
                                   (kiln_state_kind)pick(&p->seed, KILN_STATE_KIND_COUNT));
    }
}

static void replay(uint64_t seed) {
    pair p = {.state = kiln_state_create(NULL, NULL), .seed = seed};
    const kiln_encoder cached = model_encoder(&p.cached);
    p.direct = model_encoder(&p.naive);
    kiln_state_begin(p.state, &cached);
    for (int step = 0; step < 4000; step++) {
        const kiln_state_kind kind = (kiln_state_kind)pick(&p.seed, KILN_STATE_KIND_COUNT);
        if (pick(&p.seed, 2 + (uint32_t)seed % 40) == 0)
            p.layout = pick(&p.seed, MODEL_LAYOUTS);
        if (pick(&p.seed, 60) == 0)
            random_upset(&p);
        p.applied[kind] += random_set(&p, kind);
        for (int point = 0; point < KILN_BIND_POINT_COUNT; point++) {
            const model_sight naive = model_look(&p.naive, (kiln_bind_point)point);
            const model_sight seen = model_look(&p.cached, (kiln_bind_point)point);
            for (int i = 0; i < KILN_STATE_KIND_COUNT; i++)
                if (naive.state[i] != seen.state[i])
                    fail_msg("seed %d, step %d: the %s differs", (int)seed, step,
                             kiln_state_kind_name((kiln_state_kind)i));
        }
    }
    const kiln_state_counts counts = kiln_state_take_counts(p.state);
    for (int kind = 0; kind < KILN_STATE_KIND_COUNT; kind++) {
        assert_int_equal(counts.applied[kind], p.applied[kind]);
        assert_int_equal(counts.applied[kind], p.cached.sets[kind]);
        assert_int_equal(counts.applied[kind] + counts.skipped[kind], p.naive.sets[kind]);
        assert_true(counts.skipped[kind] > 0);
    }
    assert_int_equal(kiln_state_take_counts(p.state).applied[KILN_STATE_GROUP], 0);
    kiln_state_destroy(p.state);
}

static void every_draw_sees_what_it_would_with_every_bind(void **unused) {
    (void)unused;
    for (uint64_t seed = 0; seed < 200; seed++)
        replay(seed);
}

/* ---- Single cases, with the cache wrapped around no encoder ---- */

static int set_up(void **state) {
    return (*state = kiln_state_create(NULL, NULL)) == NULL;
}

static int tear_down(void **state) {
    kiln_state_destroy(*state);
    return 0;
}

static void a_reused_buffer_name_is_bound_again(void **state) {
    const kiln_buffer_range reused = {7, 0, 0}, other = {8, 0, 0};
    assert_true(kiln_state_set_vertex_buffer(*state, 0, &reused));
    assert_true(kiln_state_set_vertex_buffer(*state, 1, &other));
    assert_true(kiln_state_set_index_buffer(*state, &reused, KILN_INDEX_UINT16));
    assert_false(kiln_state_set_vertex_buffer(*state, 0, &reused));
    kiln_state_forget(*state, 7);
    assert_true(kiln_state_set_vertex_buffer(*state, 0, &reused));
    assert_true(kiln_state_set_index_buffer(*state, &reused, KILN_INDEX_UINT16));
    assert_false(kiln_state_set_vertex_buffer(*state, 1, &other));
}

static void a_reused_layout_handle_takes_its_bindings_with_it(void **state) {
    const kiln_layout layout = {.handle = 5};
    const kiln_group group = {.handle = 1};
    const kiln_push_constants push = {&(uint32_t){9}, 0, 4, 1};
    for (int round = 0; round < 2; round++) {
        assert_true(kiln_state_set_group(*state, &layout, &group));
        assert_true(kiln_state_set_push_constants(*state, &layout, &push));
        assert_false(kiln_state_set_push_constants(*state, &layout, &push));
        kiln_state_forget(*state, 5);
    }
}

static void another_size_or_format_is_bound_again(void **state) {
    assert_true(kiln_state_set_vertex_buffer(*state, 0, &(kiln_buffer_range){7, 16, 64}));
    assert_true(kiln_state_set_vertex_buffer(*state, 0, &(kiln_buffer_range){7, 16, 128}));
    assert_true(kiln_state_set_index_buffer(*state, &(kiln_buffer_range){7, 0, 64}, 1));
    assert_true(kiln_state_set_index_buffer(*state, &(kiln_buffer_range){7, 0, 32}, 1));
    assert_true(kiln_state_set_index_buffer(*state, &(kiln_buffer_range){7, 0, 32}, 2));
    assert_false(kiln_state_set_index_buffer(*state, &(kiln_buffer_range){7, 0, 32}, 2));
}

static void the_same_pipeline_is_bound_again_after_a_bundle(void **state) {
    const kiln_pipeline_binding pipeline = {.handle = 3};
    assert_true(kiln_state_set_pipeline(*state, &pipeline));
    assert_false(kiln_state_set_pipeline(*state, &pipeline));
    kiln_state_invalidate(*state);
    assert_true(kiln_state_set_pipeline(*state, &pipeline));
    kiln_state_begin(*state, NULL);
    assert_true(kiln_state_set_pipeline(*state, &pipeline));
}

static void zero_is_a_value_like_any_other(void **state) {
    assert_true(kiln_state_set_pipeline(*state, &(kiln_pipeline_binding){0}));
    assert_true(kiln_state_set_group(*state, &(kiln_layout){0}, &(kiln_group){0}));
    assert_true(kiln_state_set_vertex_buffer(*state, 0, &(kiln_buffer_range){0}));
    assert_true(kiln_state_set_dynamic(*state, &(kiln_dynamic){0}));
}

static void a_family_keeps_its_shared_groups_and_dynamic_state_stays(void **state) {
    const kiln_pipeline_binding a = {1, {10, 1, 1, 0}, KILN_DYNAMIC_BIT(SCISSOR)};
    const kiln_pipeline_binding b = {2, {11, 1, 1, 0}, KILN_DYNAMIC_BIT(SCISSOR)};
    const kiln_group camera = {.handle = 20, .slot = 0}, material = {.handle = 21, .slot = 1};
    const kiln_dynamic scissor = {.kind = KILN_DYNAMIC_SCISSOR, .scissor = {0, 0, 8, 8}};
    assert_true(kiln_state_set_pipeline(*state, &a));
    assert_true(kiln_state_set_group(*state, &a.layout, &camera));
    assert_true(kiln_state_set_group(*state, &a.layout, &material));
    assert_true(kiln_state_set_dynamic(*state, &scissor));
    assert_true(kiln_state_set_pipeline(*state, &b));
    assert_false(kiln_state_set_group(*state, &b.layout, &camera));
    assert_true(kiln_state_set_group(*state, &b.layout, &material));
    assert_false(kiln_state_set_dynamic(*state, &scissor));
}

static void what_it_cannot_track_always_applies(void **state) {
    const kiln_layout layout = {.bind_point = KILN_BIND_POINT_COUNT};
    for (int round = 0; round < 2; round++) {
        assert_true(kiln_state_set_pipeline(*state, &(kiln_pipeline_binding){1, layout, 0}));
        assert_true(kiln_state_set_group(*state, &layout, &(kiln_group){.handle = 1}));
        assert_true(kiln_state_set_dynamic(*state, &(kiln_dynamic){.kind = 99}));
        assert_true(
            kiln_state_set_push_constants(*state, &layout, &(kiln_push_constants){"ab", 0, 2, 1}));
    }
    assert_null(kiln_state_kind_name(KILN_STATE_KIND_COUNT));
}

static void it_makes_one_allocation(void **unused) {
    (void)unused;
    test_heap heap = {.fail_at = 1};
    const kiln_allocator allocator = test_heap_allocator(&heap);
    kiln_error error;
    assert_null(kiln_state_create(&allocator, &error));
    assert_int_equal(error.code, KILN_ERROR_MEMORY);
    kiln_state *state = kiln_state_create(&allocator, &error);
    assert_in_range(heap.live_bytes, 1, 4096);
    kiln_state_destroy(state);
    assert_int_equal(heap.live_bytes, 0);
    assert_int_equal(heap.allocations, 2);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_draw_sees_what_it_would_with_every_bind),
        CASE(a_reused_buffer_name_is_bound_again),
        CASE(a_reused_layout_handle_takes_its_bindings_with_it),
        CASE(another_size_or_format_is_bound_again),
        CASE(the_same_pipeline_is_bound_again_after_a_bundle),
        CASE(zero_is_a_value_like_any_other),
        CASE(a_family_keeps_its_shared_groups_and_dynamic_state_stays),
        CASE(what_it_cannot_track_always_applies),
        cmocka_unit_test(it_makes_one_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
