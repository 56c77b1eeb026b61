/* The manoeuvres in which a body meets itself or another. Lengths are in metres, and times in seconds. */
#include "trials/manoeuvres.h"
#include "trials/places.h"

static const double SEAT_GAP = 0.0005;
static const double GRIP_RADIUS = 0.012;
static const double GRIP_STIFFNESS = 50; /* All of its springs together have this, in N/m. */

static vector farthest_along(outline shape, vector direction)
{
    size_t best = 0;
    for (size_t v = 1; v < hssbem_mesh_vertex_count(shape.mesh); v++) {
        best = dot(vector_at(shape.places, v), direction) > dot(vector_at(shape.places, best), direction) ? v : best;
    }
    return vector_at(shape.places, best);
}

/* Springs draw the nodes around a point of the mesh to where a pose would have them. */
static void draw(trial *run, hssbem_body *body, vector grip, vector position, const double turn[4])
{
    enum { MAX_NODES = 12 };
    const hssbem_model *const model = hssbem_body_model(body);
    uint32_t nodes[MAX_NODES];
    double targets[3 * MAX_NODES];
    double springs[9 * MAX_NODES] = {0};
    size_t count = 0;
    for (uint32_t node = 0; node < hssbem_model_node_count(model) && count < MAX_NODES; node++) {
        const vector rest = vector_at(hssbem_model_node_positions(model), node);
        if (distance_between(rest, grip) < GRIP_RADIUS) {
            vector_put(targets, count, plus(plus(position, 1, rotated(turn, rest)), -1, rest));
            nodes[count++] = node;
        }
    }
    for (size_t i = 0; i < 3 * count; i++) {
        springs[3 * i + i % 3] = GRIP_STIFFNESS / (double)count;
    }
    hssbem_body_clear(body);
    DEMAND_OK(run, hssbem_body_add_springs(body, count, nodes, springs, targets));
}

/* The tip goes round half a circle, to a place within the organ. */
void fold_organ(trial *run)
{
    const hssbem_model *const model = run->plan.cast->organ;
    hssbem_body *const organ = add_body(run, model);
    const vector root = vector_at(hssbem_model_node_positions(model), hssbem_model_anchors(model)[0]);
    const vector tip = farthest_along(run->bodies[0].shape, scaled(-1, root));
    const vector hinge = scaled(0.35, tip);
    const vector axis = random_across(run, direction_of(tip));
    const size_t count = steps_in(run, 1.2);
    for (size_t i = 1; i <= count; i++) {
        const double half = M_PI / 2 * (double)i / (double)count;
        const double turn[4] = {cos(half), sin(half) * axis.x, sin(half) * axis.y, sin(half) * axis.z};
        const vector place = plus(hinge, 1, rotated(turn, plus(tip, -1, hinge)));
        draw(run, organ, tip, plus(place, -1, tip), (double[]){1, 0, 0, 0});
        step(run);
    }
    hold_still(run);
    demand_motion(run, 0.04);
}

typedef struct placement {
    vector position;
    double turn[4];
} placement;

/* The neighbour's z axis points away from the site. It has a random spin about that, and comes to rest from afar. */
static placement seat_neighbour(trial *run, site at)
{
    const hssbem_mesh *const mesh = hssbem_model_mesh(run->plan.cast->loose_neighbour);
    const vector up = {0, 0, 1};
    /* Two half turns make the rotation: one about a level axis, and one about the axis midway to the site's. */
    const vector level = random_across(run, up);
    const vector midway = direction_of(plus(up, 1, at.inwards));
    const vector product = cross(midway, level);
    placement seat = {plus(at.place, -ORGAN_LENGTH, at.inwards),
                      {-dot(midway, level), product.x, product.y, product.z}};
    const vector x = rotated(seat.turn, (vector){1, 0, 0});
    const vector z = rotated(seat.turn, up);
    const vector y = cross(z, x);
    const vector p = seat.position;
    hssbem_mesh *far_away = NULL;
    double way[3] = {0};
    DEMAND_OK(run, hssbem_mesh_transform(mesh, (double[]){x.x, y.x, z.x, p.x, x.y, y.y, z.y, p.y, x.z, y.z, z.z, p.z},
                                         &far_away));
    DEMAND_OK(run, hssbem_mesh_seat(far_away, run->bodies[0].shape.mesh, COORDINATES(at.inwards), SEAT_GAP, 0, 0, way,
                                    NULL, NULL));
    hssbem_mesh_destroy(far_away);
    seat.position = plus(p, 1, vector_at(way, 0));
    return seat;
}

static void place(trial *run, hssbem_body *body, const placement *seat, vector shift)
{
    const vector position = plus(seat->position, 1, shift);
    DEMAND_OK(run, hssbem_body_set_pose(body, COORDINATES(position), seat->turn));
}

