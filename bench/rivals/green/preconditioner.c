/* Keeps and applies the Green's function's preconditioner. */
#include "rivals/green/preconditioner.h"

#include "base/sizes.h"
#include "rivals/green/native.h"

/* With a mode for every six nodes, applying them costs about a quarter of a product with the touched block. Where
 * I + U' W is formed anew in each frame, fewer pay. */
enum { NODES_PER_KEPT_MODE = 6, NODES_PER_NEW_MODE = 18, MODE_STEP = 16 };

preconditioner preconditioner_create(const green_solver *slots, arena *owner)
{
    const reference *const exact = slots->table->exact;
    const size_t nodes_per_mode = slots->base.scene->touch.jumps ? NODES_PER_NEW_MODE : NODES_PER_KEPT_MODE;
    const size_t wanted = size_round_up(size_divide_up(slots->count, nodes_per_mode), MODE_STEP);
    const size_t count = size_min(wanted, REFERENCE_MODES);
    const preconditioner self = {.slots = slots,
                                 .mode_count = count,
                                 .stiffness = ALLOCATE(owner, 12 * exact->free_count, float),
                                 .modes = ALLOCATE(owner, 3 * exact->free_count * count, float),
                                 .stiff_modes = ALLOCATE(owner, 3 * exact->free_count * count, float),
                                 .work = ALLOCATE(owner, 2 * count, double),
                                 .gram = ALLOCATE(owner, count * count, double),
                                 .gram_inverse = inverse_create(count, owner)};
    for (size_t place = 0; place < exact->free_count; place++) {
        double stiffness[9];
        local_stiffness(exact, place, slots->base.scene->spring_compliance, stiffness);
        for (size_t i = 0; i < 9; i++) {
            self.stiffness[12 * place + 4 * (i / 3) + i % 3] = (float)stiffness[i];
        }
        for (size_t mode = 0; mode < size_min(count, exact->modes.columns); mode++) {
            const double *const shape = matrix_at(exact->modes, 3 * place, mode);
            for (size_t axis = 0; axis < 3; axis++) {
                const size_t index = (3 * place + axis) * count + mode;
                self.modes[index] = (float)shape[axis];
                self.stiff_modes[index] = (float)vec3_dot(vec3_load(&stiffness[3 * axis]), vec3_load(shape));
            }
        }
    }
    return self;
}

void preconditioner_clear(preconditioner *self)
{
    memset(self->gram, 0, self->mode_count * self->mode_count * sizeof *self->gram);
    for (size_t mode = 0; mode < self->mode_count; mode++) {
        self->gram[mode * self->mode_count + mode] = 1;
    }
}

void preconditioner_add(preconditioner *self, size_t place, double sign)
{
    const size_t count = self->mode_count;
    double modes[3 * REFERENCE_MODES];
    double stiff[3 * REFERENCE_MODES];
    for (size_t i = 0; i < 3 * count; i++) {
        modes[i] = sign * (double)self->modes[3 * place * count + i];
        stiff[i] = (double)self->stiff_modes[3 * place * count + i];
    }
    double *const gram = self->gram;
    for (size_t i = 0; i < count; i += DOUBLE_LANES) {
        const vdouble x = vdouble_load(modes + i);
        const vdouble y = vdouble_load(modes + count + i);
        const vdouble z = vdouble_load(modes + 2 * count + i);
        for (size_t j = i; j < count; j++) {
            double *const entry = gram + j * count + i;
            vdouble_store(vdouble_load(entry) + x * stiff[j] + y * stiff[count + j] + z * stiff[2 * count + j], entry);
        }
    }
}

void preconditioner_finish(preconditioner *self)
{
    inverse_clear(&self->gram_inverse);
    for (size_t mode = 0; mode < self->mode_count; mode++) {
        inverse_insert(&self->gram_inverse, mode, self->gram + mode * self->mode_count);
    }
}

/* weights = (I + U' W)^-1 W' residual */
static void find_mode_weights(const preconditioner *self, const float *residual, float *weights)
{
    const size_t count = self->mode_count;
    const green_solver *const slots = self->slots;
    for (size_t mode = 0; mode < count; mode += FLOAT_LANES) {
        vfloat sums[3] = {{0}};
        for (size_t slot = 0; slot < slots->count; slot++) {
            const float *const rows = self->stiff_modes + 3 * slots->slot_places[slot] * count + mode;
            for (size_t axis = 0; axis < 3; axis++) {
                sums[axis] += residual[3 * slot + axis] * vfloat_load(rows + axis * count);
            }
        }
        vfloat_store(sums[0] + sums[1] + sums[2], weights + mode);
    }
    double *const along = self->work;
    double *const solved = self->work + count;
    for (size_t mode = 0; mode < count; mode++) {
        along[mode] = (double)weights[mode];
    }
    inverse_apply(&self->gram_inverse, along, solved);
    for (size_t mode = 0; mode < count; mode++) {
        weights[mode] = (float)solved[mode];
    }
}

void preconditioner_apply(const preconditioner *self, const float *residual, float *result)
{
    const size_t count = self->mode_count;
    float weights[REFERENCE_MODES] = {0};
    find_mode_weights(self, residual, weights);
    for (size_t slot = 0; slot < self->slots->count; slot++) {
        const size_t place = self->slots->slot_places[slot];
        const float *const rows = self->stiff_modes + 3 * place * count;
        vfloat sums[3] = {{0}};
        for (size_t mode = 0; mode < count; mode += FLOAT_LANES) {
            for (size_t axis = 0; axis < 3; axis++) {
                sums[axis] += vfloat_load(weights + mode) * vfloat_load(rows + axis * count + mode);
            }
        }
        vfloat4 stiffness[3];
        memcpy(stiffness, self->stiffness + 12 * place, sizeof stiffness);
        const float *const own = residual + 3 * slot;
        const vfloat4 value = own[0] * stiffness[0] + own[1] * stiffness[1] + own[2] * stiffness[2] -
                              vfloat_sum4(sums[0], sums[1], sums[2], (vfloat){0});
        memcpy(result + 3 * slot, &value, sizeof value);
    }
}
