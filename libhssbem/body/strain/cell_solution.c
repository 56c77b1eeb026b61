/* Finishing a solution at finite strain. */
#include "body/strain/cell_solution.h"

#include "body/strain/variation.h"
#include "model/hidden.h"

/* The anchors' displacements are not small, and their share of the remainder is not turned. */
static void respond_to_anchors(part_operator *elastic, const part_support *support, const part_solution *solution,
                               const leaf_set *targets)
{
    const model_part *const part = elastic->part;
    for (size_t point = part->free_count; point < part->point_count; point++) {
        const size_t row = elastic->data->compliance.point_rows[point];
        if (!point_is_free(support, point)) {
            memcpy(elastic->trial + row, solution->load + row, sizeof(float[ROWS_PER_POINT]));
        }
    }
    compliance_plan(elastic->modal.inner, &elastic->anchors, targets, OUTPUT_DISPLACEMENTS);
    compliance_apply(elastic->modal.inner, elastic->trial, elastic->anchor_image);
    hsb_leaf_set_erase(&elastic->anchors, elastic->trial);
}

/* Adds a multiple of a padded vector to the operator's image, at some points. */
static void add_at_points(const part_operator *elastic, size_t count, const uint32_t *points, float factor,
                          const float *vector)
{
    for (size_t i = 0; factor != 0 && i < count; i++) {
        const size_t row = elastic->data->compliance.point_rows[points != NULL ? points[i] : i];
        for (size_t k = 0; k < ROWS_PER_POINT; k++) {
            elastic->image[row + k] += factor * vector[row + k];
        }
    }
}

void hsb_cells_respond(part_operator *elastic, const part_support *support, const part_solution *solution,
                       const leaf_set *targets, size_t count, const uint32_t *points)
{
    const galerkin_operator *const data = elastic->data;
    const cell_solution *const cells = solution->cells;
    elastic->modal.inner = hsb_operator_compliance(elastic, solution->is_confined);
    for (size_t k = 0; k < data->mode_count; k++) {
        elastic->modal.shares[k] = data->facts[k].split_share;
    }
    if (cells->anchors_deform) {
        respond_to_anchors(elastic, support, solution, targets);
    }
    compliance_plan(&elastic->modal.base, &solution->loaded, targets, OUTPUT_DISPLACEMENTS);
    compliance_apply(&elastic->modal.base, cells->turned_load, elastic->image);
    for (size_t j = GRAVITY_CASE_COUNT; j < data->cases.count; j++) {
        add_at_points(elastic, count, points, (float)(solution->case_amounts[j] / solution->magnitude),
                      elastic->cells.case_remainders + j * data->compliance.padded_rows);
    }
    const turned_points turned = cells_turned_points(&elastic->cells, cells->remainder_turns, count, points);
    const remainder_load load = {(float)cells->remainder_share,
                                 vec3_scale(1 / solution->magnitude, vec3_load(solution->case_amounts)),
                                 elastic->cells.case_remainders};
    elastic->cells.points->place(&turned, cells->spread_gradients.at, &load, elastic->image);
    if (cells->anchors_deform) {
        add_at_points(elastic, count, points, 1, elastic->anchor_image);
    }
}

/* The gradients that the solution's loads would give a linear solid at rest. */
static void find_linear_gradients(const part_operator *elastic, const part_solution *solution, cell_vector *gradients)
{
    cells_copy(&elastic->cells, &solution->cells->loads, gradients);
    cells_add_cases(&elastic->cells, 0, elastic->data->cases.count, solution->case_amounts, elastic->part->size,
                    gradients);
    cells_solve(&elastic->cells, gradients);
}

void hsb_cells_add_reactions(const part_operator *elastic, const part_solution *solution)
{
    const model_part *const part = elastic->part;
    const cell_operator *const cells = &elastic->cells;
    cell_vector excess;
    cell_vector swing; /* The modes have reactions of their own. */
    find_linear_gradients(elastic, solution, &excess);
    cells_clear(cells, &swing);
    cells_add_modes(cells, solution->modes.are_used ? elastic->data->vibrating_count : 0, 1 / part->size,
                    solution->modes.transients, &swing);
    cells_solve(cells, &swing);
    cells_add(cells, 1, &swing, &excess);
    cells_add(cells, -1, &solution->cells->gradients, &excess);
    cell_pair pair;
    cells_clear_pair(cells, &pair);
    cells_narrow(cells, -part->size / solution->magnitude, &excess, 0, &pair);
    for (size_t point = part->free_count; point < part->point_count; point++) {
        const point_pair spread = cells_spread(cells, point, &pair);
        for (size_t k = 0; k < 3; k++) {
            elastic->image[elastic->data->compliance.point_rows[point] + k] += spread.at[0][k];
        }
    }
}

/* By Betti's theorem, it is the work of a unit of gravity over the mass. */
vec3 hsb_cells_mass_shift(const part_operator *elastic, const part_solution *solution)
{
    const cell_operator *const cells = &elastic->cells;
    const size_t rows = elastic->data->compliance.padded_rows;
    double works[GRAVITY_CASE_COUNT];
    cells->kernels->multiply(GRAVITY_CASE_COUNT, cells->width, cells->case_loads, solution->cells->gradients.at, works);
    for (size_t j = 0; j < GRAVITY_CASE_COUNT; j++) {
        works[j] += solution->magnitude / elastic->part->size *
                    (double)elastic->array->dot(rows, cells->case_remainders + j * rows, solution->load);
    }
    return vec3_scale(1 / elastic->part->bulk.mass, vec3_load(works));
}

/* The work on the points counts  loads . H  for the cells, and that of the cases  case loads . linear gradients. */
double hsb_cells_excess_energy(const part_operator *elastic, const part_solution *solution)
{
    const cell_operator *const cells = &elastic->cells;
    const cell_solution *const found = solution->cells;
    const double size = elastic->part->size;
    cell_vector linear;
    cell_vector loads;
    find_linear_gradients(elastic, solution, &linear);
    cells_clear(cells, &loads);
    cells_add_cases(cells, 0, elastic->data->cases.count, solution->case_amounts, size, &loads);
    const double work = cells_dot(cells, &loads, &linear) + cells_dot(cells, &found->loads, &found->gradients);
    cell_shape shape = {.gradients = found->gradients};
    memcpy(shape.turns, found->turns, sizeof shape.turns);
    hsb_shape_evaluate(cells, found->stiffening, &shape);
    return solution->force_unit * size * size * (shape.energy - work / 2);
}
