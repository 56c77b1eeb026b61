/* The calls for a caller's own matrix, here a smooth kernel between the nodes. */
#include <string.h>

#include "calls/calls.h"

static const double SOLVER_TOLERANCE = 1e-4;

typedef struct kernel_matrix {
    size_t size;
    const vec3 *points;
    hssbem_hss *compressed;
} kernel_matrix;

static hssbem_status get_entry(void *context, size_t row, size_t column, double *entry)
{
    const kernel_matrix *const kernel = context;
    *entry = 1 / (0.002 + vec3_distance(kernel->points[row], kernel->points[column]));
    return HSSBEM_OK;
}

static hssbem_status multiply(void *context, const double *x, double *y)
{
    const kernel_matrix *const kernel = context;
    return hssbem_hss_multiply(kernel->compressed, kernel->size, 1, x, y);
}

void time_solver_calls(call_log *log, const specimen *s)
{
    const size_t size = s->node_count;
    const double *const points = hssbem_model_node_positions(s->model);
    const double *const b = hssbem_model_node_areas(s->model);
    double *const direct = s->results;
    double *const iterated = s->results + size;
    kernel_matrix kernel = {size, (const vec3 *)points, NULL};
    hssbem_krylov *cg = NULL;
    hssbem_krylov *gmres = NULL;
    TIME_AFTER(log, "", hssbem_hss_destroy(kernel.compressed),
               hssbem_hss_create(size, points, 1, 1, get_entry, &kernel, SOLVER_TOLERANCE, &kernel.compressed));
    TIME(log, "", hssbem_hss_multiply(kernel.compressed, size, 1, b, direct));
    TIME_AFTER(log, "", MUST(hssbem_hss_add_block_diagonal(kernel.compressed, size, b)),
               hssbem_hss_factor(kernel.compressed));
    TIME(log, "", hssbem_hss_solve(kernel.compressed, size, 1, b, direct));
    MUST(hssbem_krylov_create_cg(size, &cg));
    MUST(hssbem_krylov_create_gmres(size, 50, &gmres));
    TIME_AFTER(log, "CG on that matrix", memset(iterated, 0, size * sizeof(double)),
               hssbem_krylov_solve(cg, multiply, &kernel, size, b, iterated));
    check(relative_distance(size, iterated, direct) < SOLVER_TOLERANCE, "CG and the factors disagree");
    TIME_AFTER(log, "GMRES", memset(iterated, 0, size * sizeof(double)),
               hssbem_krylov_solve(gmres, multiply, &kernel, size, b, iterated));
    check(relative_distance(size, iterated, direct) < SOLVER_TOLERANCE, "GMRES and the factors disagree");
    hssbem_krylov_destroy(gmres);
    hssbem_krylov_destroy(cg);
    hssbem_hss_destroy(kernel.compressed);
}
