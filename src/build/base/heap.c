#include "build/base/heap.h"

#include <stdio.h>

static void *must(void *memory) {
    if (!memory) {
        fputs("shaderkiln: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *kiln_new(size_t count, size_t size) {
    return must(calloc(count ? count : 1, size ? size : 1));
}

void kiln_grow(void *array, size_t *capacity, size_t needed, size_t size) {
    void *items;
    memcpy(&items, array, sizeof items);
    *capacity = needed > *capacity * 2 + 8 ? needed : *capacity * 2 + 8;
    items = must(*capacity <= SIZE_MAX / size ? realloc(items, *capacity * size) : NULL);
    memcpy(array, &items, sizeof items);
}

void kiln_sort_items(void *items, size_t count, size_t size,
                     int (*compare)(const void *, const void *)) {
    if (count > 1)
        qsort(items, count, size, compare);
}

int kiln_compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void *kiln_arena_new(kiln_arena *arena, size_t count, size_t size) {
    const size_t bytes = (count * size + 8) & ~(size_t)7;
    if (bytes > arena->size - arena->used) {
        const size_t usual = (size_t)512 << (arena->blocks.count < 9 ? arena->blocks.count : 9);
        arena->size = bytes > usual ? bytes : usual;
        arena->used = 0;
        KILN_PUSH(arena->blocks, kiln_new(arena->size, 1));
    }
    arena->used += bytes;
    return (char *)KILN_LAST(arena->blocks) + arena->used - bytes;
}

void *kiln_arena_copy(kiln_arena *arena, const void *data, size_t size) {
    void *copy = kiln_arena_new(arena, size, 1);
    return size ? memcpy(copy, data, size) : copy;
}

const char *kiln_arena_string(kiln_arena *arena, const char *text) {
    return kiln_arena_copy(arena, text, strlen(text));
}

const char *kiln_arena_vprint(kiln_arena *arena, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    char *text = kiln_arena_new(arena, size, 1);
    vsnprintf(text, size, format, again);
    va_end(again);
    return text;
}

const char *kiln_arena_print(kiln_arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = kiln_arena_vprint(arena, format, arguments);
    va_end(arguments);
    return text;
}

void kiln_arena_free(kiln_arena *arena) {
    for (size_t i = 0; i < arena->blocks.count; i++)
        free(arena->blocks.items[i]);
    free(arena->blocks.items);
    *arena = (kiln_arena){0};
}
