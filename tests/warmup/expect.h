/* Assertions that the warm-up's tests and its back ends' tests share. */
#ifndef KILN_TESTS_WARMUP_EXPECT_H
#define KILN_TESTS_WARMUP_EXPECT_H

#include "support/test.h"

#include <shaderkiln/warmup.h>
#include <string.h>

#define TEST(name) static void name(void **unused __attribute__((unused)))

/* All zeros for a stale ticket, which the library must write itself. */
static inline kiln_progress progress_of(const kiln_catalog *catalog, kiln_ticket ticket) {
    kiln_progress progress;
    memset(&progress, 1, sizeof progress);
    kiln_catalog_progress(catalog, ticket, &progress, NULL);
    return progress;
}

#define EXPECT_PROGRESS(catalog, ticket, warm, broken, is_ready)                                   \
    do {                                                                                           \
        const kiln_progress seen = progress_of(catalog, ticket);                                   \
        assert_int_equal(seen.warmed, warm);                                                       \
        assert_int_equal(seen.failed, broken);                                                     \
        assert_int_equal(seen.ready, is_ready);                                                    \
    } while (0)

#endif
