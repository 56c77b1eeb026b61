/* Assertions, outside data, and an allocator that fails on request. */
#include "support/support.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"

static arena memory_of_test;
static atomic_long allocations_until_failure;
static atomic_long live_allocations;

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

static void *allocate_or_fail(size_t count, size_t size)
{
    if (allocations_until_failure-- == 0) {
        return NULL;
    }
    live_allocations++;
    return calloc(count, size);
}

static void count_release(void *memory)
{
    live_allocations--;
    free(memory);
}

void fail_each_allocation(hssbem_status (*attempt)(void *context), void *context)
{
    const allocator usual = hsb_allocator;
    hsb_allocator = (allocator){allocate_or_fail, count_release};
    for (long failing = 0;; failing++) {
        allocations_until_failure = failing;
        live_allocations = 0;
        const hssbem_status status = attempt(context);
        ck_assert_msg(live_allocations == 0, "%ld blocks leaked when allocation %ld failed", live_allocations, failing);
        if (allocations_until_failure >= 0) {
            ck_assert_msg(status == HSSBEM_OK, "%s", hssbem_error_message());
            ck_assert_msg(failing > 0, "the attempt allocates nothing");
            break;
        }
        ck_assert_msg(status == HSSBEM_ERROR_MEMORY, "status %d when allocation %ld failed", status, failing);
    }
    hsb_allocator = usual;
}
