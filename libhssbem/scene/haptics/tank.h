/* Keeping a device passive: it gives the hand no more energy than the hand has put in, however late the scene is.
 * What the device's own damping takes from jitter is counted as put in. */
#ifndef HSB_SCENE_HAPTICS_TANK_H
#define HSB_SCENE_HAPTICS_TANK_H

#include <stdbool.h>

/* An empty one is {0}. */
typedef struct energy_tank {
    double energy;  /* the hand's work so far, less what has been spilled; below 0 it is a debt */
    double dimming; /* the share of the load that is withheld */
} energy_tank;

/* What happened in one tick. Work is the load's, on the hand, over the device's last motion. */
typedef struct tank_tick {
    double seconds;
    double work_done;   /* by the load that the device had been given */
    double work_wanted; /* by the load that it is to have next, if the motion repeats */
    double stored;      /* what that load would give out if the hand gave way to it entirely */
    double damped;      /* the least that the device's own damping took, if the motion was jitter */
    bool is_holding;    /* the hand only jitters about one place */
} tank_tick;

/* Returns the share of the next load that the device may have. */
double hsb_tank_allow(energy_tank *tank, const tank_tick *tick);

#endif
