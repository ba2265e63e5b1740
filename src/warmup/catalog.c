/* Catalogs: tickets, and which generation a table shows. */
#include "core/error.h"
#include "core/memory.h"
#include "warmup/gate.h"

void kiln_catalog_show(kiln_catalog *catalog) {
    const kiln_generation *shown = kiln_catalog_shown(catalog);
    kiln_pipeline_table *table = &catalog->table;
    table->live = catalog->serving != NULL;
    table->pipelines = !shown ? NULL : table->live ? shown->pipelines : shown->fallbacks;
    table->count = !shown ? 0 : table->live ? shown->published : shown->count;
    const bool recording = catalog->warmup->desc.record.write != NULL;
    table->asked = shown && (recording || shown->has_empty_items) ? kiln_usage_asked : NULL;
    table->direct_count = table->asked ? 0 : table->count;
    table->version++;
}

/* Makes the live ticket stale. Its generation goes too, unless it is serving. */
static void drop_latest(kiln_catalog *catalog) {
    kiln_warmup *warmup = catalog->warmup;
    kiln_generation *latest = catalog->latest;
    kiln_usage_collect(warmup);
    catalog->latest = NULL;
    if (warmup->focus == latest)
        warmup->focus = NULL;
    if (latest && latest == catalog->serving)
        kiln_generation_retract(warmup, latest);
    else if (latest)
        kiln_generation_sweep(warmup, latest, SIZE_MAX);
}

void kiln_catalog_publish(kiln_catalog *catalog) {
    kiln_warmup *warmup = catalog->warmup;
    kiln_usage_collect(warmup);
    catalog->latest->reloaded = false;
    /* Taking the predecessor apart is left to later frames, a little in each. */
    if (catalog->serving && catalog->serving != catalog->latest) {
        catalog->serving->catalog = NULL;
        kiln_list_append(&warmup->dead, &catalog->serving->link);
    }
    catalog->serving = catalog->latest;
    catalog->serving->published = catalog->serving->count;
    kiln_list_append(&warmup->unannounced, &catalog->latest->link);
    warmup->report.published++;
    warmup->published_frame = warmup->frame;
    kiln_catalog_show(catalog);
}

void kiln_catalogs_sweep(kiln_warmup *warmup, size_t most) {
    while (most && !kiln_list_empty(&warmup->dead))
        most -= kiln_generation_sweep(
            warmup, KILN_CONTAINER(warmup->dead.next, kiln_generation, link), most);
}

void kiln_catalog_empty(kiln_catalog *catalog) {
    drop_latest(catalog);
    if (catalog->serving)
        kiln_generation_sweep(catalog->warmup, catalog->serving, SIZE_MAX);
    catalog->serving = NULL;
    kiln_catalog_show(catalog);
}

void kiln_catalog_free(kiln_catalog *catalog) {
    kiln_warmup *warmup = catalog->warmup;
    kiln_catalog_empty(catalog);
    kiln_misses_release(catalog);
    kiln_list_remove(&catalog->link);
    warmup->catalog_count--;
    kiln_release(&warmup->desc.allocator, catalog, 1, sizeof *catalog);
}

kiln_catalog *kiln_catalog_create(kiln_warmup *warmup, kiln_error *error) {
    if (!kiln_warmup_enter(warmup, error))
        return NULL;
    const kiln_allocator *allocator = &warmup->desc.allocator;
    kiln_queue *queue = &warmup->queue;
    kiln_catalog *catalog = NULL;
    /* Each catalog has one generation in the queue, and two while it is begun or reloaded. */
    if (kiln_reserve(allocator, &queue->heap, &queue->capacity, 2 * (warmup->catalog_count + 1),
                     sizeof *queue->heap, error))
        catalog = kiln_allocate(allocator, 1, sizeof *catalog, error);
    if (catalog) {
        *catalog = (kiln_catalog){.table.miss = kiln_miss_index, .warmup = warmup};
        kiln_list_init(&catalog->link);
        kiln_list_append(&warmup->catalogs, &catalog->link);
        warmup->catalog_count++;
    }
    kiln_unlock(&warmup->mutex);
    return catalog;
}

void kiln_catalog_destroy(kiln_catalog *catalog) {
    kiln_warmup *warmup = catalog ? catalog->warmup : NULL;
    if (!warmup || !kiln_warmup_enter(warmup, NULL))
        return;
    kiln_catalog_free(catalog);
    kiln_unlock(&warmup->mutex);
}

void kiln_catalog_install(kiln_catalog *catalog, kiln_generation *generation) {
    kiln_warmup *warmup = catalog->warmup;
    kiln_usage_fallbacks(warmup, generation, 0);
    drop_latest(catalog);
    catalog->latest = generation;
    generation->catalog = catalog;
    if (!catalog->serving)
        kiln_catalog_show(catalog);
    /* So that a host which replaces catalogs faster than frames sweep them does not grow. */
    kiln_catalogs_sweep(warmup, generation->count);
}

static bool begin(kiln_catalog *catalog, const kiln_catalog_desc *desc, kiln_ticket *ticket,
                  kiln_error *error) {
    kiln_warmup *warmup = catalog->warmup;
    if (!desc || !desc->items || !desc->item_count)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "a catalog needs at least one item");
    if (!kiln_warmup_has_backend(warmup, error))
        return false;
    kiln_generation *generation = kiln_generation_create(warmup, desc, error);
    if (!generation)
        return false;
    if (!kiln_generation_join(warmup, generation, error)) {
        kiln_generation_sweep(warmup, generation, SIZE_MAX);
        return false;
    }
    kiln_catalog_install(catalog, generation);
    if (ticket)
        *ticket = (kiln_ticket){warmup->issuer, generation->serial};
    return true;
}

