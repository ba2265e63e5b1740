/* What warm-up itself costs the owning thread, over a back end that makes nothing. */
#include "common/kiln.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAMES = 400,
    ITEMS_A_FRAME = 16,
    DRAWS = 1 << 16
};

/* With workers, a compile sleeps for a millisecond; without, it is free, so all time is ours. */
static kiln_outcome compile(void *user, const kiln_request *request, kiln_compiled *compiled,
                            kiln_error *error) {
    (void)user, (void)error;
    if (request->worker)
        host_sleep_ms(1);
    compiled->pipeline.handle = request->variant.bits[0] + 1;
    return KILN_OUTCOME_DONE;
}

static const kiln_backend backend = {.compile = compile};

static kiln_item *make_items(uint32_t first, uint32_t count) {
    kiln_item *items = host_allocate(count, sizeof *items);
    for (uint32_t i = 0; i < count; i++)
        items[i] = (kiln_item){.variant.bits[0] = first + i, .cost = 1};
    return items;
}

static kiln_ticket begin(kiln_catalog *catalog, uint32_t first, uint32_t count) {
    kiln_item *items = make_items(first, count);
    const kiln_catalog_desc desc = {
        .items = items, .item_count = count, .priority = (int)first % 7};
    kiln_ticket ticket;
    MUST(kiln_catalog_begin(catalog, &desc, &ticket, &error));
    free(items);
    return ticket;
}

static kiln_warmup *create(kiln_warmup_desc desc) {
    desc.backend = &backend;
    kiln_warmup *warmup;
    MUST(warmup = kiln_warmup_create(&desc, &error));
    return warmup;
}

static kiln_catalog *add_catalog(kiln_warmup *warmup) {
    kiln_catalog *catalog;
    MUST(catalog = kiln_catalog_create(warmup, &error));
    return catalog;
}

static double timed_frame(kiln_warmup *warmup, int64_t budget) {
    const double start = host_now_ms();
    MUST(kiln_warmup_frame(warmup, budget, NULL, &error));
    return (host_now_ms() - start) * 1000;
}

typedef struct setup {
    const char *name;
    kiln_warmup_mode mode;
    uint32_t workers;
    int64_t budget;
    uint32_t catalog_size; /* 0 for one catalog */
} setup;

static void time_frames(const setup *how, uint32_t queued, double us[FRAMES]) {
    /* Enough extra that at least `queued` items wait in every frame. */
    const uint32_t total = queued + FRAMES * ITEMS_A_FRAME;
    const uint32_t size = how->catalog_size ? how->catalog_size : total;
    kiln_warmup *warmup = create((kiln_warmup_desc){.mode = how->mode, .workers = how->workers});
    for (uint32_t first = 0; first < total; first += size)
        begin(add_catalog(warmup), first, size);
    for (int frame = 0; frame < FRAMES; frame++) {
        us[frame] = timed_frame(warmup, how->budget);
        host_sleep_ms(1);
    }
    kiln_warmup_destroy(warmup);
}

/* The frame that swaps in a replacement, and those that then take its predecessor apart. */
static void time_swap(uint32_t count, double us[FRAMES]) {
    kiln_warmup *warmup = create((kiln_warmup_desc){.mode = KILN_WARMUP_DETERMINISTIC});
    kiln_catalog *catalog = add_catalog(warmup);
    MUST(kiln_catalog_wait(catalog, begin(catalog, 0, count), KILN_UNLIMITED, &error));
    begin(catalog, count, count);
    timed_frame(warmup, count - 1);
    for (int frame = 0; frame < FRAMES; frame++)
        us[frame] = timed_frame(warmup, 1);
    kiln_warmup_destroy(warmup);
}

typedef struct lookups {
    double begin_ns, resolve_ns, find_ns;
} lookups;

static bool discard(void *user, const char *text, size_t size, kiln_error *error) {
    (void)user, (void)text, (void)size, (void)error;
    return true;
}

