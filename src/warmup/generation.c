/* Turning a catalog's description into a generation, and taking one apart. */
#include "core/error.h"
#include "core/memory.h"
#include "warmup/gate.h"

#include <string.h>

/* What decides whether two items are one compile. */
typedef struct kiln_identity {
    kiln_digest key;
    uint64_t cost_key;
} identity;

typedef struct checker {
    const kiln_warmup *warmup;
    const kiln_backend *backend;
    const kiln_pack *pack;
    kiln_decoder *decoder;    /* only for WGSL */
    const kiln_pack *decoded; /* the decoder's */
    uint32_t named_state;
    uint64_t name_hash; /* of that state's name; 0 before the first */
} checker;

static size_t generation_size(uint32_t count, uint32_t index_size, const char *name) {
    return sizeof(kiln_generation) +
           count * (sizeof(kiln_entry) + 2 * sizeof(kiln_pipeline) + sizeof(atomic_uchar)) +
           index_size * sizeof(uint32_t) + strlen(name) + 1;
}

static kiln_generation *allocate_generation(kiln_warmup *warmup, const kiln_catalog_desc *desc,
                                            kiln_error *error) {
    /* With room for a share more, adding copies the catalog only once in that many times. */
    const uint32_t roomy = desc->item_count + desc->item_count / 16 + 2;
    const uint32_t count = roomy < KILN_MAX_ITEMS ? roomy : KILN_MAX_ITEMS;
    const char *name = desc->name ? desc->name : "";
    uint32_t index_size = 8;
    while (index_size < 2 * desc->item_count)
        index_size *= 2;
    kiln_generation *generation = kiln_allocate_zeroed(
        &warmup->desc.allocator, 1, generation_size(count, index_size, name), error);
    if (!generation)
        return NULL;
    kiln_list_init(&generation->link);
    kiln_list_init(&generation->waiting);
    generation->pack = desc->pack;
    generation->priority = desc->priority;
    generation->count = desc->item_count;
    generation->capacity = count;
    generation->index_size = index_size;
    generation->pipelines = (kiln_pipeline *)(generation + 1);
    generation->fallbacks = generation->pipelines + count;
    generation->entries = (kiln_entry *)(generation->fallbacks + count);
    generation->index = (uint32_t *)(generation->entries + count);
    generation->marks = (atomic_uchar *)(generation->index + index_size);
    generation->name = memcpy((void *)(generation->marks + count), name, strlen(name) + 1);
    return generation;
}

/* The slot that names `key`'s entry, or the empty one where it belongs. */
static uint32_t *index_slot(const kiln_generation *generation, const kiln_item_key *key) {
    for (uint64_t at = kiln_hash64(key, sizeof *key);; at++) {
        uint32_t *slot = &generation->index[at & (generation->index_size - 1)];
        if (!*slot || !memcmp(&generation->entries[*slot - 1].key, key, sizeof *key))
            return slot;
    }
}

uint32_t kiln_generation_find(const kiln_generation *generation, const kiln_item_key *key) {
    return *index_slot(generation, key) - 1;
}

static bool hash_state_name(checker *check, uint32_t state, kiln_error *error) {
    const kiln_backend *backend = check->backend;
    if (check->name_hash && check->named_state == state)
        return true;
    const char *name = backend->state_name ? backend->state_name(backend->user, state) : "";
    if (!name)
        return KILN_FAIL(error, KILN_ERROR_NOT_FOUND, "the back end has no state %u", state);
    check->named_state = state;
    check->name_hash = *name ? kiln_hash64(name, strlen(name)) : (uint64_t)state + 1;
    return true;
}

/* One WGSL module can hold several entry points; other modules hold one. */
static bool hash_entry_point(checker *check, const kiln_pack *pack, uint32_t id, uint64_t *hash,
                             kiln_error *error) {
    kiln_reflection reflection;
    if (check->backend->target != KILN_TARGET_WEBGPU)
        return true;
    if (check->decoded != pack) {
        kiln_decoder_destroy(check->decoder);
        check->decoder = kiln_decoder_create(pack, error);
        check->decoded = pack;
    }
    if (!check->decoder || !kiln_decoder_reflection(check->decoder, id, &reflection, error))
        return false;
    *hash ^= kiln_hash64(reflection.entry, strlen(reflection.entry));
    return true;
}

