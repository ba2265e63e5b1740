/* The pipelines, materials, geometries and meshes that draws refer to. */
#include "draw/list.h"

#include "core/error.h"
#include "core/memory.h"

#include <stdio.h>

_Static_assert(KILN_MAX_PIPELINES <= KILN_ID_MASK + 1 && KILN_MAX_MATERIALS <= KILN_ID_MASK + 1 &&
                   KILN_MAX_MESHES <= KILN_ID_MASK + 1,
               "every id fits its field of an entry");

static bool lengthen(kiln_draw_list *list, kiln_table *table, size_t count, size_t size,
                     kiln_error *error) {
    if (count <= table->count)
        return true;
    if (!kiln_reserve(&list->allocator, &table->items, &table->capacity, count, size, error))
        return false;
    memset((uint8_t *)table->items + table->count * size, 0, (count - table->count) * size);
    table->count = count;
    return true;
}

/* The item at `id`, which the table grows to hold. */
static void *item_at(kiln_draw_list *list, kiln_table *table, size_t size, const char *what,
                     uint32_t id, uint32_t limit, kiln_error *error) {
    if (id >= limit) {
        kiln_error_set(error, KILN_ERROR_LIMIT, "%s %u: ids must be below %u", what, id, limit);
        return NULL;
    }
    return lengthen(list, table, (size_t)id + 1, size, error) ? (uint8_t *)table->items + id * size
                                                              : NULL;
}

/* Room for `size` bytes in an item of `table`, which had `old_count` items before it was reached.
 */
static bool reserve_storage(kiln_draw_list *list, kiln_storage_block *storage, size_t size,
                            kiln_table *table, size_t old_count, kiln_error *error) {
    if (kiln_reserve(&list->allocator, &storage->bytes, &storage->capacity, size, 1, error))
        return true;
    table->count = old_count;
    return false;
}

/* Copies `size` bytes to the cursor, advances it, and returns the copy. */
static void *store(uint8_t **cursor, const void *data, size_t size) {
    if (!size)
        return NULL;
    *cursor += size;
    return memcpy(*cursor - size, data, size);
}

bool kiln_draw_list_set_pipeline(kiln_draw_list *list, uint32_t id,
                                 const kiln_draw_pipeline *pipeline, kiln_error *error) {
    if (pipeline && pipeline->table && pipeline->pipeline.handle)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "pipeline %u has both a handle and a table; give one", id);
    kiln_stored_pipeline *stored = item_at(list, &list->tables.pipelines, sizeof *stored,
                                           "pipeline", id, KILN_MAX_PIPELINES, error);
    if (!stored)
        return false;
    stored->set = pipeline != NULL;
    if (pipeline) {
        stored->pipeline = pipeline->pipeline;
        stored->table = pipeline->table;
        stored->item = pipeline->item;
        stored->traits = pipeline->traits;
        stored->fallback_traits =
            pipeline->fallback_traits ? *pipeline->fallback_traits : pipeline->traits;
    }
    return true;
}

/* ---- Materials ---- */

static bool check_groups(const kiln_material *material, const char *what, uint32_t *uses,
                         kiln_error *error) {
    for (uint32_t i = 0; i < material->group_count; i++) {
        const kiln_group *group = &material->groups[i];
        if (group->slot >= KILN_MAX_GROUPS || group->offset_count > KILN_MAX_DYNAMIC_OFFSETS)
            return KILN_FAIL(error, KILN_ERROR_LIMIT,
                             "%s: a group at slot %u with %u offsets passes the limits of %d slots "
                             "and %d offsets",
                             what, group->slot, group->offset_count, KILN_MAX_GROUPS,
                             KILN_MAX_DYNAMIC_OFFSETS);
        if (*uses >> group->slot)
            return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                             "%s: the group at slot %u is repeated or out of order", what,
                             group->slot);
        if (group->offset_count && !group->offsets)
            return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                             "%s: the group at slot %u has an offset_count but no offsets", what,
                             group->slot);
        *uses |= 1u << group->slot;
    }
    return true;
}

