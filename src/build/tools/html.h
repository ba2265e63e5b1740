/* The pieces that a report's page is made of. What these return lives in the arena, and is HTML. */
#ifndef KILN_BUILD_HTML_H
#define KILN_BUILD_HTML_H

#include "build/base/buffer.h"

/* Safe between tags and in a quoted attribute. */
const char *kiln_html_text(kiln_arena *arena, const char *text);

/* A count in decimal, with its digits grouped, or as a power of ten if it is very long. */
const char *kiln_html_count(kiln_arena *arena, const char *digits);
const char *kiln_html_number(kiln_arena *arena, uint64_t number);

/* In a unit that suits the amount. */
const char *kiln_html_time(kiln_arena *arena, uint64_t microseconds);
const char *kiln_html_size(kiln_arena *arena, uint64_t bytes);

/* A fraction as a percentage to read, and as a CSS length. */
const char *kiln_html_share(kiln_arena *arena, double fraction);
const char *kiln_html_length(kiln_arena *arena, double fraction);

void kiln_html_put_style(kiln_buffer *page);

#endif
