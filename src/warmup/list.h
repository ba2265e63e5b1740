/* Circular lists whose links live inside their members, so that moving one never allocates. */
#ifndef KILN_WARMUP_LIST_H
#define KILN_WARMUP_LIST_H

#include <stdbool.h>
#include <stddef.h>

/* Both a list's head and a member's link. Either points to itself while it is empty or loose. */
typedef struct kiln_link {
    struct kiln_link *previous, *next;
} kiln_link;

#define KILN_CONTAINER(pointer, type, member)                                                      \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/* The first member of a list, or NULL. */
#define KILN_FIRST(list, type, member)                                                             \
    (kiln_list_empty(list) ? NULL : KILN_CONTAINER((list)->next, type, member))

static inline void kiln_list_init(kiln_link *link) {
    link->previous = link->next = link;
}

static inline bool kiln_list_empty(const kiln_link *list) {
    return list->next == list;
}

/* Harmless on a loose link. */
static inline void kiln_list_remove(kiln_link *link) {
    link->previous->next = link->next;
    link->next->previous = link->previous;
    kiln_list_init(link);
}

/* Moves `link` to the end of `list`, out of any list that it is in. */
static inline void kiln_list_append(kiln_link *list, kiln_link *link) {
    kiln_list_remove(link);
    link->previous = list->previous;
    link->next = list;
    list->previous->next = link;
    list->previous = link;
}

#endif
