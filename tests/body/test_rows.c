/* Rows along one direction and inside triangles, and the compliance that hosts fetch. */
#include <string.h>

#include "base/lapack.h"
#include "base/random.h"
#include "model/model.h"
#include "support/loadings.h"

enum { ROW_COUNT = 40 };

typedef struct some_rows {
    triangle nodes[ROW_COUNT];
    vec3 weights[ROW_COUNT];
    vec3 directions[ROW_COUNT];
} some_rows;

/* At random points of every third triangle, so some lie partly or wholly on anchors. */
static some_rows scatter_rows(const organ *o)
{
    some_rows rows;
    uint64_t seed = 3;
    for (size_t i = 0; i < ROW_COUNT; i++) {
        rows.nodes[i] = o->model->mesh->surface.triangles[3 * i];
        const double first = 0.3 + 0.2 * random_signed(&seed);
        const double second = 0.3 + 0.2 * random_signed(&seed);
        rows.weights[i] = (vec3){first, second, 1 - first - second};
        rows.directions[i] = (vec3){2, 4 * first - 1, 3 * random_signed(&seed)};
    }
    return rows;
}

static double along_row(const some_rows *rows, size_t i, const vec3 *displacements)
{
    double sum = 0;
    for (size_t k = 0; k < 3; k++) {
        sum += vec3_component(rows->weights[i], k) *
               vec3_dot(vec3_unit(rows->directions[i]), displacements[rows->nodes[i].corners[k]]);
    }
    return sum;
}

static node_load *as_nodal_forces(const organ *o, const some_rows *rows, const double *forces)
{
    node_load *const loads = TEST_ARRAY(o->count, node_load);
    for (size_t k = 0; k < (size_t)3 * ROW_COUNT; k++) {
        node_load *const load = &loads[rows->nodes[k / 3].corners[k % 3]];
        load->force = vec3_add_scaled(load->force, forces[k / 3] * vec3_component(rows->weights[k / 3], k % 3),
                                      vec3_unit(rows->directions[k / 3]));
    }
    return loads;
}

/* Rollers on three faces of a cube and a rigid plate on a fourth leave a uniaxial stress. */
START_TEST(sliding_supports_alone_hold_a_body)
{
    organ o = make_organ(box_mesh((vec3){1, 1, 1}, 3, 3, 3), (organ_recipe){0.3, NO_ANCHORS, 1e-4, NULL});
    vec3 *const expected = TEST_ARRAY(o.count, vec3);
    size_t count = 0;
    for (uint32_t i = 0; i < o.count; i++) {
        const vec3 x = vec3_add(o.positions[i], (vec3){0.5, 0.5, 0.5});
        expected[i] = (vec3){0.003 * x.x, 0.003 * x.y, -0.01 * x.z};
        for (size_t k = 0; k < 3; k++) {
            const size_t is_on_face = vec3_component(x, k) == 0;
            ASSERT_OK(hssbem_body_add_rows(o.body, is_on_face, &i, NULL, (double[]){k == 0, k == 1, k == 2}, NULL,
                                           &(double){0}));
            count += is_on_face;
        }
    }
    ASSERT_OK(hssbem_body_reserve_rows(o.body, count + 16));
    for (uint32_t i = 0; i < o.count; i++) {
        ASSERT_OK(hssbem_body_add_rows(o.body, o.positions[i].z == 0.5, &i, NULL, (double[]){0, 0, -5}, NULL,
                                       &(double){0.01}));
    }
    solve_organ(&o);
    ck_assert_double_lt(relative_error(3 * o.count, &o.displacements->x, &expected->x), 2e-4);
    double forces[16];
    double total = 0;
    ASSERT_OK(hssbem_body_get_row_forces(o.body, count, 16, forces));
    for (size_t i = 0; i < 16; i++) {
        total += forces[i];
    }
    ck_assert_double_eq_tol(total / (0.01 * ORGAN_YOUNG), 1, 2e-4);
    ASSERT_FAILS(hssbem_body_get_row_forces(o.body, count, 17, forces), HSSBEM_ERROR_ARGUMENT, "out of range");
    destroy_organ(&o);
}
END_TEST

