/* Seating one mesh on another, judged by closed forms and by trying all pairs of triangles. */
#include "base/pose.h"
#include "base/random.h"
#include "mesh/drafts.h"
#include "mesh/queries.h"

static const vec3 DOWN = {0, 0, -1};
static const double GAP = 0.02;

typedef struct request {
    draft mesh;
    draft bed;
    vec3 direction;
    double gap;
    double max_slide;
    double max_turn;
} request;

static hssbem_status try_seat(request asked, pose *found, double matrix[12])
{
    hssbem_mesh *const mesh = draft_mesh(asked.mesh);
    hssbem_mesh *const bed = draft_mesh(asked.bed);
    double direction[3];
    double position[3];
    double q[4];
    vec3_store(asked.direction, direction);
    const hssbem_status status =
        hssbem_mesh_seat(mesh, bed, direction, asked.gap, asked.max_slide, asked.max_turn, position, q, matrix);
    *found = status == HSSBEM_OK ? (pose){vec3_load(position), {q[0], vec3_load(q + 1)}} : pose_identity();
    hssbem_mesh_destroy(bed);
    hssbem_mesh_destroy(mesh);
    return status;
}

static draft posed(draft of, pose at)
{
    const draft copy = draft_copy(draft_surface(of));
    for (size_t v = 0; v < copy.vertex_count; v++) {
        copy.vertices[v] = pose_apply(&at, copy.vertices[v]);
    }
    return copy;
}

static double distance_to(const surface *shape, size_t t, vec3 point)
{
    double weights[3];
    return vec3_distance(point, hsb_closest_on_triangle(point, surface_corner(shape, t, 0), surface_corner(shape, t, 1),
                                                        surface_corner(shape, t, 2), weights));
}

/* The distance from a triangle is convex along an edge, so a ternary search finds its least value. That is 0 if the
 * edge passes through. Edges that are farther than `within` are left out. */
static double least_from_edges(draft edges, draft faces, double within)
{
    const surface a = draft_surface(edges);
    const surface b = draft_surface(faces);
    double least = within;
    for (size_t e = 0; e < 3 * a.triangle_count; e++) {
        const vec3 start = surface_corner(&a, e / 3, e % 3);
        const vec3 along = vec3_sub(surface_corner(&a, e / 3, (e + 1) % 3), start);
        const box bounds = box_widen(box_include((box){start, start}, vec3_add(start, along)), within);
        for (size_t t = 0; t < b.triangle_count; t++) {
            double ends[2] = {0, 1};
            const bool is_near = box_overlap(bounds, surface_triangle_box(&b, t));
            for (size_t k = 0; k < 45 && is_near; k++) {
                const double thirds[2] = {(2 * ends[0] + ends[1]) / 3, (ends[0] + 2 * ends[1]) / 3};
                const double first = distance_to(&b, t, vec3_add_scaled(start, thirds[0], along));
                const double second = distance_to(&b, t, vec3_add_scaled(start, thirds[1], along));
                ends[first < second] = thirds[first < second];
                least = fmin(least, fmin(first, second));
            }
        }
    }
    return least;
}

static double least_distance(draft a, draft b, double within)
{
    return fmin(least_from_edges(a, b, within), least_from_edges(b, a, within));
}

/* Seats the mesh, and checks the gap and the matrix. */
static pose seat(request asked)
{
    pose found;
    double matrix[12];
    ASSERT_OK(try_seat(asked, &found, matrix));
    const draft seated = posed(asked.mesh, found);
    ck_assert_double_eq_tol(least_distance(seated, asked.bed, 1.1 * asked.gap), asked.gap, 1e-3 * asked.gap);
    hssbem_mesh *const mesh = draft_mesh(asked.mesh);
    hssbem_mesh *moved = NULL;
    ASSERT_OK(hssbem_mesh_transform(mesh, matrix, &moved));
    ck_assert_double_le(relative_error(3 * seated.vertex_count, hssbem_mesh_positions(moved), &seated.vertices->x),
                        1e-12);
    hssbem_mesh_destroy(moved);
    hssbem_mesh_destroy(mesh);
    return found;
}

static draft table(void)
{
    return draft_box((vec3){-5, -5, -6}, (vec3){5, 5, 0}, 3);
}

static draft brick(void)
{
    return draft_box((vec3){-1, -0.6, -0.3}, (vec3){1, 0.6, 0.3}, 2);
}

START_TEST(a_tilted_brick_ends_flat_from_far_above_or_from_inside)
{
    const vec3 centre = {0.3, 0.2, (double[]){1e4, 2, 0.1, -3}[_i]};
    const draft tilted = draft_place(brick(), 0.4, 1, centre);
    const pose found = seat((request){_i % 2 == 0 ? tilted : draft_unweld(tilted), table(), DOWN, GAP, 1, 1});
    const box bounds = box_of_points(tilted.vertex_count, posed(tilted, found).vertices);
    ck_assert_double_eq_tol(bounds.low.z, GAP, 1e-5);
    ck_assert_double_eq_tol(bounds.high.z, GAP + 0.6, 1e-5);
    ck_assert_double_le(vec3_distance(pose_apply(&found, centre), (vec3){0.3, 0.2, GAP + 0.3}), 1e-3);
}
END_TEST

