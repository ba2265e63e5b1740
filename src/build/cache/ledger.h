/* A file of sizes, to which each new entry adds its own, so that a build can tell the cache's total
 * without listing folders. Only a sweep makes it, and one that is missing or torn calls for one. */
#ifndef KILN_BUILD_LEDGER_H
#define KILN_BUILD_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

void kiln_ledger_add(const char *cache, uint64_t size);
bool kiln_ledger_within(const char *cache, uint64_t limit);

/* Starts it anew, or removes it for a total of 0. */
void kiln_ledger_reset(const char *cache, uint64_t total);

#endif
