/* What this machine can give a build. */
#ifndef HSB_PRECOMPUTE_MACHINE_H
#define HSB_PRECOMPUTE_MACHINE_H

#include "hssbem/status.h"

/* Returns the bytes that this process can still get: the least that the machine, its control group and its limits
 * leave. */
double hsb_available_memory(void);

/* Times a small product of matrices. Errors: MEMORY. */
hssbem_status hsb_measure_blas(double *flops_per_second);

#endif
