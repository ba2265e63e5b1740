/* What every back end must do alike. Each test's state is a rig that is open but not started. */
#ifndef KILN_TESTS_CONFORMANCE_SUITE_H
#define KILN_TESTS_CONFORMANCE_SUITE_H

#include "conformance/rig.h"

int suite_open(void **state);
int suite_close(void **state);

#define SUITE_TEST(name) cmocka_unit_test_setup_teardown(name, suite_open, suite_close)

/* Each returns how many tests failed. */
int suite_run_warming(void);
int suite_run_drawing(void);

#endif
