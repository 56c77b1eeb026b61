/* What the tests of the collocation method share. */
#include "collocation/reference.h"

#include "collocation/assemble.h"
#include "mesh/solids.h"
#include "model/model.h"

hssbem_builder *collocation_builder(hssbem_mesh *mesh, organ_recipe recipe)
{
    hssbem_builder *const builder = make_builder(mesh, recipe);
    ASSERT_OK(hssbem_builder_set_method(builder, HSSBEM_METHOD_COLLOCATION));
    return builder;
}

organ collocation_organ(hssbem_mesh *mesh, organ_recipe recipe)
{
    return build_organ(collocation_builder(mesh, recipe));
}

matrix collocation_stiffness(const organ *o)
{
    arena scratch = {0};
    solid_set found;
    ASSERT_OK(hsb_find_solids(&o->model->mesh->surface, &scratch, &found));
    const size_t size = 3 * o->count;
    const double poisson = hssbem_model_poisson(o->model);
    const matrix stiffness = matrix_view(TEST_ARRAY(size * size, double), size, size);
    ASSERT_OK(hsb_collocation_operator(&found.solids[0].boundary, fmin(poisson, 0.4999), &(thread_pool){0},
                                       matrix_allocate(&scratch, size, size), stiffness));
    double *const factors = TEST_ARRAY(size, double);
    for (size_t row = 0; row < size; row++) {
        ck_assert_uint_eq(found.solids[0].mesh_triangles[row / 3], row / 3);
        factors[row] = hssbem_model_node_areas(o->model)[row / 3] * shear_modulus(ORGAN_YOUNG, poisson);
    }
    hsb_matrix_scale(factors, stiffness, NULL);
    hsb_arena_free(&scratch);
    return stiffness;
}

size_t iterations_of(const organ *o)
{
    size_t iterations;
    ASSERT_OK(hssbem_body_get_convergence(o->body, &iterations, NULL));
    return iterations;
}

double estimate_of(const organ *o)
{
    double error;
    ASSERT_OK(hssbem_body_get_convergence(o->body, NULL, &error));
    return error;
}

void assert_within_tolerance(const organ *o, const organ *expected, const node_load *loads, const char *name)
{
    const double tolerance = hssbem_model_tolerance(o->model);
    solve_loads(o, loads);
    const answer_error error = compare_answers(o, expected, loads);
    ck_assert_msg(error.displacement <= tolerance && error.patch_force <= tolerance && estimate_of(o) <= tolerance,
                  "%s at %g: displacement %g, force %g, estimate %g", name, tolerance, error.displacement,
                  error.patch_force, estimate_of(o));
}
