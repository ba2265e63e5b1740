/* From shader files to a manifest: which of them make up a shader, and what it may be built with.
 */
#include "build/base/files.h"
#include "build/tools/scan.h"

typedef enum language {
    GLSL,
    WGSL,
    HLSL,
    SLANG
} language;

typedef struct stage_file {
    const kiln_source *source; /* NULL where the shader has no such stage */
    const char *entry;
} stage_file;

typedef struct shader {
    const char *folder, *stem;
    language language;
    stage_file stages[KILN_STAGE_COUNT];
    kiln_scan scan;
} shader;

typedef struct drafter {
    kiln_draft draft;
    kiln_symbols symbols;
    kiln_sources sources;
    kiln_strings folders;
    KILN_LIST(shader) shaders;
    KILN_LIST(const kiln_source *) strays; /* files of no stage */
    kiln_map shader_index, folder_index, included;
} drafter;

/* By kiln_stage: how file names spell it. */
static const char *const stage_words[KILN_STAGE_COUNT] = {" vert vertex vs vsh ",
                                                          " tesc hs ",
                                                          " tese ds ",
                                                          " geom geometry gs gsh ",
                                                          " task as ",
                                                          " mesh ms ",
                                                          " frag fragment pixel fs ps fsh ",
                                                          " comp compute cs csh ",
                                                          " rgen ",
                                                          " rint ",
                                                          " rahit ",
                                                          " rchit ",
                                                          " rmiss ",
                                                          " rcall "};

static kiln_dialect dialect_of(language kind) {
    return kind == WGSL ? KILN_WGSL : KILN_GLSL;
}

/* Takes the last word off a name if it is one of `words`, in any case. */
static bool take_word(char *name, const char *separators, const char *words) {
    size_t start = strlen(name);
    while (start && !strchr(separators, name[start - 1]))
        start--;
    const size_t length = strlen(name + start);
    for (const char *at = words; length && at[1]; at = strchr(at + 1, ' '))
        if (!strncasecmp(at + 1, name + start, length) && at[length + 1] == ' ') {
            name[start - (start > 0)] = 0;
            return true;
        }
    return false;
}

static void add_stage(drafter *self, const shader *like, kiln_stage stage, stage_file file) {
    const bool draws = stage <= KILN_STAGE_FRAGMENT;
    /* A second file or entry point for one stage starts another shader. */
    for (uint64_t turn = 0;; turn++) {
        const kiln_digest parts[] = {kiln_string_key(like->folder),
                                     kiln_string_key(like->stem),
                                     {like->language, draws                         ? 0
                                                      : stage == KILN_STAGE_COMPUTE ? 1
                                                                                    : 2},
                                     {turn, 0}};
        const uint32_t at = kiln_map_add(&self->shader_index, kiln_hash128(parts, sizeof parts),
                                         self->shaders.count);
        if (at == self->shaders.count)
            KILN_PUSH(self->shaders, *like);
        stage_file *slot = &self->shaders.items[at].stages[stage];
        if (!slot->source || (slot->source == file.source && slot->entry == file.entry)) {
            *slot = file;
            return;
        }
    }
}

static bool add_wgsl_entries(drafter *self, const shader *like, const kiln_source *source) {
    const kiln_tokens *tokens = &source->lexed[KILN_WGSL].tokens;
    kiln_stage stage = KILN_STAGE_COUNT;
    bool found = false;
    for (size_t i = 0; i + 1 < tokens->count; i++) {
        const kiln_symbol *symbol = tokens->items[i].symbol, *next = tokens->items[i + 1].symbol;
        if (kiln_is(symbol, "@") && kiln_is_among(next, " vertex fragment compute ")) {
            kiln_stage_parse(next->text, &stage, NULL);
        } else if (kiln_is(symbol, "fn") && stage != KILN_STAGE_COUNT) {
            add_stage(self, like, stage, (stage_file){source, next->text});
            stage = KILN_STAGE_COUNT;
            found = true;
        }
    }
    return found;
}

static void add_file(drafter *self, const char *path) {
    kiln_arena *arena = &self->draft.arena;
    shader like = {.folder = kiln_path_folder(arena, path)};
    const char *file = path + strlen(like.folder);
    char *stem = kiln_arena_copy(arena, file, strlen(file));
    like.stem = stem;
    like.language = take_word(stem, ".", " wgsl ")    ? WGSL
                    : take_word(stem, ".", " hlsl ")  ? HLSL
                    : take_word(stem, ".", " slang ") ? SLANG
                                                      : GLSL;
    const bool worded = like.language != GLSL || take_word(stem, ".", " glsl ");
    const kiln_source *source = kiln_source_open(&self->sources, path, dialect_of(like.language));
    if (source->status) {
        kiln_draft_say(&self->draft, KILN_SEVERITY_ERROR, path, 0, "cannot read it: %s",
                       uv_strerror(source->status));
        return;
    }
    if (kiln_map_add(&self->folder_index, kiln_string_key(like.folder), self->folders.count) ==
        self->folders.count)
        KILN_PUSH(self->folders, like.folder);
    /* "mesh.glsl" is more likely about meshes than a mesh shader. */
    const bool bare =
        worded && !strpbrk(stem, "._-") &&
        (!strcasecmp(stem, "mesh") || !strcasecmp(stem, "task") || !strcasecmp(stem, "geometry"));
    kiln_stage stage = bare ? KILN_STAGE_COUNT : 0;
    while (stage < KILN_STAGE_COUNT && !take_word(stem, worded ? "._-" : ".", stage_words[stage]))
        stage++;
    if (like.language != WGSL && stage < KILN_STAGE_COUNT)
        add_stage(self, &like, stage, (stage_file){source, NULL});
    else if (like.language != WGSL || !add_wgsl_entries(self, &like, source))
        KILN_PUSH(self->strays, source);
}

