/* Conjugate gradients on the rows, until the error is small beside the answer. */
#include "constraint/solver.h"

#include <float.h>
#include <string.h>

#include "base/sizes.h"
#include "constraint/error.h"

/* The share of a correction's energy that the cones may dictate while conjugate gradients go on. */
static const double forced_share = 0.15;

row_solver hsb_row_solver_allocate(row_capacity capacity, cpu_target target, arena *owner)
{
    const size_t padded = capacity.rows = size_round_up(capacity.rows, ARRAY_STEP);
    modal_side *const sides = HSB_ALLOCATE(owner, capacity.sides, modal_side);
    for (size_t s = 0; sides != NULL && s < capacity.sides; s++) {
        sides[s].modes = HSB_ALLOCATE(owner, padded, const float *);
    }
    return (row_solver){.problem = {.compliances = HSB_ALLOCATE(owner, padded, float),
                                    .targets = HSB_ALLOCATE(owner, padded, float),
                                    .forces = HSB_ALLOCATE(owner, padded, float),
                                    .sides = sides,
                                    .cones = HSB_ALLOCATE(owner, capacity.cones, row_cone),
                                    .stiff_direction = HSB_ALLOCATE(owner, padded, float)},
                        .iteration = hsb_cg_allocate(padded, target, owner),
                        .inverse = hsb_preconditioner_allocate(capacity, target, owner),
                        .cones = hsb_cones_allocate(capacity, owner),
                        .elastic = HSB_ALLOCATE(owner, padded, float),
                        .correction_amounts = HSB_ALLOCATE(owner, MAX_MODES * capacity.sides, double),
                        .step_elastic = HSB_ALLOCATE(owner, padded, float),
                        .step_pushed = HSB_ALLOCATE(owner, capacity.sides, mode_vector)};
}

static double dot(const row_solver *solver, const float *x, const float *y)
{
    return (double)solver->iteration.kernels->dot(solver->iteration.size, x, y);
}

static void add_scaled(const row_solver *solver, double factor, const float *x, float *y)
{
    solver->iteration.kernels->combine(solver->iteration.size, (float)factor, x, 1, y);
}

static mode_rows side_modes(const row_solver *solver, size_t s)
{
    return (mode_rows){solver->problem.sides[s].modes, solver->iteration.size, solver->problem.sides[s].width};
}

static void find_pushed(row_solver *solver, const float *forces)
{
    for (size_t s = 0; s < solver->problem.side_count; s++) {
        const mode_rows modes = side_modes(solver, s);
        solver->inverse.kernels->project(&modes, NULL, forces, solver->step_pushed[s].at);
    }
}

/* Takes a multiple of the step's share of the modes into the answer's. */
static void add_pushed(row_solver *solver, double length)
{
    for (size_t s = 0; s < solver->problem.side_count; s++) {
        modal_side *const side = &solver->problem.sides[s];
        for (size_t k = 0; k < side->width; k++) {
            side->pushed.at[k] += length * solver->step_pushed[s].at[k];
            side->moved.at[k] += length * side->missing.at[k] * solver->step_pushed[s].at[k];
        }
    }
}

/* The displacements under forces, with the give of the rows and without the missing modes. */
static void deform(row_solver *solver, const float *forces, float *image)
{
    const row_problem *const problem = &solver->problem;
    problem->multiply(problem->context, forces, solver->step_elastic);
    solver->iteration.kernels->multiply_add(solver->iteration.size, problem->compliances, forces, solver->step_elastic,
                                            image);
}

static void multiply(void *context, const float *direction, float *image)
{
    row_solver *const solver = context;
    find_pushed(solver, direction);
    deform(solver, direction, image);
    for (size_t s = 0; solver->has_missing_modes && s < solver->problem.side_count; s++) {
        const mode_rows modes = side_modes(solver, s);
        mode_vector moved;
        for (size_t k = 0; k < modes.width; k++) {
            moved.at[k] = solver->problem.sides[s].missing.at[k] * solver->step_pushed[s].at[k];
        }
        solver->inverse.kernels->expand(&modes, NULL, image, 1, moved.at, image);
    }
}

