#include "materials.h"

#include <stdio.h>
#include <string.h>

static const gpu_attribute mesh_input[] = {{0, 0, 0, 3},  {1, 0, 12, 3}, {2, 0, 24, 4},
                                           {3, 1, 0, 4},  {4, 1, 16, 4}, {5, 1, 32, 4},
                                           {6, 1, 48, 4}, {7, 1, 64, 4}};
static const gpu_attribute overlay_input[] = {{0, 1, 0, 4}, {1, 1, 16, 4}, {2, 1, 32, 4}};

#define MESH {sizeof(vertex), sizeof(object)}, mesh_input, 8, .depth = GPU_NEARER

static const struct {
    const char *shader, *features;
    set_id textures; /* the set that it samples, or 0 for none */
    gpu_state state;
} recipes[PIPELINE_CHARACTER + 1] = {
    [PIPELINE_SKY] = {"Sky", "", 0, {"sky", .depth = GPU_NOT_BEHIND}},
    [PIPELINE_SCENERY] = {"Scenery", "", 0, {"solid", MESH}},
    [PIPELINE_STILL_WATER] = {"WaterSurface", "WAVES=0", 0, {"solid", MESH}},
    [PIPELINE_PLACEHOLDER] = {"Placeholder", "", 0, {"solid", MESH}},
    [PIPELINE_SMOOTH] = {"Smooth", "", SET_SMOOTH, {.name = "screen"}},
    [PIPELINE_OVERLAY] = {"Overlay",
                          "",
                          SET_OVERLAY,
                          {"overlay", {0, sizeof(object)}, overlay_input, 3, .blend = true}},
    [PIPELINE_WATER] = {"WaterSurface", "WAVES=6 REFLECTION GLINTS", SET_SCENE, {"water", MESH}},
    [PIPELINE_FOG] = {"WorldFog", "STEPS=3 WISPS", SET_FOG, {"fog", .blend = true}},
    [PIPELINE_CHARACTER] = {"CharacterLit", "", 0, {"solid", MESH}}};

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

static void describe_items(materials *m, const renderer *r, uint32_t count) {
    /* What a stripped pack lacks is compiled now if it can be, and is a miss only if drawn. */
    for (uint32_t id = 0; id < count; id++)
        m->items[id] = (kiln_item){.variant = variant_of(m->pack, id),
                                   .state = add_state(m, r, id),
                                   .cost = 1,
                                   .optional = !m->loop->supplier.supply};
}

static void report(void *user, const kiln_event *event) {
    const materials *m = user;
    const bool failed = event->kind == KILN_EVENT_FAILED;
    if (failed && !m->editing)
        host_fail("%s", event->message);
    if (event->kind != KILN_EVENT_READY)
        fprintf(stderr, "%s: %s\n", failed ? "error" : "warning", event->message);
}

static void report_gone(void *user, const kiln_error *why) {
    (void)user;
    fprintf(stderr, "warning: %s\n", why->message);
}

static kiln_pipeline fallback_of(void *user, const kiln_item *item) {
    const materials *m = user;
    for (uint32_t id = 0; id < PIPELINE_WATER + m->late_count; id++)
        if (!memcmp(&m->items[id].variant, &item->variant, sizeof item->variant))
            return m->items[id].fallback;
    return (kiln_pipeline){0};
}

/* Begins a catalog from the log or from the list, and has `count` ids from `first` draw with it. */
static kiln_ticket begin(materials *m, kiln_catalog *catalog, const char *name, uint32_t first,
                         uint32_t count) {
    const bool logged = m->how == WITH_SHADERKILN && m->loop->from_log;
    const kiln_catalog_desc list = {m->pack, &m->items[first], count, .name = name};
    const kiln_log_desc log = {.pack = m->pack,
                               .text = m->loop->log.data,
                               .size = m->loop->log.size,
                               .source = m->loop->from_log,
                               .catalog = name,
                               .gone = report_gone,
                               .fallback = fallback_of,
                               .user = m};
    kiln_ticket ticket;
    MUST(logged ? kiln_catalog_begin_log(catalog, &log, &ticket, &error)
                : kiln_catalog_begin(catalog, &list, &ticket, &error));
    for (uint32_t id = first; id < first + count; id++) {
        const kiln_item *item = &m->items[id];
        m->indices[id] =
            logged ? kiln_catalog_find(catalog, &item->variant, item->state) : id - first;
        const kiln_draw_pipeline source = {.table = kiln_catalog_table(catalog),
                                           .item = m->indices[id]};
        MUST(kiln_draw_list_set_pipeline(m->list, id, &source, &error));
    }
    return ticket;
}

void materials_open(materials *m, renderer *r, const kiln_pack *pack, strategy how,
                    uint32_t variants, const usage_loop *loop) {
    const uint32_t count = PIPELINE_CHARACTER + variants, cores = host_core_count();
    *m = (materials){.how = how,
                     .pack = pack,
                     .gpu = r->gpu,
                     .list = r->list,
                     .loop = loop,
                     .late_count = count - PIPELINE_WATER};
    const kiln_backend *backend;
    MUST(backend = GPU_CALL(m->gpu, start, &(gpu_warming){.whole = how == ON_FIRST_USE}, &error));
    const kiln_warmup_desc desc = {.backend = backend,
                                   .workers = how == ON_FIRST_USE ? 0
                                              : cores > 18        ? 16
                                              : cores > 2         ? cores - 2
                                                                  : 1,
                                   .notify = report,
                                   .user = m,
                                   .record =
                                       how == WITH_SHADERKILN ? loop->sink : (kiln_usage_sink){0},
                                   .supplier = loop->supplier};
    MUST(m->warmup = kiln_warmup_create(&desc, &error));
    MUST(m->basics = kiln_catalog_create(m->warmup, &error));
    MUST(m->late = kiln_catalog_create(m->warmup, &error));
    describe_items(m, r, count);

    const kiln_ticket ticket = begin(m, m->basics, "basics", 0, PIPELINE_WATER);
    MUST(kiln_catalog_wait(m->basics, ticket, KILN_UNLIMITED, &error));
}

void materials_close(const materials *m) {
    kiln_warmup_destroy(m->warmup);
    GPU_DO(m->gpu, stop);
}

void materials_meet(materials *m) {
    /* Fog has no fallback, so until it is ready it is not drawn. */
    const kiln_pipeline_table *basics = kiln_catalog_table(m->basics);
    m->items[PIPELINE_WATER].fallback = kiln_resolve(basics, m->indices[PIPELINE_STILL_WATER]);
    for (uint32_t id = PIPELINE_CHARACTER; id < PIPELINE_WATER + m->late_count; id++)
        m->items[id].fallback = kiln_resolve(basics, m->indices[PIPELINE_PLACEHOLDER]);
    m->ticket = begin(m, m->late, "late", PIPELINE_WATER, m->late_count);
    if (m->how == ON_FIRST_USE)
        MUST(kiln_catalog_wait(m->late, m->ticket, KILN_UNLIMITED, &error));
}

bool materials_are_mixed(const materials *m) {
    const kiln_pipeline_table *table = kiln_catalog_table(m->late);
    uint32_t fallbacks = 0, real = 0;
    for (uint32_t id = PIPELINE_WATER; id < PIPELINE_WATER + m->late_count; id++) {
        if (m->indices[id] >= table->count)
            continue;
        /* Resolving would count as a use. */
        const uint64_t handle = table->pipelines[m->indices[id]].handle;
        fallbacks += handle == m->items[id].fallback.handle;
        real += handle && handle != m->items[id].fallback.handle;
    }
    return fallbacks && real;
}
