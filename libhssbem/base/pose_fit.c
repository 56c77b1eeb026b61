/* Horn's method: the best quaternion is the leading eigenvector of a 4x4 matrix of the points' moments. */
#include "base/pose_fit.h"

#include "base/small_eigen.h"

/* Eigenvalues within this share of the largest are equal to it. */
static const double tie_share = 1e-10;

pose hsb_fitted_pose(const pose_fit *fit)
{
    if (fit->count == 0) {
        return pose_identity();
    }
    const vec3 means[2] = {vec3_scale(1 / fit->count, fit->sums[0]), vec3_scale(1 / fit->count, fit->sums[1])};
    mat3 moments = fit->moments;
    mat3_add_dyad(&moments, vec3_scale(-1, fit->sums[1]), means[0]);
    const vec3 x = moments.columns[0];
    const vec3 y = moments.columns[1];
    const vec3 z = moments.columns[2];
    double form[4][4] = {{x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                         {y.z - z.y, x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                         {z.x - x.z, x.y + y.x, y.y - x.x - z.z, y.z + z.y},
                         {x.y - y.x, z.x + x.z, y.z + z.y, z.z - x.x - y.y}};
    double values[4];
    double vectors[4][4];
    hsb_small_eigen(matrix_view((double *)form, 4, 4), values, matrix_view((double *)vectors, 4, 4));

    quaternion best = {vectors[3][0], vec3_load(vectors[3] + 1)};
    for (size_t k = 3; k-- > 0 && values[3] - values[k] <= tie_share * values[3];) {
        const double length = hypot(best.w, vectors[k][0]);
        if (length > 0) {
            best = (quaternion){length, vec3_add_scaled(vec3_scale(best.w / length, best.v), vectors[k][0] / length,
                                                        vec3_load(vectors[k] + 1))};
        }
    }
    const vec3 from = quaternion_rotate(best, vec3_add(fit->origins[0], means[0]));
    return (pose){vec3_sub(vec3_add(fit->origins[1], means[1]), from), best};
}
