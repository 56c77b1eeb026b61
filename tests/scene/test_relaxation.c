/* Viscous bodies, against the closed forms of their Prony series. */
#include <complex.h>

#include "inclusions/lumps.h"
#include "scene/stage.h"

static const double RATIOS[] = {1.5, 0.6};
static const double SECONDS[] = {0.2, 2};
static const double STEP = 0.002;

/* The load came on evenly in the first step, so on average half a step after it began. */
static double relaxation_at(size_t step_count)
{
    const double time = ((double)step_count - 0.5) * STEP;
    return 1 + RATIOS[0] * exp(-time / SECONDS[0]) + RATIOS[1] * exp(-time / SECONDS[1]);
}

static uint32_t top_node(const organ *o)
{
    return nodes_nearest(o, (vec3){0.5, 0.1, 0.1})[0];
}

static const double DENTS[] = {0.001, 0.3};

START_TEST(a_held_dent_and_its_reactions_follow_the_series)
{
    organ slab = make_block();
    const uint32_t node = top_node(&slab);
    const vec3 dent = {-DENTS[_i], DENTS[_i], 0};
    ASSERT_OK(hssbem_body_set_relaxation(slab.body, 2, RATIOS, SECONDS));
    ASSERT_OK(hssbem_body_set_displacements(slab.body, 1, &node, XYZ(dent)));
    ASSERT_OK(hssbem_body_solve(slab.body));
    read_organ(&slab);
    const vec3 in_the_end = slab.forces[node];
    double energy;
    ASSERT_OK(hssbem_body_get_strain_energy(slab.body, &energy));
    for (size_t step = 1; step <= 600; step++) {
        ASSERT_OK(hssbem_body_advance(slab.body, STEP));
        read_organ(&slab);
        const vec3 expected = vec3_scale(relaxation_at(step), in_the_end);
        ck_assert_double_lt(vec3_distance(slab.forces[node], expected), 0.01 * vec3_length(expected));
        ck_assert_double_lt(vec3_length(vec3_add(anchor_force(&slab), expected)), 0.01 * vec3_length(expected));
    }
    double later_energy;
    ASSERT_OK(hssbem_body_get_strain_energy(slab.body, &later_energy));
    ck_assert_double_eq_tol(later_energy / energy, 1, 0.02);
    destroy_organ(&slab);
}
END_TEST

enum { PROBE_COUNT = 3, TENSOR_NUMBERS = 6 * PROBE_COUNT };

typedef struct probed_fields {
    double stresses[TENSOR_NUMBERS];
    double strains[TENSOR_NUMBERS];
} probed_fields;

/* One point is on the surface, one is deep, and one is in the inclusion if there is one. */
static hssbem_probe *make_probe(const organ *bar)
{
    hssbem_probe *probe;
    ASSERT_OK(hssbem_probe_create(bar->model, PROBE_COUNT, (double[]){0.2, 0.5, 0.1, -0.5, 0.1, 0, 0.3, 0, 0}, &probe));
    return probe;
}

static probed_fields read_probe(hssbem_probe *probe, hssbem_body *body)
{
    probed_fields found;
    ASSERT_OK(hssbem_probe_get_stresses(probe, body, PROBE_COUNT, found.stresses));
    ASSERT_OK(hssbem_probe_get_strains(probe, body, PROBE_COUNT, found.strains));
    return found;
}

static void assert_multiple(const double *found, double factor, const double *of)
{
    double expected[TENSOR_NUMBERS];
    for (size_t i = 0; i < TENSOR_NUMBERS; i++) {
        expected[i] = factor * of[i];
    }
    ck_assert_double_lt(relative_error(TENSOR_NUMBERS, found, expected), 0.01);
}

static organ make_bar(bool has_inclusion)
{
    hssbem_builder *const builder =
        make_builder(box_mesh((vec3){2, 1, 1}, 8, 4, 4), (organ_recipe){.poisson = 0.45, .anchored_below = -0.99});
    ASSERT_OK(hssbem_builder_set_density(builder, 1));
    if (has_inclusion) {
        ASSERT_OK(add_lump(builder, (lump){0.25, 80, {0.3, 0, 0}, 4, 0.3, 2}));
    }
    return build_organ(builder);
}

