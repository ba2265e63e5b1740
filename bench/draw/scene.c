#include "scene.h"

#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint32_t scene_random(uint64_t *seed, size_t below) {
    return (uint32_t)(test_random(seed) % below);
}

static double fraction(uint64_t *seed) {
    return (double)(test_random(seed) >> 11) * 0x1p-53;
}

/* The running total of the odds of `count` ids. Which ids are common is the same for any seed. */
static double *odds(uint32_t count, bool zipf, uint64_t seed) {
    double *totals = host_allocate(count, sizeof *totals);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t place = scene_random(&seed, i + 1);
        totals[i] = totals[place];
        totals[place] = zipf ? 1.0 / (i + 1) : 1.0;
    }
    for (uint32_t i = 1; i < count; i++)
        totals[i] += totals[i - 1];
    return totals;
}

static uint32_t choose(const double *totals, uint32_t count, uint64_t *seed) {
    const double wanted = fraction(seed) * totals[count - 1];
    uint32_t low = 0;
    for (; count > 1; count -= count / 2)
        low += totals[low + count / 2 - 1] <= wanted ? count / 2 : 0;
    return low;
}

kiln_draw *scene_draws(const scene_desc *desc, size_t count, uint64_t seed) {
    kiln_draw *draws = host_allocate(count, sizeof *draws);
    double *pipelines = odds(desc->pipelines, desc->zipf, 1);
    double *materials = odds(desc->materials, desc->zipf, 2);
    double *meshes = odds(desc->meshes, desc->zipf, 3);
    for (size_t i = 0; i < count; i++) {
        draws[i].pipeline = choose(pipelines, desc->pipelines, &seed);
        draws[i].material = choose(materials, desc->materials, &seed);
        draws[i].mesh = choose(meshes, desc->meshes, &seed);
        draws[i].object = (uint32_t)i;
        draws[i].depth = (float)(1 + 999 * fraction(&seed));
        draws[i].layer = fraction(&seed) < desc->transparent;
    }
    free(pipelines);
    free(materials);
    free(meshes);
    return draws;
}

void scene_keys(const scene_desc *desc, const kiln_draw *draws, size_t count, uint64_t *keys,
                uint32_t *values) {
    const double states = (double)desc->pipelines * desc->materials * desc->meshes;
    const float scale = (float)((states < 0x1p19 ? 0x1p24 : 0x1p43 / states) / 1000.1);
    for (size_t i = 0; i < count; i++) {
        keys[i] = (uint64_t)draws[i].pipeline << SCENE_PIPELINE_SHIFT |
                  (uint64_t)draws[i].material << SCENE_MATERIAL_SHIFT |
                  (uint64_t)draws[i].mesh << SCENE_MESH_SHIFT | (uint32_t)(draws[i].depth * scale);
        values[i] = (uint32_t)i;
    }
}

bool scene_parse_option(const char *flag, const char *value, scene_desc *desc, size_t *count) {
    char rest;
    if (strcmp(flag, "--draws") == 0)
        return sscanf(value, "%zu%c", count, &rest) == 1 && *count >= 20 &&
               *count <= KILN_MAX_LAYER_DRAWS;
    return strcmp(flag, "--scene") == 0 &&
           sscanf(value, "%u,%u,%u%c", &desc->pipelines, &desc->materials, &desc->meshes, &rest) ==
               3 &&
           ((desc->pipelines - 1) | (desc->materials - 1) | (desc->meshes - 1)) <= SCENE_FIELD_MASK;
}
