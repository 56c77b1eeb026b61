/* A compliance in which some anchors have become free points.
 *
 * The inner compliance takes their displacements. So each product first finds those at which they bear just the forces
 * that act on them, with Cholesky's factor of the stiffness between them, which grows with each release. */
#ifndef HSB_COMPLIANCE_RELEASED_H
#define HSB_COMPLIANCE_RELEASED_H

#include "compliance/compliance.h"
#include "compliance/strip.h"

typedef struct released_compliance released_compliance;

/* `inner` and `twin` are two instances of one compliance, since a product needs two plans. It has the capacity for this
 * many anchors, and has released none. Check the arena before using it. */
released_compliance *hsb_released_compliance(compliance_operator *inner, compliance_operator *twin,
                                             const packed_hss *layout, size_t capacity, arena *owner);

static inline compliance_operator *released_as_compliance(released_compliance *self)
{
    return (compliance_operator *)self;
}

/* Makes anchors of all of them again. */
void hsb_released_clear(released_compliance *self);

/* Adds an anchor that is not among them. Factor it before the next product. */
void hsb_released_add(released_compliance *self, uint32_t point);

/* `null_vectors` are the padded displacements of the rigid motions that the remaining anchors leave free. Soft supports
 * at the released anchors stop those, which a load in balance does not feel. */
void hsb_released_factor(released_compliance *self, size_t nullity, const float *null_vectors);

/* From the inner compliance's answer to a load that is not on the points, such as gravity, to this one's. `everywhere`
 * holds all leaves. It replaces the plan. */
void hsb_released_adapt(released_compliance *self, const leaf_set *everywhere, const float *answer, float *adapted);

/* With L the factor, let V hold the inner compliance's answers, with their reactions, to the columns of L^-T as
 * displacements of the released anchors. This compliance is the inner one, with the released rows set to zero, plus
 * V V'. Later releases only add columns to V, unless the solid has null vectors. */

/* Returns the places of the factor's rows in a padded vector. */
const uint32_t *hsb_released_rows(const released_compliance *self);

/* x = L^-1 x, where the rows before `first` are done. */
void hsb_released_solve_strip(const released_compliance *self, size_t first, strip x);

/* column = V z, on all leaves, where z is zero before `first` and `amounts` has the rest. It replaces the plan. */
void hsb_released_column(released_compliance *self, const leaf_set *everywhere, size_t first, const float *amounts,
                         float *column);

#endif