static void precondition(void *context, float *residual, float *correction)
{
    row_solver *const solver = context;
    const preconditioner *const inverse = &solver->inverse;
    if (solver->problem.cone_count > 0) {
        hsb_cones_correct(&solver->cones, solver->iteration.solution, residual, correction, solver->correction_amounts);
        return;
    }
    hsb_preconditioner_apply(inverse, residual, correction, solver->correction_amounts);
    for (size_t s = 0; inverse->has_free_modes && s < solver->problem.side_count; s++) {
        modal_side *const side = &solver->problem.sides[s];
        for (size_t k = MAX_MODES - 1; side->stiffness.at[k] == 0; k--) {
            side->moved.at[k] += solver->correction_amounts[inverse->firsts[s] + k];
        }
    }
    if (solver->stiff_curvature > 0) {
        const float *const stiff = solver->problem.stiff_direction;
        add_scaled(solver, dot(solver, stiff, residual) / (double)solver->stiff_curvature, stiff, correction);
    }
}

static void step(row_solver *solver)
{
    const double length = (double)hsb_cg_step(&solver->iteration);
    add_scaled(solver, length, solver->step_elastic, solver->elastic);
    add_pushed(solver, length);
}

static void pad(row_solver *solver)
{
    row_problem *const problem = &solver->problem;
    solver->iteration.size = size_round_up(problem->count, ARRAY_STEP);
    for (size_t i = problem->count; i < solver->iteration.size; i++) {
        problem->compliances[i] = problem->targets[i] = problem->forces[i] = problem->stiff_direction[i] = 0;
        solver->step_elastic[i] = 0;
        for (size_t s = 0; s < problem->side_count; s++) {
            problem->sides[s].modes[i] = hsb_no_modes;
        }
    }
}

/* Sets the forces to zero. Returns whether the modes are known to move. */
static bool rest(row_solver *solver)
{
    bool moves = false;
    memset(solver->iteration.solution, 0, solver->iteration.size * sizeof(float));
    memset(solver->elastic, 0, solver->iteration.size * sizeof(float));
    memcpy(solver->iteration.residual, solver->problem.targets, solver->iteration.size * sizeof(float));
    solver->has_missing_modes = false;
    for (size_t s = 0; s < solver->problem.side_count; s++) {
        modal_side *const side = &solver->problem.sides[s];
        side->pushed = (mode_vector){0};
        side->moved = side->known;
        for (size_t k = 0; k < side->width; k++) {
            moves |= side->known.at[k] != 0;
            solver->has_missing_modes |= side->missing.at[k] != 0;
        }
    }
    return moves;
}

/* Goes from rest to the forces in `solution`, whose share of the modes is found. */
static void take_forces(row_solver *solver)
{
    cg *const iteration = &solver->iteration;
    deform(solver, iteration->solution, iteration->image);
    add_scaled(solver, -1, iteration->image, iteration->residual);
    add_scaled(solver, 1, solver->step_elastic, solver->elastic);
    add_pushed(solver, 1);
}

static void subtract_moved(row_solver *solver)
{
    for (size_t s = 0; s < solver->problem.side_count; s++) {
        const mode_rows modes = side_modes(solver, s);
        float *const residual = solver->iteration.residual;
        solver->inverse.kernels->expand(&modes, NULL, residual, -1, solver->problem.sides[s].moved.at, residual);
    }
}

/* The load on a mode that the first forces must hold back, since it would take the mode out of range. */
static double urgent_load(const modal_side *side, size_t k)
{
    return side->stiffness.at[k] == 0 ? side->load.at[k]
           : mode_is_soft(side, k)    ? side->known.at[k] / side->missing.at[k]
                                      : 0;
}

