/* Parallel loops and progress reports. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): for sched_getaffinity */
#include "base/thread_pool.h"

#include <limits.h>
#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/sizes.h"
#include "base/status.h"
#include "base/system/container.h"
#include "base/system/traps.h"

enum { MAX_THREADS = 256 };

typedef struct shared_loop {
    hssbem_task task;
    void *job;
    size_t count;
    atomic_size_t next;
} shared_loop;

static size_t allowed_core_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (size_t)CPU_COUNT(&allowed);
    }
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (size_t)online : 1;
}

/* The quota is read once, since that takes longer than a short loop. It is rounded up, so that all of it is used. */
size_t hsb_core_count(void)
{
    static atomic_size_t quota;
    if (quota == 0) {
        quota = (size_t)fmax(1, fmin(ceil(hsb_container_cores("")), INT_MAX));
    }
    return size_min(allowed_core_count(), quota);
}

static void run_on_host_thread(void *argument, size_t index)
{
    HSB_MASK_TRAPS;
    const shared_loop *const loop = argument;
    loop->task(loop->job, index);
}

static void *take_tasks(void *argument)
{
    shared_loop *const loop = argument;
    for (size_t i = loop->next++; i < loop->count; i = loop->next++) {
        loop->task(loop->job, i);
    }
    return NULL;
}

void hsb_parallel_for(const thread_pool *pool, size_t count, hssbem_task task, void *job)
{
    shared_loop loop = {.task = task, .job = job, .count = count};
    if (pool->parallel != NULL) {
        HSB_UNMASK_TRAPS;
        pool->parallel(pool->parallel_context, count, run_on_host_thread, &loop);
        return;
    }
    pthread_t threads[MAX_THREADS];
    const size_t wanted = size_min(size_min(hsb_core_count(), count), MAX_THREADS);
    size_t started = 0; /* the caller works too, and does all that threads which cannot start would have done */
    while (started + 1 < wanted && pthread_create(&threads[started], NULL, take_tasks, &loop) == 0) {
        started++;
    }
    take_tasks(&loop);
    for (size_t i = 0; i < started; i++) {
        pthread_join(threads[i], NULL);
    }
}

thread_pool hsb_pool_stage(const thread_pool *pool, double from, double to)
{
    thread_pool stage = *pool;
    stage.start = pool->start + from * pool->span;
    stage.span = (to - from) * pool->span;
    return stage;
}

hssbem_status hsb_report(const thread_pool *pool, double fraction)
{
    const double done = pool->start + fraction * pool->span;
    HSB_UNMASK_TRAPS;
    if (pool->progress != NULL && pool->progress(pool->progress_context, done) != 0) {
        return HSB_FAIL(HSSBEM_ERROR_CANCELLED, "the progress callback cancelled the work");
    }
    return HSSBEM_OK;
}
