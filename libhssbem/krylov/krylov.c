/* The public calls of the Krylov solvers. */
#include "krylov/krylov.h"

#include <math.h>
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "base/system/traps.h"

static const double default_tolerance = 1e-8; /* half the digits */
static const double tightest_tolerance = 1e-15;
enum {
    MAX_UNKNOWNS = 1000000000,
    LONGEST_RESTART = 10000,
    /* With exact arithmetic and no restart, either method needs at most a step for each unknown. */
    DEFAULT_STEPS_PER_UNKNOWN = 10,
    FEWEST_DEFAULT_STEPS = 1000
};

typedef struct linear_map {
    hssbem_product_callback apply;
    void *context;
} linear_map;

struct hssbem_krylov {
    size_t size;
    void (*run_round)(krylov_round *round);
    krylov_round round;
    double *solution;
    linear_map matrix;
    linear_map preconditioner;
    double tolerance;
    size_t budget;
    size_t iterations;
    double relative_residual;
    arena memory;
};

static void apply(hssbem_krylov *solver, linear_map map, const double *x, double *y)
{
    if (map.apply == NULL) {
        memcpy(y, x, solver->size * sizeof(double));
    } else if (solver->round.status == HSSBEM_OK) {
        HSB_UNMASK_TRAPS;
        solver->round.status = map.apply(map.context, x, y);
    }
}

static void apply_matrix(void *context, const double *x, double *y)
{
    hssbem_krylov *const solver = context;
    apply(solver, solver->matrix, x, y);
}

static void apply_preconditioner(void *context, const double *y, double *x)
{
    hssbem_krylov *const solver = context;
    apply(solver, solver->preconditioner, y, x);
}

static hssbem_status create(size_t size, void (*run_round)(krylov_round *), size_t vector_count, size_t restart,
                            hssbem_krylov **solver)
{
    if (size == 0 || size > MAX_UNKNOWNS) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a solver has 1 to %d unknowns, not %zu", MAX_UNKNOWNS, size);
    }
    arena memory = {0};
    const size_t padded = size_round_up(size, DOUBLE_STEP);
    hssbem_krylov *const made = HSB_ALLOCATE(&memory, 1, hssbem_krylov);
    double *const solution = HSB_ALLOCATE(&memory, padded, double);
    const krylov_round round = {.system = {apply_matrix, apply_preconditioner, made},
                                .kernels = HSB_FOR_TARGET(hsb_double_kernels, hsb_cpu_target()),
                                .workspace = matrix_allocate(&memory, padded, vector_count + restart),
                                .least_squares = hsb_hessenberg_allocate(restart, &memory),
                                .residual = HSB_ALLOCATE(&memory, padded, double),
                                .change = HSB_ALLOCATE(&memory, padded, double)};
    const hssbem_status status = hsb_arena_status(&memory);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&memory);
        return status;
    }
    hsb_arena_commit(&memory);
    *made = (hssbem_krylov){size, run_round, round, solution, .tolerance = default_tolerance, .memory = memory};
    *solver = made;
    return HSSBEM_OK;
}

hssbem_status hssbem_krylov_create_cg(size_t size, hssbem_krylov **solver)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(solver);
    return create(size, hsb_cg_round, CG_VECTORS, 0, solver);
}

hssbem_status hssbem_krylov_create_gmres(size_t size, size_t restart, hssbem_krylov **solver)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(solver);
    if (restart == 0 || restart > LONGEST_RESTART) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "GMRES restarts after 1 to %d steps, not %zu", LONGEST_RESTART, restart);
    }
    return create(size, hsb_gmres_round, GMRES_VECTORS, size_min(restart, size), solver);
}

void hssbem_krylov_destroy(hssbem_krylov *solver)
{
    if (solver != NULL) {
        hsb_arena_free(&solver->memory);
    }
}

size_t hssbem_krylov_byte_count(const hssbem_krylov *solver)
{
    return solver != NULL ? solver->memory.byte_count : 0;
}

hssbem_status hssbem_krylov_set_preconditioner(hssbem_krylov *solver, hssbem_product_callback precondition,
                                               void *context)
{
    HSB_REQUIRE(solver);
    solver->preconditioner = (linear_map){precondition, context};
    return HSSBEM_OK;
}

hssbem_status hssbem_krylov_get_preconditioner(const hssbem_krylov *solver, hssbem_product_callback *precondition,
                                               void **context)
{
    HSB_REQUIRE(solver);
    if (precondition != NULL) {
        *precondition = solver->preconditioner.apply;
    }
    if (context != NULL) {
        *context = solver->preconditioner.context;
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_krylov_set_tolerance(hssbem_krylov *solver, double tolerance)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(solver);
    if (!(tolerance >= tightest_tolerance && tolerance < 1)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the tolerance is %g; it must be at least %g and below 1", tolerance,
                        tightest_tolerance);
    }
    solver->tolerance = tolerance;
    return HSSBEM_OK;
}

