/* Finding the file that an #include names. */
#include "build/expand/expander.h"

#include "build/base/files.h"

static kiln_node *once_set(kiln_expander *self, const kiln_source *source) {
    const uint32_t at = kiln_map_add(&self->once, source->identity, self->once_sets.count);
    if (at == self->once_sets.count)
        KILN_PUSH(self->once_sets, KILN_NEVER);
    return &self->once_sets.items[at];
}

void kiln_include_once(kiln_expander *self, kiln_node set) {
    kiln_node *once = once_set(self, self->file->source);
    *once = kiln_node_or(self->diagram, *once, set);
}

/* What YAML makes of "a\new", "a\Lit" and their like. */
const char *kiln_path_hint(const char *path) {
    static const char *const wide[] = {"\xc2\x85", "\xc2\xa0", "\xe2\x80\xa8", "\xe2\x80\xa9"};
    bool escaped = strpbrk(path, "\a\b\t\n\v\f\r\x1b");
    for (size_t i = 0; i < KILN_COUNT_OF(wide); i++)
        escaped |= strstr(path, wide[i]) != NULL;
    return escaped ? "; " KILN_ESCAPE_HINT : "";
}

/* What looking at a path counts as, in tokens. The first look goes to the disk, and a file is read
 * again for each way that its path is spelt. */
static size_t weigh_look(kiln_expander *self, const kiln_source *source) {
    const size_t length = strlen(source->path), tried = self->tried.count;
    if (kiln_map_add(&self->tried, kiln_number_key((uintptr_t)source), tried) != tried)
        return 8 + length / 4;
    if (kiln_map_get(&self->once, source->identity) == KILN_NONE)
        return 32 + length;
    return 256 + length + source->text.count / 16 +
           source->lexed[self->hindsight->dialect].tokens.count;
}

static const kiln_source *find_include(kiln_expander *self, const char *name, bool quoted) {
    kiln_arena arena = {0};
    const kiln_source *found = NULL;
    const uint32_t folders = self->recipe->include_count;
    for (uint32_t i = !quoted && !kiln_path_root(name); i <= folders && !found; i++) {
        const char *folder = i ? self->recipe->includes[i - 1] : self->file->source->folder;
        found = kiln_source_open(self->desc->sources, kiln_path_join(&arena, folder, name),
                                 self->hindsight->dialect);
        if (!kiln_expander_spend(self, weigh_look(self, found)))
            break;
        found = kiln_is_missing(found->status) ? NULL : found;
    }
    kiln_arena_free(&arena);
    return found;
}

static void fail_include(kiln_expander *self, kiln_node set, const char *name, bool quoted) {
    kiln_buffer places = {0};
    kiln_put_text(&places, quoted ? " beside this file" : "");
    for (uint32_t i = 0; i < self->recipe->include_count; i++)
        kiln_print(&places, "%s in %s", places.count ? " or" : "",
                   *self->recipe->includes[i] ? self->recipe->includes[i] : "./");
    kiln_put_text(&places, places.count ? kiln_path_hint(kiln_text(&places))
                                        : "; list its folder under 'include'");
    kiln_expander_fail(self, set, "cannot find the include '%s'%s", name, kiln_text(&places));
    free(places.items);
}

static void include_named(kiln_expander *self, kiln_node set, const kiln_token *tokens,
                          size_t count) {
    kiln_buffer text = {0};
    kiln_spell(tokens, count, &text);
    kiln_expander_spend(self, text.count / 4);
    char *name = kiln_text(&text) + 1;
    const bool quoted = count == 1 && name[-1] == '"';
    if (text.count < 3 || (!quoted && name[-1] != '<') || KILN_LAST(text) != (quoted ? '"' : '>')) {
        kiln_expander_fail(self, set, "#include needs \"file\" or <file>");
    } else {
        KILN_LAST(text) = 0;
        const kiln_source *source = find_include(self, name, quoted);
        if (!source)
            fail_include(self, set, name, quoted);
        else if (source->status)
            kiln_expander_fail(self, set, "cannot read %s: %s", source->path,
                               kiln_source_failure(source));
        else
            kiln_expand_file(self, kiln_node_except(self->diagram, set, *once_set(self, source)),
                             source);
    }
    free(text.items);
}

void kiln_expand_include(kiln_expander *self, kiln_node set, const kiln_token *tokens,
                         size_t count) {
    if (!count || tokens->symbol->kind != KILN_WORD) {
        include_named(self, set, tokens, count);
        return;
    }
    kiln_tokens expanded = {0};
    while (kiln_expand_next(self, &set, tokens, count, &expanded))
        include_named(self, self->variants, expanded.items, expanded.count);
    free(expanded.items);
}
