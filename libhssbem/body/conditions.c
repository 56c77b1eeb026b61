/* The lists of a body's conditions. */
#include "body/conditions.h"

#include <string.h>

#include "base/status.h"
#include "model/galerkin.h"

static size_t term_capacity(condition_capacity capacity)
{
    return 3 * capacity.rows + capacity.more_terms;
}

void hsb_conditions_copy_rows(const body_conditions *from, body_conditions *to)
{
    hsb_rows_copy(&from->rows, &to->rows);
    memcpy(to->numbered, from->numbered, (to->numbered_count = from->numbered_count) * sizeof(numbered_row));
    to->names_anchor = from->names_anchor;
    to->has_unilateral = from->has_unilateral;
    to->numbered_term_count = from->numbered_term_count;
    memcpy(to->embedded, from->embedded, (to->embedded_count = from->embedded_count) * sizeof(embedded_row));
    memcpy(to->matrices, from->matrices, (to->matrix_count = from->matrix_count) * sizeof(mat3));
    for (size_t i = 0; i < to->embedded_count; i++) {
        constraint_row *const row = &to->rows.rows[to->embedded[i].row];
        memcpy(to->case_offsets + i * to->case_count, from->case_offsets + i * from->case_count,
               size_min(from->case_count, to->case_count) * sizeof(vec3));
        row->matrices = to->matrices + (row->matrices - from->matrices);
    }
}

void hsb_conditions_copy(const hssbem_model *model, const body_conditions *from, body_conditions *to)
{
    hsb_conditions_copy_rows(from, to);
    memcpy(to->point_rows, from->point_rows, model->point_count * sizeof(uint32_t));
    memcpy(to->point_loads, from->point_loads, model->point_count * sizeof(uint32_t));
    memcpy(to->loads, from->loads, (to->load_count = from->load_count) * sizeof(nodal_load));
    memcpy(to->pressures, from->pressures, from->triangle_count * sizeof(double));
    to->has_pressures = from->has_pressures;
}

hssbem_status hsb_conditions_create(const hssbem_model *model, condition_capacity capacity, arena *owner,
                                    body_conditions *made)
{
    const size_t count = model->point_count;
    size_t case_count = 0;
    for (size_t p = 0; capacity.rows > 0 && p < model->part_count; p++) {
        case_count = size_max(case_count, model->parts[p].galerkin->cases.count);
    }
    *made = (body_conditions){.capacity = capacity,
                              .rows = hsb_rows_allocate(count + capacity.rows, count + term_capacity(capacity), owner),
                              .point_rows = HSB_ALLOCATE(owner, count, uint32_t),
                              .loads = HSB_ALLOCATE(owner, count, nodal_load),
                              .point_loads = HSB_ALLOCATE(owner, count, uint32_t),
                              .triangle_count = model->mesh->surface.triangle_count,
                              .pressures = HSB_ALLOCATE(owner, model->mesh->surface.triangle_count, double),
                              .numbered = HSB_ALLOCATE(owner, capacity.rows, numbered_row),
                              .embedded = HSB_ALLOCATE(owner, capacity.rows / 3, embedded_row),
                              .case_count = case_count,
                              .case_offsets = HSB_ALLOCATE(owner, capacity.rows / 3 * case_count, vec3),
                              .matrices = HSB_ALLOCATE(owner, term_capacity(capacity) / 3, mat3)};
    HSB_TRY(hsb_arena_status(owner));
    for (size_t point = 0; point < count; point++) {
        made->point_rows[point] = made->point_loads[point] = HSB_NONE;
    }
    return HSSBEM_OK;
}

void hsb_conditions_clear(body_conditions *conditions)
{
    for (size_t i = 0; i < conditions->rows.count; i++) {
        conditions->point_rows[conditions->rows.rows[i].terms->point] = HSB_NONE;
    }
    for (size_t i = 0; i < conditions->load_count; i++) {
        conditions->point_loads[conditions->loads[i].point] = HSB_NONE;
    }
    if (conditions->has_pressures) {
        memset(conditions->pressures, 0, conditions->triangle_count * sizeof(double));
    }
    hsb_rows_clear(&conditions->rows);
    conditions->load_count = conditions->numbered_count = conditions->numbered_term_count = 0;
    conditions->embedded_count = conditions->matrix_count = 0;
    conditions->has_unilateral = conditions->names_anchor = conditions->has_pressures = false;
}

hssbem_status hsb_conditions_check_capacity(const body_conditions *conditions, size_t rows, size_t terms,
                                            const char *cure)
{
    if (rows > conditions->capacity.rows - conditions->numbered_count ||
        terms > term_capacity(conditions->capacity) - conditions->numbered_term_count) {
        return HSB_FAIL(HSSBEM_ERROR_CAPACITY,
                        "there is no room for %zu more rows beside the %zu that are there: call %s ahead of the frame",
                        rows, conditions->numbered_count, cure);
    }
    return HSSBEM_OK;
}

constraint_row *hsb_conditions_add_numbered(body_conditions *conditions, uint32_t identity, uint32_t direction_count,
                                            const vec3 *directions, uint32_t term_count)
{
    const uint64_t key = (uint64_t)(conditions->numbered_count + 1) << 32 | identity;
    const uint32_t index = (uint32_t)conditions->rows.count;
    constraint_row *const row = hsb_rows_add(&conditions->rows, key, ROW_BILATERAL, direction_count, term_count);
    for (size_t k = 0; k < direction_count; k++) {
        row->directions[k] = directions[k];
        conditions->numbered[conditions->numbered_count++] = (numbered_row){index, directions[k]};
    }
    conditions->numbered_term_count += (size_t)direction_count * term_count;
    return row;
}