START_TEST(the_stresses_of_a_held_shape_follow_the_series_and_its_strains_stay)
{
    organ bar = make_bar(_i / 2);
    hssbem_probe *const probe = make_probe(&bar);
    for (uint32_t node = 0; node < bar.count; node++) {
        const vec3 pull = {DENTS[_i % 2], DENTS[_i % 2], 0};
        ASSERT_OK(hssbem_body_set_displacements(bar.body, bar.positions[node].x > 0.99, &node, XYZ(pull)));
    }
    ASSERT_OK(hssbem_body_set_relaxation(bar.body, 2, RATIOS, SECONDS));
    ASSERT_OK(hssbem_body_solve(bar.body));
    const probed_fields in_the_end = read_probe(probe, bar.body);
    hssbem_body *snapshot;
    ASSERT_OK(hssbem_body_create(bar.model, &snapshot));
    for (size_t step = 1; step <= 200; step++) {
        ASSERT_OK(hssbem_body_advance(bar.body, STEP));
        ASSERT_OK(hssbem_body_copy_answer(bar.body, snapshot));
        const probed_fields now = read_probe(probe, step % 2 ? bar.body : snapshot);
        assert_multiple(now.stresses, relaxation_at(step), in_the_end.stresses);
        assert_multiple(now.strains, 1, in_the_end.strains);
    }
    ASSERT_OK(hssbem_body_settle(bar.body));
    ASSERT_OK(hssbem_body_advance(bar.body, STEP));
    const probed_fields settled = read_probe(probe, bar.body);
    assert_multiple(settled.stresses, 1, in_the_end.stresses);
    hssbem_body_destroy(snapshot);
    hssbem_probe_destroy(probe);
    destroy_organ(&bar);
}
END_TEST

START_TEST(the_stresses_under_a_held_load_stay_while_it_creeps)
{
    organ bar = make_bar(_i);
    hssbem_probe *const probe = make_probe(&bar);
    ASSERT_OK(hssbem_body_set_gravity(bar.body, (double[]){0, 1e-4 * ORGAN_YOUNG, 0}));
    ASSERT_OK(hssbem_body_set_relaxation(bar.body, 2, RATIOS, SECONDS));
    ASSERT_OK(hssbem_body_solve(bar.body));
    const probed_fields in_the_end = read_probe(probe, bar.body);
    ASSERT_OK(hssbem_body_advance(bar.body, 0.05)); /* Inertia bears some of the weight as it comes on. */
    for (size_t step = 1; step < 10; step++) {
        ASSERT_OK(hssbem_body_advance(bar.body, 0.05));
        const probed_fields now = read_probe(probe, bar.body);
        assert_multiple(now.stresses, 1, in_the_end.stresses);
        ck_assert_double_gt(relative_error(TENSOR_NUMBERS, now.strains, in_the_end.strains), 0.3);
    }
    hssbem_probe_destroy(probe);
    destroy_organ(&bar);
}
END_TEST

/* With one term, the share that is still to creep falls at the rate 1 / ((1 + ratio) seconds). */
START_TEST(a_force_makes_it_creep_and_it_recovers_at_any_step)
{
    organ slab = make_block();
    const uint32_t node = top_node(&slab);
    ASSERT_OK(hssbem_body_add_forces(slab.body, 1, &node, (double[]){-0.1, 0, 0}));
    ASSERT_OK(hssbem_body_solve(slab.body));
    read_organ(&slab);
    const double in_the_end = slab.displacements[node].x;
    hssbem_body_restart(slab.body);
    ASSERT_OK(hssbem_body_set_relaxation(slab.body, 1, RATIOS, SECONDS));
    ASSERT_OK(hssbem_body_add_forces(slab.body, 1, &node, (double[]){-0.1, 0, 0}));
    for (size_t step = 1; step <= 300; step++) {
        ASSERT_OK(hssbem_body_advance(slab.body, STEP));
        read_organ(&slab);
        const double left = exp(-((double)step - 0.5) * STEP / ((1 + RATIOS[0]) * SECONDS[0]));
        ck_assert_double_eq_tol(slab.displacements[node].x / in_the_end, 1 - left * RATIOS[0] / (1 + RATIOS[0]), 0.005);
    }
    hssbem_body_clear(slab.body);
    double last = slab.displacements[node].x / in_the_end;
    for (int power = -6; power < 6; power++) {
        ASSERT_OK(hssbem_body_advance(slab.body, pow(10, power)));
        read_organ(&slab);
        const double share = slab.displacements[node].x / in_the_end;
        ck_assert(share >= 0 && share <= last);
        last = share;
    }
    ck_assert_double_lt(last, 1e-6);
    destroy_organ(&slab);
}
END_TEST

static const double TOOL_RADII[] = {0.03, 0.3, HUGE_VAL};

