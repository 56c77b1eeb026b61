/* Cutting meshes by sheets, and what the mesh calls make of the results. */
#include <string.h>

#include "base/sizes.h"
#include "mesh/cuts.h"
#include "mesh/drafts.h"
#include "mesh/survey.h"
#include "model/archive.h"

/* A mesh that is cut again and again, with the referee's word on the last cut that changed it. */
typedef struct patient {
    hssbem_mesh *mesh;
    uint8_t *faces_inwards;
    cut_verdict verdict;
    arena sheets;
} patient;

static patient admit_mesh(hssbem_mesh *mesh)
{
    patient made = {.mesh = mesh, .faces_inwards = TEST_ARRAY(mesh->surface.triangle_count, uint8_t)};
    survey found;
    ASSERT_OK(hsb_survey_mesh(mesh, &made.sheets, &found));
    ASSERT_OK(hsb_find_cavities(&found, &made.sheets));
    for (size_t t = 0; t < mesh->surface.triangle_count; t++) {
        made.faces_inwards[t] = survey_faces_inwards(&found, t);
    }
    return made;
}

static patient admit(draft shape)
{
    return admit_mesh(draft_mesh(shape));
}

static void discharge(patient *body)
{
    hssbem_mesh_destroy(body->mesh);
    hsb_arena_free(&body->sheets);
}

/* Returns whether the sheet cut anything. */
static bool cut_by(patient *body, surface sheet)
{
    arena memory = {0};
    hssbem_mesh *cut;
    cut_lineage lineage;
    ASSERT_OK(hsb_cut_mesh(body->mesh, body->faces_inwards, &sheet, &memory, &cut, &lineage));
    const bool has_changed = cut != body->mesh;
    if (has_changed) {
        body->verdict = judge_cut(body->mesh, body->faces_inwards, cut, &lineage);
        ck_assert_msg(body->verdict.fault == NULL, "%s", body->verdict.fault);
        uint8_t *const faces_inwards = TEST_ARRAY(cut->surface.triangle_count, uint8_t);
        for (size_t t = 0; t < cut->surface.triangle_count; t++) {
            faces_inwards[t] =
                lineage.former_triangles[t] != HSB_NONE && body->faces_inwards[lineage.former_triangles[t]];
        }
        body->faces_inwards = faces_inwards;
    }
    hssbem_mesh_destroy(body->mesh);
    body->mesh = cut;
    hsb_arena_free(&memory);
    return has_changed;
}

static bool cut_along(patient *body, stroke shape)
{
    return cut_by(body, stroke_sheet(shape, &body->sheets));
}

/* The cube runs from 0 to 8, and has a vertex at each whole number. */
static draft cube(void)
{
    return draft_box((vec3){0, 0, 0}, (vec3){8, 8, 8}, 8);
}

/* Returns a rectangle at an x, between two values of y and two of z. */
static stroke slit(double x, double y_low, double y_high, double z_low, double z_high)
{
    return (stroke){{x, 0, 0}, {0, 1, 0}, {0, 0, 1}, {y_low, y_high}, {z_low, z_high}, .cells = {1, 1}};
}

static void assert_shape(const patient *body, size_t shell_count, double area, double front_length, double tolerance)
{
    ck_assert_uint_eq(body->verdict.shell_count, shell_count);
    ck_assert_int_eq(body->verdict.euler, 2 * (long)shell_count);
    ck_assert_double_eq_tol(body->verdict.cut_area, area, tolerance * area);
    ck_assert_double_eq_tol(body->verdict.front_length, front_length, tolerance * front_length + 1e-12);
}

START_TEST(a_slit_on_or_near_or_between_edges_has_its_area_and_no_slivers)
{
    static const double OFFSETS[] = {0, 1e-9, -0.01, 0.1, 0.17, 0.5};
    patient body = admit(cube());
    ck_assert(cut_along(&body, slit(4 + OFFSETS[_i], -1e3, 1e3, 4.6, 1e3)));
    assert_shape(&body, 1, 8 * 3.4, 8, 0.01);
    ck_assert_double_gt(body.verdict.smallest_angle, 7);
    discharge(&body);
}
END_TEST

