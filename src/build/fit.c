/* Whether each variant's stages fit together. It goes through the variables and not the variants,
 * each with the set of variants that have it. */
#include "build/plan.h"

#include <stdio.h>

typedef struct pair {
    kiln_shader_plan *shader;
    kiln_diagram *diagram;
    kiln_stage_plan *earlier, *later;
} pair;

static const char *name_of(const kiln_stage_plan *stage) {
    return kiln_stage_name(stage->source->stage);
}

static bool has_word(const char *line, const char *word) {
    const size_t length = strlen(word);
    for (const char *at = line; length && (at = strstr(at, word)); at++)
        if ((at == line || !kiln_is_word_letter(at[-1])) && !kiln_is_word_letter(at[length]))
            return true;
    return false;
}

/* Modules keep no line numbers, so take the line with the name that is most like its declaration.
 */
static kiln_origin find_declaration(const kiln_stage_plan *stage, const kiln_presence *presence) {
    kiln_buffer text = {0};
    kiln_texts_write(&stage->texts, presence->texts.items[0], &text);
    char slot[16];
    snprintf(slot, sizeof slot, "%u", presence->slot);
    uint32_t found = 0, best = 0, number = 1;
    for (char *line = text.items, *end; (end = strchr(line, '\n')); line = end + 1, number++) {
        *end = 0;
        const bool declares = has_word(line, "in") || has_word(line, "uniform") ||
                              has_word(line, "buffer") || strchr(line, '@');
        const uint32_t likeness = !has_word(line, presence->use->name) ? 0
                                  : declares                           ? 2u + has_word(line, slot)
                                                                       : 1;
        found = likeness > best ? number : found;
        best = likeness > best ? likeness : best;
    }
    free(text.items);
    const kiln_origin origin = kiln_texts_origin(&stage->texts, presence->texts.items[0], found);
    return origin.file ? origin : (kiln_origin){stage->source->path, 0};
}

KILN_PRINTF(4, 5)
static void fail(const pair *self, const kiln_presence *blamed, kiln_node variants,
                 const char *format, ...) {
    kiln_shader_plan *shader = self->shader;
    const kiln_node wanted = kiln_node_and(self->diagram, variants, shader->wanted);
    if (wanted == KILN_NEVER)
        return;
    shader->failed = kiln_node_or(self->diagram, shader->failed, wanted);
    va_list arguments;
    va_start(arguments, format);
    const char *message = kiln_arena_vprint(&shader->problems.arena, format, arguments);
    va_end(arguments);
    const kiln_origin origin = find_declaration(self->later, blamed);
    kiln_problem_add(&shader->problems, origin.file, (kiln_place){origin.line, 0}, variants,
                     kiln_node_except(self->diagram, KILN_ALWAYS,
                                      kiln_node_and(self->diagram, self->earlier->compiled,
                                                    self->later->compiled)),
                     "%s", message);
}

/* The part of a signature for one of its locations. */
static kiln_span type_at(const kiln_presence *presence, uint32_t location) {
    const char *at = presence->use->signature;
    for (uint32_t skipped = presence->slot; skipped < location && *at; skipped++)
        at += strcspn(at, ";") + 1;
    return (kiln_span){at, location < presence->slot ? 0 : strcspn(at, ";")};
}

/* Returns the variants in which no output is there. */
static kiln_node check_location(const pair *self, kiln_presence *input, uint32_t location,
                                kiln_node variants) {
    const kiln_span needed = type_at(input, location);
    for (size_t i = 0; needed.size && i < self->earlier->presences.count; i++) {
        kiln_presence *output = &self->earlier->presences.items[i];
        if (output->use->kind != KILN_VARIABLE_OUTPUT || !(output->use->flags & KILN_PRESENT) ||
            output->use->component != input->use->component)
            continue;
        const kiln_span given = type_at(output, location);
        if (!given.size)
            continue;
        const kiln_node supplied = kiln_presence_variants(self->shader, self->earlier, output);
        if (given.size != needed.size || memcmp(given.data, needed.data, given.size) != 0)
            fail(self, input, kiln_node_and(self->diagram, variants, supplied),
                 "the %s stage reads '%s' as %.*s, but the %s stage writes '%s' there as %.*s",
                 name_of(self->later), input->use->name, (int)needed.size,
                 (const char *)needed.data, name_of(self->earlier), output->use->name,
                 (int)given.size, (const char *)given.data);
        variants = kiln_node_except(self->diagram, variants, supplied);
    }
    return needed.size ? variants : KILN_NEVER;
}

