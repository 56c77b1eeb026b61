/* The public call that sets refinement. */
#include "base/status.h"
#include "base/system/traps.h"
#include "hssbem/refinement.h"
#include "precompute/builder.h"

hssbem_status hssbem_builder_set_refinement(hssbem_builder *builder, double error, size_t most_triangles)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(builder);
    model_settings settings = builder->settings;
    settings.error_goal = error;
    settings.most_triangles = most_triangles > 0 ? most_triangles : DEFAULT_MAX_TRIANGLES;
    return hsb_builder_change(builder, &settings);
}

hssbem_status hssbem_builder_get_refinement(const hssbem_builder *builder, double *error, size_t *most_triangles)
{
    HSB_REQUIRE(builder);
    if (error != NULL) {
        *error = builder->settings.error_goal;
    }
    if (most_triangles != NULL) {
        *most_triangles = (size_t)builder->settings.most_triangles;
    }
    return HSSBEM_OK;
}
