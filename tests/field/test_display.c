/* Display meshes, on bodies whose every node is given its displacement. */
#include <stdlib.h>

#include "base/cpu.h"
#include "mesh/adjacency.h"
#include "mesh/drafts.h"

enum { METHOD_COUNT = 2 };
static const vec3 ORIGIN = {0, 0, 0};
static const vec3 ROUND = {1, 1, 1};

typedef vec3 (*motion)(vec3 point);

typedef struct stage {
    hssbem_body *body;
    hssbem_display *display;
    size_t count;
    float (*vertices)[6]; /* a position and a normal */
} stage;

static hssbem_body *body_of(draft shape, int method)
{
    hssbem_mesh *const mesh = draft_mesh(shape);
    hssbem_builder *builder = NULL;
    hssbem_model *model = NULL;
    hssbem_body *body = NULL;
    ASSERT_OK(hssbem_builder_create(mesh, 1, 0.3, &builder));
    ASSERT_OK(hssbem_builder_set_method(builder, (hssbem_method)method));
    ASSERT_OK(hssbem_builder_set_refinement(builder, 0, 0));
    ASSERT_OK(hssbem_model_build(builder, &model));
    ASSERT_OK(hssbem_body_create(model, &body));
    hssbem_model_destroy(model);
    hssbem_builder_destroy(builder);
    hssbem_mesh_destroy(mesh);
    return body;
}

static stage open_stage(draft coarse, int method, draft fine)
{
    stage made = {body_of(coarse, method), NULL, fine.vertex_count, test_memory(fine.vertex_count, sizeof(float[6]))};
    hssbem_mesh *const mesh = draft_mesh(fine);
    ASSERT_OK(hssbem_display_create(hssbem_body_model(made.body), mesh, &made.display));
    hssbem_mesh_destroy(mesh);
    return made;
}

static void close_stage(stage *shown)
{
    hssbem_body_destroy(shown->body);
    hssbem_display_destroy(shown->display);
}

/* Moves the body, and reads the display from a snapshot. */
static void show(stage *shown, motion move)
{
    const hssbem_model *const model = hssbem_body_model(shown->body);
    for (uint32_t node = 0; node < hssbem_model_node_count(model); node++) {
        const vec3 rest = vec3_load(hssbem_model_node_positions(model) + 3 * node);
        double displacement[3];
        vec3_store(vec3_sub(move(rest), rest), displacement);
        ASSERT_OK(hssbem_body_set_displacements(shown->body, 1, &node, displacement));
    }
    hssbem_body *snapshot = NULL;
    ASSERT_OK(hssbem_body_solve(shown->body));
    ASSERT_OK(hssbem_body_create(model, &snapshot));
    ASSERT_OK(hssbem_body_copy_answer(shown->body, snapshot));
    ASSERT_OK(hssbem_display_get_vertices(shown->display, snapshot, shown->count, shown->vertices[0], sizeof(float[6]),
                                          shown->vertices[0] + 3, sizeof(float[6])));
    hssbem_body_destroy(snapshot);
}

static vec3 widen(const float xyz[3])
{
    return (vec3){(double)xyz[0], (double)xyz[1], (double)xyz[2]};
}

/* NaN if any is. */
static double worse(double worst, double error)
{
    return error > worst || isnan(error) ? error : worst;
}

static double position_error(const stage *shown, draft fine, motion move)
{
    double worst = 0;
    for (size_t v = 0; v < shown->count; v++) {
        worst = worse(worst, vec3_distance(widen(shown->vertices[v]), move(fine.vertices[v])));
    }
    return worst;
}

static vec3 stay(vec3 p)
{
    return p;
}

static vec3 tumble(vec3 p)
{
    return vec3_add(turn(p, 2.5), (vec3){1, -2, 0.5});
}

/* Wraps the x axis round a circle of radius 2. */
static vec3 bend(vec3 p)
{
    return (vec3){(2 - p.z) * sin(p.x / 2), p.y, 2 - (2 - p.z) * cos(p.x / 2)};
}

START_TEST(rigid_motions_are_exact_whatever_the_coarse_mesh)
{
    const draft fine = draft_ellipsoid(ORIGIN, (vec3){1.1, 0.9, 0.3}, 1000);
    const draft shapes[] = {draft_ellipsoid(ORIGIN, (vec3){1, 1, 0.02}, 40),
                            draft_unweld(draft_box((vec3){-1, -1, -0.2}, (vec3){1, 1, 0.2}, 2))};
    const draft coarse = shapes[_i / METHOD_COUNT];
    coarse.triangles[3] = triangle_turned(coarse.triangles[3]);
    stage shown = open_stage(coarse, _i % METHOD_COUNT, fine);
    show(&shown, stay);
    ck_assert_double_lt(position_error(&shown, fine, stay), 1e-6);
    vec3 *const normals = TEST_ARRAY(shown.count, vec3);
    for (size_t v = 0; v < shown.count; v++) {
        normals[v] = widen(shown.vertices[v] + 3);
    }
    show(&shown, tumble);
    ck_assert_double_lt(position_error(&shown, fine, tumble), 2e-6);
    for (size_t v = 0; v < shown.count; v++) {
        ck_assert_double_lt(vec3_distance(widen(shown.vertices[v] + 3), turn(normals[v], 2.5)), 2e-6);
    }
    close_stage(&shown);
}
END_TEST

