/* Conjugate gradients on the rows, until the error is small beside the answer. */
#include "constraint/solver.h"

#include <float.h>
#include <string.h>

#include "base/sizes.h"
#include "base/vec3.h"
#include "constraint/error.h"

/* While conjugate gradients go on, the cones may dictate the first share of a correction's energy, and closing forces
 * may do the second across their gaps. Past that the steps overshoot the cones in turn. */
static const double forced_share = 0.15;
static const double slack_share = 0.5;
/* A guess is taken with no step only within this share of the tolerance. The last correction alone can overshoot, so
 * that a contact which is held still would tremble. */
static const double guess_share = 0.02;
/* For the same reason, a lone step ends a solve only if it leaves no more than this share of the residual's energy. */
static const double lone_share = 0.25;
/* Near buckling it overshoots by far. Within this share of the tolerance, it is then left out unless the cones ask. */
static const double resting_share = 0.2;
/* The last correction is taken whole only if no step was shorter than this, which leaves room below a length of 1/2. */
static const double min_step_length = 0.6;
/* Over the catalogue of loads in the tests, it has then left at most about this share of the estimated error. */
static const double outlasting_share = 0.6;
/* Conjugate gradients on a slender body can rest on a plateau for over a hundred iterations, and then converge. */
enum { PATIENCE = 250 };

row_solver hsb_row_solver_allocate(system_capacity capacity, cpu_target target, arena *owner)
{
    const size_t padded = capacity.rows = size_round_up(capacity.rows, ARRAY_STEP);
    substructure *const solids = HSB_ALLOCATE(owner, capacity.substructures, substructure);
    for (size_t s = 0; solids != NULL && s < capacity.substructures; s++) {
        solids[s].modes = HSB_ALLOCATE(owner, padded, const float *);
    }
    return (row_solver){.system = {.compliances = HSB_ALLOCATE(owner, padded, float),
                                   .targets = HSB_ALLOCATE(owner, padded, float),
                                   .forces = HSB_ALLOCATE(owner, padded, float),
                                   .substructures = solids,
                                   .cones = HSB_ALLOCATE(owner, capacity.cones, row_cone),
                                   .stiff_direction = HSB_ALLOCATE(owner, padded, float)},
                        .iteration = hsb_cg_allocate(padded, target, owner),
                        .inverse = hsb_preconditioner_allocate(capacity, target, owner),
                        .cones = hsb_cones_allocate(capacity, owner),
                        .elastic = HSB_ALLOCATE(owner, padded, float),
                        .correction_amounts = HSB_ALLOCATE(owner, MAX_MODES * capacity.substructures, double),
                        .step_elastic = HSB_ALLOCATE(owner, padded, float),
                        .step_modal_forces = HSB_ALLOCATE(owner, capacity.substructures, mode_vector)};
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
    return (mode_rows){solver->system.substructures[s].modes, solver->iteration.size,
                       solver->system.substructures[s].width};
}

static void find_modal_forces(row_solver *solver, const float *forces)
{
    for (size_t s = 0; s < solver->system.substructure_count; s++) {
        const mode_rows modes = side_modes(solver, s);
        solver->inverse.sums->project(&modes, NULL, forces, solver->step_modal_forces[s].at);
    }
}

/* Takes a multiple of the step's share of the modes into the answer's. */
static void add_modal_forces(row_solver *solver, double length)
{
    for (size_t s = 0; s < solver->system.substructure_count; s++) {
        substructure *const solid = &solver->system.substructures[s];
        for (size_t k = 0; k < solid->width; k++) {
            solid->modal_forces.at[k] += length * solver->step_modal_forces[s].at[k];
            solid->modal_displacements.at[k] +=
                length * solid->deflated_shares.at[k] * solver->step_modal_forces[s].at[k];
        }
    }
}

/* The displacements under forces, with the rows' own compliance and without the deflated modes. */
static void deform(row_solver *solver, const float *forces, float *image)
{
    const row_system *const system = &solver->system;
    system->multiply(system->context, forces, solver->step_elastic);
    solver->iteration.kernels->multiply_add(solver->iteration.size, system->compliances, forces, solver->step_elastic,
                                            image);
}

