/* Packs the touched block, and multiplies by it. */
#include "rivals/green/touched_block.h"

#include "base/sizes.h"
#include "rivals/green/native.h"

touched_block touched_block_create(const green_solver *slots, arena *owner)
{
    size_t *const starts = ALLOCATE(owner, slots->count + 1, size_t);
    for (size_t slot = 0; slot < slots->count; slot++) {
        starts[slot + 1] = starts[slot] + 3 * size_round_up(3 * slot + 3, FLOAT_LANES);
    }
    return (touched_block){.slots = slots,
                           .starts = starts,
                           .entries = ALLOCATE(owner, starts[slots->count], float),
                           .copy_rows = ALLOCATE(owner, 3 * slots->count, uint32_t),
                           .gathered = ALLOCATE(owner, 3 * (slots->padded_rows + FLOAT_LANES), float),
                           .row_sums = ALLOCATE(owner, slots->padded_rows + 1, float)};
}

/* That of the slot's first row; those of the other two follow, a vector apart. */
static inline float *entry_at(const touched_block *self, size_t slot, size_t column)
{
    return self->entries + self->starts[slot] + 3 * (column - column % FLOAT_LANES) + column % FLOAT_LANES;
}

static inline float *gathered_column(const touched_block *self, size_t axis)
{
    return self->gathered + axis * (self->slots->padded_rows + FLOAT_LANES);
}

static void plan_copies(touched_block *self)
{
    const uint32_t *const rows = self->slots->table_rows;
    self->copy_count = 0;
    for (uint32_t row = 0, start = 0; row < 3 * self->slots->count; row++) {
        if (row == 0 || row - start == FLOAT_LANES || rows[row] != rows[row - 1] + 1) {
            self->copy_rows[self->copy_count++] = start = row;
        }
    }
}

static void gather(touched_block *self, size_t slot, size_t row_count)
{
    const size_t stride = self->slots->table->stride;
    const size_t copy_count = self->copy_count;
    const uint32_t *const copy_rows = self->copy_rows;
    const uint32_t *const table_rows = self->slots->table_rows;
    const float *const from = green_columns(self->slots, self->slots->slot_places[slot]);
    float *const to[3] = {gathered_column(self, 0), gathered_column(self, 1), gathered_column(self, 2)};
    for (size_t copy = 0; copy < copy_count && copy_rows[copy] < row_count; copy++) {
        const size_t row = copy_rows[copy];
        const float *const source = from + table_rows[row];
        for (size_t axis = 0; axis < 3; axis++) {
            vfloat_store(vfloat_load(source + axis * stride), to[axis] + row);
        }
    }
}

static void pack_gathered(touched_block *self, size_t slot)
{
    const size_t end = 3 * slot + 3;
    for (size_t axis = 0; axis < 3; axis++) {
        float *const column = gathered_column(self, axis);
        for (size_t row = 3 * slot; row < end; row++) {
            column[row] /= 2;
        }
        vfloat_store((vfloat){0}, column + end);
    }
    const float *const from[3] = {gathered_column(self, 0), gathered_column(self, 1), gathered_column(self, 2)};
    float *to = entry_at(self, slot, 0);
    for (size_t row = 0; row < end; row += FLOAT_LANES) {
        for (size_t axis = 0; axis < 3; axis++, to += FLOAT_LANES) {
            vfloat_store(vfloat_load(from[axis] + row), to);
        }
    }
}

void touched_block_fill(touched_block *self)
{
    plan_copies(self);
    for (size_t slot = 0; slot < self->slots->count; slot++) {
        gather(self, slot, 3 * slot + 3);
        pack_gathered(self, slot);
    }
}

void touched_block_replace(touched_block *self, size_t count, const uint32_t *changed_slots)
{
    plan_copies(self);
    for (const uint32_t *slot = changed_slots; slot < changed_slots + count; slot++) {
        gather(self, *slot, 3 * self->slots->count);
        for (size_t later = *slot + 1; later < self->slots->count; later++) {
            for (size_t j = 0; j < 3; j++) {
                float *const to = entry_at(self, later, 3 * *slot + j);
                for (size_t axis = 0; axis < 3; axis++) {
                    to[axis * FLOAT_LANES] = gathered_column(self, j)[3 * later + axis];
                }
            }
        }
        pack_gathered(self, *slot);
    }
}

void touched_block_multiply(const touched_block *self, const float *x, float *y)
{
    const size_t count = self->slots->count;
    memset(y, 0, self->slots->padded_rows * sizeof *y);
    const float *entries = self->entries;
    for (size_t slot = 0; slot < count; slot++) {
        const float own[3] = {x[3 * slot], x[3 * slot + 1], x[3 * slot + 2]};
        vfloat sums[3] = {{0}};
        for (size_t column = 0; column < 3 * slot + 3; column += FLOAT_LANES) {
            const vfloat input = vfloat_load(x + column);
            vfloat output = vfloat_load(y + column);
            for (size_t axis = 0; axis < 3; axis++, entries += FLOAT_LANES) {
                const vfloat row = vfloat_load(entries);
                sums[axis] += row * input;
                output += row * own[axis];
            }
            vfloat_store(output, y + column);
        }
        const vfloat4 totals = vfloat_sum4(sums[0], sums[1], sums[2], sums[2]);
        memcpy(self->row_sums + 3 * slot, &totals, sizeof totals);
    }
    for (size_t row = 0; row < 3 * count; row++) {
        y[row] += self->row_sums[row];
    }
}
