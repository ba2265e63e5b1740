/* Every allocation fails in turn, and a program binary is cut and changed at every byte. */
#include "gles/fixture.h"

#include <stdlib.h>

/* Push constants, a link that is not complete at once, a binary, and the encoder. */
static void warm_and_draw_despite_a_fault(rig *r) {
    const kiln_material material = {.push_constants = {&(uint32_t){9}, 108, 4, 0}};
    const kiln_gles_state_desc desc = {.color_formats = {GL_RGBA8},
                                       .depth_stencil_format = GL_DEPTH_COMPONENT32F};
    kiln_item item = {host_variant(extras.pack, "pushed", NULL), .cost = 1};
    if (!rig_start(r)) {
        rig_expect_error(r, KILN_ERROR_MEMORY, "out of memory");
        return;
    }
    RIG_RETRY(kiln_gles_add_state(host_of(r)->backend, &desc, &item.state, &r->error));
    rig_warm_despite_a_fault(r, extras.pack, &item);
    RIG_RETRY(kiln_warmup_save(r->warmup, &r->error));
    RIG_RETRY((GPU_CALL(r->g, begin_pass, r->target, true),
               fixture_cover(r, rig_resolve(r, 0), &material),
               kiln_gles_encoder_submit(host_of(r)->encoder, &r->error)));
    r->pixels = GPU_CALL(r->g, read, r->target);
    assert_int_equal(rig_color(r, 27, 0), 9);
}

static void each_allocation_fails_in_turn_with_and_without_a_binary(void **state) {
    rig *r = *state;
    rig_shelf shelf = {0};
    r->warming.storage = rig_storage(&shelf);
    r->warming.storage.folder = "copied, but not used";
    tap.links_are_slow = true;
    for (int stored = 0; stored < 2; stored++) {
        r->heap.fail_at = 0;
        do {
            if (!stored) {
                rig_shelf_free(&shelf);
                shelf = (rig_shelf){0};
            }
            r->heap.allocations = 0;
            r->heap.fail_at++;
            warm_and_draw_despite_a_fault(r);
            rig_stop(r);
        } while (r->heap.allocations >= r->heap.fail_at);
        assert_true(r->heap.fail_at > 30);
        assert_int_equal(tap.binaries_offered > 0, stored);
    }
    rig_shelf_free(&shelf);
}

static void a_failure_that_there_is_no_memory_to_explain_is_still_one(void **state) {
    rig *r = *state;
    uint32_t unexplained = 0;
    tap.links_are_slow = true;
    for (size_t fault = 1, reached = 1; reached; fault++) {
        RIG_OK(rig_start(r));
        const kiln_item item =
            fixture_item(r, "old", (kiln_gles_state_desc){.color_formats = {GL_RGB9_E5}});
        r->heap.fail_at = r->heap.allocations + fault;
        assert_false(rig_warm(r, extras.pack, &item, 1));
        unexplained += strstr(r->error.message, "no memory to say why") != NULL;
        reached = r->heap.allocations >= r->heap.fail_at;
        r->heap.fail_at = 0;
        rig_stop(r);
    }
    assert_true(unexplained > 0);
    host_of(r)->errors = 0; /* debug output saw the attempts */
}

/* Links the program through the back end's own table, which is quicker than a whole warm-up. */
static void link_once(rig *r, const kiln_item *item) {
    const kiln_backend *backend = r->desc.backend;
    kiln_request request = {extras.pack, item->variant, .state = item->state};
    kiln_compiled compiled = {0};
    RIG_OK(kiln_pack_lookup(extras.pack, &item->variant, KILN_TARGET_GLES, &request.program,
                            &r->error) &&
           backend->compile(backend->user, &request, &compiled, &r->error) == KILN_OUTCOME_DONE &&
           backend->prime(backend->user, &compiled, &r->error) == KILN_OUTCOME_DONE);
    backend->release(backend->user, &compiled);
    RIG_OK(backend->save(backend->user, &r->error));
}

static void a_binary_cut_or_changed_anywhere_never_reaches_the_driver(void **state) {
    rig *r = *state;
    rig_shelf shelf = {0};
    r->warming.storage = rig_storage(&shelf);
    host_of(r)->desc.without |= KILN_GLES_PARALLEL_COMPILE;
    RIG_OK(rig_start(r));
    const kiln_item item = fixture_item(r, "double", (kiln_gles_state_desc){0});
    link_once(r, &item);
    const size_t size = shelf.entries[0].size;
    uint8_t *whole = memcpy(host_allocate(size, 1), shelf.entries[0].data, size);
    for (size_t i = 0; i < 2 * size; i++) {
        free(shelf.entries[0].data);
        shelf.entries[0].data = memcpy(host_allocate(size, 1), whole, size);
        shelf.entries[0].data[i / 2] ^= (uint8_t)(i % 2 << i / 2 % 8);
        shelf.entries[0].size = i % 2 ? size : i / 2;
        link_once(r, &item);
    }
    assert_int_equal(stats_of(r).compiles, 1 + 2 * size);
    assert_int_equal(tap.binaries_offered, 0);
    link_once(r, &item);
    assert_int_equal(stats_of(r).binary_hits, 1);
    rig_stop(r);
    rig_shelf_free(&shelf);
    free(whole);
}

static void a_binary_that_was_not_saved_is_saved_by_the_next_call(void **state) {
    rig *r = *state;
    rig_shelf shelf = {.count = HOST_COUNT(shelf.entries)};
    r->warming.storage = rig_storage(&shelf);
    r->desc.mode = KILN_WARMUP_DETERMINISTIC;
    RIG_OK(rig_start(r));
    fixture_warm(r, "old", (kiln_gles_state_desc){0});
    expect_refusal(kiln_warmup_save(r->warmup, &r->error), &r->error, KILN_ERROR_IO,
                   "did not save 'gles-");
    shelf.count = 0;
    RIG_OK(kiln_warmup_save(r->warmup, &r->error));
    assert_int_equal(shelf.count, 1);

    /* And one that never can be is dropped with the back end. */
    shelf.count = HOST_COUNT(shelf.entries);
    fixture_warm(r, "shadow", (kiln_gles_state_desc){0});
    rig_stop(r);
    rig_shelf_free(&shelf);
}

int run_fault_tests(void) {
    const struct CMUnitTest tests[] = {
        GLES_TEST(each_allocation_fails_in_turn_with_and_without_a_binary),
        GLES_TEST(a_failure_that_there_is_no_memory_to_explain_is_still_one),
        GLES_TEST(a_binary_cut_or_changed_anywhere_never_reaches_the_driver),
        GLES_TEST(a_binary_that_was_not_saved_is_saved_by_the_next_call)};
    return cmocka_run_group_tests_name("faults", tests, NULL, NULL);
}
