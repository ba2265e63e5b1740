/* How a draw finds its pipeline: a plain table that a catalog keeps up to date. A host without
 * warm-up can fill one itself. */
#ifndef SHADERKILN_PIPELINE_H
#define SHADERKILN_PIPELINE_H

#include "core.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The graphics API's own handles: on Vulkan, a VkPipeline and its VkPipelineLayout. A handle of 0
 * means that there is nothing to draw with, so the draw is skipped. */
typedef struct kiln_pipeline {
    uint64_t handle;
    uint64_t layout;
} kiln_pipeline;

/* An index that resolves to nothing and is not counted as a miss. */
#define KILN_NO_ITEM UINT32_MAX

/* A catalog's table keeps its address for the catalog's life. It changes only inside the owning
 * thread's calls that warmup.h marks as boundaries, so between them any thread may read it. Items
 * that share a pipeline have equal handles. */
typedef struct kiln_pipeline_table {
    const kiln_pipeline *pipelines; /* by item index */
    uint32_t count;
    bool live;        /* false while the entries are fallbacks */
    uint64_t version; /* grows whenever anything above changes, the entries included */
    /* Told of an index that is out of range, on the thread that asked. May be NULL. */
    void (*miss)(const struct kiln_pipeline_table *table, uint32_t item);
    /* Likewise for every other index. A catalog sets it only if it records or has empty items. */
    void (*asked)(const struct kiln_pipeline_table *table, uint32_t item);
    /* A shortcut: `count` if there is no `asked`. Leaving it 0 costs two more compares. */
    uint32_t direct_count;
} kiln_pipeline_table;

/* One compare and one load. Do not keep the result once the table's version has changed. */
static inline kiln_pipeline kiln_resolve(const kiln_pipeline_table *table, uint32_t item) {
    const kiln_pipeline nothing = {0, 0};
    if (item < table->direct_count)
        return table->pipelines[item];
    if (item < table->count) {
        if (table->asked)
            table->asked(table, item);
        return table->pipelines[item];
    }
    if (table->miss && item != KILN_NO_ITEM)
        table->miss(table, item);
    return nothing;
}

#ifdef __cplusplus
}
#endif
#endif
