/* Searching a collider's tree. */
#include "collision/queries.h"

/* What is parted by this share of the skin counts as apart. */
static const double apart_share = 0.05;

typedef struct triangle_search {
    const collider *of;
    surface shape;
    vec3 origin;
    vec3 direction; /* It is zero in a search for the closest point. */
    double reach;
    surface_point best;
} triangle_search;

/* The least t at which the ray is in a box, or HUGE_VAL. */
static double ray_entry(const triangle_search *search, box space)
{
    double entry = 0;
    double exit = HUGE_VAL;
    for (size_t axis = 0; axis < 3; axis++) {
        const double speed = vec3_component(search->direction, axis);
        const double low = vec3_component(space.low, axis) - vec3_component(search->origin, axis);
        const double high = vec3_component(space.high, axis) - vec3_component(search->origin, axis);
        if (speed == 0) {
            exit = low > 0 || high < 0 ? -1 : exit;
            continue;
        }
        entry = fmax(entry, (speed > 0 ? low : high) / speed);
        exit = fmin(exit, (speed > 0 ? high : low) / speed);
    }
    return entry <= exit ? entry : HUGE_VAL;
}

static void search_node(triangle_search *search, uint32_t node, bool is_ray)
{
    const collision_mesh *const mesh = search->of->mesh;
    const tree_node own = mesh->nodes[node];
    if (own.second_child == 0) {
        const uint32_t *const triangles = mesh->triangles.items + mesh->triangles.firsts[own.vertex];
        for (size_t i = 0; i < mesh->own_triangle_counts[own.vertex]; i++) {
            search->reach =
                is_ray ? hsb_try_hit(&search->shape, triangles[i], search->origin, search->direction, search->reach,
                                     &search->best)
                       : hsb_try_closest(&search->shape, triangles[i], search->origin, search->reach, &search->best);
        }
        return;
    }
    const uint32_t children[2] = {node + 1, own.second_child};
    double bounds[2];
    for (size_t k = 0; k < 2; k++) {
        const box space = collider_box(search->of, children[k]);
        bounds[k] = is_ray ? ray_entry(search, space) : box_squared_distance(space, search->origin);
    }
    for (size_t i = 0, k = bounds[1] < bounds[0]; i < 2; i++, k = 1 - k) {
        if (bounds[k] <= search->reach && bounds[k] < HUGE_VAL) {
            search_node(search, children[k], is_ray);
        }
    }
}

static surface_point search_tree(const collider *of, vec3 origin, vec3 direction, double reach)
{
    triangle_search search = {of, of->mesh->rest, origin, direction, reach, surface_nowhere()};
    search.shape.vertices = of->safe;
    search_node(&search, 0, vec3_dot(direction, direction) > 0);
    return search.best;
}

surface_point hsb_collider_closest(const collider *of, vec3 point, double within)
{
    return search_tree(of, point, (vec3){0, 0, 0}, within * within);
}

surface_point hsb_collider_cast_ray(const collider *of, vec3 origin, vec3 direction, double within)
{
    return search_tree(of, origin, direction, within);
}

/* A ray from inside leaves through the back of the first triangle that it meets. Three of them vote, since one may
 * graze an edge. */
bool hsb_collider_contains(const collider *of, vec3 point)
{
    static const vec3 directions[3] = {{0.48, 0.6, 0.64}, {-0.8, 0.36, -0.48}, {0.28, -0.96, 0.13}};
    size_t votes = 0;
    for (size_t k = 0; k < 3; k++) {
        const surface_point hit = hsb_collider_cast_ray(of, point, directions[k], HUGE_VAL);
        if (hit.triangle != HSB_NONE) {
            const uint32_t *const c = of->mesh->rest.triangles[hit.triangle].corners;
            votes += vec3_dot(directions[k], vec3_area_normal(of->safe[c[0]], of->safe[c[1]], of->safe[c[2]])) > 0;
        }
    }
    return votes >= 2;
}

typedef struct touch_search {
    const collider *colliders[2];
    vec3 shift;
} touch_search;

/* A vertex's simplices are itself, its own edges, and its own triangles, in that order. Returns the count of corners.
 */
static uint32_t simplex_of(const collision_mesh *mesh, uint32_t vertex, size_t index, uint32_t vertices[3])
{
    const size_t edge_count = mesh->own_edge_counts[vertex];
    vertices[0] = vertex;
    if (index <= edge_count) {
        vertices[1] = index > 0 ? mesh->neighbours.items[mesh->neighbours.firsts[vertex] + index - 1] : vertex;
        return index > 0 ? 2 : 1;
    }
    if (index > edge_count + mesh->own_triangle_counts[vertex]) {
        return 0;
    }
    const triangle face =
        mesh->rest.triangles[mesh->triangles.items[mesh->triangles.firsts[vertex] + index - edge_count - 1]];
    for (size_t k = 0; k < 3; k++) {
        vertices[k] = face.corners[k];
    }
    return 3;
}

