/* The back end for OpenGL ES 3 and WebGL2, in the library shaderkiln_gles: warm-up, and what it
 * shares with the encoder in gles_encoder.h.
 *
 *     gles = kiln_gles_create(&(kiln_gles_desc){.get_proc_address = eglGetProcAddress}, &error);
 *     kiln_gles_add_state(gles, &(kiln_gles_state_desc){.color_formats = {GL_RGBA8}}, &state,
 *                         &error);
 *     warmup = kiln_warmup_create(&(kiln_warmup_desc){.backend = kiln_gles_backend(gles)},
 *                                 &error);
 *
 * A pipeline is a program together with a render state, since drivers compile again for each.
 * Enumerations are GL's own values, but this header includes no GL header.
 *
 * It serves one context and one warm-up. The context must be current on the warm-up's owning thread
 * during every call of the owner's, and during each call here that does not say "any thread".
 * Workers only decode and read storage, and need no context. Warming leaves the context's state as
 * it found it. */
#ifndef SHADERKILN_GLES_H
#define SHADERKILN_GLES_H

#include "backend.h"
#include "encoder.h"

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_GLES_MAX_COLORS 8
#define KILN_GLES_MAX_ATTRIBUTES 16 /* and vertex buffers */

/* ---- The back end ---- */

typedef struct kiln_gles kiln_gles;

/* What is used where the context offers it. Pictures are the same without. */
typedef enum kiln_gles_feature {
    KILN_GLES_PARALLEL_COMPILE = 1 << 0, /* KHR_parallel_shader_compile */
    KILN_GLES_BINARIES = 1 << 1,         /* program binaries, if there is storage */
    KILN_GLES_BASE_VERTEX = 1 << 2,      /* ES 3.2, or draw_elements_base_vertex */
    KILN_GLES_BASE_INSTANCE = 1 << 3,    /* EXT_base_instance; needs the one above */
    KILN_GLES_MULTI_DRAW = 1 << 4        /* EXT_multi_draw_indirect; needs the one above */
} kiln_gles_feature;

typedef void (*kiln_gles_function)(void);

typedef struct kiln_gles_desc {
    /* Must find core functions too, as eglGetProcAddress does since EGL 1.5. */
    kiln_gles_function (*get_proc_address)(const char *name);
    /* For a platform that tells of a lost context in its own way, as WebGL does. May be NULL. */
    bool (*is_lost)(void *user);
    void *user;

    uint32_t without;     /* kiln_gles_feature bits to leave unused */
    kiln_storage storage; /* for program binaries and learned costs; the folder's text is copied */
    kiln_allocator allocator;
} kiln_gles_desc;

KILN_API kiln_gles *kiln_gles_create(const kiln_gles_desc *desc, kiln_error *error);

/* After the warm-up is destroyed or detached. Saves binaries that are still unsaved. Accepts NULL.
 */
KILN_API void kiln_gles_destroy(kiln_gles *gles);

KILN_API const kiln_backend *kiln_gles_backend(const kiln_gles *gles); /* any thread */

/* Says that the context is lost or destroyed; none need be current. No GL call follows, so nothing
 * in a new context is deleted by an old name. Then detach the warm-up, destroy this back end and
 * attach a new one. A reset that the driver reports during warm-up has the same effect. */
KILN_API void kiln_gles_lose(kiln_gles *gles);

typedef struct kiln_gles_stats {
    uint32_t features;            /* kiln_gles_feature bits in use */
    uint32_t pipelines, programs; /* alive now; pipelines that differ only in state share one */
    uint64_t compiles;            /* programs linked from source so far */
    uint64_t binary_hits;         /* programs that came from a stored binary */
    uint64_t binaries_refused;    /* by the driver, so that the source was compiled */
    uint64_t primed;
} kiln_gles_stats;

KILN_API kiln_gles_stats kiln_gles_describe(const kiln_gles *gles);

/* ---- Bindings ---- */

/* A buffer or a texture, at the binding that the shader's source gave it. */
typedef struct kiln_gles_binding {
    uint32_t binding;
    uint32_t target; /* GL_UNIFORM_BUFFER, GL_SHADER_STORAGE_BUFFER, GL_TEXTURE_2D and so on */
    uint32_t object;
    uint32_t sampler;      /* a sampler object, or 0 for the texture's own parameters */
    uint32_t offset, size; /* of a buffer; both 0 for all of it */
    uint32_t element;      /* in an array of blocks or samplers */
    bool dynamic;          /* the group's next dynamic offset is added to `offset` */
} kiln_gles_binding;

/* What a kiln_group's handle points to; the group's slot is the shader's set. It is the host's own
 * memory, and is read whenever a draw that names it is submitted. */
