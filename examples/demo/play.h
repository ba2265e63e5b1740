/* One run of the scene: a few calm frames, then the meeting, until frames are steady again. */
#ifndef KILN_DEMO_PLAY_H
#define KILN_DEMO_PLAY_H

#include "live.h"
#include "overlay.h"
#include "window.h"

typedef struct demo {
    window *screen; /* NULL without a display */
    host_pack pack;
    usage_loop loop;
    live *editor; /* NULL unless the pack is followed */
    renderer *painter;
    uint32_t variants; /* of CharacterLit */
    bool bare;         /* no text and no plot */
    bool closed;       /* by the user */

    materials pipelines;
    trace traces[STRATEGY_COUNT];
    font type;
    world scene;
} demo;

/* Opens the run's materials, and leaves them open. */
void play(demo *d, strategy how);

/* Draws the scene as it is at `seconds`, and measures nothing. */
void play_still(demo *d, float seconds);

/* Writes the scene as it is at 0 seconds. */
void play_photograph(demo *d, const char *png);

/* Goes on at 60 Hz until the window is closed, or while following the pack until a signal. Then
 * `png`, unless it is NULL, is written after each reload and at the end. */
void play_on(demo *d, const char *png);

#endif