static lookups time_lookups(uint32_t count, bool recording) {
    static uint32_t draws[DRAWS];
    static volatile uint64_t sink;
    kiln_warmup *warmup = create((kiln_warmup_desc){.record.write = recording ? discard : NULL});
    kiln_catalog *catalog = add_catalog(warmup);
    kiln_item *items = make_items(0, count);
    const double start = host_now_ms();
    const kiln_ticket ticket = begin(catalog, 0, count);
    const double begin_ms = host_now_ms() - start;
    MUST(kiln_catalog_wait(catalog, ticket, KILN_UNLIMITED, &error));
    for (uint64_t i = 0, x = 1; i < DRAWS; i++)
        draws[i] = (uint32_t)((x = x * 6364136223846793005u + 1442695040888963407u) >> 33) % count;

    double resolve[21], find[21];
    const kiln_pipeline_table *table = kiln_catalog_table(catalog);
    for (uint32_t round = 0; round < HOST_COUNT(resolve); round++) {
        resolve[round] = -host_now_ms();
        for (uint32_t i = 0; i < DRAWS; i++) {
            const kiln_pipeline pipeline = kiln_resolve(table, draws[i]);
            sink = pipeline.handle ^ pipeline.layout;
        }
        resolve[round] += host_now_ms();
        find[round] = -host_now_ms();
        for (uint32_t i = 0; i < DRAWS; i++)
            sink = kiln_catalog_find(catalog, &items[draws[i]].variant, 0);
        find[round] += host_now_ms();
    }
    if (sink != draws[DRAWS - 1])
        host_fail("kiln_catalog_find gave the wrong item");
    free(items);
    kiln_warmup_destroy(warmup);
    return (lookups){begin_ms * 1e6 / count,
                     host_quantile(resolve, HOST_COUNT(resolve), 0.5) * 1e6 / DRAWS,
                     host_quantile(find, HOST_COUNT(find), 0.5) * 1e6 / DRAWS};
}

static void print_frames(double us[FRAMES]) {
    const double median = host_quantile(us, FRAMES, 0.5);
    printf(" %7.1f /%6.1f", median, host_quantile(us, FRAMES, 0.99));
}

int main(void) {
    static const uint32_t sizes[] = {1000, 10000, 100000, 1000000};
    static const setup setups[] = {
        {"timed, 4 busy workers", KILN_WARMUP_TIMED, 4, KILN_UNLIMITED, 0},
        {"timed, workers woken each frame", KILN_WARMUP_TIMED, 4, 1, 0},
        {"16 items a frame, on the owner", KILN_WARMUP_DETERMINISTIC, 0, ITEMS_A_FRAME, 0},
        {"the same, in catalogs of 10", KILN_WARMUP_DETERMINISTIC, 0, ITEMS_A_FRAME, 10}};
    double us[FRAMES], swap_us[HOST_COUNT(sizes)];
    printf("%-34s", "us a frame: median / 99th; queued:");
    for (uint32_t i = 0; i < HOST_COUNT(sizes); i++)
        printf(" %15u", sizes[i]);
    for (uint32_t row = 0; row < HOST_COUNT(setups); row++) {
        printf("\n%-34s", setups[row].name);
        for (uint32_t i = 0; i < HOST_COUNT(sizes); i++) {
            time_frames(&setups[row], sizes[i], us);
            print_frames(us);
        }
    }
    printf("\n%-34s", "after swapping in as many");
    for (uint32_t i = 0; i < HOST_COUNT(sizes); i++) {
        time_swap(sizes[i], us);
        swap_us[i] = us[0];
        print_frames(us);
    }
    printf("\n%-34s", "the frame of the swap itself");
    for (uint32_t i = 0; i < HOST_COUNT(sizes); i++)
        printf(" %15.1f", swap_us[i]);

    printf("\n\n%10s %16s %16s %16s %16s\n", "items", "begin, ns each", "resolve, ns",
           "when recording", "find, ns");
    for (uint32_t i = 0; i < HOST_COUNT(sizes); i++) {
        const lookups times = time_lookups(sizes[i], false);
        printf("%10u %16.0f %16.2f %16.2f %16.1f\n", sizes[i], times.begin_ns, times.resolve_ns,
               time_lookups(sizes[i], true).resolve_ns, times.find_ns);
    }
    return 0;
}
