/* Turning a usage log into a catalog. The owner does it, without the mutex. */
#include "core/error.h"
#include "core/memory.h"
#include "pack/usage.h"
#include "warmup/gate.h"

#include <shaderkiln/usage.h>
#include <string.h>

enum {
    MOST_STATES = 1 << 16 /* for a back end that has a name for every number */
};

typedef struct named_state {
    kiln_map_node node;
    bool ambiguous;
} named_state;

typedef struct importer {
    const kiln_warmup *warmup;
    const kiln_allocator *allocator;
    const kiln_log_desc *desc;
    const char *source;
    char *text;
    named_state *states; /* by number */
    uint32_t state_count;
    kiln_map by_name;
    kiln_item *items;
    kiln_map_node *nodes; /* beside each item */
    size_t count, capacity;
    kiln_map by_key;
} importer;

static kiln_digest name_key(const char *name) {
    return kiln_hash128(name, strlen(name));
}

static bool list_states(importer *self, kiln_error *error) {
    const kiln_backend *backend = &self->warmup->backend;
    kiln_state_number number;
    while (self->state_count < MOST_STATES && kiln_usage_state(backend, self->state_count, &number))
        self->state_count++;
    self->states =
        kiln_allocate_zeroed(self->allocator, self->state_count, sizeof *self->states, error);
    if (!self->states ||
        !kiln_map_reserve(&self->by_name, self->allocator, self->state_count, error))
        return false;
    for (uint32_t i = 0; i < self->state_count; i++) {
        kiln_map_node *node = &self->states[i].node;
        node->key = name_key(kiln_usage_state(backend, i, &number));
        kiln_map_node *same = kiln_map_find(&self->by_name, node->key);
        if (same)
            KILN_CONTAINER(same, named_state, node)->ambiguous = true;
        else
            kiln_map_insert(&self->by_name, node);
    }
    return true;
}

static bool find_state(const importer *self, const char *name, uint32_t *state, kiln_error *error) {
    const kiln_map_node *node = kiln_map_find(&self->by_name, name_key(name));
    if (!node)
        return KILN_FAIL(error, KILN_ERROR_NOT_FOUND, "the back end has no state '%s'", name);
    const named_state *found = KILN_CONTAINER(node, named_state, node);
    *state = (uint32_t)(found - self->states);
    return !found->ambiguous ||
           KILN_FAIL(error, KILN_ERROR_NOT_FOUND,
                     "several states are named '%s'; give each a name of its own", name);
}

/* Copies the text for the reader to change, and makes room for an item on every line. */
static bool prepare(importer *self, kiln_error *error) {
    const kiln_log_desc *desc = self->desc;
    self->text = kiln_allocate(self->allocator, desc->size + 1, 1, error);
    if (!self->text)
        return false;
    if (desc->size)
        memcpy(self->text, desc->text, desc->size);
    size_t bars = 0;
    for (size_t i = 0; i < desc->size; i++)
        bars += self->text[i] == '|';
    self->capacity = bars / 3;
    self->items = kiln_allocate(self->allocator, self->capacity, sizeof *self->items, error);
    if (self->items)
        self->nodes = kiln_allocate(self->allocator, self->capacity, sizeof *self->nodes, error);
    return self->nodes && kiln_map_reserve(&self->by_key, self->allocator, self->capacity, error) &&
           list_states(self, error);
}

static bool add_entry(importer *self, const kiln_usage_line *line, kiln_error *error) {
    const kiln_log_desc *desc = self->desc;
    kiln_item_key key;
    if (!kiln_variant_parse(desc->pack, line->shader, line->features, &key.variant, error) ||
        !find_state(self, line->state, &key.state, error))
        return false;
    kiln_map_node *node = &self->nodes[self->count];
    node->key = kiln_hash128(&key, sizeof key);
    if (kiln_map_find(&self->by_key, node->key))
        return true;
    const kiln_pack *supplied;
    kiln_program program;
    if (!kiln_warmup_lookup(self->warmup, desc->pack, &key.variant, &supplied, &program, error))
        return false;
    kiln_map_insert(&self->by_key, node);
    kiln_item *item = &self->items[self->count++];
    *item = (kiln_item){.variant = key.variant, .state = key.state, .cost = 1};
    if (desc->fallback)
        item->fallback = desc->fallback(desc->user, item);
    return true;
}

static bool add_entries(importer *self, kiln_error *error) {
    const kiln_log_desc *desc = self->desc;
    kiln_usage_reader reader = {
        .at = self->text, .end = self->text + desc->size, .name = self->source};
    for (kiln_usage_line line; kiln_usage_next(&reader, &line, error);) {
        kiln_error cause, why;
        if ((desc->catalog && strcmp(line.catalog, desc->catalog) != 0) ||
            add_entry(self, &line, &cause))
            continue;
        const bool fatal = !desc->gone || cause.code == KILN_ERROR_MEMORY;
        kiln_error_set(fatal ? error : &why, cause.code, "%s:%u: %s", self->source, reader.number,
                       cause.message);
        if (fatal)
            return false;
        desc->gone(desc->user, &why);
    }
    if (reader.failed || self->count)
        return !reader.failed;
    kiln_error_set(error, KILN_ERROR_NOT_FOUND, "%s has no entry that exists", self->source);
    if (desc->catalog)
        kiln_error_append(error, " for the catalog '%s'", desc->catalog);
    return false;
}

static void release(importer *self) {
    kiln_map_release(&self->by_key, self->allocator);
    kiln_map_release(&self->by_name, self->allocator);
    kiln_release(self->allocator, self->states, self->state_count, sizeof *self->states);
    kiln_release(self->allocator, self->nodes, self->capacity, sizeof *self->nodes);
    kiln_release(self->allocator, self->items, self->capacity, sizeof *self->items);
    kiln_release(self->allocator, self->text, self->desc->size + 1, 1);
}

bool kiln_catalog_begin_log(kiln_catalog *catalog, const kiln_log_desc *desc, kiln_ticket *ticket,
                            kiln_error *error) {
    kiln_warmup *warmup = catalog->warmup;
    if (!desc || !desc->pack || (desc->size && !desc->text) || desc->size > UINT32_MAX - 1)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT,
                         "a catalog from a log needs a pack, and a text of less than 4 GiB");
    if (!kiln_warmup_enter(warmup, error) ||
        !kiln_warmup_leave(warmup, kiln_warmup_has_backend(warmup, error)))
        return false;
    importer self = {.warmup = warmup,
                     .allocator = &warmup->desc.allocator,
                     .desc = desc,
                     .source = desc->source ? desc->source : "the usage log"};
    const bool begun = prepare(&self, error) && add_entries(&self, error) &&
                       kiln_catalog_begin(catalog,
                                          &(kiln_catalog_desc){.pack = desc->pack,
                                                               .items = self.items,
                                                               .item_count = (uint32_t)self.count,
                                                               .priority = desc->priority,
                                                               .name = desc->catalog},
                                          ticket, error);
    release(&self);
    return begun;
}
