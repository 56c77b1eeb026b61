/* The steps of the gallbladder example against the 1 ms mark, and a haptic tick beside a step. */
#include "../../examples/surgery/operation.h"
#include "base/vec3.h"
#include "harness/report.h"
#include "harness/timing.h"
#include "sections/sections.h"

/* This many triangles in each organ give about 300 ties. */
enum { TRIANGLE_COUNT = 1500, STEP_COUNT = 10000, QUICK_TRIANGLE_COUNT = 300, QUICK_STEP_COUNT = 300 };
enum { TICKS_PER_STEP = 10 };
static const double OPERATION_SECONDS = 10;
static const double TARGET_MILLISECONDS = 1;
static const double TARGET_TICKS_PER_STEP = 50;

typedef struct operation_times {
    size_t tie_count;
    size_t unfinished_count;
    timing most_tied; /* the steps in which the grasper holds, and over half of the ties do */
    timing all;
} operation_times;

/* The gallbladder has no weight, so the forces on it cancel. */
static double imbalance(const operation *op)
{
    vec3 forces[3];
    MUST(hssbem_ties_get_total(op->bed, (double *)&forces[0], NULL));
    MUST(hssbem_ties_get_total(op->duct, (double *)&forces[1], NULL));
    MUST(hssbem_grasp_get_force(op->grasp, (double *)&forces[2], NULL));
    vec3 sum = vec3_sub(vec3_add(forces[0], forces[1]), forces[2]);
    for (size_t i = 0; i < hssbem_scene_contact_count(op->scene); i++) {
        hssbem_body *bodies[2];
        vec3 force;
        MUST(hssbem_scene_get_contact(op->scene, i, NULL, NULL, (double *)&force, NULL, NULL));
        MUST(hssbem_scene_get_contact_pair(op->scene, i, &bodies[0], NULL, &bodies[1]));
        sum = vec3_add_scaled(sum, (bodies[0] == op->gallbladder) - (bodies[1] == op->gallbladder), force);
    }
    return vec3_length(sum);
}

static operation_times time_operation(operation *op, size_t step_count, arena *scratch)
{
    double *const all = ALLOCATE(scratch, step_count, double);
    double *const most_tied = ALLOCATE(scratch, step_count, double);
    operation_times times = {.tie_count = hssbem_ties_count(op->bed)};
    size_t most_tied_count = 0;
    double worst_imbalance = 0;
    double largest_pull = 0;
    for (size_t step = 0; step < step_count; step++) {
        const double start = clock_seconds();
        MUST(step_operation(op, (double)step / (double)step_count, OPERATION_SECONDS / (double)step_count));
        all[step] = clock_seconds() - start;
        if (hssbem_grasp_holds(op->grasp, op->gallbladder) && 2 * hssbem_ties_intact_count(op->bed) > times.tie_count) {
            most_tied[most_tied_count++] = all[step];
        }
        int is_finished;
        vec3 pull;
        MUST(hssbem_scene_get_convergence(op->scene, NULL, NULL, &is_finished));
        MUST(hssbem_grasp_get_force(op->grasp, (double *)&pull, NULL));
        times.unfinished_count += !is_finished;
        largest_pull = fmax(largest_pull, vec3_length(pull));
        worst_imbalance = worse_error(worst_imbalance, imbalance(op));
    }
    check(hssbem_ties_intact_count(op->bed) == 0 && hssbem_grasp_holds(op->grasp, op->gallbladder),
          "the gallbladder does not end up free and in the grasper");
    check(worst_imbalance < 0.05 * largest_pull, "the forces on the gallbladder are %g N out of balance",
          worst_imbalance);
    times.all = summarize_times(step_count, all);
    times.most_tied = summarize_times(most_tied_count, most_tied);
    return times;
}

typedef struct haptic_times {
    timing step;
    timing tick;
} haptic_times;

