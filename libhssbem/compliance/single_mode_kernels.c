/* The sums over the rows of modes, in single precision. */
#include "base/vector/vector.h"
#include "compliance/mode_kernels.h"

typedef float real;
typedef vfloat vreal;
enum { LANES = FLOAT_LANES, GROUP_ROWS = 4 };

VECTOR_INLINE vreal load_floats(const float *from)
{
    return vfloat_load(from);
}

VECTOR_INLINE vreal square_root(vreal a)
{
    return vfloat_sqrt(a);
}

VECTOR_INLINE void finish_group(const vreal *dots, const float *weights, const float *x, float *z)
{
    vfloat4 sum;
    vfloat4 factors = {1, 1, 1, 1};
    memcpy(&sum, x, sizeof sum);
    if (weights != NULL) {
        memcpy(&factors, weights, sizeof factors);
    }
    sum = factors * (sum + vfloat_sum4(dots[0], dots[1], dots[2], dots[3]));
    memcpy(z, &sum, sizeof sum);
}

#include "compliance/mode_sums.h"

const mode_sums HSB_THIS_TARGET(hsb_single_mode_sums) = {project, expand, gram};
