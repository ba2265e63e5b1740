#include "build/expand/texts.h"

static kiln_chunk *chunk_for(kiln_texts *texts, kiln_node set) {
    const uint32_t fresh = (uint32_t)texts->chunks.count;
    const uint32_t at =
        kiln_map_add(&texts->condition_index, kiln_number_key(set), texts->conditions.count);
    if (at == texts->conditions.count) {
        KILN_PUSH(texts->conditions, (kiln_condition){set, fresh, fresh});
    } else {
        kiln_condition *condition = &texts->conditions.items[at];
        if (condition->last_chunk + 1 == fresh)
            return &KILN_LAST(texts->chunks);
        texts->chunks.items[condition->last_chunk].next = fresh;
        condition->last_chunk = fresh;
    }
    KILN_PUSH(texts->chunks, (kiln_chunk){.next = KILN_NONE,
                                          .first_head = (uint32_t)texts->heads.count,
                                          .first_line = (uint32_t)texts->lines.count,
                                          .first_byte = texts->bytes.count});
    return &KILN_LAST(texts->chunks);
}

void kiln_texts_add_symbol(kiln_texts *texts, kiln_node set, const kiln_symbol *symbol) {
    kiln_chunk *chunk = chunk_for(texts, set);
    if (chunk->line_count) {
        kiln_write_symbol(&texts->bytes, &chunk->end, symbol, texts->wgsl);
        chunk->size = texts->bytes.count - chunk->first_byte;
    } else {
        KILN_PUSH(texts->heads, symbol);
        chunk->head_count++;
    }
}

void kiln_texts_add_line(kiln_texts *texts, kiln_node set, kiln_origin origin) {
    kiln_chunk *chunk = chunk_for(texts, set);
    KILN_PUSH(texts->lines, origin);
    KILN_PUSH(texts->bytes, '\n');
    chunk->line_count++;
    chunk->size++;
    chunk->end = (kiln_spacing){0};
}

#define MAX_SPARE_STATES 2000000

/* A condition that the features chosen so far have not decided, and what is left of it. */
typedef struct open_condition {
    uint32_t condition;
    kiln_node rest;
} open_condition;

typedef struct divider {
    kiln_texts *texts;
    kiln_diagram *diagram;
    KILN_LIST(open_condition) open; /* a stack of lists, one for each feature chosen */
    kiln_numbers held;
    kiln_numbers links; /* for as many of those as a text has needed, its place in texts->held */
    kiln_map states;
    atomic_llong *room;
} divider;

static kiln_node divide(divider *self, size_t first, kiln_node wanted, kiln_digest held);

/* Moves a condition to the list being built, to those that hold, or nowhere. */
static void sort_condition(divider *self, open_condition item, kiln_digest *held) {
    if (item.rest == KILN_ALWAYS) {
        *held = kiln_digest_sum(*held, kiln_hash128(&item.condition, sizeof item.condition));
        KILN_PUSH(self->held, item.condition);
    } else if (item.rest != KILN_NEVER) {
        KILN_PUSH(self->open, item);
    }
}

/* Features above `level` that no open condition reads may have any value that is wanted. */
static kiln_node forget_above(kiln_diagram *diagram, kiln_node set, uint32_t level) {
    for (uint32_t top; (top = kiln_node_level(diagram, set)) < level;) {
        kiln_node any = KILN_NEVER;
        for (uint32_t value = 0; value < diagram->widths[top]; value++)
            any = kiln_node_or(diagram, any, kiln_node_child(diagram, set, top, value));
        set = any;
    }
    return set;
}

static kiln_node split(divider *self, size_t first, uint32_t level, kiln_node wanted,
                       kiln_digest held) {
    kiln_diagram *diagram = self->diagram;
    const size_t end = self->open.count, held_count = self->held.count;
    for (uint32_t value = 0; value < diagram->widths[level]; value++) {
        const kiln_node still_wanted = kiln_node_child(diagram, wanted, level, value);
        kiln_digest now_held = held;
        for (size_t i = first; i < end && still_wanted != KILN_NEVER; i++) {
            open_condition item = self->open.items[i];
            item.rest = kiln_node_child(diagram, item.rest, level, value);
            sort_condition(self, item, &now_held);
        }
        kiln_node_push(diagram, divide(self, end, still_wanted, now_held));
        self->open.count = end;
        self->held.count = held_count;
        self->links.count = self->links.count < held_count ? self->links.count : held_count;
    }
    return kiln_node_close(diagram, level);
}

static kiln_node add_text(divider *self) {
    kiln_texts *texts = self->texts;
    uint32_t first = self->links.count ? KILN_LAST(self->links) : KILN_NONE;
    while (self->links.count < self->held.count) {
        KILN_PUSH(texts->held, (kiln_held){self->held.items[self->links.count], first});
        first = (uint32_t)texts->held.count - 1;
        KILN_PUSH(self->links, first);
    }
    KILN_PUSH(texts->first_held, first);
    --*self->room;
    return kiln_node_constant(self->diagram, ++texts->count);
}

