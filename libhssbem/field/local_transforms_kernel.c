/* Fitting the local transforms to the displacements. It works in doubles, since tangents are small differences of
 * them. */
#include "base/vector/vector.h"
#include "field/local_transforms.h"
#include "field/skin.h"

/* A row of a transform, or a vector and a lane that means nothing. */
typedef double vdouble4 __attribute__((vector_size(4 * sizeof(double))));

static void fit_transforms(const transform_fits *fits, const vec3 *displacements, float *transforms)
{
    const transform_term *term = fits->terms;
    const transform_fit *const last = fits->fits + fits->count;
    for (const transform_fit *fit = fits->fits; fit < last; fit++) {
        vdouble4 axes[3];
        for (size_t k = 0; k < 3; k++) {
            const transform_axis *const axis = &fit->axes[k];
            axes[k] = (vdouble4){axis->direction.x, axis->direction.y, axis->direction.z, axis->lever};
        }
        vdouble4 centre = {fit->centre.x, fit->centre.y, fit->centre.z, 0};
        vdouble4 first = axes[0];
        vdouble4 second = axes[1];
        for (const transform_term *const end = term + fit->term_count; term < end; term++) {
            vdouble4 displacement;
            memcpy(&displacement, &displacements[term->node], sizeof displacement);
            centre += term->to_centre * displacement;
            first += term->to_tangents[0] * displacement;
            second += term->to_tangents[1] * displacement;
        }
        const vec3 normal =
            vec3_unit(vec3_cross((vec3){first[0], first[1], first[2]}, (vec3){second[0], second[1], second[2]}));
        float *const transform = transforms + (size_t)fit->vertex * TRANSFORM_FLOATS;
#pragma GCC unroll 3
        for (unsigned i = 0; i < 3; i++) {
            const vdouble4 row = (vdouble4){0, 0, 0, centre[i]} + first[i] * axes[0] + second[i] * axes[1] +
                                 vec3_component(normal, i) * axes[2];
            const vfloat4 rounded = __builtin_convertvector(row, vfloat4);
            memcpy(transform + 4 * i, &rounded, sizeof rounded);
        }
    }
}

const transform_kernel HSB_THIS_TARGET(hsb_transform_kernel) = {fit_transforms};
