/* For a few nodes: the inverse of the touched block, ArtDefo's capacitance matrix, updated as nodes come and go. */
#include "rivals/green/inverse.h"
#include "rivals/green/slots.h"

/* A change costs three passes over the inverse for each row, and a row of a new one two thirds of a pass. */
#define MOST_CHANGED_SHARE 0.25

typedef struct direct_solver {
    green_solver slots;
    inverse capacitance;
    double *input;
    double *output;
} direct_solver;

static void insert_slot(direct_solver *self, size_t slot, size_t row_count)
{
    const green_solver *const slots = &self->slots;
    for (size_t row = 3 * slot; row < 3 * slot + 3; row++) {
        const float *const column = slots->table->entries + slots->table_rows[row] * slots->table->stride;
        for (size_t i = 0; i < row_count; i++) {
            self->input[i] = (double)column[slots->table_rows[i]];
        }
        self->input[row] += slots->base.scene->spring_compliance;
        inverse_insert(&self->capacitance, row, self->input);
    }
}

static void solve(solver *base, const frame *now)
{
    direct_solver *const self = (direct_solver *)base;
    green_solver *const slots = &self->slots;
    const size_t row_count = 3 * slots->count;
    if (green_find_changes(slots, now, MOST_CHANGED_SHARE)) {
        for (size_t change = 0; change < slots->change_count; change++) {
            const size_t slot = slots->leaving_slots[change];
            for (size_t axis = 0; axis < 3; axis++) {
                inverse_remove(&self->capacitance, 3 * slot + axis);
            }
            green_make_change(slots, change);
            insert_slot(self, slot, row_count);
        }
    } else {
        inverse_clear(&self->capacitance);
        for (size_t slot = 0; slot < slots->count; slot++) {
            insert_slot(self, slot, 3 * slot + 3);
        }
    }
    green_read_targets(slots, now);
    for (size_t i = 0; i < row_count; i++) {
        self->input[i] = (double)slots->targets[i];
    }
    inverse_apply(&self->capacitance, self->input, self->output);
    for (size_t i = 0; i < row_count; i++) {
        slots->forces[i] = (float)self->output[i];
        slots->touched_displacements[i] = (float)(self->input[i] - base->scene->spring_compliance * self->output[i]);
    }
    green_spread(slots);
}

solver *green_direct_solver(const green_table *table, const script *scene)
{
    direct_solver *const self = (direct_solver *)green_solver_create(table, scene, sizeof *self);
    solver *const base = &self->slots.base;
    base->solve = solve;
    self->capacitance = inverse_create(3 * scene->touch.node_count, &base->memory);
    self->input = ALLOCATE(&base->memory, self->capacitance.stride, double);
    self->output = ALLOCATE(&base->memory, self->capacitance.stride, double);
    return base;
}
