/* Deflating uniform pressure from a product. */
#include "compliance/confined.h"

#include <string.h>

#include "base/array_kernels.h"

typedef struct confined_compliance {
    compliance_operator base;
    compliance_operator *inner;
    const array_kernels *array;
    size_t size;
    const float *pressure;
    const float *response;
    float *deflated;
} confined_compliance;

static void plan(compliance_operator *base, const leaf_set *sources, const leaf_set *targets, compliance_output output)
{
    (void)sources;
    (void)targets;
    compliance_plan(((confined_compliance *)base)->inner, NULL, NULL, output);
}

static void apply(const compliance_operator *base, const float *x, float *y)
{
    const confined_compliance *const self = (const confined_compliance *)base;
    const array_kernels *const array = self->array;
    const float amount = array->dot(self->size, self->pressure, x);
    memcpy(self->deflated, x, self->size * sizeof(float));
    array->combine(self->size, -amount, self->pressure, 1, self->deflated);
    compliance_apply(self->inner, self->deflated, y);
    array->combine(self->size, amount, self->response, 1, y);
    const float excess = array->dot(self->size, self->pressure, y) - array->dot(self->size, self->response, x);
    array->combine(self->size, -excess, self->pressure, 1, y);
}

compliance_operator *hsb_confined_compliance(compliance_operator *packed, size_t padded_rows, const float *pressure,
                                             const float *response, arena *owner)
{
    confined_compliance *const made = HSB_ALLOCATE(owner, 1, confined_compliance);
    if (made != NULL) {
        *made = (confined_compliance){.base = {plan, apply},
                                      .inner = packed,
                                      .array = HSB_FOR_TARGET(hsb_array_kernels, hsb_cpu_target()),
                                      .size = padded_rows,
                                      .pressure = pressure,
                                      .response = response,
                                      .deflated = HSB_ALLOCATE(owner, padded_rows, float)};
    }
    return (compliance_operator *)made;
}
