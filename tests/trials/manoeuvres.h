/* What a surgeon does to an organ, at random places. The tests judge these, and the benchmark also times them. */
#ifndef TESTS_TRIALS_MANOEUVRES_H
#define TESTS_TRIALS_MANOEUVRES_H

#include "trials/trial.h"

typedef struct manoeuvre {
    const char *name;
    const char *summary;
    void (*perform)(trial *run);
} manoeuvre;

enum { MANOEUVRE_COUNT = 13 };
extern const manoeuvre manoeuvres[MANOEUVRE_COUNT];

/* Returns the trial, closed, with its fault and its count of steps. */
trial run_trial(const manoeuvre *which, const trial_plan *plan);

/* These are in tool_manoeuvres.c. */
void press_with_probe(trial *run);
void lift_with_shaft(trial *run);
void lift_with_paddle(trial *run);
void pinch_with_jaws(trial *run);
void push_on_anchors(trial *run);
void jab_with_probe(trial *run);
void strike_flap(trial *run);
void cut_with_blade(trial *run);

/* These are in body_manoeuvres.c. */
void fold_organ(trial *run);
void press_with_neighbour(trial *run);
void dissect_neighbour(trial *run);
void drop_neighbours(trial *run);
void cross_bars(trial *run);

#endif
