/* Parallel loops and progress reports. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): for sched_getaffinity */
#include "base/thread_pool.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/sizes.h"
#include "base/status.h"

enum { MAX_THREADS = 256 };

typedef struct shared_loop {
    hssbem_task task;
    void *job;
    size_t count;
    atomic_size_t next;
} shared_loop;

size_t hsb_core_count(void)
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
    if (pool->parallel != NULL) {
        pool->parallel(pool->parallel_context, count, task, job);
        return;
    }
    shared_loop loop = {.task = task, .job = job, .count = count};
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
    if (pool->progress != NULL && pool->progress(pool->progress_context, pool->start + fraction * pool->span) != 0) {
        return HSB_FAIL(HSSBEM_ERROR_CANCELLED, "the progress callback cancelled the work");
    }
    return HSSBEM_OK;
}
