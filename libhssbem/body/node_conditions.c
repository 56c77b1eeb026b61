/* Checking and gathering the conditions on nodes. */
#include "base/status.h"
#include "body/body.h"

/* What a stiffness that was computed in single precision can be off by, beside its trace. */
static const double stiffness_rounding = 1e-6;

static double larger(double largest, vec3 a)
{
    const double in_plane = fabs(a.x) > fabs(a.y) ? fabs(a.x) : fabs(a.y);
    const double size = in_plane > fabs(a.z) ? in_plane : fabs(a.z);
    return size > largest ? size : largest;
}

typedef struct site {
    part_conditions *part; /* NULL at a vertex that no triangle uses */
    uint32_t point;
    bool is_fixed; /* an anchor that can never be released */
} site;

static site site_of(const hssbem_body *body, uint32_t node)
{
    const hssbem_model *const model = body->model;
    const uint32_t point = model->node_points[node];
    if (point == HSB_NONE) {
        return (site){0};
    }
    const uint32_t p = model->point_parts[point];
    const uint32_t within = point - (uint32_t)model->parts[p].first_point;
    return (site){&body->conditions[p], within, within >= model->parts[p].free_count && !body->method->has_rows};
}

static point_condition *condition_at(site at)
{
    uint32_t *const slot = &at.part->slots[at.point];
    if (*slot == HSB_NONE) {
        *slot = (uint32_t)at.part->count++;
        at.part->points[*slot].point = at.point;
        at.part->points[*slot].flags = 0;
    }
    return &at.part->points[*slot];
}

/* NULL where a load can move nothing. */
static point_condition *loadable_condition(site at)
{
    point_condition *const on = at.part == NULL || at.is_fixed ? NULL : condition_at(at);
    return on == NULL || (on->flags & HAS_DISPLACEMENT) != 0 ? NULL : on;
}

static hssbem_status check_list(const hssbem_body *body, size_t count, const uint32_t *nodes, const char *name,
                                const double *xyz)
{
    HSB_TRY(hsb_check_indices("node", count, nodes, body->model->node_count));
    return hsb_check_load(name, count, 3, xyz);
}

hssbem_status hssbem_body_set_displacements(hssbem_body *body, size_t count, const uint32_t *nodes, const double *xyz)
{
    HSB_REQUIRE(body);
    HSB_TRY(check_list(body, count, nodes, "displacement", xyz));
    for (size_t i = 0; i < count; i++) {
        const site at = site_of(body, nodes[i]);
        if (at.part != NULL) {
            point_condition *const on = condition_at(at);
            on->flags = HAS_DISPLACEMENT;
            on->displacement = vec3_load(xyz + 3 * i);
            at.part->largest_displacement = larger(at.part->largest_displacement, on->displacement);
        }
    }
    body->is_solved = false;
    return HSSBEM_OK;
}

static void add_force(site at, vec3 force)
{
    point_condition *const on = larger(0, force) > 0 ? loadable_condition(at) : NULL;
    if (on != NULL) {
        on->force = (on->flags & HAS_FORCE) != 0 ? vec3_add(on->force, force) : force;
        on->flags |= HAS_FORCE;
        at.part->largest_force = larger(at.part->largest_force, on->force);
    }
}

