/* What one run of the scene measured. */
#ifndef KILN_DEMO_TRACE_H
#define KILN_DEMO_TRACE_H

#include <stdint.h>

enum {
    MOST_FRAMES = 1 << 14 /* later ones count in the figures, but are not plotted */
};

typedef struct trace {
    float start_ms[MOST_FRAMES], frame_ms[MOST_FRAMES];
    uint32_t plotted, frames, long_frames, mixed_frames, misses_after_ready, dropped_after_ready;
    double met_ms, ready_ms; /* from the run's start; 0 until then */
    double worst_ms, first_ready_ms, steady_ms;
} trace;

#endif
