/* Checking and gathering the conditions on nodes. */
#include "base/small_eigen.h"
#include "base/status.h"
#include "base/system/traps.h"
#include "body/body.h"

/* A stiffness that was computed in single precision can be off by this share of its trace. */
static const double stiffness_rounding = 1e-6;

/* A principal stiffness below this share of the largest is rounding error. */
static const double min_stiffness_share = 1e-13;

static bool is_zero(vec3 a)
{
    return a.x == 0 && a.y == 0 && a.z == 0;
}

/* Its key is the point, so it starts from the force that the point had under a spring or a given displacement. */
static constraint_row *add_point_row(body_conditions *conditions, uint32_t point)
{
    conditions->point_rows[point] = (uint32_t)conditions->rows.count;
    constraint_row *const row = hsb_rows_add(&conditions->rows, point, ROW_NODAL, 3, 1);
    row->terms[0] = (row_term){.point = point, .weight = 1};
    return row;
}

static void make_nodal(constraint_row *row, vec3 target, double compliance)
{
    row->law = ROW_NODAL;
    row->direction_count = 3;
    row_set_isotropic(row, target, compliance);
}

static nodal_load *load_on(body_conditions *conditions, uint32_t point)
{
    if (conditions->point_loads[point] == HSB_NONE) {
        conditions->point_loads[point] = (uint32_t)conditions->load_count;
        conditions->loads[conditions->load_count++] = (nodal_load){.point = point};
    }
    return &conditions->loads[conditions->point_loads[point]];
}

static hssbem_status check_list(const hssbem_body *body, size_t count, const uint32_t *nodes, const char *name,
                                const double *xyz)
{
    HSB_TRY(hsb_check_indices("node", count, nodes, body->model->node_count));
    return hsb_check_load(name, count, 3, xyz);
}

hssbem_status hssbem_body_set_displacements(hssbem_body *body, size_t count, const uint32_t *nodes, const double *xyz)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(check_list(body, count, nodes, "displacement", xyz));
    body_conditions *const conditions = &body->work.conditions;
    for (size_t i = 0; i < count; i++) {
        const uint32_t point = body->model->node_points[nodes[i]];
        if (point != HSB_NONE) {
            constraint_row *const row = row_on_point(conditions, point);
            make_nodal(row != NULL ? row : add_point_row(conditions, point), vec3_load(xyz + 3 * i), 0);
            conditions->names_anchor |= model_point_is_anchor(body->model, point);
        }
    }
    return body_changed(body);
}

hssbem_status hssbem_body_add_forces(hssbem_body *body, size_t count, const uint32_t *nodes, const double *xyz)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(check_list(body, count, nodes, "force", xyz));
    for (size_t i = 0; i < count; i++) {
        if (body->model->node_points[nodes[i]] == HSB_NONE && !is_zero(vec3_load(xyz + 3 * i))) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "a force on node %u would be lost: no triangle uses that vertex",
                            nodes[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (!is_zero(vec3_load(xyz + 3 * i))) {
            nodal_load *const load = load_on(&body->work.conditions, body->model->node_points[nodes[i]]);
            load->force = vec3_add(load->force, vec3_load(xyz + 3 * i));
        }
    }
    return body_changed(body);
}

hssbem_status hssbem_body_add_pressure(hssbem_body *body, size_t count, const uint32_t *triangles,
                                       const double *pressures)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    HSB_TRY(hsb_require_galerkin(body->model, "pressure"));
    const surface *const shape = &body->model->mesh->surface;
    HSB_TRY(hsb_check_indices("triangle", count, triangles, shape->triangle_count));
    HSB_TRY(hsb_check_load("pressure", count, 1, pressures));
    for (size_t i = 0; i < count; i++) {
        const vec3 normal = surface_area_normal(shape, triangles[i]);
        const vec3 force = vec3_scale(pressures[i] / (body->model->faces_inwards[triangles[i]] ? 3 : -3), normal);
        body->work.conditions.pressures[triangles[i]] += pressures[i];
        body->work.conditions.has_pressures = true;
        for (size_t k = 0; k < 3 && !is_zero(force); k++) {
            const uint32_t node = shape->triangles[triangles[i]].corners[k];
            nodal_load *const load = load_on(&body->work.conditions, body->model->node_points[node]);
            load->follower = vec3_add(load->follower, force);
        }
    }
    return body_changed(body);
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

static bool is_isotropic(const mat3 *k)
{
    const vec3 *const c = k->columns;
    return c[0].x == c[1].y && c[0].x == c[2].z && c[1].x == 0 && c[2].x == 0 && c[2].y == 0;
}

/* Gives a row the principal directions in which springs are stiff. `pull` is their force at no displacement. */
static void set_springs(constraint_row *row, mat3 stiffness, vec3 pull)
{
    if (is_isotropic(&stiffness)) {
        const double k = stiffness.columns[0].x;
        make_nodal(row, (vec3){pull.x / k, pull.y / k, pull.z / k}, 1 / k);
        return;
    }
    double values[3];
    mat3 axes;
    hsb_small_eigen(matrix_view((double *)&stiffness, 3, 3), values, matrix_view((double *)&axes, 3, 3));
    row->law = ROW_BILATERAL;
    row->direction_count = 0;
    for (size_t j = 0; j < 3; j++) {
        if (values[j] > min_stiffness_share * values[2]) {
            row->directions[row->direction_count] = axes.columns[j];
            row->compliances[row->direction_count] = 1 / values[j];
            row->targets[row->direction_count++] = vec3_dot(axes.columns[j], pull) / values[j];
        }
    }
}

/* A given displacement leaves a spring nothing to do, and so does a vertex that no triangle uses. */
static void add_spring(body_conditions *conditions, uint32_t point, double factor, const double k[9], vec3 target)
{
    if (point == HSB_NONE || !isnormal(factor * (k[0] + k[4] + k[8])) ||
        row_gives_displacement(row_on_point(conditions, point))) {
        return;
    }
    mat3 stiffness = {{vec3_scale(factor, (vec3){k[0], k[1], k[2]}), vec3_scale(factor, (vec3){k[1], k[4], k[5]}),
                       vec3_scale(factor, (vec3){k[2], k[5], k[8]})}};
    vec3 pull = mat3_apply(&stiffness, target);
    constraint_row *const row = row_on_point(conditions, point);
    for (size_t j = 0; row != NULL && j < row->direction_count; j++) {
        const vec3 along = vec3_scale(1 / row->compliances[j], row->directions[j]);
        mat3_add_dyad(&stiffness, along, row->directions[j]);
        pull = vec3_add_scaled(pull, row->targets[j], along);
    }
    set_springs(row != NULL ? row : add_point_row(conditions, point), stiffness, pull);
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
        add_spring(&body->work.conditions, body->model->node_points[nodes[i]], factors != NULL ? factors[nodes[i]] : 1,
                   stiffness + 9 * i, vec3_load(targets + 3 * i));
    }
    return body_changed(body);
}

hssbem_status hssbem_body_add_springs(hssbem_body *body, size_t count, const uint32_t *nodes, const double *stiffness,
                                      const double *target_displacements)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    return add_springs(body, count, nodes, stiffness, target_displacements, NULL);
}

hssbem_status hssbem_body_add_surface_springs(hssbem_body *body, size_t count, const uint32_t *nodes,
                                              const double *stiffness, const double *target_displacements)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    return add_springs(body, count, nodes, stiffness, target_displacements, body->model->node_areas);
}