typedef struct kiln_gles_group {
    const kiln_gles_binding *bindings;
    uint32_t count;
} kiln_gles_group;

#define KILN_GLES_GROUP(pointer) ((kiln_handle)(uintptr_t)(const kiln_gles_group *)(pointer))

/* For binding by hand: the binding point or texture unit that all programs use for `binding` of
 * `set`. Only its `binding`, `target` and `element` are read. Points are given out as they are
 * first needed, so this fails once the context has no more. A storage buffer's is its binding. */
KILN_API bool kiln_gles_binding_point(kiln_gles *gles, uint32_t set,
                                      const kiln_gles_binding *binding, uint32_t *point,
                                      kiln_error *error);

/* ---- Render states ---- */

typedef struct kiln_gles_vertex_buffer {
    uint32_t stride; /* not 0 */
    bool per_instance;
} kiln_gles_vertex_buffer;

typedef struct kiln_gles_attribute {
    uint32_t location;
    uint32_t slot, offset; /* which vertex buffer, and where in its elements */
    uint32_t components;   /* 1 to 4 */
    uint32_t type;         /* default GL_FLOAT */
    bool normalized;
    bool integer; /* the shader reads it as int or uint */
} kiln_gles_attribute;

typedef struct kiln_gles_blend {
    uint32_t source_color, destination_color, source_alpha, destination_alpha;
    uint32_t color_equation, alpha_equation; /* default GL_FUNC_ADD */
} kiln_gles_blend;

/* Every member is taken as it is, as GL_ZERO is 0. */
typedef struct kiln_gles_stencil {
    uint32_t compare, read_mask, write_mask;
    uint32_t fail, depth_fail, pass;
} kiln_gles_stencil;

typedef struct kiln_gles_constant {
    uint32_t id;
    const char *value; /* a GLSL literal: "3", "3u", "0.5" or "true" */
} kiln_gles_constant;

/* All that makes a pipeline besides its shaders; a compute program reads only the constants.
 * Everything is copied, except what the handles of `prime_groups` point to. */
typedef struct kiln_gles_state_desc {
    const char *name; /* for messages and for remembering costs; at most 63 bytes are kept */
    const kiln_gles_constant *constants; /* specialization constants, up to 32 */
    uint32_t constant_count;

    /* The sized formats of the framebuffer that it will draw into, be it the window's. */
    uint32_t color_formats[KILN_GLES_MAX_COLORS];
    uint32_t depth_stencil_format;
    uint32_t samples; /* 0 or 1 without multisampling */

    const kiln_gles_vertex_buffer *vertex_buffers; /* for slots 0, 1, ... */
    uint32_t vertex_buffer_count;
    const kiln_gles_attribute *attributes; /* a variant may leave some unread */
    uint32_t attribute_count;

    uint32_t topology; /* default GL_TRIANGLES */
    bool points;       /* in place of `topology`, since GL_POINTS is 0 */
    bool primitive_restart;
    uint32_t cull_mode; /* 0 for none */
    bool clockwise;     /* front faces are */

    uint32_t depth_compare; /* with a depth format: default GL_LESS */
    bool no_depth_write;
    float depth_bias_constant, depth_bias_slope;
    const kiln_gles_stencil *stencil_front, *stencil_back; /* NULL: no test; as the front */

    const kiln_gles_blend *blend; /* NULL for none */
    uint8_t masked_channels;      /* not written: 1 red, 2 green, 4 blue, 8 alpha */
    bool alpha_to_coverage;

    bool skip_priming;
    /* Uniform buffers and textures for the priming draw, in up to 8 groups; any dynamic offset is
     * 0. What they leave out gets a stand-in. llvmpipe also compiles for each texture's format and
     * sampler, so give typical ones. They must last while items with this state warm. */
    const kiln_group *prime_groups;
    uint32_t prime_group_count;
} kiln_gles_state_desc;

/* Gives the number for kiln_item.state. Descriptions that differ only in name get the same one. Any
 * thread. */
KILN_API bool kiln_gles_add_state(kiln_gles *gles, const kiln_gles_state_desc *desc,
                                  uint32_t *state, kiln_error *error);

/* ---- Pipelines ---- */

/* A resolved pipeline's program, or 0; for glUseProgram before a dispatch, say. Any thread. */
KILN_API uint32_t kiln_gles_program(kiln_pipeline pipeline);

/* Makes a pipeline of a program that the host has linked, to be a fallback or to draw without
 * warm-up. The host sets its uniforms, with kiln_gles_binding_point, and deletes it. The pipeline
 * lasts as long as the back end. */
KILN_API bool kiln_gles_wrap(kiln_gles *gles, uint32_t program, uint32_t state,
                             kiln_pipeline *pipeline, kiln_error *error);

#ifdef __cplusplus
}
#endif
#endif
