/* Distances between two surfaces that do not cross, and their derivatives. The least distance between two triangles is
 * that of a vertex from a triangle, or of two edges between their ends. */
#include "mesh/clearance.h"

#include "base/status.h"
#include "mesh/crossing.h"
#include "mesh/queries.h"

/* Edges are parallel below this squared sine of their angle, and then their ends stand for them. */
static const double PARALLEL = 1e-14;
/* Rays lean by this much, so that they do not run along the faces of a mesh that is aligned with them. */
static const double RAY_LEAN = 0.0123;
/* A ray goes on from this share of the surface's size beyond a hit, so that a shared edge counts once. */
static const double RAY_SKIP = 1e-9;

static box widened_box(const void *context, uint32_t triangle_index)
{
    const surface_pair *const pair = context;
    return box_widen(surface_triangle_box(&pair->placed, triangle_index), pair->margin);
}

static void place(surface_pair *pair, const pose *at)
{
    pair->at = *at;
    for (size_t v = 0; v < pair->mover.vertex_count; v++) {
        pair->placed_vertices[v] = pose_apply(at, pair->mover.vertices[v]);
    }
}

hssbem_status hsb_surface_pair_build(const surface *mover, const surface *bed, arena *owner, surface_pair *pair)
{
    *pair = (surface_pair){.mover = *mover, .bed = *bed, .placed = *mover};
    pair->placed.vertices = pair->placed_vertices = HSB_ALLOCATE(owner, mover->vertex_count, vec3);
    HSB_TRY(hsb_arena_status(owner));
    const pose start = pose_identity();
    place(pair, &start);
    HSB_TRY(hsb_box_tree_build(mover->triangle_count, widened_box, pair, owner, &pair->placed_tree));
    return hsb_surface_tree_build(bed, owner, &pair->bed_tree);
}

typedef struct gap_search {
    const surface_pair *pair;
    double gap;
    motion_limits *limits;
} gap_search;

static bool add_points(const gap_search *search, vec3 on_mover, vec3 on_bed)
{
    const double distance = vec3_distance(on_mover, on_bed);
    if (distance >= search->pair->margin) {
        return true;
    }
    const vec3 normal = vec3_unit(vec3_sub(on_mover, on_bed));
    const screw line = screw_of_force(vec3_sub(on_mover, search->pair->at.position), normal);
    return distance > 0 && hsb_add_motion_limit(search->limits, line, distance - search->gap);
}

/* The closest points of two lines are a + s u and b + t v. */
static bool add_edges(const gap_search *search, vec3 a, vec3 a_end, vec3 b, vec3 b_end)
{
    const vec3 u = vec3_sub(a_end, a);
    const vec3 v = vec3_sub(b_end, b);
    const vec3 across = vec3_cross(u, v);
    const double square = vec3_dot(across, across);
    if (!(square > PARALLEL * vec3_dot(u, u) * vec3_dot(v, v))) {
        return true;
    }
    const vec3 lever = vec3_cross(across, vec3_sub(b, a));
    const double s = vec3_dot(lever, v) / square;
    const double t = vec3_dot(lever, u) / square;
    return s <= 0 || s >= 1 || t <= 0 || t >= 1 ||
           add_points(search, vec3_add_scaled(a, s, u), vec3_add_scaled(b, t, v));
}

/* Returns a lower bound on the distance of two triangles: their gap along the line between their centroids. */
static double gap_along_centroids(const vec3 a[3], const vec3 b[3])
{
    const vec3 axis = vec3_unit(vec3_sub(vec3_add(vec3_add(a[0], a[1]), a[2]), vec3_add(vec3_add(b[0], b[1]), b[2])));
    const vec3 of_a = {-vec3_dot(axis, a[0]), -vec3_dot(axis, a[1]), -vec3_dot(axis, a[2])};
    const vec3 of_b = {vec3_dot(axis, b[0]), vec3_dot(axis, b[1]), vec3_dot(axis, b[2])};
    return -vec3_largest(of_a) - vec3_largest(of_b);
}

static bool cross(const vec3 corners[6])
{
    const triangle a = {{0, 1, 2}};
    const triangle b = {{3, 4, 5}};
    return hsb_triangles_cross(corners, a, b) && !hsb_triangle_is_degenerate(corners, a) &&
           !hsb_triangle_is_degenerate(corners, b);
}

static bool add_triangles(void *context, uint32_t of_mover, uint32_t of_bed)
{
    const gap_search *const search = context;
    vec3 corners[6];
    vec3 *const a = corners;
    vec3 *const b = corners + 3;
    for (size_t k = 0; k < 3; k++) {
        a[k] = surface_corner(&search->pair->placed, of_mover, k);
        b[k] = surface_corner(&search->pair->bed, of_bed, k);
    }
    const double bound = gap_along_centroids(a, b);
    if (bound >= search->pair->margin) {
        return true;
    }
    bool is_clear = bound > 0 || !cross(corners);
    for (size_t i = 0; i < 3 && is_clear; i++) {
        double weights[3];
        is_clear = add_points(search, a[i], hsb_closest_on_triangle(a[i], b[0], b[1], b[2], weights)) &&
                   add_points(search, hsb_closest_on_triangle(b[i], a[0], a[1], a[2], weights), b[i]);
        for (size_t j = 0; j < 3 && is_clear; j++) {
            is_clear = add_edges(search, a[i], a[(i + 1) % 3], b[j], b[(j + 1) % 3]);
        }
    }
    return is_clear;
}

bool hsb_add_gap_limits(surface_pair *pair, const pose *at, double gap, double reach, motion_limits *limits)
{
    place(pair, at);
    pair->margin = gap + reach;
    hsb_box_tree_refit(&pair->placed_tree, widened_box, pair);
    gap_search search = {pair, gap, limits};
    return hsb_box_tree_visit_pairs(&pair->placed_tree, &pair->bed_tree, add_triangles, &search);
}

/* Tells whether a ray from any triangle of the first surface passes through the second an odd number of times. */
static bool is_enclosed(const surface *inner, const surface *outer, const box_tree *tree, vec3 direction)
{
    const double skip = RAY_SKIP * vec3_length(box_size(tree->nodes[0].bounds));
    for (size_t t = 0; t < inner->triangle_count; t++) {
        bool is_odd = false;
        surface_point hit = hsb_cast_ray(outer, tree, surface_centroid(inner, t), direction, HUGE_VAL, HSB_NONE);
        for (size_t count = 0; hit.triangle != HSB_NONE && count < outer->triangle_count; count++) {
            is_odd = !is_odd;
            const vec3 beyond = vec3_add_scaled(hit.position, skip, direction);
            hit = hsb_cast_ray(outer, tree, beyond, direction, HUGE_VAL, hit.triangle);
        }
        if (is_odd) {
            return true;
        }
    }
    return false;
}

bool hsb_surfaces_nest(const surface_pair *pair, vec3 up)
{
    const vec3 ray = vec3_add_scaled(up, RAY_LEAN, vec3_unit_across(up));
    return is_enclosed(&pair->placed, &pair->bed, &pair->bed_tree, ray) ||
           is_enclosed(&pair->bed, &pair->placed, &pair->placed_tree, vec3_scale(-1, ray));
}