START_TEST(the_cut_does_not_depend_on_how_the_sheet_is_meshed)
{
    patient coarse = admit(cube());
    patient fine = admit(cube());
    stroke shape = slit(3.4, 1.3, 6.2, 4.6, 9);
    cut_along(&coarse, shape);
    shape.cells[0] = shape.cells[1] = 50;
    const draft soup = draft_unweld(draft_copy(stroke_sheet(shape, &fine.sheets)));
    for (size_t t = 0; t < soup.triangle_count; t += 3) {
        soup.triangles[t] = triangle_turned(soup.triangles[t]);
    }
    cut_by(&fine, draft_surface(soup));
    assert_shape(&fine, 1, 4.9 * 3.4, 4.9 + 2 * 3.4, 0.03);
    ck_assert_double_eq_tol((double)fine.mesh->surface.vertex_count, (double)coarse.mesh->surface.vertex_count, 6);
    discharge(&coarse);
    discharge(&fine);
}
END_TEST

START_TEST(sheets_that_miss_or_skim_cut_nothing)
{
    patient body = admit(cube());
    ck_assert(!cut_along(&body, slit(9, -1, 9, -1, 9)));
    ck_assert(!cut_along(&body, slit(8, -1, 9, -1, 9)));
    ck_assert(!cut_along(&body, slit(7.9, -1, 9, -1, 9)));
    ck_assert(!cut_along(&body, slit(3.5, -1, 9, 7.9, 9)));
    ck_assert(!cut_along(&body, slit(3.5, 2, 2, 1, 9)));
    ck_assert(!cut_by(&body, (surface){0}));
    ck_assert(cut_along(&body, slit(3.5, -1, 9, 4, 9)));
    ck_assert(!cut_along(&body, slit(3.5, -1, 9, 4, 9)));
    ck_assert(!cut_along(&body, slit(3.7, 1, 7, 5, 9)));
    discharge(&body);
}
END_TEST

/* Each stroke starts at the last front, or overlaps it, or leaves a small gap, and may lie a little aside. */
START_TEST(strokes_that_go_on_from_each_other_make_one_slit_and_then_two_pieces)
{
    static const double OVERLAPS[] = {0, 0.7, 20, -0.2};
    patient body = admit(cube());
    for (int step = 0; step < 6; step++) {
        const double x = 3.45 + (_i >= 4 && step % 2 == 1 ? 0.1 : 0);
        const double bottom = 8 - 1.4 * (step + 1);
        ck_assert(cut_along(&body, slit(x, -1, 9, bottom, bottom + 1.4 + (step > 0 ? OVERLAPS[_i % 4] : 1))));
        assert_shape(&body, step < 5 ? 1 : 2, 8 * (8 - fmax(bottom, 0)), step < 5 ? 8 : 0, 0.04);
    }
    discharge(&body);
}
END_TEST

START_TEST(cuts_cross_and_end_on_each_other)
{
    patient body = admit(cube());
    cut_along(&body, slit(3.4, -1, 9, -1, 9));
    cut_along(&body, (stroke){{0, 4.5, 0}, {1, 0, 0}, {0, 0, 1}, {-1, 9}, {-1, 9}, .cells = {1, 1}});
    assert_shape(&body, 4, 128, 0, 0.01);
    cut_along(&body, (stroke){{0, 0, 2.6}, {1, 0, 0}, {0, 1, 0}, {-1, 3.4}, {-1, 4.45}, .cells = {1, 1}});
    assert_shape(&body, 5, 128 + 3.4 * 4.5, 0, 0.01);
    ck_assert_double_eq_tol(body.verdict.smallest_volume, 3.4 * 4.5 * 2.6, 1);
    discharge(&body);
}
END_TEST

