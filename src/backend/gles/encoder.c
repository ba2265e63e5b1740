/* The encoder: it records the table's calls, and hands them to a player at submission. */
#include <shaderkiln/gles_encoder.h>

#include "backend/gles/player.h"
#include "core/error.h"
#include "core/memory.h"

#include <string.h>

enum {
    SHORTEST_MULTI_DRAW = 4
};

typedef enum step_kind {
    STEP_PIPELINE,
    STEP_GROUP,
    STEP_VERTEX_BUFFER,
    STEP_INDEX_BUFFER,
    STEP_PUSH,
    STEP_DYNAMIC,
    STEP_DRAWS,
    STEP_INDEXED_DRAWS
} step_kind;

typedef struct step {
    step_kind kind;
    uint32_t number; /* a slot, an offset, an index type, or a pipeline's dynamic bits */
    union {
        struct {
            kiln_handle handle;
            uint32_t first, count; /* in `words`; of draws, in `commands` */
        };
        kiln_buffer_range range;
        kiln_dynamic dynamic;
    };
} step;

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

struct kiln_gles_encoder {
    kiln_gles *gles;
    ARRAY(step) steps;
    ARRAY(kiln_command) commands;
    ARRAY(uint32_t) words;
    uint32_t index_shift; /* the index buffer's offset, in indices */
    kiln_error failure;
};

/* ---- Recording ---- */

#define ROOM(encoder, array, more)                                                                 \
    ((encoder)->array.count + (more) <= (encoder)->array.capacity ||                               \
     kiln_reserve(&(encoder)->gles->desc.allocator, &(encoder)->array.items,                       \
                  &(encoder)->array.capacity, (encoder)->array.count + (more),                     \
                  sizeof *(encoder)->array.items, &(encoder)->failure))

static void add(kiln_gles_encoder *encoder, step added) {
    if (ROOM(encoder, steps, 1))
        encoder->steps.items[encoder->steps.count++] = added;
}

static void add_with_words(kiln_gles_encoder *encoder, step added, const void *words) {
    if (!ROOM(encoder, words, added.count))
        return;
    added.first = (uint32_t)encoder->words.count;
    if (added.count)
        memcpy(encoder->words.items + added.first, words, added.count * sizeof(uint32_t));
    encoder->words.count += added.count;
    add(encoder, added);
}

static bool require(kiln_gles_encoder *encoder, bool holds, const char *rule) {
    return holds || KILN_FAIL(&encoder->failure, KILN_ERROR_ARGUMENT, "%s", rule);
}

static void bind_pipeline(void *user, const kiln_pipeline_binding *pipeline) {
    add(user, (step){STEP_PIPELINE, pipeline->dynamic, .handle = pipeline->handle});
}

static void bind_group(void *user, const kiln_layout *layout, const kiln_group *group) {
    (void)layout;
    if (require(user, group->handle, "a group's handle must point to a kiln_gles_group"))
        add_with_words(
            user,
            (step){STEP_GROUP, group->slot, .handle = group->handle, .count = group->offset_count},
            group->offsets);
}

static void bind_vertex_buffer(void *user, uint32_t slot, const kiln_buffer_range *range) {
    if (require(user, slot < KILN_GLES_MAX_ATTRIBUTES, "a vertex buffer's slot must be below 16"))
        add(user, (step){STEP_VERTEX_BUFFER, slot, .range = *range});
}

/* GL binds no offset with an index buffer, so it goes into each draw. */
static void bind_index_buffer(void *user, const kiln_buffer_range *range,
                              kiln_index_format format) {
    kiln_gles_encoder *encoder = user;
    const uint32_t size = format == KILN_INDEX_UINT16 ? 2 : 4;
    const GLenum type = size == 2 ? GL_UNSIGNED_SHORT : GL_UNSIGNED_INT;
    encoder->index_shift = (uint32_t)(range->offset / size);
    if (require(encoder, range->offset % size == 0,
                "an index buffer's offset must be a multiple of an index's size"))
        add(encoder, (step){STEP_INDEX_BUFFER, range->handle ? type : 0, .handle = range->handle});
}

static void push_constants(void *user, const kiln_layout *layout, const kiln_push_constants *push) {
    (void)layout;
    if (require(user,
                (push->offset | push->size) % 4 == 0 &&
                    (uint64_t)push->offset + push->size <= KILN_MAX_PUSH_CONSTANT_BYTES,
                "push constants must be whole words within the first 256 bytes"))
        add_with_words(user, (step){STEP_PUSH, push->offset, .count = push->size / 4}, push->data);
}

static void set_dynamic(void *user, const kiln_dynamic *dynamic) {
    const bool clamps = dynamic->kind == KILN_DYNAMIC_DEPTH_BIAS && dynamic->depth_bias.clamp != 0;
    if (require(user, (unsigned)dynamic->kind < KILN_DYNAMIC_KIND_COUNT,
                "dynamic state must have a kiln_dynamic_kind") &&
        require(user, !clamps, "OpenGL ES cannot clamp a depth bias"))
        add(user, (step){STEP_DYNAMIC, .dynamic = *dynamic});
}

static void draw(void *user, const kiln_command *command, bool indexed) {
    kiln_gles_encoder *encoder = user;
    const step_kind kind = indexed ? STEP_INDEXED_DRAWS : STEP_DRAWS;
    if (!ROOM(encoder, commands, 1))
        return;
    kiln_command *kept = &encoder->commands.items[encoder->commands.count];
    *kept = *command;
    if (indexed)
        kept->indexed.first_index += encoder->index_shift;
    if (encoder->steps.count && encoder->steps.items[encoder->steps.count - 1].kind == kind)
        encoder->steps.items[encoder->steps.count - 1].count++;
    else
        add(encoder, (step){kind, .first = (uint32_t)encoder->commands.count, .count = 1});
    encoder->commands.count++;
}