bool kiln_material_check(const kiln_material *material, const char *what, uint32_t *uses,
                         kiln_error *error) {
    const kiln_push_constants *push = &material->push_constants;
    if ((material->group_count && !material->groups) ||
        (material->dynamic_count && !material->dynamic) || (push->size && !push->data))
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "%s has a count or a size but no array", what);
    if ((push->offset | push->size) % 4)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "%s: push constants at %u of size %u are not in multiples of 4", what,
                         push->offset, push->size);
    if ((uint64_t)push->offset + push->size > KILN_MAX_PUSH_CONSTANT_BYTES)
        return KILN_FAIL(error, KILN_ERROR_LIMIT, "%s: push constants pass the limit of %d bytes",
                         what, KILN_MAX_PUSH_CONSTANT_BYTES);
    for (uint32_t i = 0, seen = 0; i < material->dynamic_count; i++) {
        const unsigned kind = (unsigned)material->dynamic[i].kind;
        if (kind >= KILN_DYNAMIC_KIND_COUNT || seen >> kind & 1)
            return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                             "%s: dynamic state of kind %u is unknown or repeated", what, kind);
        seen |= 1u << kind;
    }
    *uses = 0;
    if (!check_groups(material, what, uses, error))
        return false;
    *uses |= KILN_USES_SET | (material->dynamic_count || push->size ? KILN_USES_MORE : 0);
    return true;
}

static size_t material_bytes(const kiln_material *material) {
    size_t size = material->dynamic_count * sizeof(kiln_dynamic) + material->push_constants.size;
    for (uint32_t i = 0; i < material->group_count; i++)
        size += sizeof(kiln_group) + material->groups[i].offset_count * sizeof(uint32_t);
    return size;
}

static kiln_material copy_material(const kiln_material *material, uint8_t *cursor) {
    kiln_material copy = *material;
    kiln_group *groups = store(&cursor, copy.groups, copy.group_count * sizeof *groups);
    for (uint32_t i = 0; i < copy.group_count; i++)
        groups[i].offsets =
            store(&cursor, groups[i].offsets, groups[i].offset_count * sizeof(uint32_t));
    copy.groups = groups;
    copy.dynamic = store(&cursor, copy.dynamic, copy.dynamic_count * sizeof *copy.dynamic);
    copy.push_constants.data = store(&cursor, copy.push_constants.data, copy.push_constants.size);
    return copy;
}

bool kiln_draw_list_set_material(kiln_draw_list *list, uint32_t id, const kiln_material *material,
                                 kiln_error *error) {
    const kiln_material given = material ? *material : (kiln_material){0};
    uint32_t uses;
    if (!kiln_material_check(&given, "", &uses, NULL)) {
        char what[32]; /* made only now, since a host may set thousands of materials a frame */
        snprintf(what, sizeof what, "material %u", id);
        return kiln_material_check(&given, what, &uses, error);
    }
    kiln_table *table = &list->tables.materials;
    const size_t old_count = table->count;
    kiln_stored_material *stored =
        item_at(list, table, sizeof *stored, "material", id, KILN_MAX_MATERIALS, error);
    if (!stored ||
        !reserve_storage(list, &stored->storage, material_bytes(&given), table, old_count, error))
        return false;
    stored->material = copy_material(&given, stored->storage.bytes);
    stored->uses = material ? uses : 0;
    return true;
}

/* ---- Geometries and meshes ---- */

