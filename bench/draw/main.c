/* bench-draw: the CPU's share of drawing, beside a radix sort alone. */
#include "trials.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDS 5
#define MAX_RUNS 400 /* that count, in one turn */

static const char *const trial_names[TRIAL_KIND_COUNT] = {"six 11-bit radix passes",
                                                          "the same, prefetching",
                                                          "Highway vqsort",
                                                          "sort",
                                                          "sort, values in any order",
                                                          "frame",
                                                          "frame, a call for each draw",
                                                          "frame, tables of 4096",
                                                          "frame, buffers per mesh",
                                                          "frame, 64-byte instances",
                                                          "frame, 90% transparent",
                                                          "retained, 5% changed",
                                                          "retained, unchanged",
                                                          "retained, camera moves"};
static const char *const instruction_names[] = {"best", "portable", "avx2", "avx512"};

typedef struct options {
    bool json, sizes;
    size_t count;
    scene_desc scene;
    kiln_instructions instructions;
    const char *only;
} options;

typedef struct result {
    double ns[TRIAL_KIND_COUNT], bytes[TRIAL_KIND_COUNT]; /* a draw */
    double radix;                                         /* R: the faster of the two */
} result;

static bool is_wanted(const options *chosen, int kind) {
    if (chosen->only)
        return strcmp(trial_names[kind], chosen->only) == 0;
    return !chosen->json || kind <= TRIAL_SORT || kind == TRIAL_FRAME || kind == TRIAL_RETAINED;
}

/* The trials take turns, so that a slow spell of the machine falls on all alike. The first half of
 * a turn wins the caches back from the others, and the result is the median of the second halves.
 */
static result measure(const options *chosen, size_t count, bool zipf) {
    static double samples[TRIAL_KIND_COUNT][ROUNDS * MAX_RUNS];
    const size_t fitting = ((chosen->only ? 20000000 : 2000000) + count - 1) / count;
    const size_t runs = fitting < MAX_RUNS ? fitting : MAX_RUNS;
    scene_desc scene = chosen->scene;
    scene.zipf = zipf;
    trial *trials[TRIAL_KIND_COUNT] = {0};
    for (int kind = 0; kind < TRIAL_KIND_COUNT; kind++)
        if (is_wanted(chosen, kind))
            trials[kind] = trial_create((trial_kind)kind, &scene, count, chosen->instructions);
    for (size_t round = 0; round < ROUNDS; round++)
        for (int kind = 0; kind < TRIAL_KIND_COUNT; kind++)
            for (size_t run = 0; trials[kind] && run < 2 * runs; run++)
                samples[kind][round * runs + run % runs] = trial_run(trials[kind]);
    result measured = {{0}, {0}, 0};
    for (int kind = 0; kind < TRIAL_KIND_COUNT; kind++) {
        if (!trials[kind])
            continue;
        measured.ns[kind] = host_quantile(samples[kind], ROUNDS * runs, 0.5);
        measured.bytes[kind] = trial_memory(trials[kind]);
        trial_destroy(trials[kind]);
    }
    measured.radix = fmin(measured.ns[TRIAL_RADIX], measured.ns[TRIAL_RADIX_PREFETCH]);
    return measured;
}

static void print_table(const options *chosen, size_t count) {
    const result both[] = {measure(chosen, count, false), measure(chosen, count, true)};
    printf("\n%zu draws of %u pipelines, %u materials and %u meshes; %s\n", count,
           chosen->scene.pipelines, chosen->scene.materials, chosen->scene.meshes,
           instruction_names[chosen->instructions]);
    printf("%-30s %8s %7s %8s %7s %7s\n", "ns a draw, and R over it", "uniform", "", "Zipf", "",
           "bytes");
    for (int kind = 0; kind < TRIAL_KIND_COUNT; kind++) {
        if (!is_wanted(chosen, kind))
            continue;
        printf("%-30s", trial_names[kind]);
        for (int i = 0; i < 2; i++)
            printf(" %8.2f %6.2fx", both[i].ns[kind], both[i].radix / both[i].ns[kind]);
        if (kind >= TRIAL_FRAME)
            printf(" %7.1f", both[0].bytes[kind]);
        printf("\n");
    }
}