kiln_gles_encoder *kiln_gles_encoder_create(kiln_gles *gles, kiln_error *error) {
    kiln_gles_encoder *encoder =
        kiln_allocate_zeroed(&gles->desc.allocator, 1, sizeof *encoder, error);
    if (encoder)
        encoder->gles = gles;
    return encoder;
}

void kiln_gles_encoder_destroy(kiln_gles_encoder *encoder) {
    if (!encoder)
        return;
    const kiln_allocator *allocator = &encoder->gles->desc.allocator;
    kiln_release(allocator, encoder->steps.items, encoder->steps.capacity, sizeof(step));
    kiln_release(allocator, encoder->commands.items, encoder->commands.capacity,
                 sizeof(kiln_command));
    kiln_release(allocator, encoder->words.items, encoder->words.capacity, sizeof(uint32_t));
    kiln_release(allocator, encoder, 1, sizeof *encoder);
}

void kiln_gles_encoder_begin(kiln_gles_encoder *encoder, kiln_state *state) {
    encoder->steps.count = encoder->commands.count = encoder->words.count = 0;
    encoder->failure.code = KILN_OK;
    kiln_state_begin(state, &(kiln_encoder){encoder, bind_pipeline, bind_group, bind_vertex_buffer,
                                            bind_index_buffer, push_constants, set_dynamic, draw,
                                            .multi_draw = NULL});
}

/* ---- Submission ---- */

static void play_group(const kiln_gles_encoder *encoder, kiln_gles_player *player,
                       const step *bind) {
    const kiln_gles_group *group = (const kiln_gles_group *)(uintptr_t)bind->handle;
    uint32_t used = 0;
    for (uint32_t i = 0; i < group->count; i++) {
        const kiln_gles_binding *binding = &group->bindings[i];
        const bool has_offset = binding->dynamic && used++ < bind->count;
        kiln_gles_play_binding(player, bind->number, binding,
                               has_offset ? encoder->words.items[bind->first + used - 1] : 0);
    }
    if (used != bind->count)
        kiln_gles_play_refuse(player, "a group needs one offset for each dynamic binding");
}

static void upload_commands(const kiln_gles_encoder *encoder) {
    kiln_gles *gles = encoder->gles;
    if (!gles->indirect)
        gles->gl.GenBuffers(1, &gles->indirect);
    gles->gl.BindBuffer(GL_DRAW_INDIRECT_BUFFER, gles->indirect);
    gles->gl.BufferData(GL_DRAW_INDIRECT_BUFFER,
                        (GLsizeiptr)(encoder->commands.count * sizeof(kiln_command)),
                        encoder->commands.items, GL_STREAM_DRAW);
}

static void play_draws(const kiln_gles_encoder *encoder, kiln_gles_player *player,
                       const step *draws, bool *uploaded) {
    const bool indexed = draws->kind == STEP_INDEXED_DRAWS;
    if (draws->count < SHORTEST_MULTI_DRAW || !kiln_gles_can_multi_draw(player)) {
        for (uint32_t i = 0; i < draws->count; i++)
            kiln_gles_play_draw(player, &encoder->commands.items[draws->first + i], indexed);
        return;
    }
    if (!*uploaded)
        upload_commands(encoder);
    *uploaded = true;
    kiln_gles_play_multi_draw(player, draws->first, draws->count, indexed);
}

static void play(const kiln_gles_encoder *encoder, kiln_gles_player *player, const step *next,
                 bool *uploaded) {
    switch (next->kind) {
    case STEP_PIPELINE:
        kiln_gles_play_pipeline(player, kiln_gles_pipeline_at(next->handle), next->number);
        break;
    case STEP_GROUP:
        play_group(encoder, player, next);
        break;
    case STEP_VERTEX_BUFFER:
        kiln_gles_play_vertex_buffer(player, next->number, &next->range);
        break;
    case STEP_INDEX_BUFFER:
        player->gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, (GLuint)next->handle);
        player->index_type = next->number;
        break;
    case STEP_PUSH:
        for (uint32_t i = 0; i < next->count; i++)
            memcpy(player->pushed + next->number + 4 * i, &encoder->words.items[next->first + i],
                   4);
        player->new_push = true;
        break;
    case STEP_DYNAMIC:
        kiln_gles_play_dynamic(player, &next->dynamic);
        break;
    default:
        play_draws(encoder, player, next, uploaded);
    }
}

bool kiln_gles_encoder_submit(const kiln_gles_encoder *encoder, kiln_error *error) {
    if (encoder->failure.code)
        return KILN_FAIL(error, encoder->failure.code, "nothing was drawn: %s",
                         encoder->failure.message);
    if (encoder->gles->lost)
        return KILN_FAIL(error, KILN_ERROR_BACKEND, "nothing was drawn: the context is lost");
    kiln_gles_player player;
    bool uploaded = false;
    kiln_gles_play_begin(&player, encoder->gles);
    for (size_t i = 0; i < encoder->steps.count; i++)
        play(encoder, &player, &encoder->steps.items[i], &uploaded);
    kiln_gles_play_end(&player);
    return !player.problem ||
           KILN_FAIL(error, KILN_ERROR_ARGUMENT, "a draw went wrong: %s", player.problem);
}
