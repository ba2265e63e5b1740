/* Filling in a kiln_error. */
#ifndef KILN_CORE_ERROR_H
#define KILN_CORE_ERROR_H

#include <shaderkiln/core.h>

#if defined(__MINGW32__) && !defined(__clang__)
#define KILN_PRINTF(text, first) __attribute__((format(gnu_printf, text, first)))
#elif defined(__GNUC__)
#define KILN_PRINTF(text, first) __attribute__((format(printf, text, first)))
#else
#define KILN_PRINTF(text, first)
#endif

/* All accept a NULL error. */
void kiln_error_set(kiln_error *error, kiln_code code, const char *format, ...) KILN_PRINTF(3, 4);
void kiln_error_append(kiln_error *error, const char *format, ...) KILN_PRINTF(2, 3);

/* For `return KILN_FAIL(error, code, "...")`. A macro, so that analysers see the false. */
#define KILN_FAIL(...) (kiln_error_set(__VA_ARGS__), false)

#endif
