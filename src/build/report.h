/* Handing diagnostics to the caller. */
#ifndef KILN_BUILD_REPORT_H
#define KILN_BUILD_REPORT_H

#include <shaderkiln/build.h>

/* An error also becomes `error` under `code`, unless that already holds one: start it zeroed. */
void kiln_report(const kiln_reporter *reporter, const kiln_diagnostic *diagnostic, kiln_code code,
                 kiln_error *error);

#endif
