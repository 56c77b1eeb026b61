/* The promises of a scene, checked from outside. */
#ifndef TESTS_TRIALS_VERDICT_H
#define TESTS_TRIALS_VERDICT_H

#include "trials/trial.h"

/* Brings a body's shape up to date. */
void read_places(trial *run, const trial_body *body);

/* Reads where the bodies and tools are, and ends the trial if any promise is broken. */
void judge(trial *run);

#endif
