/* Single variants for a running program, as packs that stay open. */
#include "build/base/heap.h"
#include "build/base/map.h"

#include <shaderkiln/build.h>

typedef struct supplied {
    kiln_bytes bytes;
    kiln_pack *pack;
} supplied;

struct kiln_on_demand {
    kiln_builder *builder;
    kiln_build_desc desc;
    KILN_LIST(supplied) packs;
    kiln_map by_hash;
};

kiln_on_demand *kiln_on_demand_create(kiln_builder *builder, const kiln_build_desc *desc) {
    kiln_on_demand *self = kiln_new(1, sizeof *self);
    *self = (kiln_on_demand){.builder = builder, .desc = *desc};
    return self;
}

static void release(supplied *made) {
    kiln_pack_close(made->pack);
    kiln_bytes_free(&made->bytes);
}

void kiln_on_demand_destroy(kiln_on_demand *on_demand) {
    if (!on_demand)
        return;
    for (size_t i = 0; i < on_demand->packs.count; i++)
        release(&on_demand->packs.items[i]);
    free(on_demand->packs.items);
    kiln_map_free(&on_demand->by_hash);
    free(on_demand);
}

const kiln_pack *kiln_on_demand_supply(void *on_demand, const char *shader, const char *features,
                                       kiln_error *error) {
    kiln_on_demand *self = on_demand;
    supplied made = {0};
    /* Built every time, since the sources may have changed; the builder's cache makes that cheap.
     */
    if (kiln_build_variant(self->builder, &self->desc, shader, features, &made.bytes, NULL, error))
        made.pack = kiln_pack_open(
            &(kiln_pack_desc){.data = made.bytes.data, .size = made.bytes.size}, error);
    if (!made.pack) {
        release(&made);
        return NULL;
    }
    const uint32_t at = kiln_map_add(
        &self->by_hash, kiln_number_key(kiln_pack_describe(made.pack).hash), self->packs.count);
    if (at == self->packs.count)
        KILN_PUSH(self->packs, made);
    else
        release(&made);
    return self->packs.items[at].pack;
}
