/* Finding the tissue between two jaws, from their distance functions alone. Triangles are quartered where the jaws may
 * be, so that jaws far smaller than a triangle find their place on it. */
#include "scene/ties/grasp_points.h"

#include <string.h>

/* A point is between the jaws if it sees them more than 105 degrees apart: a lens that spans their opening. */
static const double BETWEEN_COSINE = -0.25;
/* At 135 degrees it is gripped, which ends about one radius from round jaws on a slab as thick as they are. */
static const double GRIPPED_COSINE = -0.7;
/* It is pinched if its distances to them add up to less than this many of their radii. A flat surface under two closed
 * round jaws needs 0.83. */
static const double PINCHED_RADII = 1.25;
/* A surface faces a jaw if its normal is within 45 degrees of the line along which they close. */
static const double FACING_COSINE = 0.7;
/* Quarterings of a triangle: its 4,096 pieces bound the work. */
enum { MAX_DEPTH = 6 };

typedef struct grasp_search {
    const tool_part *jaws[2];
    double jaw_radius;
    double range; /* from the first jaw's origin, beyond which no small triangle is between the jaws or pinched */
    quaternion to_tool;
    surface_site end; /* on the triangle in hand */
    vec3 corners[3];
    double extents[MAX_GRASP_POINTS];
    grasp_points found;
} grasp_search;

static void keep_if_outermost(grasp_search *search, vec3 weights, vec3 position, const shape_distance seen[2])
{
    grasp_point point = {.end = search->end, .position = position, .jaw = HSB_NONE};
    vec3_store(weights, point.end.weights);
    point.normal = vec3_unit(vec3_area_normal(search->corners[0], search->corners[1], search->corners[2]));
    const double facing = vec3_dot(point.normal, vec3_unit(vec3_sub(seen[1].normal, seen[0].normal)));
    if (fabs(facing) > FACING_COSINE) {
        point.jaw = facing < 0;
    }
    const vec3 in_tool = quaternion_rotate(search->to_tool, position);
    for (unsigned k = 0; k < MAX_GRASP_POINTS; k++) {
        const vec3 outwards = {k & 1 ? 1 : -1, k & 2 ? 1 : -1, k & 4 ? 1 : -1};
        const double extent = k < CUBE_CORNERS ? vec3_dot(outwards, in_tool) : -seen[k - CUBE_CORNERS].distance;
        if (extent > search->extents[k]) {
            search->extents[k] = extent;
            search->found.points[k] = point;
        }
    }
}

static vec3 place_of(const grasp_search *search, vec3 weights)
{
    const vec3 two = vec3_add_scaled(vec3_scale(weights.x, search->corners[0]), weights.y, search->corners[1]);
    return vec3_add_scaled(two, weights.z, search->corners[2]);
}

static vec3 midway(vec3 a, vec3 b)
{
    return vec3_scale(0.5, vec3_add(a, b));
}

/* A piece is given by the weights of its corners, and lies within the radius of its centre. */
static void search_piece(grasp_search *search, vec3 a, vec3 b, vec3 c, double radius, unsigned depth)
{
    const vec3 weights = vec3_scale(1.0 / 3, vec3_add(vec3_add(a, b), c));
    const vec3 centre = place_of(search, weights);
    const shape_distance seen[2] = {tool_part_measure(search->jaws[0], centre),
                                    tool_part_measure(search->jaws[1], centre)};
    const double cosine = vec3_dot(seen[0].normal, seen[1].normal);
    const double nearer = fmin(seen[0].distance, seen[1].distance);
    const double sum = seen[0].distance + seen[1].distance;
    if (depth == MAX_DEPTH || radius < fmax(search->jaw_radius, nearer) / 3) {
        const bool is_pinched = sum < PINCHED_RADII * fmax(search->jaw_radius, radius);
        search->found.is_gripped |= is_pinched || cosine < GRIPPED_COSINE;
        if (is_pinched || cosine < BETWEEN_COSINE) {
            search->found.grain = fmin(search->found.grain, radius);
            keep_if_outermost(search, weights, centre, seen);
        }
        return;
    }
    /* Across the piece each distance changes by at most the radius, and each normal turns by at most this angle. */
    const double turn = nearer > radius ? radius / (nearer - radius) : HUGE_VAL;
    if (cosine - 2 * turn < BETWEEN_COSINE || sum - 2 * radius < PINCHED_RADII * search->jaw_radius) {
        const vec3 ab = midway(a, b);
        const vec3 bc = midway(b, c);
        const vec3 ca = midway(c, a);
        search_piece(search, a, ab, ca, radius / 2, depth + 1);
        search_piece(search, ab, b, bc, radius / 2, depth + 1);
        search_piece(search, ca, bc, c, radius / 2, depth + 1);
        search_piece(search, bc, ca, ab, radius / 2, depth + 1);
    }
}

