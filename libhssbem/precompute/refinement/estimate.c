/* The gradient of the true displacement is continuous. The computed one is constant on each triangle, where it follows
 * from the corners and the traction. Its mean around each vertex is nearer the truth (Zienkiewicz and Zhu). The energy
 * that a triangle locks up is about the square of the difference, times the volume that it disturbs. */
#include "precompute/refinement/estimate.h"

#include <string.h>

#include "base/status.h"
#include "kernel/panel.h"
#include "mesh/adjacency.h"
#include "mesh/queries.h"

/* Fitted to the limits under refinement of twenty bodies: beams, sheets, shells and organs. A triangle of width w, over
 * a thickness d, disturbs a depth of 1 / (1 / w + thin_gain / d). A shape that has a share s of its energy locked up
 * would do 1 + s + stiffening s^2 times the work without that. */
static const double energy_gain = 0.125;
static const double thin_gain = 0.25;
static const double stiffening = 3;
/* A point or a line holds less and less as its triangles shrink, without limit. So those, and all their pieces, count
 * only while their edges are longer than this share of the solid's thickness. */
static const double finest_at_pin = 0.5;

typedef struct gradient {
    vec3 rows[3]; /* of each component */
} gradient;

typedef struct facet {
    panel face;
    double volume; /* that it disturbs */
    bool is_left_out;
    gradient own; /* of the shape at hand */
    double locked;
} facet;

typedef struct vertex_sum {
    double area;
    gradient weighted;
} vertex_sum;

static bool is_clamped(const level *at, size_t t)
{
    const uint32_t *const corners = at->job.boundary.triangles[t].corners;
    return size_min(size_min(corners[0], corners[1]), corners[2]) >= at->part.free_count;
}

/* A pin is an anchor that is on no triangle of three anchors. NULL if memory runs out. */
static const bool *find_pinned_triangles(const level *at, arena *owner)
{
    const surface *const shape = &at->job.boundary;
    bool *const clamped = HSB_ALLOCATE(owner, shape->vertex_count, bool);
    bool *const pinned = HSB_ALLOCATE(owner, shape->triangle_count, bool);
    for (uint32_t side = 0; clamped != NULL && side < 3 * shape->triangle_count; side++) {
        clamped[side_start(shape, side)] |= is_clamped(at, side / 3);
    }
    for (uint32_t side = 0; clamped != NULL && pinned != NULL && side < 3 * shape->triangle_count; side++) {
        pinned[side / 3] |= side_start(shape, side) >= at->part.free_count && !clamped[side_start(shape, side)];
    }
    return pinned;
}

static hssbem_status describe_facets(const level *given, const level *at, arena *scratch, facet *facets)
{
    const surface *const shape = &at->job.boundary;
    box_tree tree;
    HSB_TRY(hsb_surface_tree_build(shape, scratch, &tree));
    const bool *const was_pinned = find_pinned_triangles(given, scratch);
    const bool *const is_pinned = find_pinned_triangles(at, scratch);
    HSB_TRY(hsb_arena_status(scratch));
    for (uint32_t t = 0; t < shape->triangle_count; t++) {
        const panel face = hsb_panel(shape, t);
        const surface_point far = hsb_cast_ray(shape, &tree, face.centroid, vec3_scale(-1, face.normal), HUGE_VAL, t);
        const double thickness = far.triangle != HSB_NONE ? far.distance : HUGE_VAL;
        facets[t].face = face;
        facets[t].is_left_out = (was_pinned[at->ancestors[t]] || is_pinned[t]) &&
                                surface_longest_edge(shape, t) < finest_at_pin * thickness;
        facets[t].volume = is_clamped(at, t) ? 0 : face.area / (1 / sqrt(2 * face.area) + thin_gain / thickness);
    }
    return HSSBEM_OK;
}

static void add_gradient(gradient *sum, double factor, const gradient *term)
{
    for (size_t i = 0; i < 3; i++) {
        sum->rows[i] = vec3_add_scaled(sum->rows[i], factor, term->rows[i]);
    }
}