START_TEST(a_cut_may_lie_wholly_inside_or_within_one_triangle)
{
    patient body = admit(cube());
    cut_along(&body, slit(3.4, 2, 5, 2, 4));
    assert_shape(&body, 2, 6, 10, 1e-3);
    discharge(&body);
    body = admit(draft_box((vec3){0, 0, 0}, (vec3){8, 8, 8}, 1));
    ck_assert(cut_along(&body, slit(4, 2.2, 5.8, 4, 9)));
    ck_assert_uint_eq(body.verdict.shell_count, 1);
    discharge(&body);
}
END_TEST

START_TEST(a_closed_sheet_frees_what_it_encloses)
{
    const vec3 centre = {4.1, 3.9, _i % 2 == 0 ? 4.2 : 7.3};
    const vec3 radii = {2.2, 2.5, 1.9};
    const draft sheet = _i < 2   ? draft_ellipsoid(centre, radii, 600)
                        : _i < 4 ? draft_ellipsoid(centre, radii, 60)
                                 : draft_box(vec3_sub(centre, radii), vec3_add(centre, radii), 3);
    patient body = admit(cube());
    cut_by(&body, draft_surface(sheet));
    ck_assert_double_eq(body.verdict.front_length, 0);
    ck_assert_uint_eq(body.verdict.shell_count, _i % 2 == 0 ? 3 : 2);
    if (_i % 2 == 0) {
        const double volume = enclosed_volume(draft_surface(sheet));
        ck_assert_double_eq_tol(-body.verdict.smallest_volume, volume, 0.06 * volume);
    }
    discharge(&body);
}
END_TEST

START_TEST(a_curved_cut_stays_near_its_sheet)
{
    stroke shape = slit(2.3, -2.5, 2.5, 4.4, 9);
    shape.centre.y = 4;
    shape.bend = 0.3;
    shape.cells[0] = 80;
    patient body = admit(cube());
    cut_along(&body, shape);
    ck_assert_int_eq(body.verdict.euler, 2);
    for (size_t t = 0; t < body.mesh->surface.triangle_count; t++) {
        const vec3 at = surface_centroid(&body.mesh->surface, t);
        const double u = at.y - 4;
        const double distance = fabs(at.x - 2.3 - shape.bend * u * u) / hypot(1, 2 * shape.bend * u);
        /* Beside the mouth, the sheet is snapped to the cube's vertices. */
        ck_assert(body.mesh->twins[t] == HSB_NONE || distance < (at.z < 7 ? 0.06 : 0.17));
    }
    discharge(&body);
}
END_TEST

/* The soup has a cavity, a second solid, triangles that face inwards, and unused vertices. */
START_TEST(seams_and_cavities_are_cut_like_the_rest)
{
    const draft hollow = draft_join(cube(), draft_box((vec3){2, 2, 2}, (vec3){6, 6, 7.4}, 4));
    draft soup = draft_unweld(draft_join(hollow, draft_box((vec3){0, 9, 0}, (vec3){8, 12, 8}, 4)));
    soup = draft_join((draft){hollow.vertex_count, 0, hollow.vertices, hollow.triangles}, soup);
    for (size_t t = 0; t < soup.triangle_count; t += 5) {
        soup.triangles[t] = triangle_turned(soup.triangles[t]);
    }
    patient body = admit(soup);
    cut_along(&body, slit(3.5, -1, 13, 3, 9));
    cut_along(&body, slit(3.5, -1, 13, -1, 3));
    assert_shape(&body, 4, 64 - 4 * 5.4 + 24, 0, 0.01);
    discharge(&body);
}
END_TEST

static void cut_at_random(const hssbem_mesh *mesh, uint64_t seed, size_t run_count)
{
    const surface *const shape = &mesh->surface;
    double area = 0;
    for (size_t t = 0; t < shape->triangle_count; t++) {
        area += vec3_length(surface_area_normal(shape, t));
    }
    const double size = sqrt(4 / sqrt(3) * area / (double)shape->triangle_count);
    size_t cut_count = 0;
    for (size_t run = 0; run < run_count; run++) {
        patient body = admit_mesh(hssbem_mesh_share(mesh));
        stroke last;
        for (size_t i = 0; i < 20; i++) {
            last = random_stroke(shape, size, i > 0 ? &last : NULL, &seed);
            cut_count += cut_along(&body, last);
        }
        const double volume = enclosed_volume(*shape);
        ck_assert_double_eq_tol(enclosed_volume(body.mesh->surface), volume, 1e-11 * volume);
        discharge(&body);
    }
    ck_assert_uint_gt(cut_count, 10 * run_count);
}