static void multiply(void *context, const float *direction, float *image)
{
    row_solver *const solver = context;
    find_modal_forces(solver, direction);
    deform(solver, direction, image);
    for (size_t s = 0; solver->has_deflated_modes && s < solver->system.substructure_count; s++) {
        const mode_rows modes = side_modes(solver, s);
        mode_vector moved;
        for (size_t k = 0; k < modes.width; k++) {
            moved.at[k] = solver->system.substructures[s].deflated_shares.at[k] * solver->step_modal_forces[s].at[k];
        }
        solver->inverse.sums->expand(&modes, NULL, image, 1, moved.at, image);
    }
}

static void precondition(void *context, float *residual, float *correction)
{
    row_solver *const solver = context;
    const preconditioner *const inverse = &solver->inverse;
    if (solver->system.cone_count > 0) {
        hsb_cones_correct(&solver->cones, solver->iteration.solution, residual, correction, solver->correction_amounts);
        return;
    }
    hsb_preconditioner_apply(inverse, residual, correction, solver->correction_amounts);
    for (size_t s = 0; inverse->has_free_modes && s < solver->system.substructure_count; s++) {
        substructure *const solid = &solver->system.substructures[s];
        for (size_t k = MAX_MODES - 1; solid->stiffness.at[k] == 0; k--) {
            solid->modal_displacements.at[k] += solver->correction_amounts[inverse->firsts[s] + k];
        }
    }
    if (solver->stiff_curvature > 0) {
        const float *const stiff = solver->system.stiff_direction;
        add_scaled(solver, dot(solver, stiff, residual) / (double)solver->stiff_curvature, stiff, correction);
    }
}

/* Returns the multiple of the direction that it took. */
static double step(row_solver *solver)
{
    const double length = (double)hsb_cg_step(&solver->iteration);
    add_scaled(solver, length, solver->step_elastic, solver->elastic);
    add_modal_forces(solver, length);
    return length;
}

static void pad(row_solver *solver)
{
    row_system *const system = &solver->system;
    solver->iteration.size = size_round_up(system->count, ARRAY_STEP);
    for (size_t i = system->count; i < solver->iteration.size; i++) {
        system->compliances[i] = system->targets[i] = system->forces[i] = system->stiff_direction[i] = 0;
        solver->step_elastic[i] = 0;
        for (size_t s = 0; s < system->substructure_count; s++) {
            system->substructures[s].modes[i] = hsb_no_modes;
        }
    }
}