START_TEST(rows_inside_triangles_obey_their_law_and_their_forces_cause_the_answer)
{
    organ o = make_organ(crescent_mesh(150), (organ_recipe){0.45, -2, 1e-4, NULL});
    const some_rows rows = scatter_rows(&o);
    double compliances[ROW_COUNT];
    double targets[ROW_COUNT];
    double forces[ROW_COUNT];
    for (size_t i = 0; i < ROW_COUNT; i++) {
        const uint32_t *const n = rows.nodes[i].corners;
        compliances[i] = i % 2 == 0 || (o.anchored[n[0]] && o.anchored[n[1]] && o.anchored[n[2]]) ? 1e-3 : 0;
        targets[i] = 0.05 * sin((double)i);
    }
    ASSERT_OK(hssbem_body_add_rows(o.body, ROW_COUNT, rows.nodes->corners, &rows.weights->x, &rows.directions->x,
                                   compliances, targets));
    const vec3 shift = {0.01, 0, 0.02};
    for (uint32_t i = 0; i < o.count; i++) {
        ASSERT_OK(hssbem_body_set_displacements(o.body, o.anchored[i], &i, &shift.x));
    }
    solve_organ(&o);
    ASSERT_OK(hssbem_body_get_row_forces(o.body, 0, ROW_COUNT, forces));
    node_load *const loads = as_nodal_forces(&o, &rows, forces);
    for (size_t i = 0; i < o.count; i++) {
        loads[i].is_given = o.anchored[i];
        loads[i].target = shift;
    }
    const organ expected = solve_densely(&o, dense_stiffness(&o), loads);
    for (size_t i = 0; i < ROW_COUNT; i++) {
        ck_assert_double_eq_tol(along_row(&rows, i, o.displacements), targets[i] - compliances[i] * forces[i], 2e-5);
    }
    ck_assert_double_lt(relative_error(3 * o.count, &o.displacements->x, &expected.displacements->x), 1e-3);
    ck_assert_double_lt(relative_error(3 * o.count, &o.forces->x, &expected.forces->x), 1e-3);
    destroy_organ(&o);
}
END_TEST

START_TEST(rows_that_contradict_each_other_meet_halfway)
{
    organ o = make_organ(crescent_mesh(150), (organ_recipe){.poisson = 0.45, .anchored_below = -2});
    const uint32_t tip = nodes_nearest(&o, (vec3){4, 2, 0})[0];
    ASSERT_OK(hssbem_body_add_rows(o.body, 2, (uint32_t[]){tip, tip}, NULL, (double[]){0, 0, 1, 0, 0, 1}, NULL,
                                   (double[]){0.1, 0.2}));
    solve_organ(&o);
    ck_assert_double_eq_tol(o.displacements[tip].z, 0.15, 0.003);
    destroy_organ(&o);
}
END_TEST

/* The second body is a rod, whose softest modes are outside the compressed matrix. */
START_TEST(the_compliance_is_that_of_a_dense_solve_and_leaves_the_body_alone)
{
    organ o = make_organ(_i ? box_mesh((vec3){30, 1, 1}, 20, 1, 1) : crescent_mesh(150),
                         (organ_recipe){0.45, _i ? -15 : -2, 1e-3, NULL});
    const some_rows rows = scatter_rows(&o);
    solve_loads(&o, make_loading(&o, PUSH, 0.2, 1));
    const vec3 *const before = memcpy(TEST_ARRAY(o.count, vec3), o.displacements, o.count * sizeof(vec3));

    double entries[ROW_COUNT * ROW_COUNT];
    double forces[ROW_COUNT];
    double applied[ROW_COUNT];
    double multiplied[ROW_COUNT];
    double expected[ROW_COUNT];
    for (size_t i = 0; i < ROW_COUNT; i++) {
        forces[i] = cos((double)(i * i));
    }
    ASSERT_OK(hssbem_body_get_compliance(o.body, ROW_COUNT, rows.nodes->corners, &rows.weights->x, &rows.directions->x,
                                         entries));
    ASSERT_OK(hssbem_body_apply_compliance(o.body, ROW_COUNT, rows.nodes->corners, &rows.weights->x,
                                           &rows.directions->x, forces, applied));
    hsb_multiply(1, matrix_view(entries, ROW_COUNT, ROW_COUNT), AS_IS, matrix_view(forces, ROW_COUNT, 1), AS_IS, 0,
                 matrix_view(multiplied, ROW_COUNT, 1));
    const organ dense = solve_densely(&o, dense_stiffness(&o), as_nodal_forces(&o, &rows, forces));
    for (size_t i = 0; i < ROW_COUNT; i++) {
        expected[i] = along_row(&rows, i, dense.displacements);
    }
    ck_assert_double_lt(relative_error(ROW_COUNT, applied, expected), 1e-3);
    ck_assert_double_lt(relative_error(ROW_COUNT, multiplied, expected), 1e-3);
    solve_organ(&o);
    ck_assert_double_eq(relative_error(3 * o.count, &o.displacements->x, &before->x), 0);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    use_linear_organs(tests);
    tcase_add_test(tests, sliding_supports_alone_hold_a_body);
    tcase_add_test(tests, rows_inside_triangles_obey_their_law_and_their_forces_cause_the_answer);
    tcase_add_test(tests, rows_that_contradict_each_other_meet_halfway);
    tcase_add_loop_test(tests, the_compliance_is_that_of_a_dense_solve_and_leaves_the_body_alone, 0, 2);
}
