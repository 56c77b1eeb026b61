/* The promise of the tolerance: every load of the catalogue, against a dense solve of the same operator. */
#include "support/loadings.h"

static const double tolerances[] = {1e-2, 1e-3};
static const double shares[] = {0, 0.05, 0.4, 1};
enum { TOLERANCE_COUNT = sizeof tolerances / sizeof tolerances[0], SHARE_COUNT = sizeof shares / sizeof shares[0] };

typedef enum shape { CRESCENT, SLENDER_BEAM, ROD, SHEET } shape;

typedef struct example {
    shape shape;
    double poisson;
    double anchored_below;
} example;

static const example examples[] = {
    {CRESCENT, 0.45, -2.5},     {CRESCENT, 0.5, -2.5}, {CRESCENT, 0.5, NO_ANCHORS}, {CRESCENT, -0.5, NO_ANCHORS},
    {SLENDER_BEAM, 0.45, -9.9}, {SHEET, 0.49, -0.49},  {ROD, 0.45, -29.9},          {ROD, 0.3, NO_ANCHORS},
};

static hssbem_mesh *mesh_of(shape kind)
{
    return kind == CRESCENT       ? crescent_mesh(480)
           : kind == ROD          ? box_mesh((vec3){60, 1, 1}, 50, 1, 1)
           : kind == SLENDER_BEAM ? box_mesh((vec3){20, 1, 1}, 28, 2, 2)
                                  : box_mesh((vec3){1, 1, 0.1}, 10, 10, 1);
}

static void check_answer(const organ *o, const organ *expected, const node_load *loads, loading kind, double share)
{
    const double tolerance = hssbem_model_tolerance(o->model);
    const answer_error error = compare_answers(o, expected, loads);
    double estimate;
    ASSERT_OK(hssbem_body_get_convergence(o->body, NULL, &estimate));
    ck_assert_msg(error.displacement <= tolerance && error.worst_node <= 2 * tolerance &&
                      error.patch_force <= tolerance && estimate <= tolerance && error.imbalance <= 1e-5,
                  "%s on %g at tolerance %g: displacement %g, worst node %g, force %g, estimate %g, imbalance %g",
                  loading_names[kind], share, tolerance, error.displacement, error.worst_node, error.patch_force,
                  estimate, error.imbalance);
}

/* Each solve starts from the answer to the load before it. */
START_TEST(every_load_is_within_the_tolerance)
{
    const example *const e = &examples[_i];
    organ organs[TOLERANCE_COUNT];
    for (size_t t = 0; t < TOLERANCE_COUNT; t++) {
        organs[t] = make_organ(mesh_of(e->shape),
                               (organ_recipe){e->poisson, e->anchored_below, tolerances[t], &hsb_dense_route});
    }
    const matrix stiffness = dense_stiffness(&organs[0]);
    for (loading kind = PUSH; kind < LOADING_COUNT; kind++) {
        for (size_t s = 0; s < SHARE_COUNT - (kind == PROPPED); s++) {
            const node_load *const loads = make_loading(&organs[0], kind, shares[s], kind * SHARE_COUNT + s);
            const organ expected = solve_densely(&organs[0], stiffness, loads);
            for (size_t t = 0; t < TOLERANCE_COUNT; t++) {
                solve_loads(&organs[t], loads);
                check_answer(&organs[t], &expected, loads, kind, shares[s]);
            }
        }
    }
    for (size_t t = 0; t < TOLERANCE_COUNT; t++) {
        destroy_organ(&organs[t]);
    }
}
END_TEST

void add_tests(TCase *tests)
{
    use_linear_organs(tests);
    ADD_SWEEP(tests, every_load_is_within_the_tolerance, sizeof examples / sizeof examples[0], 1, 3, 5, 7);
}
