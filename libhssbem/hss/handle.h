/* The public HSS handle, from inside.
 *
 * The form has three rows for each point of its tree, and the caller has any number. So the caller's rows are laid end
 * to end in the order of the tree, whose leaves hold multiples of three, and up to two rows of zeros fill
 * the last leaf. */
#ifndef HSB_HSS_HANDLE_H
#define HSB_HSS_HANDLE_H

#include "hss/direct.h"
#include "hssbem/hss.h"

struct hssbem_hss {
    size_t point_count;
    size_t width;          /* the rows of a point */
    const uint32_t *order; /* the caller's point at each place */
    double unit;           /* the matrix is this times the form, so that squares neither overflow nor vanish */
    hss_matrix form;
    const direct_cluster *factors; /* NULL until the matrix is factored */
    arena factor_memory;
    arena memory;
};

static inline size_t handle_padded_rows(const hssbem_hss *hss)
{
    return size_round_up(hss->point_count * hss->width, ROWS_PER_POINT);
}

#endif
