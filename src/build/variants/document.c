#include "build/variants/document.h"

#include "core/suggest.h"

enum {
    MAX_ITEMS = 2000000
};

bool kiln_document_spend(kiln_document *document, const yaml_node_t *node, size_t items) {
    return (document->visited += items) <= MAX_ITEMS ||
           KILN_REJECT(document->manifest, kiln_node_place(node),
                       "with aliases and shared settings followed, the manifest has over %d items",
                       MAX_ITEMS);
}

bool kiln_document_is_null(const yaml_node_t *node) {
    if (!node || node->type != YAML_SCALAR_NODE)
        return !node;
    const char *text = (const char *)node->data.scalar.value;
    return node->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
           (!*text || !strcmp(text, "~") || !strcmp(text, "null"));
}

bool kiln_document_text(kiln_document *document, const yaml_node_t *node, const char *what,
                        const char **text) {
    kiln_manifest *manifest = document->manifest;
    if (node->type != YAML_SCALAR_NODE)
        return KILN_REJECT(manifest, kiln_node_place(node), "%s must be a single value, not a %s",
                           what, node->type == YAML_MAPPING_NODE ? "mapping" : "list");
    const char *value = (const char *)node->data.scalar.value;
    if (!*value || kiln_document_is_null(node))
        return KILN_REJECT(manifest, kiln_node_place(node), "%s is empty", what);
    if (strlen(value) != node->data.scalar.length)
        return KILN_REJECT(manifest, kiln_node_place(node), "%s holds a zero byte", what);
    if (!kiln_document_spend(document, node, node->data.scalar.length / 64))
        return false;
    *text = kiln_arena_string(&manifest->arena, value);
    return true;
}

bool kiln_document_choice(kiln_document *document, const yaml_node_t *node, const char *what,
                          const char *const *choices, uint32_t count, uint32_t *index) {
    const char *text;
    kiln_error error;
    return kiln_document_text(document, node, what, &text) &&
           (kiln_find_name(choices, count, text, what, index, &error) ||
            KILN_REJECT(document->manifest, kiln_node_place(node), "%s", error.message));
}

bool kiln_document_flag(kiln_document *document, const yaml_node_t *node, const char *what,
                        bool *flag) {
    static const char *const words[] = {"true",  "false", "True", "False", "TRUE",
                                        "FALSE", "yes",   "no",   "on",    "off"};
    const char *text;
    uint32_t index;
    if (!node)
        return true;
    if (!kiln_document_text(document, node, what, &text))
        return false;
    if (!kiln_find_name(words, KILN_COUNT_OF(words), text, what, &index, NULL))
        return KILN_REJECT(document->manifest, kiln_node_place(node),
                           "%s must be true or false, not '%s'", what, text);
    *flag = index % 2 == 0;
    return true;
}

bool kiln_document_list(kiln_document *document, const yaml_node_t *node, const char *what,
                        kiln_items *list) {
    if (node && node->type == YAML_MAPPING_NODE)
        return KILN_REJECT(document->manifest, kiln_node_place(node), "%s must be a list", what);
    const bool single = !node || node->type == YAML_SCALAR_NODE;
    list->count = single
                      ? !kiln_document_is_null(node)
                      : (uint32_t)(node->data.sequence.items.top - node->data.sequence.items.start);
    if (node && !kiln_document_spend(document, node, list->count))
        return false;
    list->items = kiln_arena_new(&document->manifest->arena, list->count, sizeof *list->items);
    for (uint32_t i = 0; i < list->count; i++) {
        const yaml_node_t *item =
            single ? node
                   : yaml_document_get_node(&document->yaml, node->data.sequence.items.start[i]);
        list->items[i] = (kiln_item){NULL, kiln_node_place(item), item};
    }
    return true;
}

typedef struct gathering {
    kiln_document *document;
    const char *what;
    KILN_LIST(kiln_item) pairs;
    kiln_map index;
} gathering;

static bool gather(gathering *self, const yaml_node_t *node, uint32_t depth);

static bool merge(gathering *self, const yaml_node_t *node, uint32_t depth) {
    if (node->type != YAML_SEQUENCE_NODE)
        return gather(self, node, depth);
    kiln_items sources;
    bool good = kiln_document_list(self->document, node, self->what, &sources);
    for (uint32_t i = 0; good && i < sources.count; i++)
        good = gather(self, sources.items[i].value, depth);
    return good;
}

/* A mapping's own keys come first, so they win over merged ones. */
static bool gather(gathering *self, const yaml_node_t *node, uint32_t depth) {
    kiln_document *document = self->document;
    if (node->type != YAML_MAPPING_NODE)
        return KILN_REJECT(document->manifest, kiln_node_place(node),
                           "%s must be a mapping of 'key: value'", self->what);
    if (depth > KILN_MAX_YAML_DEPTH)
        return KILN_REJECT(document->manifest, kiln_node_place(node),
                           "a mapping merges itself, or merges nest more than %d deep",
                           KILN_MAX_YAML_DEPTH);
    const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
    const yaml_node_t *merged = NULL;
    const size_t first_own = self->pairs.count;
    for (; pair < node->data.mapping.pairs.top; pair++) {
        const yaml_node_t *key = yaml_document_get_node(&document->yaml, pair->key);
        kiln_item item = {NULL, kiln_node_place(key),
                          yaml_document_get_node(&document->yaml, pair->value)};
        if (!kiln_document_spend(document, node, 1) ||
            !kiln_document_text(document, key, "a key", &item.key))
            return false;
        if (!strcmp(item.key, "<<") && !merged) {
            merged = item.value;
            continue;
        }
        const uint32_t at =
            kiln_map_add(&self->index, kiln_string_key(item.key), self->pairs.count);
        if (at == self->pairs.count)
            KILN_PUSH(self->pairs, item);
        else if (at >= first_own)
            return KILN_REJECT(document->manifest, item.place,
                               "duplicate '%s' in %s; the first is on line %u", item.key,
                               self->what, self->pairs.items[at].place.line);
    }
    return !merged || merge(self, merged, depth + 1);
}

bool kiln_document_pairs(kiln_document *document, const yaml_node_t *node, const char *what,
                         kiln_items *pairs) {
    gathering self = {.document = document, .what = what};
    const bool good = kiln_document_is_null(node) || gather(&self, node, 0);
    pairs->count = (uint32_t)self.pairs.count;
    pairs->items = kiln_arena_copy(&document->manifest->arena, self.pairs.items,
                                   self.pairs.count * sizeof *pairs->items);
    free(self.pairs.items);
    kiln_map_free(&self.index);
    return good;
}

bool kiln_document_fields(kiln_document *document, const yaml_node_t *node, const char *what,
                          const char *const *keys, uint32_t count, const yaml_node_t **values) {
    kiln_items pairs;
    memset(values, 0, count * sizeof *values);
    if (!kiln_document_pairs(document, node, what, &pairs))
        return false;
    for (const kiln_item *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        kiln_error error;
        uint32_t index;
        if (!kiln_find_name(keys, count, pair->key, "key", &index, &error))
            return KILN_REJECT(document->manifest, pair->place, "%s", error.message);
        values[index] = pair->value;
    }
    return true;
}
