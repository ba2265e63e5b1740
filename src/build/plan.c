#include "build/plan.h"

#include "build/base/parallel.h"
#include "build/external/external.h"
#include "pack/variant.h"

static uint32_t max_texts(const kiln_plan *plan) {
    return plan->desc->max_texts ? plan->desc->max_texts : KILN_DEFAULT_MAX_TEXTS;
}

void kiln_plan_init(kiln_plan *plan, kiln_builder *builder, const kiln_build_desc *desc,
                    kiln_manifest *manifest) {
    *plan = (kiln_plan){.builder = builder, .desc = desc, .manifest = manifest};
    plan->room = max_texts(plan);
    plan->remote = builder->remote ? kiln_remote_create(builder->remote) : NULL;
    plan->sources = kiln_arena_new(&plan->arena, 1, sizeof *plan->sources);
    kiln_sources_init(plan->sources, &manifest->symbols);
    kiln_shelf_init(&plan->shelf);
    uv_mutex_init(&plan->lock);
}

static void free_stage(kiln_stage_plan *stage) {
    kiln_texts_free(&stage->texts);
    for (size_t i = 0; i < stage->presences.count; i++)
        free(stage->presences.items[i].texts.items);
    free(stage->presences.items);
    kiln_map_free(&stage->presence_index);
}

void kiln_plan_free(kiln_plan *plan) {
    for (size_t i = 0; i < plan->shaders.count; i++) {
        kiln_shader_plan *shader = &plan->shaders.items[i];
        for (uint32_t s = 0; s < shader->stage_count; s++)
            free_stage(&shader->stages[s]);
        kiln_problems_free(&shader->problems);
    }
    free(plan->shaders.items);
    free(plan->units.items);
    free(plan->jobs.items);
    free(plan->uses.items);
    kiln_map_free(&plan->use_index);

    kiln_remote_destroy(plan->remote);
    kiln_sources_free(plan->sources);
    kiln_arena_free(&plan->arena);
    kiln_shelf_free(&plan->shelf);
    uv_mutex_destroy(&plan->lock);
}

void kiln_plan_stop(kiln_plan *plan, const kiln_error *why) {
    uv_mutex_lock(&plan->lock);
    if (!plan->stop.code)
        plan->stop = *why;
    plan->stopped = true;
    uv_mutex_unlock(&plan->lock);
}

void kiln_plan_add(kiln_plan *plan, kiln_recipe *recipe, kiln_node wanted) {
    kiln_error error;
    if (!kiln_builder_prepare(plan->builder, plan->manifest, recipe, &error))
        kiln_plan_stop(plan, &error);
    if (recipe->compiler) {
        plan->external = true;
        kiln_external_add_sources(recipe->compiler, plan->sources);
    }
    if (recipe->space.key_bits > KILN_VARIANT_BITS) {
        kiln_error_set(&error, KILN_ERROR_MANIFEST,
                       "%s:%u: the features of '%s' take %u bits, and a pack allows %d",
                       plan->manifest->path, recipe->place.line, recipe->shader.name,
                       recipe->space.key_bits, KILN_VARIANT_BITS);
        kiln_plan_stop(plan, &error);
    }
    kiln_shader_plan shader = {
        .recipe = recipe,
        .wanted = wanted,
        .stages = kiln_arena_new(&plan->arena, (size_t)recipe->stage_count * KILN_TARGET_COUNT,
                                 sizeof(kiln_stage_plan)),
        .problems = {.recipe = recipe, .wanted = wanted}};
    for (kiln_target target = 0; target < KILN_TARGET_COUNT; target++) {
        if (!(recipe->shader.targets >> target & 1))
            continue;

        for (uint32_t i = 0; i < recipe->stage_count; i++)
            shader.stages[shader.stage_count++] =
                (kiln_stage_plan){.source = &recipe->stages[i], .target = target};
    }
    KILN_PUSH(plan->shaders, shader);
}

