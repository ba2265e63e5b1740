#include "commands.h"

#include "bridge.h"
#include "core/memory.h"

#include <string.h>

static inline void append(web_commands *commands, const void *words, size_t count) {
    const size_t needed = commands->count + count;
    if (needed > commands->capacity &&
        !kiln_reserve(&web_heap, &commands->words, &commands->capacity, needed,
                      sizeof *commands->words, &web_error)) {
        commands->incomplete = true;
        return;
    }
    memcpy(commands->words + commands->count, words, count * sizeof *commands->words);
    commands->count = needed;
}

#define APPEND(commands, ...)                                                                      \
    do {                                                                                           \
        const uint32_t words[] = {__VA_ARGS__};                                                    \
        append(commands, words, sizeof words / sizeof *words);                                     \
    } while (0)

static void bind_pipeline(void *user, const kiln_pipeline_binding *pipeline) {
    APPEND(user, WEB_PIPELINE, (uint32_t)pipeline->handle);
}

static void bind_group(void *user, const kiln_layout *layout, const kiln_group *group) {
    (void)layout;
    if (!group->offset_count) {
        APPEND(user, WEB_GROUP, group->slot, (uint32_t)group->handle);
        return;
    }
    APPEND(user, WEB_GROUP_WITH_OFFSETS, group->slot, (uint32_t)group->handle, group->offset_count);
    append(user, group->offsets, group->offset_count);
}

static void append_range(web_commands *commands, web_opcode opcode, uint32_t first,
                         const kiln_buffer_range *range) {
    APPEND(commands, opcode, first, (uint32_t)range->handle, (uint32_t)range->offset,
           (uint32_t)range->size);
}

static void bind_vertex_buffer(void *user, uint32_t slot, const kiln_buffer_range *range) {
    append_range(user, WEB_VERTEX_BUFFER, slot, range);
}

static void bind_index_buffer(void *user, const kiln_buffer_range *range,
                              kiln_index_format format) {
    append_range(user, WEB_INDEX_BUFFER, format, range);
}

static void set_dynamic(void *user, const kiln_dynamic *dynamic) {
    switch (dynamic->kind) {
    case KILN_DYNAMIC_VIEWPORT:
        APPEND(user, WEB_VIEWPORT);
        append(user, &dynamic->viewport, 6);
        break;
    case KILN_DYNAMIC_SCISSOR:
        APPEND(user, WEB_SCISSOR);
        append(user, &dynamic->scissor, 4);
        break;
    case KILN_DYNAMIC_BLEND_CONSTANTS:
        APPEND(user, WEB_BLEND_CONSTANT);
        append(user, dynamic->blend_constants, 4);
        break;
    case KILN_DYNAMIC_STENCIL_REFERENCE:
        APPEND(user, WEB_STENCIL_REFERENCE, dynamic->number);
        break;
    default: /* WebGPU has no other, so list.c provides none */
        break;
    }
}

static void draw(void *user, const kiln_command *command, bool indexed) {
    const kiln_indexed_command *with = &command->indexed;
    const kiln_plain_command *without = &command->plain;
    if (indexed)
        APPEND(user, WEB_DRAW_INDEXED, with->index_count, with->instance_count, with->first_index,
               (uint32_t)with->base_vertex, with->first_instance);
    else
        APPEND(user, WEB_DRAW, without->vertex_count, without->instance_count,
               without->first_vertex, without->first_instance);
}

kiln_encoder web_commands_encoder(web_commands *commands) {
    return (kiln_encoder){.user = commands,
                          .bind_pipeline = bind_pipeline,
                          .bind_group = bind_group,
                          .bind_vertex_buffer = bind_vertex_buffer,
                          .bind_index_buffer = bind_index_buffer,
                          .set_dynamic = set_dynamic,
                          .draw = draw};
}
