/* Measures of a list of stresses, each xx yy zz xy yz xz, such as those of a probe. Both calls are frame-safe. */
#ifndef HSSBEM_STRESS_H
#define HSSBEM_STRESS_H

#include <stddef.h>

#include "status.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Writes one number for each stress: the size of its shear, scaled to equal a simple tension. Errors: ARGUMENT. */
hssbem_status hssbem_stress_get_von_mises(size_t count, const double *stress, double *von_mises);

/* Writes the three principal values of each stress, the largest first. `directions`, which may be NULL, gets three unit
 * vectors for each, in the same order and right-handed. The call serves strains too. Errors: ARGUMENT. */
hssbem_status hssbem_stress_get_principal(size_t count, const double *stress, double *values, double *directions);

#ifdef __cplusplus
}
#endif

#endif
