/* Variants to and from text. */
#include "pack/variant.h"

#include "core/error.h"
#include "core/suggest.h"
#include "pack/pack.h"

#include <string.h>

#define SEPARATORS " \t\r\n,"

enum {
    NEIGHBOURS = 64 /* on each side of an unknown shader's place, that it may have been meant for */
};

bool kiln_shader_find(const kiln_shader *shaders, uint32_t count, const char *name, uint32_t *index,
                      kiln_error *error) {
    if (!name)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "no shader was named");
    uint32_t low = 0;
    for (uint32_t high = count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        const int order = strcmp(name, shaders[middle].name);
        if (order == 0) {
            *index = middle;
            return true;
        }
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    kiln_suggestion suggestion = {.wanted = name};
    for (uint32_t i = low > NEIGHBOURS ? low - NEIGHBOURS : 0; i < count && i < low + NEIGHBOURS;
         i++)
        kiln_suggestion_offer(&suggestion, shaders[i].name);
    kiln_error_set(error, KILN_ERROR_NOT_FOUND, "unknown shader '%s'", name);
    kiln_suggestion_append(&suggestion, error);
    return false;
}

static const kiln_feature *find_feature(const kiln_shader *shader, kiln_name_index names,
                                        const char *name, kiln_error *error) {
    const kiln_feature *feature = kiln_name_index_feature(shader, names, name);
    if (feature)
        return feature;
    kiln_suggestion suggestion = {.wanted = name};
    for (uint32_t i = 0; i < shader->feature_count; i++)
        kiln_suggestion_offer(&suggestion, shader->features[i].name);
    kiln_error_set(error, KILN_ERROR_NOT_FOUND, "'%s' has no feature '%s'", shader->name, name);
    kiln_suggestion_append(&suggestion, error);
    return NULL;
}

static bool set_feature(const kiln_shader *shader, kiln_name_index names, const char *name,
                        const char *value, uint32_t *bits, kiln_error *error) {
    static const char *const off_on[] = {"0", "1"};
    const kiln_feature *feature = find_feature(shader, names, name, error);
    if (!feature)
        return false;
    if (!value && feature->values)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "feature '%s' needs a value, as in %s=%s",
                         name, name, feature->values[0]);
    uint32_t index = 1;
    if (value && !kiln_name_index_value(shader, names, feature, value, &index) &&
        !kiln_find_name(feature->values ? feature->values : off_on, feature->value_count, value,
                        "value", &index, error)) {
        kiln_error_append(error, " (feature '%s' of '%s')", name, shader->name);
        return false;
    }
    kiln_feature_put(feature, bits, index);
    return true;
}

bool kiln_shader_parse(const kiln_shader *shader, kiln_name_index names, const char *features,
                       uint32_t *bits, kiln_error *error) {
    for (const char *at = features ? features : ""; *(at += strspn(at, SEPARATORS));) {
        char word[2 * KILN_MAX_NAME + 2];
        const size_t length = strcspn(at, SEPARATORS);
        if (length >= sizeof word)
            return KILN_FAIL(error, KILN_ERROR_NOT_FOUND, "'%s' has no feature '%.64s...'",
                             shader->name, at);
        memcpy(word, at, length);
        word[length] = 0;
        at += length;
        char *value = strchr(word, '=');
        if (value)
            *value++ = 0;
        if (!set_feature(shader, names, word, value, bits, error))
            return false;
    }
    return true;
}

static size_t append(char *text, size_t capacity, size_t length, const char *more) {
    for (; *more; more++, length++)
        if (length + 1 < capacity)
            text[length] = *more;
    return length;
}

size_t kiln_shader_format(const kiln_shader *shader, const uint32_t *bits, char *text,
                          size_t capacity) {
    size_t length = 0;
    for (uint32_t i = 0; shader && i < shader->feature_count; i++) {
        const kiln_feature *feature = &shader->features[i];
        const uint32_t value = kiln_feature_get(feature, bits);
        if (!feature->values && !value)
            continue;
        length = append(text, capacity, length, length ? " " : "");
        length = append(text, capacity, length, feature->name);
        if (feature->values) {
            length = append(text, capacity, length, "=");
            length = append(text, capacity, length,
                            value < feature->value_count ? feature->values[value] : "?");
        }
    }
    if (capacity)
        text[length < capacity ? length : capacity - 1] = 0;
    return length;
}

void kiln_shader_complain(const kiln_shader *shader, const uint32_t *bits, kiln_code code,
                          const char *complaint, kiln_error *error) {
    char features[512];
    const bool cut = kiln_shader_format(shader, bits, features, sizeof features) >= sizeof features;
    kiln_error_set(error, code, "variant [%s%s] of '%s' %s", features, cut ? "..." : "",
                   shader->name, complaint);
}

void kiln_shader_refuse(const kiln_shader *shader, const uint32_t *bits, uint32_t rule,
                        kiln_error *error) {
    kiln_shader_complain(shader, bits, KILN_ERROR_UNREACHABLE, "breaks the rule: ", error);
    kiln_error_append(error, "%s", shader->rules[rule]);
}

bool kiln_shader_check_target(const kiln_shader *shader, kiln_target target, kiln_error *error) {
    if ((unsigned)target >= KILN_TARGET_COUNT)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "%d is not a kiln_target", (int)target);
    return shader->targets >> target & 1 ||
           KILN_FAIL(error, KILN_ERROR_NOT_FOUND, "'%s' is not built for %s", shader->name,
                     kiln_target_name(target));
}

bool kiln_variant_parse(const kiln_pack *pack, const char *shader, const char *features,
                        kiln_variant *variant, kiln_error *error) {
    kiln_variant parsed = {0};
    if (!kiln_shader_find(pack->shaders, pack->info.shader_count, shader, &parsed.shader, error) ||
        !kiln_shader_parse(&pack->shaders[parsed.shader], pack->links[parsed.shader].names,
                           features, parsed.bits, error))
        return false;
    *variant = parsed;
    return true;
}

bool kiln_variant_set(const kiln_pack *pack, kiln_variant *variant, const char *feature,
                      const char *value, kiln_error *error) {
    const kiln_shader *shader = kiln_pack_shader(pack, variant->shader);
    if (!shader)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the variant belongs to another pack");
    return set_feature(shader, pack->links[variant->shader].names, feature, value, variant->bits,
                       error);
}

size_t kiln_variant_format(const kiln_pack *pack, const kiln_variant *variant, char *text,
                           size_t capacity) {
    return kiln_shader_format(kiln_pack_shader(pack, variant->shader), variant->bits, text,
                              capacity);
}

bool kiln_variant_carry(const kiln_pack *from, const kiln_variant *variant, const kiln_pack *to,
                        kiln_variant *carried, kiln_error *error) {
    const kiln_shader *shader = kiln_pack_shader(from, variant->shader);
    kiln_variant made;
    if (!shader)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the variant belongs to another pack");
    if (!kiln_variant_parse(to, shader->name, NULL, &made, error))
        return false;
    for (uint32_t i = 0; i < shader->feature_count; i++) {
        const kiln_feature *feature = &shader->features[i];
        const uint32_t value = kiln_feature_get(feature, variant->bits);
        if (value >= feature->value_count)
            return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "the variant belongs to another pack");
        /* The first value is set too where it can be, since another may have become the first. */
        if (!value && (!feature->values ||
                       !kiln_name_index_feature(&to->shaders[made.shader],
                                                to->links[made.shader].names, feature->name)))
            continue;
        if (!kiln_variant_set(to, &made, feature->name,
                              feature->values ? feature->values[value] : NULL, error))
            return false;
    }
    *carried = made;
    return true;
}
