#include "draw/batch.h"

#define QUICK_BATCHES 256

_Static_assert(KILN_CHUNK < 1u << (32 - KILN_RUN_END_SHIFT), "a run can end anywhere in a chunk");

void kiln_batcher_begin(kiln_batcher *batcher, const kiln_draw_list *list, kiln_state *state,
                        const kiln_pass *pass) {
    const kiln_encoder *encoder = &state->encoder;
    const bool multi_draw = encoder->multi_draw && encoder->max_multi_draw >= KILN_MIN_MULTI_DRAW &&
                            (encoder->indirect_first_instance || !pass->instances);
    memset(batcher, 0, offsetof(kiln_batcher, runs) + sizeof *batcher->runs);
    kiln_binder_begin(&batcher->binder, list, state, &pass->shared);
    batcher->encoder = *encoder;
    batcher->kernels = list->sorter.kernels;
    batcher->unbatched = pass->unbatched;
    batcher->indirect = multi_draw && !pass->unbatched ? pass->indirect : NULL;
}

/* ---- Drawing one batch ---- */

#define DROPPED KILN_BREAK_COUNT

/* Binds a batch's state and counts it. Returns what parts it from the last, or DROPPED. */
KILN_INLINE kiln_break begin_batch(kiln_batcher *batcher, uint64_t state, uint32_t length,
                                   uint32_t draws) {
    kiln_binder *binder = &batcher->binder;
    const kiln_break reason = kiln_bind(binder, state);
    if (KILN_UNLIKELY(binder->lacks)) {
        batcher->stats.dropped += draws;
        return DROPPED;
    }
    batcher->stats.breaks[reason] += binder->draws != 0;
    batcher->stats.commands += length;
    binder->draws += draws;
    return reason;
}

/* Draws as many commands as the device takes, for as long as more are left. Returns the rest. */
KILN_NOINLINE static uint32_t draw_excess(kiln_batcher *batcher, uint64_t offset, uint32_t length) {
    const kiln_encoder *encoder = &batcher->encoder;
    const uint32_t most = encoder->max_multi_draw;
    for (; length > most; length -= most, offset += most * sizeof(kiln_command)) {
        encoder->multi_draw(encoder->user, batcher->indirect->buffer.handle, offset, most,
                            batcher->binder.indexed);
        batcher->stats.multi_draws++;
        batcher->stats.breaks[KILN_BREAK_LIMIT]++;
    }
    return length;
}

/* Draws the `length` commands before this chunk's command `end`. */
KILN_INLINE void draw_indirect(kiln_batcher *batcher, uint32_t end, uint32_t length) {
    const kiln_encoder *encoder = &batcher->encoder;
    const uint64_t end_offset = batcher->indirect_start + end * sizeof(kiln_command);
    if (KILN_UNLIKELY(length > encoder->max_multi_draw))
        length = draw_excess(batcher, end_offset - length * sizeof(kiln_command), length);
    batcher->stats.multi_draws++;
    encoder->multi_draw(encoder->user, batcher->indirect->buffer.handle,
                        end_offset - length * sizeof(kiln_command), length,
                        batcher->binder.indexed);
}

/* Draws the chunk's runs [first, end), none of which was open, as a batch that is bound. */
KILN_INLINE void draw_runs(kiln_batcher *batcher, const kiln_chunk *chunk, uint32_t first,
                           uint32_t end) {
    if (end - first >= KILN_MIN_MULTI_DRAW && batcher->indirect) {
        draw_indirect(batcher, end, end - first);
        return;
    }
    const kiln_encoder *encoder = &batcher->encoder;
    batcher->stats.breaks[KILN_BREAK_MESH] += end - first - 1;
    for (const kiln_run *run = batcher->runs + 1 + first; first < end; first++, run++) {
        kiln_command command;
        kiln_run_command(chunk, *run, (int32_t)kiln_run_end(run[-1]), &command);
        encoder->draw(encoder->user, &command, batcher->binder.indexed);
    }
}

/* ---- The open batch ---- */

/* Where a run of this chunk starts. Only the first can reach back before the chunk. */
static int32_t run_start(const kiln_batcher *batcher, uint32_t run) {
    return run ? (int32_t)kiln_run_end(batcher->runs[run]) : -(int32_t)batcher->open_run_draws;
}