static draft bar_on_edge(vec3 half, vec3 axis)
{
    return posed(draft_box(vec3_scale(-1, half), half, 1),
                 (pose){.rotation = quaternion_of_turn(vec3_scale(HSB_PI / 4, axis))});
}

START_TEST(crossed_bars_meet_edge_to_edge)
{
    const pose found = seat((request){bar_on_edge((vec3){3, 0.5, 0.5}, (vec3){1, 0, 0}),
                                      bar_on_edge((vec3){0.5, 3, 0.5}, (vec3){0, 1, 0}), DOWN, GAP, 0, 0});
    ck_assert_double_le(vec3_distance(found.position, (vec3){0, 0, sqrt(2) + GAP}), 1e-5);
    ck_assert_double_le(vec3_length(found.rotation.v), 1e-6);
}
END_TEST

START_TEST(a_bar_does_not_stay_balanced_on_its_edge)
{
    const draft bar = bar_on_edge((vec3){3, 0.5, 0.5}, (vec3){1, 0, 0});
    ck_assert_double_eq_tol(seat((request){bar, table(), DOWN, GAP, HUGE_VAL, HUGE_VAL}).position.z, 0.5 + GAP, 1e-5);
}
END_TEST

/* The table is level and the push is not, so the brick slides until its limit. */
START_TEST(a_slope_takes_the_mesh_to_its_limit_or_off_the_bed)
{
    const vec3 push = vec3_unit((vec3){0.2, 0.1, -1});
    request asked = {brick(), table(), push, GAP, 0.7, 1};
    pose found = seat(asked);
    ck_assert_double_eq_tol(vec3_length(vec3_cross(found.position, push)), 0.7, 1e-3);
    ck_assert_double_eq_tol(found.position.x, 2 * found.position.y, 1e-2);
    ck_assert_double_eq_tol(found.position.z, 0.3 + GAP, 1e-5);
    asked.max_slide = HUGE_VAL;
    ASSERT_FAILS(try_seat(asked, &found, NULL), HSSBEM_ERROR_ARGUMENT, "slips off");
}
END_TEST

/* An open sheet with hills and hollows. */
static draft wavy_bed(void)
{
    draft bed = draft_box((vec3){-3, -3, -1}, (vec3){3, 3, 0}, 12);
    const surface whole = draft_surface(bed);
    bed.triangle_count = 0;
    for (size_t t = 0; t < whole.triangle_count; t++) {
        if (surface_centroid(&whole, t).z > -1e-9) {
            bed.triangles[bed.triangle_count++] = whole.triangles[t];
        }
    }
    for (size_t v = 0; v < bed.vertex_count; v++) {
        bed.vertices[v].z += 0.4 * sin(1.7 * bed.vertices[v].x) * cos(1.3 * bed.vertices[v].y);
    }
    return bed;
}

static double angle_of(quaternion rotation)
{
    return vec3_length(hsb_turn_between(pose_identity().rotation, rotation));
}

START_TEST(from_a_random_start_no_small_motion_goes_lower)
{
    uint64_t seed = (uint64_t)_i;
    const vec3 centre = random_point(&seed);
    const draft egg = draft_box((vec3){-1, -0.6, -0.4}, (vec3){1, 0.6, 0.4}, 3);
    for (size_t v = 0; v < egg.vertex_count; v++) {
        egg.vertices[v] = vec3_scale(1 / sqrt(vec3_length(egg.vertices[v])), egg.vertices[v]);
    }
    const request asked = {draft_place(egg, 3 * random_signed(&seed), 1, centre),
                           wavy_bed(),
                           DOWN,
                           _i % 3 == 0 ? 2e-4 : GAP,
                           0.5,
                           _i % 2 == 0 ? 0.3 : HUGE_VAL};
    const pose found = seat(asked);
    const vec3 rest = pose_apply(&found, centre);
    ck_assert_double_le(hypot(rest.x - centre.x, rest.y - centre.y), asked.max_slide + 1e-3);
    ck_assert_double_le(angle_of(found.rotation), asked.max_turn + 1e-6);
    ck_assert_double_gt(rest.z, -0.4);
    for (size_t k = 0; k < 30; k++) {
        const quaternion turned =
            quaternion_product(quaternion_of_turn(vec3_scale(1e-3, random_point(&seed))), found.rotation);
        vec3 lower = vec3_add_scaled(rest, 1e-3, random_point(&seed));
        lower.z = rest.z - 2e-5;
        if (angle_of(turned) <= asked.max_turn && hypot(lower.x - centre.x, lower.y - centre.y) <= asked.max_slide) {
            const draft nudged = posed(asked.mesh, (pose){vec3_sub(lower, quaternion_rotate(turned, centre)), turned});
            ck_assert_double_lt(least_distance(nudged, asked.bed, asked.gap), asked.gap);
        }
    }
}
END_TEST

