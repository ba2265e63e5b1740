/* Manifests and their rules. A manifest opens or says where it is wrong, and the variants that are
 * counted are those that are listed, and those that satisfy each rule taken alone. */
#include "support/fuzz.h"

#include "build/variants/manifest.h"
#include "pack/variant.h"

enum {
    MOST_TRIED = 512
};

typedef struct tally {
    kiln_recipe *recipe;
    unsigned long listed;
} tally;

static void check_place(void *user, const kiln_diagnostic *diagnostic) {
    (void)user;
    FUZZ_REQUIRE(diagnostic->line && *diagnostic->message);
}

static bool check_listed(void *user, const kiln_shader *shader, const char *features) {
    (void)shader;
    tally *self = user;
    kiln_node variant;
    kiln_error error;
    FUZZ_REQUIRE(kiln_space_variant(self->recipe, features, &variant, &error));
    self->listed++;
    return true;
}

/* Of the variants in `set`, which has fixed the features before this one. */
static unsigned long count_by_trial(kiln_recipe *recipe, uint32_t feature, kiln_node set) {
    kiln_space *space = &recipe->space;
    if (feature == recipe->shader.feature_count) {
        for (uint32_t i = 0; i < recipe->shader.rule_count; i++)
            if (!kiln_node_sample(&space->diagram, space->rules[i], set))
                return 0;
        return 1;
    }
    unsigned long count = 0;
    for (uint32_t value = 0; value < recipe->features[feature].value_count; value++)
        count += count_by_trial(
            recipe, feature + 1,
            kiln_node_and(&space->diagram, set, kiln_space_literal(space, feature, value)));
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    kiln_buffer text = {0};
    kiln_put(&text, data, size);
    kiln_error error = {0};
    kiln_manifest *manifest =
        kiln_manifest_load("shaders.yaml", &text, &(kiln_reporter){check_place, NULL}, &error);
    FUZZ_REQUIRE(!manifest == (error.code == KILN_ERROR_MANIFEST));
    for (uint32_t i = 0; manifest && i < manifest->count; i++) {
        tally found = {.recipe = &manifest->recipes[i]};
        if (strtoul(kiln_manifest_naive_count(manifest, i), NULL, 10) > MOST_TRIED)
            continue;
        kiln_manifest_list(manifest, i, check_listed, &found);
        FUZZ_REQUIRE(found.listed == strtoul(found.recipe->shader.variant_count, NULL, 10));
        FUZZ_REQUIRE(found.listed == count_by_trial(found.recipe, 0, KILN_ALWAYS));
    }
    kiln_manifest_close(manifest);
    free(text.items);
    return 0;
}
