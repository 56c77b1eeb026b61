/* The calls that take a list of rows: as conditions, and as questions about the compliance. */
#include <string.h>

#include "base/status.h"
#include "body/weighted_rows.h"

static const double weight_rounding = 1e-5; /* of weights that were computed in single precision */

hssbem_status hsb_body_check_room(const hssbem_body *body, size_t rows, size_t terms, const char *cure)
{
    const row_room *const room = &body->room;
    const size_t rows_left = room->size.rows - room->rows.count;
    if (rows > rows_left || terms > 3 * room->size.rows + room->size.more_terms - room->rows.term_count) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "there is no room for %zu more rows beside the %zu that are there: call %s ahead of the frame",
                        rows, room->rows.count, cure);
    }
    return HSSBEM_OK;
}

static row_term *append(row_list *list, uint32_t part, size_t term_count, double compliance, double target)
{
    list->rows[list->count++] = (row_condition){part, list->term_count, term_count, compliance, target};
    list->term_count += term_count;
    return list->terms + list->term_count - term_count;
}

row_term *hsb_body_append_row(hssbem_body *body, uint32_t part, size_t term_count, double compliance, double target)
{
    part_conditions *const conditions = &body->conditions[part];
    conditions->largest_displacement = fmax(conditions->largest_displacement, fabs(target));
    body->is_solved = false;
    return append(&body->room.rows, part, term_count, compliance, target);
}

/* Rows as the caller gives them. */
typedef struct given_rows {
    size_t count;
    const uint32_t *nodes;
    const double *weights; /* or NULL */
    const double *directions;
} given_rows;

static size_t nodes_per_row(const given_rows *given)
{
    return given->weights != NULL ? 3 : 1;
}

static uint32_t part_of_row(const hssbem_model *model, const given_rows *given, size_t i)
{
    return model->point_parts[model->node_points[given->nodes[nodes_per_row(given) * i]]];
}

static hssbem_status check_row(const hssbem_model *model, const given_rows *given, size_t i)
{
    if (!(vec3_length(vec3_unit(vec3_load(given->directions + 3 * i))) > 0.5)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the direction of row %zu has no length", i);
    }
    if (given->weights != NULL &&
        fabs(given->weights[3 * i] + given->weights[3 * i + 1] + given->weights[3 * i + 2] - 1) > weight_rounding) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the weights of row %zu do not add up to 1", i);
    }
    for (size_t k = 0; k < nodes_per_row(given); k++) {
        const uint32_t node = given->nodes[nodes_per_row(given) * i + k];
        if (model->node_points[node] == HSB_NONE) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "row %zu is on node %u, a vertex that no triangle uses", i, node);
        }
        if (model->point_parts[model->node_points[node]] != part_of_row(model, given, i)) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the nodes of row %zu lie on different pieces of the body", i);
        }
    }
    return HSSBEM_OK;
}

static hssbem_status check_rows(const hssbem_model *model, const given_rows *given)
{
    HSB_TRY(hsb_check_indices("node", nodes_per_row(given) * given->count, given->nodes, model->node_count));
    HSB_TRY(hsb_check_load("set of weights", given->weights != NULL ? given->count : 0, 3, given->weights));
    HSB_TRY(hsb_check_load("direction", given->count, 3, given->directions));
    for (size_t i = 0; i < given->count; i++) {
        HSB_TRY(check_row(model, given, i));
    }
    return HSSBEM_OK;
}

static void fill_terms(const hssbem_model *model, const given_rows *given, size_t i, row_term *terms)
{
    const vec3 direction = vec3_unit(vec3_load(given->directions + 3 * i));
    const uint32_t first_point = (uint32_t)model->parts[part_of_row(model, given, i)].first_point;
    for (size_t k = 0; k < nodes_per_row(given); k++) {
        terms[k] = (row_term){model->node_points[given->nodes[nodes_per_row(given) * i + k]] - first_point,
                              vec3_scale(given->weights != NULL ? given->weights[3 * i + k] : 1, direction)};
    }
}

