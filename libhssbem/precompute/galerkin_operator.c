/* Scaling and compressing a part's compliance. */
#include "precompute/galerkin_operator.h"

#include "base/small_eigen.h"
#include "base/status.h"
#include "precompute/cell_operator.h"
#include "precompute/galerkin_fields.h"
#include "precompute/loose.h"
#include "precompute/vibration.h"

/* The threshold as a share of the tolerance, which serves even a load that alternates from node to node. In a softer
 * body an error near the load has a longer lever, so the share falls as the root of the largest eigenvalue. */
static const double largest_share = 1;
static const double smallest_share = 0.25;
static const double share_at_unit_eigenvalue = 45;
/* At more, the compressed compliance might not be positive definite. */
static const double largest_threshold = 0.15;
static const double vibration_share = 0.3; /* of the progress */
/* Uniform pressure is kept exact if its eigenvalue is below the rest. */
static const double min_usual_value = 0.3;

/* Finds each point's axes, and the 3x3 blocks that take the compliance to scaled coordinates. */
static void find_axes(const model_part *part, double *vertex_stiffness, point_axes *axes, double *transforms)
{
    for (size_t i = 0; i < part->point_count; i++) {
        double values[3];
        double vectors[9];
        hsb_small_eigen(matrix_view(vertex_stiffness + 9 * i, 3, 3), values, matrix_view(vectors, 3, 3));
        for (size_t k = 0; k < 3; k++) {
            axes[i].at[k].stiffness = (float)values[k];
            for (size_t axis = 0; axis < 3; axis++) {
                axes[i].at[k].along[axis] = (float)(vectors[3 * k + axis] / sqrt(values[k]));
            }
            vec3_store(i < part->free_count ? axis_force(&axes[i], k) : axis_vector(&axes[i], k),
                       transforms + 9 * i + 3 * k);
        }
    }
}

static double dot(matrix a, matrix b)
{
    double sum = 0;
    for (size_t i = 0; i < a.rows; i++) {
        sum += a.data[i] * b.data[i];
    }
    return sum;
}

/* The scaled forces of a uniform pressure on the free points, of unit length. */
static void find_pressure(const part_job *job, const model_part *part, const point_axes *axes, matrix pressure)
{
    for (size_t t = 0; t < job->boundary.triangle_count; t++) {
        const vec3 normal = surface_area_normal(&job->boundary, t);
        for (size_t corner = 0; corner < 3; corner++) {
            const size_t i = job->boundary.triangles[t].corners[corner];
            for (size_t k = 0; k < 3 && i < part->free_count; k++) {
                pressure.data[3 * i + k] += vec3_dot(axis_vector(&axes[i], k), normal);
            }
        }
    }
    hsb_matrix_scale(NULL, pressure, &(double){1 / sqrt(dot(pressure, pressure))});
}

static hssbem_status add_pressure(const part_job *job, const model_part *part, const loose_compliance *loose,
                                  arena *scratch, arena *owner, galerkin_operator *made)
{
    const matrix pressure = matrix_allocate(scratch, ROWS_PER_POINT * part->point_count, 1);
    const matrix exact = matrix_allocate(scratch, pressure.rows, 1);
    HSB_TRY(hsb_arena_status(scratch));
    find_pressure(job, part, made->axes, pressure);
    HSB_TRY(hsb_loose_multiply(loose, pressure, exact));
    const double value = dot(pressure, exact);
    if (!(value > 0 && value < min_usual_value)) {
        return HSSBEM_OK;
    }
    made->pressure_value = (float)value;
    float *const unit = HSB_ALLOCATE(owner, made->compliance.padded_rows, float);
    float *const response = HSB_ALLOCATE(owner, made->compliance.padded_rows, float);
    HSB_TRY(hsb_arena_status(owner));
    hsb_interleave(&made->compliance, pressure, unit);
    hsb_interleave(&made->compliance, exact, response);
    made->pressure = unit;
    made->pressure_response = response;
    return HSSBEM_OK;
}

static double softest_value(const galerkin_operator *made)
{
    float softest = 0;
    for (size_t k = 0; k < MAX_MODES; k++) {
        softest = fmaxf(softest, made->mode_values[k]);
    }
    return (double)softest;
}