bool kiln_warmup_lookup(const kiln_warmup *warmup, const kiln_pack *pack,
                        const kiln_variant *variant, const kiln_pack **supplied,
                        kiln_program *program, kiln_error *error) {
    const kiln_supplier *supplier = &warmup->desc.supplier;
    const kiln_target target = warmup->backend.target;
    *supplied = NULL;
    if (kiln_pack_lookup(pack, variant, target, program, error))
        return true;
    if (error->code != KILN_ERROR_ABSENT || !supplier->supply)
        return false;
    const size_t size = kiln_variant_format(pack, variant, NULL, 0) + 1;
    char *features = kiln_allocate(&warmup->desc.allocator, size, 1, error);
    if (!features)
        return false;
    kiln_variant_format(pack, variant, features, size);
    *supplied = supplier->supply(supplier->user, kiln_pack_shader(pack, variant->shader)->name,
                                 features, error);
    kiln_release(&warmup->desc.allocator, features, size, 1);
    kiln_variant carried;
    return *supplied && kiln_variant_carry(pack, variant, *supplied, &carried, error) &&
           kiln_pack_lookup(*supplied, &carried, target, program, error);
}

static bool is_empty(const checker *check, const kiln_item *item, kiln_error *error) {
    kiln_program program;
    return item->optional && check->pack &&
           !kiln_pack_lookup(check->pack, &item->variant, check->backend->target, &program,
                             error) &&
           error->code == KILN_ERROR_ABSENT;
}

/* By content, so that equal code is shared between variants and between packs. */
static bool hash_code(checker *check, kiln_entry *entry, kiln_digest *digest, kiln_error *error) {
    const kiln_variant *variant = &entry->key.variant;
    if (!check->pack) {
        *digest = kiln_hash128(variant, sizeof *variant);
        return true;
    }
    kiln_program program;
    uint64_t words[KILN_STAGE_COUNT][2];
    if (!kiln_warmup_lookup(check->warmup, check->pack, variant, &entry->supplied, &program, error))
        return false;
    const kiln_pack *pack = entry->supplied ? entry->supplied : check->pack;
    for (uint32_t i = 0; i < program.stage_count; i++) {
        words[i][0] = kiln_pack_module_hash(pack, program.stages[i].module);
        words[i][1] = program.stages[i].stage;
        if (!hash_entry_point(check, pack, program.stages[i].reflection, &words[i][1], error))
            return false;
    }
    *digest = kiln_hash128(words, program.stage_count * sizeof *words);
    return true;
}

static bool add_item(checker *check, kiln_generation *generation, uint32_t number,
                     const kiln_item *item, identity *id, kiln_error *error) {
    if (item->cost < 1)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "a cost must be positive, not %d", item->cost);
    kiln_entry *entry = &generation->entries[number];
    *entry = (kiln_entry){.generation = generation,
                          .key = {item->variant, item->state},
                          .cost = item->cost,
                          .optional = item->optional};
    generation->fallbacks[number] = item->fallback;
    generation->pipelines[number] = (kiln_pipeline){0};

    uint32_t *slot = index_slot(generation, &entry->key);
    if (*slot)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "it repeats the variant and state of item %u",
                         *slot - 1);
    if (!hash_state_name(check, item->state, error))
        return false;
    const bool empty = is_empty(check, item, error);
    const bool logged = check->pack && check->warmup->desc.record.write;
    atomic_init(&generation->marks[number], empty    ? KILN_MARK_EMPTY
                                            : logged ? KILN_MARK_UNLOGGED
                                                     : KILN_MARK_NONE);
    kiln_digest code = {0};
    if (!empty && !hash_code(check, entry, &code, error))
        return false;
    const uint64_t now[] = {code.low, code.high, item->state};
    const uint64_t always[] = {code.low, code.high, check->name_hash};
    id->key = kiln_hash128(now, sizeof now);
    id->cost_key = kiln_hash64(always, sizeof always) | (uint64_t)1 << 63;
    *slot = number + 1;
    return true;
}

/* Fills in the entries from `first` on. No other thread looks at those. */
static bool add_items(const kiln_warmup *warmup, kiln_generation *generation, uint32_t first,
                      const kiln_item *items, identity *ids, uint32_t count, kiln_error *error) {
    checker check = {.warmup = warmup, .backend = &warmup->backend, .pack = generation->pack};
    kiln_error cause = {0};
    uint32_t i = 0;
    while (i < count && add_item(&check, generation, first + i, &items[i], &ids[i], &cause))
        i++;
    kiln_decoder_destroy(check.decoder);
    if (i == count)
        return true;
    char name[256];
    kiln_name_variant(generation->pack, &items[i].variant, name, sizeof name);
    return KILN_FAIL(error, cause.code, "item %u, %s: %s", first + i, name, cause.message);
}

