/* GMRES in single precision, for frames. */
#include "krylov/gmres.h"

typedef float real;
#include "krylov/gmres_steps.h"

void hsb_gmres_allocate(size_t size, cpu_target target, arena *owner, gmres *solver)
{
    *solver = (gmres){.kernels = HSB_FOR_TARGET(hsb_array_kernels, target),
                      .size = size,
                      .basis = HSB_ALLOCATE(owner, (GMRES_MAX_STEPS + 1) * size, float),
                      .product = HSB_ALLOCATE(owner, size, float),
                      .least_squares = hsb_hessenberg_allocate(GMRES_MAX_STEPS, owner)};
}

void hsb_gmres_start(gmres *solver, const float *preconditioned)
{
    gmres_start(solver, preconditioned);
}

void hsb_gmres_step(gmres *solver, const gmres_system *system)
{
    gmres_step(solver, system);
}

void hsb_gmres_collect(gmres *solver, float *change)
{
    gmres_collect(solver, change);
}