static kiln_node divide(divider *self, size_t first, kiln_node wanted, kiln_digest held) {
    kiln_diagram *diagram = self->diagram;
    if (wanted == KILN_NEVER || *self->room < 0)
        return KILN_NEVER;
    const size_t count = self->open.count - first;
    uint32_t level = diagram->level_count;
    for (size_t i = first; i < self->open.count; i++)
        if (kiln_node_level(diagram, self->open.items[i].rest) < level)
            level = kiln_node_level(diagram, self->open.items[i].rest);
    wanted = count ? forget_above(diagram, wanted, level) : KILN_ALWAYS;

    const kiln_digest state[] = {
        held, kiln_hash128(self->open.items + first, count * sizeof(open_condition)), {wanted, 0}};
    const kiln_digest key = kiln_hash128(state, sizeof state);
    const kiln_node known = kiln_map_get(&self->states, key);
    if (known != KILN_NONE)
        return known;
    /* Conditions can also be tangled without giving many texts. */
    if (self->states.count > (size_t)self->texts->count * diagram->level_count + MAX_SPARE_STATES)
        *self->room = -1;
    const kiln_node result = count ? split(self, first, level, wanted, held) : add_text(self);
    return kiln_map_add(&self->states, key, result);
}

bool kiln_texts_divide(kiln_texts *texts, kiln_diagram *diagram, kiln_node wanted,
                       atomic_llong *room) {
    divider self = {.texts = texts, .diagram = diagram, .room = room};
    kiln_digest held = {0};
    KILN_ROOM(self.open, texts->conditions.count);
    for (uint32_t i = 0; i < texts->conditions.count; i++)
        sort_condition(&self, (open_condition){i, texts->conditions.items[i].set}, &held);
    const kiln_node text_of =
        divide(&self, 0, kiln_node_except(diagram, wanted, texts->failed), held);
    free(self.open.items);
    free(self.held.items);
    free(self.links.items);
    kiln_map_free(&self.states);
    const bool fits = *room >= 0;
    if (!fits)
        texts->held.count = texts->first_held.count = texts->count = 0;
    texts->text_of =
        fits ? kiln_node_choose(diagram, texts->failed, KILN_NEVER, text_of) : KILN_NEVER;
    return fits;
}

static void mark_levels(const kiln_diagram *diagram, kiln_node node, kiln_map *seen, bool *read) {
    const size_t known = seen->count;
    if (kiln_node_is_constant(diagram, node) ||
        kiln_map_add(seen, kiln_number_key(node), known) != known)
        return;
    const uint32_t level = kiln_node_level(diagram, node);
    read[level] = true;
    for (uint32_t value = 0; value < diagram->widths[level]; value++)
        mark_levels(diagram, kiln_node_child(diagram, node, level, value), seen, read);
}

void kiln_texts_levels(const kiln_texts *texts, const kiln_diagram *diagram, bool *read) {
    kiln_map seen = {0};
    for (size_t i = 0; i < texts->conditions.count; i++)
        mark_levels(diagram, texts->conditions.items[i].set, &seen, read);
    kiln_map_free(&seen);
}

/* A flag for each chunk: whether the text has it. The caller frees it. */
static char *chunks_of(const kiln_texts *texts, uint32_t text) {
    char *present = kiln_new(texts->chunks.count + 1, 1);
    for (uint32_t i = texts->first_held.items[text]; i != KILN_NONE; i = texts->held.items[i].next)
        for (uint32_t chunk = texts->conditions.items[texts->held.items[i].condition].first_chunk;
             chunk != KILN_NONE; chunk = texts->chunks.items[chunk].next)
            present[chunk] = 1;
    return present;
}

static const kiln_chunk *next_chunk(const kiln_texts *texts, const char *present,
                                    const kiln_chunk *after) {
    const size_t from = after ? (size_t)(after - texts->chunks.items) + 1 : 0;
    const char *found = memchr(present + from, 1, texts->chunks.count - from);
    return found ? texts->chunks.items + (found - present) : NULL;
}

void kiln_texts_write(const kiln_texts *texts, uint32_t text, kiln_buffer *out) {
    char *present = chunks_of(texts, text);
    kiln_spacing state = {0};
    size_t skip = 1; /* a line is stored after its break, and #version must come first */
    out->count = 0;
    for (const kiln_chunk *chunk = NULL; (chunk = next_chunk(texts, present, chunk));) {
        for (uint32_t i = 0; i < chunk->head_count; i++)
            kiln_write_symbol(out, &state, texts->heads.items[chunk->first_head + i], texts->wgsl);
        if (chunk->line_count) {
            kiln_put(out, texts->bytes.items + chunk->first_byte + skip, chunk->size - skip);
            state = chunk->end;
            skip = 0;
        }
    }
    KILN_PUSH(*out, '\n');
    kiln_text(out);
    free(present);
}

kiln_origin kiln_texts_origin(const kiln_texts *texts, uint32_t text, uint32_t line) {
    char *present = chunks_of(texts, text);
    kiln_origin origin = {0};
    /* A line past the end, where a compiler puts an unexpected end of file, counts as the last. */
    for (const kiln_chunk *chunk = NULL; line && (chunk = next_chunk(texts, present, chunk));) {
        const uint32_t passed = line < chunk->line_count ? line : chunk->line_count;
        if (passed)
            origin = texts->lines.items[chunk->first_line + passed - 1];
        line -= passed;
    }
    free(present);
    return origin;
}

void kiln_texts_free(kiln_texts *texts) {
    free(texts->chunks.items);
    free(texts->conditions.items);
    free(texts->heads.items);
    free(texts->lines.items);
    free(texts->bytes.items);
    free(texts->held.items);
    free(texts->first_held.items);
    kiln_map_free(&texts->condition_index);
}
