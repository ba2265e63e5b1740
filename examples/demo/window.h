/* A window that shows a finished picture, with Vulkan. */
#ifndef KILN_DEMO_WINDOW_H
#define KILN_DEMO_WINDOW_H

#include "portable/gpu.h"

typedef struct window window;

/* NULL where there is no display. Adds what the window needs to `desc`. */
window *window_open(host_desc *desc, int width, int height);
void window_close(window *w, gpu_device *g); /* accepts NULL */

/* Returns false once the user has closed the window. */
bool window_show(window *w, gpu_device *g, const gpu_target *picture);

#endif
