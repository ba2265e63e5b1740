/* Finding a shader's features and values by name, in a time that does not grow with their number.
 */
#ifndef KILN_PACK_NAME_INDEX_H
#define KILN_PACK_NAME_INDEX_H

#include <shaderkiln/pack.h>

enum {
    KILN_MAX_FEATURES = 4096,
    KILN_MAX_VALUES = 4096,
    KILN_MAX_NAME = 255 /* of a feature or a value */
};

typedef struct kiln_name_index {
    const uint32_t *slots;
    uint32_t size; /* 0 for a shader with so few names that comparing them all is faster */
} kiln_name_index;

uint32_t kiln_name_index_size(const kiln_shader *shader);
/* `slots` are that many, zeroed, and must last as long as the index. */
kiln_name_index kiln_name_index_make(const kiln_shader *shader, uint32_t *slots);

/* NULL if there is none. */
const kiln_feature *kiln_name_index_feature(const kiln_shader *shader, kiln_name_index index,
                                            const char *name);
/* False if there is none, as for any switch. */
bool kiln_name_index_value(const kiln_shader *shader, kiln_name_index index,
                           const kiln_feature *feature, const char *name, uint32_t *value);

#endif
