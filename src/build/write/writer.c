/* The pack's header and index. */
#include "build/write/blobs.h"

#include "core/bytes.h"
#include "pack/format.h"
#include "pack/variant.h"

enum {
    TABLE_BITS = 6 /* neighbouring features are tested in one step, up to this many bits */
};

typedef struct indexer {
    const kiln_plan *plan;
    kiln_blobs blobs;
    kiln_buffer tables, entries, shaders;
    kiln_map entry_index;
    kiln_map table_index; /* by node, for the shader in hand */
    uint32_t feature_count, string_count;
} indexer;

/* Widens a table of nodes by one feature, whose value becomes the index's high bits. */
static void widen(const kiln_recipe *recipe, uint32_t level, kiln_numbers *nodes) {
    const kiln_feature *feature = &recipe->features[recipe->space.feature_at[level]];
    const size_t count = nodes->count;
    for (uint32_t value = 1; value < 1u << kiln_feature_width(feature); value++)
        for (size_t i = 0; i < count; i++)
            KILN_PUSH(*nodes,
                      value < feature->value_count
                          ? kiln_node_child(&recipe->space.diagram, nodes->items[i], level, value)
                          : KILN_NEVER);
    for (size_t i = 0; i < count; i++)
        nodes->items[i] = kiln_node_child(&recipe->space.diagram, nodes->items[i], level, 0);
}

/* Whether the table would gain by testing this level too, and not be mostly empty. */
static bool worth_widening(const kiln_diagram *diagram, const kiln_numbers *nodes, uint32_t level) {
    size_t filled = 0;
    bool tested = false;
    for (size_t i = 0; i < nodes->count; i++) {
        filled += nodes->items[i] != KILN_NEVER;
        tested |= kiln_node_level(diagram, nodes->items[i]) == level;
    }
    return tested && filled * 4 >= nodes->count;
}

static uint32_t link_to(indexer *self, const kiln_recipe *recipe, kiln_node node) {
    const kiln_diagram *diagram = &recipe->space.diagram;
    if (kiln_node_is_constant(diagram, node))
        return KILN_LINK_LEAF | kiln_node_value(diagram, node);
    const uint32_t known = kiln_map_get(&self->table_index, kiln_number_key(node));
    if (known != KILN_NONE)
        return known;
    uint32_t level = kiln_node_level(diagram, node), width = 0;
    const uint32_t first_bit = recipe->features[recipe->space.feature_at[level]].first_bit;
    kiln_numbers links = {0};
    KILN_PUSH(links, node);
    for (; level < diagram->level_count && worth_widening(diagram, &links, level); level++) {
        const kiln_feature *feature = &recipe->features[recipe->space.feature_at[level]];
        if (width && (width + kiln_feature_width(feature) > TABLE_BITS ||
                      feature->first_bit / 32 != first_bit / 32))
            break;
        width += kiln_feature_width(feature);
        widen(recipe, level, &links);
    }
    for (size_t i = 0; i < links.count; i++)
        links.items[i] = link_to(self, recipe, links.items[i]);
    const size_t link = self->tables.count / 4;
    kiln_put32(&self->tables, first_bit | width << 16);
    for (size_t i = 0; i < links.count; i++)
        kiln_put32(&self->tables, links.items[i]);
    free(links.items);
    return kiln_map_add(&self->table_index, kiln_number_key(node), link);
}

static uint32_t link_to_stage(indexer *self, const kiln_shader_plan *shader,
                              const kiln_stage_plan *stage) {
    kiln_recipe *recipe = shader->recipe;
    uint32_t *entry_of = kiln_new((size_t)stage->texts.count + 1, sizeof *entry_of);
    for (uint32_t text = 0; text < stage->texts.count; text++) {
        if (!self->plan->units.items[stage->first_unit + text].wanted)
            continue;
        const uint32_t *ids = self->blobs.of_unit[stage->first_unit + text];
        self->plan->units.items[stage->first_unit + text].module = ids[KILN_CODE];
        const size_t fresh = self->entries.count / KILN_ENTRY_RECORD;
        const uint64_t both = (uint64_t)ids[KILN_REFLECTION] << 32 | ids[KILN_CODE];
        entry_of[text + 1] = kiln_map_add(&self->entry_index, kiln_number_key(both), fresh) + 1;
        if (entry_of[text + 1] > fresh)
            kiln_put64(&self->entries, both);
    }
    kiln_node node = kiln_node_relabel(&recipe->space.diagram, stage->texts.text_of, entry_of);
    free(entry_of);
    /* A variant that was left out stays out, even where its texts are there for others. */
    if (shader->wanted != recipe->space.reachable && stage->source == recipe->stages)
        node = kiln_node_choose(&recipe->space.diagram, shader->wanted, node, KILN_NEVER);
    return link_to(self, recipe, node);
}

