/* Real bodies against quadratic finite elements, with default settings. */
#include <stdio.h>

#include "support/cases.h"
#include "support/organ.h"

typedef struct reference_case {
    const char *name;
    double lift;
    double punch;
    double punch_force;
    size_t most_triangles; /* to solve on */
} reference_case;

static const reference_case cases[] = {
    {"beam", 0.03, 0.02, 0.04, 704}, {"liver", 0.02, 0.02, 0.04, 2336}, {"gallbladder", 0.04, 0.02, 0.05, 2000}};

enum { MODES = 10, LOW_MODES = 5 };

static organ build_case(const reference_case *c)
{
    hssbem_builder *const builder = case_builder(c->name);
    ASSERT_OK(hssbem_builder_set_mode_count(builder, MODES));
    return build_organ(builder);
}

START_TEST(a_lift_and_a_punch_match_finite_elements)
{
    const reference_case *const c = &cases[_i];
    organ o = build_case(c);
    add_case_lift(c->name, o.body);
    solve_organ(&o);
    const double lift_error =
        relative_error(3 * o.count, &o.displacements->x, case_numbers(c->name, "lift_expected", "").values);

    hssbem_body_clear(o.body);
    const numbers punch = case_numbers(c->name, "punch_displacements", "");
    for (const double *row = punch.values; row < punch.values + punch.count; row += 4) {
        ASSERT_OK(hssbem_body_set_displacements(o.body, 1, &(uint32_t){(uint32_t)row[0]}, row + 1));
    }
    solve_organ(&o);
    vec3 total = {0, 0, 0};
    for (const double *row = punch.values; row < punch.values + punch.count; row += 4) {
        total = vec3_add(total, o.forces[(size_t)row[0]]);
    }
    const double punch_error =
        relative_error(3 * o.count, &o.displacements->x, case_numbers(c->name, "punch_expected", "").values);
    const double force_error = relative_error(3, &total.x, case_numbers(c->name, "values", "punch_force").values);

    printf("%s: lift %.1f%%, punch %.1f%%, punch force %.1f%%\n", c->name, 100 * lift_error, 100 * punch_error,
           100 * force_error);
    ck_assert_uint_le(hssbem_model_solved_triangle_count(o.model), c->most_triangles);
    ck_assert_double_lt(lift_error, c->lift);
    ck_assert_double_lt(punch_error, c->punch);
    ck_assert_double_lt(force_error, c->punch_force);
    destroy_organ(&o);
}
END_TEST

START_TEST(gravity_and_frequencies_match_finite_elements)
{
    const reference_case *const c = &cases[_i];
    organ o = build_case(c);
    ASSERT_OK(hssbem_body_set_gravity(o.body, case_numbers(c->name, "values", "gravity").values));
    solve_organ(&o);
    const double error =
        relative_error(3 * o.count, &o.displacements->x, case_numbers(c->name, "gravity_expected", "").values);
    double hertz[MODES];
    printf("%s: gravity %.1f%%, frequencies", c->name, 100 * error);
    ASSERT_OK(hssbem_model_get_frequencies(o.model, MODES, hertz));
    for (size_t k = 0; k < MODES; k++) {
        const double excess = hertz[k] / case_numbers(c->name, "values", "frequencies").values[k] - 1;
        printf(" %+.1f%%%s", 100 * excess, k + 1 == MODES ? "\n" : "");
        ck_assert_double_lt(fabs(excess), k < LOW_MODES ? 0.05 : 0.1);
    }
    ck_assert_double_lt(error, 0.04);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    use_linear_organs(tests);
    if (have_shared_data("the reference cases")) {
        tcase_add_loop_test(tests, a_lift_and_a_punch_match_finite_elements, 0, sizeof cases / sizeof cases[0]);
        tcase_add_loop_test(tests, gravity_and_frequencies_match_finite_elements, 0, sizeof cases / sizeof cases[0]);
    }
}
