/* Seeded worlds, drawn through the list and naively, with each set of instructions. */
#include "draw/world.h"

static kiln_instructions instructions_for(uint64_t seed) {
    return (kiln_instructions)(KILN_INSTRUCTIONS_PORTABLE + seed % 3);
}

/* Frames in which anything from nothing to most of the world changes. Returns the allocations. */
static size_t live(const world_desc *desc, uint32_t size, int frames) {
    static const uint32_t shares[] = {0, 0, 1, 5, 5, 15, 40, 150};
    world *scene = world_create(desc);
    uint64_t *seed = &scene->seed;
    const bool retained = pick(seed, 4);
    world_add(scene, retained ? size : 0);
    for (int frame = 0; frame < frames; frame++) {
        world_stir(scene, size * shares[pick(seed, 8)] / 100);
        if (pick(seed, 4) == 0)
            world_redefine(scene);
        world_frame(scene, retained ? size * shares[pick(seed, 7)] / 100 : size + pick(seed, 3));
        world_check(scene);
    }
    return world_destroy(scene);
}

static void small_worlds(void **unused) {
    (void)unused;
    for (uint64_t seed = 0; seed < 300; seed++)
        live(&(world_desc){seed, instructions_for(seed), 1, 0}, (uint32_t)seed / 2, 8);
}

static void worlds_about_the_size_of_a_chunk(void **unused) {
    (void)unused;
    for (uint64_t seed = 0; seed < 90; seed++)
        live(&(world_desc){1000 + seed, instructions_for(seed), seed % 2 ? 1 : 90, 0},
             511 * (1 + (uint32_t)seed % 4), 8);
}

static void large_worlds(void **unused) {
    (void)unused;
    for (uint64_t seed = 0; seed < 12; seed++)
        live(&(world_desc){2000 + seed, instructions_for(seed), 1, 0}, 12000, 6);
}

/* The state alone is longer than a word has room for. */
static void ids_up_to_the_limits(void **unused) {
    (void)unused;
    for (uint64_t seed = 0; seed < 6; seed++) {
        const uint32_t spread = (seed ? 1u << 18 : KILN_MAX_MESHES - 1) / (WORLD_IDS - 1);
        world *scene = world_create(&(world_desc){3000 + seed, instructions_for(seed), spread, 0});
        world_add(scene, 4000);
        for (int frame = 0; frame < 3; frame++) {
            world_stir(scene, 100);
            world_frame(scene, 100);
            world_check(scene);
        }
        world_destroy(scene);
    }
}

static void each_allocation_fails_in_turn(void **unused) {
    (void)unused;
    for (uint64_t seed = 4000; seed < 4003; seed++) {
        world_desc desc = {seed, KILN_INSTRUCTIONS_BEST, 1, 0};
        const size_t allocations = live(&desc, 600, 3);
        for (desc.fail_at = 1; desc.fail_at <= allocations; desc.fail_at++)
            assert_true(live(&desc, 600, 3) > allocations);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_worlds),
        cmocka_unit_test(worlds_about_the_size_of_a_chunk),
        cmocka_unit_test(large_worlds),
        cmocka_unit_test(ids_up_to_the_limits),
        cmocka_unit_test(each_allocation_fails_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
