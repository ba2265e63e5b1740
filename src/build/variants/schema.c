/* The manifest's keys: from the YAML tree to recipes. */
#include "build/base/files.h"
#include "build/variants/compiler.h"
#include "pack/variant.h"

enum {
    MAX_SHADERS = 100000
};

/* A shader may repeat any setting of the manifest's. */
enum {
    TARGETS,
    OPTIMIZE,
    AUTO_BIND,
    VULKAN_VERSION,
    GLES_VERSION,
    INCLUDE,
    DEFINES,
    COMPILER,
    SETTING_COUNT,
    SHADERS = SETTING_COUNT,
    STAGES = SETTING_COUNT,
    FEATURES,
    RULES,
    KEEP,
    FALLBACK
};
#define SETTING_KEYS                                                                               \
    "targets", "optimize", "auto_bind", "vulkan_version", "gles_version", "include", "defines",    \
        "compiler"

typedef struct reader {
    kiln_document document;
    kiln_manifest *manifest;
    kiln_arena *arena;
    const char *folder;
    KILN_LIST(kiln_rule) rules;
    kiln_map top_defines; /* by name */
    uint32_t asked_targets, served_targets;
} reader;

static bool read_maybe_empty(reader *self, const yaml_node_t *node, const char *what,
                             const char **text) {
    *text = "";
    return (node->type == YAML_SCALAR_NODE && !node->data.scalar.length) ||
           kiln_document_text(&self->document, node, what, text);
}

static bool check_macro_name(reader *self, const kiln_item *item, const char *what) {
    const kiln_symbol *symbol = kiln_symbol_of(&self->manifest->symbols, item->key);
    bool plain = symbol && symbol->kind == KILN_WORD && symbol->length <= KILN_MAX_NAME;
    for (const char *at = item->key; *at; at++)
        plain &= (unsigned char)*at < 128;
    if (!plain)
        return KILN_REJECT(self->manifest, item->place,
                           "'%s' cannot name a %s: use ASCII letters, digits and '_'", item->key,
                           what);
    return !kiln_is_reserved(symbol) ||
           KILN_REJECT(self->manifest, item->place, "'%s' is reserved, so it cannot name a %s",
                       item->key, what);
}

static bool read_targets(reader *self, const yaml_node_t *node, uint32_t *targets) {
    kiln_items list;
    if (!kiln_document_list(&self->document, node, "'targets'", &list))
        return false;
    if (!list.count)
        return KILN_REJECT(self->manifest, kiln_node_place(node), "'targets' is empty");
    *targets = 0;
    for (const kiln_item *item = list.items; item < list.items + list.count; item++) {
        const char *name;
        kiln_target target;
        kiln_error error;
        if (!kiln_document_text(&self->document, item->value, "a target", &name))
            return false;
        if (!kiln_target_parse(name, &target, &error))
            return KILN_REJECT(self->manifest, item->place, "%s", error.message);
        if (*targets >> target & 1)
            return KILN_REJECT(self->manifest, item->place, "duplicate target '%s'", name);
        *targets |= 1u << target;
    }
    return true;
}

/* The shader's own folders are searched before the manifest's. */
static bool read_includes(reader *self, const yaml_node_t *node, kiln_recipe *recipe) {
    kiln_items list;
    if (!kiln_document_list(&self->document, node, "'include'", &list))
        return false;
    const char **folders =
        kiln_arena_new(self->arena, (size_t)list.count + recipe->include_count, sizeof *folders);
    for (uint32_t i = 0; i < list.count; i++) {
        const char *name;
        if (!kiln_document_text(&self->document, list.items[i].value, "an include folder", &name))
            return false;
        const bool closed = strchr("/\\", name[strlen(name) - 1]);
        folders[i] = kiln_path_join(self->arena, self->folder,
                                    closed ? name : kiln_arena_print(self->arena, "%s/", name));
    }
    for (uint32_t i = 0; i < recipe->include_count; i++)
        folders[list.count + i] = recipe->includes[i];
    recipe->includes = folders;
    recipe->include_count += list.count;
    return true;
}

