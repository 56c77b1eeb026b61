/* Assembling the collocation operators, a triangle's columns at a time. */
#include "collocation/assemble.h"

#include "base/lu.h"
#include "base/sizes.h"
#include "base/status.h"
#include "kernel/point_influence.h"

/* Columns are solved in runs, with a report after each. One this long still has the full speed of BLAS. */
enum { RUN_COLUMNS = 768 };

typedef struct assembly {
    const surface *boundary;
    const influence_kernels *kernels;
    const vec3 *centroids;
    double poisson;
    matrix g;
    matrix h;
} assembly;

static void assemble_columns(void *context, size_t index)
{
    const assembly *const job = context;
    const panel face = hsb_panel(job->boundary, index);
    job->kernels->integrate(&face, job->poisson, job->centroids, matrix_columns(job->g, 3 * index, 3),
                            matrix_columns(job->h, 3 * index, 3));
    for (size_t i = 3 * index; i < 3 * index + 3; i++) {
        *matrix_at(job->h, i, i) += 0.5; /* the free term, where the surface is flat */
    }
}

hssbem_status hsb_collocation_assemble(const surface *boundary, double poisson, const thread_pool *pool, matrix g,
                                       matrix h)
{
    arena scratch = {0};
    vec3 *const centroids = HSB_ALLOCATE(&scratch, boundary->triangle_count, vec3);
    HSB_TRY(hsb_arena_status(&scratch));
    for (size_t i = 0; i < boundary->triangle_count; i++) {
        centroids[i] = surface_centroid(boundary, i);
    }
    assembly job = {boundary, HSB_FOR_TARGET(hsb_influence_kernels, hsb_cpu_target()), centroids, poisson, g, h};
    hsb_parallel_for(pool, boundary->triangle_count, assemble_columns, &job);
    hsb_arena_free(&scratch);
    return hsb_report(pool, 1);
}

/* h = g^-1 h */
static hssbem_status divide(matrix g, const thread_pool *pool, arena *scratch, matrix h)
{
    const double factoring_share = 0.25; /* of the operations */
    lu_factors lu;
    HSB_TRY(hsb_lu(g, scratch, &lu));
    for (size_t first = 0; first < h.columns; first += RUN_COLUMNS) {
        HSB_TRY(hsb_report(pool, factoring_share + (1 - factoring_share) * (double)first / (double)h.columns));
        hsb_lu_solve(&lu, AS_IS, matrix_columns(h, first, size_min(RUN_COLUMNS, h.columns - first)));
    }
    return hsb_report(pool, 1);
}

hssbem_status hsb_collocation_operator(const surface *boundary, double poisson, const thread_pool *pool, matrix work,
                                       matrix a)
{
    const double assembly_share = 0.05; /* of the time, at a thousand triangles */
    const thread_pool assembling = hsb_pool_stage(pool, 0, assembly_share);
    const thread_pool dividing = hsb_pool_stage(pool, assembly_share, 1);
    HSB_TRY(hsb_collocation_assemble(boundary, poisson, &assembling, work, a));
    arena scratch = {0};
    hssbem_status status = divide(work, &dividing, &scratch, a);
    if (status == HSSBEM_OK) {
        status = hsb_collocation_mend_cavities(boundary, &scratch, a);
    }
    hsb_arena_free(&scratch);
    return status;
}
