/* The 6x6 stiffness of a rigid body on springs. */
#include "base/rigid.h"

#include "base/small_eigen.h"

/* A motion is free if its stiffness is below this share of the total: the supports then lie on a line to within 1e-5
 * of the body's size, which is what coordinates written with six digits can tell. */
static const double free_share = 1e-10;

void hsb_rigid_add_line(rigid_stiffness *sum, double stiffness, const screw *line)
{
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        screw_add_scaled(&sum->columns[k], stiffness * line->at[k], *line);
    }
}

void hsb_rigid_add_pin(rigid_stiffness *sum, vec3 point)
{
    for (size_t axis = 0; axis < 3; axis++) {
        const screw line = screw_of_force(point, (vec3){axis == 0, axis == 1, axis == 2});
        hsb_rigid_add_line(sum, 1, &line);
    }
}

static double min_holding_stiffness(const rigid_stiffness *stiffness)
{
    double trace = 0;
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        trace += stiffness->columns[k].at[k];
    }
    return free_share * trace;
}

rigid_modes hsb_rigid_modes(const rigid_stiffness *stiffness)
{
    rigid_stiffness copy = *stiffness;
    rigid_modes modes = {0};
    hsb_small_eigen(matrix_view((double *)&copy, RIGID_COUNT, RIGID_COUNT), modes.stiffnesses,
                    matrix_view((double *)&modes.motions, RIGID_COUNT, RIGID_COUNT));
    while (modes.free_count < RIGID_COUNT && modes.stiffnesses[modes.free_count] <= min_holding_stiffness(stiffness)) {
        modes.free_count++;
    }
    return modes;
}

/* All eigenvalues are above a bound just if elimination on the matrix, less that bound, meets only positive pivots. */
bool hsb_rigid_is_held(const rigid_stiffness *stiffness)
{
    const double bound = min_holding_stiffness(stiffness);
    rigid_stiffness rest = *stiffness;
    for (size_t k = 0; k < RIGID_COUNT; k++) {
        const double pivot = rest.columns[k].at[k] - bound;
        if (!(pivot > 0)) {
            return false;
        }
        for (size_t j = k + 1; j < RIGID_COUNT; j++) {
            screw_add_scaled(&rest.columns[j], -rest.columns[k].at[j] / pivot, rest.columns[k]);
        }
    }
    return true;
}

screw hsb_rigid_response(const rigid_modes *modes, screw load)
{
    screw motion = {0};
    for (size_t k = modes->free_count; k < RIGID_COUNT; k++) {
        screw_add_scaled(&motion, screw_dot(&modes->motions[k], &load) / modes->stiffnesses[k], modes->motions[k]);
    }
    return motion;
}