START_TEST(a_held_tool_follows_the_series_with_its_hidden_dent)
{
    const double radius = TOOL_RADII[_i];
    const vec3 touching = {0.5 + (isfinite(radius) ? radius : 0), 0.04, 0.08};
    const vec3 pressed = vec3_add(touching, (vec3){-0.02, 0, 0});
    stage set = make_stage(make_block(), NULL);
    double in_the_end = 0;
    for (size_t count = 0; count <= 2; count += 2) {
        replace_tool(&set, isfinite(radius) ? sphere_tool(radius) : plane_tool(),
                     vec3_add(touching, (vec3){0.01, 0, 0}));
        ASSERT_OK(hssbem_body_set_relaxation(set.subject.body, count, RATIOS, SECONDS));
        step_stage(&set);
        ASSERT_OK(hssbem_tool_move(set.tool, XYZ(pressed), NULL));
        for (size_t step = 1; step <= (count > 0 ? 500U : 20U); step++) {
            ASSERT_OK(hssbem_scene_step(set.scene, STEP));
            if (count > 0 && step > 3) {
                ck_assert_double_eq_tol(tool_force(set.tool).x / (in_the_end * relaxation_at(step)), 1, 0.02);
            }
        }
        in_the_end = tool_force(set.tool).x;
    }
    destroy_stage(&set);
}
END_TEST

/* Each row has a ratio, and the mode's angular frequency times the term's time and times the step. */
static const double DAMPERS[][3] = {{2, 0.05, 0.01}, {2, 0.05, 0.2}, {0.2, 1, 0.05}, {1, 20, 0.05}};

/* A mode goes as exp(s t), where  s^2 + 1 + ratio s tau / (1 + s tau) = 0  in units of its own frequency. */
START_TEST(it_damps_a_mode_as_its_complex_modulus_says)
{
    const double ratio = DAMPERS[_i][0];
    const double tau = DAMPERS[_i][1];
    double complex s = (double complex)I;
    for (size_t k = 0; k < 50; k++) {
        s = (double complex)I * csqrt(1 + ratio * s * tau / (1 + s * tau));
    }
    hssbem_builder *const builder =
        make_builder(box_mesh((vec3){1, 0.3, 0.2}, 8, 3, 2), (organ_recipe){.poisson = 0.3, .anchored_below = -0.49});
    ASSERT_OK(hssbem_builder_set_density(builder, 1));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, 16));
    organ beam = build_organ(builder);
    double hertz;
    ASSERT_OK(hssbem_model_get_frequencies(beam.model, 1, &hertz));
    const double rate = 2 * HSB_PI * hertz;
    ASSERT_OK(hssbem_body_set_relaxation(beam.body, 1, &ratio, &(double){tau / rate}));
    ASSERT_OK(hssbem_body_set_gravity(beam.body, (double[]){0, 0, 0.01}));
    const uint32_t tip = nodes_nearest(&beam, (vec3){0.5, 0, 0})[0];
    /* Creep is taken out by comparing each trough with the peaks on both sides. */
    double extremes[7];
    size_t count = 0;
    double heights[2] = {0, 0};
    while (count < 7) {
        ASSERT_OK(hssbem_body_advance(beam.body, DAMPERS[_i][2] / rate));
        vec3 moved;
        ASSERT_OK(hssbem_body_get_node_displacements(beam.body, 1, &tip, INTO(moved)));
        if ((moved.z - heights[1]) * (heights[1] - heights[0]) < 0 && (count % 2 == 0) == (moved.z < heights[1])) {
            extremes[count++] = heights[1];
        }
        heights[0] = heights[1];
        heights[1] = moved.z;
    }
    const double decrement =
        log((extremes[0] + extremes[2] - 2 * extremes[1]) / (extremes[4] + extremes[6] - 2 * extremes[5])) / 2;
    ck_assert_double_eq_tol(decrement / (-2 * HSB_PI * creal(s) / cimag(s)), 1, 0.1);
    destroy_organ(&beam);
}
END_TEST

static vec3 marker_of(const organ *beam)
{
    const uint32_t node = nodes_nearest(beam, (vec3){0.05, 0.015, 0.009})[0];
    vec3 moved;
    ASSERT_OK(hssbem_body_get_node_displacements(beam->body, 1, &node, INTO(moved)));
    return moved;
}

/* The silicone beam of Dubied, Michelis, Spielberg and Katzschmann, with their modulus. It rings at 7.75 Hz, and each
 * swing is 0.70 of the last, which a dashpot of ratio times seconds = ln(1 / 0.70) / (2 pi^2 7.75) gives. */
