/* The gradient of the true displacement is continuous. The computed one is constant on each triangle, where it follows
 * from the corners and the traction. Its mean around each vertex is nearer the truth (Zienkiewicz and Zhu). The energy
 * that a triangle locks up is about the square of the difference, times the volume that it disturbs. */
#include "precompute/refinement/estimate.h"

#include <string.h>

#include "base/mat3.h"
#include "base/status.h"
#include "kernel/panel.h"
#include "mesh/adjacency.h"
#include "mesh/queries.h"
#include "precompute/body_force.h"

/* Fitted to the limits under refinement of twenty bodies: beams, sheets, shells and organs. A triangle of width w, over
 * a thickness d, disturbs a depth of 1 / (1 / w + thin_gain / d). A shape that has a share s of its energy locked up
 * would do 1 + s + stiffening s^2 times the work without that. */
static const double energy_gain = 0.125;
static const double thin_gain = 0.25;
static const double stiffening = 3;
/* A point or a line holds less and less as its triangles shrink, without limit. So those, and all their pieces, count
 * only while their edges are longer than this share of the solid's thickness. */
static const double finest_at_pin = 0.5;
/* With no limit to compare with, a pin is charged what edges a third as long would add to the work. For its reaction r
 * and its stiffness K that is r' K^-1 r times these, as measured on boxes. */
static const double point_gain = 2.4;
static const double line_gain = 0.6;

/* Without a solve, the soft shapes are taken to work in each triangle as its area over d. It locks up (w / d)^2 times
 * the first of these shares of that, as in a wall that bends, and w times the second, as beside an anchor. They are
 * fitted to the estimates of organs, bars, sheets and bladders. */
static const double guessed_bending = 0.16;
static const double guessed_notch = 0.25;

typedef struct gradient {
    vec3 rows[3]; /* of each component */
} gradient;

typedef struct facet {
    panel face;
    relative_material material; /* in which its gradient is found */
    double weight;              /* the volume that it disturbs, times the shear modulus there */
    double thickness;           /* of the material behind it */
    bool is_left_out;
    gradient own; /* of the shape at hand */
    double locked;
} facet;

typedef struct vertex_sum {
    double area;
    gradient weighted;
} vertex_sum;

static bool is_anchor(const level *at, size_t vertex)
{
    return vertex >= at->part.free_count && vertex < at->part.point_count;
}

static bool is_clamped(const level *at, size_t t)
{
    const uint32_t *const corners = at->whole.triangles[t].corners;
    return is_anchor(at, corners[0]) && is_anchor(at, corners[1]) && is_anchor(at, corners[2]);
}

/* A pin is an anchor that is on no triangle of three anchors. Returns the gain of each vertex of the whole, which is 0
 * unless it is a pin. NULL if memory runs out. */
static const double *find_pin_gains(const level *at, arena *owner)
{
    const surface *const shape = &at->whole;
    double *const gains = HSB_ALLOCATE(owner, shape->vertex_count, double);
    for (size_t v = at->part.free_count; gains != NULL && v < at->part.point_count; v++) {
        gains[v] = point_gain;
    }
    for (uint32_t side = 0; gains != NULL && side < 3 * shape->triangle_count; side++) {
        if (is_anchor(at, side_end(shape, side))) {
            gains[side_start(shape, side)] =
                fmin(gains[side_start(shape, side)], is_clamped(at, side / 3) ? 0 : line_gain);
        }
    }
    return gains;
}

static bool is_pinned(const level *at, const double *pin_gains, size_t t)
{
    const uint32_t *const corners = at->whole.triangles[t].corners;
    return pin_gains[corners[0]] + pin_gains[corners[1]] + pin_gains[corners[2]] > 0;
}

/* A triangle disturbs the materials on both its sides. The stiffer one tells the gradient, since in the other a small
 * error of the traction would be a large strain. */