static bool simplices_touch(const touch_search *search, const uint32_t counts[2], uint32_t vertices[2][3])
{
    const collider *const first = search->colliders[0];
    const collider *const second = search->colliders[1];
    vec3 corners[6];
    for (size_t i = 0; i < counts[0]; i++) {
        corners[i] = first->safe[vertices[0][i]];
        for (size_t j = 0; j < counts[1]; j++) {
            corners[counts[0] + j] = vec3_add(second->safe[vertices[1][j]], search->shift);
            if (first == second && vertices[0][i] == vertices[1][j]) {
                return false;
            }
        }
    }
    if (counts[0] + counts[1] == PAIR_CORNERS) {
        const double least = apart_share * SKIN * first->mesh->spans[vertices[0][0]];
        return hsb_closest_points(corners, counts[0]).distance - second->radius <= (first == second ? 0 : least);
    }
    return counts[0] == 2 ? hsb_segment_pierces(corners[0], corners[1], corners + 2)
                          : hsb_segment_pierces(corners[3], corners[4], corners);
}

static bool leaves_touch(const touch_search *search, uint32_t first, uint32_t second)
{
    uint32_t counts[2];
    uint32_t vertices[2][3];
    for (size_t i = 0; (counts[0] = simplex_of(search->colliders[0]->mesh, first, i, vertices[0])) > 0; i++) {
        for (size_t j = 0; (counts[1] = simplex_of(search->colliders[1]->mesh, second, j, vertices[1])) > 0; j++) {
            const uint32_t sum = counts[0] + counts[1];
            if ((sum == PAIR_CORNERS || sum == PAIR_CORNERS + 1) && simplices_touch(search, counts, vertices)) {
                return true;
            }
        }
    }
    return false;
}

static bool nodes_touch(const touch_search *search, uint32_t first, uint32_t second)
{
    const collider *const a = search->colliders[0];
    const collider *const b = search->colliders[1];
    const box other = collider_box(b, second);
    if (!box_overlap(collider_box(a, first),
                     (box){vec3_add(other.low, search->shift), vec3_add(other.high, search->shift)})) {
        return false;
    }
    const tree_node x = a->mesh->nodes[first];
    const tree_node y = b->mesh->nodes[second];
    if (x.second_child == 0 && y.second_child == 0) {
        return (a != b || first < second) && leaves_touch(search, x.vertex, y.vertex);
    }
    if (y.second_child == 0 || (x.second_child != 0 && x.second_child - first >= y.second_child - second)) {
        return nodes_touch(search, first + 1, second) || nodes_touch(search, x.second_child, second);
    }
    return nodes_touch(search, first, second + 1) || nodes_touch(search, first, y.second_child);
}

static bool node_touches_field(const touch_search *search, uint32_t node)
{
    const collider *const of = search->colliders[0];
    const distance_field *const field = search->colliders[1]->field;
    pose placed = search->colliders[1]->safe_pose;
    placed.position = vec3_add(placed.position, search->shift);
    const box space = collider_box(of, node);
    if (field->measure(field, pose_undo(&placed, box_centre(space))).distance > vec3_length(box_size(space)) / 2) {
        return false;
    }
    const tree_node own = of->mesh->nodes[node];
    if (own.second_child != 0) {
        return node_touches_field(search, node + 1) || node_touches_field(search, own.second_child);
    }
    uint32_t vertices[3];
    uint32_t count;
    for (size_t i = 0; (count = simplex_of(of->mesh, own.vertex, i, vertices)) > 0 && (count == 1 || !field->is_flat);
         i++) {
        vec3 corners[3];
        for (size_t k = 0; k < count; k++) {
            corners[k] = pose_undo(&placed, of->safe[vertices[k]]);
        }
        if (hsb_closest_to_field(field, corners, count).distance <= apart_share * SKIN * of->mesh->spans[own.vertex]) {
            return true;
        }
    }
    return false;
}

bool hsb_colliders_touch(const collider *first, const collider *second, vec3 shift)
{
    const touch_search search = {{first, second}, shift};
    return second->field != NULL ? node_touches_field(&search, 0) : second->mesh != NULL && nodes_touch(&search, 0, 0);
}
