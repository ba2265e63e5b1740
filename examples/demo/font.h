/* A font, baked into one texture. */
#ifndef KILN_DEMO_FONT_H
#define KILN_DEMO_FONT_H

#include <stb_truetype.h>
#include <stdint.h>

enum {
    FONT_SIZE = 256, /* of the atlas, each way */
    GLYPHS = 95
};

typedef struct font {
    uint8_t rgba[FONT_SIZE * FONT_SIZE * 4];
    stbtt_packedchar glyphs[2][GLYPHS]; /* small and large */
} font;

void font_load(font *f, const char *path);

#endif
