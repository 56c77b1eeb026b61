/* The life of a tool, and its poses. */
#include "scene/tool.h"

#include "base/status.h"
#include "base/system/traps.h"

static const double MAX_FRICTION = 1000; /* far past any material; such a contact simply sticks */

static moving_pose standing(pose at)
{
    return (moving_pose){at, at, at, at};
}

/* Its parts have no shapes yet. */
static hssbem_status allocate(size_t part_count, hssbem_tool **tool)
{
    arena memory = {0};
    hssbem_tool *const made = HSB_ALLOCATE(&memory, 1, hssbem_tool);
    reference_count *const references = HSB_ALLOCATE(&memory, 1, reference_count);
    const hssbem_status status = hsb_arena_status(&memory);
    if (status != HSSBEM_OK) {
        hsb_arena_free(&memory);
        return status;
    }
    references->handle = made;
    *made = (hssbem_tool){.in_world = standing(pose_identity()),
                          .part_count = part_count,
                          .is_enabled = true,
                          .has_jumped = true,
                          .references = references,
                          .memory = memory};
    *tool = made;
    return HSSBEM_OK;
}

/* Gives the parts, which have their shapes, colliders. It destroys a tool that it cannot finish. */
static hssbem_status finish(hssbem_tool *made, hssbem_tool **tool)
{
    made->carrier = hsb_collider_allocate(NULL, true, &made->memory);
    made->carrier.carrier = &made->carrier;
    for (tool_part *part = made->parts; part < made->parts + made->part_count; part++) {
        const tool_shape *const shape = part->shape;
        const bool has_mesh = shape->mesh.rest.vertex_count > 0;
        part->shell = hsb_collider_allocate(has_mesh ? &shape->mesh : NULL, true, &made->memory);
        part->shell.field = has_mesh ? NULL : &shape->field;
        part->shell.radius = has_mesh ? shape->radius : 0;
        part->shell.carrier = &made->carrier;
    }
    const hssbem_status status = hsb_arena_status(&made->memory);
    if (status != HSSBEM_OK) {
        hssbem_tool_destroy(made);
        return status;
    }
    hsb_arena_commit(&made->memory);
    hsb_tool_place(made);
    *tool = made;
    return HSSBEM_OK;
}

/* It takes over the shape. */
static hssbem_status tool_of_shape(tool_shape *shape, hssbem_tool **tool)
{
    hssbem_tool *made;
    const hssbem_status status = allocate(1, &made);
    if (status != HSSBEM_OK) {
        hsb_shape_release(shape);
        return status;
    }
    made->parts[0] = (tool_part){.shape = shape, .in_tool = standing(pose_identity())};
    return finish(made, tool);
}

hssbem_status hssbem_tool_create_sphere(double radius, hssbem_tool **tool)
{
    HSB_MASK_TRAPS;
    static const double origin[3];
    HSB_REQUIRE(tool);
    return hssbem_tool_create_capsule(radius, origin, origin, tool);
}

hssbem_status hssbem_tool_create_capsule(double radius, const double start[3], const double end[3], hssbem_tool **tool)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(tool);
    tool_shape *shape;
    HSB_TRY(hsb_shape_create_capsule(radius, start, end, &shape));
    return tool_of_shape(shape, tool);
}

hssbem_status hssbem_tool_create_plane(const double normal[3], hssbem_tool **tool)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(tool);
    tool_shape *shape;
    HSB_TRY(hsb_shape_create_plane(normal, &shape));
    return tool_of_shape(shape, tool);
}

hssbem_status hssbem_tool_create_mesh(const hssbem_mesh *mesh, hssbem_mesh_role role, hssbem_tool **tool)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(tool);
    tool_shape *shape;
    HSB_TRY(hsb_shape_create_mesh(mesh, role, &shape));
    return tool_of_shape(shape, tool);
}

hssbem_status hssbem_tool_create_implicit(hssbem_distance_callback distance, void *context, double reach,
                                          hssbem_tool **tool)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(tool);
    tool_shape *shape;
    HSB_TRY(hsb_shape_create_implicit(distance, context, reach, &shape));
    return tool_of_shape(shape, tool);
}

