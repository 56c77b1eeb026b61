/* Probes, fields and points for tests. */
#include "field/probing.h"

#include "base/box.h"
#include "base/random.h"
#include "field/location.h"

readings probe_organ(const organ *o, size_t count, const vec3 *points)
{
    const readings read = {TEST_ARRAY(count, vec3), TEST_ARRAY(count, tensor), TEST_ARRAY(count, tensor),
                           TEST_ARRAY(count, uint8_t)};
    hssbem_probe *probe;
    hssbem_body *snapshot;
    ASSERT_OK(hssbem_body_create(o->model, &snapshot));
    ASSERT_OK(hssbem_body_copy_answer(o->body, snapshot));
    ASSERT_OK(hssbem_probe_create(o->model, count, (const double *)points, &probe));
    ASSERT_OK(hssbem_probe_get_displacements(probe, snapshot, count, (double *)read.displacements));
    ASSERT_OK(hssbem_probe_get_stresses(probe, snapshot, count, (double *)read.stresses));
    ASSERT_OK(hssbem_probe_get_strains(probe, snapshot, count, (double *)read.strains));
    ASSERT_OK(hssbem_probe_get_inside(probe, count, read.is_inside));
    hssbem_probe_destroy(probe);
    hssbem_body_destroy(snapshot);
    return read;
}

void impose(const organ *o, vec3 (*displacement)(vec3 position))
{
    for (uint32_t node = 0; node < o->count; node++) {
        const vec3 target = displacement(o->positions[node]);
        ASSERT_OK(hssbem_body_set_displacements(o->body, 1, &node, (const double *)&target));
    }
    solve_organ(o);
}

const tensor uniform_strain = {{1e-3, -2e-3, 1.5e-3, 7e-4, -4e-4, 9e-4}};

vec3 linear_motion(vec3 position)
{
    const vec3 rigid = vec3_add((vec3){0.3, -0.2, 0.1}, vec3_cross((vec3){0.02, 0.05, -0.04}, position));
    return vec3_add(rigid, tensor_times(&uniform_strain, position));
}

tensor uniform_stress(double poisson)
{
    const double swelling = uniform_strain.at[0] + uniform_strain.at[1] + uniform_strain.at[2];
    const double mean = poisson / (1 - 2 * poisson) * swelling;
    tensor stress = {{0}};
    tensor_add_scaled(&stress, ORGAN_YOUNG / (1 + poisson), uniform_strain);
    tensor_add_scaled(&stress, ORGAN_YOUNG / (1 + poisson), (tensor){{mean, mean, mean}});
    return stress;
}

vec3 *points_inside(const hssbem_model *model, size_t count)
{
    arena memory = {0};
    media all;
    ASSERT_OK(hsb_media_create(model, &memory, &memory, &all));
    const box bounds = box_of_points(model->node_count, model->node_positions);
    const vec3 half = vec3_scale(0.5, box_size(bounds));
    vec3 *const points = TEST_ARRAY(count, vec3);
    uint64_t seed = 1;
    for (size_t i = 0; i < count;) {
        points[i] = box_centre(bounds);
        points[i].x += half.x * random_signed(&seed);
        points[i].y += half.y * random_signed(&seed);
        points[i].z += half.z * random_signed(&seed);
        location found;
        i += hsb_locate(&all, points[i], &found) == HSSBEM_OK && found.is_inside;
    }
    hsb_arena_free(&memory);
    return points;
}

static double worse(double worst, double error)
{
    return error > worst || isnan(error) ? error : worst;
}

double worst_distance(size_t count, const vec3 *actual, const vec3 *expected)
{
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        worst = worse(worst, vec3_distance(actual[i], expected[i]));
    }
    return worst;
}

double worst_tensor_error(size_t count, const tensor *actual, tensor expected)
{
    double worst = 0;
    for (size_t i = 0; i < count; i++) {
        worst = worse(worst, relative_error(TENSOR_SIZE, actual[i].at, expected.at));
    }
    return worst;
}