static bool check_geometry(const kiln_geometry *geometry, uint32_t id, kiln_error *error) {
    if (geometry->vertex_buffer_count > KILN_MAX_VERTEX_BUFFERS)
        return KILN_FAIL(error, KILN_ERROR_LIMIT,
                         "geometry %u has %u vertex buffers, of at most %d", id,
                         geometry->vertex_buffer_count, KILN_MAX_VERTEX_BUFFERS);
    if (geometry->vertex_buffer_count && !geometry->vertex_buffers)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "geometry %u has a vertex_buffer_count but no vertex_buffers", id);
    if ((unsigned)geometry->index_format > KILN_INDEX_UINT32 ||
        (geometry->index_buffer.handle && geometry->index_format == KILN_INDEX_NONE))
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "geometry %u: an index buffer needs KILN_INDEX_UINT16 or _UINT32", id);
    return true;
}

/* Lavapipe 22 ignores an index buffer's offset in indirect draws, so it moves into each mesh's
 * first index instead. Returns it as a number of indices. */
static uint32_t take_index_offset(kiln_geometry *geometry) {
    kiln_buffer_range *range = &geometry->index_buffer;
    const uint64_t width = geometry->index_format == KILN_INDEX_UINT16 ? 2 : 4;
    const uint64_t offset = range->offset;
    if (!geometry->index_format || offset % width || offset / width > INT32_MAX)
        return 0;
    range->offset = 0;
    range->size += range->size ? offset : 0;
    return (uint32_t)(offset / width);
}

bool kiln_draw_list_set_geometry(kiln_draw_list *list, uint32_t id, const kiln_geometry *geometry,
                                 kiln_error *error) {
    kiln_geometry given = geometry ? *geometry : (kiln_geometry){0};
    if (!check_geometry(&given, id, error))
        return false;
    kiln_table *table = &list->tables.geometries;
    const size_t old_count = table->count;
    const size_t size = given.vertex_buffer_count * sizeof *given.vertex_buffers;
    kiln_stored_geometry *stored =
        item_at(list, table, sizeof *stored, "geometry", id, KILN_MAX_GEOMETRIES, error);
    if (!stored || !reserve_storage(list, &stored->storage, size, table, old_count, error))
        return false;
    /* Commands are laid out by whether there are indices, and hold where they start. */
    const uint32_t first_index = take_index_offset(&given);
    if (!stored->geometry.index_format != !given.index_format || stored->first_index != first_index)
        list->tables.ranks_stale = true;
    stored->first_index = first_index;
    uint8_t *cursor = stored->storage.bytes;
    stored->geometry = given;
    stored->geometry.vertex_buffers = store(&cursor, given.vertex_buffers, size);
    stored->shape = geometry ? (given.index_format ? 2u : 1u) + 2 * given.vertex_buffer_count : 0;
    list->sorted = false;
    return true;
}

static void rank_mesh(kiln_tables *tables, uint32_t id, uint32_t rank) {
    const kiln_stored_mesh *stored = (const kiln_stored_mesh *)tables->meshes.items + id;
    const kiln_stored_geometry *geometries = tables->geometries.items;
    const kiln_mesh *mesh = &stored->mesh;
    kiln_ranked_mesh ranked = {mesh->count, mesh->geometry, mesh->first, mesh->base_vertex};
    if (!stored->set)
        ranked.geometry = KILN_MESH_UNSET | id;
    else if (!geometries[mesh->geometry].geometry.index_format)
        ranked.geometry |= KILN_MESH_PLAIN;
    else
        ranked.first += geometries[mesh->geometry].first_index;
    ((uint32_t *)tables->ranks.items)[id] = rank;
    ((kiln_ranked_mesh *)tables->ranked.items)[rank] = ranked;
}