static void warn_of_unread(const kiln_plan *plan, kiln_shader_plan *shader, const bool *read) {
    const kiln_recipe *recipe = shader->recipe;
    for (uint32_t i = 0; i < recipe->shader.feature_count; i++) {
        if (read[i])
            continue;
        const kiln_place place = recipe->feature_places[i];
        const char *message = kiln_arena_print(&shader->problems.arena, "no stage of '%s' reads %s",
                                               recipe->shader.name, recipe->features[i].name);
        kiln_problem_find(&shader->problems,
                          &(kiln_diagnostic){KILN_SEVERITY_WARNING, plan->manifest->path,
                                             place.line, place.column, message, ""});
    }
}

/* An automatic slot depends on what every variant declares. So that a part of a shader gets the
 * slots that the whole would, all its texts are found, unless they are too many ever to be built
 * whole. */
static void divide_stage(kiln_plan *plan, kiln_shader_plan *shader, kiln_stage_plan *stage) {
    kiln_space *space = &shader->recipe->space;
    atomic_llong own_room = max_texts(plan);
    if (shader->wanted == space->reachable ||
        !kiln_task_for(shader->recipe, stage->target, stage->source).auto_bind ||
        !kiln_texts_divide(&stage->texts, &space->diagram, space->reachable, &own_room))
        kiln_texts_divide(&stage->texts, &space->diagram, shader->wanted, &plan->room);
    shader->failed =
        kiln_node_or(&space->diagram, shader->failed,
                     kiln_node_and(&space->diagram, stage->texts.failed, shader->wanted));
}

static void expand_shader(void *user, size_t index, uint32_t worker) {
    (void)worker;
    kiln_plan *plan = user;
    kiln_shader_plan *shader = &plan->shaders.items[index];
    kiln_recipe *recipe = shader->recipe;
    kiln_expand_desc desc = {.manifest = plan->manifest,
                             .sources = plan->sources,
                             .problems = &shader->problems,

                             .features_read = kiln_new(recipe->shader.feature_count, sizeof(bool))};
    for (uint32_t i = 0; i < shader->stage_count && shader->wanted != KILN_NEVER; i++) {
        desc.stage = shader->stages[i].source;
        desc.target = shader->stages[i].target;
        kiln_builder_expand(plan->builder, desc, &shader->stages[i].texts);
        divide_stage(plan, shader, &shader->stages[i]);
    }
    if (shader->failed == KILN_NEVER && shader->wanted == recipe->space.reachable)
        warn_of_unread(plan, shader, desc.features_read);
    free(desc.features_read);
}

static kiln_node mark_wanted(void *user, kiln_diagram *diagram, uint32_t text) {
    (void)diagram;
    kiln_unit *units = user;
    if (text)
        units[text - 1].wanted = true;
    return KILN_NEVER;
}

static void add_units(kiln_plan *plan, uint32_t shader_index, uint32_t stage_index) {
    kiln_shader_plan *shader = &plan->shaders.items[shader_index];
    kiln_stage_plan *stage = &shader->stages[stage_index];
    kiln_diagram *diagram = &shader->recipe->space.diagram;
    const bool all = shader->wanted == shader->recipe->space.reachable;
    stage->first_unit = (uint32_t)plan->units.count;
    for (uint32_t text = 0; text < stage->texts.count; text++)
        KILN_PUSH(
            plan->units,
            (kiln_unit){.shader = shader_index, .stage = stage_index, .text = text, .wanted = all});
    if (!all && stage->texts.count)
        kiln_node_map(diagram,
                      kiln_node_choose(diagram, shader->wanted, stage->texts.text_of, KILN_NEVER),
                      mark_wanted, plan->units.items + stage->first_unit);
}

/* The product of the value counts of the features that a stage reads. They are marked by level. */
static double multiplication(const kiln_shader_plan *shader, const kiln_stage_plan *stage,
                             bool *read) {
    const kiln_diagram *diagram = &shader->recipe->space.diagram;
    memset(read, 0, diagram->level_count);
    kiln_texts_levels(&stage->texts, diagram, read);
    double product = 1;
    for (uint32_t level = 0; level < diagram->level_count; level++)
        product *= read[level] ? diagram->widths[level] : 1;
    return product;
}

