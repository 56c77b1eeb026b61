/* Random choices of a trial, which its seed fixes on every system. */
#ifndef TESTS_TRIALS_PLACES_H
#define TESTS_TRIALS_PLACES_H

#include "trials/trial.h"

double random_between(trial *run, double low, double high);
vector random_direction(trial *run);
/* This unit vector is square to the given one. */
vector random_across(trial *run, vector direction);

/* A site is a vertex of the organ at rest. */
typedef struct site {
    vector place;
    vector inwards;
} site;

/* A free site is at least 4 cm from every anchor, and an anchored one is an anchor. Nothing overhangs either. */
site random_free_site(trial *run);
site random_anchored_site(trial *run);

/* Brings a capsule along a direction, from far behind its place, until it nearly touches the organ at rest. */
trial_tool brought_near(const trial *run, trial_tool capsule, vector direction);

#endif
