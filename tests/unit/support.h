/* What every Check program shares. */
#ifndef TESTS_UNIT_SUPPORT_H
#define TESTS_UNIT_SUPPORT_H

#include <check.h>
#include <moeflow/sdk.h>

/* A context of the real host, for the current test. It may create any table, and finds its own. */
mf_context *test_context(void);
/* Runs the suite and returns the program's exit status. */
int test_run(Suite *suite);

#endif
