/* The world moves everything along straight lines. So a way that turns much, or that passes too much to list, is gone
 * in pieces. */
#include "scene/contact/motion.h"

#include "base/pose_fit.h"
#include "scene/contact/search.h"

enum { MAX_PIECES = 200 };
enum { SAMPLE_STRIDE = 7 }; /* Every this many points tell whether a way is short. */

static const double max_turn = 0.25; /* No piece turns anything by more radians than this. */
/* An impact that is no deeper than this share of an edge is pushed aside, and the next search judges that. */
static const double max_projection = 0.1;
/* The world's bounds look this many steps ahead. */
static const double foresight = 8;
/* A tool that touches goes this share of an edge between solves or, if it is blunt, of up to this many edges. */
static const double stride_share = 0.5;
static const double bluntest = 3;

static double turn_between(const pose *from, const pose *to)
{
    return vec3_length(hsb_turn_between(from->rotation, to->rotation));
}

/* The rigid motion about the first point that best fits the way that is left. A short way needs none. */
static pose rigid_way(const scene_body *member)
{
    const double span = member->shape.mesh.mean_span;
    bool is_short = true;
    for (size_t v = 0; is_short && v < member->rest.vertex_count; v += SAMPLE_STRIDE) {
        is_short = vec3_squared_distance(member->places[SOLVED][v], member->shell.safe[v]) < span * span;
    }
    if (is_short) {
        return pose_identity();
    }
    const vec3 origin = member->shell.safe[0];
    pose_fit fit = {0};
    for (size_t v = 0; v < member->rest.vertex_count; v++) {
        pose_fit_add(&fit, vec3_sub(member->shell.safe[v], origin), vec3_sub(member->places[SOLVED][v], origin));
    }
    return hsb_fitted_pose(&fit);
}

static void send_body(scene_body *member, double share)
{
    collider *const shell = &member->shell;
    memcpy(shell->target, member->places[SOLVED], member->rest.vertex_count * sizeof(vec3));
    for (size_t v = 0; member->has_backlog && v < member->rest.vertex_count; v++) {
        shell->target[v] = vec3_sub(shell->target[v], member->backlog[v]);
    }
    if (share == 1) {
        return;
    }
    const pose none = pose_identity();
    const pose whole = rigid_way(member);
    const pose piece = hsb_pose_between(&none, &whole, share);
    const vec3 origin = shell->safe[0];
    /* Each projection dents a free body that is far behind, and its short moves would let those dents add up. */
    const double shape_share = member->is_drawn_back ? 1 : share;
    for (size_t v = 0; v < member->rest.vertex_count; v++) {
        const vec3 from = vec3_sub(shell->safe[v], origin);
        const vec3 to = pose_undo(&whole, vec3_sub(shell->target[v], origin));
        const vec3 swung = vec3_add(origin, pose_apply(&piece, vec3_add_scaled(from, shape_share, vec3_sub(to, from))));
        /* An anchor must not swing with the rest for farther than it has to go. */
        if (shell->mobilities[v] > 0 ||
            vec3_squared_distance(shell->safe[v], swung) < vec3_squared_distance(shell->safe[v], shell->target[v])) {
            shell->target[v] = swung;
        }
    }
}

static pose pose_on_way(const moving_pose *way, double share)
{
    return share > 0 ? hsb_pose_between(&way->now, &way->solved, share) : way->now;
}

static void send_tool(hssbem_tool *tool, double share)
{
    const pose whole = pose_on_way(&tool->in_world, share);
    hsb_collider_send(&tool->carrier, &whole);
    for (tool_part *part = tool->parts; part < tool->parts + tool->part_count; part++) {
        const pose in_tool = pose_on_way(&part->in_tool, share);
        const pose placed = pose_compose(&whole, &in_tool);
        hsb_collider_send(&part->shell, &placed);
    }
}

