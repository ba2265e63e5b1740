/* Shared compiles: who uses each, and what its result means for them. */
#include "core/memory.h"
#include "warmup/gate.h"

#include <string.h>

/* ---- Products ---- */

static kiln_digest handle_key(uint64_t handle) {
    return (kiln_digest){kiln_hash64(&handle, sizeof handle), handle};
}

static kiln_product *retain_by_handle(kiln_warmup *warmup, uint64_t handle) {
    kiln_map_node *node = handle ? kiln_map_find(&warmup->products, handle_key(handle)) : NULL;
    if (!node)
        return NULL;
    kiln_product *product = KILN_CONTAINER(node, kiln_product, node);
    product->references++;
    kiln_list_remove(&product->link);
    return product;
}

static void drop(kiln_warmup *warmup, kiln_product **holder) {
    kiln_product *product = *holder;
    *holder = NULL;
    if (!product || --product->references)
        return;
    product->release_frame = warmup->frame + warmup->desc.frames_in_flight;
    const bool by_worker =
        warmup->desc.workers && !product->priming && !warmup->backend.owner_releases;
    kiln_list_append(&warmup->retired[by_worker ? KILN_BY_WORKER : KILN_BY_OWNER], &product->link);
}

kiln_product *kiln_products_due(kiln_warmup *warmup, kiln_releaser by, uint64_t frame) {
    kiln_product *product = KILN_FIRST(&warmup->retired[by], kiln_product, link);
    return product && product->release_frame <= frame ? product : NULL;
}

void kiln_products_release(kiln_warmup *warmup, kiln_releaser by, uint64_t frame, size_t most) {
    for (kiln_product *product; most && (product = kiln_products_due(warmup, by, frame)); most--) {
        kiln_list_remove(&product->link);
        if (product->node.key.high)
            kiln_map_remove(&warmup->products, &product->node);
        kiln_unlock(&warmup->mutex);
        if (warmup->backend.release)
            warmup->backend.release(warmup->backend.user, &product->compiled);
        kiln_release(&warmup->desc.allocator, product, 1, sizeof *product);
        kiln_lock(&warmup->mutex);
    }
}

/* ---- Entries ---- */

static bool is_unsettled(kiln_status status) {
    return status == KILN_ENTRY_WAITING || status == KILN_ENTRY_STARTED;
}

/* Moves an entry to the end of `list`, or out of any, and keeps the queue in step. */
static void relink(kiln_warmup *warmup, kiln_entry *entry, kiln_link *list) {
    kiln_generation *generation = entry->generation;
    if (list)
        kiln_list_append(list, &entry->link);
    else
        kiln_list_remove(&entry->link);
    if (kiln_list_empty(&generation->waiting) == (generation->place != 0))
        kiln_queue_update(&warmup->queue, generation);
}

static void count_warm(kiln_warmup *warmup, kiln_entry *entry) {
    kiln_generation *generation = entry->generation;
    entry->status = KILN_ENTRY_WARM;
    generation->warmed_cost += entry->cost;
    if (++generation->warmed == generation->count)
        kiln_list_append(&warmup->complete, &generation->link);
}

static void mark_warm(kiln_warmup *warmup, kiln_entry *entry) {
    entry->generation->pipelines[kiln_entry_number(entry)] =
        entry->unit->current->compiled.pipeline;
    warmup->unsettled--;
    count_warm(warmup, entry);
}

void kiln_entry_request(kiln_warmup *warmup, kiln_entry *entry) {
    const kiln_unit *unit = entry->unit;
    const bool waits = !unit->current && unit->phase == KILN_PHASE_IDLE;
    entry->generation->failed -= entry->status == KILN_ENTRY_FAILED;
    entry->status = waits ? KILN_ENTRY_WAITING : KILN_ENTRY_STARTED;
    warmup->unsettled++;
    relink(warmup, entry, waits ? &entry->generation->waiting : NULL);
    if (unit->current)
        mark_warm(warmup, entry);
}

static kiln_unit *create_unit(kiln_warmup *warmup, kiln_digest key, uint64_t cost_key,
                              kiln_error *error) {
    kiln_unit *unit = kiln_allocate(&warmup->desc.allocator, 1, sizeof *unit, error);
    if (!unit)
        return NULL;
    *unit = (kiln_unit){.node.key = key, .cost = kiln_costs_find(&warmup->costs, cost_key)};
    kiln_list_init(&unit->link);
    kiln_list_init(&unit->users);
    kiln_map_insert(&warmup->units, &unit->node);
    warmup->phase_counts[KILN_PHASE_IDLE]++;
    return unit;
}

bool kiln_entry_join(kiln_warmup *warmup, kiln_entry *entry, kiln_digest key, uint64_t cost_key,
                     kiln_error *error) {
    kiln_map_node *node = kiln_map_find(&warmup->units, key);
    entry->unit =
        node ? KILN_CONTAINER(node, kiln_unit, node) : create_unit(warmup, key, cost_key, error);
    if (!entry->unit)
        return false;
    kiln_list_init(&entry->use);
    kiln_list_init(&entry->link);
    kiln_list_append(&entry->unit->users, &entry->use);
    entry->fallback =
        retain_by_handle(warmup, entry->generation->fallbacks[kiln_entry_number(entry)].handle);
    kiln_entry_request(warmup, entry);
    return true;
}

void kiln_entry_skip(kiln_warmup *warmup, kiln_entry *entry) {
    entry->generation->fallbacks[kiln_entry_number(entry)] = (kiln_pipeline){0};
    entry->generation->has_empty_items = true;
    count_warm(warmup, entry);
}

