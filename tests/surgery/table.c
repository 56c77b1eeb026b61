/* Setting up the scenes of these tests. */
#include "surgery/table.h"

hssbem_scene *new_scene(void)
{
    hssbem_scene *scene = NULL;
    ASSERT_OK(hssbem_scene_create(&scene));
    return scene;
}

void take_steps(hssbem_scene *scene, size_t count)
{
    for (size_t k = 0; k < count; k++) {
        ASSERT_OK(hssbem_scene_step(scene, STAGE_SECONDS));
    }
}

organ add_block(hssbem_scene *scene, vec3 low, vec3 high, vec3 cells, double poisson, double anchored_below)
{
    hssbem_mesh *const centred = box_mesh(vec3_sub(high, low), (size_t)cells.x, (size_t)cells.y, (size_t)cells.z);
    hssbem_mesh *const mesh = shifted_mesh(centred, vec3_scale(0.5, vec3_add(low, high)));
    const organ block = make_organ(mesh, (organ_recipe){.poisson = poisson, .anchored_below = anchored_below + 1e-9});
    if (scene != NULL) {
        ASSERT_OK(hssbem_scene_add_body(scene, block.body));
    }
    return block;
}

void set_jaws(hssbem_tool *forceps, double half_opening)
{
    ASSERT_OK(hssbem_tool_move_part(forceps, 0, (double[]){0, half_opening, 0}, NULL));
    ASSERT_OK(hssbem_tool_move_part(forceps, 1, (double[]){0, -half_opening, 0}, NULL));
}

hssbem_tool *add_forceps(hssbem_scene *scene, double radius, double half_opening, vec3 position)
{
    hssbem_tool *const ball = sphere_tool(radius);
    hssbem_tool *forceps = NULL;
    ASSERT_OK(hssbem_tool_create_instrument(2, (hssbem_tool *[]){ball, ball}, &forceps));
    hssbem_tool_destroy(ball);
    set_jaws(forceps, half_opening);
    send_tool(forceps, placed_at(position));
    ASSERT_OK(hssbem_scene_add_tool(scene, forceps));
    take_steps(scene, 1);
    return forceps;
}

void send_tool(hssbem_tool *tool, pose to)
{
    double position[3];
    double rotation[4];
    hsb_store_pose(&to, position, rotation);
    ASSERT_OK(hssbem_tool_move(tool, position, rotation));
}

quaternion turn_about(vec3 axis, double angle)
{
    return (quaternion){cos(angle / 2), vec3_scale(sin(angle / 2), vec3_unit(axis))};
}

hssbem_grasp_state state_of_grasp(const hssbem_grasp *grasp)
{
    hssbem_grasp_state state = HSSBEM_GRASP_EMPTY;
    ASSERT_OK(hssbem_grasp_get_state(grasp, &state));
    return state;
}
