/* Measures of stress that do not depend on the axes. */
#include "hssbem/stress.h"

#include "base/small_eigen.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "field/tensor.h"

hssbem_status hssbem_stress_get_von_mises(size_t count, const double *stress, double *von_mises)
{
    HSB_MASK_TRAPS;
    HSB_TRY(hsb_check_load("stress", count, TENSOR_SIZE, stress));
    for (size_t i = 0; i < count; i++) {
        HSB_REQUIRE(von_mises);
        const double *const s = stress + TENSOR_SIZE * i;
        const vec3 differences = {s[0] - s[1], s[1] - s[2], s[2] - s[0]};
        const vec3 shear = vec3_load(s + 3);
        von_mises[i] = sqrt(vec3_dot(differences, differences) / 2 + 3 * vec3_dot(shear, shear));
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_stress_get_principal(size_t count, const double *stress, double *values, double *directions)
{
    HSB_MASK_TRAPS;
    HSB_TRY(hsb_check_load("stress", count, TENSOR_SIZE, stress));
    for (size_t i = 0; i < count; i++) {
        HSB_REQUIRE(values);
        const double *const s = stress + TENSOR_SIZE * i;
        double entries[9] = {s[0], s[3], s[5], s[3], s[1], s[4], s[5], s[4], s[2]};
        double rising[3];
        double vectors[9];
        hsb_small_eigen(matrix_view(entries, 3, 3), rising, matrix_view(vectors, 3, 3));
        vec3_store((vec3){rising[2], rising[1], rising[0]}, values + 3 * i);
        if (directions != NULL) {
            vec3_store(vec3_load(vectors + 6), directions + 9 * i);
            vec3_store(vec3_load(vectors + 3), directions + 9 * i + 3);
            vec3_store(vec3_cross(vec3_load(vectors + 6), vec3_load(vectors + 3)), directions + 9 * i + 6);
        }
    }
    return HSSBEM_OK;
}
