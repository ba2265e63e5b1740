/* The files of one build. Each is read once, so an edit in mid-build cannot give two answers. */
#ifndef KILN_BUILD_SOURCES_H
#define KILN_BUILD_SOURCES_H

#include "build/base/buffer.h"
#include "build/expand/lexer.h"

enum {
    KILN_MAX_SOURCE_SIZE = 64 << 20
};

typedef struct kiln_source {
    const char *path;   /* as it was asked for */
    const char *name;   /* for messages: without "folder/.." */
    const char *folder; /* of the path */
    int status;         /* 0, or why it could not be read */
    kiln_digest content, identity;
    double changed_at, read_at;
    kiln_buffer text;
    struct kiln_lexed {
        kiln_tokens tokens;
        const char *mistake; /* NULL if none */
        uint32_t mistake_line;
        bool done;
    } lexed[KILN_DIALECT_COUNT];
} kiln_source;

/* Safe from several threads. */
typedef struct kiln_sources {
    kiln_symbols *symbols;
    double begun_at;
    uv_mutex_t lock;
    kiln_arena arena;
    kiln_map index;
    KILN_LIST(kiln_source *) all; /* with the places where an include was not found */
} kiln_sources;

void kiln_sources_init(kiln_sources *sources, kiln_symbols *symbols);
void kiln_sources_free(kiln_sources *sources);

/* Never NULL. The second also fills lexed[dialect], if the file could be read. */
const kiln_source *kiln_source_read(kiln_sources *sources, const char *path);
const kiln_source *kiln_source_open(kiln_sources *sources, const char *path, kiln_dialect dialect);

/* Whether a status means that no file is there, so that the search goes on. */
static inline bool kiln_is_missing(int status) {
    return status == UV_ENOENT || status == UV_ENOTDIR || status == UV_EISDIR;
}

#endif
