/* Choosing the triangles to split, and posing the problem on what results. */
#include "precompute/refinement/level.h"

#include "base/groups.h"
#include "base/status.h"
#include "mesh/bisection.h"
#include "precompute/inclusions/inclusions.h"

/* What is left of a triangle's error in each of its halves. In theory it is 0.18 where the answer is smooth, 0.25 in a
 * thin wall, and 0.35 along a notch. */
static const double half_error = 0.27;
/* Triangles whose errors are within this ratio are split together, which keeps a symmetric mesh so. */
static const double bar_step = 0.85;

hssbem_status hsb_first_level(const part_job *job, const model_part *part, arena *owner, level *first)
{
    hidden_surfaces hidden;
    HSB_TRY(hsb_gather_shells(job, part, owner, &hidden));
    const surface *const outer = &job->boundary;
    const size_t vertex_count = outer->vertex_count + hidden.shape.vertex_count;
    const size_t triangle_count = outer->triangle_count + hidden.shape.triangle_count;
    vec3 *const vertices = HSB_ALLOCATE(owner, vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, triangle_count, triangle);
    uint32_t *const same = HSB_ALLOCATE(owner, size_max(triangle_count, vertex_count), uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    for (uint32_t v = 0; v < vertex_count; v++) {
        vertices[v] = v < outer->vertex_count ? outer->vertices[v] : hidden.shape.vertices[v - outer->vertex_count];
        same[v] = v;
    }
    for (uint32_t t = 0; t < triangle_count; t++) {
        triangles[t] = t < outer->triangle_count ? outer->triangles[t]
                                                 : triangle_shifted(hidden.shape.triangles[t - outer->triangle_count],
                                                                    (uint32_t)outer->vertex_count);
        same[t] = t;
    }
    *first = (level){*job, *part, hidden, {vertex_count, triangle_count, vertices, triangles}, same, same, 0, NULL};
    return HSSBEM_OK;
}

static double expected_error(const bisection *work, const double *errors, size_t t)
{
    return errors[work->descents[t].origin] * pow(half_error, work->descents[t].halvings);
}

static size_t triangle_cost(const level *last, const bisection *work, size_t t)
{
    return work->descents[t].origin < last->job.boundary.triangle_count ? 1 : HIDDEN_TRIANGLE_COST;
}

/* The worst triangles have the most error for their cost. */
static void split_worst(const level *last, const split_wish *wish, bisection *work)
{
    size_t cost = level_cost(last);
    for (;;) {
        double sum = 0;
        double worst = 0;
        for (size_t t = 0; t < work->shape.triangle_count; t++) {
            const double error = expected_error(work, wish->errors, t);
            sum += error;
            worst = fmax(worst, error / (double)triangle_cost(last, work, t));
        }
        if (!isnormal(worst) || (sum <= wish->wanted_sum && cost >= wish->min_cost)) {
            return;
        }
        for (size_t t = 0; t < work->shape.triangle_count; t++) {
            const size_t each = triangle_cost(last, work, t);
            const size_t before = work->shape.triangle_count;
            work->max_triangles = before + (wish->max_cost - cost) / each;
            if (expected_error(work, wish->errors, t) / (double)each > bar_step * worst && !hsb_bisect(work, t)) {
                return;
            }
            cost += each * (work->shape.triangle_count - before);
        }
    }
}

/* The vertices and triangles of a bisection, by the surface that they lie on: the boundary, and then each shell. */
typedef struct sorted_split {
    bool *anchored;
    groups vertices;
    groups triangles;
} sorted_split;

static hssbem_status sort_split(const level *last, const bisection *work, arena *owner, sorted_split *sorted)
{
    const surface *const shape = &work->shape;
    uint32_t *const of_vertices = HSB_ALLOCATE(owner, shape->vertex_count, uint32_t);
    uint32_t *const of_triangles = HSB_ALLOCATE(owner, shape->triangle_count, uint32_t);
    bool *const anchored = sorted->anchored = HSB_ALLOCATE(owner, shape->vertex_count, bool);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t v = last->part.free_count; v < last->part.point_count; v++) {
        anchored[v] = true;
    }
    for (uint32_t s = 0; s < last->hidden.shell_count; s++) {
        for (size_t v = 0; v < last->hidden.shells[s].vertex_count; v++) {
            of_vertices[last->part.point_count + last->hidden.shells[s].first_vertex + v] = 1 + s;
        }
    }
    for (size_t v = work->first_new_vertex; v < shape->vertex_count; v++) {
        const uint32_t *const ends = work->parents[v - work->first_new_vertex].ends;
        anchored[v] = anchored[ends[0]] && anchored[ends[1]];
        of_vertices[v] = of_vertices[ends[0]];
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        of_triangles[t] = of_vertices[shape->triangles[t].corners[0]];
    }
    HSB_TRY(hsb_group(shape->vertex_count, of_vertices, 1 + last->hidden.shell_count, owner, &sorted->vertices));
    return hsb_group(shape->triangle_count, of_triangles, 1 + last->hidden.shell_count, owner, &sorted->triangles);
}