static void answer_load(row_solver *solver)
{
    const preconditioner *const inverse = &solver->inverse;
    double *const amounts = solver->correction_amounts;
    bool is_needed = false;
    for (size_t s = 0; s < inverse->side_count; s++) {
        for (size_t k = 0; k < inverse->modes[s].width; k++) {
            amounts[inverse->firsts[s] + k] = urgent_load(&solver->problem.sides[s], k);
            is_needed |= amounts[inverse->firsts[s] + k] != 0;
        }
    }
    if (!is_needed) {
        return;
    }
    hsb_preconditioner_oppose(inverse, amounts, solver->iteration.solution);
    find_pushed(solver, solver->iteration.solution);
    for (size_t s = 0; s < inverse->side_count; s++) {
        const modal_side *const side = &solver->problem.sides[s];
        for (size_t k = 0; k < side->width; k++) {
            if (mode_is_soft(side, k)) {
                solver->step_pushed[s].at[k] =
                    side->stiffness.at[k] * amounts[inverse->firsts[s] + k] - urgent_load(side, k);
            }
        }
    }
    take_forces(solver);
}

static bool has_guess(const row_solver *solver)
{
    return dot(solver, solver->problem.forces, solver->problem.forces) > 0;
}

/* Friction does work that a search along the guess would take for strain, so the guess is taken as it is. */
static void start_cones(row_solver *solver, bool takes_guess)
{
    cg *const iteration = &solver->iteration;
    rest(solver);
    if (takes_guess) {
        memcpy(iteration->solution, solver->problem.forces, iteration->size * sizeof(float));
        find_pushed(solver, iteration->solution);
        take_forces(solver);
    }
    subtract_moved(solver);
    hsb_cones_start(&solver->cones, &solver->problem, &solver->inverse);
    hsb_cg_start(iteration);
}

static void start(row_solver *solver)
{
    const row_problem *const problem = &solver->problem;
    cg *const iteration = &solver->iteration;
    hsb_preconditioner_factor(&solver->inverse, solver->inverse.modes, solver->inverse.weights);
    const bool moves = rest(solver);
    if (moves || solver->inverse.has_free_modes) {
        answer_load(solver);
        subtract_moved(solver);
    }
    if (solver->inverse.has_free_modes) {
        /* The rigid part may be nearly all of the residual, and its rounding errors must not pass for strain. */
        precondition(solver, iteration->residual, iteration->correction);
    }
    if (problem->has_stiff_direction) {
        hsb_preconditioner_balance(&solver->inverse, problem->stiff_direction, iteration->image);
        multiply(solver, problem->stiff_direction, iteration->image);
        solver->stiff_curvature = (float)dot(solver, problem->stiff_direction, iteration->image);
    }
}

/* The first step is along the guess, so a stale one does no harm. */
static void use_guess(row_solver *solver)
{
    cg *const iteration = &solver->iteration;
    if (!has_guess(solver)) {
        hsb_cg_start(iteration);
        return;
    }
    for (size_t i = 0; i < iteration->size; i++) {
        iteration->direction[i] = solver->problem.forces[i] - iteration->solution[i];
    }
    hsb_preconditioner_balance(&solver->inverse, iteration->direction, iteration->image);
    step(solver);
}

static double estimate_error(const row_solver *solver, double residual_energy, size_t iterations)
{
    const float *const forces = solver->iteration.solution;
    const error_evidence evidence = {dot(solver, forces, forces), dot(solver, forces, solver->elastic), residual_energy,
                                     solver->correction_amounts, iterations};
    return hsb_row_error(&solver->problem, &solver->inverse, &evidence);
}

static size_t count_free_modes(const preconditioner *inverse)
{
    size_t count = 0;
    for (size_t k = 0; inverse->has_free_modes && k < inverse->amount_count; k++) {
        count += inverse->stiffness[k] == 0;
    }
    return count;
}