/* Packs the block between the anchors on its own. Anchors that move against each other can meet a
 * stiffness as small as the inverse of the largest compliance. */
static hssbem_status add_anchor_block(const part_job *job, const model_part *part, const loose_compliance *loose,
                                      double threshold, const thread_pool *pool, arena *scratch, arena *owner,
                                      galerkin_operator *made)
{
    const double anchor_count = (double)(part->point_count - part->free_count);
    const double tight = threshold / fmax(softest_value(made), sqrt(anchor_count));
    cluster_tree tree;
    hss_matrix shared;
    HSB_TRY(
        hsb_cluster_subtree(&job->tree, part->free_count > 0 ? job->tree.clusters[0].children[1] : 0, scratch, &tree));
    HSB_TRY(hsb_loose_anchor_block(loose, part->free_count, scratch, &shared));
    return hsb_hss_pack(&shared, &tree, part->points + part->free_count, tight, pool, owner, &made->anchor_block);
}

static hssbem_status pack(const field_work *work, const thread_pool *pool)
{
    galerkin_operator *const made = work->made;
    const part_job *const job = work->job;
    const model_part *const part = work->part;
    const loose_compliance *const loose = &work->response->loose;
    const double share = share_at_unit_eigenvalue / sqrt(softest_value(made));
    const double threshold = fmin(fmin(fmax(share, smallest_share), largest_share) * job->tolerance, largest_threshold);
    const thread_pool anchor_stage = hsb_pool_stage(pool, 0, 0.1);
    const thread_pool main_stage = hsb_pool_stage(pool, 0.1, 1);
    if (part->free_count < part->point_count) {
        HSB_TRY(add_anchor_block(job, part, loose, threshold, &anchor_stage, work->scratch, work->owner, made));
    }
    HSB_TRY(hsb_loose_pack(loose, part->free_count, &job->tree, part->points, threshold, &main_stage, work->owner,
                           &made->compliance));
    return part->free_count > 0 ? add_pressure(job, part, loose, work->scratch, work->owner, made) : HSSBEM_OK;
}

hssbem_status hsb_galerkin_operator(const part_job *job, solid_response *response, const thread_pool *pool,
                                    arena *scratch, arena *owner, model_part *part)
{
    const size_t vibrating = job->settings->mode_count;
    const size_t mode_count = stored_mode_count(vibrating);
    point_axes *const axes = HSB_ALLOCATE(owner, part->point_count, point_axes);
    double *const transforms = HSB_ALLOCATE(scratch, 9 * part->point_count, double);
    field_work work = {.job = job,
                       .part = part,
                       .response = response,
                       .transforms = transforms,
                       .loads = matrix_allocate(scratch, ROWS_PER_POINT * part->point_count, mode_count),
                       .squares = HSB_ALLOCATE(scratch, mode_count, double),
                       .made = HSB_ALLOCATE(owner, 1, galerkin_operator),
                       .scratch = scratch,
                       .owner = owner};
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(hsb_arena_status(scratch));
    part->galerkin = work.made;
    part->bulk = response->bulk;
    HSB_TRY(hsb_keep_hidden(response, owner, part));
    HSB_TRY(hsb_group_anchors(part, job->anchor_bones, owner, &work.made->groups));

    const double modes_end = vibrating > 0 ? vibration_share : 0;
    const thread_pool modes_stage = hsb_pool_stage(pool, 0, modes_end);
    const thread_pool pack_stage = hsb_pool_stage(pool, modes_end, 1);
    if (vibrating > 0) {
        HSB_TRY(hsb_vibration_modes(job, part, response, &modes_stage, work.loads, work.squares));
    }
    matrix cell_shapes;
    HSB_TRY(hsb_find_cells(&job->boundary, part, response, scratch, owner, &work.made->cells, &cell_shapes));
    find_axes(part, response->loose.vertex_stiffness, axes, transforms);
    work.made->axes = axes;
    hsb_loose_transform(&response->loose, transforms);
    HSB_TRY(hsb_find_fields(&work));
    if (response->is_revised) {
        HSB_TRY(hsb_bound_cell_shapes(&work, cell_shapes));
    }
    HSB_TRY(pack(&work, &pack_stage));
    HSB_TRY(hsb_store_fields(&work));
    return hsb_store_cell_shapes(part, cell_shapes, owner, work.made);
}
