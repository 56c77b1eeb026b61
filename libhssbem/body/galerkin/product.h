/* The product with a part's compliance, and the pieces of it that are kept out of the compressed matrix. */
#ifndef HSB_BODY_GALERKIN_PRODUCT_H
#define HSB_BODY_GALERKIN_PRODUCT_H

#include "body/galerkin/solver.h"

/* As hsb_product_plan. The sets must last while it is so aimed. For a confined part, the uniform pressure in x and in y
 * is kept out of the compressed product. */
void hsb_galerkin_aim(galerkin_solver *s, const leaf_set *sources, const leaf_set *targets, bool is_confined);

/* y = (packed compliance) x, in which released anchors count as free points. If x is the load, the load cases and the
 * block between the anchors count too. It leaves x as it was. */
void hsb_galerkin_multiply(const galerkin_solver *s, float *x, float *y);

/* amounts = U' x for the bank that starts with a mode, and y += U amounts, on some leaves. The first
 * finds only the first FEW_MODES amounts if the others come in as zeros. */
void hsb_galerkin_project(const galerkin_solver *s, size_t first_mode, const leaf_set *leaves, const float *x,
                          mode_vector *amounts);
void hsb_galerkin_expand(const galerkin_solver *s, size_t first_mode, const mode_vector *amounts,
                         const leaf_set *leaves, float *y);

/* Adds the modes that the row solver does not see to such a product, with their known amounts if x is the load. */
void hsb_galerkin_add_outer_modes(const galerkin_solver *s, const float *x, float *y);

/* y += the answers to the load cases, and y += (the block between the anchors) x. */
void hsb_galerkin_add_cases(const galerkin_solver *s, const leaf_set *leaves, float *y);
void hsb_galerkin_add_anchor_block(const galerkin_solver *s, const float *x, float *y);

#endif