hssbem_status hssbem_body_add_forces(hssbem_body *body, size_t count, const uint32_t *nodes, const double *xyz)
{
    HSB_REQUIRE(body);
    HSB_TRY(check_list(body, count, nodes, "force", xyz));
    for (size_t i = 0; i < count; i++) {
        if (body->model->node_points[nodes[i]] == HSB_NONE && larger(0, vec3_load(xyz + 3 * i)) > 0) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a force on node %u would be lost: no triangle uses that vertex",
                            nodes[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        add_force(site_of(body, nodes[i]), vec3_load(xyz + 3 * i));
    }
    body->is_solved = false;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_add_pressure(hssbem_body *body, size_t count, const uint32_t *triangles,
                                       const double *pressures)
{
    HSB_REQUIRE(body);
    HSB_TRY(hsb_body_require_rows(body, "pressure"));
    const surface *const shape = &body->model->mesh->surface;
    HSB_TRY(hsb_check_indices("triangle", count, triangles, shape->triangle_count));
    HSB_TRY(hsb_check_load("pressure", count, 1, pressures));
    for (size_t i = 0; i < count; i++) {
        const vec3 normal = surface_area_normal(shape, triangles[i]);
        const vec3 force = vec3_scale(pressures[i] / (body->model->faces_inwards[triangles[i]] ? 3 : -3), normal);
        for (size_t k = 0; k < 3 && larger(0, force) > 0; k++) {
            const uint32_t node = shape->triangles[triangles[i]].corners[k];
            const uint32_t part = body->model->point_parts[body->model->node_points[node]];
            const site at = site_of(body, node);
            const mat3 rotation = hsb_galerkin_next_rotation(body->solvers[part], &body->settings, at.point);
            add_force(at, mat3_apply(&rotation, force));
        }
    }
    body->is_solved = false;
    return HSSBEM_OK;
}

/* Elimination meets only positive pivots in a positive semidefinite matrix that is raised a little. */
static bool is_positive_semidefinite(const double k[9], double margin)
{
    const double first = k[0] + margin;
    const double second = k[4] + margin - k[1] * (k[1] / first);
    const double across = k[5] - k[1] * (k[2] / first);
    return first > 0 && second > 0 && k[8] + margin - k[2] * (k[2] / first) - across * (across / second) > 0;
}

static hssbem_status check_stiffness(size_t index, const double k[9])
{
    const double off_diagonal = fabs(k[1]) + fabs(k[2]) + fabs(k[3]) + fabs(k[5]) + fabs(k[6]) + fabs(k[7]);
    if (off_diagonal == 0 && k[0] >= 0 && k[4] >= 0 && k[8] >= 0) {
        return HSSBEM_OK;
    }
    const double margin = stiffness_rounding * (fabs(k[0]) + fabs(k[4]) + fabs(k[8]));
    if (fabs(k[1] - k[3]) + fabs(k[2] - k[6]) + fabs(k[5] - k[7]) > margin) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "stiffness %zu is not symmetric", index);
    }
    if (!is_positive_semidefinite(k, margin)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "stiffness %zu is not positive semidefinite: it is negative in some direction", index);
    }
    return HSSBEM_OK;
}

static void add_spring(site at, double factor, const double k[9], vec3 target)
{
    point_condition *const on = factor * (k[0] + k[4] + k[8]) > 0 ? loadable_condition(at) : NULL;
    if (on == NULL) {
        return;
    }
    const double added[6] = {k[0], k[4], k[8], k[1], k[5], k[2]};
    const vec3 pull = {vec3_dot((vec3){k[0], k[1], k[2]}, target), vec3_dot((vec3){k[1], k[4], k[5]}, target),
                       vec3_dot((vec3){k[2], k[5], k[8]}, target)};
    const bool has_spring = (on->flags & HAS_SPRING) != 0;
    for (size_t j = 0; j < 6; j++) {
        on->stiffness[j] = (has_spring ? on->stiffness[j] : 0) + factor * added[j];
    }
    on->pull = vec3_add_scaled(has_spring ? on->pull : (vec3){0, 0, 0}, factor, pull);
    on->flags |= HAS_SPRING;
    at.part->largest_displacement = larger(at.part->largest_displacement, target);
}

/* `factors` has one for each node of the model, or is NULL. */
static hssbem_status add_springs(hssbem_body *body, size_t count, const uint32_t *nodes, const double *stiffness,
                                 const double *targets, const double *factors)
{
    HSB_TRY(check_list(body, count, nodes, "target displacement", targets));
    HSB_TRY(hsb_check_load("stiffness", count, 9, stiffness));
    for (size_t i = 0; i < count; i++) {
        HSB_TRY(check_stiffness(i, stiffness + 9 * i));
    }
    for (size_t i = 0; i < count; i++) {
        add_spring(site_of(body, nodes[i]), factors != NULL ? factors[nodes[i]] : 1, stiffness + 9 * i,
                   vec3_load(targets + 3 * i));
    }
    body->is_solved = false;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_add_springs(hssbem_body *body, size_t count, const uint32_t *nodes, const double *stiffness,
                                      const double *target_displacements)
{
    HSB_REQUIRE(body);
    return add_springs(body, count, nodes, stiffness, target_displacements, NULL);
}

hssbem_status hssbem_body_add_surface_springs(hssbem_body *body, size_t count, const uint32_t *nodes,
                                              const double *stiffness, const double *target_displacements)
{
    HSB_REQUIRE(body);
    return add_springs(body, count, nodes, stiffness, target_displacements, body->model->node_areas);
}
