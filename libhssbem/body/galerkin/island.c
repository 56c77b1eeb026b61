/* A solve is one pass if all is linear. Where parts or their regions turn, it is Newton's method. */
#include "body/galerkin/island.h"

#include "body/galerkin/stages.h"

enum { MAX_PASSES = 60 };

/* Gives the parts magnitudes at which scaled forces and displacements do the same work on each. */
static void choose_magnitudes(const island *whole)
{
    double root = 0; /* of that work */
    for (size_t p = 0; p < whole->part_count; p++) {
        const island_part *const part = &whole->parts[p];
        root = fmax(root, hsb_galerkin_magnitude(part->solver, &part->frame) * sqrt(part->frame.force_unit));
    }
    double target = 0;
    for (size_t l = 0; l < whole->link_count; l++) {
        const island_link *const placed = &whole->links[l];
        for (size_t k = 0; k < placed->link->row_count; k++) {
            target = fabs(placed->link->targets[k]) > target ? fabs(placed->link->targets[k]) : target;
        }
    }
    root = fmax(root, target * sqrt(whole->parts->frame.force_unit));
    for (size_t p = 0; p < whole->part_count; p++) {
        const double force_root = sqrt(whole->parts[p].frame.force_unit);
        whole->parts[p].solver->magnitude = (isnormal(root) ? root : sqrt(whole->parts->frame.force_unit)) / force_root;
    }
}

static void stage_link(const island *whole, const island_link *placed, staged_row *staged)
{
    const body_link *const link = placed->link;
    for (size_t end = 0; end < 2 && placed->sides[end] != HSB_NONE; end++) {
        const island_part *const part = &whole->parts[placed->sides[end]];
        for (size_t j = 0; j < 3; j++) {
            const double weight = end == 0 ? link->ends[end].weights[j] : -link->ends[end].weights[j];
            if (weight != 0) {
                const uint32_t point = link->ends[end].points[j] - (uint32_t)part->solver->part->first_point;
                const point_terms terms = {point, whole->solver->problem.count, link->row_count, weight,
                                           link->directions};
                hsb_galerkin_add_terms(part->solver, part->frame.conditions, &terms, staged);
            }
        }
    }
}

static void add_link(const island *whole, island_link *placed, double tolerance)
{
    row_problem *const problem = &whole->solver->problem;
    body_link *const link = placed->link;
    const size_t side_count = placed->sides[1] == HSB_NONE || placed->sides[1] == placed->sides[0] ? 1 : 2;
    galerkin_solver *const solvers[2] = {whole->parts[placed->sides[0]].solver,
                                         whole->parts[placed->sides[side_count - 1]].solver};
    const size_t first_terms[2] = {solvers[0]->rows.map.term_count, solvers[1]->rows.map.term_count};
    staged_row staged[3] = {0};
    stage_link(whole, placed, staged);
    link->slides = false;
    placed->first_row = placed->cone = HSB_NONE;
    if (!isnormal(staged->square) || (link->compliances[0] == 0 && !staged->can_move)) {
        solvers[0]->rows.map.term_count = first_terms[0];
        solvers[1]->rows.map.term_count = first_terms[1];
        for (size_t k = 0; k < link->row_count; k++) {
            const double force =
                link->compliances[k] > 0 ? (link->targets[k] - staged[k].known) / link->compliances[k] : 0;
            link->forces[k] = link->law == LINK_HOLDS ? force : k == 0 ? fmax(force, 0) : 0;
        }
        return;
    }
    const row_units units = galerkin_row_units(solvers[0], sqrt(staged->square));
    for (size_t side = 0; side < side_count; side++) {
        hsb_galerkin_close_rows(solvers[side], first_terms[side], units.displacement,
                                &problem->sides[placed->sides[side]]);
    }
    placed->first_row = (uint32_t)problem->count;
    placed->unit = units.force;
    if (link->law == LINK_PUSHES) {
        placed->cone = (uint32_t)problem->cone_count++;
        problem->cones[placed->cone] = (row_cone){
            .row = placed->first_row, .has_friction = link->row_count == 3, .friction = (float)link->friction};
    }
    for (size_t k = 0; k < link->row_count; k++) {
        const double compliance = link->compliances[link->law == LINK_PUSHES && k == 2 ? 1 : k];
        hsb_galerkin_append_row(solvers[0], tolerance, units,
                                (double[]){link->targets[k] - staged[k].known, compliance, link->forces[k]}, problem);
    }
}

