/* Holding tissue in a tool's jaws: a few rows, whose far ends ride on the tool. */
#include "scene/ties/grasp.h"

#include "base/system/traps.h"
#include "scene/contact/springs.h"
#include "scene/ties/slip.h"

/* The rows together give this share of what the tissue does under a punch of their size, 1 / (E radius). It keeps
 * several rows on one triangle from being the same row, and a tiny grasp from clamping a whole triangle. */
static const double COMPLIANCE_SHARE = 0.01;
/* A smaller punch than this, in edges of the mesh, would let the tissue trail visibly behind the jaws. */
static const double MIN_PUNCH = 0.25;

/* Jaws that hold tissue have no footprints, which would push it away from where it is held. */
static void set_state(hssbem_grasp *grasp, hssbem_grasp_state state)
{
    grasp->state = state;
    if (grasp->member.tool_slot != HSB_NONE) {
        hssbem_scene *const scene = grasp->member.scene;
        hssbem_tool *const tool = scene->tools[grasp->member.tool_slot];
        scene->is_arranged &= tool->is_holding == (state == HSSBEM_GRASP_HOLDING);
        tool->is_holding = state == HSSBEM_GRASP_HOLDING;
    }
}

static void forget_points(hssbem_grasp *grasp)
{
    grasp->count = 0;
    grasp->is_sliding = grasp->has_slid = false;
}

static void let_go(hssbem_grasp *grasp, hssbem_grasp_state state)
{
    forget_points(grasp);
    set_state(grasp, state);
}

static bool holds_slot(const hssbem_grasp *grasp, uint32_t slot)
{
    bool holds = false;
    for (size_t i = 0; i < grasp->count; i++) {
        holds |= grasp->points[i].end.body == slot;
    }
    return holds;
}

static double spread_of(const grasp_points *taken)
{
    double sum = 0;
    for (size_t i = 0; i < taken->count; i++) {
        for (size_t j = 0; j < i; j++) {
            sum += vec3_squared_distance(taken->points[i].position, taken->points[j].position);
        }
    }
    return fmax(taken->grain, sqrt(sum) / (double)taken->count);
}

static void hold_points(hssbem_grasp *grasp, const hssbem_tool *tool, const grasp_points *taken,
                        const scene_body *member)
{
    const pose *const placed = &tool->in_world.now;
    const double radius = spread_of(taken);
    const double punch = fmax(radius, MIN_PUNCH * member->shape.mesh.spans[taken->points[0].end.points[0]]);
    grasp->radius = fmax(grasp->radius, radius);
    for (size_t i = 0; i < taken->count; i++) {
        const grasp_point *const point = &taken->points[i];
        held_point *const held = &grasp->points[grasp->count++];
        *held = (held_point){.end = point->end,
                             .in_tool = pose_undo(placed, point->position),
                             .position = point->position,
                             .jaw = HSB_NONE,
                             .compliance = COMPLIANCE_SHARE * (double)taken->count / punch};
        if (point->jaw != HSB_NONE) {
            held->jaw = grasp->jaws[point->jaw];
            held->in_jaw = pose_undo(part_pose(&tool->parts[held->jaw], SAFE), point->position);
            held->inwards = quaternion_rotate(quaternion_inverse(placed->rotation), vec3_scale(-1, point->normal));
            held->clearance = taken->clearances[point->jaw];
        }
    }
}

/* Holds the wanted bodies where they are between the jaws, in place of what was held. The jaws reach for tissue in
 * their mouth, but tissue that is sliding out is lost there. */
static void take_hold(hssbem_grasp *grasp, const bool is_wanted[MAX_BODIES], bool is_sliding_out)
{
    hssbem_scene *const scene = grasp->member.scene;
    const hssbem_tool *const tool = scene->tools[grasp->member.tool_slot];
    forget_points(grasp);
    grasp->radius = 0;
    grasp->tool_was = tool->in_world.now;
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        if (is_wanted[slot] && grasp->count + MAX_GRASP_POINTS <= MAX_HELD_POINTS) {
            hsb_body_finish_displacements(scene->bodies[slot].body);
            const grasp_points taken = hsb_find_grasp_points(scene, slot, grasp->member.tool_slot, grasp->jaws);
            if (is_sliding_out ? taken.is_gripped : taken.count > 0) {
                hold_points(grasp, tool, &taken, &scene->bodies[slot]);
            }
        }
    }
    const hssbem_grasp_state if_none = is_sliding_out ? HSSBEM_GRASP_SLIPPED : HSSBEM_GRASP_EMPTY;
    set_state(grasp, grasp->count > 0 ? HSSBEM_GRASP_HOLDING : if_none);
}

/* Other tissue has slid between the jaws, or none is left there. */
static void renew_hold(hssbem_grasp *grasp)
{
    bool is_held[MAX_BODIES] = {false};
    for (size_t i = 0; i < grasp->count; i++) {
        is_held[grasp->points[i].end.body] = true;
    }
    take_hold(grasp, is_held, true);
}

