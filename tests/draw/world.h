/* A random scene that changes from frame to frame. It is kept twice: in a draw list, and as a plain
 * array that is ordered by qsort and drawn with every bind made. */
#ifndef KILN_TESTS_DRAW_WORLD_H
#define KILN_TESTS_DRAW_WORLD_H

#include "draw/model.h"

#define WORLD_IDS 12 /* of each kind */
#define WORLD_LAYERS 5
#define WORLD_RECORDERS 3
#define WORLD_OBJECTS 60000

typedef struct world_material {
    kiln_material material;
    kiln_group groups[3];
    uint32_t offsets[3], push[4];
    kiln_dynamic dynamic[KILN_DYNAMIC_KIND_COUNT];
} world_material;

typedef struct world_draw {
    kiln_draw draw;
    kiln_draw_id id;     /* if retained */
    uint64_t submission; /* ties go by this */
} world_draw;

typedef struct world {
    uint64_t seed;
    test_heap heap;
    kiln_draw_list *list;
    bool retries; /* a call that ran out of memory is made again */

    uint32_t spread;   /* ids are multiples of this, which makes keys long */
    uint32_t variety;  /* how many of each kind draws choose from */
    bool regular;      /* one layout, and materials and geometries mostly alike in shape */
    uint32_t depths;   /* how they are chosen */
    uint64_t key_mask; /* likewise */
    kiln_order orders[WORLD_LAYERS];
    uint32_t layer_count;

    kiln_draw_pipeline pipelines[WORLD_IDS];
    world_material materials[WORLD_IDS], shared;
    kiln_geometry geometries[WORLD_IDS];
    kiln_buffer_range vertex_buffers[WORLD_IDS][2];
    kiln_mesh meshes[WORLD_IDS];

    world_draw *draws; /* the retained ones, then this frame's immediate ones */
    size_t retained_count, count;
    uint64_t submitted;
} world;

typedef struct world_desc {
    uint64_t seed;
    kiln_instructions instructions;
    uint32_t spread;
    size_t fail_at; /* as in test_heap */
} world_desc;

world *world_create(const world_desc *desc);
/* Checks that nothing leaked, and returns the number of allocations. */
size_t world_destroy(world *scene);

void world_add(world *scene, size_t count);
/* Updates, moves, removes or adds to the retained draws, `count` times. */
void world_stir(world *scene, size_t count);
/* Replaces one pipeline, material, geometry or mesh. */
void world_redefine(world *scene);
/* Records `count` immediate draws in place of the last frame's, and sorts. */
void world_frame(world *scene, size_t count);

/* Encodes with random options, and fails unless every draw sees what it would have naively. */
void world_check(world *scene);

#endif