static void name_multipliers(const kiln_recipe *recipe, bool *read, kiln_error *error) {
    const kiln_diagram *diagram = &recipe->space.diagram;
    uint32_t left = 0;
    for (uint32_t level = 0; level < diagram->level_count; level++)
        left += read[level];
    for (uint32_t named = 0; left && named < 10; named++, left--) {
        uint32_t widest = KILN_NONE;
        for (uint32_t level = 0; level < diagram->level_count; level++)
            if (read[level] &&
                (widest == KILN_NONE || diagram->widths[level] > diagram->widths[widest]))
                widest = level;
        read[widest] = false;
        kiln_error_append(error, "%s%.40s x%u", named ? ", " : "",
                          recipe->features[recipe->space.feature_at[widest]].name,
                          diagram->widths[widest]);
    }
    if (left)
        kiln_error_append(error, " and %u more", left);
}

static void refuse_texts(kiln_plan *plan) {
    bool read[KILN_MAX_FEATURES];
    const kiln_shader_plan *worst = plan->shaders.items;
    const kiln_stage_plan *worst_stage = worst->stages;
    double most = 0;
    for (const kiln_shader_plan *shader = worst; shader < plan->shaders.items + plan->shaders.count;
         shader++)
        for (uint32_t i = 0; i < shader->stage_count; i++) {
            const double product = multiplication(shader, &shader->stages[i], read);
            worst = product > most ? shader : worst;
            worst_stage = product > most ? &shader->stages[i] : worst_stage;
            most = product > most ? product : most;
        }
    multiplication(worst, worst_stage, read);
    kiln_error error;
    kiln_error_set(&error, KILN_ERROR_LIMIT,
                   "%s:%u: the build has more than %u distinct texts.\n  The %s stage of '%s' "
                   "multiplies most: ",
                   plan->manifest->path, worst->recipe->place.line, max_texts(plan),
                   kiln_stage_name(worst_stage->source->stage), worst->recipe->shader.name);
    name_multipliers(worst->recipe, read, &error);
    kiln_error_append(&error,
                      ".\n  Build only what is used with --used, add rules, turn features into "
                      "specialization constants, or raise --max-texts.");
    kiln_plan_stop(plan, &error);
}

void kiln_plan_warm(const kiln_plan *plan) {
    kiln_buffer text = {0};
    for (size_t i = 0; i < plan->units.count; i++)
        if (!plan->units.items[i].text)
            kiln_builder_warm(plan->builder, kiln_unit_task(plan, &plan->units.items[i], &text));
    free(text.items);
}

void kiln_plan_expand(kiln_plan *plan) {
    kiln_parallel(plan->builder->threads, plan->shaders.count, 2, expand_shader, plan);
    if (plan->room < 0) {
        refuse_texts(plan);
        return;
    }
    for (uint32_t shader = 0; shader < plan->shaders.count; shader++)
        for (uint32_t stage = 0; stage < plan->shaders.items[shader].stage_count; stage++)
            add_units(plan, shader, stage);
}

kiln_task kiln_unit_task(const kiln_plan *plan, const kiln_unit *unit, kiln_buffer *text) {
    const kiln_shader_plan *shader = &plan->shaders.items[unit->shader];
    const kiln_stage_plan *stage = &shader->stages[unit->stage];
    kiln_task task = kiln_task_for(shader->recipe, stage->target, stage->source);
    kiln_texts_write(&stage->texts, unit->text, text);
    task.text = text->items;
    task.size = text->count;
    task.by_arguments = stage->texts.unsure;
    task.sources = plan->sources;
    return task;
}

kiln_node kiln_stage_variants(kiln_shader_plan *shader, const kiln_stage_plan *stage,
                              const kiln_numbers *texts) {
    if (!texts->count)
        return KILN_NEVER;
    uint32_t *chosen = kiln_new((size_t)stage->texts.count + 1, sizeof *chosen);
    for (size_t i = 0; i < texts->count; i++)
        chosen[texts->items[i] + 1] = 1;
    const kiln_node set =
        kiln_node_relabel(&shader->recipe->space.diagram, stage->texts.text_of, chosen);
    free(chosen);
    return set;
}
