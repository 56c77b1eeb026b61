/* Real bodies against quadratic finite elements, with default settings. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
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

typedef struct numbers {
    size_t count;
    double *values;
} numbers;

/* The numbers that follow `label` in a file of the case. */
static numbers read_numbers(const reference_case *c, const char *file, const char *label)
{
    arena memory = {0};
    file_contents contents;
    ASSERT_OK(hsb_read_file(shared_path("cases/%s/%s.txt", c->name, file), SIZE_MAX, &memory, &contents));
    numbers found = {0, TEST_ARRAY(contents.size, double)};
    char *end = strstr(contents.bytes, label) + strlen(label);
    for (const char *next = NULL; next != end; found.count += next != end) {
        next = end;
        found.values[found.count] = strtod(next, &end);
    }
    hsb_arena_free(&memory);
    return found;
}

static organ build_case(const reference_case *c, size_t mode_count)
{
    hssbem_mesh *mesh;
    hssbem_builder *builder;
    ASSERT_OK(hssbem_mesh_read(shared_path("cases/%s/mesh.off", c->name), &mesh));
    ASSERT_OK(hssbem_builder_create(mesh, read_numbers(c, "values", "young").values[0],
                                    read_numbers(c, "values", "poisson").values[0], &builder));
    hssbem_mesh_destroy(mesh);
    const numbers fixed = read_numbers(c, "fixed", "");
    for (size_t i = 0; i < fixed.count; i++) {
        ASSERT_OK(hssbem_builder_fix(builder, 1, &(uint32_t){(uint32_t)fixed.values[i]}));
    }
    ASSERT_OK(hssbem_builder_set_density(builder, read_numbers(c, "values", "density").values[0]));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, mode_count));
    return build_organ(builder);
}

START_TEST(a_lift_and_a_punch_match_finite_elements)
{
    const reference_case *const c = &cases[_i];
    organ o = build_case(c, 0);
    const numbers lift = read_numbers(c, "lift_forces", "");
    for (const double *row = lift.values; row < lift.values + lift.count; row += 4) {
        ASSERT_OK(hssbem_body_add_forces(o.body, 1, &(uint32_t){(uint32_t)row[0]}, row + 1));
    }
    solve_organ(&o);
    const double lift_error =
        relative_error(3 * o.count, &o.displacements->x, read_numbers(c, "lift_expected", "").values);

    hssbem_body_clear(o.body);
    const numbers punch = read_numbers(c, "punch_displacements", "");
    for (const double *row = punch.values; row < punch.values + punch.count; row += 4) {
        ASSERT_OK(hssbem_body_set_displacements(o.body, 1, &(uint32_t){(uint32_t)row[0]}, row + 1));
    }
    solve_organ(&o);
    vec3 total = {0, 0, 0};
    for (const double *row = punch.values; row < punch.values + punch.count; row += 4) {
        total = vec3_add(total, o.forces[(size_t)row[0]]);
    }
    const double punch_error =
        relative_error(3 * o.count, &o.displacements->x, read_numbers(c, "punch_expected", "").values);
    const double force_error = relative_error(3, &total.x, read_numbers(c, "values", "punch_force").values);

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
    enum { MODES = 5 };
    const reference_case *const c = &cases[_i];
    organ o = build_case(c, MODES);
    ASSERT_OK(hssbem_body_set_gravity(o.body, read_numbers(c, "values", "gravity").values));
    solve_organ(&o);
    const double error =
        relative_error(3 * o.count, &o.displacements->x, read_numbers(c, "gravity_expected", "").values);
    double hertz[MODES];
    double worst = 0;
    ASSERT_OK(hssbem_model_get_frequencies(o.model, MODES, hertz));
    for (size_t k = 0; k < MODES; k++) {
        worst = fmax(worst, fabs(hertz[k] / read_numbers(c, "values", "frequencies").values[k] - 1));
    }
    printf("%s: gravity %.1f%%, worst frequency %.1f%%\n", c->name, 100 * error, 100 * worst);
    ck_assert_double_lt(error, 0.04);
    ck_assert_double_lt(worst, 0.05);
    destroy_organ(&o);
}
END_TEST

void add_tests(TCase *tests)
{
    if (have_shared_data("the reference cases")) {
        tcase_add_loop_test(tests, a_lift_and_a_punch_match_finite_elements, 0, sizeof cases / sizeof cases[0]);
        tcase_add_loop_test(tests, gravity_and_frequencies_match_finite_elements, 0, sizeof cases / sizeof cases[0]);
    }
}
