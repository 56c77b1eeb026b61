/* The life of a body, and its room. */
#include "body/body.h"

#include <string.h>

#include "base/status.h"

/* Each is thousands of times what a frame can solve. */
enum { MAX_ROWS = 10000000, MAX_TERMS = 100000000 };

static const body_method *const methods[METHOD_COUNT] = {
    [HSSBEM_METHOD_GALERKIN] = &hsb_galerkin_body,
    [HSSBEM_METHOD_COLLOCATION] = &hsb_collocation_body,
};

hssbem_status hsb_body_require_rows(const hssbem_body *body, const char *feature)
{
    if (!body->method->has_rows) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED, "%s is unsupported with collocation: use HSSBEM_METHOD_GALERKIN",
                        feature);
    }
    return HSSBEM_OK;
}

static row_list take_rows(size_t rows, size_t terms, arena *owner)
{
    return (row_list){.rows = HSB_ALLOCATE(owner, rows, row_condition), .terms = HSB_ALLOCATE(owner, terms, row_term)};
}

static hssbem_status fill_room(const hssbem_body *body, row_room *room)
{
    const hssbem_model *const model = body->model;
    const room_size size = room->size;
    const size_t terms = 3 * size.rows + size.more_terms;
    room->rows = take_rows(size.rows, terms, &room->memory);
    room->queried = take_rows(size.rows, 3 * size.rows, &room->memory);
    room->forces = HSB_ALLOCATE(&room->memory, size.rows, double);
    room->loaded = HSB_ALLOCATE(&room->memory, model->point_count + terms + 6 * size.links, uint32_t);
    room->parts = HSB_ALLOCATE(&room->memory, model->part_count, galerkin_room);
    HSB_TRY(hsb_arena_status(&room->memory));
    size_t most_rows = 0;
    for (size_t p = 0; body->method->has_rows && p < model->part_count; p++) {
        const row_allowance allowance = {size.rows + 3 * size.links, terms + 18 * size.links};
        room->parts[p] = hsb_galerkin_take_room(&model->parts[p], allowance, &room->memory);
        most_rows = size_max(most_rows, galerkin_row_bound(&model->parts[p], size.rows));
    }
    room->workspace =
        hsb_row_solver_allocate((row_capacity){.rows = most_rows, .sides = 1}, hsb_cpu_target(), &room->memory);
    HSB_TRY(hsb_arena_status(&room->memory));
    hsb_arena_commit(&room->memory);
    return HSSBEM_OK;
}

static void lend_room(const hssbem_body *body)
{
    for (size_t p = 0; body->method->has_rows && p < body->model->part_count; p++) {
        galerkin_solver *const s = body->solvers[p];
        s->room = body->room.parts[p];
        s->rows.origin_count = 0;
    }
}

static hssbem_status fill_body(hssbem_body *body)
{
    const hssbem_model *const model = body->model;
    point_condition *const points = HSB_ALLOCATE(&body->memory, model->point_count, point_condition);
    uint32_t *const slots = HSB_ALLOCATE(&body->memory, model->point_count, uint32_t);
    bool *const released = HSB_ALLOCATE(&body->memory, model->point_count, bool);
    body->conditions = HSB_ALLOCATE(&body->memory, model->part_count, part_conditions);
    body->solvers = HSB_ALLOCATE(&body->memory, model->part_count, void *);
    body->answer.displacements = HSB_ALLOCATE(&body->memory, model->point_count, vec3);
    body->answer.forces = HSB_ALLOCATE(&body->memory, model->point_count, vec3);
    body->answer.pinned = HSB_ALLOCATE(&body->memory, model->point_count, pinned_point);
    HSB_TRY(hsb_arena_status(&body->memory));
    for (size_t point = 0; point < model->point_count; point++) {
        slots[point] = HSB_NONE;
    }
    for (uint32_t p = 0; p < model->part_count; p++) {
        const model_part *const part = &model->parts[p];
        const size_t first = part->first_point;
        part_conditions *const conditions = &body->conditions[p];
        *conditions = (part_conditions){.part = p,
                                        .support = {.part = part, .released = released + first},
                                        .points = points + first,
                                        .slots = slots + first};
        hsb_support_update(&conditions->support);
        HSB_TRY(body->method->create(part, &conditions->support, &body->memory, &body->solvers[p]));
    }
    hsb_arena_commit(&body->memory);
    body->room.size.rows = body->method->has_rows ? model->node_count : 0;
    HSB_TRY(fill_room(body, &body->room));
    lend_room(body);
    hssbem_body_reset(body);
    return HSSBEM_OK;
}