/* The shader's own defines join the manifest's, and win where they share a name. */
static bool read_defines(reader *self, const yaml_node_t *node, kiln_recipe *recipe) {
    kiln_items pairs;
    if (!kiln_document_pairs(&self->document, node, "'defines'", &pairs))
        return false;
    const uint32_t inherited = recipe->define_count;
    kiln_define *defines =
        kiln_arena_new(self->arena, (size_t)inherited + pairs.count, sizeof *defines);
    for (uint32_t i = 0; i < inherited; i++)
        defines[i] = recipe->defines[i];
    recipe->defines = defines;
    for (const kiln_item *pair = pairs.items; pair < pairs.items + pairs.count; pair++) {
        kiln_define define = {pair->key, "1", pair->place};
        if (!check_macro_name(self, pair, "define"))
            return false;
        if (!kiln_document_is_null(pair->value) &&
            !read_maybe_empty(self, pair->value, "a define", &define.value))
            return false;
        const uint32_t at = kiln_map_get(&self->top_defines, kiln_string_key(define.name));
        defines[at < inherited ? at : recipe->define_count++] = define;
    }
    return true;
}

static bool read_settings(reader *self, const yaml_node_t *const *fields, kiln_recipe *recipe) {
    static const char *const vulkan[] = {"1.0", "1.1", "1.2", "1.3"};
    static const char *const gles[] = {"3.0", "3.1", "3.2"};
    return (!fields[TARGETS] || read_targets(self, fields[TARGETS], &recipe->shader.targets)) &&
           kiln_document_flag(&self->document, fields[OPTIMIZE], "'optimize'", &recipe->optimize) &&
           kiln_document_flag(&self->document, fields[AUTO_BIND], "'auto_bind'",
                              &recipe->auto_bind) &&
           (!fields[VULKAN_VERSION] ||
            kiln_document_choice(&self->document, fields[VULKAN_VERSION], "Vulkan version", vulkan,
                                 KILN_COUNT_OF(vulkan), &recipe->vulkan_minor)) &&
           (!fields[GLES_VERSION] ||
            kiln_document_choice(&self->document, fields[GLES_VERSION], "OpenGL ES version", gles,
                                 KILN_COUNT_OF(gles), &recipe->gles_minor)) &&
           (!fields[COMPILER] ||
            kiln_compiler_read(&self->document, fields[COMPILER], &recipe->compiler)) &&
           read_includes(self, fields[INCLUDE], recipe) &&
           read_defines(self, fields[DEFINES], recipe);
}

static bool read_stage(reader *self, const kiln_item *pair, kiln_stage_source *stage) {
    static const char *const keys[] = {"file", "entry"};
    const yaml_node_t *fields[] = {pair->value, NULL};
    kiln_error error;
    if (!kiln_stage_parse(pair->key, &stage->stage, &error))
        return KILN_REJECT(self->manifest, pair->place, "%s", error.message);
    if (pair->value->type == YAML_MAPPING_NODE &&
        !kiln_document_fields(&self->document, pair->value, "a stage", keys, 2, fields))
        return false;
    if (!fields[0])
        return KILN_REJECT(self->manifest, pair->place, "the stage names no 'file'");
    stage->place = kiln_node_place(fields[0]);
    stage->entry = "";
    if (!kiln_document_text(&self->document, fields[0], "the stage's file", &stage->path) ||
        (fields[1] && !kiln_document_text(&self->document, fields[1], "'entry'", &stage->entry)))
        return false;
    stage->path = kiln_path_join(self->arena, self->folder, stage->path);
    const kiln_symbol *entry = kiln_symbol_of(&self->manifest->symbols, stage->entry);
    return !fields[1] || (entry && entry->kind == KILN_WORD) ||
           KILN_REJECT(self->manifest, kiln_node_place(fields[1]), "'%s' cannot name a function",
                       stage->entry);
}

static int compare_stages(const void *a, const void *b) {
    return KILN_ORDER(((const kiln_stage_source *)a)->stage, ((const kiln_stage_source *)b)->stage);
}

