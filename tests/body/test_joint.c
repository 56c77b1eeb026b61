/* Shared rows between bodies and to the world, against Gauss-Seidel on the dense compliance and against statics. */
#include <string.h>

#include "base/lapack.h"
#include "body/joint.h"
#include "support/moving.h"

typedef struct rig {
    size_t count;
    hssbem_body *bodies[2];
    row_store store;
    joint_problem problem;
    joint_solver *solver;
    arena memory;
} rig;

static rig *make_rig(const organ *first, const organ *second)
{
    rig *const r = TEST_ARRAY(1, rig);
    *r = (rig){.bodies = {first->body, second != NULL ? second->body : NULL}};
    r->store = hsb_rows_allocate(first->count, 2 * first->count, &r->memory);
    r->problem = (joint_problem){
        .body_count = 2, .bodies = r->bodies, .rows = &r->store, .seconds = 0.01, .budget = budget_from_now(0, 0)};
    for (size_t b = 0; b < r->problem.body_count; b++) {
        ASSERT_OK(r->bodies[b] != NULL ? hsb_body_reserve_shared(r->bodies[b], first->count) : HSSBEM_OK);
    }
    ASSERT_OK(hsb_joint_create(r->problem.body_count, (const hssbem_body *const *)r->bodies, 0, first->count,
                               &r->memory, &r->solver));
    return r;
}

/* A contact that pushes a node along z. */
static void add_contact(rig *r, const organ *o, size_t node, double sign, vec3 target, double friction)
{
    constraint_row *const row = hsb_rows_add(&r->store, node, ROW_UNILATERAL, friction > 0 ? 3 : 1, 1);
    row->terms[0] = (row_term){0, o->model->node_points[node], 1};
    row_set_isotropic(row, (vec3){sign * target.z, target.x, target.y}, 0);
    memcpy(row->directions, (vec3[]){{0, 0, sign}, {1, 0, 0}, {0, 1, 0}}, sizeof row->directions);
    row->friction = friction;
}

static matrix dense_compliance(const organ *o)
{
    const matrix stiffness = dense_stiffness(o);
    const matrix inverse =
        matrix_view(TEST_ARRAY(stiffness.rows * stiffness.rows, double), stiffness.rows, stiffness.rows);
    for (size_t row = 0; row < stiffness.rows; row++) {
        *matrix_at(stiffness, row, row) *= o->anchored[row / 3] ? 1e10 : 1;
        *matrix_at(inverse, row, row) = 1;
    }
    ASSERT_OK(hsb_solve_general(stiffness, inverse));
    return inverse;
}

/* The displacements, by sweeps of projections onto each cone. */
static vec3 *solve_by_sweeps(const organ *o, const rig *r, vec3 *total)
{
    const matrix compliance = dense_compliance(o);
    vec3 *const moved = TEST_ARRAY(o->count, vec3);
    vec3 *const forces = TEST_ARRAY(r->store.count, vec3);
    *total = (vec3){0, 0, 0};
    for (size_t step = 0; step < 4000 * r->store.count; step++) {
        const constraint_row *const row = &r->store.rows[step % r->store.count];
        vec3 *const force = &forces[step % r->store.count];
        const size_t node = o->model->point_nodes[row->terms->point];
        const double *const own = matrix_at(compliance, 3 * node, 3 * node);
        const double rate = 1 / (own[0] + own[compliance.stride + 1] + own[2 * compliance.stride + 2]);
        vec3 next = vec3_add_scaled(*force, rate,
                                    vec3_sub((vec3){row->targets[1], row->targets[2], -row->targets[0]}, moved[node]));
        next.z = fmin(next.z, 0);
        const double kept = fmin(1, -row->friction * next.z / (hypot(next.x, next.y) + 1e-300));
        next = (vec3){kept * next.x, kept * next.y, next.z};
        const vec3 change = vec3_sub(next, *force);
        for (size_t k = 0; k < 3 && vec3_length(change) > 0; k++) {
            hsb_add_scaled(compliance.rows, vec3_component(change, k), matrix_at(compliance, 0, 3 * node + k),
                           (double *)moved);
        }
        *total = vec3_add(*total, change);
        *force = next;
    }
    return moved;
}

static vec3 total_force(const rig *r)
{
    vec3 total = {0, 0, 0};
    for (const constraint_row *row = r->store.rows; row < r->store.rows + r->store.count; row++) {
        total = vec3_add(total, row->force);
    }
    return total;
}

