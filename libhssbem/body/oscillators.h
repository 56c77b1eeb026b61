/* Damped modes, each stepped exactly under a force that is constant for the step.
 *
 * A mode's amount is in the unit in which a force b holds it at b. A step ends at
 *
 *     amount = (1 - lag) b + free response,
 *
 * so a solve can find the forces and the amounts together. The force that acts throughout a step is then the one that
 * the conditions need at its end, which can only take energy away: no step is too long. */
#ifndef HSB_BODY_OSCILLATORS_H
#define HSB_BODY_OSCILLATORS_H

#include "base/memory.h"

typedef struct oscillator {
    double amount;
    double velocity;

    /* These belong to the step that is being solved. */
    double lag;
    double free_response;
    double free_response_velocity;
    double velocity_per_force;
} oscillator;

/* `decay` is the damping ratio times the angular frequency. The step begins with a jump in the velocity. */
void hsb_oscillator_plan(oscillator *mode, double frequency, double decay, double jump, double seconds);

/* Ends the step. */
void hsb_oscillator_advance(oscillator *mode, double force);

#endif
