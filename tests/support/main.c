/* Runs the tests of one file. */
#include <stdlib.h>

#include "support/model_cache.h"
#include "support/support.h"

int main(int argc, char **argv)
{
    (void)argc;
    Suite *const suite = suite_create(argv[0]);
    TCase *const tests = tcase_create("all");
    tcase_set_timeout(tests, 0); /* speed is the benchmark's business */
    tcase_add_checked_fixture(tests, NULL, free_test_memory);
    add_tests(tests);
    suite_add_tcase(suite, tests);

    SRunner *const runner = srunner_create(suite);
    if (!runs_all_cases()) {
        open_model_cache();
    }
    srunner_run_all(runner, CK_ENV);
    close_model_cache();
    const int failures = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
