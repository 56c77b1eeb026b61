/* Products with the whole Galerkin system of bem/galerkin.h. They integrate every pair of triangles, so they owe
 * nothing to any compression, and take time as the square of the triangles. */
#ifndef HSB_BEM_GALERKIN_PRODUCT_H
#define HSB_BEM_GALERKIN_PRODUCT_H

#include "base/matrix.h"
#include "bem/patch.h"

/* y += [V B; B' -D] x, for PRODUCT_COLUMNS columns. Each has a matrix for each kind of unknown. The patches cover the
 * surface, and the tractions are in the order of their own panels. Errors: MEMORY, CANCELLED. */
hssbem_status hsb_galerkin_product(double poisson, size_t patch_count, const patch *patches, const matrix x[2],
                                   const thread_pool *pool, const matrix y[2]);

/* A product costs this many flops for each pair of panels that is far apart, at the pace of plain code. */
enum { PRODUCT_FLOPS_PER_PAIR = 550 };

#endif