/* The sharpest fold between neighbouring triangles, in radians. */
static double sharpest_crease(surface shape)
{
    arena memory = {0};
    adjacency neighbours;
    ASSERT_OK(hsb_find_adjacency(&shape, &memory, &neighbours));
    double worst = 0;
    for (size_t side = 0; side < 3 * shape.triangle_count; side++) {
        worst = worse(worst, vec3_distance(vec3_unit(surface_area_normal(&shape, side / 3)),
                                           vec3_unit(surface_area_normal(&shape, neighbours.twins[side] / 3))));
    }
    hsb_arena_free(&memory);
    return worst;
}

START_TEST(a_bent_ball_is_accurate_and_shows_no_facets)
{
    const draft fine = draft_place(draft_ellipsoid(ORIGIN, ROUND, 20000), 1, 1, ORIGIN);
    stage shown = open_stage(draft_ellipsoid(ORIGIN, ROUND, 300), _i, fine);
    show(&shown, bend);
    const draft exact = draft_copy(draft_surface(fine));
    const draft drawn = draft_copy(draft_surface(fine));
    double normal_error = 0;
    for (size_t v = 0; v < shown.count; v++) {
        const vec3 p = fine.vertices[v];
        const vec3 n = {p.x * 2 / (2 - p.z), p.y, p.z}; /* before the turn */
        const vec3 normal = {n.x * cos(p.x / 2) - n.z * sin(p.x / 2), n.y, n.x * sin(p.x / 2) + n.z * cos(p.x / 2)};
        normal_error = worse(normal_error, vec3_distance(widen(shown.vertices[v] + 3), vec3_unit(normal)));
        exact.vertices[v] = bend(p);
        drawn.vertices[v] = widen(shown.vertices[v]);
    }
    /* Coarse edges are 0.31 long: linear interpolation would be off by 0.31^2 / 16 = 0.006, with creases of 0.15. The
     * nodes of collocation lie 0.03 under the vertices, and do not see the strain of up to 0.5 in between. */
    ck_assert_double_lt(position_error(&shown, fine, bend), _i == 0 ? 0.002 : 0.025);
    ck_assert_double_lt(normal_error, 0.06);
    ck_assert_double_lt(sharpest_crease(draft_surface(drawn)), 1.3 * sharpest_crease(draft_surface(exact)));
    close_stage(&shown);
}
END_TEST

START_TEST(copies_along_seams_get_the_same_bits)
{
    const draft whole = draft_ellipsoid(ORIGIN, ROUND, 500);
    stage shown = open_stage(draft_ellipsoid(ORIGIN, ROUND, 40), 0, draft_join(whole, draft_unweld(whole)));
    show(&shown, bend);
    for (size_t i = 0; i < 3 * whole.triangle_count; i++) {
        ck_assert_mem_eq(shown.vertices[whole.vertex_count + i], shown.vertices[whole.triangles[i / 3].corners[i % 3]],
                         sizeof(float[6]));
    }
    close_stage(&shown);
}
END_TEST

static vec3 slide_the_upper_half(vec3 p)
{
    return p.z > 0 ? vec3_add(p, (vec3){1, 0, 0}) : p;
}

static vec3 slide(vec3 p)
{
    return vec3_add(p, (vec3){1, 0, 0});
}

START_TEST(a_face_that_bulges_across_a_gap_keeps_to_its_own_side)
{
    const draft coarse = draft_join(draft_box((vec3){-1, -1, -1}, (vec3){1, 1, -0.01}, 2),
                                    draft_box((vec3){-1, -1, 0.01}, (vec3){1, 1, 1}, 2));
    const draft fine = draft_box((vec3){-1, -1, 0.01}, (vec3){1, 1, 1}, 8);
    for (size_t v = 0; v < fine.vertex_count; v++) {
        const vec3 p = fine.vertices[v];
        fine.vertices[v].z -= 0.05 * (1 - p.x * p.x) * (1 - p.y * p.y);
    }
    for (size_t t = 0; _i / METHOD_COUNT == 1 && t < fine.triangle_count; t++) {
        fine.triangles[t] = triangle_turned(fine.triangles[t]);
    }
    stage shown = open_stage(coarse, _i % METHOD_COUNT, fine);
    show(&shown, slide_the_upper_half);
    ck_assert_double_lt(position_error(&shown, fine, slide), 1e-6);
    close_stage(&shown);
}
END_TEST

