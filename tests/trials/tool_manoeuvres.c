/* The manoeuvres in which tools meet a body. Lengths are in metres, and speeds in metres a second. */
#include "trials/manoeuvres.h"
#include "trials/places.h"
#include "trials/verdict.h"

static const double SHAFT_RADIUS = 0.0025;
static const double SHAFT_LENGTH = 0.1;
static const double MAX_FRICTION = 0.4;
static const double GENTLE_SPEED = 0.07;
static const double FAST_SPEED = 1;

static void add_probe(trial *run, vector aim, vector direction, double friction)
{
    add_body(run, run->plan.cast->organ);
    const trial_tool probe = {.axis = scaled(-SHAFT_LENGTH, direction), .radius = SHAFT_RADIUS, .sent = aim};
    add_tool(run, brought_near(run, probe, direction), friction);
}

void press_with_probe(trial *run)
{
    const site at = random_free_site(run);
    const vector direction = direction_of(plus(at.inwards, 0.5, random_direction(run)));
    /* Half of the probes have no friction. */
    add_probe(run, at.place, direction, fmax(0, random_between(run, -MAX_FRICTION, MAX_FRICTION)));
    move_tools(run, scaled(0.026, direction), GENTLE_SPEED);
    hold_still(run);
    move_tools(run, scaled(0.03, random_across(run, direction)), GENTLE_SPEED);
    move_tools(run, scaled(-0.03, direction), 2 * GENTLE_SPEED);
    demand_motion(run, 0.003);
}

static void push_and_return(trial *run, vector by, double speed)
{
    move_tools(run, by, speed);
    hold_still(run);
    move_tools(run, scaled(-1, by), 2 * speed);
}

void lift_with_shaft(trial *run)
{
    add_body(run, run->plan.cast->organ);
    const site at = random_free_site(run);
    const vector along = random_across(run, at.inwards);
    const trial_tool shaft = {
        .axis = scaled(SHAFT_LENGTH, along), .radius = SHAFT_RADIUS, .sent = plus(at.place, -0.015, along)};
    add_tool(run, brought_near(run, shaft, at.inwards), random_between(run, 0.1, MAX_FRICTION));
    push_and_return(run, scaled(0.07, at.inwards), GENTLE_SPEED);
    demand_motion(run, 0.005);
}

void lift_with_paddle(trial *run)
{
    add_body(run, run->plan.cast->organ);
    const site at = random_free_site(run);
    const vector z = at.inwards;
    const vector x = random_across(run, z);
    const vector y = cross(z, x);
    const vector start = plus(plus(at.place, 0.035, x), -ORGAN_LENGTH, z);
    const double turn[12] = {x.x, y.x, z.x, 0, x.y, y.y, z.y, 0, x.z, y.z, z.z, 0};
    const double shift[12] = {1, 0, 0, start.x, 0, 1, 0, start.y, 0, 0, 1, start.z};
    hssbem_mesh *box = NULL;
    hssbem_mesh *far_away = NULL;
    trial_tool paddle = {0};
    double way[3] = {0};
    DEMAND_OK(run, hssbem_mesh_create_box((double[]){SHAFT_LENGTH, 0.02, 0.004}, (size_t[]){1, 1, 1}, &box));
    DEMAND_OK(run, hssbem_mesh_transform(box, turn, &paddle.mesh));
    DEMAND_OK(run, hssbem_mesh_transform(paddle.mesh, shift, &far_away));
    DEMAND_OK(run, hssbem_mesh_seat(far_away, run->bodies[0].shape.mesh, COORDINATES(z), 0.001, 0, 0, way, NULL, NULL));
    hssbem_mesh_destroy(far_away);
    hssbem_mesh_destroy(box);
    paddle.sent = plus(start, 1, vector_at(way, 0));
    add_tool(run, paddle, random_between(run, 0.1, MAX_FRICTION));
    push_and_return(run, scaled(0.07, z), GENTLE_SPEED);
    demand_motion(run, 0.005);
}