START_TEST(random_strokes_leave_valid_meshes)
{
    hssbem_mesh *const mesh = draft_mesh(_i == 0 ? cube() : draft_ellipsoid((vec3){0, 0, 0}, (vec3){3, 2, 0.6}, 400));
    cut_at_random(mesh, (uint64_t)_i, 5);
    hssbem_mesh_destroy(mesh);
}
END_TEST

START_TEST(random_strokes_leave_valid_organs)
{
    hssbem_mesh *mesh;
    ASSERT_OK(hssbem_mesh_read(shared_path("cases/%s/mesh.off", _i == 0 ? "liver" : "gallbladder"), &mesh));
    cut_at_random(mesh, 7, 5);
    hssbem_mesh_destroy(mesh);
}
END_TEST

static patient cut_in_units(double scale)
{
    const draft shape = draft_ellipsoid((vec3){0, 0, 0}, (vec3){3, 2, 2}, 300);
    patient body = admit(draft_place(shape, 0, scale, (vec3){0, 0, 0}));
    uint64_t seed = 3;
    stroke last;
    for (size_t i = 0; i < 10; i++) {
        last = random_stroke(&(surface){shape.vertex_count, shape.triangle_count, shape.vertices, shape.triangles}, 0.7,
                             i > 0 ? &last : NULL, &seed);
        cut_by(&body,
               draft_surface(draft_place(draft_copy(stroke_sheet(last, &body.sheets)), 0, scale, (vec3){0, 0, 0})));
    }
    return body;
}

START_TEST(cuts_repeat_and_do_not_depend_on_the_unit)
{
    static const double SCALES[] = {1, 0x1p-20, 1000};
    patient first = cut_in_units(1);
    patient second = cut_in_units(SCALES[_i]);
    const surface *const a = &first.mesh->surface;
    const surface *const b = &second.mesh->surface;
    ck_assert_uint_eq(a->vertex_count, b->vertex_count);
    for (size_t v = 0; v < a->vertex_count && _i < 2; v++) {
        ck_assert_double_eq(vec3_distance(vec3_scale(SCALES[_i], a->vertices[v]), b->vertices[v]), 0);
    }
    ck_assert_double_eq_tol(second.verdict.cut_area / (SCALES[_i] * SCALES[_i]), first.verdict.cut_area, 1e-6);
    discharge(&first);
    discharge(&second);
}
END_TEST

/* The cube has a slit, another wholly inside, and a box that has come free within it. */
static patient wounded_cube(void)
{
    patient body = admit(cube());
    cut_along(&body, slit(1.4, -1, 9, 4.5, 9));
    cut_along(&body, slit(6.6, 2, 6, 2, 6));
    cut_by(&body, draft_surface(draft_box((vec3){3, 2, 2}, (vec3){5, 6, 6}, 1)));
    return body;
}

static void assert_sound(const hssbem_mesh *mesh, double volume, size_t twin_count)
{
    hssbem_report *report;
    ASSERT_OK(hssbem_report_create(mesh, &report));
    ASSERT_OK(hssbem_report_check(report));
    ck_assert_double_eq_tol(hssbem_report_volume(report), volume, 1e-9 * volume);
    ck_assert_uint_eq(hssbem_report_count(report, HSSBEM_FINDING_COMPONENT), 4);
    for (size_t i = 0; i < hssbem_report_count(report, HSSBEM_FINDING_THIN_PLACE); i++) {
        double thickness;
        ASSERT_OK(hssbem_report_get_finding(report, HSSBEM_FINDING_THIN_PLACE, i, NULL, &thickness));
        ck_assert_double_gt(thickness, 1);
    }
    hssbem_report_destroy(report);
    size_t count = 0;
    for (size_t t = 0; t < hssbem_mesh_triangle_count(mesh); t++) {
        count += hssbem_mesh_twins(mesh)[t] != UINT32_MAX;
    }
    ck_assert_uint_eq(count, twin_count);
}

