/* Live editing: following a pack file that `shaderkiln watch` keeps replacing. */
#ifndef KILN_DEMO_LIVE_H
#define KILN_DEMO_LIVE_H

#include <shaderkiln/warmup.h>

typedef struct live live;

/* Make it before the file is first read, so that no change goes unseen. From then on SIGINT and
 * SIGTERM end only the following. */
live *live_create(const char *path);
void live_destroy(live *l); /* after the warm-up is destroyed; accepts NULL */

bool live_interrupted(void);

/* One frame of warm-up, with a reload if the file has changed. Returns true in the frame that sees
 * a reload through, whether it took effect or not; the outcome is printed. */
bool live_frame(live *l, kiln_warmup *warmup);

#endif
