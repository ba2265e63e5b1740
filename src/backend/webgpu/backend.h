/* The inside of the WebGPU back end. */
#ifndef KILN_WEBGPU_BACKEND_H
#define KILN_WEBGPU_BACKEND_H

#include "backend/shared/states.h"
#include "warmup/list.h"

#include <shaderkiln/webgpu.h>

enum {
    KILN_WEBGPU_MAX_ENTRIES = 96,
    KILN_WEBGPU_MAX_ATTRIBUTES = 32,
    KILN_WEBGPU_MAX_CONSTANTS = 32,
    KILN_WEBGPU_MAX_COLORS = 8
};

/* A pipeline layout, as a description that can be made on any device. */
typedef struct kiln_webgpu_layout {
    uint32_t group_count;
    uint32_t starts[KILN_MAX_GROUPS + 1]; /* of each group in `entries`, and the end of the last */
    WGPUBindGroupLayoutEntry entries[KILN_WEBGPU_MAX_ENTRIES];
} kiln_webgpu_layout;

/* Its structs' pointers are all NULL: what they point to lies beside them. */
typedef struct kiln_webgpu_state {
    kiln_state_head head;
    kiln_webgpu_layout layout;
    uint32_t constant_count, buffer_count, target_count;
    struct {
        char key[64];
        double value;
    } constants[KILN_WEBGPU_MAX_CONSTANTS];
    WGPUVertexBufferLayout buffers[KILN_MAX_VERTEX_BUFFERS];
    WGPUVertexAttribute attributes[KILN_WEBGPU_MAX_ATTRIBUTES];
    WGPUPrimitiveState primitive;
    WGPUDepthStencilState depth_stencil; /* with no format if there is none */
    WGPUMultisampleState multisample;
    WGPUColorTargetState targets[KILN_WEBGPU_MAX_COLORS];
    WGPUBlendState blends[KILN_WEBGPU_MAX_COLORS]; /* zeroed where there is none */
    kiln_handle prime_groups[KILN_MAX_GROUPS];
    bool skip_priming;
} kiln_webgpu_state;

typedef struct kiln_webgpu_stage {
    char *text; /* NULL if the stage before has the same */
    size_t size;
    char entry[128];
    uint32_t constants; /* bit 1 << index of the state's that it declares */
} kiln_webgpu_stage;

typedef enum kiln_webgpu_step {
    KILN_STEP_CREATE,
    KILN_STEP_RECORD,
    KILN_STEP_SUBMIT,
    KILN_STEP_DONE
} kiln_webgpu_step;

/* What a pipeline needs until it is warm. */
typedef struct kiln_webgpu_work {
    uint32_t stage_count;
    kiln_webgpu_stage stages[2];
    kiln_webgpu_layout layout;
    uint32_t largest_block;
    char label[128];

    kiln_webgpu_step next;
    WGPUCommandBuffer commands;
    kiln_thread_id thread; /* that rehearses it */

    /* Callbacks write these, under the mutex. */
    uint32_t awaited;
    int64_t submitted_us, took_us;
    kiln_error failure;
} kiln_webgpu_work;

/* The object behind a kiln_compiled. */
typedef struct kiln_webgpu_object {
    kiln_webgpu *webgpu;
    kiln_link link; /* in `rehearsing` or `abandoned` */
    const kiln_webgpu_state *state;
    bool compute;
    void *pipeline; /* of whichever kind */
    kiln_webgpu_work *work;
} kiln_webgpu_object;

struct kiln_webgpu {
    /* These do not change. */
    kiln_backend backend;
    kiln_webgpu_desc desc;
    WGPUQueue queue;
    WGPUDevice understudy; /* where pipelines are tried first, unless creation is asynchronous */

    kiln_states states;

    /* The mutex guards these. */
    kiln_mutex mutex;
    kiln_condition answered;
    kiln_link rehearsing;
    kiln_link abandoned; /* objects that were released with callbacks still to come */
    int64_t finished_us; /* when the last priming draw did */
    kiln_webgpu_stats stats;
    bool lost;
};

static inline WGPUStringView kiln_webgpu_view(const char *text) {
    return (WGPUStringView){text, WGPU_STRLEN};
}

static inline bool kiln_webgpu_has_depth(WGPUTextureFormat format) {
    return format >= WGPUTextureFormat_Depth16Unorm &&
           format <= WGPUTextureFormat_Depth32FloatStencil8;
}

/* ---- answers.c: what comes back from the implementation ---- */

size_t kiln_webgpu_length(WGPUStringView text);

/* Counts one more callback to wait for. */
void kiln_webgpu_expect(kiln_webgpu_object *object);
/* Counts it off, with the message of a failure unless `code` is KILN_OK. The first failure stays,
 * unless a later one `explains` it. */
void kiln_webgpu_answer(kiln_webgpu_object *object, kiln_code code, WGPUStringView message,
                        bool explains);

/* Errors on the host's device between these two become the object's failure. */
void kiln_webgpu_open_scopes(const kiln_webgpu_object *object);
void kiln_webgpu_close_scopes(kiln_webgpu_object *object);

/* Lets callbacks come, after sleeping for a moment of at most `timeout_us`. */
void kiln_webgpu_listen(kiln_webgpu *webgpu, int64_t timeout_us);

/* ---- gather.c ---- */

/* Fills the object's work from the pack. */
bool kiln_webgpu_gather(kiln_webgpu_object *object, const kiln_request *request, kiln_error *error);

/* ---- create.c ---- */

/* Gives the pipeline, valid or not; or if `asynchronous`, NULL, and the object gets it later. */
void *kiln_webgpu_make(kiln_webgpu_object *object, WGPUDevice device, bool asynchronous);
void kiln_webgpu_release_pipeline(const kiln_webgpu_object *object, void *pipeline);

/* ---- understudy.c ---- */

bool kiln_webgpu_hire_understudy(kiln_webgpu *webgpu, kiln_error *error);
/* Whether the pipeline can be made without an error; if not, that is the object's failure. */
bool kiln_webgpu_rehearse(kiln_webgpu_object *object);

/* ---- prime.c ---- */

void kiln_webgpu_record_priming(kiln_webgpu_object *object);
void kiln_webgpu_submit_priming(kiln_webgpu_object *object);

#endif
