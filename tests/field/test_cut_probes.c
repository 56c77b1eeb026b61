/* Probes, landmarks and locators on cut models. */
#include "field/wounds.h"
#include "inclusions/lumps.h"
#include "mesh/drafts.h"
#include "model/model.h"

static const double POISSON = 0.3;

/* The bar runs from x = -1 to 1. */
static organ make_bar(double anchored_below)
{
    return make_organ(box_mesh((vec3){2, 1, 1}, 8, 4, 4), (organ_recipe){POISSON, anchored_below, 0.001, NULL});
}

/* This slit parts the bar's end into an upper and a lower prong. */
#define SLIT_Z 0.125
static organ cut_prongs(const organ *o)
{
    return cut_organ(o, (vec3){-0.2, 0, SLIT_Z}, (vec3){0, 2, 0}, (vec3){2, 0, 0});
}

enum { PAIRS = 12, POINTS = 2 * PAIRS };

/* They lie in pairs, above and below the slit, from a hair's breadth to the middle of a prong. */
static vec3 *points_by_slit(void)
{
    const double gaps[4] = {1e-5, 0.01, 0.08, 0.2};
    vec3 *const points = TEST_ARRAY(POINTS, vec3);
    for (size_t i = 0; i < POINTS; i++) {
        const size_t place = i / 8;
        points[i] = (vec3){0.25 + 0.27 * (double)place, 0.21 - 0.19 * (double)place,
                           SLIT_Z + (i % 2 == 0 ? 1 : -1) * gaps[i / 2 % 4]};
    }
    return points;
}

START_TEST(a_linear_field_is_met_on_both_sides_of_a_slit)
{
    organ whole = make_bar(NO_ANCHORS);
    organ cut = cut_prongs(&whole);
    make_linear(&cut);
    impose(&cut, linear_motion);
    vec3 *const points = points_by_slit();
    const readings read = probe_organ(&cut, POINTS, points);
    for (size_t i = 0; i < POINTS; i++) {
        ck_assert(read.is_inside[i]);
        points[i] = linear_motion(points[i]);
    }
    ck_assert_double_lt(worst_distance(POINTS, read.displacements, points), 2e-5); /* The strain moves them by 2e-3. */
    ck_assert_double_lt(worst_tensor_error(POINTS, read.stresses, uniform_stress(POISSON)), 0.01);
    destroy_organ(&cut);
    destroy_organ(&whole);
}
END_TEST

/* The prongs' ends are drawn apart. */
static void open_prongs(const organ *o, double opening)
{
    for (uint32_t node = 0; node < o->count; node++) {
        const vec3 rest = o->positions[node];
        if (rest.x > 0.99 && fabs(rest.z) > 0.49) {
            ASSERT_OK(hssbem_body_set_displacements(o->body, 1, &node, (double[3]){0, 0, copysign(opening, rest.z)}));
        }
    }
    solve_organ(o);
}

/* The same two prongs, built with a gap between them. The cells of the slit's layer are left out of a grid. */
static hssbem_mesh *kerfed_bar(void)
{
    enum { NX = 10, NY = 4, NZ = 5 };
    const double heights[NZ + 1] = {-0.5, -0.19, SLIT_Z - 0.003, SLIT_Z + 0.003, 0.31, 0.5};
    draft made = {0, 0, TEST_ARRAY((size_t)24 * NX * NY * NZ, vec3), TEST_ARRAY((size_t)12 * NX * NY * NZ, triangle)};
    const int counts[3] = {NX, NY, NZ};
    for (int face = 0; face < 6 * NX * NY * NZ; face++) {
        const int axis = face % 3;
        const int cell[3] = {face / 6 % NX, face / 6 / NX % NY, face / 6 / NX / NY};
        int next[3] = {cell[0], cell[1], cell[2]};
        next[axis] += face % 6 < 3 ? 1 : -1;
        if ((cell[2] == 2 && cell[0] >= 4) ||
            (next[axis] >= 0 && next[axis] < counts[axis] && !(next[2] == 2 && next[0] >= 4))) {
            continue;
        }
        const uint32_t first = (uint32_t)made.vertex_count;
        for (int k = 0; k < 4; k++) {
            int at[3] = {cell[0], cell[1], cell[2]};
            at[axis] += face % 6 < 3;
            at[(axis + 1) % 3] += k == 1 || k == 2;
            at[(axis + 2) % 3] += k >= 2;
            made.vertices[made.vertex_count++] = (vec3){-1 + 0.2 * at[0], -0.5 + 0.25 * at[1], heights[at[2]]};
        }
        made.triangles[made.triangle_count++] = (triangle){{first, first + 1, first + 2}};
        made.triangles[made.triangle_count++] = (triangle){{first, first + 2, first + 3}};
    }
    return draft_mesh(made);
}

