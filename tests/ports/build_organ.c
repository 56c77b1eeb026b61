/* build_organ FILE: saves the model that replay runs, an ellipsoid with a lump and modes of vibration. */
#include "require.h"

int main(int argc, char **argv)
{
    hssbem_mesh *organ = NULL;
    hssbem_mesh *lump = NULL;
    hssbem_selection *anchors = NULL;
    hssbem_builder *builder = NULL;
    hssbem_model *model = NULL;
    REQUIRE(argc == 2);
    REQUIRE_OK(hssbem_mesh_create_ellipsoid((double[]){0.06, 0.04, 0.03}, 800, &organ));
    REQUIRE_OK(hssbem_mesh_create_ellipsoid((double[]){0.015, 0.012, 0.01}, 80, &lump));
    REQUIRE_OK(hssbem_selection_create(organ, &anchors));
    REQUIRE_OK(hssbem_selection_add_box(anchors, (double[]){-1, -1, -1}, (double[]){1, 1, -0.02}));
    REQUIRE_OK(hssbem_builder_create(organ, 5000, 0.45, &builder));
    REQUIRE_OK(hssbem_builder_fix(builder, hssbem_selection_count(anchors), hssbem_selection_vertices(anchors)));
    REQUIRE_OK(hssbem_builder_add_inclusion(builder, lump, 50000, 0.45, 0));
    REQUIRE_OK(hssbem_builder_set_density(builder, 1000));
    REQUIRE_OK(hssbem_builder_set_mode_count(builder, 8));
    REQUIRE_OK(hssbem_builder_set_refinement(builder, 0, 0));
    REQUIRE_OK(hssbem_builder_set_tolerance(builder, 1e-4));
    REQUIRE_OK(hssbem_model_build(builder, &model));
    REQUIRE_OK(hssbem_model_save(model, argv[1]));
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    hssbem_selection_destroy(anchors);
    hssbem_mesh_destroy(lump);
    hssbem_mesh_destroy(organ);
    return 0;
}
