/* The dense route against the definition of the compliance, and the hierarchical route against the dense one. */
#include "base/box.h"
#include "base/lapack.h"
#include "bem/dense_stiffness.h"
#include "mesh/solids.h"
#include "support/organ.h"

typedef bool (*anchor_rule)(vec3 point, size_t index);

/* The solid lies about the origin, with a diagonal of 1. */
static bool at_one_end(vec3 point, size_t index)
{
    (void)index;
    return point.x < -0.4;
}

static bool at_both_ends(vec3 point, size_t index)
{
    (void)index;
    return fabs(point.x) > 0.45;
}

static bool scattered(vec3 point, size_t index)
{
    (void)point;
    return index % 29 == 0;
}

static bool everywhere(vec3 point, size_t index)
{
    (void)point;
    (void)index;
    return true;
}

static compliance_problem pose_surface(const surface *shape, anchor_rule is_anchor, double poisson, arena *memory)
{
    const size_t count = shape->vertex_count;
    const box bounds = box_of_points(count, shape->vertices);
    vec3 *const points = TEST_ARRAY(2 * count, vec3);
    bool *const anchored = TEST_ARRAY(count, bool);
    compliance_problem problem = {.free_count = count, .poisson = poisson, .tolerance = 0.003};
    for (size_t v = 0; v < count; v++) {
        points[v] = vec3_scale(1 / vec3_length(box_size(bounds)), vec3_sub(shape->vertices[v], box_centre(bounds)));
        anchored[v] = is_anchor != NULL && is_anchor(points[v], v);
        problem.free_count -= anchored[v];
    }
    uint32_t *const order = TEST_ARRAY(count, uint32_t);
    uint32_t *const places = TEST_ARRAY(count, uint32_t);
    ASSERT_OK(hsb_cluster_tree_build(count, points, anchored, 16, memory, &problem.tree, order));
    for (uint32_t v = 0; v < count; v++) {
        points[count + v] = points[order[v]];
        places[order[v]] = v;
    }
    triangle *const triangles = TEST_ARRAY(shape->triangle_count, triangle);
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        triangles[k / 3].corners[k % 3] = places[shape->triangles[k / 3].corners[k % 3]];
    }
    problem.boundary = (surface){count, shape->triangle_count, points + count, triangles};
    return problem;
}

/* It destroys the mesh. */
static compliance_problem pose(hssbem_mesh *mesh, anchor_rule is_anchor, double poisson, arena *memory)
{
    solid_set found;
    ASSERT_OK(hsb_find_solids(&mesh->surface, memory, &found));
    hssbem_mesh_destroy(mesh);
    return pose_surface(&found.solids[0].boundary, is_anchor, poisson, memory);
}

static hssbem_mesh *warped(hssbem_mesh *mesh, vec3 (*warp)(vec3))
{
    surface shape = mesh->surface;
    vec3 *const points = TEST_ARRAY(shape.vertex_count, vec3);
    for (size_t v = 0; v < shape.vertex_count; v++) {
        points[v] = warp(shape.vertices[v]);
    }
    shape.vertices = points;
    hssbem_mesh *made = NULL;
    ASSERT_OK(hsb_mesh_from_surface(&shape, &made));
    hssbem_mesh_destroy(mesh);
    return made;
}

static vec3 grade(vec3 x)
{
    return (vec3){exp(4 * x.x), exp(4 * x.y), exp(4 * x.z)};
}

static vec3 pinch_waist(vec3 x)
{
    const double width = fmin(0.02 + 2 * x.x * x.x, 1);
    return (vec3){x.x, width * x.y, width * x.z};
}

static matrix zeros(size_t rows, size_t columns)
{
    return matrix_view(TEST_ARRAY(rows * columns, double), rows, columns);
}

static matrix identity(size_t size)
{
    const matrix unit = zeros(size, size);
    for (size_t i = 0; i < size; i++) {
        *matrix_at(unit, i, i) = 1;
    }
    return unit;
}

static loose_compliance follow(const compliance_route *route, const compliance_problem *problem, arena *memory)
{
    loose_compliance result;
    ASSERT_OK(route->run(problem, &(thread_pool){0}, memory, &result));
    return result;
}

