/* A window that shows a finished picture. */
#ifndef KILN_DEMO_WINDOW_H
#define KILN_DEMO_WINDOW_H

#include "common/host.h"

typedef struct window window;

/* NULL where there is no display. Adds what the window needs to `desc`. */
window *window_open(host_desc *desc, int width, int height);
void window_close(window *w, const host *gpu); /* accepts NULL */

/* Returns false once the user has closed the window. */
bool window_show(window *w, host *gpu, const host_target *picture);

#endif