static void drive(trial *run, hssbem_body *body, const placement *seat, vector by, double seconds)
{
    const size_t count = steps_in(run, seconds);
    for (size_t i = 0; i <= count; i++) {
        place(run, body, seat, scaled((double)i / (double)count, by));
        step(run);
    }
    hold_still(run);
}

void press_with_neighbour(trial *run)
{
    add_body(run, run->plan.cast->organ);
    const site at = random_free_site(run);
    const placement seat = seat_neighbour(run, at);
    drive(run, add_body(run, run->plan.cast->held_neighbour), &seat, scaled(0.03, at.inwards), 0.6);
    demand_motion(run, 0.003);
}

void dissect_neighbour(trial *run)
{
    hssbem_body *const organ = add_body(run, run->plan.cast->organ);
    const site at = random_free_site(run);
    const placement seat = seat_neighbour(run, at);
    hssbem_body *const other = add_body(run, run->plan.cast->loose_neighbour);
    const vector grip = farthest_along(run->bodies[1].shape, (vector){0, 0, 1});
    place(run, other, &seat, (vector){0});
    step(run);
    hssbem_ties *bed = NULL;
    DEMAND_OK(run, hssbem_ties_create_adhesion(run->scene, other, organ, 0.008, 0, &bed));
    hold_still(run);
    demand(run, run->farthest_moved < 1e-4, "the organ moves by %.2g m with no load", run->farthest_moved);

    const vector pull = scaled(0.04, direction_of(plus(random_across(run, at.inwards), -0.4, at.inwards)));
    const size_t count = steps_in(run, 0.6);
    for (size_t i = 1; i <= count; i++) {
        draw(run, other, grip, plus(seat.position, (double)i / (double)count, pull), seat.turn);
        step(run);
    }
    demand_motion(run, 0.0005);
    uint32_t next = 0;
    for (size_t i = 1; i <= count; i++) {
        for (; next < i * hssbem_ties_count(bed) / count; next++) {
            DEMAND_OK(run, hssbem_ties_release(bed, 1, &next));
        }
        step(run);
    }
    hold_still(run);
    hssbem_ties_destroy(bed);
}

static bool neighbours_touch(trial *run)
{
    bool touch = false;
    for (size_t i = 0; i < hssbem_scene_contact_count(run->scene); i++) {
        hssbem_body *pair[2] = {NULL, NULL};
        DEMAND_OK(run, hssbem_scene_get_contact_pair(run->scene, i, &pair[0], NULL, &pair[1]));
        touch |= pair[0] != pair[1] && pair[0] != run->bodies[0].body && pair[1] != run->bodies[0].body;
    }
    return touch;
}

/* The upper one lands on the lower one, and either may then slide off. */
void drop_neighbours(trial *run)
{
    const double meeting_seconds = 0.05; /* Within a longer step they can brush a lobe aside and be gone. */
    add_body(run, run->plan.cast->organ);
    const site at = random_free_site(run);
    const placement seat = seat_neighbour(run, at);
    const outline rest = outline_at_rest(hssbem_model_mesh(run->plan.cast->heavy_neighbour));
    const double height = farthest_along(rest, (vector){0, 0, 1}).z - farthest_along(rest, (vector){0, 0, -1}).z;
    const vector gravity = scaled(9.81, at.inwards);
    for (size_t k = 0; k < 2; k++) {
        hssbem_body *const falling = add_body(run, run->plan.cast->heavy_neighbour);
        place(run, falling, &seat, scaled(-0.01 - (height + SEAT_GAP) * (double)k, at.inwards));
        DEMAND_OK(run, hssbem_body_set_gravity(falling, COORDINATES(gravity)));
        for (size_t below = 0; below <= k; below++) {
            DEMAND_OK(run, hssbem_scene_set_bodies_friction(run->scene, falling, run->bodies[below].body, 0.3));
        }
    }
    bool have_met = false;
    for (size_t i = steps_in(run, 0.3); i > 0; i--) {
        step(run);
        have_met |= neighbours_touch(run);
    }
    if (run->plan.step_seconds < meeting_seconds) {
        demand(run, have_met || has_budget(run), "the falling organs never meet");
        demand_motion(run, 0.0005);
    }
}

/* The bars are alike, so if neither passes through the other, each gives way by half. */
void cross_bars(trial *run)
{
    add_body(run, run->plan.cast->bar);
    const double half = random_between(run, M_PI / 8, M_PI / 4);
    const placement above = {{random_between(run, -0.004, 0.004), 0, 0.01}, {cos(half), 0, 0, sin(half)}};
    drive(run, add_body(run, run->plan.cast->bar), &above, (vector){0, 0, -0.03}, random_between(run, 0.03, 0.3));
    const double sag = largest_shift(run->bodies[0].shape, hssbem_model_node_positions(run->plan.cast->bar));
    demand(run, sag > 0.012 || has_budget(run), "the lower bar gives way by only %.2g m", sag);
}
