/* Bad input gets a status and a message, and changes nothing. */
#include <string.h>

#include "support/loadings.h"

static const double unit[9] = {1, 0, 0, 0, 1, 0, 0, 0, 1};
static const double zeros[9] = {0};

static void refuse_node_conditions(const organ *o)
{
    const uint32_t good[2] = {50, 51};
    const uint32_t beyond[2] = {50, (uint32_t)o->count};
    const double nan[6] = {1, 1, 1, 0, (double)NAN, 0};
    const hssbem_status argument = HSSBEM_ERROR_ARGUMENT;
    ASSERT_FAILS(hssbem_body_set_displacements(o->body, 2, beyond, unit), argument, "out of range");
    ASSERT_FAILS(hssbem_body_set_displacements(o->body, 2, good, nan), argument, "displacement 1 is NaN");
    ASSERT_FAILS(hssbem_body_set_displacements(o->body, 2, NULL, unit), argument, "NULL");
    ASSERT_FAILS(hssbem_body_add_forces(o->body, 1, good, (double[]){HUGE_VAL, 0, 0}), argument, "infinite");
    ASSERT_FAILS(hssbem_body_add_forces(o->body, 1, good, (double[]){1e200, 0, 0}), argument, "too large");
    ASSERT_FAILS(hssbem_body_add_forces(o->body, 2, good, NULL), argument, "NULL");
    ASSERT_FAILS(hssbem_body_add_forces(NULL, 2, good, unit), argument, "body is NULL");
    ASSERT_FAILS(hssbem_body_add_springs(o->body, 1, good, unit, nan + 3), argument, "NaN");
    ASSERT_FAILS(hssbem_body_add_springs(o->body, 1, good, (double[9]){1, 1}, unit), argument, "not symmetric");
    ASSERT_FAILS(hssbem_body_add_springs(o->body, 1, good, (double[9]){1, 2, 0, 2, 1}, unit), argument, "semidefinite");
    ASSERT_FAILS(hssbem_body_add_surface_springs(o->body, 1, good, (double[9]){-1}, unit), argument, "semidefinite");
    ASSERT_FAILS(hssbem_body_set_young(o->body, 0), argument, "Young");
    ASSERT_FAILS(hssbem_body_set_budget(o->body, -1, 0), argument, "budget");
    ASSERT_FAILS(hssbem_body_get_displacements(o->body, o->count - 1, &o->displacements->x), argument, "nodes");
    ASSERT_FAILS(hssbem_body_get_node_forces(o->body, 2, beyond, &o->forces->x), argument, "out of range");
    ASSERT_FAILS(hssbem_body_copy_answer(o->body, o->body), argument, "another body");
}

static void refuse_rows(const organ *o)
{
    const uint32_t nodes[3] = {50, 51, 52};
    const hssbem_status argument = HSSBEM_ERROR_ARGUMENT;
    ASSERT_FAILS(hssbem_body_add_rows(o->body, 1, nodes, NULL, zeros, NULL, unit), argument, "no length");
    ASSERT_FAILS(hssbem_body_add_rows(o->body, 1, nodes, zeros, unit, NULL, unit), argument, "add up to 1");
    ASSERT_FAILS(hssbem_body_add_rows(o->body, 1, nodes, NULL, unit, &(double){-1}, unit), argument, "compliance 0");
    ASSERT_FAILS(hssbem_body_add_rows(o->body, 1, nodes, NULL, unit, NULL, &(double){(double)NAN}), argument, "NaN");
    ASSERT_FAILS(hssbem_body_add_rows(o->body, o->count + 1, nodes, NULL, unit, NULL, unit), HSSBEM_ERROR_CAPACITY,
                 "hssbem_body_reserve_rows");
    ASSERT_FAILS(hssbem_body_reserve_rows(o->body, SIZE_MAX), HSSBEM_ERROR_CAPACITY, "limit");
}

