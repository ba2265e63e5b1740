/* Random calls, checked after each one against a plain model of the rules in warmup.h. */
#include "warmup/rig.h"

#include <string.h>

enum {
    CATALOGS = 5,
    SHADERS = 16,
    MOST_ITEMS = 6,
    OLD_TICKETS = 8
};

typedef enum status {
    WAITING,
    WARM,
    FAILED
} status;

typedef struct generation {
    uint32_t count; /* 0 for none */
    kiln_item items[MOST_ITEMS];
    status statuses[MOST_ITEMS];
    uint64_t turns[MOST_ITEMS]; /* lowest starts first */
    int32_t priority;
    uint64_t age;
} generation;

typedef struct catalog_model {
    kiln_catalog *real;
    generation warming, serving;
    kiln_ticket ticket, old[OLD_TICKETS];
    bool ticket_is_live;
} catalog_model;

typedef struct model {
    rig *r;
    uint64_t random, clock;
    catalog_model catalogs[CATALOGS];
    bool compiled[SHADERS];
    uint32_t compiles;
    kiln_warmup_report report;
} model;

static uint32_t below(model *m, uint32_t limit) {
    return (uint32_t)(test_random(&m->random) % limit);
}

static uint32_t count_of(const generation *g, status wanted) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < g->count; i++)
        count += g->statuses[i] == wanted;
    return count;
}

static bool holds(const generation *g, uint32_t shader) {
    for (uint32_t i = 0; i < g->count; i++)
        if (g->items[i].variant.shader == shader)
            return true;
    return false;
}

static void forget_unused(model *m) {
    for (uint32_t shader = 0; shader < SHADERS; shader++) {
        bool used = false;
        for (catalog_model *c = m->catalogs; c < m->catalogs + CATALOGS; c++)
            used |= holds(&c->warming, shader) || holds(&c->serving, shader);
        m->compiled[shader] &= used;
    }
}

static void request(model *m, generation *g, uint32_t item) {
    g->statuses[item] = m->compiled[g->items[item].variant.shader] ? WARM : WAITING;
    g->turns[item] = ++m->clock;
}

static const kiln_item *next_item(const generation *g) {
    const uint64_t *best = NULL;
    for (uint32_t i = 0; i < g->count; i++)
        if (g->statuses[i] == WAITING && (!best || g->turns[i] < *best))
            best = &g->turns[i];
    return best ? &g->items[best - g->turns] : NULL;
}

static const kiln_item *next_of_all(const model *m) {
    const generation *best = NULL;
    for (const catalog_model *c = m->catalogs; c < m->catalogs + CATALOGS; c++) {
        const generation *g = &c->warming;
        if (next_item(g) && (!best || g->priority > best->priority ||
                             (g->priority == best->priority && g->age < best->age)))
            best = g;
    }
    return best ? next_item(best) : NULL;
}

static void compile(model *m, const kiln_item *item) {
    const uint32_t shader = item->variant.shader;
    const bool works = m->r->outcomes[shader] == KILN_OUTCOME_DONE;
    m->compiled[shader] = works;
    m->compiles++;
    m->report.used += item->cost;
    m->report.warmed += works;
    m->report.failed += !works;
    for (catalog_model *c = m->catalogs; c < m->catalogs + CATALOGS; c++)
        for (uint32_t i = 0; i < c->warming.count; i++)
            if (c->warming.items[i].variant.shader == shader && c->warming.statuses[i] == WAITING)
                c->warming.statuses[i] = works ? WARM : FAILED;
}

static void publish(model *m, catalog_model *c) {
    if (!c->warming.count || count_of(&c->warming, WARM) < c->warming.count)
        return;
    c->serving = c->warming;
    c->warming.count = 0;
    m->report.published++;
}

static void frame(model *m, int64_t budget) {
    int64_t used = 0;
    for (const kiln_item *item; budget && (item = next_of_all(m));) {
        if (used && used + item->cost > budget)
            break;
        used += item->cost;
        m->report.overruns += item->cost > budget;
        compile(m, item);
    }
    for (catalog_model *c = m->catalogs; c < m->catalogs + CATALOGS; c++) {
        publish(m, c);
        m->report.pending += count_of(&c->warming, WAITING);
    }
    const kiln_warmup_report report = rig_frame(m->r, budget);
    assert_memory_equal(&report, &m->report, sizeof report);
    m->report = (kiln_warmup_report){0};
}

static void retire_ticket(model *m, catalog_model *c) {
    c->old[below(m, OLD_TICKETS)] = c->ticket;
    c->ticket_is_live = false;
    c->warming.count = 0;
}

static void begin(model *m, catalog_model *c) {
    generation g = {.count = below(m, MOST_ITEMS + 1), .priority = (int32_t)below(m, 3)};
    bool valid = g.count > 0;
    for (uint32_t i = 0; i < g.count; i++) {
        g.items[i] = rig_item(below(m, SHADERS), below(m, 50) ? 1 + (int32_t)below(m, 6) : 0);
        valid &= g.items[i].cost > 0;
        for (uint32_t j = 0; j < i; j++)
            valid &= g.items[i].variant.shader != g.items[j].variant.shader;
        request(m, &g, i);
    }
    kiln_ticket ticket;
    const kiln_catalog_desc desc = {
        .items = g.items, .item_count = g.count, .priority = g.priority};
    assert_int_equal(kiln_catalog_begin(c->real, &desc, &ticket, NULL), valid);
    if (!valid)
        return;
    retire_ticket(m, c);
    g.age = ++m->clock;
    c->warming = g;
    c->ticket = ticket;
    c->ticket_is_live = true;
}