/* The jaws come from both sides of one site after another, and take the first that is thin, or else the thinnest. */
void pinch_with_jaws(trial *run)
{
    enum { MAX_SITES = 100 };
    const double max_stroke = 0.013;
    const double radius = 0.002;
    add_body(run, run->plan.cast->organ);
    trial_tool jaws[2] = {0};
    double stroke = HUGE_VAL;
    for (size_t i = 0; i < MAX_SITES && stroke > max_stroke; i++) {
        const site at = random_free_site(run);
        const vector axis = scaled(0.02, random_across(run, at.inwards));
        const trial_tool jaw = {.axis = axis, .radius = radius, .sent = plus(at.place, -0.5, axis)};
        const trial_tool upper = brought_near(run, jaw, at.inwards);
        const trial_tool lower = brought_near(run, jaw, scaled(-1, at.inwards));
        const double to_meet = distance_between(upper.sent, lower.sent) / 2 - radius;
        if (to_meet < stroke) {
            stroke = to_meet;
            jaws[0] = upper;
            jaws[1] = lower;
        }
    }
    add_tool(run, jaws[0], MAX_FRICTION);
    add_tool(run, jaws[1], MAX_FRICTION);
    const vector closing = direction_of(plus(jaws[1].sent, -1, jaws[0].sent));
    push_and_return(run, scaled(fmin(stroke, max_stroke), closing), random_between(run, 0.02, 0.2));
    demand_motion(run, 0.0005);
}

void push_on_anchors(trial *run)
{
    const site at = random_anchored_site(run);
    add_probe(run, at.place, at.inwards, MAX_FRICTION);
    push_and_return(run, scaled(0.021, at.inwards), GENTLE_SPEED);
}

void jab_with_probe(trial *run)
{
    enum { JAB_COUNT = 6 };
    const site at = random_free_site(run);
    add_probe(run, at.place, at.inwards, 0.1);
    for (size_t i = 0; i < JAB_COUNT; i++) {
        const vector thrust = scaled(0.03, direction_of(plus(at.inwards, 0.8, random_direction(run))));
        move_tools(run, thrust, FAST_SPEED);
        judge(run);
        move_tools(run, scaled(-1, thrust), FAST_SPEED);
    }
    demand_motion(run, 0.003);
}

/* The shaft lies right across the flap, so it can get by only by pushing the flap aside. */
void strike_flap(trial *run)
{
    add_body(run, run->plan.cast->flap);
    const vector axis = {random_between(run, -0.02, 0.02), SHAFT_LENGTH, 0};
    const vector middle = {random_between(run, 0, 0.02), 0, -0.01};
    const trial_tool shaft = {.axis = axis, .radius = SHAFT_RADIUS, .sent = plus(middle, -0.5, axis)};
    add_tool(run, shaft, random_between(run, 0, MAX_FRICTION));
    push_and_return(run, (vector){0, 0, 0.03}, FAST_SPEED);
    demand_motion(run, 0.02);
}

/* Half of the blades are cauteries. The others need so little force that they are soon in. */
void cut_with_blade(trial *run)
{
    enum { LEG_COUNT = 4 };
    const double depth = 0.015;
    const site at = random_free_site(run);
    const vector down = direction_of(plus(at.inwards, 0.3, random_direction(run)));
    add_body(run, run->plan.cast->organ);
    const trial_tool knife = {.axis = scaled(-SHAFT_LENGTH, down), .radius = 0.002, .sent = at.place};
    add_tool(run, brought_near(run, knife, down), random_between(run, 0, MAX_FRICTION));
    add_blade(run, SHAFT_LENGTH, random_between(run, 0.005, 0.02));
    hssbem_blade *const blade = run->tools[0].blade;
    DEMAND_OK(run, hssbem_blade_set_switched_on(blade, random_between(run, -1, 1) > 0));
    move_tools(run, scaled(depth, down), GENTLE_SPEED);
    vector along = random_across(run, down);
    const double bend = random_between(run, -0.4, 0.4);
    vector middle = {0};
    for (size_t leg = 0; leg < LEG_COUNT; leg++) {
        move_tools(run, scaled(0.01, along), GENTLE_SPEED);
        middle = leg == 0 ? run->tools[0].sent : middle;
        along = direction_of(plus(along, bend, cross(down, along)));
    }
    hold_still(run);
    demand(run, run->cut_count > 0 || has_budget(run), "no cut arrives");
    move_tools(run, scaled(-4 * depth, down), 2 * GENTLE_SPEED);
    hold_still(run);
    demand(run, !hssbem_blade_is_in(blade, run->bodies[0].body) || has_budget(run), "the blade cannot be drawn out");

    DEMAND_OK(run, hssbem_blade_set_switched_on(blade, 0));
    DEMAND_OK(run, hssbem_blade_set_cutting_force(blade, HUGE_VAL));
    move_tools(run, plus(plus(middle, -4 * depth, down), -1, run->tools[0].sent), FAST_SPEED);
    move_tools(run, scaled(2.5 * depth, down), FAST_SPEED);
    push_and_return(run, scaled(1.5 * depth, down), GENTLE_SPEED);
}