/* Sets the forces to zero. Returns whether any mode has a prescribed amplitude. */
static bool rest(row_solver *solver)
{
    bool moves = false;
    memset(solver->iteration.solution, 0, solver->iteration.size * sizeof(float));
    memset(solver->elastic, 0, solver->iteration.size * sizeof(float));
    memcpy(solver->iteration.residual, solver->system.targets, solver->iteration.size * sizeof(float));
    solver->has_deflated_modes = false;
    for (size_t s = 0; s < solver->system.substructure_count; s++) {
        substructure *const solid = &solver->system.substructures[s];
        solid->modal_forces = (mode_vector){0};
        solid->modal_displacements = solid->prescribed;
        for (size_t k = 0; k < solid->width; k++) {
            moves |= solid->prescribed.at[k] != 0;
            solver->has_deflated_modes |= solid->deflated_shares.at[k] != 0;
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
    add_modal_forces(solver, 1);
}

static void subtract_modal_displacements(row_solver *solver)
{
    for (size_t s = 0; s < solver->system.substructure_count; s++) {
        const mode_rows modes = side_modes(solver, s);
        float *const residual = solver->iteration.residual;
        solver->inverse.sums->expand(&modes, NULL, residual, -1, solver->system.substructures[s].modal_displacements.at,
                                     residual);
    }
}

/* The load on a mode that the first forces must hold back, since it would take the mode out of range. */
static double urgent_load(const substructure *solid, size_t k)
{
    return solid->stiffness.at[k] == 0 ? solid->load.at[k]
           : mode_is_soft(solid, k)    ? solid->prescribed.at[k] / solid->deflated_shares.at[k]
                                       : 0;
}

static void answer_load(row_solver *solver)
{
    const preconditioner *const inverse = &solver->inverse;
    double *const amounts = solver->correction_amounts;
    bool is_needed = false;
    for (size_t s = 0; s < inverse->substructure_count; s++) {
        for (size_t k = 0; k < inverse->modes[s].width; k++) {
            amounts[inverse->firsts[s] + k] = urgent_load(&solver->system.substructures[s], k);
            is_needed |= amounts[inverse->firsts[s] + k] != 0;
        }
    }
    if (!is_needed) {
        return;
    }
    hsb_preconditioner_oppose(inverse, amounts, solver->iteration.solution);
    find_modal_forces(solver, solver->iteration.solution);
    for (size_t s = 0; s < inverse->substructure_count; s++) {
        const substructure *const solid = &solver->system.substructures[s];
        for (size_t k = 0; k < solid->width; k++) {
            if (mode_is_soft(solid, k)) {
                solver->step_modal_forces[s].at[k] =
                    solid->stiffness.at[k] * amounts[inverse->firsts[s] + k] - urgent_load(solid, k);
            }
        }
    }
    take_forces(solver);
}

static bool has_guess(const row_solver *solver)
{
    return dot(solver, solver->system.forces, solver->system.forces) > 0;
}

/* Friction does work that a search along the guess would take for strain, so the guess is taken as it is. */
static void start_cones(row_solver *solver, bool takes_guess)
{
    cg *const iteration = &solver->iteration;
    rest(solver);
    if (takes_guess) {
        memcpy(iteration->solution, solver->system.forces, iteration->size * sizeof(float));
        find_modal_forces(solver, iteration->solution);
        take_forces(solver);
    }
    subtract_modal_displacements(solver);
    hsb_cones_start(&solver->cones, &solver->system, &solver->inverse);
    hsb_cg_start(iteration);
}

static void start(row_solver *solver)
{
    const row_system *const system = &solver->system;
    cg *const iteration = &solver->iteration;
    hsb_preconditioner_factor(&solver->inverse, solver->inverse.modes, solver->inverse.weights);
    const bool moves = rest(solver);
    if (moves || solver->inverse.has_free_modes) {
        answer_load(solver);
        subtract_modal_displacements(solver);
    }
    if (solver->inverse.has_free_modes) {
        /* The rigid part may be nearly all of the residual, and its rounding errors must not pass for strain. */
        precondition(solver, iteration->residual, iteration->correction);
    }
    if (system->has_stiff_direction) {
        hsb_preconditioner_balance(&solver->inverse, system->stiff_direction, iteration->image);
        multiply(solver, system->stiff_direction, iteration->image);
        solver->stiff_curvature = (float)dot(solver, system->stiff_direction, iteration->image);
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
        iteration->direction[i] = solver->system.forces[i] - iteration->solution[i];
    }
    hsb_preconditioner_balance(&solver->inverse, iteration->direction, iteration->image);
    step(solver);
}

static double estimate_error(const row_solver *solver, double residual_energy, size_t iterations)
{
    const float *const forces = solver->iteration.solution;
    const error_evidence evidence = {dot(solver, forces, forces), dot(solver, forces, solver->elastic), residual_energy,
                                     solver->correction_amounts, iterations};
    return hsb_row_error(&solver->system, &solver->inverse, &evidence);
}

static size_t count_free_modes(const preconditioner *inverse)
{
    size_t count = 0;
    for (size_t k = 0; inverse->has_free_modes && k < inverse->amount_count; k++) {
        count += inverse->stiffness[k] == 0;
    }
    return count;
}

/* Ends a solve with the last correction, which needs no product: by Woodbury's identity its modal forces are the
 * stiffness times its amounts. If it is not taken whole, its share in the soft modes still is. A residual along those
 * has next to no energy, and next to no force removes it. */
static void finish(row_solver *solver, bool takes_whole)
{
    if (takes_whole) {
        add_scaled(solver, 1, solver->iteration.correction, solver->iteration.solution);
    }
    for (size_t s = 0; s < solver->system.substructure_count; s++) {
        substructure *const solid = &solver->system.substructures[s];
        const double *const amounts = solver->correction_amounts + solver->inverse.firsts[s];
        for (size_t k = 0; k < solid->width; k++) {
            const double force = takes_whole || mode_is_soft(solid, k) ? solid->stiffness.at[k] * amounts[k] : 0;
            solid->modal_forces.at[k] += force;
            solid->modal_displacements.at[k] += solid->deflated_shares.at[k] * force;
        }
    }
}

/* What the steps of a solve have shown of how well the preconditioner fits. */
typedef struct step_record {
    double halved_energy; /* That of the residual, had each step halved it. */
    double shortest;
} step_record;

/* Whether a whole correction can be trusted: the steps have halved the error on average, and none was short.
 * A step's length is the inverse of an eigenvalue of the preconditioned system, and a whole correction makes the error
 * grow where that is above 2. */
static bool trusts_correction(const row_solver *solver, const step_record *steps)
{
    return steps->shortest >= min_step_length && (double)solver->iteration.residual_energy < steps->halved_energy &&
           solver->stiff_curvature == 0;
}

static convergence solve_plain_rows(row_solver *solver, double tolerance, const solve_budget *budget)
{
    const cg *const iteration = &solver->iteration;
    start(solver);
    if (solver->system.count <= count_free_modes(&solver->inverse)) {
        return convergence_exact(); /* balance alone fixes the forces */
    }
    /* Where the answer has no strain, rounding errors are all that is left to reduce. */
    const double noise = solver->inverse.has_free_modes ? (double)(FLT_EPSILON * FLT_EPSILON) *
                                                              dot(solver, iteration->residual, iteration->residual)
                                                        : 0;
    use_guess(solver);
    step_record steps = {(double)iteration->residual_energy, HUGE_VAL};
    stagnation_test progress = stagnation_after(PATIENCE);
    for (convergence reached = {0};; reached.iterations++) {
        const double left = (double)iteration->residual_energy;
        const bool corrects = left > noise && trusts_correction(solver, &steps);
        reached.error =
            left > noise ? estimate_error(solver, left, reached.iterations) * (corrects ? outlasting_share : 1) : 0;
        reached.has_converged = reached.error <= tolerance;
        const bool is_done = reached.has_converged && (reached.iterations > 0 || !solver->system.is_unstable);
        if (is_done || !budget_allows(budget, reached.iterations) || has_stagnated(&progress, left)) {
            finish(solver, corrects);
            return reached;
        }
        steps = (step_record){steps.halved_energy / 4, lesser(steps.shortest, step(solver))};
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
    add_modal_forces(solver, length);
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
    const double first_energy = cones->energy;
    convergence reached = {0};
    stagnation_test progress = stagnation_after(PATIENCE);
    for (;; reached.iterations++) {
        reached.error = cones->energy > 0 ? estimate_error(solver, cones->energy, reached.iterations) : 0;
        reached.has_converged = reached.error <= tolerance;
        const bool has_stepped =
            reached.iterations > 1 || (reached.iterations > 0 && cones->energy <= lone_share * first_energy);
        const double slight = solver->system.is_unstable && reached.iterations == 0 ? 0 : guess_share * tolerance;
        const bool is_done = reached.has_converged && (has_stepped || reached.error <= slight);
        if (is_done || !budget_allows(budget, reached.iterations) || has_stagnated(&progress, cones->energy)) {
            break;
        }
        if (cones->forced_energy > forced_share * cones->energy || cones->slack_work > slack_share * cones->energy) {
            take_correction(solver);
        } else {
            step(solver);
        }
        if (cones->leaves_no_force && cones->energy > 0) {
            start_cones(solver, false);
        }
    }
    const bool rests = solver->system.is_unstable && reached.error <= resting_share * tolerance;
    if (!rests || cones->forced_energy > forced_share * cones->energy) {
        add_scaled(solver, 1, iteration->correction, iteration->solution);
        find_modal_forces(solver, iteration->correction);
        add_modal_forces(solver, 1);
    }
    hsb_cones_clip(cones, iteration->solution);
    return reached;
}

convergence hsb_solve_rows(row_solver *solver, double tolerance, const solve_budget *budget)
{
    row_system *const system = &solver->system;
    solver->iteration.system = (cg_system){solver, multiply, precondition};
    solver->stiff_curvature = 0;
    pad(solver);
    if (system->count == 0) {
        rest(solver);
        return convergence_exact();
    }
    hsb_preconditioner_prepare(&solver->inverse, system, solver->iteration.size);
    const convergence reached =
        system->cone_count > 0 ? solve_cones(solver, tolerance, budget) : solve_plain_rows(solver, tolerance, budget);
    memcpy(system->forces, solver->iteration.solution, solver->iteration.size * sizeof(float));
    return reached;
}