static void multiply(void *context, const float *forces, float *displacements)
{
    const island *const whole = context;
    for (size_t i = ROWS_PER_POINT * whole->parts->solver->rows.map.point_count; i < whole->solver->problem.count;
         i++) {
        displacements[i] = 0;
    }
    for (size_t p = 0; p < whole->part_count; p++) {
        hsb_galerkin_multiply_rows(whole->parts[p].solver, forces, displacements);
    }
}

/* A row's modes are zero on the sides that it does not touch. */
static void clear_modes(const island *whole)
{
    size_t bound = 3 * whole->link_count;
    for (size_t p = 0; p < whole->part_count; p++) {
        bound += ROWS_PER_POINT * whole->parts[p].frame.conditions->count + whole->parts[p].frame.rows->count;
    }
    for (size_t p = 0; whole->part_count > 1 && p < whole->part_count; p++) {
        for (size_t i = 0; i < bound; i++) {
            whole->solver->problem.sides[p].modes[i] = hsb_no_modes;
        }
    }
}

static void pose_pass(const island *whole, bool is_first, double tolerance)
{
    row_problem *const problem = &whole->solver->problem;
    for (const island_part *part = whole->parts; part < whole->parts + whole->part_count; part++) {
        part->solver->seconds = part->frame.seconds;
        part->solver->force_unit = part->frame.force_unit;
        hsb_galerkin_place(part->solver, &part->frame);
        if (is_first && part->frame.seconds > 0 && part->solver->data->vibrating_count > 0) {
            hsb_galerkin_plan_vibration(part->solver, &part->frame);
        }
    }
    choose_magnitudes(whole);
    problem->count = problem->cone_count = 0;
    problem->side_count = whole->part_count;
    problem->has_load = problem->has_stiff_direction = false;
    problem->load_square = 0;
    problem->known_displacement = HUGE_VALF;
    clear_modes(whole);
    for (size_t p = 0; p < whole->part_count; p++) {
        const island_part *const part = &whole->parts[p];
        hsb_galerkin_clear_rows(part->solver);
        hsb_galerkin_choose_modes(part->solver, &part->frame, &problem->sides[p]);
        hsb_galerkin_add_rows(part->solver, &part->frame, problem, &problem->sides[p]);
    }
    for (size_t i = 0; i < whole->link_count; i++) {
        add_link(whole, &whole->links[i], tolerance);
    }
    for (size_t p = 0; p < whole->part_count; p++) {
        hsb_galerkin_load(whole->parts[p].solver, &whole->parts[p].frame, whole->solver, &problem->sides[p]);
    }
}

static double absorb(const island *whole)
{
    const row_problem *const problem = &whole->solver->problem;
    for (size_t l = 0; l < whole->link_count; l++) {
        const island_link *const placed = &whole->links[l];
        for (size_t k = 0; placed->first_row != HSB_NONE && k < placed->link->row_count; k++) {
            placed->link->forces[k] = placed->unit * (double)problem->forces[placed->first_row + k];
        }
        placed->link->slides = placed->cone != HSB_NONE && problem->cones[placed->cone].slides;
    }
    double error = 0;
    for (size_t p = 0; p < whole->part_count; p++) {
        error = fmax(error, hsb_galerkin_absorb(whole->parts[p].solver, problem, &problem->sides[p]));
    }
    return error;
}

convergence hsb_solve_island(const island *whole)
{
    const solve_budget *const budget = &whole->parts->frame.budget;
    double tolerance = HUGE_VAL;
    for (size_t p = 0; p < whole->part_count; p++) {
        tolerance = fmin(tolerance, whole->parts[p].frame.tolerance);
    }
    island context = *whole;
    whole->solver->problem.context = &context;
    whole->solver->problem.multiply = multiply;
    convergence reached = {0};
    for (size_t pass = 1;; pass++) {
        pose_pass(whole, pass == 1, tolerance);
        const solve_budget left = {budget->deadline, budget->iterations - reached.iterations};
        const convergence own = hsb_solve_rows(whole->solver, tolerance, &left);
        const double turning_error = absorb(whole);
        reached = (convergence){reached.iterations + size_max(own.iterations, turning_error > tolerance),
                                fmax(own.error, turning_error)};
        if (turning_error <= tolerance || pass == MAX_PASSES || !budget_allows(budget, reached.iterations)) {
            break;
        }
    }
    for (size_t p = 0; p < whole->part_count; p++) {
        hsb_galerkin_report(whole->parts[p].solver, &whole->parts[p].frame, &whole->solver->problem);
    }
    return reached;
}