/* A ball with friction goes round on the liver alone: about the cheapest step that a tick can be set beside. */
static haptic_times time_haptics(const hssbem_model *liver, size_t step_count, arena *scratch)
{
    hssbem_scene *scene = NULL;
    hssbem_body *body = NULL;
    hssbem_tool *ball = NULL;
    hssbem_haptics *haptics = NULL;
    MUST(hssbem_scene_create(&scene));
    MUST(hssbem_body_create(liver, &body));
    MUST(hssbem_scene_add_body(scene, body));
    MUST(hssbem_tool_create_sphere(0.01, &ball));
    MUST(hssbem_tool_set_friction(ball, 0.3));
    MUST(hssbem_tool_move(ball, (double[]){0, 0, 1}, NULL));
    MUST(hssbem_scene_add_tool(scene, ball));
    MUST(hssbem_haptics_create(scene, ball, 8, 1500, 0.2, 4, &haptics));
    double *const steps = ALLOCATE(scratch, step_count, double);
    double *const ticks = ALLOCATE(scratch, step_count, double);
    vec3 felt = {0};
    double squares[2] = {0};
    for (size_t step = 0; step < step_count; step++) {
        double times[TICKS_PER_STEP];
        vec3 path[TICKS_PER_STEP];
        for (size_t k = 0; k < TICKS_PER_STEP; k++) {
            const double t = times[k] = 1e-3 * (double)(step * TICKS_PER_STEP + k);
            path[k] = (vec3){0.02 * cos(2 * t), 0.02 * sin(2 * t), 0.047 - 0.04 * fmin(t, 0.2)};
        }
        const double start = clock_seconds();
        for (size_t k = 0; k < TICKS_PER_STEP; k++) {
            MUST(hssbem_haptics_update(haptics, times[k], (double *)&path[k], NULL, (double *)&felt, NULL));
        }
        const double middle = clock_seconds();
        MUST(hssbem_scene_step(scene, 1e-3 * TICKS_PER_STEP));
        steps[step] = clock_seconds() - middle;
        ticks[step] = (middle - start) / TICKS_PER_STEP;
        vec3 force;
        MUST(hssbem_tool_get_force(ball, (double *)&force, NULL));
        squares[0] += vec3_squared_distance(felt, force);
        squares[1] += vec3_dot(force, force);
    }
    check(sqrt(squares[0] / squares[1]) < 0.1, "the device's force is off by %g", sqrt(squares[0] / squares[1]));
    hssbem_haptics_destroy(haptics);
    hssbem_tool_destroy(ball);
    hssbem_body_destroy(body);
    hssbem_scene_destroy(scene);
    return (haptic_times){summarize_times(step_count, steps), summarize_times(step_count, ticks)};
}

static void report_time(report *out, const char *what, timing time)
{
    report_row(out, "%s | %zu | %s | %s", what, time.samples, figure(1e6 * time.median).chars,
               figure(1e6 * time.percentile_99).chars);
}

void bench_surgery(const settings *run)
{
    const size_t triangle_count = run->quick ? QUICK_TRIANGLE_COUNT : TRIANGLE_COUNT;
    const size_t step_count = run->quick ? QUICK_STEP_COUNT : STEP_COUNT;
    arena scratch = {0};
    operation op = {0};
    MUST(open_operation(&op, triangle_count));
    const operation_times times = time_operation(&op, step_count, &scratch);
    const haptic_times haptic = time_haptics(hssbem_body_model(op.liver), step_count, &scratch);
    close_operation(&op);
    hsb_arena_free(&scratch);

    report out = report_open(run, "surgery", "Ties, grasping and haptics");
    report_paragraph(&out,
                     "The scene of examples/surgery/gallbladder, on one core and with no budget: two organs of %zu "
                     "triangles each, %zu ties, a grasper and a hook, for %g simulated seconds. A step includes "
                     "collision detection and cautery. %zu steps ended before their contacts had settled.",
                     triangle_count, times.tie_count, OPERATION_SECONDS, times.unfinished_count);
    report_paragraph(&out,
                     "For haptics, a ball with friction glides over that liver alone, and the device renders torque. "
                     "A tick's time is the mean of the %d between two steps.",
                     TICKS_PER_STEP);
    report_table(&out, "what | samples | median, us | 99th percentile, us");
    report_time(&out, "gallbladder, grasped, with over half of its ties", times.most_tied);
    report_time(&out, "gallbladder, every step", times.all);
    report_time(&out, "haptics, a step", haptic.step);
    report_time(&out, "haptics, a tick", haptic.tick);
    report_targets(&out);
    report_target(&out, "a step with over half of the ties, median", AT_MOST, TARGET_MILLISECONDS,
                  1e3 * median_of(times.most_tied), " ms");
    report_target(&out, "the same, 99th percentile", AT_MOST, TARGET_MILLISECONDS, 1e3 * times.most_tied.percentile_99,
                  " ms");
    report_target(&out, "haptic ticks in the time of a step", AT_LEAST, TARGET_TICKS_PER_STEP,
                  haptic.step.median / haptic.tick.median, "");
    report_close(&out);
}
