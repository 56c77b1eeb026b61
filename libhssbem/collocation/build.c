/* Building a part by the collocation method: A = G^-1 H in full, and from it a compressed and a coarse form. */
#include "base/status.h"
#include "collocation/assemble.h"
#include "collocation/operator.h"
#include "precompute/method.h"

/* A leaf is three full panels; 32 points also work. EXACT_PAIRS singular pairs stay out of the compression:
 * each costs two vectors in a product, and lets the threshold rise. The coarse form is made from SOFT_PAIRS of them,
 * which is enough more to make the exact ones converge in a few sweeps. */
enum { LEAF_SIZE = 16, EXACT_PAIRS = 32, SOFT_PAIRS = 96 };

/* The threshold is the tolerance times the lesser of rough_gain, and of soft_gain times the least singular
 * value that is compressed. With these, compression took up to half of the tolerance under rough loads, and a fifth
 * under smooth ones, on the beam, the crescent and the liver. */
static const double rough_gain = 3;
static const double soft_gain = 8;

static const double pair_share = 0.1; /* of the tolerance: how far the exact pairs may be from singular ones */

/* Beside the next softest. The left null vectors give the net force, which alone places a body on soft springs. Far
 * more than this crowds the other shapes out of the coarse form. */
static const double null_weight = 4;

/* Rough estimates, for n unknowns. The flops are for each n^2, and the bytes for each n, or each n^1.5. */
static const double assembly_flops = 60;
static const double sweep_flops = 5000;
static const double compression_flops = 2500;
static const double scratch_bytes = 1.2e4;
static const double operator_bytes = 50;

/* The flops of the three stages of a build, for n unknowns. */
typedef struct stage_flops {
    double division; /* G^-1 H */
    double pairs;
    double compression;
} stage_flops;

static stage_flops count_flops(double n)
{
    const double factoring = 2.0 / 3 * n * n * n;
    return (stage_flops){4 * factoring, factoring + sweep_flops * n * n, compression_flops * n * n};
}

static hssbem_status predict(const part_job *job, const model_part *part, route_cost *cost)
{
    (void)job;
    const double n = ROWS_PER_POINT * (double)part->point_count;
    const stage_flops flops = count_flops(n);
    const double result_bytes = operator_bytes * pow(n, 1.5);
    *cost = (route_cost){.blas_flops = flops.division + flops.pairs + flops.compression,
                         .other_flops = assembly_flops * n * n,
                         .peak_bytes = 2 * sizeof(double) * n * n + scratch_bytes * n + result_bytes,
                         .result_bytes = result_bytes};
    return HSSBEM_OK;
}

/* Turns the map from displacements to tractions into that from scaled displacements to scaled forces. */
static hssbem_status scale(const surface *boundary, matrix a, arena *scratch, double *scales)
{
    double *const row_factors = HSB_ALLOCATE(scratch, a.rows, double);
    double *const column_factors = HSB_ALLOCATE(scratch, a.rows, double);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t t = 0; t < boundary->triangle_count; t++) {
        const double area = vec3_length(surface_area_normal(boundary, t));
        scales[t] = sqrt(sqrt(area));
        for (size_t row = ROWS_PER_POINT * t; row < ROWS_PER_POINT * (t + 1); row++) {
            row_factors[row] = area / scales[t];
            column_factors[row] = 1 / scales[t];
        }
    }
    hsb_matrix_scale(row_factors, a, column_factors);
    return HSSBEM_OK;
}

/* The coarse form keeps the soft vectors of both sides, each as far as it counts in the inverse. */
static hssbem_status factor_coarse_form(matrix a, const cluster_tree *tree, const singular_pairs *softest,
                                        arena *scratch, arena *owner, ulv_factors *coarse)
{
    const size_t count = softest->right.columns;
    const matrix shapes = matrix_allocate(scratch, a.rows, 2 * count);
    double *const weights = HSB_ALLOCATE(scratch, 2 * count, double);
    HSB_TRY(hsb_arena_status(scratch));
    for (size_t j = 0; j < count; j++) {
        weights[j] = weights[count + j] =
            j < TRANSLATION_COUNT ? null_weight / softest->values[TRANSLATION_COUNT] : 1 / softest->values[j];
    }
    hsb_matrix_copy(softest->right, matrix_columns(shapes, 0, count));
    hsb_matrix_copy(softest->left, matrix_columns(shapes, count, count));
    hsb_matrix_scale(NULL, shapes, weights);
    return hsb_ulv_factor(a, tree, shapes, TRANSLATION_COUNT, owner, coarse);
}

static hssbem_status build_with(const part_job *job, const thread_pool *pool, arena *scratch, arena *owner,
                                model_part *part)
{
    const size_t size = ROWS_PER_POINT * part->point_count;
    const stage_flops flops = count_flops((double)size);
    const double total = flops.division + flops.pairs + flops.compression;
    const double ends[2] = {flops.division / total, (flops.division + flops.pairs) / total};
    const thread_pool stages[3] = {hsb_pool_stage(pool, 0, ends[0]), hsb_pool_stage(pool, ends[0], ends[1]),
                                   hsb_pool_stage(pool, ends[1], 1)};

    collocation_operator *const made = HSB_ALLOCATE(owner, 1, collocation_operator);
    double *const scales = HSB_ALLOCATE(owner, part->point_count, double);
    HSB_TRY(hsb_arena_status(owner));
    part->collocation = made;
    made->scales = scales;
    const matrix a = matrix_allocate(scratch, size, size);
    const matrix work = matrix_allocate(scratch, size, size);
    HSB_TRY(hsb_arena_status(scratch));
    HSB_TRY(hsb_collocation_operator(&job->boundary, job->poisson, &stages[0], work, a));
    HSB_TRY(scale(&job->boundary, a, scratch, scales));

    /* Near a Poisson ratio of 0.5, a change of volume is thousands of times as stiff as anything else. */
    singular_pairs outlying;
    singular_pairs softest;
    HSB_TRY(hsb_outlying_pairs(a, scratch, &outlying));
    const size_t exact_count = size_min(EXACT_PAIRS, size - 1) - outlying.left.columns;
    HSB_TRY(hsb_softest_pairs(a, size_min(SOFT_PAIRS, size), exact_count, pair_share * job->tolerance, work, &stages[1],
                              scratch, &softest));
    hsb_arena_drop(scratch, work.data);
    HSB_TRY(factor_coarse_form(a, &job->tree, &softest, scratch, owner, &made->coarse));

    const double threshold = job->tolerance * fmin(rough_gain, soft_gain * softest.values[exact_count]);
    softest.left.columns = softest.right.columns = exact_count;
    HSB_TRY(hsb_deflate(a, &job->tree, &softest, TRANSLATION_COUNT, &outlying, owner, &made->exact));
    hss_matrix dense;
    HSB_TRY(hsb_hss_from_dense(a, false, scratch, &dense));
    HSB_TRY(hsb_hss_pack(&dense, &job->tree, part->points, threshold, &stages[2], owner, &made->stiffness));
    made->coarse.tree = made->stiffness.tree; /* a copy of the job's, which does not last */
    return HSSBEM_OK;
}

static hssbem_status build(const part_job *job, const thread_pool *pool, arena *owner, model_part *part)
{
    arena scratch = {0};
    const hssbem_status status = build_with(job, pool, &scratch, owner, part);
    hsb_arena_free(&scratch);
    return status;
}

const build_method hsb_collocation_build = {LEAF_SIZE, predict, build};