static hssbem_status describe_facets(const level *given, const level *at, const double *pin_gains, arena *scratch,
                                     facet *facets)
{
    const surface *const shape = &at->whole;
    box_tree tree;
    HSB_TRY(hsb_surface_tree_build(shape, scratch, &tree));
    const double *const given_gains = find_pin_gains(given, scratch);
    HSB_TRY(hsb_arena_status(scratch));
    const relative_material main_material = {1, at->job.poisson, 1};
    relative_material inside = main_material;
    relative_material outside = {0};
    for (uint32_t t = 0, s = 0; t < shape->triangle_count; t++) {
        if (s < at->hidden.shell_count && t == at->job.boundary.triangle_count + at->hidden.shells[s].first_triangle) {
            const hidden_shell *const shell = &at->hidden.shells[s++];
            inside = shell->inside;
            outside = shell->parent == HSB_NONE ? main_material : at->hidden.shells[shell->parent].inside;
        }
        const bool looks_in = inside.shear_modulus > outside.shear_modulus;
        const panel face = hsb_panel(shape, t);
        const surface_point far =
            hsb_cast_ray(shape, &tree, face.centroid, vec3_scale(looks_in ? -1 : 1, face.normal), HUGE_VAL, t);
        const double thickness = far.triangle != HSB_NONE ? far.distance : HUGE_VAL;
        const double volume = is_clamped(at, t) ? 0 : face.area / (1 / sqrt(2 * face.area) + thin_gain / thickness);
        facets[t].face = face;
        facets[t].thickness = thickness;
        facets[t].material = looks_in ? inside : outside;
        facets[t].weight = (inside.shear_modulus + outside.shear_modulus) * volume;
        facets[t].is_left_out = (is_pinned(given, given_gains, at->ancestors[t]) || is_pinned(at, pin_gains, t)) &&
                                surface_longest_edge(shape, t) < finest_at_pin * thickness;
    }
    return HSSBEM_OK;
}

