/* Beginning catalogs again from their own items: on another pack, or with one more. */
#include "core/error.h"
#include "core/memory.h"
#include "warmup/gate.h"

#define FOR_EACH_CATALOG(catalog, warmup)                                                          \
    for (kiln_link *at = (warmup)->catalogs.next;                                                  \
         at != &(warmup)->catalogs && ((catalog) = KILN_CONTAINER(at, kiln_catalog, link));        \
         at = at->next)

const kiln_pack *kiln_catalog_pack(const kiln_catalog *catalog) {
    const kiln_generation *shown = kiln_catalog_shown(catalog);
    return shown ? shown->pack : NULL;
}

/* ---- Successors ---- */

/* The generation that has what the host last asked for, or NULL. */
static kiln_generation *newest(const kiln_catalog *catalog) {
    return catalog->latest ? catalog->latest : catalog->serving;
}

/* Needs no mutex. */
static bool carry_items(const kiln_catalog *catalog, const kiln_pack *pack, kiln_item *items,
                        kiln_error *error) {
    const kiln_generation *old = newest(catalog);
    for (uint32_t i = 0; i < old->count; i++) {
        const kiln_entry *entry = &old->entries[i];
        /* A live catalog never shows its fallbacks again, and the host's own may be gone. */
        items[i] =
            (kiln_item){.variant = entry->key.variant,
                        .state = entry->key.state,
                        .cost = entry->cost,
                        .fallback = catalog->serving ? (kiln_pipeline){0} : old->fallbacks[i],
                        .optional = entry->optional};
        kiln_error cause;
        if (pack == old->pack ||
            kiln_variant_carry(old->pack, &entry->key.variant, pack, &items[i].variant, &cause))
            continue;
        char name[256];
        kiln_name_variant(old->pack, &entry->key.variant, name, sizeof name);
        return KILN_FAIL(error, cause.code, "item %u, %s: %s", i, name, cause.message);
    }
    return true;
}

/* The catalog's items on `pack`, with `extra` unless that is NULL. Not yet joined. Unlocks. */
static kiln_generation *create_successor(kiln_catalog *catalog, const kiln_pack *pack,
                                         const kiln_item *extra, kiln_error *error) {
    kiln_warmup *warmup = catalog->warmup;
    const kiln_generation *old = newest(catalog);
    kiln_catalog_desc desc = {
        .pack = pack, .item_count = old->count, .priority = old->priority, .name = old->name};
    kiln_unlock(&warmup->mutex);
    kiln_item *items = kiln_allocate(&warmup->desc.allocator, old->count + 1, sizeof *items, error);
    const bool carried = items && carry_items(catalog, pack, items, error);
    if (carried && extra) {
        const uint32_t same =
            kiln_generation_find(old, &(kiln_item_key){extra->variant, extra->state});
        items[same == KILN_NO_ITEM ? desc.item_count++ : same] = *extra;
    }
    kiln_lock(&warmup->mutex);
    desc.items = items;
    kiln_generation *made = carried ? kiln_generation_create(warmup, &desc, error) : NULL;
    kiln_release(&warmup->desc.allocator, items, old->count + 1, sizeof *items);
    if (made)
        made->catalog = catalog;
    else if (*old->name)
        kiln_error_append(error, " (catalog '%s')", old->name);
    return made;
}

/* Installs all the successors, each under its predecessor's ticket, or else frees them all. Holds
 * the mutex throughout, so that no worker takes up a pack which is then refused. */
static bool commit(kiln_warmup *warmup, kiln_generation **successors, size_t count, bool good,
                   kiln_error *error) {
    for (size_t i = 0; good && i < count; i++)
        good = kiln_generation_join(warmup, successors[i], error);
    for (size_t i = 0; i < count; i++) {
        kiln_generation *made = successors[i];
        if (!good) {
            kiln_generation_sweep(warmup, made, SIZE_MAX);
            continue;
        }
        if (made->catalog->latest)
            made->serial = made->catalog->latest->serial;
        kiln_catalog_install(made->catalog, made);
        kiln_queue_update(&warmup->queue, made);
    }
    return good;
}

