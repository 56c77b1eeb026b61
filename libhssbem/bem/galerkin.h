/* Blocks of the symmetric Galerkin system, for a shear modulus of 1:
 *
 *     [ V    B ] [ -t ]   [  0 ]      with a constant traction t on each panel,
 *     [ B'  -D ] [  u ] = [ -f ]      and a displacement u and a force f at each vertex.
 *
 * Eliminating the tractions leaves the stiffness S = D + B' V^-1 B, the symmetric Steklov-Poincaré operator. V is the
 * single-layer operator, and D the hypersingular one. */
#ifndef HSB_BEM_GALERKIN_H
#define HSB_BEM_GALERKIN_H

#include "bem/inner_loads.h"
#include "bem/patch.h"

typedef enum unknown_kind { TRACTIONS, DISPLACEMENTS } unknown_kind;

/* The rows of each kind of one patch against the columns of each kind of another: xyz for each own panel or vertex. */
typedef struct galerkin_block {
    matrix parts[2][2];
} galerkin_block;

/* Fills a block that is all zeros. It neither allocates nor calls BLAS. */
void hsb_galerkin_block(const pair_kernels *kernels, double poisson, const patch *rows, const patch *columns,
                        const galerkin_block *block);

/* Copies the rows of g for a patch's own panels. */
void hsb_gather_tractions(const inner_loads *loads, const patch *piece, matrix gathered);

/* Filling a block costs this many flops for each pair of panels, at the pace of plain code, once the near pairs are
 * known. */
enum { GALERKIN_FLOPS_PER_PAIR = 650 };

#endif
