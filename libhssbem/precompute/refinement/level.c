/* Choosing the triangles to split, and posing the problem on what results. */
#include "precompute/refinement/level.h"

#include "base/status.h"
#include "mesh/bisection.h"
#include "precompute/builder.h"

/* What is left of a triangle's error in each of its halves. In theory it is 0.18 where the answer is smooth, 0.25 in a
 * thin wall, and 0.35 along a notch. */
static const double half_error = 0.27;
/* Triangles whose errors are within this ratio are split together, which keeps a symmetric mesh so. */
static const double bar_step = 0.85;

hssbem_status hsb_first_level(const part_job *job, const model_part *part, arena *owner, level *first)
{
    const size_t count = size_max(job->boundary.triangle_count, part->point_count);
    uint32_t *const same = HSB_ALLOCATE(owner, count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    for (uint32_t i = 0; i < count; i++) {
        same[i] = i;
    }
    *first = (level){*job, *part, same, same};
    return HSSBEM_OK;
}

static double expected_error(const bisection *work, const double *errors, size_t t)
{
    return errors[work->descents[t].origin] * pow(half_error, work->descents[t].halvings);
}

static void split_worst(bisection *work, const split_wish *wish)
{
    const double *const errors = wish->errors;
    for (;;) {
        double sum = 0;
        double worst = 0;
        for (size_t t = 0; t < work->shape.triangle_count; t++) {
            const double error = expected_error(work, errors, t);
            sum += error;
            worst = fmax(worst, error);
        }
        if (!isnormal(worst) || (sum <= wish->wanted_sum && work->shape.triangle_count >= wish->min_triangles)) {
            return;
        }
        for (size_t t = 0; t < work->shape.triangle_count; t++) {
            if (expected_error(work, errors, t) > bar_step * worst && !hsb_bisect(work, t)) {
                return;
            }
        }
    }
}

hssbem_status hsb_next_level(const level *last, size_t given_count, const split_wish *wish, arena *owner, level *next)
{
    bisection work;
    HSB_TRY(hsb_bisection_start(&last->job.boundary, wish->max_triangles, owner, &work));
    split_worst(&work, wish);
    const surface *const shape = &work.shape;
    bool *const anchored = HSB_ALLOCATE(owner, shape->vertex_count, bool);
    uint32_t *const ancestors = HSB_ALLOCATE(owner, shape->triangle_count, uint32_t);
    uint32_t *const given_points = HSB_ALLOCATE(owner, given_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    *next = (level){last->job, last->part, ancestors, given_points};

    rigid_stiffness pins = {0};
    next->part.point_count = shape->vertex_count;
    next->part.free_count = 0;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const uint32_t *const ends = v < work.first_new_vertex ? NULL : work.parents[v - work.first_new_vertex].ends;
        anchored[v] = ends == NULL ? v >= last->part.free_count : anchored[ends[0]] && anchored[ends[1]];
        next->part.free_count += !anchored[v];
        if (anchored[v]) {
            hsb_rigid_add_pin(&pins, shape->vertices[v]);
        }
    }
    next->part.anchor_modes = hsb_rigid_modes(&pins);

    const uint32_t *places;
    HSB_TRY(
        hsb_arrange_job(shape, shape->vertices, anchored, hsb_galerkin_build.leaf_size, owner, &next->job, &places));
    next->part.points = next->job.boundary.vertices;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        ancestors[t] = last->ancestors[work.descents[t].origin];
    }
    for (size_t i = 0; i < given_count; i++) {
        given_points[i] = places[last->given_points[i]];
    }
    return HSSBEM_OK;
}
