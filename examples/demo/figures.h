/* What both runs measured, for programs and for people. */
#ifndef KILN_DEMO_FIGURES_H
#define KILN_DEMO_FIGURES_H

#include "play.h"

void figures_print_json(const demo *d, const gpu_device *device, unsigned validation_messages);
void figures_print_summary(const demo *d, const char *device);

#endif
