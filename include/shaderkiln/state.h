/* The state cache: it drops the binds that would change nothing.
 *
 * Put it in front of an encoder, and it makes the calls that are needed:
 *
 *     kiln_state_begin(state, &encoder);
 *     kiln_state_set_pipeline(state, &pipeline);
 *
 * Or wrap it around the calls that you already make:
 *
 *     kiln_state_begin(state, NULL);
 *     if (kiln_state_set_pipeline(state, &pipeline))
 *         vkCmdBindPipeline(...);
 *
 * Either way, every draw sees the state that it would have seen with every bind made. Values are
 * compared whole, never by hash. A cache follows one command buffer, on one thread at a time. */
#ifndef SHADERKILN_STATE_H
#define SHADERKILN_STATE_H

#include "encoder.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What the cache has room to remember. A set that passes one of these is always applied. */
#define KILN_MAX_GROUPS 8
#define KILN_MAX_DYNAMIC_OFFSETS 8 /* of one group */
#define KILN_MAX_VERTEX_BUFFERS 16
#define KILN_MAX_PUSH_CONSTANT_BYTES 256

typedef enum kiln_state_kind {
    KILN_STATE_PIPELINE,
    KILN_STATE_GROUP,
    KILN_STATE_VERTEX_BUFFER,
    KILN_STATE_INDEX_BUFFER,
    KILN_STATE_PUSH_CONSTANTS,
    KILN_STATE_DYNAMIC,
    KILN_STATE_KIND_COUNT
} kiln_state_kind;

/* "pipeline", "vertex buffer" and so on; NULL for a value out of range. */
KILN_API const char *kiln_state_kind_name(kiln_state_kind kind);

typedef struct kiln_state kiln_state;

/* Makes the cache's one allocation, of about 3 KB. `allocator` may be NULL. */
KILN_API kiln_state *kiln_state_create(const kiln_allocator *allocator, kiln_error *error);
KILN_API void kiln_state_destroy(kiln_state *state); /* accepts NULL */

/* Starts a pass, a command buffer or a bundle, with nothing known. The encoder is copied. It may be
 * NULL, and so may any of its functions: the caller then makes that call when told to. */
KILN_API void kiln_state_begin(kiln_state *state, const kiln_encoder *encoder);

/* Forgets everything, so that the next set of each kind applies. Call it after executing secondary
 * command buffers or bundles, and after binding anything behind the cache's back. */
KILN_API void kiln_state_invalidate(kiln_state *state);

/* Forgets one kind, for when you know what was touched. Binding a pipeline or using another layout
 * disturbs other kinds as well: invalidate everything after those. */
KILN_API void kiln_state_invalidate_kind(kiln_state *state, kiln_state_kind kind);

/* Forgets every binding of a pipeline, layout, group or buffer. Call it when one is destroyed in
 * the middle of a pass, since the next object may get the same handle. */
KILN_API void kiln_state_forget(kiln_state *state, kiln_handle handle);

/* Each returns true if the set applied, and false if it was skipped. */
KILN_API bool kiln_state_set_pipeline(kiln_state *state, const kiln_pipeline_binding *pipeline);
KILN_API bool kiln_state_set_group(kiln_state *state, const kiln_layout *layout,
                                   const kiln_group *group);
KILN_API bool kiln_state_set_vertex_buffer(kiln_state *state, uint32_t slot,
                                           const kiln_buffer_range *range);
KILN_API bool kiln_state_set_index_buffer(kiln_state *state, const kiln_buffer_range *range,
                                          kiln_index_format format);
KILN_API bool kiln_state_set_push_constants(kiln_state *state, const kiln_layout *layout,
                                            const kiln_push_constants *push);
KILN_API bool kiln_state_set_dynamic(kiln_state *state, const kiln_dynamic *dynamic);

/* Indexed by kiln_state_kind. */
typedef struct kiln_state_counts {
    uint64_t applied[KILN_STATE_KIND_COUNT];
    uint64_t skipped[KILN_STATE_KIND_COUNT];
} kiln_state_counts;

/* Returns the counts since the last call, across passes, and starts them again from 0. */
KILN_API kiln_state_counts kiln_state_take_counts(kiln_state *state);

#ifdef __cplusplus
}
#endif
#endif
