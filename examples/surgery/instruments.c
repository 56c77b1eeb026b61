/* Makes and moves the instruments. */
#include "instruments.h"

#include "tools/try.h"

const instrument_shape RETRACTOR = {1, {{0.0025, 0, 0, 0, 0, 0, 0.25}}};
const instrument_shape GRASPER = {3,
                                  {[GRASPER_SHAFT] = {0.0025, 0, 0, 0.025, 0, 0, 0.15},
                                   [LEFT_JAW] = {0.002, 0, 0, 0, 0, 0, 0.018},
                                   [RIGHT_JAW] = {0.002, 0, 0, 0, 0, 0, 0.018}}};
const instrument_shape HOOK = {
    2, {[HOOK_SHAFT] = {0.0015, 0, 0, 0.008, 0, 0, 0.15}, [HOOK_TIP] = {0.001, 0.003, 0, 0, 0, 0, 0.008}}};
const instrument_shape SCALPEL = {
    2, {[SCALPEL_HANDLE] = {0.003, 0, 0, 0.083, 0, 0, 0.16}, [SCALPEL_BLADE] = {0.0008, 0, 0, 0, 0, 0, 0.08}}};
const instrument_shape SCISSORS = {3,
                                   {[GRASPER_SHAFT] = {0.002, 0, 0, 0.002, 0, 0, 0.15},
                                    [LEFT_JAW] = {0.0007, 0, 0, 0, 0, 0, -0.026},
                                    [RIGHT_JAW] = {0.0007, 0, 0, 0, 0, 0, -0.026}}};

hssbem_status add_instrument(hssbem_scene *scene, const instrument_shape *shape, hssbem_tool **tool)
{
    const size_t count = shape->count;
    hssbem_tool *parts[HSSBEM_MOST_TOOL_PARTS] = {0};
    hssbem_status status = HSSBEM_OK;
    for (size_t k = 0; k < count && status == HSSBEM_OK; k++) {
        status = hssbem_tool_create_capsule(shape->rows[k][0], shape->rows[k] + 1, shape->rows[k] + 4, &parts[k]);
    }
    if (status == HSSBEM_OK) {
        status = hssbem_tool_create_instrument(count, parts, tool);
    }
    for (size_t k = 0; k < count; k++) {
        hssbem_tool_destroy(parts[k]);
    }
    TRY(status);
    TRY(hssbem_tool_set_enabled(*tool, 0));
    return hssbem_scene_add_tool(scene, *tool);
}

hssbem_status move_instrument(hssbem_tool *tool, vector tip, vector axis, double twist)
{
    /* The rotation is by the yaw about y, after the pitch about x, after the twist about z. */
    const double yaw = atan2(axis.x, axis.z) / 2;
    const double pitch = -asin(axis.y) / 2;
    const double aim[4] = {cos(yaw) * cos(pitch), cos(yaw) * sin(pitch), sin(yaw) * cos(pitch), -sin(yaw) * sin(pitch)};
    const double c = cos(twist / 2);
    const double s = sin(twist / 2);
    const double rotation[4] = {c * aim[0] - s * aim[3], c * aim[1] + s * aim[2], c * aim[2] - s * aim[1],
                                c * aim[3] + s * aim[0]};
    TRY(hssbem_tool_set_enabled(tool, 1));
    return hssbem_tool_move(tool, (double[]){tip.x, tip.y, tip.z}, rotation);
}

hssbem_status open_grasper(hssbem_tool *grasper, double opening)
{
    TRY(hssbem_tool_move_part(grasper, LEFT_JAW, (double[]){opening, 0, 0}, NULL));
    return hssbem_tool_move_part(grasper, RIGHT_JAW, (double[]){-opening, 0, 0}, NULL);
}

double force_on(const hssbem_tool *tool)
{
    double force[3] = {0};
    hssbem_tool_get_force(tool, force, NULL);
    return hypot(force[0], hypot(force[1], force[2]));
}

hssbem_status step_and_cut(hssbem_scene *scene, hssbem_cutter *cutter, double seconds)
{
    int has_work = 0;
    TRY(hssbem_scene_step(scene, seconds));
    TRY(hssbem_cutter_update(cutter, NULL, &has_work));
    return has_work ? hssbem_cutter_run(cutter, NULL, NULL) : HSSBEM_OK;
}
