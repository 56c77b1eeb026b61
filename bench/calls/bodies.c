/* The calls that give a body its conditions, solve it and read its answer. */
#include "calls/calls.h"

static void reset_to_linear(hssbem_body *body)
{
    hssbem_body_reset(body);
    MUST(hssbem_body_set_large_rotation(body, 0));
}

hssbem_body *create_linear_body(const specimen *s)
{
    hssbem_body *body = NULL;
    MUST(hssbem_body_create(s->model, &body));
    reset_to_linear(body);
    return body;
}

void press_patch(const specimen *s, hssbem_body *body)
{
    static unsigned turn;
    turn++;
    hssbem_body_clear(body);
    for (size_t i = 0; i < s->patch_count; i++) {
        const vec3 push = {0, 0, -0.004 - 0.001 * sin(turn + 3.0 * (double)i / (double)s->patch_count)};
        MUST(hssbem_body_set_displacements(body, 1, &s->patch[i], XYZ(push)));
    }
}

void solve_anew(const specimen *s, hssbem_body *body)
{
    press_patch(s, body);
    MUST(hssbem_body_solve(body));
}

static void time_conditions(call_log *log, const specimen *s, hssbem_body *body)
{
    const size_t count = s->patch_count;
    const double *const up = (const double *)s->upwards;
    arena scratch = {0};
    double *const springs = ALLOCATE(&scratch, 9 * count, double);
    for (size_t i = 0; i < 9 * count; i++) {
        springs[i] = i % 9 % 4 == 0 ? 100 : 0;
    }
    TIME_AFTER(log, "", hssbem_body_clear(body), hssbem_body_set_displacements(body, count, s->patch, up));
    TIME_AFTER(log, "", hssbem_body_clear(body), hssbem_body_add_forces(body, count, s->patch, up));
    TIME_AFTER(log, "", hssbem_body_clear(body), hssbem_body_add_springs(body, count, s->patch, springs, up));
    TIME_AFTER(log, "", hssbem_body_clear(body), hssbem_body_add_surface_springs(body, count, s->patch, springs, up));
    TIME_AFTER(log, "", hssbem_body_clear(body), hssbem_body_add_pressure(body, count, s->patch, up));
    TIME_AFTER(log, "", hssbem_body_clear(body), hssbem_body_add_rows(body, count, s->patch, NULL, up, NULL, up));
    TIME_AFTER(log, "", hssbem_body_clear(body),
               hssbem_body_add_one_sided_rows(body, count, s->patch, NULL, up, NULL, up));
    TIME(log, "", hssbem_body_apply_compliance(body, count, s->patch, NULL, up, up, s->results));
    TIME(log, "", hssbem_body_get_compliance(body, count, s->patch, NULL, up, s->results));
    hsb_arena_free(&scratch);
}

static void time_answers(call_log *log, const specimen *s, hssbem_body *body)
{
    hssbem_body *snapshot = NULL;
    TIME_AFTER(log, "", hssbem_body_destroy(snapshot), hssbem_body_create(s->model, &snapshot));
    TIME_AFTER(log, "", press_patch(s, body), hssbem_body_solve(body));
    TIME_AFTER(log, "", solve_anew(s, body), hssbem_body_get_displacements(body, s->node_count, s->results));
    TIME_AFTER(log, "", solve_anew(s, body), hssbem_body_get_forces(body, s->node_count, s->results));
    TIME_AFTER(log, "", solve_anew(s, body), hssbem_body_get_node_forces(body, s->patch_count, s->patch, s->results));
    TIME_AFTER(log, "", solve_anew(s, body),
               hssbem_body_get_node_displacements(body, s->patch_count, s->patch, s->results));
    TIME_AFTER(log, "", solve_anew(s, body), hssbem_body_get_strain_energy(body, s->results));
    TIME_AFTER(log, "", solve_anew(s, body), hssbem_body_copy_answer(body, snapshot));
    TIME_AFTER(log, "", press_patch(s, body), hssbem_body_settle(body));
    TIME_AFTER(log, "", press_patch(s, body), hssbem_body_advance(body, 0.01));
    TIME_AFTER(log, "", (press_patch(s, body), MUST(hssbem_body_advance(body, 0.01))),
               hssbem_body_get_velocities(body, s->node_count, s->results));
    TIME(log, "", hssbem_body_get_mode_amplitudes(body, MODE_COUNT, s->results));
    TIME_AFTER(log, "", MUST(hssbem_body_copy_answer(body, snapshot)), hssbem_body_remove_modes(snapshot, MODE_COUNT));
    hssbem_body_destroy(snapshot);
}

/* Leaves half of the anchors released, after a solve at finite strain or in the linear model. */
static void release_half(const specimen *s, hssbem_body *body, int is_strained)
{
    hssbem_body_reset(body);
    MUST(hssbem_body_set_large_rotation(body, is_strained));
    solve_anew(s, body);
    MUST(hssbem_body_release_anchors(body, s->subject.anchor_count / 2, s->subject.anchors));
}

static void time_releases(call_log *log, const specimen *s)
{
    const size_t count = s->subject.anchor_count;
    const uint32_t *const anchors = s->subject.anchors;
    hssbem_body *body = NULL;
    TIME_AFTER(log, "all", (hssbem_body_destroy(body), body = create_linear_body(s)),
               hssbem_body_reserve_releases(body, count));
    TIME_AFTER(log, "half of them", reset_to_linear(body), hssbem_body_release_anchors(body, count / 2, anchors));
    TIME_AFTER(log, "after that", press_patch(s, body), hssbem_body_solve(body));
    TIME_AFTER(log, "one more", release_half(s, body, 0), hssbem_body_release_anchors(body, 1, anchors + count / 2));
    TIME_AFTER(log, "the other half", release_half(s, body, 0), hssbem_body_release_anchors(body, count, anchors));
    TIME_AFTER(log, "first at finite strain after half", release_half(s, body, 1), hssbem_body_solve(body));
    hssbem_body_destroy(body);
}

static void time_motion(call_log *log, const specimen *s, hssbem_body *body)
{
    const double turned[4] = {1, 0.1, 0, 0};
    hssbem_body_reset(body);
    TIME(log, "", hssbem_body_set_pose(body, (double[3]){0}, turned));
    TIME(log, "", hssbem_body_set_bone(body, 0, (double[3]){0}, turned));
    TIME(log, "", hssbem_body_set_gravity(body, (double[]){0, 0, -1}));
    TIME(log, "", hssbem_body_set_large_rotation(body, 1));
    TIME_AFTER(log, "after those four", press_patch(s, body), hssbem_body_solve(body));
    TIME(log, "", hssbem_body_get_rotations(body, s->patch_count, s->patch, s->results));
}

void time_body_calls(call_log *log, const specimen *s)
{
    hssbem_body *const body = create_linear_body(s);
    time_conditions(log, s, body);
    time_answers(log, s, body);
    time_releases(log, s);
    time_motion(log, s, body);
    TIME_ONCE(log, "twice the nodes", hssbem_body_reserve_rows(body, 2 * s->node_count));
    hssbem_body_destroy(body);
}
