/* Telling the host what happened, in its own words. */
#include "core/error.h"
#include "core/memory.h"
#include "warmup/gate.h"

#include <stdio.h>

enum {
    NAME_BYTES = 400,
    MOST_MISSES = 1024 /* told for each catalog; more are only counted */
};

typedef struct miss {
    kiln_map_node node; /* in its catalog's `misses` */
    kiln_link link;     /* in `new_misses` */
    kiln_catalog *catalog;
    uint32_t item;    /* for an index out of range */
    kiln_item wanted; /* otherwise */
    uint64_t edition;
    bool stripped; /* an empty item */
    char variant[NAME_BYTES];
} miss;

void kiln_name_variant(const kiln_pack *pack, const kiln_variant *variant, char *text,
                       size_t capacity) {
    const kiln_shader *shader = pack ? kiln_pack_shader(pack, variant->shader) : NULL;
    char features[NAME_BYTES] = "";
    if (shader)
        kiln_variant_format(pack, variant, features, sizeof features);
    const int length = !shader     ? snprintf(text, capacity, "shader %u", variant->shader)
                       : *features ? snprintf(text, capacity, "%s [%s]", shader->name, features)
                                   : snprintf(text, capacity, "%s", shader->name);
    if (length < 0)
        text[0] = 0;
}

/* Unlocks. */
static void name_item(kiln_warmup *warmup, const char *variant, uint32_t state, kiln_code code,
                      kiln_error *error) {
    const kiln_backend *backend = &warmup->backend;
    const bool named = warmup->attached && backend->state_name;
    kiln_unlock(&warmup->mutex);
    const char *name = named ? backend->state_name(backend->user, state) : NULL;
    if (name && *name)
        kiln_error_set(error, code, "%s in state '%s'", variant, name);
    else
        kiln_error_set(error, code, "%s in state %u", variant, state);
    kiln_lock(&warmup->mutex);
}

void kiln_entry_explain(kiln_warmup *warmup, const kiln_entry *entry, kiln_error *error) {
    const kiln_unit *unit = entry->unit;
    char variant[NAME_BYTES];
    kiln_error cause;
    kiln_name_variant(entry->generation->pack, &entry->key.variant, variant, sizeof variant);
    kiln_error_set(&cause, unit->failure_code, "%s",
                   unit->failure ? unit->failure : "out of memory");
    name_item(warmup, variant, entry->key.state, cause.code, error);
    kiln_error_append(error, ": %s", cause.message);
}

/* ---- Misses ---- */

/* A variant's bits keep their meaning, and a miss its cause, while this stays the same. */
static uint64_t edition_of(const kiln_catalog *catalog) {
    const kiln_pack *pack = kiln_catalog_pack(catalog);
    return pack ? kiln_pack_describe(pack).hash + catalog->warmup->reloads : 0;
}

/* Counts a miss, and gives a record to fill in if it is the first of its kind. */
static miss *count_miss(kiln_catalog *catalog, kiln_digest key) {
    kiln_warmup *warmup = catalog->warmup;
    const kiln_allocator *allocator = &warmup->desc.allocator;
    warmup->report.misses++;
    if (!warmup->desc.notify || catalog->misses.count == MOST_MISSES ||
        kiln_map_find(&catalog->misses, key) ||
        !kiln_map_reserve(&catalog->misses, allocator, 1, NULL))
        return NULL;
    miss *record = kiln_allocate(allocator, 1, sizeof *record, NULL);
    if (!record)
        return NULL;
    *record = (miss){.node.key = key, .catalog = catalog, .item = KILN_NO_ITEM};
    kiln_map_insert(&catalog->misses, &record->node);
    kiln_list_init(&record->link);
    kiln_list_append(&warmup->new_misses, &record->link);
    return record;
}

void kiln_miss_key(const kiln_catalog *catalog, const kiln_item_key *key) {
    const kiln_generation *shown = kiln_catalog_shown(catalog);
    kiln_lock(&catalog->warmup->mutex);
    const uint64_t edition = edition_of(catalog);
    kiln_digest digest = kiln_hash128(key, sizeof *key);
    digest.high ^= edition;
    kiln_usage_missed(catalog->warmup, shown, key);
    miss *record = count_miss((kiln_catalog *)catalog, digest);
    if (record) {
        record->wanted = (kiln_item){.variant = key->variant, .state = key->state, .cost = 1};
        record->edition = edition;
        record->stripped = shown && kiln_generation_find(shown, key) != KILN_NO_ITEM;
        kiln_name_variant(shown ? shown->pack : NULL, &key->variant, record->variant,
                          sizeof record->variant);
    }
    kiln_unlock(&catalog->warmup->mutex);
}

