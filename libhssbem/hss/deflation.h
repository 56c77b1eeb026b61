/* The part of an ill-conditioned matrix A that is kept out of compression. With left and right singular vectors Y and
 * Z, and any approximation H of A, a product takes
 *
 *     Y (Y' A Z) Z' + (I - Y Y') H (I - Z Z')
 *
 * so the error of H counts only against the singular values that are left. */
#ifndef HSB_HSS_DEFLATION_H
#define HSB_HSS_DEFLATION_H

#include "hss/product.h"
#include "hss/singular_pairs.h"

enum { MAX_DEFLATED_PAIRS = 128 }; /* their coefficients are held on the stack */

typedef struct deflation {
    size_t padded_rows;
    size_t pair_count; /* a multiple of COLUMN_STEP */
    float *data;       /* the three blocks */
    size_t float_count;
    block left;  /* Y */
    block right; /* Z */
    block core;  /* Y' A Z */
} deflation;

/* Deflates the softest pairs, of which the first `nullity` are null, and the outlying ones. The latter are taken out
 * of a, which is then what H should approximate. Errors: MEMORY. */
hssbem_status hsb_deflate(matrix a, const cluster_tree *tree, const singular_pairs *softest, size_t nullity,
                          const singular_pairs *outlying, arena *owner, deflation *exact);

/* Allocates a deflation whose data are zero, for a count that may come from a file. Errors: MEMORY, CORRUPT. */
hssbem_status hsb_deflation_allocate(size_t padded_rows, size_t pair_count, arena *owner, deflation *exact);

/* y = A x, for padded vectors. It overwrites x, and does not allocate. */
void hsb_deflated_product(const deflation *exact, const hss_product *rest, float *x, float *y);

#endif