static bool has_moved(const pose *was, const pose *now)
{
    return vec3_squared_distance(was->position, now->position) > 0 ||
           vec3_squared_distance(was->rotation.v, now->rotation.v) > 0;
}

/* Only a teleport moves a tool between steps. */
static void begin_step(void *state, hssbem_scene *scene)
{
    hssbem_grasp *const grasp = state;
    grasp->force = grasp->torque = (vec3){0};
    for (size_t i = 0; i < grasp->count; i++) {
        const hssbem_tool *const tool = scene->tools[grasp->member.tool_slot];
        if (!tool->is_enabled || has_moved(&grasp->tool_was, &tool->in_world.now) ||
            !scene->bodies[grasp->points[i].end.body].is_enabled) {
            let_go(grasp, HSSBEM_GRASP_EMPTY);
        }
    }
}

/* A jaw that closes pushes the tissue that faces it, and one that opens does not pull it. */
static double squeeze_of(const held_point *point, const pose *jaw)
{
    return fmax(0,
                vec3_dot(vec3_sub(pose_apply(jaw, point->in_jaw), point->in_tool), point->inwards) - point->clearance);
}

static void add_rows(void *state, hssbem_scene *scene)
{
    hssbem_grasp *const grasp = state;
    for (size_t i = 0; i < grasp->count; i++) {
        const hssbem_tool *const tool = scene->tools[grasp->member.tool_slot];
        held_point *const point = &grasp->points[i];
        const scene_body *const member = &scene->bodies[point->end.body];
        const double squeeze = point->jaw != HSB_NONE ? squeeze_of(point, &tool->parts[point->jaw].in_tool.now) : 0;
        point->position = pose_apply(&tool->in_world.now, vec3_add_scaled(point->in_tool, squeeze, point->inwards));
        const uint64_t key = attachment_key(&grasp->member, (uint32_t)(grasp->serial * MAX_HELD_POINTS + i));
        constraint_row *const row =
            hsb_scene_add_row(scene, key, ROW_BILATERAL, 3, (surface_site[]){point->end, {.body = HSB_NONE}});
        const vec3 held =
            hsb_row_on_tool(scene, row, grasp->member.tool_slot, squeeze > 0 ? point->jaw : HSB_NONE, point->position);
        const vec3 rest = vec3_add(site_mean(&point->end, member->rest.vertices), member->parting.shift);
        point->target = vec3_sub(vec3_sub(held, rest), site_mean(&point->end, member->kerf));
        row_set_isotropic(row, point->target, point->compliance / hsb_body_young(member->body));
        if (grasp->is_sliding) {
            hsb_let_row_slide(grasp, point, row);
        }
    }
}

static void read_rows(void *state, size_t count, const constraint_row *rows)
{
    hssbem_grasp *const grasp = state;
    for (size_t i = 0; i < count; i++) {
        grasp->points[i].force = rows[i].force;
    }
    /* A solve under the wrong law has not converged, so the step takes another. */
    grasp->member.scene->reached.has_converged &= hsb_judge_slip(grasp);
}

/* A point loads the jaw that it faces, or else both alike. */
static void load_jaws(const hssbem_grasp *grasp, const held_point *point, vec3 arm, hssbem_tool *tool)
{
    const vec3 half = vec3_scale(-0.5, point->force);
    for (size_t k = 0; k < 2; k++) {
        tool_part *const jaw = &tool->parts[point->jaw != HSB_NONE ? point->jaw : grasp->jaws[k]];
        jaw->force = vec3_add(jaw->force, half);
        jaw->torque = vec3_add(jaw->torque, vec3_cross(arm, half));
    }
}

static void end_step(void *state, hssbem_scene *scene)
{
    hssbem_grasp *const grasp = state;
    if (grasp->count == 0) {
        return;
    }
    hssbem_tool *const tool = scene->tools[grasp->member.tool_slot];
    for (size_t i = 0; i < grasp->count; i++) {
        const held_point *const point = &grasp->points[i];
        const vec3 arm = vec3_sub(point->position, tool->in_world.now.position);
        grasp->force = vec3_sub(grasp->force, point->force);
        grasp->torque = vec3_sub(grasp->torque, vec3_cross(arm, point->force));
        load_jaws(grasp, point, arm, tool);
    }
    grasp->tool_was = tool->in_world.now;
    tool->force = vec3_add(tool->force, grasp->force);
    tool->torque = vec3_add(tool->torque, grasp->torque);
    if (grasp->has_slid) {
        renew_hold(grasp);
    }
}

static void remove_body(void *state, hssbem_scene *scene, uint32_t slot)
{
    (void)scene;
    if (holds_slot(state, slot)) {
        let_go(state, HSSBEM_GRASP_EMPTY);
    }
}

