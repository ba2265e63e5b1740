/* Automatic bindings and locations. Each name gets one slot for all of a shader's variants. They
 * are chosen after compiling and written into the modules, so that a new uniform under one #ifdef,
 * which may move the others, recompiles nothing else. */
#include "build/plan.h"

#include "build/compile/glsl.h"

/* The things of one name in one range of slots: a set, or the locations between two stages. */
typedef struct claim {
    const char *name;
    uint64_t range;
    uint32_t stage; /* the first that has it */
    uint32_t rank;  /* above that of all that is declared before it */
    uint32_t count, slot;
    bool automatic;
    kiln_node variants; /* where it needs its slots to itself */
} claim;

typedef struct assigner {
    const kiln_plan *plan;
    kiln_shader_plan *shader;
    kiln_stage_plan *stages;
    KILN_LIST(claim) claims;
    kiln_map index;
} assigner;

static void list_presences(const kiln_plan *plan, kiln_stage_plan *stage) {
    for (uint32_t text = 0; text < stage->texts.count; text++) {
        const kiln_job *job = kiln_stage_job(plan, stage, text);
        for (uint32_t i = 0; i < job->use_count; i++) {
            const kiln_use *use = job->uses[i];
            const uint32_t at = kiln_map_add(
                &stage->presence_index, kiln_number_key((uintptr_t)use), stage->presences.count);
            if (at == stage->presences.count)
                KILN_PUSH(stage->presences, (kiln_presence){use, {0}, KILN_NONE, use->slot});
            KILN_PUSH(stage->presences.items[at].texts, text);
        }
    }
}

kiln_node kiln_presence_variants(kiln_shader_plan *shader, const kiln_stage_plan *stage,
                                 kiln_presence *presence) {
    if (presence->variants == KILN_NONE)
        presence->variants = presence->texts.count == stage->texts.count
                                 ? stage->compiled
                                 : kiln_stage_variants(shader, stage, &presence->texts);
    return presence->variants;
}

static bool is_resource(const kiln_use *use) {
    return use->kind >= KILN_VARIABLE_UNIFORM_BUFFER;
}

/* KILN_NONE for a use that has no slot to claim. */
static uint32_t add_claim(assigner *self, uint32_t stage_index, kiln_presence *presence) {
    const kiln_use *use = presence->use;
    kiln_stage_plan *stage = &self->stages[stage_index];
    if (!is_resource(use) && use->kind > KILN_VARIABLE_OUTPUT)
        return KILN_NONE;
    const bool automatic = use->flags & KILN_AUTOMATIC;
    const uint64_t range = is_resource(use) ? (uint64_t)use->set + KILN_STAGE_COUNT + 1
                                            : stage_index + (use->kind == KILN_VARIABLE_OUTPUT);
    const kiln_digest parts[] = {kiln_string_key(use->name),
                                 {range, strcmp(use->name, KILN_LOOSE_UNIFORMS) ? 0 : stage_index},
                                 {automatic, automatic ? 0 : use->slot}};
    const uint32_t at =
        kiln_map_add(&self->index, kiln_hash128(parts, sizeof parts), self->claims.count);
    if (at == self->claims.count)
        KILN_PUSH(self->claims,
                  (claim){use->name, range, stage_index, 0, 1, automatic ? KILN_NO_SLOT : use->slot,
                          automatic, KILN_NEVER});
    claim *own = &self->claims.items[at];
    own->count = !is_resource(use) && use->count > own->count ? use->count : own->count;
    /* The host binds resources and vertex inputs by number, so those never share one. */
    const bool shareable = automatic && !is_resource(use) && range > 0;
    own->variants = kiln_node_or(&self->shader->recipe->space.diagram, own->variants,
                                 shareable ? kiln_presence_variants(self->shader, stage, presence)
                                           : KILN_ALWAYS);
    return at;
}

