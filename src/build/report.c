#include "build/report.h"

#include "core/error.h"

#include <stdio.h>

size_t kiln_diagnostic_format(const kiln_diagnostic *diagnostic, char *text, size_t capacity) {
    char place[32] = "";
    if (diagnostic->column)
        snprintf(place, sizeof place, ":%u:%u", diagnostic->line, diagnostic->column);
    else if (diagnostic->line)
        snprintf(place, sizeof place, ":%u", diagnostic->line);
    return (size_t)snprintf(text, capacity, "%s%s: %s: %s%s%s", diagnostic->file, place,
                            diagnostic->severity == KILN_SEVERITY_ERROR ? "error" : "warning",
                            diagnostic->message, *diagnostic->notes ? "\n" : "", diagnostic->notes);
}

void kiln_report(const kiln_reporter *reporter, const kiln_diagnostic *diagnostic, kiln_code code,
                 kiln_error *error) {
    if (reporter->report)
        reporter->report(reporter->user, diagnostic);
    if (diagnostic->severity == KILN_SEVERITY_ERROR && !error->code) {
        error->code = code;
        kiln_diagnostic_format(diagnostic, error->message, sizeof error->message);
    }
}