static matrix applied(const loose_compliance *result, matrix inputs)
{
    const matrix outputs = zeros(inputs.rows, inputs.columns);
    ASSERT_OK(hsb_hss_multiply(&result->compliance, inputs, outputs));
    return outputs;
}

static double worst_column(matrix got, matrix expected)
{
    double worst = 0;
    for (size_t j = 0; got.rows > 0 && j < got.columns; j++) {
        const double error = relative_error(got.rows, matrix_at(got, 0, j), matrix_at(expected, 0, j));
        ck_assert(isfinite(error));
        worst = fmax(worst, error);
    }
    return worst;
}

/* The forces that hold the first vertices, which lie together, shifted along each axis and squeezed. */
static matrix holding_forces(const compliance_problem *problem, matrix compliance, size_t count)
{
    const matrix block = zeros(3 * count, 3 * count);
    const matrix forces = zeros(3 * count, 4);
    hsb_matrix_copy(matrix_block(compliance, 0, 0, block.rows, block.rows), block);
    for (size_t i = 0; i < forces.rows; i++) {
        *matrix_at(forces, i, i % 3) = 1;
        *matrix_at(forces, i, 3) = -vec3_component(problem->boundary.vertices[i / 3], i % 3);
    }
    ASSERT_OK(hsb_solve_general(block, forces));
    return forces;
}

/* Under a force on each vertex, a shift of each anchor, and given displacements of few, many and all vertices. */
static void assert_routes_agree(const compliance_problem *problem, arena *memory)
{
    const loose_compliance loose = follow(&hsb_hierarchical_route, problem, memory);
    const loose_compliance dense = follow(&hsb_dense_route, problem, memory);
    const matrix expected = dense.compliance.nodes[0].diagonal;
    const matrix got = applied(&loose, identity(expected.rows));
    const size_t split = 3 * problem->free_count;
    const size_t rest = got.rows - split;
    ck_assert_double_lt(worst_column(matrix_block(got, 0, 0, split, split), expected), problem->tolerance);
    ck_assert_double_lt(worst_column(matrix_rows(got, split, rest), matrix_rows(expected, split, rest)),
                        problem->tolerance);
    for (size_t count = problem->free_count; count > 0; count /= 6) {
        ck_assert_double_lt(worst_column(holding_forces(problem, got, count), holding_forces(problem, expected, count)),
                            problem->tolerance);
    }
    const size_t vertex_count = problem->boundary.vertex_count;
    ck_assert_double_lt(worst_column(matrix_view(loose.vertex_stiffness, 9, vertex_count),
                                     matrix_view(dense.vertex_stiffness, 9, vertex_count)),
                        0.01);
}

START_TEST(the_dense_route_swaps_the_roles_of_force_and_displacement)
{
    arena memory = {0};
    const compliance_problem problem = pose(box_mesh((vec3){3, 1, 1}, 9, 4, 4), at_one_end, 0.45, &memory);
    const size_t size = 3 * problem.boundary.vertex_count;
    const size_t split = 3 * problem.free_count;
    const matrix stiffness = zeros(size, size);
    ASSERT_OK(hsb_dense_stiffness(&problem.boundary, problem.poisson, &(thread_pool){0}, stiffness));
    const loose_compliance result = follow(&hsb_dense_route, &problem, &memory);
    const matrix outputs = applied(&result, identity(size));

    const matrix displacements = identity(size);
    const matrix expected = identity(size);
    const matrix forces = zeros(size, size);
    hsb_matrix_copy(matrix_rows(outputs, 0, split), displacements);
    hsb_matrix_copy(matrix_rows(outputs, split, size - split), matrix_rows(expected, split, size - split));
    hsb_matrix_negate(matrix_rows(expected, split, size - split));
    hsb_multiply(1, stiffness, AS_IS, displacements, AS_IS, 0, forces);
    ck_assert_double_lt(worst_column(forces, expected), 1e-6);
    ck_assert_double_eq(result.vertex_stiffness[9 + 5], *matrix_at(stiffness, 5, 4));
    hsb_arena_free(&memory);
}
END_TEST

