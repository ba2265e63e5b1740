/* Every figure is a tally over the texts that some set of variants needs. Those are found by a walk
 * of each stage's diagram, so the work follows the number of texts and not of variants. */
#include "build/tools/survey.h"

#include "build/variants/count.h"
#include "core/bytes.h"
#include "pack/format.h"
#include "pack/pack.h"
#include "pack/variant.h"

typedef struct surveyor {
    kiln_survey *survey;
    kiln_plan *plan;
    /* A node, job or module has been met in this tally if its stamp equals `now`. */
    kiln_numbers node_stamps;
    uint32_t *job_stamps, *module_stamps, now, node_now;
    bool *job_used;
    kiln_cost cost;
    uint64_t most_texts; /* in one stage */
    /* The walk in hand. */
    const kiln_diagram *diagram;
    uint32_t first_unit, fixed_level;
    bool marks_used;
} surveyor;

static void add_unit(surveyor *self, const kiln_unit *unit) {
    kiln_module_survey *module = &self->survey->modules[unit->module];
    module->used |= self->marks_used;
    self->job_used[unit->job] |= self->marks_used;
    if (self->job_stamps[unit->job] != self->now) {
        self->job_stamps[unit->job] = self->now;
        self->cost.texts++;
        self->cost.microseconds += self->plan->jobs.items[unit->job].microseconds;
    }
    if (self->module_stamps[unit->module] != self->now) {
        self->module_stamps[unit->module] = self->now;
        self->cost.modules++;
        self->cost.bytes += module->bytes;
        self->cost.packed_bytes += module->packed_bytes;
    }
}

static void start_tally(surveyor *self) {
    self->now++;
    self->cost = (kiln_cost){0};
    self->most_texts = 0;
}

static void start_walk(surveyor *self, const kiln_diagram *diagram) {
    self->diagram = diagram;
    self->node_now++;
    KILN_ROOM(self->node_stamps, 1);
    while (self->node_stamps.count < diagram->nodes.count)
        KILN_PUSH(self->node_stamps, 0);
}

static bool first_visit(surveyor *self, kiln_node node) {
    const bool first = self->node_stamps.items[node] != self->node_now;
    self->node_stamps.items[node] = self->node_now;
    return first && node != KILN_NEVER;
}

static void walk(surveyor *self, kiln_node node) {
    const kiln_diagram *diagram = self->diagram;
    const uint32_t level = kiln_node_level(diagram, node);
    if (!first_visit(self, node))
        return;
    if (kiln_node_is_constant(diagram, node)) {
        add_unit(self,
                 &self->plan->units.items[self->first_unit + kiln_node_value(diagram, node) - 1]);
        return;
    }
    for (uint32_t value = 0; value < (level == self->fixed_level ? 1 : diagram->widths[level]);
         value++)
        walk(self, kiln_node_child(diagram, node, level, value));
}

/* A stage's texts plus one for the variants in `set`, and 0 for the rest. */
static kiln_node texts_within(const kiln_shader_plan *shader, uint32_t stage, kiln_node set) {
    kiln_diagram *diagram = &shader->recipe->space.diagram;
    diagram->budget = INT64_MAX;
    return kiln_node_choose(diagram, set, shader->stages[stage].texts.text_of, KILN_NEVER);
}

/* The cost of each stage's `texts`, with the feature at `fixed_level`, if any, at its default. */
static kiln_cost tally(surveyor *self, const kiln_shader_plan *shader, const kiln_node *texts,
                       uint32_t fixed_level) {
    start_tally(self);
    self->fixed_level = fixed_level;
    for (uint32_t i = 0; i < shader->stage_count; i++) {
        start_walk(self, &shader->recipe->space.diagram);
        self->first_unit = shader->stages[i].first_unit;
        const uint64_t before = self->cost.texts;
        walk(self, texts[i]);
        if (self->cost.texts - before > self->most_texts)
            self->most_texts = self->cost.texts - before;
    }
    return self->cost;
}

static kiln_cost subtract(kiln_cost all, kiln_cost part) {
    return (kiln_cost){all.texts - part.texts, all.microseconds - part.microseconds,
                       all.modules - part.modules, all.bytes - part.bytes,
                       all.packed_bytes - part.packed_bytes};
}

static void find_idle(kiln_arena *arena, const kiln_shader_plan *shader, kiln_node used,
                      kiln_strings *idle) {
    kiln_space *space = &shader->recipe->space;
    for (uint32_t f = 0; f < shader->recipe->shader.feature_count; f++) {
        const kiln_feature *feature = &shader->recipe->features[f];
        for (uint32_t value = !feature->values; value < feature->value_count; value++) {
            const kiln_node has = kiln_space_literal(space, f, value);
            if (!kiln_node_meets(&space->diagram, has, used) &&
                kiln_node_meets(&space->diagram, has, shader->wanted))
                KILN_PUSH(*idle, feature->values ? kiln_arena_print(arena, "%s=%s", feature->name,
                                                                    feature->values[value])
                                                 : feature->name);
        }
    }
}

