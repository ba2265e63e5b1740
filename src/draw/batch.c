#include "draw/batch.h"

void kiln_batcher_begin(kiln_batcher *batcher, const kiln_draw_list *list, kiln_state *state,
                        const kiln_pass *pass) {
    const kiln_encoder *encoder = &state->encoder;
    const bool multi_draw = encoder->multi_draw && encoder->max_multi_draw >= KILN_MIN_MULTI_DRAW &&
                            (encoder->indirect_first_instance || !pass->instances);
    memset(batcher, 0, offsetof(kiln_batcher, run_ends));
    /* Commands without indices leave their last word alone, and it is copied all the same. */
    memset(batcher->commands, 0,
           (KILN_MIN_MULTI_DRAW + KILN_MIN(kiln_draw_list_count(list), KILN_CHUNK)) *
               sizeof(kiln_command));
    kiln_binder_begin(&batcher->binder, list, state, &pass->shared);
    batcher->kernels = list->sorter.kernels;
    batcher->unbatched = pass->unbatched;
    batcher->instance_mask = pass->instances ? UINT32_MAX : 0;
    batcher->indirect = multi_draw && !pass->unbatched ? pass->indirect : NULL;
}

void kiln_batcher_break(kiln_batcher *batcher, kiln_break reason) {
    batcher->rebind = true;
    batcher->reason = reason;
}

/* Binds what differs from the last batch, and returns the first such thing. */
KILN_INLINE kiln_break bind_batch(kiln_batcher *batcher, uint64_t next) {
    kiln_binder *binder = &batcher->binder;
    const uint64_t change = next ^ batcher->bound, above_mesh = change >> binder->format.mesh_bits;
    const bool rebind = batcher->rebind;
    kiln_break reason = KILN_BREAK_MATERIAL;
    batcher->bound = next;
    if (KILN_UNLIKELY(rebind || change >> binder->format.pipeline_shift)) {
        kiln_bind_pipeline(binder, next);
        kiln_bind_material(binder, next);
        reason = rebind ? batcher->reason : KILN_BREAK_PIPELINE;
        batcher->rebind = false;
    } else if (KILN_UNLIKELY(above_mesh & 1)) {
        kiln_bind_material(binder, next);
        reason = above_mesh > 1 ? KILN_BREAK_MATERIAL : KILN_BREAK_MIRRORED;
    } else if (above_mesh) {
        kiln_bind_next_material(binder, next);
    } else {
        reason = change ? KILN_BREAK_GEOMETRY : KILN_BREAK_MESH;
    }
    if (rebind || change != above_mesh << binder->format.mesh_bits)
        kiln_bind_geometry(binder, next);
    return reason;
}

/* For a batch that is longer than the device takes in one call. */
KILN_NOINLINE static void draw_in_parts(kiln_batcher *batcher, uint64_t offset, uint32_t length) {
    const kiln_encoder *encoder = &batcher->binder.state->encoder;
    for (uint32_t done = 0, part; done < length; done += part) {
        part = KILN_MIN(length - done, encoder->max_multi_draw);
        encoder->multi_draw(encoder->user, batcher->indirect->buffer.handle,
                            offset + done * sizeof(kiln_command), part, batcher->binder.indexed);
        batcher->stats.multi_draws++;
        batcher->stats.breaks[KILN_BREAK_LIMIT] += done != 0;
    }
}

/* Draws the commands [start, end) of this chunk; an open batch starts before the chunk does. */
KILN_INLINE void draw_batch(kiln_batcher *batcher, uint64_t state, int32_t start, int32_t end,
                            uint32_t draws) {
    kiln_binder *binder = &batcher->binder;
    kiln_draw_stats *stats = &batcher->stats;
    const kiln_break reason = bind_batch(batcher, state);
    if (KILN_UNLIKELY(binder->lacks)) {
        stats->dropped += draws;
        return;
    }
    const kiln_encoder *encoder = &binder->state->encoder;
    const uint32_t length = (uint32_t)(end - start);
    stats->breaks[reason] += binder->draws != 0;
    stats->commands += length;
    binder->draws += draws;
    if (length < KILN_MIN_MULTI_DRAW || !batcher->indirect) {
        for (int32_t i = start; i < end; i++)
            encoder->draw(encoder->user, &batcher->commands[KILN_MIN_MULTI_DRAW + i],
                          binder->indexed);
        stats->breaks[KILN_BREAK_MESH] += length - 1;
        return;
    }
    const uint64_t offset = batcher->indirect_start + (uint64_t)start * sizeof(kiln_command);
    if (KILN_UNLIKELY(length > encoder->max_multi_draw)) {
        draw_in_parts(batcher, offset, length);
        return;
    }
    encoder->multi_draw(encoder->user, batcher->indirect->buffer.handle, offset, length,
                        binder->indexed);
    stats->multi_draws++;
}

