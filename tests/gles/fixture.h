/* The conformance rig on OpenGL ES, with more shaders and a tap between the back end and GL. */
#ifndef KILN_TESTS_GLES_FIXTURE_H
#define KILN_TESTS_GLES_FIXTURE_H

#include "conformance/rig.h"
#include "portable/gles.h"

/* What the driver cannot be made to do, and what it was last asked to draw. */
typedef struct gl_tap {
    bool links_are_slow; /* none is complete */
    bool refuses_binaries;
    bool is_reset;
    const char *version; /* NULL for the real one */
    const char *missing; /* a function that the loader lacks */
    bool multi_draws;    /* offers EXT_multi_draw_indirect, made of single indirect draws */
    void (*on_draw)(void);

    uint32_t draws, link_queries, binaries_offered, deletions, multi_drawn;
    bool blended, depth_tested;
    GLboolean channels[4];
    GLint red_bits, samples;
} gl_tap;

extern gl_tap tap;
extern host_pack extras; /* from shaders/ */

int fixture_open(void **state);
int fixture_close(void **state);
#define GLES_TEST(name) cmocka_unit_test_setup_teardown(name, fixture_open, fixture_close)

static inline gpu_gles *host_of(const rig *r) {
    return (gpu_gles *)r->g;
}

static inline kiln_gles_stats stats_of(const rig *r) {
    return kiln_gles_describe(host_of(r)->backend);
}

/* One of the extra shaders, drawing into the rig's formats unless `desc` has its own. */
kiln_item fixture_item(rig *r, const char *shader, kiln_gles_state_desc desc);
kiln_pipeline fixture_warm(rig *r, const char *shader, kiln_gles_state_desc desc);

/* Draws the triangle that covers the picture, with what `material` binds, in the open pass. */
void fixture_cover(rig *r, kiln_pipeline pipeline, const kiln_material *material);
/* The same in a frame of its own. Gives the colour. */
uint32_t fixture_draw(rig *r, kiln_pipeline pipeline, const kiln_material *material);

int run_context_tests(void);
int run_drawing_tests(void);
int run_fault_tests(void);
int run_program_tests(void);

#endif
