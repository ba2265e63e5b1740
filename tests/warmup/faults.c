/* Every allocation fails in turn: the error is clean, nothing leaks and the warm-up goes on. */
#include "warmup/rig.h"

static kiln_ticket begin_despite_faults(rig *r, uint32_t first) {
    kiln_item items[20];
    for (uint32_t i = 0; i < COUNT(items); i++)
        items[i] = rig_item(first + i, 1);
    const kiln_catalog_desc desc = {.items = items, .item_count = COUNT(items)};
    const uint64_t version = kiln_catalog_table(r->catalog)->version;
    kiln_ticket ticket;
    if (kiln_catalog_begin(r->catalog, &desc, &ticket, &r->error))
        return ticket;
    expect_error(&r->error, KILN_ERROR_MEMORY, "out of memory");
    assert_int_equal(kiln_catalog_table(r->catalog)->version, version);
    return rig_begin(r->catalog, items, COUNT(items));
}

static void warm_despite_faults(rig *r, uint32_t first) {
    const kiln_ticket ticket = begin_despite_faults(r, first);
    r->outcomes[first + 15] = KILN_OUTCOME_FAILED;
    assert_false(kiln_catalog_wait(r->catalog, ticket, KILN_UNLIMITED, NULL));
    r->outcomes[first + 15] = KILN_OUTCOME_DONE;
    for (int frame = 0; frame < 10; frame++) {
        for (uint32_t item = 0; item < 20; item++)
            if (!kiln_catalog_check(r->catalog, ticket, item, &r->error))
                assert_true(kiln_catalog_retry(r->catalog, ticket, item, NULL));
        rig_handle(r->catalog, 99);
        assert_int_equal(rig_frame(r, KILN_UNLIMITED).misses, 1);
    }
    EXPECT_PROGRESS(r->catalog, ticket, 20, 0, true);
    assert_int_equal(rig_shown(r, r->catalog, 19), first + 19);
}

/* Returns whether the fault was reached. */
static bool play(size_t fail_at, uint32_t workers) {
    rig *r = rig_allocate();
    r->heap.fail_at = fail_at;
    r->drafts = true;
    r->prime_us = 1;
    if (!rig_start(r, (kiln_warmup_desc){.workers = workers})) {
        expect_error(&r->error, KILN_ERROR_MEMORY, "out of memory");
    } else if (!workers) {
        warm_despite_faults(r, 0);
        warm_despite_faults(r, 10);
    }
    const bool reached = r->heap.allocations >= fail_at;
    rig_destroy(r);
    return reached;
}

TEST(each_allocation_fails_in_turn) {
    size_t count = 1;
    while (play(count, 0))
        count++;
    assert_true(count > 100);
    for (count = 1; play(count, 2);)
        count++;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_fails_in_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