/* A tube of radius 8 round a helix of radius 20, whose turns lie 0.3 apart. Its ends are open. */
static draft draft_coil(void)
{
    enum { STEPS = 100, AROUND = 20 };
    const draft coil = {(STEPS + 1) * AROUND, 2 * STEPS * AROUND, TEST_ARRAY((STEPS + 1) * AROUND, vec3),
                        TEST_ARRAY(2 * STEPS * AROUND, triangle)};
    for (uint32_t v = 0; v < coil.vertex_count; v++) {
        const uint32_t step = v / AROUND;
        const double turns = 1.25 * step / STEPS;
        const double around = 2 * M_PI * (v % AROUND) / AROUND;
        const double radius = 20 + 8 * cos(around);
        const uint32_t beside = step * AROUND + (v + 1) % AROUND;
        coil.vertices[v] =
            (vec3){radius * cos(2 * M_PI * turns), radius * sin(2 * M_PI * turns), 16.3 * turns + 8 * sin(around)};
        if (step < STEPS) {
            coil.triangles[2 * v] = (triangle){{v, v + AROUND, beside + AROUND}};
            coil.triangles[2 * v + 1] = (triangle){{v, beside + AROUND, beside}};
        }
    }
    return coil;
}

START_TEST(a_scan_does_not_tear_between_the_turns_of_a_coil)
{
    const double unit = _i == 0 ? 1 : 0.001;
    const draft fine = draft_place(draft_coil(), 0, unit, ORIGIN);
    hssbem_mesh *const scan = draft_mesh(fine);
    hssbem_mesh *coarse = NULL;
    ASSERT_OK(hssbem_mesh_prepare(scan, 400, &coarse, NULL));
    stage shown = open_stage(draft_copy(coarse->surface), 0, fine);
    for (uint32_t node = 0; node < coarse->surface.vertex_count; node++) {
        const double height = coarse->surface.vertices[node].z / unit;
        if (height < -3 || height > 25) {
            ASSERT_OK(
                hssbem_body_set_displacements(shown.body, 1, &node, (const double[]){0, 0, height > 0 ? 5 * unit : 0}));
        }
    }
    ASSERT_OK(hssbem_body_solve(shown.body));
    ASSERT_OK(hssbem_display_get_vertices(shown.display, shown.body, shown.count, shown.vertices[0], sizeof(float[6]),
                                          NULL, 0));
    /* The turns part by about 5, and the shortest edges are 1 long. The tube itself stretches by a few percent. */
    const surface rest = draft_surface(fine);
    double stretch = 0;
    for (uint32_t side = 0; side < 3 * rest.triangle_count; side++) {
        const uint32_t start = side_start(&rest, side);
        const uint32_t end = side_end(&rest, side);
        stretch = worse(stretch, vec3_distance(widen(shown.vertices[start]), widen(shown.vertices[end])) /
                                     vec3_distance(rest.vertices[start], rest.vertices[end]));
    }
    ck_assert_double_lt(stretch, 1.1);
    close_stage(&shown);
    hssbem_mesh_destroy(coarse);
    hssbem_mesh_destroy(scan);
}
END_TEST

START_TEST(points_take_the_normals_of_the_model_or_of_the_caller)
{
    draft points = draft_ellipsoid(ORIGIN, ROUND, 200);
    points.triangle_count = 0;
    const draft coarse = draft_ellipsoid(ORIGIN, ROUND, 100);
    for (size_t t = 0; t < coarse.triangle_count; t++) {
        coarse.triangles[t] = triangle_turned(coarse.triangles[t]);
    }
    stage shown = open_stage(coarse, 0, points);
    show(&shown, tumble);
    vec3 *const own = TEST_ARRAY(shown.count, vec3);
    vec3 *const at_rest = TEST_ARRAY(shown.count, vec3);
    ASSERT_OK(hssbem_display_get_normals(shown.display, shown.count, (double *)at_rest));
    for (size_t v = 0; v < shown.count; v++) {
        ck_assert_double_lt(vec3_distance(at_rest[v], points.vertices[v]), 0.1);
        ck_assert_double_lt(vec3_distance(widen(shown.vertices[v] + 3), turn(points.vertices[v], 2.5)), 0.1);
        own[v].y = 3;
    }
    ASSERT_OK(hssbem_display_set_normals(shown.display, shown.count, (const double *)own));
    own[0] = ROUND;
    own[1] = ORIGIN;
    ASSERT_FAILS(hssbem_display_set_normals(shown.display, shown.count, (const double *)own), HSSBEM_ERROR_ARGUMENT,
                 "normal 1");
    float *const packed = TEST_ARRAY(3 * shown.count, float);
    ASSERT_OK(hssbem_display_get_vertices(shown.display, shown.body, shown.count, NULL, 0, packed, 0));
    ASSERT_OK(hssbem_display_get_normals(shown.display, shown.count, (double *)at_rest));
    ASSERT_FAILS(hssbem_display_get_normals(shown.display, 1, (double *)at_rest), HSSBEM_ERROR_ARGUMENT, "count");
    ASSERT_FAILS(hssbem_display_get_normals(shown.display, shown.count, NULL), HSSBEM_ERROR_ARGUMENT, "xyz is NULL");
    for (size_t v = 0; v < shown.count; v++) {
        ck_assert_double_lt(vec3_distance(at_rest[v], (vec3){0, 1, 0}), 1e-7);
        ck_assert_double_lt(vec3_distance(widen(packed + 3 * v), turn((vec3){0, 1, 0}, 2.5)), 1e-6);
    }
    close_stage(&shown);
}
END_TEST

