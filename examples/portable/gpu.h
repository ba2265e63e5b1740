/* A small renderer over Vulkan, WebGPU and OpenGL ES, so that the demo, the conformance suite and
 * the benchmark exist once. It is the part that shaderkiln leaves to its user, and each of its
 * three files shows how a host adopts one back end.
 *
 * Pictures are RGBA rows from the top, and clip space is Vulkan's, but for two things that shaders
 * see to: WGSL negates y, and OpenGL ES has depths from -1. A failure exits, unless the call takes
 * a kiln_error. */
#ifndef KILN_EXAMPLES_GPU_H
#define KILN_EXAMPLES_GPU_H

#include "common/kiln.h"

#include <shaderkiln/draw.h>

enum {
    GPU_GROUPS = 2,
    GPU_BINDINGS = 4 /* in each; WGSL has a picture's sampler at its binding plus this */
};

typedef enum gpu_kind {
    GPU_UNUSED,
    GPU_UNIFORMS,
    GPU_DYNAMIC_UNIFORMS,
    GPU_PICTURE, /* filtered */
    GPU_TEXELS   /* not filtered, so it may hold depths */
} gpu_kind;

typedef struct gpu_desc {
    host_desc host;                            /* `validation` and `cold` count on every API */
    gpu_kind layout[GPU_GROUPS][GPU_BINDINGS]; /* of every pipeline */
} gpu_desc;

typedef enum gpu_use {
    GPU_FOR_VERTICES,
    GPU_FOR_INDICES,
    GPU_FOR_UNIFORMS,
    GPU_FOR_COMMANDS
} gpu_use;

typedef struct gpu_buffer {
    kiln_handle handle;
    uint8_t *memory; /* to write and then upload; NULL for a buffer that was made from data */
    size_t size;
    gpu_use use;
} gpu_buffer;

typedef struct gpu_target {
    uint32_t width, height;
    kiln_handle color, depth; /* as textures */
} gpu_target;

typedef struct gpu_binding {
    kiln_handle handle; /* a buffer or a texture */
    uint32_t size;      /* of a buffer's range */
} gpu_binding;

typedef struct gpu_attribute {
    uint32_t location, slot, offset;
    uint32_t floats; /* 0 for one uint32_t */
} gpu_attribute;

typedef enum gpu_depth {
    GPU_NO_DEPTH,
    GPU_NEARER,    /* passes and writes */
    GPU_NOT_BEHIND /* passes, and writes nothing */
} gpu_depth;

typedef struct gpu_state {
    const char *name;
    uint32_t strides[2]; /* of vertices in slot 0, and instances in slot 1 */
    const gpu_attribute *attributes;
    uint32_t attribute_count;
    gpu_depth depth;
    bool blend; /* by the source's alpha, which is not stored */
    bool cull, clockwise;
    float constant; /* number 0 */
    bool skip_priming;
    kiln_handle prime_groups[GPU_GROUPS]; /* one for each group of the layout */
} gpu_state;

typedef struct gpu_warming {
    kiln_storage storage;
    kiln_allocator allocator;
    bool whole; /* no drafts */
} gpu_warming;

typedef struct gpu_device gpu_device;

/* The first member of whatever an API keeps for a resource. */
typedef struct gpu_object {
    struct gpu_object *next;
    void (*destroy)(gpu_device *g, void *object);
} gpu_object;

typedef struct gpu_api {
    const char *name;
    kiln_target target;
    gpu_device *(*open)(const gpu_desc *desc);
    unsigned (*close)(gpu_device *g);

    /* shaderkiln's back end, one at a time. */
    const kiln_backend *(*start)(gpu_device *g, const gpu_warming *warming, kiln_error *error);
    bool (*add_state)(gpu_device *g, const gpu_state *desc, uint32_t *state, kiln_error *error);
    void (*stop)(gpu_device *g);

    /* Resources last until the end. `data` may be NULL, for a buffer with memory. */
    gpu_buffer (*buffer)(gpu_device *g, gpu_use use, size_t size, const void *data);
    void (*upload)(gpu_device *g, const gpu_buffer *buffer, size_t offset, size_t size);
    kiln_handle (*texture)(gpu_device *g, const uint8_t *rgba, uint32_t width, uint32_t height);
    const gpu_target *(*target_of)(gpu_device *g, uint32_t width, uint32_t height);
    kiln_handle (*group)(gpu_device *g, uint32_t slot, const gpu_binding bindings[GPU_BINDINGS]);

    /* A pass with depth starts black, and one without keeps the picture. It begins `state`. What it
     * reads must be uploaded before it ends, and may not change until after `wait`. */
    void (*begin_pass)(gpu_device *g, const gpu_target *target, bool depth);
    void (*end_pass)(gpu_device *g);
    void (*submit)(gpu_device *g);
    void (*wait)(gpu_device *g);
    const uint8_t *(*read)(gpu_device *g, const gpu_target *target); /* valid until the next read */
} gpu_api;

/* The first member of each API's own struct. */
struct gpu_device {
    const gpu_api *api;
    gpu_desc desc;
    char device[256];
    kiln_state *state;
    uint32_t group_count; /* of the layout */
    kiln_handle layout;   /* for kiln_layout */
    gpu_object *objects;
};

/* GPU_CALL(g, upload, buffer, 0, size), and GPU_DO(g, submit) for calls with no more arguments. */
#define GPU_CALL(g, call, ...) (g)->api->call(g, __VA_ARGS__)
#define GPU_DO(g, call) (g)->api->call(g)

/* "vulkan", "webgpu" or "gles"; NULL for another name. */
const gpu_api *gpu_find(const char *name);

/* Returns how many errors and validation messages there were; each has been printed. */
unsigned gpu_close(gpu_device *g);

/* Encodes part of the open pass, and uploads the instance data that it adds to `instances`. */
void gpu_encode(gpu_device *g, const kiln_draw_list *list, const kiln_pass *pass,
                const gpu_buffer *instances);

/* Opens `stem`.pack, or for WebGPU `stem`-wgsl.pack. */
host_pack gpu_pack_open(const gpu_device *g, const char *stem);

/* ---- For the three files ---- */

extern const gpu_api gpu_vulkan_api, gpu_webgpu_api, gpu_gles_api;

/* The table, from functions that each file names alike. */
#define GPU_API(name, target)                                                                      \
    {                                                                                              \
        name, target, open_device, close_device, start, add_state, stop, create_buffer, upload,    \
            create_texture, create_target, create_group, begin_pass, end_pass, submit,             \
            wait_for_device, read_target                                                           \
    }

/* These give zeroed memory, which gpu_close frees. */
void *gpu_create(const gpu_api *api, const gpu_desc *desc, size_t size);
void *gpu_keep(gpu_device *g, size_t size, void (*destroy)(gpu_device *g, void *object));
void *gpu_keep_bytes(gpu_device *g, size_t size);

/* Fills `groups` from a state's prime_groups, and returns how many there are. */
uint32_t gpu_prime_groups(const gpu_state *state, kiln_group groups[GPU_GROUPS]);

#endif
