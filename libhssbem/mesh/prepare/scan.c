/* Questions about a cleaned scan: what is inside it, what is near it, and how far another surface lies from it. */
#include "mesh/prepare/scan.h"

#include "base/random.h"
#include "base/sizes.h"
#include "base/status.h"
#include "mesh/queries.h"

/* Along no axis or diagonal, so that it meets no edge of a regular mesh. */
static const vec3 RAY_DIRECTION = {0.4391287403, 0.7165093821, 0.5420178654};
/* The cosine beyond which a wall faces away. Both faces of a knife edge, at right angles to its normal, pass. */
static const double FACING_AWAY = -0.1;
/* Points for the mean distance, which they give to about 2%, and the most vertices to try for the largest. */
enum { AREA_SAMPLES = 5000, VERTEX_SAMPLES = 20000 };
/* How far off the scan its outside is looked for. The scan's size is 1. */
static const double JUST_OUTSIDE = 1e-6;

typedef struct winding_search {
    const surface *shape;
    const uint32_t *shell_of;
    vec3 origin;
    int *windings;
} winding_search;

static double count_passage(void *context, uint32_t t, double reach)
{
    const winding_search *const search = context;
    surface_point hit;
    if (hsb_line_meets_plane(search->shape, t, search->origin, RAY_DIRECTION, &hit) && hit.distance > 0 &&
        hit.weights[0] > 0 && hit.weights[1] > 0 && hit.weights[2] > 0) {
        const bool leaves = vec3_dot(surface_area_normal(search->shape, t), RAY_DIRECTION) > 0;
        search->windings[search->shell_of != NULL ? search->shell_of[t] : 0] += leaves ? 1 : -1;
    }
    return reach;
}

void hsb_add_windings(const scan *clean, const uint32_t *shell_of, vec3 point, int *windings)
{
    winding_search search = {&clean->shape, shell_of, point, NULL};
    search.windings = windings;
    hsb_box_tree_search_ray(&clean->tree, point, RAY_DIRECTION, HUGE_VAL, count_passage, &search);
}

typedef struct foot_search {
    const surface *shape;
    vec3 point;
    vec3 normal;
    vec3 foot;
    bool found;
} foot_search;

static double try_foot(void *context, uint32_t t, double reach)
{
    foot_search *const search = context;
    const vec3 a = surface_corner(search->shape, t, 0);
    const vec3 b = surface_corner(search->shape, t, 1);
    const vec3 c = surface_corner(search->shape, t, 2);
    const vec3 normal = vec3_area_normal(a, b, c);
    if (vec3_dot(normal, search->normal) < FACING_AWAY * vec3_length(normal)) {
        return reach;
    }
    double weights[3];
    const vec3 foot = hsb_closest_on_triangle(search->point, a, b, c, weights);
    const vec3 gap = vec3_sub(foot, search->point);
    if (vec3_dot(gap, gap) >= reach) {
        return reach;
    }
    search->foot = foot;
    search->found = true;
    return vec3_dot(gap, gap);
}

bool hsb_project_on_scan(const scan *clean, vec3 point, vec3 normal, double within, vec3 *foot)
{
    foot_search search = {&clean->shape, point, normal, point, false};
    hsb_box_tree_search_near(&clean->tree, point, within * within, try_foot, &search);
    *foot = search.foot;
    return search.found;
}

typedef struct gauge {
    const scan *clean;
    scan prepared;
    outcome *result;
} gauge;

/* Whether a point of a triangle bounds the material, and is not buried where shells overlap or abut. */
static bool is_exposed(const scan *clean, size_t t, vec3 point)
{
    const vec3 step = vec3_scale(JUST_OUTSIDE, vec3_unit(surface_area_normal(&clean->shape, t)));
    int in_front = 0;
    int behind = 0;
    hsb_add_windings(clean, NULL, vec3_add(point, step), &in_front);
    if (in_front <= 0) {
        hsb_add_windings(clean, NULL, vec3_sub(point, step), &behind);
    }
    return behind > 0;
}

/* The distance of a point of a triangle of the scan, or a negative number if it is buried or not beyond `least`. */
static double gauge_point(gauge *meter, size_t t, double u, double v, double least)
{
    const surface *const shape = &meter->clean->shape;
    const vec3 a = surface_corner(shape, t, 0);
    const vec3 point = vec3_add_scaled(vec3_add_scaled(a, u, vec3_sub(surface_corner(shape, t, 1), a)), v,
                                       vec3_sub(surface_corner(shape, t, 2), a));
    const double distance = hsb_closest_point(&meter->prepared.shape, &meter->prepared.tree, point, HUGE_VAL).distance;
    outcome *const result = meter->result;
    /* Only a rebuilt scan has buried parts, and those within a fraction of a voxel do no harm. */
    const bool may_be_buried = result->voxel_size > 0 && distance > 0.25 * result->voxel_size;
    if (distance <= least || (may_be_buried && !is_exposed(meter->clean, t, point))) {
        return -1;
    }
    /* Which side a point is on matters only from an edge away. */
    int winding = 0;
    if (distance > result->edge_length) {
        hsb_add_windings(&meter->prepared, NULL, point, &winding);
    }
    deviation *const farthest = winding > 0 ? &result->filled : &result->lost;
    if (distance > farthest->distance) {
        *farthest = (deviation){distance, point};
    }
    return distance;
}

hssbem_status hsb_measure_distances(const scan *clean, const surface *prepared, arena *scratch, outcome *result)
{
    gauge meter = {.clean = clean, .prepared = {.shape = *prepared}, .result = result};
    bool *const tried = HSB_ALLOCATE(scratch, clean->shape.vertex_count, bool);
    HSB_TRY(hsb_surface_tree_build(prepared, scratch, &meter.prepared.tree));
    const size_t stride = size_divide_up(clean->shape.vertex_count, VERTEX_SAMPLES);
    uint64_t seed = 0;
    double owed = 0; /* samples, for the area passed so far */
    size_t count = 0;
    for (size_t slot = 0; slot < clean->shape.triangle_count; slot++) {
        const uint32_t t = clean->tree.items[slot];
        owed += AREA_SAMPLES * vec3_length(surface_area_normal(&clean->shape, t)) / clean->area;
        while (owed >= 1) {
            const double u = fabs(random_signed(&seed));
            const double v = fabs(random_signed(&seed));
            const double distance = gauge_point(&meter, t, u + v < 1 ? u : 1 - u, u + v < 1 ? v : 1 - v, -1);
            if (distance >= 0) {
                result->mean_distance += (distance - result->mean_distance) / (double)++count;
            }
            owed--;
        }
        for (size_t k = 0; k < 3; k++) {
            const uint32_t vertex = clean->shape.triangles[t].corners[k];
            if (vertex % stride == 0 && !tried[vertex]) {
                tried[vertex] = true;
                /* Just inside the triangle, where it is clear whether the point is exposed. */
                gauge_point(&meter, t, k == 1 ? 0.998 : 0.001, k == 2 ? 0.998 : 0.001,
                            fmin(result->lost.distance, result->edge_length));
            }
        }
    }
    return HSSBEM_OK;
}
