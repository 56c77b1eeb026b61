/* Closed-form fields that carry a body force. Taking one away from a solid's state leaves a problem on its surface. */
#ifndef HSB_PRECOMPUTE_BODY_FORCE_H
#define HSB_PRECOMPUTE_BODY_FORCE_H

#include "base/mat3.h"
#include "base/matrix.h"
#include "model/hidden.h"

/* The body forces are the density times each rigid motion: three that turn, and then the three of gravity. */
enum { TURNING_COUNT = RIGID_COUNT - GRAVITY_CASE_COUNT };

static inline screw body_force_pattern(size_t k)
{
    screw motion = {0};
    motion.at[(k + GRAVITY_CASE_COUNT) % RIGID_COUNT] = 1;
    return motion;
}

static inline double bulk_modulus(relative_material material)
{
    return 2 * material.shear_modulus * (1 + material.poisson) / (3 * (1 - 2 * material.poisson));
}

/* Each matrix has a column for each body force. The nodal loads that stand for one, on a solid of stiffness S, are S
 * displacements - forces. */
typedef struct carrying_fields {
    matrix displacements;
    matrix bulges;   /* the share of those that makes up for their curvature between the vertices */
    matrix forces;   /* the nodal forces of their tractions */
    matrix energies; /* the work of each one's stress on each one's strain, over the volume */
    screw resultants[RIGID_COUNT];
} carrying_fields;

/* Finds the fields for a solid of one material, with normals that point out of it. Errors: MEMORY. */
hssbem_status hsb_carry_body_forces(const surface *boundary, relative_material material, arena *owner,
                                    carrying_fields *fields);

/* Returns the mean over a volume of the gradient of the field that carries body force k. */
mat3 hsb_mean_carrying_gradient(relative_material material, size_t k, vec3 centre, const mat3 *covariance);

/* Allocates columns with the patterns at some points, and then zeros up to `rows`. Check the arena before using it. */
matrix hsb_rigid_columns(size_t count, const vec3 *points, size_t rows, arena *owner);

#endif
