/* Probes in real bodies against quadratic finite elements, with default settings. */
#include <stdio.h>

#include "field/probing.h"
#include "support/cases.h"

static const struct {
    const char *name;
    double stress_error;
} cases[] = {{"beam", 0.05}, {"liver", 0.12}};

typedef struct expected_point {
    vec3 position;
    vec3 displacement;
    tensor stress;
} expected_point;

START_TEST(the_inside_of_a_lifted_body_matches_finite_elements)
{
    const char *const name = cases[_i].name;
    organ o = build_organ(case_builder(name));
    add_case_lift(name, o.body);
    solve_organ(&o);
    const numbers table = case_numbers(name, "lift_interior_expected", "");
    const expected_point *const expected = (const expected_point *)table.values;
    const size_t count = table.count * sizeof(double) / sizeof(expected_point);
    vec3 *const points = TEST_ARRAY(count, vec3);
    vec3 *const displacements = TEST_ARRAY(count, vec3);
    tensor *const stresses = TEST_ARRAY(count, tensor);
    for (size_t i = 0; i < count; i++) {
        points[i] = expected[i].position;
        displacements[i] = expected[i].displacement;
        stresses[i] = expected[i].stress;
    }
    const readings read = probe_organ(&o, count, points);
    const double displacement_error = relative_error(3 * count, (double *)read.displacements, (double *)displacements);
    const double stress_error = relative_error(TENSOR_SIZE * count, (double *)read.stresses, (double *)stresses);
    printf("%s, inside: displacement %.1f%%, stress %.1f%%\n", name, 100 * displacement_error, 100 * stress_error);
    ck_assert_double_lt(displacement_error, 0.04);
    ck_assert_double_lt(stress_error, cases[_i].stress_error);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    if (have_shared_data("probes in the reference cases")) {
        ADD_SWEEP(tests, the_inside_of_a_lifted_body_matches_finite_elements, sizeof cases / sizeof *cases, 0);
    }
}
