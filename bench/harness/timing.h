/* Times, and their statistics. */
#ifndef BENCH_HARNESS_TIMING_H
#define BENCH_HARNESS_TIMING_H

#include <math.h>
#include <stddef.h>

#include "base/clock.h"

/* In seconds. With no samples, nothing was measured. */
typedef struct timing {
    size_t samples;
    double median;
    double percentile_99;
} timing;

/* NaN if nothing was measured. */
static inline double median_of(timing time)
{
    return time.samples > 0 ? time.median : (double)NAN;
}

/* This clock stands while the calling thread waits for a core, which would otherwise decide a 99th percentile. */
double thread_seconds(void);

/* Sorts the times. */
timing summarize_times(size_t count, double *seconds);

/* Calls work(context) once to warm up, and then times it for about this long: at least 3 and at most 10,000 times. */
timing time_repeatedly(void (*work)(void *context), void *context, double seconds);

#endif
