/* A model's modes of vibration, which are numbered by rising frequency over all its parts. */
#ifndef HSB_MODEL_VIBRATION_H
#define HSB_MODEL_VIBRATION_H

#include "model/galerkin.h"

typedef struct mode_place {
    uint32_t part;
    uint32_t mode;
} mode_place;

static inline double angular_frequency(const hssbem_model *model, mode_place place, double young)
{
    const model_part *const part = &model->parts[place.part];
    const double shear = shear_modulus(young, model->settings.poisson);
    return sqrt(part->galerkin->facts[place.mode].square * shear / model->settings.density) / part->size;
}

/* Returns the displacement of a point of the mode's part, for an amount of 1. */
static inline vec3 mode_displacement(const galerkin_operator *data, size_t mode, size_t point)
{
    const float *const at = data->modes + mode_offset(data, mode, data->compliance.point_rows[point]);
    return unscale_displacement(&data->axes[point], (float[3]){at[0], at[MAX_MODES], at[2 * (size_t)MAX_MODES]});
}

/* Lists the modes of a model whose parts have their operators. Errors: MEMORY, CORRUPT. */
hssbem_status hsb_model_list_modes(hssbem_model *model);

/* Checks a caller's count of modes against the model. Errors: ARGUMENT, UNSUPPORTED. */
hssbem_status hsb_check_mode_count(const hssbem_model *model, size_t count);

#endif
