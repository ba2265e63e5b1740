/* The draw list, for src/list.ts. Where a call has `set`, false removes the id and takes nothing.
 *
 * A material is taken as its groups (slot, handle, offsets) and its dynamic state (kind, values).
 * A buffer range is taken as handle, offset and size. A list is its length and then its items. */
#ifndef KILN_WEB_LIST_H
#define KILN_WEB_LIST_H

#include "warmup.h"

#include <shaderkiln/draw.h>

typedef struct web_list web_list;

/* Takes each layer's order. Instances' objects are read from the buffer with the handle
 * `instance_buffer`, at the vertex slot `instance_slot`. */
WEB_EXPORT(listCreate)
web_list *web_list_create(uint32_t layer_count, uint32_t instance_buffer, uint32_t instance_slot);
WEB_EXPORT(listDestroy) void web_list_destroy(web_list *list);

/* `value` is an item of `catalog`, or without one a handle, or 0 to remove the id. */
WEB_EXPORT(listSetPipeline)
bool web_list_set_pipeline(web_list *list, uint32_t id, const web_catalog *catalog, uint32_t value);
/* Both take a material. */
WEB_EXPORT(listSetMaterial) bool web_list_set_material(web_list *list, uint32_t id, bool set);
WEB_EXPORT(listSetShared) bool web_list_set_shared(web_list *list, uint32_t layer, bool set);
/* Takes the vertex buffers, the index format and the index buffer. */
WEB_EXPORT(listSetGeometry) bool web_list_set_geometry(web_list *list, uint32_t id, bool set);
/* Takes the members of kiln_mesh. */
WEB_EXPORT(listSetMesh) bool web_list_set_mesh(web_list *list, uint32_t id, bool set);

/* A retained draw's id is one number here, and never 0. */
WEB_EXPORT(listRetain) double web_list_retain(web_list *list, const kiln_draw *draw);
WEB_EXPORT(listUpdate) bool web_list_update(web_list *list, double id, const kiln_draw *draw);
WEB_EXPORT(listMove) bool web_list_move(web_list *list, double id, float depth);
WEB_EXPORT(listRemove) bool web_list_remove(web_list *list, double id);

/* A whole frame: records `draws`, sorts, and encodes each layer on its own. Gives the word at which
 * each layer's commands end, and their address; the address and count of the instances' objects;
 * then the draws, dropped draws, calls, applied and skipped sets, and the breaks by pipeline,
 * material, mirroring, geometry and mesh. */
WEB_EXPORT(listBuild) bool web_list_build(web_list *list, const kiln_draw *draws, size_t count);

#endif
