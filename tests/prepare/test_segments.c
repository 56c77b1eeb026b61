/* Measuring, trimming and growing around segments, against the volumes of caps and lenses of balls. */
#include "prepare/verdict.h"

/* The organ is a cube about the origin with this half side, and segments are balls on the x axis. */
static const double HALF_SIDE = 20;
static const double RADIUS = 8;

static hssbem_mesh *cube(void)
{
    sketch shape = sketch_start(0);
    add_box(&shape, (vec3){0, 0, 0}, vec3_scale(2 * HALF_SIDE, (vec3){1, 1, 1}), 3);
    return sketch_mesh(&shape);
}

static hssbem_mesh *ball(double x, double radius)
{
    sketch shape = sketch_start(0);
    add_ellipsoid(&shape, (vec3){x, 0, 0}, (vec3){radius, radius, radius}, 500);
    return sketch_mesh(&shape);
}

static hssbem_builder *builder_of(hssbem_mesh *organ)
{
    hssbem_builder *builder = NULL;
    ASSERT_OK(hssbem_builder_create(organ, 1, 0.3, &builder));
    hssbem_mesh_destroy(organ);
    return builder;
}

/* A cap of height h has this share of a ball of radius r: h^2 (3 r - h) / (4 r^3). */
static double cap_share(double height)
{
    return height * height * (3 * RADIUS - height) / (4 * pow(RADIUS, 3));
}

/* Trims a ball and adds it as an inclusion. Returns the share of its volume that is kept. */
static double add_trimmed(hssbem_builder *builder, double x, double radius)
{
    hssbem_mesh *const segment = ball(x, radius);
    hssbem_mesh *trimmed = NULL;
    ASSERT_OK(hssbem_builder_trim(builder, segment, &trimmed));
    ASSERT_OK(hssbem_builder_add_inclusion(builder, trimmed, 10, 0.3, 0));
    const double kept = signed_volume(&trimmed->surface) / signed_volume(&segment->surface);
    ck_assert(kept < 1 || trimmed == segment);
    hssbem_mesh_destroy(trimmed);
    hssbem_mesh_destroy(segment);
    return kept;
}

/* The gap is under half of an edge of the ball. */
static void assert_lost_cap(double kept, double height)
{
    ck_assert_double_lt(kept, 1 - cap_share(height));
    ck_assert_double_gt(kept, 1 - cap_share(height + 0.9));
}

START_TEST(the_overlap_is_that_of_a_cap)
{
    const double height = 4 * _i;
    hssbem_mesh *const organ = cube();
    hssbem_mesh *const segment = ball(HALF_SIDE + RADIUS - height, RADIUS);
    double share = -1;
    ASSERT_OK(hssbem_mesh_overlap(segment, organ, &share));
    ck_assert_double_eq_tol(share, cap_share(height), 0.015);
    hssbem_mesh_destroy(segment);
    hssbem_mesh_destroy(organ);
}
END_TEST

START_TEST(what_crosses_the_capsule_is_cut_off)
{
    const double height = 0.2 + 5 * _i;
    hssbem_builder *const builder = builder_of(cube());
    assert_lost_cap(add_trimmed(builder, HALF_SIDE - RADIUS + height, RADIUS), height);
    hssbem_builder_destroy(builder);
}
END_TEST

START_TEST(the_earlier_of_two_keeps_their_lens)
{
    hssbem_builder *const builder = builder_of(cube());
    ck_assert_double_eq(add_trimmed(builder, -5, RADIUS), 1);
    assert_lost_cap(1 - (1 - add_trimmed(builder, 5, RADIUS)) / 2, 3);
    hssbem_builder_destroy(builder);
}
END_TEST

START_TEST(a_core_stays_inside_its_host)
{
    hssbem_builder *const builder = builder_of(cube());
    add_trimmed(builder, 0, RADIUS);
    const double kept = add_trimmed(builder, 4.3, 4);
    ck_assert_double_gt(kept, 0.85);
    ck_assert_double_lt(kept, 1);
    hssbem_builder_destroy(builder);
}
END_TEST

