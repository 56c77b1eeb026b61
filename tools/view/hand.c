/* Pokes with a tool of the scene, and grasps with springs. */
#include "hand.h"

#include <stdlib.h>

#include "tools/console.h"
#include "tools/values.h"

#define USUAL_RADIUS 0.06 /* of the organ's size: a fingertip on a liver */
#define FIRST_DEPTH 1.0   /* This and the next three are in radii of the ball. */
#define DEEPEST 4.0
#define NOTCH 0.25
#define CLEARANCE 0.1
#define SCALPEL_LENGTH 8.0 /* So is this. */
#define LAG 0.06           /* in seconds: smooths the jumps of the mouse */
#define FIRMNESS 30.0      /* of the grasp's springs, over that of the tissue under them */

hand read_hand(const arguments *given, const specimen *organ)
{
    const given_option *const radius = find_option(given, "radius");
    hand mouse = {.radius = radius != NULL ? parse_positive(radius) : USUAL_RADIUS * organ->size};
    mouse.knife = ALLOCATE(1, scalpel);
    open_scalpel(mouse.knife, organ, SCALPEL_LENGTH * mouse.radius);
    check(hssbem_tool_create_sphere(mouse.radius, &mouse.ball));
    check(hssbem_scene_add_tool(organ->scene, mouse.ball));
    let_go(&mouse);
    return mouse;
}

static void forget_surface(hand *mouse)
{
    hssbem_scene_destroy(mouse->found_scene);
    hssbem_body_destroy(mouse->found_body);
    free(mouse->found_displacements);
    free(mouse->found_normals);
    free(mouse->held_nodes);
    free(mouse->held_stiffness);
}

void free_hand(hand *mouse)
{
    close_scalpel(mouse->knife);
    free(mouse->knife);
    hssbem_tool_destroy(mouse->ball);
    forget_surface(mouse);
}

/* The copy keeps its model until the next action, whatever cuts arrive meanwhile. */
static void remember_surface(hand *mouse, const specimen *organ)
{
    const size_t count = hssbem_model_node_count(organ->model);
    forget_surface(mouse);
    mouse->found_displacements = ALLOCATE(3 * count, double);
    mouse->held_nodes = ALLOCATE(count, uint32_t);
    mouse->held_stiffness = ALLOCATE(count, double);
    check(hssbem_body_create(organ->model, &mouse->found_body));
    check(hssbem_scene_create(&mouse->found_scene));
    check(hssbem_scene_add_body(mouse->found_scene, mouse->found_body));
    check(hssbem_body_copy_answer(organ->body, mouse->found_body));
    check(
        hssbem_body_get_displacements(organ->body, hssbem_model_node_count(organ->model), mouse->found_displacements));
    hssbem_mesh *const found = displaced(hssbem_model_mesh(organ->model), 1, mouse->found_displacements);
    mouse->found_normals = vertex_normals(found);
    hssbem_mesh_destroy(found);
}

/* Sets the spot and its normal, and returns the corners of its triangle; or NULL if the ray misses. */
static const uint32_t *find_spot(hand *mouse, vector eye, vector ray)
{
    hssbem_body *hit = NULL;
    uint32_t triangle = 0;
    double weights[3];
    double distance = 0;
    check(hssbem_scene_cast_ray(mouse->found_scene, (double[]){eye.x, eye.y, eye.z}, (double[]){ray.x, ray.y, ray.z},
                                &hit, &triangle, weights, &distance));
    if (hit == NULL) {
        return NULL;
    }
    const uint32_t *const corners =
        hssbem_mesh_triangles(hssbem_model_mesh(hssbem_body_model(hit))) + 3 * (size_t)triangle;
    vector sum = {0};
    for (size_t k = 0; k < 3; k++) {
        sum = plus(sum, weights[k], direction_of(vector_at(mouse->found_normals, corners[k])));
    }
    mouse->spot = plus(eye, distance, direction_of(ray));
    mouse->normal = direction_of(sum);
    return corners;
}

