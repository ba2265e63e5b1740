/* From a manifest's text to its tree. libyaml's own loader has no limits, drops tags without a
 * word, and searches all anchors for each alias, so the tree is built here from the parser's
 * events. */
#include "build/variants/document.h"

enum {
    MAX_TAG_DIRECTIVES = 64
};

#define QUOTE_IT "YAML reads a leading '!' as a tag, so put the expression in quotes"

/* A list or mapping that has not ended. Nodes are numbered from 1. */
typedef struct parent {
    int node;
    int key; /* of the pair whose value comes next, or 0 */
} parent;

typedef struct loader {
    kiln_manifest *manifest;
    yaml_document_t *tree;
    yaml_parser_t parser;
    const kiln_buffer *text;
    size_t offset;
    kiln_map anchors;
    parent parents[KILN_MAX_YAML_DEPTH];
    uint32_t depth, documents, items;
} loader;

static bool has_too_many_directives(const yaml_parser_t *parser) {
    return parser->tag_directives.top - parser->tag_directives.start > MAX_TAG_DIRECTIVES;
}

/* The parser takes all %TAG lines in one step, comparing each with each, and only this can stop it.
 */
static int feed(void *user, unsigned char *into, size_t room, size_t *size) {
    loader *self = user;
    *size = self->text->count - self->offset < room ? self->text->count - self->offset : room;
    if (*size)
        memcpy(into, self->text->items + self->offset, *size);
    self->offset += *size;
    return !has_too_many_directives(&self->parser);
}

/* The start of a line, counted from 0, in text that ends with a zero byte. */
static const char *line_at(const char *text, size_t line) {
    for (const char *next; line && (next = strchr(text, '\n')); line--)
        text = next + 1;
    return text;
}

static bool reject_syntax(kiln_manifest *manifest, const yaml_parser_t *parser,
                          const kiln_buffer *text) {
    const char *problem = parser->problem ? parser->problem : "cannot be parsed";
    if (has_too_many_directives(parser))
        return KILN_REJECT(manifest, kiln_mark_place(parser->mark), "over %d %%TAG lines",
                           MAX_TAG_DIRECTIVES);
    if (parser->error == YAML_READER_ERROR) {
        kiln_place place = {1, 0};
        for (size_t i = 0; i < parser->problem_offset && i < text->count; i++)
            place.line += text->items[i] == '\n';
        return KILN_REJECT(manifest, place, "%s; save the manifest as UTF-8", problem);
    }
    const char *all = kiln_arena_copy(&manifest->arena, text->items, text->count);
    const char *line = line_at(all, parser->problem_mark.line);
    const char *first = line + strcspn(line, "!\"'#\n");
    const char *hint =
        line[strspn(line, " ")] == '\t' ? "; indent with spaces, not tabs"
        : strstr(problem, "escape") || strstr(problem, "hexdecimal") ? "; " KILN_ESCAPE_HINT
        : *first == '!'                                              ? "; " QUOTE_IT
        : strstr(all, "\xc2\xa0") ? "; the file has a no-break space, which is no space to YAML"
                                  : "";
    return KILN_REJECT(manifest, kiln_mark_place(parser->problem_mark), "%s%s%s%s",
                       parser->context ? parser->context : "", parser->context ? ": " : "", problem,
                       hint);
}

static bool attach(loader *self, int node) {
    if (!self->depth)
        return true;
    parent *above = &self->parents[self->depth - 1];
    if (yaml_document_get_node(self->tree, above->node)->type == YAML_SEQUENCE_NODE)
        return yaml_document_append_sequence_item(self->tree, above->node, node);
    const int key = above->key;
    above->key = key ? 0 : node;
    return !key || yaml_document_append_mapping_pair(self->tree, above->node, key, node);
}