START_TEST(open_prongs_read_as_those_of_a_new_build_with_a_kerf)
{
    organ whole = make_bar(-0.99);
    organ cut = cut_prongs(&whole);
    organ built = make_organ(kerfed_bar(), (organ_recipe){POISSON, -0.99, 0.001, NULL});
    vec3 *const points = points_by_slit();
    vec3 *const beside_kerf = points_by_slit();
    for (size_t i = 0; i < POINTS; i++) {
        beside_kerf[i].z += i % 2 == 0 ? 0.003 : -0.003;
    }
    const double opening = 0.001;
    open_prongs(&cut, opening);
    open_prongs(&built, opening);
    const readings read = probe_organ(&cut, POINTS, points);
    const readings expected = probe_organ(&built, POINTS, beside_kerf);
    ck_assert_double_lt(worst_distance(POINTS, read.displacements, expected.displacements), 0.03 * opening);
    ck_assert_double_lt(relative_error((size_t)6 * POINTS, (double *)read.stresses, (double *)expected.stresses), 0.15);
    destroy_organ(&built);
    destroy_organ(&cut);
    destroy_organ(&whole);
}
END_TEST

/* The locator finds each point's own face while the slit is closed. */
START_TEST(a_point_a_hair_from_a_slit_moves_with_its_face_at_finite_strain)
{
    const double opening = 0.3;
    organ whole = make_bar(-0.99);
    organ cut = cut_prongs(&whole);
    const vec3 *const points = points_by_slit();
    open_prongs(&cut, opening);
    hssbem_locator *locator;
    uint32_t triangles[POINTS];
    vec3 weights[POINTS];
    vec3 normals[POINTS];
    ASSERT_OK(hssbem_locator_create(cut.model, &locator));
    ASSERT_OK(hssbem_locator_get_closest_points(locator, POINTS, (const double *)points, HUGE_VAL, triangles,
                                                (double *)weights, NULL, (double *)normals, NULL));
    const readings read = probe_organ(&cut, POINTS, points);
    for (size_t i = 0; i < POINTS; i += i % 2 == 0 ? 1 : 7) {
        const uint32_t *const corners = hssbem_mesh_triangles(hssbem_model_mesh(cut.model)) + 3 * (size_t)triangles[i];
        vec3 on_face = {0, 0, 0};
        for (size_t k = 0; k < 3; k++) {
            on_face = vec3_add_scaled(on_face, vec3_component(weights[i], k), cut.displacements[corners[k]]);
        }
        ck_assert_double_eq_tol(normals[i].z, i % 2 == 0 ? -1 : 1, 1e-9);
        ck_assert_double_lt(vec3_distance(read.displacements[i], on_face), 0.005 * opening);
    }
    hssbem_locator_destroy(locator);
    destroy_organ(&cut);
    destroy_organ(&whole);
}
END_TEST

