/* A basis is the leading eigenvectors of a Gram matrix. */
#include "hss/basis.h"

#include "base/lapack.h"
#include "base/status.h"

static const double noise_floor = 3e-8; /* twice the root of double precision's epsilon */

hssbem_status hsb_choose_basis(matrix gram, double threshold, size_t space, arena *owner, hss_node *node)
{
    double *const values = node->weights[space] = HSB_ALLOCATE(owner, gram.rows, double);
    HSB_TRY(hsb_arena_status(owner));
    size_t rank = 0;
    if (gram.columns > 0) {
        HSB_TRY(hsb_eigen(gram, values));
    }
    for (size_t j = 0; j < gram.columns; j++) {
        values[j] = sqrt(fmax(values[j], 0));
        rank += values[j] > fmax(threshold, noise_floor * values[0]);
    }
    gram.columns = size_min(size_round_up(rank, RANK_STEP), gram.columns);
    node->bases[space] = matrix_allocate(owner, gram.rows, gram.columns);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_copy(gram, node->bases[space]);
    return HSSBEM_OK;
}

void hsb_mirror_basis(const hss_matrix *a, hss_node *node)
{
    node->bases[HSS_COLUMNS] = node->bases[hss_space_count(a) - 1];
    node->weights[HSS_COLUMNS] = node->weights[hss_space_count(a) - 1];
}
