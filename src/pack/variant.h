/* Variants in terms of a kiln_shader alone, so that packs and manifests read and write them alike.
 */
#ifndef KILN_PACK_VARIANT_H
#define KILN_PACK_VARIANT_H

#include "pack/name_index.h"

static inline uint32_t kiln_feature_width(const kiln_feature *feature) {
    uint32_t width = 0;
    while ((feature->value_count - 1) >> width)
        width++;
    return width;
}

static inline uint32_t kiln_feature_get(const kiln_feature *feature, const uint32_t *bits) {
    return bits[feature->first_bit / 32] >> feature->first_bit % 32 &
           ((1u << kiln_feature_width(feature)) - 1);
}

static inline void kiln_feature_put(const kiln_feature *feature, uint32_t *bits, uint32_t value) {
    bits[feature->first_bit / 32] ^= (kiln_feature_get(feature, bits) ^ value)
                                     << feature->first_bit % 32;
}

/* `shaders` are in order of name. */
bool kiln_shader_find(const kiln_shader *shaders, uint32_t count, const char *name, uint32_t *index,
                      kiln_error *error);

/* As kiln_variant_parse and kiln_variant_format. `bits` start zeroed. */
bool kiln_shader_parse(const kiln_shader *shader, kiln_name_index names, const char *features,
                       uint32_t *bits, kiln_error *error);
size_t kiln_shader_format(const kiln_shader *shader, const uint32_t *bits, char *text,
                          size_t capacity);

/* Sets the error "variant [...] of 'shader' <complaint>". */
void kiln_shader_complain(const kiln_shader *shader, const uint32_t *bits, kiln_code code,
                          const char *complaint, kiln_error *error);
void kiln_shader_refuse(const kiln_shader *shader, const uint32_t *bits, uint32_t rule,
                        kiln_error *error);

/* Fails unless the shader has the target. */
bool kiln_shader_check_target(const kiln_shader *shader, kiln_target target, kiln_error *error);

#endif
