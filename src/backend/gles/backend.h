/* The inside of the OpenGL ES back end.
 *
 * A context belongs to one thread, so `compile` only gathers what a program is made from. `prime`
 * hands that to the driver, and the priming draw follows as soon as the link is complete. */
#ifndef KILN_GLES_BACKEND_H
#define KILN_GLES_BACKEND_H

#include "backend/gles/fixed.h"
#include "backend/shared/states.h"
#include "warmup/list.h"
#include "warmup/stored.h"

#include <shaderkiln/state.h>

enum {
    KILN_GLES_MAX_POINTS = 96, /* of one kind */
    KILN_GLES_MAX_NAME = 128,
    KILN_GLES_MAX_FORMATS = 16 /* of program binaries */
};

/* An attribute with what its buffer says about it. It has no padding. */
typedef struct kiln_gles_input {
    uint32_t slot, offset, stride, divisor;
    uint32_t components, type, normalized, integer;
} kiln_gles_input;

/* It has no padding. */
typedef struct kiln_gles_formats {
    uint32_t attachments[KILN_GLES_MAX_COLORS + 1]; /* depth and stencil come last */
    uint32_t samples;
} kiln_gles_formats;

typedef struct kiln_gles_state {
    kiln_state_head head;
    kiln_gles_fixed fixed;
    kiln_gles_formats formats;
    uint32_t topology;
    uint32_t locations; /* bit 1 << location */
    kiln_gles_input inputs[KILN_GLES_MAX_ATTRIBUTES];
    const kiln_gles_group *prime_groups[KILN_MAX_GROUPS];
    bool skip_priming;
    char defines[2048];
} kiln_gles_state;

/* A resource or a member of the push constants, as reflection describes it. */
typedef struct kiln_gles_variable {
    char name[KILN_GLES_MAX_NAME];
    kiln_variable_kind kind;
    GLenum target; /* of a resource, as in kiln_gles_binding; 0 for an image */
    uint32_t set, binding, count;
    kiln_member member; /* without its strings */
} kiln_gles_variable;

/* A uniform that is filled from the push constants. */
typedef struct kiln_gles_uniform {
    GLint location;
    GLenum scalar; /* GL_FLOAT, GL_INT or GL_UNSIGNED_INT */
    uint32_t columns, rows, count;
    uint32_t offset, end, array_stride, column_stride, row_stride;
} kiln_gles_uniform;

/* A program's binary on its way to storage. Its data starts with its format. */
typedef struct kiln_gles_binary {
    kiln_link link;
    kiln_digest key;
    kiln_stored stored;
} kiln_gles_binary;

typedef enum kiln_gles_phase {
    KILN_PROGRAM_GATHERED,
    KILN_PROGRAM_LINKING,
    KILN_PROGRAM_LINKED,
    KILN_PROGRAM_FAILED
} kiln_gles_phase;

/* Shared by the pipelines that have its modules and constants, from when it is linking. */
typedef struct kiln_gles_program_object {
    kiln_map_node node;
    uint32_t references;
    kiln_gles_phase phase;
    GLuint name, shaders[2];
    bool compute, borrowed, unsaved;
    bool colorless;     /* its shader has no fragment stage */
    uint32_t locations; /* of the attributes that it reads */

    char *texts[2];
    kiln_stored binary;
    kiln_gles_variable *variables;
    size_t variable_count, variable_capacity;
    kiln_error failure;

    kiln_gles_uniform *uniforms;
    size_t uniform_count, uniform_capacity;
    GLint base_instance_location;
    /* What its uniforms hold now. */
    uint32_t base_instance;
    uint8_t pushed[KILN_MAX_PUSH_CONSTANT_BYTES];
} kiln_gles_program_object;

/* What a pipeline's handle points to. */
typedef struct kiln_gles_pipeline {
    kiln_gles_program_object *program;
    const kiln_gles_state *state;
    kiln_link link; /* in `linking` or `wrapped` */
    GLsync fence;   /* after its priming draw */
    int64_t spent_us;
    kiln_error *failure;
    bool started, failed;
} kiln_gles_pipeline;

/* Which set, binding and element each binding point or texture unit stands for. */
typedef struct kiln_gles_points {
    uint64_t keys[KILN_GLES_MAX_POINTS];
    uint32_t count, limit;
} kiln_gles_points;

