/* What all tests share. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <check.h>
#include <stdbool.h>
#include <stddef.h>

#include "hssbem.h"

/* Each file of tests defines this, to add them to the case that main runs. */
void add_tests(TCase *tests);

#define ASSERT_OK(call) ck_assert_msg((call) == HSSBEM_OK, "%s failed: %s", #call, hssbem_error_message())

/* The call fails with this status, and its message holds these words. */
#define ASSERT_FAILS(call, status, words) assert_failure((call), status, words, #call)
void assert_failure(hssbem_status got, hssbem_status expected, const char *words, const char *call);

/* Whether the folder of outside data is there. If not, it says that the named tests were skipped. */
bool have_shared_data(const char *tests);
/* The path of a file in that folder. It lasts until the next call. */
const char *shared_path(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Whether HSSBEM_TEST_ALL is 1, as `scripts/test --all` sets it. */
bool runs_all_cases(void);

/* Adds a loop test of `count` slow cases. Only the listed ones run, unless runs_all_cases(). */
#define ADD_SWEEP(tests, test, count, ...)                                                                             \
    add_sweep(tests, test, count, sizeof((int[]){__VA_ARGS__}) / sizeof(int), (int[]){__VA_ARGS__})
void add_sweep(TCase *tests, const TTest *test, int count, size_t chosen_count, const int *chosen);

/* Zeroed memory that lasts until the test ends. */
void *test_memory(size_t count, size_t size);
#define TEST_ARRAY(count, type) ((type *)test_memory(count, sizeof(type)))
void free_test_memory(void);

/* |actual - expected| / |expected|, in the 2-norm. */
double relative_error(size_t count, const double *actual, const double *expected);

/* Runs `attempt` with its first allocation failing, then its second, and so on until it succeeds. Each failure must
 * be HSSBEM_ERROR_MEMORY and leak nothing. `attempt` frees what it makes. */
void fail_each_allocation(hssbem_status (*attempt)(void *context), void *context);
/* It checks the same, but forks at each allocation, so the work before it is done only once. That takes one thread, and
 * an attempt that writes no file. If runs_all_cases(), it is fail_each_allocation. */
void fail_each_allocation_of_long_call(hssbem_status (*attempt)(void *context), void *context);

#endif