KILN_NOINLINE static void close_batch(kiln_batcher *batcher) {
    if (batcher->open_length)
        draw_batch(batcher, batcher->batch_states[0], -batcher->open_length, 0,
                   batcher->open_batch_draws);
    batcher->open_length = 0;
    batcher->open_batch_draws = 0;
}

/* Copies this chunk's commands after the last chunk's, so that a batch can span both. Whole lines
 * written in order are also what write-combined memory wants. */
static void publish_commands(kiln_batcher *batcher, size_t count) {
    kiln_indirect *indirect = batcher->indirect;
    const size_t size = count * sizeof(kiln_command);
    batcher->indirect_start = indirect->buffer.offset + indirect->used;
    if (size > indirect->buffer.size - indirect->used) {
        close_batch(batcher);
        batcher->indirect = NULL;
        return;
    }
    memcpy((uint8_t *)indirect->mapped + indirect->used, batcher->commands + KILN_MIN_MULTI_DRAW,
           size);
    indirect->used += size;
}

/* Draws each batch that ends within this chunk's `count` commands. The last stays open unless
 * told to `close`. */
static void draw_commands(kiln_batcher *batcher, int32_t count, bool close) {
    uint64_t *states = batcher->batch_states;
    const int32_t *before = batcher->run_ends; /* [i] is the word before command i */
    if (!batcher->open_length)
        states[0] = states[1];
    size_t batches = batcher->kernels->find_ends(states, (size_t)count + 1, 0, batcher->batch_ends);
    if (close)
        batcher->batch_ends[batches++] = count;
    int32_t start = -batcher->open_length;
    int32_t before_start = before[0] - (int32_t)batcher->open_batch_draws;
    for (size_t i = 0; i < batches; i++) {
        const int32_t end = batcher->batch_ends[i];
        draw_batch(batcher, states[end], start, end, (uint32_t)(before[end] - before_start));
        start = end;
        before_start = before[end];
    }
    states[0] = states[count];
    batcher->open_length = count - start;
    batcher->open_batch_draws = (uint32_t)(before[count] - before_start);
    memmove(batcher->commands, batcher->commands + count,
            KILN_MIN_MULTI_DRAW * sizeof(kiln_command));
}

void kiln_batch(kiln_batcher *batcher, const uint64_t *words, size_t count, unsigned shift,
                uint32_t first_instance, bool last) {
    int32_t *ends = batcher->run_ends + 1;
    size_t runs = 0;
    ends[-1] = -1 - batcher->open_draws;
    if (batcher->unbatched)
        for (; runs + 1 < count; runs++)
            ends[runs] = (int32_t)runs;
    else
        runs = batcher->kernels->find_ends(words, count, shift, ends);
    if (last)
        ends[runs++] = (int32_t)count - 1;
    batcher->open_draws = last ? 0 : (int32_t)count - 2 - batcher->run_ends[runs];
    if (!runs)
        return;

    const kiln_binder *binder = &batcher->binder;
    const kiln_runs made = {.words = words,
                            .ends = ends,
                            .count = runs,
                            .meshes = binder->tables->ranked.items,
                            .mesh_mask = kiln_low_mask((unsigned)binder->format.mesh_bits),
                            .shift = shift,
                            .first_instance = first_instance,
                            .instance_mask = batcher->instance_mask};
    batcher->kernels->make_commands(&made, batcher->commands + KILN_MIN_MULTI_DRAW,
                                    batcher->batch_states + 1);
    if (batcher->indirect)
        publish_commands(batcher, runs);
    draw_commands(batcher, (int32_t)runs, last || !batcher->indirect);
}