/* Writes the tractions on what lies behind each vertex of the whole. On a shell they follow from the nodal forces. */
static hssbem_status find_tractions(const level *at, const soft_shapes *shapes, const facet *facets, arena *owner,
                                    matrix *tractions)
{
    double *const areas = HSB_ALLOCATE(owner, at->whole.vertex_count, double);
    *tractions = matrix_allocate(owner, 3 * at->whole.vertex_count, shapes->count);
    HSB_TRY(hsb_arena_status(owner));
    hsb_matrix_copy(shapes->tractions, matrix_rows(*tractions, 0, shapes->tractions.rows));
    for (uint32_t side = 0; side < 3 * at->whole.triangle_count; side++) {
        areas[side_start(&at->whole, side)] += facets[side / 3].face.area / 3;
    }
    for (size_t k = 0; k < shapes->count; k++) {
        for (size_t v = at->part.point_count; v < at->whole.vertex_count; v++) {
            matrix_add_vector(*tractions, v, k, -1 / areas[v], matrix_vector(shapes->states.forces, v, k));
        }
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

/* It is G + a n', where G is the gradient along the surface, and a is such that the stress bears the traction. With t
 * for that over the shear modulus: along the surface  a = t - G' n,  and across it  a = ((1/2 - nu) t - nu trace G) /
 * (1 - nu). */
static gradient find_gradient(const panel *face, const double *displacements, const double *tractions,
                              relative_material material)
{
    const double poisson = material.poisson;
    gradient found = {0};
    vec3 traction = {0, 0, 0};
    vec3 tilt = {0, 0, 0};
    double spread = 0;
    for (size_t k = 0; k < 3; k++) {
        const size_t row = 3 * (size_t)face->vertices[k];
        const vec3 moved = vec3_load(displacements + row);
        const vec3 slope = vec3_cross(face->normal, panel_curl(face, k));
        add_dyad(&found, moved, slope);
        traction = vec3_add_scaled(traction, 1 / (3 * material.shear_modulus), vec3_load(tractions + row));
        tilt = vec3_add_scaled(tilt, vec3_dot(moved, face->normal), slope);
        spread += vec3_dot(moved, slope);
    }
    const double pull = vec3_dot(traction, face->normal);
    const double across = ((0.5 - poisson) * pull - poisson * spread) / (1 - poisson);
    add_dyad(&found, vec3_add_scaled(vec3_sub(traction, tilt), across - pull, face->normal), face->normal);
    return found;
}

/* Sets the energy that each facet locks up in one shape, and returns their sum. */
static double find_locked(const surface *whole, const double *displacements, const double *tractions, facet *facets,
                          vertex_sum *sums)
{
    facet *const end = facets + whole->triangle_count;
    memset(sums, 0, whole->vertex_count * sizeof *sums);
    for (facet *at = facets; at < end; at++) {
        at->own = find_gradient(&at->face, displacements, tractions, at->material);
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
        at->locked = energy_gain * at->weight * hsb_matrix_square(matrix_view((double *)&excess, 3, 3));
        locked += at->locked;
    }
    return locked;
}

static double find_missed_at_pins(const level *at, const double *pin_gains, const double *vertex_stiffness,
                                  const double *forces)
{
    double missed = 0;
    for (size_t v = at->part.free_count; v < at->part.point_count; v++) {
        const double *const own = vertex_stiffness + 9 * v;
        const mat3 compliance = mat3_dual(&(mat3){{vec3_load(own), vec3_load(own + 3), vec3_load(own + 6)}});
        const vec3 reaction = vec3_load(forces + 3 * v);
        missed += pin_gains[v] > 0 ? pin_gains[v] * vec3_dot(reaction, mat3_apply(&compliance, reaction)) : 0;
    }
    return missed;
}

hssbem_status hsb_estimate_error(const level *given, const level *at, const soft_shapes *shapes,
                                 const double *vertex_stiffness, arena *owner, mesh_error *error)
{
    const size_t count = at->whole.triangle_count;
    facet *const facets = HSB_ALLOCATE(owner, count, facet);
    vertex_sum *const sums = HSB_ALLOCATE(owner, at->whole.vertex_count, vertex_sum);
    const double *const pin_gains = find_pin_gains(at, owner);
    *error = (mesh_error){.triangle_missed = HSB_ALLOCATE(owner, count, double)};
    HSB_TRY(hsb_arena_status(owner));
    matrix tractions;
    HSB_TRY(describe_facets(given, at, pin_gains, owner, facets));
    HSB_TRY(find_tractions(at, shapes, facets, owner, &tractions));

    for (size_t k = 0; k < shapes->count && shapes->works[k] > 0; k++) {
        const double locked = find_locked(&at->whole, matrix_at(shapes->states.displacements, 0, k),
                                          matrix_at(tractions, 0, k), facets, sums);
        const double gain = 1 + stiffening * locked / shapes->works[k];
        for (size_t t = 0; t < count; t++) {
            error->triangle_missed[t] += gain * facets[t].locked;
        }
        error->work += shapes->works[k];
        error->missed += gain * locked;
        error->missed_at_pins +=
            find_missed_at_pins(at, pin_gains, vertex_stiffness, matrix_at(shapes->states.forces, 0, k));
    }
    return HSSBEM_OK;
}

hssbem_status hsb_guess_error(const level *given, arena *owner, mesh_error *error)
{
    const size_t count = given->whole.triangle_count;
    facet *const facets = HSB_ALLOCATE(owner, count, facet);
    const double *const pin_gains = find_pin_gains(given, owner);
    *error = (mesh_error){.triangle_missed = HSB_ALLOCATE(owner, count, double)};
    HSB_TRY(hsb_arena_status(owner));
    HSB_TRY(describe_facets(given, given, pin_gains, owner, facets));
    for (size_t t = 0; t < count; t++) {
        const double area = facets[t].face.area;
        const double thickness = fmin(facets[t].thickness, 1); /* A ray from a cavity's wall may meet nothing. */
        const double work = facets[t].weight > 0 ? area / thickness : 0;
        error->triangle_missed[t] =
            work * (guessed_bending * 2 * area / (thickness * thickness) + guessed_notch * sqrt(2 * area));
        error->work += work;
        error->missed += error->triangle_missed[t];
    }
    return HSSBEM_OK;
}