/* Adds the chunk's runs [first, end), of which there is at least one. */
static void extend_open(kiln_batcher *batcher, const kiln_chunk *chunk, uint32_t first,
                        uint32_t end) {
    const kiln_run *runs = batcher->runs + 1;
    const uint32_t last_end = kiln_run_end(runs[end - 1]);
    batcher->open_state = chunk->words[last_end - 1] >> chunk->shift;
    batcher->open_draws += last_end - (uint32_t)run_start(batcher, first);
    for (uint32_t i = first, at = batcher->open_length; i < end && at < KILN_MIN_MULTI_DRAW; i++)
        kiln_run_command(chunk, runs[i], run_start(batcher, i), &batcher->open_commands[at++]);
    batcher->open_length += end - first;
}

/* Draws the open batch, whose commands end before this chunk's command `end`. */
static void close_open(kiln_batcher *batcher, uint32_t end) {
    const kiln_encoder *encoder = &batcher->encoder;
    const uint32_t length = batcher->open_length;
    if (length &&
        begin_batch(batcher, batcher->open_state, length, batcher->open_draws) != DROPPED) {
        if (length >= KILN_MIN_MULTI_DRAW) {
            draw_indirect(batcher, end, length);
        } else {
            for (uint32_t i = 0; i < length; i++)
                encoder->draw(encoder->user, &batcher->open_commands[i], batcher->binder.indexed);
            batcher->stats.breaks[KILN_BREAK_MESH] += length - 1;
        }
    }
    batcher->open_length = batcher->open_draws = 0;
}

/* ---- A chunk ---- */

/* What a batch needs bound, where that is no more than these. NULL for what stays. */
typedef struct quick_batch {
    const kiln_group *groups;
    const kiln_geometry *geometry;
} quick_batch;

/* Lists the batches from `starts` on, up to `most`, for as long as they are quick. */
static size_t find_quick(const kiln_batcher *batcher, const kiln_chunk *chunk,
                         const uint32_t *starts, size_t most, quick_batch *found) {
    const kiln_binder *binder = &batcher->binder;
    const kiln_run *runs = batcher->runs + 1;
    const unsigned shift = chunk->shift + chunk->mesh_bits;
    const uint64_t material_bits =
        kiln_low_mask((unsigned)binder->format.pipeline_shift - chunk->mesh_bits) - 1;
    const uint64_t rest = binder->bound >> chunk->mesh_bits & ~material_bits;
    uint64_t last_material = binder->bound >> chunk->mesh_bits ^ rest;
    uint32_t last_geometry = binder->geometry;
    for (size_t i = 0; i < most; i++) {
        const kiln_run run = runs[starts[i]];
        const uint64_t material = chunk->words[kiln_run_end(run) - 1] >> shift ^ rest;
        const uint32_t geometry = kiln_run_mesh(chunk->meshes, run)->geometry;
        if (material & ~material_bits)
            return i;
        const kiln_stored_material *stored = &binder->materials[material / 2];
        if (stored->uses != binder->quick_uses && material != last_material)
            return i;
        const kiln_group *groups[] = {NULL,
                                      stored->material.groups}; /* a branch would be mispredicted */
        found[i] = (quick_batch){groups[material != last_material], NULL};
        last_material = material;
        if (geometry == last_geometry)
            continue;
        if (geometry & KILN_MESH_UNSET ||
            binder->geometries[geometry & KILN_ID_MASK].shape != binder->quick_shape)
            return i;
        found[i].geometry = &binder->geometries[geometry & KILN_ID_MASK].geometry;
        last_geometry = geometry;
    }
    return most;
}

/* In a sorted frame most batches differ from the one before only in a material or a geometry that
 * fills the same slots. This draws those that do, does their accounts all at once, and returns how
 * many they were. */
static size_t draw_quickly(kiln_batcher *batcher, const kiln_chunk *chunk, const uint32_t *starts,
                           size_t most) {
    kiln_binder *binder = &batcher->binder;
    quick_batch found[QUICK_BATCHES];
    const size_t count = find_quick(batcher, chunk, starts, KILN_MIN(most, QUICK_BATCHES), found);
    size_t materials = 0;
    for (size_t i = 0; i < count; i++) {
        if (found[i].groups) {
            kiln_bind_groups_quickly(binder, found[i].groups);
            materials++;
        }
        if (found[i].geometry)
            kiln_bind_geometry_quickly(binder, found[i].geometry);
        draw_runs(batcher, chunk, starts[i], starts[i + 1]);
    }
    const kiln_run last = batcher->runs[starts[count]];
    binder->bound = chunk->words[kiln_run_end(last) - 1] >> chunk->shift;
    binder->geometry = kiln_run_mesh(chunk->meshes, last)->geometry;
    binder->draws += kiln_run_end(last) - kiln_run_end(batcher->runs[starts[0]]);
    batcher->stats.commands += starts[count] - starts[0];
    batcher->stats.breaks[KILN_BREAK_MATERIAL] += materials;
    batcher->stats.breaks[KILN_BREAK_GEOMETRY] += count - materials;
    return count;
}

