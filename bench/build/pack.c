/* usage: bench-pack MANIFEST PACK CACHE
 *
 * Times the C API on a built pack, and prints JSON. Each figure is the median of several rounds. */
#include <shaderkiln/build.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    ROUNDS = 9,
    LOOKUPS = 1000000,
    MAX_VARIANTS = 1 << 20
};

typedef struct bench {
    kiln_pack_desc desc;
    kiln_pack *pack;
    kiln_decoder *decoder;
    kiln_variant *variants;
    size_t count;
    kiln_builder *builder;
    const char *manifest;
    kiln_error error;
} bench;

static void check(const bench *self, bool good) {
    if (good)
        return;
    fprintf(stderr, "bench-pack: %s\n", self->error.message);
    exit(1);
}

static double now(void) {
    struct timespec time;
    timespec_get(&time, TIME_UTC);
    return (double)(time.tv_sec % 100000) * 1e9 + (double)time.tv_nsec;
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* `round` returns how many operations it did. */
static double nanoseconds_each(bench *self, size_t (*round)(bench *)) {
    double times[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        const double start = now();
        const size_t done = round(self);
        times[i] = (now() - start) / (double)done;
    }
    qsort(times, ROUNDS, sizeof *times, compare);
    return times[ROUNDS / 2];
}

static bool add_variant(void *user, const kiln_shader *shader, const char *features) {
    bench *self = user;
    check(self, kiln_variant_parse(self->pack, shader->name, features,
                                   &self->variants[self->count++], &self->error));
    return self->count < MAX_VARIANTS;
}

static kiln_program look_up(bench *self, size_t index) {
    kiln_program program;
    check(self, kiln_pack_lookup(self->pack, &self->variants[index], KILN_TARGET_VULKAN, &program,
                                 &self->error));
    return program;
}

/* In random order, each choice waiting for the result before it, so this is latency. */
static size_t lookups(bench *self) {
    uint32_t state = 1;
    for (size_t i = 0; i < LOOKUPS; i++) {
        const kiln_program program = look_up(self, (size_t)(state * (uint64_t)self->count >> 32));
        state =
            (state + program.stages[program.stage_count - 1].module + (uint32_t)i) * 2654435761u;
    }
    return LOOKUPS;
}

static size_t decodes(bench *self) {
    const uint32_t count = kiln_pack_describe(self->pack).module_count;
    for (uint32_t i = 0; i < count; i++)
        check(self, kiln_decoder_code(self->decoder, (uint32_t)(i * UINT64_C(1000003) % count),
                                      &(kiln_module){0}, &self->error));
    return count;
}

static size_t opens(bench *self) {
    kiln_pack *pack = kiln_pack_open(&self->desc, &self->error);
    check(self, pack != NULL);
    kiln_pack_close(pack);
    return 1;
}

static size_t requests(bench *self) {
    const kiln_variant *variant = &self->variants[self->count / 2];
    char features[4096];
    kiln_bytes pack;
    kiln_variant_format(self->pack, variant, features, sizeof features);
    check(self, kiln_build_variant(self->builder, &(kiln_build_desc){.manifest = self->manifest},
                                   kiln_pack_shader(self->pack, variant->shader)->name, features,
                                   &pack, NULL, &self->error));
    kiln_bytes_free(&pack);
    return 1;
}

static size_t raw_bytes(bench *self) {
    size_t total = 0;
    for (size_t i = 0; i < self->count; i++) {
        const kiln_program program = look_up(self, i);
        for (uint32_t stage = 0; stage < program.stage_count; stage++) {
            kiln_module code;
            check(self, kiln_decoder_code(self->decoder, program.stages[stage].module, &code,
                                          &self->error));
            total += code.size;
        }
    }
    return total;
}

int main(int count, char **arguments) {
    if (count != 4) {
        fputs("usage: bench-pack MANIFEST PACK CACHE\n", stderr);
        return 2;
    }
    static kiln_variant variants[MAX_VARIANTS];
    bench self = {.variants = variants, .manifest = arguments[1]};
    kiln_bytes bytes;
    kiln_manifest *manifest = kiln_manifest_open(self.manifest, NULL, &self.error);
    check(&self, manifest && kiln_bytes_read(arguments[2], &bytes, &self.error));
    self.desc = (kiln_pack_desc){.data = bytes.data, .size = bytes.size};
    check(&self, (self.pack = kiln_pack_open(&self.desc, &self.error)) &&
                     (self.decoder = kiln_decoder_create(self.pack, &self.error)) &&
                     (self.builder = kiln_builder_create(
                          &(kiln_builder_desc){.cache = arguments[3]}, &self.error)));
    for (uint32_t i = 0; kiln_manifest_shader(manifest, i); i++)
        if (!kiln_manifest_list(manifest, i, add_variant, &self))
            break;

    const kiln_pack_info info = kiln_pack_describe(self.pack);
    printf("{\"raw_bytes\": %zu, \"module_bytes\": %.0f", raw_bytes(&self),
           (double)info.module_bytes / info.module_count);
    printf(", \"open_us\": %.1f", nanoseconds_each(&self, opens) / 1e3);
    printf(", \"lookup_ns\": %.1f", nanoseconds_each(&self, lookups));
    printf(", \"decode_us\": %.2f", nanoseconds_each(&self, decodes) / 1e3);
    printf(", \"request_ms\": %.2f}\n", nanoseconds_each(&self, requests) / 1e6);
    kiln_builder_destroy(self.builder);
    kiln_decoder_destroy(self.decoder);
    kiln_pack_close(self.pack);
    kiln_bytes_free(&bytes);
    kiln_manifest_close(manifest);
    return 0;
}