/* 0 if memory has run out. */
static int make_node(yaml_document_t *tree, const yaml_event_t *event, const yaml_char_t **anchor) {
    if (event->type == YAML_SCALAR_EVENT) {
        *anchor = event->data.scalar.anchor;
        return yaml_document_add_scalar(tree, NULL, event->data.scalar.value,
                                        (int)event->data.scalar.length, event->data.scalar.style);
    }
    if (event->type == YAML_SEQUENCE_START_EVENT) {
        *anchor = event->data.sequence_start.anchor;
        return yaml_document_add_sequence(tree, NULL, YAML_ANY_SEQUENCE_STYLE);
    }
    *anchor = event->data.mapping_start.anchor;
    return yaml_document_add_mapping(tree, NULL, YAML_ANY_MAPPING_STYLE);
}

static bool add_node(loader *self, const yaml_event_t *event) {
    const kiln_place place = kiln_mark_place(event->start_mark);
    const bool scalar = event->type == YAML_SCALAR_EVENT;
    if (scalar && event->data.scalar.tag && event->data.scalar.tag[0] == '!')
        return KILN_REJECT(self->manifest, place, QUOTE_IT);
    if (self->documents > 1)
        return (scalar && !event->data.scalar.length) ||
               KILN_REJECT(self->manifest, place, "a second YAML document; a manifest is one");
    if (!scalar && self->depth == KILN_MAX_YAML_DEPTH)
        return KILN_REJECT(self->manifest, place, "nested more than %d deep", KILN_MAX_YAML_DEPTH);
    const yaml_char_t *anchor;
    const int node = make_node(self->tree, event, &anchor);
    if (!node || !attach(self, node))
        return KILN_REJECT(self->manifest, place, "out of memory");
    yaml_document_get_node(self->tree, node)->start_mark = event->start_mark;
    if (!scalar)
        self->parents[self->depth++] = (parent){node, 0};
    return !anchor ||
           kiln_map_add(&self->anchors, kiln_string_key((const char *)anchor), (size_t)node) ==
               (uint32_t)node ||
           KILN_REJECT(self->manifest, place, "duplicate anchor &%s", (const char *)anchor);
}

static bool add_alias(loader *self, const yaml_event_t *event) {
    const kiln_place place = kiln_mark_place(event->start_mark);
    const char *name = (const char *)event->data.alias.anchor;
    const uint32_t node = kiln_map_get(&self->anchors, kiln_string_key(name));
    if (node == KILN_NONE)
        return KILN_REJECT(self->manifest, place, "no anchor &%s comes before this alias", name);
    return attach(self, (int)node) || KILN_REJECT(self->manifest, place, "out of memory");
}

static bool follow(loader *self, const yaml_event_t *event) {
    switch (event->type) {
    case YAML_DOCUMENT_START_EVENT:
        self->documents++;
        return true;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        self->depth--;
        return true;
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
    case YAML_SCALAR_EVENT:
    case YAML_ALIAS_EVENT:
        if (++self->items > KILN_MAX_WRITTEN_ITEMS)
            return KILN_REJECT(self->manifest, kiln_mark_place(event->start_mark),
                               "the manifest has over %d keys and values", KILN_MAX_WRITTEN_ITEMS);
        return event->type == YAML_ALIAS_EVENT ? add_alias(self, event) : add_node(self, event);
    default:
        return true;
    }
}

bool kiln_document_load(kiln_document *document, const kiln_buffer *text) {
    loader self = {.manifest = document->manifest, .tree = &document->yaml, .text = text};
    if (!yaml_parser_initialize(&self.parser) ||
        !yaml_document_initialize(self.tree, NULL, NULL, NULL, 1, 1)) {
        yaml_parser_delete(&self.parser);
        return KILN_REJECT(self.manifest, (kiln_place){1, 0}, "out of memory");
    }
    yaml_parser_set_input(&self.parser, feed, &self);
    bool good = true;
    for (bool more = true; good && more;) {
        yaml_event_t event;
        good = yaml_parser_parse(&self.parser, &event)
                   ? follow(&self, &event)
                   : reject_syntax(self.manifest, &self.parser, text);
        more = event.type != YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&self.parser);
    kiln_map_free(&self.anchors);
    if (!good)
        yaml_document_delete(self.tree);
    return good;
}