void kiln_entry_leave(kiln_warmup *warmup, kiln_entry *entry) {
    if (!entry->unit)
        return;
    warmup->unsettled -= is_unsettled(entry->status);
    relink(warmup, entry, NULL);
    kiln_list_remove(&entry->use);
    drop(warmup, &entry->fallback);
    kiln_unit_collect(warmup, entry->unit);
}

/* ---- Units ---- */

#define FOR_EACH_USER(entry, unit)                                                                 \
    for (kiln_link *at = (unit)->users.next;                                                       \
         at != &(unit)->users && ((entry) = KILN_CONTAINER(at, kiln_entry, use)); at = at->next)

void kiln_unit_move(kiln_warmup *warmup, kiln_unit *unit, kiln_phase phase) {
    warmup->phase_counts[unit->phase]--;
    warmup->phase_counts[phase]++;
    unit->phase = phase;
    if (phase == KILN_PHASE_IDLE)
        kiln_list_remove(&unit->link);
    else
        kiln_list_append(&warmup->phases[phase], &unit->link);
}

static void set_refining(kiln_warmup *warmup, kiln_unit *unit, bool refining) {
    warmup->refining = warmup->refining + refining - unit->refining;
    unit->refining = refining;
}

static void forget_failure(kiln_warmup *warmup, kiln_unit *unit) {
    if (unit->failure)
        kiln_release(&warmup->desc.allocator, unit->failure, strlen(unit->failure) + 1, 1);
    unit->failure = NULL;
}

void kiln_unit_collect(kiln_warmup *warmup, kiln_unit *unit) {
    if (unit->held || !kiln_list_empty(&unit->users))
        return;
    drop(warmup, &unit->current);
    drop(warmup, &unit->next);
    forget_failure(warmup, unit);
    set_refining(warmup, unit, false);
    warmup->phase_counts[unit->phase]--;
    kiln_list_remove(&unit->link);
    kiln_map_remove(&warmup->units, &unit->node);
    kiln_release(&warmup->desc.allocator, unit, 1, sizeof *unit);
}

void kiln_unit_admit(kiln_warmup *warmup, kiln_unit *unit) {
    kiln_unit_move(warmup, unit, KILN_PHASE_ADMITTED);
    kiln_entry *entry;
    FOR_EACH_USER(entry, unit) {
        if (entry->status == KILN_ENTRY_WAITING) {
            entry->status = KILN_ENTRY_STARTED;
            relink(warmup, entry, NULL);
        }
    }
}

void kiln_unit_compiled(kiln_warmup *warmup, kiln_unit *unit, kiln_product *product) {
    kiln_list_init(&product->link);
    product->references = 1;
    unit->next = product;
    warmup->produced++;
    warmup->unsaved = true;
    if (product->compiled.needs_priming && warmup->backend.prime)
        kiln_unit_move(warmup, unit, KILN_PHASE_COMPILED);
    else
        kiln_unit_primed(warmup, unit);
}

void kiln_unit_primed(kiln_warmup *warmup, kiln_unit *unit) {
    unit->next->priming = false;
    if (unit->current) {
        kiln_unit_move(warmup, unit, KILN_PHASE_REFINED);
        return;
    }
    warmup->report.warmed++;
    kiln_unit_install(warmup, unit);
}

void kiln_unit_install(kiln_warmup *warmup, kiln_unit *unit) {
    kiln_product *product = unit->next;
    set_refining(warmup, unit, !unit->current && product->compiled.draft && warmup->backend.refine);
    kiln_unit_move(warmup, unit, unit->refining ? KILN_PHASE_DRAFT : KILN_PHASE_IDLE);
    drop(warmup, &unit->current);
    unit->current = product;
    unit->next = NULL;
    product->node.key = handle_key(product->compiled.pipeline.handle);
    if (product->node.key.high)
        kiln_map_insert(&warmup->products, &product->node);

    kiln_entry *entry;
    FOR_EACH_USER(entry, unit) {
        kiln_generation *generation = entry->generation;
        if (entry->status == KILN_ENTRY_STARTED) {
            mark_warm(warmup, entry);
        } else if (entry->status == KILN_ENTRY_WARM) {
            generation->pipelines[kiln_entry_number(entry)] = product->compiled.pipeline;
            if (generation->catalog && generation->catalog->serving == generation)
                generation->catalog->table.version++;
        }
    }
}

void kiln_unit_failed(kiln_warmup *warmup, kiln_unit *unit, const kiln_error *error) {
    const size_t size = strlen(error->message) + 1;
    forget_failure(warmup, unit);
    unit->failure_code = error->code;
    unit->failure = kiln_allocate(&warmup->desc.allocator, size, 1, NULL);
    if (unit->failure)
        memcpy(unit->failure, error->message, size);
    drop(warmup, &unit->next);
    set_refining(warmup, unit, false);
    kiln_unit_move(warmup, unit, KILN_PHASE_IDLE);
    warmup->report.failed += !unit->current;

    kiln_entry *entry;
    FOR_EACH_USER(entry, unit) {
        if (entry->status == KILN_ENTRY_FAILED)
            continue;
        if (entry->status == KILN_ENTRY_STARTED) {
            entry->status = KILN_ENTRY_FAILED;
            entry->generation->failed++;
            warmup->unsettled--;
        }
        if (warmup->desc.notify)
            relink(warmup, entry, &warmup->unreported);
    }
}
