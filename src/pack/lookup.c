/* From a variant to its modules, by walking the pack's tables. */
#include "core/bytes.h"
#include "core/error.h"
#include "core/memory.h"
#include "pack/format.h"
#include "pack/pack.h"
#include "pack/variant.h"

static inline uint32_t table_mask(uint32_t selector) {
    return (1u << (selector >> 16 & 15)) - 1;
}

/* A table lies wholly before the one that links to it, so any walk ends. A stray link gives 0. */
static inline uint32_t walk(const kiln_pack *pack, uint32_t link, const uint32_t *bits) {
    for (uint32_t limit = pack->table_words; link < limit;) {
        const uint32_t selector = kiln_load32(pack->tables + (size_t)link * 4);
        const uint32_t word = bits[selector % KILN_VARIANT_BITS / 32];
        const uint32_t at = link + 1 + (word >> selector % 32 & table_mask(selector));
        if (at >= limit)
            return 0;
        limit = link;
        link = kiln_load32(pack->tables + (size_t)at * 4);
    }
    return link & KILN_LINK_LEAF ? link - KILN_LINK_LEAF : 0;
}

static bool refuse(const kiln_pack *pack, const kiln_variant *variant, kiln_error *error) {
    const kiln_shader *shader = &pack->shaders[variant->shader];
    const uint8_t *links = pack->links[variant->shader].rules;
    for (uint32_t rule = 0; error && rule < shader->rule_count; rule++)
        if (!walk(pack, kiln_load32(links + (size_t)rule * 4), variant->bits)) {
            kiln_shader_refuse(shader, variant->bits, rule, error);
            return false;
        }
    return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the variant belongs to another pack");
}

bool kiln_pack_lookup(const kiln_pack *pack, const kiln_variant *variant, kiln_target target,
                      kiln_program *program, kiln_error *error) {
    if (variant->shader >= pack->info.shader_count)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the variant belongs to another pack");
    const kiln_shader *shader = &pack->shaders[variant->shader];
    const kiln_pack_links *links = &pack->links[variant->shader];
    if (!kiln_shader_check_target(shader, target, error))
        return false;
    if (!walk(pack, links->reachable, variant->bits))
        return refuse(pack, variant, error);

    const uint8_t *roots = links->stages + (size_t)target * links->stage_count * 4;
    for (uint32_t i = 0; i < links->stage_count; i++) {
        const uint32_t entry = walk(pack, kiln_load32(roots + (size_t)i * 4), variant->bits) - 1;
        if (entry >= pack->entry_count) {
            kiln_shader_complain(shader, variant->bits, KILN_ERROR_ABSENT, "is not in this pack",
                                 error);
            return false;
        }
        const uint8_t *record = pack->entries + (size_t)entry * KILN_ENTRY_RECORD;
        program->stages[i] = (kiln_program_stage){(kiln_stage)links->stage_list[i],
                                                  kiln_load32(record), kiln_load32(record + 4)};
    }
    program->stage_count = links->stage_count;
    return true;
}

/* Links lead only to earlier tables, so one pass backwards from the root finds all that it reaches.
 * The marks go only as far back as those, which are one shader's. */
typedef struct survey {
    const kiln_pack *pack;
    uint32_t root;
    bool *reached; /* by distance from the root */
    size_t count, capacity;
} survey;

static bool follow(survey *self, uint32_t link, bool *used, kiln_error *error) {
    const kiln_pack *pack = self->pack;
    const uint32_t entry = link - KILN_LINK_LEAF - 1;
    if (link < pack->table_words && link <= self->root) {
        const size_t distance = self->root - link;
        if (!kiln_reserve(&pack->allocator, &self->reached, &self->capacity, distance + 1,
                          sizeof *self->reached, error))
            return false;
        while (self->count <= distance)
            self->reached[self->count++] = false;
        self->reached[distance] = true;
    } else if (entry < pack->entry_count) {
        const uint32_t id = kiln_load32(pack->entries + (size_t)entry * KILN_ENTRY_RECORD + 4);
        if (id < pack->info.reflection_count)
            used[id] = true;
    }
    return true;
}

static bool mark_from(const kiln_pack *pack, uint32_t root, bool *used, kiln_error *error) {
    survey self = {.pack = pack, .root = root};
    bool good = follow(&self, root, used, error);
    /* A table ends where the next begins, so no word is read twice. */
    for (size_t distance = 0, end = pack->table_words; good && distance < self.count; distance++) {
        if (!self.reached[distance])
            continue;
        const size_t table = root - distance;
        const size_t count = (size_t)table_mask(kiln_load32(pack->tables + table * 4)) + 1;
        for (size_t at = table + 1; good && at <= table + count && at < end; at++)
            good = follow(&self, kiln_load32(pack->tables + at * 4), used, error);
        end = table;
    }
    kiln_release(&pack->allocator, self.reached, self.capacity, sizeof *self.reached);
    return good;
}

bool kiln_pack_mark_reflections(const kiln_pack *pack, uint32_t shader, kiln_stage stage,
                                bool *used, kiln_error *error) {
    if (shader >= pack->info.shader_count)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the pack has no shader %u", shader);
    const kiln_pack_links *links = &pack->links[shader];
    for (size_t i = 0; i < (size_t)links->stage_count * KILN_TARGET_COUNT; i++)
        if (links->stage_list[i % links->stage_count] == stage &&
            !mark_from(pack, kiln_load32(links->stages + i * 4), used, error))
            return false;
    return true;
}
