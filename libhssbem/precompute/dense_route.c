/* The dense route: assemble, eliminate the tractions, invert. */
#include "base/cholesky.h"
#include "base/lapack.h"
#include "base/status.h"
#include "bem/dense_stiffness.h"
#include "bem/galerkin.h"
#include "precompute/springs.h"

/* The stiffness takes this share of the flops, with twice as many triangles as vertices. */
static const double stiffness_share = 0.9;
/* A panel on the border of a patch is integrated for its neighbours too. */
static const double panels_per_triangle = 1.3;

static hssbem_status predict(const compliance_problem *problem, route_cost *cost)
{
    const double t = 3 * (double)problem->boundary.triangle_count;
    const double u = 3 * (double)problem->boundary.vertex_count;
    const double panels = panels_per_triangle * (double)problem->boundary.triangle_count;
    const double loads = (double)problem->loads.works.columns;
    *cost = (route_cost){
        .blas_flops = t * t * t / 3 + t * t * u + t * u * u + u * u * u + loads * ((t + u) * (t + u) + u * u),
        .other_flops = GALERKIN_FLOPS_PER_PAIR * panels * panels / 2,
        .peak_bytes = sizeof(double) * (t * t + t * u + u * u + 3 * PATCH_MAX_VERTICES * t + loads * (t + 2 * u)),
        .result_bytes = sizeof(double) * u * (u + loads)};
    return HSSBEM_OK;
}

static hssbem_status run(const compliance_problem *problem, const thread_pool *pool, arena *owner,
                         loose_compliance *result)
{
    const size_t rows = 3 * problem->boundary.vertex_count;
    const matrix dense = matrix_allocate(owner, rows, rows);
    double *const springs = HSB_ALLOCATE(owner, rows, double);
    result->vertex_stiffness = HSB_ALLOCATE(owner, 3 * rows, double);
    const size_t load_count = problem->loads.works.columns;
    result->answers = matrix_allocate(owner, rows, load_count);
    result->works = matrix_allocate(owner, load_count, load_count);
    const inner_loads loads = {.tractions = problem->loads.tractions,
                               .forces = matrix_allocate(owner, rows, load_count),
                               .works = result->works};
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_copy(problem->loads.forces, loads.forces);
    hsb_matrix_copy(problem->loads.works, loads.works);

    const thread_pool assembling = hsb_pool_stage(pool, 0, stiffness_share);
    HSB_TRY(
        hsb_dense_loaded_stiffness(&problem->boundary, &problem->near, problem->poisson, &assembling, dense, &loads));
    hsb_read_vertex_stiffness(dense, result->vertex_stiffness);
    hsb_add_springs(problem, 0, dense, springs);
    const thread_pool inverting = hsb_pool_stage(pool, stiffness_share, 1);
    HSB_TRY(hsb_invert_definite(dense, &inverting));
    hsb_matrix_mirror(dense);
    hsb_multiply(1, dense, AS_IS, loads.forces, AS_IS, 0, result->answers);
    hsb_multiply(1, loads.forces, TRANSPOSED, result->answers, AS_IS, 1, result->works);
    hsb_arena_drop(owner, loads.forces.data);
    hsb_release_springs(problem, 0, dense, springs);
    hsb_matrix_scale(springs, result->answers, NULL);
    hsb_matrix_mirror(dense);
    return hsb_hss_from_dense(dense, true, owner, &result->compliance);
}

const compliance_route hsb_dense_route = {predict, run};
