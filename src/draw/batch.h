/* Turning sorted draws into calls. Equal draws make a run, which is one command; commands that
 * differ only in mesh make a batch, which is one multi-draw. Draws come in chunks that stay in the
 * nearest cache, and the last run and batch of a chunk stay open for the next. */
#ifndef KILN_DRAW_BATCH_H
#define KILN_DRAW_BATCH_H

#include "draw/bind.h"

#define KILN_CHUNK 512
/* A shorter batch is drawn directly. */
#define KILN_MIN_MULTI_DRAW 2

typedef struct kiln_batcher {
    kiln_binder binder;
    const kiln_kernels *kernels;
    kiln_draw_stats stats;
    bool unbatched;
    uint32_t instance_mask; /* as in kiln_runs */

    kiln_indirect *indirect; /* NULL once there are no multi-draws to be had */
    uint64_t indirect_start; /* the offset in its buffer of this chunk's first command */

    uint64_t bound;      /* the state of the last batch */
    bool rebind;         /* the next batch binds everything */
    kiln_break reason;   /* and this is why */
    int32_t open_draws;  /* in the open run */
    int32_t open_length; /* commands in the open batch */
    uint32_t open_batch_draws;

    int32_t run_ends[1 + KILN_CHUNK + KILN_OVERRUN];
    int32_t batch_ends[KILN_CHUNK + KILN_OVERRUN];
    uint64_t batch_states[1 + KILN_CHUNK]; /* the open batch's, then each command's */
    /* The end of the open batch, then this chunk's. */
    kiln_command commands[KILN_MIN_MULTI_DRAW + KILN_CHUNK];
} kiln_batcher;

void kiln_batcher_begin(kiln_batcher *batcher, const kiln_draw_list *list, kiln_state *state,
                        const kiln_pass *pass);

/* The next batch cannot join the last, and binds everything. */
void kiln_batcher_break(kiln_batcher *batcher, kiln_break reason);

/* Takes up to KILN_CHUNK words, each with a state above `shift`, whose instances are numbered from
 * `first_instance`. Unless they are the `last` before a break, the final word only shows whether
 * the run before it goes on: it must come again, as the first of the next chunk. */
void kiln_batch(kiln_batcher *batcher, const uint64_t *words, size_t count, unsigned shift,
                uint32_t first_instance, bool last);

#endif