START_TEST(the_answer_depends_on_neither_unit_nor_place)
{
    const double scale = _i == 0 ? 1e-6 : 1e5;
    const vec3 shift = vec3_scale(scale, (vec3){300, -200, 100});
    const draft egg = draft_ellipsoid((vec3){-0.5, 0.3, 0}, (vec3){1, 0.7, 0.4}, 100);
    const draft far_egg = draft_place(egg, 1, scale, shift);
    const pose plain = seat((request){egg, wavy_bed(), DOWN, GAP, 0.3, 0.5});
    const pose distant = seat(
        (request){far_egg, draft_place(wavy_bed(), 1, scale, shift), turn(DOWN, 1), scale * GAP, scale * 0.3, 0.5});
    const draft expected = draft_place(posed(egg, plain), 1, scale, shift);
    for (size_t v = 0; v < egg.vertex_count; v++) {
        ck_assert_double_le(vec3_distance(pose_apply(&distant, far_egg.vertices[v]), expected.vertices[v]),
                            1e-3 * scale);
    }
}
END_TEST

START_TEST(a_bed_inside_the_mesh_ends_outside_it)
{
    const draft pebble = draft_box((vec3){-0.1, -0.1, -0.1}, (vec3){0.1, 0.1, 0.1}, 1);
    ck_assert_double_eq_tol(seat((request){brick(), pebble, DOWN, GAP, 0, 1}).position.z, 0.4 + GAP, 1e-5);
}
END_TEST

START_TEST(bad_input_is_refused_with_its_cause)
{
    const draft above = draft_place(brick(), 0, 1, (vec3){0, 0, 2});
    const struct {
        request asked;
        const char *words;
    } cases[] = {{{above, table(), {0, 0, 1}, GAP, 1, 1}, "misses the bed"},
                 {{above, table(), {1, 0, 0}, GAP, 1, 1}, "misses the bed"},
                 {{above, table(), {0, 0, 0}, GAP, 1, 1}, "direction is zero"},
                 {{above, table(), {0, NAN, 1}, GAP, 1, 1}, "direction"},
                 {{above, table(), DOWN, 0, 1, 1}, "the gap"},
                 {{above, table(), DOWN, NAN, 1, 1}, "the gap"},
                 {{above, table(), DOWN, 5, 1, 1}, "the gap"},
                 {{above, table(), DOWN, GAP, -1, 1}, "slide"},
                 {{above, table(), DOWN, GAP, 1, NAN}, "turn"},
                 {{above, draft_place(table(), 0, 1e7, (vec3){0}), DOWN, GAP, 1, 1}, "same unit"}};
    pose found;
    double matrix[12] = {7};
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++) {
        ASSERT_FAILS(try_seat(cases[k].asked, &found, matrix), HSSBEM_ERROR_ARGUMENT, cases[k].words);
    }
    const request of_a_point = {draft_place(brick(), 0, 0, (vec3){0}), table(), DOWN, GAP, 1, 1};
    ASSERT_FAILS(try_seat(of_a_point, &found, matrix), HSSBEM_ERROR_BAD_MESH, "no area");
    ASSERT_FAILS(hssbem_mesh_seat(NULL, NULL, NULL, GAP, 1, 1, NULL, NULL, matrix), HSSBEM_ERROR_ARGUMENT, "NULL");
    ck_assert_double_eq(matrix[0], 7);
}
END_TEST

static hssbem_status attempt_seat(void *context)
{
    hssbem_mesh *const *const meshes = context;
    return hssbem_mesh_seat(meshes[0], meshes[1], (double[]){0, 0, -1}, GAP, 1, 1, NULL, NULL, NULL);
}

START_TEST(a_failed_allocation_leaks_nothing)
{
    hssbem_mesh *meshes[2] = {draft_mesh(draft_box((vec3){-1, -1, -1}, (vec3){1, 1, 1}, 8)), draft_mesh(table())};
    fail_each_allocation(attempt_seat, meshes);
    hssbem_mesh_destroy(meshes[0]);
    hssbem_mesh_destroy(meshes[1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_tilted_brick_ends_flat_from_far_above_or_from_inside, 0, 4);
    tcase_add_test(tests, crossed_bars_meet_edge_to_edge);
    tcase_add_test(tests, a_bar_does_not_stay_balanced_on_its_edge);
    tcase_add_test(tests, a_slope_takes_the_mesh_to_its_limit_or_off_the_bed);
    tcase_add_loop_test(tests, from_a_random_start_no_small_motion_goes_lower, 0, 12);
    tcase_add_loop_test(tests, the_answer_depends_on_neither_unit_nor_place, 0, 2);
    tcase_add_test(tests, a_bed_inside_the_mesh_ends_outside_it);
    tcase_add_test(tests, bad_input_is_refused_with_its_cause);
    tcase_add_test(tests, a_failed_allocation_leaks_nothing);
}