START_TEST(a_measured_beam_drops_rings_and_decays_as_it_did)
{
    hssbem_builder *const builder = make_builder(box_mesh((vec3){0.1, 0.03, 0.03}, 14, 4, 5),
                                                 (organ_recipe){.poisson = 0.499, .anchored_below = -0.0499});
    ASSERT_OK(hssbem_builder_set_density(builder, 1070));
    ASSERT_OK(hssbem_builder_set_mode_count(builder, 16));
    organ beam = build_organ(builder);
    ASSERT_OK(hssbem_body_set_young(beam.body, 263824));
    ASSERT_OK(hssbem_body_set_relaxation(beam.body, 1, (double[]){2.33}, (double[]){0.001}));
    ASSERT_OK(hssbem_body_set_gravity(beam.body, (double[]){0, 0, -9.81}));
    double troughs[4];
    double times[4];
    double heights[2] = {0, 0};
    for (size_t step = 0, count = 0; count < 4; step++) {
        ASSERT_OK(hssbem_body_advance(beam.body, 0.001));
        const double height = marker_of(&beam).z;
        if (height > heights[1] && heights[1] < heights[0]) {
            troughs[count] = heights[1];
            times[count++] = 0.001 * (double)step;
        }
        heights[0] = heights[1];
        heights[1] = height;
    }
    ck_assert_double_eq_tol(3 / (times[3] - times[0]), 7.75, 0.05 * 7.75);
    ck_assert_double_eq_tol((troughs[2] - troughs[3]) / (troughs[1] - troughs[2]), 0.70, 0.03);

    static const double weights[][2] = {{0, 0.0065}, {0.510, 0.0172}, {1.001, 0.0256}};
    for (size_t i = 0; i < 3; i++) {
        hssbem_body_clear(beam.body);
        for (uint32_t node = 0; node < beam.count; node++) {
            const vec3 at = beam.positions[node];
            const double share = at.x < 0.0499 || at.z < 0.0149 ? 0 : fabs(at.y) < 0.0149 ? 0.25 : 0.125;
            ASSERT_OK(hssbem_body_add_forces(beam.body, share > 0, &node, (double[]){0, 0, -share * weights[i][0]}));
        }
        ASSERT_OK(hssbem_body_solve(beam.body));
        ck_assert_double_eq_tol(-marker_of(&beam).z, weights[i][1], 0.001);
    }
    destroy_organ(&beam);
}
END_TEST

START_TEST(bad_terms_are_refused_and_good_ones_read_back)
{
    organ slab = make_block();
    ASSERT_OK(hssbem_body_set_relaxation(slab.body, 2, RATIOS, SECONDS));
    ASSERT_FAILS(hssbem_body_set_relaxation(slab.body, 7, RATIOS, SECONDS), HSSBEM_ERROR_ARGUMENT, "at most 6");
    ASSERT_FAILS(hssbem_body_set_relaxation(slab.body, 1, (double[]){-1}, SECONDS), HSSBEM_ERROR_ARGUMENT, "ratio 0");
    ASSERT_FAILS(hssbem_body_set_relaxation(slab.body, 1, RATIOS, (double[]){0}), HSSBEM_ERROR_ARGUMENT, "time 0");
    ASSERT_FAILS(hssbem_body_set_relaxation(slab.body, 1, NULL, SECONDS), HSSBEM_ERROR_ARGUMENT, "NULL");
    size_t count;
    double terms[2][HSSBEM_MOST_RELAXATION_TERMS];
    ASSERT_OK(hssbem_body_get_relaxation(slab.body, &count, terms[0], terms[1]));
    ck_assert_uint_eq(count, 2);
    ck_assert(terms[0][1] == RATIOS[1] && terms[1][1] == SECONDS[1]);
    hssbem_body_reset(slab.body);
    ASSERT_OK(hssbem_body_get_relaxation(slab.body, &count, NULL, NULL));
    ck_assert_uint_eq(count, 0);
    destroy_organ(&slab);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_held_dent_and_its_reactions_follow_the_series, 0, 2);
    tcase_add_loop_test(tests, the_stresses_of_a_held_shape_follow_the_series_and_its_strains_stay, 0, 4);
    tcase_add_loop_test(tests, the_stresses_under_a_held_load_stay_while_it_creeps, 0, 2);
    tcase_add_test(tests, a_force_makes_it_creep_and_it_recovers_at_any_step);
    tcase_add_loop_test(tests, a_held_tool_follows_the_series_with_its_hidden_dent, 0, 3);
    tcase_add_loop_test(tests, it_damps_a_mode_as_its_complex_modulus_says, 0, 4);
    tcase_add_test(tests, a_measured_beam_drops_rings_and_decays_as_it_did);
    tcase_add_test(tests, bad_terms_are_refused_and_good_ones_read_back);
}