hssbem_status hssbem_tool_create_instrument(size_t part_count, hssbem_tool *const *parts, hssbem_tool **tool)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(parts);
    HSB_REQUIRE(tool);
    if (part_count == 0 || part_count > HSSBEM_MOST_TOOL_PARTS) {
        return HSB_FAIL(part_count == 0 ? HSSBEM_ERROR_ARGUMENT : HSSBEM_ERROR_CAPACITY,
                        "an instrument has from 1 to %d parts, not %zu", HSSBEM_MOST_TOOL_PARTS, part_count);
    }
    for (size_t k = 0; k < part_count; k++) {
        if (parts[k] == NULL || parts[k]->part_count > 1) {
            return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "part %zu is %s", k,
                            parts[k] == NULL ? "NULL" : "an instrument itself: list its parts instead");
        }
    }
    hssbem_tool *made;
    HSB_TRY(allocate(part_count, &made));
    for (size_t k = 0; k < part_count; k++) {
        const tool_part *const only = &parts[k]->parts[0];
        const pose placed = pose_compose(&parts[k]->in_world.goal, &only->in_tool.goal);
        made->parts[k] = (tool_part){.shape = hsb_reference_add(&only->shape->references), .in_tool = standing(placed)};
    }
    return finish(made, tool);
}

hssbem_tool *hsb_tool_share(const hssbem_tool *tool)
{
    return hsb_reference_add(tool->references);
}

void hssbem_tool_destroy(hssbem_tool *tool)
{
    if (tool != NULL && hsb_reference_remove(tool->references)) {
        for (size_t k = 0; k < tool->part_count; k++) {
            hsb_shape_release(tool->parts[k].shape);
        }
        hsb_arena_free(&tool->memory);
    }
}

void hsb_tool_send(hssbem_tool *tool, double fraction)
{
    tool->in_world.sent = hsb_pose_between(&tool->in_world.sent, &tool->in_world.goal, fraction);
    for (tool_part *part = tool->parts; part < tool->parts + tool->part_count; part++) {
        part->in_tool.sent = hsb_pose_between(&part->in_tool.sent, &part->in_tool.goal, fraction);
    }
}

void hsb_tool_place(hssbem_tool *tool)
{
    tool->carrier.safe_pose = tool->carrier.target_pose = tool->in_world.now;
    for (tool_part *part = tool->parts; part < tool->parts + tool->part_count; part++) {
        part->placed[STARTED] = part->placed[SOLVED] = pose_compose(&tool->in_world.now, &part->in_tool.now);
        hsb_collider_send(&part->shell, &part->placed[SOLVED]);
        hsb_collider_arrive(&part->shell);
        part->shell.is_bounded = false;
    }
}

void hsb_tool_jump(hssbem_tool *tool)
{
    tool->in_world = standing(tool->in_world.goal);
    tool->spring = (proxy_spring){0};
    tool->dent = (hidden_dent){0};
    tool->parting = (parting_shift){0};
    for (tool_part *part = tool->parts; part < tool->parts + tool->part_count; part++) {
        part->in_tool = standing(part->in_tool.goal);
        part->spring = (proxy_spring){0};
        part->dent = (hidden_dent){0};
    }
    tool->has_jumped = true;
    hsb_tool_place(tool);
}

static hssbem_status send(hssbem_tool *tool, const double position[3], const double rotation_wxyz[4], moving_pose *sent)
{
    HSB_TRY(hsb_load_pose(position, rotation_wxyz, &sent->goal));
    if (!tool->has_start) {
        hsb_tool_jump(tool);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_move(hssbem_tool *tool, const double position[3], const double rotation_wxyz[4])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(tool);
    return send(tool, position, rotation_wxyz, &tool->in_world);
}

hssbem_status hsb_check_tool_part(const hssbem_tool *tool, size_t part)
{
    if (part >= tool->part_count) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "there is no part %zu: the tool has %zu", part, tool->part_count);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_move_part(hssbem_tool *tool, size_t part, const double position[3],
                                    const double rotation_wxyz[4])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(tool);
    HSB_TRY(hsb_check_tool_part(tool, part));
    HSB_TRY(send(tool, position, rotation_wxyz, &tool->parts[part].in_tool));
    tool->parts[part].is_jointed = true;
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_teleport(hssbem_tool *tool, const double position[3], const double rotation_wxyz[4])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(tool);
    HSB_TRY(hsb_load_pose(position, rotation_wxyz, &tool->in_world.goal));
    hsb_tool_jump(tool);
    tool->has_start = true;
    return HSSBEM_OK;
}