hssbem_status hssbem_body_create(const hssbem_model *model, hssbem_body **body)
{
    HSB_REQUIRE(model);
    HSB_REQUIRE(body);
    arena memory = {0};
    hssbem_body *const made = HSB_ALLOCATE(&memory, 1, hssbem_body);
    HSB_TRY(hsb_arena_status(&memory));
    *made = (hssbem_body){.model = hsb_model_share(model),
                          .method = methods[model->settings.method],
                          .references.handle = made,
                          .memory = memory};
    const hssbem_status status = fill_body(made);
    if (status != HSSBEM_OK) {
        hssbem_body_destroy(made);
        return status;
    }
    *body = made;
    return HSSBEM_OK;
}

hssbem_body *hsb_body_share(hssbem_body *body)
{
    return hsb_reference_add(&body->references);
}

void hssbem_body_destroy(hssbem_body *body)
{
    if (body != NULL && hsb_reference_remove(&body->references)) {
        hssbem_model_destroy(body->model);
        hsb_arena_free(&body->room.memory);
        hsb_arena_free(&body->release_memory);
        hsb_arena_free(&body->memory);
    }
}

hssbem_status hsb_body_reserve(hssbem_body *body, room_size size)
{
    HSB_TRY(hsb_body_require_rows(body, "a row"));
    if (size.rows > MAX_ROWS || size.links > MAX_ROWS || size.more_terms > MAX_TERMS) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY, "that is past the limit of %d rows, on %d nodes in all", MAX_ROWS,
                        MAX_TERMS);
    }
    const row_room *const old = &body->room;
    if (size.rows <= old->size.rows && size.more_terms <= old->size.more_terms && size.links <= old->size.links) {
        return HSSBEM_OK;
    }
    if (size.rows > old->size.rows && old->size.links > 0 && body->references.others > 0) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "a scene has made its room for this body: reserve rows before adding it");
    }
    row_room larger = {.size = {size_max(size.rows, old->size.rows), size_max(size.more_terms, old->size.more_terms),
                                size_max(size.links, old->size.links)}};
    const hssbem_status status = fill_room(body, &larger);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&larger.memory);
        return status;
    }
    body->answer.loaded_count = SIZE_MAX;
    larger.rows = (row_list){
        old->rows.count, memcpy(larger.rows.rows, old->rows.rows, old->rows.count * sizeof(row_condition)),
        old->rows.term_count, memcpy(larger.rows.terms, old->rows.terms, old->rows.term_count * sizeof(row_term))};
    memcpy(larger.forces, old->forces, body->answer.row_count * sizeof(double));
    hsb_arena_free(&body->room.memory);
    body->room = larger;
    lend_room(body);
    return HSSBEM_OK;
}

hssbem_status hssbem_body_reserve_rows(hssbem_body *body, size_t count)
{
    HSB_REQUIRE(body);
    return hsb_body_reserve(body, (room_size){.rows = count});
}

const hssbem_model *hssbem_body_model(const hssbem_body *body)
{
    return body != NULL ? body->model : NULL;
}

void hssbem_body_clear(hssbem_body *body)
{
    if (body == NULL) {
        return;
    }
    for (size_t p = 0; p < body->model->part_count; p++) {
        part_conditions *const conditions = &body->conditions[p];
        for (size_t i = 0; i < conditions->count; i++) {
            conditions->slots[conditions->points[i].point] = HSB_NONE;
        }
        conditions->count = 0;
        conditions->largest_displacement = conditions->largest_force = 0;
    }
    body->room.rows.count = body->room.rows.term_count = 0;
    body->is_solved = false;
}

void hssbem_body_reset(hssbem_body *body)
{
    if (body == NULL) {
        return;
    }
    const size_t bytes = body->model->point_count * sizeof(vec3);
    body->answer = (body_answer){.displacements = memset(body->answer.displacements, 0, bytes),
                                 .forces = memset(body->answer.forces, 0, bytes),
                                 .has_displacements = true,
                                 .has_reactions = true,
                                 .pinned = body->answer.pinned};
    hssbem_body_clear(body);
    hsb_body_restore_anchors(body);
    hsb_default_settings(body->model, &body->settings);
    body->seconds = 0;
    body->iterations = 0;
    for (size_t p = 0; p < body->model->part_count; p++) {
        hsb_support_rest(&body->conditions[p].support);
        body->method->forget(body->solvers[p]);
    }
}
