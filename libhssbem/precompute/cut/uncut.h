/* All that a part's operator says, as one symmetric matrix that is not scaled. Its rows are called ports. Those of the
 * points come first, as in the compliance. The displacements of the hidden vertices follow, which forces there move.
 * Then come the forces on those vertices, which are only read, the pressures in the cavities, and the cells' gradients.
 */
#ifndef HSB_PRECOMPUTE_CUT_UNCUT_H
#define HSB_PRECOMPUTE_CUT_UNCUT_H

#include "hss/revised.h"
#include "model/galerkin.h"

/* These are the first port of each kind. */
typedef struct port_layout {
    size_t hidden_displacements;
    size_t hidden_forces;
    size_t cavities;
    size_t cells;
    size_t count;
} port_layout;

static inline port_layout ports_of(size_t point_count, size_t hidden_count, size_t cavity_count, size_t cell_count)
{
    const size_t cavities = 3 * (point_count + 2 * hidden_count);
    return (port_layout){3 * point_count, 3 * (point_count + hidden_count), cavities, cavities + cavity_count,
                         cavities + cavity_count + CELL_ROWS * cell_count};
}

/* A part without anchors is on soft supports all over its surface, so that no load sets its inertia to work. */
typedef struct uncut_operator {
    port_layout ports;
    revised_hss between_points;
    matrix others; /* These are the columns of the other ports, whole. */
} uncut_operator;

/* Errors: MEMORY, BAD_MESH. */
hssbem_status hsb_read_uncut(const model_part *part, arena *owner, uncut_operator *found);

/* y = A x. Runs of zeros at either end of the rows cost nothing. Errors: MEMORY. */
hssbem_status hsb_uncut_multiply(const uncut_operator *uncut, matrix x, matrix y);

/* y += op(a) x, where the zeros at either end of x cost nothing. */
void hsb_add_sparse_product(matrix a, bool is_transposed, matrix x, matrix y);

#endif
