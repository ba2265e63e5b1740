/* Text, and the plot of both runs' frame times. */
#ifndef KILN_DEMO_OVERLAY_H
#define KILN_DEMO_OVERLAY_H

#include "font.h"
#include "materials.h"
#include "trace.h"

typedef struct overlay {
    const font *type;
    const char *device;
    const trace *traces; /* by strategy */
    strategy running;
    kiln_progress progress;
    const kiln_draw_stats *stats;
} overlay;

void overlay_add(world *w, const overlay *o);

#endif
