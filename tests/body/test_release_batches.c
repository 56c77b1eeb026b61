/* Many anchors released at once, at finite strain, against a model that never had them. */
#include "support/moving.h"

static const double length = 4;

static bool is_let_go(const organ *o, uint32_t node)
{
    return o->positions[node].x > 0 && o->positions[node].z < 0;
}

static void bend(const organ *o)
{
    ASSERT_OK(hssbem_body_set_large_rotation(o->body, 1));
    ASSERT_OK(hssbem_body_set_gravity(o->body, (double[]){0, 0.0005 * ORGAN_YOUNG / ORGAN_DENSITY, 0}));
    load_end(o, (vec3){0, 0, 0.008 * ORGAN_YOUNG});
}

/* The loop's number is how many calls release them, less one. The nodes come out of order. */
START_TEST(a_bed_that_is_let_go_leaves_the_answer_of_a_body_that_never_had_it)
{
    organ never = build_organ(bar_builder(length, 0.45, true, 0));
    hssbem_builder *const builder = bar_builder(length, 0.45, true, 0);
    uint32_t *const bed = TEST_ARRAY(never.count, uint32_t);
    size_t count = 0;
    for (uint32_t node = (uint32_t)never.count; node-- > 0;) {
        bed[count] = node;
        count += is_let_go(&never, node);
    }
    ck_assert_uint_gt(count, 32);
    ASSERT_OK(hssbem_builder_fix(builder, count, bed));
    organ o = build_organ(builder);
    ASSERT_OK(hssbem_body_reserve_releases(o.body, count));
    bend(&never);
    solve_organ(&never);
    ck_assert_double_gt(vec3_length(end_displacement(&never)), length / 5);
    bend(&o);
    for (size_t call = 0, calls = (size_t)_i + 1; call < calls; call++) {
        const size_t first = count * call / calls;
        ASSERT_OK(hssbem_body_release_anchors(o.body, count * (call + 1) / calls - first, bed + first));
        solve_organ(&o);
    }
    ck_assert(hssbem_body_has_converged(o.body));
    ck_assert_double_le(relative_error(3 * o.count, &o.displacements->x, &never.displacements->x), 0.02);
    ck_assert_double_le(relative_error(3 * o.count, &o.forces->x, &never.forces->x), 0.05);
    destroy_organ(&o);
    destroy_organ(&never);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_bed_that_is_let_go_leaves_the_answer_of_a_body_that_never_had_it, 0, 2);
}