START_TEST(every_kernel_agrees_with_the_plain_one)
{
    const draft coarse = draft_ellipsoid(ORIGIN, ROUND, 40);
    const draft fine = draft_ellipsoid(ORIGIN, ROUND, 200);
    const cpu_target best = hsb_cpu_target();
    stage plain = {0};
    for (cpu_target target = CPU_PLAIN; target <= best; target++) {
        setenv("HSSBEM_KERNELS", hsb_cpu_target_name(target), 1);
        stage shown = open_stage(coarse, 0, fine);
        show(&shown, bend);
        plain = target == CPU_PLAIN ? shown : plain;
        for (size_t i = 0; i < 6 * shown.count; i++) {
            ck_assert(fabsf(shown.vertices[i / 6][i % 6] - plain.vertices[i / 6][i % 6]) < 1e-6F);
        }
        close_stage(&shown);
    }
}
END_TEST

typedef struct binding_request {
    const hssbem_model *model;
    hssbem_mesh *mesh;
} binding_request;

static hssbem_status bind_and_drop(void *context)
{
    const binding_request *const request = context;
    hssbem_display *display = NULL;
    const hssbem_status status = hssbem_display_create(request->model, request->mesh, &display);
    hssbem_display_destroy(display);
    return status;
}

START_TEST(bad_arguments_and_lack_of_memory_are_refused)
{
    const draft shape = draft_ellipsoid(ORIGIN, ROUND, 8);
    stage shown = open_stage(shape, 0, shape);
    float *const out = shown.vertices[0];
    const hssbem_status bad = HSSBEM_ERROR_ARGUMENT;
    ASSERT_FAILS(hssbem_display_get_vertices(shown.display, shown.body, 5, out, 0, NULL, 0), bad, "has 6 vertices");
    ASSERT_FAILS(hssbem_display_get_vertices(shown.display, shown.body, 6, out, 3, NULL, 0), bad, "stride of 3 bytes");
    hssbem_body *const stranger = body_of(shape, 0);
    ASSERT_FAILS(hssbem_display_get_vertices(shown.display, stranger, 6, out, 0, NULL, 0), bad, "another model");
    hssbem_body_destroy(stranger);

    binding_request request = {hssbem_body_model(shown.body), draft_mesh(draft_place(shape, 0, 1000, ORIGIN))};
    ASSERT_FAILS(bind_and_drop(&request), bad, "same units");
    hssbem_mesh_destroy(request.mesh);
    request.mesh = draft_mesh(shape);
    fail_each_allocation(bind_and_drop, &request);
    hssbem_mesh_destroy(request.mesh);
    close_stage(&shown);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, rigid_motions_are_exact_whatever_the_coarse_mesh, 0, 2 * METHOD_COUNT);
    tcase_add_loop_test(tests, a_bent_ball_is_accurate_and_shows_no_facets, 0, METHOD_COUNT);
    tcase_add_test(tests, copies_along_seams_get_the_same_bits);
    tcase_add_loop_test(tests, a_face_that_bulges_across_a_gap_keeps_to_its_own_side, 0, 2 * METHOD_COUNT);
    tcase_add_loop_test(tests, a_scan_does_not_tear_between_the_turns_of_a_coil, 0, 2);
    tcase_add_test(tests, points_take_the_normals_of_the_model_or_of_the_caller);
    tcase_add_test(tests, every_kernel_agrees_with_the_plain_one);
    tcase_add_test(tests, bad_arguments_and_lack_of_memory_are_refused);
}
