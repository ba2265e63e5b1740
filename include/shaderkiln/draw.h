/* The draw list: record draws in any order, and it sorts, batches and filters them.
 *
 *     once:        list = kiln_draw_list_create(NULL, &error);
 *                  kiln_draw_list_set_pipeline, _material, _geometry and _mesh
 *     each frame:  kiln_draw_list_clear(list);
 *                  kiln_record(kiln_draw_list_recorder(list, 0), draws, count, &error);
 *                  kiln_draw_list_sort(list, &error);
 *     each pass:   kiln_state_begin(state, &encoder);
 *                  kiln_draw_list_encode(list, state, &pass, &error);
 *
 * Threads. Different recorders may record at once, and any number of threads may make the calls
 * that take a const list at once. Every other call needs the list to itself.
 *
 * Memory. A draw takes about 40 bytes if it is immediate and 48 if it is retained, and under 64
 * even with a key and among removed draws. A list adds 100 KB, its tables, and 8 KB for each layer
 * that a recorder uses. Memory is kept for the next frame, so a steady frame allocates nothing.
 * Sorting and encoding take up to 48 KB of stack. */
#ifndef SHADERKILN_DRAW_H
#define SHADERKILN_DRAW_H

#include "pipeline.h"
#include "sort.h"
#include "state.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Passing one is KILN_ERROR_LIMIT. Within them, no id is ever cut short to fit a sort key. */
#define KILN_MAX_LAYERS 256
#define KILN_MAX_RECORDERS 256
#define KILN_MAX_PIPELINES (1u << 20)
#define KILN_MAX_MATERIALS (1u << 20)
#define KILN_MAX_GEOMETRIES (1u << 20)
#define KILN_MAX_MESHES (1u << 20)
#define KILN_MAX_LAYER_DRAWS (1u << 27)

/* ---- The list ---- */

/* How a layer's draws are ordered. Depths are compared exactly, as numbers: negative ones are
 * nearer than 0, -0 equals 0, and NaN is farther than infinity.
 *
 * Draws that tie are in order of submission: retained ones as they were added, then recorder 0's as
 * it recorded them, then recorder 1's, and so on. Timing never matters. */
typedef enum kiln_order {
    /* For opaque draws: by pipeline, material, mirrored last, geometry, mesh, then near to far. */
    KILN_ORDER_STATE,
    KILN_ORDER_BACK_TO_FRONT, /* for transparent draws */
    KILN_ORDER_FRONT_TO_BACK,
    KILN_ORDER_SUBMISSION,
    KILN_ORDER_KEY /* by kiln_draw.key, ascending */
} kiln_order;

typedef struct kiln_draw_list kiln_draw_list;

typedef struct kiln_draw_list_desc {
    const kiln_order *layers; /* copied; NULL for one layer in KILN_ORDER_STATE */
    uint32_t layer_count;
    uint32_t recorder_count; /* default 1 */
    kiln_instructions instructions;
    kiln_allocator allocator;
} kiln_draw_list_desc;

/* `desc` may be NULL. */
KILN_API kiln_draw_list *kiln_draw_list_create(const kiln_draw_list_desc *desc, kiln_error *error);
KILN_API void kiln_draw_list_destroy(kiln_draw_list *list); /* accepts NULL */

/* ---- What draws refer to ----
 *
 * You choose the ids; keep them dense, since each table is as long as its largest id. Setting an id
 * again replaces it for all draws, and NULL removes it. Descriptions are copied, arrays included.
 * After setting a geometry or a mesh, sort before you encode. A failure changes nothing. */

/* What a pipeline's handles do not tell. Zeroed is right for a pipeline that takes everything that
 * its materials and its pass provide. */
typedef struct kiln_pipeline_traits {
    /* KILN_DYNAMIC_BIT of each state that it leaves to commands: only those are set for it, and
     * they are not set again after it is bound. With 0, all that is provided is set each time. */
    uint32_t dynamic;
    uint32_t family;        /* see kiln_layout */
    uint16_t shared_groups; /* likewise */
    uint16_t unused_groups; /* bit 1 << slot of groups that its layout has no room for */
    bool no_push_constants; /* its layout has no room for them */
} kiln_pipeline_traits;

typedef struct kiln_draw_pipeline {
    /* Either a pipeline of your own, */
    kiln_pipeline pipeline;
    /* or an item of kiln_catalog_table(), looked up whenever the list is encoded. Draws then use
     * the fallback until the catalog is ready. The table must last as long as draws name this. */
    const kiln_pipeline_table *table;
    uint32_t item;

    kiln_pipeline_traits traits;
    const kiln_pipeline_traits *fallback_traits; /* while the table is not live; NULL: the same */
} kiln_draw_pipeline;

/* Everything that is bound besides the pipeline and the geometry. Groups are in order of slot, and
 * within the limits in state.h. */