static bool append(kiln_catalog *catalog, const kiln_item *item, kiln_error *error) {
    kiln_generation *latest = catalog->latest;
    if (!kiln_generation_append(catalog->warmup, latest, item, error))
        return false;
    kiln_usage_fallbacks(catalog->warmup, latest, latest->count - 1);
    if (!catalog->serving)
        kiln_catalog_show(catalog);
    return true;
}

static bool add(kiln_catalog *catalog, const kiln_item *item, kiln_error *error) {
    const kiln_generation *old = newest(catalog);
    if (!item || !old)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "adding needs an item, and a catalog that has been begun");
    const kiln_pack *shown = kiln_catalog_pack(catalog);
    kiln_item extra = *item;
    if (shown && old->pack && shown != old->pack &&
        !kiln_variant_carry(shown, &item->variant, old->pack, &extra.variant, error))
        return false;
    if (catalog->latest && old->count < old->capacity &&
        kiln_generation_find(old, &(kiln_item_key){extra.variant, extra.state}) == KILN_NO_ITEM)
        return append(catalog, &extra, error);
    kiln_generation *made = create_successor(catalog, old->pack, &extra, error);
    if (made)
        made->reloaded = old->reloaded;
    return made && commit(catalog->warmup, &made, 1, true, error);
}

bool kiln_catalog_add(kiln_catalog *catalog, const kiln_item *item, kiln_error *error) {
    return kiln_warmup_enter(catalog->warmup, error) &&
           kiln_warmup_leave(catalog->warmup, add(catalog, item, error));
}

/* ---- Reloading ---- */

static bool is_moved(const kiln_catalog *catalog, const kiln_pack *from) {
    const kiln_generation *old = newest(catalog);
    return old && old->pack && (!from || old->pack == from || kiln_catalog_pack(catalog) == from);
}

static bool reload(kiln_warmup *warmup, const kiln_pack *from, const kiln_pack *to,
                   kiln_error *error) {
    if (!to)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "a reload needs a pack to move to");
    if (!kiln_warmup_has_backend(warmup, error))
        return false;
    const kiln_allocator *allocator = &warmup->desc.allocator;
    kiln_generation **successors =
        kiln_allocate(allocator, warmup->catalog_count, sizeof *successors, error);
    size_t count = 0;
    bool good = successors != NULL;
    kiln_catalog *catalog;
    FOR_EACH_CATALOG(catalog, warmup) {
        if (!good || !is_moved(catalog, from))
            continue;
        successors[count] = create_successor(catalog, to, NULL, error);
        good = successors[count] != NULL;
        if (good)
            successors[count++]->reloaded = true;
    }
    good = commit(warmup, successors, count, good, error);
    warmup->reloading |= good;
    warmup->reloads += good;
    kiln_release(allocator, successors, warmup->catalog_count, sizeof *successors);
    return good;
}

bool kiln_warmup_reload(kiln_warmup *warmup, const kiln_pack *from, const kiln_pack *to,
                        kiln_error *error) {
    return kiln_warmup_enter(warmup, error) &&
           kiln_warmup_leave(warmup, reload(warmup, from, to, error));
}

kiln_catalog *kiln_reload_awaited(const kiln_warmup *warmup) {
    kiln_catalog *catalog;
    FOR_EACH_CATALOG(catalog, warmup) {
        const kiln_generation *latest = catalog->latest;
        if (latest && latest->reloaded && latest->warmed < latest->count)
            return catalog;
    }
    return NULL;
}

void kiln_reload_publish(kiln_warmup *warmup) {
    if (!warmup->reloading || kiln_reload_awaited(warmup))
        return;
    kiln_catalog *catalog;
    FOR_EACH_CATALOG(catalog, warmup) {
        if (catalog->latest && catalog->latest->reloaded)
            kiln_catalog_publish(catalog);
    }
    warmup->reloading = false;
}
