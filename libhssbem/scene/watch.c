/* The memory of pairs, and how far a tool may go between two searches. */
#include "scene/watch.h"

#include "base/status.h"

/* A stride in contact is this share of the part's radius or of the body's edges, whichever is longer. A normal then
 * turns by less than 30 degrees, and a tip does not skip a triangle. */
static const double STRIDE = 0.5;

hssbem_status hsb_tool_watch_create(const hull *body, const hssbem_tool *tool, tool_watch **watch)
{
    tool_watch made = {0};
    tool_watch *const place = HSB_ALLOCATE(&made.memory, 1, tool_watch);
    for (size_t k = 0; k < tool->part_count; k++) {
        made.parts[k].run_expiries =
            HSB_ALLOCATE(&made.memory, size_divide_up(body->rest.vertex_count, RUN_POINTS), double);
        made.parts[k].point_expiries = HSB_ALLOCATE(&made.memory, body->rest.vertex_count, double);
        made.parts[k].tip_expiries = HSB_ALLOCATE(&made.memory, tool->parts[k].shape->tip_count, double);
        made.parts[k].footprints = HSB_ALLOCATE(&made.memory, round_tip_count(tool->parts[k].shape), footprint);
    }
    const hssbem_status status = hsb_arena_status(&made.memory);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&made.memory);
        return status;
    }
    hsb_arena_commit(&made.memory);
    *place = made;
    *watch = place;
    return HSSBEM_OK;
}

hssbem_status hsb_body_watch_create(const hull *body, body_watch **watch)
{
    body_watch made = {0};
    body_watch *const place = HSB_ALLOCATE(&made.memory, 1, body_watch);
    made.points = HSB_ALLOCATE(&made.memory, body->rest.vertex_count, point_watch);
    const hssbem_status status = hsb_arena_status(&made.memory);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&made.memory);
        return status;
    }
    hsb_arena_commit(&made.memory);
    *place = made;
    *watch = place;
    return HSSBEM_OK;
}

void hsb_tool_watch_destroy(tool_watch **watch)
{
    if (*watch != NULL) {
        hsb_arena_free(&(*watch)->memory);
        *watch = NULL;
    }
}

void hsb_body_watch_destroy(body_watch **watch)
{
    if (*watch != NULL) {
        hsb_arena_free(&(*watch)->memory);
        *watch = NULL;
    }
}

/* How far from a shape's origin its turning matters to a body. */
static double lever_of(const tool_shape *shape, const hull *body, vec3 origin)
{
    if (shape->reach < HUGE_VAL) {
        return shape->reach;
    }
    double squared = 0;
    for (size_t point = 0; point < body->rest.vertex_count; point++) {
        const double own = vec3_squared_distance(body->positions[point], origin);
        squared = own > squared ? own : squared;
    }
    return sqrt(squared);
}

static double angle_between(const pose *from, const pose *to)
{
    return vec3_length(hsb_turn_between(from->rotation, to->rotation));
}

double hsb_part_motion(const tool_shape *shape, const hull *body, const pose *from, const pose *to)
{
    const double angle = angle_between(from, to);
    return vec3_distance(from->position, to->position) + (angle > 0 ? angle * lever_of(shape, body, to->position) : 0);
}

/* The same for all the way to its goal, along which both the tool and the part in it may turn. */
static double motion_left(const hssbem_tool *tool, const tool_part *part, const hull *body)
{
    const moving_pose *const outer = &tool->in_world;
    const moving_pose *const inner = &part->in_tool;
    const double outer_angle = angle_between(&outer->now, &outer->goal);
    const double angle = outer_angle + angle_between(&inner->now, &inner->goal);
    return vec3_distance(outer->now.position, outer->goal.position) +
           vec3_distance(inner->now.position, inner->goal.position) +
           outer_angle * fmax(vec3_length(inner->now.position), vec3_length(inner->goal.position)) +
           (angle > 0 ? angle * lever_of(part->shape, body, part->placed.position) : 0);
}

double hsb_tool_stride(const hssbem_scene *scene, uint32_t body, uint32_t tool, double scale)
{
    const hull *const shape = scene->bodies[body].hull;
    double fraction = HUGE_VAL;
    for (size_t k = 0; k < scene->tools[tool]->part_count; k++) {
        const tool_part *const part = &scene->tools[tool]->parts[k];
        const part_watch *const watch = &scene->bodies[body].tool_watches[tool]->parts[k];
        const double left = motion_left(scene->tools[tool], part, shape);
        const double clearance = fmax(watch->expiry - watch->odometer - shape->odometer, 0);
        const double stride = clearance + scale * STRIDE * fmax(part->shape->radius, shape->mean_span);
        if (left > 0) {
            fraction = fmin(fraction, watch->has_history ? stride / left : 0);
        }
    }
    return fraction;
}
