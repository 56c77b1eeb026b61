/* The packed, released and modal compliances, against dense algebra. */
#include "base/random.h"
#include "body/operator.h"
#include "compliance/packed.h"
#include "support/organ.h"

static const double tolerance = 1e-4;
static const double poisson = 0.3;

typedef struct fixture {
    organ subject;
    const model_part *part;
    const galerkin_operator *data;
    arena memory;
    leaf_set everywhere;
    float *x;
    float *y;
} fixture;

/* A block so stubby that the packed compliance has all of each mode. */
static fixture make_fixture(void)
{
    fixture f = {.subject =
                     make_organ(box_mesh((vec3){1.2, 1, 1}, 5, 5, 5), (organ_recipe){poisson, -0.3, tolerance, NULL})};
    f.part = &f.subject.model->parts[0];
    f.data = f.part->galerkin;
    ck_assert_uint_eq(f.data->split_count, 0);
    f.everywhere = hsb_leaf_set_allocate(&f.data->compliance, &f.memory);
    ASSERT_OK(hsb_arena_status(&f.memory));
    for (size_t point = 0; point < f.part->point_count; point++) {
        leaf_set_add(&f.everywhere, point);
    }
    f.x = TEST_ARRAY(f.data->compliance.padded_rows, float);
    f.y = TEST_ARRAY(f.data->compliance.padded_rows, float);
    return f;
}

static void destroy_fixture(fixture *f)
{
    hsb_arena_free(&f->memory);
    destroy_organ(&f->subject);
}

static compliance_operator *make_packed(fixture *f)
{
    compliance_operator *const made =
        hsb_packed_compliance(&f->data->compliance, &f->data->anchor_block, f->part->free_count, &f->memory);
    ASSERT_OK(hsb_arena_status(&f->memory));
    return made;
}

static vec3 random_vector(uint64_t *seed)
{
    const double x = random_signed(seed);
    const double y = random_signed(seed);
    return (vec3){x, y, random_signed(seed)};
}

/* Every `stride`th point has a random force or, if the organ has it anchored, a random displacement. */
static void assert_matches_dense(fixture *f, compliance_operator *compliance, size_t stride)
{
    const organ *const o = &f->subject;
    const double force_unit = f->part->size * ORGAN_YOUNG / (2 * (1 + poisson));
    node_load *const loads = TEST_ARRAY(o->count, node_load);
    leaf_set sources = hsb_leaf_set_allocate(&f->data->compliance, &f->memory);
    ASSERT_OK(hsb_arena_status(&f->memory));
    hsb_leaf_set_erase(&f->everywhere, f->x);
    uint64_t seed = stride;
    for (size_t point = 0; point < o->count; point += stride) {
        const uint32_t node = o->model->point_nodes[point];
        const vec3 value = random_vector(&seed);
        float *const rows = f->x + f->data->compliance.point_rows[point];
        if (o->anchored[node]) {
            loads[node] = (node_load){.is_given = true, .target = value};
            scale_displacement(&f->data->axes[point], value, rows);
        } else {
            loads[node].force = vec3_scale(force_unit, value);
            scale_force(&f->data->axes[point], value, rows);
        }
        leaf_set_add(&sources, point);
    }
    compliance_plan(compliance, &sources, &f->everywhere, OUTPUT_WITH_REACTIONS);
    compliance_apply(compliance, f->x, f->y);

    const organ expected = solve_densely(o, dense_stiffness(o), loads);
    for (size_t point = 0; point < o->count; point++) {
        const uint32_t node = o->model->point_nodes[point];
        const point_axes *const axes = &f->data->axes[point];
        const float *const rows = f->y + f->data->compliance.point_rows[point];
        o->displacements[node] = o->anchored[node] ? loads[node].target : unscale_displacement(axes, rows);
        o->forces[node] = o->anchored[node] ? vec3_scale(-force_unit, unscale_force(axes, rows)) : loads[node].force;
    }
    ck_assert_double_le(relative_error(3 * o->count, &o->displacements->x, &expected.displacements->x), 10 * tolerance);
    ck_assert_double_le(relative_error(3 * o->count, &o->forces->x, &expected.forces->x), 10 * tolerance);
}

