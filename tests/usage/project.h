/* A folder of shaders that a test edits and builds, and a recording warm-up to play them on.
 *
 * `paint` has the switches RED, GREEN and BLUE, of which BLUE requires RED, and ALPHA with the
 * values 1 and 0. `plain` has no features. */
#ifndef KILN_TESTS_USAGE_PROJECT_H
#define KILN_TESTS_USAGE_PROJECT_H

#include "warmup/rig.h"

#include <shaderkiln/build.h>
#include <shaderkiln/usage.h>

#define HEADER "shaderkiln usage 1\n"
#define FEATURES "RED: , GREEN: , BLUE: {requires: RED}, ALPHA: {values: [1, 0]}"

enum {
    OPAQUE,
    BLENDED,
    MOST_PACKS = 8
};

typedef struct project {
    char folder[512], manifest[600], scratch_path[600];
    kiln_builder *builder;
    kiln_build_desc desc;
    kiln_bytes bytes[MOST_PACKS];
    kiln_pack *packs[MOST_PACKS];
    uint32_t pack_count;

    char log[8192]; /* what has been recorded */
    uint32_t writes;
    bool full; /* writes fail */
} project;

/* `name` must differ between test programs. */
project *project_open(const char *name);
void project_close(project *p);

const char *project_path(project *p, const char *file); /* valid until the next call on `p` */
void project_write(project *p, const char *file, const char *text);
/* `features` are those of `paint`, and `more` is further shaders or "". */
void project_manifest(project *p, const char *features, const char *more);
/* Sets the expression that GREEN writes to its channel, which starts as "1.0". */
void project_green(project *p, const char *value);
/* Stripped to `log` unless that is NULL. The pack lasts as long as the project. */
const kiln_pack *project_build(project *p, const char *log);

kiln_usage_sink project_sink(project *p);
/* A deterministic rig that records into `p->log`. */
rig *project_rig(project *p);

/* Of `paint`, or with NULL features of `plain`. */
kiln_item item_of(const kiln_pack *pack, const char *features, uint32_t state);
kiln_ticket begin_named(kiln_catalog *catalog, const char *name, const kiln_pack *pack,
                        const kiln_item *items, uint32_t count);
uint32_t find_item(const kiln_catalog *catalog, const char *features, uint32_t state);

#endif
