/* Closest points on a deformed surface. */
#include "base/box.h"
#include "field/probing.h"
#include "mesh/drafts.h"

static const vec3 centre = {3, 0, 0};
static const vec3 half_size = {0.6, 0.45, 0.55};

static vec3 stretch_and_move(vec3 p)
{
    return (vec3){centre.x + 0.2 * p.x, -0.1 * p.y, 0.1 * p.z};
}

START_TEST(closest_points_are_those_of_the_stretched_box_whichever_way_it_is_wound)
{
    const draft shape = draft_box((vec3){-0.5, -0.5, -0.5}, (vec3){0.5, 0.5, 0.5}, 3);
    for (size_t t = 0; t < shape.triangle_count; t += 2) {
        shape.triangles[t] = triangle_turned(shape.triangles[t]);
    }
    organ o = make_organ(draft_mesh(shape), (organ_recipe){0.3, NO_ANCHORS, 0, NULL});
    impose(&o, stretch_and_move);
    hssbem_locator *locator;
    ASSERT_OK(hssbem_locator_create(o.model, &locator));
    ASSERT_OK(hssbem_locator_update(locator, o.body));
    enum { COUNT = 200 };
    vec3 points[COUNT];
    uint64_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        points[i] = vec3_add(centre, random_point(&seed));
    }
    uint32_t triangles[COUNT];
    double weights[COUNT][3];
    vec3 positions[COUNT];
    vec3 normals[COUNT];
    double distances[COUNT];
    ASSERT_OK(hssbem_locator_get_closest_points(locator, COUNT, (double *)points, HUGE_VAL, triangles,
                                                (double *)weights, (double *)positions, (double *)normals, distances));
    const box moved = {vec3_sub(centre, half_size), vec3_add(centre, half_size)};
    for (size_t i = 0; i < COUNT; i++) {
        const double depth = -vec3_largest(vec3_max(vec3_sub(moved.low, points[i]), vec3_sub(points[i], moved.high)));
        ck_assert_double_eq_tol(distances[i], depth > 0 ? depth : sqrt(box_squared_distance(moved, points[i])), 1e-12);
        ck_assert_double_eq_tol(vec3_distance(points[i], positions[i]), distances[i], 1e-12);
        vec3 mean = {0, 0, 0};
        for (size_t k = 0; k < 3; k++) {
            const uint32_t node = shape.triangles[triangles[i]].corners[k];
            mean = vec3_add_scaled(mean, weights[i][k], vec3_add(o.positions[node], o.displacements[node]));
        }
        ck_assert_double_lt(vec3_distance(mean, positions[i]), 1e-12);
        ck_assert_double_eq_tol(vec3_dot(normals[i], vec3_sub(positions[i], centre)),
                                fabs(vec3_dot(normals[i], half_size)), 1e-12);
    }
    ASSERT_OK(
        hssbem_locator_get_closest_points(locator, COUNT, (double *)points, 0.2, triangles, NULL, NULL, NULL, NULL));
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert((triangles[i] == HSSBEM_NO_TRIANGLE) == (distances[i] > 0.2));
    }
    destroy_organ(&o);
    hssbem_locator_destroy(locator);
}
END_TEST

static hssbem_status try_locator(void *context)
{
    hssbem_locator *locator = NULL;
    const hssbem_status status = hssbem_locator_create(context, &locator);
    hssbem_locator_destroy(locator);
    return status;
}

START_TEST(bad_input_is_refused)
{
    const organ_recipe recipe = {0.3, NO_ANCHORS, 0, NULL};
    organ o = make_organ(box_mesh((vec3){1, 1, 1}, 1, 1, 1), recipe);
    organ other = make_organ(box_mesh((vec3){1, 1, 1}, 1, 1, 1), recipe);
    fail_each_allocation(try_locator, o.model);
    hssbem_locator *locator;
    double point[3] = {0};
    ASSERT_OK(hssbem_locator_create(o.model, &locator));
    ASSERT_FAILS(hssbem_locator_update(locator, other.body), HSSBEM_ERROR_ARGUMENT, "another model");
    ASSERT_FAILS(hssbem_locator_get_closest_points(locator, 1, point, -1, NULL, NULL, NULL, NULL, NULL),
                 HSSBEM_ERROR_ARGUMENT, "reach");
    point[2] = HUGE_VAL;
    ASSERT_FAILS(hssbem_locator_get_closest_points(locator, 1, point, 1, NULL, NULL, NULL, NULL, NULL),
                 HSSBEM_ERROR_ARGUMENT, "point 0");
    hssbem_locator_destroy(locator);
    destroy_organ(&o);
    destroy_organ(&other);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, closest_points_are_those_of_the_stretched_box_whichever_way_it_is_wound);
    tcase_add_test(tests, bad_input_is_refused);
}
