/* Assertions, outside data, sweeps, and memory for a test. */
#include "support/support.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

static arena memory_of_test;

void assert_failure(hssbem_status got, hssbem_status expected, const char *words, const char *call)
{
    ck_assert_msg(got == expected, "%s gave status %d, not %d (%s)", call, got, expected, hssbem_error_message());
    ck_assert_msg(strstr(hssbem_error_message(), words) != NULL, "%s: \"%s\" is not in \"%s\"", call, words,
                  hssbem_error_message());
}

const char *shared_path(const char *format, ...)
{
    static char path[2 * PATH_MAX];
    char name[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    const char *const folder = getenv("HSSBEM_SHARED");
    snprintf(path, sizeof path, "%s/%s", folder != NULL ? folder : "../shared", name);
    return path;
}

bool have_shared_data(const char *tests)
{
    const bool present = access(shared_path("cases"), R_OK) == 0;
    if (!present) {
        printf("skipped: %s, since %s is missing\n", tests, shared_path("cases"));
        fflush(stdout);
    }
    return present;
}

bool runs_all_cases(void)
{
    const char *const value = getenv("HSSBEM_TEST_ALL");
    return value != NULL && strcmp(value, "1") == 0;
}

void add_sweep(TCase *tests, const TTest *test, int count, size_t chosen_count, const int *chosen)
{
    if (runs_all_cases()) {
        tcase_add_loop_test(tests, test, 0, count);
        return;
    }
    for (size_t k = 0; k < chosen_count; k++) {
        if (chosen[k] < 0 || chosen[k] >= count) {
            fprintf(stderr, "%s has no case %d\n", test->name, chosen[k]);
            exit(EXIT_FAILURE);
        }
        tcase_add_loop_test(tests, test, chosen[k], chosen[k] + 1);
    }
    printf("left out: %d cases of %s\n", count - (int)chosen_count, test->name);
    fflush(stdout);
}

void *test_memory(size_t count, size_t size)
{
    void *const block = hsb_arena_allocate(&memory_of_test, count, size);
    ck_assert_ptr_nonnull(block);
    return block;
}

void free_test_memory(void)
{
    hsb_arena_free(&memory_of_test);
}

double relative_error(size_t count, const double *actual, const double *expected)
{
    double difference = 0;
    double size = 0;
    for (size_t i = 0; i < count; i++) {
        difference += (actual[i] - expected[i]) * (actual[i] - expected[i]);
        size += expected[i] * expected[i];
    }
    return sqrt(difference / size);
}
