/* Recording what is asked for. */
#include "pack/usage.h"

#include "core/error.h"
#include "core/memory.h"
#include "warmup/gate.h"

#include <stdio.h>
#include <string.h>

/* An entry of the log. Its state is still a number, since only the owner may ask for the name. */
typedef struct use {
    kiln_map_node node; /* in `named` */
    kiln_link link;     /* in `unwritten` */
    uint32_t state;
    size_t size;
    char names[]; /* the shader, the catalog and the features, each with its zero byte */
} use;

/* ---- Any thread, with no lock ---- */

static void push(kiln_warmup *warmup, kiln_generation *generation, uint32_t item) {
    unsigned char expected = KILN_MARK_UNLOGGED;
    if (!atomic_compare_exchange_strong(&generation->marks[item], &expected, KILN_MARK_NONE))
        return;
    kiln_entry *entry = &generation->entries[item];
    entry->used_before = atomic_load(&warmup->recorder.uses);
    while (!atomic_compare_exchange_weak(&warmup->recorder.uses, &entry->used_before, entry))
        continue;
}

void kiln_usage_asked(const kiln_pipeline_table *table, uint32_t item) {
    const kiln_catalog *catalog = KILN_CONTAINER(table, kiln_catalog, table);
    kiln_generation *shown = kiln_catalog_shown(catalog);
    const unsigned char mark = atomic_load_explicit(&shown->marks[item], memory_order_relaxed);
    if (mark == KILN_MARK_UNLOGGED)
        push(catalog->warmup, shown, item);
    else if (mark == KILN_MARK_EMPTY)
        kiln_miss_key(catalog, &shown->entries[item].key);
}

/* ---- Naming ---- */

static void lose(kiln_warmup *warmup, const kiln_error *cause) {
    kiln_error_set(&warmup->recorder.failure, cause->code, "the usage log lacks entries: %s",
                   cause->message);
}

static void release_use(kiln_warmup *warmup, use *made) {
    kiln_release(&warmup->desc.allocator, made, 1, sizeof *made + made->size);
}

/* Repeats are found by name, because bits move in a reload. */
static void name_use(kiln_warmup *warmup, const kiln_generation *generation,
                     const kiln_item_key *key) {
    const kiln_shader *shader = kiln_pack_shader(generation->pack, key->variant.shader);
    if (!shader)
        return;
    kiln_usage_recorder *recorder = &warmup->recorder;
    const kiln_allocator *allocator = &warmup->desc.allocator;
    const size_t first = strlen(shader->name) + 1, second = strlen(generation->name) + 1;
    const size_t third = kiln_variant_format(generation->pack, &key->variant, NULL, 0) + 1;
    const size_t size = first + second + third;
    kiln_error error;
    use *made = kiln_map_reserve(&recorder->named, allocator, 1, &error)
                    ? kiln_allocate(allocator, 1, sizeof *made + size, &error)
                    : NULL;
    if (!made) {
        lose(warmup, &error);
        return;
    }
    made->state = key->state;
    made->size = size;
    memcpy(made->names, shader->name, first);
    memcpy(made->names + first, generation->name, second);
    kiln_variant_format(generation->pack, &key->variant, made->names + first + second, third);
    made->node.key = kiln_hash128(made->names, size);
    made->node.key.low += key->state;
    if (kiln_map_find(&recorder->named, made->node.key)) {
        release_use(warmup, made);
        return;
    }
    kiln_map_insert(&recorder->named, &made->node);
    kiln_list_init(&made->link);
    kiln_list_append(&recorder->unwritten, &made->link);
}

void kiln_usage_collect(kiln_warmup *warmup) {
    kiln_entry *earliest = NULL;
    for (kiln_entry *entry = atomic_exchange(&warmup->recorder.uses, NULL), *before; entry;
         entry = before) {
        before = entry->used_before;
        entry->used_before = earliest;
        earliest = entry;
    }
    for (const kiln_entry *entry = earliest; entry; entry = entry->used_before)
        name_use(warmup, entry->generation, &entry->key);
}

void kiln_usage_missed(kiln_warmup *warmup, const kiln_generation *shown,
                       const kiln_item_key *key) {
    if (!warmup->desc.record.write || !shown || !shown->pack)
        return;
    kiln_usage_collect(warmup);
    name_use(warmup, shown, key);
}

