/* A body's response does not depend on where it lies, on the units, or on how it is numbered. */
#include "properties/specimen.h"

/* A shift and a change of units leave the model's own frame as it was. A turn or a renumbering changes the clusters,
 * and the points at which the mass is sampled, which moves the frequencies by up to 0.5% and a swing by up to 2%. */
static const double rounding = 1e-5;
static const double compression = 0.01; /* the default tolerance */
static const double mass_sampling = 0.03;
/* At strains of a tenth, the fields inside are pieced together from the cells, which a disguise changes. */
static const double piecing = 0.04;

START_TEST(a_disguise_changes_nothing)
{
    const int kind = _i;
    const uint64_t seed = 10 + (uint64_t)kind;
    const pose turned = {.rotation = quaternion_of_turn((vec3){0.7, -1.9, kind})};
    const pose far = {{3e3, -1e4, 500}, {.w = 1}};
    const struct {
        disguise shown;
        double tolerance;
        double inner_tolerances[2]; /* at finite strain, and in the linear model */
        double swing_tolerance;
    } cases[] = {
        {{turned, 1, 1, false}, compression, {piecing, compression}, mass_sampling},
        {{pose_identity(), 1, 1, true}, compression, {piecing, compression}, mass_sampling},
        {{far, kind % 2 == 0 ? 1e-4 : 1e3, kind < 2 ? 1e7 : 1e-8, false}, rounding, {rounding, rounding}, rounding},
    };
    specimen plain = make_specimen((specimen_kind)kind, seed, no_disguise);
    const specimen_load load = random_load(&plain, seed);
    response expected[2];
    double expected_hertz[SPECIMEN_MODES];
    for (size_t is_linear = 0; is_linear < 2; is_linear++) {
        plain.is_linear = is_linear;
        ASSERT_OK(respond(&plain, &load, true, &expected[is_linear]));
    }
    ASSERT_OK(hssbem_model_get_frequencies(plain.model, SPECIMEN_MODES, expected_hertz));

    for (size_t d = 0; d < sizeof cases / sizeof *cases; d++) {
        specimen other = make_specimen((specimen_kind)kind, seed, cases[d].shown);
        for (size_t is_linear = 0; is_linear < 2; is_linear++) {
            response got;
            other.is_linear = is_linear;
            ASSERT_OK(respond(&other, &load, true, &got));
            assert_same_response(&got, &expected[is_linear], cases[d].tolerance, cases[d].inner_tolerances[is_linear],
                                 cases[d].swing_tolerance);
        }
        double hertz[SPECIMEN_MODES];
        ASSERT_OK(hssbem_model_get_frequencies(other.model, SPECIMEN_MODES, hertz));
        ck_assert_double_lt(relative_error(SPECIMEN_MODES, hertz, expected_hertz), cases[d].tolerance);
        hssbem_model_destroy(other.model);
    }
    hssbem_model_destroy(plain.model);
}
END_TEST

void add_tests(TCase *tests)
{
    ADD_SWEEP(tests, a_disguise_changes_nothing, SPECIMEN_KIND_COUNT, WITH_INCLUSION);
}
