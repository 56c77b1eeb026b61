/* An energy tank that looks ahead. Cutting the force when the tank runs dry would be felt as a snap, so while the load
 * gives out energy its gain tends to the share of the stored energy that the tank can pay for. Both then run out
 * together, and a deficit of a few percent costs a few percent of the force.
 *
 * A spring k whose force is held for a tick gives out k dx^2 / 2 over any motion dx, in either direction. So encoder
 * counts, noise and tremor drain the tank without end, while a hand that holds still puts nothing in. But a device that
 * can render a stiffness K >= k takes at least K dx^2 / 2 itself, or it would buzz against such a wall. That much can
 * feed no oscillation, so where the motion is jitter the tank counts it as income. A smooth stroke pays in full. */
#include "scene/haptics/tank.h"

#include <math.h>

/* The gain's rate of change, per share of the stored energy that flows. It must be above 1 for the gain to catch up
 * with the deficit, and what it adds to the stiffness grows with it. */
static const double PURSUIT = 3;
/* A gain that no motion restores comes back too slowly to be felt as an event. */
static const double RECOVERY_SECONDS = 1;
/* In a hold the gain follows the funds over this time, which is slower than tremor. A gain that followed the jitter
 * would be a late spring itself, and drain the tank further. */
static const double HOLD_SECONDS = 0.3;
/* The tank keeps enough for this many ticks at the present speed, since the next tick's motion is not known. */
static const double TICKS_IN_HAND = 3;
/* Energy that friction took must not pay for a later oscillation. A spring whose force is any power of its depth
 * holds less than twice what its tangent does; the rest is for errors in the tangent. */
static const double MAX_PER_STORED = 4;

double hsb_tank_allow(energy_tank *tank, const tank_tick *tick)
{
    const double income = tick->damped - tick->work_done;
    tank->energy = fmin(tank->energy + income, MAX_PER_STORED * tick->stored);
    if (!(tick->stored > 0)) {
        tank->dimming = 0;
        return 1;
    }
    const double funds = fmax(tank->energy, 0);
    const bool gives_out = tick->work_wanted > 0;
    const double goal = gives_out || tick->is_holding ? fmin(1, funds / tick->stored) : 1;
    double gain = 1 - tank->dimming * RECOVERY_SECONDS / (RECOVERY_SECONDS + tick->seconds);
    const double pursuit =
        tick->is_holding ? tick->seconds / HOLD_SECONDS : PURSUIT * fabs(tick->work_wanted) / tick->stored;
    gain += fmin(1, pursuit) * (goal - gain);
    if (gives_out) {
        gain = fmin(gain, funds / (TICKS_IN_HAND * tick->work_wanted));
    }
    tank->dimming = 1 - gain;
    return gain;
}