START_TEST(copies_of_a_cut_mesh_keep_its_cuts)
{
    patient body = wounded_cube();
    size_t count = 0;
    for (size_t t = 0; t < body.mesh->surface.triangle_count; t++) {
        const vec3 at = surface_centroid(&body.mesh->surface, t);
        count += vec3_largest(vec3_max(at, vec3_sub((vec3){8, 8, 8}, at))) < 8 - 1e-9;
    }
    assert_sound(body.mesh, 512, count);
    hssbem_mesh *copies[3];
    ASSERT_OK(hssbem_mesh_scale(body.mesh, 3, &copies[0]));
    ASSERT_OK(hssbem_mesh_mirror(body.mesh, (double[]){1, 2, 3}, (double[]){3, 1, 2}, &copies[1]));
    ASSERT_OK(hssbem_mesh_subdivide(copies[1], &copies[2]));
    for (size_t i = 0; i < 3; i++) {
        assert_sound(copies[i], i == 0 ? 27 * 512 : 512, i == 2 ? 4 * count : count);
        patient again = admit_mesh(copies[i]);
        ck_assert(
            cut_along(&again, (stroke){{0, 4.3, 0}, {1, 0, 0}, {0, 0, 1}, {-99, 99}, {-99, 99}, .cells = {1, 1}}));
        discharge(&again);
    }
    discharge(&body);
}
END_TEST

START_TEST(what_would_weld_a_cut_refuses_it)
{
    patient body = admit(cube());
    ck_assert_ptr_null(hssbem_mesh_twins(NULL));
    ck_assert_ptr_null(hssbem_mesh_twins(body.mesh));
    hssbem_builder *builder;
    hssbem_tool *tool;
    hssbem_mesh *prepared;
    ASSERT_OK(hssbem_builder_create(body.mesh, 1, 0.3, &builder));
    cut_along(&body, slit(1.4, -1, 9, 4.5, 9));
    ASSERT_FAILS(hssbem_builder_add_cavity(builder, body.mesh), HSSBEM_ERROR_UNSUPPORTED, "uncut mesh");
    hssbem_builder_destroy(builder);
    ASSERT_FAILS(hssbem_builder_create(body.mesh, 1, 0.3, &builder), HSSBEM_ERROR_UNSUPPORTED, "uncut mesh");
    ASSERT_FAILS(hssbem_tool_create_mesh(body.mesh, HSSBEM_MESH_SOLID, &tool), HSSBEM_ERROR_UNSUPPORTED, "uncut mesh");
    ASSERT_FAILS(hssbem_mesh_prepare(body.mesh, 500, &prepared, NULL), HSSBEM_ERROR_UNSUPPORTED, "uncut mesh");
    discharge(&body);
}
END_TEST