hssbem_status hssbem_krylov_get_tolerance(const hssbem_krylov *solver, double *tolerance)
{
    HSB_REQUIRE(solver);
    HSB_REQUIRE(tolerance);
    *tolerance = solver->tolerance;
    return HSSBEM_OK;
}

hssbem_status hssbem_krylov_set_budget(hssbem_krylov *solver, size_t iterations)
{
    HSB_REQUIRE(solver);
    solver->budget = iterations;
    return HSSBEM_OK;
}

hssbem_status hssbem_krylov_get_budget(const hssbem_krylov *solver, size_t *iterations)
{
    HSB_REQUIRE(solver);
    HSB_REQUIRE(iterations);
    *iterations = solver->budget;
    return HSSBEM_OK;
}

/* Sets the round's residual to (b - A x) / unit, and returns its length. */
static double find_residual(hssbem_krylov *solver, const double *b, double unit, bool x_is_zero)
{
    double *const residual = solver->round.residual;
    if (!x_is_zero) {
        apply_matrix(solver, solver->solution, residual);
    }
    const double inverse = 1 / unit;
    for (size_t i = 0; i < solver->size; i++) {
        residual[i] = inverse * (x_is_zero ? b[i] : b[i] - residual[i]);
    }
    return sqrt(solver->round.kernels->dot(solver->round.workspace.rows, residual, residual));
}

static double largest_entry(size_t size, const double *x)
{
    double largest = 0;
    for (size_t i = 0; i < size; i++) {
        largest = fabs(x[i]) > largest ? fabs(x[i]) : largest;
    }
    return largest;
}

/* Residuals are in units of b's largest entry, so that their squares neither overflow nor vanish. A round that gains
 * nothing is the last: rounding has taken over, or restarted GMRES has stalled. */
static hssbem_status run_rounds(hssbem_krylov *solver, const double *b, double unit)
{
    krylov_round *const round = &solver->round;
    const size_t budget =
        solver->budget > 0 ? solver->budget : size_max(DEFAULT_STEPS_PER_UNKNOWN * solver->size, FEWEST_DEFAULT_STEPS);
    round->status = HSSBEM_OK;
    round->steps_left = budget;
    const double whole = find_residual(solver, b, unit, true);
    round->goal = solver->tolerance * whole;
    double left = largest_entry(solver->size, solver->solution) > 0 ? find_residual(solver, b, unit, false) : whole;
    for (double before = HUGE_VAL; left < before && round_goes_on(round, left);) {
        solver->run_round(round);
        round->kernels->combine(round->workspace.rows, unit, round->change, 1, solver->solution);
        before = left;
        left = find_residual(solver, b, unit, false);
    }
    HSB_TRY(round->status);
    if (!isfinite(left)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the matrix is singular, or a callback gave a number that is not finite");
    }
    solver->iterations = budget - round->steps_left;
    solver->relative_residual = left / whole;
    return HSSBEM_OK;
}

/* After a failure the padding may hold NaN, which would spoil every later solve. */
static void wipe(const hssbem_krylov *solver)
{
    const size_t bytes = solver->round.workspace.rows * sizeof(double);
    hsb_matrix_zero(solver->round.workspace);
    memset(solver->round.residual, 0, bytes);
    memset(solver->round.change, 0, bytes);
    memset(solver->solution, 0, bytes);
}

hssbem_status hssbem_krylov_solve(hssbem_krylov *solver, hssbem_product_callback multiply, void *context, size_t size,
                                  const double *b, double *x)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(solver);
    HSB_REQUIRE(multiply);
    if (size != solver->size) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the size is %zu, but the solver has %zu unknowns", size, solver->size);
    }
    HSB_TRY(hsb_check_load("entry of the right side", size, 1, b));
    HSB_TRY(hsb_check_load("entry of the starting guess", size, 1, x));
    const double unit = largest_entry(size, b);
    if (!isnormal(unit)) {
        memset(x, 0, size * sizeof(double));
        solver->iterations = 0;
        solver->relative_residual = 0;
        return HSSBEM_OK;
    }
    solver->matrix = (linear_map){multiply, context};
    memcpy(solver->solution, x, size * sizeof(double));
    const hssbem_status status = run_rounds(solver, b, unit);
    if (status == HSSBEM_OK) {
        memcpy(x, solver->solution, size * sizeof(double));
    } else {
        wipe(solver);
    }
    return status;
}

hssbem_status hssbem_krylov_get_convergence(const hssbem_krylov *solver, size_t *iterations, double *residual)
{
    HSB_REQUIRE(solver);
    if (iterations != NULL) {
        *iterations = solver->iterations;
    }
    if (residual != NULL) {
        *residual = solver->relative_residual;
    }
    return HSSBEM_OK;
}
