/* From a caller's callback to an HSS form. */
#include <math.h>

#include "base/lapack.h"
#include "base/random.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "hss/handle.h"

enum {
    MAX_ROWS = 30000, /* the entries then take 7.2 GB while they are compressed */
    MAX_WIDTH = 16,
    LEAF_ROWS = 48, /* as in a model */
    NORM_SWEEPS = 4 /* of the power method; a low estimate only tightens the threshold */
};

/* The compressor finds singular values from their squares, and so not below 3e-8 of the largest. */
static const double tightest_tolerance = 1e-6;
static const double loosest_tolerance = 0.5;

typedef struct request {
    const vec3 *points;
    hssbem_block_callback get_block;
    void *context;
    bool symmetric;
    double tolerance;
} request;

static hssbem_status make_tree(const request *job, hssbem_hss *hss, cluster_tree *tree)
{
    uint32_t *const order = HSB_ALLOCATE(&hss->memory, hss->point_count, uint32_t);
    HSB_TRY(hsb_arena_status(&hss->memory));
    const size_t leaf_size = size_round_up(LEAF_ROWS / hss->width, ROWS_PER_POINT);
    HSB_TRY(hsb_cluster_tree_build(hss->point_count, job->points, NULL, leaf_size, &hss->memory, tree, order));
    for (cluster *node = tree->clusters; node < tree->clusters + tree->cluster_count; node++) {
        node->first = (uint32_t)(node->first * hss->width / ROWS_PER_POINT);
        node->count = (uint32_t)size_divide_up(node->count * hss->width, ROWS_PER_POINT);
    }
    hss->order = order;
    return HSSBEM_OK;
}

static hssbem_status ask_host(const request *job, size_t row_point, size_t column_point, double *entries)
{
    HSB_UNMASK_TRAPS;
    return job->get_block(job->context, row_point, column_point, entries);
}

/* Fills the block between two places, and raises the unit to its largest entry. */
static hssbem_status read_block(const request *job, size_t row, size_t column, hssbem_hss *hss, matrix dense)
{
    const size_t width = hss->width;
    double entries[MAX_WIDTH * MAX_WIDTH];
    HSB_TRY(ask_host(job, hss->order[row], hss->order[column], entries));
    if (hsb_check_load("entry", width * width, 1, entries) != HSSBEM_OK) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "in the block between points %u and %u, %s", hss->order[row],
                        hss->order[column], hssbem_error_message());
    }
    for (size_t i = 0; i < width * width; i++) {
        hss->unit = fabs(entries[i]) > hss->unit ? fabs(entries[i]) : hss->unit;
    }
    hsb_matrix_transpose(matrix_view(entries, width, width),
                         matrix_block(dense, row * width, column * width, width, width));
    return HSSBEM_OK;
}

static hssbem_status read_entries(const request *job, hssbem_hss *hss, matrix dense)
{
    for (size_t column = 0; column < hss->point_count; column++) {
        for (size_t row = job->symmetric ? column : 0; row < hss->point_count; row++) {
            HSB_TRY(read_block(job, row, column, hss, dense));
        }
    }
    if (job->symmetric) {
        hsb_matrix_mirror(dense);
    }
    hss->unit = isnormal(hss->unit) ? hss->unit : 1;
    for (size_t j = 0; j < dense.columns; j++) {
        hsb_matrix_scale(NULL, matrix_columns(dense, j, 1), &(double){1 / hss->unit});
    }
    return HSSBEM_OK;
}

/* A lower bound on the 2-norm of a matrix whose largest entry is 1. */
static double estimate_norm(matrix dense, matrix x, matrix y)
{
    uint64_t seed = 0;
    for (size_t i = 0; i < x.rows; i++) {
        x.data[i] = random_signed(&seed);
    }
    for (size_t sweep = 0; sweep < NORM_SWEEPS; sweep++) {
        hsb_multiply(1, dense, AS_IS, x, AS_IS, 0, y);
        hsb_multiply(1, dense, TRANSPOSED, y, AS_IS, 0, x);
    }
    return fmax(sqrt(hsb_matrix_square(x) / hsb_matrix_square(y)), 1);
}

static hssbem_status compress(const request *job, arena *scratch, hssbem_hss *hss)
{
    const size_t rows = handle_padded_rows(hss);
    const matrix dense = matrix_allocate(scratch, rows, rows);
    const matrix x = matrix_allocate(scratch, rows, 1);
    const matrix y = matrix_allocate(scratch, rows, 1);
    HSB_TRY(hsb_arena_status(scratch));
    cluster_tree tree;
    hss_matrix loose;
    HSB_TRY(make_tree(job, hss, &tree));
    HSB_TRY(read_entries(job, hss, dense));
    HSB_TRY(hsb_hss_from_dense(dense, job->symmetric, scratch, &loose));
    /* Each cluster loses up to the threshold in either space, and the squares of the losses in one space add up. */
    const double threshold = job->tolerance * estimate_norm(dense, x, y) / (2 * sqrt((double)tree.cluster_count));
    return hsb_hss_compress(&loose, &tree, threshold, &(thread_pool){0}, &hss->memory, &hss->form);
}

static hssbem_status check_request(size_t point_count, size_t width, const double *points, double tolerance)
{
    if (point_count == 0) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a matrix needs at least one point");
    }
    if (width == 0 || width > MAX_WIDTH) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a point has 1 to %d rows, not %zu", MAX_WIDTH, width);
    }
    if (point_count > MAX_ROWS / width) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "%zu points of %zu rows each are too many: the limit is %d rows in all",
                        point_count, width, MAX_ROWS);
    }
    if (!(tolerance >= tightest_tolerance && tolerance <= loosest_tolerance)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the tolerance is %g; it must be from %g to %g", tolerance,
                        tightest_tolerance, loosest_tolerance);
    }
    return hsb_check_load("point", point_count, 3, points);
}

hssbem_status hssbem_hss_create(size_t point_count, const double *points, size_t rows_per_point, int is_symmetric,
                                hssbem_block_callback get_block, void *context, double tolerance, hssbem_hss **hss)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(get_block);
    HSB_REQUIRE(hss);
    HSB_TRY(check_request(point_count, rows_per_point, points, tolerance));
    HSB_TRY(hsb_start_blas());
    arena memory = {0};
    hssbem_hss *const made = HSB_ALLOCATE(&memory, 1, hssbem_hss);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_hss){.point_count = point_count, .width = rows_per_point, .memory = memory};

    const request job = {(const vec3 *)points, get_block, context, is_symmetric != 0, tolerance};
    arena scratch = {0};
    const hssbem_status status = compress(&job, &scratch, made);
    hsb_arena_free(&scratch);
    if (status == HSSBEM_OK) {
        *hss = made;
    } else {
        hssbem_hss_destroy(made);
    }
    return status;
}
