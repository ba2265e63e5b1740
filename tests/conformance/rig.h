/* A device, a back end, a warm-up and a draw list on any API, drawing shapes into a grid of cells.
 *
 * A pixel's red tells its material's uniforms, its green the material's texture and the variant,
 * and its blue the state's constant. */
#ifndef KILN_TESTS_CONFORMANCE_RIG_H
#define KILN_TESTS_CONFORMANCE_RIG_H

#include "conformance/shelf.h"
#include "portable/gpu.h"
#include "support/test.h"

enum {
    RIG_CELLS = 64,
    RIG_SIZE = 64, /* pixels each way */
    RIG_MATERIALS = 3,
    RIG_SHAPES = 4, /* meshes: a square over that quarter of a cell, in reading order */
    RIG_GEOMETRIES = 3,
    RIG_SPELT_OUT = 144 /* where in `vertices` each shape has its six corners */
};

/* What material `m` draws through a state with the constant `blue`, as 0xRRGGBB. */
#define RIG_COLOR(m, blue) ((50u + 50u * (m)) << 16 | (200u - 40u * (m)) << 8 | (blue))
#define RIG_DIM_COLOR(m, blue) (RIG_COLOR(m, blue) - ((100u - 20u * (m)) << 8))

#define RIG_OK(call)                                                                               \
    do {                                                                                           \
        if (!(call))                                                                               \
            fail_msg("%s", r->error.message);                                                      \
    } while (0)

#define RIG_RETRY(call) TEST_RETRY(call, &r->error)

typedef struct rig_instance {
    float cell, direction, depth, alpha;
} rig_instance;

typedef struct rig {
    gpu_device *g;
    host_pack pack;
    const gpu_target *target;
    kiln_handle grid, materials[RIG_MATERIALS];
    gpu_buffer vertices, instances, indirect;
    test_heap heap;
    size_t pack_bytes; /* of the heap */
    kiln_error error;

    gpu_warming warming; /* these two are for the next start */
    kiln_warmup_desc desc;
    kiln_warmup *warmup;
    kiln_catalog *catalog;
    kiln_ticket ticket;

    /* Pipeline i is item i of the catalog. Mesh `geometry * RIG_SHAPES + shape` is that shape with
     * 16-bit indices and a base vertex, with 32-bit indices, or with none. Layer 1 is transparent.
     */
    kiln_draw_list *list;
    rig_instance objects[4 * RIG_CELLS];
    uint32_t object_count;
    kiln_draw_stats stats;
    const uint8_t *pixels;
} rig;

rig *rig_open(const gpu_api *api);
/* Stops, and fails on a leak or a validation message. */
void rig_close(rig *r);

/* Makes the back end, the warm-up and the catalog. Stop it even if this fails. */
bool rig_start(rig *r);
void rig_stop(rig *r);

/* Completes `state` with the vertex input, the name and the groups for priming. */
bool rig_try_item(rig *r, const char *features, gpu_state state, kiln_item *item);
kiln_item rig_item(rig *r, const char *features, gpu_state state);
/* With the constant `blue`, and nothing else of note. */
kiln_item rig_plain_item(rig *r, uint32_t blue);

bool rig_begin(rig *r, const kiln_pack *pack, const kiln_item *items, uint32_t count);
/* Begins the catalog and waits for it. */
bool rig_warm(rig *r, const kiln_pack *pack, const kiln_item *items, uint32_t count);
/* The same for one item, while one allocation may fail. */
void rig_warm_despite_a_fault(rig *r, const kiln_pack *pack, const kiln_item *item);
/* Warms all 32 variants of the worked example in the pack at `path`, and lets go of them again. */
void rig_warm_worked_example(rig *r, const char *path, uint32_t state);
/* Runs frames until nothing is pending, or one fails. */
bool rig_settle(rig *r);
kiln_pipeline rig_resolve(const rig *r, uint32_t item);
void rig_expect_error(const rig *r, kiln_code code, const char *words);

/* Records a draw in a cell. Its instance may be changed until it is encoded. */
rig_instance *rig_add(rig *r, uint32_t cell, kiln_draw draw);
/* Encodes all that was recorded into what `g->state` has begun on, and clears it. */
void rig_encode(rig *r, kiln_pass pass);
/* Ends the pass, and reads the picture. */
void rig_finish(rig *r);
/* A whole frame of what was recorded. */
void rig_draw(rig *r, kiln_pass pass);

/* 0xRRGGBB, in the middle of a quarter of a cell. */
uint32_t rig_color(const rig *r, uint32_t cell, uint32_t shape);
/* The colour that a pipeline draws material 0 in. */
uint32_t rig_sample(rig *r, uint32_t pipeline);

#endif
