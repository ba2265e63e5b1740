/* Text, and the plot of both runs' frame times. */
#ifndef KILN_DEMO_OVERLAY_H
#define KILN_DEMO_OVERLAY_H

#include "materials.h"
#include "trace.h"

#include <stb_truetype.h>

enum {
    FONT_SIZE = 256, /* of the atlas, each way */
    GLYPHS = 95
};

typedef struct font {
    uint8_t rgba[FONT_SIZE * FONT_SIZE * 4];
    stbtt_packedchar glyphs[2][GLYPHS]; /* small and large */
} font;

void font_load(font *f, const char *path);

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