static void take_cut(void *state, hssbem_scene *scene, uint32_t slot, const model_transfer *transfer)
{
    (void)scene;
    hssbem_grasp *const grasp = state;
    for (size_t i = 0; i < grasp->count; i++) {
        site_take_cut(&grasp->points[i].end, slot, transfer);
    }
}

static void reset(void *state, hssbem_scene *scene)
{
    let_go(state, HSSBEM_GRASP_EMPTY);
    begin_step(state, scene);
}

static void remove_tool(void *state, hssbem_scene *scene, uint32_t slot)
{
    if (slot == ((attachment *)state)->tool_slot) {
        reset(state, scene);
    }
}

static const scene_hooks HOOKS = {.begin_step = begin_step,
                                  .add_rows = add_rows,
                                  .read_rows = read_rows,
                                  .end_step = end_step,
                                  .remove_body = remove_body,
                                  .remove_tool = remove_tool,
                                  .take_cut = take_cut,
                                  .reset = reset};

const hssbem_grasp *hsb_find_grasp(const hssbem_scene *scene, uint32_t tool_slot)
{
    return (const hssbem_grasp *)hsb_find_attachment(scene, &HOOKS, tool_slot);
}

hssbem_status hssbem_grasp_create(hssbem_scene *scene, hssbem_tool *tool, size_t jaw, size_t other_jaw,
                                  hssbem_grasp **grasp)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(scene);
    HSB_REQUIRE(grasp);
    uint32_t slot;
    HSB_TRY(hsb_scene_find_tool(scene, tool, &slot));
    HSB_TRY(hsb_check_tool_part(tool, jaw));
    HSB_TRY(hsb_check_tool_part(tool, other_jaw));
    if (hsb_find_grasp(scene, slot) != NULL) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the tool has a grasp already");
    }
    const hssbem_grasp plan = {.member = {.hooks = &HOOKS, .row_capacity = MAX_HELD_POINTS, .tool_slot = slot},
                               .jaws = {(uint32_t)jaw, (uint32_t)other_jaw},
                               .slip_force = HUGE_VAL};
    attachment *made;
    HSB_TRY(hsb_attachment_create(scene, &plan.member, sizeof plan, 0, &made));
    *grasp = (hssbem_grasp *)made;
    return HSSBEM_OK;
}

void hssbem_grasp_destroy(hssbem_grasp *grasp)
{
    if (grasp != NULL) {
        let_go(grasp, HSSBEM_GRASP_EMPTY);
        hsb_attachment_destroy(&grasp->member);
    }
}

hssbem_status hssbem_grasp_attach(hssbem_grasp *grasp)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(grasp);
    if (grasp->member.tool_slot == HSB_NONE) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the grasp's tool has left the scene; make a new grasp");
    }
    const hssbem_scene *const scene = grasp->member.scene;
    bool is_wanted[MAX_BODIES];
    for (uint32_t slot = 0; slot < scene->body_slot_count; slot++) {
        is_wanted[slot] = scene_meets_tool(scene, slot, grasp->member.tool_slot);
    }
    grasp->serial++;
    take_hold(grasp, is_wanted, false);
    return HSSBEM_OK;
}

hssbem_status hssbem_grasp_release(hssbem_grasp *grasp)
{
    HSB_REQUIRE(grasp);
    let_go(grasp, HSSBEM_GRASP_EMPTY);
    return HSSBEM_OK;
}

hssbem_status hssbem_grasp_set_slip_force(hssbem_grasp *grasp, double force)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(grasp);
    if (!(force > 0)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the slip force is %g; it must be positive, or INFINITY", force);
    }
    grasp->is_sliding &= force == grasp->slip_force;
    grasp->slip_force = force;
    return HSSBEM_OK;
}

hssbem_status hssbem_grasp_get_slip_force(const hssbem_grasp *grasp, double *force)
{
    HSB_REQUIRE(grasp);
    HSB_REQUIRE(force);
    *force = grasp->slip_force;
    return HSSBEM_OK;
}

hssbem_status hssbem_grasp_get_state(const hssbem_grasp *grasp, hssbem_grasp_state *state)
{
    HSB_REQUIRE(grasp);
    HSB_REQUIRE(state);
    *state = grasp->state;
    return HSSBEM_OK;
}

int hssbem_grasp_holds(const hssbem_grasp *grasp, const hssbem_body *body)
{
    bool holds = false;
    for (size_t i = 0; grasp != NULL && i < grasp->count; i++) {
        holds |= grasp->member.scene->bodies[grasp->points[i].end.body].body == body;
    }
    return holds;
}

hssbem_status hssbem_grasp_get_force(const hssbem_grasp *grasp, double force[3], double torque[3])
{
    HSB_REQUIRE(grasp);
    vec3_store_if_wanted(grasp->force, force);
    vec3_store_if_wanted(grasp->torque, torque);
    return HSSBEM_OK;
}
