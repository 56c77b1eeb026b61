/* Reading a part's state off the answer. */
#include "body/strained.h"

#include "body/galerkin.h"

strained_part hsb_body_strained_part(hssbem_body *body, size_t part)
{
    hsb_body_finish_displacements(body);
    hsb_body_finish_reactions(body);
    const galerkin_solver *const s = body->room.solvers[part];
    const size_t first = body->model->parts[part].first_point;
    strained_part state = {.displacements = body->answer.displacements + first,
                           .forces = body->answer.forces + first,
                           .rigid_motion = s->anchor_motion,
                           .shear_modulus = shear_modulus(body->young, body->model->settings.poisson)};
    screw_add_scaled(&state.rigid_motion, s->magnitude, s->solver.motion);
    return state;
}
