/* Exact counts of variants, at any size. */
#ifndef KILN_BUILD_COUNT_H
#define KILN_BUILD_COUNT_H

#include "build/variants/diagram.h"

/* Digits in base 10^9, lowest first; none for 0. */
typedef kiln_numbers kiln_count;

/* Adds the number of variants in `set` to `total`. */
void kiln_count_add(kiln_count *total, const kiln_diagram *diagram, kiln_node set);

const char *kiln_count_text(kiln_arena *arena, const kiln_count *count);

/* The two together, for one set. */
const char *kiln_count_set(kiln_arena *arena, const kiln_diagram *diagram, kiln_node set);

#endif
