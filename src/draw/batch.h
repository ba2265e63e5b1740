/* Turning sorted draws into calls. Equal draws make a run, which is one command; commands that
 * differ only in mesh make a batch, which is one multi-draw. Draws come in chunks that stay in the
 * nearest cache, and the last run and batch of a chunk stay open for the next. */
#ifndef KILN_DRAW_BATCH_H
#define KILN_DRAW_BATCH_H

#include "draw/bind.h"

/* A shorter batch is drawn directly. On NVIDIA, 4 and 16 both cost more CPU time than this. */
#define KILN_MIN_MULTI_DRAW 2

typedef struct kiln_batcher {
    kiln_binder binder;
    kiln_encoder encoder;
    const kiln_kernels *kernels;
    kiln_draw_stats stats;
    bool unbatched;

    kiln_indirect *indirect; /* NULL once there are no multi-draws to be had */
    uint64_t indirect_start; /* the offset in its buffer of this chunk's first command */

    uint32_t open_run_draws;
    uint32_t open_length, open_draws; /* of the open batch: its commands, and their draws */
    uint64_t open_state;
    kiln_command open_commands[KILN_MIN_MULTI_DRAW]; /* while it may yet be drawn directly */

    kiln_run runs[1 + KILN_CHUNK + KILN_OVERRUN]; /* the last chunk's last, then this chunk's */
    uint32_t starts[KILN_CHUNK + KILN_OVERRUN];   /* the first run of each batch */
} kiln_batcher;

void kiln_batcher_begin(kiln_batcher *batcher, const kiln_draw_list *list, kiln_state *state,
                        const kiln_pass *pass);

/* After the `last` chunk nothing stays open, and the word that would follow it is not read. */
void kiln_batch(kiln_batcher *batcher, const kiln_chunk *chunk, bool last);

#endif
