/* A draw list with plain tables, drawn into the model. */
#ifndef KILN_TESTS_DRAW_RIG_H
#define KILN_TESTS_DRAW_RIG_H

#include "draw/model.h"

#define RIG_LAYER_COUNT 5 /* layer i is in kiln_order i */

typedef struct rig_desc {
    uint32_t ids;     /* pipelines, materials and meshes of each; default 4 */
    bool own_buffers; /* a geometry for each mesh, not one for all */
    uint32_t recorders;
    uint32_t capacity; /* the most draws in a frame; default 64 */
} rig_desc;

typedef struct rig {
    test_heap heap;
    kiln_draw_list *list;
    kiln_state *state;
    model api;
    kiln_instance_buffer buffer;
    kiln_instances instances;
    kiln_indirect indirect;
    kiln_draw_stats stats;
    kiln_pass pass; /* with all of the above */
    kiln_error error;
} rig;

rig *rig_create(const rig_desc *desc);
void rig_destroy(rig *r); /* checks that nothing leaked */

/* Clears, records on recorder 0, and sorts. */
void rig_record(rig *r, const kiln_draw *draws, size_t count);
/* Encodes `pass` as a new frame. */
bool rig_encode(rig *r);

/* Encodes, and checks that these objects were drawn in this order. */
void rig_expect(rig *r, const uint32_t *objects, size_t count);
#define EXPECT_OBJECTS(r, ...)                                                                     \
    rig_expect(r, (const uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__}) / 4)

#define COUNT(array) (sizeof(array) / sizeof *(array))

#endif
