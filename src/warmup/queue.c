#include "warmup/gate.h"

static bool goes_before(const kiln_generation *a, const kiln_generation *b) {
    return a->priority != b->priority ? a->priority > b->priority : a->serial < b->serial;
}

static void put(kiln_queue *queue, size_t at, kiln_generation *generation) {
    queue->heap[at] = generation;
    generation->place = at + 1;
}

/* Finds the place for `generation`, starting from the hole at `at`. */
static void sift(kiln_queue *queue, size_t at, kiln_generation *generation) {
    for (; at && goes_before(generation, queue->heap[(at - 1) / 2]); at = (at - 1) / 2)
        put(queue, at, queue->heap[(at - 1) / 2]);
    for (size_t child; (child = 2 * at + 1) < queue->count; at = child) {
        if (child + 1 < queue->count && goes_before(queue->heap[child + 1], queue->heap[child]))
            child++;
        if (!goes_before(queue->heap[child], generation))
            break;
        put(queue, at, queue->heap[child]);
    }
    put(queue, at, generation);
}

void kiln_queue_update(kiln_queue *queue, kiln_generation *generation) {
    const size_t place = generation->place;
    if (!kiln_list_empty(&generation->waiting)) {
        sift(queue, place ? place - 1 : queue->count++, generation);
    } else if (place) {
        generation->place = 0;
        if (place != queue->count--)
            sift(queue, place - 1, queue->heap[queue->count]);
    }
}