static void survey_shader(surveyor *self, const kiln_shader_plan *shader, kiln_node used,
                          kiln_shader_survey *own) {
    kiln_arena *arena = &self->survey->arena;
    const kiln_recipe *recipe = shader->recipe;
    const kiln_space *space = &recipe->space;
    *own = (kiln_shader_survey){.name = recipe->shader.name,
                                .naive = space->naive_count,
                                .reachable = recipe->shader.variant_count,
                                .built = kiln_count_set(arena, &space->diagram, shader->wanted),
                                .used = kiln_count_set(arena, &space->diagram, used),
                                .logged = used != KILN_NEVER};
    kiln_node texts[KILN_STAGE_COUNT * KILN_TARGET_COUNT] = {0};
    for (uint32_t i = 0; i < shader->stage_count; i++)
        texts[i] = texts_within(shader, i, shader->wanted);
    own->cost = tally(self, shader, texts, KILN_NONE);
    own->distinct = self->most_texts;
    for (uint32_t f = 0; f < recipe->shader.feature_count; f++) {
        const kiln_cost without = tally(self, shader, texts, space->level_of[f]);
        KILN_PUSH(self->survey->features,
                  (kiln_feature_survey){own, &recipe->features[f], subtract(own->cost, without)});
    }
    for (uint32_t i = 0; i < shader->stage_count; i++)
        texts[i] = texts_within(shader, i, used);
    self->marks_used = true;
    own->unused = subtract(own->cost, tally(self, shader, texts, KILN_NONE));
    self->marks_used = false;
    if (own->logged)
        find_idle(arena, shader, used, &own->idle);
}

static void survey_total(surveyor *self, const kiln_node *used) {
    const kiln_plan *plan = self->plan;
    kiln_survey *survey = self->survey;
    kiln_count counts[4] = {0};
    for (size_t i = 0; i < plan->shaders.count; i++) {
        const kiln_space *space = &plan->shaders.items[i].recipe->space;
        const kiln_node sets[] = {KILN_ALWAYS, space->reachable, plan->shaders.items[i].wanted,
                                  used[i]};
        for (size_t set = 0; set < KILN_COUNT_OF(sets); set++)
            kiln_count_add(&counts[set], &space->diagram, sets[set]);
    }
    kiln_shader_survey *total = &survey->total;
    const char **texts[] = {&total->naive, &total->reachable, &total->built, &total->used};
    for (size_t set = 0; set < KILN_COUNT_OF(counts); set++) {
        *texts[set] = kiln_count_text(&survey->arena, &counts[set]);
        free(counts[set].items);
    }
    const kiln_unit *end = plan->units.items + plan->units.count;
    start_tally(self);
    for (const kiln_unit *unit = plan->units.items; unit < end; unit++)
        if (unit->wanted && self->job_used[unit->job] && survey->modules[unit->module].used)
            add_unit(self, unit);
    const kiln_cost needed = self->cost;
    for (const kiln_unit *unit = plan->units.items; unit < end; unit++)
        if (unit->wanted)
            add_unit(self, unit);
    total->cost = self->cost;
    total->unused = subtract(total->cost, needed);
}

static void measure_modules(kiln_survey *survey, const kiln_plan *plan, const kiln_pack *pack) {
    const uint32_t modules = pack->info.module_count;
    const uint32_t reflections_end = modules + pack->info.reflection_count;
    survey->modules = kiln_arena_new(&survey->arena, modules, sizeof *survey->modules);
    uint64_t start = 0;
    for (uint32_t i = 0; i < reflections_end; i++) {
        const uint8_t *record = pack->blobs + (size_t)i * KILN_BLOB_RECORD;
        const uint64_t size = kiln_load64(record + KILN_BLOB_END) - start;
        if (i < modules)
            survey->modules[i] = (kiln_module_survey){.bytes = kiln_load32(record + KILN_BLOB_SIZE),
                                                      .packed_bytes = (uint32_t)size};
        else
            survey->reflection_bytes += size;
        start += size;
    }
    survey->dictionary_bytes = pack->body_size - start;
    for (uint32_t i = 0; i < plan->units.count; i++) {
        const kiln_unit *unit = &plan->units.items[i];
        const uint64_t microseconds = plan->jobs.items[unit->job].microseconds;
        if (unit->wanted && microseconds >= survey->modules[unit->module].microseconds) {
            survey->modules[unit->module].unit = i;
            survey->modules[unit->module].microseconds = microseconds;
        }
    }
}