static compliance_problem hard_problem(int which, arena *memory)
{
    switch (which) {
    case 0: /* slender */
        return pose(box_mesh((vec3){50, 1, 1}, 50, 2, 2), at_one_end, 0.45, memory);
    case 1: /* nearly incompressible, with anchors that surround the free vertices */
        return pose(box_mesh((vec3){15, 1, 1}, 44, 2, 2), at_both_ends, 0.4999, memory);
    case 2: /* a sheet */
        return pose(box_mesh((vec3){3, 1, 0.04}, 22, 7, 1), at_one_end, 0.3, memory);
    case 3: /* a cavity */
        return pose(joined_mesh(sphere_mesh(1, 400), sphere_mesh(0.8, 300), (vec3){0.1, 0, 0}), scattered, 0.4999,
                    memory);
    case 4: /* graded, with slivers */
        return pose(warped(box_mesh((vec3){1, 1, 1}, 8, 8, 8), grade), scattered, -0.5, memory);
    case 5: /* far softer than its mean thickness suggests */
        return pose(warped(box_mesh((vec3){4, 1, 1}, 30, 3, 3), pinch_waist), at_one_end, 0.45, memory);
    case 6:
        return pose(sphere_mesh(1, 300), everywhere, 0.45, memory);
    default: /* smaller than a leaf */
        return pose(box_mesh((vec3){3, 1, 1}, 1, 1, 1), at_one_end, 0, memory);
    }
}

START_TEST(the_routes_agree_on_hard_solids)
{
    arena memory = {0};
    const compliance_problem problem = hard_problem(_i, &memory);
    assert_routes_agree(&problem, &memory);
    hsb_arena_free(&memory);
}
END_TEST

START_TEST(they_agree_to_a_tighter_tolerance)
{
    arena memory = {0};
    compliance_problem problem = pose(box_mesh((vec3){8, 1, 1}, 28, 3, 3), at_one_end, 0.45, &memory);
    problem.tolerance = 1e-4;
    assert_routes_agree(&problem, &memory);
    hsb_arena_free(&memory);
}
END_TEST

/* Three rows of one vertex, two of a second, and one of a third, which on a box along the axes stop every motion. */
static void support_box(compliance_problem *problem)
{
    const vec3 *const points = problem->boundary.vertices;
    const box bounds = box_of_points(problem->free_count, points);
    const vec3 corners[3] = {
        bounds.low, {bounds.high.x, bounds.low.y, bounds.low.z}, {bounds.low.x, bounds.high.y, bounds.low.z}};
    for (uint32_t v = 0; v < problem->free_count; v++) {
        for (uint32_t k = 0; k < 3; k++) {
            for (uint32_t axis = k; axis < 3 && vec3_distance(points[v], corners[k]) < 1e-9; axis++) {
                problem->supports.rows[problem->supports.count++] = 3 * v + axis;
            }
        }
    }
    ck_assert_uint_eq(problem->supports.count, 6);
}

/* A load that balances leaves the supports at rest, however stiff they are. */
START_TEST(a_bar_without_anchors_stretches_by_hookes_law)
{
    arena memory = {0};
    compliance_problem problem = pose(box_mesh((vec3){20, 1, 1}, 44, 2, 2), NULL, 0.3, &memory);
    support_box(&problem);
    const surface *const shape = &problem.boundary;
    const matrix forces = zeros(3 * shape->vertex_count, 1);
    for (size_t k = 0; k < 3 * shape->triangle_count; k++) {
        forces.data[3 * (size_t)shape->triangles[k / 3].corners[k % 3]] +=
            2 * 1.3 * surface_area_normal(shape, k / 3).x / 3;
    }
    const matrix expected = zeros(forces.rows, 1);
    const vec3 held = box_of_points(shape->vertex_count, shape->vertices).low;
    for (size_t v = 0; v < shape->vertex_count; v++) {
        const vec3 x = vec3_sub(shape->vertices[v], held);
        vec3_store((vec3){x.x, -0.3 * x.y, -0.3 * x.z}, expected.data + 3 * v);
    }
    const loose_compliance result = follow(&hsb_hierarchical_route, &problem, &memory);
    ck_assert_double_lt(worst_column(applied(&result, forces), expected), problem.tolerance);
    hsb_arena_free(&memory);
}
END_TEST

typedef struct listener {
    double last;
    double cancel_at;
} listener;

static int hear(void *context, double fraction)
{
    listener *const ear = context;
    ck_assert(ear->last <= fraction && fraction <= 1);
    ear->last = fraction;
    return fraction > ear->cancel_at;
}