START_TEST(landmarks_on_either_side_of_a_slit_open_it)
{
    organ whole = make_bar(-0.99);
    organ cut = cut_prongs(&whole);
    const vec3 points[2] = {{0.7, 0.1, SLIT_Z + 0.02}, {0.7, 0.1, SLIT_Z - 0.02}};
    const vec3 targets[2] = {{0, 0, 0.01}, {0, 0, -0.02}};
    hssbem_landmarks *landmarks;
    ASSERT_OK(hssbem_landmarks_create(cut.model, 2, (const double *)points, &landmarks));
    ASSERT_OK(hssbem_body_reserve_landmarks(cut.body, landmarks, 0));
    ASSERT_OK(hssbem_body_add_landmarks(cut.body, landmarks, 2, NULL, NULL, (const double *)targets));
    solve_organ(&cut);
    ck_assert_double_lt(worst_distance(2, probe_organ(&cut, 2, points).displacements, targets), 1e-4);
    ck_assert_double_gt(cut.displacements[nodes_nearest(&cut, (vec3){1, 0, 0.5})[0]].z, 0.005);
    ck_assert_double_lt(cut.displacements[nodes_nearest(&cut, (vec3){1, 0, -0.5})[0]].z, -0.01);
    hssbem_landmarks_destroy(landmarks);
    destroy_organ(&cut);
    destroy_organ(&whole);
}
END_TEST

static const lump tumour = {0.22, 80, {0.55, 0.02, 0}, 5, POISSON, 0};

static organ with_tumour(hssbem_mesh *mesh)
{
    hssbem_builder *const builder = make_builder(mesh, (organ_recipe){POISSON, NO_ANCHORS, 0.001, NULL});
    ASSERT_OK(add_lump(builder, tumour));
    return build_organ(builder);
}

static vec3 piece_strained(vec3 position, vec3 side)
{
    return side.x > CUT_X ? linear_motion(position) : (vec3){0, 0, 0};
}

START_TEST(a_piece_with_an_inclusion_reads_as_a_new_build_of_it)
{
    enum { COUNT = 6, IN_PIECE = 5 };
    const vec3 points[COUNT] = {{0.55, 0.02, 0},        {0.6, 0.1, 0.1},  {0.25, 0, 0.1},
                                {CUT_X + 1e-4, 0.1, 0}, {0.8, -0.3, 0.3}, {CUT_X - 1e-4, 0.1, 0}};
    organ whole = with_tumour(box_mesh((vec3){2, 1, 1}, 8, 4, 4));
    organ built = with_tumour(draft_mesh(draft_box((vec3){CUT_X, -0.5, -0.5}, (vec3){1, 0.5, 0.5}, 4)));
    organ cut = cut_organ(&whole, (vec3){CUT_X, 0, -2}, (vec3){0, 2, 0}, (vec3){0, 0, 4});
    impose_on_pieces(&cut, piece_taken_away);
    readings read = probe_organ(&cut, COUNT, points);
    for (size_t i = 0; i < COUNT; i++) {
        ck_assert(read.is_inside[i]);
        ck_assert_double_lt(vec3_distance(read.displacements[i], piece_taken_away(points[i], points[i])), 1e-3);
        ck_assert_double_lt(tensor_norm(&read.stresses[i]), 2e-3 * ORGAN_YOUNG);
    }

    hssbem_body_reset(cut.body);
    make_linear(&cut);
    make_linear(&built);
    impose_on_pieces(&cut, piece_strained);
    impose(&built, linear_motion);
    read = probe_organ(&cut, COUNT, points);
    const readings expected = probe_organ(&built, IN_PIECE, points);
    ck_assert_double_lt(worst_distance(IN_PIECE, read.displacements, expected.displacements), 5e-5);
    for (size_t i = 0; i < IN_PIECE; i++) {
        ck_assert_double_lt(worst_tensor_error(1, &read.stresses[i], expected.stresses[i]), 0.08);
    }
    ck_assert_double_lt(tensor_norm(&read.stresses[IN_PIECE]), 1e-6);
    destroy_organ(&cut);
    destroy_organ(&built);
    destroy_organ(&whole);
}
END_TEST

typedef struct pair {
    const hssbem_probe *probe;
    const hssbem_model *cut;
} pair;