struct kiln_gles {
    /* These do not change. */
    kiln_backend backend;
    kiln_gles_desc desc;
    kiln_gles_calls gl;
    uint64_t renderer; /* a hash of its name */
    GLint binary_formats[KILN_GLES_MAX_FORMATS];

    kiln_states states;
    kiln_mutex mutex; /* guards `unsaved` */
    kiln_link unsaved;

    /* These are the owning thread's. */
    kiln_map programs, targets;
    kiln_link linking, wrapped;
    kiln_gles_points blocks, units;
    GLuint zeros, scratch, indirect; /* buffers, made when first needed */
    GLsizeiptr stand_in_size;
    kiln_gles_stats stats;
    bool lost;
};

static inline kiln_gles_pipeline *kiln_gles_pipeline_at(kiln_handle handle) {
    return (kiln_gles_pipeline *)(uintptr_t)handle;
}

static inline bool kiln_gles_is_buffer(GLenum target) {
    return target == GL_UNIFORM_BUFFER || target == GL_SHADER_STORAGE_BUFFER;
}

/* ---- bindings.c ---- */

/* KILN_NO_SLOT if it has not been given out. */
uint32_t kiln_gles_find_point(const kiln_gles *gles, uint32_t set,
                              const kiln_gles_binding *binding);
/* The binding that one element of a resource stands for. */
kiln_gles_binding kiln_gles_element(const kiln_gles_variable *variable, uint32_t element);
/* Gives a linked program's resources their points, and finds its uniforms. It must be in use. */
bool kiln_gles_apply_bindings(kiln_gles *gles, kiln_gles_program_object *program,
                              kiln_error *error);

/* ---- push_constants.c ---- */

/* Notes where in the push constants each uniform of a linked program lies. */
bool kiln_gles_find_uniforms(kiln_gles *gles, kiln_gles_program_object *program, kiln_error *error);
/* Brings the uniforms of the program in use up to date with `bytes`. */
void kiln_gles_push(const kiln_gles_calls *gl, kiln_gles_program_object *program,
                    const uint8_t *bytes);

/* ---- gather.c ---- */

/* Fills a zeroed program from the pack and from storage. Any thread. */
bool kiln_gles_gather(kiln_gles *gles, const kiln_request *request, const kiln_gles_state *state,
                      kiln_gles_program_object *program, kiln_error *error);

/* ---- program.c ---- */

/* Swaps a gathered program for an equal one that is shared already, or else starts to link it. */
bool kiln_gles_start_link(kiln_gles *gles, kiln_gles_pipeline *pipeline, kiln_error *error);
/* Whether kiln_gles_finish_link would return without waiting for the driver. */
bool kiln_gles_link_is_complete(const kiln_gles *gles, const kiln_gles_program_object *program);
/* May leave the program in use. */
bool kiln_gles_finish_link(kiln_gles *gles, kiln_gles_program_object *program, kiln_error *error);
void kiln_gles_release_program(kiln_gles *gles, kiln_gles_program_object *program);

/* ---- binaries.c ---- */

/* Any thread. Leaves the program without one if none is stored that passes every check. */
bool kiln_gles_load_binary(const kiln_gles *gles, kiln_gles_program_object *program,
                           kiln_error *error);
/* Whether the driver took the program's binary. */
bool kiln_gles_offer_binary(kiln_gles *gles, kiln_gles_program_object *program);
/* Takes a linked program's binary from the driver, for the next save. */
void kiln_gles_keep_binary(kiln_gles *gles, kiln_gles_program_object *program);
bool kiln_gles_save_binaries(void *user, kiln_error *error);
void kiln_gles_drop_binaries(kiln_gles *gles);

/* ---- prime.c ---- */

/* Finishes the link and makes the priming draw, leaving the context's state as it was. */
bool kiln_gles_link_and_prime(kiln_gles *gles, kiln_gles_pipeline *pipeline, kiln_error *error);

/* ---- targets.c ---- */

/* Binds a framebuffer of one pixel for drawing. It may change the renderbuffer binding. */
bool kiln_gles_bind_target(kiln_gles *gles, const kiln_gles_formats *formats, kiln_error *error);
void kiln_gles_release_targets(kiln_gles *gles);

#endif
