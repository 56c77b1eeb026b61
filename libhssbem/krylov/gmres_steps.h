/* GMRES (Saad and Schultz) with modified Gram-Schmidt, in either precision. The file that includes this has defined the
 * type `real`, and structs `gmres` and `gmres_system` of such numbers with the members that gmres.h describes. */
#ifndef HSB_KRYLOV_GMRES_STEPS_H
#define HSB_KRYLOV_GMRES_STEPS_H

#include <math.h>
#include <string.h>

static real *basis_vector(const gmres *solver, size_t index)
{
    return solver->basis + index * solver->size;
}

/* Scales a vector to unit length, unless it is zero, and returns the length that it had. */
static double normalize(const gmres *solver, real *vector)
{
    const double length = sqrt((double)solver->kernels->dot(solver->size, vector, vector));
    if (length > 0) {
        solver->kernels->combine(solver->size, 1 / (real)length, vector, 0, vector);
    }
    return length;
}

static void gmres_start(gmres *solver, const real *preconditioned)
{
    memcpy(solver->basis, preconditioned, solver->size * sizeof(real));
    solver->step_count = 0;
    solver->residual = solver->least_squares.right_side[0] = normalize(solver, solver->basis);
}

static void gmres_step(gmres *solver, const gmres_system *system)
{
    const size_t step = solver->step_count++;
    real *const next = basis_vector(solver, step + 1);
    system->multiply(system->context, basis_vector(solver, step), solver->product);
    system->precondition(system->context, solver->product, next);
    for (size_t i = 0; i <= step; i++) {
        const real overlap = solver->kernels->dot(solver->size, basis_vector(solver, i), next);
        solver->kernels->combine(solver->size, -overlap, basis_vector(solver, i), 1, next);
        *matrix_at(solver->least_squares.columns, i, step) = (double)overlap;
    }
    solver->residual = hsb_hessenberg_add(&solver->least_squares, step, normalize(solver, next));
}

static void gmres_collect(const gmres *solver, real *change)
{
    const double *const coefficients = hsb_hessenberg_collect(&solver->least_squares, solver->step_count);
    memset(change, 0, solver->size * sizeof(real));
    for (size_t j = solver->step_count; j-- > 0;) {
        solver->kernels->combine(solver->size, (real)coefficients[j], basis_vector(solver, j), 1, change);
    }
}

#endif
