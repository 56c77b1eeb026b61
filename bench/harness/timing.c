/* Medians and percentiles, by nearest rank. */
#include "harness/timing.h"

#include <stdlib.h>
#include <time.h>

#include "base/sizes.h"
#include "harness/bench.h"

enum { FEWEST_REPEATS = 3, MOST_REPEATS = 10000 };

double thread_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int compare_times(const void *a, const void *b)
{
    const double first = *(const double *)a;
    const double second = *(const double *)b;
    return (first > second) - (first < second);
}

timing summarize_times(size_t count, double *seconds)
{
    if (count == 0) {
        return (timing){0};
    }
    qsort(seconds, count, sizeof *seconds, compare_times);
    return (timing){count, seconds[(count - 1) / 2], seconds[size_divide_up(99 * count, 100) - 1]};
}

timing time_repeatedly(void (*work)(void *context), void *context, double seconds)
{
    arena scratch = {0};
    double *const times = ALLOCATE(&scratch, MOST_REPEATS, double);
    work(context);
    size_t count = 0;
    for (double spent = 0; count < FEWEST_REPEATS || (spent < seconds && count < MOST_REPEATS); count++) {
        const double start = clock_seconds();
        work(context);
        times[count] = clock_seconds() - start;
        spent += times[count];
    }
    const timing result = summarize_times(count, times);
    hsb_arena_free(&scratch);
    return result;
}
