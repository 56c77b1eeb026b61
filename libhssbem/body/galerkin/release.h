/* Anchors that were let go. The operator takes their displacements, so before each product those are found at which
 * they bear just the forces that act on them. That takes the factor of the stiffness between them. */
#ifndef HSB_BODY_GALERKIN_RELEASE_H
#define HSB_BODY_GALERKIN_RELEASE_H

#include "body/galerkin/solver.h"

typedef struct anchor_release anchor_release;

/* With room for this many anchors. Check the arena before using it. */
anchor_release *hsb_release_allocate(const galerkin_solver *s, size_t capacity, arena *owner);

/* Takes in the anchors that the support has marked as released since the last call. */
void hsb_release_update(galerkin_solver *s);
void hsb_release_forget(const galerkin_solver *s);

/* Returns the sources with the released anchors' leaves. */
const leaf_set *hsb_release_aim(anchor_release *release, const leaf_set *sources);

/* Replaces the forces on them in x by their displacements, and spoils y. The second puts those in y, and the forces
 * back in x. */
void hsb_release_displace(const galerkin_solver *s, float *x, float *y);
void hsb_release_restore(const anchor_release *release, float *x, float *y);

#endif
