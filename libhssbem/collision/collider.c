/* Bounding a sweep, in space and in its normals. */
#include "collision/collider.h"

#include <string.h>

/* A sweep is not drawn out past this share of an edge: its lists would grow faster than their life. */
static const double longest_foresight = 0.2;
/* The fit of a place along the sweep looks at every this many vertices. */
enum { FIT_STRIDE = 7 };

static const normal_cone all_normals = {{0, 0, 1}, (float)HSB_PI};

collider hsb_collider_allocate(const collision_mesh *mesh, bool is_rigid, arena *owner)
{
    collider made = {.mesh = mesh, .is_rigid = is_rigid, .safe_pose = pose_identity(), .target_pose = pose_identity()};
    const size_t count = collider_vertex_count(&made);
    made.safe = HSB_ALLOCATE(owner, count, vec3);
    made.target = HSB_ALLOCATE(owner, count, vec3);
    made.from = HSB_ALLOCATE(owner, count, vec3);
    made.to = HSB_ALLOCATE(owner, count, vec3);
    made.mobilities = HSB_ALLOCATE(owner, is_rigid ? 0 : count, float);
    made.zones = HSB_ALLOCATE(owner, is_rigid ? 0 : count, uint32_t);
    made.bounds = HSB_ALLOCATE(owner, 2 * count, node_bounds);
    made.triangle_cones = HSB_ALLOCATE(owner, is_rigid ? 0 : mesh->rest.triangle_count, normal_cone);
    for (size_t v = 0; owner->refused_bytes == 0 && v < count; v++) {
        made.safe[v] = made.target[v] = mesh->rest.vertices[v];
    }
    return made;
}

void hsb_collider_send(collider *of, const pose *target)
{
    of->target_pose = *target;
    for (size_t v = 0; v < collider_vertex_count(of); v++) {
        of->target[v] = pose_apply(target, of->mesh->rest.vertices[v]);
    }
}

void hsb_collider_arrive(collider *of)
{
    of->safe_pose = of->target_pose;
    memcpy(of->safe, of->target, collider_vertex_count(of) * sizeof(vec3));
}

static bool covers_target(const collider *of)
{
    const size_t count = collider_vertex_count(of);
    double along = 0;
    double square = 0;
    for (size_t v = 0; v < count; v += FIT_STRIDE) {
        const vec3 way = vec3_sub(of->to[v], of->from[v]);
        along += vec3_dot(way, vec3_sub(of->target[v], of->from[v]));
        square += vec3_dot(way, way);
    }
    const double t = along <= 0 ? 0 : along >= square ? 1 : along / square;
    for (uint32_t v = 0; v < count; v++) {
        const vec3 on_sweep = vec3_add_scaled(of->from[v], t, vec3_sub(of->to[v], of->from[v]));
        const double margin = MARGIN * collider_span(of, v);
        if (!(vec3_squared_distance(of->target[v], on_sweep) <= margin * margin)) {
            return false;
        }
    }
    return true;
}

static void plan_sweep(collider *of, double foresight)
{
    const size_t count = collider_vertex_count(of);
    double square = 0;
    vec3 sum = {0, 0, 0};
    for (size_t v = 0; v < count; v++) {
        const vec3 way = vec3_sub(of->target[v], of->safe[v]);
        square = vec3_dot(way, way) > square ? vec3_dot(way, way) : square;
        sum = vec3_add(sum, way);
    }
    const double longest = longest_foresight * (of->is_rigid ? of->span : of->mesh->mean_span);
    const double stretch = square > 0 ? fmax(1, fmin(foresight, longest / sqrt(square))) : 1;
    for (size_t v = 0; v < count; v++) {
        of->from[v] = of->safe[v];
        of->to[v] = vec3_add_scaled(of->safe[v], stretch, vec3_sub(of->target[v], of->safe[v]));
    }
    of->drift = vec3_scale(stretch / (double)count, sum);
}

/* The area normal is a quadratic in t, so it stays in a ball about its value halfway. A margin m on the corners changes
 * it by less than m times the perimeter, plus 4 m^2. */
