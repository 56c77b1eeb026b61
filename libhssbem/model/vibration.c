/* What a model tells of its modes of vibration. */
#include "model/vibration.h"

#include "base/status.h"
#include "base/system/traps.h"
#include "hssbem/vibration.h"

hssbem_status hsb_model_list_modes(hssbem_model *model)
{
    if (model->settings.mode_count == 0 || model->settings.method != HSSBEM_METHOD_GALERKIN) {
        return HSSBEM_OK;
    }
    size_t count = 0;
    for (size_t p = 0; p < model->part_count; p++) {
        count += model->parts[p].galerkin->vibrating_count;
    }
    mode_place *const places = HSB_ALLOCATE(&model->memory, count, mode_place);
    uint32_t *const taken = HSB_ALLOCATE(&model->memory, model->part_count, uint32_t);
    HSB_TRY(hsb_arena_status(&model->memory));
    for (size_t k = 0; k < count; k++) {
        double lowest = HUGE_VAL;
        for (uint32_t p = 0; p < model->part_count; p++) {
            const mode_place next = {p, taken[p]};
            if (next.mode < model->parts[p].galerkin->vibrating_count && angular_frequency(model, next, 1) < lowest) {
                lowest = angular_frequency(model, next, 1);
                places[k] = next;
            }
        }
        if (!(lowest > 0 && lowest < HUGE_VAL)) {
            return HSB_FAIL(HSSBEM_ERROR_CORRUPT, "the saved model is damaged: a frequency is not valid");
        }
        taken[places[k].part]++;
    }
    model->mode_count = count;
    model->modes = places;
    return HSSBEM_OK;
}

hssbem_status hsb_check_mode_count(const hssbem_model *model, size_t count)
{
    if (count > model->mode_count && model->settings.method != HSSBEM_METHOD_GALERKIN) {
        return HSB_FAIL(HSSBEM_ERROR_UNSUPPORTED,
                        "vibration is unsupported with collocation: use HSSBEM_METHOD_GALERKIN");
    }
    if (count > model->mode_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT,
                        "the model has %zu modes, and this needs %zu: build it with hssbem_builder_set_mode_count",
                        model->mode_count, count);
    }
    return HSSBEM_OK;
}

size_t hssbem_model_mode_count(const hssbem_model *model)
{
    return model != NULL ? model->mode_count : 0;
}

hssbem_status hssbem_model_get_frequencies(const hssbem_model *model, size_t count, double *hertz)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_TRY(hsb_check_mode_count(model, count));
    for (size_t k = 0; k < count; k++) {
        HSB_REQUIRE(hertz);
        hertz[k] = angular_frequency(model, model->modes[k], model->settings.young) / (2 * HSB_PI);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_model_get_mode_shape(const hssbem_model *model, size_t mode, size_t node_count, double *xyz)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(model);
    HSB_REQUIRE(xyz);
    HSB_TRY(hsb_check_mode_count(model, size_max(mode, mode + 1)));
    HSB_TRY(hsb_check_node_count(model, node_count));
    const mode_place place = model->modes[mode];
    const model_part *const part = &model->parts[place.part];
    const galerkin_operator *const data = part->galerkin;
    for (size_t node = 0; node < node_count; node++) {
        const uint32_t point = model->node_points[node];
        const vec3 moved = point != HSB_NONE && model->point_parts[point] == place.part
                               ? mode_displacement(data, place.mode, point - part->first_point)
                               : (vec3){0, 0, 0};
        vec3_store(vec3_scale(1 / data->facts[place.mode].reach, moved), xyz + 3 * node);
    }
    return HSSBEM_OK;
}
