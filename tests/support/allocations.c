/* Failing each allocation of a call in turn. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): for sched_setaffinity */
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/memory.h"
#include "support/support.h"

static atomic_long allocations_until_failure;
static atomic_long live_allocations;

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

#ifdef CPU_SET

static bool has_failed;
static long fork_count;

/* A child process goes on without the block, and its parent goes on with it. */
static void *allocate_and_fork(size_t count, size_t size)
{
    if (!has_failed) {
        const pid_t child = fork();
        if (child == 0) {
            has_failed = true;
            return NULL;
        }
        int outcome = -1;
        ck_assert_msg(child > 0 && waitpid(child, &outcome, 0) == child && outcome == 0,
                      "the attempt leaked, crashed or gave another status when allocation %ld failed", fork_count);
        fork_count++;
    }
    live_allocations++;
    return calloc(count, size);
}

static void fork_at_each_allocation(hssbem_status (*attempt)(void *context), void *context)
{
    /* A fork copies only one thread, and on one core the library starts no others. */
    cpu_set_t usual_cores;
    cpu_set_t one_core;
    CPU_ZERO(&one_core);
    CPU_SET((size_t)sched_getcpu(), &one_core);
    ck_assert_int_eq(sched_getaffinity(0, sizeof usual_cores, &usual_cores), 0);
    ck_assert_int_eq(sched_setaffinity(0, sizeof one_core, &one_core), 0);

    const allocator usual = hsb_allocator;
    hsb_allocator = (allocator){allocate_and_fork, count_release};
    live_allocations = 0;
    fork_count = 0;
    const hssbem_status status = attempt(context);
    if (has_failed) {
        _exit(status == HSSBEM_ERROR_MEMORY && live_allocations == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    hsb_allocator = usual;
    ck_assert_int_eq(sched_setaffinity(0, sizeof usual_cores, &usual_cores), 0);
    ck_assert_msg(status == HSSBEM_OK, "%s", hssbem_error_message());
    ck_assert_msg(live_allocations == 0, "%ld blocks leaked", live_allocations);
    ck_assert_msg(fork_count > 0, "the attempt allocates nothing");
}

#endif

void fail_each_allocation_of_long_call(hssbem_status (*attempt)(void *context), void *context)
{
#ifdef CPU_SET
    if (!runs_all_cases()) {
        fork_at_each_allocation(attempt, context);
        return;
    }
#endif
    fail_each_allocation(attempt, context);
}
