/* The preprocessor. A variant's text, or its failure, is the same when all variants are expanded
 * together as when it is the only one and the files are saved as on Windows. */
#include "support/text.h"

#include "build/base/files.h"
#include "build/expand/expand.h"

#define FEATURES "{A: , B: , C: {requires: A}, N: {values: [0, 2, -1]}, Q: {values: [LOW, HIGH]}}"

static const struct variant {
    const char *features, *rule;
} variants[] = {{"", "!A && !B && !C && N == 0 && Q == LOW"},
                {"A C N=2", "A && !B && C && N == 2 && Q == LOW"},
                {"B N=-1 Q=HIGH", "!A && B && !C && N == -1 && Q == HIGH"}};

typedef struct trial {
    const uint8_t *data;
    size_t size;
    const struct variant *variant;
    bool wgsl, external;
} trial;

typedef struct outcome {
    kiln_buffer text; /* empty if the variant failed */
    bool comparable;
} outcome;

static bool builtin(void *user, const kiln_expand_desc *desc, const char *version, const char *name,
                    uint32_t *value) {
    (void)user;
    (void)desc;
    *value = (uint32_t)strlen(version);
    return !strcmp(name, "VULKAN") || !strcmp(name, "__VERSION__");
}

static kiln_manifest *open_manifest(const trial *self, bool alone) {
    const char *path =
        fuzz_write_shader(self->wgsl ? "s.wgsl" : "s.frag", self->data, self->size, alone);
    kiln_buffer text = {0};
    kiln_print(&text,
               "{include: [.], defines: {D: 3}, compiler: %s, shaders: {s: {features: " FEATURES
               ", stages: {fragment: %s}, rules: ['%s']}}}",
               self->external ? "dxc" : "builtin", strrchr(path, '/') + 1,
               alone ? self->variant->rule : "1");
    kiln_manifest *manifest = kiln_manifest_load(path, &text, NULL, NULL);
    FUZZ_REQUIRE(manifest);
    free(text.items);
    return manifest;
}

static outcome expand(const trial *self, bool alone) {
    kiln_manifest *manifest = open_manifest(self, alone);
    kiln_recipe *recipe = manifest->recipes;
    kiln_diagram *diagram = &recipe->space.diagram;
    kiln_sources sources;
    kiln_sources_init(&sources, &manifest->symbols);
    kiln_problems problems = {.recipe = recipe, .wanted = recipe->space.reachable};
    kiln_texts texts;
    kiln_expand(&(kiln_expand_desc){.manifest = manifest,
                                    .stage = recipe->stages,
                                    .target = self->wgsl ? KILN_TARGET_WEBGPU : KILN_TARGET_VULKAN,
                                    .sources = &sources,
                                    .problems = &problems,
                                    .builtin = builtin},
                &texts);
    atomic_llong room = KILN_DEFAULT_MAX_TEXTS;
    FUZZ_REQUIRE(kiln_texts_divide(&texts, diagram, problems.wanted, &room));
    kiln_error error = {0};
    kiln_problems_report(&(kiln_problems *){&problems}, 1, "", &(kiln_reporter){0}, &error);
    FUZZ_REQUIRE(!error.code == (texts.failed == KILN_NEVER));

    kiln_node variant;
    FUZZ_REQUIRE(kiln_space_variant(recipe, self->variant->features, &variant, &error));
    const uint32_t text = kiln_node_sample(diagram, texts.text_of, variant);
    FUZZ_REQUIRE(!text == kiln_node_meets(diagram, variant, texts.failed));
    /* Limits count the work of all variants together. */
    outcome result = {.comparable = !texts.unsure};
    for (size_t i = 0; i < problems.list.count; i++)
        result.comparable &= !strstr(problems.list.items[i].diagnostic.message, "limit");
    if (text)
        kiln_texts_write(&texts, text - 1, &result.text);
    kiln_texts_free(&texts);
    kiln_problems_free(&problems);
    kiln_sources_free(&sources);
    kiln_manifest_close(manifest);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const bool wgsl = fuzz_mentions(data, size, "fn ");
    const trial self = {data, size, &variants[size % KILN_COUNT_OF(variants)], wgsl,
                        !wgsl && fuzz_mentions(data, size, "float4")};
    fuzz_confine(true);
    outcome together = expand(&self, false), alone = expand(&self, true);
    fuzz_confine(false);
    /* Two things hold for a whole stage once any variant has them: a value's name that the code
     * declares, and a #version under which no backslash continues a comment. */
    const bool shared = fuzz_mentions(data, size, "LOW") || fuzz_mentions(data, size, "HIGH") ||
                        fuzz_mentions(data, size, "\\\n") || fuzz_mentions(data, size, "\\\r");
    if (together.comparable && alone.comparable && !shared)
        FUZZ_REQUIRE(!strcmp(kiln_text(&together.text), kiln_text(&alone.text)));
    free(together.text.items);
    free(alone.text.items);
    return 0;
}