START_TEST(refused_conditions_leave_no_trace)
{
    organ o = make_organ(crescent_mesh(150), (organ_recipe){.poisson = 0.45, .anchored_below = -2.5});
    refuse_node_conditions(&o);
    refuse_rows(&o);
    solve_organ(&o);
    for (size_t i = 0; i < o.count; i++) {
        ck_assert(vec3_length(o.displacements[i]) == 0 && vec3_length(o.forces[i]) == 0);
    }
    destroy_organ(&o);
}
END_TEST

START_TEST(a_body_that_can_drift_or_spin_is_refused_and_keeps_its_answer)
{
    organ o =
        make_organ(box_mesh((vec3){2, 1, 1}, 4, 2, 2), (organ_recipe){.poisson = 0.3, .anchored_below = NO_ANCHORS});
    solve_loads(&o, make_loading(&o, PUSH, 0.1, 1));
    const vec3 *const before = memcpy(TEST_ARRAY(o.count, vec3), o.displacements, o.count * sizeof(vec3));
    hssbem_body_clear(o.body);
    ASSERT_FAILS(hssbem_body_solve(o.body), HSSBEM_ERROR_UNCONSTRAINED, "in 6 of its 6");
    for (uint32_t i = 0; i < o.count; i++) {
        ASSERT_OK(hssbem_body_add_springs(o.body, 1, &i, (double[9]){1}, unit));
    }
    ASSERT_FAILS(hssbem_body_solve(o.body), HSSBEM_ERROR_UNCONSTRAINED, "in 3 of its 6");
    hssbem_body_clear(o.body);
    for (uint32_t i = 0; i < o.count; i++) {
        ASSERT_OK(hssbem_body_set_displacements(o.body, o.positions[i].y == 0.5 && o.positions[i].z == 0.5, &i, unit));
    }
    ASSERT_FAILS(hssbem_body_solve(o.body), HSSBEM_ERROR_UNCONSTRAINED, "spin about an axis");
    ASSERT_FAILS(hssbem_body_get_compliance(o.body, 1, &(uint32_t){0}, NULL, unit, &(double){0}),
                 HSSBEM_ERROR_UNCONSTRAINED, "drift");
    ASSERT_OK(hssbem_body_get_displacements(o.body, o.count, &o.displacements->x));
    ck_assert_double_eq(relative_error(3 * o.count, &o.displacements->x, &before->x), 0);
    destroy_organ(&o);
}
END_TEST

START_TEST(loads_of_any_size_give_proportional_answers)
{
    organ o = make_organ(crescent_mesh(150), (organ_recipe){.poisson = 0.45, .anchored_below = -2.5});
    make_linear(&o);
    const uint32_t *const nodes = nodes_nearest(&o, (vec3){4, 2, 0});
    const double sizes[] = {1, 1e-90, 1e90};
    double first = 0;
    for (size_t k = 0; k < 3; k++) {
        hssbem_body_clear(o.body);
        ASSERT_OK(hssbem_body_set_displacements(o.body, 1, &nodes[0], (double[]){0, 0, sizes[k]}));
        ASSERT_OK(hssbem_body_add_springs(o.body, 1, &nodes[1], (double[9]){1e-40, [4] = 1e-40, [8] = 1e-40}, zeros));
        ASSERT_OK(hssbem_body_add_springs(o.body, 1, &nodes[20], (double[9]){1e40, [4] = 1e40, [8] = 1e40}, zeros));
        solve_organ(&o);
        first = k == 0 ? o.forces[nodes[0]].z : first;
        ck_assert_double_eq_tol(o.forces[nodes[0]].z / sizes[k] / first, 1, 0.01);
    }
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, refused_conditions_leave_no_trace);
    tcase_add_test(tests, a_body_that_can_drift_or_spin_is_refused_and_keeps_its_answer);
    tcase_add_test(tests, loads_of_any_size_give_proportional_answers);
}
