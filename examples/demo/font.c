#include "font.h"

#include "common/host.h"

#include <stdlib.h>

void font_load(font *f, const char *path) {
    static uint8_t coverage[FONT_SIZE * FONT_SIZE];
    size_t size;
    uint8_t *file = host_read_file(path, &size);
    stbtt_pack_context packer;
    if (!stbtt_PackBegin(&packer, coverage, FONT_SIZE, FONT_SIZE, 0, 1, NULL) ||
        !stbtt_PackFontRange(&packer, file, 0, 27, ' ', GLYPHS, f->glyphs[1]) ||
        !stbtt_PackFontRange(&packer, file, 0, 14, ' ', GLYPHS, f->glyphs[0]))
        host_fail("cannot use the font %s", path);
    stbtt_PackEnd(&packer);
    free(file);
    /* The last texel is solid, for plain rectangles. */
    coverage[sizeof coverage - 1] = 255;
    for (size_t i = 0; i < sizeof coverage; i++)
        f->rgba[4 * i + 3] = coverage[i];
}
