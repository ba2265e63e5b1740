/* count, list and expand. */
#include "cli.h"

/* Opens the manifest, and gives the range of shaders that --shader leaves. */
static kiln_manifest *open_shaders(call *self, uint32_t *first, uint32_t *end) {
    kiln_manifest *manifest = kiln_manifest_open(self->subject, &self->reporter, &self->error);
    const char *name = self->options[OPTION_SHADER];
    *first = *end = 0;
    if (manifest && name && !kiln_manifest_find(manifest, name, first, &self->error)) {
        kiln_manifest_close(manifest);
        return NULL;
    }
    while (manifest && kiln_manifest_shader(manifest, *end) && (!name || *end <= *first))
        ++*end;
    return manifest;
}

bool run_count(call *self) {
    uint32_t first, end;
    kiln_manifest *manifest = open_shaders(self, &first, &end);
    if (!manifest)
        return false;
    const bool json = self->options[OPTION_JSON];
    fputs(json ? "{\"shaders\": {" : "", stdout);
    for (uint32_t i = first; i < end; i++) {
        const kiln_shader *shader = kiln_manifest_shader(manifest, i);
        const char *naive = kiln_manifest_naive_count(manifest, i);
        if (json) {
            fputs(i > first ? ", " : "", stdout);
            print_json_string(shader->name);
            printf(": {\"naive\": %s, \"reachable\": %s}", naive, shader->variant_count);
        } else {
            printf("%s: %s naive, %s reachable\n", shader->name, naive, shader->variant_count);
        }
    }
    fputs(json ? "}}\n" : "", stdout);
    kiln_manifest_close(manifest);
    return true;
}

static bool print_variant(void *user, const kiln_shader *shader, const char *features) {
    (void)user;
    return printf("%s%s%s\n", shader->name, *features ? " " : "", features) >= 0;
}

bool run_list(call *self) {
    uint32_t first, end;
    kiln_manifest *manifest = open_shaders(self, &first, &end);
    if (!manifest)
        return false;
    while (first < end && kiln_manifest_list(manifest, first, print_variant, NULL))
        first++;
    kiln_manifest_close(manifest);
    return true;
}

bool run_expand(call *self) {
    uint32_t first, end;
    kiln_manifest *manifest = open_shaders(self, &first, &end);
    kiln_stage stage;
    kiln_target target;
    kiln_bytes text = {0};
    const bool done =
        manifest &&
        read_stage_and_target(self, kiln_manifest_shader(manifest, first), &stage, &target) &&
        kiln_manifest_expand(manifest, self->options[OPTION_SHADER], self->options[OPTION_DEFINE],
                             stage, target, &text, &self->error) &&
        write_output(self, text.data, text.size);
    kiln_bytes_free(&text);
    kiln_manifest_close(manifest);
    return done;
}
