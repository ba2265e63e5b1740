#include "warmup/costs.h"

#include "core/bytes.h"
#include "core/error.h"
#include "core/memory.h"

enum {
    MOST_SLOTS = 1 << 19,
    PROBES = 32,
    RECORD_BYTES = 8 + 4 * KILN_WORK_COUNT
};

static const char file_name[] = "warmup-costs.bin";

/* The slot that holds `key`, or else a free one, or else the one to displace. */
static kiln_cost *slot_for(const kiln_costs *costs, uint64_t key) {
    for (size_t i = 0; i < PROBES; i++) {
        kiln_cost *slot = &costs->slots[(key + i) & (costs->capacity - 1)];
        if (slot->key == key || !slot->key)
            return slot;
    }
    return &costs->slots[key & (costs->capacity - 1)];
}

static void remember(kiln_costs *costs, const kiln_cost *cost) {
    kiln_cost *slot = slot_for(costs, cost->key);
    costs->count += !slot->key;
    *slot = *cost;
}

bool kiln_costs_reserve(kiln_costs *costs, const kiln_allocator *allocator, size_t count,
                        kiln_error *error) {
    size_t capacity = PROBES;
    while (capacity < MOST_SLOTS && capacity < 2 * count)
        capacity *= 2;
    if (capacity <= costs->capacity)
        return true;
    kiln_cost *slots = kiln_allocate_zeroed(allocator, capacity, sizeof *slots, error);
    if (!slots)
        return false;
    kiln_costs old = *costs;
    costs->slots = slots;
    costs->capacity = capacity;
    costs->count = 0;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            remember(costs, &old.slots[i]);
    kiln_costs_release(&old, allocator);
    return true;
}

void kiln_costs_release(kiln_costs *costs, const kiln_allocator *allocator) {
    kiln_release(allocator, costs->slots, costs->capacity, sizeof *costs->slots);
    *costs = (kiln_costs){0};
}

kiln_cost kiln_costs_find(const kiln_costs *costs, uint64_t key) {
    const kiln_cost *slot = costs->count ? slot_for(costs, key) : NULL;
    return slot && slot->key == key ? *slot : (kiln_cost){.key = key};
}

static float expectation(const kiln_cost *cost, kiln_work work, int32_t weight) {
    return cost->us[work] ? (float)cost->us[work] : (float)weight;
}

int64_t kiln_costs_estimate(const kiln_costs *costs, const kiln_cost *cost, kiln_work work,
                            int32_t weight) {
    /* Dear on purpose: the first of each kind should not have company in a frame. */
    static const uint32_t first_guess_us[KILN_WORK_COUNT] = {20000, 20000, 100000};
    const kiln_trend *trend = &costs->trends[work][cost->us[work] != 0];
    if (trend->expected == 0)
        return cost->us[work] ? cost->us[work] : first_guess_us[work];
    const float us = expectation(cost, work, weight) * trend->measured / trend->expected + 0.5f;
    return us < 1 ? 1 : us > (float)UINT32_MAX ? UINT32_MAX : (int64_t)us;
}

void kiln_costs_learn(kiln_costs *costs, kiln_cost *cost, kiln_work work, int32_t weight,
                      int64_t us) {
    kiln_trend *trend = &costs->trends[work][cost->us[work] != 0];
    trend->expected = trend->expected * 0.75f + expectation(cost, work, weight);
    trend->measured = trend->measured * 0.75f + (float)us;
    cost->us[work] = us < UINT32_MAX ? (uint32_t)us : UINT32_MAX;
    remember(costs, cost);
}

bool kiln_costs_load(kiln_costs *costs, const kiln_allocator *allocator,
                     const kiln_backend *backend, kiln_error *error) {
    kiln_stored stored;
    if (kiln_stored_load(&stored, allocator, &backend->storage, file_name, backend->identity) ==
        KILN_STORED_NO_MEMORY)
        return KILN_FAIL(error, KILN_ERROR_MEMORY, "out of memory for the learned costs");
    const size_t count = stored.size / RECORD_BYTES;
    const bool reserved = kiln_costs_reserve(costs, allocator, count, error);
    for (size_t i = 0; reserved && i < count; i++) {
        const uint8_t *record = stored.data + i * RECORD_BYTES;
        kiln_cost cost = {.key = kiln_load64(record)};
        for (size_t work = 0; work < KILN_WORK_COUNT; work++)
            cost.us[work] = kiln_load32(record + 8 + 4 * work);
        if (cost.key)
            remember(costs, &cost);
    }
    kiln_stored_release(&stored);
    return reserved;
}

bool kiln_costs_snapshot(const kiln_costs *costs, const kiln_allocator *allocator,
                         kiln_stored *snapshot, kiln_error *error) {
    if (!kiln_stored_create(snapshot, allocator, costs->count * RECORD_BYTES, error))
        return false;
    uint8_t *record = snapshot->data;
    for (size_t i = 0; i < costs->capacity; i++) {
        if (!costs->slots[i].key)
            continue;
        kiln_store64(record, costs->slots[i].key);
        for (size_t work = 0; work < KILN_WORK_COUNT; work++)
            kiln_store32(record + 8 + 4 * work, costs->slots[i].us[work]);
        record += RECORD_BYTES;
    }
    return true;
}

bool kiln_costs_save(const kiln_stored *snapshot, const kiln_backend *backend, kiln_error *error) {
    return kiln_stored_save(snapshot, &backend->storage, file_name, backend->identity, error);
}
