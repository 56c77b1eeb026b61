/* Nothing may cross, but for a blade that says that it is cutting. Since a scene in which nothing moved would pass
 * that, tools must also keep up with their poses. */
#include "trials/verdict.h"

static const double MAX_VOLUME_CHANGE = 0.25;
static const double MAX_FORCE = 100;
static const double ROUNDING = 1e-9;
/* A tool may lag by the dent that the mesh cannot show. A flat punch of 5 mm has 31 N/m on this tissue, and a round tip
 * on a thin edge has less. */
static const double MIN_TIP_STIFFNESS = 10;
static const double FREE_LAG = 1e-3;

void read_places(trial *run, const trial_body *body)
{
    const size_t count = hssbem_mesh_vertex_count(body->shape.mesh);
    DEMAND_OK(run, hssbem_body_get_displacements(body->body, count, body->places));
    for (size_t i = 0; i < 3 * count; i++) {
        body->places[i] += hssbem_mesh_positions(body->shape.mesh)[i];
    }
}

static void judge_body(trial *run, size_t index)
{
    const trial_body *const own = &run->bodies[index];
    const outline rest = outline_at_rest(own->shape.mesh);
    read_places(run, own);
    const double change = enclosed_volume(own->shape) / enclosed_volume(rest) - 1;
    demand(run, fabs(change) < MAX_VOLUME_CHANGE, "the volume of body %zu changes by %+.0f%%", index, 100 * change);
    demand(run, !crosses_itself(own->shape), "body %zu crosses itself", index);
    for (size_t other = 0; other < index; other++) {
        demand(run, !overlap(own->shape, run->bodies[other].shape), "bodies %zu and %zu overlap", other, index);
    }
}

static bool is_clear(const trial_tool *tool, vector position, const double rotation[4], outline body)
{
    if (tool->mesh == NULL) {
        const vector end = plus(position, 1, rotated(rotation, tool->axis));
        return distance_to_segment(body, position, end) > tool->radius - ROUNDING;
    }
    for (size_t v = 0; v < hssbem_mesh_vertex_count(tool->mesh); v++) {
        const vector arm = rotated(rotation, vector_at(hssbem_mesh_positions(tool->mesh), v));
        vector_put(tool->places, v, plus(position, 1, arm));
    }
    return !overlap((outline){tool->mesh, tool->places}, body);
}

static void judge_tool(trial *run, const trial_tool *tool)
{
    double position[3] = {0};
    double rotation[4] = {0};
    double force[3] = {0};
    DEMAND_OK(run, hssbem_tool_get_pose(tool->tool, position, rotation));
    DEMAND_OK(run, hssbem_tool_get_force(tool->tool, force, NULL));
    for (size_t b = 0; b < run->body_count; b++) {
        demand(run,
               hssbem_blade_is_in(tool->blade, run->bodies[b].body) ||
                   is_clear(tool, vector_at(position, 0), rotation, run->bodies[b].shape),
               "a tool is in body %zu", b);
    }
    const double push = length_of(vector_at(force, 0));
    const double lag = distance_between(vector_at(position, 0), tool->sent);
    demand(run, push < MAX_FORCE, "a tool feels %.3g N", push);
    demand(run, lag < FREE_LAG + push / MIN_TIP_STIFFNESS || has_budget(run), "a tool lags by %.2g m with %.2g N", lag,
           push);
}

void judge(trial *run)
{
    for (size_t b = 0; b < run->body_count && !run->has_ended; b++) {
        judge_body(run, b);
    }
    for (size_t k = 0; k < run->tool_count && !run->has_ended; k++) {
        judge_tool(run, &run->tools[k]);
    }
    const outline first = run->bodies[0].shape;
    run->farthest_moved = fmax(run->farthest_moved, largest_shift(first, hssbem_mesh_positions(first.mesh)));
}
