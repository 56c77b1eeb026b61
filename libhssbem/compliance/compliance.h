/* A compliance is the linear operator of one solid: the inverse of its Steklov-Poincaré operator, with the anchors as
 * its Dirichlet boundary.
 *
 * It takes (forces on free points, displacements of anchors) to (displacements of free points, minus the forces on
 * anchors), in padded vectors of scaled coordinates. The packed one reads a model's matrices. Each of the others wraps
 * another compliance, and changes it in one respect. Only making one allocates. */
#ifndef HSB_COMPLIANCE_COMPLIANCE_H
#define HSB_COMPLIANCE_COMPLIANCE_H

#include "hss/leaf_set.h"

/* What a product is to give. The reactions cost more where anchors move. */
typedef enum compliance_output { OUTPUT_DISPLACEMENTS, OUTPUT_WITH_REACTIONS } compliance_output;

/* This is the first member of each kind of compliance. */
typedef struct compliance_operator compliance_operator;
struct compliance_operator {
    void (*plan)(compliance_operator *self, const leaf_set *sources, const leaf_set *targets, compliance_output output);
    void (*apply)(const compliance_operator *self, const float *x, float *y);
};

/* Plans the products that follow. The sets must not change until the last of them. NULL stands for all leaves, where a
 * packed compliance is planned directly. */
static inline void compliance_plan(compliance_operator *self, const leaf_set *sources, const leaf_set *targets,
                                   compliance_output output)
{
    self->plan(self, sources, targets, output);
}

/* y = C x on the targets; the rest of y may be overwritten. x must be zero off the sources. */
static inline void compliance_apply(const compliance_operator *self, const float *x, float *y)
{
    self->apply(self, x, y);
}

#endif