bool kiln_catalog_begin(kiln_catalog *catalog, const kiln_catalog_desc *desc, kiln_ticket *ticket,
                        kiln_error *error) {
    return kiln_warmup_enter(catalog->warmup, error) &&
           kiln_warmup_leave(catalog->warmup, begin(catalog, desc, ticket, error));
}

bool kiln_catalog_holds(const kiln_catalog *catalog, kiln_ticket ticket, kiln_error *error) {
    if (!ticket.issuer && !ticket.generation)
        return KILN_FAIL(error, KILN_ERROR_STALE,
                         "the ticket is zeroed; kiln_catalog_begin gives one");
    if (ticket.issuer != catalog->warmup->issuer)
        return KILN_FAIL(error, KILN_ERROR_STALE, "the ticket is another warm-up's");
    if (!catalog->latest || catalog->latest->serial != ticket.generation)
        return KILN_FAIL(error, KILN_ERROR_STALE,
                         "the ticket is not this catalog's live one: it was superseded or "
                         "cancelled, its device was lost, or it is another catalog's");
    return true;
}

/* Takes the mutex and gives the ticket's generation, or does neither. */
static kiln_generation *enter_with(const kiln_catalog *catalog, kiln_ticket ticket,
                                   kiln_error *error) {
    if (!kiln_warmup_enter(catalog->warmup, error))
        return NULL;
    if (kiln_catalog_holds(catalog, ticket, error))
        return catalog->latest;
    kiln_unlock(&catalog->warmup->mutex);
    return NULL;
}

static bool has_item(const kiln_generation *generation, uint32_t item, kiln_error *error) {
    return item < generation->count ||
           KILN_FAIL(error, KILN_ERROR_ARGUMENT, "there is no item %u in a catalog of %u", item,
                     generation->count);
}

bool kiln_catalog_progress(const kiln_catalog *catalog, kiln_ticket ticket, kiln_progress *progress,
                           kiln_error *error) {
    *progress = (kiln_progress){0};
    kiln_lock(&catalog->warmup->mutex);
    const bool live = kiln_catalog_holds(catalog, ticket, error);
    const kiln_generation *latest = catalog->latest;
    if (live)
        *progress = (kiln_progress){
            .total = latest->count,
            .warmed = latest->warmed,
            .failed = latest->failed,
            .fraction = (float)((double)latest->warmed_cost / (double)latest->total_cost),
            .ready = kiln_catalog_is_ready(catalog)};
    return kiln_warmup_leave(catalog->warmup, live);
}

bool kiln_catalog_check(const kiln_catalog *catalog, kiln_ticket ticket, uint32_t item,
                        kiln_error *error) {
    const kiln_generation *generation = enter_with(catalog, ticket, error);
    if (!generation)
        return false;
    bool fine = has_item(generation, item, error);
    if (fine && generation->entries[item].status == KILN_ENTRY_FAILED) {
        kiln_entry_explain(catalog->warmup, &generation->entries[item], error);
        fine = false;
    }
    return kiln_warmup_leave(catalog->warmup, fine);
}

bool kiln_catalog_retry(kiln_catalog *catalog, kiln_ticket ticket, uint32_t item,
                        kiln_error *error) {
    kiln_generation *generation = enter_with(catalog, ticket, error);
    if (!generation)
        return false;
    const bool failed = has_item(generation, item, error) &&
                        (generation->entries[item].status == KILN_ENTRY_FAILED ||
                         KILN_FAIL(error, KILN_ERROR_ARGUMENT, "item %u has not failed", item));
    if (failed)
        kiln_entry_request(catalog->warmup, &generation->entries[item]);
    return kiln_warmup_leave(catalog->warmup, failed);
}

bool kiln_catalog_raise(kiln_catalog *catalog, kiln_ticket ticket, int32_t priority,
                        kiln_error *error) {
    kiln_generation *generation = enter_with(catalog, ticket, error);
    if (!generation)
        return false;
    if (priority > generation->priority) {
        generation->priority = priority;
        kiln_queue_update(&catalog->warmup->queue, generation);
    }
    return kiln_warmup_leave(catalog->warmup, true);
}

bool kiln_catalog_cancel(kiln_catalog *catalog, kiln_ticket ticket, kiln_error *error) {
    if (!enter_with(catalog, ticket, error))
        return false;
    const bool warming = !kiln_catalog_is_ready(catalog) ||
                         KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                                   "the catalog is already ready; replace it or destroy it");
    if (warming)
        drop_latest(catalog);
    if (!catalog->serving)
        kiln_catalog_show(catalog);
    return kiln_warmup_leave(catalog->warmup, warming);
}

const kiln_pipeline_table *kiln_catalog_table(const kiln_catalog *catalog) {
    return &catalog->table;
}

uint32_t kiln_catalog_find(const kiln_catalog *catalog, const kiln_variant *variant,
                           uint32_t state) {
    const kiln_generation *shown = kiln_catalog_shown(catalog);
    const kiln_item_key key = {*variant, state};
    const uint32_t item = shown ? kiln_generation_find(shown, &key) : KILN_NO_ITEM;
    if (!shown || item >= catalog->table.count) {
        kiln_miss_key(catalog, &key);
        return KILN_NO_ITEM;
    }
    if (!catalog->table.asked)
        return item;
    kiln_usage_asked(&catalog->table, item);
    return shown->marks[item] == KILN_MARK_EMPTY ? KILN_NO_ITEM : item;
}