/* Takes a tool's poses from its colliders, which have gone this share of the way. */
static void follow_colliders(hssbem_tool *tool, double share)
{
    tool->in_world.now = tool->carrier.safe_pose;
    for (tool_part *part = tool->parts; part < tool->parts + tool->part_count; part++) {
        part->in_tool.now = pose_on_way(&part->in_tool, tool->carrier.is_held ? 0 : share);
    }
}

static double tool_turn(const hssbem_tool *tool)
{
    double turn = 0;
    for (const tool_part *part = tool->parts; part < tool->parts + tool->part_count; part++) {
        turn = fmax(turn, turn_between(&part->in_tool.now, &part->in_tool.solved));
    }
    return turn + turn_between(&tool->in_world.now, &tool->in_world.solved);
}

/* Moves one tool alone or, with NULL, everything. Returns the share of the way that it went. */
static double move_piece(hssbem_scene *scene, const hssbem_tool *alone, double slack, double longest,
                         move_result *result)
{
    const pose none = pose_identity();
    double turn = alone != NULL ? tool_turn(alone) : 0;
    for (uint32_t slot = 0; alone == NULL && slot < scene->tool_slot_count; slot++) {
        turn = scene_tool_is_on(scene, slot) ? fmax(turn, tool_turn(scene->tools[slot])) : turn;
    }
    FOR_EACH_BODY_ON(member, scene)
    {
        const pose whole = alone == NULL ? rigid_way(member) : none;
        turn = fmax(turn, turn_between(&none, &whole));
    }
    const double share = fmin(longest, turn > max_turn ? max_turn / turn : 1);
    FOR_EACH_BODY_ON(member, scene)
    {
        if (alone == NULL) {
            send_body(member, share);
        } else {
            memcpy(member->shell.target, member->shell.safe, member->rest.vertex_count * sizeof(vec3));
        }
    }
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene_tool_is_on(scene, slot)) {
            send_tool(scene->tools[slot], alone == NULL || alone == scene->tools[slot] ? share : 0);
        }
    }
    double fraction;
    *result = hsb_world_move(&scene->work.space, foresight, slack, &fraction);
    for (uint32_t slot = 0; slot < scene->tool_slot_count && fraction > 0; slot++) {
        if (scene_tool_is_on(scene, slot)) {
            follow_colliders(scene->tools[slot], alone == NULL || alone == scene->tools[slot] ? fraction * share : 0);
        }
    }
    return *result == MOVE_TOO_LONG ? share : fraction * share;
}

static move_result move(hssbem_scene *scene, const hssbem_tool *alone, double slack, double *left)
{
    const double wanted = alone == NULL ? 1 - scene->pace.shortfall : 1;
    double longest = lesser(scene->next_piece > 0 ? scene->next_piece : 1, wanted);
    scene->next_piece = 0;
    *left = 1;
    for (size_t piece = 0; piece < MAX_PIECES && (piece == 0 || !hsb_world_is_tired(&scene->work.space)); piece++) {
        move_result result;
        const double share = move_piece(scene, alone, slack, longest, &result);
        if (result == MOVE_TOO_LONG) {
            longest = share / 4;
            continue;
        }
        *left *= 1 - share;
        if (result == MOVE_HIT || share >= wanted) {
            return result;
        }
        longest = lesser(wanted, 2 * share);
        hsb_world_find_near(&scene->work.space);
    }
    scene->next_piece = longest;
    scene->work.space.first_impact = scene->work.space.near.count;
    return MOVE_HIT;
}

move_result hsb_move_to_solved(hssbem_scene *scene, bool insists)
{
    if (insists && !scene->keeps_contacts) {
        hsb_world_relax(&scene->work.space);
        for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
            if (scene_tool_is_on(scene, slot)) {
                follow_colliders(scene->tools[slot], 0);
            }
        }
    }
    return move(scene, NULL, insists ? HUGE_VAL : max_projection, &(double){0});
}