static void search_triangle(grasp_search *search, const scene_body *member, triangle face)
{
    memcpy(search->end.points, face.corners, sizeof face.corners);
    for (size_t k = 0; k < 3; k++) {
        search->corners[k] = scene_point_position(member, face.corners[k]);
    }
    const vec3 centre = place_of(search, (vec3){1.0 / 3, 1.0 / 3, 1.0 / 3});
    double square = 0;
    for (size_t k = 0; k < 3; k++) {
        square = fmax(square, vec3_squared_distance(centre, search->corners[k]));
    }
    const double limit = search->range + (1 + PINCHED_RADII) * sqrt(square);
    if (vec3_squared_distance(centre, search->jaws[0]->shell.safe_pose.position) > limit * limit) {
        return;
    }
    search_piece(search, (vec3){1, 0, 0}, (vec3){0, 1, 0}, (vec3){0, 0, 1}, sqrt(square), 0);
}

/* One point is often outermost in several directions. */
static void drop_repeats(grasp_points *found)
{
    for (size_t k = 0; k < MAX_GRASP_POINTS; k++) {
        bool is_new = true;
        for (size_t i = 0; i < found->count; i++) {
            is_new &= vec3_squared_distance(found->points[i].position, found->points[k].position) > 0;
        }
        if (is_new) {
            found->points[found->count++] = found->points[k];
        }
    }
}

grasp_points hsb_find_grasp_points(hssbem_scene *scene, uint32_t body_slot, uint32_t tool_slot, const uint32_t jaws[2])
{
    const hssbem_tool *const tool = scene->tools[tool_slot];
    const scene_body *const member = &scene->bodies[body_slot];
    grasp_search search = {.jaws = {&tool->parts[jaws[0]], &tool->parts[jaws[1]]},
                           .to_tool = quaternion_inverse(tool->in_world.now.rotation),
                           .end.body = body_slot,
                           .found.grain = HUGE_VAL};
    const double radius = fmin(search.jaws[0]->shape->radius, search.jaws[1]->shape->radius);
    search.jaw_radius = radius < HUGE_VAL ? radius : 0;
    /* Both jaws lie within half of this, and a point between them lies in the ball on a segment that joins them. */
    search.range =
        2 * (vec3_distance(search.jaws[0]->shell.safe_pose.position, search.jaws[1]->shell.safe_pose.position) +
             search.jaws[0]->shape->reach + search.jaws[1]->shape->reach);
    for (size_t k = 0; k < MAX_GRASP_POINTS; k++) {
        search.extents[k] = -HUGE_VAL;
    }
    for (size_t t = 0; t < member->rest.triangle_count; t++) {
        search_triangle(&search, member, member->rest.triangles[t]);
    }
    if (search.found.grain < HUGE_VAL) {
        drop_repeats(&search.found);
        search.found.clearances[0] = fmax(0, -search.extents[CUBE_CORNERS]);
        search.found.clearances[1] = fmax(0, -search.extents[CUBE_CORNERS + 1]);
    }
    return search.found;
}
