#include "materials.h"

#include <stdio.h>

static const gpu_attribute mesh_input[] = {{0, 0, 0, 3},  {1, 0, 12, 3}, {2, 0, 24, 4},
                                           {3, 1, 0, 4},  {4, 1, 16, 4}, {5, 1, 32, 4},
                                           {6, 1, 48, 4}, {7, 1, 64, 4}};
static const gpu_attribute overlay_input[] = {{0, 1, 0, 4}, {1, 1, 16, 4}, {2, 1, 32, 4}};

#define SOLID "solid", {sizeof(vertex), sizeof(object)}, mesh_input, 8, .depth = GPU_NEARER

static const struct {
    const char *shader, *features;
    set_id textures; /* the set that it samples, or 0 for none */
    gpu_state state;
} recipes[PIPELINE_CHARACTER + 1] = {
    [PIPELINE_SKY] = {"Sky", "", 0, {"sky", .depth = GPU_NOT_BEHIND}},
    [PIPELINE_SCENERY] = {"Scenery", "", 0, {SOLID}},
    [PIPELINE_STILL_WATER] = {"WaterSurface", "WAVES=0", 0, {SOLID}},
    [PIPELINE_PLACEHOLDER] = {"Placeholder", "", 0, {SOLID}},
    [PIPELINE_SMOOTH] = {"Smooth", "", SET_SMOOTH, {.name = "screen"}},
    [PIPELINE_OVERLAY] = {"Overlay",
                          "",
                          SET_OVERLAY,
                          {"overlay", {0, sizeof(object)}, overlay_input, 3, .blend = true}},
    [PIPELINE_WATER] = {"WaterSurface", "WAVES=6 REFLECTION GLINTS", SET_SCENE, {SOLID}},
    [PIPELINE_FOG] = {"WorldFog", "STEPS=3 WISPS", SET_FOG, {"fog", .blend = true}},
    [PIPELINE_CHARACTER] = {"CharacterLit", "", 0, {SOLID}}};

static uint32_t recipe_of(uint32_t id) {
    return id < PIPELINE_CHARACTER ? id : PIPELINE_CHARACTER;
}

/* Counts through every feature's values. The first, which is the dragon's, has a rim light. */
static kiln_variant variant_of(const kiln_pack *pack, uint32_t id) {
    kiln_variant variant =
        host_variant(pack, recipes[recipe_of(id)].shader, recipes[recipe_of(id)].features);
    const kiln_shader *shader = kiln_pack_shader(pack, variant.shader);
    uint32_t number = (id - PIPELINE_CHARACTER + 7 * 4 * 3) % CHARACTER_VARIANTS;
    for (uint32_t i = 0; id >= PIPELINE_CHARACTER && i < shader->feature_count; i++) {
        const kiln_feature *feature = &shader->features[i];
        const uint32_t digit = number % feature->value_count;
        const char *value = feature->values ? feature->values[digit] : digit ? "1" : "0";
        MUST(kiln_variant_set(pack, &variant, feature->name, value, &error));
        number /= feature->value_count;
    }
    return variant;
}

static uint32_t add_state(const materials *m, const renderer *r, uint32_t id) {
    gpu_state desc = recipes[recipe_of(id)].state;
    desc.constant = (float)m->how + 1;
    desc.skip_priming = m->how == ON_FIRST_USE && id >= PIPELINE_WATER;
    desc.prime_groups[0] = r->sets[recipes[recipe_of(id)].textures];
    uint32_t state;
    MUST(GPU_CALL(m->gpu, add_state, &desc, &state, &error));
    return state;
}

static void describe_items(materials *m, renderer *r, uint32_t count) {
    for (uint32_t id = 0; id < count; id++) {
        const bool late = id >= PIPELINE_WATER;
        const kiln_draw_pipeline source = {.table = kiln_catalog_table(late ? m->late : m->basics),
                                           .item = late ? id - PIPELINE_WATER : id};
        m->items[id] = (kiln_item){
            .variant = variant_of(m->pack, id), .state = add_state(m, r, id), .cost = 1};
        MUST(kiln_draw_list_set_pipeline(r->list, id, &source, &error));
    }
}

static void report(void *user, const kiln_event *event) {
    (void)user;
    if (event->kind == KILN_EVENT_FAILED)
        host_fail("%s", event->message);
    if (event->kind != KILN_EVENT_READY)
        fprintf(stderr, "warning: %s\n", event->message);
}

void materials_open(materials *m, renderer *r, const kiln_pack *pack, strategy how,
                    uint32_t variants) {
    const uint32_t count = PIPELINE_CHARACTER + variants, cores = host_core_count();
    *m = (materials){.how = how, .pack = pack, .gpu = r->gpu, .late_count = count - PIPELINE_WATER};
    const kiln_backend *backend;
    MUST(backend = GPU_CALL(m->gpu, start, &(gpu_warming){.whole = how == ON_FIRST_USE}, &error));
    const kiln_warmup_desc desc = {.backend = backend,
                                   .workers = how == ON_FIRST_USE ? 0
                                              : cores > 18        ? 16
                                              : cores > 2         ? cores - 2
                                                                  : 1,
                                   .notify = report};
    MUST(m->warmup = kiln_warmup_create(&desc, &error));
    MUST(m->basics = kiln_catalog_create(m->warmup, &error));
    MUST(m->late = kiln_catalog_create(m->warmup, &error));
    describe_items(m, r, count);

    const kiln_catalog_desc basics = {
        .pack = pack, .items = m->items, .item_count = PIPELINE_WATER};
    kiln_ticket ticket;
    MUST(kiln_catalog_begin(m->basics, &basics, &ticket, &error));
    MUST(kiln_catalog_wait(m->basics, ticket, KILN_UNLIMITED, &error));
}

void materials_close(const materials *m) {
    kiln_warmup_destroy(m->warmup);
    GPU_DO(m->gpu, stop);
}

void materials_meet(materials *m) {
    /* Fog has no fallback, so until it is ready it is not drawn. */
    const kiln_pipeline_table *basics = kiln_catalog_table(m->basics);
    m->items[PIPELINE_WATER].fallback = kiln_resolve(basics, PIPELINE_STILL_WATER);
    for (uint32_t id = PIPELINE_CHARACTER; id < PIPELINE_WATER + m->late_count; id++)
        m->items[id].fallback = kiln_resolve(basics, PIPELINE_PLACEHOLDER);
    const kiln_catalog_desc late = {
        .pack = m->pack, .items = &m->items[PIPELINE_WATER], .item_count = m->late_count};
    MUST(kiln_catalog_begin(m->late, &late, &m->ticket, &error));
    if (m->how == ON_FIRST_USE)
        MUST(kiln_catalog_wait(m->late, m->ticket, KILN_UNLIMITED, &error));
}

bool materials_are_mixed(const materials *m) {
    const kiln_pipeline_table *table = kiln_catalog_table(m->late);
    uint32_t fallbacks = 0;
    for (uint32_t i = 0; i < table->count; i++)
        fallbacks += kiln_resolve(table, i).handle == m->items[PIPELINE_WATER + i].fallback.handle;
    return fallbacks && fallbacks < table->count;
}
