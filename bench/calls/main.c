/* usage: bench-calls project MANIFEST PACK CACHE LOG
 *        bench-calls draws COUNT
 *        bench-calls states COUNT
 *
 * Prints a line for each call: its name, a tab, and the median in ns. */
#include "calls.h"

#include "support/test.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_VARIANTS = 1 << 17
};

static bool add_variant(void *user, const kiln_shader *shader, const char *features) {
    project *self = user;
    uint64_t seed = self->count;
    const uint32_t place = (uint32_t)(test_random(&seed) % (self->count + 1));
    self->items[self->count] = self->items[place];
    self->features[self->count++] = self->features[place];
    self->items[place] =
        (kiln_item){.variant = host_variant(self->pack, shader->name, features), .cost = 1};
    self->features[place] =
        memcpy(host_allocate(strlen(features) + 1, 1), features, strlen(features));
    return self->count < MAX_VARIANTS;
}

static void time_project(char **paths) {
    static kiln_item items[MAX_VARIANTS];
    static char *features[MAX_VARIANTS];
    project self = {.manifest = paths[0],
                    .cache = paths[2],
                    .log_path = paths[3],
                    .items = items,
                    .features = features};
    kiln_bytes bytes;
    kiln_manifest *manifest;
    MUST(kiln_bytes_read(paths[1], &bytes, &error) && kiln_bytes_read(paths[3], &self.log, &error));
    self.bytes = (kiln_pack_desc){.data = bytes.data, .size = bytes.size};
    MUST(self.pack = kiln_pack_open(&self.bytes, &error));
    MUST(manifest = kiln_manifest_open(self.manifest, NULL, &error));
    for (uint32_t i = 0; kiln_manifest_shader(manifest, i); i++)
        if (!kiln_manifest_list(manifest, i, add_variant, &self))
            host_fail("%s has too many variants", self.manifest);
    kiln_manifest_close(manifest);

    time_pack(&self);
    time_warmup(&self);
    time_build(&self);

    for (uint32_t i = 0; i < self.count; i++)
        free(features[i]);
    kiln_pack_close(self.pack);
    kiln_bytes_free(&bytes);
    kiln_bytes_free(&self.log);
}

int main(int count, char **arguments) {
    const uint32_t size = count == 3 ? (uint32_t)strtoul(arguments[2], NULL, 10) : 0;
    if (count == 6 && !strcmp(arguments[1], "project"))
        time_project(arguments + 2);
    else if (size && !strcmp(arguments[1], "draws"))
        time_draws(size);
    else if (size && !strcmp(arguments[1], "states"))
        time_backends(size);
    else
        host_fail("usage: bench-calls project MANIFEST PACK CACHE LOG | draws N | states N");
    return 0;
}