static normal_cone sweep_triangle(const collider *of, triangle face)
{
    const uint32_t *const c = face.corners;
    const vec3 first[2] = {vec3_sub(of->from[c[1]], of->from[c[0]]), vec3_sub(of->from[c[2]], of->from[c[0]])};
    const vec3 last[2] = {vec3_sub(of->to[c[1]], of->to[c[0]]), vec3_sub(of->to[c[2]], of->to[c[0]])};
    const vec3 middle[2] = {vec3_add(first[0], last[0]), vec3_add(first[1], last[1])};
    const vec3 changes[2] = {vec3_sub(last[0], first[0]), vec3_sub(last[1], first[1])};
    /* With s from -1 to 1, four times the normal is  centre + s slope + s^2 curve. */
    const vec3 centre = vec3_cross(middle[0], middle[1]);
    const vec3 slope = vec3_add(vec3_cross(middle[0], changes[1]), vec3_cross(changes[0], middle[1]));
    const double change_square = vec3_dot(changes[0], changes[0]) + vec3_dot(changes[1], changes[1]);
    const double *const spans = of->mesh->spans;
    const double margin = MARGIN * vec3_largest((vec3){spans[c[0]], spans[c[1]], spans[c[2]]});
    const double edge_square = vec3_dot(middle[0], middle[0]) + vec3_dot(middle[1], middle[1]) +
                               vec3_squared_distance(middle[0], middle[1]) + 3 * change_square;
    const double per_length = 1 / vec3_length(centre);
    const double radius = vec3_length(slope) + change_square / 2 +
                          margin * (2 * sqrt(3 * edge_square) + 4 * sqrt(change_square) + 16 * margin);
    const double sine = radius * per_length;
    if (!(sine < 1)) {
        return all_normals;
    }
    const vec3 axis = vec3_scale(per_length, centre);
    return (normal_cone){{(float)axis.x, (float)axis.y, (float)axis.z},
                         (float)(sine * (1 + (HSB_PI / 2 - 1) * sine * sine))};
}

static inline normal_cone cone_along(float x, float y, float z)
{
    const float square = x * x + y * y + z * z;
    const float scale = square > 1e-6F ? 1 / sqrtf(square) : 0;
    return scale > 0 ? (normal_cone){{scale * x, scale * y, scale * z}, 0} : all_normals;
}

/* The polynomial is no less than the arc over its chord, up to a half turn. */
static inline void widen_cone(normal_cone *cone, const normal_cone *member)
{
    const float d[3] = {cone->axis[0] - member->axis[0], cone->axis[1] - member->axis[1],
                        cone->axis[2] - member->axis[2]};
    const float square = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
    const float angle = sqrtf(square) * (1 + square * (1.0F / 24 + 0.026F * square)) + member->angle;
    cone->angle = angle > cone->angle ? angle : cone->angle;
}

/* A cone that is wider than a half space holds all normals in its hull. */
static inline normal_cone convex_cone(normal_cone cone)
{
    cone.angle = cone.angle < (float)HSB_PI / 2 ? cone.angle : (float)HSB_PI;
    return cone;
}

static normal_cone cone_around(const collider *of, uint32_t vertex)
{
    float sum[3] = {0};
    FOR_EACH_ITEM(t, of->mesh->triangles, vertex)
    {
        for (size_t k = 0; k < 3; k++) {
            sum[k] += of->triangle_cones[*t].axis[k];
        }
    }
    normal_cone cone = cone_along(sum[0], sum[1], sum[2]);
    FOR_EACH_ITEM(t, of->mesh->triangles, vertex)
    {
        widen_cone(&cone, &of->triangle_cones[*t]);
    }
    return convex_cone(cone);
}

/* The corners of what belongs to a vertex are the ends of its own edges. */
static box box_around(const collider *of, uint32_t vertex)
{
    const uint32_t *const others = of->mesh->neighbours.items + of->mesh->neighbours.firsts[vertex];
    box space = box_include((box){of->from[vertex], of->from[vertex]}, vec3_sub(of->to[vertex], of->drift));
    double padding = collider_padding(of, vertex);
    for (size_t i = 0; i < of->mesh->own_edge_counts[vertex]; i++) {
        space = box_include(box_include(space, of->from[others[i]]), vec3_sub(of->to[others[i]], of->drift));
        padding = collider_padding(of, others[i]) > padding ? collider_padding(of, others[i]) : padding;
    }
    return box_widen(space, padding);
}

static void fit_tree(collider *of)
{
    const collision_mesh *const mesh = of->mesh;
    for (size_t t = 0; !of->is_rigid && t < mesh->rest.triangle_count; t++) {
        of->triangle_cones[t] = sweep_triangle(of, mesh->rest.triangles[t]);
    }
    for (size_t i = mesh->node_count; i-- > 0;) {
        const tree_node node = mesh->nodes[i];
        node_bounds *const own = &of->bounds[i];
        if (node.second_child == 0) {
            *own =
                (node_bounds){box_around(of, node.vertex), of->is_rigid ? all_normals : cone_around(of, node.vertex)};
            continue;
        }
        const node_bounds *const a = own + 1;
        const node_bounds *const b = &of->bounds[node.second_child];
        normal_cone cone = all_normals;
        if (a->normals.angle + b->normals.angle < all_normals.angle) {
            const float *const x = a->normals.axis;
            const float *const y = b->normals.axis;
            cone = cone_along(x[0] + y[0], x[1] + y[1], x[2] + y[2]);
            widen_cone(&cone, &a->normals);
            widen_cone(&cone, &b->normals);
        }
        *own = (node_bounds){box_join(a->space, b->space), convex_cone(cone)};
    }
}

bool hsb_collider_bound(collider *of, double foresight)
{
    if (of->mesh == NULL || (of->is_bounded && covers_target(of))) {
        return false;
    }
    plan_sweep(of, foresight);
    fit_tree(of);
    of->is_bounded = true;
    return true;
}
