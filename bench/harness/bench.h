/* What every section of the benchmarks is given, and how it fails. */
#ifndef BENCH_HARNESS_BENCH_H
#define BENCH_HARNESS_BENCH_H

#include <limits.h>
#include <math.h>
#include <stdbool.h>

#include "base/matrix.h"
#include "hssbem.h"

/* The tolerances that models are measured at. */
#define DEFAULT_TOLERANCE 1e-2
#define TIGHT_TOLERANCE 1e-3

typedef struct settings {
    const char *source; /* the root of the project */
    const char *shared; /* the folder of outside data, which may not exist */
    const char *output; /* for tables and plots */
    const char *cache;  /* for what is kept between runs */
    const char *organ;  /* the only one to measure, or NULL */
    double tolerance;   /* the only one to measure, or 0 */
    bool quick;         /* tiny shapes and few repeats: it checks the answers, and its times mean nothing */
    bool alone;         /* without the rivals */
} settings;

static inline bool wants_tolerance(const settings *run, double tolerance)
{
    return run->tolerance == 0 || run->tolerance == tolerance;
}

/* Ends the run. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Ends the run if a call into the library fails. */
#define MUST(call) ((call) == HSSBEM_OK ? (void)0 : die("%s: %s", #call, hssbem_error_message()))

/* Zeroed memory from an arena. It ends the run if there is none. */
__attribute__((returns_nonnull)) void *must_allocate(arena *owner, size_t count, size_t size);
#define ALLOCATE(owner, count, type) ((type *)must_allocate(owner, count, sizeof(type)))

static inline matrix take_matrix(arena *owner, size_t rows, size_t columns)
{
    return matrix_view(ALLOCATE(owner, rows * columns, double), rows, columns);
}

/* Checks an answer. If it is wrong, the run says so, goes on, and fails at its end. */
void check(bool right, const char *format, ...) __attribute__((format(printf, 2, 3)));
size_t failed_check_count(void);

/* |actual - expected| / |expected|, in the 2-norm. */
double relative_distance(size_t count, const double *actual, const double *expected);

/* The larger of two errors, where NaN is the largest of all. */
static inline double worse_error(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

/* Tells whoever waits what the run is doing. */
void progress(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* A short string by value, so that format_text(...).chars can be an argument. */
typedef struct text {
    char chars[PATH_MAX];
} text;
text format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
