/* What the fuzz targets share. */
#ifndef KILN_TESTS_FUZZ_H
#define KILN_TESTS_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Each target defines this, and returns 0. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Ends the run as a crash would, unless the property holds. */
#define FUZZ_REQUIRE(property) ((property) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #property))
_Noreturn void fuzz_fail(const char *file, int line, const char *property);

/* Writes a file in a scratch folder that lasts as long as the process. The path that is returned
 * is valid until the next call. */
const char *fuzz_write(const char *name, const void *data, size_t size);

/* While this is on, the build side finds no file but those in the scratch folder. */
void fuzz_confine(bool confined);

#endif
