/* Recording and encoding on several threads gives what one thread gives. */
#include "draw/rig.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>

#define THREADS 4
#define DRAWS_EACH 3000

typedef struct worker {
    rig *owner; /* of the list */
    rig *own;   /* to encode into */
    uint64_t pauses;
    uint32_t number;
    bool done;
} worker;

/* Few states and depths, so that most draws tie with those of other threads. */
static void *record(void *argument) {
    worker *self = argument;
    kiln_recorder *recorder = kiln_draw_list_recorder(self->owner->list, self->number);
    uint64_t seed = self->number;
    self->done = true;
    for (uint32_t i = 0; i < DRAWS_EACH; i++) {
        const uint32_t bits = pick(&seed, 64);
        const kiln_draw draw = {bits & 1,
                                bits >> 1 & 1,
                                bits >> 2 & 3,
                                self->number * DRAWS_EACH + i,
                                (float)(bits >> 4),
                                (uint16_t)pick(&seed, RIG_LAYER_COUNT),
                                false,
                                bits};
        self->done &= kiln_record(recorder, &draw, 1, NULL);
        if (pick(&self->pauses, 200) == 0)
            sched_yield();
    }
    return NULL;
}

static void *encode(void *argument) {
    worker *self = argument;
    rig *own = self->own;
    kiln_draw_list *const unused = own->list;
    own->list = self->owner->list;
    own->pass.part = self->number;
    own->pass.part_count = THREADS;
    self->done = rig_encode(own);
    own->list = unused;
    return NULL;
}

static void run_all(worker *workers, void *(*job)(void *), int first) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, job, &workers[(first + i) % THREADS]),
                         0);
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_join(threads[i], NULL), 0);
    for (int i = 0; i < THREADS; i++)
        assert_true(workers[i].done);
}

static void timing_does_not_matter(void **unused) {
    (void)unused;
    const rig_desc desc = {.recorders = THREADS, .capacity = THREADS * DRAWS_EACH};
    rig *serial = rig_create(&desc), *shared = rig_create(&desc);
    worker workers[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        record(&(worker){.owner = serial, .number = i});
        workers[i] = (worker){shared, rig_create(&desc), i, i, false};
    }
    assert_true(kiln_draw_list_sort(serial->list, NULL) && rig_encode(serial));
    assert_int_equal(serial->api.sight_count, THREADS * DRAWS_EACH);

    for (int frame = 0; frame < 8; frame++) {
        kiln_draw_list_clear(shared->list);
        run_all(workers, record, frame);
        assert_true(kiln_draw_list_sort(shared->list, NULL));
        run_all(workers, encode, frame);
        for (int i = 0; i < THREADS; i++) {
            assert_int_equal(workers[i].own->api.sight_count, DRAWS_EACH);
            assert_memory_equal(workers[i].own->api.sights, serial->api.sights + i * DRAWS_EACH,
                                DRAWS_EACH * sizeof(model_sight));
        }
    }
    for (int i = 0; i < THREADS; i++)
        rig_destroy(workers[i].own);
    rig_destroy(serial);
    rig_destroy(shared);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(timing_does_not_matter)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