/* The members of a JSON object. Each speed-up is the worse of the two distributions. */
static void print_members(const options *chosen, const char *indent) {
    static const struct {
        const char *name;
        trial_kind kind;
    } rows[] = {{"sort", TRIAL_SORT},
                {"frame", TRIAL_FRAME},
                {"retained", TRIAL_RETAINED},
                {"vqsort", TRIAL_VQSORT}};
    const result uniform = measure(chosen, chosen->count, false);
    const result zipf = measure(chosen, chosen->count, true);
    for (size_t i = 0; i < HOST_COUNT(rows); i++) {
        const double a = uniform.ns[rows[i].kind], b = zipf.ns[rows[i].kind];
        printf("%s\"%s_vs_radix\": %.3f,\n", indent, rows[i].name,
               fmin(uniform.radix / a, zipf.radix / b));
        printf("%s\"%s_ns\": {\"uniform\": %.3f, \"zipf\": %.3f},\n", indent, rows[i].name, a, b);
    }
    printf("%s\"radix_ns\": {\"uniform\": %.3f, \"zipf\": %.3f},\n", indent, uniform.radix,
           zipf.radix);
    printf("%s\"bytes_per_draw\": {\"frame\": %.1f, \"retained\": %.1f},\n", indent,
           uniform.bytes[TRIAL_FRAME], uniform.bytes[TRIAL_RETAINED]);
    printf("%s\"pipelines\": %u, \"materials\": %u, \"meshes\": %u", indent,
           chosen->scene.pipelines, chosen->scene.materials, chosen->scene.meshes);
}

static void print_json(options chosen) {
    chosen.only = NULL;
    printf("{\n  \"draws\": %zu,\n  \"instructions\": \"%s\",\n", chosen.count,
           instruction_names[chosen.instructions]);
    print_members(&chosen, "  ");
    printf(",\n  \"many_batches\": {\n");
    chosen.scene = (scene_desc){256, 256, 256, false, 0};
    print_members(&chosen, "    ");
    printf("\n  }\n}\n");
}

static bool parse_instructions(const char *name, kiln_instructions *instructions) {
    for (uint32_t i = 0; i < HOST_COUNT(instruction_names); i++)
        if (strcmp(name, instruction_names[i]) == 0) {
            *instructions = (kiln_instructions)i;
            return true;
        }
    return false;
}

static bool parse_value(const char *flag, const char *value, options *chosen) {
    if (strcmp(flag, "--instructions") == 0)
        return parse_instructions(value, &chosen->instructions);
    if (strcmp(flag, "--only") == 0)
        return (chosen->only = value) != NULL;
    return scene_parse_option(flag, value, &chosen->scene, &chosen->count);
}

int main(int argc, char **argv) {
    options chosen = {.count = 200000, .scene = {64, 32, 256, false, 0}};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--json") == 0) {
            chosen.json = true;
        } else if (strcmp(argv[i], "--sizes") == 0) {
            chosen.sizes = true;
        } else if (i + 1 < argc && parse_value(argv[i], argv[i + 1], &chosen)) {
            i++;
        } else {
            fprintf(stderr, "usage: bench-draw [--json | --sizes | --only ROW] " SCENE_USAGE "\n"
                            "                  [--instructions portable|avx2|avx512]\n");
            return 2;
        }
    }
    chosen.instructions = kiln_instructions_choose(chosen.instructions);
    if (chosen.json) {
        print_json(chosen);
        return 0;
    }
    static const size_t sizes[] = {100, 1000, 10000, 2000000};
    print_table(&chosen, chosen.count);
    for (size_t i = 0; chosen.sizes && i < HOST_COUNT(sizes); i++)
        print_table(&chosen, sizes[i]);
    return 0;
}