static void release_identities(kiln_warmup *warmup, kiln_generation *generation) {
    kiln_release(&warmup->desc.allocator, generation->identities, generation->count,
                 sizeof(identity));
    generation->identities = NULL;
}

/* Joins the entries that have not joined, which `ids` are of. */
static bool join_entries(kiln_warmup *warmup, kiln_generation *generation, const identity *ids,
                         kiln_error *error) {
    const kiln_allocator *allocator = &warmup->desc.allocator;
    const size_t fresh = generation->count - generation->joined;
    const size_t unmeasured = warmup->unsettled + fresh;
    /* All that a frame or a worker will need is reserved now, so that neither rehashes. */
    if (!kiln_map_reserve(&warmup->units, allocator, fresh, error) ||
        !kiln_map_reserve(&warmup->products, allocator, unmeasured, error) ||
        (kiln_is_timed(warmup) &&
         !kiln_costs_reserve(&warmup->costs, allocator, warmup->costs.count + unmeasured, error)))
        return false;
    warmup->until_warm += !warmup->until_warm; /* nothing is known of these items yet */
    for (; generation->joined < generation->count; generation->joined++, ids++) {
        kiln_entry *entry = &generation->entries[generation->joined];
        if (generation->marks[generation->joined] == KILN_MARK_EMPTY)
            kiln_entry_skip(warmup, entry);
        else if (!kiln_entry_join(warmup, entry, ids->key, ids->cost_key, error))
            return false;
        generation->total_cost += entry->cost;
    }
    return true;
}

bool kiln_generation_join(kiln_warmup *warmup, kiln_generation *generation, kiln_error *error) {
    generation->serial = ++warmup->serial;
    if (!join_entries(warmup, generation, generation->identities, error))
        return false;
    release_identities(warmup, generation);
    return true;
}

/* No key came after the last entry's, so none was placed beyond it because of it. */
static void forget_last_entry(kiln_generation *generation) {
    *index_slot(generation, &generation->entries[--generation->count].key) = 0;
}

bool kiln_generation_append(kiln_warmup *warmup, kiln_generation *generation, const kiln_item *item,
                            kiln_error *error) {
    identity id;
    kiln_unlock(&warmup->mutex);
    const bool checked = add_items(warmup, generation, generation->count, item, &id, 1, error);
    kiln_lock(&warmup->mutex);
    if (!checked)
        return false;
    generation->count++;
    if (!join_entries(warmup, generation, &id, error)) {
        forget_last_entry(generation);
        return false;
    }
    if (generation->warmed < generation->count)
        kiln_list_remove(&generation->link); /* it is no longer complete, or news */
    return true;
}

void kiln_generation_retract(kiln_warmup *warmup, kiln_generation *generation) {
    kiln_list_remove(&generation->link);
    while (generation->count > generation->published) {
        kiln_entry_leave(warmup, &generation->entries[--generation->joined]);
        forget_last_entry(generation);
    }
}

kiln_generation *kiln_generation_create(kiln_warmup *warmup, const kiln_catalog_desc *desc,
                                        kiln_error *error) {
    if (desc->item_count > KILN_MAX_ITEMS) {
        kiln_error_set(error, KILN_ERROR_LIMIT, "a catalog holds at most %u items, not %u",
                       KILN_MAX_ITEMS, desc->item_count);
        return NULL;
    }
    kiln_unlock(&warmup->mutex);
    kiln_generation *generation = allocate_generation(warmup, desc, error);
    if (generation)
        generation->identities =
            kiln_allocate(&warmup->desc.allocator, desc->item_count, sizeof(identity), error);
    const bool checked = generation && generation->identities &&
                         add_items(warmup, generation, 0, desc->items, generation->identities,
                                   desc->item_count, error);
    kiln_lock(&warmup->mutex);
    if (generation && !checked) {
        kiln_generation_sweep(warmup, generation, SIZE_MAX);
        generation = NULL;
    }
    return generation;
}

size_t kiln_generation_sweep(kiln_warmup *warmup, kiln_generation *generation, size_t most) {
    size_t swept = 0;
    for (; swept < most && generation->joined; swept++)
        kiln_entry_leave(warmup, &generation->entries[--generation->joined]);
    if (!generation->joined) {
        kiln_list_remove(&generation->link);
        release_identities(warmup, generation);
        kiln_release(
            &warmup->desc.allocator, generation, 1,
            generation_size(generation->capacity, generation->index_size, generation->name));
    }
    return swept;
}