bool kiln_draw_list_set_mesh(kiln_draw_list *list, uint32_t id, const kiln_mesh *mesh,
                             kiln_error *error) {
    kiln_tables *tables = &list->tables;
    const kiln_stored_geometry *geometries = tables->geometries.items;
    if (mesh && (mesh->geometry >= tables->geometries.count || !geometries[mesh->geometry].shape))
        return KILN_FAIL(error, KILN_ERROR_NOT_FOUND, "mesh %u names geometry %u, which is not set",
                         id, mesh->geometry);
    kiln_stored_mesh *stored =
        item_at(list, &tables->meshes, sizeof *stored, "mesh", id, KILN_MAX_MESHES, error);
    if (!stored)
        return false;
    if (!mesh || !stored->set || stored->mesh.geometry != mesh->geometry)
        tables->ranks_stale = true;
    *stored = mesh ? (kiln_stored_mesh){true, *mesh} : (kiln_stored_mesh){0};
    if (!tables->ranks_stale)
        rank_mesh(tables, id, ((const uint32_t *)tables->ranks.items)[id]);
    list->sorted = false;
    return true;
}

/* Gives each geometry its first rank, and returns the first that is left for meshes not set. */
static uint32_t place_geometries(kiln_tables *tables) {
    kiln_stored_geometry *geometries = tables->geometries.items;
    const kiln_stored_mesh *meshes = tables->meshes.items;
    for (size_t i = 0; i < tables->geometries.count; i++)
        geometries[i].next_rank = 0;
    for (size_t i = 0; i < tables->meshes.count; i++)
        if (meshes[i].set)
            geometries[meshes[i].mesh.geometry].next_rank++;
    uint32_t rank = 0;
    for (size_t i = 0; i < tables->geometries.count; i++) {
        const uint32_t members = geometries[i].next_rank;
        geometries[i].next_rank = rank;
        rank += members;
    }
    return rank;
}

bool kiln_rank_meshes(kiln_draw_list *list, kiln_error *error) {
    kiln_tables *tables = &list->tables;
    const size_t count = tables->meshes.count, old_count = tables->ranks.count;
    if (!tables->ranks_stale)
        return true;
    if (!lengthen(list, &tables->ranked, count, sizeof(kiln_ranked_mesh), error) ||
        !lengthen(list, &tables->ranks, count, sizeof(uint32_t), error))
        return false;
    kiln_stored_geometry *geometries = tables->geometries.items;
    const kiln_stored_mesh *meshes = tables->meshes.items;
    const uint32_t *ranks = tables->ranks.items;
    uint32_t unset_rank = place_geometries(tables);
    bool moved = false;
    tables->ranks_differ = false;
    for (uint32_t id = 0; id < count; id++) {
        const uint32_t rank =
            meshes[id].set ? geometries[meshes[id].mesh.geometry].next_rank++ : unset_rank++;
        moved |= id < old_count && ranks[id] != rank;
        tables->ranks_differ |= rank != id;
        rank_mesh(tables, id, rank);
    }
    for (uint32_t i = 0; i < list->layer_count; i++)
        list->layers[i].afresh |= moved && list->layers[i].order == KILN_ORDER_STATE;
    tables->ranks_stale = false;
    return true;
}

static void release_table(kiln_draw_list *list, const kiln_table *table, size_t size) {
    kiln_release(&list->allocator, table->items, table->capacity, size);
}

void kiln_tables_release(kiln_draw_list *list) {
    const kiln_tables *tables = &list->tables;
    const kiln_stored_material *materials = tables->materials.items;
    const kiln_stored_geometry *geometries = tables->geometries.items;
    for (size_t i = 0; i < tables->materials.count; i++)
        kiln_release(&list->allocator, materials[i].storage.bytes, materials[i].storage.capacity,
                     1);
    for (size_t i = 0; i < tables->geometries.count; i++)
        kiln_release(&list->allocator, geometries[i].storage.bytes, geometries[i].storage.capacity,
                     1);
    release_table(list, &tables->pipelines, sizeof(kiln_stored_pipeline));
    release_table(list, &tables->materials, sizeof *materials);
    release_table(list, &tables->geometries, sizeof *geometries);
    release_table(list, &tables->meshes, sizeof(kiln_stored_mesh));

    release_table(list, &tables->ranks, sizeof(uint32_t));
    release_table(list, &tables->ranked, sizeof(kiln_ranked_mesh));
}
