/* Springs on anchors and supports, in proportion to the stiffness of their vertices. */
#include "precompute/springs.h"

void hsb_read_vertex_stiffness(matrix stiffness, double *vertex_stiffness)
{
    for (size_t row = 0; row < stiffness.rows; row += 3) {
        const matrix block = matrix_view(vertex_stiffness + 3 * row, 3, 3);
        hsb_matrix_copy(matrix_block(stiffness, row, row, 3, 3), block);
        hsb_matrix_mirror(block);
    }
}

static bool is_anchor(const compliance_problem *problem, size_t row)
{
    return row >= 3 * problem->free_count;
}

static bool is_among(const rigid_stops *stops, size_t row)
{
    for (size_t i = 0; i < stops->count; i++) {
        if (stops->rows[i] == row) {
            return true;
        }
    }
    return false;
}

static double spring_on(const compliance_problem *problem, size_t row, double own_stiffness)
{
    const double ratio = is_anchor(problem, row) ? ANCHOR_SPRING_RATIO : is_among(&problem->supports, row) ? 1 : 0;
    return ratio * own_stiffness + (is_among(&problem->props, row) ? problem->prop_stiffness : 0);
}

void hsb_add_springs(const compliance_problem *problem, size_t first_vertex, matrix stiffness, double *springs)
{
    for (size_t i = 0; i < stiffness.rows; i++) {
        springs[i] = spring_on(problem, 3 * first_vertex + i, *matrix_at(stiffness, i, i));
        *matrix_at(stiffness, i, i) += springs[i];
    }
}

void hsb_release_springs(const compliance_problem *problem, size_t first_vertex, matrix inverse, double *springs)
{
    for (size_t i = 0; i < inverse.rows; i++) {
        if (is_anchor(problem, 3 * first_vertex + i)) {
            *matrix_at(inverse, i, i) -= 1 / springs[i];
        } else {
            springs[i] = 1;
        }
    }
    hsb_matrix_scale(springs, inverse, springs);
}
