/* The life of a body, and its capacity. */
#include "body/body.h"

#include <string.h>

#include "base/status.h"
#include "base/system/traps.h"
#include "body/joint.h"
#include "body/solve/pass.h"
#include "model/hidden.h"

/* Each is thousands of times what a frame can solve. */
enum { MAX_ROWS = 10000000, MAX_TERMS = 100000000 };

hssbem_status hsb_workspace_create(const hssbem_body *body, condition_capacity capacity, size_t shared_rows,
                                   body_workspace *work)
{
    const hssbem_model *const model = body->model;
    *work = (body_workspace){.shared_capacity = shared_rows};
    HSB_TRY(hsb_conditions_create(model, capacity, &work->memory, &work->conditions));
    work->row_forces = HSB_ALLOCATE(&work->memory, capacity.rows, double);
    work->parts = HSB_ALLOCATE(&work->memory, model->part_count, row_arrays);
    HSB_TRY(hsb_arena_status(&work->memory));
    size_t max_unknowns = 0;
    for (size_t p = 0; body->galerkin != NULL && p < model->part_count; p++) {
        work->parts[p] = hsb_row_arrays_allocate(&model->parts[p], capacity, work->shared_capacity, &work->memory);
        max_unknowns = size_max(max_unknowns, part_unknown_bound(&model->parts[p], capacity));
    }
    work->solver =
        hsb_row_solver_allocate((system_capacity){.rows = max_unknowns, .substructures = 1, .cones = capacity.rows},
                                hsb_cpu_target(), &work->memory);
    HSB_TRY(hsb_arena_status(&work->memory));
    hsb_arena_commit(&work->memory);
    return HSSBEM_OK;
}

void hsb_workspace_exchange(hssbem_body *body, body_workspace *work)
{
    const body_workspace old = body->work;
    hsb_conditions_copy(body->model, &old.conditions, &work->conditions);
    work->row_force_count = old.row_force_count;
    memcpy(work->row_forces, old.row_forces, old.row_force_count * sizeof(double));
    body->work = *work;
    *work = old;
}

static hssbem_status replace_workspace(hssbem_body *body, condition_capacity capacity, size_t shared_rows)
{
    body_workspace work;
    const hssbem_status status = hsb_workspace_create(body, capacity, shared_rows, &work);
    if (status == HSSBEM_OK) {
        hsb_workspace_exchange(body, &work);
    }
    hsb_arena_free(&work.memory);
    return status;
}

static hssbem_status fill_body(hssbem_body *body, condition_capacity capacity, size_t shared_rows)
{
    const hssbem_model *const model = body->model;
    bool *const released = HSB_ALLOCATE(&body->memory, model->point_count, bool);
    body->states = HSB_ALLOCATE(&body->memory, model->part_count, part_state);
    body->solution = hsb_solution_allocate(model, &body->memory);
    body->previous = hsb_solution_allocate(model, &body->memory);
    HSB_TRY(hsb_arena_status(&body->memory));
    for (size_t p = 0; p < model->part_count; p++) {
        const model_part *const part = &model->parts[p];
        body->states[p].support = (part_support){.part = part, .released = released + part->first_point};
        body->states[p].pressures = HSB_ALLOCATE(&body->memory, part_cavity_count(part), double);
        hsb_support_update(&body->states[p].support);
    }
    HSB_TRY(body->method->create(body));
    hsb_arena_commit(&body->memory);
    HSB_TRY(hsb_workspace_create(body, capacity, shared_rows, &body->work));
    hsb_solution_rest(&body->previous);
    hssbem_body_reset(body);
    return HSSBEM_OK;
}

hssbem_status hsb_body_create(const hssbem_model *model, condition_capacity capacity, size_t shared_rows,
                              hssbem_body **body)
{
    arena memory = {0};
    hssbem_body *const made = HSB_ALLOCATE(&memory, 1, hssbem_body);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_body){.model = hssbem_model_share(model),
                          .method = hsb_model_method(&model->settings),
                          .references.handle = made,
                          .handle_memory = memory};
    const hssbem_status status = fill_body(made, capacity, shared_rows);
    if (status != HSSBEM_OK) {
        hssbem_body_destroy(made);
        return status;
    }
    *body = made;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_create(const hssbem_model *model, hssbem_body **body)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(body);
    const size_t rows = model->settings.method == HSSBEM_METHOD_GALERKIN ? model->node_count : 0;
    return hsb_body_create(model, (condition_capacity){.rows = rows}, 0, body);
}