static bool read_stages(reader *self, const yaml_node_t *node, kiln_recipe *recipe) {
    kiln_items pairs;
    if (!kiln_document_pairs(&self->document, node, "'stages'", &pairs))
        return false;
    if (!pairs.count)
        return KILN_REJECT(self->manifest, recipe->place, "'%s' has no 'stages'",
                           recipe->shader.name);
    recipe->stage_count = pairs.count;
    recipe->stages = kiln_arena_new(self->arena, pairs.count, sizeof *recipe->stages);
    for (uint32_t i = 0; i < pairs.count; i++) {
        if (!read_stage(self, &pairs.items[i], &recipe->stages[i]))
            return false;
        recipe->shader.stages |= 1u << recipe->stages[i].stage;
    }
    qsort(recipe->stages, pairs.count, sizeof *recipe->stages, compare_stages);
    return true;
}

static bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    for (; dot && *dot && (*dot | 32) == *extension; dot++)
        extension++;
    return dot && !*dot && !*extension;
}

static bool check_stage(reader *self, const kiln_recipe *recipe, const kiln_stage_source *stage,
                        bool wgsl) {
    if (recipe->compiler)
        return !recipe->auto_bind ||
               KILN_REJECT(self->manifest, recipe->place,
                           "'auto_bind' needs the built-in compiler; turn it off for '%s', and "
                           "give its compiler's own flags as 'arguments'",
                           recipe->shader.name);
    if (has_extension(stage->path, ".hlsl") || has_extension(stage->path, ".slang"))
        return KILN_REJECT(self->manifest, stage->place,
                           "this language needs a 'compiler', such as dxc or slang");
    if (has_extension(stage->path, ".wgsl") != wgsl)
        return KILN_REJECT(self->manifest, stage->place, "'%s' mixes GLSL and WGSL stages",
                           recipe->shader.name);
    return recipe->shader.targets == 1u << KILN_TARGET_VULKAN ||
           stage->stage == KILN_STAGE_VERTEX || stage->stage == KILN_STAGE_FRAGMENT ||
           stage->stage == KILN_STAGE_COMPUTE ||
           KILN_REJECT(self->manifest, stage->place, "a %s stage can be built for vulkan only",
                       kiln_stage_name(stage->stage));
}

/* A manifest that mixes languages lists all its targets at the top, and each shader takes those
 * that its language builds for. */
static bool settle_targets(reader *self, bool own_targets, kiln_recipe *recipe) {
    const bool wgsl = !recipe->compiler && has_extension(recipe->stages[0].path, ".wgsl");
    const uint32_t usual = 1u << (wgsl ? KILN_TARGET_WEBGPU : KILN_TARGET_VULKAN);
    const uint32_t possible = wgsl || recipe->compiler ? usual : usual | 1u << KILN_TARGET_GLES;
    const uint32_t asked = recipe->shader.targets ? recipe->shader.targets : usual;
    recipe->shader.targets = asked & possible;
    if (!recipe->shader.targets || (own_targets && asked & ~possible))
        return KILN_REJECT(self->manifest, recipe->place, "'%s' is %s", recipe->shader.name,
                           recipe->compiler
                               ? "for an external compiler, which builds for vulkan only"
                           : wgsl ? "WGSL, which builds for webgpu only"
                                  : "GLSL, which builds for vulkan and gles only");
    self->asked_targets |= asked;
    self->served_targets |= recipe->shader.targets;
    for (uint32_t i = 0; i < recipe->stage_count; i++)
        if (!check_stage(self, recipe, &recipe->stages[i], wgsl))
            return false;
    return true;
}

static bool read_rules(reader *self, const yaml_node_t *node, const char *what, uint32_t feature) {
    kiln_items list;
    if (!kiln_document_list(&self->document, node, what, &list))
        return false;
    for (const kiln_item *item = list.items; item < list.items + list.count; item++) {
        kiln_rule rule = {NULL, feature, item->place};
        if (!kiln_document_text(&self->document, item->value, "a rule", &rule.expression))
            return false;
        rule.place.column += item->value->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
        KILN_PUSH(self->rules, rule);
    }
    return true;
}

