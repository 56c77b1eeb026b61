/* What a model tells of its refinement. */
#include "hssbem/refinement.h"

#include <math.h>

#include "base/system/traps.h"
#include "model/model.h"

double hssbem_model_error_estimate(const hssbem_model *model)
{
    HSB_MASK_TRAPS;
    double worst = (double)NAN;
    for (size_t p = 0; model != NULL && p < model->part_count; p++) {
        worst = fmax(worst, model->parts[p].error_estimate);
    }
    return worst;
}

size_t hssbem_model_solved_triangle_count(const hssbem_model *model)
{
    size_t count = 0;
    for (size_t p = 0; model != NULL && p < model->part_count; p++) {
        count += model->parts[p].solved_triangle_count;
    }
    return count;
}