void kiln_miss_index(const kiln_pipeline_table *table, uint32_t item) {
    kiln_catalog *catalog = KILN_CONTAINER(table, kiln_catalog, table);
    kiln_lock(&catalog->warmup->mutex);
    miss *record = count_miss(catalog, kiln_hash128(&item, sizeof item));
    if (record)
        record->item = item;
    kiln_unlock(&catalog->warmup->mutex);
}

void kiln_misses_release(kiln_catalog *catalog) {
    const kiln_allocator *allocator = &catalog->warmup->desc.allocator;
    for (kiln_map_node *node = kiln_map_take_all(&catalog->misses), *next; node; node = next) {
        miss *record = KILN_CONTAINER(node, miss, node);
        next = node->next;
        kiln_list_remove(&record->link);
        kiln_release(allocator, record, 1, sizeof *record);
    }
    kiln_map_release(&catalog->misses, allocator);
}

/* ---- Delivery ---- */

static void send(kiln_warmup *warmup, kiln_event event) {
    const kiln_catalog *catalog = event.catalog;
    if (!warmup->desc.notify)
        return;
    if (catalog && catalog->latest)
        event.ticket = (kiln_ticket){warmup->issuer, catalog->latest->serial};
    kiln_unlock(&warmup->mutex);
    warmup->desc.notify(warmup->desc.user, &event);
    kiln_lock(&warmup->mutex);
}

void kiln_event_send(kiln_warmup *warmup, kiln_event_kind kind, kiln_catalog *catalog,
                     uint32_t item, const char *message) {
    send(warmup, (kiln_event){.kind = kind, .catalog = catalog, .item = item, .message = message});
}

static void deliver_entry(kiln_warmup *warmup, kiln_entry *entry) {
    kiln_catalog *catalog = entry->generation->catalog;
    kiln_list_remove(&entry->link);
    if (!catalog || catalog->latest != entry->generation)
        return;
    kiln_error error;
    kiln_entry_explain(warmup, entry, &error);
    kiln_event_send(warmup,
                    entry->status == KILN_ENTRY_FAILED ? KILN_EVENT_FAILED : KILN_EVENT_UNREFINED,
                    catalog, kiln_entry_number(entry), error.message);
}

static void deliver_miss(kiln_warmup *warmup, miss *record) {
    kiln_error error;
    kiln_list_remove(&record->link);
    if (record->item == KILN_NO_ITEM)
        name_item(warmup, record->variant, record->wanted.state, KILN_ERROR_NOT_FOUND, &error);
    else
        kiln_error_set(&error, KILN_ERROR_NOT_FOUND, "item %u", record->item);
    kiln_error_append(&error, " was asked for, but is not in the %s",
                      record->stripped ? "pack; log it or keep it" : "catalog; add it");
    const kiln_item wanted = record->wanted;
    const bool named =
        record->item == KILN_NO_ITEM && record->edition == edition_of(record->catalog);
    send(warmup, (kiln_event){.kind = KILN_EVENT_MISS,
                              .catalog = record->catalog,
                              .item = record->item,
                              .message = error.message,
                              .wanted = named ? &wanted : NULL});
}

/* A callback may destroy anything, so each event is taken afresh from the head of its list. */
void kiln_events_deliver(kiln_warmup *warmup) {
    kiln_usage_write(warmup);
    while (!warmup->detaching) {
        kiln_entry *entry = KILN_FIRST(&warmup->unreported, kiln_entry, link);
        kiln_generation *ready = KILN_FIRST(&warmup->unannounced, kiln_generation, link);
        miss *record = KILN_FIRST(&warmup->new_misses, miss, link);
        if (entry) {
            deliver_entry(warmup, entry);
        } else if (ready) {
            kiln_list_remove(&ready->link);
            kiln_event_send(warmup, KILN_EVENT_READY, ready->catalog, KILN_NO_ITEM,
                            "the catalog is ready");
        } else if (record) {
            deliver_miss(warmup, record);
        } else if (warmup->recorder.failure.code) {
            const kiln_error failure = warmup->recorder.failure;
            warmup->recorder.failure.code = KILN_OK;
            kiln_event_send(warmup, KILN_EVENT_UNRECORDED, NULL, KILN_NO_ITEM, failure.message);
        } else {
            return;
        }
    }
}