static bool read_values(reader *self, const yaml_node_t *node, kiln_feature *feature) {
    kiln_items list;
    if (!kiln_document_list(&self->document, node, "'values'", &list))
        return false;
    if (!list.count || list.count > KILN_MAX_VALUES)
        return KILN_REJECT(self->manifest, kiln_node_place(node),
                           "'%s' must have from 1 to %d values", feature->name, KILN_MAX_VALUES);
    const char **values = kiln_arena_new(self->arena, list.count, sizeof *values);
    feature->values = values;
    feature->value_count = list.count;
    kiln_map seen = {0};
    bool good = true;
    for (uint32_t i = 0; good && i < list.count; i++) {
        const kiln_item *item = &list.items[i];
        if (!kiln_document_text(&self->document, item->value, "a value", &values[i]))
            good = false;
        else if (strpbrk(values[i], " \t\r\n,") || strlen(values[i]) > KILN_MAX_NAME)
            good = KILN_REJECT(self->manifest, item->place,
                               "'%s' cannot be a value: use one name or number, as in [LOW, HIGH]",
                               values[i]);
        else if (kiln_map_add(&seen, kiln_string_key(values[i]), i) != i)
            good = KILN_REJECT(self->manifest, item->place, "duplicate value '%s' of '%s'",
                               values[i], feature->name);
    }
    kiln_map_free(&seen);
    return good;
}

static bool read_features(reader *self, const yaml_node_t *node, kiln_recipe *recipe) {
    static const char *const keys[] = {"values", "requires"};
    kiln_items pairs;
    if (!kiln_document_pairs(&self->document, node, "'features'", &pairs))
        return false;
    if (pairs.count > KILN_MAX_FEATURES)
        return KILN_REJECT(self->manifest, pairs.items[KILN_MAX_FEATURES].place,
                           "a shader may have at most %d features", KILN_MAX_FEATURES);
    recipe->features = kiln_arena_new(self->arena, pairs.count, sizeof *recipe->features);
    recipe->feature_places = kiln_arena_new(self->arena, pairs.count, sizeof(kiln_place));
    recipe->shader.features = recipe->features;
    recipe->shader.feature_count = pairs.count;
    for (uint32_t i = 0; i < pairs.count; i++) {
        const kiln_item *pair = &pairs.items[i];
        const yaml_node_t *fields[2];
        recipe->features[i] = (kiln_feature){.name = pair->key, .value_count = 2};
        recipe->feature_places[i] = pair->place;
        if (pair->value->type != YAML_MAPPING_NODE && !kiln_document_is_null(pair->value))
            return KILN_REJECT(self->manifest, kiln_node_place(pair->value),
                               "write '%s:' alone for a switch, or '%s: {values: [...]}'",
                               pair->key, pair->key);
        if (!check_macro_name(self, pair, "feature") ||
            !kiln_document_fields(&self->document, pair->value, "a feature", keys, 2, fields) ||
            (fields[0] && !read_values(self, fields[0], &recipe->features[i])) ||
            !read_rules(self, fields[1], "'requires'", i))
            return false;
    }
    return true;
}

static bool read_fallbacks(reader *self, const yaml_node_t *node, kiln_recipe *recipe) {
    kiln_items list;
    if (!kiln_document_list(&self->document, node, "'fallback'", &list))
        return false;
    recipe->fallbacks = kiln_arena_new(self->arena, list.count, sizeof *recipe->fallbacks);
    recipe->fallback_count = list.count;
    for (uint32_t i = 0; i < list.count; i++) {
        recipe->fallbacks[i].place = list.items[i].place;
        if (!read_maybe_empty(self, list.items[i].value, "a fallback", &recipe->fallbacks[i].value))
            return false;
    }
    return true;
}

