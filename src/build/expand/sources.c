#include "build/expand/sources.h"

#include "build/base/files.h"

void kiln_sources_init(kiln_sources *sources, kiln_symbols *symbols) {
    *sources = (kiln_sources){.symbols = symbols, .begun_at = kiln_now()};
    uv_mutex_init(&sources->lock);
}

void kiln_sources_free(kiln_sources *sources) {
    for (size_t i = 0; i < sources->all.count; i++) {
        free(sources->all.items[i]->text.items);
        for (int dialect = 0; dialect < KILN_DIALECT_COUNT; dialect++)
            free(sources->all.items[i]->lexed[dialect].tokens.items);
    }
    free(sources->all.items);
    kiln_map_free(&sources->index);
    kiln_arena_free(&sources->arena);
    uv_mutex_destroy(&sources->lock);
}

static const char *tidy_name(kiln_arena *arena, const char *path) {
    char *name = kiln_arena_copy(arena, path, strlen(path));
    for (char *up = name; (up = strstr(up, "/../"));) {
        char *start = up;
        while (start > name && start[-1] != '/')
            start--;
        if (start == up || !strncmp(start, "../", 3) || !strncmp(start, "./", 2)) {
            up++;
            continue;
        }
        memmove(start, up + 4, strlen(up + 4) + 1);
        up = name;
    }
    return name;
}

static kiln_source *read_source(kiln_arena *arena, const char *path) {
    kiln_source *source = kiln_arena_new(arena, 1, sizeof *source);
    source->path = kiln_arena_string(arena, path);
    source->read_at = kiln_now();
    uv_stat_t status = {0};
    source->status = kiln_file_examine(path, KILN_MAX_SOURCE_SIZE, &source->text, &status);
    source->changed_at = kiln_seconds(status.st_ctim);
    if (source->status)
        return source;
    source->name = tidy_name(arena, path);
    source->folder = kiln_path_folder(arena, path);
    source->content = kiln_buffer_digest(&source->text);
    const uint64_t identity[] = {status.st_dev, status.st_ino};
    source->identity = kiln_hash128(identity, sizeof identity);
    return source;
}

static void lex_source(kiln_symbols *symbols, kiln_source *source, kiln_dialect dialect) {
    struct kiln_lexed *lexed = &source->lexed[dialect];
    const char *text = kiln_text(&source->text);
    const size_t mark = strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
    lexed->done = true;
    KILN_ROOM(lexed->tokens, 1);
    if (strlen(text) != source->text.count) {
        lexed->mistake = "the file holds zero bytes, as UTF-16 does; save it as UTF-8";
        lexed->mistake_line = 1;
        return;
    }
    lexed->mistake_line =
        kiln_lex(symbols, text + mark, source->text.count - mark, dialect, &lexed->tokens);
    lexed->mistake = lexed->mistake_line ? "this comment never ends" : NULL;
}

static kiln_source *find_source(kiln_sources *sources, const char *path) {
    uv_mutex_lock(&sources->lock);
    const uint32_t at = kiln_map_add(&sources->index, kiln_string_key(path), sources->all.count);
    if (at == sources->all.count)
        KILN_PUSH(sources->all, read_source(&sources->arena, path));
    kiln_source *source = sources->all.items[at];
    uv_mutex_unlock(&sources->lock);
    return source;
}

const kiln_source *kiln_source_read(kiln_sources *sources, const char *path) {
    return find_source(sources, path);
}

const kiln_source *kiln_source_open(kiln_sources *sources, const char *path, kiln_dialect dialect) {
    kiln_source *source = find_source(sources, path);
    uv_mutex_lock(&sources->lock);
    if (!source->status && !source->lexed[dialect].done)
        lex_source(sources->symbols, source, dialect);
    uv_mutex_unlock(&sources->lock);
    return source;
}