/* sum += a b' */
static void add_dyad(gradient *sum, vec3 a, vec3 b)
{
    add_gradient(sum, 1, &(gradient){{vec3_scale(a.x, b), vec3_scale(a.y, b), vec3_scale(a.z, b)}});
}

/* It is G + a n', where G is the gradient along the surface, and a is such that the stress bears the traction t:
 * along the surface  a = t - G' n,  and across it  a = ((1/2 - nu) t - nu trace G) / (1 - nu). */
static gradient find_gradient(const panel *face, const double *displacements, const double *tractions, double poisson)
{
    gradient found = {0};
    vec3 traction = {0, 0, 0};
    vec3 tilt = {0, 0, 0};
    double spread = 0;
    for (size_t k = 0; k < 3; k++) {
        const size_t row = 3 * (size_t)face->vertices[k];
        const vec3 moved = vec3_load(displacements + row);
        const vec3 slope = vec3_cross(face->normal, panel_curl(face, k));
        add_dyad(&found, moved, slope);
        traction = vec3_add_scaled(traction, 1.0 / 3, vec3_load(tractions + row));
        tilt = vec3_add_scaled(tilt, vec3_dot(moved, face->normal), slope);
        spread += vec3_dot(moved, slope);
    }
    const double pull = vec3_dot(traction, face->normal);
    const double across = ((0.5 - poisson) * pull - poisson * spread) / (1 - poisson);
    add_dyad(&found, vec3_add_scaled(vec3_sub(traction, tilt), across - pull, face->normal), face->normal);
    return found;
}

/* Sets the energy that each facet locks up in one shape, and returns their sum. */
static double find_locked(const part_job *job, const soft_shapes *shapes, size_t shape, facet *facets, vertex_sum *sums)
{
    facet *const end = facets + job->boundary.triangle_count;
    memset(sums, 0, job->boundary.vertex_count * sizeof *sums);
    for (facet *at = facets; at < end; at++) {
        at->own = find_gradient(&at->face, matrix_at(shapes->displacements, 0, shape),
                                matrix_at(shapes->tractions, 0, shape), job->poisson);
        for (size_t k = 0; k < 3 && !at->is_left_out; k++) {
            sums[at->face.vertices[k]].area += at->face.area;
            add_gradient(&sums[at->face.vertices[k]].weighted, at->face.area, &at->own);
        }
    }
    double locked = 0;
    for (facet *at = facets; at < end; at++) {
        if (at->is_left_out) {
            continue;
        }
        gradient excess = at->own;
        for (size_t k = 0; k < 3; k++) {
            const vertex_sum *const around = &sums[at->face.vertices[k]];
            add_gradient(&excess, -1 / (3 * around->area), &around->weighted);
        }
        at->locked = energy_gain * at->volume * hsb_matrix_square(matrix_view((double *)&excess, 3, 3));
        locked += at->locked;
    }
    return locked;
}

hssbem_status hsb_estimate_error(const level *given, const level *at, const soft_shapes *shapes, arena *owner,
                                 mesh_error *error)
{
    const part_job *const job = &at->job;
    const size_t count = job->boundary.triangle_count;
    facet *const facets = HSB_ALLOCATE(owner, count, facet);
    vertex_sum *const sums = HSB_ALLOCATE(owner, job->boundary.vertex_count, vertex_sum);
    *error = (mesh_error){.triangle_missed = HSB_ALLOCATE(owner, count, double)};
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(describe_facets(given, at, owner, facets));

    for (size_t k = 0; k < shapes->count && shapes->works[k] > 0; k++) {
        const double locked = find_locked(job, shapes, k, facets, sums);
        const double gain = 1 + stiffening * locked / shapes->works[k];
        for (size_t t = 0; t < count; t++) {
            error->triangle_missed[t] += gain * facets[t].locked;
        }
        error->work += shapes->works[k];
        error->missed += gain * locked;
    }
    return HSSBEM_OK;
}