static double distance_from_spot(const hand *mouse, const specimen *organ, size_t node)
{
    const vector rest = vector_at(hssbem_model_node_positions(organ->model), node);
    return length_of(plus(plus(rest, 1, vector_at(mouse->found_displacements, node)), -1, mouse->spot));
}

/* Returns each node's distance from the spot. On an organ that has been cut it is along the edges, so that a grasp
 * takes only one lip of a wound. */
static double *measure_patch(const hand *mouse, const specimen *organ, const uint32_t corners[3])
{
    const hssbem_mesh *const mesh = hssbem_model_mesh(organ->model);
    const uint32_t *const ends = hssbem_mesh_triangles(mesh);
    const bool is_cut = organ->model != organ->whole;
    double *const distances = ALLOCATE(hssbem_mesh_vertex_count(mesh), double);
    for (size_t node = 0; node < hssbem_mesh_vertex_count(mesh); node++) {
        const bool is_corner = node == corners[0] || node == corners[1] || node == corners[2];
        distances[node] = is_corner || !is_cut ? distance_from_spot(mouse, organ, node) : HUGE_VAL;
    }
    for (bool has_shrunk = is_cut; has_shrunk;) {
        has_shrunk = false;
        for (size_t k = 0; k < 3 * hssbem_mesh_triangle_count(mesh); k++) {
            const uint32_t from = ends[k - k % 3 + (k + 1) % 3];
            const double way = distances[from] + distance_between(vector_at(hssbem_mesh_positions(mesh), from),
                                                                  vector_at(hssbem_mesh_positions(mesh), ends[k]));
            has_shrunk |= way < distances[ends[k]];
            distances[ends[k]] = fmin(distances[ends[k]], way);
        }
    }
    return distances;
}

/* The springs fade towards the rim of the patch, which leaves no crease. On a coarse mesh the patch grows to hold the
 * triangle. */
static void hold_patch(hand *mouse, const specimen *organ, const uint32_t corners[3])
{
    double *const distances = measure_patch(mouse, organ, corners);
    double reach = 2 * mouse->radius;
    for (size_t k = 0; k < 3; k++) {
        reach = fmax(reach, 2 * distances[corners[k]]);
    }
    const uint32_t *const anchors = hssbem_model_anchors(organ->model);
    size_t next_anchor = 0;
    for (uint32_t node = 0; node < hssbem_model_node_count(organ->model); node++) {
        const double share = distances[node] / reach;
        if (next_anchor < hssbem_model_anchor_count(organ->model) && anchors[next_anchor] == node) {
            next_anchor++;
        } else if (share < 1) {
            mouse->held_nodes[mouse->held_count] = node;
            mouse->held_stiffness[mouse->held_count++] =
                pow(1 - share, 4) * FIRMNESS * hssbem_model_young(organ->model) / reach;
        }
    }
    free(distances);
}

static void press_to(hand *mouse, double depth)
{
    mouse->depth = fmin(fmax(depth, 0), DEEPEST);
    mouse->goal = mouse->action == HAND_CUTTING ? plus(mouse->spot, -mouse->depth * mouse->radius, mouse->axis)
                                                : plus(mouse->spot, (1 - mouse->depth) * mouse->radius, mouse->normal);
}

/* Moves or teleports the ball or the scalpel. The scalpel takes the shortest turn from z to its axis. */
static void send_tool(const hand *mouse, hssbem_status (*send)(hssbem_tool *, const double[3], const double[4]))
{
    const vector axis = mouse->axis;
    const bool is_upside_down = axis.x == 0 && axis.y == 0 && axis.z < 0;
    check(send(mouse->action == HAND_CUTTING ? mouse->knife->tool : mouse->ball,
               (double[]){mouse->place.x, mouse->place.y, mouse->place.z},
               (double[]){1 + axis.z, is_upside_down ? 1 : -axis.y, axis.x, 0}));
}

