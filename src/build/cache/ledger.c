#include "build/cache/ledger.h"

#include "build/base/publish.h"

enum {
    LINE_SIZE = 8,
    MAX_LEDGER_SIZE = 1 << 20
};

static const char *ledger_path(kiln_arena *arena, const char *cache) {
    return kiln_arena_print(arena, "%s/.shaderkiln-ledger", cache);
}

void kiln_ledger_add(const char *cache, uint64_t size) {
    kiln_arena arena = {0};
    const uv_file file = kiln_file_open(ledger_path(&arena, cache),
                                        UV_FS_O_WRONLY | UV_FS_O_APPEND | UV_FS_O_NOFOLLOW);
    kiln_arena_free(&arena);
    if (file < 0)
        return;
    uint8_t line[LINE_SIZE];
    kiln_store64(line, size);
    kiln_file_put(file, line, sizeof line);
    kiln_file_close(file);
}

bool kiln_ledger_within(const char *cache, uint64_t limit) {
    kiln_arena arena = {0};
    kiln_buffer ledger = {0};
    /* One that this user cannot write to lacks what they added. */
    const char *path = ledger_path(&arena, cache);
    bool within = kiln_path_is_writable(path) && !kiln_file_read(path, MAX_LEDGER_SIZE, &ledger) &&
                  ledger.count && ledger.count % LINE_SIZE == 0;
    for (size_t at = 0; within && at < ledger.count; at += LINE_SIZE) {
        const uint64_t size = kiln_load64((const uint8_t *)ledger.items + at);
        within = size <= limit;
        limit -= size;
    }
    free(ledger.items);
    kiln_arena_free(&arena);
    return within;
}

void kiln_ledger_reset(const char *cache, uint64_t total) {
    kiln_arena arena = {0};
    uint8_t line[LINE_SIZE];
    kiln_store64(line, total);
    if (total)
        kiln_file_publish(ledger_path(&arena, cache), &(kiln_span){line, sizeof line}, 1);
    else
        kiln_file_remove(ledger_path(&arena, cache));
    kiln_arena_free(&arena);
}