/* Raises ranks so that they rise along each text's declarations. Says whether any changed. */
static bool raise_ranks(assigner *self, uint32_t stage_index, const uint32_t *claim_of) {
    const kiln_stage_plan *stage = &self->stages[stage_index];
    bool changed = false;
    for (uint32_t text = 0; text < stage->texts.count; text++) {
        const kiln_job *job = kiln_stage_job(self->plan, stage, text);
        for (uint32_t i = 0, least = 0; i < job->use_count; i++) {
            const uint32_t at =
                claim_of[kiln_presence_of(stage, job->uses[i]) - stage->presences.items];
            claim *own = at == KILN_NONE ? NULL : &self->claims.items[at];
            if (!own || own->stage != stage_index)
                continue;
            changed |= own->rank < least;
            own->rank = own->rank < least ? least : own->rank;
            least = own->rank + 1;
        }
    }
    return changed;
}

static int compare_claims(const void *a, const void *b) {
    const claim *first = *(const claim *const *)a, *second = *(const claim *const *)b;
    if (first->stage != second->stage)
        return KILN_ORDER(first->stage, second->stage);
    return first->rank != second->rank ? KILN_ORDER(first->rank, second->rank)
                                       : strcmp(first->name, second->name);
}

/* A claim of another name that stands in the way of taking `slot`, or NULL. */
static const claim *obstacle(const assigner *self, const claim *own, uint32_t slot) {
    kiln_space *space = &self->shader->recipe->space;
    for (const claim *other = self->claims.items; other < self->claims.items + self->claims.count;
         other++)
        if (other->range == own->range && other->slot != KILN_NO_SLOT &&
            other->slot < slot + own->count && slot < other->slot + other->count &&
            (other->automatic || strcmp(other->name, own->name) != 0) &&
            kiln_node_meets(&space->diagram,
                            kiln_node_and(&space->diagram, own->variants, other->variants),
                            space->reachable))
            return other;
    return NULL;
}

/* The slot that the source gives the same name elsewhere, or else the lowest free one. */
static uint32_t choose_slot(const assigner *self, const claim *own) {
    for (const claim *other = self->claims.items; other < self->claims.items + self->claims.count;
         other++)
        if (!other->automatic && other->range == own->range && !strcmp(other->name, own->name) &&
            !obstacle(self, own, other->slot))
            return other->slot;
    uint32_t slot = 0;
    for (const claim *other; (other = obstacle(self, own, slot));)
        slot = other->slot + other->count;
    return slot;
}

static void assign(assigner *self) {
    enum {
        MAX_PASSES = 16 /* variants may declare in orders that contradict each other */
    };
    kiln_arena arena = {0};
    const uint32_t stage_count = self->shader->recipe->stage_count;
    uint32_t *claim_of[KILN_STAGE_COUNT];
    for (uint32_t s = 0; s < stage_count; s++) {
        kiln_stage_plan *stage = &self->stages[s];
        claim_of[s] = kiln_arena_new(&arena, stage->presences.count, sizeof **claim_of);
        for (size_t i = 0; i < stage->presences.count; i++)
            claim_of[s][i] = add_claim(self, s, &stage->presences.items[i]);
        for (int pass = 0; pass < MAX_PASSES && raise_ranks(self, s, claim_of[s]); pass++)
            ;
    }
    claim **order = kiln_arena_new(&arena, self->claims.count, sizeof *order);
    for (size_t i = 0; i < self->claims.count; i++)
        order[i] = &self->claims.items[i];
    qsort(order, self->claims.count, sizeof *order, compare_claims);
    for (size_t i = 0; i < self->claims.count; i++)
        if (order[i]->automatic)
            order[i]->slot = choose_slot(self, order[i]);
    for (uint32_t s = 0; s < stage_count; s++)
        for (size_t i = 0; i < self->stages[s].presences.count; i++)
            if (claim_of[s][i] < self->claims.count)
                self->stages[s].presences.items[i].slot = self->claims.items[claim_of[s][i]].slot;
    kiln_arena_free(&arena);
}

void kiln_slots_assign(const kiln_plan *plan, kiln_shader_plan *shader, kiln_stage_plan *stages) {
    for (uint32_t s = 0; s < shader->recipe->stage_count; s++)
        list_presences(plan, &stages[s]);
    if (!kiln_task_for(shader->recipe, stages->target, stages->source).auto_bind)
        return;
    assigner self = {.plan = plan, .shader = shader, .stages = stages};
    assign(&self);
    free(self.claims.items);
    kiln_map_free(&self.index);
}