static void wait_for(model *m, catalog_model *c, kiln_ticket ticket, bool live) {
    for (const kiln_item *item; live && (item = next_item(&c->warming));)
        compile(m, item);
    if (live)
        publish(m, c);
    assert_int_equal(kiln_catalog_wait(c->real, ticket, KILN_UNLIMITED, NULL),
                     live && !c->warming.count);
    frame(m, 0); /* a predecessor is let go of in frames */
}

static void use_ticket(model *m, catalog_model *c, uint32_t choice) {
    const bool latest = below(m, 5) != 0, live = latest && c->ticket_is_live;
    const kiln_ticket ticket =
        latest ? c->ticket : m->catalogs[below(m, CATALOGS)].old[below(m, OLD_TICKETS)];
    generation *g = &c->warming;
    const uint32_t number = below(m, MOST_ITEMS);
    if (choice == 0) {
        assert_int_equal(kiln_catalog_cancel(c->real, ticket, NULL), live && g->count);
        if (live && g->count)
            retire_ticket(m, c);
    } else if (choice == 1) {
        assert_int_equal(kiln_catalog_raise(c->real, ticket, (int32_t)number, NULL), live);
        if (live && (int32_t)number > g->priority)
            g->priority = (int32_t)number;
    } else if (choice == 2) {
        wait_for(m, c, ticket, live);
    } else {
        const bool failed = live && number < g->count && g->statuses[number] == FAILED;
        assert_int_equal(kiln_catalog_retry(c->real, ticket, number, NULL), failed);
        if (failed)
            request(m, g, number);
    }
}

static void empty(model *m, catalog_model *c) {
    retire_ticket(m, c);
    c->serving.count = 0;
}

static void step(model *m) {
    catalog_model *c = &m->catalogs[below(m, CATALOGS)];
    const uint32_t choice = below(m, 200);
    if (choice < 50) {
        begin(m, c);
    } else if (choice < 90) {
        frame(m, below(m, 9));
    } else if (choice < 100) {
        m->r->outcomes[below(m, SHADERS)] = below(m, 5) ? KILN_OUTCOME_DONE : KILN_OUTCOME_FAILED;
    } else if (choice < 104) {
        kiln_catalog_destroy(c->real);
        c->real = kiln_catalog_create(m->r->warmup, NULL);
        empty(m, c);
    } else if (choice == 104) {
        assert_true(kiln_warmup_detach(m->r->warmup, NULL));
        assert_true(kiln_warmup_attach(m->r->warmup, &m->r->backend, NULL));
        for (c = m->catalogs; c < m->catalogs + CATALOGS; c++)
            empty(m, c);
    } else {
        use_ticket(m, c, choice % 16);
    }
    forget_unused(m);
}

static void compare(const model *m, const catalog_model *c) {
    const generation *shown = c->serving.count ? &c->serving : &c->warming;
    assert_int_equal(kiln_catalog_table(c->real)->count, shown->count);
    for (uint32_t i = 0; i < shown->count; i++) {
        const kiln_variant *variant = &shown->items[i].variant;
        assert_int_equal(rig_shown(m->r, c->real, i), c->serving.count ? (int)variant->shader : -1);
        assert_int_equal(kiln_catalog_find(c->real, variant, 0), i);
    }
    const generation none = {0};
    const generation *ticketed = !c->ticket_is_live ? &none
                                 : c->warming.count ? &c->warming
                                                    : &c->serving;
    EXPECT_PROGRESS(c->real, c->ticket, count_of(ticketed, WARM), count_of(ticketed, FAILED),
                    ticketed == &c->serving);
    for (uint32_t i = 0; i < OLD_TICKETS; i++)
        EXPECT_PROGRESS(c->real, c->old[i], 0, 0, false);
}

TEST(random_calls_match_the_model) {
    uint32_t ready = 0, failed = 0;
    for (uint64_t seed = 1; seed <= 100; seed++) {
        model m = {.r = rig_deterministic(), .random = seed};
        m.r->prime_us = seed & 1;
        for (uint32_t i = 0; i < CATALOGS; i++)
            m.catalogs[i].real = kiln_catalog_create(m.r->warmup, NULL);
        for (int n = 0; n < 1000; n++) {
            step(&m);
            assert_int_equal(m.r->compiles, m.compiles);
            for (uint32_t i = 0; i < CATALOGS; i++)
                compare(&m, &m.catalogs[i]);
        }
        ready += m.r->events[KILN_EVENT_READY];
        failed += m.r->events[KILN_EVENT_FAILED];
        rig_destroy(m.r);
    }
    assert_true(ready > 1000 && failed > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_calls_match_the_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