/* The way from a proxy into its hidden dent, along the world's axes. */
static vec3 sinking_into(const hidden_dent *dent, const proxy_spring *spring, double allowed)
{
    const vec3 whole = vec3_add_scaled(dent->offset, dent->compliance, spring->force);
    return vec3_scale(vec3_length(whole) > allowed ? -allowed / vec3_length(whole) : -1, whole);
}

pose hsb_tool_drawn_pose(const hssbem_tool *tool)
{
    const pose *const now = &tool->in_world.now;
    return (pose){vec3_add(now->position, sinking_into(&tool->dent, &tool->spring, tool->sinking)), now->rotation};
}

vec3 hsb_part_sinking(const hssbem_tool *tool, size_t part)
{
    const double used = vec3_length(sinking_into(&tool->dent, &tool->spring, tool->sinking));
    return sinking_into(&tool->parts[part].dent, &tool->parts[part].spring, greater(tool->sinking - used, 0));
}

hssbem_status hssbem_tool_get_pose(const hssbem_tool *tool, double position[3], double rotation_wxyz[4])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(tool);
    const pose drawn = hsb_tool_drawn_pose(tool);
    hsb_store_pose(&drawn, position, rotation_wxyz);
    return HSSBEM_OK;
}

size_t hssbem_tool_part_count(const hssbem_tool *tool)
{
    return tool != NULL ? tool->part_count : 0;
}

hssbem_status hssbem_tool_get_part_pose(const hssbem_tool *tool, size_t part, double position[3],
                                        double rotation_wxyz[4])
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(tool);
    HSB_TRY(hsb_check_tool_part(tool, part));
    pose drawn = tool->parts[part].in_tool.now;
    drawn.position = vec3_add(drawn.position, quaternion_rotate(quaternion_inverse(tool->in_world.now.rotation),
                                                                hsb_part_sinking(tool, part)));
    hsb_store_pose(&drawn, position, rotation_wxyz);
    return HSSBEM_OK;
}

hssbem_status hsb_check_friction(double friction)
{
    if (!(friction >= 0 && friction <= MAX_FRICTION)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the coefficient of friction is %g, but must be from 0 to %g", friction,
                        MAX_FRICTION);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_set_friction(hssbem_tool *tool, double friction)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(tool);
    HSB_TRY(hsb_check_friction(friction));
    tool->friction = friction;
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_get_friction(const hssbem_tool *tool, double *friction)
{
    HSB_REQUIRE(tool);
    HSB_REQUIRE(friction);
    *friction = tool->friction;
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_set_sinking(hssbem_tool *tool, double depth)
{
    HSB_MASK_TRAPS;
    HSB_REQUIRE(tool);
    if (!(depth >= 0 && depth < HUGE_VAL)) {
        return HSB_FAIL(HSSBEM_ERROR_ARGUMENT, "the depth of sinking is %g, but must be finite and not negative",
                        depth);
    }
    tool->sinking = depth;
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_get_sinking(const hssbem_tool *tool, double *depth)
{
    HSB_REQUIRE(tool);
    HSB_REQUIRE(depth);
    *depth = tool->sinking;
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_set_enabled(hssbem_tool *tool, int is_enabled)
{
    HSB_REQUIRE(tool);
    tool->is_enabled = is_enabled != 0;
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_get_enabled(const hssbem_tool *tool, int *is_enabled)
{
    HSB_REQUIRE(tool);
    HSB_REQUIRE(is_enabled);
    *is_enabled = tool->is_enabled;
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_set_user_data(hssbem_tool *tool, void *data)
{
    HSB_REQUIRE(tool);
    tool->user_data = data;
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_get_user_data(const hssbem_tool *tool, void **data)
{
    HSB_REQUIRE(tool);
    HSB_REQUIRE(data);
    *data = tool->user_data;
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_get_force(const hssbem_tool *tool, double force[3], double torque[3])
{
    HSB_REQUIRE(tool);
    if (force != NULL) {
        vec3_store(tool->force, force);
    }
    if (torque != NULL) {
        vec3_store(tool->torque, torque);
    }
    return HSSBEM_OK;
}

hssbem_status hssbem_tool_get_part_force(const hssbem_tool *tool, size_t part, double force[3], double torque[3])
{
    HSB_REQUIRE(tool);
    HSB_TRY(hsb_check_tool_part(tool, part));
    vec3_store_if_wanted(tool->parts[part].force, force);
    vec3_store_if_wanted(tool->parts[part].torque, torque);
    return HSSBEM_OK;
}
