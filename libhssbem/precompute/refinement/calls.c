/* The public calls that set refinement, and tell what came of it. */
#include "base/status.h"
#include "hssbem/refinement.h"
#include "precompute/builder.h"

hssbem_status hssbem_builder_set_refinement(hssbem_builder *builder, double error, size_t most_triangles)
{
    HSB_REQUIRE(builder);
    model_settings settings = builder->settings;
    settings.error_goal = error;
    settings.most_triangles = most_triangles > 0 ? most_triangles : DEFAULT_MOST_TRIANGLES;
    return hsb_builder_change(builder, &settings);
}

double hssbem_model_error_estimate(const hssbem_model *model)
{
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
