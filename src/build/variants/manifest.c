/* Opening a manifest, and the questions that need no shader source. */
#include "build/variants/manifest.h"

#include "build/base/files.h"
#include "build/report.h"
#include "pack/variant.h"

void kiln_manifest_report(kiln_manifest *manifest, kiln_severity severity, kiln_place place,
                          const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *message = kiln_arena_vprint(&manifest->arena, format, arguments);
    va_end(arguments);
    const kiln_diagnostic diagnostic = {severity,     manifest->path, place.line,
                                        place.column, message,        ""};
    kiln_report(&manifest->reporter, &diagnostic, KILN_ERROR_MANIFEST, &manifest->error);
}

bool kiln_manifest_read(const char *path, kiln_buffer *text, kiln_error *error) {
    if (!path)
        return KILN_FAIL(error, KILN_ERROR_ARGUMENT, "no manifest was named");
    const int result = kiln_file_read(path, KILN_MAX_MANIFEST_SIZE, text);
    return !result || KILN_FAIL(error, KILN_ERROR_MANIFEST, "cannot read the manifest %s: %s", path,
                                result == UV_EFBIG ? "it is over 16 MiB" : uv_strerror(result));
}

kiln_manifest *kiln_manifest_load(const char *path, const kiln_buffer *text,
                                  const kiln_reporter *reporter, kiln_error *error) {
    kiln_manifest *manifest = kiln_new(1, sizeof *manifest);
    manifest->path = kiln_arena_string(&manifest->arena, path);
    manifest->reporter = reporter ? *reporter : (kiln_reporter){0};
    kiln_symbols_init(&manifest->symbols);
    bool good = kiln_manifest_parse(manifest, text);
    manifest->shaders = kiln_arena_new(&manifest->arena, manifest->count, sizeof(kiln_shader));
    for (uint32_t i = 0; good && i < manifest->count; i++) {
        good = kiln_space_solve(manifest, &manifest->recipes[i]);
        manifest->shaders[i] = manifest->recipes[i].shader;
    }
    if (good)
        return manifest;
    if (error)
        *error = manifest->error;
    kiln_manifest_close(manifest);
    return NULL;
}

kiln_manifest *kiln_manifest_open(const char *path, const kiln_reporter *reporter,
                                  kiln_error *error) {
    kiln_buffer text = {0};
    kiln_manifest *manifest = kiln_manifest_read(path, &text, error)
                                  ? kiln_manifest_load(path, &text, reporter, error)
                                  : NULL;
    free(text.items);
    return manifest;
}

void kiln_manifest_close(kiln_manifest *manifest) {
    if (!manifest)
        return;
    for (uint32_t i = 0; i < manifest->count; i++)
        kiln_space_free(&manifest->recipes[i].space);
    kiln_symbols_free(&manifest->symbols);
    kiln_arena_free(&manifest->arena);
    free(manifest);
}

const kiln_shader *kiln_manifest_shader(const kiln_manifest *manifest, uint32_t index) {
    return index < manifest->count ? &manifest->shaders[index] : NULL;
}

const char *kiln_manifest_naive_count(const kiln_manifest *manifest, uint32_t index) {
    return index < manifest->count ? manifest->recipes[index].space.naive_count : NULL;
}

bool kiln_manifest_find(const kiln_manifest *manifest, const char *shader, uint32_t *index,
                        kiln_error *error) {
    return kiln_shader_find(manifest->shaders, manifest->count, shader, index, error);
}

typedef struct lister {
    const kiln_recipe *recipe;
    kiln_variant_visitor *visit;
    void *user;
    uint32_t *bits;
    kiln_buffer text;
} lister;

static bool list_from(lister *self, kiln_node node, uint32_t level) {
    const kiln_shader *shader = &self->recipe->shader;
    const kiln_space *space = &self->recipe->space;
    if (node == KILN_NEVER)
        return true;
    if (level == shader->feature_count) {
        for (size_t length;
             (length = kiln_shader_format(shader, self->bits, self->text.items,
                                          self->text.capacity)) >= self->text.capacity;)
            KILN_ROOM(self->text, length + 1);
        return self->visit(self->user, shader, self->text.items);
    }
    const kiln_feature *feature = &shader->features[space->feature_at[level]];
    for (uint32_t value = 0; value < feature->value_count; value++) {
        kiln_feature_put(feature, self->bits, value);
        if (!list_from(self, kiln_node_child(&space->diagram, node, level, value), level + 1))
            return false;
    }
    return true;
}

bool kiln_manifest_list(const kiln_manifest *manifest, uint32_t index, kiln_variant_visitor *visit,
                        void *user) {
    if (index >= manifest->count)
        return true;
    const kiln_recipe *recipe = &manifest->recipes[index];
    lister self = {recipe, visit, user, kiln_new(recipe->space.key_bits / 32 + 1, 4), {0}};
    const bool finished = list_from(&self, recipe->space.reachable, 0);
    free(self.bits);
    free(self.text.items);
    return finished;
}