static bool read_shader(reader *self, const kiln_item *pair, kiln_recipe *recipe) {
    static const char *const keys[] = {SETTING_KEYS, "stages", "features",
                                       "rules",      "keep",   "fallback"};
    const yaml_node_t *fields[KILN_COUNT_OF(keys)];
    recipe->shader.name = pair->key;
    recipe->place = pair->place;
    self->rules.count = 0;
    for (const char *at = pair->key; *at; at++)
        if ((unsigned char)*at < ' ')
            return KILN_REJECT(self->manifest, pair->place, "a shader's name must be one line");
    /* The recipe starts as the manifest's settings, and gets its own copy of these. */
    const size_t inherited = (size_t)recipe->define_count + recipe->include_count;
    if (!kiln_document_spend(&self->document, pair->value, inherited / 4) ||
        !kiln_document_fields(&self->document, pair->value, "a shader", keys, KILN_COUNT_OF(keys),
                              fields) ||
        !read_settings(self, fields, recipe) || !read_stages(self, fields[STAGES], recipe) ||
        !settle_targets(self, fields[TARGETS] != NULL, recipe) ||
        !read_features(self, fields[FEATURES], recipe) ||
        !read_rules(self, fields[RULES], "'rules'", KILN_NONE))
        return false;
    recipe->shader.rule_count = (uint32_t)self->rules.count;
    if (!read_rules(self, fields[KEEP], "'keep'", KILN_NONE) ||
        !read_fallbacks(self, fields[FALLBACK], recipe))
        return false;
    recipe->keep_count = (uint32_t)self->rules.count - recipe->shader.rule_count;
    recipe->rules =
        kiln_arena_copy(self->arena, self->rules.items, self->rules.count * sizeof(kiln_rule));
    return true;
}

static int compare_recipes(const void *a, const void *b) {
    return strcmp(((const kiln_recipe *)a)->shader.name, ((const kiln_recipe *)b)->shader.name);
}

static bool read_root(reader *self) {
    static const char *const keys[] = {SETTING_KEYS, "shaders"};
    const yaml_node_t *fields[KILN_COUNT_OF(keys)];
    kiln_manifest *manifest = self->manifest;
    kiln_recipe defaults = {.optimize = true};
    kiln_items shaders;
    if (!kiln_document_fields(&self->document, yaml_document_get_root_node(&self->document.yaml),
                              "the manifest", keys, KILN_COUNT_OF(keys), fields) ||
        !read_settings(self, fields, &defaults) ||
        !kiln_document_pairs(&self->document, fields[SHADERS], "'shaders'", &shaders))
        return false;
    if (!shaders.count)
        return KILN_REJECT(manifest,
                           fields[SHADERS] ? kiln_node_place(fields[SHADERS]) : (kiln_place){1, 1},
                           "the manifest lists no 'shaders'");
    if (shaders.count > MAX_SHADERS)
        return KILN_REJECT(manifest, shaders.items[MAX_SHADERS].place,
                           "a manifest may have at most %d shaders", MAX_SHADERS);
    for (uint32_t i = 0; i < defaults.define_count; i++)
        kiln_map_add(&self->top_defines, kiln_string_key(defaults.defines[i].name), i);
    manifest->recipes = kiln_arena_new(self->arena, shaders.count, sizeof *manifest->recipes);
    for (; manifest->count < shaders.count; manifest->count++) {
        manifest->recipes[manifest->count] = defaults;
        if (!read_shader(self, &shaders.items[manifest->count],
                         &manifest->recipes[manifest->count]))
            return false;
    }
    for (kiln_target target = 0; target < KILN_TARGET_COUNT; target++)
        if ((self->asked_targets & ~self->served_targets) >> target & 1)
            return KILN_REJECT(manifest, kiln_node_place(fields[TARGETS]),
                               "no shader can be built for %s, which takes %s",
                               kiln_target_name(target),
                               target == KILN_TARGET_WEBGPU ? "WGSL" : "GLSL");
    qsort(manifest->recipes, manifest->count, sizeof *manifest->recipes, compare_recipes);
    return true;
}

bool kiln_manifest_parse(kiln_manifest *manifest, const kiln_buffer *text) {
    reader self = {.document.manifest = manifest,
                   .manifest = manifest,
                   .arena = &manifest->arena,
                   .folder = kiln_path_folder(&manifest->arena, manifest->path)};
    if (!kiln_document_load(&self.document, text))
        return false;
    const bool good = read_root(&self);
    yaml_document_delete(&self.document.yaml);
    free(self.rules.items);
    kiln_map_free(&self.top_defines);
    return good;
}