/* Sets `bits` to the first variant that has a text, which is the one nearest the defaults. */
static bool find_variant(surveyor *self, const kiln_recipe *recipe, kiln_node node, uint32_t text,
                         uint32_t *bits) {
    const kiln_diagram *diagram = self->diagram;
    if (kiln_node_is_constant(diagram, node))
        return kiln_node_value(diagram, node) == text + 1;
    const uint32_t level = kiln_node_level(diagram, node);
    const uint32_t width = first_visit(self, node) ? diagram->widths[level] : 0;
    for (uint32_t value = 0; value < width; value++)
        if (find_variant(self, recipe, kiln_node_child(diagram, node, level, value), text, bits)) {
            kiln_feature_put(&recipe->features[recipe->space.feature_at[level]], bits, value);
            return true;
        }
    return false;
}

static void describe(surveyor *self, kiln_ranked *ranked) {
    const kiln_unit *unit = &self->plan->units.items[ranked->module->unit];
    const kiln_shader_plan *shader = &self->plan->shaders.items[unit->shader];
    const kiln_recipe *recipe = shader->recipe;
    const kiln_node texts = texts_within(shader, unit->stage, shader->wanted);
    kiln_variant variant = {0};
    start_walk(self, &recipe->space.diagram);
    find_variant(self, recipe, texts, unit->text, variant.bits);
    const size_t size = kiln_shader_format(&recipe->shader, variant.bits, NULL, 0) + 1;
    char *features = kiln_arena_new(&self->survey->arena, size, 1);
    kiln_shader_format(&recipe->shader, variant.bits, features, size);
    ranked->shader = recipe->shader.name;
    ranked->features = features;
    ranked->stage = shader->stages[unit->stage].source->stage;
    ranked->target = shader->stages[unit->stage].target;
}

/* A module that scores 0 is not ranked. */
typedef uint64_t scorer(const kiln_module_survey *module);

static uint64_t by_time(const kiln_module_survey *module) {
    return module->microseconds + 1;
}

static uint64_t by_size(const kiln_module_survey *module) {
    return module->bytes;
}

static uint64_t by_waste(const kiln_module_survey *module) {
    return module->used ? 0 : module->bytes;
}

static void rank(surveyor *self, scorer *score, kiln_ranking *ranking) {
    for (uint64_t i = 0; i < self->survey->total.cost.modules; i++) {
        const kiln_module_survey *module = &self->survey->modules[i];
        if (!score(module))
            continue;
        uint32_t at = ranking->count;
        for (; at && score(ranking->items[at - 1].module) < score(module); at--)
            if (at < KILN_SURVEY_TOP)
                ranking->items[at] = ranking->items[at - 1];
        if (at < KILN_SURVEY_TOP)
            ranking->items[at].module = module;
        ranking->count += ranking->count < KILN_SURVEY_TOP;
    }
    for (uint32_t i = 0; i < ranking->count; i++)
        describe(self, &ranking->items[i]);
}

void kiln_survey_take(kiln_survey *survey, kiln_plan *plan, const kiln_pack *pack,
                      const kiln_node *used) {
    surveyor self = {.survey = survey,
                     .plan = plan,
                     .job_stamps = kiln_new(plan->jobs.count, sizeof(uint32_t)),
                     .job_used = kiln_new(plan->jobs.count, sizeof(bool)),
                     .module_stamps = kiln_new(pack->info.module_count, sizeof(uint32_t))};
    survey->manifest = plan->manifest->path;
    survey->shader_count = plan->shaders.count;
    survey->shaders = kiln_arena_new(&survey->arena, plan->shaders.count, sizeof *survey->shaders);
    measure_modules(survey, plan, pack);
    for (size_t i = 0; i < plan->shaders.count; i++)
        survey_shader(&self, &plan->shaders.items[i], used[i], &survey->shaders[i]);
    survey_total(&self, used);
    rank(&self, by_time, &survey->slowest);
    rank(&self, by_size, &survey->largest);
    if (survey->log_count)
        rank(&self, by_waste, &survey->largest_unused);
    free(self.node_stamps.items);
    free(self.job_stamps);
    free(self.job_used);
    free(self.module_stamps);
}

void kiln_survey_free(kiln_survey *survey) {
    for (size_t i = 0; i < survey->shader_count; i++)
        free(survey->shaders[i].idle.items);
    free(survey->features.items);
    kiln_arena_free(&survey->arena);
}