/* Draws the batches between each of `count` starts and the next. */
static void draw_batches(kiln_batcher *batcher, const kiln_chunk *chunk, const uint32_t *starts,
                         size_t count) {
    for (const uint32_t *end = starts + count; starts < end;) {
        const uint32_t first = starts[0], next = starts[1];
        const uint32_t start = kiln_run_end(batcher->runs[first]);
        const kiln_break reason =
            begin_batch(batcher, chunk->words[start] >> chunk->shift, next - first,
                        kiln_run_end(batcher->runs[next]) - start);
        if (reason != DROPPED)
            draw_runs(batcher, chunk, first, next);
        starts++;
        /* Only words in order of state have a shift. */
        if ((reason == KILN_BREAK_MATERIAL || reason == KILN_BREAK_GEOMETRY) && chunk->shift &&
            !batcher->unbatched)
            starts += draw_quickly(batcher, chunk, starts, (size_t)(end - starts));
    }
}

static uint32_t find_runs(kiln_batcher *batcher, const kiln_chunk *chunk, bool last) {
    kiln_run *runs = batcher->runs + 1;
    kiln_chunk with_next = *chunk;
    with_next.count -= last;
    size_t count = batcher->unbatched ? 0 : batcher->kernels->find_runs(&with_next, runs);
    for (uint32_t i = batcher->unbatched ? 0 : with_next.count; i < chunk->count; i++)
        runs[count++] = kiln_run_at(chunk, i, INT64_MAX);
    return (uint32_t)count;
}

/* Room for `count` commands right after the last chunk's, so that a batch can span both. */
static kiln_command *reserve_commands(kiln_batcher *batcher, size_t count) {
    kiln_indirect *indirect = batcher->indirect;
    if (!indirect)
        return NULL;
    const uint64_t used = indirect->used;
    batcher->indirect_start = indirect->buffer.offset + used;
    if (count * sizeof(kiln_command) > indirect->buffer.size - used) {
        close_open(batcher, 0);
        batcher->indirect = NULL;
        return NULL;
    }
    indirect->used += count * sizeof(kiln_command);
    return (kiln_command *)((uint8_t *)indirect->mapped + used);
}

/* Draws all the batches that end within the chunk's `count` runs. */
static void draw_chunk(kiln_batcher *batcher, const kiln_chunk *chunk, uint32_t count, bool last) {
    kiln_command *commands = reserve_commands(batcher, count);
    uint32_t *starts = batcher->starts;
    size_t batches =
        batcher->kernels->find_batches(chunk, batcher->runs + 1, count, starts + 1, commands);
    starts[batches + 1] = count;
    /* The first run may have been open, so it always goes by way of the open batch. */
    if (batches && starts[1] == 0) {
        close_open(batcher, 0);
        starts++;
        batches--;
    }
    if (commands)
        kiln_run_command(chunk, batcher->runs[1], run_start(batcher, 0), commands);
    const uint32_t first_end = commands ? starts[1] : 1;
    extend_open(batcher, chunk, 0, first_end);
    const bool stays_open = commands && !last;
    if (batches || !stays_open)
        close_open(batcher, first_end);
    /* Without multi-draw, the rest of the first batch is still to be drawn. */
    starts[0] = first_end;
    if (first_end < starts[1])
        draw_batches(batcher, chunk, starts, 1);
    if (!batches)
        return;
    draw_batches(batcher, chunk, starts + 1, batches - stays_open);
    if (stays_open)
        extend_open(batcher, chunk, starts[batches], count);
}

void kiln_batch(kiln_batcher *batcher, const kiln_chunk *chunk, bool last) {
    const uint32_t count = find_runs(batcher, chunk, last);
    if (!count) {
        batcher->open_run_draws += chunk->count;
        return;
    }
    draw_chunk(batcher, chunk, count, last);
    batcher->open_run_draws = chunk->count - kiln_run_end(batcher->runs[count]);
    batcher->runs[0] = batcher->runs[count] & (uint32_t)kiln_low_mask(KILN_RUN_END_SHIFT);
}