/* A residual along a soft mode has next to no energy, and next to no force removes it. */
static void finish_soft_modes(row_solver *solver)
{
    for (size_t s = 0; solver->has_missing_modes && s < solver->problem.side_count; s++) {
        modal_side *const side = &solver->problem.sides[s];
        for (size_t k = 0; k < side->width; k++) {
            const double amount = mode_is_soft(side, k) ? solver->correction_amounts[solver->inverse.firsts[s] + k] : 0;
            side->pushed.at[k] += side->stiffness.at[k] * amount;
            side->moved.at[k] += side->missing.at[k] * side->stiffness.at[k] * amount;
        }
    }
}

static convergence solve_plain_rows(row_solver *solver, double tolerance, const solve_budget *budget)
{
    const cg *const iteration = &solver->iteration;
    start(solver);
    if (solver->problem.count <= count_free_modes(&solver->inverse)) {
        return (convergence){0}; /* balance alone fixes the forces */
    }
    /* Where the answer has no strain, rounding errors are all that is left to reduce. */
    const double noise = solver->inverse.has_free_modes ? (double)(FLT_EPSILON * FLT_EPSILON) *
                                                              dot(solver, iteration->residual, iteration->residual)
                                                        : 0;
    use_guess(solver);
    for (convergence reached = {0};; reached.iterations++) {
        const double left = (double)iteration->residual_energy;
        reached.error = left > noise ? estimate_error(solver, left, reached.iterations) : 0;
        if (reached.error <= tolerance || !budget_allows(budget, reached.iterations)) {
            finish_soft_modes(solver);
            return reached;
        }
        step(solver);
    }
}

/* Where the cones dictate much of the correction, it is taken whole if that lowers the energy, since any other length
 * would leave those rows' forces wrong again. The conjugate directions then start anew. */
static void take_correction(row_solver *solver)
{
    cg *const iteration = &solver->iteration;
    multiply(solver, iteration->correction, iteration->image);
    const double best =
        (solver->cones.energy + solver->cones.slack_work) / dot(solver, iteration->correction, iteration->image);
    const double length = best > 0 && best < 0.5 ? best : 1;
    add_scaled(solver, length, iteration->correction, iteration->solution);
    add_scaled(solver, -length, iteration->image, iteration->residual);
    add_scaled(solver, length, solver->step_elastic, solver->elastic);
    add_pushed(solver, length);
    hsb_cg_start(iteration);
}

/* It ends with the last correction, which puts the forces in their cones. */
static convergence solve_cones(row_solver *solver, double tolerance, const solve_budget *budget)
{
    cg *const iteration = &solver->iteration;
    const cone_solver *const cones = &solver->cones;
    start_cones(solver, has_guess(solver));
    if (cones->leaves_no_force && cones->energy > 0) {
        start_cones(solver, false); /* steps of the best length would never quite reach zero */
    }
    convergence reached = {0};
    for (;; reached.iterations++) {
        reached.error = cones->energy > 0 ? estimate_error(solver, cones->energy, reached.iterations) : 0;
        if (reached.error <= tolerance || !budget_allows(budget, reached.iterations)) {
            break;
        }
        if (cones->forced_energy > forced_share * cones->energy) {
            take_correction(solver);
        } else {
            step(solver);
        }
        if (cones->leaves_no_force && cones->energy > 0) {
            start_cones(solver, false);
        }
    }
    add_scaled(solver, 1, iteration->correction, iteration->solution);
    find_pushed(solver, iteration->correction);
    add_pushed(solver, 1);
    hsb_cones_clip(cones, iteration->solution);
    return reached;
}

convergence hsb_solve_rows(row_solver *solver, double tolerance, const solve_budget *budget)
{
    row_problem *const problem = &solver->problem;
    solver->iteration.system = (cg_system){solver, multiply, precondition};
    solver->stiff_curvature = 0;
    pad(solver);
    if (problem->count == 0) {
        rest(solver);
        return (convergence){0};
    }
    hsb_preconditioner_prepare(&solver->inverse, problem, solver->iteration.size);
    const convergence reached =
        problem->cone_count > 0 ? solve_cones(solver, tolerance, budget) : solve_plain_rows(solver, tolerance, budget);
    memcpy(problem->forces, solver->iteration.solution, solver->iteration.size * sizeof(float));
    return reached;
}