/* No friction, all sliding, some of each, and all stuck. */
START_TEST(a_dome_that_presses_and_drags_matches_a_dense_solve)
{
    const double friction = (double[]){0, 0.1, 0.5, 3}[_i];
    organ o = make_organ(box_mesh((vec3){3, 2, 1}, 9, 6, 3), (organ_recipe){0.45, -1.49, 0, NULL});
    rig *const r = make_rig(&o, NULL);
    for (size_t node = 0; node < o.count; node++) {
        const vec3 at = o.positions[node];
        if (at.z > 0.49 && !o.anchored[node]) {
            add_contact(r, &o, node, -1, (vec3){0.01, 0.03, -0.05 + 0.03 * (at.x * at.x + at.y * at.y)}, friction);
        }
    }
    const convergence reached = hsb_joint_solve(r->solver, &r->problem);
    ck_assert_msg(reached.error <= 0.01 && reached.iterations < 25, "%g after %zu", reached.error, reached.iterations);
    read_answer(&o);
    vec3 expected_total;
    const vec3 *const expected = solve_by_sweeps(&o, r, &expected_total);
    ck_assert_double_le(relative_error(3 * o.count, (double *)o.displacements, (const double *)expected), 0.01);
    ck_assert_double_le(vec3_distance(total_force(r), expected_total), 0.01 * vec3_length(expected_total));
    size_t touching = 0;
    for (const constraint_row *row = r->store.rows; row < r->store.rows + r->store.count; row++) {
        touching += -row->force.z > 0;
        ck_assert(-row->force.z >= 0);
        ck_assert(hypot(row->force.x, row->force.y) <= 1.001 * friction * -row->force.z);
    }
    ck_assert(touching > 1 && touching < r->store.count);
    ck_assert_uint_le(hsb_joint_solve(r->solver, &r->problem).iterations, 3);

    for (size_t i = 0; i < r->store.count; i++) {
        r->store.rows[i].targets[0] = -0.001;
    }
    hsb_joint_solve(r->solver, &r->problem);
    ck_assert_double_eq(vec3_length(total_force(r)), 0);
    hsb_arena_free(&r->memory);
    destroy_organ(&o);
}
END_TEST

/* With no contraction, two bars end to end are two springs in series. The second has no anchors. */
START_TEST(two_tied_bars_stretch_as_springs_in_series)
{
    organ first = make_organ(box_mesh((vec3){2, 1, 1}, 6, 3, 3), (organ_recipe){0, -0.99, 0, NULL});
    organ second = make_organ(box_mesh((vec3){2, 1, 1}, 6, 3, 3), (organ_recipe){0, NO_ANCHORS, 0, NULL});
    ASSERT_OK(hssbem_body_set_young(second.body, 7 * ORGAN_YOUNG));
    ASSERT_OK(hssbem_body_set_pose(second.body, (double[]){2, 0, 0}, NULL));
    rig *const r = make_rig(&first, &second);
    for (uint32_t node = 0; node < first.count; node++) {
        const vec3 at = first.positions[node];
        if (at.x > 0.99) {
            const uint32_t facing = nodes_nearest(&second, (vec3){-1, at.y, at.z})[0];
            constraint_row *const row = hsb_rows_add(&r->store, node, ROW_BILATERAL, 3, 2);
            row->terms[0] = (row_term){0, first.model->node_points[node], 1};
            row->terms[1] = (row_term){1, second.model->node_points[facing], -1};
            row_set_isotropic(row, (vec3){-2, 0, 0}, 0);
            ASSERT_OK(hssbem_body_set_displacements(second.body, 1, &node, (double[]){2.01, 0, 0}));
        }
    }
    ck_assert_double_le(hsb_joint_solve(r->solver, &r->problem).error, 0.01);
    const double expected = 0.01 / (2 / ORGAN_YOUNG + 2 / (7 * ORGAN_YOUNG));
    ck_assert_double_eq_tol(total_force(r).x, expected, 0.01 * expected);
    read_answer(&first);
    read_answer(&second);
    const size_t middle = nodes_nearest(&second, (vec3){0, 0.5, 0.5})[0];
    ck_assert_double_eq_tol(second.displacements[middle].x, 2.01 - 0.01 / 16, 2e-5);
    ck_assert_double_eq_tol(first.displacements[middle].x, 0.07 / 16, 5e-5);
    hsb_arena_free(&r->memory);
    destroy_organ(&first);
    destroy_organ(&second);
}
END_TEST

/* On a slope just under the angle of friction it stays, and on one over it, it speeds up by the excess. */
START_TEST(a_free_block_slides_as_coulomb_says)
{
    const double friction = 0.4;
    const double slope = friction * (double[]){0.99, 1.01, 1.5}[_i];
    hssbem_builder *const builder =
        make_builder(box_mesh((vec3){2, 2, 1}, 4, 4, 2), (organ_recipe){0.3, NO_ANCHORS, 0, NULL});
    ASSERT_OK(hssbem_builder_set_density(builder, 0.1));
    organ o = build_organ(builder);
    ASSERT_OK(hssbem_body_set_gravity(o.body, (double[]){10 * slope, 0, -10}));
    rig *const r = make_rig(&o, NULL);
    for (size_t node = 0; node < o.count; node++) {
        if (o.positions[node].z < -0.49) {
            add_contact(r, &o, node, 1, (vec3){0, 0, 0}, friction);
        }
    }
    double places[3];
    for (size_t step = 0; step < 300; step++) {
        ck_assert_double_le(hsb_joint_solve(r->solver, &r->problem).error, 0.01);
        hsb_joint_commit(&r->problem);
        read_answer(&o);
        for (constraint_row *row = r->store.rows; row < r->store.rows + r->store.count; row++) {
            const vec3 moved = o.displacements[o.model->point_nodes[row->terms->point]];
            row->targets[1] = moved.x;
            row->targets[2] = moved.y;
        }
        places[step / 100] = o.displacements[0].x;
    }
    const double acceleration = places[0] - 2 * places[1] + places[2];
    ck_assert_double_eq_tol(acceleration, fmax(10 * (slope - friction), 0), 0.02);
    ck_assert_double_eq_tol(total_force(r).z, 4, 0.04);
    hsb_arena_free(&r->memory);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    use_linear_organs(tests);
    tcase_add_loop_test(tests, a_dome_that_presses_and_drags_matches_a_dense_solve, 0, 4);
    tcase_add_test(tests, two_tied_bars_stretch_as_springs_in_series);
    tcase_add_loop_test(tests, a_free_block_slides_as_coulomb_says, 0, 3);
}