typedef struct kiln_material {
    const kiln_group *groups;
    uint32_t group_count;
    const kiln_dynamic *dynamic; /* each kind at most once */
    uint32_t dynamic_count;
    kiln_push_constants push_constants; /* none if its size is 0 */
} kiln_material;

/* The buffers that meshes lie in. Meshes that share a geometry can share a multi-draw. */
typedef struct kiln_geometry {
    const kiln_buffer_range *vertex_buffers; /* for slots 0, 1, ... */
    uint32_t vertex_buffer_count;
    kiln_index_format index_format; /* NONE to draw without indices */
    kiln_buffer_range index_buffer; /* the encoder gets its offset as part of `first_index` */
} kiln_geometry;

typedef struct kiln_mesh {
    uint32_t geometry;     /* set it first */
    uint32_t first, count; /* indices, or vertices if the geometry has no indices */
    int32_t base_vertex;   /* added to each index */
} kiln_mesh;

KILN_API bool kiln_draw_list_set_pipeline(kiln_draw_list *list, uint32_t id,
                                          const kiln_draw_pipeline *pipeline, kiln_error *error);
KILN_API bool kiln_draw_list_set_material(kiln_draw_list *list, uint32_t id,
                                          const kiln_material *material, kiln_error *error);
KILN_API bool kiln_draw_list_set_geometry(kiln_draw_list *list, uint32_t id,
                                          const kiln_geometry *geometry, kiln_error *error);
KILN_API bool kiln_draw_list_set_mesh(kiln_draw_list *list, uint32_t id, const kiln_mesh *mesh,
                                      kiln_error *error);

/* ---- Draws ---- */

/* One instance of a mesh. */
typedef struct kiln_draw {
    uint32_t pipeline, material, mesh;
    uint32_t object; /* yours: it selects the instance data, see kiln_instances */
    float depth;     /* grows away from the eye */
    uint16_t layer;
    /* Its transform flips the winding. It is never merged with draws that are not mirrored, and the
     * front face that its material or pass sets is reversed for it; a pipeline whose traits make
     * that dynamic is counter-clockwise by default. If the pipeline fixes the front face, name one
     * that is wound the other way. */
    bool mirrored;
    uint64_t key; /* read only in KILN_ORDER_KEY */
} kiln_draw;

/* The calls below take arrays, and a count of 1 is fine. They stop at the first item that fails,
 * which the error names, and those before it stand. An id beyond its table, or a layer that the
 * list lacks, is KILN_ERROR_ARGUMENT. */

/* Immediate draws last until the next kiln_draw_list_clear. */
typedef struct kiln_recorder kiln_recorder;

/* Lives as long as the list. NULL if `index` is out of range. For an order that repeats, give each
 * share of the scene its own recorder, whichever thread runs it. */
KILN_API kiln_recorder *kiln_draw_list_recorder(kiln_draw_list *list, uint32_t index);
KILN_API bool kiln_record(kiln_recorder *recorder, const kiln_draw *draws, size_t count,
                          kiln_error *error);
KILN_API void kiln_draw_list_clear(kiln_draw_list *list);

/* Retained draws last until they are removed, and only those that change are sorted again. They
 * mix freely with immediate ones. An id that is zeroed or was removed is KILN_ERROR_STALE. */
typedef struct kiln_draw_id {
    uint32_t slot, generation;
} kiln_draw_id;

KILN_API bool kiln_draw_list_add(kiln_draw_list *list, const kiln_draw *draws, size_t count,
                                 kiln_draw_id *ids, kiln_error *error);
/* A draw keeps its place among ties, unless it moves to another layer. */
KILN_API bool kiln_draw_list_update(kiln_draw_list *list, const kiln_draw_id *ids,
                                    const kiln_draw *draws, size_t count, kiln_error *error);
/* Updates the depths alone, as after the camera moves. */
KILN_API bool kiln_draw_list_move(kiln_draw_list *list, const kiln_draw_id *ids,
                                  const float *depths, size_t count, kiln_error *error);
KILN_API bool kiln_draw_list_remove(kiln_draw_list *list, const kiln_draw_id *ids, size_t count,
                                    kiln_error *error);

/* Orders every layer that has changed. After a failure, the draws are still there. */
KILN_API bool kiln_draw_list_sort(kiln_draw_list *list, kiln_error *error);

/* The draws in all layers at the last sort. */
KILN_API size_t kiln_draw_list_count(const kiln_draw_list *list);

/* ---- Encoding ---- */

/* Mapped memory that the GPU reads instance data from. It is only written, from front to back. */
typedef struct kiln_instance_buffer {
    void *mapped;
    /* How the list binds it for the draws that use it. Leave both zeroed if there is just one
     * buffer and it is bound already, or is part of the pass's shared groups. */
    kiln_buffer_range vertex_buffer; /* at kiln_instances.vertex_slot */
    kiln_group group;                /* at a slot that no material uses */
} kiln_instance_buffer;