hssbem_status hssbem_body_add_rows(hssbem_body *body, size_t count, const uint32_t *nodes, const double *weights,
                                   const double *directions, const double *compliances, const double *targets)
{
    HSB_REQUIRE(body);
    const given_rows given = {count, nodes, weights, directions};
    HSB_TRY(hsb_body_require_rows(body, "a row"));
    HSB_TRY(hsb_body_check_room(body, count, nodes_per_row(&given) * count, "hssbem_body_reserve_rows"));
    HSB_TRY(check_rows(body->model, &given));
    HSB_TRY(hsb_check_load("target", count, 1, targets));
    for (size_t i = 0; compliances != NULL && i < count; i++) {
        if (!(compliances[i] >= 0 && isfinite(compliances[i]))) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "compliance %zu is %g, and must be finite and not negative", i,
                            compliances[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        fill_terms(body->model, &given, i,
                   hsb_body_append_row(body, part_of_row(body->model, &given, i), nodes_per_row(&given),
                                       compliances != NULL ? compliances[i] : 0, targets[i]));
    }
    return HSSBEM_OK;
}

static hssbem_status read_question(hssbem_body *body, const given_rows *given, const double *result)
{
    HSB_TRY(hsb_body_require_rows(body, "a row"));
    if (given->count > body->room.size.rows) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "there is room for %zu rows, not %zu: call hssbem_body_reserve_rows ahead of the frame",
                        body->room.size.rows, given->count);
    }
    HSB_TRY(check_rows(body->model, given));
    if (given->count > 0 && result == NULL) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the array for the result is NULL");
    }
    row_list *const asked = &body->room.queried;
    asked->count = asked->term_count = 0;
    for (size_t i = 0; i < given->count; i++) {
        const uint32_t part = part_of_row(body->model, given, i);
        if (body->conditions[part].support.freedom.free_count > 0) {
            return HSB_FAIL(HSSBEM_ERROR_UNCONSTRAINED,
                            "row %zu has no compliance, since the anchors leave its piece free to drift or spin", i);
        }
        fill_terms(body->model, given, i, append(asked, part, nodes_per_row(given), 0, 0));
    }
    return HSSBEM_OK;
}

/* False for a part that no row may lie on. */
static bool frame_question(hssbem_body *body, size_t part, part_frame *frame)
{
    if (!hsb_galerkin_is_plain(body->solvers[part], &body->settings)) {
        hsb_body_finish(body);
    }
    *frame = hsb_body_frame(body, part, 0, (solve_budget){0});
    frame->rows = &body->room.queried;
    return body->conditions[part].support.freedom.free_count == 0;
}

hssbem_status hssbem_body_get_compliance(hssbem_body *body, size_t count, const uint32_t *nodes, const double *weights,
                                         const double *directions, double *entries)
{
    HSB_REQUIRE(body);
    HSB_TRY(read_question(body, &(given_rows){count, nodes, weights, directions}, entries));
    const matrix compliance = matrix_view(entries, count, count);
    hsb_matrix_zero(compliance);
    for (size_t p = 0; p < body->model->part_count; p++) {
        part_frame frame;
        if (frame_question(body, p, &frame)) {
            hsb_galerkin_get_compliance(body->solvers[p], &frame, compliance);
        }
    }
    hsb_matrix_mirror(compliance);
    return HSSBEM_OK;
}

hssbem_status hssbem_body_apply_compliance(hssbem_body *body, size_t count, const uint32_t *nodes,
                                           const double *weights, const double *directions, const double *forces,
                                           double *displacements)
{
    HSB_REQUIRE(body);
    HSB_TRY(read_question(body, &(given_rows){count, nodes, weights, directions}, displacements));
    HSB_TRY(hsb_check_load("force", count, 1, forces));
    for (size_t p = 0; p < body->model->part_count; p++) {
        part_frame frame;
        if (frame_question(body, p, &frame)) {
            hsb_galerkin_apply_compliance(body->solvers[p], &frame, forces, displacements);
        }
    }
    return HSSBEM_OK;
}
