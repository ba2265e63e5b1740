#include "build/kept.h"

#include "build/builder.h"

enum {
    MAX_USES = 1000 /* since each leaves a little behind in the manifest's diagrams and symbols */
};

static kiln_kept exchange(kiln_builder *builder, kiln_kept fresh) {
    uv_mutex_lock(&builder->lock);
    const kiln_kept old = builder->kept;
    builder->kept = fresh;
    uv_mutex_unlock(&builder->lock);
    return old;
}

kiln_kept kiln_kept_take(kiln_builder *builder, const char *path, kiln_digest text) {
    kiln_kept kept = exchange(builder, (kiln_kept){0});
    if (kept.manifest && kiln_digest_equal(kept.text, text) && !strcmp(kept.manifest->path, path) &&
        ++kept.uses < MAX_USES)
        return kept;
    kiln_kept_free(&kept);
    return (kiln_kept){.text = text};
}

void kiln_kept_leave(kiln_builder *builder, kiln_kept kept) {
    kiln_kept old = exchange(builder, kept);
    kiln_kept_free(&old);
}

void kiln_kept_free(kiln_kept *kept) {
    kiln_manifest_close(kept->manifest);
    free(kept->said.items);
}
