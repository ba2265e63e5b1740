#include "draw/model.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_LAYOUT 40
#define FIRST_PIPELINE 48

/* What each layout was created from. The cache is told only the family and the shared groups. */
static const struct layout_definition {
    char push_ranges, groups[MODEL_GROUPS + 1];
    uint32_t family;
    uint16_t shared_groups;
} layouts[MODEL_LAYOUTS] = {
    {'p', "abcdefghi", 1, 2}, {'p', "abxdefghi", 1, 2}, {'p', "aycdefghi", 1, 1},
    {'q', "abcdefghi", 2, 9}, {'q', "abcdefghi", 2, 9}, {'p', "zbcdefghi", 0, 0},
};

kiln_layout model_layout(uint32_t number, kiln_bind_point bind_point) {
    return (kiln_layout){FIRST_LAYOUT + number, layouts[number].family,
                         layouts[number].shared_groups, (uint16_t)bind_point};
}

kiln_pipeline_binding model_pipeline(uint32_t number, kiln_bind_point bind_point) {
    static const uint32_t dynamic[] = {
        (1u << KILN_DYNAMIC_KIND_COUNT) - 1, KILN_DYNAMIC_BIT(VIEWPORT) | KILN_DYNAMIC_BIT(SCISSOR),
        KILN_DYNAMIC_BIT(VIEWPORT) | KILN_DYNAMIC_BIT(FRONT_FACE) | KILN_DYNAMIC_BIT(DEPTH_BIAS),
        KILN_DYNAMIC_BIT(BLEND_CONSTANTS), (1u << KILN_DYNAMIC_KIND_COUNT) - 1};
    return (kiln_pipeline_binding){FIRST_PIPELINE + number,
                                   model_layout(number % MODEL_LAYOUTS, bind_point),
                                   dynamic[number % 5]};
}

static bool compatible(kiln_handle a, kiln_handle b, size_t groups) {
    if (!a || !b)
        return false;
    const struct layout_definition *x = &layouts[a - FIRST_LAYOUT], *y = &layouts[b - FIRST_LAYOUT];
    return x->push_ranges == y->push_ranges && memcmp(x->groups, y->groups, groups) == 0;
}

static uint64_t mix(uint64_t hash, uint64_t value) {
    uint64_t seed = hash * 31 ^ value;
    return test_random(&seed);
}

static uint64_t object(const model *api, kiln_handle handle) {
    return mix(handle, handle < MODEL_REUSED_HANDLES ? api->incarnations[handle] : 0);
}

static uint64_t range_value(const model *api, const kiln_buffer_range *range) {
    return mix(mix(object(api, range->handle), range->offset), range->size);
}

static void bind_pipeline(void *user, const kiln_pipeline_binding *given) {
    model *api = user;
    const kiln_bind_point at = (kiln_bind_point)given->layout.bind_point;
    const kiln_pipeline_binding pipeline =
        model_pipeline((uint32_t)(given->handle - FIRST_PIPELINE), at);
    model_point *point = &api->now.points[at];
    api->sets[KILN_STATE_PIPELINE]++;
    point->pipeline = object(api, pipeline.handle);
    point->pipeline_layout = pipeline.layout.handle;
    for (unsigned kind = 0; at == KILN_BIND_GRAPHICS && kind < KILN_DYNAMIC_KIND_COUNT; kind++)
        if (!(pipeline.dynamic >> kind & 1))
            api->now.dynamic[kind] = point->pipeline;
}

static void note_instance_buffer(model *api, kiln_handle handle) {
    for (uint32_t i = 0; api->instances && i < api->instances->buffer_count; i++) {
        const kiln_instance_buffer *buffer = &api->instances->buffers[i];
        if (buffer->group.handle == handle || buffer->vertex_buffer.handle == handle)
            api->instance_buffer = buffer;
    }
}

