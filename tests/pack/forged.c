/* Small packs with valid checksums that ask for a great deal. Each is refused before the memory is
 * taken: the allocator here counts every byte, and fails the test past a cap. */
#include "support/test.h"

#include "pack/seal.h"

#include <shaderkiln/pack.h>
#include <stdlib.h>

enum {
    MIB = 1 << 20,
    ZSTD_BLOCK = 128 << 10,
    ROOM = 2 * MIB
};

typedef struct bytes {
    uint8_t data[ROOM];
    size_t size;
} bytes;

typedef struct forgery {
    uint32_t modules, reflections, entries, table_words, shaders;
    bytes records, rest, body, file; /* `rest` is the index from the entries on */

    test_heap heap;
    size_t cap;
    kiln_pack *pack;
    kiln_error error;
} forgery;

static void put(bytes *out, const void *data, size_t size) {
    assert_true(size <= ROOM - out->size);
    memcpy(out->data + out->size, data, size);
    out->size += size;
}

static void put_number(bytes *out, uint64_t value, size_t size) {
    uint8_t stored[8];
    kiln_store64(stored, value);
    put(out, stored, size);
}

static void put_varint(bytes *out, uint32_t value) {
    for (; value > 127; value >>= 7)
        put_number(out, value | 128, 1);
    put_number(out, value, 1);
}

/* A zstd frame of `start` and then zeros, which take four bytes a block. */
static void put_frame(bytes *out, const void *start, uint32_t start_size, uint32_t size) {
    put_number(out, 0xfd2fb528, 4);
    put_number(out, 0xa0, 1); /* one segment, whose size follows */
    put_number(out, size, 4);
    put_number(out, start_size << 3, 3);
    put(out, start, start_size);
    for (uint32_t left = size - start_size, run; left; left -= run) {
        run = left < ZSTD_BLOCK ? left : ZSTD_BLOCK;
        put_number(out, run << 3 | 2 | (run == left), 4);
    }
}

static void add_record(forgery *f, uint64_t hash, uint32_t size) {
    put_number(&f->records, f->body.size, 8);
    put_number(&f->records, hash, 8);
    put_number(&f->records, size, 8);
}

static void add_blobs(forgery *f, uint32_t count, const void *start, uint32_t start_size,
                      uint32_t size) {
    uint8_t *decoded = calloc(size, 1);
    assert_non_null(decoded);
    const uint64_t hash = kiln_hash64(memcpy(decoded, start, start_size), size);
    free(decoded);
    for (uint32_t i = 0; i < count; i++) {
        put_frame(&f->body, start, start_size, size);
        add_record(f, hash, size);
    }
}

static void *allocate(void *user, size_t size, size_t alignment) {
    forgery *f = user;
    assert_in_range(f->heap.live_bytes + size, 0, f->cap);
    return test_heap_allocator(&f->heap).allocate(&f->heap, size, alignment);
}

static void release(void *user, void *memory, size_t size) {
    forgery *f = user;
    test_heap_allocator(&f->heap).release(&f->heap, memory, size);
}

static bool seal_and_open(forgery *f, size_t cap) {
    bytes *file = &f->file;
    const uint32_t counts[] = {
        0, f->modules, f->reflections, 0, f->entries, f->table_words, f->shaders, 0, 0};
    memcpy(file->data, KILN_PACK_MAGIC, KILN_HEADER_VERSION);
    file->size = KILN_HEADER_SIZE;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        put_varint(file, counts[i]);
    put(file, f->records.data, f->records.size);
    put(file, f->rest.data, f->rest.size);
    kiln_store32(file->data + KILN_HEADER_VERSION, KILN_PACK_VERSION);
    kiln_store64(file->data + KILN_HEADER_INDEX_END, file->size);
    put(file, f->body.data, f->body.size);
    seal_pack(file->data, file->size);
    kiln_pack_close(f->pack);
    f->cap = cap;
    f->pack = kiln_pack_open(&(kiln_pack_desc){.data = file->data,
                                               .size = file->size,
                                               .allocator = {allocate, release, f}},
                             &f->error);
    return f->pack != NULL;
}

static int set_up(void **state) {
    *state = calloc(1, sizeof(forgery));
    return *state == NULL;
}

static int tear_down(void **state) {
    forgery *f = *state;
    kiln_pack_close(f->pack);
    assert_int_equal(f->heap.live_bytes, 0);
    free(f);
    return 0;
}

static void a_module_may_have_64_mib(void **state) {
    forgery *f = *state;
    add_blobs(f, f->modules = 1, "", 0, 64 * MIB);
    assert_true(seal_and_open(f, 65 * MIB) && kiln_pack_verify(f->pack, NULL));
}

static void a_larger_module_is_refused(void **state) {
    forgery *f = *state;
    add_blobs(f, f->modules = 1, "", 0, 64 * MIB + 1);
    assert_true(seal_and_open(f, MIB));
    expect_refusal(kiln_pack_verify(f->pack, &f->error), &f->error, KILN_ERROR_LIMIT,
                   "module 0 of the pack would decode to 67108865 bytes; the limit is 64 MiB");
}

static void a_frame_larger_than_its_record_is_refused(void **state) {
    forgery *f = *state;
    f->modules = 1;
    put_frame(&f->body, "", 0, UINT32_MAX);
    add_record(f, 0, 4);
    for (int spirv = 0; spirv < 2; spirv++) {
        kiln_store32(f->records.data + KILN_BLOB_CODING, spirv ? KILN_CODING_SPIRV : 0);
        assert_true(seal_and_open(f, MIB));
        expect_refusal(kiln_pack_verify(f->pack, &f->error), &f->error, KILN_ERROR_DAMAGED,
                       "module 0");
    }
}

