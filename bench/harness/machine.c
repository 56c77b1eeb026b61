/* Asks the system about the processor, and sets up OpenBLAS where that is the BLAS. */
#include "harness/machine.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cpu.h"
#include "base/thread_pool.h"

/* NULL with another BLAS, and when no rival has brought in OpenMP. */
__attribute__((weak)) void openblas_set_num_threads(int count);
__attribute__((weak)) char *openblas_get_config(void);
__attribute__((weak)) void omp_set_max_active_levels(int count);

/* OpenBLAS goes by the processor's model, and gives one that is newer than itself a slow kernel. */
static const char *fastest_blas_kernel(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vl")) {
        return "SkylakeX";
    }
    if (__builtin_cpu_supports("avx2")) {
        return "Haswell";
    }
#endif
    return NULL;
}

void restart_with_fastest_blas(char **arguments)
{
    const char *const fastest = fastest_blas_kernel();
    const char *const chosen = getenv("OPENBLAS_CORETYPE");
    if (fastest != NULL && (chosen == NULL || strcmp(chosen, fastest) != 0)) {
        setenv("OPENBLAS_CORETYPE", fastest, 1);
        execvp(arguments[0], arguments);
        die("cannot start %s again: %s", arguments[0], strerror(errno));
    }
}

static void use_cores(size_t count)
{
    if (openblas_set_num_threads != NULL) {
        openblas_set_num_threads((int)count);
    }
    if (omp_set_max_active_levels != NULL) {
        omp_set_max_active_levels(count > 1);
    }
}

void use_one_core(void)
{
    use_cores(1);
}

void use_all_cores(void)
{
    use_cores(hsb_core_count());
}

static text processor_name(void)
{
    text name = {"an unknown processor"};
    FILE *const file = fopen("/proc/cpuinfo", "r");
    if (file != NULL) {
        text line;
        while (fgets(line.chars, sizeof line.chars, file) != NULL &&
               sscanf(line.chars, "model name : %200[^\n]", name.chars) != 1) {
        }
        fclose(file);
    }
    return name;
}

text describe_machine(void)
{
    const double gigabytes = 1e-9 * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return format_text("%s, %zu cores, %.0f GB; `%s` kernels; %s", processor_name().chars, hsb_core_count(), gigabytes,
                       hsb_cpu_target_name(hsb_cpu_target()),
                       openblas_get_config != NULL ? openblas_get_config() : "a BLAS other than OpenBLAS");
}