static void bind_group(void *user, const kiln_layout *layout, const kiln_group *group) {
    model *api = user;
    model_point *point = &api->now.points[layout->bind_point];
    const uint32_t at = group->slot;
    const bool disturbs_higher =
        point->groups[at] && !compatible(point->group_layouts[at], layout->handle, at + 1);
    for (uint32_t slot = 0; slot < MODEL_GROUPS; slot++)
        if (slot < at ? !compatible(point->group_layouts[slot], layout->handle, slot + 1)
                      : disturbs_higher)
            point->groups[slot] = 0;
    point->groups[at] = object(api, group->handle);
    for (uint32_t i = 0; i < group->offset_count; i++)
        point->groups[at] = mix(point->groups[at], group->offsets[i]);
    point->group_layouts[at] = layout->handle;
    api->sets[KILN_STATE_GROUP]++;
    note_instance_buffer(api, group->handle);
}

static void bind_vertex_buffer(void *user, uint32_t slot, const kiln_buffer_range *range) {
    model *api = user;
    api->now.vertex_buffers[slot] = range_value(api, range);
    api->sets[KILN_STATE_VERTEX_BUFFER]++;
    note_instance_buffer(api, range->handle);
}

static void bind_index_buffer(void *user, const kiln_buffer_range *range,
                              kiln_index_format format) {
    model *api = user;
    api->now.index_buffer = mix(range_value(api, range), format);
    api->sets[KILN_STATE_INDEX_BUFFER]++;
}

static void push_constants(void *user, const kiln_layout *layout, const kiln_push_constants *push) {
    model *api = user;
    if (!compatible(api->now.push_layout, layout->handle, 0))
        memset(api->now.push, 0, sizeof api->now.push);
    api->now.push_layout = layout->handle;
    for (uint32_t i = 0; i < push->size / 4; i++)
        api->now.push[push->offset / 4 + i] = mix(push->stages, ((const uint32_t *)push->data)[i]);
    api->sets[KILN_STATE_PUSH_CONSTANTS]++;
}

static size_t dynamic_words(kiln_dynamic_kind kind) {
    static const size_t words[] = {[KILN_DYNAMIC_VIEWPORT] = 6,
                                   [KILN_DYNAMIC_SCISSOR] = 4,
                                   [KILN_DYNAMIC_BLEND_CONSTANTS] = 4,
                                   [KILN_DYNAMIC_DEPTH_BIAS] = 3};
    return kind <= KILN_DYNAMIC_DEPTH_BIAS ? words[kind] : 1;
}

kiln_dynamic model_random_dynamic(uint64_t *seed, kiln_dynamic_kind kind) {
    const uint32_t used = (uint32_t)dynamic_words(kind);
    uint32_t words[6];
    for (uint32_t i = 0; i < 6; i++)
        words[i] = i < used ? 0 : (uint32_t)test_random(seed);
    const uint32_t at = pick(seed, used);
    words[at] = pick(seed, 2);
    kiln_dynamic dynamic = {.kind = kind};
    memcpy(&dynamic.viewport, words, sizeof words);
    return dynamic;
}

static void set_dynamic(void *user, const kiln_dynamic *dynamic) {
    model *api = user;
    uint32_t words[6];
    uint64_t value = 1;
    memcpy(words, &dynamic->viewport, sizeof words);
    for (size_t i = 0; i < dynamic_words(dynamic->kind); i++)
        value = mix(value, words[i]);
    api->now.dynamic[dynamic->kind] = value;
    if (dynamic->kind == KILN_DYNAMIC_FRONT_FACE)
        api->now.front_face = dynamic->number;
    api->sets[KILN_STATE_DYNAMIC]++;
}

static uint64_t hash_all(const uint64_t *values, size_t count) {
    uint64_t hash = 0;
    for (size_t i = 0; i < count; i++)
        hash = (hash + values[i]) * 0x9e3779b97f4a7c15u;
    return hash;
}