START_TEST(a_saved_mesh_keeps_its_cuts_and_damage_to_them_is_found)
{
    patient body = wounded_cube();
    const surface *const shape = &body.mesh->surface;
    archive file = hsb_archive_for_saving(NULL);
    hsb_archive_mesh(&file, shape->vertex_count, shape->triangle_count, &body.mesh);
    const size_t size = file.offset;
    char *const bytes = HSB_ALLOCATE(&body.sheets, size, char);
    hssbem_mesh spoiled = *body.mesh;
    hssbem_mesh *saved = &spoiled;
    const uint32_t **const arrays[] = {&spoiled.twins, &spoiled.roots, &spoiled.first_copies};
    if (_i < 3) {
        const size_t count = _i < 2 ? shape->triangle_count : shape->vertex_count;
        uint32_t *const numbers = memcpy(TEST_ARRAY(count, uint32_t), *arrays[_i], count * sizeof(uint32_t));
        numbers[count - 1] = 0;
        *arrays[_i] = numbers;
    }
    file = hsb_archive_for_saving(bytes);
    hsb_archive_mesh(&file, shape->vertex_count, shape->triangle_count, &saved);
    hsb_archive_seal(&file);
    hssbem_mesh *loaded = NULL;
    ASSERT_OK(hsb_archive_for_loading(bytes, size, &body.sheets, &file));
    hsb_archive_mesh(&file, shape->vertex_count, shape->triangle_count, &loaded);
    ck_assert_int_eq(file.status, _i < 3 ? HSSBEM_ERROR_CORRUPT : HSSBEM_OK);
    if (_i == 3) {
        ck_assert(memcmp(loaded->twins, body.mesh->twins, shape->triangle_count * sizeof(uint32_t)) == 0);
        ck_assert(memcmp(loaded->roots, body.mesh->roots, shape->triangle_count * sizeof(uint32_t)) == 0);
        ck_assert(memcmp(loaded->first_copies, body.mesh->first_copies, shape->vertex_count * sizeof(uint32_t)) == 0);
    }
    hssbem_mesh_destroy(loaded);
    discharge(&body);
}
END_TEST

typedef struct operation {
    const patient *body;
    surface sheet;
} operation;

static hssbem_status try_to_cut_and_subdivide(void *context)
{
    const operation *const planned = context;
    arena memory = {0};
    hssbem_mesh *cut = NULL;
    hssbem_mesh *finer = NULL;
    cut_lineage lineage;
    hssbem_status status =
        hsb_cut_mesh(planned->body->mesh, planned->body->faces_inwards, &planned->sheet, &memory, &cut, &lineage);
    status = status == HSSBEM_OK ? hssbem_mesh_subdivide(cut, &finer) : status;
    hssbem_mesh_destroy(cut);
    hssbem_mesh_destroy(finer);
    hsb_arena_free(&memory);
    return status;
}

START_TEST(cutting_survives_each_failed_allocation)
{
    patient body = admit(draft_box((vec3){0, 0, 0}, (vec3){8, 8, 8}, 3));
    cut_along(&body, slit(3.4, -1, 9, 4, 9));
    stroke shape = slit(2, -3, 3, 2, 9);
    shape.centre.y = 4;
    shape.bend = 0.25;
    shape.cells[0] = 2;
    fail_each_allocation(try_to_cut_and_subdivide, &(operation){&body, stroke_sheet(shape, &body.sheets)});
    discharge(&body);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_slit_on_or_near_or_between_edges_has_its_area_and_no_slivers, 0, 6);
    tcase_add_test(tests, the_cut_does_not_depend_on_how_the_sheet_is_meshed);
    tcase_add_test(tests, sheets_that_miss_or_skim_cut_nothing);
    tcase_add_loop_test(tests, strokes_that_go_on_from_each_other_make_one_slit_and_then_two_pieces, 0, 8);
    tcase_add_test(tests, cuts_cross_and_end_on_each_other);
    tcase_add_test(tests, a_cut_may_lie_wholly_inside_or_within_one_triangle);
    tcase_add_loop_test(tests, a_closed_sheet_frees_what_it_encloses, 0, 6);
    tcase_add_test(tests, a_curved_cut_stays_near_its_sheet);
    tcase_add_test(tests, seams_and_cavities_are_cut_like_the_rest);
    tcase_add_loop_test(tests, random_strokes_leave_valid_meshes, 0, 2);
    if (have_shared_data("random strokes on organs")) {
        tcase_add_loop_test(tests, random_strokes_leave_valid_organs, 0, 2);
    }
    tcase_add_loop_test(tests, cuts_repeat_and_do_not_depend_on_the_unit, 0, 3);
    tcase_add_test(tests, copies_of_a_cut_mesh_keep_its_cuts);
    tcase_add_test(tests, what_would_weld_a_cut_refuses_it);
    tcase_add_loop_test(tests, a_saved_mesh_keeps_its_cuts_and_damage_to_them_is_found, 0, 4);
    tcase_add_test(tests, cutting_survives_each_failed_allocation);
}
