/* For many nodes: preconditioned CG on the packed touched block. It starts from the best multiple of the last frame's
 * forces, whose displacements are known without a product. */
#include "rivals/green/native.h"
#include "rivals/green/preconditioner.h"
#include "rivals/green/touched_block.h"

/* Past this, packing anew is faster than scattered changes, and the last forces are no help. */
#define MOST_CHANGED_SHARE 0.15
enum { MAX_ITERATIONS = 100 };

typedef struct iterative_solver {
    green_solver slots;
    touched_block block;
    preconditioner softening;
    float stop;
    float *residual;
    float *preconditioned;
    float *direction;
    float *image;
} iterative_solver;

static float dot(size_t padded_count, const float *a, const float *b)
{
    vfloat sum = {0};
    for (size_t i = 0; i < padded_count; i += FLOAT_LANES) {
        sum += vfloat_load(a + i) * vfloat_load(b + i);
    }
    return vfloat_sum(sum);
}

/* y = a x + b y */
static void combine(size_t padded_count, float a, const float *x, float b, float *y)
{
    for (size_t i = 0; i < padded_count; i += FLOAT_LANES) {
        vfloat_store(a * vfloat_load(x + i) + b * vfloat_load(y + i), y + i);
    }
}

static void start_anew(iterative_solver *self)
{
    green_solver *const slots = &self->slots;
    touched_block_fill(&self->block);
    slots->base.bytes_read += touched_block_bytes(&self->block);
    preconditioner_clear(&self->softening);
    for (size_t slot = 0; slot < slots->count; slot++) {
        preconditioner_add(&self->softening, slots->slot_places[slot], 1);
    }
    preconditioner_finish(&self->softening);
    memset(slots->forces, 0, slots->padded_rows * sizeof(float));
    memset(slots->touched_displacements, 0, slots->padded_rows * sizeof(float));
}

/* The nodes that leave take their forces with them; those that arrive have none. */
static void carry_over(iterative_solver *self)
{
    green_solver *const slots = &self->slots;
    const size_t stride = slots->table->stride;
    for (size_t change = 0; change < slots->change_count; change++) {
        const size_t slot = slots->leaving_slots[change];
        const size_t place = slots->slot_places[slot];
        const float *const columns = green_columns(slots, place);
        const float force[3] = {slots->forces[3 * slot], slots->forces[3 * slot + 1], slots->forces[3 * slot + 2]};
        for (size_t row = 0; row < stride; row += FLOAT_LANES) {
            vfloat sum = vfloat_load(slots->displacements + row);
            for (size_t axis = 0; axis < 3; axis++) {
                sum -= force[axis] * vfloat_load(columns + axis * stride + row);
            }
            vfloat_store(sum, slots->displacements + row);
        }
        memset(slots->forces + 3 * slot, 0, sizeof force);
        preconditioner_add(&self->softening, place, -1);
        preconditioner_add(&self->softening, slots->arriving_places[change], 1);
        green_make_change(slots, change);
    }
    if (slots->change_count > 0) {
        touched_block_replace(&self->block, slots->change_count, slots->leaving_slots);
        preconditioner_finish(&self->softening);
        for (size_t row = 0; row < 3 * slots->count; row++) {
            slots->touched_displacements[row] = slots->displacements[slots->table_rows[row]];
        }
    }
}

static void iterate(iterative_solver *self)
{
    green_solver *const slots = &self->slots;
    const size_t n = slots->padded_rows;
    const float springs = (float)slots->base.scene->spring_compliance;
    float *const forces = slots->forces;
    float *const reached = slots->touched_displacements;

    const float work = dot(n, forces, reached) + springs * dot(n, forces, forces);
    const float scale = work > 0 ? dot(n, forces, slots->targets) / work : 0;
    for (size_t i = 0; i < n; i++) {
        forces[i] *= scale;
        reached[i] *= scale;
        self->residual[i] = slots->targets[i] - reached[i] - springs * forces[i];
    }
    float energy = 0;
    for (slots->base.iterations = 0; slots->base.iterations < MAX_ITERATIONS; slots->base.iterations++) {
        preconditioner_apply(&self->softening, self->residual, self->preconditioned);
        const float last_energy = energy;
        energy = dot(n, self->residual, self->preconditioned);
        if (energy <= self->stop * self->stop * dot(n, forces, slots->targets)) {
            break;
        }
        combine(n, 1, self->preconditioned, last_energy > 0 ? energy / last_energy : 0, self->direction);
        touched_block_multiply(&self->block, self->direction, self->image);
        slots->base.bytes_read += touched_block_bytes(&self->block);
        const float length =
            energy / (dot(n, self->direction, self->image) + springs * dot(n, self->direction, self->direction));
        combine(n, length, self->direction, 1, forces);
        combine(n, length, self->image, 1, reached);
        combine(n, springs, self->direction, 1, self->image);
        combine(n, -length, self->image, 1, self->residual);
    }
}

static void solve(solver *base, const frame *now)
{
    iterative_solver *const self = (iterative_solver *)base;
    if (green_find_changes(&self->slots, now, MOST_CHANGED_SHARE)) {
        carry_over(self);
    } else {
        start_anew(self);
    }
    green_read_targets(&self->slots, now);
    iterate(self);
    green_spread(&self->slots);
}

solver *green_iterative_solver(const green_table *table, const script *scene, double stop)
{
    iterative_solver *const self = (iterative_solver *)green_solver_create(table, scene, sizeof *self);
    solver *const base = &self->slots.base;
    const size_t length = self->slots.padded_rows + 1;
    base->solve = solve;
    self->block = touched_block_create(&self->slots, &base->memory);
    self->softening = preconditioner_create(&self->slots, &base->memory);
    self->stop = (float)stop;
    self->residual = ALLOCATE(&base->memory, length, float);
    self->preconditioned = ALLOCATE(&base->memory, length, float);
    self->direction = ALLOCATE(&base->memory, length, float);
    self->image = ALLOCATE(&base->memory, length, float);
    return base;
}