model_sight model_look(const model *api, kiln_bind_point bind_point) {
    const model_state *now = &api->now;
    const model_point *point = &now->points[bind_point];
    model_sight sight = {.front_face = now->front_face};
    uint64_t groups[MODEL_GROUPS];
    for (uint32_t slot = 0; slot < MODEL_GROUPS; slot++)
        groups[slot] = compatible(point->group_layouts[slot], point->pipeline_layout, slot + 1)
                           ? point->groups[slot]
                           : 0;
    sight.state[KILN_STATE_PIPELINE] = point->pipeline;
    sight.state[KILN_STATE_GROUP] = hash_all(groups, MODEL_GROUPS);
    sight.state[KILN_STATE_VERTEX_BUFFER] = hash_all(now->vertex_buffers, MODEL_VERTEX_BUFFERS);
    sight.state[KILN_STATE_INDEX_BUFFER] = now->index_buffer;
    if (compatible(now->push_layout, point->pipeline_layout, 0))
        sight.state[KILN_STATE_PUSH_CONSTANTS] = hash_all(now->push, MODEL_PUSH_WORDS);
    sight.state[KILN_STATE_DYNAMIC] = hash_all(now->dynamic, KILN_DYNAMIC_KIND_COUNT);
    return sight;
}

static uint32_t instance_object(const model *api, uint32_t instance) {
    const kiln_instances *instances = api->instances;
    if (!instances)
        return 0;
    const kiln_instance_buffer *buffer =
        api->instance_buffer ? api->instance_buffer : instances->buffers;
    const uint32_t size = instances->objects ? instances->size : 4;
    const uint8_t *data = (const uint8_t *)buffer->mapped + (size_t)instance * size;
    uint32_t number;
    assert_true(instance < instances->capacity);
    memcpy(&number, data, sizeof number);
    if (instances->objects) {
        const size_t stride = instances->stride ? instances->stride : size;
        assert_true(number < instances->object_count);
        assert_memory_equal(data, (const uint8_t *)instances->objects + number * stride, size);
    }
    return number;
}

static void run_command(model *api, const kiln_command *command, bool indexed) {
    model_sight sight = model_look(api, KILN_BIND_GRAPHICS);
    const uint32_t first =
        indexed ? command->indexed.first_instance : command->plain.first_instance;
    sight.indexed = indexed;
    sight.count = command->plain.vertex_count;
    sight.first = command->plain.first_vertex;
    sight.base_vertex = indexed ? (uint32_t)command->indexed.base_vertex : 0;
    assert_in_range(command->plain.instance_count, 1, 1 << 20);
    for (uint32_t i = 0; i < command->plain.instance_count; i++) {
        if (api->sight_count == api->sight_capacity) {
            api->sight_capacity = 2 * api->sight_capacity + 64;
            model_sight *grown = realloc(api->sights, api->sight_capacity * sizeof sight);
            if (!grown)
                abort();
            api->sights = grown;
        }
        sight.object = instance_object(api, first + i);
        api->sights[api->sight_count++] = sight;
    }
    api->commands++;
}

static void draw(void *user, const kiln_command *command, bool indexed) {
    model *api = user;
    run_command(api, command, indexed);
    api->calls++;
}

static void multi_draw(void *user, kiln_handle buffer, uint64_t offset, uint32_t count,
                       bool indexed) {
    model *api = user;
    const kiln_buffer_range *range = &api->indirect->buffer;
    assert_int_equal(buffer, range->handle);
    assert_in_range(count, 1, api->max_multi_draw);
    assert_in_range(offset, range->offset,
                    range->offset + range->size - count * sizeof(kiln_command));
    const kiln_command *commands =
        (const kiln_command *)((const uint8_t *)api->indirect->mapped + (offset - range->offset));
    for (uint32_t i = 0; i < count; i++) {
        if (!api->indirect_first_instance)
            assert_int_equal(
                indexed ? commands[i].indexed.first_instance : commands[i].plain.first_instance, 0);
        run_command(api, &commands[i], indexed);
    }
    api->calls++;
    api->multi_draws++;
}

kiln_encoder model_encoder(model *api) {
    return (kiln_encoder){api,
                          bind_pipeline,
                          bind_group,
                          bind_vertex_buffer,
                          bind_index_buffer,
                          push_constants,
                          set_dynamic,
                          draw,
                          multi_draw,
                          api->max_multi_draw,
                          api->indirect_first_instance};
}

void model_release(model *api) {
    free(api->sights);
}
