/* The referee sees what is wrong, or the trials would prove nothing. */
#include "support/support.h"
#include "trials/trial.h"

static hssbem_mesh *cube; /* It reaches from -1 to 1. */

static void create_cube(void)
{
    ASSERT_OK(hssbem_mesh_create_box((double[]){2, 2, 2}, (size_t[]){3, 3, 3}, &cube));
}

static void destroy_cube(void)
{
    hssbem_mesh_destroy(cube);
}

static double *cube_places(vector stretch, vector shift)
{
    double *const places = TEST_ARRAY(3 * hssbem_mesh_vertex_count(cube), double);
    for (size_t v = 0; v < hssbem_mesh_vertex_count(cube); v++) {
        const vector at = vector_at(hssbem_mesh_positions(cube), v);
        vector_put(places, v, plus(shift, 1, (vector){stretch.x * at.x, stretch.y * at.y, stretch.z * at.z}));
    }
    return places;
}

START_TEST(a_cube_has_its_volume_and_distances)
{
    const outline shape = outline_at_rest(cube);
    ck_assert_double_eq_tol(enclosed_volume(shape), 8, 1e-12);
    /* The segments are nearest to a face, an edge and a corner, and then pass through and lie within. */
    ck_assert_double_eq_tol(distance_to_segment(shape, (vector){0.1, 0.2, 3}, (vector){0.1, 0.2, 1.5}), 0.5, 1e-12);
    ck_assert_double_eq_tol(distance_to_segment(shape, (vector){3, 0.1, 0}, (vector){0, 0.1, 3}), sqrt(0.5), 1e-12);
    ck_assert_double_eq_tol(distance_to_segment(shape, (vector){2, 2, 2}, (vector){3, 4, 5}), sqrt(3), 1e-12);
    ck_assert_double_eq(distance_to_segment(shape, (vector){0.1, 0.2, 3}, (vector){0.1, 0.2, -3}), 0);
    ck_assert_double_eq(distance_to_segment(shape, (vector){0.1, 0.2, 0}, (vector){0.1, 0.2, 0.5}), 0);
}
END_TEST

START_TEST(solids_overlap_by_a_hair_by_their_edges_or_wholly)
{
    const outline shape = outline_at_rest(cube);
    const vector same = {1, 1, 1};
    ck_assert(!overlap(shape, (outline){cube, cube_places(same, (vector){2 + 1e-6, 0.1, 0.2})}));
    ck_assert(overlap(shape, (outline){cube, cube_places(same, (vector){2 - 1e-6, 0.1, 0.2})}));
    ck_assert(overlap(shape, (outline){cube, cube_places((vector){9, 0.1, 0.1}, (vector){0, 0.02, 0.05})}));
    ck_assert(overlap(shape, (outline){cube, cube_places(scaled(0.5, same), (vector){0})}));
    ck_assert(overlap(shape, (outline){cube, cube_places(scaled(2, same), (vector){0})}));
}
END_TEST

START_TEST(a_corner_pushed_through_the_far_side_crosses)
{
    double *const places = cube_places((vector){1, 1, 1}, (vector){0});
    ck_assert(!crosses_itself((outline){cube, places}));
    vector_put(places, 0, plus((vector){0.1, 0.2, 0.3}, -2, vector_at(places, 0)));
    ck_assert(crosses_itself((outline){cube, places}));
}
END_TEST

START_TEST(a_trial_ends_when_a_tool_that_does_not_collide_goes_in)
{
    specimens cast = {0};
    ASSERT_OK(open_specimens(&cast, cube));
    trial run = open_trial(&(trial_plan){.cast = &cast, .step_seconds = 0.01, .steps_per_verdict = 1});
    const hssbem_body *const flap = add_body(&run, cast.flap);
    add_tool(&run, (trial_tool){.axis = {0, 0, 0.1}, .radius = 0.002, .sent = {0, 0, 0.0055}}, 0);
    ASSERT_OK(hssbem_scene_set_tool_collides(run.scene, run.tools[0].tool, flap, 0));
    move_tools(&run, (vector){0, 0, -0.01}, 0.1);
    close_trial(&run);
    ck_assert_str_eq(run.fault, "a tool is in body 0");
    ck_assert_uint_eq(run.step_count, 3);
    close_specimens(&cast);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, create_cube, destroy_cube);
    tcase_add_test(tests, a_cube_has_its_volume_and_distances);
    tcase_add_test(tests, solids_overlap_by_a_hair_by_their_edges_or_wholly);
    tcase_add_test(tests, a_corner_pushed_through_the_far_side_crosses);
    tcase_add_test(tests, a_trial_ends_when_a_tool_that_does_not_collide_goes_in);
}
