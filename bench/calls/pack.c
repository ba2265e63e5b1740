#include "calls.h"

#include <stdlib.h>

static void time_variants(const project *self) {
    const kiln_pack *pack = self->pack;
    kiln_variant variant;
    char text[8192];
    TIME_EACH("kiln_variant_parse", self->count,
              MUST(kiln_variant_parse(pack, project_shader(self, i), self->features[i], &variant,
                                      &error)));
    TIME_EACH("kiln_variant_set", self->count, {
        variant = self->items[i].variant;
        const kiln_shader *shader = kiln_pack_shader(pack, variant.shader);
        const kiln_feature *feature = &shader->features[i % shader->feature_count];
        const char *value = feature->values ? feature->values[i % feature->value_count] : NULL;
        MUST(kiln_variant_set(pack, &variant, feature->name, value, &error));
    });
    TIME_EACH("kiln_variant_format", self->count,
              kiln_variant_format(pack, &self->items[i].variant, text, sizeof text));
    kiln_program program;
    TIME_EACH("kiln_pack_lookup", self->count,
              MUST(kiln_pack_lookup(pack, &self->items[i].variant, KILN_TARGET_VULKAN, &program,
                                    &error)));
}

static void time_decoding(const kiln_pack *pack) {
    const kiln_pack_info info = kiln_pack_describe(pack);
    kiln_decoder *decoder;
    kiln_module code;
    kiln_reflection reflection;
    TIME_ALL("kiln_decoder_create, one module, destroy", 1, {
        MUST(decoder = kiln_decoder_create(pack, &error));
        MUST(kiln_decoder_code(decoder, 0, &code, &error));
        kiln_decoder_destroy(decoder);
    });
    MUST(decoder = kiln_decoder_create(pack, &error));
    TIME_EACH("kiln_decoder_code", info.module_count,
              MUST(kiln_decoder_code(decoder, i, &code, &error)));
    TIME_EACH("kiln_decoder_reflection", info.reflection_count,
              MUST(kiln_decoder_reflection(decoder, i, &reflection, &error)));
    kiln_decoder_destroy(decoder);
    TIME_EACH("kiln_pack_module_hash", info.module_count, kiln_pack_module_hash(pack, i));
    TIME_ALL("kiln_pack_verify, a module", info.module_count, MUST(kiln_pack_verify(pack, &error)));

    bool *used = host_allocate(info.reflection_count, sizeof *used);
    TIME_EACH("kiln_pack_mark_reflections", info.shader_count,
              MUST(kiln_pack_mark_reflections(pack, i, KILN_STAGE_FRAGMENT, used, &error)));
    free(used);
}

void time_pack(const project *self) {
    TIME_ALL("kiln_pack_open, close", 1, {
        kiln_pack *pack;
        MUST(pack = kiln_pack_open(&self->bytes, &error));
        kiln_pack_close(pack);
    });
    TIME_ALL("kiln_pack_layout", 1, kiln_pack_layout(self->pack));
    time_variants(self);
    time_decoding(self->pack);
}
