/* Measuring prepared meshes. */
#include "prepare/verdict.h"

#include <string.h>

#include "mesh/solids.h"

double signed_volume(const surface *shape)
{
    vec3 centre = {0, 0, 0};
    for (size_t t = 0; t < shape->triangle_count; t++) {
        centre = vec3_add_scaled(centre, 1 / (double)shape->triangle_count, surface_centroid(shape, t));
    }
    double volume = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        volume += vec3_dot(surface_area_normal(shape, t), vec3_sub(surface_centroid(shape, t), centre)) / 3;
    }
    return volume;
}

static double smallest_angle(const surface *shape)
{
    double cosine = -1;
    for (size_t i = 0; i < 3 * shape->triangle_count; i++) {
        const vec3 corner = surface_corner(shape, i / 3, i % 3);
        cosine = fmax(cosine, vec3_dot(vec3_unit(vec3_sub(surface_corner(shape, i / 3, (i + 1) % 3), corner)),
                                       vec3_unit(vec3_sub(surface_corner(shape, i / 3, (i + 2) % 3), corner))));
    }
    return acos(cosine) * 180 / HSB_PI;
}

verdict prepare_mesh(const hssbem_mesh *input, size_t triangle_count)
{
    verdict result = {0};
    ASSERT_OK(hssbem_mesh_prepare(input, triangle_count, &result.mesh, &result.account));
    result.shape = result.mesh->surface;
    result.euler_number = (long)result.shape.vertex_count - (long)result.shape.triangle_count / 2;
    result.volume = signed_volume(&result.shape);
    result.smallest_angle = smallest_angle(&result.shape);
    ck_assert_double_eq_tol(hssbem_preparation_smallest_angle(result.account), result.smallest_angle, 1e-3);

    arena memory = {0};
    solid_set found = {0};
    ASSERT_OK(hsb_find_solids(&result.shape, &memory, &found));
    result.solid_count = found.count;
    double material = 0;
    for (size_t s = 0; s < found.count; s++) {
        material += signed_volume(&found.solids[s].boundary);
    }
    ck_assert_double_eq_tol(result.volume / material, 1, 1e-6);
    hsb_arena_free(&memory);
    return result;
}

verdict prepare_sketch(const sketch *input, size_t triangle_count)
{
    hssbem_mesh *const mesh = sketch_mesh(input);
    const verdict result = prepare_mesh(mesh, triangle_count);
    hssbem_mesh_destroy(mesh);
    return result;
}

void verdict_free(verdict *result)
{
    hssbem_mesh_destroy(result->mesh);
    hssbem_preparation_destroy(result->account);
}

void assert_promises(const verdict *result, size_t triangle_count, double volume)
{
    ck_assert_double_eq_tol((double)result->shape.triangle_count / (double)triangle_count, 1, 0.15);
    ck_assert_double_ge(result->smallest_angle, 15);
    ck_assert_double_eq_tol(result->volume / volume, 1, 0.02);
}

size_t repairs(const verdict *result, hssbem_repair repair)
{
    return hssbem_preparation_repair_count(result->account, repair);
}

void assert_no_warning(const verdict *result)
{
    ck_assert_str_eq(hssbem_preparation_warnings(result->account), "");
}

void assert_only_warning(const verdict *result, const char *words)
{
    assert_warning(result, words);
    ck_assert_str_eq(strchr(hssbem_preparation_warnings(result->account), '\n'), "\n");
}

void assert_warning(const verdict *result, const char *words)
{
    const char *const warnings = hssbem_preparation_warnings(result->account);
    ck_assert_msg(strstr(warnings, words) != NULL, "\"%s\" is not among the warnings: %s", words, warnings);
}
