/* The modes of a proxy are scaled to a stiffness of 1, so that U U' is its compliance between the rows. */
#include "constraint/proxy.h"

void hsb_proxy_reduce(const rigid_proxy *proxy, substructure *solid)
{
    *solid = (substructure){.modes = solid->modes,
                            .width = JOINT_UNKNOWNS * proxy->joint_count <= FEW_MODES ? FEW_MODES : MAX_MODES,
                            .values = hsb_no_modes};
    for (size_t k = 0; k < MAX_MODES; k++) {
        solid->stiffness.at[k] = solid->deflated_shares.at[k] = 1;
    }
}

static void fill_joint(const proxy_joint *joint, vec3 position, vec3 direction, double scale, float *modes)
{
    const vec3 force = vec3_scale(scale * sqrt(joint->compliance), direction);
    const vec3 torque =
        vec3_scale(scale * sqrt(joint->angular_compliance), vec3_cross(vec3_sub(position, joint->pivot), direction));
    for (size_t k = 0; k < 3; k++) {
        modes[k] = (float)vec3_component(force, k);
        modes[3 + k] = (float)vec3_component(torque, k);
    }
}

void hsb_proxy_assemble(const rigid_proxy *proxy, const constraint_row *row, double work, float *memory,
                        substructure *solid)
{
    const double scale = row->force_unit / sqrt(work);
    for (size_t k = 0; k < row->direction_count; k++) {
        const size_t equation = row->first_unknown + k;
        float *const modes = memset(memory + MAX_MODES * equation, 0, MAX_MODES * sizeof(float));
        fill_joint(&proxy->joints[0], row->position, row->directions[k], scale, modes);
        if (row->joint > 0) {
            fill_joint(&proxy->joints[row->joint], row->position, row->directions[k], scale,
                       modes + (size_t)JOINT_UNKNOWNS * row->joint);
        }
        solid->modes[equation] = modes;
    }
}