START_TEST(the_packed_compliance_solves_the_mixed_problem)
{
    fixture f = make_fixture();
    compliance_operator *const packed = make_packed(&f);
    assert_matches_dense(&f, packed, 1);
    assert_matches_dense(&f, packed, 47);
    destroy_fixture(&f);
}
END_TEST

static void release(const fixture *f, released_compliance *released, size_t first, size_t count)
{
    for (size_t point = f->part->free_count + first; count-- > 0; point += 2) {
        hsb_released_add(released, (uint32_t)point);
        f->subject.anchored[f->subject.model->point_nodes[point]] = false;
    }
    hsb_released_factor(released, 0, NULL);
}

/* The factor grows in two goes, and is then made anew for other anchors. */
START_TEST(released_anchors_act_as_free_points)
{
    fixture f = make_fixture();
    released_compliance *const released =
        hsb_released_compliance(make_packed(&f), make_packed(&f), &f.data->compliance, 20, &f.memory);
    ASSERT_OK(hsb_arena_status(&f.memory));
    release(&f, released, 0, 7);
    assert_matches_dense(&f, released_as_compliance(released), 1);
    release(&f, released, 1, 13);
    assert_matches_dense(&f, released_as_compliance(released), 1);
    assert_matches_dense(&f, released_as_compliance(released), 47);

    hsb_released_clear(released);
    for (size_t point = f.part->free_count; point < f.part->point_count; point++) {
        f.subject.anchored[f.subject.model->point_nodes[point]] = true;
    }
    release(&f, released, 30, 3);
    assert_matches_dense(&f, released_as_compliance(released), 1);
    destroy_fixture(&f);
}
END_TEST

/* Random modes in two banks have shares: none of them, the first few, or up to one in the second bank. */
START_TEST(the_modal_compliance_adds_its_shares_of_the_modes)
{
    enum { MODE_COUNT = 2 * MAX_MODES };
    fixture f = make_fixture();
    const size_t rows = f.data->compliance.padded_rows;
    float *const entries = TEST_ARRAY(MODE_COUNT * rows, float);
    uint64_t seed = 1;
    for (size_t i = 0; i < ROWS_PER_POINT * f.part->point_count; i++) {
        const size_t row = f.data->compliance.point_rows[i / ROWS_PER_POINT] + i % ROWS_PER_POINT;
        f.x[row] = (float)random_signed(&seed);
        for (size_t k = 0; k < MODE_COUNT; k++) {
            entries[mode_offset(f.data, k, row)] = (float)random_signed(&seed);
        }
    }
    const modal_basis basis = hsb_modal_basis(MODE_COUNT, rows, entries, &f.memory);
    modal_compliance modal = hsb_modal_compliance(&basis, &f.memory);
    modal.inner = make_packed(&f);
    compliance_plan(modal.inner, &f.everywhere, &f.everywhere, OUTPUT_DISPLACEMENTS);
    compliance_apply(modal.inner, f.x, f.y);
    double *const expected = TEST_ARRAY(rows, double);
    for (size_t row = 0; row < rows; row++) {
        expected[row] = (double)f.y[row];
    }
    for (size_t k = 0; k < (size_t[]){0, 3, MAX_MODES + 1}[_i]; k++) {
        modal.shares[k] = 0.1 * random_signed(&seed);
        double amount = 0;
        for (size_t row = 0; row < rows; row++) {
            amount += (double)entries[mode_offset(f.data, k, row)] * (double)f.x[row];
        }
        for (size_t row = 0; row < rows; row++) {
            expected[row] += modal.shares[k] * amount * (double)entries[mode_offset(f.data, k, row)];
        }
    }
    compliance_plan(&modal.base, &f.everywhere, &f.everywhere, OUTPUT_DISPLACEMENTS);
    compliance_apply(&modal.base, f.x, f.y);
    double *const got = TEST_ARRAY(rows, double);
    for (size_t row = 0; row < rows; row++) {
        got[row] = (double)f.y[row];
    }
    ck_assert_double_le(relative_error(rows, got, expected), 1e-5);
    destroy_fixture(&f);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_packed_compliance_solves_the_mixed_problem);
    tcase_add_test(tests, released_anchors_act_as_free_points);
    tcase_add_loop_test(tests, the_modal_compliance_adds_its_shares_of_the_modes, 0, 3);
}