static void check_input(const pair *self, kiln_presence *input) {
    kiln_node variants =
        kiln_node_and(self->diagram, kiln_presence_variants(self->shader, self->later, input),
                      self->earlier->compiled);
    for (uint32_t location = input->slot; location < input->slot + input->use->count; location++) {
        const kiln_node missing = check_location(self, input, location, variants);
        variants = kiln_node_except(self->diagram, variants, missing);
        if (input->use->flags & KILN_AUTOMATIC && location == input->slot)
            fail(self, input, missing,
                 "the %s stage reads '%s', but the %s stage has no such output",
                 name_of(self->later), input->use->name, name_of(self->earlier));
        else
            fail(self, input, missing,
                 "the %s stage reads '%s' at location %u, but the %s stage has no output there",
                 name_of(self->later), input->use->name, location, name_of(self->earlier));
    }
}

static kiln_node in_both(const pair *self, kiln_presence *later, kiln_presence *earlier) {
    const kiln_node first = kiln_presence_variants(self->shader, self->earlier, earlier);
    return kiln_node_and(self->diagram, first,
                         kiln_presence_variants(self->shader, self->later, later));
}

/* A combined descriptor also serves a sampler or a texture alone. */
static bool share_descriptor(kiln_variable_kind a, kiln_variable_kind b) {
    const kiln_variable_kind low = a < b ? a : b, high = a < b ? b : a;
    return a == b || (high == KILN_VARIABLE_COMBINED_SAMPLER && low >= KILN_VARIABLE_SAMPLER);
}

static void check_resource(const pair *self, kiln_presence *own) {
    for (size_t i = 0; i < self->earlier->presences.count; i++) {
        kiln_presence *other = &self->earlier->presences.items[i];
        if (other->use->kind < KILN_VARIABLE_UNIFORM_BUFFER || !(other->use->flags & KILN_USED) ||
            other->use->set != own->use->set || other->slot != own->slot ||
            share_descriptor(own->use->kind, other->use->kind))
            continue;
        fail(self, own, in_both(self, own, other),
             "set %u, binding %u is the %s '%s' in the %s stage, but the %s '%s' in the %s stage",
             own->use->set, own->slot, kiln_variable_kind_name(own->use->kind), own->use->name,
             name_of(self->later), kiln_variable_kind_name(other->use->kind), other->use->name,
             name_of(self->earlier));
    }
}

/* OpenGL ES joins the uniforms of two stages by name. */
static void check_namesakes(const pair *self, kiln_presence *own) {
    for (size_t i = 0; i < self->earlier->presences.count; i++) {
        kiln_presence *other = &self->earlier->presences.items[i];
        if (other->use->kind < KILN_VARIABLE_UNIFORM_BUFFER ||
            !(other->use->flags & KILN_PRESENT) || strcmp(other->use->name, own->use->name) != 0 ||
            !strcmp(other->use->signature, own->use->signature))
            continue;
        fail(self, own, in_both(self, own, other),
             "the %s and %s stages declare '%s' with different bindings, members or precisions, "
             "which OpenGL ES cannot link",
             name_of(self->earlier), name_of(self->later), own->use->name);
    }
}

static bool share_pipeline(kiln_stage a, kiln_stage b) {
    return (a < KILN_STAGE_COMPUTE && b < KILN_STAGE_COMPUTE) ||
           (a > KILN_STAGE_COMPUTE && b > KILN_STAGE_COMPUTE);
}

void kiln_fit_check(kiln_shader_plan *shader, kiln_stage_plan *stages) {
    for (uint32_t later = 1; later < shader->recipe->stage_count; later++)
        for (uint32_t earlier = 0; earlier < later; earlier++) {
            const pair self = {shader, &shader->recipe->space.diagram, &stages[earlier],
                               &stages[later]};
            if (!share_pipeline(self.earlier->source->stage, self.later->source->stage))
                continue;
            for (size_t i = 0; i < self.later->presences.count; i++) {
                kiln_presence *presence = &self.later->presences.items[i];
                if (stages->target == KILN_TARGET_GLES && presence->use->flags & KILN_PRESENT &&
                    presence->use->kind >= KILN_VARIABLE_UNIFORM_BUFFER)
                    check_namesakes(&self, presence);
                if (!(presence->use->flags & KILN_USED))
                    continue;
                if (presence->use->kind == KILN_VARIABLE_INPUT && earlier + 1 == later)
                    check_input(&self, presence);
                else if (presence->use->kind >= KILN_VARIABLE_UNIFORM_BUFFER)
                    check_resource(&self, presence);
            }
        }
}