/* Per-instance data. A shader finds its own at the instance index, first instance included. */
typedef struct kiln_instances {
    /* `size` bytes are copied from `objects + object * stride`. With no `objects`, a draw's data is
     * its uint32_t `object` itself, and `size` is 4. */
    const void *objects;
    uint32_t object_count;
    uint32_t size;
    uint32_t stride; /* default `size` */

    const kiln_instance_buffer *buffers; /* filled one after another */
    uint32_t buffer_count;
    uint32_t capacity; /* instances in each */
    uint32_t vertex_slot;

    uint32_t used; /* instances; encoding advances it, so zero it for each frame */
} kiln_instances;

/* Mapped memory for multi-draws; only written. A kiln_command for each draw is always enough. If it
 * runs short, the rest of the draws are made directly. */
typedef struct kiln_indirect {
    void *mapped;
    kiln_buffer_range buffer; /* where `mapped` lies: a multiple of 4 bytes in, with its size */
    uint64_t used;            /* bytes; encoding advances it, so zero it for each frame */
} kiln_indirect;

/* Why a draw could not join the call before it. The first that holds is counted. */
typedef enum kiln_break {
    KILN_BREAK_LAYER,
    KILN_BREAK_PIPELINE,
    KILN_BREAK_MATERIAL,
    KILN_BREAK_MIRRORED,
    KILN_BREAK_GEOMETRY,
    KILN_BREAK_MESH,  /* and there was no multi-draw to be had, or the run was too short for one */
    KILN_BREAK_LIMIT, /* a buffer was full, or a multi-draw as long as the device allows */
    KILN_BREAK_COUNT
} kiln_break;

/* "material" and so on; NULL for a value out of range. */
KILN_API const char *kiln_break_name(kiln_break reason);

/* Encoding adds to these, so zero them for each frame. */
typedef struct kiln_draw_stats {
    uint64_t draws;       /* that were drawn */
    uint64_t dropped;     /* that were not: there was no pipeline yet, or an id was not set */
    uint64_t commands;    /* that the draws became by instancing */
    uint64_t calls;       /* that the commands became by multi-draw */
    uint64_t multi_draws; /* of the calls */
    uint64_t breaks[KILN_BREAK_COUNT];
    /* Skipped sets are those saved over binding everything for each draw. The state cache's own
     * counts grow by the same amounts. */
    kiln_state_counts sets;
} kiln_draw_stats;

/* What broke batches most often; KILN_BREAK_COUNT if nothing did. */
KILN_API kiln_break kiln_draw_stats_worst_break(const kiln_draw_stats *stats);

/* Writes a few lines for an overlay or a log. Like snprintf, it returns the full length and cuts
 * the text to fit `capacity`. */
KILN_API size_t kiln_draw_stats_format(const kiln_draw_stats *stats, char *text, size_t capacity);

/* Zeroed, it draws every layer, with instancing but no instance data and no multi-draw. */
typedef struct kiln_pass {
    uint32_t first_layer;
    uint32_t layer_count; /* 0 for all the rest */
    /* To encode on several threads: the part, from 0, out of `part_count` equal parts of the draws.
     * Each thread needs its own state cache, instance and indirect memory, and statistics. */
    uint32_t part, part_count;

    /* What every draw sees unless its material says otherwise, such as the camera's group and the
     * viewport. The list binds it again after a pipeline that disturbs it. */
    kiln_material shared;

    kiln_instances *instances; /* NULL: no instance data, and the instance index means nothing */
    kiln_indirect *indirect;   /* NULL: no multi-draw */
    kiln_draw_stats *stats;    /* may be NULL */
    bool unbatched;            /* one call for each draw, to compare against */
} kiln_pass;

/* Draws the sorted list through `state` and its encoder, which must have `draw`. Neighbours in the
 * order that differ only in object and depth become one instanced command. Commands that differ
 * only in mesh, within one geometry, become one multi-draw. Nothing is reordered, so the picture is
 * that of drawing one by one; only gl_DrawID and gl_BaseInstance can tell. Allocates nothing.
 *
 * These fail before anything is drawn: a wrong `pass`, a list that has changed since it was sorted
 * (KILN_ERROR_STALE), and too few instance buffers (KILN_ERROR_LIMIT). An object beyond
 * `object_count` ends the pass early. Draws that name an id that is not set are left out, the rest
 * are drawn, and the result is KILN_ERROR_NOT_FOUND. */
KILN_API bool kiln_draw_list_encode(const kiln_draw_list *list, kiln_state *state,
                                    const kiln_pass *pass, kiln_error *error);

#ifdef __cplusplus
}
#endif
#endif
