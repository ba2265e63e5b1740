/* The words that drawing is described in, and the narrow table that turns them into API calls.
 *
 * vulkan_encoder.h fills the table for Vulkan. To use another API, or an engine's own command
 * buffer, fill it yourself: each function stands for one API call and holds no policy. */
#ifndef SHADERKILN_ENCODER_H
#define SHADERKILN_ENCODER_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An object of the host's, such as a Vulkan handle, a pointer or a GL name. It is only compared and
 * handed back. */
typedef uint64_t kiln_handle;

/* ---- Pipelines ---- */

/* Each has its own pipeline and groups. On an API with one current program, use GRAPHICS alone. */
typedef enum kiln_bind_point {
    KILN_BIND_GRAPHICS,
    KILN_BIND_COMPUTE,
    KILN_BIND_RAY_TRACING,
    KILN_BIND_POINT_COUNT
} kiln_bind_point;

/* A pipeline layout. Changing to another one forgets all groups and push constants, which is always
 * safe. To keep some, give layouts the same `family`: that promises that their push-constant ranges
 * are identical, and so are the layouts of their first `shared_groups` groups.
 *
 * Leave it zeroed on an API whose bindings outlive a change of pipeline. */
typedef struct kiln_layout {
    kiln_handle handle;
    uint32_t family; /* 0 for none */
    uint16_t shared_groups;
    uint16_t bind_point; /* kiln_bind_point */
} kiln_layout;

/* Each names the member of kiln_dynamic that holds its value. */
typedef enum kiln_dynamic_kind {
    KILN_DYNAMIC_VIEWPORT,             /* viewport */
    KILN_DYNAMIC_SCISSOR,              /* scissor */
    KILN_DYNAMIC_BLEND_CONSTANTS,      /* blend_constants */
    KILN_DYNAMIC_DEPTH_BIAS,           /* depth_bias */
    KILN_DYNAMIC_LINE_WIDTH,           /* line_width */
    KILN_DYNAMIC_STENCIL_REFERENCE,    /* number, for both faces */
    KILN_DYNAMIC_STENCIL_COMPARE_MASK, /* number, for both faces */
    KILN_DYNAMIC_STENCIL_WRITE_MASK,   /* number, for both faces */
    KILN_DYNAMIC_FRONT_FACE,           /* number: 0 counter-clockwise, 1 clockwise */
    KILN_DYNAMIC_CULL_MODE,            /* number: the API's own value */
    KILN_DYNAMIC_TOPOLOGY,             /* number: the API's own value */
    KILN_DYNAMIC_DEPTH_TEST,           /* number: 0 or 1 */
    KILN_DYNAMIC_DEPTH_WRITE,          /* number: 0 or 1 */
    KILN_DYNAMIC_DEPTH_COMPARE,        /* number: the API's own value */
    KILN_DYNAMIC_KIND_COUNT
} kiln_dynamic_kind;

/* KILN_DYNAMIC_BIT(VIEWPORT) | KILN_DYNAMIC_BIT(SCISSOR), and so on. */
#define KILN_DYNAMIC_BIT(kind) (1u << KILN_DYNAMIC_##kind)

typedef struct kiln_pipeline_binding {
    kiln_handle handle;
    kiln_layout layout;
    /* KILN_DYNAMIC_BIT of each state that it leaves to commands. Binding it forgets the others, so
     * 0 is always safe. */
    uint32_t dynamic;
} kiln_pipeline_binding;

/* ---- Bindings ---- */

/* A bind group, or descriptor set, at a slot. */
typedef struct kiln_group {
    kiln_handle handle;
    uint32_t slot;
    uint32_t offset_count;
    const uint32_t *offsets; /* dynamic offsets */
} kiln_group;

typedef struct kiln_buffer_range {
    kiln_handle handle;
    uint64_t offset;
    uint64_t size; /* 0 for the rest of the buffer */
} kiln_buffer_range;

typedef enum kiln_index_format {
    KILN_INDEX_NONE,
    KILN_INDEX_UINT16,
    KILN_INDEX_UINT32
} kiln_index_format;

typedef struct kiln_push_constants {
    const void *data;
    uint32_t offset, size; /* bytes, in multiples of 4 */
    uint32_t stages;       /* the API's own flags */
} kiln_push_constants;

typedef struct kiln_viewport {
    float x, y, width, height, min_depth, max_depth;
} kiln_viewport;

typedef struct kiln_scissor {
    int32_t x, y;
    uint32_t width, height;
} kiln_scissor;

typedef struct kiln_depth_bias {
    float constant, clamp, slope;
} kiln_depth_bias;

/* One piece of dynamic state. Values are compared bit for bit. */
typedef struct kiln_dynamic {
    kiln_dynamic_kind kind;
    union {
        kiln_viewport viewport;
        kiln_scissor scissor;
        float blend_constants[4];
        kiln_depth_bias depth_bias;
        float line_width;
        uint32_t number;
    };
} kiln_dynamic;

/* ---- Draws ---- */

/* One draw, laid out as Vulkan, WebGPU and OpenGL read it from an indirect buffer. */
typedef struct kiln_indexed_command {
    uint32_t index_count, instance_count, first_index;
    int32_t base_vertex;
    uint32_t first_instance;
} kiln_indexed_command;

typedef struct kiln_plain_command {
    uint32_t vertex_count, instance_count, first_vertex, first_instance;
} kiln_plain_command;

/* Commands of both kinds lie sizeof(kiln_command), 20 bytes, apart. */
typedef union kiln_command {
    kiln_indexed_command indexed;
    kiln_plain_command plain;
} kiln_command;

/* Every function gets `user` first. Pointers that it is passed last only for the call. */
typedef struct kiln_encoder {
    void *user;

    void (*bind_pipeline)(void *user, const kiln_pipeline_binding *pipeline);
    void (*bind_group)(void *user, const kiln_layout *layout, const kiln_group *group);
    void (*bind_vertex_buffer)(void *user, uint32_t slot, const kiln_buffer_range *range);
    void (*bind_index_buffer)(void *user, const kiln_buffer_range *range, kiln_index_format format);
    void (*push_constants)(void *user, const kiln_layout *layout, const kiln_push_constants *push);
    void (*set_dynamic)(void *user, const kiln_dynamic *dynamic);

    void (*draw)(void *user, const kiln_command *command, bool indexed);
    /* Draws `count` commands that start `offset` bytes into `buffer`. */
    void (*multi_draw)(void *user, kiln_handle buffer, uint64_t offset, uint32_t count,
                       bool indexed);

    /* The largest `count` that multi_draw takes. Below 2, it is never called. */
    uint32_t max_multi_draw;
    /* Whether commands in an indirect buffer may have a first instance other than 0. */
    bool indirect_first_instance;
} kiln_encoder;

#ifdef __cplusplus
}
#endif
#endif