bool reach_out(hand *mouse, const specimen *organ, hand_action action, vector eye, vector ray)
{
    let_go(mouse);
    remember_surface(mouse, organ);
    const uint32_t *const corners = find_spot(mouse, eye, ray);
    if (corners == NULL) {
        return false;
    }
    mouse->action = action;
    if (action == HAND_GRASPING) {
        mouse->place = mouse->goal = mouse->spot;
        hold_patch(mouse, organ, corners);
    } else {
        mouse->axis = action == HAND_CUTTING ? mouse->normal : (vector){0, 0, 1};
        mouse->place = plus(mouse->spot, (1 + CLEARANCE) * mouse->radius, mouse->normal);
        press_to(mouse, FIRST_DEPTH);
        mouse->drawn = mouse->place;
        check(hssbem_tool_set_enabled(action == HAND_CUTTING ? mouse->knife->tool : mouse->ball, 1));
        send_tool(mouse, hssbem_tool_teleport);
    }
    return true;
}

void aim_hand(hand *mouse, vector eye, vector ray, vector back)
{
    if (mouse->action == HAND_GRASPING) {
        mouse->goal = plus(eye, dot(plus(mouse->goal, -1, eye), back) / dot(ray, back), ray);
    } else if (find_spot(mouse, eye, ray) != NULL) {
        press_to(mouse, mouse->depth);
    } else if (mouse->action == HAND_CUTTING) { /* It goes on out of the side of the organ. */
        mouse->spot = plus(eye, dot(plus(mouse->spot, -1, eye), back) / dot(ray, back), ray);
        press_to(mouse, mouse->depth);
    }
}

void push_hand(hand *mouse, double notches, vector ray)
{
    if (mouse->action == HAND_GRASPING) {
        mouse->goal = plus(mouse->goal, notches * NOTCH * mouse->radius, ray);
    } else {
        press_to(mouse, mouse->depth + notches * NOTCH);
    }
}

void let_go(hand *mouse)
{
    mouse->action = HAND_AWAY;
    mouse->held_count = 0;
    mouse->force = (vector){0};
    check(hssbem_tool_set_enabled(mouse->ball, 0));
    check(hssbem_tool_set_enabled(mouse->knife->tool, 0));
}

static void pull_patch(const hand *mouse, hssbem_body *body)
{
    const vector shift = plus(mouse->place, -1, mouse->spot);
    for (size_t i = 0; i < mouse->held_count; i++) {
        const double k = mouse->held_stiffness[i];
        double target[3];
        vector_put(target, 0, plus(vector_at(mouse->found_displacements, mouse->held_nodes[i]), 1, shift));
        check(hssbem_body_add_surface_springs(body, 1, &mouse->held_nodes[i], (double[9]){k, 0, 0, 0, k, 0, 0, 0, k},
                                              target));
    }
}

static vector force_on(const hand *mouse, const specimen *organ)
{
    double on_ball[3];
    check(hssbem_tool_get_force(mouse->ball, on_ball, NULL));
    vector force = vector_at(on_ball, 0);
    for (size_t i = 0; i < mouse->held_count; i++) {
        const uint32_t node = mouse->held_nodes[i];
        const vector moved =
            plus(vector_at(organ->displacements, node), -1, vector_at(mouse->found_displacements, node));
        const vector stretch = plus(moved, -1, plus(mouse->place, -1, mouse->spot));
        force = plus(force, mouse->held_stiffness[i] * hssbem_model_node_areas(organ->model)[node], stretch);
    }
    return force;
}

void step_hand(hand *mouse, specimen *organ, double seconds)
{
    mouse->place = plus(mouse->goal, exp(-seconds / LAG), plus(mouse->place, -1, mouse->goal));
    if (mouse->action == HAND_POKING || mouse->action == HAND_CUTTING) {
        send_tool(mouse, hssbem_tool_move);
    }
    clear_specimen(organ);
    pull_patch(mouse, organ->body);
    step_specimen(organ, seconds);
    mouse->force = force_on(mouse, organ);
    double stopped[3];
    check(hssbem_tool_get_pose(mouse->ball, stopped, NULL));
    mouse->drawn = mouse->action == HAND_POKING ? vector_at(stopped, 0) : mouse->place;
}
