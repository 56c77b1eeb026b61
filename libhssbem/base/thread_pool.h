/* The thread pool that long work runs on, and its reports of progress. */
#ifndef HSB_BASE_THREAD_POOL_H
#define HSB_BASE_THREAD_POOL_H

#include <stddef.h>

#include "hssbem/builder.h"

/* {0} uses a thread for each core and reports to nobody. */
typedef struct thread_pool {
    hssbem_parallel_callback parallel;
    void *parallel_context;
    hssbem_progress_callback progress;
    void *progress_context;
    double start; /* this stage covers the progress from start to start + span */
    double span;
} thread_pool;

/* Runs task(job, i) for each i below count. A task must not call BLAS, and its result must not depend on the order. */
void hsb_parallel_for(const thread_pool *pool, size_t count, hssbem_task task, void *job);

/* Returns the same pool, for the stage between two fractions of its present work. */
thread_pool hsb_pool_stage(const thread_pool *pool, double from, double to);

/* Tells what fraction of the present work is done. Errors: CANCELLED. */
hssbem_status hsb_report(const thread_pool *pool, double fraction);

/* Returns the cores that this process may use, by its affinity and its container's quota. */
size_t hsb_core_count(void);

#endif
