/* Asking the system about memory, and BLAS about its speed. */
#include "precompute/machine.h"

#include <math.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/lapack.h"
#include "base/status.h"
#include "base/system/container.h"

enum { PROBE_SIZE = 512, PROBE_RUNS = 3 };

static double left_under_limit(int resource, const char *label_of_use)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
        return HUGE_VAL;
    }
    return (double)limit.rlim_cur - 1024 * hsb_read_figure("/proc/self", "status", label_of_use, 0);
}

double hsb_available_memory(void)
{
    const double installed = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    const double machine = 1024 * hsb_read_figure("/proc", "meminfo", "MemAvailable:", installed / 1024);
    const double group = hsb_container_memory("");
    const double limits = fmin(left_under_limit(RLIMIT_AS, "VmSize:"), left_under_limit(RLIMIT_DATA, "VmData:"));
    return fmax(0, fmin(machine, fmin(group, limits)));
}

hssbem_status hsb_measure_blas(double *flops_per_second)
{
    arena scratch = {0};
    const matrix both = matrix_allocate(&scratch, PROBE_SIZE, 2 * PROBE_SIZE);
    HSB_TRY(hsb_arena_status(&scratch));
    const matrix factor = matrix_columns(both, 0, PROBE_SIZE);
    double fastest = HUGE_VAL;
    for (size_t run = 0; run < PROBE_RUNS; run++) {
        const double start = clock_seconds();
        hsb_multiply(1, factor, AS_IS, factor, AS_IS, 0, matrix_columns(both, PROBE_SIZE, PROBE_SIZE));
        fastest = fmin(fastest, clock_seconds() - start);
    }
    *flops_per_second = 2 * pow(PROBE_SIZE, 3) / fastest;
    hsb_arena_free(&scratch);
    return HSSBEM_OK;
}
