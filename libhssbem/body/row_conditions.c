/* The calls that take a list of rows: as conditions, and as questions about the compliance. */
#include "base/status.h"
#include "base/system/traps.h"
#include "body/solve/delassus.h"

static const double weight_rounding = 1e-5; /* Weights that were computed in single precision are off by less. */

/* Rows as the caller gives them. */
typedef struct given_rows {
    const hssbem_model *model;
    size_t count;
    const uint32_t *nodes;
    const double *weights; /* It is NULL if each row has one node. */
    const double *directions;
} given_rows;

static uint32_t nodes_per_row(const given_rows *given)
{
    return given->weights != NULL ? 3 : 1;
}

static uint32_t point_of(const given_rows *given, size_t i, size_t k)
{
    return given->model->node_points[given->nodes[nodes_per_row(given) * i + k]];
}

static hssbem_status check_row(const given_rows *given, size_t i)
{
    if (!(vec3_length(vec3_unit(vec3_load(given->directions + 3 * i))) > 0.5)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the direction of row %zu has no length", i);
    }
    if (given->weights != NULL &&
        fabs(given->weights[3 * i] + given->weights[3 * i + 1] + given->weights[3 * i + 2] - 1) > weight_rounding) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the weights of row %zu do not add up to 1", i);
    }
    const uint32_t *const parts = given->model->point_parts;
    for (size_t k = 0; k < nodes_per_row(given); k++) {
        if (point_of(given, i, k) == HSB_NONE) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "row %zu is on node %u, a vertex that no triangle uses", i,
                            given->nodes[nodes_per_row(given) * i + k]);
        }
        if (parts[point_of(given, i, k)] != parts[point_of(given, i, 0)]) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the nodes of row %zu lie on different pieces of the body", i);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status check_rows(const given_rows *given)
{
    HSB_TRY(hsb_check_indices("node", nodes_per_row(given) * given->count, given->nodes, given->model->node_count));
    HSB_TRY(hsb_check_load("set of weights", given->weights != NULL ? given->count : 0, 3, given->weights));
    HSB_TRY(hsb_check_load("direction", given->count, 3, given->directions));
    for (size_t i = 0; i < given->count; i++) {
        HSB_TRY(check_row(given, i));
    }
    return HSSBEM_OK;
}

static void fill_terms(const given_rows *given, size_t i, constraint_row *row)
{
    row->term_count = nodes_per_row(given);
    for (size_t k = 0; k < row->term_count; k++) {
        row->terms[k] = (row_term){.point = point_of(given, i, k),
                                   .weight = given->weights != NULL ? given->weights[3 * i + k] : 1};
    }
}

static vec3 direction_of(const given_rows *given, size_t i)
{
    return vec3_unit(vec3_load(given->directions + 3 * i));
}

/* A row keeps its force from one frame to the next for as long as it has the same number and the same points. Those
 * are named by their nodes, which a cut leaves alone. */
static uint32_t identity_of(const given_rows *given, size_t i)
{
    uint32_t hash = 0;
    for (size_t k = 0; k < nodes_per_row(given); k++) {
        hash = hash * 65599 + given->model->point_nodes[point_of(given, i, k)];
    }
    return hash;
}

static hssbem_status add_rows(hssbem_body *body, const given_rows *given, row_law law, const double *compliances,
                              const double *targets)
{
    body_conditions *const conditions = &body->work.conditions;
    HSB_TRY(hsb_require_galerkin(body->model, "a row"));
    HSB_TRY(hsb_conditions_check_capacity(conditions, given->count, nodes_per_row(given) * given->count,
                                          "hssbem_body_reserve_rows"));
    HSB_TRY(check_rows(given));
    HSB_TRY(hsb_check_load("target", given->count, 1, targets));
    for (size_t i = 0; compliances != NULL && i < given->count; i++) {
        if (!(compliances[i] >= 0 && isfinite(compliances[i]))) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "compliance %zu is %g, and must be finite and not negative", i,
                            compliances[i]);
        }
    }
    for (size_t i = 0; i < given->count; i++) {
        const vec3 direction = direction_of(given, i);
        constraint_row *const row =
            hsb_conditions_add_numbered(conditions, identity_of(given, i), 1, &direction, nodes_per_row(given));
        fill_terms(given, i, row);
        row->law = law;
        row->targets[0] = targets[i];
        row->compliances[0] = compliances != NULL ? compliances[i] : 0;
        conditions->has_unilateral |= law == ROW_UNILATERAL;
    }
    return body_changed(body);
}

hssbem_status hssbem_body_add_rows(hssbem_body *body, size_t count, const uint32_t *nodes, const double *weights,
                                   const double *directions, const double *compliances, const double *targets)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    const given_rows given = {body->model, count, nodes, weights, directions};
    return add_rows(body, &given, ROW_BILATERAL, compliances, targets);
}

hssbem_status hssbem_body_add_one_sided_rows(hssbem_body *body, size_t count, const uint32_t *nodes,
                                             const double *weights, const double *directions, const double *compliances,
                                             const double *targets)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    const given_rows given = {body->model, count, nodes, weights, directions};
    return add_rows(body, &given, ROW_UNILATERAL, compliances, targets);
}

static hssbem_status check_question(const hssbem_body *body, const given_rows *given, const double *result)
{
    HSB_TRY(hsb_require_galerkin(body->model, "a row"));
    if (given->count > body->work.conditions.capacity.rows) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "there is room for %zu rows, not %zu: call hssbem_body_reserve_rows ahead of the frame",
                        body->work.conditions.capacity.rows, given->count);
    }
    HSB_TRY(check_rows(given));
    if (given->count > 0 && result == NULL) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the array for the result is NULL");
    }
    for (size_t i = 0; i < given->count; i++) {
        if (body->states[body->model->point_parts[point_of(given, i, 0)]].support.freedom.free_count > 0) {
            return HSB_FAIL(HSSBEM_ERROR_UNCONSTRAINED,
                            "row %zu has no compliance, since the anchors leave its piece free to drift or spin", i);
        }
    }
    return HSSBEM_OK;
}

static void make_row(const void *context, size_t index, constraint_row *row)
{
    fill_terms(context, index, row);
    row->directions[0] = direction_of(context, index);
}

hssbem_status hssbem_body_get_compliance(hssbem_body *body, size_t count, const uint32_t *nodes, const double *weights,
                                         const double *directions, double *entries)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    const given_rows given = {body->model, count, nodes, weights, directions};
    HSB_TRY(check_question(body, &given, entries));
    hsb_delassus_fill(body, &(row_source){count, &given, make_row}, matrix_view(entries, count, count));
    return HSSBEM_OK;
}

hssbem_status hssbem_body_apply_compliance(hssbem_body *body, size_t count, const uint32_t *nodes,
                                           const double *weights, const double *directions, const double *forces,
                                           double *displacements)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    const given_rows given = {body->model, count, nodes, weights, directions};
    HSB_TRY(check_question(body, &given, displacements));
    HSB_TRY(hsb_check_load("force", count, 1, forces));
    hsb_delassus_apply(body, &(row_source){count, &given, make_row}, forces, displacements);
    return HSSBEM_OK;
}