static void scan_shader(drafter *self, shader *own) {
    own->scan = (kiln_scan){.draft = &self->draft,
                            .sources = &self->sources,
                            .folders = &self->folders,
                            .included = &self->included};
    for (kiln_stage stage = 0; stage < KILN_STAGE_COUNT; stage++)
        if (own->stages[stage].source)
            kiln_scan_file(&own->scan, own->stages[stage].source, dialect_of(own->language));
}

static const char *choose_name(kiln_draft *draft, const shader *own) {
    const char *stem = *own->stem ? own->stem : "shader";
    if (kiln_draft_claim(draft, stem))
        return stem;
    for (kiln_stage stage = 0; stage < KILN_STAGE_COUNT; stage++)
        if (own->stages[stage].entry)
            return kiln_draft_unique(
                draft, kiln_arena_print(&draft->arena, "%s_%s", stem, own->stages[stage].entry));
    return kiln_draft_unique(draft, stem);
}

static void put_features(kiln_draft *draft, const kiln_scan *scan) {
    kiln_buffer *out = &draft->text;
    const char *heading = "    features:\n";
    kiln_strings values = {0};
    for (size_t i = 0; i < scan->guesses.count; i++) {
        kiln_guess *guess = &scan->guesses.items[i];
        if (!kiln_scan_is_feature(scan, guess->name))
            continue;
        kiln_put_text(out, heading);
        heading = "";
        kiln_draft_source(draft, guess->file, guess->line);
        const size_t start = out->count, column = 40;
        kiln_print(out, "      %s:", kiln_draft_scalar(draft, guess->name->text));
        kiln_guess_values(scan, guess, &values);
        if (values.count) {
            kiln_put_text(out, " {values: ");
            kiln_draft_list(draft, values.items, values.count);
            kiln_put_text(out, "}");
        }
        const size_t width = out->count - start;
        kiln_print(out, "%*s  # %s:%u", width < column ? (int)(column - width) : 0, "",
                   kiln_draft_remark(draft, kiln_draft_path(draft, guess->file)), guess->line);
        if (guess->under && kiln_scan_is_feature(scan, guess->under))
            kiln_print(out, "; perhaps requires: %s", kiln_draft_remark(draft, guess->under->text));
        kiln_put_text(out, "\n");
    }
    free(values.items);
}

static void put_shader(kiln_draft *draft, const shader *own) {
    kiln_buffer *out = &draft->text;
    const stage_file *first = own->stages;
    while (!first->source)
        first++;
    kiln_draft_source(draft, first->source->name, 0);
    kiln_print(out, "  %s:\n", kiln_draft_scalar(draft, choose_name(draft, own)));
    if (own->language == HLSL || own->language == SLANG)
        kiln_print(out, "    compiler: %s\n", own->language == HLSL ? "dxc" : "slang");
    if (own->language == GLSL && own->scan.needs_auto_bind)
        kiln_put_text(out, "    auto_bind: true\n");
    kiln_put_text(out, "    stages:\n");
    for (kiln_stage stage = 0; stage < KILN_STAGE_COUNT; stage++)
        if (own->stages[stage].source)
            kiln_draft_stage(draft, stage, own->stages[stage].source->path,
                             own->stages[stage].entry);
    put_features(draft, &own->scan);
}

static void compose(drafter *self, const char *const *files, size_t count) {
    kiln_draft *draft = &self->draft;
    for (size_t i = 0; i < count; i++)
        add_file(self, kiln_path_join(&draft->arena, "", files[i]));
    for (size_t i = 0; i < self->shaders.count; i++)
        scan_shader(self, &self->shaders.items[i]);
    for (size_t i = 0; i < self->strays.count; i++)
        if (kiln_map_get(&self->included, self->strays.items[i]->identity) == KILN_NONE)
            kiln_draft_say(draft, KILN_SEVERITY_WARNING, self->strays.items[i]->name, 0,
                           "left out, since it shows no stage and no shader includes it");
    if (!self->shaders.count && !draft->error.code)
        kiln_error_set(
            &draft->error, KILN_ERROR_ARGUMENT,
            "no file shows its stage, as lit.frag, lit_ps.hlsl and WGSL with @fragment do");
    kiln_put_text(&draft->text,
                  "# Drafted from the macros that the shaders test. Check the values, and add "
                  "'requires' and\n# 'rules' for the combinations that you never use.\n");
    kiln_draft_settings(draft);
    for (size_t i = 0; i < self->shaders.count; i++) {
        put_shader(draft, &self->shaders.items[i]);
        kiln_scan_free(&self->shaders.items[i].scan);
    }
}

bool kiln_draft_from_shaders(const kiln_draft_desc *desc, const char *const *files, size_t count,
                             kiln_bytes *text, kiln_error *error) {
    drafter self = {0};
    kiln_symbols_init(&self.symbols);
    kiln_sources_init(&self.sources, &self.symbols);
    if (kiln_draft_begin(&self.draft, desc))
        compose(&self, files, count);
    free(self.folders.items);
    free(self.shaders.items);
    free(self.strays.items);
    kiln_map_free(&self.shader_index);
    kiln_map_free(&self.folder_index);
    kiln_map_free(&self.included);
    kiln_sources_free(&self.sources);
    kiln_symbols_free(&self.symbols);
    return kiln_draft_end(&self.draft, text, error);
}
