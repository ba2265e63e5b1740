/* The demo's pipelines: a small catalog that is warmed before the first frame, and a large one that
 * the scene meets later. */
#ifndef KILN_DEMO_MATERIALS_H
#define KILN_DEMO_MATERIALS_H

#include "loop.h"
#include "renderer.h"

typedef enum strategy {
    ON_FIRST_USE, /* whole pipelines, made by the frame that first draws with them */
    WITH_SHADERKILN,
    STRATEGY_COUNT
} strategy;

enum {
    MOST_ITEMS = PIPELINE_CHARACTER + CHARACTER_VARIANTS
};

typedef struct materials {
    strategy how;
    const kiln_pack *pack;
    gpu_device *gpu;
    kiln_draw_list *list;
    const usage_loop *loop;
    kiln_warmup *warmup;
    kiln_catalog *basics, *late;
    kiln_ticket ticket;           /* the late catalog's */
    kiln_item items[MOST_ITEMS];  /* by pipeline_id */
    uint32_t indices[MOST_ITEMS]; /* in their catalogs */
    uint32_t late_count;
    bool editing; /* so a pipeline that fails is not the end */
} materials;

/* Warms the basics, and points the renderer's draw list at them. */
void materials_open(materials *m, renderer *r, const kiln_pack *pack, strategy how,
                    uint32_t variants, const usage_loop *loop);
void materials_close(const materials *m);

/* The scene has met water, characters and fog. */
void materials_meet(materials *m);

/* Whether some of the late items resolve to their fallbacks while others do not. */
bool materials_are_mixed(const materials *m);

#endif