static void put_strings(indexer *self, const char *const *strings, uint32_t count) {
    kiln_put_varint(&self->shaders, count);
    for (uint32_t i = 0; i < count; i++)
        kiln_put_string(&self->shaders, strings[i]);
    self->string_count += count;
}

static void add_shader(indexer *self, const kiln_shader_plan *plan) {
    kiln_recipe *recipe = plan->recipe;
    const kiln_shader *shader = &recipe->shader;
    kiln_buffer *out = &self->shaders;
    kiln_put_string(out, shader->name);
    kiln_put_string(out, shader->variant_count);
    kiln_put_varint(out, shader->targets);
    kiln_put_varint(out, shader->stages);
    kiln_put_varint(out, shader->feature_count);
    for (uint32_t i = 0; i < shader->feature_count; i++) {
        const kiln_feature *feature = &shader->features[i];
        kiln_put_string(out, feature->name);
        kiln_put_varint(out, feature->first_bit);
        put_strings(self, feature->values, feature->values ? feature->value_count : 0);
    }
    self->feature_count += shader->feature_count;
    put_strings(self, shader->rules, shader->rule_count);

    kiln_put_varint(out, link_to(self, recipe, recipe->space.reachable));
    for (uint32_t i = 0; i < shader->rule_count; i++)
        kiln_put32(out, link_to(self, recipe, recipe->space.rules[i]));
    const kiln_stage_plan *stage = plan->stages;
    for (kiln_target target = 0; target < KILN_TARGET_COUNT; target++)
        for (uint32_t i = 0; i < recipe->stage_count; i++)
            kiln_put32(out, shader->targets >> target & 1 ? link_to_stage(self, plan, stage++)
                                                          : KILN_LINK_LEAF);
    kiln_map_free(&self->table_index);
}

static void write_head(const indexer *self, kiln_written *pack) {
    kiln_buffer *head = &pack->head;
    kiln_extend(head, KILN_HEADER_SIZE);
    const uint64_t counts[] = {self->blobs.module_bytes,
                               self->blobs.counts[KILN_CODE],
                               self->blobs.counts[KILN_REFLECTION],
                               self->blobs.dictionary_count,
                               self->entries.count / KILN_ENTRY_RECORD,
                               self->tables.count / 4,
                               self->plan->shaders.count,
                               self->feature_count,
                               self->string_count};
    for (size_t i = 0; i < KILN_COUNT_OF(counts); i++)
        kiln_put_varint(head, counts[i]);
    const kiln_buffer sections[] = {self->blobs.records, self->entries, self->tables,
                                    self->shaders};
    for (size_t i = 0; i < KILN_COUNT_OF(sections); i++) {
        kiln_put(head, sections[i].items, sections[i].count);
        free(sections[i].items);
    }
    uint8_t *header = (uint8_t *)head->items;
    memcpy(header, KILN_PACK_MAGIC, KILN_HEADER_VERSION);
    kiln_store32(header + KILN_HEADER_VERSION, KILN_PACK_VERSION);
    kiln_store64(header + KILN_HEADER_FILE_SIZE, head->count + pack->body.count);
    kiln_store64(header + KILN_HEADER_INDEX_END, head->count);
    kiln_store64(header + KILN_HEADER_BODY_HASH, kiln_hash64(pack->body.items, pack->body.count));
    kiln_store64(header + KILN_HEADER_INDEX_HASH,
                 kiln_hash64(header + KILN_HEADER_FILE_SIZE, head->count - KILN_HEADER_FILE_SIZE));
}

void kiln_pack_write(kiln_plan *plan, kiln_written *pack) {
    indexer self = {.plan = plan};
    kiln_blobs_write(plan, &self.blobs, &pack->body);
    for (size_t i = 0; i < plan->shaders.count; i++)
        add_shader(&self, &plan->shaders.items[i]);
    write_head(&self, pack);
    pack->modules = self.blobs.counts[KILN_CODE];
    free(self.blobs.of_unit);
    kiln_map_free(&self.entry_index);
}
