#include "support.h"

#include "host/call.h"
#include <stdlib.h>

mf_context *test_context(void)
{
    /* Check forks for each test, so each gets a fresh one. */
    static call *test_call;
    if (!test_call)
        test_call = call_create(NULL);
    return &test_call->ctx;
}

int test_run(Suite *suite)
{
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    const int failed_count = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
