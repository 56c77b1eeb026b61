/* A round of GMRES in double precision. It solves A M^-1 y = r, so that the residual it lowers is the true one. */
#include "krylov/krylov.h"

typedef double real;
typedef krylov_system gmres_system;
typedef struct gmres {
    const double_kernels *kernels;
    size_t size;
    double *basis, *product;
    size_t step_count;
    double residual;
    hessenberg least_squares;
} gmres;
#include "krylov/gmres_steps.h"

void hsb_gmres_round(krylov_round *round)
{
    const krylov_system *const system = &round->system;
    const gmres_system swapped = {system->precondition, system->multiply, system->context};
    gmres solver = {.kernels = round->kernels,
                    .size = round->workspace.rows,
                    .product = matrix_at(round->workspace, 0, 0),
                    .basis = matrix_at(round->workspace, 0, 1),
                    .least_squares = round->least_squares};
    gmres_start(&solver, round->residual);
    while (solver.step_count + GMRES_VECTORS < round->workspace.columns && round_goes_on(round, solver.residual)) {
        round->steps_left--;
        gmres_step(&solver, &swapped);
    }
    gmres_collect(&solver, solver.product);
    system->precondition(system->context, solver.product, round->change);
}
