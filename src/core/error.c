#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void kiln_error_set(kiln_error *error, kiln_code code, const char *format, ...) {
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    error->code = code;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

void kiln_error_append(kiln_error *error, const char *format, ...) {
    if (!error)
        return;
    const size_t used = strlen(error->message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, arguments);
    va_end(arguments);
}