void hssbem_body_destroy(hssbem_body *body)
{
    if (body != NULL && hsb_reference_remove(&body->references)) {
        hssbem_model_destroy(body->model);
        hsb_arena_free(&body->work.memory);
        hsb_arena_free(&body->release_memory);
        hsb_arena_free(&body->memory);
        hsb_arena_free(&body->handle_memory);
    }
}

hssbem_status hsb_body_join_scene(hssbem_body *body)
{
    HSB_TRY(hsb_require_galerkin(body->model, "a scene"));
    if (body->is_in_scene) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the body is in a scene already: remove it from that one first");
    }
    body->is_in_scene = true;
    hsb_reference_add(&body->references);
    return HSSBEM_OK;
}

void hsb_body_leave_scene(hssbem_body *body)
{
    body->is_in_scene = false;
    hssbem_body_destroy(body);
}

hssbem_status hsb_body_reserve(hssbem_body *body, condition_capacity capacity, size_t shared_rows)
{
    HSB_TRY(hsb_require_galerkin(body->model, "a row"));
    if (capacity.rows > MAX_ROWS || shared_rows > MAX_ROWS || capacity.more_terms > MAX_TERMS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "that is past the limit of %d rows, on %d nodes in all", MAX_ROWS,
                        MAX_TERMS);
    }
    const condition_capacity old = body->work.conditions.capacity;
    if (capacity.rows <= old.rows && capacity.more_terms <= old.more_terms &&
        shared_rows <= body->work.shared_capacity) {
        return HSSBEM_OK;
    }
    if (capacity.rows > old.rows && body->is_in_scene) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "a scene has made its room for this body: reserve rows before adding it");
    }
    return replace_workspace(
        body, (condition_capacity){size_max(capacity.rows, old.rows), size_max(capacity.more_terms, old.more_terms)},
        size_max(shared_rows, body->work.shared_capacity));
}

hssbem_status hsb_body_reserve_shared(hssbem_body *body, size_t count)
{
    return hsb_body_reserve(body, (condition_capacity){0}, count);
}

hssbem_status hssbem_body_reserve_rows(hssbem_body *body, size_t count)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(body);
    return hsb_body_reserve(body, (condition_capacity){.rows = count}, 0);
}

const hssbem_model *hssbem_body_model(const hssbem_body *body)
{
    return body != NULL ? body->model : NULL;
}

hssbem_status hssbem_body_set_user_data(hssbem_body *body, void *data)
{
    HSB_REQUIRE(body);
    body->user_data = data;
    return HSSBEM_OK;
}

hssbem_status hssbem_body_get_user_data(const hssbem_body *body, void **data)
{
    HSB_REQUIRE(body);
    HSB_REQUIRE(data);
    *data = body->user_data;
    return HSSBEM_OK;
}

void hssbem_body_clear(hssbem_body *body)
{
    if (body != NULL) {
        hsb_conditions_clear(&body->work.conditions);
        body->is_current = false;
    }
}

void hssbem_body_restart(hssbem_body *body)
{
    HSB_MASK_TRAPS;
    if (body == NULL) {
        return;
    }
    hsb_solution_rest(&body->solution);
    body->is_stepping = false;
    body->work.row_force_count = 0;
    hssbem_body_clear(body);
    hsb_rows_forget(&body->work.conditions.rows);
    hsb_body_restore_anchors(body);
    for (size_t p = 0; p < body->model->part_count; p++) {
        hsb_support_rest(&body->states[p].support);
    }
    body->method->forget(body);
}

void hssbem_body_reset(hssbem_body *body)
{
    HSB_MASK_TRAPS;
    if (body == NULL) {
        return;
    }
    hssbem_body_restart(body);
    hsb_default_settings(body->model, &body->settings);
    for (size_t p = 0; p < body->model->part_count; p++) {
        memset(body->states[p].pressures, 0, part_cavity_count(&body->model->parts[p]) * sizeof(double));
    }
}
