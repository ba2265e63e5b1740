/* Memory on the build side, where running out of it ends the process. */
#ifndef KILN_BUILD_HEAP_H
#define KILN_BUILD_HEAP_H

#include "core/error.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define KILN_COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define KILN_ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Zeroed and never NULL; release it with free. */
void *kiln_new(size_t count, size_t size);

/* `array` is the address of the array's pointer. */
void kiln_grow(void *array, size_t *capacity, size_t needed, size_t size);

/* qsort, but an empty array may be NULL. */
void kiln_sort_items(void *items, size_t count, size_t size,
                     int (*compare)(const void *, const void *));

/* For sorting an array of `const char *`. */
int kiln_compare_strings(const void *a, const void *b);

/* A list starts zeroed; release it with free(list.items). KILN_PUSH evaluates the item after the
 * list has grown, so the item must not itself add to that list. */
#define KILN_LIST(type)                                                                            \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }
#define KILN_ROOM(list, more)                                                                      \
    ((list).count + (more) > (list).capacity || !(list).items                                      \
         ? kiln_grow(&(list).items, &(list).capacity, (list).count + (more), sizeof *(list).items) \
         : (void)0)
#define KILN_PUSH(list, ...)                                                                       \
    (KILN_ROOM(list, 1), (list).items[(list).count] = (__VA_ARGS__), (void)(list).count++)
#define KILN_LAST(list) ((list).items[(list).count - 1])
#define KILN_SORT(list, compare)                                                                   \
    kiln_sort_items((list).items, (list).count, sizeof *(list).items, compare)

typedef KILN_LIST(uint32_t) kiln_numbers;
typedef KILN_LIST(const char *) kiln_strings;

/* Small things that are released together. Start it zeroed. */
typedef struct kiln_arena {
    KILN_LIST(void *) blocks;
    size_t used, size;
} kiln_arena;

void *kiln_arena_new(kiln_arena *arena, size_t count, size_t size);      /* zeroed */
void *kiln_arena_copy(kiln_arena *arena, const void *data, size_t size); /* adds a zero byte */
const char *kiln_arena_string(kiln_arena *arena, const char *text);
const char *kiln_arena_print(kiln_arena *arena, const char *format, ...) KILN_PRINTF(2, 3);
const char *kiln_arena_vprint(kiln_arena *arena, const char *format, va_list arguments)
    KILN_PRINTF(2, 0);
void kiln_arena_free(kiln_arena *arena);

#endif