/* Numbers the vertices of each surface in the order of its cluster tree. The boundary's tree is kept. */
static hssbem_status place_vertices(const surface *shape, const sorted_split *sorted, arena *owner, level *next,
                                    uint32_t *places)
{
    vec3 *const points = HSB_ALLOCATE(owner, shape->vertex_count, vec3);
    bool *const anchored = HSB_ALLOCATE(owner, shape->vertex_count, bool);
    uint32_t *const order = HSB_ALLOCATE(owner, shape->vertex_count, uint32_t);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t s = 0; s <= next->hidden.shell_count; s++) {
        const uint32_t first = sorted->vertices.first[s];
        const uint32_t count = sorted->vertices.first[s + 1] - first;
        const uint32_t *const members = sorted->vertices.members + first;
        for (size_t i = 0; i < count; i++) {
            points[i] = shape->vertices[members[i]];
            anchored[i] = sorted->anchored[members[i]];
        }
        cluster_tree unused;
        HSB_TRY(hsb_cluster_tree_build(count, points, anchored, hsb_galerkin_build.leaf_size, owner,
                                       s == 0 ? &next->job.tree : &unused, order));
        for (uint32_t i = 0; i < count; i++) {
            places[members[order[i]]] = first + i;
        }
    }
    return HSSBEM_OK;
}

/* Gives the job and the part their share of the whole. */
static void pose_boundary(const surface *shape, const sorted_split *sorted, level *next)
{
    next->job.boundary =
        (surface){sorted->vertices.first[1], sorted->triangles.first[1], next->whole.vertices, next->whole.triangles};
    next->part.points = next->whole.vertices;
    next->part.point_count = next->part.free_count = next->job.boundary.vertex_count;
    rigid_stiffness pins = {0};
    for (size_t v = 0; v < shape->vertex_count; v++) {
        if (sorted->anchored[v]) {
            next->part.free_count--;
            hsb_rigid_add_pin(&pins, shape->vertices[v]);
        }
    }
    next->part.anchor_modes = hsb_rigid_modes(&pins);
}

/* The rest of the whole becomes the job's shells. */
static hssbem_status pose_shells(const sorted_split *sorted, arena *owner, level *next)
{
    const uint32_t *const first_vertices = sorted->vertices.first + 1;
    const uint32_t *const first_triangles = sorted->triangles.first + 1;
    const size_t count = next->whole.triangle_count - first_triangles[0];
    triangle *const triangles = HSB_ALLOCATE(owner, count, triangle);
    hidden_shell *const shells = HSB_ALLOCATE(owner, next->hidden.shell_count, hidden_shell);
    hidden_surfaces *const hidden = HSB_ALLOCATE(owner, 1, hidden_surfaces);
    HSB_TRY(hsb_arena_status(owner));
    for (size_t t = 0; t < count; t++) {
        triangles[t] = triangle_shifted(next->whole.triangles[first_triangles[0] + t], 0U - first_vertices[0]);
    }
    for (size_t s = 0; s < next->hidden.shell_count; s++) {
        shells[s] = next->hidden.shells[s];
        shells[s].first_vertex = first_vertices[s] - first_vertices[0];
        shells[s].vertex_count = first_vertices[s + 1] - first_vertices[s];
        shells[s].first_triangle = first_triangles[s] - first_triangles[0];
        shells[s].triangle_count = first_triangles[s + 1] - first_triangles[s];
    }
    next->added_hidden_count += count - next->hidden.shape.triangle_count;
    next->hidden.shape = (surface){next->whole.vertex_count - first_vertices[0], count,
                                   next->whole.vertices + first_vertices[0], triangles};
    next->hidden.shells = shells;
    *hidden = next->hidden;
    next->job.hidden = hidden;
    return HSSBEM_OK;
}

hssbem_status hsb_next_level(const level *last, size_t given_count, const split_wish *wish, arena *owner, level *next)
{
    bisection work;
    sorted_split sorted;
    HSB_TRY(hsb_bisection_start(&last->whole, last->whole.triangle_count + wish->max_cost - level_cost(last), owner,
                                &work));
    split_worst(last, wish, &work);
    HSB_TRY(sort_split(last, &work, owner, &sorted));
    const surface *const shape = &work.shape;
    vec3 *const vertices = HSB_ALLOCATE(owner, shape->vertex_count, vec3);
    triangle *const triangles = HSB_ALLOCATE(owner, shape->triangle_count, triangle);
    uint32_t *const places = HSB_ALLOCATE(owner, shape->vertex_count, uint32_t);
    uint32_t *const ancestors = HSB_ALLOCATE(owner, shape->triangle_count, uint32_t);
    uint32_t *const given_points = HSB_ALLOCATE(owner, given_count, uint32_t);
    double *const expected_errors = HSB_ALLOCATE(owner, shape->triangle_count, double);
    HSB_TRY(hsb_arena_status(owner));
    *next = *last;
    next->whole = (surface){shape->vertex_count, shape->triangle_count, vertices, triangles};
    next->ancestors = ancestors;
    next->given_points = given_points;
    next->expected_errors = expected_errors;

    HSB_TRY(place_vertices(shape, &sorted, owner, next, places));
    for (size_t v = 0; v < shape->vertex_count; v++) {
        vertices[places[v]] = shape->vertices[v];
    }
    for (size_t t = 0; t < shape->triangle_count; t++) {
        const uint32_t split = sorted.triangles.members[t];
        for (size_t k = 0; k < 3; k++) {
            triangles[t].corners[k] = places[shape->triangles[split].corners[k]];
        }
        ancestors[t] = last->ancestors[work.descents[split].origin];
        expected_errors[t] = expected_error(&work, wish->errors, split);
    }
    for (size_t i = 0; i < given_count; i++) {
        given_points[i] = places[last->given_points[i]];
    }
    pose_boundary(shape, &sorted, next);
    return pose_shells(&sorted, owner, next);
}