/* The ball is half outside, and then lies against the organ. */
START_TEST(an_organ_grows_around_a_segment)
{
    const double height = (1 + _i) * RADIUS;
    const double x = HALF_SIDE - RADIUS + height;
    hssbem_mesh *const organ = cube();
    hssbem_mesh *const segment = ball(x, RADIUS);
    hssbem_mesh *grown = NULL;
    ASSERT_OK(hssbem_mesh_prepare_around(organ, 1, (const hssbem_mesh *[]){segment}, 1300, &grown, NULL));
    const double gain = signed_volume(&grown->surface) - signed_volume(&organ->surface);
    const double outside = cap_share(height) * signed_volume(&segment->surface);
    ck_assert_double_gt(gain, outside);
    ck_assert_double_lt(gain, 1.35 * outside);
    hssbem_builder *const builder = builder_of(grown);
    ck_assert_double_gt(add_trimmed(builder, x, RADIUS), 0.95);
    hssbem_builder_destroy(builder);
    hssbem_mesh_destroy(segment);
    hssbem_mesh_destroy(organ);
}
END_TEST

START_TEST(bad_segments_are_refused)
{
    hssbem_mesh *const organ = cube();
    hssbem_builder *const builder = builder_of(cube());
    hssbem_mesh *const far = ball(50, RADIUS);
    hssbem_mesh *const grazing = ball(HALF_SIDE + RADIUS - 0.5, RADIUS);
    sketch shape = sketch_start(0);
    add_box(&shape, (vec3){-5, 0, 0}, (vec3){1, 1, 1}, 1);
    add_box(&shape, (vec3){5, 0, 0}, (vec3){1, 1, 1}, 1);
    hssbem_mesh *const pair = sketch_mesh(&shape);
    hssbem_mesh *made = NULL;
    ASSERT_FAILS(hssbem_builder_trim(builder, grazing, &made), HSSBEM_ERROR_BAD_MESH, "next to nothing");
    ASSERT_FAILS(hssbem_builder_trim(builder, pair, &made), HSSBEM_ERROR_BAD_MESH, "2 pieces");
    ASSERT_FAILS(hssbem_builder_trim(builder, NULL, &made), HSSBEM_ERROR_ARGUMENT, "segment");
    ASSERT_FAILS(hssbem_mesh_prepare_around(organ, 1, (const hssbem_mesh *[]){far}, 500, &made, NULL),
                 HSSBEM_ERROR_BAD_MESH, "does not touch");
    ASSERT_FAILS(hssbem_mesh_prepare_around(organ, 1, NULL, 500, &made, NULL), HSSBEM_ERROR_ARGUMENT, "segments");
    organ->space = HSSBEM_SPACE_LPS;
    far->space = HSSBEM_SPACE_RAS;
    ASSERT_FAILS(hssbem_mesh_overlap(far, organ, &(double){0}), HSSBEM_ERROR_ARGUMENT, "must be in LPS");
    ck_assert_ptr_null(made);
    hssbem_mesh_destroy(pair);
    hssbem_mesh_destroy(grazing);
    hssbem_mesh_destroy(far);
    hssbem_builder_destroy(builder);
    hssbem_mesh_destroy(organ);
}
END_TEST

typedef struct request {
    hssbem_builder *builder;
    hssbem_mesh *segment;
} request;

/* The segment is clear of the organ, since each allocation of a preparation would take too long to fail in turn. */
static hssbem_status measure_and_trim(void *context)
{
    const request *const asked = context;
    hssbem_mesh *trimmed = NULL;
    hssbem_status status = hssbem_builder_trim(asked->builder, asked->segment, &trimmed);
    if (status == HSSBEM_OK) {
        status = hssbem_mesh_overlap(trimmed, hssbem_builder_mesh(asked->builder), &(double){0});
    }
    hssbem_mesh_destroy(trimmed);
    return status;
}

START_TEST(nothing_leaks_when_memory_runs_out)
{
    request asked = {builder_of(cube()), ball(0, RADIUS)};
    fail_each_allocation(measure_and_trim, &asked);
    hssbem_mesh_destroy(asked.segment);
    hssbem_builder_destroy(asked.builder);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, the_overlap_is_that_of_a_cap, 0, 5);
    tcase_add_loop_test(tests, what_crosses_the_capsule_is_cut_off, 0, 3);
    tcase_add_test(tests, the_earlier_of_two_keeps_their_lens);
    tcase_add_test(tests, a_core_stays_inside_its_host);
    tcase_add_loop_test(tests, an_organ_grows_around_a_segment, 0, 2);
    tcase_add_test(tests, bad_segments_are_refused);
    tcase_add_test(tests, nothing_leaks_when_memory_runs_out);
}
