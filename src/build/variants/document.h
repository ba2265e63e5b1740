/* A manifest's YAML as a tree. Every function that fails has reported why. */
#ifndef KILN_BUILD_DOCUMENT_H
#define KILN_BUILD_DOCUMENT_H

#include "build/variants/manifest.h"

#include <yaml.h>

enum {
    KILN_MAX_YAML_DEPTH = 32,
    KILN_MAX_WRITTEN_ITEMS = 2000000
};

typedef struct kiln_document {
    kiln_manifest *manifest;
    yaml_document_t yaml;
    size_t visited; /* aliases let a short text name a vast tree */
} kiln_document;

/* An item of a list, or a pair of a mapping. */
typedef struct kiln_item {
    const char *key;
    kiln_place place; /* of the key */
    const yaml_node_t *value;
} kiln_item;

typedef struct kiln_items {
    kiln_item *items;
    uint32_t count;
} kiln_items;

/* On success, release it with yaml_document_delete(&document->yaml). */
bool kiln_document_load(kiln_document *document, const kiln_buffer *text);

static inline kiln_place kiln_mark_place(yaml_mark_t mark) {
    return (kiln_place){(uint32_t)mark.line + 1, (uint32_t)mark.column + 1};
}

static inline kiln_place kiln_node_place(const yaml_node_t *node) {
    return kiln_mark_place(node->start_mark);
}

/* Counts items against the manifest's limit. The functions below count what they read. */
bool kiln_document_spend(kiln_document *document, const yaml_node_t *node, size_t items);

/* Missing, empty, ~ or null. */
bool kiln_document_is_null(const yaml_node_t *node);

/* In these, `what` names the node for an error. Results live as long as the manifest. */
bool kiln_document_text(kiln_document *document, const yaml_node_t *node, const char *what,
                        const char **text);
bool kiln_document_choice(kiln_document *document, const yaml_node_t *node, const char *what,
                          const char *const *choices, uint32_t count, uint32_t *index);
/* Leaves `flag` as it is if `node` is NULL. */
bool kiln_document_flag(kiln_document *document, const yaml_node_t *node, const char *what,
                        bool *flag);
/* Null is an empty list, and any other single value a list of one. */
bool kiln_document_list(kiln_document *document, const yaml_node_t *node, const char *what,
                        kiln_items *list);
/* Null is an empty mapping. Merge keys are followed, and a repeated key is an error. */
bool kiln_document_pairs(kiln_document *document, const yaml_node_t *node, const char *what,
                         kiln_items *pairs);
/* For a mapping with fixed keys: values[i] gets the value of keys[i], or NULL. */
bool kiln_document_fields(kiln_document *document, const yaml_node_t *node, const char *what,
                          const char *const *keys, uint32_t count, const yaml_node_t **values);

#endif