static void run_backwards(void *context, size_t count, hssbem_task task, void *job)
{
    (void)context;
    while (count > 0) {
        task(job, --count);
    }
}

static const compliance_route *const routes[] = {&hsb_dense_route, &hsb_hierarchical_route};

START_TEST(a_route_reports_cancels_and_repeats_its_bits)
{
    arena memory = {0};
    const compliance_problem problem = pose(box_mesh((vec3){6, 1, 1}, 24, 2, 2), at_one_end, 0.45, &memory);
    listener ear = {0, 0.1};
    const thread_pool pool = {.parallel = run_backwards, .progress = hear, .progress_context = &ear, .span = 1};
    loose_compliance results[2] = {follow(routes[_i], &problem, &memory)};
    ASSERT_FAILS(routes[_i]->run(&problem, &pool, &memory, &results[1]), HSSBEM_ERROR_CANCELLED, "cancelled");
    ear = (listener){0, 1};
    ASSERT_OK(routes[_i]->run(&problem, &pool, &memory, &results[1]));
    ck_assert_double_gt(ear.last, 0.9);
    const matrix loads = identity(3 * problem.boundary.vertex_count);
    ck_assert_double_eq(worst_column(applied(&results[0], loads), applied(&results[1], loads)), 0);

    route_cost cost;
    ASSERT_OK(routes[_i]->predict(&problem, &cost));
    arena alone = {0};
    follow(routes[_i], &problem, &alone);
    ck_assert_double_eq_tol(cost.result_bytes / (double)alone.byte_count, 1, 0.3);
    hsb_arena_free(&alone);
    hsb_arena_free(&memory);
}
END_TEST

typedef struct attempt {
    const compliance_route *route;
    compliance_problem problem;
} attempt;

static hssbem_status predict_and_run(void *context)
{
    const attempt *const trial = context;
    arena memory = {0};
    hssbem_status status = trial->route->predict(&trial->problem, &(route_cost){0});
    if (status == HSSBEM_OK) {
        status = trial->route->run(&trial->problem, &(thread_pool){0}, &memory, &(loose_compliance){0});
    }
    hsb_arena_free(&memory);
    return status;
}

static bool on_the_right(vec3 point, size_t index)
{
    (void)index;
    return point.x > 0;
}

/* Two cubes are the least surface that has clusters far from each other. */
START_TEST(a_route_survives_each_failed_allocation)
{
    arena memory = {0};
    const vec3 size = {1, 1, 1};
    hssbem_mesh *const cubes = joined_mesh(box_mesh(size, 1, 1, 1), box_mesh(size, 1, 1, 1), (vec3){4, 0, 0});
    attempt trial = {routes[_i], pose_surface(&cubes->surface, on_the_right, 0.3, &memory)};
    trial.problem.tolerance = 0.1;
    support_box(&trial.problem);
    fail_each_allocation_of_long_call(predict_and_run, &trial);
    hssbem_mesh_destroy(cubes);
    hsb_arena_free(&memory);
}
END_TEST

START_TEST(a_second_pass_that_cannot_fit_is_refused)
{
    arena memory = {0};
    compliance_problem problem = pose(crescent_mesh(200), at_one_end, 0.3, &memory);
    problem.memory_limit = 1;
    follow(&hsb_hierarchical_route, &problem, &memory);
    problem = pose(warped(box_mesh((vec3){4, 1, 1}, 16, 2, 2), pinch_waist), at_one_end, 0.3, &memory);
    problem.memory_limit = 1;
    ASSERT_FAILS(hsb_hierarchical_route.run(&problem, &(thread_pool){0}, &memory, &(loose_compliance){0}),
                 HSSBEM_ERROR_MEMORY, "thin neck");
    hsb_arena_free(&memory);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_second_pass_that_cannot_fit_is_refused);
    tcase_add_test(tests, the_dense_route_swaps_the_roles_of_force_and_displacement);
    ADD_SWEEP(tests, the_routes_agree_on_hard_solids, 8, 0, 3, 6, 7);
    tcase_add_test(tests, they_agree_to_a_tighter_tolerance);
    tcase_add_test(tests, a_bar_without_anchors_stretches_by_hookes_law);
    tcase_add_loop_test(tests, a_route_reports_cancels_and_repeats_its_bits, 0, 2);
    tcase_add_loop_test(tests, a_route_survives_each_failed_allocation, 0, 2);
}