static hssbem_status try_cut(void *context)
{
    const pair *const of = context;
    hssbem_probe *probe = NULL;
    const hssbem_status status = hssbem_probe_cut(of->probe, of->cut, &probe);
    hssbem_probe_destroy(probe);
    return status;
}

START_TEST(probes_carry_over_and_each_node_reads_its_own_side)
{
    organ whole = make_bar(NO_ANCHORS);
    organ cut = cut_organ(&whole, (vec3){CUT_X, 0, -2}, (vec3){0, 2, 0}, (vec3){0, 0, 4});
    const vec3 points[2] = {{CUT_X + 0.01, 0, 0}, {CUT_X - 0.01, 0, 0}};
    hssbem_probe *former[2];
    hssbem_probe *probes[2];
    ASSERT_OK(hssbem_probe_create_on_surface(whole.model, &former[0]));
    ASSERT_OK(hssbem_probe_create_for_displacements(whole.model, 2, (const double *)points, &former[1]));
    fail_each_allocation_of_long_call(try_cut, &(pair){former[1], cut.model});
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(hssbem_probe_cut(former[i], cut.model, &probes[i]));
        hssbem_probe_destroy(former[i]);
    }
    make_linear(&cut);
    impose_on_pieces(&cut, piece_strained);
    vec3 *const moved = TEST_ARRAY(cut.count, vec3);
    tensor *const stresses = TEST_ARRAY(cut.count, tensor);
    ASSERT_OK(hssbem_probe_get_displacements(probes[0], cut.body, cut.count, (double *)moved));
    ASSERT_OK(hssbem_probe_get_stresses(probes[0], cut.body, cut.count, (double *)stresses));
    ck_assert_double_lt(worst_distance(cut.count, moved, cut.displacements), 1e-9);
    double mean_error = 0;
    for (size_t node = 0; node < cut.count; node++) {
        if (vec3_length(moved[node]) > 0.1) {
            const double error = worst_tensor_error(1, &stresses[node], uniform_stress(POISSON));
            ck_assert_double_lt(error, 0.5); /* The other side's stress is off by 1. */
            mean_error += error / (double)cut.model->parts[1].point_count;
        } else {
            ck_assert_double_lt(tensor_norm(&stresses[node]), 1e-6);
        }
    }
    ck_assert_double_lt(mean_error, 0.1);
    ASSERT_OK(hssbem_probe_get_displacements(probes[1], cut.body, 2, (double *)moved));
    ck_assert_double_lt(worst_distance(2, moved, (vec3[2]){linear_motion(points[0])}), 2e-5);
    ASSERT_FAILS(hssbem_probe_get_stresses(probes[1], cut.body, 2, (double *)stresses), HSSBEM_ERROR_UNSUPPORTED,
                 "only");
    ASSERT_FAILS(try_cut(&(pair){probes[1], whole.model}), HSSBEM_ERROR_ARGUMENT, "each cut in turn");
    ASSERT_FAILS(try_cut(&(pair){NULL, cut.model}), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(try_cut(&(pair){probes[1], NULL}), HSSBEM_ERROR_ARGUMENT, "NULL");
    ASSERT_FAILS(hssbem_probe_cut(probes[1], cut.model, NULL), HSSBEM_ERROR_ARGUMENT, "NULL");
    hssbem_probe_destroy(probes[0]);
    hssbem_probe_destroy(probes[1]);
    destroy_organ(&cut);
    destroy_organ(&whole);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_linear_field_is_met_on_both_sides_of_a_slit);
    tcase_add_test(tests, open_prongs_read_as_those_of_a_new_build_with_a_kerf);
    tcase_add_test(tests, a_point_a_hair_from_a_slit_moves_with_its_face_at_finite_strain);
    tcase_add_test(tests, landmarks_on_either_side_of_a_slit_open_it);
    tcase_add_test(tests, a_piece_with_an_inclusion_reads_as_a_new_build_of_it);
    tcase_add_test(tests, probes_carry_over_and_each_node_reads_its_own_side);
}
