/* A frame's statistics, in words. */
#include <shaderkiln/draw.h>

#include "core/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

const char *kiln_break_name(kiln_break reason) {
    static const char *const names[KILN_BREAK_COUNT] = {
        "layer", "pipeline", "material", "mirroring", "geometry", "mesh", "limit"};
    return (unsigned)reason < KILN_BREAK_COUNT ? names[reason] : NULL;
}

kiln_break kiln_draw_stats_worst_break(const kiln_draw_stats *stats) {
    int worst = 0;
    for (int i = 1; i < KILN_BREAK_COUNT; i++)
        if (stats->breaks[i] > stats->breaks[worst])
            worst = i;
    return stats->breaks[worst] ? (kiln_break)worst : KILN_BREAK_COUNT;
}

typedef struct writer {
    char *text;
    size_t capacity, length;
} writer;

KILN_PRINTF(2, 3) static void put(writer *out, const char *format, ...) {
    const size_t room = out->length < out->capacity ? out->capacity - out->length : 0;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(room ? out->text + out->length : NULL, room, format, arguments);
    va_end(arguments);
    out->length += length > 0 ? (size_t)length : 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written through `out`
size_t kiln_draw_stats_format(const kiln_draw_stats *stats, char *text, size_t capacity) {
    writer out = {text, capacity, 0};
    put(&out,
        "%" PRIu64 " draws, %" PRIu64 " commands, %" PRIu64 " calls (%" PRIu64 " multi-draws)",
        stats->draws, stats->commands, stats->calls, stats->multi_draws);
    if (stats->dropped)
        put(&out, ", %" PRIu64 " dropped", stats->dropped);
    put(&out, "\n");
    for (int kind = 0; kind < KILN_STATE_KIND_COUNT; kind++)
        if (stats->sets.applied[kind] || stats->sets.skipped[kind])
            put(&out, "%s: %" PRIu64 " applied, %" PRIu64 " skipped\n",
                kiln_state_kind_name((kiln_state_kind)kind), stats->sets.applied[kind],
                stats->sets.skipped[kind]);
    const kiln_break worst = kiln_draw_stats_worst_break(stats);
    if (worst != KILN_BREAK_COUNT)
        put(&out, "batches broken most by %s: %" PRIu64 " times\n", kiln_break_name(worst),
            stats->breaks[worst]);
    return out.length;
}
