#include "draw/key.h"

/* The lowest run of ones in `bits`. */
static uint64_t lowest_run(uint64_t bits) {
    return bits & ~(bits + (bits & (0 - bits)));
}

static unsigned run_length(uint64_t run) {
    return kiln_bit_width(run) - kiln_lowest_bit(run);
}

/* Fills the narrowest gaps between fields until few enough are left. */
static uint64_t join_fields(uint64_t used) {
    for (;;) {
        uint64_t gaps = ~used & kiln_low_mask(kiln_bit_width(used) - 1) & (0 - (used & (0 - used)));
        uint64_t narrowest = lowest_run(gaps);
        int fields = 1;
        for (; gaps; gaps ^= lowest_run(gaps), fields++)
            if (run_length(lowest_run(gaps)) < run_length(narrowest))
                narrowest = lowest_run(gaps);
        if (fields <= KILN_SQUEEZE_FIELDS)
            return used;
        used |= narrowest;
    }
}

kiln_squeeze kiln_squeeze_plan(uint64_t used) {
    kiln_squeeze plan = {{0}, {0}, 0};
    int count = 0;
    for (uint64_t left = used ? join_fields(used) : 0; left; left ^= plan.masks[count++])
        plan.masks[count] = lowest_run(left);
    while (count--) {
        plan.shifts[count] = 64 - plan.bits - kiln_bit_width(plan.masks[count]);
        plan.bits += run_length(plan.masks[count]);
    }
    return plan;
}