static void many_large_modules_are_refused_before_any_is_decoded(void **state) {
    forgery *f = *state;
    add_blobs(f, f->modules = 400, "", 0, 64 * MIB);
    assert_true(seal_and_open(f, MIB));
    expect_refusal(kiln_pack_verify(f->pack, &f->error), &f->error, KILN_ERROR_LIMIT,
                   "would decode to 25600 MiB; the limit is 1024 MiB, or 1024 times its size");
}

/* Opening only adds up the records, so these need no frames. */
static void the_total_may_be_1_gib_or_1024_times_the_size(void **state) {
    forgery *f = *state;
    for (; f->reflections < 16; f->reflections++)
        add_record(f, 0, 64 * MIB);
    assert_true(seal_and_open(f, MIB));
    f->reflections++;
    add_record(f, 0, 1024);
    expect_refusal(seal_and_open(f, MIB), &f->error, KILN_ERROR_LIMIT, "1024 times its size");
    f->body.size = MIB - f->file.size;
    assert_false(seal_and_open(f, MIB));
    f->body.size++;
    assert_true(seal_and_open(f, MIB));
}

/* No entry point and no workgroup, then the variables and the members. Zeros are valid variables.
 */
static void a_reflection_may_list_2_to_the_20_things(void **state) {
    forgery *f = *state;
    f->reflections = 2;
    add_blobs(f, 1, "\0\0\0\0\x80\x80\x40\0", 8, 16 * MIB);
    add_blobs(f, 1, "\0\0\0\0\x80\x80\x40\1", 8, 16 * MIB);
    assert_true(seal_and_open(f, 100 * MIB));
    kiln_decoder *decoder = kiln_decoder_create(f->pack, NULL);
    kiln_reflection reflection;
    assert_true(kiln_decoder_reflection(decoder, 0, &reflection, NULL));
    assert_int_equal(reflection.variable_count, 1 << 20);
    expect_refusal(kiln_decoder_reflection(decoder, 1, &reflection, &f->error), &f->error,
                   KILN_ERROR_LIMIT, "more than 1048576 variables and members");
    kiln_decoder_destroy(decoder);
}

static void a_malformed_reflection_is_refused(void **state) {
    static const struct {
        char start[24];
        uint32_t size;
    } cases[] = {{"\0\0\0\0\1\0\0\0\x7f", 64},             /* no such kind */
                 {"\0\0\0\0\1\0\0\0\0\0\0\0\0\0\0\1", 64}, /* a member that was not counted */
                 {"\0\0\0\0\7", 32},                       /* it ends inside a variable */
                 {"\0\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff", 64}}; /* a varint with no end */
    forgery *f = *state;
    for (; f->reflections < sizeof cases / sizeof *cases; f->reflections++)
        add_blobs(f, 1, cases[f->reflections].start, sizeof cases->start,
                  cases[f->reflections].size);
    assert_true(seal_and_open(f, MIB));
    kiln_decoder *decoder = kiln_decoder_create(f->pack, NULL);
    for (uint32_t id = 0; id < f->reflections; id++)
        expect_refusal(kiln_decoder_reflection(decoder, id, &(kiln_reflection){0}, &f->error),
                       &f->error, KILN_ERROR_DAMAGED, "malformed");
    kiln_decoder_destroy(decoder);
}

static void more_shaders_than_the_index_could_hold_take_no_memory(void **state) {
    forgery *f = *state;
    f->rest.size = f->shaders = MIB;
    expect_refusal(seal_and_open(f, MIB), &f->error, KILN_ERROR_DAMAGED, "index is malformed");
}

/* One table links to 2^15 others that start a word apart and claim 2^15 links each. Reading all
 * that they claim takes 2^30 steps, and is the only way to the entry. */
static void tables_that_overlap_are_read_once(void **state) {
    enum {
        WIDTH = 15,
        WORDS = 1 << WIDTH
    };
    forgery *f = *state;
    f->reflections = f->shaders = f->entries = 1;
    add_record(f, 0, 0);
    put_number(&f->rest, 0, KILN_ENTRY_RECORD);
    for (uint32_t i = 0; i < WORDS - 1; i++)
        put_number(&f->rest, WIDTH << 16, 4);
    put_number(&f->rest, 0, 4); /* a table of one link, which is to no entry */
    put_number(&f->rest, KILN_LINK_LEAF, 4);
    put_number(&f->rest, KILN_LINK_LEAF + 1, 4); /* in no table but those that overlap */
    put_number(&f->rest, WIDTH << 16, 4);
    for (uint32_t i = 0; i < WORDS; i++)
        put_number(&f->rest, i, 4);
    f->table_words = 2 * WORDS + 3;
    put(&f->rest, "\0\0\1\1\0\0\0", 7); /* a shader with a vertex stage */
    for (int target = 0; target < KILN_TARGET_COUNT; target++)
        put_number(&f->rest, WORDS + 2, 4);
    bool used = false;
    assert_true(seal_and_open(f, MIB));
    assert_true(kiln_pack_mark_reflections(f->pack, 0, KILN_STAGE_VERTEX, &used, NULL));
    assert_false(used);
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_module_may_have_64_mib),
        CASE(a_larger_module_is_refused),
        CASE(a_frame_larger_than_its_record_is_refused),
        CASE(many_large_modules_are_refused_before_any_is_decoded),
        CASE(the_total_may_be_1_gib_or_1024_times_the_size),
        CASE(a_reflection_may_list_2_to_the_20_things),
        CASE(a_malformed_reflection_is_refused),
        CASE(more_shaders_than_the_index_could_hold_take_no_memory),
        CASE(tables_that_overlap_are_read_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