/* How many of the usual strides a tool has left to go, beside one body, given the finest edges that it is near. */
static double strides_beside(const hssbem_tool *tool, const scene_body *member, double finest)
{
    const box space = collider_box(&member->shell);
    const double span = fmin(member->shape.mesh.mean_span, finest);
    const moving_pose *const whole = &tool->in_world;
    const double farthest = vec3_distance(whole->now.position, box_centre(space)) + vec3_length(box_size(space)) / 2;
    double strides = 0;
    for (const tool_part *part = tool->parts; part < tool->parts + tool->part_count; part++) {
        const double offset = vec3_length(part->in_tool.sent.position);
        const double reach = fmin(part->shape->reach, farthest + offset);
        const double travel = vec3_distance(whole->sent.position, whole->goal.position) +
                              turn_between(&whole->sent, &whole->goal) * (reach + offset) +
                              vec3_distance(part->in_tool.sent.position, part->in_tool.goal.position) +
                              turn_between(&part->in_tool.sent, &part->in_tool.goal) * reach;
        strides = fmax(strides, travel / (stride_share * fmax(span, fmin(part->shape->radius, bluntest * span))));
    }
    return strides;
}

static double strides_left(const hssbem_scene *scene, uint32_t slot)
{
    const contact_list *const found = &scene->work.found;
    double finest = HUGE_VAL;
    for (const scene_contact *contact = found->items; contact < found->items + found->count; contact++) {
        if (contact->tool == slot) {
            finest = fmin(finest, scene->bodies[contact->ends[0].body].shape.mean_spacings[contact->ends[0].points[0]]);
        }
    }
    double strides = 0;
    for (uint32_t body = 0; body < scene->body_slot_count; body++) {
        if (scene_meets_tool(scene, body, slot)) {
            strides = fmax(strides, strides_beside(scene->tools[slot], &scene->bodies[body], finest));
        }
    }
    return strides;
}

static bool is_in_flight(const hssbem_scene *scene, uint32_t slot)
{
    const hssbem_tool *const tool = scene->tools[slot];
    const contact_list *const found = &scene->work.found;
    bool is_free = !tool->is_holding && !is_parting(&tool->parting) && tool->spring.borne.force == 0;
    for (size_t i = 0; is_free && i < found->count; i++) {
        is_free = found->items[i].tool != slot;
    }
    return is_free;
}

static void fly(hssbem_scene *scene, hssbem_tool *tool)
{
    tool->in_world.solved = tool->in_world.goal;
    for (size_t k = 0; k < tool->part_count; k++) {
        tool->parts[k].in_tool.solved = tool->parts[k].in_tool.goal;
    }
    double left;
    move(scene, tool, -HUGE_VAL, &left);
    hsb_tool_send(tool, 1 - left);
    for (size_t k = 0; k < tool->part_count; k++) {
        tool->parts[k].placed[STARTED] = tool->parts[k].placed[SOLVED] = *part_pose(&tool->parts[k], SAFE);
    }
    hsb_find_contacts(scene, MOVE_ARRIVED);
}

bool hsb_send_tools(hssbem_scene *scene, double scale)
{
    double strides = 0;
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene_tool_is_on(scene, slot)) {
            /* A jam elsewhere must not hold it back either. */
            if (strides_left(scene, slot) > (scene->is_jammed ? 0 : scale) && is_in_flight(scene, slot)) {
                fly(scene, scene->tools[slot]);
                scene->keeps_contacts = false;
            }
            strides = fmax(strides, strides_left(scene, slot));
        }
    }
    scene->pace.is_new_stride = true;
    scene->pace.is_driven = strides > 0;
    scene->keeps_contacts &= strides == 0;
    const double share = strides > scale ? 1 / ceil(strides / scale) : 1;
    for (uint32_t slot = 0; slot < scene->tool_slot_count; slot++) {
        if (scene_tool_is_on(scene, slot)) {
            hsb_tool_send(scene->tools[slot], share);
        }
    }
    return share == 1;
}