/* A host that resolved the fallback has logged it already, but it may have read the table instead.
 * Then there is no telling which of the items that share the pipeline it meant. */
static void log_fallback(kiln_warmup *warmup, kiln_generation *serving, uint64_t handle) {
    for (uint32_t i = 0; i < serving->published; i++)
        if (serving->pipelines[i].handle == handle && serving->marks[i] == KILN_MARK_NONE)
            return;
    for (uint32_t i = 0; i < serving->published; i++)
        if (serving->pipelines[i].handle == handle)
            push(warmup, serving, i);
}

void kiln_usage_fallbacks(kiln_warmup *warmup, const kiln_generation *generation, uint32_t first) {
    for (uint32_t i = first; warmup->desc.record.write && i < generation->count; i++) {
        kiln_product *product = generation->entries[i].fallback;
        if (!product || product->logged)
            continue;
        product->logged = true;
        for (kiln_link *at = warmup->catalogs.next; at != &warmup->catalogs; at = at->next) {
            kiln_generation *serving = KILN_CONTAINER(at, kiln_catalog, link)->serving;
            if (serving)
                log_fallback(warmup, serving, product->compiled.pipeline.handle);
        }
    }
}

/* ---- Writing, on the owning thread ---- */

const char *kiln_usage_state(const kiln_backend *backend, uint32_t state,
                             kiln_state_number *number) {
    const char *name = backend->state_name ? backend->state_name(backend->user, state) : "";
    snprintf(number->text, sizeof number->text, "%lu", (unsigned long)state);
    return name && !*name ? number->text : name;
}

typedef struct lines {
    char *text;
    size_t size, capacity;
} lines;

/* Needs no mutex, since a use never changes. */
static bool add_line(const kiln_warmup *warmup, const use *next, lines *out, kiln_error *error) {
    kiln_state_number number;
    const char *state = kiln_usage_state(&warmup->backend, next->state, &number);
    kiln_usage_line line = {.shader = next->names, .state = state ? state : number.text};
    line.catalog = line.shader + strlen(line.shader) + 1;
    line.features = line.catalog + strlen(line.catalog) + 1;
    const size_t header = warmup->recorder.begun || out->size ? 0 : strlen(KILN_USAGE_HEADER);
    const size_t length = kiln_usage_format(&line, NULL, 0);
    if (!kiln_reserve(&warmup->desc.allocator, &out->text, &out->capacity,
                      out->size + header + length, 1, error))
        return false;
    memcpy(out->text + out->size, KILN_USAGE_HEADER, header);
    out->size += header + kiln_usage_format(&line, out->text + out->size + header, length);
    return true;
}

void kiln_usage_write(kiln_warmup *warmup) {
    kiln_usage_recorder *recorder = &warmup->recorder;
    const kiln_usage_sink *sink = &warmup->desc.record;
    if (!sink->write || recorder->broken)
        return;
    kiln_usage_collect(warmup);
    lines out = {0};
    kiln_error error;
    for (use *next; (next = KILN_FIRST(&recorder->unwritten, use, link));) {
        kiln_list_remove(&next->link);
        kiln_unlock(&warmup->mutex);
        const bool added = add_line(warmup, next, &out, &error);
        kiln_lock(&warmup->mutex);
        if (!added)
            lose(warmup, &error);
    }
    if (out.size) {
        kiln_error_set(&error, KILN_ERROR_IO, "it could not be written");
        kiln_unlock(&warmup->mutex);
        const bool written = sink->write(sink->user, out.text, out.size, &error);
        kiln_lock(&warmup->mutex);
        /* Whatever followed half a line would make the whole log unreadable. */
        recorder->broken = !written;
        recorder->begun = true;
        if (!written)
            lose(warmup, &error);
    }
    kiln_release(&warmup->desc.allocator, out.text, out.capacity, 1);
}

void kiln_usage_forget(kiln_warmup *warmup) {
    kiln_usage_recorder *recorder = &warmup->recorder;
    kiln_usage_collect(warmup);
    for (kiln_map_node *node = kiln_map_take_all(&recorder->named), *next; node; node = next) {
        next = node->next;
        release_use(warmup, KILN_CONTAINER(node, use, node));
    }
    kiln_list_init(&recorder->unwritten);
    kiln_map_release(&recorder->named, &warmup->desc.allocator);
}
